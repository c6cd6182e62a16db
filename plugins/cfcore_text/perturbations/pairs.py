"""Perturb both texts of a sentence pair."""

import itertools

from cfcore_text.contracts import Perturbation
from cfcore_text.perturbations.base import variants_of
from cfcore_text.perturbations.replacing import replace_words
from cfcore_text.perturbations.variant import Variant
from cfcore_text.strings.pairs import joined_edits, split


def variants_of_pair(text: str, perturbation: Perturbation, seed: int) -> list[Variant]:
    """Perturb each text as if it were alone, and pair their variants in order. The fewer are used again."""
    if isinstance(perturbation, replace_words):  # It must pick the same replacement in both.
        return variants_of(text, perturbation, seed)
    parts = split(text)
    made = [variants_of(part, perturbation, seed) for part in parts]
    sides = (itertools.cycle(own or [Variant.edited(part, ())]) for own, part in zip(made, parts, strict=True))
    pairs = itertools.islice(zip(*sides, strict=True), max(map(len, made)))
    return [Variant.edited(text, joined_edits(text, first.edits, second.edits)) for first, second in pairs]
