"""A JSON Schema of configs, for editors. It is made from the installed components' own declarations."""

import inspect
import re
import typing
from collections.abc import Iterable
from typing import Annotated, Any

import pydantic
from pydantic.json_schema import GenerateJsonSchema

from cfcore import PluginError, Provenance, to_config
from cfcore.toolkit import (
    REQUIRED,
    Entry,
    Expectation,
    Items,
    Registry,
    Seed,
    declared_parameters,
    installed_plugins,
    takes_other_keywords,
)

Schema = dict[str, Any]

# After a validator, pydantic leaves a number's limits under their Python names.
_LIMITS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
#: What `component_schema` marks a parameter with.
KIND_KEY = "x-cfcore-kind"
_NOT_IN_CONFIGS = ("commands", "model_loaders")
_OWN_CLASS = {
    "type": "string",
    "pattern": r"^[\w.]+:[\w.]+$",
    "description": 'A class of your own: "module:Class".',
}


def config_schema(registry: Registry) -> tuple[Schema, list[str]]:
    """Return the schema, and a sentence for each plugin or component that could not be loaded into it."""
    left_out = [f"Left out {plugin}, which failed to load." for plugin in registry.plugins if plugin.failure]
    definitions: dict[str, Schema] = {}
    for kind in (name for name, each in registry.kinds.items() if each.spec.contract and name not in _NOT_IN_CONFIGS):
        common = _keys_of_every(kind)
        choices: list[Schema] = [] if kind == "checks" else [_OWN_CLASS]
        choices.append({"type": "object", "properties": {"use": _OWN_CLASS, **common}, "required": ["use"]})
        for entry in registry.entries(kind):
            try:
                choices += _choices(entry, registry, common)
            except PluginError as error:
                left_out.append(str(error))
        definitions[kind] = {"anyOf": choices}
    schema = {
        "$schema": GenerateJsonSchema.schema_dialect,
        "title": "cfcore config",
        "type": "object",
        "properties": {
            "seed": schema_of(Seed) | {"default": 0},
            "stochastic_models": schema_of(list[str] | str) | {"description": "The models that are random on purpose."},
            **{entry.full_name: _setting(entry.load()) for entry in registry.entries("settings")},
            "checks": {"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/checks"}},
        },
        "required": ["checks"],
        "additionalProperties": False,
        "$defs": definitions,
    }
    return schema, left_out


def _setting(function: Any) -> Schema:
    """A setting is described by its function's first parameter, and the first line of its docstring."""
    annotation = next(iter(typing.get_type_hints(function, include_extras=True).values()), Any)
    return schema_of(annotation) | {"description": (inspect.getdoc(function) or "").partition("\n")[0]}


def _keys_of_every(kind: str) -> dict[str, Schema]:
    if kind == "metrics":
        return {"key": {"type": "string", "description": "Renames the score, or goes before each of several."}}
    if kind != "checks":
        return {}
    return {
        "name": {"type": "string", "description": "Names the result's file. The default is the value of use."},
        "expect": {
            "type": "object",
            "description": "Bounds on scores, by name.",
            "additionalProperties": schema_of(Items[Expectation]),
        },
    }


def _choices(entry: Entry, registry: Registry, common: dict[str, Schema]) -> list[Schema]:
    """A component is given as a table or, if it has no required parameter, by name alone."""
    cls = entry.load()
    names = [
        name
        for name in dict.fromkeys([entry.full_name, entry.name])
        if registry.matches(name, entry.kind.name) == [entry]
    ]
    if not names:
        raise PluginError(f"Left out {entry.full_name!r} of {entry.plugin}, as another plugin has that name too.")
    use = {"enum": names, "description": inspect.cleandoc(cls.__doc__ or "").partition("\n\n")[0]}
    required = [name for name, default in declared_parameters(cls).items() if default is REQUIRED]
    table = {
        "title": entry.full_name,
        "type": "object",
        "properties": {"use": use, **common, **parameter_schemas(cls)},
        "required": ["use", *required],
        "additionalProperties": takes_other_keywords(cls),
    }
    return [table] if required or entry.kind.name == "checks" else [use, table]


def parameter_schemas(cls: type) -> dict[str, Schema]:
    """Return the schema of each parameter, with its default and the docstring's line about it."""
    annotations, descriptions = _annotations(cls), _descriptions(cls)
    schemas = {}
    for name, default in declared_parameters(cls).items():
        schemas[name] = schema_of(annotations.get(name, Any))
        if default is not REQUIRED:
            schemas[name]["default"] = Provenance({name: to_config(default)}).check[name]
        if name in descriptions:
            schemas[name]["description"] = descriptions[name]
    return schemas


def _annotations(cls: type) -> dict[str, Any]:
    owner = next(base for base in cls.__mro__ if "__init__" in vars(base))
    if fields := vars(owner).get("__pydantic_fields__") or getattr(cls, "model_fields", None):
        return {name: Annotated[field.annotation, *field.metadata, None] for name, field in fields.items()}
    try:
        return typing.get_type_hints(vars(owner)["__init__"], include_extras=True)
    except (NameError, TypeError):  # Nothing checks the annotations of an ordinary __init__.
        return {}


def _descriptions(cls: type) -> dict[str, str]:
    """Read lines such as ``window: the largest shift.`` and their indented continuations."""
    lines = re.findall(r"^(\w+(?:, \w+)*): (.*(?:\n +.*)*)", inspect.cleandoc(cls.__doc__ or ""), re.MULTILINE)
    return {name: " ".join(text.split()) for names, text in lines for name in names.split(", ")}


class _Lenient(GenerateJsonSchema):
    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Schema:
        return {}


def schema_of(annotation: Any) -> Schema:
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
        if KIND_KEY in node:
            return {"$ref": f"#/$defs/{node[KIND_KEY]}"}
        if isinstance(reference := node.get("$ref"), str):
            name = reference.rpartition("/")[2]
            return {} if name in within else inlined(definitions[name], [*within, name])
        limits = _LIMITS if node.get("type") in ("integer", "number") else {}
        return {limits.get(key, key): inlined(value, within) for key, value in node.items()}

    return dict(inlined(schema, ()))


def in_words(schema: Schema) -> str:
    """Say briefly what a schema allows."""
    if "$ref" in schema:
        return installed_plugins().kinds[schema["$ref"].rpartition("/")[2]].noun
    if "anyOf" in schema:
        return " or ".join(dict.fromkeys(in_words(each) for each in schema["anyOf"] if each.get("type") != "null"))
    if "enum" in schema or "const" in schema:
        return " or ".join(map(repr, schema.get("enum") or [schema["const"]]))
    signs = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}
    limits = ", ".join(f"{sign} {schema[key]}" for key, sign in signs.items() if key in schema)
    words = {"string": "text", "array": "list", "object": "table", None: "any"}
    kind = schema.get("type")
    return f"{words.get(kind, kind)} {limits}".strip()
