"""Find the graphemes, words and phrases of a text, and a letter's neighbours on a keyboard."""

import functools
import itertools
import operator
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, TypeAlias

import regex

from cfcore_text.concepts.table import fold

_GRAPHEME = regex.compile(r"\X")
#: What begins an emoji, even if it is also a letter, a digit or punctuation.
EMOJI = r"(?:.[\ufe0f\u20e3]|\p{Emoji_Presentation})"
# Other graphemes are matched too, so that a word never starts inside one.
_WORD = regex.compile(rf"((?:(?!{EMOJI})(?=[\p{{L}}\p{{N}}])\X)+)|\X")
_NOT_IN_WORD = re.compile(r"[\W_]")
_ASCII_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_JOINING = regex.compile(r"[^\x00-\x7f\p{Grapheme_Cluster_Break=Other}]")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD_EDGE = rf"(?:(?<![\w--{_UNSPACED}])|(?![\w--{_UNSPACED}]))"
_NOT_NEGATED = r"(?!(?<=n)['\u2019]t\b)"  # There is no "won" in "won't", though there is a "he" in "he's".


def graphemes(text: str) -> Sequence[str]:
    """Split a text into grapheme clusters, which readers see as single characters."""
    return list(text) if has_no_clusters(text) and "\r" not in text else list(_GRAPHEME.findall(text))


def has_no_clusters(text: str) -> bool:
    """Say whether each character of `text` is a grapheme by itself, in any order. Line breaks are ignored."""
    return text.isascii() or not _JOINING.search(text)


def words(text: str) -> Iterator[tuple[int, str]]:
    """Yield each run of letters and digits, with its position."""
    found = word_pieces(text)
    starts = map(operator.add, itertools.accumulate(map(len, found), initial=0), itertools.count())
    return itertools.compress(zip(starts, found, strict=False), found)


def word_pieces(text: str) -> list[str]:
    """Split a text at each character that is in no word, so that a word's position follows from the lengths."""
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split(" ")
    if has_no_clusters(text):
        return _NOT_IN_WORD.split(text)
    return str(_WORD.sub(lambda match: match[1] or "\0" * len(match[0]), text)).split("\0")


def is_unspaced(word: str) -> bool:
    """Say whether a run of letters is in a script that puts no spaces between words, and so may be a sentence."""
    return not word.isascii() and bool(regex.search(_UNSPACED, word))


class Phrases:
    """Finds phrases as whole words, in any case. Scripts that don't space their words match anywhere."""

    def __init__(self, phrases: Iterable[str]) -> None:
        spellings = {
            unicodedata.normalize(form, fold(phrase)).replace("'", apostrophe)
            for phrase in phrases
            for form in ("NFC", "NFD")
            for apostrophe in "'\N{RIGHT SINGLE QUOTATION MARK}"
        }
        self._pattern = regex.compile(
            rf"(?V1i){_WORD_EDGE}\L<phrases>{_WORD_EDGE}{_NOT_NEGATED}", phrases=sorted(spellings)
        )

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each phrase, the longest where several begin at one place."""
        matches = list(self._pattern.finditer(text))
        edges = {len(text), *(match.start() for match in _GRAPHEME.finditer(text))} if matches else set()
        return (match.span() for match in matches if edges.issuperset(match.span()))


Keyboard: TypeAlias = Literal["qwerty", "qwertz", "azerty", "russian"]

# Rows from the top. Each starts half a key to the right of the one above; a space is a key that types nothing.
_ROWS: dict[Keyboard, list[tuple[str, ...]]] = {
    "qwerty": [("1234567890-=", "qwertyuiop[]", "asdfghjkl;'", "zxcvbnm,./")],
    "qwertz": [("1234567890ß", "qwertzuiopü+", "asdfghjklöä#", "yxcvbnm,.-")],
    "azerty": [("&é\"'(-è_çà)=", "azertyuiop $", "qsdfghjklmù*", "wxcvbn,;:!"), ("1234567890",)],  # Digits need Shift.
    "russian": [("1234567890-=", "йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю.")],
}
_AROUND = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))


@functools.cache
def neighbours(keyboard: Keyboard) -> dict[str, str]:
    """Map each key's lower-case character to those of the keys that touch it."""
    found: dict[str, str] = {}
    for rows in _ROWS[keyboard]:
        keys = {(y, x): key for y, row in enumerate(rows) for x, key in enumerate(row) if key != " "}
        found |= {key: "".join(keys.get((y + dy, x + dx), "") for dy, dx in _AROUND) for (y, x), key in keys.items()}
    return found
