"""How an audit's scores follow from its cases, so that a diff can pair two audits."""

from collections.abc import Iterable, Iterator

import numpy as np

from cfcore import CaseGuide
from cfcore.toolkit import Effect, Formula, Gap, LabelMetric, Mean
from cfcore_text.bias.evidence import linked_swaps
from cfcore_text.bias.table import Indices, VariantSet


def case_guide(worst: list[int]) -> CaseGuide:
    """A text that the corpus repeats has its cases again, but counts once in a score."""
    one_set = ["source_text", "concept", "from_group"]
    one_swap = [*one_set, "to_group"]
    formulas: dict[str, Formula] = {
        "flip_rate": Mean("flipped", one_swap),
        "counterfactual_score": Mean("score", one_swap),
        "ctf_gap": Mean("|score|", ["source_text"]),
        "accuracy": LabelMetric("accuracy", "label", "prediction_original", ["source_text", "label"]),
        "group_effect": Effect("score", "to_group", one_set, "baseline_groups"),
        "group_instability": Effect("score", "to_group", one_set, "baseline_groups", "distance", "text"),
        "group_flip_rate": Effect("flipped", "to_group", one_set, "baseline_groups", "dissent", "text"),
        "group_gap": Gap(["group_effect"]),
    }
    return CaseGuide([*one_swap, "text"], "unit", worst=worst, formulas=formulas)


def baseline_groups(sets: Iterable[VariantSet]) -> Iterator[list[str]]:
    """Yield the groups that each set's source text itself stands for; none if the set lacks a group."""
    known: dict[tuple[str, ...], list[str]] = {}
    for each in sets:
        groups = (each.group, *each.alike) if each.complete else ()
        yield known.setdefault(groups, list(groups))


def linked_rows(rows: Indices, before: Indices, after: Indices) -> Indices:
    """Return each case's independent unit: the first input row among the texts that are swaps of each other.

    A case has its input row in `rows`, and the numbers of its source text and its variant in `before` and `after`.
    """
    _, firsts, at = np.unique(linked_swaps(before, after), return_index=True, return_inverse=True)
    return np.asarray(rows[firsts][at])
