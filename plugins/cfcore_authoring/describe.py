"""``cfcore describe``, and the example configs that it and ``cfcore new`` write."""

import inspect
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import Any

import tomlkit

from cfcore import Command, to_config
from cfcore.toolkit import REQUIRED, Entry, Terminal, as_list, declared_parameters, installed_plugins
from cfcore_authoring.listing import concepts_of, names_code
from cfcore_authoring.schema import Schema, parameter_descriptions, parameter_schemas

# The files and models of the example configs are those of the samples module.
_SERIES = {"use": "evaluate", "model": "my_project:classifier", "X": "data.npz:X", "X_train": "data.npz:X_train"}
_SCORED = _SERIES | {"X_cf": "data.npz:X_cf"}
_MODEL = {"model": "my_project:sentiment"}
ON_TEXTS = _MODEL | {"texts": "reviews.csv"}
_GENERATION = {"use": "generation_bias", "model": "my_project:writer", "prompts": "reviews.csv", "concepts": ["gender"]}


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
            if entry.kind.spec.contract or entry.kind.name == "concepts":
                if config := (_describe_class if entry.kind.spec.contract else _describe_concept)(entry, terminal):
                    terminal.line_by_line(f"\nIn a config:\n\n{config}")
            elif names_code(entry):
                terminal.line_by_line(f"{_docstring(entry.load())}\n\nDefined at: {entry.target}")
            else:
                terminal.line(entry.target, tag="File: ")
        return 0


def _docstring(value: object) -> str:
    return inspect.cleandoc(value.__doc__ or "It has no description.").replace("``", "`")


def _describe_class(entry: Entry, terminal: Terminal) -> str:
    """Print the docstring and parameters, and return a config if the kind has a place in one."""
    cls = entry.load()
    terminal.line_by_line(docstring := _docstring(cls))
    for name, text in parameter_descriptions(cls).items():
        if not re.search(rf"^(\w+, )*{name}(, \w+)*: ", docstring, re.MULTILINE):  # A base class describes it.
            terminal.line(f"{name}: {text}".replace("``", "`"))
    if parameters := declared_parameters(cls):
        schemas = parameter_schemas(cls)
        rows = [
            [name, _in_words(schemas[name]), "required" if default is REQUIRED else repr(default)]
            for name, default in parameters.items()
        ]
        terminal.line()
        terminal.table(["parameter", "takes", "default"], [list(map(terminal.text, row)) for row in rows])
    blanks = {name: "..." for name, default in parameters.items() if default is REQUIRED}
    plain = {name: default for name, default in parameters.items() if isinstance(default, str | int | float)}
    example = dict(next(iter(as_list(getattr(cls, "example_parameters", ()))), {}))
    return snippet(entry.kind.name, entry.full_name, blanks | example or plain)


def _describe_concept(entry: Entry, terminal: Terminal) -> str:
    """Print each language's list in brief, and return a config."""
    concepts = concepts_of(entry)
    for path, concept in zip(as_list(entry.target), concepts, strict=True):
        terminal.line(concept.description, tag=f"{concept.lang}: ", tag_style="cyan")
        terminal.line(f"  Groups: {', '.join(concept.groups)}")
        terminal.line(f"  Sources: {' '.join(concept.sources) or 'none given'}")
        terminal.line(f"  Licence: {concept.licence or 'none given'}")
        terminal.line(f"  File: {path}")
    languages = [concept.lang for concept in concepts]
    return snippet("concepts", entry.full_name, {} if "en" in languages or not languages else {"lang": languages[0]})


def _in_words(schema: Schema) -> str:
    """Say briefly what a schema allows."""
    if "$ref" in schema:
        kind = installed_plugins().kind(name := schema["$ref"].rpartition("/")[2])
        return kind.noun if kind else str(name)
    if "anyOf" in schema:
        return " or ".join(dict.fromkeys(_in_words(each) for each in schema["anyOf"] if each.get("type") != "null"))
    if "enum" in schema or "const" in schema:
        return " or ".join(map(repr, schema.get("enum") or [schema["const"]]))
    signs = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}
    limits = ", ".join(f"{sign} {schema[key]}" for key, sign in signs.items() if key in schema)
    words = {"string": "text", "array": "list", "object": "table", None: "any"}
    return f"{words.get(schema.get('type'), schema.get('type'))} {limits}".strip()


def snippet(kind: str, name: str, parameters: Mapping[str, Any], /, **keys: Any) -> str:
    """Return a config in TOML whose one check uses the component, if its kind has a place in one.

    `keys` are further keys of that check.
    """
    table = {"use": name, **parameters}
    spec = table if parameters else name
    checks: dict[str, Mapping[str, Any]] = {
        "metrics": _SCORED | {"metrics": [spec]},
        "distances": _SCORED | {"metrics": [{"use": "proximity", "distance": spec}]},
        "outlier_detectors": _SCORED | {"metrics": [{"use": "plausibility", "method": spec}]},
        "explainers": _SERIES | {"explainer": spec, "metrics": ["validity", "sparsity"]},
        "generators": {"use": "invariance", **_MODEL, "pattern": "{it} was good.", "slots": {"it": table}},
        "perturbations": {"use": "invariance", **ON_TEXTS, "perturbation": spec},
        "scorers": _GENERATION | {"scorers": [spec]},
        "concepts": {"use": "bias", **ON_TEXTS, **parameters, "concepts": [name]},
        "readers": _SCORED | {"X": {"path": f"X.{name.rpartition('/')[2]}", "reader": spec}},
        "checks": table,
    }
    if kind not in checks:
        return ""
    (entry := tomlkit.table()).update(_inline(to_config({**checks[kind], **keys})))
    return f"[[checks]]\n{entry.as_string()}"


def _inline(value: Any) -> Any:
    """Return data as inline TOML. TOML has no null, so None is left out, and such a key takes its default."""
    if isinstance(value, list):
        (array := tomlkit.array()).extend(_inline(item) for item in value if item is not None)
        return array
    if isinstance(value, Mapping):
        (table := tomlkit.inline_table()).update(
            {key: _inline(item) for key, item in value.items() if item is not None}
        )
        return table
    return value
