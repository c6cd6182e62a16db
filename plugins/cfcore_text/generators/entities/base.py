"""Base classes of the entity generators, with and without a locale."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cfcore import InputError, component
from cfcore.toolkit import Items, located
from cfcore_text.generators.base import Columns, EntityGenerator
from cfcore_text.generators.entities.catalogue import Catalogue, Source, expand_locale
from cfcore_text.strings.locales import LocaleName, get_locale

#: Uniform random numbers in [0, 1): a row for each text, and a column for each choice that goes into it.
Uniforms: TypeAlias = NDArray[np.float64]


def pick(table: Sequence[str], uniforms: Uniforms) -> list[str]:
    """Return the entry that each uniform number selects. Every entry is equally likely."""
    return [table[index] for index in (uniforms * len(table)).astype(int).tolist()]


@component
class ListedEntity(EntityGenerator):
    """The base of the entities that are drawn uniformly from `table`, whatever the locale."""

    table: ClassVar[Sequence[str]]

    def draw_from(self, start: int, n: int, rng: np.random.Generator) -> tuple[list[str], Columns]:
        return pick(self.table, rng.random(n)), {}


@component
class LocalisedEntity(EntityGenerator):
    """The base of the entities that depend on a locale. Several locales take turns, so their counts are balanced.

    languages: one or more locale tags, such as nl or pt_BR, which take turns. None gives the default locale.
    """

    languages: Items[LocaleName] | None = None

    catalogue: ClassVar[Catalogue]
    #: How many random numbers each text needs.
    uniforms_per_text: ClassVar[int] = 1

    def __post_init__(self) -> None:
        place = "languages"
        if self.languages is None:
            object.__setattr__(self, "languages", (get_locale(),))
            place = "languages was not given, so the default locale is used, which set_locale changes"
        with located(place):
            refuse_repeats(self.tags, key=expand_locale)
            for tag in self.tags:
                self.source(tag)

    def compose(self, code: str, uniforms: Uniforms, group: dict[str, str]) -> list[str]:
        """Return a text for each row of `uniforms`, from the locale with that code. `group` has their attributes.

        By default, each is one of the entries that the catalogue has for the locale.
        """
        return pick(self.catalogue.data(code), uniforms[:, 0])

    @property
    def tags(self) -> Sequence[str]:
        assert self.languages is not None
        return self.languages

    @property
    def notes(self) -> Sequence[str]:
        return [note for tag in self.tags if (note := self.source(tag).note)]

    def source(self, tag: str) -> Source:
        return self.catalogue.source(tag)

    def attribute_values(self) -> dict[str, Sequence[str]]:
        return {"language": self.tags}

    def draw_from(self, start: int, n: int, rng: np.random.Generator) -> tuple[list[str], Columns]:
        uniforms, values = rng.random((n, self.uniforms_per_text)), self.attribute_values()
        cycle = _balanced_order([len(column) for column in values.values()])
        texts = [""] * n
        columns: Columns = {name: [""] * n for name in values}
        for first in range(min(n, len(cycle))):
            turn = cycle[(start + first) % len(cycle)]
            group = {name: column[index] for (name, column), index in zip(values.items(), turn, strict=True)}
            rows = slice(first, n, len(cycle))
            texts[rows] = made = self.compose(self.source(group["language"]).code, uniforms[rows], group)
            for name, value in group.items():
                columns[name][rows] = [value] * len(made)
        return texts, columns


def _balanced_order(sizes: Sequence[int]) -> NDArray[np.int_]:
    """Return every combination of indices once, in an order that keeps each index alone balanced at every step."""
    positions = np.arange(math.prod(sizes))
    columns, period = [], 1
    for size in sizes:
        # Skipping a step whenever the combinations would start to repeat reaches those that were missed.
        columns.append((positions + positions % (period * size) // math.lcm(period, size)) % size)
        period *= size
    return np.column_stack(columns)


def refuse_repeats(values: Sequence[str], key: Callable[[str], Hashable] = str) -> None:
    """Refuse a group that is given twice, since it would get twice its share."""
    seen: dict[Hashable, str] = {}
    for value in values:
        if key(value) in seen:
            raise InputError(f"{value!r} repeats {seen[key(value)]!r}. Give each once.")
        seen[key(value)] = value
