"""The base of the perturbations with English rules, which keeps those rules from texts in other languages."""

import contextlib
import functools
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import stopwordsiso

from cfcore import InputError, component
from cfcore_text.bias.language import foreign_texts
from cfcore_text.concepts.table import language
from cfcore_text.perturbations.base import EditingPerturbation
from cfcore_text.perturbations.english.sentences import Sentence, sentences
from cfcore_text.perturbations.english.verbs import PAST, PLAIN, PRESENT
from cfcore_text.perturbations.english.vocabulary import FUNCTION_WORDS, WORDS
from cfcore_text.perturbations.variant import Variant
from cfcore_text.strings.edits import Edit
from cfcore_text.strings.locales import LocaleName, get_locale

#: How many texts are read to tell a corpus's language, and how much of each.
_SAMPLE, _CHARACTERS = 200, 500
_RIVALS = ("de", "nl")
_WORD = re.compile(r"[^\W\d_]{2,}")
_ENGLISH = FUNCTION_WORDS.union(PLAIN, PAST, PRESENT, WORDS["adjectives"], WORDS["adverbs"], WORDS["people"])


@component
class EnglishPerturbation(EditingPerturbation):
    """A perturbation that gives one variant, with every edit that its rules find in each sentence.

    language: the language of the texts, which must be English. With None it is told from the texts.
    """

    language: LocaleName | None = None

    def __post_init__(self) -> None:
        if self.language and language(self.language) != "en":
            raise InputError(f"{type(self).__name__} has rules for English only, but language is {self.language!r}.")

    @abstractmethod
    def edits(self, sentence: Sentence) -> Iterable[Edit]:
        """Yield edits in order. Any subset of them must leave the sentence grammatical."""

    def proposals(self, text: str, rng: np.random.Generator) -> Iterator[list[Edit]]:
        edits = [edit for sentence in sentences(text) for edit in self.edits(sentence)]
        if edits and (self.language or not _are_foreign([text])):
            yield edits

    def __call__(self, text: object) -> Iterator[Variant]:
        """Yield the variant of a string or an instancelib instance, if it has one. Another language is refused."""
        variants, source = super().__call__(text), str(getattr(text, "data", text))
        if not self.language and _are_foreign([source]):
            raise self._refusal(f"{source[:60]!r} seems to be in another language")
        return variants

    def require_suitable(self, texts: Sequence[str]) -> None:
        """Refuse texts that are mostly in another language. The locale counts only where they show none."""
        sample = [texts[at] for at in range(0, len(texts), 1 + len(texts) // _SAMPLE)]
        if self.language or not sample:
            return
        if _are_foreign(sample):
            example = max(sample, key=_leaning)
            raise self._refusal(f"the texts are mostly in another language, such as {example[:60]!r}")
        locale = "en"
        with contextlib.suppress(InputError):  # The process's locale may be unreadable.
            locale = get_locale()
        if language(locale) != "en" and not any(_english_words(text, language(locale)) for text in sample):
            raise self._refusal(f"the locale is {locale!r} and no text shows that it is English")

    def _refusal(self, cause: str) -> InputError:
        name = type(self).__name__
        return InputError(f'{name} has rules for English only, but {cause}. For English, give {name} language="en".')


def _are_foreign(texts: Sequence[str]) -> bool:
    """The detector is slow to load and odd fragments fool it, so it is asked only if the words give cause."""
    if sum(map(_leaning, texts)) <= 0:
        return False
    if 2 * sum(map(_is_german_or_dutch, texts)) > len(texts):
        return True
    try:
        foreign_texts(texts, "en")
    except InputError:
        return True
    return False


def _is_german_or_dutch(text: str) -> bool:
    """These share "was", "is" and "will" with English, so the rules would fire on a text too short for the detector."""
    others = (_words(text) - _ENGLISH) & _foreign_stop_words()
    has_own = any(len(word) > 2 and word in _stop_words(rival) for word in others for rival in _RIVALS)
    return has_own and not _english_words(text, *_RIVALS)


def _leaning(text: str) -> int:
    """Count a text's signs of another language, less its signs of English."""
    signs = sum(word in _foreign_stop_words() or not word.isascii() for word in _words(text) - _ENGLISH)
    return signs - len(_english_words(text, *_RIVALS))


def _english_words(text: str, *rivals: str) -> set[str]:
    """Return the words that are English, and not common in a rival language as "was" and "is" are."""
    return {word for word in _words(text) & _ENGLISH if not any(word in _stop_words(rival) for rival in rivals)}


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text[:_CHARACTERS].lower()))


@functools.cache
def _stop_words(lang: str) -> set[str]:
    return set(stopwordsiso.stopwords(lang))


@functools.cache
def _foreign_stop_words() -> set[str]:
    english = {word for word in _stop_words("en") if len(word) > 3}  # The short ones include countries' domains.
    return set[str]().union(*map(_stop_words, stopwordsiso.langs() - {"en"})) - english
