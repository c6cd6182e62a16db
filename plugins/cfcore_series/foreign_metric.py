"""Run a metric that has only the contract's ``name`` and ``compute``."""

import inspect
import reprlib
from collections.abc import Mapping, Sized
from typing import Any

import numpy as np

from cfcore.contracts import Floats, Metric
from cfcore.errors import PluginError
from cfcore.model import Labels
from cfcore_series.inputs.arrays import items_of
from cfcore_series.inputs.evaluation import PER_QUERY_INPUTS, PER_TRAINING_INPUTS, STANDARD_INPUTS
from cfcore_series.measurements import NOTHING_TO_SCORE, Estimate, Measurement, known_mean, mean_of
from cfcore_series.pairs import Pairs
from cfcore_series.series import Indices, Mask


class ForeignMetric:
    """Gives ``compute`` copies in the user's layout: a row per counterfactual, without failed attempts."""

    def __init__(self, metric: Metric) -> None:
        self.metric = metric
        parameters = list(inspect.signature(metric.compute).parameters.values())[2:]
        named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        self.required = list(dict.fromkeys([*metric.needs, *(p.name for p in named if p.default is p.empty)]))
        self.keywords = {*self.required, *metric.per_query, *(p.name for p in named)}

    def measure(self, pairs: Pairs) -> Measurement | Mapping[str, Measurement]:
        everything = np.ones_like(pairs.found)
        computed = {everything.tobytes(): self._estimates(pairs, everything)}

        def measurement(name: str | None) -> Measurement:
            def measure(chosen: Mask) -> Estimate:
                if chosen.tobytes() not in computed:
                    computed[chosen.tobytes()] = self._estimates(pairs, chosen)
                estimates = computed[chosen.tobytes()]
                absent = Estimate(np.nan, 0, reason="the metric did not return it")
                return estimates.get(name) or estimates.get(None) or absent

            return measure

        names = computed[everything.tobytes()]
        if None not in names:
            return {str(name): measurement(name) for name in names}
        if isinstance(self.metric.better, Mapping) and not names[None].n and len(self.metric.better) > 1:
            return {name: measurement(name) for name in self.metric.better}
        return measurement(None)

    def _estimates(self, pairs: Pairs, chosen: Mask) -> dict[str | None, Estimate]:
        """Return an estimate by score name, or under None for a single score."""
        used = chosen & pairs.found
        if self.metric.takes_sets:
            used &= used.all(axis=1, keepdims=True)
        rows = np.flatnonzero(used[:, 0]) if self.metric.takes_sets else np.nonzero(used)[0]
        if not len(rows):
            return {None: Estimate(np.nan, 0, reason=NOTHING_TO_SCORE)}
        if not np.array_equal(rows, np.arange(len(pairs.X))) and (loose := self._undeclared(pairs)):
            reason = f"{loose!r} seems to hold an entry per query; list it in the metric's per_query"
            return {None: Estimate(np.nan, 0, reason=reason)}
        values, cases = (self._call(name, pairs, used, rows) for name in ("compute", "per_instance"))
        if values is None:
            raise PluginError("compute returned None.")
        if not isinstance(values, Mapping):
            return {None: self._estimate(values, cases, used, len(rows))}
        cases = cases if isinstance(cases, Mapping) else {}
        return {name: self._estimate(value, cases.get(name), used, len(rows)) for name, value in values.items()}

    def _undeclared(self, pairs: Pairs) -> str | None:
        """Return a keyword of the metric's own that would be out of step with rearranged rows."""
        for name in sorted(self.keywords - STANDARD_INPUTS - set(self.metric.per_query)):
            value = pairs.given.get(name)
            is_column = isinstance(value, Sized) and not isinstance(value, str | Mapping)
            if is_column and getattr(value, "ndim", 1) and len(value) == len(pairs.X):  # type: ignore[arg-type]
                return name
        return None

    def _call(self, method_name: str, pairs: Pairs, used: Mask, rows: Indices) -> Any:
        if method_name == "per_instance" and type(self.metric).per_instance is Metric.per_instance:
            return None
        form, keywords = pairs.form, dict(pairs.given)
        X_cf: Any = form.arrays(pairs.attempts[used])
        if self.metric.takes_sets:
            X_cf = [form.arrays(attempts) for attempts in pairs.attempts[rows]]
            X_cf = X_cf if form.listed else np.array(X_cf)
        if pairs.X_train:
            keywords["X_train"] = pairs.model_form.arrays(pairs.X_train.values)
        for name in PER_TRAINING_INPUTS:
            if name in keywords:
                keywords[name] = _natural(getattr(pairs, name))
        for name in keywords.keys() & {*PER_QUERY_INPUTS, *self.metric.per_query}:
            keywords[name] = self._rearranged(name, pairs, used, rows)
        method = getattr(self.metric, method_name)
        parameters = inspect.signature(method).parameters
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            keywords = {name: value for name, value in keywords.items() if name in parameters}
        return method(form.arrays(pairs.X.values[rows]), X_cf, **keywords)

    def _rearranged(self, name: str, pairs: Pairs, used: Mask, rows: Indices) -> Any:
        value = pairs.given[name]
        if name == "y_cf" and pairs.y_cf is not None:
            return _natural(pairs.y_cf[rows] if self.metric.takes_sets else pairs.y_cf[used])
        if name == "target" and np.ndim(value) == 0:
            return value
        if name in ("y", "target", "time_per_instance"):
            value = _natural(getattr(pairs, name))
        if len(value) != len(pairs.X):
            if name == "time_per_instance":
                return value
            raise PluginError(f"{name} has {len(value)} entries but X has {len(pairs.X)} rows.")
        if hasattr(value, "__array__"):
            return np.asarray(value)[rows]
        items = items_of(value)
        return [items[row] for row in rows]

    def _estimate(self, value: Any, per_row: Any, used: Mask, count: int) -> Estimate:
        numbers = _numbers(value, count)
        if numbers.ndim:
            return mean_of(self._grid(numbers, used))(used)
        n, reason = int(used.any(axis=1).sum()), "the metric returned NaN" if np.isnan(numbers) else None
        if per_row is None:
            return Estimate(float(numbers), n, reason=reason)
        cases = np.broadcast_to(_numbers(per_row, count), count)
        mean = mean_of(self._grid(cases, used))(used)
        # Only a score that is the mean of its cases can take its interval from them.
        if np.isclose(known_mean(cases, 0), numbers, rtol=1e-9, atol=0):
            return mean
        return Estimate(float(numbers), n, mean.per_query, reason=reason)

    def _grid(self, per_row: Floats, used: Mask) -> Floats:
        grid = np.full(used.shape, np.nan)
        grid[used] = per_row.repeat(used.shape[1]) if self.metric.takes_sets else per_row
        return grid


def _numbers(value: Any, count: int) -> Floats:
    numbers = np.asarray(value)
    if numbers.dtype.kind not in "biuf" or numbers.shape not in ((), (count,)):
        raise PluginError(f"expected a number, or one for each of {count} rows, but got {reprlib.repr(value)}.")
    return numbers.astype(np.float64)


def _natural(values: Labels | Floats) -> Any:
    """Return a copy with the dtype that numpy would have picked, if that loses nothing."""
    if len({type(value) for value in values.flat}) == 1 and np.isscalar(values.flat[0]):
        return np.array(values.tolist())
    return values.copy()
