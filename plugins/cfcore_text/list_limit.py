"""Let a huge lazy sequence be measured and looped over, but not made into a list."""

import sys
from collections.abc import Iterator
from typing import TypeVar

from cfcore import InputError

T = TypeVar("T")

MAX_ITEMS = 10_000_000


class ListLimit:
    """Tells ``list(sequence)`` from a loop, before it takes the memory.

    To make room, CPython's ``list``, ``tuple`` and ``sorted`` ask for an iterator and then for the length, within one
    instruction of their caller. ``str.join`` and numpy ask the iterator for a length hint. A loop does neither.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._iterated_at: object = None

    def enforce(self, size: int | None = None) -> None:
        if (size := self._size if size is None else size) > MAX_ITEMS:
            raise InputError(
                f"A list of {size:,} texts is past the limit of {MAX_ITEMS:,}. Loop over them, or take a sample."
            )

    def iterating(self, items: Iterator[T]) -> Iterator[T]:
        """Call this from ``__iter__``, and return what it gives."""
        if self._size <= MAX_ITEMS:
            return items
        self._iterated_at = _instruction()
        return _Guarded(items, self)

    def measuring(self) -> None:
        """Call this from ``__len__``."""
        if self._iterated_at is not None and self._iterated_at == _instruction():
            self.enforce()
        if self._size > sys.maxsize:
            raise InputError(f"There are {self._size:,} texts, which is more than len can return. Read .size.")


def _instruction() -> object:
    """Identify the place that called the sequence's method."""
    frame = sys._getframe(3)
    return frame.f_code.co_filename, frame.f_code.co_qualname, frame.f_lineno, frame.f_lasti


class _Guarded(Iterator[T]):
    def __init__(self, items: Iterator[T], limit: ListLimit) -> None:
        self._items, self._limit = items, limit

    def __next__(self) -> T:
        return next(self._items)

    def __length_hint__(self) -> int:
        self._limit.enforce()
        return 0
