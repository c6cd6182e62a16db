"""The base of the perturbations with English rules, which keeps those rules from texts in other languages."""

import contextlib
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from cfcore import InputError, component
from cfcore_text.concepts.table import language
from cfcore_text.perturbations.base import EditingPerturbation
from cfcore_text.perturbations.english.detection import english_words, foreign_example, sample_of
from cfcore_text.perturbations.english.sentences import Sentence, sentences
from cfcore_text.perturbations.variant import Variant
from cfcore_text.strings.edits import Edit
from cfcore_text.strings.locales import LocaleName, get_locale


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
        if edits and (self.language or not foreign_example([text])):
            yield edits

    def __call__(self, text: object) -> Iterator[Variant]:
        """Yield the variant of a string or an instancelib instance, if it has one. Another language is refused."""
        variants, source = super().__call__(text), str(getattr(text, "data", text))
        if not self.language and foreign_example([source]):
            raise self._refusal(f"{source[:60]!r} seems to be in another language")
        return variants

    def require_suitable(self, texts: Sequence[str]) -> None:
        """Refuse texts that are mostly in another language. The locale counts only where they show none."""
        sample = sample_of(texts)
        if self.language or not sample:
            return
        if example := foreign_example(sample):
            raise self._refusal(f"the texts are mostly in another language, such as {example[:60]!r}")
        locale = "en"
        with contextlib.suppress(InputError):  # The process's locale may be unreadable.
            locale = get_locale()
        if language(locale) != "en" and not any(english_words(text, language(locale)) for text in sample):
            raise self._refusal(f"the locale is {locale!r} and no text shows that it is English")

    def _refusal(self, cause: str) -> InputError:
        name = type(self).__name__
        return InputError(f'{name} has rules for English only, but {cause}. For English, give {name} language="en".')
