"""Give the evaluator one interface to every metric, whether it has ``measure`` or only ``compute``."""

import dataclasses
import functools
import inspect
import reprlib
import warnings
from collections.abc import Callable, Iterable, Mapping, Sized
from typing import Any

import numpy as np

from cfcore import CfcoreWarning, Floats, Model, ModelUnavailableError, PluginError
from cfcore.toolkit import as_array, as_list, describe_error, keywords_for
from cfcore_series.contracts import Metric
from cfcore_series.evaluation.inputs import PER_QUERY_INPUTS, PER_TRAINING_INPUTS, STANDARD_INPUTS, Inputs
from cfcore_series.evaluation.measurements import NOTHING_TO_SCORE, Estimate, Measurement, mean_of
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.metrics.base import SeriesMetric, by_name, measurements_of
from cfcore_series.series import Form, Indices, Mask, natural

#: By score name, or under None for a metric's single score.
Estimates = dict[str | None, Estimate]


class Runner:
    """Runs a metric through ``compute``, which gets copies in the user's layout, with a row per counterfactual."""

    #: Whether the metric's `better` names all its scores.
    declares_scores = False

    def __init__(self, metric: Metric) -> None:
        self.metric, self.per_query = metric, set(as_list(metric.per_query))
        parameters = list(inspect.signature(metric.compute).parameters.values())[2:]
        named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        self._required = dict.fromkeys([*as_list(metric.needs), *(p.name for p in named if p.default is p.empty)])
        #: The keywords that the metric names.
        self.keywords = {*self._required, *self.per_query, *(p.name for p in named)}

    def missing(self, pairs: Pairs) -> list[str]:
        return [name for name in self._required if name not in pairs.inputs.given]

    def unmatched(self, given: Mapping[str, Any], count: int) -> str | None:
        """Say why the metric cannot score a subset of `count` queries, if a keyword would not follow its rows."""
        for name in sorted(self.keywords - STANDARD_INPUTS - self.per_query):
            if length_of(given.get(name)) == count:
                return f"{name!r} seems to hold an entry per query; list it in the metric's per_query"
        return None

    def measure(self, pairs: Pairs) -> Mapping[str | None, Measurement]:
        everything = np.ones_like(pairs.found)
        overall = self._estimates(pairs, everything)
        computed = {everything.tobytes(): overall}

        def measure(name: str | None, chosen: Mask) -> Estimate:
            if chosen.tobytes() not in computed:
                try:
                    computed[chosen.tobytes()] = self._estimates(pairs, chosen)
                except ModelUnavailableError:
                    raise
                except Exception as error:  # Nobody asked for the subset, and it may be too small for the metric.
                    reason = f"on this subset, the metric raised {describe_error(error)}"
                    computed[chosen.tobytes()] = _undefined(reason)
            estimates = computed[chosen.tobytes()]
            return estimates.get(name) or estimates.get(None) or Estimate(np.nan, 0, reason="the metric omitted it")

        names: Iterable[str | None] = overall if None not in overall else [None]
        if None in overall and not overall[None].n and len(declared := by_name(self.metric.better)) > 1:
            names = declared
        return {name if name is None else str(name): functools.partial(measure, name) for name in names}

    def _estimates(self, pairs: Pairs, chosen: Mask) -> Estimates:
        used = chosen & pairs.found
        if self.metric.takes_sets:
            used &= used.all(axis=1, keepdims=True)
        rows = np.flatnonzero(used[:, 0]) if self.metric.takes_sets else np.nonzero(used)[0]
        if reason := self._obstacle(pairs, rows):
            return _undefined(reason)
        attempts = rows if self.metric.takes_sets else used
        values = self._call(self.metric.compute, pairs.inputs, rows, attempts)
        detailed = type(self.metric).per_instance is not Metric.per_instance
        cases = self._call(self.metric.per_instance, pairs.inputs, rows, attempts) if detailed else None
        estimates = {}
        for name, value in by_name(values).items():
            numbers = _numbers(value, len(rows))
            if numbers.ndim and chosen.all() and (skipped := np.isnan(numbers).sum()):
                pairs.note(f"{name or self.metric.name()}: {skipped} of {len(rows)} rows are NaN, and were left out.")
            estimates[name] = self._estimate(numbers, by_name(cases).get(name), used, len(rows))
        return estimates

    def _obstacle(self, pairs: Pairs, rows: Indices) -> str | None:
        """Say why the metric cannot be given `rows`, if so."""
        if not len(rows):
            return NOTHING_TO_SCORE
        everything = np.array_equal(rows, np.arange(len(pairs.X)))
        return None if everything else self.unmatched(pairs.inputs.given, len(pairs.X))

    def _call(self, method: Callable[..., Any], inputs: Inputs, rows: Indices, attempts: Any) -> Any:
        """Call `method` on the queries `rows`. `attempts` indexes ``(M, K)`` arrays to match."""
        form, keywords = inputs.form.in_time_order(), dict(inputs.given)
        X_cf: Any = inputs.attempts[attempts]
        X_cf = [form.arrays(one) for one in X_cf] if X_cf.ndim == 4 and form.listed else form.arrays(X_cf)
        if inputs.X_train:
            keywords["X_train"] = inputs.model_form.arrays(inputs.X_train.values)
        if (features := inputs.model_form.features) and features != tuple(map(str, form.columns)):
            # Arrays have no names, so the user's own object would take their columns for others.
            present = functools.partial(_as_frame, inputs.model_form)
            keywords["model"] = Model(keywords["model"], present=present)
        for name in keywords.keys() & self.keywords - STANDARD_INPUTS - self.per_query:
            if inputs.rows.knows(keywords[name]):
                keywords[name] = inputs.rows.aligned(name, keywords[name])
        if inputs.y_cf is not None:
            keywords["y_cf"] = natural(inputs.y_cf[attempts])
        for name in keywords.keys() & set(PER_TRAINING_INPUTS):
            keywords[name] = natural(getattr(inputs, name))
        for name in keywords.keys() & {*PER_QUERY_INPUTS, *self.per_query} - {"y_cf"}:
            keywords[name] = inputs.entries(name, rows)
        return method(form.arrays(inputs.X.values[rows]), X_cf, **keywords_for(method, keywords))

    def _estimate(self, numbers: Floats, per_row: Any, used: Mask, count: int) -> Estimate:
        if numbers.ndim:
            return self._mean(numbers, used)
        whole = Estimate(float(numbers), int(used.any(axis=1).sum()))
        if np.isnan(numbers):
            whole = dataclasses.replace(whole, reason="the metric returned NaN")
        if per_row is None:
            return whole
        mean = self._mean(np.broadcast_to(_numbers(per_row, count), count), used)
        # Only a score that is the mean of its cases can take its interval from them.
        if np.isclose(mean.value, whole.value, rtol=1e-9, atol=0):
            return dataclasses.replace(mean, value=whole.value)
        return dataclasses.replace(whole, per_query=mean.per_query)

    def _mean(self, per_row: Floats, used: Mask) -> Estimate:
        grid = np.full(used.shape, np.nan)
        grid[used] = per_row.repeat(used.shape[1]) if self.metric.takes_sets else per_row
        return mean_of(grid)(used)


class SeriesRunner(Runner):
    """Runs a `SeriesMetric` through ``measure``, or through its own ``compute``, which takes ``X_cf`` whole."""

    metric: SeriesMetric

    def __init__(self, metric: SeriesMetric) -> None:
        super().__init__(metric)
        self.keywords |= set(metric.positional)
        self.declares_scores = type(metric).compute is SeriesMetric.compute

    def missing(self, pairs: Pairs) -> list[str]:
        return self.metric.missing(pairs)

    def measure(self, pairs: Pairs) -> Mapping[str | None, Measurement]:
        if self.declares_scores:
            return measurements_of(self.metric, pairs)
        self._inherited = measurements_of(self.metric, pairs)
        return super().measure(pairs)

    def _estimates(self, pairs: Pairs, chosen: Mask) -> Estimates:
        rows = np.flatnonzero(chosen.any(axis=1))
        if reason := self._obstacle(pairs, rows):
            return _undefined(reason)
        if not chosen[rows].all():
            return _undefined("compute takes whole sets, and some are only partly valid")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", CfcoreWarning)  # They are in the notes already.
            values = self._call(self.metric.compute, pairs.inputs, rows, rows if chosen.shape[1] > 1 else (rows, 0))
        estimates = {}
        for name, value in by_name(values).items():
            number = float(np.mean(_numbers(value, len(rows))))
            parent = self._inherited[name](chosen) if name in self._inherited else Estimate(np.nan, len(rows))
            estimates[name] = parent if parent.value == number else Estimate(number, parent.n, reason=parent.reason)
        return estimates


def runner_for(metric: Metric) -> Runner:
    return SeriesRunner(metric) if isinstance(metric, SeriesMetric) else Runner(metric)


def length_of(value: Any) -> int | None:
    """Return the length of a keyword's value, if it could hold an entry per query."""
    is_column = isinstance(value, Sized) and not isinstance(value, str | Mapping) and getattr(value, "ndim", 1) > 0
    return len(value) if is_column else None


def _as_frame(form: Form, rows: Any) -> Any:
    return form.for_model(np.reshape(rows, (len(rows), 1, -1)))


def _undefined(reason: str) -> Estimates:
    return {None: Estimate(np.nan, 0, reason=reason)}


def _numbers(value: Any, count: int) -> Floats:
    numbers = as_array(value)
    if numbers.dtype.kind not in "biuf" or numbers.shape not in ((), (count,)):
        raise PluginError(f"expected a number, or one for each of {count} rows, but got {reprlib.repr(value)}.")
    return numbers.astype(np.float64)
