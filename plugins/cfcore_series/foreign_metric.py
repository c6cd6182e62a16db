"""Run a metric that has only the contract's ``name`` and ``compute``."""

import copy
import dataclasses
import functools
import inspect
import reprlib
import warnings
from collections.abc import Callable, Mapping, Sized
from typing import Any

import numpy as np

from cfcore import CfcoreWarning, Floats, InputError, Model, PluginError
from cfcore.toolkit import as_array, as_list, describe_error, keywords_for
from cfcore_series.contracts import Metric
from cfcore_series.inputs.arrays import entries_at
from cfcore_series.inputs.evaluation import PER_QUERY_INPUTS, PER_TRAINING_INPUTS, STANDARD_INPUTS
from cfcore_series.inputs.sets import aligned_sets
from cfcore_series.measurements import NOTHING_TO_SCORE, Estimate, Measurement, mean_of
from cfcore_series.metrics.base import SeriesMetric
from cfcore_series.pairs import Pairs
from cfcore_series.series import Form, Indices, Mask, natural, reordered

#: By score name, or under None for a metric's single score.
Estimates = dict[str | None, Estimate]


class ForeignMetric:
    """Gives ``compute`` copies in the user's layout: a row per counterfactual, without failed attempts."""

    def __init__(self, metric: Metric) -> None:
        self.metric = metric
        parameters = list(inspect.signature(metric.compute).parameters.values())[2:]
        named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        needs, self._per_query = as_list(metric.needs), as_list(metric.per_query)
        self.required = list(dict.fromkeys([*needs, *(p.name for p in named if p.default is p.empty)]))
        self.keywords = {*self.required, *self._per_query, *(p.name for p in named)}

    def measure(self, pairs: Pairs) -> Measurement | Mapping[str, Measurement]:
        everything = np.ones_like(pairs.found)
        overall = self._estimates(pairs, everything)
        computed = {everything.tobytes(): overall}

        def measure(name: str | None, chosen: Mask) -> Estimate:
            if chosen.tobytes() not in computed:
                try:
                    computed[chosen.tobytes()] = self._estimates(pairs, chosen)
                except Exception as error:  # Nobody asked for the subset, and it may be too small for the metric.
                    computed[chosen.tobytes()] = _undefined(
                        f"on this subset, the metric raised {describe_error(error)}"
                    )
            estimates = computed[chosen.tobytes()]
            return estimates.get(name) or estimates.get(None) or Estimate(np.nan, 0, reason="the metric omitted it")

        if None not in overall:
            return {str(name): functools.partial(measure, name) for name in overall}
        if isinstance(self.metric.better, Mapping) and not overall[None].n and len(self.metric.better) > 1:
            return {name: functools.partial(measure, name) for name in self.metric.better}
        return functools.partial(measure, None)

    def _estimates(self, pairs: Pairs, chosen: Mask) -> Estimates:
        used = chosen & pairs.found
        if self.metric.takes_sets:
            used &= used.all(axis=1, keepdims=True)
        rows = np.flatnonzero(used[:, 0]) if self.metric.takes_sets else np.nonzero(used)[0]
        if reason := self._obstacle(pairs, rows):
            return _undefined(reason)
        attempts = rows if self.metric.takes_sets else used
        values = self._call(self.metric.compute, pairs, rows, attempts)
        detailed = type(self.metric).per_instance is not Metric.per_instance
        cases = self._call(self.metric.per_instance, pairs, rows, attempts) if detailed else None
        estimates = {}
        for name, value in _by_name(values).items():
            numbers = _numbers(value, len(rows))
            if numbers.ndim and chosen.all() and (skipped := np.isnan(numbers).sum()):
                pairs.note(f"{name or self.metric.name()}: {skipped} of {len(rows)} rows are NaN, and were left out.")
            estimates[name] = self._estimate(numbers, _by_name(cases).get(name), used, len(rows))
        return estimates

    def _obstacle(self, pairs: Pairs, rows: Indices) -> str | None:
        """Say why the metric cannot be given `rows`, if so."""
        if not len(rows):
            return NOTHING_TO_SCORE
        if not np.array_equal(rows, np.arange(len(pairs.X))):
            for name in sorted(self.keywords - STANDARD_INPUTS - set(self._per_query)):
                value = pairs.given.get(name)
                is_column = not isinstance(value, str | Mapping) and getattr(value, "ndim", 1) > 0
                if is_column and isinstance(value, Sized) and len(value) == len(pairs.X):
                    return f"{name!r} seems to hold an entry per query; list it in the metric's per_query"
        return None

    def _call(self, method: Callable[..., Any], pairs: Pairs, rows: Indices, attempts: Any) -> Any:
        """Call `method` on the queries `rows`. `attempts` indexes ``(M, K)`` arrays to match."""
        form, keywords = pairs.form.in_time_order(), dict(pairs.given)
        X_cf: Any = pairs.attempts[attempts]
        X_cf = [form.arrays(one) for one in X_cf] if X_cf.ndim == 4 and form.listed else form.arrays(X_cf)
        if pairs.X_train:
            keywords["X_train"] = pairs.model_form.arrays(pairs.X_train.values)
        if (features := pairs.model_form.features) and features != tuple(map(str, form.columns)):
            # Arrays have no names, so the user's own object would take their columns for others.
            present = functools.partial(_by_name_for, pairs.model_form)
            keywords["model"] = Model(keywords["model"], present=present)
        for name in keywords.keys() & self.keywords - STANDARD_INPUTS - set(self._per_query):
            if pairs.rows.knows(keywords[name]):
                keywords[name] = pairs.rows.aligned(name, keywords[name])
        if pairs.y_cf is not None:
            keywords["y_cf"] = natural(pairs.y_cf[attempts])
        for name in keywords.keys() & set(PER_TRAINING_INPUTS):
            keywords[name] = natural(getattr(pairs, name))
        for name in keywords.keys() & {*PER_QUERY_INPUTS, *self._per_query} - {"y_cf"}:
            keywords[name] = _rearranged(name, pairs, rows)
        return method(form.arrays(pairs.X.values[rows]), X_cf, **keywords_for(method, keywords))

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


class OverridingMetric(ForeignMetric):
    """A subclass of a built-in with a ``compute`` of its own. Like its parent's, that takes ``X_cf`` whole."""

    metric: SeriesMetric

    def measure(self, pairs: Pairs) -> Measurement | Mapping[str, Measurement]:
        self._inherited = _by_name(self.metric.measure(pairs))
        return super().measure(pairs)

    def _estimates(self, pairs: Pairs, chosen: Mask) -> Estimates:
        rows = np.flatnonzero(chosen.any(axis=1))
        if reason := self._obstacle(pairs, rows):
            return _undefined(reason)
        if not chosen[rows].all():
            return _undefined("compute takes whole sets, and some are only partly valid")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", CfcoreWarning)  # They are in the notes already.
            values = self._call(self.metric.compute, pairs, rows, rows if chosen.shape[1] > 1 else (rows, 0))
        estimates = {}
        for name, value in _by_name(values).items():
            number = float(np.mean(_numbers(value, len(rows))))
            parent = self._inherited[name](chosen) if name in self._inherited else Estimate(np.nan, len(rows))
            estimates[name] = parent if parent.value == number else Estimate(number, parent.n, reason=parent.reason)
        return estimates


def _by_name(values: Any) -> Mapping[str | None, Any]:
    return values if isinstance(values, Mapping) else {None: values}


def _by_name_for(form: Form, rows: Any) -> Any:
    return form.for_model(np.reshape(rows, (len(rows), 1, -1)))


def _undefined(reason: str) -> Estimates:
    return {None: Estimate(np.nan, 0, reason=reason)}


def _rearranged(name: str, pairs: Pairs, rows: Indices) -> Any:
    """Return a copy of a keyword that has an entry per query, with the entries of `rows`."""
    value = pairs.given[name]
    if name == "target" and np.isscalar(value):
        return value
    if name in ("y", "target", "time_per_instance"):
        value = natural(getattr(pairs, name))
    elif name in PER_QUERY_INPUTS:
        value, order = aligned_sets(pairs, value, name)
        value = reordered(as_array(value), order) if order else value
    else:
        value = pairs.rows.aligned(name, value)
    if len(value) != len(pairs.X):
        if name == "time_per_instance":
            return value
        raise InputError(f"{name} has {len(value)} entries but X has {len(pairs.X)} rows.")
    return copy.deepcopy(entries_at(value, rows))


def _numbers(value: Any, count: int) -> Floats:
    numbers = as_array(value)
    if numbers.dtype.kind not in "biuf" or numbers.shape not in ((), (count,)):
        raise PluginError(f"expected a number, or one for each of {count} rows, but got {reprlib.repr(value)}.")
    return numbers.astype(np.float64)
