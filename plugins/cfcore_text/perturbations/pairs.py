"""Perturb both texts of a sentence pair."""

import itertools

from cfcore_text.contracts import Perturbation
from cfcore_text.perturbations.base import distinct, variants_of
from cfcore_text.perturbations.composition import compose
from cfcore_text.perturbations.variant import Variant
from cfcore_text.strings.pairs import joined_edits, split


def variants_of_pair(text: str, perturbation: Perturbation, seed: int) -> list[Variant]:
    """Perturb each text as if it were alone, and pair their variants in order. The fewer are used again."""
    if isinstance(perturbation, compose):
        return list(distinct(text, perturbation.in_turn(text, variants_of_pair, (seed << 32) + perturbation.seed)))
    if getattr(perturbation, "spans_pair", False):
        return variants_of(text, perturbation, seed)
    parts = split(text)
    made = [variants_of(part, perturbation, seed) for part in parts]
    sides = (itertools.cycle(own or [Variant.edited(part, ())]) for own, part in zip(made, parts, strict=True))
    return [_joined(text, *pair) for pair in itertools.islice(zip(*sides, strict=True), max(map(len, made)))]


def _joined(text: str, first: Variant, second: Variant) -> Variant:
    sides = enumerate((first, second) if first.groups or second.groups else ())
    groups = [(side, group) for side, each in sides for group in each.groups or range(len(each.edits))]
    named, edits = first if first.edits else second, joined_edits(text, first.edits, second.edits)
    return Variant.edited(text, edits, named.label_from, named.label_to, groups=groups)
