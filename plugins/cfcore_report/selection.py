"""Choose what a page has room for, and what to draw of a result that has no views."""

import dataclasses
import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cfcore import Distributions, Lines, Result, Score, Spread
from cfcore.toolkit import View, printable, score_chart

MAX_ROWS = 5000
MAX_VIEWS = 40
_CHARACTERS = 1000
_DEFAULT_CHARTS = 8
_CUT = " This page has room for only the first"


def shown(value: object) -> str:
    """Return a value as text that has no control over the page, cut if it is very long."""
    text = str(value)
    if len(text) > _CHARACTERS:
        text = f"{text[:_CHARACTERS]}... ({len(text):,} characters)"
    return printable(text, multiline=True)


def plain(value: Any) -> Any:
    """Return data for the page's script: strict JSON, with every text `shown`."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, Mapping):
        return {shown(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    exact = value is None or (isinstance(value, int) and abs(value) < 2**53)  # JavaScript rounds larger integers.
    return value if exact else shown(value)


def script_json(data: object) -> str:
    """Return JSON that cannot end the script element that holds it."""
    return json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")


def size_of(data: object) -> int:
    return len(script_json(data).encode())


def table(columns: Mapping[str, Sequence[Any]], order: Iterable[int], room: int) -> tuple[dict[str, Any], list[int]]:
    """Return as many rows as fit in `room` bytes, taken in `order`, and their numbers."""
    rows: dict[int, list[Any]] = {}
    for at in order:
        cells = (column[at] for column in columns.values())
        row = [shown(cell) if isinstance(cell, list | tuple | Mapping) else plain(cell) for cell in cells]
        if len(rows) == MAX_ROWS or (room := room - size_of(row) - 1) < 0:
            break
        rows[at] = row
    return {"columns": list(map(shown, columns)), "rows": list(rows.values())}, list(rows)


def cases_table(result: Result, room: int) -> tuple[dict[str, Any], str]:
    """Return the cases, the worst first, and a sentence on which they are."""
    count = len(next(iter(result.cases.values()), ()))
    worst = list(dict.fromkeys(row for row in result.guide.worst if 0 <= row < count))
    if count <= MAX_ROWS:
        data, taken = table(result.cases, dict.fromkeys([*worst, *range(count)]), room)
        if len(taken) == count:
            return data, "The worst come first." * bool(worst)
    ranks = {row: rank for rank, row in enumerate(worst or _extreme_rows(result))}
    sample = np.random.default_rng(0).permutation(count)[: 2 * MAX_ROWS].tolist()
    others = [row for row in sample if row not in ranks]
    # In turns, so that both get their share of however little room there is.
    in_turns = sorted([*enumerate(ranks), *enumerate(others)], key=lambda pair: pair[0])
    data, taken = table(result.cases, (row for _, row in in_turns), room)
    places = sorted(range(len(taken)), key=lambda at: (ranks.get(taken[at], math.inf), taken[at]))
    first = sum(row in ranks for row in taken)
    which = f"the {first:,} {'worst' if worst else 'most extreme'}, then " * bool(first)
    return data | {"rows": [data["rows"][at] for at in places]}, (
        f"Showing {len(taken):,} of {count:,} cases: {which}a random sample of {len(taken) - first:,}. "
        "Search and sorting cover only these. The scores rest on all, and the result's file has them."
    )


def _measures(result: Result) -> dict[str, Sequence[Any]]:
    return {
        name: values for name, values in result.cases.items() if values and all(type(each) is float for each in values)
    }


def _extreme_rows(result: Result) -> Iterable[int]:
    """Without a guide to which cases are bad, take both ends of each measure."""
    ranked = (np.argsort(values)[: np.count_nonzero(~np.isnan(values))] for values in _measures(result).values())
    return dict.fromkeys(int(row) for rows in ranked for row in (*rows[:50], *rows[-50:]))


def views_of(result: Result, room: int) -> tuple[list[View], int]:
    """Return the views that fit, and how many don't."""
    views = list(result.views or _default_views(result))
    kept = []
    for view in views[:MAX_VIEWS]:
        while isinstance(view, Lines) and len(view.figures) > 1 and _size(view) > room * 0.8:
            figures = dict(list(view.figures.items())[: len(view.figures) // 2])
            caption = f"{view.caption.partition(_CUT)[0]}{_CUT} {len(figures)}."
            view = dataclasses.replace(view, figures=figures, caption=caption)
        if (size := _size(view)) <= room:
            kept.append(view)
            room -= size
    return kept, len(views) - len(kept)


def _size(view: View) -> int:
    # Text is escaped for the page, which can make a character five.
    return size_of(plain(dataclasses.asdict(view))) * (5 if view.kind in ("text_diffs", "table") else 1)


def _default_views(result: Result) -> Iterator[View]:
    families: dict[str, list[Score]] = {}
    for score in (score for score in result.scores if score.headline):
        families.setdefault(score.name, []).append(score)
    drawable = [name for name, scores in families.items() if len(scores) > 1 or scores[0].interval]
    yield from (score_chart(name, families[name]) for name in drawable[:_DEFAULT_CHARTS])
    for name, values in list(_measures(result).items())[:_DEFAULT_CHARTS]:
        yield Distributions(f"{name} per case", [Spread.of("all", values)], name)
