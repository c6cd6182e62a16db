"""What the perturbations of entities share: the locale, and changing all mentions of an entity as one."""

import dataclasses
import functools
import warnings
from abc import abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from typing import ClassVar, Protocol, TypeVar

import numpy as np

from cfcore import CfcoreWarning, InputError, component
from cfcore.toolkit import Count
from cfcore_text.concepts.table import language
from cfcore_text.generators.entities.catalogue import Catalogue
from cfcore_text.perturbations.base import EditingPerturbation
from cfcore_text.perturbations.english.detection import foreign_example, sample_of
from cfcore_text.perturbations.variant import Variant
from cfcore_text.strings.edits import Edit
from cfcore_text.strings.locales import LocaleName, get_locale

T = TypeVar("T")

#: So many random picks are tried before all options are searched.
_QUICK_TRIES = 8


class Entities(Protocol):
    """The entities of one kind that were found in a text."""

    @property
    def groups(self) -> Mapping[int, Hashable]:
        """Where each mention starts, and a key that it shares with those that must change with it."""

    def draw(self, rng: np.random.Generator) -> list[Edit]:
        """Return the edits of one variant, in any order."""


@component
class EntityPerturbation(EditingPerturbation):
    """The base of the perturbations that change every entity of one kind, and all its mentions alike.

    n: the most variants of a text.
    locale: the locale of the texts, such as en or en_GB. None means the locale in force when a text is perturbed.
    """

    #: The languages that there are rules for.
    languages: ClassVar[Collection[str]] = ("en",)
    spans_pair: ClassVar[bool] = True

    n: Count = 1
    _: dataclasses.KW_ONLY
    locale: LocaleName | None = None

    def __post_init__(self) -> None:
        if self.locale:
            self._checked_locale()

    @staticmethod
    @abstractmethod
    def find(text: str, locale: str) -> Entities:
        """Return the entities in a text, or in a joined pair of texts."""

    def require_suitable(self, texts: Sequence[str]) -> None:
        """Refuse a locale that there are no rules for, and texts that are mostly in another language."""
        locale = self._checked_locale()
        if example := foreign_example(sample_of(texts), language(locale)):
            raise self._refusal(f"these are mostly in another language, such as {example[:60]!r}")

    def __call__(self, text: object) -> Iterator[Variant]:
        """Yield distinct variants of a string or an instancelib instance. Another language is refused."""
        variants, source = super().__call__(text), str(getattr(text, "data", text))
        if self._is_foreign(source):
            raise self._refusal(f"{source[:60]!r} seems to be in another language")
        return variants

    def proposals(self, text: str, rng: np.random.Generator) -> Iterator[list[Edit]]:
        entities = _found(self.find, text, self._checked_locale())
        if entities.groups and not self._is_foreign(text):
            while True:
                yield sorted(entities.draw(rng))

    def perturb(self, text: str, rng: np.random.Generator) -> Iterator[Variant]:
        groups = _found(self.find, text, self._checked_locale()).groups
        for variant in super().perturb(text, rng):
            variant.groups = [groups.get(edit.start, edit) for edit in variant.edits]
            yield variant

    def _is_foreign(self, text: str) -> bool:
        """A stated locale is believed of a single text, as the detector may be wrong about one."""
        return not self.locale and bool(foreign_example([text], language(self._checked_locale())))

    def _refusal(self, cause: str) -> InputError:
        return InputError(
            f"{type(self).__name__} reads texts in {self._describe(self._checked_locale())}, but {cause}. "
            f"Set its locale to that of the texts. It has rules for: {', '.join(self.languages)}."
        )

    def _checked_locale(self) -> str:
        locale = self.locale or get_locale()
        if language(locale) not in self.languages:
            raise InputError(
                f"{type(self).__name__} has no rules for {self._describe(locale)}, only for: "
                f"{', '.join(self.languages)}. If the texts are in English, give it locale='en'."
            )
        return locale

    def _describe(self, locale: str) -> str:
        return f"the locale {locale!r}" if self.locale else f"the locale in force, {locale!r}"


@functools.lru_cache(256)
def _found(find: Callable[[str, str], Entities], text: str, locale: str) -> Entities:
    """Read a text once, though a search perturbs it many times."""
    return find(text, locale)


def data_code(catalogue: Catalogue, locale: str) -> str:
    """Return the code of the data for a locale. Like a generator, say so if that is another country's."""
    source = catalogue.source(locale)
    if source.note:
        warnings.warn(source.note, CfcoreWarning, stacklevel=2)
    return source.code


def pick(options: Sequence[T], fits: Callable[[T], object], rng: np.random.Generator) -> T | None:
    """Draw uniformly from the options that fit, if any does."""
    for _ in range(_QUICK_TRIES if options else 0):
        if fits(option := options[int(rng.integers(len(options)))]):
            return option
    fitting = list(filter(fits, options))
    return fitting[int(rng.integers(len(fitting)))] if fitting else None
