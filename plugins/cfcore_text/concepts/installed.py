"""Find concepts by name, file or folder. A plugin's concept has a file for each language."""

import functools
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path

from cfcore import Context, InputError, PluginError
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
    """Load concept files. One that is faulty is skipped if it is in another language than `needed`."""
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


_built_ins_read_once = functools.lru_cache(built_in_concepts)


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


def reference_to(concept: Concept) -> str:
    """Return the name that finds a concept again, or a blank if only its own file would."""
    name, lang = concept.name, concept.lang
    found = (
        _in(lang, installed_plugins().matches(name, "concepts")) if "/" in name else _built_ins_read_once(lang, name)
    )
    return name if concept in found else f"<fill in: the .toml file of the concept {name}>"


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


def select_concepts(
    references: Iterable[object], lang: str, context: Context, registered: Mapping[str, Concept] = {}
) -> list[Concept]:
    """Return the concepts that names, files and folders refer to. Without any, return the default ones."""
    found = [each for reference in references for each in _referred_to(reference, lang, context, registered)]
    if not found:
        # Installing a pack must not change an audit, so packs count only in a language that has no built-ins.
        offered = built_in_concepts(lang) or _in(lang, installed_plugins().entries("concepts"))
        if not (found := list({**{concept.name: concept for concept in offered}, **registered}.values())):
            raise InputError(f"There are no concepts for the language {lang!r}. Register one, or install a pack.")
    concepts = [concept for at, concept in enumerate(found) if concept not in found[:at]]
    for name, count in Counter(concept.name for concept in concepts).items():
        if count > 1:
            raise InputError(f"{count} different concepts are named {name!r}. Give each a name of its own.")
    return concepts


def _referred_to(reference: object, lang: str, context: Context, registered: Mapping[str, Concept]) -> list[Concept]:
    if isinstance(reference, str) and reference in registered:
        return [registered[reference]]
    if isinstance(reference, str | PathLike):
        path = context.folder / Path(reference).expanduser()
        if isinstance(reference, str) and _is_name(reference, path):
            return find_concepts(reference, lang, registered)
        if path.is_dir():
            return folder_concepts(path, lang)
        reference = Concept.load(context.path(fspath(reference)))
    if not isinstance(reference, Concept):
        raise InputError(f"A concept is given as a name, a .toml file, a folder or a Concept, not as {reference!r}.")
    if reference.lang != lang:
        raise InputError(f"The concept {reference.name!r} is in {reference.lang!r}, but lang is {lang!r}.")
    return [reference]


def notes_on_unused(used: Collection[str], lang: str) -> Iterator[str]:
    """Name the installed concepts and packs that an audit leaves out, given the names of those that it uses."""
    registry = installed_plugins()
    if not built_in_concepts(lang, "control"):  # Each built-in language has this one.
        for plugin in (plugin for plugin in registry.plugins if plugin.failure):
            yield f"Any concepts or grammars of {plugin} are left out, as it failed to load."
    elif unused := [entry.name for entry in registry.built_ins("concepts") if entry.name not in used]:
        yield f"Built-in concepts that were not audited: {', '.join(unused)}."
    providers = {name.rpartition("/")[0] for name in used}
    if packs := [each.name for each in registry.plugins if each.pack_of and each.name not in providers]:
        yield f"Installed packs that were not used: {', '.join(packs)}. A pack counts when concepts names it."


def _is_name(reference: str, path: Path) -> bool:
    """The names of built-ins and plugins come before folders that happen to have them."""
    if reference.lower().endswith((".toml", "/")) or reference.startswith((".", "~")) or Path(reference).is_absolute():
        return False
    registry = installed_plugins()
    taken = registry.built_ins("concepts", reference) or registry.third_parties(reference.partition("/")[0])
    return bool(taken) or not (reference and path.is_dir() and pack_files(path))
