"""The scores and findings of a fairness check."""

import dataclasses
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from cfcore import CaseGuide, Finding, Intervals, Result, Score
from cfcore.toolkit import Auc, Better, Formula, Gap, score_chart, some_of, worst_rows
from cfcore_text.checks.views import GROUPS_CAPTION
from cfcore_text.fairness.aucs import auc_scores
from cfcore_text.fairness.metrics import (
    GapEstimate,
    Partition,
    Rate,
    comparable,
    difference,
    equality_difference,
    larger_difference,
    rate_scores,
    rates_of,
    ratio,
)
from cfcore_text.fairness.outcomes import Outcomes
from cfcore_text.strings.spelling import capitalise

RATES = (
    "selection_rate",
    "accuracy",
    "precision",
    "tpr",
    "fpr",
    "tnr",
    "fnr",
    "npv",
    "false_discovery_rate",
    "false_omission_rate",
    "base_rate",
)
#: Each gap's estimate, the form of its formula, its rates, and which way is better.
#: A rate and its complement, such as tpr and fnr, have the same gaps.
GAPS: Mapping[str, tuple[Callable[..., GapEstimate], Literal["range", "ratio", "deviation"], list[str], Better]] = {
    "demographic_parity_difference": (difference, "range", ["selection_rate"], "lower"),
    "disparate_impact": (ratio, "ratio", ["selection_rate"], "higher"),
    "equalized_odds_difference": (larger_difference, "range", ["tpr", "fpr"], "lower"),
    "fped": (equality_difference, "deviation", ["fpr"], "lower"),
    "fned": (equality_difference, "deviation", ["tpr"], "lower"),
    "predictive_parity_difference": (difference, "range", ["precision"], "lower"),
    "npv_difference": (difference, "range", ["npv"], "lower"),
    "base_rate_difference": (difference, "range", ["base_rate"], None),
}

_COMPARED = {"selection_rate": "selection rate", "tpr": "true positive rate", "fpr": "false positive rate"}
_WORDS = _COMPARED | {"precision": "precision", "npv": "negative predictive value", "base_rate": "base rate"}
_PRINTED = (*_COMPARED, "subgroup_auc")
_GROUPS_PRINTED = 12


def measure(outcomes: Outcomes, notes: Sequence[str], texts: Sequence[str] | None) -> Result:
    size, columns = len(outcomes.truth), outcomes.groups
    finest = Partition.by(outcomes, *columns)
    singles = [Partition.by(outcomes, name) for name in columns if len(columns) > 1]
    rates = rates_of(outcomes)

    scores = list(_gap_scores(rates, finest, {}))
    for single in singles:
        scores += _gap_scores(rates, single, {"attribute": single.attributes[0]})
    for partition in (Partition.by(outcomes), *singles, finest):
        scores += _group_scores(outcomes, rates, partition)

    by = " and ".join(columns)
    findings = _findings(rates, [*singles, finest])
    summary = [f"Rows: {size:,}. Groups by {by}: {len(finest.groups):,}. The positive label: {outcomes.pos_label!r}."]
    if len(finest.groups) < 2:
        summary.append("There is no other group to compare with.")
    elif not outcomes.selected.any():
        summary.append("The positive label is never predicted, so every group is treated alike.")
    elif not findings:
        summary.append(
            "No gap stands out from chance, with the selection rate and both error rates tested together. "
            "Each interval below is for one gap alone."
        )
    notes = [*notes, *outcomes.notes, *_notes(outcomes, rates, finest, singles)]
    worst, inputs = worst_rows(~outcomes.right), ["text", "y_true", *columns]
    guide = CaseGuide(["index"], worst=worst, inputs=inputs, formulas=_formulas(outcomes))
    cases, views = _cases(outcomes, rates, texts), list(_views(scores, [*singles, finest]))
    return Result(scores, cases, notes, summary=summary, findings=findings, views=views, guide=guide)


def _group_scores(outcomes: Outcomes, rates: Mapping[str, Rate], partition: Partition) -> Iterator[Score]:
    crowded = len(partition.attributes) > 1 or len(partition.groups) > _GROUPS_PRINTED

    def is_detail(name: str) -> bool:
        return bool(partition.attributes) and (crowded or name not in _PRINTED)

    for name, rate in rates.items():
        yield from rate_scores(name, rate, partition, detail=is_detail(name))
    if outcomes.scores is not None:
        yield from auc_scores(outcomes.scores, outcomes.positive, partition, is_detail)


def _formulas(outcomes: Outcomes) -> dict[str, Formula]:
    """Say how the gaps and the AUCs follow from the cases, so that two results can be paired."""
    found: dict[str, Formula] = {
        name: Gap(list(needs), list(outcomes.groups), form) for name, (_, form, needs, _) in GAPS.items()
    }
    if outcomes.scores is not None:
        own = Auc("y_true", "y_score", outcomes.pos_label)
        found |= {"auc": own, "subgroup_auc": own}
        found["bpsn_auc"] = dataclasses.replace(own, positives="others")
        found["bnsp_auc"] = dataclasses.replace(own, negatives="others")
    return found


def _views(scores: Sequence[Score], partitions: Sequence[Partition]) -> Iterator[Intervals]:
    overall = {score.name: score.value for score in scores if score.defined and not score.group}
    for partition in partitions:
        for name, words in (_COMPARED | {"subgroup_auc": "subgroup AUC"}).items():
            if own := [score for score in scores if score.name == name and tuple(score.group) == partition.attributes]:
                title = f"{capitalise(words)} by {' and '.join(partition.attributes)}"
                reference = overall.get(name.removeprefix("subgroup_"))
                yield score_chart(title, own, reference, GROUPS_CAPTION)


def _gap_scores(rates: Mapping[str, Rate], partition: Partition, group: dict[str, Any]) -> Iterator[Score]:
    """A gap is among the groups that have the rate, and needs two of them."""
    for name, (between, _, needs, better) in GAPS.items():
        shares = {rate: rates[rate].shares(partition) for rate in needs}
        reasons = [f"fewer than two groups have a {_WORDS[rate]}" for rate in needs if not comparable(shares[rate])]
        if between is ratio and not shares["selection_rate"].hits.any():
            reasons.append("no row is predicted positive")
        if reasons:
            yield Score(name, math.nan, 0, better=better, group=group, reason=reasons[0])
        else:
            value, low, high, _ = between(*shares.values())
            n = sum(int(each.sizes.sum()) for each in shares.values())
            yield Score(name, value, n, (min(low, value), max(high, value)), better=better, group=group)


def _findings(rates: Mapping[str, Rate], partitions: Sequence[Partition]) -> list[Finding]:
    """Report the surest gap of each rate and partition, if it holds when all pairs of all of them are counted."""
    found = []
    for partition in partitions:
        for name, words in _COMPARED.items():
            shares = rates[name].shares(partition)
            if comparable(shares) and (gap := difference(shares, len(_COMPARED) * len(partitions))).low > 0:
                high, low = (
                    Score(name, shares.hits[at] / shares.sizes[at], shares.sizes[at], group=partition.groups[at])
                    for at in gap.pair
                )
                message = (
                    f"The {words} is {high.value:.1%} for {high.group_label} (n = {high.n:,}), but {low.value:.1%} for "
                    f"{low.group_label} (n = {low.n:,}). "
                    f"Allowing for chance, the gap is at least {100 * gap.low:.1f} points."
                )
                found.append((gap.low, Finding(name, high.group, f"{name} of {high.group_label}", message)))
    return [finding for _, finding in sorted(found, key=lambda item: -item[0])]


def _notes(
    outcomes: Outcomes, rates: Mapping[str, Rate], finest: Partition, singles: Sequence[Partition]
) -> Iterator[str]:
    if len(outcomes.labels) > 2:
        yield f"There are {len(outcomes.labels)} labels. Only accuracy tells the negative ones apart."
    for name in ("tpr", "fpr", "precision", "npv"):
        rate, gaps = rates[name], [gap for gap, (_, _, needs, _) in GAPS.items() if name in needs]
        lacking = [
            f"[{Score(name, math.nan, 0, group=partition.groups[at]).group_label}]"
            for partition in (*singles, finest)
            for at in np.flatnonzero(rate.shares(partition).sizes == 0)
        ]
        if lacking:
            leave = f"{' and '.join(gaps)} {'leave' if gaps[1:] else 'leaves'}"
            yield f"Groups with no {rate.kind} row have no {name}, so {leave} that out: {some_of(lacking, 5)}."
    if singles:
        empty = math.prod(len(single.groups) for single in singles) - len(finest.groups)
        yield "Gaps without a group are among the intersections." + f" Those with no rows: {empty:,}." * bool(empty)
    if small := int((np.bincount(finest.codes) < 30).sum()):
        yield f"Groups with under 30 rows, whose chance rates may set the gaps: {small:,} of {len(finest.groups):,}."
    for name, values in outcomes.groups.items():
        spellings: dict[str, Any] = {}
        for value in dict.fromkeys(values):
            if (first := spellings.setdefault(str(value).strip().casefold(), value)) is not value:
                yield f"{first!r} and {value!r} are different groups of {name}."


def _cases(outcomes: Outcomes, rates: Mapping[str, Rate], texts: Sequence[str] | None) -> dict[str, Any]:
    cases: dict[str, Any] = {"index": range(len(outcomes.truth)), "text": texts}
    cases |= {"y_true": outcomes.truth, "y_pred": outcomes.predictions, "y_score": outcomes.scores}
    cases = {name: column for name, column in cases.items() if column is not None}
    # Each rate is the mean of its column, which lets two results be compared row by row.
    means = {name: np.where(rates[name].among, rates[name].hits, np.array(None)) for name in RATES}
    groups = {f"group.{name}" if name in cases | means else name: values for name, values in outcomes.groups.items()}
    return cases | groups | means
