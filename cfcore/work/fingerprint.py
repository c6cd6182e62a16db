"""Tell whether a model or a method is the one that did some saved work. In doubt, it is not."""

import contextlib
import dataclasses
import functools
import hashlib
import inspect
import pickle
import uuid
from types import FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

import cfcore.work.bytecode as bytecode
from cfcore.components import REFERENCE, import_class
from cfcore.contracts import Component
from cfcore.errors import InputError
from cfcore.parameters import given
from cfcore.provenance import content_hash
from cfcore.work.dependencies import Dependencies
from cfcore.work.libraries import CACHED, essence

#: Longer containers are left to pickle, which is faster.
_SHORT = 200


def fingerprint(value: object) -> str:
    """Return `content_of`; or if there is none, something that matches nothing."""
    return content_of(value) or uuid.uuid4().hex


def content_of(value: object) -> str | None:
    """Hash an object's data and its code, or return None if it cannot be pickled.

    A library or a plugin counts by its files. A user's own code is followed name by name, so that adding a metric
    to the script or notebook that holds a method changes nothing.
    """
    try:
        return content_hash(_Walk().data(value))
    except Exception:
        return None


class _Walk:
    """Types are tested exactly, since a subclass brings code of its own."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[int, object]] = {}
        self.files = Dependencies()

    def data(self, value: Any) -> Any:
        if value is None or type(value) in (str, int, float, bool):
            return [value, files] if (files := self.files.weights(value)) else value
        if type(value) in (set, frozenset) or (type(value) is tuple and len(value) <= _SHORT):
            return [self.data(item) for item in (value if type(value) is tuple else sorted(value, key=repr))]
        if id(value) in self._seen:
            return self._seen[id(value)][0]
        self._seen[id(value)] = len(self._seen), value
        return self._parts(value)

    def _parts(self, value: Any) -> Any:
        if type(value) is MappingProxyType or (type(value) in (dict, list) and len(value) <= _SHORT):
            return [self.data(item) for item in (value if type(value) is list else value.items())]
        if isinstance(value, Component):
            state = {name: each for name, each in vars(value).items() if not _is_cache(type(value), name)}
            return self.data((type(value), state, [_referred(each) for each in given(value).values()]))
        if inspect.ismethod(value):
            return self.data((value.__func__, value.__self__))
        if isinstance(value, property | functools.cached_property | staticmethod | classmethod | CACHED):
            return self.data(tuple(getattr(value, name, None) for name in ("fget", "func", "__wrapped__")))
        if isinstance(value, ModuleType):
            return [value.__name__, self._module(value)]
        if isinstance(value, type):
            return [value.__qualname__, self._class(value)]
        if isinstance(value, FunctionType):
            return [value.__qualname__, self._function(value), self.data(vars(value))]
        if dataclasses.is_dataclass(value) and hasattr(value, "__dict__"):
            return self.data((type(value), vars(value)))
        digest = hashlib.sha256()
        _Pickler(SimpleNamespace(write=digest.update), self).dump(value)
        return digest.hexdigest()

    def _class(self, cls: type) -> Any:
        if (release := self.files.release(cls.__module__)) is not None:
            return release
        members = {
            name: each
            for name, each in vars(cls).items()
            if isinstance(each, FunctionType)
            or not (name.startswith(("__", "_abc")) or inspect.ismemberdescriptor(each))
        }
        return self.data((cls.__bases__, list(members.items())))

    def _module(self, module: ModuleType) -> Any:
        if (release := self.files.release(module.__name__)) is not None:
            return release
        return self.data([item for item in vars(module).items() if not item[0].startswith("__")])

    def _function(self, function: FunctionType) -> Any:
        code, module = function.__code__, str(function.__globals__.get("__name__"))
        release, tallies = self.files.release(module), bytecode.tallies(code)
        # First, since the values below may name files beside this code.
        needs = None if release is not None else self.files.of(code, module)
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        closure = [cell.cell_contents for name, cell in cells if name not in tallies]
        bound = self.data((function.__defaults__, function.__kwdefaults__, closure))
        if release is not None:
            return [release, bound]
        names = sorted(bytecode.global_names(code) - tallies)
        return [bytecode.body(code), bound, needs, self.data([function.__globals__.get(name) for name in names])]


class _Pickler(pickle.Pickler):
    """Looks into the code that an object holds, and leaves out what differs from one process to the next."""

    def __init__(self, file: Any, walk: _Walk) -> None:
        super().__init__(file, protocol=4)
        self._walk = walk

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, type | FunctionType | ModuleType | CACHED) or type(value) in (set, frozenset):
            return content_hash(self._walk.data(value))
        return content_hash([str(value), files]) if (files := self._walk.files.weights(value)) else essence(value)


def _is_cache(cls: type, name: str) -> bool:
    return name == "_constructor_call" or isinstance(getattr(cls, name, None), functools.cached_property)


def _referred(parameter: object) -> object:
    """Add to a parameter such as "module:name" what it names."""
    if isinstance(parameter, str) and REFERENCE.fullmatch(parameter):
        with contextlib.suppress(InputError):
            return parameter, import_class(parameter)
    return parameter
