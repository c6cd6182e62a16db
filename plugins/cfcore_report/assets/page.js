"use strict";
// Draws the charts and tables. Users' text enters the page only as text nodes, or through label().

// Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes and dashes repeat the difference.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const INK = "#1c2430";
const SHAPES = ["circle", "diamond", "square", "triangle-up", "x", "star"];
const DASHES = ["solid", "dash", "dot", "dashdot", "longdash", "longdashdot"];
const ROWS_A_PAGE = innerWidth < 700 ? 10 : 20;
const ROWS_A_CHART = 40;
// The room for a chart on an A4 or a Letter page, in pixels.
const [PAPER, PAPER_HEIGHT] = [680, 860];

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const dataOf = (holder) => JSON.parse(holder.querySelector("script").textContent);
const counted = (number) => number.toLocaleString("en");

// Four significant digits, but never fewer than all those before the point.
function digits(value) {
  if (typeof value !== "number" || Number.isInteger(value)) return String(value);
  return Math.abs(value) < 1000 ? String(+value.toPrecision(4)) : value.toFixed(1);
}

// Plotly reads tags, entities and, between dollar signs, formulas.
const label = (text) => text.replace(/[&<>$%]/g, (character) => `&#${character.charCodeAt(0)};`);

// Breaks a label between words, or else after an underscore. What follows a colon stays on one line if it can.
function linesOf(text, width) {
  const line = new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S.{0,${width - 2}}[_=/-]|\\S{1,${width}}`, "gu");
  const parts = text.length > width ? text.split(/(?<=:) (?!.*: )/) : [text];
  const lines = parts.flatMap((part) => part.match(line) ?? []);
  return lines.length > 8 ? [...lines.slice(0, 5), "…", ...lines.slice(-2)] : lines;
}

const wrapped = (text, width) => linesOf(text, width).map(label).join("<br>");

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text) => folded(text).split(/[^\p{L}\p{N}]+/u).filter(Boolean);

// Returns a test of a folded text. Each word of the query must be in it, or begin an alias of a name that is in it.
function matcher(query, holder) {
  const aliases = Object.entries(JSON.parse(holder.closest("section").querySelector(".aliases").textContent));
  const tests = folded(query).split(/\s+/).filter(Boolean).map((term) => {
    const parts = wordsOf(term);
    const means = (alias) => parts.every((part) => wordsOf(alias).some((word) => (part.length > 2 ? word.startsWith(part) : word === part)));
    const names = parts.length ? aliases.filter(([, own]) => own.some(means)).map(([name]) => folded(name)) : [];
    const escaped = names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    const named = new RegExp(`(?<![\\p{L}\\p{N}])(?:${escaped.join("|") || "(?!)"})(?![\\p{L}\\p{N}])`, "u");
    return (text) => text.includes(term) || named.test(text);
  });
  return (text) => tests.every((test) => test(text));
}

function searchBox(placeholder, oninput) {
  return element("input", { type: "search", placeholder, ariaLabel: placeholder, oninput });
}

const INVISIBLE = /(?![ \n])[\p{Default_Ignorable_Code_Point}\p{Zs}]/u;
const FULL_WIDTH = /[\uff10-\uff19\uff21-\uff3a\uff41-\uff5a]/;
// The scripts whose letters pass for each other's. "Common" has the mathematical alphabets.
const SCRIPTS = ["Latin", "Cyrillic", "Greek", "Armenian", "Cherokee", "Common"].map((name) => new RegExp(`(?=\\p{L})\\p{sc=${name}}`, "gu"));
const EMOJI = /\p{Extended_Pictographic}(?:[\ufe0f\u{e0020}-\u{e007f}\p{Emoji_Modifier}]|\u200d\p{Extended_Pictographic})*|\ufe0f\u20e3/u;
const PIECES = new RegExp(`(${EMOJI.source}|\\p{L}+|[^ -~])`, "u");

// Marks invisible characters, and letters of another script than most of `context`. The text itself stays as it is.
function reveal(node, context, isChange = false) {
  const text = node.textContent;
  if (isChange && /^\s+$/.test(text)) node.classList.add("blank");
  if (/^[\n -~]*$/.test(text + (isChange ? context : ""))) return;
  const counts = SCRIPTS.map((script) => context.match(script)?.length ?? 0);
  const usual = counts.indexOf(Math.max(...counts));
  // Persian, Hindi or Japanese needs its joiners and wide spaces, so there they are marked only if they changed.
  if (!isChange && 2 * counts[usual] < (context.match(/\p{L}/gu)?.length ?? 0)) return;
  const scriptOf = (letter) => SCRIPTS.findIndex((script) => letter.search(script) === 0);
  const parts = text.split(PIECES).flatMap((word) => {
    if (EMOJI.test(word)) return [word];
    // A whole word in another script is only a foreign word, unless it is all that a short change holds.
    const doubtful = counts[usual] && ([...word].some((letter) => scriptOf(letter) === usual) || (isChange && [...text].length <= 3));
    return [...word].map((letter) => {
      const foreign = doubtful && (![usual, -1].includes(scriptOf(letter)) || FULL_WIDTH.test(letter));
      if (!foreign && !INVISIBLE.test(letter)) return letter;
      const title = `U+${letter.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
      return element("span", { className: foreign ? "lookalike" : "invisible", title }, letter);
    });
  });
  node.replaceChildren(...parts);
  node.normalize();
}

function layout(height, more) {
  return {
    height,
    margin: { l: 8, r: 12, t: 36, b: 8 },
    font: { family: "system-ui, sans-serif", size: 12, color: INK },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", tracegroupgap: 0, maxheight: 1 },
    dragmode: false,
    ...more,
  };
}

// The height of a legend that wraps at `width`. Plotly would take that from the plot, and squeeze it.
function legendHeight(names, width) {
  let [rows, used] = [1, 0];
  for (const size of names.map((name) => 50 + 7 * name.length)) [rows, used] = used && used + size > width ? [rows + 1, size] : [rows, used + size];
  return 16 + 19 * rows;
}

// Lays out a row for each label, as high as its lines need. `middles` are the rows' places, in pixels from the top.
function rowsOf(labels, leastHeight, width) {
  const letters = Math.max(18, Math.min(76, Math.floor(width / 14.5)));
  const lines = labels.map((text) => linesOf(text, letters));
  let height = 5;
  const middles = lines.map(({ length }) => Math.max(leastHeight, 15.6 * length + 10)).map((own) => (height += own) - own / 2);
  const plotWidth = width - 30 - 7 * Math.max(0, ...lines.flat().map((line) => line.length));
  return { middles, height: height + 5, plotWidth, texts: lines.map((own) => own.map(label).join("<br>")) };
}

function rowLayout(view, rows, legend = []) {
  const line = { type: "line", x0: view.reference, x1: view.reference, yref: "paper", y0: 0, y1: 1 };
  const axis = view.axis.match(new RegExp(`.{1,${Math.max(12, Math.floor(rows.plotWidth / 7))}}(?: |$)|\\S+ ?`, "gu")) ?? [];
  const margin = { l: 8, r: 16, t: legend.length > 1 ? legendHeight(legend, rows.plotWidth) : 8, b: 28 + 20 * axis.length };
  return layout(margin.t + margin.b + Math.max(66, rows.height), {
    margin,
    showlegend: legend.length > 1,
    xaxis: {
      title: { text: axis.map(label).join("<br>"), standoff: 6 },
      automargin: true,
      autorangeoptions: { include: view.include ?? [] },
      exponentformat: "e",
      zeroline: false,
      gridcolor: "#e6e9ed",
    },
    yaxis: {
      tickvals: rows.middles,
      ticktext: rows.texts,
      range: [rows.height, 0],
      ticklabelstandoff: 6,
      automargin: true,
      zeroline: false,
      gridcolor: "#f1f3f5",
    },
    shapes: view.reference === null ? [] : [{ ...line, layer: "between", line: { color: "#586372", width: 1, dash: "dot" } }],
  });
}

function intervals(view, width, { estimates = view.estimates }) {
  const labels = [...new Set(estimates.map((each) => each.label))];
  const series = [...new Set([...view.estimates, ...view.undrawn].map((each) => each.series))];
  const shareRows = estimates.length > labels.length;
  const drawn = estimates.filter((each) => typeof each.value === "number");
  const named = labels.map((text) => (drawn.some((each) => each.label === text) ? text : `${text} (no value)`));
  const rows = rowsOf(named, shareRows ? 14 + 9 * series.length : 28, width);
  // An infinite end is drawn past everything else.
  const finite = drawn.flatMap((each) => [each.value, ...(each.interval ?? [])]).filter(Number.isFinite);
  const [least, most] = [Math.min(...finite), Math.max(...finite)];
  const place = (end) => ({ "-inf": least - (most - least || 1), inf: most + (most - least || 1) })[end] ?? end;
  const traces = series.flatMap((name, at) => {
    const own = drawn.filter((each) => each.series === name);
    const row = (each) => rows.middles[labels.indexOf(each.label)] + (shareRows ? 9 * (at - (series.length - 1) / 2) : 0);
    const colour = COLOURS[at % COLOURS.length];
    const within = (each) => (each.interval ? ` (${each.interval.map(digits).join(" to ")})` : "");
    const bars = {
      mode: "lines",
      x: own.flatMap((each) => [...(each.interval ?? [null, null]).map(place), null]),
      y: own.flatMap((each) => [row(each), row(each), null]),
      line: { color: colour, width: 1.5 },
      legendgroup: `${at}`,
      showlegend: false,
      hoverinfo: "skip",
    };
    const points = {
      name: label(name),
      legendgroup: `${at}`,
      mode: "markers",
      x: own.map((each) => each.value),
      y: own.map(row),
      marker: { color: colour, symbol: SHAPES[at % SHAPES.length], size: 8 },
      hoverinfo: "text",
      hovertext: own.map((each) => `${label(each.label)}<br>${digits(each.value)}${within(each)}, n = ${each.n ?? "?"}`),
    };
    return [bars, points];
  });
  return [traces, rowLayout(view, rows, series)];
}

function distributions(view, width) {
  const rows = rowsOf(view.spreads.map((each) => `${each.label} (${counted(each.n)})`), 30, width);
  const traces = view.spreads.flatMap(({ n, quartiles, points, label: text }, at) => {
    const row = rows.middles[at];
    if (!n) return [];
    const [lowerfence, q1, median, q3, upperfence] = quartiles.map((value) => [value]);
    const box = { type: "box", orientation: "h", y: [row], lowerfence, q1, median, q3, upperfence, width: 18 };
    return [
      { ...box, line: { color: COLOURS[0], width: 1.2 }, fillcolor: "#dcedf8", hoverinfo: "skip" },
      {
        mode: "markers",
        x: points,
        y: points.map((_, at) => row + (((at * 0.618) % 1) - 0.5) * 12),
        marker: { color: COLOURS[0], size: 4, opacity: 0.55 },
        hoverinfo: "text",
        hovertext: points.map((value) => `${label(text)}: ${digits(value)}<br>median ${digits(quartiles[2])}`),
      },
    ];
  });
  return [traces, rowLayout(view, rows)];
}

// The first line of a query's figure is the query. It lies on top, as the others coincide with it where they change nothing.
function lines(view, width, { figure = view.figures[0], only = "" }) {
  const panels = figure?.panels ?? [];
  const names = [...new Set(view.figures.flatMap(namesIn))];
  const shown = (name) => !only || name === only || name === names[0];
  const top = legendHeight(namesIn(figure).filter(shown), width - 60);
  const made = layout(top + 40 + panels.length * (panels.length > 1 ? 110 : 260), {
    margin: { l: 8, r: 12, t: top, b: 8 },
    grid: { rows: Math.max(1, panels.length), columns: 1, ygap: 0.15 },
    xaxis: { title: { text: "step", standoff: 6 }, automargin: true, zeroline: false, gridcolor: "#f1f3f5" },
    showlegend: true,
    shapes: [],
  });
  const traces = panels.flatMap((panel, at) => {
    const suffix = at ? at + 1 : "";
    made[`yaxis${suffix}`] = { title: { text: label(panel.title) }, automargin: true, zeroline: false, gridcolor: "#f1f3f5" };
    const shade = { type: "rect", yref: `y${suffix} domain`, y0: 0, y1: 1, layer: "below", line: { width: 0 } };
    made.shapes.push(...panel.spans.map(([x0, x1]) => ({ ...shade, x0: x0 - 0.5, x1: x1 + 0.5, fillcolor: "#f0e44255" })));
    return Object.entries(panel.lines).filter(([name]) => shown(name)).map(([name, y]) => {
      const place = names.indexOf(name) - view.ofQueries;
      const dash = DASHES[(place + view.ofQueries + Math.floor(place / COLOURS.length)) % DASHES.length];
      const line = place < 0 ? { color: INK, width: 1.2 } : { color: COLOURS[place % COLOURS.length], dash, width: 2 };
      const trace = { name: label(name), x: panel.x ?? undefined, y, yaxis: `y${suffix}`, mode: "lines", line };
      return { ...trace, zorder: place < 0 ? 1 : 0, legendgroup: `${place}`, showlegend: !at };
    });
  });
  return [traces, made];
}

const namesIn = (figure) => [...new Set(figure?.panels.flatMap((panel) => Object.keys(panel.lines)))];

// Each method hangs from its mean rank, with its name to the nearer side. Bars lie between the axis and the names.
function ranks(view, width) {
  const order = Object.entries(view.ranks).sort((a, b) => a[1] - b[1]);
  const [last, half, top] = [order.length, Math.ceil(order.length / 2), 0.6 + 0.4 * view.cliques.length];
  const stroke = (x, y, color, thickness) => ({ x, y, mode: "lines", line: { color, width: thickness }, hoverinfo: "skip", cliponaxis: false });
  const [reach, side] = [0.04 * last, Math.min(140, 0.3 * width)];
  const placed = order.map(([name, rank], at) =>
    at < half ? { name, rank, x: 1 - reach, y: top + at, xanchor: "right" } : { name, rank, x: last + reach, y: top + last - 1 - at, xanchor: "left" },
  );
  const bars = view.cliques.map((clique, at) => {
    const ends = clique.map((name) => view.ranks[name]);
    return stroke([Math.min(...ends) - reach / 2, Math.max(...ends) + reach / 2], [0.5 + 0.4 * at, 0.5 + 0.4 * at], COLOURS[1], 5);
  });
  const letters = Math.floor(side / 7.5);
  const rowHeight = 20 + 16 * Math.max(1, ...order.map(([name]) => linesOf(name, letters).length));
  const made = layout(50 + rowHeight * (top + half), {
    margin: { l: side, r: side, t: 30, b: 8 },
    showlegend: false,
    xaxis: { side: "top", range: [1 - reach, last + reach], dtick: Math.ceil(last / 10), showgrid: false, zeroline: false, showline: true, ticks: "outside" },
    yaxis: { range: [top + half - 0.4, 0], visible: false },
    annotations: placed.map(({ name, rank, ...place }) => ({ ...place, text: `${wrapped(name, letters)}<br>${rank.toFixed(2)}`, align: place.xanchor, showarrow: false })),
  });
  return [[...placed.map(({ rank, x, y }) => stroke([rank, rank, x], [0, y, y], INK, 1.2)), ...bars], made];
}

async function download(plot, title) {
  const heading = { text: wrapped(title, Math.floor(plot.layout.width / 9)), x: 0, pad: { l: 8, t: 20 }, y: 1, yanchor: "top", font: { size: 15 } };
  const room = 16 + 20 * heading.text.split("<br>").length;
  const made = { ...plot.layout, title: heading, height: plot.layout.height + room };
  made.margin = { ...made.margin, t: Math.max(made.margin.t, plot._fullLayout._size.t) + room };
  const url = await Plotly.toImage({ data: plot.data, layout: made }, { format: "svg", width: made.width, height: made.height });
  // The title is drawn, and is also the file's accessible name.
  const name = `<title>${label(title)}</title>`;
  const svg = decodeURIComponent(url.slice(url.indexOf(",") + 1)).replace(/<svg[^>]*>/, (tag) => tag + name);
  const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  element("a", { href, download: `${title.replace(/[^\p{L}\p{N}]+/gu, "-")}.svg` }).click();
}

// Returns the controls of a `Lines` view, which set `state.figure` and `state.only`.
function figurePicker(view, state, remark, draw) {
  const choice = element("select", { ariaLabel: view.title }, ...view.figures.map(({ name }) => element("option", {}, name)));
  const others = [...new Set(view.figures.flatMap(namesIn))].slice(1);
  const only = element("select", { ariaLabel: "The answers to draw" }, ...["All answers", ...others].map((name) => element("option", {}, name)));
  const update = () => {
    Object.assign(state, { figure: view.figures[choice.selectedIndex], only: others[only.selectedIndex - 1] });
    remark.textContent = state.figure?.caption ?? "";
  };
  choice.onchange = only.onchange = () => (update(), draw());
  update();
  return view.ofQueries && others.length > 1 ? [choice, only] : [choice];
}

// Returns the search box of an `Intervals` view that has many rows, which sets `state.estimates`.
function rowSearch(view, state, remark, draw, holder) {
  const every = [...view.estimates, ...view.undrawn];
  const search = searchBox("Find in the chart", () => {
    const matches = matcher(search.value, holder);
    const found = search.value.trim() ? every.filter((each) => matches(folded(each.label))) : null;
    state.estimates = found?.slice(0, ROWS_A_CHART);
    const cut = found?.length > ROWS_A_CHART ? `, and the first ${ROWS_A_CHART} are drawn` : "";
    remark.textContent = found ? `Found: ${counted(found.length)} of ${counted(every.length)}${cut}.${view.undrawn.length ? "" : " The table of scores has the groups that the chart lacks."}` : "";
    draw();
  });
  return new Set(every.map((each) => each.label)).size > 15 ? [search] : [];
}

// Sets up a chart, and returns the function that draws it.
function chart(holder) {
  const [view, state] = [dataOf(holder), {}];
  const plot = element("div", { role: "img", ariaLabel: view.title });
  const remark = element("p", { className: "aside", ariaLive: "polite" });
  const figureAt = (width) => ({ intervals, distributions, lines, ranks })[view.kind](view, width, state);
  const draw = (onPaper = false) => {
    plot.style.cssText = "";
    // A chart that is higher than a page is drawn larger, and printed smaller.
    const zoom = onPaper ? Math.max(0.6, Math.min(1, PAPER_HEIGHT / figureAt(PAPER)[1].height)) : 1;
    const width = onPaper ? PAPER / zoom : holder.clientWidth || PAPER;
    const [traces, made] = figureAt(width);
    const drawn = Plotly.react(plot, traces, { ...made, width }, { displayModeBar: false });
    if (zoom < 1) plot.style.cssText = `transform: scale(${zoom}); transform-origin: 0 0; margin-bottom: ${(zoom - 1) * made.height}px; width: ${width}px`;
    return drawn;
  };
  if (view.estimates?.some((each) => each.label.length > 45)) holder.parentNode.classList.add("wide");
  const controls = { lines: figurePicker, intervals: rowSearch }[view.kind]?.(view, state, remark, draw, holder) ?? [];
  const onclick = () => download(plot, state.figure ? `${view.title}: ${state.figure.name}` : view.title);
  if (controls.length) holder.append(element("div", { className: "bar" }, ...controls), remark);
  holder.append(plot, element("button", { className: "download", onclick }, "Download SVG"));
  return draw;
}

const NUMBER = String.raw`[-+]?(?:inf|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)`;
const INTERVAL = new RegExp(String.raw`^[[(]?(${NUMBER})(?:, ?| to )(${NUMBER})[\])]?$`);

// A cell as the numbers to sort it by, or else as text. An interval goes by its lower end, and then by its upper.
function sortKey(cell) {
  if (typeof cell === "string" && !/^-?inf$/.test(cell) && !INTERVAL.test(cell)) return cell;
  const ends = typeof cell === "string" ? (cell.match(INTERVAL)?.slice(1) ?? [cell]) : [cell].flat();
  return cell === null ? null : ends.map((end) => Number(typeof end === "string" ? end.replace("inf", "Infinity") : end));
}

const byText = new Intl.Collator("en", { numeric: true }).compare;

// Numbers sort before text, and empty cells last in either direction.
function compare(a, b, direction) {
  if (a === null || b === null) return (a === null) - (b === null);
  const [aIsText, bIsText] = [typeof a === "string", typeof b === "string"];
  if (aIsText || bIsText) return aIsText - bIsText || direction * byText(a, b);
  return direction * ((a[0] > b[0]) - (a[0] < b[0]) || (a[1] > b[1]) - (a[1] < b[1]));
}

const cellText = (cell) => (cell === null ? "" : Array.isArray(cell) ? cell.map(digits).join(" to ") : digits(cell));

// Returns the columns that have any value, in the order to show them. Among cases, texts follow the first column, and then their measures.
function columnsOf(names, rows, areCases) {
  const described = names.flatMap((name, at) => {
    const cells = rows.map((row) => row[at]).filter((cell) => cell !== null);
    if (!cells.length) return [];
    const phrases = cells.filter((cell) => typeof cell === "string" && cell[0] !== "[" && (cell.length > 30 || / .* .* /.test(cell)));
    const isText = areCases && (phrases.length > cells.length / 4 || /(^|_)(text|prompt|answer)s?$/.test(name));
    const isMeasure = cells.some((cell) => typeof cell === "boolean" || (typeof cell === "number" && !Number.isInteger(cell)));
    const isNumeric = cells.some((cell) => typeof cell === "number" || Array.isArray(cell));
    return [{ name, at, isText, isNumeric, isFull: cells.length === rows.length, place: !at ? 0 : isText ? 1 : isMeasure ? 2 : 3 }];
  });
  return described.some(({ isText, isFull }) => isText && isFull) ? described.sort((a, b) => a.place - b.place) : described;
}

function drawTable(holder) {
  const { columns: names, levels = [], rows } = dataOf(holder);
  for (const row of rows) levels.forEach((own, at) => (row[at] = (own ? own[row[at]] : row[at]) ?? null));
  const columns = columnsOf(names, rows, holder.dataset.label === "cases");
  const search = searchBox(`Search the ${holder.dataset.label}`, filter);
  const scope = element("select", { ariaLabel: "The column to search", onchange: filter });
  scope.append(...["in all columns", ...columns.map(({ name }) => name)].map((name) => element("option", {}, name)));
  const [body, place] = [element("tbody"), element("span", { className: "aside", ariaLive: "polite" })];
  const [back, next] = ["Previous", "Next"].map((name) => element("button", {}, name));
  const searchable = new Map();
  let found = rows;

  function cell(row, { name, at, isText, isNumeric }) {
    const [value, text] = [row[at], cellText(row[at])];
    const className = isNumeric ? "number" : isText || text.length > 40 ? "long" : name === "verdict" && value === "fail" ? "failed" : "";
    const made = element("td", { className, dir: "auto", title: typeof value === "number" ? value : "" }, text);
    made.dataset.column = name;
    reveal(made, text);
    return made;
  }

  function show(first) {
    const last = Math.min(first + ROWS_A_PAGE, found.length);
    body.replaceChildren(...found.slice(first, last).map((row) => element("tr", {}, ...columns.map((column) => cell(row, column)))));
    place.textContent = found.length ? `${counted(first + 1)} to ${counted(last)} of ${counted(found.length)}` : "None";
    Object.assign(back, { disabled: !first, onclick: () => show(first - ROWS_A_PAGE) });
    Object.assign(next, { disabled: last === found.length, onclick: () => show(last) });
  }

  function filter() {
    const [matches, column] = [matcher(search.value, holder), columns[scope.selectedIndex - 1]];
    const textOf = (cells) => folded(cells.map((each) => (typeof each === "number" ? `${digits(each)} ${each}` : cellText(each))).join("\n"));
    const whole = (row) => searchable.get(row) ?? searchable.set(row, textOf(row)).get(row);
    found = search.value.trim() ? rows.filter((row) => matches(column ? textOf([row[column.at]]) : whole(row))) : rows;
    show(0);
  }

  const headers = columns.map(({ name, at, isNumeric }) => {
    const header = element("th", { scope: "col", className: isNumeric ? "number" : "" }, element("button", {}, name));
    header.onclick = () => {
      const direction = header.ariaSort === "ascending" ? -1 : 1;
      for (const each of headers) each.ariaSort = null;
      header.ariaSort = direction > 0 ? "ascending" : "descending";
      const keyed = rows.map((row) => [sortKey(row[at]), row]).sort(([a], [b]) => compare(a, b, direction));
      keyed.forEach(([, row], place) => (rows[place] = row));
      filter();
    };
    return header;
  });
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...headers)), body);
  holder.classList.toggle("several", columns.length > 3);
  holder.append(element("div", { className: "bar" }, search, scope, back, next, place), element("div", { className: "scroll" }, table));
  show(0);
}

// The clipboard API needs a permission that a frame or an old browser lacks, and the selection needs none.
async function copy(button) {
  const config = button.closest("details").querySelector("pre");
  const bySelection = () => (getSelection().selectAllChildren(config), document.execCommand("copy"));
  const copied = await Promise.resolve().then(() => navigator.clipboard.writeText(config.textContent)).then(() => true, bySelection);
  button.nextElementSibling.textContent = copied ? "Copied." : "Selected. Press Ctrl+C to copy it.";
}

for (const button of document.querySelectorAll(".copy")) button.onclick = () => copy(button);
for (const node of document.querySelectorAll(".example")) reveal(node, node.textContent);
for (const node of document.querySelectorAll(".diff :is(ins, del)")) reveal(node, node.parentNode.textContent, true);
document.querySelectorAll(".sortable").forEach(drawTable);

const charts = [...document.querySelectorAll(".chart")].map(chart);
let drawnAt = document.body.clientWidth; // The width of the window, or null for paper.

function drawAll(onPaper = false) {
  drawnAt = onPaper ? null : document.body.clientWidth;
  for (const draw of charts) draw(onPaper);
}

// On paper nothing unfolds, scrolls or is redrawn, so that is done first. A long list stays folded, unless the reader opened it.
addEventListener("beforeprint", () => {
  const isShort = (fold) => fold.querySelectorAll("li, .diff").length <= 15;
  const folds = [...document.querySelectorAll("section details:not([open])")].filter(isShort);
  const tables = [...document.querySelectorAll("figure table")];
  for (const fold of folds) fold.open = true;
  document.documentElement.classList.add("paper");
  for (const table of tables) {
    table.style.width = "min-content";
    table.style.cssText = `zoom: ${Math.min(1, PAPER / table.offsetWidth)}`;
  }
  drawAll(true);
  const restore = () => {
    for (const fold of folds) fold.open = false;
    for (const table of tables) table.style.cssText = "";
    document.documentElement.classList.remove("paper");
    drawAll();
  };
  addEventListener("afterprint", restore, { once: true });
});

let pending;
addEventListener("resize", () => {
  clearTimeout(pending);
  pending = setTimeout(() => [null, document.body.clientWidth].includes(drawnAt) || drawAll(), 100);
});

// One chart at a time, so that the page can be read and scrolled meanwhile.
(async () => {
  for (const draw of charts) await new Promise((done) => setTimeout(done)).then(() => draw(drawnAt === null));
  document.body.dataset.drawn = "true";
})();
