"""Find the concepts that plugins offer. A name has a file for each language."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from cfcore import InputError, PluginError
from cfcore.toolkit import Entry, as_list, describe_error, installed_plugins
from cfcore_text.concepts.packs import may_be_in, pack_files
from cfcore_text.concepts.table import Concept


def in_each_language(entry: Entry, needed: str = "") -> list[Concept]:
    """Load an entry's files, under the name that results record."""
    paths = as_list(entry.target)
    if needed and entry.plugin.built_in:  # Their folders are named by language, which saves parsing the others.
        paths = [path for path in paths if path.parent.name == needed]
    try:
        concepts = _load(paths, needed)
    except InputError as error:
        raise PluginError(f"The concept {entry.full_name!r} of {entry.plugin} cannot be loaded: {error}") from error
    return [each if each.name == entry.full_name else replace(each, name=entry.full_name) for each in concepts]


def _load(paths: Iterable[Path], needed: str) -> list[Concept]:
    """A fault in another language than the `needed` one is let pass."""
    concepts = []
    for path in paths:
        try:
            concepts.append(Concept.load(path))
        except InputError:
            if may_be_in(Path(path), needed):
                raise
    return concepts


def _in(lang: str, entries: Iterable[Entry]) -> list[Concept]:
    return [concept for entry in entries for concept in in_each_language(entry, lang) if concept.lang == lang]


def built_in_concepts(lang: str, name: str | None = None) -> list[Concept]:
    return _in(lang, installed_plugins().built_ins("concepts", name))


def offered_concepts(lang: str) -> list[Concept]:
    """Return every plugin's concepts in a language. This imports them all."""
    return _in(lang, installed_plugins().entries("concepts"))


def find_concept(name: str, lang: str, others: Iterable[str] = ()) -> Concept:
    """Return the concept that `name` means in a language. An error offers `others` among the choices."""
    registry = installed_plugins()
    entries = registry.matches(name, "concepts")
    if not entries:
        raise registry.unknown(name, "concepts", others)
    # A built-in's bare name is free in a language that the built-in lacks.
    found = _in(lang, entries) or _in(lang, (entry for entry in registry.entries("concepts") if entry.name == name))
    if not found:
        _only(lang, [concept for entry in entries for concept in in_each_language(entry)], f"The concept {name!r}")
    if len(found) > 1:
        names = " and ".join(repr(concept.name) for concept in found)
        distinct = len({concept.name for concept in found}) == len(found)
        remedy = "Use the full name." if distinct else "A name may have only one file for each language."
        raise PluginError(f"The concept {name!r} is ambiguous: there is {names}. {remedy}")
    return found[0]


def find_concepts(name: str, lang: str, others: Iterable[str] = ()) -> list[Concept]:
    """Like `find_concept`, but a pack's name gives all that it has in the language."""
    registry = installed_plugins()
    packs = [plugin for plugin in registry.third_parties(name) if plugin.pack_of]
    if not packs or built_in_concepts(lang, name):
        return [find_concept(name, lang, others)]
    for pack in packs:
        if pack.failure:
            raise PluginError(f"{name!r} needs {pack}, which failed to load: {describe_error(pack.failure)}")
    concepts = [concept for pack in packs for entry in pack.entries for concept in in_each_language(entry, lang)]
    return _only(lang, concepts, f"The pack {name!r}")


def folder_concepts(folder: Path, lang: str) -> list[Concept]:
    """Return the concepts that the files in and below a folder have in a language."""
    concepts = _load((path for paths in pack_files(folder).values() for path in paths), lang)
    return _only(lang, concepts, f"The folder {folder}")


def _only(lang: str, concepts: Sequence[Concept], owner: str) -> list[Concept]:
    if not concepts:
        raise InputError(f"{owner} holds no concept file.")
    if not (found := [concept for concept in concepts if concept.lang == lang]):
        languages = sorted({concept.lang for concept in concepts})
        raise InputError(f"{owner} has no list for the language {lang!r}, only {', '.join(languages)}.")
    return found


def concept_providers(concepts: Iterable[Concept]) -> dict[str, str]:
    """Return the version of each third party's package that one of `concepts` came from."""
    names = {concept.name.rpartition("/")[0] for concept in concepts}
    return {plugin.package: plugin.version for plugin in installed_plugins().plugins if plugin.name in names}
