"""The Cartesian product of a pattern's slots, indexed so that each text is made on demand."""

import functools
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from cfcore_text.patterns.syntax import ARTICLE
from cfcore_text.patterns.values import Values
from cfcore_text.strings.spelling import article_for, in_case

_TAG = re.compile(r"[a-z]{2,3}([-_]\w+)*")


class Placeholder(NamedTuple):
    """A position in the text that shows one of `items`. Placeholders with the same `axis` show the same index."""

    axis: int
    items: Sequence[Any]
    modifiers: tuple[str, ...]


class Product:
    """The texts of a pattern. A row's index is a mixed-radix number with one digit per axis, the first lowest."""

    def __init__(self, parts: Sequence[str | Placeholder], axes: Mapping[str, Values], locale: str | None) -> None:
        """`locale` gives the letter case of values that have no language of their own."""
        self._parts, self._labels, self._axes, self._locale = parts, list(axes), list(axes.values()), locale
        self._sizes = [len(values.items) for values in self._axes]
        self.size = math.prod(self._sizes)
        # An attribute goes by its own name, unless that would stand for two things.
        taken = Counter([*axes, *(name for values in self._axes for name in values.attributes)])
        self.attribute_names = [
            name
            for label, values in axes.items()
            for name in (label, *(name if taken[name] == 1 else f"{label}.{name}" for name in values.attributes))
        ]

    def text(self, row: int) -> str:
        digits = self._digits(row)
        return "".join([part if isinstance(part, str) else self._fill(part, digits[part.axis]) for part in self._parts])

    def attributes(self, row: int) -> list[Any]:
        return [
            value
            for values, digit in zip(self._axes, self._digits(row), strict=True)
            for value in (values.items[digit], *(column[digit] for column in values.attributes.values()))
        ]

    def draws(self, row: int) -> dict[str, int]:
        axes = zip(self._labels, self._axes, self._digits(row), strict=True)
        return {label: digit for label, values, digit in axes if values.drawn}

    def balanced_rows(self, n: int, rng: np.random.Generator) -> list[int]:
        """Return `n` rows in which the values of each axis come equally often, in random pairings."""
        rows, stride = [0] * n, 1
        for size in self._sizes:
            digits = rng.permutation(np.resize(rng.choice(size, min(n, size), replace=False), n))
            rows = [row + digit * stride for row, digit in zip(rows, digits.tolist(), strict=True)]
            stride *= size
        return rows

    def _digits(self, row: int) -> list[int]:
        digits = []
        for size in self._sizes:
            row, digit = divmod(row, size)
            digits.append(digit)
        return digits

    def _fill(self, place: Placeholder, digit: int) -> str:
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
