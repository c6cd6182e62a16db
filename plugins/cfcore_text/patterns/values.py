"""Get the values of a slot from a list or a generator."""

import datetime
import itertools
import math
import reprlib
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Number
from typing import Any

import numpy as np

from cfcore import InputError, resolve
from cfcore.toolkit import (
    REQUIRED,
    as_array,
    as_list,
    attributed_to,
    declared_parameters,
    installed_plugins,
    is_missing,
    to_python,
)
from cfcore_text.contracts import Generator
from cfcore_text.generators.base import SeededGenerator, concatenate
from cfcore_text.generators.entities.base import LocalisedEntity
from cfcore_text.generators.word_list import RandomWords, WordList
from cfcore_text.inputs.texts import Texts, refuse_too_many

#: An iterator may never end, so at most this many of its items are read.
MAX_UNSIZED = 1_000_000


@dataclass(frozen=True)
class Values:
    """The items of one slot, with their attributes."""

    items: Sequence[Any]
    attributes: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    #: Whether they are a random sample, and not all that there are.
    drawn: bool = False
    notes: Sequence[str] = ()


def default_patterns() -> list[str]:
    """Return the names that a slot can use without a keyword, such as ``city`` for ``{city}``.

    They are the installed generators, except built-in ones that need parameters. The interface follows
    text_sensitivity.
    """
    registry = installed_plugins()
    return [
        entry.name if registry.matches(entry.name, "generators") == [entry] else entry.full_name
        for entry in registry.entries("generators")
        if not (entry.plugin.built_in and REQUIRED in declared_parameters(entry.load()).values())
    ]


def generator_for(spec: object, languages: Sequence[str] | None) -> Generator:
    """Return the generator that `spec` names. One that is built here and follows the locale gets `languages`."""
    if isinstance(spec, WordList):
        values = _listed(spec)
        return RandomWords(values.items, values.attributes)
    generator_class: Any = spec
    parameters = {"use": spec} if isinstance(spec, str) else spec if isinstance(spec, Mapping) else {}
    if isinstance(name := parameters.get("use"), str) and ":" not in name:
        generator_class = installed_plugins().find("generators", name).load()
    localised = (
        isinstance(generator_class, type) and declared_parameters(generator_class).get("languages", REQUIRED) is None
    )
    if not (languages and localised):
        return resolve(Generator, spec)
    if parameters:
        return resolve(Generator, {"languages": list(languages), **parameters})
    return resolve(Generator, generator_class(languages=list(languages)))


def read_source(given: Any, languages: Sequence[str] | None) -> Generator | Values:
    """Read a slot's keyword: a generator in any of its forms, one value, or an iterable of values."""
    if isinstance(given, Generator | Mapping | type):
        return generator_for(given, languages)
    if isinstance(given, Texts):
        refuse_too_many(given.size)
        values = Values(list(given), given.attributes, "generator" in given.origin or bool(given.draws), given.notes)
    elif isinstance(given, WordList):
        values = _listed(given)
    elif isinstance(given, range):
        if given[sys.maxsize :]:
            raise InputError(f"{given} is too long.")
        values = Values(given)
    else:
        values = Values(list(map(_value, _finite(given))))
    if not values.items:
        raise InputError("it has no values.")
    return values


def _listed(words: WordList) -> Values:
    """An attribute's value names a group, which a result must be able to store."""
    attributes = {
        name: [value if isinstance(value, int | float | None) else str(value) for value in column]
        for name, column in words.attributes.items()
    }
    return Values(words.get(), attributes)


def _finite(given: Any) -> list[Any]:
    if isinstance(given, bytes) or getattr(given, "ndim", 1) > 1:
        raise InputError(f"expected a list of texts, but got a {type(given).__name__}: {reprlib.repr(given)}.")
    if getattr(given, "ndim", None) == 0:
        return [given]
    if hasattr(given, "__len__") or not isinstance(given, Iterable):
        return as_list(given)
    if len(items := list(itertools.islice(given, MAX_UNSIZED + 1))) > MAX_UNSIZED:
        raise InputError(f"its iterator gives more than {MAX_UNSIZED:,} values. If it ends at all, pass a list.")
    return items


def _value(item: object) -> object:
    """Validate one value of a slot. Numbers keep their type, so that attributes are numeric; the rest become text."""
    item = as_array(item)[()] if getattr(item, "ndim", None) == 0 else item
    item = float(str(item)) if isinstance(item, np.floating) else to_python(item)  # float32 3.7 stays 3.7.
    if not isinstance(item, str | Number | datetime.date | datetime.time) or is_missing(item):
        raise InputError(f"{reprlib.repr(item)} is no text to put in a slot.")
    return item if isinstance(item, int | float) else str(item)


def draw_values(generator: Generator, n: int, *seeds: int) -> Values:
    """Draw `n` values, which depend on `seeds` and the generator's own seed. Its stream does not advance."""
    refuse_too_many(n)
    rng = generator.random_state(*seeds, generator.seed if isinstance(generator, SeededGenerator) else 0)
    with attributed_to(generator):
        texts, attributes = concatenate(generator.batches(n, rng))
    notes = as_list(generator.notes)
    if isinstance(generator, LocalisedEntity) and len(generator.tags) > 1:
        kinds = generator.attribute_values()
        if n < (groups := math.prod(map(len, kinds.values()))):
            notes.append(f"n is {n}, so some of the {groups} groups by {' and '.join(kinds)} have no value. Raise n.")
    return Values(texts, attributes, drawn=True, notes=notes)
