"""``cfcore plugins``, ``cfcore describe`` and ``cfcore schema``."""

import inspect
import itertools
import json
import sys
from argparse import ArgumentParser, Namespace

from cfcore import Command
from cfcore.toolkit import Entry, Terminal, installed_plugins
from cfcore_authoring.diagnosis import concepts_of, entry_faults, manifest_faults, name_clashes


class Plugins(Command):
    """List the installed plugins, what they offer, and their faults."""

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
        for clash in name_clashes(installed_plugins()):
            terminal.line(clash, tag="Name clash: ", tag_style="yellow")
        return 0


class Schema(Command):
    """Print a JSON Schema of configs, for editors."""

    def run(self, arguments: Namespace) -> int:
        from cfcore_authoring.schema import config_schema

        document, left_out = config_schema(installed_plugins())
        Terminal().line_by_line(json.dumps(document, indent=2, allow_nan=False))
        for note in left_out:
            Terminal(sys.stderr).note(note)
        return 0


class Describe(Command):
    """Show what a component does, its parameters, and a config that uses it."""

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="a name from 'cfcore plugins'")

    def run(self, arguments: Namespace) -> int:
        registry = installed_plugins()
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
            origin = f"{entry.kind.noun}, from {entry.plugin.package} {entry.plugin.version}"
            terminal.line(f" ({origin})", tag=entry.full_name, tag_style="bold")
            terminal.line()
            if not (entry.kind.contract or entry.kind.name == "concepts"):
                terminal.line(f"{'File' if entry.kind.name == 'demos' else 'Defined at'}: {entry.target}")
            elif config := (_describe_class if entry.kind.contract else _describe_concept)(entry, terminal):
                terminal.line_by_line(f"\nIn a config:\n\n{config}")
        return 0


def _describe_class(entry: Entry, terminal: Terminal) -> str:
    """Print the docstring and parameters, and return a config if the kind has a place in one."""
    from cfcore.toolkit import REQUIRED, as_list, declared_parameters
    from cfcore_authoring.schema import in_words, parameter_schemas
    from cfcore_authoring.snippets import snippet

    cls = entry.load()
    terminal.line_by_line(inspect.cleandoc(cls.__doc__ or "It has no description.").replace("``", "`"))
    if parameters := declared_parameters(cls):
        schemas = parameter_schemas(cls)
        rows = [
            [name, in_words(schemas[name]), "required" if default is REQUIRED else repr(default)]
            for name, default in parameters.items()
        ]
        terminal.line()
        terminal.table(["parameter", "takes", "default"], [list(map(terminal.text, row)) for row in rows])
    blanks = {name: "..." for name, default in parameters.items() if default is REQUIRED}
    plain = {name: default for name, default in parameters.items() if isinstance(default, str | int | float)}
    example = dict(next(iter(as_list(cls.example_parameters)), {}))
    return snippet(entry.kind.name, entry.full_name, blanks | example or plain)


def _describe_concept(entry: Entry, terminal: Terminal) -> str:
    """Print each language's list in brief, and return a config."""
    from cfcore.toolkit import as_list
    from cfcore_authoring.snippets import snippet

    concepts = concepts_of(entry)
    for path, concept in zip(as_list(entry.target), concepts, strict=True):
        terminal.line(concept.description, tag=f"{concept.lang}: ", tag_style="cyan")
        terminal.line(f"  Groups: {', '.join(concept.groups)}")
        terminal.line(f"  Sources: {' '.join(concept.sources) or 'none given'}")
        terminal.line(f"  Licence: {concept.licence or 'none given'}")
        terminal.line(f"  File: {path}")
    languages = [concept.lang for concept in concepts]
    return snippet("concepts", entry.full_name, {} if "en" in languages or not languages else {"lang": languages[0]})
