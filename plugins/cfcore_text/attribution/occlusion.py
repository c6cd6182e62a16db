"""Split texts into words, and write each text without each of its words."""

import functools
import reprlib
import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from cfcore import InputError, LazyColumn
from cfcore_text.checks.estimates import grouped
from cfcore_text.concepts.table import fold
from cfcore_text.inputs.corpus import Corpus
from cfcore_text.strings.edits import Edit, apply_edits
from cfcore_text.strings.pairs import joined_edits, split
from cfcore_text.swaps.passage import ADDRESS, HYPHENS, PARAGRAPH, Passage

#: The most removals of one run, and the most characters in all the texts that they make.
MAX_REMOVALS, MAX_CHARACTERS = 1_000_000, 2_000_000_000

# Lines may break inside a run of these letters, as their scripts put no spaces between words.
_UNSPACED_LETTERS = r"\p{lb=Ideographic}\p{lb=Conditional_Japanese_Starter}\p{lb=Complex_Context}"
UNSPACED = regex.compile(rf"[{_UNSPACED_LETTERS}]")
_PIECE = regex.compile(rf"[{_UNSPACED_LETTERS}]\p{{M}}*|[^{_UNSPACED_LETTERS}]+")
_LETTER_OR_DIGIT = regex.compile(r"[\p{L}\p{N}]")
_CLOSING = regex.compile(r"[.,;:!?)\]\"\u201d\u2026](?!\w)|[\r\n]|\Z")


class Use(NamedTuple):
    """One use of a word, in lower case, and where it stands in its text."""

    word: str
    start: int
    end: int


def uses_in(passage: Passage) -> Iterator[Use]:
    """Yield the words of a text. An address is one word, and so is each character of a script without spaces."""
    for word, (start, end) in zip(passage.words, passage.spans, strict=True):
        written = passage.text[start:end]
        if word == ADDRESS:
            yield Use(_lower(written), start, end)
        elif word.isalnum() or (word != PARAGRAPH and _LETTER_OR_DIGIT.search(word)):
            if word.isascii() or not UNSPACED.search(word):
                yield Use(_lower(written) if fold(written) == word else word, start, end)  # Else it has an escape.
            else:
                yield from (Use(_lower(piece[0]), *piece.span()) for piece in _PIECE.finditer(passage.text, start, end))


def _lower(word: str) -> str:
    """Unlike `fold`, keep the spelling: "Maße" is not "Masse", and no user would look for "weissensee"."""
    return unicodedata.normalize("NFC", word.lower()).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


def _deletions(text: str, uses: Sequence[Use]) -> list[Edit]:
    """Delete words, each with the space or the hyphen that would be left over."""
    runs: list[tuple[int, int]] = []
    for _, start, end in uses:
        follows = runs and text[runs[-1][1] : start] in ("", " ", *HYPHENS)
        runs.append((runs.pop()[0] if follows else start, end))
    return [Edit(*_with_joint(text, *run), "") for run in runs]


def _with_joint(text: str, start: int, end: int) -> tuple[int, int]:
    before, after = text[start - 1 : start], text[end : end + 1]
    if (after in HYPHENS and not before.isalnum()) or (after == " " and not before.strip()):
        return start, end + 1
    if before in HYPHENS or (before == " " and _CLOSING.match(text, end)):
        return start - 1, end
    return start, end


class Occlusions:
    """A *removal* for each word of each distinct text: the text without all its uses of that word.

    Removals are in the order of their texts. A text of a single word has none, as nothing would be left of it.
    """

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        numbers: dict[str, int] = {}
        first_alike: dict[bytes, int] = {}
        words, sizes, units, characters = array("q"), [], [], 0
        for source, text in enumerate(corpus.sources):
            own = dict.fromkeys(word for side in self._sides(text) for word, _, _ in uses_in(Passage(side)))
            numbered = [numbers.setdefault(word, len(numbers)) for word in own] if len(own) > 1 else []
            words.extend(numbered)
            sizes.append(len(numbered))
            units.append(first_alike.setdefault(array("q", sorted(numbered)).tobytes(), source))
            characters += len(numbered) * len(text)
            _require_room(len(words), characters, source + 1, len(corpus.sources))
        if not words:
            example = reprlib.repr(corpus.sources[0])
            raise InputError(f"No text has two different words, so there is none to remove. The first is {example}.")
        self.vocabulary = list(numbers)
        #: For each removal: its word's place in `vocabulary`, and its text's place in `corpus.sources`.
        self.words, self.sources = np.array(words, dtype=np.intp), np.repeat(np.arange(len(sizes)), sizes)
        #: Its independent unit: the first text with the same words. Such texts may be equal once a word is removed.
        self.units = np.array(units, dtype=np.intp)[self.sources]
        #: A number for the set of words that it leaves.
        self.remainders = _remainders(self.words, self.sources)
        #: The texts that have removals.
        self.used = np.flatnonzero(sizes)

    def texts(self) -> Sequence[str]:
        """Return the `used` texts, and then that of each removal. They are written when they are read."""
        return LazyColumn(self._text, range(len(self.used) + len(self.words)))

    def source(self, removal: int) -> str:
        return self.corpus.sources[int(self.sources[removal])]

    def edits(self, removal: int) -> list[Edit]:
        text, word = self.source(removal), self.vocabulary[self.words[removal]]
        edits = [_deletions(side, _uses_by_word(side).get(word, ())) for side in self._sides(text)]
        return joined_edits(text, *edits) if self.corpus.paired else edits[0]

    def _sides(self, text: str) -> Sequence[str]:
        return split(text) if self.corpus.paired else (text,)

    def _text(self, row: int) -> str:
        if (removal := row - len(self.used)) < 0:
            return self.corpus.sources[int(self.used[row])]
        return apply_edits(self.source(removal), self.edits(removal))


def _remainders(words: NDArray[np.intp], sources: NDArray[np.intp]) -> NDArray[np.intp]:
    """Tell sets of words apart by the sum of a random 64-bit key for each word."""
    keys = np.random.default_rng(0).integers(2**64, size=words.max() + 1, dtype=np.uint64)[words]
    totals = np.zeros(sources[-1] + 1, dtype=np.uint64)
    np.add.at(totals, sources, keys)
    return np.unique(totals[sources] - keys, return_inverse=True)[1]


@functools.lru_cache(2)  # The two sides of a pair, whose removals are read one after the other.
def _uses_by_word(text: str) -> dict[str, list[Use]]:
    return grouped((use.word, use) for use in uses_in(Passage(text)))


def _require_room(removals: int, characters: int, read: int, texts: int) -> None:
    for count, limit, what in ((removals, MAX_REMOVALS, "model rows"), (characters, MAX_CHARACTERS, "characters")):
        if count > limit:
            raise InputError(
                f"Removing each word of the first {read:,} of {texts:,} texts takes {count:,} {what}, "
                f"past the limit of {limit:,}. Use a sample of the texts, or shorter ones."
            )
