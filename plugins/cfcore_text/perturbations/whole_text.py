"""Perturbations that change a whole text at once."""

import dataclasses
import itertools
import math
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import regex

from cfcore import InputError, component
from cfcore.toolkit import Count, Items
from cfcore_text.perturbations.base import EditingPerturbation
from cfcore_text.perturbations.variant import minimal_edit
from cfcore_text.perturbations.words import EMOJI, graphemes
from cfcore_text.strings.edits import Edit
from cfcore_text.strings.locales import LocaleName
from cfcore_text.strings.spelling import Case, in_case

_PUNCTUATION = regex.compile(rf"(?!{EMOJI})\p{{P}}")
_ACCENTED = regex.compile(r"[\p{Latin}\p{Greek}]|\p{Cyrillic}(?!\u0306)")  # The short i is a letter of its own.
_ACCENT = regex.compile(r"[\u0300-\u036f]")
# A word's parts stay together, since a Greek letter's case depends on its neighbours. An emoji has no case.
_CASED = regex.compile(rf"((?:(?!{EMOJI})(?=[\w\p{{Cased}}])\X)+(?:['.\u2019](?=\w)(?1))?)|\X")


def _recased(text: str, case: Case, language: str | None) -> list[Edit]:
    found = ((match.start(), word) for match in _CASED.finditer(text) if (word := match[1]))
    return [minimal_edit(start, word, new) for start, word in found if (new := in_case(word, case, language)) != word]


def _each_grapheme(text: str, change: Callable[[str], str]) -> list[Edit]:
    letters = graphemes(text)
    places = zip(itertools.accumulate(map(len, letters), initial=0), letters, strict=False)
    return [Edit(start, start + len(old), new) for start, old in places if (new := change(old)) != old]


@component
class to_upper(EditingPerturbation):
    """Put a text in upper case.

    Each changed word is one edit. The interface follows text_sensitivity.

    language: a locale tag whose casing rules apply, such as tr. None gives Unicode's default rules.
    """

    language: LocaleName | None = None

    label_from, label_to = "not_upper", "upper"

    def proposals(self, text: str, rng: np.random.Generator) -> Iterator[list[Edit]]:
        yield _recased(text, "upper", self.language)


@component
class to_lower(EditingPerturbation):
    """Put a text in lower case.

    Each changed word is one edit. The interface follows text_sensitivity.

    language: a locale tag whose casing rules apply, such as tr. None gives Unicode's default rules.
    """

    language: LocaleName | None = None

    label_from, label_to = "not_lower", "lower"

    def proposals(self, text: str, rng: np.random.Generator) -> Iterator[list[Edit]]:
        yield _recased(text, "lower", self.language)


@component
class strip_accents(EditingPerturbation):
    """Remove the accents from Latin, Greek and Cyrillic letters.

    A letter is decomposed (Unicode NFD) and its combining accents are deleted. Letters of their own, such as ø and й,
    stay, as do the marks of other scripts. This perturbation is cfcore's own.
    """

    label_from, label_to = "accents", "no_accents"

    def proposals(self, text: str, rng: np.random.Generator) -> Iterator[list[Edit]]:
        def bare(letter: str) -> str:
            stripped, accents = _ACCENT.subn("", parts := unicodedata.normalize("NFD", letter))
            return stripped if accents and _ACCENTED.match(parts) else letter

        yield _each_grapheme(text, bare)


@component
class strip_punctuation(EditingPerturbation):
    """Delete the punctuation of a text.

    That is Unicode's category P, so spaces, emojis and symbols such as $ and + stay. This perturbation is cfcore's own.
    """

    label_from, label_to = "punctuation", "no_punctuation"

    def proposals(self, text: str, rng: np.random.Generator) -> Iterator[list[Edit]]:
        yield _each_grapheme(text, lambda letter: "" if _PUNCTUATION.match(letter) else letter)


@component
class repeat_k_times(EditingPerturbation):
    """Repeat a text.

    Each added copy is one edit. The interface follows text_sensitivity.

    k: how many times the variant has the text. None gives 10.
    connector: the text between two copies.
    n: another name for `k`.
    """

    k: Count | None = None
    connector: str = " "
    n: Count | None = dataclasses.field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if self.k and self.n and self.k != self.n:
            raise InputError(f"k is {self.k} and n is {self.n}, but they are one parameter. Give either.")
        vars(self).update(k=self.k or self.n or 10, n=None)

    label_to = "repeated"

    def proposals(self, text: str, rng: np.random.Generator) -> Iterator[list[Edit]]:
        yield [Edit(len(text), len(text), self.connector + text)] * ((self.k or 1) - 1)


@component
class add_text(EditingPerturbation):
    """Add text before or after a text, or replace it.

    Each combination of a prefix, a replacement and a suffix is a variant. This is the class behind `from_string` of
    `OneToOnePerturbation`, whose interface follows text_sensitivity.

    prefix, suffix: a string to put before or after the text, or a list of them.
    replacement: a string to write in place of the text, or a list of them.
    label_from, label_to: names that a variant carries for the original text and for itself. They are not classes.
    connector: what joins a prefix or a suffix to the text.
    n: the most variants of a text, drawn at random. None gives every combination.
    """

    prefix: Items[str] | None = None
    suffix: Items[str] | None = None
    replacement: Items[str] | None = None
    label_from: Any = "original"
    label_to: Any = "perturbed"
    connector: str = " "
    n: Count | None = None

    example_parameters = ({"suffix": "Thanks."},)

    def __post_init__(self) -> None:
        if not (self.prefix or self.suffix or self.replacement):
            raise InputError("give a prefix, a suffix or a replacement.")

    @property
    def count(self) -> int:
        return self.n or math.prod(len(choices) for choices in (self.prefix, self.suffix, self.replacement) if choices)

    def proposals(self, text: str, rng: np.random.Generator) -> Iterator[list[Edit]]:
        end = len(text)
        choices = (
            [[Edit(0, 0, prefix + self.connector)] if prefix else [] for prefix in self.prefix or [""]],
            [[Edit(0, end, new)] if new != text else [] for new in self.replacement or [text]],
            [[Edit(end, end, self.connector + suffix)] if suffix else [] for suffix in self.suffix or [""]],
        )
        made = [before + instead + after for before, instead, after in itertools.product(*choices)]
        return iter(made if self.count >= len(made) else [made[at] for at in rng.permutation(len(made))])
