"""A column whose values are made when they are read."""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

_SHOWN = 50


class LazyColumn(Sequence[T]):
    """A read-only sequence that equals ``[make(row) for row in rows]``, but computes each value when it is read.

    Use it for a column too large for memory, such as millions of edited texts. A `Model` takes it a batch at a time,
    and a `Result` keeps a large one as it is. `make` must return plain Python values.
    """

    #: A `Result` makes a list of the column if that takes about this many bytes, or fewer.
    _listed_bytes = 2**25

    def __init__(self, make: Callable[[int], T], rows: Sequence[int] | NDArray[np.intp]) -> None:
        self._make, self._rows = make, rows

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[T]:
        return map(self._make, map(int, self._rows))

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> "LazyColumn[T]": ...
    def __getitem__(self, index: int | slice) -> "T | LazyColumn[T]":
        if isinstance(index, slice):
            return LazyColumn(self._make, self._rows[index])
        return self._make(int(self._rows[operator.index(index)]))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, LazyColumn | list):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __add__(self, other: Sequence[Any]) -> list[Any]:
        return [*self, *other] if isinstance(other, LazyColumn | list) else NotImplemented

    def __radd__(self, other: list[Any]) -> list[Any]:
        return [*other, *self] if isinstance(other, list) else NotImplemented

    def __repr__(self) -> str:
        rest = f", ... and {len(self) - _SHOWN:,} more" * (len(self) > _SHOWN)
        return f"[{', '.join(map(repr, self[:_SHOWN]))}{rest}]"
