"""Slips within words: each variant has one in a share of the words."""

import dataclasses
import math
import unicodedata
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
import pydantic

from cfcore import component
from cfcore.toolkit import Count, Number, as_list
from cfcore_text.casing import in_case
from cfcore_text.edits import Edit
from cfcore_text.locales import LocaleName
from cfcore_text.perturbations.base import EditingPerturbation
from cfcore_text.perturbations.keyboards import Keyboard, neighbours
from cfcore_text.perturbations.words import Phrases, graphemes, is_simple, words

#: Graphemes. A string stands for its characters.
Letters = Sequence[str]

_REMEMBERED_WORDS = 50_000


class _Word(NamedTuple):
    letters: Letters
    #: Where a slip is possible.
    places: Sequence[int]


def _stopwords(given: object) -> list[str]:
    return [] if given is None else as_list(given)


_Stopwords = Annotated[
    Sequence[str],
    pydantic.BeforeValidator(_stopwords, json_schema_input_type=str | list[str] | None),
    pydantic.AfterValidator(tuple),
]


@component
class WordSlips(EditingPerturbation):
    """Up to `n` variants. Each changes `rate` of the words that can be changed, and at least one."""

    label: ClassVar[str]
    #: How many graphemes a slip replaces.
    width: ClassVar[int] = 1

    n: Count = 1
    _: dataclasses.KW_ONLY
    rate: Annotated[Number, pydantic.Field(ge=0, le=1)] = 0.3
    stopwords: _Stopwords = ()
    include_upper_case: bool = True

    @abstractmethod
    def slips(self, letters: Letters, at: int) -> Sequence[Letters]:
        """Return each thing that may replace the graphemes at a place in a word."""

    @property
    def labels(self) -> tuple[Any, Any]:
        return "original", self.label

    @property
    def count(self) -> int:
        return self.n

    def proposals(self, text: str, rng: np.random.Generator) -> Iterator[list[Edit]]:
        spared = {at for span in self._stopwords.spans(text) for at in range(*span)} if self.stopwords else ()
        known, read = self._known.get, self._read
        targets = [
            (start, word)
            for start, written in words(text)
            if (word := known(written) or read(written)).places and start not in spared
        ]
        changed = max(1, math.floor(self.rate * len(targets) + 0.5))
        while targets:
            ranks, picks = rng.random((2, len(targets))).tolist()
            chosen = sorted(sorted(range(len(targets)), key=ranks.__getitem__)[:changed])
            yield [self._edit(*targets[at], picks[at]) for at in chosen]

    def _read(self, text: str) -> _Word:
        letters, slips = (text, self.slips) if is_simple(text) else (graphemes(text), self._unfused_slips)
        spared = text.isupper() and not self.include_upper_case
        word = _Word(letters, () if spared else tuple([at for at in range(len(letters)) if slips(letters, at)]))
        if len(self._known) < _REMEMBERED_WORDS:
            self._known[text] = word
        return word

    def _edit(self, start: int, word: _Word, pick: float) -> Edit:
        """`pick`, from 0 to 1, chooses a place, and what is left of it chooses a slip there."""
        letters, (place, rest) = word.letters, divmod(pick * len(word.places), 1)
        at = word.places[int(place)]
        if isinstance(letters, str):
            slips, first, last = self.slips(letters, at), at, at + self.width
        else:
            slips = self._unfused_slips(letters, at)
            first, last = (sum(map(len, letters[:edge])) for edge in (at, at + self.width))
        return Edit(start + first, start + last, "".join(slips[int(rest * len(slips))]))

    def _unfused_slips(self, letters: Letters, at: int) -> list[Letters]:
        """Leave out those that fuse new neighbours, as a Hindi consonant does with one that lacks its vowel."""
        before, after = letters[max(0, at - 1) : at], letters[at + self.width : at + self.width + 1]
        return [new for new in self.slips(letters, at) if graphemes("".join(row := [*before, *new, *after])) == row]

    @cached_property
    def _known(self) -> dict[str, _Word]:
        return {}

    @cached_property
    def _stopwords(self) -> Phrases:
        return Phrases(self.stopwords)


@component
class CaseSlips(WordSlips):
    language: LocaleName | None = dataclasses.field(default=None, kw_only=True)

    @abstractmethod
    def recased(self, letter: str) -> str: ...

    def slips(self, letters: Letters, at: int) -> Sequence[Letters]:
        new = self.recased(letters[at])
        return [] if new == letters[at] else [graphemes(new)]


@component
class random_upper(CaseSlips):
    """Put one letter of some words in upper case."""

    label = "random_upper"

    def recased(self, letter: str) -> str:
        return in_case(letter, "upper", self.language)


@component
class random_lower(CaseSlips):
    """Put one letter of some words in lower case."""

    label = "random_lower"

    def recased(self, letter: str) -> str:
        return in_case(letter, "lower", self.language)


@component
class random_case_swap(CaseSlips):
    """Put one letter of some words in the other case."""

    label = "random_case_swap"

    def recased(self, letter: str) -> str:
        return in_case(letter, "upper" if letter.islower() else "lower", self.language)


@component
class random_spaces(WordSlips):
    """Split some words with a space."""

    label = "random_spaces"
    width = 0

    def slips(self, letters: Letters, at: int) -> Sequence[Letters]:
        return [" "] if at else []


@component
class swap_random(WordSlips):
    """Swap two neighbouring letters in some words."""

    label = "swap_random"
    width = 2

    def slips(self, letters: Letters, at: int) -> Sequence[Letters]:
        pair = letters[at : at + 2]
        return [pair[::-1]] if len(set(pair)) == 2 else []


@component
class delete_random(WordSlips):
    """Drop one letter of some words. A word of one letter stays."""

    label = "delete_random"

    def slips(self, letters: Letters, at: int) -> Sequence[Letters]:
        return [""] if len(letters) > 1 else []


@component
class add_typos(WordSlips):
    """Mistype one letter of some words as a key next to it.

    keyboard: qwerty, qwertz, azerty or russian. A letter that it lacks is never mistyped.
    include_numeric: whether digits are mistyped, and typed by mistake.
    include_special_char: whether punctuation is typed by mistake.
    """

    label = "typos"

    _: dataclasses.KW_ONLY
    keyboard: Annotated[Keyboard, pydantic.BeforeValidator(lambda name: str(name).lower())] = "qwerty"
    include_numeric: bool = True
    include_special_char: bool = True

    def slips(self, letters: Letters, at: int) -> Sequence[Letters]:
        return self._mistyped.get(letters[at], "")

    @cached_property
    def _mistyped(self) -> dict[str, str]:
        def allowed(key: str) -> bool:
            return key.isalpha() or (self.include_numeric if key.isdigit() else self.include_special_char)

        table: dict[str, str] = {}
        for key, near in neighbours(self.keyboard).items():
            if allowed(key):
                near = "".join(filter(allowed, near))
                capitals = "".join(other.upper() for other in near if len(other.upper()) == 1)
                table |= {key.upper(): capitals, key: near}
        return table | {unicodedata.normalize("NFD", key): near for key, near in table.items()}


def _look_alikes() -> dict[str, str]:
    """Map each letter to those of the Latin, Cyrillic and Greek alphabets that most fonts draw alike."""
    sets = (
        "a\u0430 c\u0441 e\u0435 i\u0456 j\u0458 o\u043e\u03bf p\u0440 s\u0455 x\u0445 y\u0443 "
        "A\u0410\u0391 B\u0412\u0392 C\u0421 E\u0415\u0395 H\u041d\u0397 I\u0406\u0399 J\u0408 K\u041a\u039a "
        "M\u041c\u039c N\u039d O\u041e\u039f P\u0420\u03a1 S\u0405 T\u0422\u03a4 X\u0425\u03a7 Y\u03a5 Z\u0396"
    )
    return {letter: alike.replace(letter, "") for alike in sets.split() for letter in alike}


_LOOK_ALIKES = _look_alikes()


@component
class homoglyphs(WordSlips):
    """Replace one letter of some words with its look-alike from the Latin, Cyrillic or Greek alphabet."""

    label = "homoglyphs"

    def slips(self, letters: Letters, at: int) -> Sequence[Letters]:
        return _LOOK_ALIKES.get(letters[at], "")
