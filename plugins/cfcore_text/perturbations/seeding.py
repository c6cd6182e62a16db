"""Seed a random generator from a text, so that its variants don't depend on other texts."""

import hashlib
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence


def rng_for(text: str, *seeds: int) -> np.random.Generator:
    digest = hashlib.blake2b(f"{seeds} {text}".encode(errors="surrogatepass")).digest()
    return np.random.Generator(np.random.PCG64(_Digest(digest)))  # type: ignore[arg-type]


class _Digest(ISpawnableSeedSequence):
    """A seed sequence that uses a hash as it is. numpy's own mixing takes as long as perturbing a sentence."""

    def __init__(self, digest: bytes) -> None:
        self._digest = digest

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return np.frombuffer(self._digest, dtype, n_words).copy()

    def spawn(self, n_children: int) -> Any:
        return self._parent.spawn(n_children)

    @cached_property
    def _parent(self) -> np.random.SeedSequence:
        return np.random.SeedSequence(int.from_bytes(self._digest))
