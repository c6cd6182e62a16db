"""Hash data by its content, for the record of a run and for the keys of checkpoints."""

import functools
import hashlib
import inspect
import pickle
import platform
from collections.abc import Iterator, Mapping
from importlib import metadata
from typing import Any

from cfcore.base import Component
from cfcore.components import providers
from cfcore.labels import as_array
from cfcore.parameters import parameters_of
from cfcore.redaction.parameters import is_declared_secret

_PACKAGES = ("cfcore", "numpy", "scipy", "scikit-learn", "numba", "tslearn", "stumpy", "faker", "babel", "regex")


@functools.cache
def environment() -> dict[str, str]:
    """Return the versions of Python and of the libraries that scores depend on."""
    found = ((name, next(iter(metadata.distributions(name=name)), None)) for name in _PACKAGES)
    return {"python": platform.python_version()} | {name: dist.version for name, dist in found if dist}


def content_hash(value: object) -> str:
    """Hash data by what it holds, wherever it lies in memory. An object that won't pickle counts by its repr."""
    digest = hashlib.sha256()
    for part in _contents(value):
        digest.update(len(part).to_bytes(8))
        digest.update(part)
    return f"sha256:{digest.hexdigest()}"


def _contents(value: object) -> Iterator[bytes]:
    if hasattr(value, "__array__") and not isinstance(value, type):
        array = as_array(value)
        yield f"{array.dtype.str}{array.shape}".encode()
        yield from _contents(array.tolist()) if array.dtype.hasobject else [array.tobytes()]
    elif isinstance(value, list | tuple | Mapping):
        yield f"[{len(value)}".encode()
        for item in value.items() if isinstance(value, Mapping) else value:
            yield from _contents(item)
    elif value is None or isinstance(value, str | int | float):
        yield ascii(value).encode()
    else:
        try:
            yield pickle.dumps(value, protocol=5)
        except Exception:
            yield ascii(value).encode()


def cache_key(*parts: object) -> str:
    """Return a key for stored work, from `parts` and the versions of libraries.

    Data count by content, components by their parameters, and models, functions and declared secrets by name only.
    So verify a `spot_check` of what is stored under a key before you reuse it.
    """
    return content_hash([_described(parts), environment()]).removeprefix("sha256:")


def _described(value: Any) -> Any:
    if isinstance(value, Component):
        return [_described(type(value)), _described(parameters_of(value)), providers(value)]
    if inspect.isclass(value) or inspect.isroutine(value):
        return f"{getattr(value, '__module__', '')}:{value.__qualname__}"
    if is_declared_secret(value) or callable(getattr(value, "predict", None)):
        return _described(type(value))
    if isinstance(value, Mapping):
        return {name: _described(item) for name, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(cache_key, value))
    return [_described(item) for item in value] if isinstance(value, list | tuple) else value
