"""Draw the views that are charts. Lengths are in points."""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from cfcore import Distributions, Estimate, InputError, Intervals, Lines, Panel, Ranks
from cfcore.toolkit import counted
from cfcore_report.figures.sheet import AXIS_HEIGHT, COLOURS, GREY, Sheet
from cfcore_report.figures.typesetting import LEADING, height

_SHAPES = "oDs^vPX*hpd8"
_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.3, 1, 1.3), (8, 2), (4, 1.2, 1, 1.2, 1, 1.2))
_QUERY: dict[str, Any] = {"color": "#b4b4b4", "linewidth": 2.4}
#: The most series that a reader can tell apart.
_SERIES = 12
#: A larger value counts as infinite: matplotlib's arithmetic on the axis would overflow.
_HUGE = 1e150
#: The share of the width that the labels of rows may take.
_LABELS = 0.45


def draw_intervals(sheet: Sheet, view: Intervals) -> None:
    estimates = view.estimates
    if len({each.series for each in estimates}) > _SERIES:
        estimates = [dataclasses.replace(each, label=f"{each.label}: {each.series}", series="") for each in estimates]
    names = list(dict.fromkeys(each.series for each in estimates))
    styles = {name: _marker(sheet.style_of(name)) for name in names}
    sheet.legend({name: Line2D([], [], **styles[name]) for name in names if name and len(names) > 1})
    by_label: dict[str, list[Estimate]] = {}
    for estimate in estimates:
        by_label.setdefault(estimate.label, []).append(estimate)
    rows = [
        _Row(label + _off_scale(own), [each.value for each in own], 5 * min(len(own), _SERIES) + 5)
        for label, own in by_label.items()
    ]
    axes, places = _row_axes(sheet, view, rows, len({each.label for each in view.undrawn}))
    groups = list(by_label.values())
    placed = [
        (each, middle + (at - (len(groups[row]) - 1) / 2) * (rows[row].height - 5) / len(groups[row]))
        for row, middle in places.items()
        for at, each in enumerate(groups[row])
        if not math.isnan(each.value)
    ]
    ends = [end for each, _ in placed for end in (each.value, *(each.interval or ()))]
    low, high = _set_range(axes, [*ends, *view.include, view.reference])
    for name, style in styles.items():
        own = [(each, y) for each, y in placed if each.series == name]
        bars = [(y, *np.clip(each.interval, low, high)) for each, y in own if each.interval]
        if bars:
            axes.hlines(*np.transpose(bars), color=style["color"])
        points = [(each.value, y) for each, y in own if low <= each.value <= high]
        axes.plot(*np.reshape(points, (-1, 2)).T, **style, linestyle="none", label=name, zorder=3)
        for edge, arrow, sign in ((low, "<", -1), (high, ">", 1)):
            beyond = [y for each, y in own if any(sign * end >= _HUGE for end in (each.value, *(each.interval or ())))]
            if beyond:
                axes.plot([edge] * len(beyond), beyond, arrow, color=style["color"], clip_on=False, zorder=3)


def _marker(style: int) -> dict[str, Any]:
    """Every other series is hollow, which shows in grey even where the shapes are too small to."""
    colour = COLOURS[style % len(COLOURS)]
    face = "white" if style % 2 else colour
    return {"color": colour, "marker": _SHAPES[style % len(_SHAPES)], "markerfacecolor": face, "markeredgewidth": 0.8}


def _off_scale(row: Sequence[Estimate]) -> str:
    """Return the end of a row's label, which gives each value that has no place on the axis."""
    odd = [
        (each.series, "no value" if math.isnan(each.value) else f"{each.value:.3g}".replace("inf", "∞"))
        for each in row
        if not abs(each.value) < _HUGE
    ]
    if len(odd) == len(row) and len({value for _, value in odd}) == 1:
        return f" ({odd[0][1]})"
    return f" ({', '.join(f'{series}: {value}' if series else value for series, value in odd)})" if odd else ""


def draw_distributions(sheet: Sheet, view: Distributions) -> None:
    if any(each.n and len(each.quartiles) != 5 for each in view.spreads):
        raise InputError(f"Each spread of {view.title!r} needs five quartiles. Make it with Spread.of.")
    rows = [_Row(f"{each.label} ({each.n:,})", each.quartiles[2:3], 14) for each in view.spreads]
    axes, places = _row_axes(sheet, view, rows)
    spreads = {middle: view.spreads[row] for row, middle in places.items() if view.spreads[row].n}
    low, high = _set_range(axes, [*(value for each in spreads.values() for value in each.quartiles), view.reference])
    for y, spread in spreads.items():
        least, first, median, third, most = np.clip(spread.quartiles, low, high)
        axes.hlines([y, y], [least, third], [first, most], color=COLOURS[0], linewidth=0.7)
        axes.fill_between([first, third], y - 4.5, y + 4.5, facecolor="#dcedf8", edgecolor=COLOURS[0], linewidth=0.7)
        axes.vlines(median, y - 4.5, y + 4.5, color="black", zorder=3)
        # Steps of the golden ratio spread the points evenly, with no randomness.
        jitter = (np.arange(1, len(spread.points) + 1) * 0.618 % 1 - 0.5) * 6
        axes.plot(_on_scale(spread.points), y + jitter, "o", color=COLOURS[0], ms=1.6, mew=0, alpha=0.6)


@dataclasses.dataclass(frozen=True)
class _Row:
    label: str
    values: Sequence[float]
    #: What its marks need. A long label may need more.
    height: float


def _row_axes(
    sheet: Sheet, view: Intervals | Distributions, rows: Sequence[_Row], undrawn: int = 0
) -> tuple[Axes, dict[int, float]]:
    """Add axes with labelled rows, and return the middle of each row by its index. Of too many, the extremes stay.

    undrawn: the number of further rows, which the view itself leaves out.
    """
    labels: dict[int, str] = {}
    heights: dict[int, float] = {}
    for at in _extremes_first(rows):
        label = sheet.type.wrap(rows[at].label, _LABELS * sheet.width, lines=6 if len(rows) <= 8 else 4)
        needed = max(rows[at].height, height(label) + 1, 18 if len(rows) <= 8 else 0)
        if labels and sum(heights.values()) + needed > sheet.room - AXIS_HEIGHT:
            break
        labels[at], heights[at] = label, needed
    if undrawn:
        sheet.remarks.append(f"The chart leaves out {counted(len(rows) + undrawn - len(labels), 'row')}.")
    elif len(labels) < len(rows):
        sheet.remarks.append(f"Of {len(rows):,} rows, the {len(labels)} lowest and highest are drawn.")
    order = sorted(labels)
    edges = [0.0, *itertools.accumulate(heights[at] for at in order)]
    middles = [(top + bottom) / 2 for top, bottom in itertools.pairwise(edges)]
    axes = sheet.plot(edges[-1] + 4, view.axis)
    axes.set_ylim(edges[-1] + 2, -2)
    axes.set_yticks(middles, [labels[at] for at in order])
    axes.tick_params(axis="y", length=0, pad=4)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    for top, bottom in list(itertools.pairwise(edges))[1::2]:
        axes.axhspan(top, bottom, color="#f5f5f5", linewidth=0, zorder=0)
    if view.reference is not None and abs(view.reference) < _HUGE:
        axes.axvline(view.reference, color=GREY, linewidth=0.6, dashes=(2, 2), zorder=1)
    sheet.remarks += ["There is nothing to draw."] * (not rows)
    return axes, dict(zip(order, middles, strict=True))


def _extremes_first(rows: Sequence[_Row]) -> list[int]:
    """Order the rows' indices: the lowest value, the highest, the second lowest and so on, and then rows with none."""
    values = sorted((value, at) for at, row in enumerate(rows) for value in row.values if not math.isnan(value))
    in_turns = (at for pair in zip(values, reversed(values), strict=True) for _, at in pair)
    return list(dict.fromkeys([*in_turns, *range(len(rows))]))


def _set_range(axes: Axes, values: Iterable[float | None]) -> tuple[float, float]:
    finite = [value for value in values if value is not None and abs(value) < _HUGE] or [0, 1]
    low, high = min(finite), max(finite)
    # Values that differ only by rounding are one value.
    pad = (
        0.04 * (high - low) if high - low > max(1e-9 * abs(high), 1 / _HUGE) else 0.1 * abs(high) + (abs(high) < 1e-99)
    )
    return axes.set_xlim(low - pad, high + pad)


def _on_scale(values: Sequence[float]) -> np.ndarray[Any, Any]:
    return np.where(np.abs(values) < _HUGE, values, np.nan)


def draw_lines(sheet: Sheet, view: Lines) -> None:
    panels = next(iter(view.figures.values()), [])
    names = list(dict.fromkeys(name for panel in panels for name in panel.lines))
    if len(names) > _SERIES:
        sheet.remarks.append(f"Of {len(names):,} lines, the first {_SERIES} are drawn.")
    # Counterfactuals mostly lie on their query, so that is a wide band beneath them.
    styles = {} if view.query is None else dict.fromkeys(names[:1], _QUERY)
    styles |= {name: _stroke(sheet.style_of(name)) for name in names[len(styles) : _SERIES]}
    sheet.legend({name: Line2D([], [], **style) for name, style in styles.items() if name})
    inner = min(0.45 * sheet.width, 130) if len(panels) == 1 else 40
    drawn: list[Axes] = []
    for panel in panels:
        if drawn and sheet.room < inner + LEADING:
            sheet.remarks.append(f"Of {len(panels):,} panels, the first {len(drawn)} are drawn.")
            break
        sheet.text(panel.title, lines=2)
        drawn.append(axes := sheet.plot(inner, "step", drawn[-1] if drawn else None))
        _draw_panel(sheet, axes, panel, styles)
    sheet.remarks += ["There is nothing to draw."] * (not panels)


def _stroke(style: int) -> dict[str, Any]:
    turn, at = divmod(style, len(COLOURS))
    return {"color": COLOURS[at], "dashes": _DASHES[(at + turn) % len(_DASHES)], "linewidth": 0.9 + 0.5 * (turn % 2)}


def _draw_panel(sheet: Sheet, axes: Axes, panel: Panel, styles: dict[str, dict[str, Any]]) -> None:
    for name in (name for name in panel.lines if name in styles):
        y = _on_scale(panel.lines[name])
        x = np.arange(len(y)) if panel.x is None else _on_scale(panel.x)
        if len(x) != len(y):
            raise InputError(f"The line {name!r} has {len(y):,} values, but its panel's x has {len(x):,}.")
        if np.any(np.abs(panel.lines[name]) >= _HUGE):
            sheet.remarks.append("Infinite values are left out.")
        axes.plot(x, y, **styles[name], label=name)
        known = np.pad(~np.isnan(y), 1)
        if (alone := known[1:-1] & ~known[:-2] & ~known[2:]).any():  # No line would show these.
            axes.plot(x[alone], y[alone], ".", color=styles[name]["color"])
    for first, last in panel.spans:
        if abs(first) < _HUGE and abs(last) < _HUGE:
            axes.axvspan(first - 0.5, last + 0.5, color="#f3eebb", linewidth=0, zorder=0)
    axes.margins(x=0.01)
    axes.xaxis.set_major_locator(MaxNLocator(integer=panel.x is None))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def draw_ranks(sheet: Sheet, view: Ranks) -> None:
    """Hang each method from its mean rank, with its name to the nearer side. Bars lie between the axis and names."""
    ranked = sorted((name for name, rank in view.ranks.items() if abs(rank) < _HUGE), key=view.ranks.__getitem__)
    shown = ranked[: 2 * _SERIES]
    if len(shown) < len(view.ranks):
        sheet.remarks.append(f"Of {len(view.ranks):,} methods, the best {len(shown)} that have a rank are drawn.")
    labels = [f"{sheet.type.wrap(name, 0.3 * sheet.width, 2)}\n{view.ranks[name]:.2f}" for name in shown]
    half = math.ceil(len(shown) / 2)
    left, right = (max(map(sheet.type.width, side), default=0) + 10 for side in (labels[:half], labels[half:]))
    ranks = [view.ranks[name] for name in shown]
    first = math.floor(min([1, *ranks]))
    last = math.ceil(max([2, *ranks, len(view.ranks) if len(shown) == len(ranked) else 0]))

    def x_of(rank: float) -> float:
        return left + (rank - first) / (last - first) * (sheet.width - left - right)

    members = ([view.ranks[name] for name in clique if name in shown] for clique in view.cliques)
    bars = list(dict.fromkeys((min(own), max(own)) for own in members if len(own) > 1))
    axis, step = LEADING + 3, max(map(height, labels), default=0) + 2
    top = axis + 4 * len(bars) + 4
    axes = sheet.canvas(top + half * step)
    line: dict[str, Any] = {"color": "black", "linewidth": 0.5}
    axes.hlines(axis, x_of(first), x_of(last), **line)
    for tick in range(first, last + 1, math.ceil((last - first) * 16 / (sheet.width - left - right))):
        axes.vlines(x_of(tick), axis - 2, axis, **line)
        axes.text(x_of(tick), axis - 3, str(tick), ha="center", va="bottom")
    for at, (label, rank) in enumerate(zip(labels, ranks, strict=True)):
        level, end, side = (at, left - 6, -1) if at < half else (len(shown) - 1 - at, sheet.width - right + 6, 1)
        y = top + (level + 0.5) * step
        axes.plot([x_of(rank), x_of(rank), end], [axis, y, y], **line)
        axes.text(end + 2 * side, y, label, ha="left" if side > 0 else "right", va="center")
    for at, (low, high) in enumerate(bars):
        axes.hlines(axis + 5 + 4 * at, x_of(low) - 2, x_of(high) + 2, color=COLOURS[1], linewidth=2.2, zorder=3)
