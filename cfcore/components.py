"""Turn names and mappings into components, and components back into mappings."""

import enum
import functools
import math
import pkgutil
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeAlias, TypeVar, cast

import numpy as np
import pydantic

import cfcore.contracts as contracts
from cfcore.contracts import Component
from cfcore.errors import CfcoreError, InputError, PluginError, summarise
from cfcore.parameters import construct, declared, given, listed
from cfcore.redaction.records import is_declared_secret, remember
from cfcore.redaction.secrets import PLACEHOLDER
from cfcore.registry import Entry, installed, noun

C = TypeVar("C", bound=Component)

#: A component as users give it: an instance, a name, or ``{"use": name, **parameters}``.
Spec: TypeAlias = C | type[C] | str | Mapping[str, Any]

CONTRACTS: Mapping[type, str] = {
    contracts.Metric: "metrics",
    contracts.Distance: "distances",
    contracts.OutlierDetector: "outlier_detectors",
    contracts.Generator: "generators",
    contracts.Perturbation: "perturbations",
    contracts.Explainer: "explainers",
    contracts.Check: "checks",
}
KIND_KEY = "x-cfcore-kind"


def resolve(contract: Callable[..., C], spec: object) -> C:
    """Return the component that `spec` stands for: see `Spec`. A name may also be ``"module:Class"``."""
    # Typed as a callable, since a type checker takes no abstract class for type[C].
    if not isinstance(contract, type) or contract not in CONTRACTS:
        raise InputError(f"resolve takes one of the contracts: {', '.join(cls.__name__ for cls in CONTRACTS)}.")
    return cast(C, _resolve(contract, spec))


def _resolve(contract: type[C], spec: object) -> C:
    kind = CONTRACTS[contract]
    if isinstance(spec, contract):
        remember(given(spec))
        return spec
    if isinstance(spec, type) and issubclass(spec, contract):
        return construct(spec, {})
    if not isinstance(spec, str | Mapping):
        raise InputError(
            f"expected a name, a mapping with 'use' or an instance of cfcore.{contract.__name__}, "
            f"but got {type(spec).__name__}."
        )
    parameters = {"use": spec} if isinstance(spec, str) else {str(key): spec[key] for key in spec}
    name = parameters.pop("use", None)
    if not isinstance(name, str):
        raise InputError(f"'use' must give the name of the {noun(kind)}; the keys here are {list(spec)}.")
    cls: type[C] = (
        _subclass(import_class(name), contract, repr(name)) if ":" in name else class_of(installed().find(kind, name))
    )
    if kind == "metrics" and "key" in parameters and "key" not in declared(cls):
        key = parameters.pop("key")
        metric = construct(cls, parameters)
        object.__setattr__(metric, "key", key)
        return metric
    return construct(cls, parameters)


def contract_of(kind: str) -> type:
    return next(contract for contract, own in CONTRACTS.items() if own == kind)


def kind_of(cls: type) -> str | None:
    """Return the kind of the contract that a class subclasses, if any."""
    return next((kind for contract, kind in CONTRACTS.items() if issubclass(cls, contract)), None)


def class_of(entry: Entry) -> type[Any]:
    """Import the class that an entry names, and require it to be of the entry's kind."""
    return _subclass(entry.load(), contract_of(entry.kind), f"{entry.full_name!r} of {entry.plugin}")


def _subclass(cls: object, contract: type, label: str) -> type[Any]:
    if not (isinstance(cls, type) and issubclass(cls, contract)):
        raise PluginError(f"{label} is not a subclass of cfcore.{contract.__name__}.")
    return cls


#: ``"module:name"``
REFERENCE = re.compile(r"[\w.]+:[\w.]+")


def import_class(reference: str) -> object:
    """Return what ``"module:name"`` names, which need not be a class."""
    try:
        return pkgutil.resolve_name(reference)
    except Exception as error:
        raise InputError(f"{reference!r} cannot be imported: {summarise(error)}") from error


def any_of(contract: type) -> pydantic.WithJsonSchema:
    """Return the annotation that lets a config's schema offer each installed component of a kind."""
    return pydantic.WithJsonSchema({KIND_KEY: CONTRACTS[contract]} if contract in CONTRACTS else {})


if TYPE_CHECKING:

    class Use(Generic[C]):
        """To a type checker: a parameter that is given as a `Spec` and read as a component."""

        def __get__(self, instance: object, owner: type) -> C: ...
        def __set__(self, instance: object, value: Spec[C]) -> None: ...

else:

    class Use:
        """``distance: Use[Distance] = named("dtw")`` declares a parameter that is itself a component."""

        def __class_getitem__(cls, contract):
            return Annotated[contract, pydantic.PlainValidator(functools.partial(resolve, contract)), any_of(contract)]


def named(name: str | None) -> Any:
    """Give the default of a `Use` parameter, in a way that type checkers accept."""
    return name


def full_name(instance: Component) -> str:
    """Return the name that `resolve` would find the component's class by."""
    cls = type(instance)
    entry = installed().identify(cls)
    return entry.full_name if entry else f"{cls.__module__}:{cls.__qualname__}"


@contextmanager
def attributed_to(instance: Component) -> Iterator[None]:
    """Note on an unexpected exception which component, of which package, it came through."""
    try:
        yield
    except Exception as error:
        # For `summarise`. In a worker, the component was unpickled and never resolved.
        vars(error).setdefault("_cfcore_secrets", []).extend(remember(given(instance)))
        if not isinstance(error, CfcoreError):
            entry = installed().identify(type(instance))
            error.add_note(f"Raised in {full_name(instance)}" + (f", of {entry.plugin}." if entry else "."))
        raise


def short_name(instance: Component) -> str:
    """Return a name fit for a score's key. It is never a built-in's name unless the component is one."""
    cls = type(instance)
    registry = installed()
    entry = registry.identify(cls)
    if entry and entry.plugin.built_in:
        return entry.name
    name = entry.name if entry else re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).strip("_").lower()
    return f"{entry.plugin.name if entry else 'custom'}_{name}" if registry.built_ins(kind_of(cls), name) else name


def to_config(value: object, *, reveal: bool = False) -> Any:
    """Return `value` as strict JSON data, with each component as the mapping that builds it again.

    An object that JSON cannot hold is recorded by its type alone, and a ``SecretStr`` by a placeholder unless
    `reveal` is set. Any other secret is kept: it is `Provenance` that redacts a record.
    """
    convert = functools.partial(to_config, reveal=reveal)
    if is_declared_secret(value):
        return convert(cast(Any, value).get_secret_value()) if reveal else PLACEHOLDER
    if isinstance(value, Component):
        config = {"use": full_name(value), **given(value)}
        if isinstance(value, contracts.Metric) and value.key is not None:
            config["key"] = value.key
        return convert(config)
    if isinstance(value, np.ndarray | np.generic):
        return convert(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): convert(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [convert(item) for item in listed(value)]
    if isinstance(value, enum.Enum | PurePath):
        return convert(value.value) if isinstance(value, enum.Enum) else str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    return f"<{type(value).__module__}.{type(value).__qualname__}>"


def remember_secrets(value: object) -> None:
    """Note the secrets and paths in `value`, and in its components at any depth."""
    remember([value, *map(given, _components_in(value))])


def providers(value: object) -> dict[str, str]:
    """Return the version of each package that provides a component in `value`, at any depth."""
    entries = (installed().identify(type(instance)) for instance in _components_in(value))
    return {entry.plugin.package: entry.plugin.version for entry in entries if entry}


def _components_in(value: object) -> Iterator[Component]:
    if isinstance(value, Component):
        yield value
        value = given(value)
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _components_in(item)
