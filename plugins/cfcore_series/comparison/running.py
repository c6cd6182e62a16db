"""Run every method in every block, and make the result."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

import cfcore_series.comparison.summary as wording
from cfcore import CaseGuide, Provenance, Result, Score
from cfcore.toolkit import worst_rows
from cfcore_series.comparison.analysis import Analysis
from cfcore_series.comparison.block_scores import BlockScores
from cfcore_series.comparison.blocks import Block
from cfcore_series.comparison.ready_made import verified
from cfcore_series.comparison.result_scores import OWN_SUFFIX, all_scores
from cfcore_series.comparison.scoring import MODEL_ROWS, Scorer
from cfcore_series.comparison.store import Cell, Store
from cfcore_series.comparison.views import describe
from cfcore_series.contracts import Explainer
from cfcore_series.explanations import CRASHED, Explanations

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
    notes: Sequence[str]
    #: The check as a config would give it.
    record: Mapping[str, Any]

    def run(self) -> Result:
        cells = [
            Cell(block, *named, seed)
            for block in self.blocks
            for named in self.explainers.items()
            for seed in self.seeds
        ]
        made = iter(self.store.explanations(cells, self.scorer.seed))
        marks, rows = [], list[dict[str, Any]]()
        for block in self.blocks:
            runs = {name: [next(made) for _ in self.seeds] for name in self.explainers}
            runs |= {name: [verified(block, name)] for name in self.blocks[0].answers}
            marks.append(self.scorer.marks(block, runs))
            rows += self._cases(marks[-1], runs)
        analysis = Analysis(marks, self.weights, self.scorer.costs, self.scorer.seed)
        return self._result(analysis, rows, self.store.notes)

    def _cases(self, marks: BlockScores, runs: Mapping[str, Sequence[Explanations]]) -> Iterator[dict[str, Any]]:
        for method, own in runs.items():
            seeds: Sequence[int | None] = self.seeds if method in self.explainers else [None]
            columns = zip(marks.sheets[method].per_query, marks.own[method].per_query, strict=True)
            for seed, run, (common, solved) in zip(seeds, own, columns, strict=True):
                values = common | {name + OWN_SUFFIX: each for name, each in solved.items() if name != MODEL_ROWS}
                for at, (row, attempt) in enumerate(zip(marks.block.rows, run.attempts, strict=True)):
                    place = {**marks.block.group, "method": method, "seed": seed, "index": row}
                    place["query"] = f"{marks.block.dataset} {row}"
                    numbers = {name: column[at] for name, column in values.items()}
                    numbers |= {MODEL_ROWS: attempt.model_rows, "_seconds": attempt.seconds}
                    known = {name: None if np.isnan(value) else float(value) for name, value in numbers.items()}
                    yield place | {"common": marks.common[at], "failure": attempt.failure or None} | known

    def _supplied(self) -> Iterator[tuple[str, object]]:
        """Yield the ready-made answers and the metrics' inputs, to be hashed."""
        for block in self.blocks:
            yield from ((f"{block} counterfactuals {name}", each.sets) for name, each in block.answers.items())
            inputs = {name: value for name, value in block.inputs.items() if name != "other_models"}
            yield from ((f"{block.dataset} {name}", value) for name, value in inputs.items())

    def _result(self, analysis: Analysis, rows: Sequence[dict[str, Any]], notes: Sequence[str]) -> Result:
        crashed = [row for row in rows if str(row["failure"]).startswith(CRASHED)]
        crashes = {name: [row["failure"] for row in crashed if row["method"] == name] for name in analysis.methods}
        tries = Counter(row["method"] for row in rows)
        counts = (
            Score("crashes", len(own), tries[name], better="lower", group={"method": name})
            for name, own in crashes.items()
        )
        columns = dict.fromkeys(column for row in rows for column in row)
        inputs = {f"{block.dataset} X": block.problem.queries.X.values for block in self.blocks}
        training = {f"{block.dataset} X_train": block.problem.X_train.values for block in self.blocks}
        worst = worst_rows([bool(row["failure"]) for row in rows])
        return Result(
            [
                dataclasses.replace(score, detail=True) for score in (*all_scores(analysis), *counts)
            ],  # See the standings.
            {column: [row.get(column) for row in rows] for column in columns},
            [*self.notes, *wording.notes(analysis), *notes],
            Provenance.record(
                self.record,
                analysis.seed,
                inputs
                | training
                | dict(self._supplied())
                | {"common queries": [each.common for each in analysis.marks]},
                *(block.problem.queries.model for block in self.blocks),
            ),
            name="compare",
            summary=list(wording.summary(analysis, len(self.seeds) if self.explainers else 0)),
            findings=list(wording.findings(analysis, crashes)),
            views=list(describe(analysis)),
            guide=CaseGuide(["dataset", "model", "method", "seed", "index"], "query", worst=worst, inputs=list(inputs)),
        )
