"""Slips within words: each variant has one in a share of the words."""

import dataclasses
import itertools
import math
import unicodedata
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar

import numpy as np
import pydantic

from cfcore.locales import LocaleName
from cfcore.parameters import Count, Number, component, listed
from cfcore_text.casing import in_case
from cfcore_text.edits import Edit
from cfcore_text.perturbations.base import EditingPerturbation
from cfcore_text.perturbations.keyboards import Keyboard, neighbours
from cfcore_text.perturbations.words import Phrases, graphemes, words

#: A way to change a word: the graphemes from one index up to another, and those that take their place.
Slip = tuple[int, int, Sequence[str]]

_REMEMBERED_WORDS = 20_000


def _stopwords(given: object) -> list[str]:
    return [] if given is None else sorted(given) if isinstance(given, set | frozenset) else listed(given)


@component
class WordSlips(EditingPerturbation):
    """Up to `n` variants. Each changes `rate` of the words that can be changed, and at least one."""

    label: ClassVar[str]

    n: Count = 1
    _: dataclasses.KW_ONLY
    rate: Annotated[Number, pydantic.Field(ge=0, le=1)] = 0.3
    stopwords: Annotated[Sequence[str], pydantic.BeforeValidator(_stopwords), pydantic.AfterValidator(tuple)] = ()
    include_upper_case: bool = True

    @abstractmethod
    def slips(self, letters: Sequence[str]) -> Iterable[Slip]:
        """Yield every way to change a word, which is given as its graphemes."""

    @property
    def labels(self) -> tuple[Any, Any]:
        return "original", self.label

    @property
    def count(self) -> int:
        return self.n

    def proposals(self, text: str, rng: np.random.Generator) -> Iterator[list[Edit]]:
        spared = {at for span in self._stopwords.spans(text) for at in range(*span)} if self.stopwords else ()
        known = self._known
        targets = [
            (start, edits)
            for start, word in words(text)
            if start not in spared and (edits := known[word] if word in known else self._edits_in(word))
        ]
        changed = max(1, math.floor(self.rate * len(targets) + 0.5))
        while targets:
            ranks, picks = rng.random((2, len(targets))).tolist()
            proposal = []
            for at in sorted(sorted(range(len(targets)), key=ranks.__getitem__)[:changed]):
                offset, edits = targets[at]
                start, end, new = edits[int(picks[at] * len(edits))]
                proposal.append(Edit(offset + start, offset + end, new))
            yield proposal

    def _edits_in(self, word: str) -> list[tuple[int, int, str]]:
        letters = graphemes(word)
        edits = []
        if self.include_upper_case or not word.isupper():
            starts = [0, *itertools.accumulate(map(len, letters))]
            for first, last, new in self.slips(letters):
                if word.isascii() or _stay_apart(
                    [*letters[max(0, first - 1) : first], *new, *letters[last : last + 1]]
                ):
                    edits.append((starts[first], starts[last], "".join(new)))
        if len(self._known) < _REMEMBERED_WORDS and len(word) < 40:
            self._known[word] = edits
        return edits

    @cached_property
    def _known(self) -> dict[str, list[tuple[int, int, str]]]:
        return {}

    @cached_property
    def _stopwords(self) -> Phrases:
        return Phrases(self.stopwords)


def _stay_apart(letters: list[str]) -> bool:
    """New neighbours may fuse, as a Hindi consonant does with one that lacks its vowel."""
    return graphemes("".join(letters)) == letters


@component
class CaseSlips(WordSlips):
    language: LocaleName | None = dataclasses.field(default=None, kw_only=True)

    @abstractmethod
    def recased(self, letter: str) -> str: ...

    def slips(self, letters: Sequence[str]) -> Iterator[Slip]:
        for at, letter in enumerate(letters):
            if (new := self.recased(letter)) != letter:
                yield at, at + 1, graphemes(new)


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

    def slips(self, letters: Sequence[str]) -> Iterator[Slip]:
        return ((at, at, " ") for at in range(1, len(letters)))


@component
class swap_random(WordSlips):
    """Swap two neighbouring letters in some words."""

    label = "swap_random"

    def slips(self, letters: Sequence[str]) -> Iterator[Slip]:
        pairs = enumerate(itertools.pairwise(letters))
        return ((at, at + 2, (second, first)) for at, (first, second) in pairs if first != second)


@component
class delete_random(WordSlips):
    """Drop one letter of some words. A word of one letter stays."""

    label = "delete_random"

    def slips(self, letters: Sequence[str]) -> Iterator[Slip]:
        return ((at, at + 1, "") for at in range(len(letters)) if len(letters) > 1)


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

    def slips(self, letters: Sequence[str]) -> Iterator[Slip]:
        mistyped = self._mistyped
        return ((at, at + 1, key) for at, letter in enumerate(letters) for key in mistyped.get(letter, ""))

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

    def slips(self, letters: Sequence[str]) -> Iterator[Slip]:
        return ((at, at + 1, other) for at, letter in enumerate(letters) for other in _LOOK_ALIKES.get(letter, ""))
