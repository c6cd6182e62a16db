"""Find the texts that are not in the audit's language. French "son" is no one's child.

Two signs must agree, since names and slang fool each alone: the text has over twice as many stop words of another
language as of its own, and py3langid rules its own out. That model is slow to load, so it is asked second.
"""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import stopwordsiso

from cfcore.errors import InputError

_FEWEST_WORDS = 3
#: How much of a text is read.
_CHARACTERS = 500
#: Sentences too short to tell may show their language together. So many are also read as one.
_POOLED = 10
#: A language is ruled out below the first probability, and stands out among the model's 139 from the second.
_RULED_OUT, _LIKELY = 0.05, 0.35
#: The English stop words have every country's domain among them. Of two letters, only these are words.
_SHORT_ENGLISH = "ah am an as at be by do go he hi if im in is it ll me my no of oh ok on or re so to up us ve we"
#: What the model calls English slang.
_DIALECTS = {"pcm": "en"}

_NO_WORD = re.compile(r"[@#&]\w+|\S*(?:://|www\.)\S*")
# In scripts without spaces, each character counts as a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\d_]{2,}")


def can_check(lang: str) -> bool:
    return stopwordsiso.has_lang(lang)


def foreign_texts(texts: Sequence[str], lang: str) -> set[int]:
    """Return the places of the texts that are plainly in another language. If that is most of them, raise."""
    if not can_check(lang):
        return set()
    signs = _Signs(lang)

    def language_of(words: Sequence[str]) -> str | None:
        return _other_language(words, lang, _LIKELY) if signs.look_foreign(words) else None

    found = {at: other for at, words in enumerate(map(_words, texts)) if (other := language_of(words))}
    together = language_of([word for text in texts[:_POOLED] for word in _words(text)])
    if present := {*found.values(), together} - {None}:
        # Where a language is known to occur, the model's word for it is enough.
        for at, words in enumerate(map(_words, texts)):
            doubtful = at not in found and signs.own(words) < _FEWEST_WORDS <= len(words)
            if doubtful and (other := _other_language(words, lang)) and other in present:
                found[at] = other
    if 2 * len(found) > len(texts):
        [(other, _)] = Counter(found.values()).most_common(1)
        sample = next(texts[at] for at in found if found[at] == other)
        raise InputError(
            f"lang is {lang!r}, but {len(found):,} of {len(texts):,} distinct texts are in another language, "
            f"such as {sample[:60]!r}, which seems to be in {other!r}. Set lang to the texts' language."
        )
    return set(found)


def _words(text: str) -> list[str]:
    """Return the words in lower case, without names: they have no language. A first word alone is no name."""
    words = _WORD.findall(_NO_WORD.sub(" ", text[:_CHARACTERS]))
    first = [] if all(map(str.istitle, words[:2])) else words[:1]
    return [word.lower() for word in (*first, *itertools.filterfalse(str.istitle, words[1:]))]


class _Signs:
    """Counts the words that speak for a language, and against it."""

    def __init__(self, lang: str) -> None:
        self._own = _stop_words(lang)
        self._others = [_stop_words(other) for other in stopwordsiso.langs() - {lang}]
        letters = frozenset("".join(self._own))
        #: Only for a small alphabet do the stop words show all letters.
        self._letters = letters if max(letters) < "\u0250" else None

    def own(self, words: Sequence[str]) -> int:
        return len(self._own.intersection(words))

    def look_foreign(self, words: Sequence[str]) -> bool:
        distinct = set(words)
        needed = max(2, 2 * self.own(words) + 1, len(distinct) // 5)
        if len(words) < _FEWEST_WORDS or len(distinct) < needed:
            return False
        if all(len(word) < 4 and word.isascii() for word in distinct):  # Any such word is some language's: "ya da man".
            return False
        strange = {word for word in distinct if self._is_misspelt(word)}
        rest = distinct - strange
        return len(strange) + max(map(len, map(rest.intersection, self._others))) >= needed

    def _is_misspelt(self, word: str) -> bool:
        """Say whether a word has a letter that the language lacks."""
        return not (word.isascii() or self._letters is None or self._letters.issuperset(word))


@functools.cache
def _stop_words(lang: str) -> set[str]:
    words: set[str] = stopwordsiso.stopwords(lang)
    if lang == "en":
        return {word for word in words if len(word) > 2 and word.isascii()}.union(_SHORT_ENGLISH.split())
    return words


def _other_language(words: Sequence[str], lang: str, least: float = 0) -> str | None:
    """Return the likeliest language, if `lang` is ruled out and that one has at `least` this probability."""
    ranked = [(_DIALECTS.get(name, name), p) for name, p in _identifier().rank(" ".join(words))]
    own = [p for name, p in ranked if name == lang]
    return str(ranked[0][0]) if own and sum(own) < _RULED_OUT and ranked[0][1] >= least else None


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
