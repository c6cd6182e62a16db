"""Reuse stored answers only after a seeded sample of them has been computed again, and agrees."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cfcore.provenance import content_hash
from cfcore.work.checkpoints import Checkpoints, Stored
from cfcore.work.keys import Subjects, key_of

if TYPE_CHECKING:
    from cfcore.work.spreading import Call

#: One stored answer in so many is computed again.
ONE_IN = 10
BLIND_SPOT = "A sample can't see a change that affects only answers outside it"


class Stale(BaseException):
    """A stored answer is no longer given. It ends the resumed run, so no ``except Exception`` may catch it."""


def sample(count: int, at_least: int, seed: int) -> NDArray[np.intp]:
    """Pick a tenth of `count` positions, one from each of as many equal stretches."""
    size = min(count, max(at_least, -(-count // ONE_IN)))
    edges = np.arange(size + 1) * count // max(size, 1)
    return np.random.default_rng(seed).integers(edges[:-1], edges[1:], dtype=np.intp)


class Reuse:
    """One check's use of a run's checkpoints. `versions` holds what else its answers rest on, and may grow."""

    def __init__(self, checkpoints: Checkpoints, seed: int, versions: object) -> None:
        self.checkpoints, self.seed, self._versions = checkpoints, seed, versions
        self._subjects = Subjects()
        self._calls: Counter[tuple[str, int]] = Counter()
        self._found: Counter[str] = Counter()
        self._sampled: Counter[str] = Counter()

    def key(self, call: "Call[Any]") -> bytes:
        arguments = content_hash(call.arguments)
        return bytes.fromhex(key_of(self._versions, call.function, self._subjects.key(call.shared), arguments))

    def is_sampled(self, call: "Call[Any]", stored: Stored) -> bool:
        """Pick the first, and then every tenth, of the calls on one subject that one earlier run stored."""
        self._calls[group := (self._subjects.key(call.shared), stored.run)] += 1
        sampled = self._calls[group] % ONE_IN == 1
        self.count("other stored calls", 1, sampled)
        return sampled

    def count(self, what: str, found: int, sampled: int) -> None:
        self._found[what] += found
        self._sampled[what] += sampled

    def notes(self) -> list[str]:
        if not self._found:
            return ["Resumed, but no checkpoint fitted this check, so none was reused."] * self.checkpoints.resume
        amounts = (f"{count:,} {what} ({self._sampled[what]:,} sampled)" for what, count in self._found.items())
        return [
            f"Resumed, and reused {' and '.join(amounts)}. The sample was computed again, and agrees. "
            f"{BLIND_SPOT}: after a change to a model or to what it reads, don't resume."
        ]
