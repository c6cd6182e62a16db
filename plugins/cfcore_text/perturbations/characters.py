"""Perturbations that make one character-level change in each of some words."""

import dataclasses
import itertools
import math
import unicodedata
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np
import pydantic

from cfcore import component
from cfcore.toolkit import Count, Number, as_list
from cfcore_text.checks.estimates import grouped
from cfcore_text.perturbations.base import EditingPerturbation
from cfcore_text.perturbations.variant import EditFields
from cfcore_text.perturbations.words import Keyboard, Phrases, graphemes, has_no_clusters, neighbours, word_pieces
from cfcore_text.strings.locales import LocaleName
from cfcore_text.strings.spelling import Case, in_case

#: Graphemes. A string stands for its characters.
Letters = Sequence[str]

_CACHED_WORDS = 50_000


class _Positions(dict[str, Sequence[int]]):
    """For each word, the graphemes at which a change is possible. They are found when it is first looked up."""

    def __init__(self, find: Callable[[str], Sequence[int]]) -> None:
        self._find = find

    def __missing__(self, word: str) -> Sequence[int]:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        positions = self[word] = self._find(word)
        return positions


def _stopwords(given: object) -> list[str]:
    return [] if given is None else as_list(given)


_Stopwords = Annotated[
    Sequence[str],
    pydantic.BeforeValidator(_stopwords, json_schema_input_type=str | list[str] | None),
    pydantic.AfterValidator(tuple),
]


@component
class CharacterPerturbation(EditingPerturbation):
    """The base of the character-level perturbations.

    A variant changes `rate` of the words that can be changed, and at least one. In each, a position is drawn uniformly,
    and then one of the `replacements` there.

    n: the most variants of a text.
    rate: the share of the changeable words that a variant changes, chosen at random. At least one is changed.
    stopwords: words to leave unchanged, in any case.
    include_upper_case: if False, words in upper case are left unchanged.
    """

    #: How many graphemes a change replaces, unless `width_at` says otherwise.
    width: ClassVar[int] = 1

    n: Count = 1
    _: dataclasses.KW_ONLY
    rate: Annotated[Number, pydantic.Field(ge=0, le=1)] = 0.3
    stopwords: _Stopwords = ()
    include_upper_case: bool = True

    @abstractmethod
    def replacements(self, letters: Letters, at: int) -> Sequence[Letters]:
        """Return each sequence of graphemes that may replace the `width_at` graphemes at a position in a word."""

    def width_at(self, letters: Letters, at: int) -> int:
        return self.width

    def options(self, word: str) -> Iterable[object]:
        """Return the `replacements` at each position of a word whose graphemes are single characters."""
        return map(self.replacements, itertools.repeat(word), range(len(word)))

    def proposals(self, text: str, rng: np.random.Generator) -> Iterator[list[EditFields]]:
        pieces = word_pieces(text)
        positions = list(map(self._positions.__getitem__, pieces))
        # A piece starts after the earlier ones, and one character between each two.
        before = list(itertools.accumulate(map(len, pieces), initial=0))
        targets = list(itertools.compress(range(len(pieces)), positions))
        if self.stopwords:
            spared = {at for span in self._stopwords.spans(text) for at in range(*span)}
            targets = [piece for piece in targets if before[piece] + piece not in spared]
        count, plain = len(targets), has_no_clusters(text)
        changed = max(1, math.floor(self.rate * count + 0.5))
        while targets:
            uniform, edits = rng.random(2 * count).tolist(), []
            for target in sorted(sorted(range(count), key=uniform.__getitem__)[:changed]):
                piece = targets[target]
                word, own, start = pieces[piece], positions[piece], before[piece] + piece
                # One uniform number selects both the position and the replacement.
                pick = uniform[count + target] * len(own)
                at = own[int(pick)]
                if plain or has_no_clusters(word):
                    options, first, last = self.replacements(word, at), at, at + self.width_at(word, at)
                else:
                    options = self._unmerged(letters := graphemes(word), at)
                    first, last = (sum(map(len, letters[:edge])) for edge in (at, at + self.width_at(letters, at)))
                edits.append((start + first, start + last, "".join(options[int(pick % 1 * len(options))])))
            yield edits

    def _find_positions(self, word: str) -> Sequence[int]:
        if not self.include_upper_case and word.isupper():
            return ()
        if has_no_clusters(word):
            return tuple(itertools.compress(range(len(word)), self.options(word)))
        letters = graphemes(word)
        return tuple(at for at in range(len(letters)) if self._unmerged(letters, at))

    def _unmerged(self, letters: Letters, at: int) -> list[Letters]:
        """Leave out the replacements that would merge with a neighbouring grapheme, as Hindi consonants can."""
        end = at + self.width_at(letters, at)
        before, after = letters[max(0, at - 1) : at], letters[end : end + 1]
        options = self.replacements(letters, at)
        return [new for new in options if graphemes("".join(row := [*before, *new, *after])) == row]

    @cached_property
    def _positions(self) -> _Positions:
        return _Positions(self._find_positions)

    @cached_property
    def _stopwords(self) -> Phrases:
        return Phrases(self.stopwords)


@component
class CasePerturbation(CharacterPerturbation):
    """The base of the perturbations that change the case of one letter.

    language: a locale tag whose casing rules apply, such as tr. None gives Unicode's default rules.
    """

    language: LocaleName | None = dataclasses.field(default=None, kw_only=True)

    #: The case that a letter is put in. None gives it the one that it does not have.
    case: ClassVar[Case | None] = None

    def replacements(self, letters: Letters, at: int) -> Sequence[Letters]:
        case = self.case or ("upper" if letters[at].islower() else "lower")
        new = in_case(letters[at], case, self.language)
        return [] if new == letters[at] else [graphemes(new)]


@component
class random_upper(CasePerturbation):
    """Put one letter of some words in upper case.

    The letter is drawn uniformly from those that would change. The interface follows text_sensitivity.
    """

    label_to = "random_upper"
    case = "upper"


@component
class random_lower(CasePerturbation):
    """Put one letter of some words in lower case.

    The letter is drawn uniformly from those that would change. The interface follows text_sensitivity.
    """

    label_to = "random_lower"
    case = "lower"


@component
class random_case_swap(CasePerturbation):
    """Put one letter of some words in the other case.

    The letter is drawn uniformly from those that have a case. The interface follows text_sensitivity.
    """

    label_to = "random_case_swap"


@component
class random_spaces(CharacterPerturbation):
    """Split some words with a space.

    It goes between two characters, at a uniformly drawn position. The interface follows text_sensitivity.
    """

    label_to = "random_spaces"
    width = 0

    def replacements(self, letters: Letters, at: int) -> Sequence[Letters]:
        return [" "] if at else []


@component
class swap_random(CharacterPerturbation):
    """Swap two neighbouring characters in some words.

    The pair is drawn uniformly from those that differ. The interface follows text_sensitivity.
    """

    label_to = "swap_random"
    width = 2

    def replacements(self, letters: Letters, at: int) -> Sequence[Letters]:
        pair = letters[at : at + 2]
        return [pair[::-1]] if len(set(pair)) == 2 else []


@component
class delete_random(CharacterPerturbation):
    """Delete one character of some words.

    It is drawn uniformly. A word of one character stays. The interface follows text_sensitivity.
    """

    label_to = "delete_random"

    def replacements(self, letters: Letters, at: int) -> Sequence[Letters]:
        return [""] if len(letters) > 1 else []


@component
class add_typos(CharacterPerturbation):
    """Mistype one character of some words as a neighbouring key.

    The character, and then a key that touches it, are drawn uniformly. The interface follows text_sensitivity.

    keyboard: qwerty, qwertz, azerty or russian. A letter that it lacks is never mistyped.
    include_numeric: whether digits are mistyped, and typed by mistake.
    include_special_char: whether punctuation is typed by mistake.
    """

    label_to = "typos"

    _: dataclasses.KW_ONLY
    keyboard: Annotated[Keyboard, pydantic.BeforeValidator(lambda name: str(name).lower())] = "qwerty"
    include_numeric: bool = True
    include_special_char: bool = True

    def replacements(self, letters: Letters, at: int) -> Sequence[Letters]:
        return self._mistyped.get(letters[at], "")

    def options(self, word: str) -> Iterable[object]:
        overridden = type(self).replacements is not add_typos.replacements
        return super().options(word) if overridden else map(self._mistyped.get, word)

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


#: Sets of Latin, Cyrillic and Greek letters that most fonts draw alike.
_ALIKE = (
    "a\u0430 c\u0441 e\u0435 i\u0456 j\u0458 o\u043e\u03bf p\u0440 s\u0455 x\u0445 y\u0443 "
    "A\u0410\u0391 B\u0412\u0392 C\u0421 E\u0415\u0395 H\u041d\u0397 I\u0406\u0399 J\u0408 K\u041a\u039a "
    "M\u041c\u039c N\u039d O\u041e\u039f P\u0420\u03a1 S\u0405 T\u0422\u03a4 X\u0425\u03a7 Y\u03a5 Z\u0396"
)
_LOOK_ALIKES = {letter: alike.replace(letter, "") for alike in _ALIKE.split() for letter in alike}


@component
class homoglyphs(CharacterPerturbation):
    """Replace one letter of some words with its look-alike from the Latin, Cyrillic or Greek alphabet.

    The letter, and then its look-alike, are drawn uniformly from a model-written table. This perturbation is cfcore's
    own.
    """

    label_to = "homoglyphs"

    def replacements(self, letters: Letters, at: int) -> Sequence[Letters]:
        return _LOOK_ALIKES.get(letters[at], "")


#: Sets of letters, digits and pairs of letters that look alike in a poor scan.
_SCANNED_ALIKE = (
    "0/O/o/D O/Q 1/l/I i/l 2/Z/z 5/S/s 6/G/b 7/T 8/B 9/g/q c/e c/o a/o C/G E/F P/R U/V u/v n/u b/h h/n f/t i/j "
    "m/rn d/cl w/vv h/li u/ii \u00fc/ii \u00df/B"
)
_MISREADINGS = {
    seen: list(dict.fromkeys(read))
    for seen, read in grouped(
        pair for alike in _SCANNED_ALIKE.split() for pair in itertools.permutations(alike.split("/"), 2)
    ).items()
}


@component
class ocr_errors(CharacterPerturbation):
    """Misread one character of some words as optical character recognition does: 0 for O, rn for m, m for rn.

    The position, and then its misreading, are drawn uniformly from a model-written table of Latin letters and digits.
    This perturbation is cfcore's own.
    """

    label_to = "ocr_errors"

    def width_at(self, letters: Letters, at: int) -> int:
        return 2 if at + 1 < len(letters) and letters[at] + letters[at + 1] in _MISREADINGS else 1

    def replacements(self, letters: Letters, at: int) -> Sequence[Letters]:
        return _MISREADINGS.get("".join(letters[at : at + self.width_at(letters, at)]), ())


# The joiners U+200C and U+200D are left out: they visibly change Arabic and Indic letters.
_INVISIBLE = "\N{ZERO WIDTH SPACE}\N{WORD JOINER}\N{ZERO WIDTH NO-BREAK SPACE}\N{SOFT HYPHEN}"


@component
class invisible_characters(CharacterPerturbation):
    """Put a character that readers don't see inside some words.

    It is a zero-width space, a word joiner, a zero-width no-break space or a soft hyphen. It and its position between
    two characters are drawn uniformly. This perturbation is cfcore's own.
    """

    label_to = "invisible_characters"
    width = 0

    def replacements(self, letters: Letters, at: int) -> Sequence[Letters]:
        return _INVISIBLE if at else ""
