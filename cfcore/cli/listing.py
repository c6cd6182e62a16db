"""``cfcore plugins`` and ``cfcore describe``."""

import inspect
from argparse import Namespace

from cfcore.errors import summarise
from cfcore.registry import KINDS, Entry, installed, noun
from cfcore.report.terminal import Terminal


def plugins(arguments: Namespace) -> int:
    terminal = Terminal()
    for plugin in installed().plugins:
        origin = f"{plugin.package} {plugin.version}" + (", built in" if plugin.built_in else "")
        terminal.line(f" ({origin})", tag=plugin.name, tag_style="bold")
        if plugin.failure:
            terminal.line(summarise(plugin.failure), tag="  failed to load: ", tag_style="red")
        for kind in KINDS:
            if names := [entry.full_name for entry in plugin.entries if entry.kind == kind]:
                terminal.line(", ".join(names), tag=f"  {noun(kind)}s: ", tag_style="cyan")
    return 0


def describe(arguments: Namespace) -> int:
    entries = installed().matches(arguments.name)
    if not entries:
        raise installed().unknown(arguments.name)
    for entry in entries:
        _describe(entry, Terminal())
    return 0


def _describe(entry: Entry, terminal: Terminal) -> None:
    from cfcore.parameters import REQUIRED, declared

    origin = f"{noun(entry.kind)}, from {entry.plugin.package} {entry.plugin.version}"
    terminal.line(f" ({origin})", tag=entry.full_name, tag_style="bold")
    terminal.line()
    if entry.kind == "concepts":
        _describe_concept(entry, terminal)
        return
    if entry.kind == "demos":
        terminal.line(f"File: {entry.target}")
        return
    cls = entry.load()
    for line in inspect.cleandoc(cls.__doc__ or "It has no description.").replace("``", "`").splitlines():
        terminal.line(line)
    if parameters := declared(cls):
        terminal.line()
        rows = [
            [terminal.text(name), terminal.text("required" if default is REQUIRED else repr(default))]
            for name, default in parameters.items()
        ]
        terminal.table(["parameter", "default"], rows)


def _describe_concept(entry: Entry, terminal: Terminal) -> None:
    from cfcore.concepts.installed import in_each_language
    from cfcore.parameters import listed

    for path, concept in zip(listed(entry.target), in_each_language(entry), strict=True):
        terminal.line(concept.description, tag=f"{concept.lang}: ", tag_style="cyan")
        terminal.line(f"  Groups: {', '.join(concept.groups)}")
        terminal.line(f"  Sources: {' '.join(concept.sources) or 'none given'}")
        terminal.line(f"  Licence: {concept.licence or 'none given'}")
        terminal.line(f"  File: {path}")
