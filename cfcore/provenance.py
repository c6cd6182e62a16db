"""What a result records so that it can be reproduced."""

import dataclasses
import functools
import hashlib
import platform
from collections.abc import Mapping
from importlib import metadata
from typing import Any

import numpy as np

from cfcore.components import providers, to_config

_NUMERIC_PACKAGES = ("cfcore", "numpy", "scipy", "scikit-learn", "numba", "tslearn", "stumpy")


@dataclasses.dataclass(frozen=True)
class Provenance:
    """How a result was made."""

    #: The check as a config would give it: ``{"use": name, **parameters}``.
    check: dict[str, Any] = dataclasses.field(default_factory=dict)
    seed: int | None = None
    #: The version of Python, of the numeric libraries and of each plugin used.
    versions: dict[str, str] = dataclasses.field(default_factory=dict)
    #: A SHA-256 of each input's content.
    inputs: dict[str, str] = dataclasses.field(default_factory=dict)

    @classmethod
    def record(cls, check: object, seed: int, inputs: Mapping[str, object]) -> "Provenance":
        """Describe a run of `check`: a component, or a config's mapping that may hold components."""
        hashes = {name: content_hash(value) for name, value in inputs.items()}
        return cls(to_config(check), seed, _environment() | providers(check), hashes)


def content_hash(value: object) -> str:
    """Hash an array or plain data by what it holds, wherever it lies in memory."""
    digest = hashlib.sha256()
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        digest.update(f"{value.dtype.str}{value.shape}".encode())
        digest.update(value.tobytes())
    else:
        digest.update(ascii(to_config(value)).encode())
    return f"sha256:{digest.hexdigest()}"


@functools.cache
def _environment() -> dict[str, str]:
    found = ((name, next(iter(metadata.distributions(name=name)), None)) for name in _NUMERIC_PACKAGES)
    return {"python": platform.python_version()} | {name: dist.version for name, dist in found if dist}
