"""95% intervals, and tests."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cfcore.contracts import Floats
from cfcore.errors import InputError

Interval = tuple[float, float]

RESAMPLES = 1000
_UPPER = 0.975
_CELLS_AT_ONCE = 2**20


def bootstrap_interval(units: ArrayLike, statistic: Callable[[Floats], Floats], seed: int) -> Interval | None:
    """Return a seeded interval for a statistic of independent units; None for fewer than two.

    `units` has a unit per row. `statistic` gets resamples stacked along a new first axis and returns a
    value for each that has one. Plain percentiles cover too little in small samples, so they are widened to match
    Student's t (Hesterberg's expanded percentile interval).
    """
    from scipy.special import stdtrit

    units = np.asarray(units, dtype=np.float64)
    n = len(units)
    if n < 2:
        return None
    rng = np.random.default_rng(seed)
    step = max(1, _CELLS_AT_ONCE // units.size)
    sizes = (min(step, RESAMPLES - done) for done in range(0, RESAMPLES, step))
    draws = (units.take(rng.integers(n, size=(size, n)), axis=0) for size in sizes)
    values = np.concatenate([statistic(draw) for draw in draws])
    tail = NormalDist().cdf(-math.sqrt(n / (n - 1)) * stdtrit(n - 1, _UPPER))
    low, high = np.quantile(values, [tail, 1 - tail])
    return float(low), float(high)


def wilson_interval(successes: float, n: float) -> Interval:
    """Return Wilson's interval for a share. Unlike a bootstrap, it doesn't take 10 of 10 for certainty."""
    if not 0 <= successes <= n or n < 1:
        raise InputError(f"{successes} of {n} is not a share.")
    low, high = wilson_bounds(successes, n)
    return float(low), float(high)


def wilson_bounds(successes: ArrayLike, n: ArrayLike, comparisons: int = 1) -> tuple[Floats, Floats]:
    """Return the ends of many Wilson intervals, widened so that `comparisons` of them hold at once (Bonferroni)."""
    hits, sizes = np.asarray(successes, dtype=np.float64), np.asarray(n, dtype=np.float64)
    z = NormalDist().inv_cdf(1 - (1 - _UPPER) / comparisons)
    centre = (hits + z**2 / 2) / (sizes + z**2)
    reach = z * np.sqrt(hits * (sizes - hits) / sizes + z**2 / 4) / (sizes + z**2)
    return np.where(hits == 0, 0.0, centre - reach), np.where(hits == sizes, 1.0, centre + reach)


def unit_totals(units: ArrayLike, values: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Return each unit's total and count, as `t_test` takes them. `units` numbers the unit of each value, from 0."""
    weighted = values if weights is None else values * weights
    totals, counts = (np.bincount(np.asarray(units), each).astype(np.float64) for each in (weighted, weights))
    return totals, counts


def effective_size(counts: ArrayLike) -> float:
    """Return how many independent cases units of these sizes are worth, if the cases of a unit all agree (Kish)."""
    return float(np.sum(counts) ** 2 / np.square(counts).sum())


class MeanTest(NamedTuple):
    """A mean, with its interval and its two-sided p-value against zero. Both need two units."""

    mean: float
    interval: Interval | None
    p_value: float | None


def t_test(totals: Floats, counts: Floats, *, resolution: float = 0) -> MeanTest:
    """Test the mean of values that come in independent units, each given as its values' total and count.

    With one value a unit, this is Student's one-sample test; with more, the standard error is cluster-robust.
    A mean or a spread within `resolution` is rounding, and counts as zero.
    """
    from scipy.special import stdtr, stdtrit

    n, size = len(totals), counts.sum()
    mean = float(totals.sum() / size)
    mean = 0.0 if abs(mean) <= resolution else mean
    if n < 2:
        return MeanTest(mean, None, None)
    error = math.sqrt(n / (n - 1) * np.square(totals - mean * counts).sum()) / size
    if error <= resolution:
        return MeanTest(mean, (mean, mean), float(mean == 0))
    reach = error * stdtrit(n - 1, _UPPER)
    return MeanTest(mean, (mean - reach, mean + reach), 2 * stdtr(n - 1, -abs(mean) / error))


def holm(p_values: ArrayLike) -> Floats:
    """Adjust p-values so that the chance of any false rejection among them stays within the level (Holm 1979)."""
    raw = np.asarray(p_values, dtype=np.float64)
    order = np.argsort(raw)
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1)
