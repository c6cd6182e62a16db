"""Apply perturbations in turn, and express the outcome as edits of the first text."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cfcore import component
from cfcore.toolkit import Items
from cfcore_text.contracts import Perturbation
from cfcore_text.perturbations.base import SeededPerturbation, variants_of
from cfcore_text.perturbations.specs import AnyPerturbation
from cfcore_text.perturbations.variant import Variant, linked_groups
from cfcore_text.strings.edits import Edit, apply_edits

#: `variants_of`, or its counterpart for pairs.
Perturb = Callable[[str, Perturbation, int], list[Variant]]


@component
class compose(SeededPerturbation):
    """Apply several perturbations in turn, each to the variants of the one before.

    A step that has no variant of a text passes it on as it is. Edits of several steps to the same characters become
    one edit. This perturbation is cfcore's own.

    perturbations: a list of perturbations, their names or, from Python, functions from one text to another.
    """

    perturbations: Items[AnyPerturbation]

    example_parameters = ({"perturbations": ["add_typos", "to_upper"]},)

    def require_suitable(self, texts: Sequence[str]) -> None:
        for step in self.perturbations:
            step.require_suitable(texts)

    def perturb(self, text: str, rng: np.random.Generator) -> Iterator[Variant]:
        return self.in_turn(text, variants_of, int(rng.integers(2**32)))

    def in_turn(self, text: str, perturb: Perturb, seed: int) -> Iterator[Variant]:
        def continued(done: Variant, step: int) -> Iterator[Variant]:
            if step == len(self.perturbations):
                yield done
                return
            later = perturb(done.text, self.perturbations[step], seed + step)
            for variant in (chained(done, each) for each in later) if later else [done]:
                yield from continued(variant, step + 1)

        return (variant for variant in continued(Variant.edited(text, ()), 0) if variant != text)


class _Placed(NamedTuple):
    """An edit of either step, by its span in the text between the steps."""

    start: int
    end: int
    is_second: bool
    edit: Edit
    group: Hashable


def chained(first: Variant, second: Variant) -> Variant:
    """Return `second`, which is a variant of `first`, as a variant of the source of `first`."""
    edits, groups, shift = [], [], 0
    for start, end, run in _overlapping(_placed(first, second)):
        grown = sum(len(each.edit.text) - each.edit.end + each.edit.start for each in run if not each.is_second)
        later = ((each.start - start, each.end - start, each.edit.text) for each in run if each.is_second)
        edit = Edit(start - shift, end - shift - grown, apply_edits(first[start:end], later))
        shift += grown
        if edit.text != first.source[edit.start : edit.end]:
            edits.append(edit)
            groups.append({each.group for each in run})
    label_from = first.label_from if first.edits else second.label_from
    return Variant.edited(first.source, edits, label_from, second.label_to, groups=linked_groups(groups))


def _placed(first: Variant, second: Variant) -> list[_Placed]:
    placed, shift = [], 0
    for edit, group in zip(first.edits, first.groups or range(len(first.edits)), strict=True):
        placed.append(_Placed(edit.start + shift, edit.start + shift + len(edit.text), False, edit, (1, group)))
        shift += len(edit.text) - (edit.end - edit.start)
    for edit, group in zip(second.edits, second.groups or range(len(second.edits)), strict=True):
        placed.append(_Placed(edit.start, edit.end, True, edit, (2, group)))
    return sorted(placed, key=lambda each: each[:3])


def _overlapping(placed: Sequence[_Placed]) -> Iterator[tuple[int, int, list[_Placed]]]:
    """Yield each run of overlapping edits, with its span. Edits that only touch stay apart."""
    run: list[_Placed] = []
    end = 0
    for each in placed:
        if run and each.start >= end:
            yield run[0].start, end, run
            run = []
        run.append(each)
        end = max(end, each.end)
    if run:
        yield run[0].start, end, run
