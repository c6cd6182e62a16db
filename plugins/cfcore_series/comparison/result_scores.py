"""Turn a comparison's analysis into the scores of its result, grouped by data set, model and method."""

import dataclasses
import math
from collections.abc import Iterator

import numpy as np

from cfcore import Score
from cfcore_series.comparison.analysis import Analysis
from cfcore_series.comparison.block_scores import BlockScores
from cfcore_series.comparison.scoring import SOLVED_NONE

#: The names of the scores that a comparison adds to those of the metrics.
SCORES = (
    "weighted_score",
    "first_share",
    "pareto_front",
    "mean_rank",
    "friedman",
    "wilcoxon",
    "common_queries",
    "crashes",
    "control_rate",
)
NONE_IN_COMMON = "no query was solved by every method"
#: Ends the name of a score, or of a column of cases, that covers each query that the method solved.
OWN_SUFFIX = "_own"


def all_scores(analysis: Analysis) -> Iterator[Score]:
    methods, marks = analysis.methods, analysis.marks
    for at, method in enumerate(methods):
        standing = {
            "weighted_score": analysis.weighting.scores[at],
            "first_share": analysis.first_shares[at],
            "pareto_front": not analysis.dominated_by[None][at],
        }
        for name, value in standing.items():
            yield Score(name, value, len(analysis.datasets), better="higher", group={"method": method})
    for own, names in ((False, analysis.columns), (True, analysis.own_columns)):
        for name in names:
            yield from (overall_score(analysis, method, name, own) for method in methods)
            yield from (block_score(analysis, each, method, name, own) for each in marks for method in methods)
    for each in marks:
        yield Score("common_queries", each.common.sum(), len(each.common), group=each.block.group)
        yield from control_rates(each)
    for name in analysis.tests:
        yield from _test_scores(analysis, name)


def block_score(analysis: Analysis, marks: BlockScores, method: str, name: str, own: bool = False) -> Score:
    """Return a score on the common queries, or on the method's `own`."""
    reason = SOLVED_NONE if method in marks.idle else "the metric omitted it" if own else NONE_IN_COMMON
    missing = Score(name, math.nan, 0, better=analysis.columns[name].better, reason=reason)
    score = (marks.own if own else marks.sheets)[method].scores.get(name, missing)
    return _grouped(score, marks.block.group | {"method": method}, own)


def overall_score(analysis: Analysis, method: str, name: str, own: bool = False) -> Score:
    """Return the mean over the data sets on which any method has a value. One that lacks any of them has none."""
    column = (analysis.own_columns if own else analysis.columns)[name]
    values = column.values[~np.isnan(column.values).all(axis=1), analysis.methods.index(method)]
    if len(values) and not np.isnan(values).any():
        score = Score(name, values.mean(), len(values), better=column.better)
    else:
        parts = [block_score(analysis, each, method, name, own) for each in analysis.marks]
        reasons = {part.reason for part in parts}
        alike = len(reasons) == 1 and not any(part.defined for part in parts)
        reason = (alike and reasons.pop()) or "it lacks a value on some data set"
        score = Score(name, math.nan, 0, better=column.better, reason=reason)
    return _grouped(score, {"method": method}, own)


def _grouped(score: Score, group: dict[str, str], own: bool) -> Score:
    return dataclasses.replace(score, name=score.name + OWN_SUFFIX * own, group=group)


def control_rates(marks: BlockScores) -> Iterator[Score]:
    """Yield what each metric scored on its controls: once, or for each method if that depends on its answers."""
    by_method = {method: marks.own[method].controls | sheet.controls for method, sheet in marks.sheets.items()}
    for name, kind in dict.fromkeys(key for own in by_method.values() for key in own):
        rates = {method: own[name, kind] for method, own in by_method.items() if (name, kind) in own}
        alike = len({(repr(rate.value), rate.n) for rate in rates.values()}) == 1
        for method, rate in list(rates.items())[: 1 if alike else None]:
            group = {"metric": name, **marks.block.group, "control": kind} | ({} if alike else {"method": method})
            yield dataclasses.replace(rate, name="control_rate", group=group)


def _test_scores(analysis: Analysis, name: str) -> Iterator[Score]:
    tests, methods, group = analysis.tests[name], analysis.tested_methods(name), {"metric": name}
    for method, rank in zip(methods, tests.mean_ranks, strict=True):
        yield Score("mean_rank", rank, tests.n, better="lower", group=group | {"method": method})
    if tests.friedman:
        yield Score("friedman", tests.friedman.statistic, tests.n, p_value=tests.friedman.p, group=group)
    for pair in tests.pairs:
        rivals = {"method": methods[pair.first], "versus": methods[pair.second]}
        yield Score("wilcoxon", pair.statistic, tests.n, p_value=pair.p, group=group | rivals)
