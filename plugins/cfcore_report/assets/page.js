"use strict";
// Draws the charts and tables. Users' text enters the page only as text nodes, or through label().

// Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes and dashes repeat the difference.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const SHAPES = ["circle", "diamond", "square", "triangle-up", "x", "star"];
const DASHES = ["solid", "dash", "dot", "dashdot", "longdash", "longdashdot"];
const ROWS_A_PAGE = 20;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const dataOf = (holder) => JSON.parse(holder.querySelector("script").textContent);

// Four significant digits, but never fewer than all those before the point.
function digits(value) {
  if (typeof value !== "number" || Number.isInteger(value)) return String(value);
  return Math.abs(value) < 1000 ? String(+value.toPrecision(4)) : value.toFixed(1);
}

// Plotly reads tags, entities and, between dollar signs, formulas.
const label = (text) => text.replace(/[&<>$%]/g, (character) => `&#${character.charCodeAt(0)};`);

function wrapped(text, width) {
  const lines = text.match(new RegExp(`\\S.{0,${width - 1}}(?=[\\s_]|$)|\\S{1,${width}}`, "gu")) ?? [""];
  return lines.slice(0, 2).map(label).join("<br>") + (lines.length > 2 ? "…" : "");
}

function layout(height, more) {
  return {
    height,
    margin: { l: 8, r: 12, t: 36, b: 8 },
    font: { family: "system-ui, sans-serif", size: 12, color: "#1c2430" },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    dragmode: false,
    ...more,
  };
}

function rowLayout(view, labels, rowHeight, width, legend) {
  const line = { type: "line", x0: view.reference, x1: view.reference, yref: "paper", y0: 0, y1: 1 };
  const margin = { l: 8, r: 12, t: legend ? 36 : 8, b: view.axis ? 48 : 28 };
  return layout(margin.t + margin.b + Math.max(66, rowHeight * labels.length + 10), {
    margin,
    showlegend: legend,
    xaxis: {
      title: { text: label(view.axis), standoff: 6 },
      autorangeoptions: { include: view.include ?? [] },
      exponentformat: "e",
      zeroline: false,
      gridcolor: "#e6e9ed",
    },
    yaxis: {
      tickvals: labels.map((_, row) => row),
      ticktext: labels.map((text) => wrapped(text, width < 420 ? 18 : 30)),
      range: [labels.length - 0.4, -0.6],
      ticklabelstandoff: 6,
      automargin: true,
      zeroline: false,
      gridcolor: "#f1f3f5",
    },
    shapes: view.reference === null ? [] : [{ ...line, layer: "below", line: { color: "#586372", width: 1, dash: "dot" } }],
  });
}

function intervals(view, width) {
  const labels = [...new Set(view.estimates.map((each) => each.label))];
  const series = [...new Set(view.estimates.map((each) => each.series))];
  const shareRows = view.estimates.length > labels.length;
  const drawn = view.estimates.filter((each) => typeof each.value === "number");
  // An infinite end is drawn past everything else.
  const finite = drawn.flatMap((each) => [each.value, ...(each.interval ?? [])]).filter(Number.isFinite);
  const [least, most] = [Math.min(...finite), Math.max(...finite)];
  const place = (end) => ({ "-inf": least - (most - least || 1), inf: most + (most - least || 1) })[end] ?? end;
  const traces = series.flatMap((name, at) => {
    const own = drawn.filter((each) => each.series === name);
    const row = (each) => labels.indexOf(each.label) + (shareRows ? ((at + 0.5) / series.length - 0.5) * 0.7 : 0);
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
  const named = labels.map((text) => (drawn.some((each) => each.label === text) ? text : `${text} (no value)`));
  return [traces, rowLayout(view, named, shareRows ? 14 + 9 * series.length : 28, width, series.length > 1)];
}

function distributions(view, width) {
  const traces = view.spreads.flatMap(({ n, quartiles, points, label: text }, row) => {
    if (!n) return [];
    const [lowerfence, q1, median, q3, upperfence] = quartiles.map((value) => [value]);
    const box = { type: "box", orientation: "h", y: [row], lowerfence, q1, median, q3, upperfence, width: 0.6 };
    return [
      { ...box, line: { color: COLOURS[0], width: 1.2 }, fillcolor: "#dcedf8", hoverinfo: "skip" },
      {
        mode: "markers",
        x: points,
        y: points.map((_, at) => row + (((at * 0.618) % 1) - 0.5) * 0.4),
        marker: { color: COLOURS[0], size: 4, opacity: 0.55 },
        hoverinfo: "text",
        hovertext: points.map((value) => `${label(text)}: ${digits(value)}<br>median ${digits(quartiles[2])}`),
      },
    ];
  });
  const labels = view.spreads.map((each) => `${each.label} (${each.n.toLocaleString("en")})`);
  return [traces, rowLayout(view, labels, 30, width, false)];
}

function lines(view, _, choice) {
  const panels = view.figures[choice] ?? [];
  const names = [...new Set(panels.flatMap((panel) => Object.keys(panel.lines)))];
  const made = layout(60 + panels.length * (panels.length > 1 ? 110 : 240), {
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
    return Object.entries(panel.lines).map(([name, y]) => {
      const style = names.indexOf(name) % COLOURS.length;
      const line = { color: COLOURS[style], dash: DASHES[style], width: 1.6 };
      return { name: label(name), x: panel.x ?? undefined, y, yaxis: `y${suffix}`, mode: "lines", line, showlegend: !at };
    });
  });
  return [traces, made];
}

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
  const made = layout(50 + 36 * (top + half), {
    margin: { l: side, r: side, t: 30, b: 8 },
    showlegend: false,
    xaxis: { side: "top", range: [1 - reach, last + reach], dtick: Math.ceil(last / 10), showgrid: false, zeroline: false, showline: true, ticks: "outside" },
    yaxis: { range: [top + half - 0.4, 0], visible: false },
    annotations: placed.map(({ name, rank, ...place }) => ({ ...place, text: `${wrapped(name, Math.floor(side / 7.5))}<br>${rank.toFixed(2)}`, align: place.xanchor, showarrow: false })),
  });
  return [[...placed.map(({ rank, x, y }) => stroke([rank, rank, x], [0, y, y], "#1c2430", 1.2)), ...bars], made];
}

function drawChart(holder) {
  const view = dataOf(holder);
  const plot = element("div", { role: "img", ariaLabel: view.title });
  const choices = Object.keys(view.figures ?? {}).map((name) => element("option", { value: name }, name));
  const choice = element("select", { ariaLabel: view.title }, ...choices);
  const draw = () => {
    const [traces, made] = { intervals, distributions, lines, ranks }[view.kind](view, holder.clientWidth, choice.value);
    return Plotly.react(plot, traces, made, { displayModeBar: false, responsive: true });
  };
  const download = () => {
    const filename = view.title.replace(/[^\p{L}\p{N}]+/gu, "-");
    Plotly.downloadImage(plot, { format: "svg", filename, width: plot.clientWidth, height: plot.clientHeight });
  };
  choice.onchange = draw;
  if (choices.length) holder.append(element("div", { className: "bar" }, choice));
  holder.append(plot, element("button", { className: "download", onclick: download }, "Download SVG"));
  return draw();
}

// Numbers sort before text, and empty cells last in either direction.
function compare(a, b, direction) {
  if (a === null || b === null) return (a === null) - (b === null);
  const [x, y] = [a, b].map((cell) => (cell === "inf" ? Infinity : cell === "-inf" ? -Infinity : cell));
  const [xIsText, yIsText] = [x, y].map((cell) => typeof cell === "string");
  if (xIsText && yIsText) return direction * x.localeCompare(y, "en", { numeric: true });
  return xIsText - yIsText || direction * ((x > y) - (x < y));
}

function drawTable(holder) {
  const { columns, rows } = dataOf(holder);
  const text = (cell) => (cell === null ? "" : digits(cell));
  const numeric = columns.map((_, at) => rows.some((row) => typeof row[at] === "number"));
  const search = element("input", { type: "search", placeholder: `Search the ${holder.dataset.label}` });
  const [body, place] = [element("tbody"), element("span", { className: "aside", ariaLive: "polite" })];
  const [back, next] = ["Previous", "Next"].map((name) => element("button", {}, name));
  let found = rows;

  function show(first) {
    const cell = (value, at) => {
      const className = numeric[at] ? "number" : text(value).length > 40 ? "long" : "";
      return element("td", { className, dir: "auto", title: typeof value === "number" ? value : "" }, text(value));
    };
    const last = Math.min(first + ROWS_A_PAGE, found.length);
    body.replaceChildren(...found.slice(first, last).map((row) => element("tr", {}, ...row.map(cell))));
    place.textContent = found.length ? `${first + 1} to ${last} of ${found.length.toLocaleString("en")}` : "None";
    Object.assign(back, { disabled: !first, onclick: () => show(first - ROWS_A_PAGE) });
    Object.assign(next, { disabled: last === found.length, onclick: () => show(last) });
  }

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/);
    const has = (line) => words.every((word) => line.includes(word));
    found = rows.filter((row) => has([...row.map(text), ...row].join("\n").toLowerCase()));
    show(0);
  }

  const headers = columns.map((name, at) => {
    const header = element("th", { scope: "col", className: numeric[at] ? "number" : "" }, element("button", {}, name));
    header.onclick = () => {
      const direction = header.ariaSort === "ascending" ? -1 : 1;
      for (const each of headers) each.ariaSort = null;
      header.ariaSort = direction > 0 ? "ascending" : "descending";
      rows.sort((a, b) => compare(a[at], b[at], direction));
      filter();
    };
    return header;
  });
  search.ariaLabel = search.placeholder;
  search.oninput = filter;
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...headers)), body);
  holder.append(element("div", { className: "bar" }, search, back, next, place), element("div", { className: "scroll" }, table));
  show(0);
}

document.querySelectorAll(".sortable").forEach(drawTable);
Promise.all([...document.querySelectorAll(".chart")].map(drawChart)).then(() => (document.body.dataset.drawn = "true"));
