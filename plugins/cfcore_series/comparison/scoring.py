"""Score each method in one block: validity on all its queries, and quality on the common ones and on its own."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cfcore.contracts import Floats, Metric, Plan
from cfcore.errors import ModelError, located, summarise
from cfcore.result import Result, Score
from cfcore_series.comparison.blocks import Block
from cfcore_series.comparison.metric_inputs import inputs_for, obstacle, require_usable
from cfcore_series.evaluator import Evaluator, directions_of
from cfcore_series.explanations import Attempt, Explanations
from cfcore_series.measurements import known_mean, mean_of, share_of
from cfcore_series.metrics.efficiency import Efficiency
from cfcore_series.metrics.noise_validity import NoiseValidity
from cfcore_series.metrics.validity import Validity
from cfcore_series.series import Mask

MODEL_ROWS = "model_rows"
SOLVED_NONE = "it solved no query with all seeds"
#: The Evaluator's note on failed attempts. A comparison's cases say more.
_ON_FAILURES = "are failed attempts (None or all NaN)"


@dataclasses.dataclass(frozen=True)
class Sheet:
    """One method's scores on some queries."""

    scores: dict[str, Score] = dataclasses.field(default_factory=dict)
    #: For each run, by score: a value for each of the block's queries, NaN for those not scored.
    per_query: list[dict[str, Floats]] = dataclasses.field(default_factory=list)
    #: What the metrics scored on series for which the answer is known, by score and kind.
    controls: dict[tuple[str, str], Score] = dataclasses.field(default_factory=dict)
    notes: list[str] = dataclasses.field(default_factory=list)

    def __or__(self, other: "Sheet") -> "Sheet":
        per_query = [own | theirs for own, theirs in zip(self.per_query, other.per_query, strict=True)]
        return Sheet(self.scores | other.scores, per_query, self.controls | other.controls, self.notes + other.notes)


@dataclasses.dataclass(frozen=True)
class Marks:
    """One block's scores. Each mapping is by method."""

    block: Block
    #: Validity on all queries, and the rest on the common ones.
    sheets: dict[str, Sheet]
    #: All but validity, on the queries that the method solved.
    own: dict[str, Sheet]
    solved: dict[str, Mask]
    #: The queries that every method solved, apart from those set aside.
    common: Mask
    #: The methods that solved nothing. They would leave no query in common, so they are set aside, and rank last.
    idle: list[str]
    #: The costs that were not measured, each with the reason.
    unmeasured: dict[str, dict[str, str]]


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

    def foresee(self, block: Block) -> set[str] | None:
        """Validate what the metrics need, before any work. Return the names of the scores, if they are known."""
        require_usable([*self._validities, *self._quality], block)
        X = block.problem.queries.X[block.rows]
        seconds = np.nan if any(np.isnan(each.seconds).any() for each in block.answers.values()) else 0
        attempts = [Attempt(x[np.newaxis], seconds, 0, "") for x in X.values]
        stand_in, everything = Explanations(X, block.problem.queries.form, attempts), np.ones(len(X), dtype=bool)
        names = [
            self._plan(each, block, stand_in, everything).scores for each in (self._validities, self._quality) if each
        ]
        return None if None in names else {MODEL_ROWS, *(name for own in names for name in own or () if name[0] != "_")}

    def marks(self, block: Block, runs: Mapping[str, Sequence[Explanations]]) -> Marks:
        """`runs` holds each method's explanations, seed by seed. A query is solved if it has all k in every run."""
        solved = {
            name: np.all([run.found.reshape(len(block.rows), -1).all(axis=1) for run in own], axis=0)
            for name, own in runs.items()
        }
        idle = [name for name in runs if not solved[name].any()]
        rivals = [solved[name] for name in runs if name not in idle]
        common = np.all(rivals, axis=0) if rivals else np.zeros(len(block.rows), dtype=bool)
        marks, everything = Marks(block, {}, {}, solved, common, idle, {}), np.ones_like(common)
        for name, own in runs.items():
            marks.unmeasured[name] = unmeasured = self._unmeasured(own, ready_made=name in block.answers)
            quality = functools.partial(self._quality_sheet, block, own, unmeasured)
            with located(f"{block}: {name}"):
                validity = self._over_seeds([self._sheet(self._validities, block, run, everything) for run in own])
                shared = quality(common & solved[name])
                marks.sheets[name] = validity | shared
                marks.own[name] = shared if np.array_equal(solved[name], common) else quality(solved[name])
        return marks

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
        self, block: Block, runs: Sequence[Explanations], unmeasured: Mapping[str, str], chosen: Mask
    ) -> Sheet:
        if not chosen.any():
            return Sheet(per_query=[{} for _ in runs])
        obstacles = [(metric, obstacle(metric, block, block.rows[chosen])) for metric in self._quality]

        def scored() -> Sheet:
            usable = [metric for metric, reason in obstacles if not reason]
            return self._over_seeds([self._sheet(usable, block, run, chosen) | self._rows(run, chosen) for run in runs])

        try:
            sheet = scored()
        except ModelError as error:  # A model may take only such values as its data have, and noise is a default.
            if not any(isinstance(metric, NoiseValidity) for metric in self._quality):
                raise
            refusal = f"the model refuses series with noise ({summarise(error.__cause__ or error)})"
            obstacles = [(each, refusal if isinstance(each, NoiseValidity) else why) for each, why in obstacles]
            sheet = scored()
        reasons = {name: reason for metric, reason in obstacles if reason for name in directions_of(metric)}
        for name, reason in {**reasons, **unmeasured}.items():
            sheet.scores[name] = Score(name, np.nan, 0, better=self.directions.get(name, "lower"), reason=reason)
        return sheet

    def _rows(self, run: Explanations, chosen: Mask) -> Sheet:
        rows = np.where(chosen, run.model_rows, np.nan)
        cost = mean_of(rows[:, np.newaxis])(chosen[:, np.newaxis])
        score = Score(MODEL_ROWS, cost.value, cost.n, cost.interval(self.seed), better="lower")
        return Sheet({MODEL_ROWS: score}, [{MODEL_ROWS: rows}])

    def _sheet(self, metrics: Sequence[Metric], block: Block, run: Explanations, chosen: Mask) -> Sheet:
        if not metrics:
            return Sheet(per_query=[{}])
        result = self._plan(metrics, block, run, chosen).run()
        scores = {score.name: score for score in result.scores if not (score.group or score.name.startswith("_"))}
        controls = {(each.name, each.group["control"]): each for each in result.scores if "control" in each.group}
        notes = [note for note in result.notes if _ON_FAILURES not in note]
        return Sheet(scores, [dict(_per_query(result, scores, chosen))], controls, notes)

    def _plan(self, metrics: Sequence[Metric], block: Block, run: Explanations, chosen: Mask) -> Plan:
        queries, rows = block.problem.queries, block.rows[chosen]
        part = Explanations(run.queries[chosen], run.form, [run.attempts[at] for at in np.flatnonzero(chosen)])
        keywords: dict[str, Any] = {**block.keywords, **inputs_for(metrics, block.inputs, rows), "seed": self.seed}
        if queries.target is not None:
            keywords["target"] = [[label] for label in queries.target[rows]]
        if any(isinstance(metric, Efficiency) for metric in metrics) and not np.isnan(part.seconds).any():
            keywords["time_per_instance"] = part.seconds
        return Evaluator(metrics).prepare(queries.form.for_model(part.queries.values), part.X_cf, **keywords)

    def _over_seeds(self, by_seed: Sequence[Sheet]) -> Sheet:
        names = [name for name in by_seed[0].scores if all(name in each.scores for each in by_seed)]
        per_query = [each.per_query[0] for each in by_seed]
        scores = {
            name: self._mean([each.scores[name] for each in by_seed], np.array([own[name] for own in per_query]).T)
            for name in names
        }
        return Sheet(scores, per_query, by_seed[0].controls, [note for each in by_seed for note in each.notes])

    def _mean(self, scores: Sequence[Score], values: Floats) -> Score:
        """Seeds are averaged, and the query stays the unit. Only a mean over queries can then have an interval."""
        if all(score == scores[0] for score in scores):
            return scores[0]
        if undefined := [score for score in scores if not score.defined]:
            return undefined[0]
        value = float(np.mean([score.value for score in scores]))
        means = known_mean(values, 1)[:, np.newaxis]
        is_share = np.isin(values[~np.isnan(values)], (0, 1)).all()
        pooled = (share_of if is_share else mean_of)(means)(~np.isnan(means))
        interval = pooled.interval(self.seed) if np.isclose(pooled.value, value, rtol=1e-9, atol=0) else None
        return dataclasses.replace(scores[0], value=value, n=min(score.n for score in scores), interval=interval)


def _per_query(result: Result, scores: Mapping[str, Score], chosen: Mask) -> Iterator[tuple[str, Floats]]:
    for name in scores:
        values = np.full(len(chosen), np.nan)
        values[chosen] = result.cases.get(name, np.nan)
        yield name, values
