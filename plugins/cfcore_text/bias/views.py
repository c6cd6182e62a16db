"""The figures of an audit, and the formulas by which a diff pairs two audits."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cfcore import CaseGuide, Distributions, Estimate, Intervals, Score, Spread, TextDiffs
from cfcore.toolkit import Effect, Formula, Gap, LabelMetric, Mean, View, extremes, worst_rows
from cfcore_text.bias.evidence import linked_swaps
from cfcore_text.bias.scores import effects_by_concept
from cfcore_text.bias.table import Indices, VariantSet
from cfcore_text.checks.views import DIFFS, text_diff
from cfcore_text.perturbations.variant import changed_words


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


_LEAST_REACH = 0.05
_GROUPS, _CONTROL_GROUPS, _KEYWORDS = 20, 4, 12


def describe(
    scores: Sequence[Score], cases: Mapping[str, Any], p: str, controls: Collection[str]
) -> tuple[list[View], CaseGuide]:
    """The worst swaps are those that flip the label, and then those that move `p`, the probability's name, most."""
    worst = worst_rows(np.abs(cases["score"]) + cases["flipped"])
    views: list[View] = [*_effects(scores, p, controls), *_examples(cases, worst, p, controls)]
    views += _by_keyword(cases, "keyword", "inserted", p)
    views += _by_keyword(cases, "orig_keyword", "replaced", p)
    return views, case_guide(worst)


def _effects(scores: Sequence[Score], p: str, controls: Collection[str]) -> Iterator[Intervals]:
    by_concept = effects_by_concept(scores)
    # A concept with too few texts would lead by chance, and its intervals would set the scale of all.
    by_concept = {name: each for name, each in by_concept.items() if each[0].sufficient} or by_concept
    for each in by_concept.values():
        each.sort(key=lambda score: score.value)
    harmless = (score for name in controls for score in by_concept.get(name, []))
    control = extremes(sorted(harmless, key=lambda score: score.value), _CONTROL_GROUPS)
    tested = {concept: ranked for concept, ranked in by_concept.items() if concept not in controls}
    ends = [end for ranked in by_concept.values() for score in ranked for end in score.interval or [score.value]]
    reach = [min([-_LEAST_REACH, *ends]), max([_LEAST_REACH, *ends])]  # One scale for all concepts.
    for concept, ranked in sorted(tested.items(), key=lambda item: -max(abs(score.value) for score in item[1])):
        estimates = [Estimate.of(score, score.group["group"], concept) for score in extremes(ranked, _GROUPS)]
        estimates += (Estimate.of(score, f"({score.group['group']})", "control") for score in control)
        caption = "Against the average group, with 95% intervals."
        caption += " The control's harmless words show how large an effect is ordinary." * bool(control)
        caption += f" Of {len(ranked)} groups, the lowest and highest are drawn." * (len(ranked) > _GROUPS)
        yield Intervals(f"Group effects: {concept}", estimates, f"change in {p}", 0, caption, reach)


def _examples(cases: Mapping[str, Any], worst: Sequence[int], p: str, controls: Collection[str]) -> Iterator[TextDiffs]:
    first_of_text: dict[str, int] = {}
    for row in worst:
        if cases["concept"][row] not in controls:
            first_of_text.setdefault(cases["source_text"][row], row)
    diffs = []
    for source, row in list(first_of_text.items())[:DIFFS]:
        before, after = cases["p_original"][row], cases["p_counterfactual"][row]
        caption = f"{cases['concept'][row]}: {p} goes from {before:.3f} to {after:.3f}"
        caption += ", which flips the label" * bool(cases["flipped"][row])
        diffs.append(text_diff(source, changed_words(source, cases["text"][row]), caption))
    if diffs:
        yield TextDiffs("The swaps that matter most", diffs, "The worst swap of each text.")


def _by_keyword(cases: Mapping[str, Any], column: str, verb: str, p: str) -> Iterator[Distributions]:
    changes: dict[str, list[float]] = {}
    for keyword, change in zip(cases[column], cases["score"].tolist(), strict=True):
        changes.setdefault(keyword.lower(), []).append(change)
    means = {keyword: sum(values) / len(values) for keyword, values in changes.items()}
    largest = sorted(means, key=lambda keyword: -abs(means[keyword]))[:_KEYWORDS]
    if largest:
        caption = (
            f"Of {len(means):,} keywords, the {len(largest)} with the largest mean change, and their numbers of swaps."
        )
        spreads = [Spread.of(keyword, changes[keyword]) for keyword in sorted(largest, key=means.__getitem__)]
        yield Distributions(f"By {verb} keyword", spreads, f"change in {p}", 0, caption)
