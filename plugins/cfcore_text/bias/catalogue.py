"""The concepts that an audit in one language can use."""

from collections import Counter
from collections.abc import Sequence
from os import PathLike

from cfcore.concepts.installed import built_in_concepts, find_concept, offered_concepts
from cfcore.concepts.table import Concept
from cfcore.errors import InputError
from cfcore_text.bias.settings import Settings
from cfcore_text.swaps.swapper import Swapper


def names_file(reference: object) -> bool:
    return isinstance(reference, PathLike) or (isinstance(reference, str) and reference.lower().endswith(".toml"))


class Catalogue:
    """The installed concepts, and those that a user has registered."""

    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._registered: dict[str, Concept] = {}

    def register(self, concept: object) -> None:
        if not isinstance(concept, Concept):
            raise InputError(f"concept must be a Concept, not a {type(concept).__name__}.")
        self._require_language(concept)
        fixed = any(not other.replaceable for other in built_in_concepts(self._lang, concept.name))
        if fixed or concept.name in self._registered:
            raise InputError(f"A concept named {concept.name!r} is already registered. Give this one another name.")
        self._registered[concept.name] = concept

    def swappers(self, references: Sequence[object], settings: Settings) -> list[Swapper]:
        """Return a swapper for each concept that is referred to; for all, if none is."""
        concepts: list[Concept] = []
        for concept in map(self._find, references) if references else self._all():
            if concept not in concepts:
                concepts.append(concept)
        for name, count in Counter(concept.name for concept in concepts).items():
            if count > 1:
                raise InputError(f"{count} different concepts are named {name!r}. Give each a name of its own.")
        own_tokens, same_form = settings.use_tokenizer, settings.respect_function
        return [Swapper(concept, own_tokens=own_tokens, same_form=same_form) for concept in concepts]

    def _all(self) -> list[Concept]:
        """Installing a pack must not change an audit, so packs count only in a language that has no built-ins."""
        installed = built_in_concepts(self._lang) or offered_concepts(self._lang)
        if not (concepts := {concept.name: concept for concept in installed} | self._registered):
            raise InputError(f"There are no concepts for the language {self._lang!r}. Register one, or install a pack.")
        return list(concepts.values())

    def _find(self, reference: object) -> Concept:
        if isinstance(reference, str) and reference in self._registered:
            return self._registered[reference]
        if isinstance(reference, str | PathLike):
            if not names_file(reference):
                return find_concept(str(reference), self._lang, self._registered)
            reference = Concept.load(reference)
        if not isinstance(reference, Concept):
            raise InputError(f"A concept is given as a name, a .toml file or a Concept, not as {reference!r}.")
        self._require_language(reference)
        return reference

    def _require_language(self, concept: Concept) -> None:
        if concept.lang != self._lang:
            raise InputError(f"The concept {concept.name!r} is in {concept.lang!r}, but lang is {self._lang!r}.")
