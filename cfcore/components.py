"""Turn names and mappings into components, and components back into mappings."""

import enum
import functools
import math
import pkgutil
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeAlias, TypeVar, cast

import numpy as np
import pydantic

from cfcore.base import Component
from cfcore.errors import CfcoreError, InputError, PluginError
from cfcore.parameters import as_list, construct, declared_parameters, parameters_of
from cfcore.redaction.parameters import is_declared_secret, remember
from cfcore.redaction.secrets import PLACEHOLDER
from cfcore.registry import installed_plugins
from cfcore.wording import describe_error

C = TypeVar("C", bound=Component)

#: A component as users give it: an instance, a name, or ``{"use": name, **parameters}``.
Spec: TypeAlias = C | type[C] | str | Mapping[str, Any]

_versions = ContextVar[dict[str, str] | None]("cfcore_versions", default=None)


def resolve(contract: Callable[..., C], spec: object) -> C:
    """Return the component of a `contract` that a `Spec` stands for. A name may also be ``"module:Class"``."""
    # Typed as a callable, since a type checker takes no abstract class for type[C].
    registry = installed_plugins()
    if not (isinstance(contract, type) and (kind := registry.kind_of(contract)) and kind.contract is contract):
        names = (each.spec.contract.partition(":")[2] for each in registry.kinds.values() if each.spec.contract)
        raise InputError(f"resolve takes one of the contracts: {', '.join(names)}.")
    if isinstance(spec, contract):
        remember(parameters_of(spec))
        return cast(C, spec)
    if isinstance(spec, type) and issubclass(spec, contract):
        return cast(C, construct(spec, {}))
    if not isinstance(spec, str | Mapping):
        raise InputError(
            f"expected a name, a mapping with 'use' or an instance of cfcore.{contract.__name__}, "
            f"but got {type(spec).__name__}."
        )
    parameters = {"use": spec} if isinstance(spec, str) else {str(key): spec[key] for key in spec}
    if not isinstance(name := parameters.pop("use", None), str):
        raise InputError(f"'use' must give the name of the {kind.noun}; the keys here are {list(spec)}.")
    cls: Any = import_object(name) if ":" in name else registry.find(kind.name, name).load()
    if contract not in getattr(cls, "__mro__", ()):
        raise PluginError(f"{name!r} is not a subclass of cfcore.{contract.__name__}.")
    common = {
        key: parameters.pop(key) for key in cls.common_keys if key in parameters.keys() - declared_parameters(cls)
    }
    vars(instance := construct(cls, parameters)).update(common)
    if (versions := _versions.get()) is not None:
        versions.update(providers(instance))
    return cast(C, instance)


@contextmanager
def recording_providers(versions: dict[str, str]) -> Iterator[None]:
    """Add to `versions` the package of each component that is picked by name inside, such as a file's reader."""
    token = _versions.set(versions)
    try:
        yield
    finally:
        _versions.reset(token)


def import_object(reference: str) -> object:
    """Return what ``"module:name"`` names, which need not be a class."""
    try:
        return pkgutil.resolve_name(reference)
    except Exception as error:
        raise InputError(f"{reference!r} cannot be imported: {describe_error(error)}") from error


def component_schema(contract: type) -> pydantic.WithJsonSchema:
    """Return the annotation that lets a config's JSON Schema offer each installed component of a contract."""
    kind = installed_plugins().kind_of(contract)
    return pydantic.WithJsonSchema({"x-cfcore-kind": kind.name} if kind else {})


if TYPE_CHECKING:

    class Use(Generic[C]):
        """To a type checker: a parameter that is given as a `Spec` and read as a component."""

        def __get__(self, instance: object, owner: type) -> C: ...
        def __set__(self, instance: object, value: Spec[C]) -> None: ...

else:

    class Use:
        """``distance: Use[Distance] = named("dtw")`` declares a parameter that is itself a component."""

        def __class_getitem__(cls, contract):
            return Annotated[
                contract, pydantic.PlainValidator(functools.partial(resolve, contract)), component_schema(contract)
            ]


def named(name: str | None) -> Any:
    """Give the default of a `Use` parameter, in a way that type checkers accept."""
    return name


def full_name(instance: Component) -> str:
    """Return the name that `resolve` would find the component's class by."""
    cls = type(instance)
    entry = installed_plugins().identify(cls)
    return entry.full_name if entry else f"{cls.__module__}:{cls.__qualname__}"


@contextmanager
def attributed_to(instance: Component) -> Iterator[None]:
    """Add a note to any unexpected exception raised inside, which names the component and its package."""
    try:
        yield
    except Exception as error:
        # For `describe_error`. In a worker, the component was unpickled and never resolved.
        vars(error).setdefault("_cfcore_secrets", []).extend(remember(parameters_of(instance)))
        if not isinstance(error, CfcoreError):
            entry = installed_plugins().identify(type(instance))
            error.add_note(f"Raised in {full_name(instance)}" + (f", of {entry.plugin}." if entry else "."))
        raise


def short_name(instance: Component) -> str:
    """Return a name fit for a score's key. It is never a built-in's name unless the component is one."""
    cls = type(instance)
    registry = installed_plugins()
    entry = registry.identify(cls)
    if entry and entry.plugin.built_in:
        return entry.name
    name = entry.name if entry else re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).strip("_").lower()
    is_taken = (kind := registry.kind_of(cls)) and registry.built_ins(kind.name, name)
    return f"{entry.plugin.name if entry else 'custom'}_{name}" if is_taken else name


def to_config(value: object, *, reveal: bool = False) -> Any:
    """Return `value` as strict JSON data, with each component as the mapping that builds it again.

    An object that JSON cannot hold is recorded by its type alone, and a ``SecretStr`` by a placeholder unless
    `reveal` is set. Any other secret is kept: it is `Provenance` that redacts a record.
    """
    convert = functools.partial(to_config, reveal=reveal)
    if is_declared_secret(value):
        return convert(cast(Any, value).get_secret_value()) if reveal else PLACEHOLDER
    if isinstance(value, Component):
        common = {key: each for key in value.common_keys if (each := getattr(value, key)) is not None}
        return convert({"use": full_name(value), **parameters_of(value), **common})
    if isinstance(value, np.ndarray | np.generic):
        return convert(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): convert(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [convert(item) for item in as_list(value)]
    if isinstance(value, enum.Enum | PurePath):
        return convert(value.value) if isinstance(value, enum.Enum) else str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    return f"<{type(value).__module__}.{type(value).__qualname__}>"


def remember_secrets(value: object) -> None:
    """Note the secrets and paths in `value`, and in its components at any depth."""
    remember([value, *map(parameters_of, _components_in(value))])


def providers(value: object) -> dict[str, str]:
    """Return the version of each package that provides a component in `value`, at any depth."""
    entries = (installed_plugins().identify(type(instance)) for instance in _components_in(value))
    return {entry.plugin.package: entry.plugin.version for entry in entries if entry}


def _components_in(value: object) -> Iterator[Component]:
    if isinstance(value, Component):
        yield value
        value = parameters_of(value)
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _components_in(item)
