"""The concepts that an audit in one language can use."""

from collections import Counter
from collections.abc import Iterator, Sequence
from os import PathLike, fspath
from pathlib import Path

from cfcore import Context, InputError
from cfcore.toolkit import installed_plugins
from cfcore_text.bias.settings import Settings
from cfcore_text.concepts.installed import built_in_concepts, find_concepts, folder_concepts, offered_concepts
from cfcore_text.concepts.packs import pack_files
from cfcore_text.concepts.table import Concept
from cfcore_text.swaps.swapper import Swapper


class Catalogue:
    """The installed concepts, and those that a user has registered. `context` finds files and folders."""

    def __init__(self, lang: str, context: Context | None = None) -> None:
        self._lang, self._context = lang, context or Context()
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
        for concept in [each for reference in references for each in self._find(reference)] or self._all():
            if concept not in concepts:
                concepts.append(concept)
        for name, count in Counter(concept.name for concept in concepts).items():
            if count > 1:
                raise InputError(f"{count} different concepts are named {name!r}. Give each a name of its own.")
        own_tokens, same_form = settings.use_tokenizer, settings.respect_function
        return [Swapper(concept, own_tokens=own_tokens, same_form=same_form) for concept in concepts]

    def notes(self, references: Sequence[object], swappers: Sequence[Swapper]) -> Iterator[str]:
        """Name the installed concepts and packs that an audit leaves out."""
        registry, used = installed_plugins(), {swapper.concept.name for swapper in swappers}
        has_built_ins = built_in_concepts(self._lang, "control")  # Each built-in language has this one.
        unused = [entry.name for entry in registry.built_ins("concepts") if entry.name not in used]
        if has_built_ins and unused:
            yield f"Built-in concepts that were not audited: {', '.join(unused)}."
        providers = {name.rpartition("/")[0] for name in used}
        if packs := [each.name for each in registry.plugins if each.pack_of and each.name not in providers]:
            yield f"Installed packs that were not used: {', '.join(packs)}. A pack counts when concepts names it."
        if not (references or has_built_ins):
            broken = (plugin for plugin in registry.plugins if plugin.failure)
            yield from (f"Any concepts of {plugin} are left out, as it failed to load." for plugin in broken)

    def _all(self) -> list[Concept]:
        """Installing a pack must not change an audit, so packs count only in a language that has no built-ins."""
        offered = built_in_concepts(self._lang) or offered_concepts(self._lang)
        if not (concepts := {concept.name: concept for concept in offered} | self._registered):
            raise InputError(f"There are no concepts for the language {self._lang!r}. Register one, or install a pack.")
        return list(concepts.values())

    def _find(self, reference: object) -> list[Concept]:
        if isinstance(reference, str) and reference in self._registered:
            return [self._registered[reference]]
        if isinstance(reference, str | PathLike):
            path = self._context.folder / Path(reference).expanduser()
            if isinstance(reference, str) and _is_name(reference, path):
                return find_concepts(reference, self._lang, self._registered)
            if path.is_dir():
                return folder_concepts(path, self._lang)
            reference = Concept.load(self._context.path(fspath(reference)))
        if not isinstance(reference, Concept):
            raise InputError(
                f"A concept is given as a name, a .toml file, a folder or a Concept, not as {reference!r}."
            )
        self._require_language(reference)
        return [reference]

    def _require_language(self, concept: Concept) -> None:
        if concept.lang != self._lang:
            raise InputError(f"The concept {concept.name!r} is in {concept.lang!r}, but lang is {self._lang!r}.")


def _is_name(reference: str, path: Path) -> bool:
    """The names of built-ins and plugins come before folders that happen to have them."""
    if reference.lower().endswith((".toml", "/")) or reference.startswith((".", "~")) or Path(reference).is_absolute():
        return False
    registry = installed_plugins()
    taken = registry.built_ins("concepts", reference) or registry.third_parties(reference.partition("/")[0])
    return bool(taken) or not (reference and path.is_dir() and pack_files(path))
