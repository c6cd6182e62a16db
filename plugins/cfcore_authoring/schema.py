"""``cfcore schema``: a JSON Schema of configs, made from the declarations of the installed components."""

import inspect
import json
import re
import sys
import typing
from argparse import Namespace
from collections.abc import Iterable
from typing import Annotated, Any

import pydantic
from pydantic.json_schema import GenerateJsonSchema

from cfcore import Command, Provenance, to_config
from cfcore.toolkit import (
    REQUIRED,
    Entry,
    Expectation,
    Items,
    Seed,
    Terminal,
    declared_parameters,
    installed_plugins,
    takes_other_keywords,
)
from cfcore_authoring.listing import entry_faults

Schema = dict[str, Any]

# After a validator, pydantic leaves a number's limits under their Python names.
_LIMITS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
#: What `component_schema` marks a parameter with.
_KIND_KEY = "x-cfcore-kind"
_OWN_CLASS = {"type": "string", "pattern": r"^[\w.]+:[\w.]+$", "description": 'A class of your own: "module:Class".'}


class PrintSchema(Command):
    """Print a JSON Schema of configs, with which an editor can complete and check names and parameters."""

    def run(self, arguments: Namespace) -> int:
        for plugin in (plugin for plugin in installed_plugins().plugins if plugin.failure):
            Terminal(sys.stderr).note(f"Left out {plugin}, which failed to load.")
        schema: Schema = {
            "$schema": GenerateJsonSchema.schema_dialect,
            "title": "cfcore config",
            "type": "object",
            "properties": {
                "seed": _schema_of(Seed) | {"default": 0},
                "stochastic_models": _schema_of(list[str] | str)
                | {"description": "Models that are random on purpose."},
                **{name: _setting(entry.load()) for entry, names in _usable("settings") for name in names},
                "checks": {"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/checks"}},
            },
            "required": ["checks"],
            "additionalProperties": False,
            "$defs": {},
        }
        # Define each kind that a config can name, which is each that a parameter of another refers to.
        while kinds := set(re.findall(r'"#/\$defs/(\w+)"', json.dumps(schema))) - schema["$defs"].keys():
            schema["$defs"] |= {kind: {"anyOf": list(_choices(kind))} for kind in sorted(kinds)}
        Terminal().line_by_line(json.dumps(schema, indent=2, allow_nan=False))
        return 0


def _usable(kind: str) -> Iterable[tuple[Entry, list[str]]]:
    """Yield each entry that a config can use, with the names that find it. Print a note for any other."""
    registry = installed_plugins()
    for entry in registry.entries(kind):
        names = [
            name for name in dict.fromkeys([entry.full_name, entry.name]) if registry.matches(name, kind) == [entry]
        ]
        clash = f"Left out {entry.full_name!r} of {entry.plugin}, as another plugin has that name too."
        if fault := next(entry_faults(entry), None if names else clash):
            Terminal(sys.stderr).note(fault)
        else:
            yield entry, names


def _setting(function: Any) -> Schema:
    """Describe a setting by its function's first parameter, and the first line of its docstring."""
    annotation = next(iter(_type_hints(function).values()), Any)
    return _schema_of(annotation) | {"description": (inspect.getdoc(function) or "").partition("\n")[0]}


def _common_keys(kind: str) -> dict[str, Schema]:
    if kind == "metrics":
        return {"key": {"type": "string", "description": "Renames the score, or goes before each of several."}}
    if kind != "checks":
        return {}
    return {
        "name": {"type": "string", "description": "Names the result's file. The default is the value of use."},
        "expect": {
            "type": "object",
            "description": "Bounds on scores, by name.",
            "additionalProperties": _schema_of(Items[Expectation]),
        },
    }


def _choices(kind: str) -> Iterable[Schema]:
    """Yield the ways to give a component: as a table or, if it is no check and needs no parameter, by name alone."""
    common = _common_keys(kind)
    yield from [_OWN_CLASS] * (kind != "checks")
    yield {"type": "object", "properties": {"use": _OWN_CLASS, **common}, "required": ["use"]}
    for entry, names in _usable(kind):
        cls = entry.load()
        use = {"enum": names, "description": inspect.cleandoc(cls.__doc__ or "").partition("\n\n")[0]}
        required = [name for name, default in declared_parameters(cls).items() if default is REQUIRED]
        yield from [use] * (kind != "checks" and not required)
        yield {
            "title": entry.full_name,
            "type": "object",
            "properties": {"use": use, **common, **parameter_schemas(cls)},
            "required": ["use", *required],
            "additionalProperties": takes_other_keywords(cls),
        }


def parameter_schemas(cls: type) -> dict[str, Schema]:
    """Return the schema of each parameter, with its default and the docstring's line about it."""
    annotations, descriptions = _annotations(cls), parameter_descriptions(cls)
    schemas = {}
    for name, default in declared_parameters(cls).items():
        schemas[name] = _schema_of(annotations.get(name, Any))
        if default is not REQUIRED:
            schemas[name]["default"] = Provenance({name: to_config(default)}).check[name]
        if name in descriptions:
            schemas[name]["description"] = descriptions[name]
    return schemas


def _annotations(cls: type) -> dict[str, Any]:
    owner = next(base for base in cls.__mro__ if "__init__" in vars(base))
    if fields := vars(owner).get("__pydantic_fields__") or getattr(cls, "model_fields", None):
        return {name: Annotated[field.annotation, *field.metadata, None] for name, field in fields.items()}
    return _type_hints(vars(owner)["__init__"])


def _type_hints(function: Any) -> dict[str, Any]:
    try:
        return typing.get_type_hints(function, include_extras=True)
    except (NameError, TypeError):  # Nothing else requires a plugin's annotations to be valid.
        return {}


def parameter_descriptions(cls: type) -> dict[str, str]:
    """Return the description of each parameter that has one, from the nearest docstring of the class and its bases.

    A description is a line such as ``window: the largest shift.``, with any indented lines that follow it.
    """
    docstrings = "\n\n".join(inspect.cleandoc(base.__doc__ or "") for base in reversed(cls.__mro__))
    lines = re.findall(r"^(\w+(?:, \w+)*): (.*(?:\n +.*)*)", docstrings, re.MULTILINE)
    found = {name: " ".join(text.split()) for names, text in lines for name in names.split(", ")}
    return {name: found[name] for name in declared_parameters(cls) if name in found}


class _Lenient(GenerateJsonSchema):
    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Schema:
        return {}


def _schema_of(annotation: Any) -> Schema:
    """Return a schema that stands alone, but for its references to kinds of component. An opaque type allows all."""
    try:
        schema = pydantic.TypeAdapter(annotation).json_schema(schema_generator=_Lenient)
    except pydantic.PydanticUserError:
        return {}
    definitions = schema.pop("$defs", {})

    def inlined(node: Any, within: Iterable[str]) -> Any:
        if isinstance(node, list):
            return [inlined(item, within) for item in node]
        if not isinstance(node, dict):
            return node
        if _KIND_KEY in node:
            return {"$ref": f"#/$defs/{node[_KIND_KEY]}"}
        if isinstance(reference := node.get("$ref"), str):
            name = reference.rpartition("/")[2]
            return {} if name in within else inlined(definitions[name], [*within, name])
        limits = _LIMITS if node.get("type") in ("integer", "number") else {}
        return {limits.get(key, key): inlined(value, within) for key, value in node.items()}

    return dict(inlined(schema, ()))
