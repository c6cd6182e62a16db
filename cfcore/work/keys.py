"""Name each call of a run by all that its answer depends on."""

import contextlib
from collections.abc import Iterator
from typing import Any

from cfcore.provenance import content_hash, environment
from cfcore.work.fingerprint import content_of, fingerprint
from cfcore.work.spreading import Call


class Keys:
    """An object is fingerprinted once. Each is held beside its fingerprint, which keeps its id its own."""

    def __init__(self, sources: object) -> None:
        #: Whatever else every call may depend on.
        self._sources = content_hash([sources, environment()])
        self._fingerprints: dict[int, tuple[object, str]] = {}
        self._as_loaded: dict[int, tuple[object, str | None]] = {}
        #: False once the checks run: a model that one makes then is its own business.
        self.loading = True

    def of(self, call: Call[Any]) -> bytes:
        for part in (call.function, call.shared):
            if id(part) not in self._fingerprints:
                self._fingerprints[id(part)] = part, self.as_loaded(part) or fingerprint(part)
        fixed = [self._fingerprints[id(part)][1] for part in (call.function, call.shared)]
        return bytes.fromhex(content_hash([self._sources, fixed, call.arguments]).removeprefix("sha256:"))

    def note_loaded(self, model: object, interface: object) -> None:
        """Know a model as it first came: calls may fill its caches, and a resumed run skips some of them."""
        if self.loading:
            first = self._as_loaded.get(id(model)) or (model, content_of(interface))
            self._as_loaded[id(model)], self._as_loaded[id(interface)] = first, (interface, first[1])

    def as_loaded(self, interface: object) -> str | None:
        return self._as_loaded.get(id(interface), (None, None))[1]

    @contextlib.contextmanager
    def lending(self) -> Iterator[None]:
        """Run code that may change models. Inside it, and afterwards if it did, a model is known as it is then."""
        held = [(entry, content_of(entry[0])) for entry in self._as_loaded.values()]
        loading, self.loading = self.loading, False
        self._as_loaded, self._fingerprints = {}, {}
        yield
        unchanged = (entry for entry, before in held if before and before == content_of(entry[0]))
        self._as_loaded, self._fingerprints = {id(entry[0]): entry for entry in unchanged}, {}
        self.loading = loading
