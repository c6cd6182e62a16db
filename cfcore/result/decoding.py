"""Read the columns of cases. Each is a plain list, a dictionary of its values, or edits of another column.

Every code and edit is checked here, so a column that is built lazily cannot fail later.
"""

import dataclasses
import itertools
import math
from array import array
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from cfcore.columns import LazyColumn
from cfcore.errors import InputError, located

#: What joins a tuple of texts while it is edited: ASCII's unit separator.
SEPARATOR = "\x1f"


def as_text(cell: object) -> str | None:
    """Return the text that edits apply to. None if the cell is neither a text nor a tuple of texts."""
    if isinstance(cell, tuple) and cell and all(isinstance(part, str) and SEPARATOR not in part for part in cell):
        return SEPARATOR.join(cell)
    return cell if isinstance(cell, str) else None


def decode_columns(stored: Mapping[str, Any], rows: int, floats: Collection[str]) -> dict[str, Sequence[Any]]:
    edited = {name for name, column in stored.items() if isinstance(column, dict) and "base" in column}
    bases: dict[str, Sequence[Any]] = {}
    columns: dict[str, Sequence[Any]] = {}
    for name in sorted(stored, key=edited.__contains__):
        with located(f"damaged at cases.{name}"):
            if name in edited:
                columns[name] = _EditedColumn(_read_edits(stored[name], bases, rows), range(rows))
            else:
                columns[name] = bases[name] = _read_cells(stored[name], rows, _read_floats if name in floats else list)
    return {name: columns[name] for name in stored}


def _read_cells(stored: Any, rows: int, convert: Callable[[list[Any]], list[Any]] = list) -> list[Any]:
    match stored:
        case list():
            _require(len(stored) == rows, f"it has {len(stored):,} entries in place of {rows:,}")
            return convert(stored)
        case {"values": list(values), "codes": list(codes), **rest} if rest.keys() <= {"runs"}:
            runs: Any = rest.get("runs", [1] * len(codes))
            _require(_are_counts(codes, len(values) - 1), f"a code is none of those of its {len(values):,} values")
            _require(_are_counts(runs, rows) and len(runs) == len(codes), "its runs do not fit its codes")
            _require(sum(runs) == rows, f"it has {sum(runs):,} entries in place of {rows:,}")
            return list(map(convert(values).__getitem__, np.repeat(np.array(codes, int), np.array(runs, int)).data))
    raise InputError("it is neither a list, nor values with codes, nor edits.")


def _read_floats(stored: list[Any]) -> list[float]:
    others = (each for each in stored if type(each) is not float and each not in (None, "inf", "-inf"))
    _require(all(type(each) is int and abs(each) < 1e308 for each in others), "it must hold floats")
    return [math.nan if each is None else float(each) for each in stored]


@dataclasses.dataclass(frozen=True)
class _Edits:
    """Builds a row's cell from its base. Its edits are those from ``bounds[row]`` up to ``bounds[row + 1]``."""

    base: Sequence[Any]
    tuples: bool
    counts: Sequence[int | None]
    bounds: Sequence[int]
    retain: Sequence[int]
    delete: Sequence[int]
    insert: Sequence[str]

    def __call__(self, row: int) -> str | tuple[str, ...] | None:
        if self.counts[row] is None:
            return None
        source, done, pieces = as_text(self.base[row]) or "", 0, list[str]()
        for at in range(self.bounds[row], self.bounds[row + 1]):
            pieces += source[done : done + self.retain[at]], self.insert[at]
            done += self.retain[at] + self.delete[at]
        text = "".join([*pieces, source[done:]])
        return tuple(text.split(SEPARATOR)) if self.tuples else text


class _EditedColumn(LazyColumn[Any]):
    _listed_bytes = 2**22


def _read_edits(stored: dict[str, Any], bases: Mapping[str, Sequence[Any]], rows: int) -> _Edits:
    keys = "base", "tuples", "counts", "retain", "delete", "insert"
    _require(stored.keys() == set(keys) and type(stored["tuples"]) is bool, f"edits must have {', '.join(keys)}")
    _require(isinstance(name := stored["base"], str) and name in bases, f"its base {name!r} is no unedited column")
    counts = _read_cells(stored["counts"], rows)
    _require(_are_counts([count for count in counts if count is not None]), "a count of edits is no whole number")
    bounds = array("q", itertools.accumulate((count or 0 for count in counts), initial=0))
    retain, delete, insert = (_read_cells(stored[key], bounds[-1]) for key in keys[3:])
    _require(_are_counts(retain) and _are_counts(delete), "a length in an edit is no whole number")
    _require(set(map(type, insert)) <= {str}, "an edit inserts what is not text")
    reaches = np.diff(np.cumsum(np.add([0, *retain], [0, *delete]))[bounds])
    for row in np.flatnonzero(reaches > [len(as_text(cell) or "") for cell in bases[name]]):
        raise InputError(f"the edits of row {row} go past the end of its {name!r}.")
    return _Edits(bases[name], stored["tuples"], counts, bounds, array("I", retain), array("I", delete), insert)


def _are_counts(numbers: object, most: int = 2**32 - 1) -> bool:
    return isinstance(numbers, list) and all(type(each) is int and 0 <= each <= most for each in numbers)


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise InputError(f"{fault}.")
