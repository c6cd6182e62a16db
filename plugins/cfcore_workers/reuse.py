"""Reuse the checkpoints of an earlier run, but only after a sample of them has been computed again and agrees."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from cfcore import Call
from cfcore.toolkit import StaleCheckpoints, cache_key, content_hash
from cfcore_workers.checkpoints import Checkpoints

#: One checkpoint in so many is computed again.
_ONE_IN = 10


class Reuse:
    """One check's use of a run's checkpoints. `versions` holds what else its answers rest on, and may grow."""

    def __init__(self, store: Checkpoints, seed: int, versions: object) -> None:
        self.store, self.seed, self._versions = store, seed, versions
        self._shared: dict[int, tuple[object, str]] = {}  # Holding an object keeps its id its own.
        self._alike: Counter[str] = Counter()
        self._tasks: Counter[tuple[str, int]] = Counter()
        self._found: Counter[str] = Counter()
        self._sampled: Counter[str] = Counter()

    def begin(self, call: Call[Any]) -> tuple[Any, Callable[[Any], None]]:
        """Of the tasks on one shared object that one earlier run stored, the first and every tenth are run again."""
        if not (found := self.store.get(key := self._key(call))):
            return None, functools.partial(self.store.put, key)
        stored, run = found
        self._tasks[group := (self._shared_key(call.shared), run)] += 1
        self.count("other stored calls", 1, sampled := self._tasks[group] % _ONE_IN == 1)

        def verify(answer: Any) -> None:
            if not call.agree(stored, answer):
                raise StaleCheckpoints

        return None if sampled else stored, verify

    def unverified(self, calls: Iterable[Call[Any]]) -> dict[int, tuple[Any, int]]:
        found = (self.store.get(self._key(call)) for call in calls) if self.store.resume else ()
        return {position: each for position, each in enumerate(found) if each}

    def _key(self, call: Call[Any]) -> bytes:
        shared, arguments = self._shared_key(call.shared), content_hash(call.arguments)
        return bytes.fromhex(cache_key(self._versions, call.function, shared, arguments))

    def _shared_key(self, shared: object) -> str:
        """Two objects with one description, such as two models of one class, are told apart by their order."""
        if id(shared) not in self._shared:
            self._alike[key := cache_key(shared)] += 1
            self._shared[id(shared)] = shared, f"{key}-{self._alike[key]}"
        return self._shared[id(shared)][1]

    def count(self, what: str, found: int, sampled: int) -> None:
        self._found[what] += found
        self._sampled[what] += sampled

    def notes(self) -> list[str]:
        if not self._found:
            return ["Resumed, but no checkpoint fitted this check, so none was reused."] * self.store.resume
        amounts = (f"{count:,} {what} ({self._sampled[what]:,} sampled)" for what, count in self._found.items())
        return [
            f"Resumed, and reused {' and '.join(amounts)}. The sample was computed again, and agrees. A sample can't "
            "see a change that affects only answers outside it: after a change to a model or to what it reads, don't "
            "resume."
        ]
