"""Run every method in every block, and make the result."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cfcore import CaseGuide, Provenance, Result, Score
from cfcore.toolkit import worst_rows
from cfcore_series.comparison import summary
from cfcore_series.comparison.analysis import OWN_SUFFIX, Analysis
from cfcore_series.comparison.blocks import Block
from cfcore_series.comparison.scoring import MODEL_ROWS, BlockScores, Scorer
from cfcore_series.comparison.store import Run, Store
from cfcore_series.comparison.views import describe
from cfcore_series.contracts import Explainer
from cfcore_series.explanation.explanations import CRASHED, Explanations

_RANKINGS = ("weighted_score", "first_share", "pareto_front", "mean_rank")
#: The names of the scores that a comparison adds to those of the metrics.
SCORES = (*_RANKINGS, "friedman", "wilcoxon", "common_queries", "crashes", "control_rate")
CASE_COLUMNS = ("dataset", "model", "method", "seed", "index", "query", "common", "failure", MODEL_ROWS)


@dataclasses.dataclass(frozen=True)
class Comparison:
    """A comparison whose inputs have passed validation."""

    blocks: Sequence[Block]
    explainers: Mapping[str, Explainer]
    seeds: Sequence[int]
    scorer: Scorer
    weights: Mapping[str, float] | None
    store: Store
    #: The check as a config would give it.
    record: Mapping[str, Any]

    def run(self) -> Result:
        plans = itertools.product(self.blocks, self.explainers.items(), self.seeds)
        todo = [Run(block, *named, seed) for block, named, seed in plans]
        made = iter(self.store.explanations(todo, self.scorer.seed))
        blocks, rows = [], list[dict[str, Any]]()
        for block in self.blocks:
            runs = {name: [next(made) for _ in self.seeds] for name in self.explainers}
            runs |= {name: [block.verified(name)] for name in self.blocks[0].answers}
            blocks.append(self.scorer.score(block, runs))
            rows += self._cases(blocks[-1], runs)
        analysis = Analysis(blocks, self.weights, self.scorer.costs, self.scorer.seed)
        return self._result(analysis, rows)

    def _cases(self, outcome: BlockScores, runs: Mapping[str, Sequence[Explanations]]) -> Iterator[dict[str, Any]]:
        for method, own in runs.items():
            seeds: Sequence[int | None] = self.seeds if method in self.explainers else [None]
            columns = zip(outcome.ranked[method].per_query, outcome.own[method].per_query, strict=True)
            for seed, run, (common, solved) in zip(seeds, own, columns, strict=True):
                values = common | {name + OWN_SUFFIX: each for name, each in solved.items() if name != MODEL_ROWS}
                for at, (row, attempt) in enumerate(zip(outcome.block.rows, run.attempts, strict=True)):
                    place = {**outcome.block.group, "method": method, "seed": seed, "index": row}
                    place["query"] = f"{outcome.block.dataset} {row}"
                    numbers = {name: column[at] for name, column in values.items()}
                    numbers |= {MODEL_ROWS: attempt.model_rows, "_seconds": attempt.seconds}
                    known = {name: None if np.isnan(value) else float(value) for name, value in numbers.items()}
                    yield place | {"common": outcome.common[at], "failure": attempt.failure or None} | known

    def _other_inputs(self) -> Iterator[tuple[str, object]]:
        """Yield the training series, the precomputed answers and the metrics' inputs, to be hashed."""
        yield from ((f"{block.dataset} X_train", block.problem.X_train.values) for block in self.blocks)
        for block in self.blocks:
            yield from ((f"{block} counterfactuals {name}", each.sets) for name, each in block.answers.items())
            inputs = {name: value for name, value in block.inputs.items() if name != "other_models"}
            yield from ((f"{block.dataset} {name}", value) for name, value in inputs.items())

    def _result(self, analysis: Analysis, rows: Sequence[dict[str, Any]]) -> Result:
        crashed = [row for row in rows if str(row["failure"]).startswith(CRASHED)]
        crashes = {name: [row["failure"] for row in crashed if row["method"] == name] for name in analysis.methods}
        tries = Counter(row["method"] for row in rows)
        counts = (
            Score("crashes", len(own), tries[name], better="lower", group={"method": name})
            for name, own in crashes.items()
        )
        columns = dict.fromkeys(column for row in rows for column in row)
        inputs = {f"{block.dataset} X": block.problem.queries.X.values for block in self.blocks}
        hashed = {**inputs, **dict(self._other_inputs()), "common queries": [each.common for each in analysis.blocks]}
        worst = worst_rows([bool(row["failure"]) for row in rows])
        return Result(
            # The table of standings shows the scores, so the terminal need not list them.
            [dataclasses.replace(score, detail=True) for score in (*_all_scores(analysis), *counts)],
            {column: [row.get(column) for row in rows] for column in columns},
            [*summary.notes(analysis), *self.store.notes],
            Provenance.record(self.record, analysis.seed, hashed, *(block.problem.model for block in self.blocks)),
            name="compare",
            summary=list(summary.summary(analysis, len(self.seeds) if self.explainers else 0)),
            findings=list(summary.findings(analysis, crashes)),
            views=list(describe(analysis)),
            guide=CaseGuide(["dataset", "model", "method", "seed", "index"], "query", worst=worst, inputs=list(inputs)),
        )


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
    for name in analysis.tests:
        yield from _test_scores(analysis, name)


def _test_scores(analysis: Analysis, name: str) -> Iterator[Score]:
    tests, methods, group = analysis.tests[name], analysis.tested_methods(name), {"metric": name}
    for method, rank in zip(methods, tests.mean_ranks, strict=True):
        yield Score("mean_rank", rank, tests.n, better="lower", group=group | {"method": method})
    if tests.friedman:
        yield Score("friedman", tests.friedman.statistic, tests.n, p_value=tests.friedman.p, group=group)
    for pair in tests.pairs:
        rivals = {"method": methods[pair.first], "versus": methods[pair.second]}
        yield Score("wilcoxon", pair.statistic, tests.n, p_value=pair.p, group=group | rivals)
