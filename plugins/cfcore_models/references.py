"""Load the model that a config names."""

import importlib.util
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import pydantic

from cfcore import CfcoreError, Context, InputError, Model, ModelLoader, resolve
from cfcore.toolkit import declared_parameters, describe_error, installed_plugins, suggest

_KEYWORDS = ("output", "classes", "threshold", "target_class", "batch_size", "stochastic")
_TABLE = {"type": "object", "required": ["use"], "properties": {"use": {"type": "string"}}}

#: A model in a config: a text such as ``"module:name"``, or a table with that text under ``use``. See `Context.model`.
ModelReference: TypeAlias = Annotated[
    str | dict[str, Any], pydantic.WithJsonSchema({"anyOf": [{"type": "string"}, _TABLE]})
]


def load_model(given: ModelReference, context: Context, remember_secrets: Callable[[object], object]) -> Any:
    """Return the model as its loader gives it, or as a `Model` if the config says more about it."""
    parameters: dict[str, Any] = {"use": given} if isinstance(given, str) else dict(given)
    if not isinstance(reference := parameters.pop("use", None), str):
        raise InputError(f"'use' must name the model, as in use = \"module:name\"; the keys here are {list(given)}.")
    keywords = {name: parameters.pop(name) for name in _KEYWORDS if name in parameters}
    if reference in context.stochastic_models:
        keywords["stochastic"] = True
    name, source = _loader_of(reference, context)
    own = declared_parameters(installed_plugins().find("model_loaders", name).load())
    for key in parameters.keys() - own.keys():
        raise InputError(f"{key}: no such parameter. {suggest(key, [*_KEYWORDS, *own])}")
    loader = resolve(ModelLoader, {"use": name, **parameters})
    try:
        model = loader.load(source, context.folder)
        context.models[reference] = loader.revision(source, context.folder)
    except CfcoreError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{reference!r} cannot be loaded: {describe_error(error)}") from error
    remember_secrets([model])
    return Model(model, **keywords) if keywords else model


def _loader_of(reference: str, context: Context) -> tuple[str, str]:
    """Return a loader's name and its source. A module that can be imported goes before a third party's loader."""
    registry, (prefix, colon, rest) = installed_plugins(), reference.partition(":")
    names_module = re.fullmatch(r"\w[\w.]*:[\w.]+", reference) and not prefix.endswith(".py")
    kind, top = "model_loaders", prefix.partition(".")[0]
    importable = names_module and (top in sys.modules or importlib.util.find_spec(top))
    for name in filter(None, [colon and prefix, Path(reference).suffix.lower()]):
        if registry.built_ins(kind, name) or (not importable and registry.matches(name, kind)):
            return name, rest if name == prefix else str(context.path(reference).absolute())
    if names_module:
        return "import", reference
    suffixes = (entry.name for entry in registry.entries(kind) if entry.name.startswith("."))
    raise InputError(
        f"{reference!r} is neither 'module:name' (the module without .py), a loader's name and source such as "
        f"'hf:NAME', nor a file ending in {', '.join(suffixes)}.{registry.failures(kind)}"
    )
