"""Run metrics on queries and their counterfactuals."""

import dataclasses
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np

from cfcore import InputError, Plan, Provenance, Result, Score, Spec, resolve
from cfcore.toolkit import Better, as_list, attributed_to, check_scope, installed_plugins, located, progress, suggest
from cfcore_series.contracts import Metric
from cfcore_series.foreign_metric import ForeignMetric, OverridingMetric
from cfcore_series.inputs.evaluation import STANDARD_INPUTS
from cfcore_series.measurements import Estimate, Measurement
from cfcore_series.metrics.base import SeriesMetric, by_name, keyed
from cfcore_series.metrics.validity import Validity
from cfcore_series.pairs import Pairs
from cfcore_series.pairwise.cache import shared_distances
from cfcore_series.series import Mask
from cfcore_series.views import describe

_TIME = "_evaluator_time_s"
_RESERVED = (_TIME, "index", "valid", "failed")
_VALID_SUBSET = {"subset": "valid"}


class Evaluator:
    """Scores counterfactuals with several metrics, which share predictions, change masks and distances.

    `metrics` are instances, names or ``{"use": name, **parameters}`` mappings. Without any, each run takes
    every built-in metric that its inputs allow.
    """

    def __init__(self, metrics: Iterable[Spec[Metric]] | None = None) -> None:
        self.metrics: list[Metric] | None = None
        if metrics is None:
            return
        specs = as_list(metrics)
        if not specs:
            raise InputError("metrics is empty. Leave it out to use every metric that the inputs allow.")
        self.metrics = []
        for index, spec in enumerate(specs):
            with located(f"metrics[{index}]"):
                self.metrics.append(resolve(Metric, spec))
        _require_distinct(name for metric in self.metrics for name in _score_names(metric))

    def evaluate(self, X: Any, X_cf: Any, *, executor: Executor | None = None, **kwargs: Any) -> Result:
        """Score the counterfactuals `X_cf` of the queries `X`.

        `X` is ``(M, T)`` or ``(M, C, T)``. `X_cf` has its shape, or one more axis at position 1; or it is
        what `explain` returned for `X`, which brings its times.
        The standard keywords are ``model``, ``X_train``, ``y``, ``y_cf``, ``y_train``, ``target``,
        ``time_per_instance``, ``hardness_scores``, ``perturbed_inputs``, ``cf_sets``, ``other_models``, ``atol``,
        ``layout``, ``seed`` and ``batch_size``. Any other must be one that a metric names.
        Heavy work goes to `executor`.
        """
        with check_scope(executor):
            return self.prepare(X, X_cf, **kwargs).run()

    @check_scope()
    def prepare(self, X: Any, X_cf: Any, **kwargs: Any) -> Plan:
        """Validate the arguments of `evaluate`, and return the work that is left."""
        started = time.perf_counter()
        metrics: Sequence[Metric] = self.metrics or [
            entry.load()() for entry in installed_plugins().built_ins("metrics")
        ]
        _check_keywords(metrics, kwargs)
        pairs = Pairs(X, X_cf, kwargs)
        if self.metrics is None:
            metrics = _suited(metrics, pairs)
        elif lacking := [(metric, missing) for metric in metrics if (missing := _missing(metric, pairs))]:
            raise InputError(f"Inputs are missing: {_describe(lacking)}.")
        # Asking the model now finds its faults before a config's earlier checks have run.
        valid = pairs.grid(pairs.valid, failed=0) > 0 if pairs.has_labels else None
        for metric in metrics:
            if isinstance(metric, SeriesMetric):
                with located(metric.name()):
                    metric.validate(pairs)
        preparation = time.perf_counter() - started
        known = all(isinstance(_runner(metric), SeriesMetric) for metric in metrics)
        scores = [_TIME, *(name for metric in metrics for name in _score_names(metric))]
        return Plan(lambda: _run(metrics, pairs, valid, preparation), scores if known else None)


def _runner(metric: Metric) -> SeriesMetric | ForeignMetric:
    if not isinstance(metric, SeriesMetric):
        return ForeignMetric(metric)
    return metric if type(metric).compute is SeriesMetric.compute else OverridingMetric(metric)


def _score_names(metric: Metric) -> list[str]:
    if isinstance(metric, SeriesMetric):
        return metric.score_names()
    return [keyed(metric, metric.name(), several=False)]


def directions_of(metric: Metric) -> dict[str, Better]:
    """Return which way is better for each score that a metric declares."""
    several = isinstance(metric.better, Mapping)
    declared = metric.better if isinstance(metric.better, Mapping) else {metric.name(): metric.better}
    return {keyed(metric, name, several): better for name, better in declared.items()}


def _require_distinct(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if not isinstance(name, str) or not name:
            raise InputError(f"A score's key must be text, not {name!r}.")
        if name in _RESERVED:
            raise InputError(f"The key {name!r} is reserved. Give the metric another, with key=.")
        if count > 1:
            raise InputError(f"{count} metrics have the key {name!r}. Give one of them another, with key=.")


def _keywords(metric: Metric) -> set[str]:
    positional = metric.positional if isinstance(metric, SeriesMetric) else ()
    return ForeignMetric(metric).keywords | set(positional)


def _check_keywords(metrics: Sequence[Metric], keywords: Mapping[str, Any]) -> None:
    named = {name for metric in metrics for name in _keywords(metric)}
    for name in keywords:
        if name not in STANDARD_INPUTS | named:
            raise InputError(f"Unknown keyword {name!r}. {suggest(name, STANDARD_INPUTS | named)}")
    timed = "time_per_instance" in named or any(metric.name() == "efficiency_time_s" for metric in metrics)
    if keywords.get("time_per_instance") is not None and not timed:
        raise InputError("time_per_instance was given, but no metric uses it. Add Efficiency().")
    if keywords.get("other_models") is not None and "other_models" not in named:
        raise InputError("other_models was given, but no metric uses it. Add Transfer().")


def _missing(metric: Metric, pairs: Pairs) -> list[str]:
    if isinstance(metric, SeriesMetric):
        return metric.missing(pairs)
    return [name for name in ForeignMetric(metric).required if name not in pairs.given]


def _suited(metrics: Sequence[Metric], pairs: Pairs) -> list[Metric]:
    lacking = [(m, m.unsuited(pairs) if isinstance(m, SeriesMetric) else _missing(m, pairs)) for m in metrics]
    if skipped := [(metric, missing) for metric, missing in lacking if missing]:
        pairs.note(f"{len(skipped)} metrics were not run: {_describe(skipped)}.")
    return [metric for metric, missing in lacking if not missing]


def _describe(lacking: Iterable[tuple[Metric, list[str]]]) -> str:
    return "; ".join(f"{metric.name()} needs {' and '.join(missing)}" for metric, missing in lacking)


def _run(metrics: Sequence[Metric], pairs: Pairs, valid: Mask | None, preparation: float) -> Result:
    started = time.perf_counter()
    if valid is None:
        pairs.note("Without a model or labels, validity is unknown: the scores include any invalid counterfactual.")
    scores: list[Score] = []
    cases: dict[str, Any] = {
        "index": range(len(pairs.X)),
        "valid": [None] * len(pairs.X) if valid is None else _per_query(valid),
        "failed": _per_query(~pairs.found),
    }
    with shared_distances(), progress("evaluating", len(metrics)) as advance:
        for metric in metrics:
            with located(metric.name()), attributed_to(metric), progress(metric.name(), 1):
                measured = _runner(metric).measure(pairs)
                for name, measurement in by_name(metric, measured).items():
                    key = keyed(metric, name, several=isinstance(measured, Mapping))
                    overall = measurement(np.ones_like(pairs.found))
                    better = metric.better.get(name) if isinstance(metric.better, Mapping) else metric.better
                    scores.append(score := _score(key, overall, pairs.seed, better=better))
                    if valid is not None:
                        scores.append(_over_valid(metric, score, measurement, valid, pairs))
                    for kind, control in overall.controls.items():
                        scores.append(_score(key, control, pairs.seed, group={"control": kind}, gated=False))
                    for remark in overall.remarks:
                        pairs.note(remark)
                    if overall.per_query is not None:
                        cases[key] = overall.per_query
            _require_distinct(score.name for score in scores if not score.group)
            advance(1)
    check = {"use": "evaluate", "metrics": list(metrics)}
    check |= {name: pairs.given[name] for name in ("target", "layout", "atol") if name in pairs.given}
    for note in (note for model in pairs.models if model for note in model.notes):
        pairs.note(note)
    provenance = Provenance.record(check, pairs.seed, pairs.contents(), *pairs.models)
    views, guide = describe(pairs, valid, scores, cases)
    scores.append(Score(_TIME, preparation + time.perf_counter() - started, 1, better="lower"))
    return Result(scores, cases, pairs.notes, provenance, name="evaluate", views=views, guide=guide)


def _per_query(grid: Mask) -> Any:
    """Return a flag per query or, with several attempts, the share of them."""
    return grid[:, 0] if grid.shape[1] == 1 else grid.mean(axis=1)


def _score(name: str, estimate: Estimate, seed: int, **details: Any) -> Score:
    return Score(name, estimate.value, estimate.n, estimate.interval(seed), reason=estimate.reason, **details)


def _over_valid(metric: Metric, overall: Score, measurement: Measurement, valid: Mask, pairs: Pairs) -> Score:
    """An unchanged series has perfect proximity, so each score is also given for the valid ones alone."""
    by_construction = isinstance(metric, Validity) and (metric.mode == "hard" or not pairs.model)
    details: dict[str, Any] = {"group": _VALID_SUBSET, "better": overall.better, "gated": not by_construction}
    if valid.all():
        return dataclasses.replace(overall, **details)
    estimate = measurement(valid)
    if not valid.any():
        estimate = dataclasses.replace(estimate, reason="no counterfactual is valid")
    return _score(overall.name, estimate, pairs.seed, **details)
