"""A sequence of generated texts with their attributes."""

from __future__ import annotations

import operator
import random
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol, overload

from cfcore import CfcoreWarning, InputError, MissingDependencyError
from cfcore.toolkit import Seed, Size, validated

#: The most texts that cfcore puts in a list. A pattern can stand for far more than memory holds.
MAX_TEXTS = 10_000_000


def refuse_too_many(count: int) -> None:
    """Raise `InputError` if a list of `count` texts would be too long. Call it before making the list."""
    if count > MAX_TEXTS:
        raise InputError(f"A list of {count:,} texts is past the limit of {MAX_TEXTS:,}. Use fewer, or take a sample.")


class Rows(Protocol):
    """The storage behind `Texts`. A row is a text with its attributes, and may be made only when it is read."""

    size: int

    def text(self, row: int) -> str: ...

    def attributes(self, rows: Sequence[int]) -> dict[str, list[Any]]: ...

    def draws(self, rows: Sequence[int]) -> dict[str, list[int]]:
        """Return the index of each row's value in each generated slot. Rows that share one are not independent."""


class StoredRows:
    """Rows that are held in memory."""

    def __init__(self, texts: Sequence[str], columns: Mapping[str, Sequence[Any]]) -> None:
        self._texts, self._columns, self.size = texts, columns, len(texts)

    def text(self, row: int) -> str:
        return self._texts[row]

    def attributes(self, rows: Sequence[int]) -> dict[str, list[Any]]:
        return {name: [column[row] for row in rows] for name, column in self._columns.items()}

    def draws(self, rows: Sequence[int]) -> dict[str, list[int]]:
        return {}


class Texts(Sequence[str]):
    """A read-only sequence of generated texts, with attributes such as the sex of each name.

    Generators and `from_pattern` return it; you don't construct it. A pattern's texts are made as they are read, so
    ``len``, indexing, slicing and loops need no memory. Checks, `attributes` and `sample` refuse more than ten million
    texts. The class is cfcore's own, in place of text_sensitivity's instancelib providers.

    rows: the storage that holds or makes each text.
    picked: the indices of the rows in this sequence. None takes all.
    notes: the assumptions to report.
    seed: the default seed of `sample`.
    origin: the generator or pattern to record in a result.
    """

    def __init__(
        self,
        rows: Rows,
        picked: Sequence[int] | None = None,
        *,
        notes: Iterable[str] = (),
        seed: int = 0,
        origin: Mapping[str, Any] | None = None,
    ) -> None:
        self._rows, self._seed = rows, seed
        self._picked = range(rows.size) if picked is None else picked
        #: What was assumed, such as another locale than the one asked for.
        self.notes = list(notes)
        #: What made the texts, as a result records it.
        self.origin = dict(origin or {})

    @property
    def size(self) -> int:
        """The number of texts, even past the largest number that ``len`` can return."""
        picked = self._picked
        return max(0, -((picked.start - picked.stop) // picked.step)) if isinstance(picked, range) else len(picked)

    def __len__(self) -> int:
        if self.size > sys.maxsize:
            raise InputError(f"There are {self.size:,} texts, which is more than len can return. Read .size.")
        return self.size

    def __bool__(self) -> bool:
        return self.size > 0

    def __iter__(self) -> Iterator[str]:
        return map(self._rows.text, self._picked)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Texts: ...
    def __getitem__(self, index: int | slice) -> str | Texts:
        if isinstance(index, slice):
            return self._part(self._picked[index])
        if not -self.size <= operator.index(index) < self.size:
            raise IndexError(f"There are {self.size:,} texts, so none has the index {index}.")
        return self._rows.text(self._picked[index])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Texts | list | tuple):
            return NotImplemented
        size = other.size if isinstance(other, Texts) else len(other)
        return self.size == size and all(map(operator.eq, self, other))

    def __repr__(self) -> str:
        shown = ", ".join(map(repr, self[:6]))
        return f"Texts([{shown}])" if self.size <= 6 else f"Texts([{shown}, ...], size={self.size:_})"

    @property
    def attributes(self) -> dict[str, list[Any]]:
        """A list for each attribute, with a value for each text."""
        refuse_too_many(self.size)
        return self._rows.attributes(self._picked)

    @property
    def draws(self) -> dict[str, list[int]]:
        """For each slot that a generator filled, the index of each text's value. Intervals rest on these."""
        refuse_too_many(self.size)
        return self._rows.draws(self._picked) if self else {}

    def sample(self, k: int, seed: int | None = None) -> Texts:
        """Return `k` of the texts, without replacement and in order. The default seed is that of the texts."""
        refuse_too_many(k := validated(Size, k, "k"))
        if k > self.size:
            raise InputError(f"k is {k:,}, but there are only {self.size:,} texts.")
        rng = random.Random(self._seed if seed is None else validated(Seed, seed, "seed"))
        chosen = set(rng.sample(range(self.size), k)) if self.size <= sys.maxsize else set()
        while len(chosen) < k:  # There are more texts than `rng.sample` can take.
            chosen.add(rng.randrange(self.size))
        return self._part([self._picked[index] for index in sorted(chosen)])

    def to_instancelib(self) -> tuple[Any, dict[str, Any]]:
        """Return an instance provider with the keys 0, 1, 2 and so on, and a label provider for each attribute."""
        try:
            from instancelib.instances.text import TextInstanceProvider
            from instancelib.labels.memory import MemoryLabelProvider
        except ImportError as error:
            raise MissingDependencyError("to_instancelib needs instancelib: pip install instancelib") from error
        refuse_too_many(self.size)
        keys = list(range(self.size))
        return TextInstanceProvider.from_data_and_indices(keys, list(self)), {
            name: MemoryLabelProvider.from_data(set(values), keys, [[value] for value in values])
            for name, values in self.attributes.items()
        }

    def _part(self, picked: Sequence[int]) -> Texts:
        return Texts(self._rows, picked, notes=self.notes, seed=self._seed, origin=self.origin)


def warn_of(notes: Iterable[str]) -> None:
    """Issue each note as a `CfcoreWarning`, at the line that called the public function."""
    for note in notes:
        warnings.warn(note, CfcoreWarning, stacklevel=3)
