"""``cfcore plugins``, ``cfcore describe`` and ``cfcore schema``."""

import inspect
import json
import sys
from argparse import Namespace

from cfcore.diagnosis import entry_faults, manifest_faults, name_clashes
from cfcore.registry import KINDS, Entry, Pack, installed, noun
from cfcore.report.terminal import Terminal


def plugins(arguments: Namespace) -> int:
    terminal = Terminal()
    for plugin in installed().plugins:
        sort = ", built in" if plugin.built_in else ", a concept pack" * isinstance(plugin, Pack)
        terminal.line(f" ({plugin.package} {plugin.version}{sort})", tag=plugin.name, tag_style="bold")
        for kind in KINDS:
            if names := [entry.full_name for entry in plugin.entries if entry.kind == kind]:
                terminal.line(", ".join(names), tag=f"  {noun(kind)}s: ", tag_style="cyan")
        loaded = () if plugin.built_in else plugin.entries
        for fault in (*manifest_faults(plugin), *(fault for entry in loaded for fault in entry_faults(entry))):
            terminal.line(fault, tag="  error: ", tag_style="red")
    for clash in name_clashes(installed()):
        terminal.line(clash, tag="Name clash: ", tag_style="yellow")
    return 0


def schema(arguments: Namespace) -> int:
    from cfcore.schema import config_schema

    document, left_out = config_schema(installed())
    Terminal().line_by_line(json.dumps(document, indent=2, allow_nan=False))
    for note in left_out:
        Terminal(sys.stderr).note(note)
    return 0


def describe(arguments: Namespace) -> int:
    registry = installed()
    entries = registry.matches(arguments.name)
    entries += [
        each for plugin in registry.third_parties(arguments.name) for each in plugin.entries if each not in entries
    ]
    if not entries:
        raise registry.unknown(arguments.name)
    terminal = Terminal()
    for entry in entries:
        if entry is not entries[0]:
            terminal.line()
        origin = f"{noun(entry.kind)}, from {entry.plugin.package} {entry.plugin.version}"
        terminal.line(f" ({origin})", tag=entry.full_name, tag_style="bold")
        terminal.line()
        if entry.kind == "demos":
            terminal.line(f"File: {entry.target}")
            continue
        config = (_describe_concept if entry.kind == "concepts" else _describe_class)(entry, terminal)
        terminal.line()
        terminal.line("In a config:", "dim")
        terminal.line()
        terminal.line_by_line(config)
    return 0


def _describe_class(entry: Entry, terminal: Terminal) -> str:
    """Print the docstring and parameters, and return a config."""
    from cfcore.components import class_of
    from cfcore.parameters import REQUIRED, declared, listed
    from cfcore.schema import in_words, parameter_schemas
    from cfcore.snippets import snippet

    cls = class_of(entry)
    terminal.line_by_line(inspect.cleandoc(cls.__doc__ or "It has no description.").replace("``", "`"))
    if parameters := declared(cls):
        schemas = parameter_schemas(cls)
        rows = [
            [name, in_words(schemas[name]), "required" if default is REQUIRED else repr(default)]
            for name, default in parameters.items()
        ]
        terminal.line()
        terminal.table(["parameter", "takes", "default"], [list(map(terminal.text, row)) for row in rows])
    blanks = {name: "..." for name, default in parameters.items() if default is REQUIRED}
    plain = {name: default for name, default in parameters.items() if isinstance(default, str | int | float)}
    example = dict(next(iter(listed(cls.example_parameters)), {}))
    return snippet(entry.kind, entry.full_name, blanks | example or plain)


def _describe_concept(entry: Entry, terminal: Terminal) -> str:
    """Print each language's list in brief, and return a config."""
    from cfcore.concepts.installed import in_each_language
    from cfcore.parameters import listed
    from cfcore.snippets import snippet

    concepts = in_each_language(entry)
    for path, concept in zip(listed(entry.target), concepts, strict=True):
        terminal.line(concept.description, tag=f"{concept.lang}: ", tag_style="cyan")
        terminal.line(f"  Groups: {', '.join(concept.groups)}")
        terminal.line(f"  Sources: {' '.join(concept.sources) or 'none given'}")
        terminal.line(f"  Licence: {concept.licence or 'none given'}")
        terminal.line(f"  File: {path}")
    languages = [concept.lang for concept in concepts]
    return snippet("concepts", entry.full_name, {} if "en" in languages or not languages else {"lang": languages[0]})
