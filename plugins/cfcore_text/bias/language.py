"""Find the texts that are not in the audit's language. French "son" is no one's child.

py3langid names a text's language, but slang and names fool it, and its model is slow to load. So it is asked only
where stop words give cause for doubt, and believed only if it says the same of the text without its names.
"""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import stopwordsiso

from cfcore import InputError

_FEWEST_WORDS = 3
#: How much of a text is read.
_CHARACTERS = 500
#: So many texts are read as one. With so many different stop words of their language, they need no further check.
_SAMPLE, _CONVINCING = 20, 12
#: If they show another language together, this share of them must lean to it for a refusal.
_NEARLY_ALL = 0.8
#: Among the model's 139 languages, one needs this probability: beside its stop words, and without them.
_LIKELY, _SURE = 0.35, 0.8
#: How many times likelier than the audit's language another must be.
_ODDS = 5
#: The English stop words have every country's domain among them. Of two letters, only these are words.
_SHORT_ENGLISH = "ah am an as at be by do go he hi if im in is it ll me my no of oh ok on or re so to up us ve we"
#: What the model calls English slang.
_DIALECTS = {"pcm": "en"}

# Handles, tags, entities, links, and the particles of a name: "Ada van der Berg".
_NO_WORD = re.compile(
    r"[@#&]\w+|\S*(?:://|www\.)\S*|(?<=\w)(?: (?:v[ao]n(?: de[rn]?)?|de l[ao]s?|del|d[aeiu]))(?= [A-Z])"
)
# In scripts without spaces, each character counts as a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\d_]{2,}")


def foreign_texts(texts: Sequence[str], lang: str) -> set[int]:
    """Return the places of the texts that are plainly in another language. If that is most of them, raise."""
    if not stopwordsiso.has_lang(lang):
        return set()
    detector, found = _LanguageDetector(lang), {}
    for at, text in enumerate(texts):
        if not detector.is_plainly_own(text) and (other := detector.alone(_Words.of(text))):
            found[at] = other
    sample = list(map(_Words.of, texts[:: 1 + len(texts) // _SAMPLE]))
    together = detector.together(sample)
    if present := sorted({*found.values(), *filter(None, [together])}):
        for at, words in enumerate(map(_Words.of, texts)):
            if at not in found and (other := detector.among(words, present)):
                found[at] = other
    leaning = sum(detector.leans_to(together, words) for words in sample) if together else 0
    if found and (leaning >= _NEARLY_ALL * len(sample) or 2 * len(found) > len(texts)):
        [(other, _)] = Counter(found.values()).most_common(1)
        example = next(texts[at] for at in found if found[at] == other)
        raise InputError(
            f"lang is {lang!r}, but the texts are mostly in another language, such as {example[:60]!r}, "
            f"which seems to be in {other!r}. Set lang to the texts' language."
        )
    return set(found)


class _Words(NamedTuple):
    written: list[str]
    #: In lower case, and without what may be a name: a word with a capital, unless it is a stop word.
    plain: list[str]

    @classmethod
    def of(cls, text: str) -> Self:
        written, common = _WORD.findall(_NO_WORD.sub(" ", text[:_CHARACTERS])), _all_stop_words()
        return cls(written, [word.lower() for word in written if not word.istitle() or word.lower() in common])

    @property
    def telling(self) -> bool:
        """Whether the words can show a language. Very short ones, as in "ya da man", exist in many."""
        return len(self.written) >= _FEWEST_WORDS and any(len(each) > 3 or not each.isascii() for each in self.written)


class _LanguageDetector:
    """Each method that judges texts returns the language that they are in, or None if that may be `lang`."""

    def __init__(self, lang: str) -> None:
        self._lang, self._own = lang, _stop_words(lang)
        self._others = [_stop_words(other) for other in stopwordsiso.langs() - {lang}]
        letters = frozenset("".join(self._own))
        #: Only for a small alphabet do the stop words show all letters.
        self._letters = letters if max(letters) < "\u0250" else None

    def is_plainly_own(self, text: str) -> bool:
        """Clear most texts at a glance: those with over a third of their language's stop words."""
        words = set(text[:_CHARACTERS].lower().split())
        return 3 * len(words & self._own) > len(words)

    def alone(self, words: _Words) -> str | None:
        """Judge a text that has over twice as many signs of another language as of its own."""
        distinct = set(words.plain)
        needed = max(2, 2 * len(distinct & self._own) + 1, len(distinct) // 5)
        if len(distinct) < needed or not words.telling:
            return None
        strange = set(filter(self._has_strange_letter, distinct))
        signs = len(strange) + max(map(len, map((distinct - strange).intersection, self._others)))
        return self._likeliest(words, _LIKELY) if signs >= needed else None

    def together(self, sample: Sequence[_Words]) -> str | None:
        """Judge texts that are too short to tell alone. A word that a template repeats counts once."""
        written, plain = (list(dict.fromkeys(itertools.chain(*side))) for side in zip(*sample, strict=True))
        words = _Words(written, plain)
        own = len(self._own.intersection(words.plain))
        rivals = {other for other in stopwordsiso.langs() if len(_stop_words(other).intersection(plain)) > own}
        if own >= _CONVINCING or (own and not rivals) or len(plain) < 2 or not words.telling:
            return None
        other = self._likeliest(words, _SURE)
        return other if other in rivals or not own else None

    def among(self, words: _Words, present: Sequence[str]) -> str | None:
        """Judge a text beside others that are known to be in the `present` languages."""
        if len(words.written) < 2 or len(self._own.intersection(words.plain)) >= _FEWEST_WORDS:
            return None
        written = _probabilities(words.written)
        other = max(present, key=written.__getitem__)
        return other if _ODDS * written[other] >= max(written.values()) and self._beats_own(other, words) else None

    def leans_to(self, other: str, words: _Words) -> bool:
        probabilities = _probabilities(words.written)
        return probabilities[other] > probabilities[self._lang]

    def _likeliest(self, words: _Words, least: float) -> str | None:
        [(other, probability)] = _probabilities(words.written).most_common(1)
        return other if probability >= least and self._beats_own(other, words) else None

    def _beats_own(self, other: str, words: _Words) -> bool:
        """Say whether `other` is far likelier than the audit's language. It never is, if py3langid lacks that."""
        written, plain = map(_probabilities, words)
        own = self._lang
        return own in written and written[other] > _ODDS * written[own] and plain[other] > 2 * plain[own]

    def _has_strange_letter(self, word: str) -> bool:
        return not (word.isascii() or self._letters is None or self._letters.issuperset(word))


@functools.cache
def _stop_words(lang: str) -> set[str]:
    words: set[str] = stopwordsiso.stopwords(lang)
    if lang == "en":
        return {word for word in words if len(word) > 2 and word.isascii()}.union(_SHORT_ENGLISH.split())
    return words


@functools.cache
def _all_stop_words() -> set[str]:
    return set[str]().union(*map(_stop_words, stopwordsiso.langs()))


def _probabilities(words: Sequence[str]) -> Counter[str]:
    probabilities: Counter[str] = Counter()
    for name, probability in _identifier().rank(" ".join(words).lower()):
        probabilities[_DIALECTS.get(name, name)] += probability
    return probabilities


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
