"""Score each method in one block: validity on all its queries, and quality on the common ones and on its own."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cfcore import Floats, Plan, Score
from cfcore.toolkit import located
from cfcore_series.comparison.block_scores import BlockScores, MethodScores, over_seeds
from cfcore_series.comparison.blocks import Block
from cfcore_series.comparison.edit_masks import Run, SubsetPairs, bare_pairs, counts_edits
from cfcore_series.comparison.metric_inputs import inputs_for, obstacle, require_usable
from cfcore_series.comparison.ready_made import trespasses
from cfcore_series.contracts import Metric
from cfcore_series.evaluator import Evaluator, directions_of
from cfcore_series.explanations import Attempt, Explanations
from cfcore_series.measurements import mean_of
from cfcore_series.metrics.base import SeriesMetric, by_name, keyed
from cfcore_series.metrics.confidence import Confidence
from cfcore_series.metrics.efficiency import Efficiency
from cfcore_series.metrics.validity import Validity
from cfcore_series.series import Mask

MODEL_ROWS = "model_rows"
SOLVED_NONE = "it solved no query with all seeds"
#: The Evaluator's note on failed attempts. A comparison's cases say more.
_ON_FAILURES = "are failed attempts (None or all NaN)"


class Scorer:
    def __init__(self, metrics: Sequence[Metric], seed: int) -> None:
        self.seed = seed
        self._validities: list[Metric] = [metric for metric in metrics if isinstance(metric, Validity)]
        if Validity() not in self._validities:
            self._validities.insert(0, Validity())
        self._quality = [metric for metric in metrics if not isinstance(metric, Validity)]
        Evaluator([*self._validities, *self._quality])  # It refuses two metrics of one name.
        self._times = [each.score_names()[0] for each in self._quality if isinstance(each, Efficiency)]
        #: The scores of cost. They are tested, but weighed only on request: time differs from run to run.
        self.costs = {MODEL_ROWS, *self._times}
        self.directions = {name: better for metric in metrics for name, better in directions_of(metric).items()}
        of_probabilities = (each for each in metrics if isinstance(each, Confidence | Validity))
        self._of_probabilities = [name for each in of_probabilities for name in each.score_names()]

    def foresee(self, block: Block) -> set[str] | None:
        """Validate what the metrics need, before any work. Return the names of the scores, if they are known."""
        require_usable([*self._validities, *self._quality], block)
        for method, answers in block.answers.items():
            with located(f"counterfactuals[{method!r}]"):  # Rounding that cannot be told from edits is refused.
                trespasses(block, method)
                whole = bare_pairs(answers.queries, answers.sets, block.atol)
                for metric in filter(counts_edits, self._quality):
                    metric.validate(whole)
        X = block.problem.queries.X[block.rows]
        seconds = np.nan if any(np.isnan(each.seconds).any() for each in block.answers.values()) else 0
        attempts = [Attempt(x[np.newaxis], seconds, 0, "") for x in X.values]
        stand_in, everything = Explanations(X, block.problem.queries.form, attempts), np.ones(len(X), dtype=bool)
        names = [
            self._plan(each, block, stand_in, everything).scores for each in (self._validities, self._quality) if each
        ]
        return None if None in names else {MODEL_ROWS, *(name for own in names for name in own or () if name[0] != "_")}

    def marks(self, block: Block, runs: Mapping[str, Sequence[Explanations]]) -> BlockScores:
        """`runs` holds each method's explanations, seed by seed. A query is solved if it has all k in every run."""
        solved = {
            name: np.all([run.found.reshape(len(block.rows), -1).all(axis=1) for run in own], axis=0)
            for name, own in runs.items()
        }
        idle = [name for name in runs if not solved[name].any()]
        rivals = [solved[name] for name in runs if name not in idle]
        common = np.all(rivals, axis=0) if rivals else np.zeros(len(block.rows), dtype=bool)
        marks, everything = BlockScores(block, {}, {}, solved, common, idle, {}), np.ones_like(common)
        for name, own in runs.items():
            marks.unmeasured[name] = unmeasured = self._unmeasured(own, ready_made=name in block.answers)
            whole = [Run.of(block, name, run) for run in own]
            quality = functools.partial(self._quality_sheet, block, whole, unmeasured)
            with located(f"{block}: {name}"):
                validity = over_seeds([self._sheet(self._validities, block, run, everything) for run in own], self.seed)
                shared = quality(common & solved[name])
                marks.sheets[name] = validity | shared
                marks.own[name] = shared if np.array_equal(solved[name], common) else quality(solved[name])
        self._void_hard_probabilities(marks)
        return marks

    def _void_hard_probabilities(self, marks: BlockScores) -> None:
        """Leave a score out for all, if one method meets only probabilities of 0 and 1: it is not the least sure."""
        for name in self._of_probabilities:
            scored = {method: own.scores[name] for method, own in marks.sheets.items() if name in own.scores}
            hard = [method for method, score in scored.items() if not score.defined and method not in marks.idle]
            if hard and any(score.defined for score in scored.values()):
                reason = f"for the answers of {', '.join(hard)}, {scored[hard[0]].reason}"
                for method in scored:
                    marks.sheets[method].scores[name] = dataclasses.replace(scored[hard[0]], reason=reason)

    def _unmeasured(self, runs: Sequence[Explanations], ready_made: bool) -> dict[str, str]:
        reasons: dict[str, str] = {}
        if any(np.isnan(run.seconds).any() for run in runs):
            reasons |= dict.fromkeys(self._times, "its ready-made answers came without times")
        if any(np.isnan(run.model_rows).any() for run in runs):
            reasons[MODEL_ROWS] = (
                "its ready-made answers came without a count of model rows"
                if ready_made
                else "it asks a model of its own"
            )
        return reasons

    def _quality_sheet(
        self, block: Block, runs: Sequence[Run], unmeasured: Mapping[str, str], chosen: Mask
    ) -> MethodScores:
        if not chosen.any():
            return MethodScores(per_query=[{} for _ in runs])
        obstacles = [(metric, obstacle(metric, block, block.rows[chosen])) for metric in self._quality]
        usable = [metric for metric, reason in obstacles if not reason]
        sheet = over_seeds([self._run_sheet(usable, block, run, chosen) for run in runs], self.seed)
        reasons = {name: reason for metric, reason in obstacles if reason for name in directions_of(metric)}
        for name, reason in {**reasons, **unmeasured}.items():
            sheet.scores[name] = Score(name, np.nan, 0, better=self.directions.get(name, "lower"), reason=reason)
        return sheet

    def _run_sheet(self, metrics: Sequence[Metric], block: Block, run: Run, chosen: Mask) -> MethodScores:
        sheet = self._sheet([each for each in metrics if not counts_edits(each)], block, run.explanations, chosen)
        sheet |= self._edit_sheet(list(filter(counts_edits, metrics)), block, run, chosen)
        order = {name: at for at, name in enumerate(self.directions)}
        scores = dict(sorted(sheet.scores.items(), key=lambda item: order.get(item[0], len(order))))
        return dataclasses.replace(sheet, scores=scores) | self._rows(run.explanations, chosen)

    def _edit_sheet(self, metrics: Sequence[SeriesMetric], block: Block, run: Run, chosen: Mask) -> MethodScores:
        sheet = MethodScores(per_query=[{}])
        if not metrics:
            return sheet
        pairs = SubsetPairs(*self._arguments(metrics, block, run.explanations, chosen), run.whole, run.rows[chosen])
        for metric in metrics:
            with located(metric.name()):
                measured = metric.measure(pairs)
            for name, measurement in by_name(metric, measured).items():
                key, each = keyed(metric, name, isinstance(measured, Mapping)), measurement(pairs.found)
                interval, better = each.interval(self.seed), self.directions[key]
                sheet.scores[key] = Score(key, each.value, each.n, interval, better=better, reason=each.reason)
                sheet.per_query[0][key] = _spread(each.per_query, chosen)
        sheet.notes.extend(_worth_saying([*run.whole.notes, *pairs.notes]))
        return sheet

    def _rows(self, run: Explanations, chosen: Mask) -> MethodScores:
        rows = np.where(chosen, run.model_rows, np.nan)
        cost = mean_of(rows[:, np.newaxis])(chosen[:, np.newaxis])
        score = Score(MODEL_ROWS, cost.value, cost.n, cost.interval(self.seed), better="lower")
        return MethodScores({MODEL_ROWS: score}, [{MODEL_ROWS: rows}])

    def _sheet(self, metrics: Sequence[Metric], block: Block, run: Explanations, chosen: Mask) -> MethodScores:
        if not metrics:
            return MethodScores(per_query=[{}])
        result = self._plan(metrics, block, run, chosen).run()
        scores = {score.name: score for score in result.scores if not (score.group or score.name.startswith("_"))}
        controls = {(each.name, each.group["control"]): each for each in result.scores if "control" in each.group}
        per_query = {name: _spread(result.cases.get(name), chosen) for name in scores}
        return MethodScores(scores, [per_query], controls, _worth_saying(result.notes))

    def _plan(self, metrics: Sequence[Metric], block: Block, run: Explanations, chosen: Mask) -> Plan:
        X, X_cf, keywords = self._arguments(metrics, block, run, chosen)
        return Evaluator(metrics).prepare(X, X_cf, **keywords)

    def _arguments(
        self, metrics: Sequence[Metric], block: Block, run: Explanations, chosen: Mask
    ) -> tuple[Any, Any, dict[str, Any]]:
        queries, rows = block.problem.queries, block.rows[chosen]
        part = Explanations(run.queries[chosen], run.form, [run.attempts[at] for at in np.flatnonzero(chosen)])
        keywords: dict[str, Any] = {**block.keywords, **inputs_for(metrics, block.inputs, rows)}
        keywords |= {"seed": self.seed, "atol": block.atol}
        if queries.target is not None:
            keywords["target"] = [[label] for label in queries.target[rows]]
        if any(isinstance(metric, Efficiency) for metric in metrics) and not np.isnan(part.seconds).any():
            keywords["time_per_instance"] = part.seconds
        return queries.form.for_model(part.queries.values), part.X_cf, keywords


def _spread(of_chosen: Any, chosen: Mask) -> Floats:
    """Return a value for each of the block's queries, from those of the chosen ones, if there are any."""
    values = np.full(len(chosen), np.nan)
    values[chosen] = np.nan if of_chosen is None else of_chosen
    return values


def _worth_saying(notes: Sequence[str]) -> list[str]:
    return [note for note in notes if _ON_FAILURES not in note]
