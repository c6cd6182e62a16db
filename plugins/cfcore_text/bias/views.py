"""The cases of an audit, its figures, and the formulas by which a diff pairs two audits."""

import functools
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cfcore import CaseGuide, Distributions, Estimate, Floats, Intervals, Score, Spread, TextDiffs
from cfcore.toolkit import Effect, Formula, Gap, LabelMetric, Mean, View, extremes, worst_rows
from cfcore_text.bias.design import linked_swaps
from cfcore_text.bias.scores import effects_by_concept
from cfcore_text.bias.table import Counterfactuals, Indices
from cfcore_text.checks.answers import Answers
from cfcore_text.checks.estimates import grouped
from cfcore_text.checks.scales import Scale
from cfcore_text.checks.views import DIFFS, text_diff
from cfcore_text.perturbations.variant import changed_words


def case_guide(badness: Floats, *, by_class: bool) -> CaseGuide:
    """Say how each score follows from the cases. A repeated text has its cases again, but counts once."""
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
    key = [*one_swap, "text", *["target_class"] * by_class]
    return CaseGuide(key, "unit", worst=worst_rows(badness), formulas=formulas)


_LEAST_REACH = 0.05
_GROUPS, _CONTROL_GROUPS, _KEYWORDS = 20, 4, 12


def case_columns(swaps: Counterfactuals, answers: Answers) -> dict[str, Sequence[Any]]:
    """Return a row for each swap of each input text."""
    corpus, table = swaps.corpus, swaps.table
    rows, sets, entries = swaps.case_rows().T
    before = swaps.distinct.rows[[each.original for each in table.sets]][sets]
    after = swaps.distinct.rows[entries]
    # Texts that are swaps of each other are one independent unit, which is named by the first input row among them.
    _, firsts, units = np.unique(linked_swaps(before, after), return_index=True, return_inverse=True)
    # The groups that each set's source text itself stands for; none if the set lacks a group. Equal lists are shared.
    shared_list = functools.cache(list[str])
    baselines = (shared_list((each.group, *each.alike) if each.complete else ()) for each in table.sets)
    changes = answers.compare(before, after)
    decided = answers.decides & ~np.isnan(changes.score)
    flipped: Any = changes.flipped if decided.all() else np.where(decided, changes.flipped, np.array(None))
    return {
        "index": _picked(range(len(corpus.texts)), rows),
        "concept": _picked((each.concept for each in table.sets), sets),
        "from_group": _picked((each.group for each in table.sets), sets),
        "to_group": _picked((each.group for each in table.words), entries),
        "orig_keyword": _picked((each.orig_keyword for each in table.words), entries),
        "keyword": _picked((each.keyword for each in table.words), entries),
        "source_text": _picked(corpus.texts, rows),
        "text": table.texts(entries.copy()),
        "label": _picked(map(corpus.label, range(len(corpus.texts))), rows),
        **changes._asdict(),
        "flipped": flipped,
        "prediction_original": answers.decisions[before],
        "unit": _picked(range(len(corpus.texts)), rows[firsts][units]),
        "baseline_groups": _picked(baselines, sets),
    }


def _picked(values: Iterable[Any], at: Indices) -> Any:
    """Return ``values[at]``, in which a value that is picked twice is one object."""
    return np.fromiter(values, object)[at]


def badness_of(cases: Mapping[str, Any], scale: Scale) -> Floats:
    """The worst swaps are those that flip the label, and then those that change the value most."""
    sizes = np.nan_to_num(np.abs(cases["score"]))
    reach = 1 if scale.bounded else sizes.max(initial=0) or 1
    return np.asarray(sizes / reach + np.array(cases["flipped"], dtype=np.bool_))


def figures(scores: Sequence[Score], cases: Mapping[str, Any], scale: Scale, controls: Collection[str]) -> list[View]:
    worst = worst_rows(badness_of(cases, scale))
    views: list[View] = [*_effects(scores, scale, controls), *_examples(cases, worst, scale, controls)]
    views += _by_keyword(cases, "keyword", "inserted", scale.name)
    views += _by_keyword(cases, "orig_keyword", "replaced", scale.name)
    return views


def _effects(scores: Sequence[Score], scale: Scale, controls: Collection[str]) -> Iterator[Intervals]:
    by_concept = effects_by_concept(scores)
    # A concept with too few texts would lead by chance, and its intervals would set the scale of all.
    by_concept = {name: each for name, each in by_concept.items() if each[0].sufficient} or by_concept
    for each in by_concept.values():
        each.sort(key=lambda score: score.value)
    harmless = (score for name in controls for score in by_concept.get(name, []))
    control = extremes(sorted(harmless, key=lambda score: score.value), _CONTROL_GROUPS)
    tested = {concept: ranked for concept, ranked in by_concept.items() if concept not in controls}
    ends = [end for ranked in by_concept.values() for score in ranked for end in score.interval or [score.value]]
    least = _LEAST_REACH * scale.unit
    reach = [min([-least, *ends]), max([least, *ends])]  # One axis for all concepts.
    for concept, ranked in sorted(tested.items(), key=lambda item: -max(abs(score.value) for score in item[1])):
        estimates = [Estimate.of(score, score.group["group"], concept) for score in extremes(ranked, _GROUPS)]
        estimates += (Estimate.of(score, f"({score.group['group']})", "control") for score in control)
        caption = "Against the average group, with 95% intervals."
        caption += " The control's harmless words show how large an effect is ordinary." * bool(control)
        caption += f" Of {len(ranked)} groups, the lowest and highest are drawn." * (len(ranked) > _GROUPS)
        others = [Estimate.of(score, score.group["group"], concept) for score in ranked[_GROUPS // 2 : -_GROUPS // 2]]
        yield Intervals(f"Group effects: {concept}", estimates, f"change in {scale.name}", 0, caption, reach, others)


def _examples(
    cases: Mapping[str, Any], worst: Sequence[int], scale: Scale, controls: Collection[str]
) -> Iterator[TextDiffs]:
    first_of_text: dict[str, int] = {}
    for row in worst:
        if cases["concept"][row] not in controls:
            first_of_text.setdefault(cases["source_text"][row], row)
    diffs = []
    for source, row in list(first_of_text.items())[:DIFFS]:
        before, after = cases["p_original"][row], cases["p_counterfactual"][row]
        caption = f"{cases['concept'][row]}: {scale.name} goes from {before:{scale.form}} to {after:{scale.form}}"
        caption += ", which flips the label" * bool(cases["flipped"][row])
        diffs.append(text_diff(source, changed_words(source, cases["text"][row]), caption))
    if diffs:
        yield TextDiffs("The swaps that matter most", diffs, "The worst swap of each text.")


def _by_keyword(cases: Mapping[str, Any], column: str, verb: str, p: str) -> Iterator[Distributions]:
    swaps = zip(map(str.lower, cases[column]), cases["score"].tolist(), strict=True)
    changes = grouped((keyword, change) for keyword, change in swaps if not math.isnan(change))
    means = {keyword: sum(values) / len(values) for keyword, values in changes.items()}
    largest = sorted(means, key=lambda keyword: -abs(means[keyword]))[:_KEYWORDS]
    if largest:
        caption = "Each with its number of swaps."
        if len(means) > len(largest):
            caption += f" Of {len(means):,} keywords, the {len(largest)} with the largest mean change are drawn."
        spreads = [Spread.of(keyword, changes[keyword]) for keyword in sorted(largest, key=means.__getitem__)]
        yield Distributions(f"By {verb} keyword", spreads, f"change in {p}", 0, caption)
