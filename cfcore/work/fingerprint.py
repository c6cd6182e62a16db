"""Tell whether a model or a method is the one that did some saved work. In doubt, it is not."""

import contextlib
import dataclasses
import dis
import functools
import hashlib
import inspect
import itertools
import os
import pickle
import sys
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

from cfcore.components import REFERENCE, import_class
from cfcore.contracts import Component
from cfcore.errors import InputError
from cfcore.parameters import given
from cfcore.provenance import content_hash
from cfcore.registry import installed
from cfcore.work.libraries import CACHED, essence

#: Longer containers are left to pickle, which is faster.
_SHORT = 200
#: A model that names such a file may load it when it is called. Any other file could as well be its log.
_WEIGHTS = (
    *(".joblib", ".pkl", ".pickle", ".npy", ".npz", ".onnx", ".safetensors"),
    *(".pt", ".pth", ".ckpt", ".keras", ".h5", ".ftz", ".ubj", ".cbm"),
)


def fingerprint(value: object) -> str:
    """Hash an object's data and its code.

    A library counts by its version, and a plugin by its source files. A user's own code is followed name by name,
    so that adding a metric to the script or notebook that holds a method changes nothing.
    """
    try:
        return content_hash(_Walk().data(value))
    except Exception:  # It cannot be pickled, so nothing would show that it is the same next time.
        return uuid.uuid4().hex


def _release(top: str) -> object | None:
    """Return what identifies the code of a top-level package, or None if it is the user's own."""
    package = sys.modules.get(top)
    file = Path(getattr(package, "__file__", None) or "")
    if top in installed().packages() and file.name:
        sources = sorted(file.parent.rglob("*.py")) if file.stem == "__init__" else [file]
        return content_hash([source.read_text(errors="replace") for source in sources])
    is_library = top in sys.stdlib_module_names or not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return str(getattr(package, "__version__", "")) if is_library and top != "__main__" else None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class _Walk:
    """Types are tested exactly, since a subclass brings code of its own."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[int, object]] = {}
        self._releases, self._digest = functools.cache(_release), functools.cache(_digest)
        #: Where a relative path may start: here, or beside any of the user's code so far.
        self._folders = [Path()]

    def weights(self, value: object) -> list[str]:
        """Hash the files of weights that a string or a path may name."""
        if not (isinstance(value, str | Path) and str(value).endswith(_WEIGHTS)):
            return []
        paths = (folder / Path(value).expanduser() for folder in self._folders)
        return sorted(set(map(self._digest, filter(os.path.isfile, paths))))

    def _release(self, module: str | None) -> object | None:
        return self._releases(str(module).partition(".")[0])

    def data(self, value: Any) -> Any:
        if value is None or type(value) in (str, int, float, bool):
            return [value, files] if (files := self.weights(value)) else value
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
        if type(value).__module__.startswith("numba.") and hasattr(value, "py_func"):  # Its pickle has a random id.
            return self.data(value.py_func)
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
        if (release := self._release(cls.__module__)) is not None:
            return release
        members = {
            name: each
            for name, each in vars(cls).items()
            if isinstance(each, FunctionType)
            or not (name.startswith(("__", "_abc")) or inspect.ismemberdescriptor(each))
        }
        return self.data((cls.__bases__, list(members.items())))

    def _module(self, module: ModuleType) -> Any:
        if (release := self._release(module.__name__)) is not None:
            return release
        return self.data([item for item in vars(module).items() if not item[0].startswith("__")])

    def _function(self, function: FunctionType) -> Any:
        release = self._release(function.__globals__.get("__name__"))
        if release is None and (folder := Path(function.__code__.co_filename).parent) not in self._folders:
            self._folders.append(folder)
        codes = list(_nested(function.__code__))
        state = _state(codes)
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        closure = [cell.cell_contents for name, cell in cells if name not in state]
        bound = self.data((function.__defaults__, function.__kwdefaults__, closure))
        if release is not None:
            return [release, bound]
        steps = (step for code in codes for step in dis.get_instructions(code))
        names = sorted({step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")} - state)
        bodies = [[code.co_code.hex(), code.co_names, list(map(_spelt, code.co_consts))] for code in codes]
        files = [digest for code in codes for constant in code.co_consts for digest in self.weights(constant)]
        return [bodies, bound, files, self.data([function.__globals__.get(name) for name in names])]


class _Pickler(pickle.Pickler):
    """Looks into the code that an object holds, and leaves out what differs from one process to the next."""

    def __init__(self, file: Any, walk: _Walk) -> None:
        super().__init__(file, protocol=4)
        self._walk = walk

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, type | FunctionType | ModuleType | CACHED) or type(value) in (set, frozenset):
            return content_hash(self._walk.data(value))
        return content_hash([str(value), files]) if (files := self._walk.weights(value)) else essence(value)


def _is_cache(cls: type, name: str) -> bool:
    return name == "_constructor_call" or isinstance(getattr(cls, name, None), functools.cached_property)


def _referred(parameter: object) -> object:
    """Add to a parameter such as "module:name" what it names."""
    if isinstance(parameter, str) and REFERENCE.fullmatch(parameter):
        with contextlib.suppress(InputError):
            return parameter, import_class(parameter)
    return parameter


def _spelt(constant: object) -> object:
    if isinstance(constant, frozenset):
        return sorted(map(repr, constant))
    return None if isinstance(constant, CodeType) else repr(constant)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _state(codes: Iterable[CodeType]) -> set[str]:
    """Return the names that a function only counts up or appends to. They are tallies and logs, and no settings."""
    reads, writes = Counter[str](), Counter[str]()
    for step, after in itertools.pairwise(step for code in codes for step in dis.get_instructions(code)):
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            reads[step.argval] += 1
            writes[step.argval] += after.opname in ("LOAD_METHOD", "LOAD_ATTR") and after.argval == "append"
        elif step.argrepr == "+=" and after.opname in ("STORE_GLOBAL", "STORE_DEREF"):
            writes[after.argval] += 1
    return {name for name in reads if reads[name] == writes[name]}
