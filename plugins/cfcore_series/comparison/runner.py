"""Run every method in every block, and make the result."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cfcore import CaseGuide, Provenance, Result, Score
from cfcore.toolkit import worst_rows
from cfcore_series.comparison import summary
from cfcore_series.comparison.analysis import OWN_SUFFIX, Analysis
from cfcore_series.comparison.blocks import Block
from cfcore_series.comparison.drawings import Drawings
from cfcore_series.comparison.scoring import MODEL_ROWS, BlockScores, Scorer
from cfcore_series.comparison.store import Store
from cfcore_series.comparison.views import describe
from cfcore_series.explanation.explanations import CRASHED, Explanations

_RANKINGS = ("weighted_score", "first_share", "pareto_front", "mean_rank")
#: The names of the scores that a comparison adds to those of the metrics.
SCORES = (*_RANKINGS, "friedman", "wilcoxon", "common_queries", "crashes", "control_rate")
CASE_COLUMNS = ("dataset", "model", "method", "seed", "index", "query", "common", "failure", MODEL_ROWS)


def run_comparison(
    blocks: Sequence[Block],
    seeds: Sequence[int],
    store: Store,
    scorer: Scorer,
    weights: Mapping[str, float] | None,
    record: Mapping[str, Any],
) -> Result:
    """Run a comparison whose inputs have passed validation. `record` is the check as a config would give it."""
    outcomes, rows = [], list[dict[str, Any]]()
    drawings = Drawings(blocks, len(store.methods) + len(blocks[0].answers))
    for block, runs in zip(blocks, store.explanations(blocks, seeds, scorer.seed), strict=True):
        runs |= {name: [block.verified(name)] for name in blocks[0].answers}
        outcomes.append(scorer.score(block, runs))
        drawings.add(block, runs)
        for method, own in runs.items():
            rows += _cases(outcomes[-1], method, own, [None] if method in block.answers else seeds)
    analysis = Analysis(outcomes, weights, scorer.costs, scorer.seed)
    failures = {name: [row["failure"] or "" for row in rows if row["method"] == name] for name in analysis.methods}
    crashes = {name: [cause for cause in own if cause.startswith(CRASHED)] for name, own in failures.items()}
    scores = list(_all_scores(analysis))
    for name, causes in crashes.items():
        scores.append(Score("crashes", len(causes), len(failures[name]), better="lower", group={"method": name}))
    columns = dict.fromkeys(column for row in rows for column in row)
    inputs = {f"{block.dataset} X": block.problem.queries.X.values for block in blocks}
    hashed = {**inputs, **dict(_other_inputs(blocks)), "common queries": [each.common for each in outcomes]}
    worst = worst_rows([bool(row["failure"]) for row in rows])
    return Result(
        # The table of standings shows the scores, so the terminal need not list them.
        [dataclasses.replace(score, detail=True) for score in scores],
        {column: [row.get(column) for row in rows] for column in columns},
        [*summary.notes(analysis), *store.notes],
        Provenance.record(record, analysis.seed, hashed, *(block.problem.model for block in blocks)),
        name="compare",
        summary=list(summary.summary(analysis, len(seeds) if store.methods else 0)),
        findings=list(summary.findings(analysis, crashes)),
        views=[*describe(analysis), *drawings.views],
        guide=CaseGuide(["dataset", "model", "method", "seed", "index"], "query", worst=worst, inputs=list(inputs)),
    )


def _cases(
    outcome: BlockScores, method: str, runs: Sequence[Explanations], seeds: Sequence[int | None]
) -> Iterator[dict[str, Any]]:
    columns = outcome.ranked[method].per_query, outcome.own[method].per_query
    for seed, run, common, solved in zip(seeds, runs, *columns, strict=True):
        values = common | {name + OWN_SUFFIX: each for name, each in solved.items() if name != MODEL_ROWS}
        for at, (row, attempt) in enumerate(zip(outcome.block.rows, run.attempts, strict=True)):
            place = {**outcome.block.group, "method": method, "seed": seed, "index": row}
            place["query"] = f"{outcome.block.dataset} {row}"
            numbers = {name: column[at] for name, column in values.items()}
            numbers |= {MODEL_ROWS: attempt.model_rows, "_seconds": attempt.seconds}
            known = {name: None if np.isnan(value) else float(value) for name, value in numbers.items()}
            yield place | {"common": outcome.common[at], "failure": attempt.failure or None} | known


def _other_inputs(blocks: Sequence[Block]) -> Iterator[tuple[str, object]]:
    """Yield the training series, the precomputed answers and the metrics' inputs, to be hashed."""
    yield from ((f"{block.dataset} X_train", block.problem.X_train.values) for block in blocks)
    for block in blocks:
        yield from ((f"{block} counterfactuals {name}", each.sets) for name, each in block.answers.items())
        yield from ((f"{block.dataset} {name}", each) for name, each in block.inputs.items() if name != "other_models")


def _all_scores(analysis: Analysis) -> Iterator[Score]:
    methods, blocks = analysis.methods, analysis.blocks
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
            yield from (analysis.overall_score(method, name, own) for method in methods)
            yield from (analysis.block_score(each, method, name, own) for each in blocks for method in methods)
    for each in blocks:
        yield Score("common_queries", each.common.sum(), len(each.common), group=each.block.group)
        yield from each.control_rates()
    for name, tests in analysis.tests.items():
        group = {"metric": name}
        for method, rank in zip(tests.methods, tests.mean_ranks, strict=True):
            yield Score("mean_rank", rank, tests.n, better="lower", group=group | {"method": method})
        if tests.friedman:
            yield Score("friedman", tests.friedman.statistic, tests.n, p_value=tests.friedman.p, group=group)
        for pair in tests.pairs:
            rivals = {"method": pair.first, "versus": pair.second}
            yield Score("wilcoxon", pair.statistic, tests.n, p_value=pair.p, group=group | rivals)
