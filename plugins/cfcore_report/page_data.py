"""The data that the page's script gets: strict JSON that is safe to display, and tables that fit a size limit."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from cfcore import Result, Score, Verdict
from cfcore.toolkit import printable
from cfcore_report.formatting import is_control

MAX_CASES = 5000
_CHARACTERS = 1000
#: About the most that a score takes.
_ROW_BYTES = 100
_SCORE_COLUMNS = ("score", "group", "value", "95% interval", "n", "p", "better", "verdict", "missed by", "remark")
_REPEATING = {"score", "group", "better", "verdict", "remark"}


def display_text(value: object) -> str:
    """Return a value as text that has no control over the page, cut if it is very long."""
    text = str(value)
    if len(text) > _CHARACTERS:
        text = f"{text[:_CHARACTERS]}... ({len(text):,} characters)"
    return printable(text, multiline=True)


def json_data(value: Any) -> Any:
    """Return a value as strict JSON data for the page's script, with each text made safe to display."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, Mapping):
        return {display_text(key): json_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(json_data, value))
    exact = value is None or (isinstance(value, int) and abs(value) < 2**53)  # JavaScript rounds larger integers.
    return value if exact else display_text(value)


def script_json(data: object) -> str:
    """Return JSON that cannot end the script element that holds it."""
    return json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")


def json_size(data: object) -> int:
    return len(script_json(data).encode())


def scores_table(result: Result, room: int) -> tuple[dict[str, Any], int]:
    """Return as many scores as fit in `room` bytes, and how many there are. Failures come first, then headlines.

    A column whose texts repeat has each once among its ``levels``, and its cells are places in that list.
    """
    verdicts: dict[tuple[str, str], Verdict] = {}
    for verdict in sorted(result.verdicts, key=Verdict.rank):
        verdicts.setdefault(Score(verdict.score, 0, 0, group=verdict.group).identity, verdict)
    judged = [(each, verdicts.get(each.identity)) for each in result.scores if not each.name.startswith("_")]
    crowded, seen = len(judged) * _ROW_BYTES > room, Counter[str]()

    def order(pair: tuple[Score, Verdict | None]) -> tuple[Any, ...]:
        """If there may be no room for all, each group gets a row before any gets a second."""
        score, verdict = pair
        label = score.group_label if crowded else ""
        seen[label] += bool(label)
        return verdict.rank() if verdict else (1,), seen[label], not (score.headline or is_control(score))

    full = [_score_row(*pair, brief=crowded) for pair in sorted(judged, key=order)]
    used = {at: name for at, name in enumerate(_SCORE_COLUMNS) if any(row[at] is not None for row in full)}
    levels: dict[str, dict[str, int]] = {name: {} for name in used.values() if name in _REPEATING}
    rows = []
    for cells in full:
        row = []
        for at, name in used.items():
            if (cell := cells[at]) is not None and name in levels:
                room -= 0 if cell in levels[name] else json_size(display_text(cell)) + 1
                cell = levels[name].setdefault(cell, len(levels[name]))
            row.append(cell)
        while row[-1] is None:  # The script puts these back.
            row.pop()
        if (room := room - json_size(row) - 1) < 0:
            break
        rows.append(row)
    listed = [list(map(display_text, levels[name])) if name in levels else None for name in used.values()]
    return {"columns": list(used.values()), "levels": listed, "rows": rows}, len(full)


def _score_row(score: Score, verdict: Verdict | None, *, brief: bool) -> list[Any]:
    return [
        score.name,
        score.group_label or None,
        (_rounded if brief else json_data)(score.value) if score.defined else "undefined",
        list(map(_rounded, score.interval or ())) if _has_interval(score) else None,
        score.n,
        None if score.p_value is None else _rounded(score.p_value),
        score.better,
        verdict and ("pass" if verdict.passed else "fail"),
        _rounded(verdict.miss) if verdict and verdict.miss else None,
        score.reason,
    ]


def _has_interval(score: Score) -> bool:
    return score.defined and score.interval is not None and not any(map(math.isnan, score.interval))


def _rounded(number: float) -> Any:
    """Keep the digits that the page shows."""
    return json_data(float(f"{number:.4g}") if abs(number) < 1000 else round(number, 1))


def _rows_within(
    columns: Mapping[str, Sequence[Any]], order: Iterable[int], room: int
) -> tuple[dict[str, Any], list[int]]:
    """Return as many rows as fit in `room` bytes, taken in `order`, and their numbers."""
    rows: dict[int, list[Any]] = {}
    for at in order:
        cells = (column[at] for column in columns.values())
        row = [display_text(cell) if isinstance(cell, list | tuple | Mapping) else json_data(cell) for cell in cells]
        if len(rows) == MAX_CASES or (room := room - json_size(row) - 1) < 0:
            break
        rows[at] = row
    return {"columns": list(map(display_text, columns)), "rows": list(rows.values())}, list(rows)


def cases_table(result: Result, room: int) -> tuple[dict[str, Any], str]:
    """Return the cases, the worst first, and a sentence on which they are."""
    count = len(next(iter(result.cases.values()), ()))
    worst = list(dict.fromkeys(row for row in result.guide.worst if 0 <= row < count))
    if count <= MAX_CASES:
        data, taken = _rows_within(result.cases, dict.fromkeys([*worst, *range(count)]), room)
        if len(taken) == count:
            return data, "The worst come first." * bool(worst)
    ranks = {row: rank for rank, row in enumerate(worst or _extreme_rows(result))}
    sample = np.random.default_rng(0).permutation(count)[: 2 * MAX_CASES].tolist()
    others = [row for row in sample if row not in ranks]
    # In turns, so that both get their share of however little room there is.
    in_turns = sorted([*enumerate(ranks), *enumerate(others)], key=lambda pair: pair[0])
    data, taken = _rows_within(result.cases, (row for _, row in in_turns), room)
    places = sorted(range(len(taken)), key=lambda at: (ranks.get(taken[at], math.inf), taken[at]))
    first = sum(row in ranks for row in taken)
    which = f"the {first:,} {'worst' if worst else 'most extreme'}, then " * bool(first)
    return data | {"rows": [data["rows"][at] for at in places]}, (
        f"Showing {len(taken):,} of {count:,} cases: {which}a random sample of {len(taken) - first:,}. "
        "Search and sorting cover only these. The scores rest on all, and the result's file has them."
    )


def measures(result: Result) -> dict[str, Sequence[Any]]:
    return {
        name: values for name, values in result.cases.items() if values and all(type(each) is float for each in values)
    }


def _extreme_rows(result: Result) -> Iterable[int]:
    """Without a guide to which cases are bad, take both ends of each measure."""
    ranked = (np.argsort(values)[: np.count_nonzero(~np.isnan(values))] for values in measures(result).values())
    return dict.fromkeys(int(row) for rows in ranked for row in (*rows[:50], *rows[-50:]))
