"""The interval of the change in a score between two results."""

import math
from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np

from cfcore.contracts import Floats
from cfcore.result import Result, Score
from cfcore.stats import Interval, t_test


def unpaired_interval(old: Score, new: Score) -> Interval | None:
    """Combine two intervals as if their scores were independent (Newcombe's square-and-add)."""
    if not (old.interval and new.interval and all(map(math.isfinite, (*old.interval, *new.interval)))):
        return None
    change = new.value - old.value
    below = math.hypot(new.value - new.interval[0], old.interval[1] - old.value)
    return change - below, change + math.hypot(new.interval[1] - new.value, old.value - old.interval[0])


class _Side:
    """The cases of one result."""

    def __init__(self, result: Result, key: list[str]) -> None:
        self.result, self._key = result, key
        self._columns: dict[str, Floats | None] = {}
        self._groups: dict[tuple[str, ...], dict[tuple[str, ...], list[int]]] = {}

    @cached_property
    def identities(self) -> list[tuple[str, int]]:
        """Rows with one key are told apart by their order."""
        seen: Counter[str] = Counter()
        keys = map(repr, zip(*(self.result.cases[name] for name in self._key), strict=True))
        identities = []
        for key in keys:
            seen[key] += 1
            identities.append((key, seen[key]))
        return identities

    def values(self, score: Score, column: str) -> dict[tuple[str, int], tuple[int, float]] | None:
        """Return the row and value of each case behind a score, if the score is their mean."""
        values = self._numbers(column)
        rows = [row for row in self._rows(score.group) if not math.isnan(values[row])] if values is not None else []
        if (
            values is None
            or not rows
            or not math.isclose(values[rows].mean(), score.value, rel_tol=1e-9, abs_tol=1e-11)
        ):
            return None
        return {self.identities[row]: (row, values[row]) for row in rows}

    def _numbers(self, column: str) -> Floats | None:
        if column not in self._columns:
            cells = self.result.cases.get(column, [""])
            numeric = all(isinstance(cell, int | float | None) for cell in cells)
            self._columns[column] = np.array(cells, dtype=np.float64) if numeric else None
        return self._columns[column]

    def _rows(self, group: dict[str, Any]) -> list[int]:
        if not group:
            return list(range(len(self.identities)))
        if (names := tuple(group)) not in self._groups:
            self._groups[names] = {}
            for row, cells in enumerate(zip(*(self.result.cases.get(name, ()) for name in names), strict=False)):
                self._groups[names].setdefault(tuple(map(repr, cells)), []).append(row)
        return self._groups[names].get(tuple(map(repr, group.values())), [])


class Pairing:
    """Two results' cases, matched by the columns that their guide names, or else by their first column."""

    def __init__(self, old: Result, new: Result) -> None:
        self._guide = new.guide if new.guide.key else old.guide
        key = self._guide.key or list(new.cases)[:1]
        self._possible = bool(key) and all(name in result.cases for name in key for result in (old, new))
        self._old, self._new = _Side(old, key), _Side(new, key)

    def interval(self, old: Score, new: Score) -> Interval | None:
        """Return a t interval of the mean change per unit, if both scores are means over the same cases."""
        if not self._possible:
            return None
        column = self._guide.means.get(new.name, new.name)
        before, after = self._old.values(old, column), self._new.values(new, column)
        if not before or not after or before.keys() != after.keys():
            return None
        # Without a guide, a key that repeats may be no key at all.
        if not self._guide.key and any(occurrence > 1 for _, occurrence in after):
            return None
        changes = np.array([value - before[case][1] for case, (_, value) in after.items()])
        if not np.isfinite(changes).all():
            return None
        cells = self._new.result.cases.get(self._guide.unit or "")
        number: dict[object, int] = {}
        units = [number.setdefault(repr(cells[row]) if cells else row, len(number)) for row, _ in after.values()]
        totals, counts = (np.bincount(units, weights).astype(np.float64) for weights in (changes, None))
        return t_test(totals, counts).interval
