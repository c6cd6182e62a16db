"""The interval of the change in a score between two results."""

import math
from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np

from cfcore.contracts import Floats
from cfcore.result import Result, Score
from cfcore.stats import Interval, t_test, unit_totals


def unpaired_interval(old: Score, new: Score) -> Interval | None:
    """Combine two intervals as if their scores were independent (Newcombe's square-and-add)."""
    if not (old.interval and new.interval and all(map(math.isfinite, (*old.interval, *new.interval)))):
        return None
    change = new.value - old.value
    below = math.hypot(new.value - new.interval[0], old.interval[1] - old.value)
    return change - below, change + math.hypot(new.interval[1] - new.value, old.value - old.interval[0])


class _Side:
    """The cases of one result."""

    def __init__(self, result: Result, key: list[str], subsets: dict[str, str]) -> None:
        self.result, self._key, self._subsets = result, key, subsets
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

    def values(self, group: dict[str, Any], column: str) -> dict[tuple[str, int], tuple[int, float]]:
        """Return the row and value of each of a group's cases that has a number in the column."""
        if (values := self._numbers(column)) is None:
            return {}
        return {self.identities[row]: (row, values[row]) for row in self._rows(group) if not math.isnan(values[row])}

    def _numbers(self, column: str) -> Floats | None:
        if column not in self._columns:
            name = column if column in self.result.cases else column.strip("|")
            cells = self.result.cases.get(name, [""])
            self._columns[column] = None
            if all(isinstance(cell, int | float | None) for cell in cells):
                numbers = np.array(cells, dtype=np.float64)
                self._columns[column] = numbers if name == column else np.abs(numbers)
        return self._columns[column]

    def _rows(self, group: dict[str, Any]) -> list[int]:
        if subset := next((name for name in group if name in self._subsets), None):
            inside = self.result.cases.get(self._subsets[subset])
            return [
                row for row in self._rows({k: v for k, v in group.items() if k != subset}) if inside and inside[row]
            ]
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
        self._possible &= all(
            old.provenance.inputs.get(name) == new.provenance.inputs.get(name) for name in self._guide.inputs
        )
        self._old, self._new = (_Side(result, key, self._guide.subsets) for result in (old, new))

    def interval(self, old: Score, new: Score) -> Interval | None:
        """Return a t interval of the mean change per unit, if both scores are means over the same cases."""
        if not self._possible:
            return None
        column = self._guide.means.get(new.name, new.name)
        before, after = self._old.values(old.group, column), self._new.values(new.group, column)
        if not before or not after or before.keys() != after.keys():
            return None
        # Without a guide, a key that repeats may be no key at all.
        if not self._guide.key and any(occurrence > 1 for _, occurrence in after):
            return None
        values = np.array([(before[case][1], value) for case, (_, value) in after.items()]).T
        if not np.isfinite(values).all():
            return None
        cells = self._new.result.cases.get(self._guide.unit or "")
        number: dict[object, int] = {}
        units = [number.setdefault(repr(cells[row]) if cells else row, len(number)) for row, _ in after.values()]
        # A score weighs either each row alike, or each unit. Its own value tells which.
        for weights in (np.ones(len(units)), 1 / np.bincount(units)[units]):
            if np.allclose(np.average(values, 1, weights), (old.value, new.value), rtol=1e-9, atol=1e-11):
                return t_test(*unit_totals(units, values[1] - values[0], weights)).interval
        return None
