"""The rows that a file is split into, and the columns that they are packed in."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple


class Row(NamedTuple):
    #: The line of the file on which the row begins.
    line: int
    cells: list[str]


class PackedColumn(Sequence[str]):
    """Cells joined into one string for each batch of rows. A string for each cell would take some 60 bytes more."""

    BATCH = 512

    def __init__(self) -> None:
        self._batches: list[str] = []
        self._length = 0

    def add_batch(self, cells: Sequence[str]) -> None:
        """Only the last batch may be shorter than `BATCH`. No reader lets a NUL into a cell."""
        self._batches.append("\0".join(cells))
        self._length += len(cells)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[str]:
        return itertools.chain.from_iterable(batch.split("\0") for batch in self._batches)

    def __getitem__(self, row: Any) -> Any:
        batch, at = divmod(range(self._length)[row], self.BATCH)
        return self._batches[batch].split("\0")[at]
