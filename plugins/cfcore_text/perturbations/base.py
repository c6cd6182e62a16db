"""Base classes of the perturbations, which seed them and drop repeated variants."""

import dataclasses
import hashlib
import itertools
import reprlib
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence

from cfcore import InputError, PluginError, component
from cfcore.toolkit import Seed, as_list, attributed_to
from cfcore_text.contracts import MAX_VARIANTS, Perturbation
from cfcore_text.perturbations.variant import EditFields, Variant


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


#: After this many proposals in a row that repeat, a text is taken to have no more variants.
PATIENCE = 200


@component
class SeededPerturbation(Perturbation):
    """A perturbation with a seed of its own, which can be called on a text.

    seed: with the text, it determines the variants. It has no effect where nothing is drawn at random.
    """

    _: dataclasses.KW_ONLY
    seed: Seed = 0

    def __call__(self, text: object) -> Iterator[Variant]:
        """Yield distinct variants of a string or an instancelib instance. One text always gives the same ones."""
        source = text if isinstance(text, str) else getattr(text, "data", None)
        if not isinstance(source, str):
            raise InputError(f"A perturbation takes one string or instance, but got {reprlib.repr(text)}.")
        return iter(variants_of(str(source), self, 0))


@component
class EditingPerturbation(SeededPerturbation):
    """A perturbation whose variants are lists of edits. A subclass's parameter `n`, if any, limits their number."""

    # A subclass may set other labels, or declare them as parameters.
    label_from = "original"
    label_to = "perturbed"
    #: True if it takes a sentence pair as one text, in order to change both of its texts alike.
    spans_pair: ClassVar[bool] = False

    @abstractmethod
    def proposals(self, text: str, rng: np.random.Generator) -> Iterable[Iterable[EditFields]]:
        """Yield the edits of one variant after another. They may repeat, and need not end."""

    def perturb(self, text: str, rng: np.random.Generator) -> Iterator[Variant]:
        found: dict[Variant, None] = {}  # A plain loop is a tenth faster here than `distinct`.
        n, repeats = getattr(self, "n", None) or MAX_VARIANTS + 1, 0
        for edits in self.proposals(text, rng):
            variant = Variant.edited(text, edits, self.label_from, self.label_to)
            repeats = repeats + 1 if variant == text or variant in found else 0
            if not repeats:
                found[variant] = None
            if len(found) == n or repeats > PATIENCE:
                break
        return iter(found)


def distinct(source: str, variants: Iterable[Variant], patience: int = MAX_VARIANTS) -> Iterator[Variant]:
    """Yield each new variant, other than `source`. Stop after more than `patience` repeats in a row."""
    seen, repeats = {source}, 0
    for variant in variants:
        repeats = repeats + 1 if variant in seen else 0
        if not repeats:
            seen.add(variant)
            yield variant
        elif repeats > patience:
            return


def variants_of(text: str, perturbation: Perturbation, seed: int) -> list[Variant]:
    """Return any perturbation's distinct variants. They depend on the text and the seeds, and on no other text."""
    cls = type(perturbation)
    own = getattr(perturbation, "seed", 0) if SeededPerturbation in cls.__mro__ else 0  # isinstance is slower.
    digest = hashlib.blake2b(f"({seed}, {own}) {text}".encode(errors="surrogatepass")).digest()
    rng = np.random.Generator(np.random.PCG64(_Digest(digest)))  # type: ignore[arg-type]
    try:
        given: Any = perturbation.perturb(text, rng)
        if cls.perturb is not EditingPerturbation.perturb:  # Those are distinct variants already.
            given = distinct(text, as_variants(text, given, _owner(perturbation)))
        variants = list(itertools.islice(given, MAX_VARIANTS + 1))
    except Exception:
        with attributed_to(perturbation):
            raise
    if len(variants) > MAX_VARIANTS:
        raise PluginError(
            f"{_owner(perturbation)} gives more than {MAX_VARIANTS:,} variants of one text. It must stop by itself."
        )
    return variants


def _owner(perturbation: Perturbation) -> str:
    return f"{type(perturbation).__name__}.perturb"


def as_variants(source: str, given: object, owner: str, *labels: Any) -> Iterator[Variant]:
    """Convert what a user's code returned to variants: None, a string, or an iterable of strings."""
    for item in () if given is None else given if isinstance(given, Iterator) else as_list(given):
        if not isinstance(item, str):
            raise PluginError(f"{owner} gave {reprlib.repr(item)} for {reprlib.repr(source)}, but must give strings.")
        if isinstance(item, Variant) and item.source == source and not labels:
            yield item
        else:
            yield Variant.of(source, item, *labels)
