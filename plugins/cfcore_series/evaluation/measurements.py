"""How values per pair become a score, over all counterfactuals or over some of them."""

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from cfcore import Floats, PluginError, Score, bootstrap_interval, wilson_interval
from cfcore.toolkit import Interval
from cfcore_series.series import Mask

#: Reduces ``(..., queries, values per query)`` to ``(...)``. NaN stands for no value.
Statistic: TypeAlias = Callable[[Floats], Floats]

NOTHING_TO_SCORE = "no counterfactual could be scored"


@dataclasses.dataclass(frozen=True)
class Estimate:
    """A score's value, and what is needed to report on it."""

    value: float
    n: int
    #: The column of ``cases``: a value for each of the M queries, NaN for those left out.
    per_query: Floats | None = None
    #: Takes a seed. It is called only where an interval is shown.
    interval: Callable[[int], Interval | None] = lambda seed: None
    reason: str | None = None
    #: What a metric's bare ``compute`` returns for an undefined score, where tscf-eval has a number.
    bare: float | None = None
    #: The same score on series for which the answer is known, by their kind. A result shows them beside it.
    controls: Mapping[str, "Estimate"] = dataclasses.field(default_factory=dict)
    #: What a result should say of the controls. Nothing is amiss, so a bare ``compute`` does not warn of it.
    remarks: Sequence[str] = ()
    #: See `Score.scale`.
    scale: str | None = None

    def score(self, name: str, seed: int, **details: Any) -> Score:
        return Score(name, self.value, self.n, self.interval(seed), reason=self.reason, scale=self.scale, **details)


#: What `mean_of`, `share_of` and `undefined` return. It scores the attempts that an ``(M, K)`` mask selects.
Measurement: TypeAlias = Callable[[Mask], Estimate]


def known_mean(values: Floats, axis: int | tuple[int, ...]) -> Floats:
    """Return the mean of the values that aren't NaN, and NaN where none is."""
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(known, values, 0).sum(axis) / known.sum(axis))


def pooled_mean(units: Floats) -> Floats:
    return known_mean(units, (-2, -1))


def pooled_p95(units: Floats) -> Floats:
    """numpy's linear percentile. Its nanpercentile would loop over resamples in Python."""
    ordered = np.sort(units.reshape(*units.shape[:-2], -1))  # NaN goes last.
    position = 0.95 * (np.count_nonzero(~np.isnan(ordered), axis=-1, keepdims=True) - 1)
    low, high = (np.take_along_axis(ordered, step(position).astype(np.intp), -1) for step in (np.floor, np.ceil))
    return np.asarray(low + (high - low) * (position % 1))[..., 0]


def estimate(
    units: Floats, statistic: Statistic = pooled_mean, *, bare: float | None = None, reason: str = NOTHING_TO_SCORE
) -> Estimate:
    """Apply `statistic` to ``(M, values per query)``, resampling queries."""
    scored = ~np.isnan(units).all(axis=1)
    per_query = np.full(len(units), np.nan)
    if not scored.any():
        return Estimate(np.nan, 0, per_query, reason=reason, bare=bare)
    units = units[scored]
    per_query[scored] = statistic(units[:, np.newaxis])
    if not np.isfinite(value := float(statistic(units))):
        return Estimate(value, len(units), per_query)
    return Estimate(value, len(units), per_query, functools.partial(bootstrap_interval, units, statistic))


def query_means(grid: Floats, chosen: Mask) -> Floats:
    """Return, as a column, each query's mean over its chosen attempts."""
    if np.shape(grid) not in (chosen.shape, (len(chosen), 1)):
        raise PluginError(f"expected a grid of shape {chosen.shape}, but got {np.shape(grid)}. Use pairs.grid(values).")
    return known_mean(np.where(chosen, grid, np.nan), 1)[:, np.newaxis]


def mean_of(grid: Floats) -> Measurement:
    """Average an ``(M, K)`` grid over each query's attempts, then over the queries, with a bootstrap interval.

    NaN values are left out. `Pairs.grid` makes the grid, and can give failed attempts a value.
    """
    return lambda chosen: estimate(query_means(grid, chosen))


def share_of(grid: Floats) -> Measurement:
    """Like `mean_of`, for a grid of 0 and 1. The interval is Wilson's if each query's mean is 0 or 1."""

    def measure(chosen: Mask) -> Estimate:
        means = query_means(grid, chosen)
        share = estimate(means)
        if not share.n or (means % 1 > 0).any():
            return share
        return dataclasses.replace(share, interval=lambda seed: wilson_interval(int(np.nansum(means)), share.n))

    return measure


def undefined(reason: str, bare: float | None = None) -> Measurement:
    """Leave a score undefined for a `reason`. A direct call of ``compute`` returns `bare`, or else NaN."""
    return lambda chosen: Estimate(np.nan, 0, np.full(len(chosen), np.nan), reason=reason, bare=bare)
