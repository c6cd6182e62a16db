"""Name stored work by its inputs, parameters and versions. Code counts by its name: a sample verifies the rest."""

import inspect
from collections import Counter
from collections.abc import Mapping
from typing import Any

from cfcore.components import providers
from cfcore.contracts import Component
from cfcore.parameters import given
from cfcore.provenance import content_hash, environment
from cfcore.redaction.records import is_declared_secret


def key_of(*parts: object) -> str:
    """Hash data by content, components by their parameters, and models, functions and declared secrets by name."""
    return content_hash([_described(parts), environment()]).removeprefix("sha256:")


def _described(value: Any) -> Any:
    if isinstance(value, Component):
        return [_described(type(value)), _described(given(value)), providers(value)]
    if inspect.isclass(value) or inspect.isroutine(value):
        return f"{getattr(value, '__module__', '')}:{value.__qualname__}"
    if is_declared_secret(value) or callable(getattr(value, "predict", None)):
        return _described(type(value))
    if isinstance(value, Mapping):
        return {name: _described(item) for name, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(key_of, value))
    return [_described(item) for item in value] if isinstance(value, list | tuple) else value


class Subjects:
    """Keys for the objects that calls share. Two with one description, such as two models, differ by their order."""

    def __init__(self) -> None:
        self._keys: dict[int, tuple[object, str]] = {}  # Holding an object keeps its id its own.
        self._seen: Counter[str] = Counter()

    def key(self, subject: object) -> str:
        if id(subject) not in self._keys:
            self._seen[key := key_of(subject)] += 1
            self._keys[id(subject)] = subject, f"{key}-{self._seen[key]}"
        return self._keys[id(subject)][1]
