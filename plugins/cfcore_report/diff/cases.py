"""The cases of two results, matched row by row."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cfcore import CaseGuide, Floats, Result

Indices = NDArray[np.intp]

OLD, NEW = SIDES = (0, 1)
#: Sums that are taken in another order differ by about this much.
ROUNDING = 1e-12


class Unpairable(Exception):
    """The cases differ, or lack what a score's formula needs."""


def numbered(*columns: Indices) -> Indices:
    """Number the distinct combinations of some columns of codes, from 0."""
    numbers = np.zeros(len(columns[0]), dtype=np.intp)
    for column in columns:
        numbers = np.unique(numbers * (column.max(initial=0) + 1) + column, return_inverse=True)[1]
    return numbers


class MatchedCases:
    """Rows match if they agree in the guide's key, or else in the first column. Equal keys match in their order."""

    def __init__(self, old: Result, new: Result, guide: CaseGuide) -> None:
        self.tables, self.guide = (old.cases, new.cases), guide
        self._same_inputs = all(old.provenance.inputs.get(n) == new.provenance.inputs.get(n) for n in guide.inputs)
        self._codebook: dict[Hashable, int] = {}
        self._codes: dict[tuple[int, str], Indices] = {}
        self._numbers: dict[tuple[int, str], Floats | None] = {}
        self._groups: dict[tuple[int, tuple[str, ...]], dict[tuple[int, ...], Indices]] = {}

    def encode(self, cells: Iterable[Any]) -> Indices:
        """Return a code for each cell. Equal cells have one code, in any column of either result."""
        book = self._codebook
        keys = (cell if isinstance(cell, str | int | float) and cell == cell else (repr(cell),) for cell in cells)
        return np.fromiter((book.setdefault(key, len(book)) for key in keys), np.intp)

    def code(self, cell: object) -> int:
        return int(self.encode([cell])[0])

    def codes(self, side: int, name: str) -> Indices:
        if (side, name) not in self._codes:
            if name not in self.tables[side]:
                raise Unpairable
            self._codes[side, name] = self.encode(self.tables[side][name])
        return self._codes[side, name]

    def numbers(self, side: int, name: str) -> Floats:
        """Return a column with NaN for its empty cells. "|name|" takes absolute values."""
        if (side, name) not in self._numbers:
            column = name if name in self.tables[side] else name.strip("|")
            cells, self._numbers[side, name] = self.tables[side].get(column, [""]), None
            if all(issubclass(kind, int | float | None) for kind in set(map(type, cells))):
                numbers = np.array(cells, dtype=np.float64)
                self._numbers[side, name] = numbers if column == name else np.abs(numbers)
        if (found := self._numbers[side, name]) is None:
            raise Unpairable
        return found

    def select(self, group: Mapping[str, Any], column: str | None = None) -> "Selection":
        """Return a group's rows. If the results differ in them, leave out the rows that are empty in `column`."""
        if (partners := self._partners) is None:
            raise Unpairable
        old, new = (self._rows(side, group) for side in SIDES)
        if column is not None and not np.array_equal(np.sort(partners[new]), old):
            old, new = (rows[~np.isnan(self.numbers(side, column)[rows])] for side, rows in enumerate((old, new)))
        if not (len(new) and np.array_equal(np.sort(partners[new]), old)):
            raise Unpairable
        return Selection(self, (partners[new], new))

    @cached_property
    def _partners(self) -> Indices | None:
        """For each new row, the old row of the same case, or -1."""
        key = self.guide.key or list(self.tables[NEW])[:1]
        if not (self._same_inputs and key and all(name in table for name in key for table in self.tables)):
            return None
        keys = numbered(*(np.concatenate([self.codes(side, name) for side in SIDES]) for name in key))
        split = [len(self.codes(OLD, key[0]))]
        repeats = np.concatenate([_earlier_equals(each) for each in np.split(keys, split)])
        old, new = np.split(numbered(keys, repeats), split)
        rows = np.full(len(keys), -1, dtype=np.intp)
        rows[old] = np.arange(len(old))
        # Without a guide, a key that repeats may be no key at all.
        return rows[new] if self.guide.key else np.where(repeats[len(old) :], -1, rows[new])

    def _rows(self, side: int, group: Mapping[str, Any]) -> Indices:
        if subset := next((name for name in group if name in self.guide.subsets), None):
            rows = self._rows(side, {name: value for name, value in group.items() if name != subset})
            return rows.compress(np.nan_to_num(self.numbers(side, self.guide.subsets[subset])[rows]) != 0)
        if not group:
            return np.arange(len(next(iter(self.tables[side].values()))))
        if (side, names := tuple(group)) not in self._groups:
            columns = [self.codes(side, name) for name in names]
            parts = places_by_code(numbered(*columns))
            self._groups[side, names] = {tuple(column[rows[0]] for column in columns): rows for rows in parts}
        return self._groups[side, names].get(tuple(self.encode(group.values())), np.arange(0))


def _earlier_equals(keys: Indices) -> Indices:
    """Count, for each key, how often it came before."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty_like(keys)
    counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return counts


@dataclass(frozen=True)
class Selection:
    """Some cases, by their rows in the old result and in the new one."""

    cases: MatchedCases
    rows: tuple[Indices, Indices]

    def where(self, keep: NDArray[np.bool_] | Indices) -> Self:
        return type(self)(self.cases, (self.rows[OLD][keep], self.rows[NEW][keep]))

    def codes(self, side: int, name: str) -> Indices:
        return self.cases.codes(side, name)[self.rows[side]]

    def numbers(self, side: int, name: str) -> Floats:
        """Return a column with NaN for its empty cells. An infinite value allows no interval."""
        numbers = self.cases.numbers(side, name)[self.rows[side]]
        if np.isinf(numbers).any():
            raise Unpairable
        return numbers

    def agreed(self, names: Sequence[str]) -> list[Indices]:
        """Return the codes of one or more columns that must be the same in both results."""
        columns = [self.codes(NEW, name) for name in names]
        if not columns or not np.array_equal(columns, [self.codes(OLD, name) for name in names]):
            raise Unpairable
        return columns

    def side_with(self, name: str) -> int:
        """Return a result that has a column, which must describe the cases and not the model's answers."""
        for side in (NEW, OLD):
            if name in self.cases.tables[side]:
                return side
        raise Unpairable

    @cached_property
    def units(self) -> Indices:
        """The number of each case's independent unit."""
        name = self.cases.guide.unit
        return numbered(self.codes(self.side_with(name), name)) if name else np.arange(len(self.rows[NEW]))


def shares_of_one(numbers: Indices) -> Floats:
    """Return weights that add up to 1 for each number."""
    return np.asarray(1 / np.bincount(numbers)[numbers], dtype=np.float64)


def places_by_code(codes: Indices) -> list[Indices]:
    """Return the places of each code that occurs, in order."""
    return np.split(np.argsort(codes, kind="stable"), np.unique(codes, return_counts=True)[1].cumsum())[:-1]
