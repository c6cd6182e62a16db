"""Base classes of the built-in generators, which add a seeded stream and letter case."""

import dataclasses
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias, overload

import numpy as np

from cfcore import component
from cfcore.toolkit import Seed, Size, validated
from cfcore_text.contracts import Drawn, Generator
from cfcore_text.inputs.texts import StoredRows, Texts, warn_of
from cfcore_text.strings.spelling import Case, in_case

Columns: TypeAlias = dict[str, list[Any]]


@component
class SeededGenerator(Generator):
    """A generator with its own random stream. Two calls give the same texts as one call for both counts.

    seed: the seed of the generator's random stream.
    case: "original", "upper", "lower", "title" or "sentence".
    """

    _: dataclasses.KW_ONLY
    seed: Seed = 0
    case: Case = "original"

    @abstractmethod
    def draw_from(self, start: int, n: int, rng: np.random.Generator) -> tuple[list[str], Columns]:
        """Return the `n` texts from position `start` of the stream on, before any change of case.

        Each text must use up the same amount of `rng`, in turn, so that two calls give what one larger call would.
        """

    def draw(self, n: int, rng: np.random.Generator) -> Drawn:
        return self._draw_in_case(0, n, rng)

    def batches(self, n: int, rng: np.random.Generator) -> Iterator[Drawn]:
        for start in range(0, n, self.batch_size):
            yield self._draw_in_case(start, min(self.batch_size, n - start), rng)

    def upper(self) -> Self:
        """Return a new generator of the same texts in UPPER CASE."""
        return dataclasses.replace(self, case="upper")

    def lower(self) -> Self:
        """Return a new generator of the same texts in lower case."""
        return dataclasses.replace(self, case="lower")

    def title(self) -> Self:
        """Return a new generator of the same texts In Title Case."""
        return dataclasses.replace(self, case="title")

    def sentence(self) -> Self:
        """Return a new generator of the same texts with only a first capital."""
        return dataclasses.replace(self, case="sentence")

    def original(self) -> Self:
        """Return a new generator of the same texts in their own case."""
        return dataclasses.replace(self, case="original")

    def _draw_in_case(self, start: int, n: int, rng: np.random.Generator) -> tuple[list[str], Columns]:
        texts, attributes = self.draw_from(start, n, rng)
        if self.case != "original":
            locales = attributes.get("language", [None] * n)
            texts = [in_case(text, self.case, locale) for text, locale in zip(texts, locales, strict=True)]
        return texts, attributes

    @cached_property
    def _stream(self) -> "_Stream":
        return _Stream(self.random_state(self.seed))

    def _advance(self, n: int, generator: "SeededGenerator") -> tuple[list[str], Columns]:
        """Continue the stream. `generator` is this one, or a copy with one call's options."""
        stream, n = self._stream, validated(Size, n, "n")
        drawn = generator._draw_in_case(stream.position, n, stream.rng)
        stream.position += n
        return drawn

    def _next_texts(self, n: int, generator: "SeededGenerator") -> Texts:
        origin = {"generator": generator, "start": self._stream.position}
        return Texts(StoredRows(*self._advance(n, generator)), notes=self.notes, seed=self.seed, origin=origin)


@dataclasses.dataclass
class _Stream:
    rng: np.random.Generator
    position: int = 0


@component
class EntityGenerator(SeededGenerator):
    """The base of the generators of whole values, such as names."""

    @overload
    def generate_list(self, n: int, attributes: Literal[False] = False) -> list[str]: ...
    @overload
    def generate_list(self, n: int, attributes: Literal[True]) -> tuple[list[str], Columns]: ...
    def generate_list(self, n: int, attributes: bool = False) -> list[str] | tuple[list[str], Columns]:
        """Return the next `n` texts. With `attributes`, also a list of `n` values for each attribute."""
        paired = validated(bool, attributes, "attributes")
        drawn = self._advance(n, self)
        warn_of(self.notes)
        return drawn if paired else drawn[0]

    def generate(self, n: int, attributes: bool = True) -> Texts:
        """Return the next `n` texts. They always carry their attributes."""
        warn_of(self.notes)
        return self._next_texts(n, self)


def concatenate(batches: Iterable[Drawn]) -> tuple[list[str], Columns]:
    """Join a generator's batches into one list of texts, and one list for each attribute."""
    texts: list[str] = []
    columns: Columns = {}
    for batch, attributes in batches:
        texts += batch
        for name, values in attributes.items():
            columns.setdefault(name, []).extend(values)
    return texts, columns
