"""Find what is wrong with installed plugins, short of running their components."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cfcore import CfcoreError, Concept, InputError, PluginError
from cfcore.toolkit import Entry, Plugin, Registry, as_list, describe_error, read_config


def manifest_faults(plugin: Plugin) -> Iterator[str]:
    """Say why a plugin offers less than its author meant it to."""
    if plugin.failure:
        yield f"failed to load: {describe_error(plugin.failure)}"
        return
    manifest = None if plugin.pack_of else plugin.entry_point.load()
    for name in dir(manifest):
        if (
            name.startswith("cfcore_")
            and callable(hook := getattr(manifest, name))
            and not hasattr(hook, "cfcore_impl")
        ):
            yield f"{name} lacks @hookimpl, so it is never called."
    if not plugin.entries:
        yield "it offers nothing."


def concepts_of(entry: Entry) -> list[Concept]:
    """Load the file of each language that a concept has."""
    try:
        return list(map(Concept.load, as_list(entry.target)))
    except InputError as error:
        raise PluginError(f"The concept {entry.full_name!r} of {entry.plugin} cannot be loaded: {error}") from error


def entry_faults(entry: Entry) -> Iterator[str]:
    """Load what an entry names, and say what stops that."""
    try:
        if entry.kind.name == "concepts":
            concepts_of(entry)
        elif entry.kind.name == "demos":
            read_config(Path(entry.target))
        elif entry.kind.contract:
            entry.load()
    except CfcoreError as error:
        yield str(error)


def name_clashes(registry: Registry) -> Iterator[str]:
    """Describe each name that several plugins offer, and what to write instead."""
    rivals: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in registry.entries():
        rivals[entry.kind.name, entry.name].append(entry)
    for (kind, name), entries in rivals.items():
        if kind == "concepts" and len(entries) > 1:
            entries = _in_one_language(entries)
        if len(entries) < 2 or kind == "demos":
            continue
        full_names = [entry.full_name for entry in entries if not entry.plugin.built_in]
        if len(set(full_names)) < len(full_names):
            remedy = "Their full names are alike too: uninstall one."
        else:
            meaning = "means the built-in" if entries[0].plugin.built_in else "is ambiguous"
            remedy = f"The plain name {meaning}: write {' or '.join(map(repr, full_names))}."
        plugins = " and ".join(str(entry.plugin) for entry in entries)
        yield f"The {entries[0].kind.noun} {name!r} comes from {plugins}. {remedy}"


def _in_one_language(entries: list[Entry]) -> list[Entry]:
    """Concepts of one name clash only where they share a language."""
    working = [entry for entry in entries if not any(entry_faults(entry))]
    languages = [{concept.lang for concept in concepts_of(entry)} for entry in working]
    return [
        entry
        for entry, own in zip(working, languages, strict=True)
        if sum(not own.isdisjoint(other) for other in languages) > 1
    ]
