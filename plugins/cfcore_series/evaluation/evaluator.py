"""Run metrics on queries and their counterfactuals."""

import dataclasses
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np

from cfcore import Floats, InputError, Plan, Provenance, Result, Score, Spec, resolve
from cfcore.toolkit import as_list, attributed_to, check_scope, installed_plugins, located, progress, suggest
from cfcore_series.contracts import Metric
from cfcore_series.evaluation.inputs import STANDARD_INPUTS
from cfcore_series.evaluation.measurements import Measurement
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.evaluation.runners import Runner, runner_for
from cfcore_series.evaluation.views import describe
from cfcore_series.metrics.base import SeriesMetric, by_name, directions_of, score_name
from cfcore_series.metrics.validity import Validity
from cfcore_series.pairwise.cache import shared_distances
from cfcore_series.series import Mask

_TIME = "_evaluator_time_s"
_RESERVED = (_TIME, "index", "valid", "failed")


class Evaluator:
    """Scores counterfactuals with several metrics, which share predictions, change masks and distances.

    Each score is given for all counterfactuals and, where labels are known, for the valid ones alone. Its interval
    takes the query as the independent unit. The interface follows tscf-eval's manual.

    metrics: instances, names or ``{"use": name, **parameters}`` mappings. Without any, each run takes every built-in
        metric that its inputs allow.
    """

    def __init__(self, metrics: Iterable[Spec[Metric]] | None = None) -> None:
        self.metrics: list[Metric] | None = None
        if metrics is None:
            return
        if not (specs := as_list(metrics)):
            raise InputError("metrics is empty. Leave it out to use every metric that the inputs allow.")
        self.metrics = []
        for index, spec in enumerate(specs):
            with located(f"metrics[{index}]"):
                self.metrics.append(resolve(Metric, spec))
        _require_distinct(name for metric in self.metrics for name in directions_of(metric))

    def evaluate(self, X: Any, X_cf: Any, *, executor: Executor | None = None, **kwargs: Any) -> Result:
        """Score the counterfactuals `X_cf` of the queries `X`. A keyword not listed here must be a metric's own.

        X: ``(M, T)`` or ``(M, C, T)``.
        X_cf: the shape of `X`, with one more axis at position 1 for several a query; or what `explain` returned.
        model: the classifier that was explained.
        X_train: its training series.
        y, y_cf, y_train: the labels of `X`, `X_cf` and `X_train`, used if there is no model.
        target: the class to reach, or one for each query. Without it, any other class will do.
        time_per_instance, hardness_scores, perturbed_inputs, cf_sets, other_models: the inputs of `Efficiency`,
            `CounterfactualHardness`, `PerturbationStability` and `Transfer`.
        atol: the largest difference that is no edit. Without it, it follows the data's scale and rounding.
        layout: "time_first" if series are ``(T, C)``, or "channels_first".
        seed: seeds the intervals and the random metrics.
        batch_size: the most rows in one call of the model.
        executor: runs the model's batches and the distances.
        """
        with check_scope(executor):
            return self.prepare(X, X_cf, **kwargs).run()

    @check_scope()
    def prepare(self, X: Any, X_cf: Any, **kwargs: Any) -> Plan:
        """Validate the arguments of `evaluate`, and return the work that is left."""
        started = time.perf_counter()
        metrics: list[Any] = self.metrics or [entry.load()() for entry in installed_plugins().built_ins("metrics")]
        runners = list(map(runner_for, metrics))
        _check_keywords(runners, kwargs)
        pairs = Pairs(X, X_cf, **kwargs)
        if self.metrics is None:
            lacks = {runner: metric.unsuited(pairs) for runner, metric in zip(runners, metrics, strict=True)}
            runners = [runner for runner in runners if not lacks[runner]]
            if skipped := {runner: missing for runner, missing in lacks.items() if missing}:
                pairs.note(f"{len(skipped)} metrics were not run: {_describe(skipped)}.")
        valid = validate(runners, pairs)
        preparation = time.perf_counter() - started
        names = declared_scores(runners)
        return Plan(lambda: _result(runners, pairs, valid, preparation), names and [_TIME, *names])


def _require_distinct(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if not isinstance(name, str) or not name:
            raise InputError(f"A score's key must be text, not {name!r}.")
        if name in _RESERVED:
            raise InputError(f"The key {name!r} is reserved. Give the metric another, with key=.")
        if count > 1:
            raise InputError(f"{count} metrics have the key {name!r}. Give one of them another, with key=.")


def _check_keywords(runners: Sequence[Runner], keywords: Mapping[str, Any]) -> None:
    named = {name for runner in runners for name in runner.keywords}
    for name in keywords:
        if name not in STANDARD_INPUTS | named:
            raise InputError(f"Unknown keyword {name!r}. {suggest(name, STANDARD_INPUTS | named)}")
    timed = "time_per_instance" in named or any(runner.metric.name() == "efficiency_time_s" for runner in runners)
    if keywords.get("time_per_instance") is not None and not timed:
        raise InputError("time_per_instance was given, but no metric uses it. Add Efficiency().")
    if keywords.get("other_models") is not None and "other_models" not in named:
        raise InputError("other_models was given, but no metric uses it. Add Transfer().")


def _describe(lacking: Mapping[Runner, list[str]]) -> str:
    return "; ".join(f"{runner.metric.name()} needs {' and '.join(missing)}" for runner, missing in lacking.items())


def declared_scores(runners: Sequence[Runner]) -> list[str] | None:
    """Return the names of the scores, or None if some are known only once their metric has run."""
    known = all(runner.declares_scores for runner in runners)
    return [name for runner in runners for name in directions_of(runner.metric)] if known else None


def validate(runners: Sequence[Runner], pairs: Pairs) -> Mask | None:
    """Refuse inputs that a metric cannot score. Return the ``(M, K)`` mask of valid attempts, if it is known."""
    if lacking := {runner: missing for runner in runners if (missing := runner.missing(pairs))}:
        raise InputError(f"Inputs are missing: {_describe(lacking)}.")
    # Asking the model now finds its faults before a config's earlier checks have run.
    valid = pairs.grid(pairs.valid, failed=0) > 0 if pairs.has_labels else None
    for runner in runners:
        if isinstance(runner.metric, SeriesMetric):
            with located(runner.metric.name()):
                runner.metric.validate(pairs)
    return valid


def score_pairs(
    runners: Sequence[Runner], pairs: Pairs, valid: Mask | None = None
) -> tuple[list[Score], dict[str, Floats]]:
    """Return the scores, and by name their values per query. With `valid`, that subset is scored too."""
    scores: list[Score] = []
    per_query, seed = {}, pairs.inputs.seed
    with shared_distances(), progress("evaluating", len(runners)) as advance:
        for runner in runners:
            metric, directions = runner.metric, by_name(runner.metric.better)
            with located(metric.name()), attributed_to(metric), progress(metric.name(), 1):
                for name, measurement in runner.measure(pairs).items():
                    key, overall = score_name(metric, name), measurement(np.ones_like(pairs.found))
                    better = directions.get(name or metric.name(), directions.get(None))
                    scores.append(score := overall.score(key, seed, better=better))
                    if valid is not None:
                        scores.append(_over_valid(metric, score, measurement, valid, pairs))
                    for kind, control in overall.controls.items():
                        scores.append(control.score(key, seed, group={"control": kind}, gated=False))
                    for remark in overall.remarks:
                        pairs.note(remark)
                    if overall.per_query is not None:
                        per_query[key] = overall.per_query
            _require_distinct(score.name for score in scores if not score.group)
            advance(1)
    for note in (note for model in pairs.inputs.models for note in model.notes):
        pairs.note(note)
    return scores, per_query


def _over_valid(metric: Metric, overall: Score, measurement: Measurement, valid: Mask, pairs: Pairs) -> Score:
    """An unchanged series has perfect proximity, so each score is also given for the valid ones alone."""
    by_construction = isinstance(metric, Validity) and (metric.mode == "hard" or not pairs.model)
    details: dict[str, Any] = {"group": {"subset": "valid"}, "better": overall.better, "gated": not by_construction}
    if valid.all():
        return dataclasses.replace(overall, **details)
    estimate = measurement(valid)
    if not valid.any():
        estimate = dataclasses.replace(estimate, reason="no counterfactual is valid")
    return estimate.score(overall.name, pairs.inputs.seed, **details)


def _result(runners: Sequence[Runner], pairs: Pairs, valid: Mask | None, preparation: float) -> Result:
    started, inputs = time.perf_counter(), pairs.inputs
    if valid is None:
        pairs.note("Without a model or labels, validity is unknown: the scores include any invalid counterfactual.")
    scores, per_query = score_pairs(runners, pairs, valid)
    cases: dict[str, Any] = {
        "index": range(len(pairs.X)),
        "valid": [None] * len(pairs.X) if valid is None else _per_query(valid),
        "failed": _per_query(~pairs.found),
        **per_query,
    }
    check = {"use": "evaluate", "metrics": [runner.metric for runner in runners], **inputs.as_config()}
    provenance = Provenance.record(check, inputs.seed, inputs.contents(), *inputs.models)
    views, guide = describe(pairs, valid, scores, cases)
    scores.append(Score(_TIME, preparation + time.perf_counter() - started, 1, better="lower"))
    return Result(scores, cases, pairs.notes, provenance, name="evaluate", views=views, guide=guide)


def _per_query(grid: Mask) -> Any:
    """Return a flag per query or, with several attempts, the share of them."""
    return grid[:, 0] if grid.shape[1] == 1 else grid.mean(axis=1)
