"""``cfcore plugins``, and the faults of installed plugins that can be found without running their components."""

import itertools
import os
import re
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cfcore import Command, Concept, InputError, PluginError
from cfcore.toolkit import (
    Entry,
    Plugin,
    Terminal,
    as_list,
    describe_error,
    import_object,
    installed_plugins,
    read_config,
)


class Plugins(Command):
    """List the installed plugins and what they offer. Show which entries cannot be loaded, and which names clash."""

    def run(self, arguments: Namespace) -> int:
        terminal = Terminal()
        for plugin in installed_plugins().plugins:
            sort = ", built in" if plugin.built_in else ", a concept pack" * bool(plugin.pack_of)
            terminal.line(f" ({plugin.package} {plugin.version}{sort})", tag=plugin.name, tag_style="bold")
            for noun, entries in itertools.groupby(plugin.entries, lambda entry: entry.kind.noun):
                terminal.line(", ".join(entry.full_name for entry in entries), tag=f"  {noun}s: ", tag_style="cyan")
            loaded = () if plugin.built_in else plugin.entries
            for fault in (*manifest_faults(plugin), *(fault for entry in loaded for fault in entry_faults(entry))):
                terminal.line(fault, tag="  error: ", tag_style="red")
        for clash in _name_clashes():
            terminal.line(clash, tag="Name clash: ", tag_style="yellow")
        return 0


def manifest_faults(plugin: Plugin) -> Iterator[str]:
    """Say why a plugin offers less than its author meant it to."""
    if plugin.failure:
        yield f"failed to load: {describe_error(plugin.failure)}"
        return
    manifest = None if plugin.pack_of else plugin.entry_point.load()
    for name in (name for name in dir(manifest) if name.startswith("cfcore_")):
        if callable(hook := getattr(manifest, name)) and not hasattr(hook, "cfcore_impl"):
            yield f"{name} lacks @hookimpl, so it is never called."
    if not plugin.entries:
        yield "it offers nothing."


def concepts_of(entry: Entry) -> list[Concept]:
    """Load the file of each language that a concept has."""
    try:
        return list(map(Concept.load, as_list(entry.target)))
    except InputError as error:
        raise PluginError(f"The concept {entry.full_name!r} of {entry.plugin} cannot be loaded: {error}") from error


def names_code(entry: Entry) -> bool:
    """Say whether an entry names something to import. A third party's kind may map its names to any text."""
    if entry.kind.spec.contract or entry.kind.name in ("settings", "backends", "hookspecs"):
        return True
    return isinstance(entry.target, type) or bool(re.fullmatch(r"[\w.]+:[\w.]+", str(entry.target)))


def entry_faults(entry: Entry) -> Iterator[str]:
    """Load what an entry names, and say what goes wrong."""
    what = f"The {entry.kind.noun} {entry.full_name!r} of {entry.plugin}"
    try:
        if entry.kind.name == "concepts":
            concepts_of(entry)
        elif entry.kind.name == "demos":
            read_config(Path(entry.target))
        elif entry.kind.name == "readers" and entry.name != entry.name.lower().strip("."):
            yield f"{what} matches no file. Name it by its suffix, in lower case and without the dot."
        elif not names_code(entry):
            paths = (path for path in as_list(entry.target) if isinstance(path, os.PathLike))
            yield from (f"{what} names {path}, which does not exist." for path in paths if not Path(path).exists())
        elif not callable(loaded := entry.load()) and entry.kind.name == "settings":
            yield f"{what} is not a function."
        elif entry.kind.name == "hookspecs":
            specs = [each for each in vars(loaded).values() if hasattr(each, "cfcore_spec")]
            for reference in filter(None, (each for spec in specs for each in (spec.contract, spec.packs))):
                import_object(reference)
            if not specs:
                yield f"{what} has no function that is marked with @hookspec()."
    except Exception as error:
        yield str(error) if isinstance(error, PluginError) else f"{what} cannot be loaded: {describe_error(error)}"


def _name_clashes() -> Iterator[str]:
    """Describe each name that several plugins offer, and what to do about it."""
    rivals: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in installed_plugins().entries():
        if entry.kind.name not in ("demos", "hookspecs"):  # Nothing is looked up by their names.
            rivals[entry.kind.name, entry.name].append(entry)
    for (kind, name), entries in rivals.items():
        if kind == "concepts" and len(entries) > 1:
            entries = _in_one_language(entries)
        if len(entries) < 2:
            continue
        full_names = [entry.full_name for entry in entries if not entry.plugin.built_in]
        built_in = entries[0].plugin.built_in
        if len(set(full_names)) < len(full_names):
            remedy = "Their full names are alike too: uninstall one."
        elif built_in and kind in ("grammars", "backends"):
            remedy = "cfcore uses the built-in."
        elif kind == "grammars":  # Each serves the concepts of its own plugin.
            continue
        else:
            choices = " or ".join(repr(each + ":SOURCE" * (kind == "model_loaders")) for each in full_names)
            remedy = f"The plain name {'means the built-in' if built_in else 'is ambiguous'}: write {choices}"
            remedy += " as the file's 'reader'." if kind == "readers" else "."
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
