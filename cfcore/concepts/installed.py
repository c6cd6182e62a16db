"""Find the concepts that plugins offer. A name has a file for each language."""

from collections.abc import Iterable
from dataclasses import replace

from cfcore.concepts.table import Concept
from cfcore.errors import InputError, PluginError
from cfcore.parameters import listed
from cfcore.registry import Entry, installed


def in_each_language(entry: Entry) -> list[Concept]:
    """Load an entry's files, under the name that results record."""
    try:
        concepts = [Concept.load(path) for path in listed(entry.target)]
    except InputError as error:
        raise PluginError(f"The concept {entry.full_name!r} of {entry.plugin} cannot be loaded: {error}") from error
    return [each if each.name == entry.full_name else replace(each, name=entry.full_name) for each in concepts]


def _in(lang: str, entries: Iterable[Entry]) -> list[Concept]:
    return [concept for entry in entries for concept in in_each_language(entry) if concept.lang == lang]


def built_in_concepts(lang: str, name: str | None = None) -> list[Concept]:
    return _in(lang, installed().built_ins("concepts", name))


def offered_concepts(lang: str) -> list[Concept]:
    """Return every plugin's concepts in a language. This imports them all."""
    return _in(lang, installed().entries("concepts"))


def find_concept(name: str, lang: str, others: Iterable[str] = ()) -> Concept:
    """Return the concept that `name` means in a language. An error offers `others` among the choices."""
    registry = installed()
    entries = registry.matches(name, "concepts")
    if not entries:
        raise registry.unknown(name, "concepts", others)
    # A built-in's bare name is free in a language that the built-in lacks.
    found = _in(lang, entries) or _in(lang, (entry for entry in registry.entries("concepts") if entry.name == name))
    if not found:
        languages = sorted({concept.lang for entry in entries for concept in in_each_language(entry)})
        raise InputError(f"The concept {name!r} has no list for the language {lang!r}, only {', '.join(languages)}.")
    if len(found) > 1:
        names = " and ".join(repr(concept.name) for concept in found)
        raise PluginError(f"The concept {name!r} is ambiguous: there is {names}. Use the full name.")
    return found[0]


def concept_providers(concepts: Iterable[Concept]) -> dict[str, str]:
    """Return the version of each third party's package that one of `concepts` came from."""
    names = {concept.name.rpartition("/")[0] for concept in concepts}
    return {plugin.package: plugin.version for plugin in installed().plugins if plugin.name in names}
