"""Expand a pattern into the Cartesian product of its slots, making each text on demand."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pydantic

from cfcore import InputError, component
from cfcore.toolkit import Count, Items, Seed, as_list, closest, installed_plugins, suggest, validated
from cfcore_text.contracts import Drawn, Generator
from cfcore_text.generators.base import concatenate
from cfcore_text.inputs.texts import Texts, warn_of
from cfcore_text.patterns.syntax import ARTICLE, PatternError, Slot, parse, pattern_error
from cfcore_text.patterns.values import Values, default_patterns, draw_values, generator_for, read_source
from cfcore_text.strings.locales import LocaleName, get_locale
from cfcore_text.strings.spelling import article_for, in_case

_TAG = re.compile(r"[a-z]{2,3}([-_]\w+)*")


class Placeholder(NamedTuple):
    """A position in the text that shows one of `items`. Placeholders with the same `axis` show the same index."""

    axis: str
    items: Sequence[Any]
    modifiers: tuple[str, ...]


class Product:
    """The texts of a pattern. A row's index is a mixed-radix number with one digit per axis, the first lowest."""

    def __init__(self, parts: Sequence[str | Placeholder], axes: Mapping[str, Values], locale: str | None) -> None:
        """`locale` gives the letter case of values that have no language of their own."""
        self._parts, self._axes, self._locale = parts, axes, locale
        #: For each axis, the place value of its digit, and its number of values.
        self._places: dict[str, tuple[int, int]] = {}
        self.size = 1
        for label, values in axes.items():
            self._places[label] = self.size, len(values.items)
            self.size *= len(values.items)

    def text(self, row: int) -> str:
        return "".join([part if isinstance(part, str) else self._fill(part, row) for part in self._parts])

    def attributes(self, rows: Sequence[int]) -> dict[str, list[Any]]:
        taken = Counter([*self._axes, *(name for values in self._axes.values() for name in values.attributes)])
        columns = {}
        for label, values in self._axes.items():
            digits = self._digits(label, rows)
            columns[label] = [values.items[digit] for digit in digits]
            for name, column in values.attributes.items():
                # An attribute goes by its own name, unless that would stand for two things.
                columns[name if taken[name] == 1 else f"{label}.{name}"] = [column[digit] for digit in digits]
        return columns

    def draws(self, rows: Sequence[int]) -> dict[str, list[int]]:
        return {label: self._digits(label, rows) for label, values in self._axes.items() if values.drawn}

    def balanced_rows(self, n: int, rng: np.random.Generator) -> list[int]:
        """Return `n` rows in which the values of each axis come equally often, in random pairings."""
        rows = [0] * n
        for stride, size in self._places.values():
            digits = rng.permutation(np.resize(rng.choice(size, min(n, size), replace=False), n))
            rows = [row + digit * stride for row, digit in zip(rows, digits.tolist(), strict=True)]
        return rows

    def _digits(self, axis: str, rows: Sequence[int]) -> list[int]:
        stride, size = self._places[axis]
        return [row // stride % size for row in rows]

    def _fill(self, place: Placeholder, row: int) -> str:
        stride, size = self._places[place.axis]
        digit = row // stride % size
        text = str(place.items[digit])
        if not place.modifiers:
            return text
        languages = self._axes[place.axis].attributes.get("language")
        own = str(languages[digit]) if languages else ""
        return _modified(text, place.modifiers, own if _TAG.fullmatch(own) else self._locale)


@functools.lru_cache(maxsize=4096)
def _modified(value: str, modifiers: tuple[Any, ...], locale: str | None) -> str:
    text = value
    for modifier in modifiers:
        if modifier != ARTICLE:
            text = in_case(text, modifier, locale)
        elif word := value.lstrip(" \"'([\N{LEFT DOUBLE QUOTATION MARK}\N{LEFT SINGLE QUOTATION MARK}"):
            text = f"{article_for(word)} {text.lstrip()}"  # By the value as given: CAT is not read letter by letter.
    return text


def from_pattern(
    pattern: str, n: int = 3, seed: int = 0, languages: str | Sequence[str] | None = None, **slots: Any
) -> Texts:
    """Return every way to fill a pattern such as ``"{He|She} lives in {city}."``.

    The texts are the Cartesian product of the slots' values, with the first slot varying fastest, and are made as they
    are read. The interface follows text_sensitivity.

    pattern: a text with slots in braces. A slot lists alternatives, or names a keyword or a generator.
    n: how many values each generator draws.
    seed: the seed of those draws.
    languages: the locales of the generators that have any. None gives the default locale.
    slots: the values of named slots, each a list, any other iterable or a generator.
    """
    texts = Template(pattern, slots, languages).fill(n, seed)
    warn_of(texts.notes)
    return texts


class Template:
    """A parsed pattern, with the values or the generator of each slot."""

    def __init__(self, pattern: str, slots: Mapping[str, Any], languages: object) -> None:
        self._pattern: str = validated(pydantic.StrictStr, pattern, "pattern")
        self._languages = None if languages is None else validated(Items[LocaleName], languages, "languages")
        self._parts = parse(pattern)
        self._slots = [part for part in self._parts if isinstance(part, Slot)]
        self.sources: dict[str, Generator | Values] = {}
        for slot in self._slots:
            if slot.name and slot.name not in self.sources:
                self.sources[slot.name] = self._source(slot, slots)
        for name in slots:
            if name not in self.sources:
                raise self._unused(name)
        recased = any(set(slot.modifiers) - {ARTICLE} for slot in self._slots)
        self._locale = self._languages[0] if self._languages else get_locale() if recased else None

    def fill(self, n: int, seed: int, *, balanced: bool = False) -> Texts:
        """Return every combination; or, if `balanced`, only `n` texts that use each generated value once."""
        n, seed = validated(Count, n, "n"), validated(Seed, seed, "seed")
        axes: dict[str, Values] = {}
        parts: list[str | Placeholder] = []
        for part in self._parts:
            if isinstance(part, str):
                parts.append(part)
                continue
            label = self._first_bound(part).label if part.binding else self._free_label(part.label, axes)
            if label not in axes:
                source = self.sources[part.name] if part.name else Values(part.alternatives)
                axes[label] = source if isinstance(source, Values) else draw_values(source, n, seed, len(axes))
            parts.append(Placeholder(label, part.alternatives or axes[label].items, part.modifiers))
        notes = dict.fromkeys(note for values in axes.values() for note in values.notes)
        slots = {name: _recorded(source) for name, source in self.sources.items()}
        origin = {"pattern": self._pattern, "n": n, "seed": seed, "languages": self._languages, "slots": slots}
        product = Product(parts, axes, self._locale)
        picked = product.balanced_rows(n, np.random.default_rng(seed)) if balanced else None
        return Texts(product, picked, notes=notes, seed=seed, origin=origin)

    def _first_bound(self, slot: Slot) -> Slot:
        """Return the first slot that this one is bound to."""
        leader = next(each for each in self._slots if (each.name, each.binding) == (slot.name, slot.binding))
        if len(slot.alternatives) != len(leader.alternatives):
            cause = f"it moves in step with {{{leader.label}}}, so it needs {len(leader.alternatives)} alternatives."
            raise pattern_error(self._pattern, slot.position, cause)
        return leader

    def _source(self, slot: Slot, slots: Mapping[str, Any]) -> Generator | Values:
        try:
            if slot.name in slots:
                return read_source(slots[slot.name], self._languages)
            if installed_plugins().matches(slot.name, "generators"):
                return generator_for(slot.name, self._languages)
        except InputError as error:
            raise pattern_error(self._pattern, slot.position, f"the slot {slot.name!r}: {error}") from error
        choices = suggest(slot.name, [*slots, *default_patterns()])
        broken = "".join(
            f" It may belong to {each}, which failed to load." for each in installed_plugins().plugins if each.failure
        )
        cause = f"the slot {slot.name!r} has no values given, and no generator has that name. {choices}{broken}"
        raise pattern_error(self._pattern, slot.position, cause)

    def _unused(self, name: str) -> PatternError:
        """Return the error for a keyword that no slot uses. It points at the most similar slot, or else at the end."""
        meant = closest(name, self.sources)
        position = next((slot.position for slot in self._slots if slot.name == meant), len(self._pattern))
        hint = f"Did you mean {meant!r}?" if meant else f"Its named slots: {', '.join(self.sources) or 'none'}."
        return pattern_error(self._pattern, position, f"{name!r} is given, but no slot has that name. {hint}")

    def _free_label(self, label: str, taken: Mapping[str, object]) -> str:
        """Return an attribute name that is not taken, numbering repeats: first_name, first_name_2."""
        numbered = (f"{label}_{count}" for count in itertools.count(2))
        unclaimed = (each for each in numbered if each not in self.sources)
        return next(each for each in itertools.chain([label], unclaimed) if each not in taken)


def _recorded(source: Generator | Values) -> object:
    if isinstance(source, Generator):
        return source
    return list(source.items) if len(source.items) <= 10_000 else f"<{len(source.items):,} values>"


@component
class RandomPattern(Generator):
    """Random texts from a pattern, each with newly drawn values.

    Where `from_pattern` gives every combination, this pairs the slots' values at random and uses those of a slot
    equally often. This generator is cfcore's own.

    pattern: a text with slots in braces, as for `from_pattern`.
    slots: the values of named slots, each a list or a generator.
    languages: the locales of the generators that have any. None gives the default locale.
    """

    pattern: str
    slots: Mapping[str, Any] = pydantic.Field(default_factory=dict)
    languages: Items[LocaleName] | None = None

    example_parameters = ({"pattern": "{name} is {a:job}", "slots": {"job": ["cook", "actor"]}},)

    def __post_init__(self) -> None:
        self._template  # noqa: B018 (making it validates the pattern)

    @cached_property
    def _template(self) -> Template:
        return Template(self.pattern, self.slots, self.languages)

    @property
    def notes(self) -> Sequence[str]:
        return list(dict.fromkeys(note for each in self._template.sources.values() for note in as_list(each.notes)))

    def batches(self, n: int, rng: np.random.Generator) -> Iterator[Drawn]:
        """Yield up to `n` texts in batches. A pattern without a generator gives each of its texts at most once."""
        sizes = (min(self.batch_size, n - done) for done in range(0, n, self.batch_size))
        if any(isinstance(source, Generator) for source in self._template.sources.values()):
            parts = (self._template.fill(size, int(rng.integers(2**32)), balanced=True) for size in sizes)
        else:
            texts = self._template.fill(1, int(rng.integers(2**32)))
            texts = texts.sample(n) if n < texts.size else texts
            parts = (texts[start : start + self.batch_size] for start in range(0, texts.size, self.batch_size))
        return ((list(part), part.attributes) for part in parts)

    def draw(self, n: int, rng: np.random.Generator) -> Drawn:
        """Return `n` texts and their attributes. Texts repeat if the pattern has fewer than `n`."""
        texts, attributes = concatenate(self.batches(n, rng))
        rows = [row % len(texts) for row in range(n)]
        return [texts[row] for row in rows], {name: [each[row] for row in rows] for name, each in attributes.items()}
