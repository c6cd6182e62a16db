"""Score each method in one block: validity on all its queries, and quality on the common ones and on its own."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cfcore import Floats, InputError, Score
from cfcore.toolkit import located, suggest
from cfcore_series.comparison.blocks import Block
from cfcore_series.contracts import Metric
from cfcore_series.evaluation.evaluator import Evaluator, declared_scores, score_pairs, validate
from cfcore_series.evaluation.inputs import STANDARD_INPUTS
from cfcore_series.evaluation.measurements import known_mean, mean_of, share_of
from cfcore_series.evaluation.pairs import FAILED_ATTEMPTS, Pairs
from cfcore_series.evaluation.runners import Runner, length_of, runner_for
from cfcore_series.explanation.explanations import Explanations, from_array
from cfcore_series.inputs.arrays import entries_at
from cfcore_series.metrics.base import directions_of, score_name
from cfcore_series.metrics.confidence import Confidence
from cfcore_series.metrics.edits import EditMetric
from cfcore_series.metrics.efficiency import Efficiency
from cfcore_series.metrics.validity import Validity
from cfcore_series.series import Indices, Mask

MODEL_ROWS = "model_rows"
SOLVED_NONE = "it solved no query with all seeds"


@dataclasses.dataclass(frozen=True)
class MethodScores:
    """One method's scores on some queries."""

    scores: dict[str, Score] = dataclasses.field(default_factory=dict)
    #: For each run, by score: a value for each of the block's queries, NaN for those not scored.
    per_query: list[dict[str, Floats]] = dataclasses.field(default_factory=list)
    #: What the metrics scored on series for which the answer is known, by score and kind.
    controls: dict[tuple[str, str], Score] = dataclasses.field(default_factory=dict)
    notes: list[str] = dataclasses.field(default_factory=list)

    def __or__(self, other: "MethodScores") -> "MethodScores":
        per_query = [own | theirs for own, theirs in zip(self.per_query, other.per_query, strict=True)]
        return MethodScores(
            self.scores | other.scores, per_query, self.controls | other.controls, self.notes + other.notes
        )


@dataclasses.dataclass(frozen=True)
class BlockScores:
    """The scores of all methods in one block. Each mapping is by method."""

    block: Block
    #: Validity on all queries, and the rest on the common ones.
    ranked: dict[str, MethodScores]
    #: All but validity, on the queries that the method solved.
    own: dict[str, MethodScores]
    solved: dict[str, Mask]
    #: The queries that every method solved, apart from those set aside.
    common: Mask
    #: The methods that solved nothing. They would leave no query in common, so they are set aside, and rank last.
    idle: list[str]
    #: The costs that were not measured, each with the reason.
    unmeasured: dict[str, dict[str, str]]

    def control_rates(self) -> Iterator[Score]:
        """Yield what each metric scored on its controls: once, or for each method if that depends on its answers."""
        by_method = {method: self.own[method].controls | entry.controls for method, entry in self.ranked.items()}
        for name, kind in dict.fromkeys(key for own in by_method.values() for key in own):
            rates = {method: own[name, kind] for method, own in by_method.items() if (name, kind) in own}
            alike = len({(repr(rate.value), rate.n) for rate in rates.values()}) == 1
            for method, rate in list(rates.items())[: 1 if alike else None]:
                group = {"metric": name, **self.block.group, "control": kind} | ({} if alike else {"method": method})
                yield dataclasses.replace(rate, name="control_rate", group=group)


class _SubsetPairs(Pairs):
    """The pairs of some solved queries, which take their edit masks from all of the method's counterfactuals.

    A few rows may be too little evidence of rounding, so a subset read alone could count every cell as changed.
    """

    def __init__(self, whole: Pairs, rows: Indices, /, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._whole, self._among = whole, np.isin(whole.query, rows)
        self._edits: dict[tuple[object, ...], Mask] = {}

    def edits(self, atol: float | None = None, rtol: float | None = None, *, strict: bool = True) -> Mask:
        if (key := (atol, rtol, strict)) not in self._edits:
            self._edits[key] = self._whole.edits(atol, rtol, strict=strict)[self._among, :, : self.cf.values.shape[-1]]
            self._edits[key].flags.writeable = False
        return self._edits[key]


class Scorer:
    """Applies a comparison's metrics to each block. Validity is always among them."""

    def __init__(self, metrics: Sequence[Metric], seed: int) -> None:
        self.seed = seed
        validities = [metric for metric in metrics if isinstance(metric, Validity)]
        validities = validities if Validity() in validities else [Validity(), *validities]
        quality = [metric for metric in metrics if not isinstance(metric, Validity)]
        Evaluator([*validities, *quality])  # It refuses two metrics of one name.
        self._validities, self._quality = list(map(runner_for, validities)), list(map(runner_for, quality))
        self._times = [score_name(each) for each in quality if isinstance(each, Efficiency)]
        #: The scores of cost. They are tested, but weighed only on request: time differs from run to run.
        self.costs = {MODEL_ROWS, *self._times}
        self.directions = {name: better for metric in metrics for name, better in directions_of(metric).items()}
        of_probabilities = (each for each in metrics if isinstance(each, Confidence | Validity))
        self._of_probabilities = [name for each in of_probabilities for name in directions_of(each)]

    def validate(self, block: Block) -> set[str] | None:
        """Validate what the metrics need, before any work. Return the names of the scores, if they are known."""
        runners = [*self._validities, *self._quality]
        _align_inputs(runners, block)
        for runner in runners:
            if reason := _unmatched(runner, block, block.rows):
                raise InputError(f"{runner.metric.name()}: {reason}.")
        for method, answers in block.answers.items():
            with located(f"counterfactuals[{method!r}]"):  # Rounding that cannot be told from edits is refused.
                block.changes_immutable(method)
                whole = block.pairs_without_model(answers)
                for runner in runners:
                    if isinstance(runner.metric, EditMetric) and runner.declares_scores:
                        runner.metric.validate(whole)
        X = block.problem.queries.X[block.rows]
        seconds = np.nan if any(np.isnan(each.seconds).any() for each in block.answers.values()) else 0
        stand_in = from_array(X, block.problem.queries.form, X.values, seconds)
        validate(runners, Pairs(**self._arguments(runners, block, stand_in, np.ones(len(X), dtype=bool))))
        return {MODEL_ROWS, *names} if (names := declared_scores(runners)) else None

    def score(self, block: Block, runs: Mapping[str, Sequence[Explanations]]) -> BlockScores:
        """`runs` holds each method's explanations, seed by seed. A query is solved if it has all k in every run."""
        solved = {
            name: np.all([run.found.reshape(len(block.rows), -1).all(axis=1) for run in own], axis=0)
            for name, own in runs.items()
        }
        idle = [name for name in runs if not solved[name].any()]
        rivals = [solved[name] for name in runs if name not in idle]
        common = np.all(rivals, axis=0) if rivals else np.zeros(len(block.rows), dtype=bool)
        outcome, everything = BlockScores(block, {}, {}, solved, common, idle, {}), np.ones_like(common)
        for name, own in runs.items():
            outcome.unmeasured[name] = unmeasured = self._unmeasured(own, precomputed=name in block.answers)
            wholes = {run: block.pairs_without_model(block.answers.get(name, run)) for run in own}
            quality = functools.partial(self._quality_scores, block, name, wholes, unmeasured)
            with located(f"{block}: {name}"):
                pairs = (Pairs(**self._arguments(self._validities, block, run, everything)) for run in own)
                validity = _over_seeds([_run_scores(self._validities, each, everything) for each in pairs], self.seed)
                shared = quality(common & solved[name])
                outcome.ranked[name] = validity | shared
                outcome.own[name] = shared if np.array_equal(solved[name], common) else quality(solved[name])
        self._void_hard_probabilities(outcome)
        return outcome

    def _void_hard_probabilities(self, outcome: BlockScores) -> None:
        """Leave a score out for all, if one method meets only probabilities of 0 and 1: it is not the least sure."""
        for name in self._of_probabilities:
            scored = {method: own.scores[name] for method, own in outcome.ranked.items() if name in own.scores}
            hard = [method for method, score in scored.items() if not score.defined and method not in outcome.idle]
            if hard and any(score.defined for score in scored.values()):
                reason = f"for the answers of {', '.join(hard)}, {scored[hard[0]].reason}"
                for method in scored:
                    outcome.ranked[method].scores[name] = dataclasses.replace(scored[hard[0]], reason=reason)

    def _unmeasured(self, runs: Sequence[Explanations], precomputed: bool) -> dict[str, str]:
        reasons: dict[str, str] = {}
        if any(np.isnan(run.seconds).any() for run in runs):
            reasons |= dict.fromkeys(self._times, "its ready-made answers came without times")
        if any(np.isnan(run.model_rows).any() for run in runs):
            reasons[MODEL_ROWS] = (
                "its ready-made answers came without a count of model rows"
                if precomputed
                else "it asks a model of its own"
            )
        return reasons

    def _quality_scores(
        self, block: Block, method: str, runs: Mapping[Explanations, Pairs], unmeasured: Mapping[str, str], chosen: Mask
    ) -> MethodScores:
        """Score the chosen queries. Each run comes with the pairs of all that the method gave, verified or not."""
        if not chosen.any():
            return MethodScores(per_query=[{} for _ in runs])
        unmatched = {runner: _unmatched(runner, block, block.rows[chosen]) for runner in self._quality}
        usable, by_seed = [runner for runner, reason in unmatched.items() if not reason], []
        rows = block.rows[chosen] if method in block.answers else np.flatnonzero(chosen)
        order = {name: at for at, name in enumerate(self.directions)}
        for run, whole in runs.items():
            pairs = _SubsetPairs(whole, rows, **self._arguments(usable, block, run, chosen))
            one = _run_scores(usable, pairs, chosen)
            scores = dict(sorted(one.scores.items(), key=lambda item: order.get(item[0], len(order))))
            one.per_query[0][MODEL_ROWS] = counts = np.where(chosen, run.model_rows, np.nan)
            cost = mean_of(counts[:, np.newaxis])(chosen[:, np.newaxis])
            scores[MODEL_ROWS] = cost.score(MODEL_ROWS, self.seed, better="lower")
            by_seed.append(dataclasses.replace(one, scores=scores, notes=one.notes + _notes(whole)))
        means = _over_seeds(by_seed, self.seed)
        reasons = {name: reason for each, reason in unmatched.items() if reason for name in directions_of(each.metric)}
        for name, reason in {**reasons, **unmeasured}.items():
            means.scores[name] = Score(name, np.nan, 0, better=self.directions.get(name, "lower"), reason=reason)
        return means

    def _arguments(self, runners: Sequence[Runner], block: Block, run: Explanations, chosen: Mask) -> dict[str, Any]:
        """Return the arguments of `Pairs` for the chosen queries, with the keywords that `runners` name."""
        queries, rows = block.problem.queries, block.rows[chosen]
        part = Explanations(run.queries[chosen], run.form, [run.attempts[at] for at in np.flatnonzero(chosen)])
        keywords: dict[str, Any] = {**block.keywords, "seed": self.seed, "atol": block.atol}
        named, per_query = _keywords(runners)
        for name in (name for name in block.inputs if name in named):
            keywords[name] = entries_at(block.inputs[name], rows) if name in per_query else block.inputs[name]
        if queries.target is not None:
            keywords["target"] = [[label] for label in queries.target[rows]]
        if any(isinstance(each.metric, Efficiency) for each in runners) and not np.isnan(part.seconds).any():
            keywords["time_per_instance"] = part.seconds
        return keywords | {"X": queries.form.for_model(part.queries.values), "X_cf": part.X_cf}


def _keywords(runners: Sequence[Runner]) -> tuple[set[str], set[str]]:
    """Return the inputs that the metrics take, and those of them that have an entry per query."""
    return {"y"}.union(*(each.keywords for each in runners)), {"y"}.union(*(each.per_query for each in runners))


def _align_inputs(runners: Sequence[Runner], block: Block) -> None:
    """Refuse an input that no metric names, or that lacks an entry per query. Put the others in the order of X."""
    alignment, count = block.problem.queries.rows, len(block.problem.queries.X)
    named, per_query = _keywords(runners)
    for name, value in block.inputs.items():
        if name == "other_models" and name not in named:
            raise InputError('other_models was given, but no metric uses it. Add "transfer" to the metrics.')
        if name not in named:
            raise InputError(f"inputs: no metric takes the keyword {name!r}. {suggest(name, named - STANDARD_INPUTS)}")
        if name in per_query and length_of(value) != count:
            found = "is no sequence" if length_of(value) is None else f"has {length_of(value)}"
            raise InputError(f"inputs: {name} needs an entry for each of the {count} rows of X, but {found}.")
        if name in per_query or alignment.knows(value):
            value = alignment.aligned(name, value)
            block.inputs[name] = value.reset_index(drop=True) if hasattr(value, "iloc") else value


def _unmatched(runner: Runner, block: Block, rows: Indices) -> str | None:
    count = len(block.problem.queries.X)
    return runner.unmatched(block.inputs, count) if len(rows) < count else None


def _run_scores(runners: Sequence[Runner], pairs: Pairs, chosen: Mask) -> MethodScores:
    """Score one run on the chosen queries of a block, which are those of `pairs`."""
    validate(runners, pairs)
    every, columns = score_pairs(runners, pairs)
    scores = {score.name: score for score in every if not (score.group or score.name.startswith("_"))}
    per_query = {name: np.full(len(chosen), np.nan) for name in scores}
    for name in per_query.keys() & columns.keys():
        per_query[name][chosen] = columns[name]
    controls = {(each.name, each.group["control"]): each for each in every if each.group}
    return MethodScores(scores, [per_query], controls, _notes(pairs))


def _notes(pairs: Pairs) -> list[str]:
    """Leave out the note on failed attempts: a comparison's cases say more."""
    return [note for note in pairs.notes if FAILED_ATTEMPTS not in note]


def _over_seeds(by_seed: Sequence[MethodScores], seed: int) -> MethodScores:
    """Average scores over runs with different seeds. `seed` is that of the bootstrap intervals."""
    names = [name for name in by_seed[0].scores if all(name in each.scores for each in by_seed)]
    per_query = [each.per_query[0] for each in by_seed]
    scores = {
        name: _mean([each.scores[name] for each in by_seed], np.array([own[name] for own in per_query]).T, seed)
        for name in names
    }
    return MethodScores(scores, per_query, by_seed[0].controls, [note for each in by_seed for note in each.notes])


def _mean(scores: Sequence[Score], values: Floats, seed: int) -> Score:
    """Average one score over seeds. The query stays the unit, so only a mean over queries gets an interval."""
    if all(score == scores[0] for score in scores):
        return scores[0]
    if undefined := [score for score in scores if not score.defined]:
        return undefined[0]
    value = float(np.mean([score.value for score in scores]))
    means = known_mean(values, 1)[:, np.newaxis]
    is_share = np.isin(values[~np.isnan(values)], (0, 1)).all()
    pooled = (share_of if is_share else mean_of)(means)(~np.isnan(means))
    interval = pooled.interval(seed) if np.isclose(pooled.value, value, rtol=1e-9, atol=0) else None
    return dataclasses.replace(scores[0], value=value, n=min(score.n for score in scores), interval=interval)
