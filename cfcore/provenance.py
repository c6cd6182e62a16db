"""What a result records so that it can be reproduced."""

import dataclasses
import functools
import hashlib
import pickle
import platform
from collections.abc import Iterator, Mapping
from importlib import metadata
from typing import TYPE_CHECKING, Any

from cfcore.components import providers, remember_secrets, to_config
from cfcore.redaction.records import is_declared_secret, masked, recorded, remember
from cfcore.redaction.secrets import PLACEHOLDER

if TYPE_CHECKING:
    from cfcore.model import Model

_PACKAGES = ("cfcore", "numpy", "scipy", "scikit-learn", "numba", "tslearn", "stumpy", "faker", "babel", "regex")


@dataclasses.dataclass(frozen=True)
class Provenance:
    """How a result was made. It holds no secret and no absolute path."""

    #: The check as a config would give it: ``{"use": name, **parameters}``.
    check: dict[str, Any] = dataclasses.field(default_factory=dict)
    seed: int | None = None
    #: The version of Python, of the libraries that scores depend on, and of each plugin used.
    versions: dict[str, str] = dataclasses.field(default_factory=dict)
    #: A SHA-256 of each input's content.
    inputs: dict[str, str] = dataclasses.field(default_factory=dict)
    #: The reference of each model tested, and the SHA-256 of its file or its Hub revision; None if it has neither.
    models: dict[str, str | None] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        names = recorded(list(self.models))
        vars(self).update(check=recorded(self.check), models=dict(zip(names, self.models.values(), strict=True)))

    @classmethod
    def record(cls, check: object, seed: int, inputs: Mapping[str, object], *models: "Model | None") -> "Provenance":
        """Describe a run of `check`: a component, or a config's mapping that may hold components."""
        remember_secrets(check)
        hashes = {name: _input_hash(name, value) for name, value in inputs.items()}
        tested = dict(model.origin for model in models if model)
        return cls(to_config(check), seed, environment() | providers(check), hashes, tested)


def _input_hash(name: str, value: object) -> str:
    """A metric's own keyword may be a secret, whose hash would let anyone test a guess at it."""
    if not (isinstance(value, str | Mapping) or is_declared_secret(value)):
        return content_hash(value)
    remember({name: value})
    value = PLACEHOLDER if is_declared_secret(value) else masked({name: value})[name]
    return PLACEHOLDER if value == PLACEHOLDER else content_hash(value)


def content_hash(value: object) -> str:
    """Hash data by what it holds, wherever it lies in memory. An object that won't pickle counts by its repr."""
    digest = hashlib.sha256()
    for part in _contents(value):
        digest.update(len(part).to_bytes(8))
        digest.update(part)
    return f"sha256:{digest.hexdigest()}"


def _contents(value: object) -> Iterator[bytes]:
    if hasattr(value, "__array__") and not isinstance(value, type):
        from cfcore.model.labels import as_array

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


@functools.cache
def environment() -> dict[str, str]:
    found = ((name, next(iter(metadata.distributions(name=name)), None)) for name in _PACKAGES)
    return {"python": platform.python_version()} | {name: dist.version for name, dist in found if dist}
