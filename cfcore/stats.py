"""95% confidence intervals."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cfcore.errors import InputError

#: An array of float64.
Floats: TypeAlias = NDArray[np.float64]
#: The lower and the upper end of a confidence interval.
Interval: TypeAlias = tuple[float, float]

RESAMPLES = 1000
_UPPER = 0.975
_CELLS_AT_ONCE = 2**20


def bootstrap_interval(units: ArrayLike, statistic: Callable[[Floats], Floats], seed: int) -> Interval | None:
    """Return a seeded interval for a statistic of independent units; None for fewer than two.

    `units` has a unit per row. `statistic` gets resamples stacked along a new first axis and returns a
    value for each that has one. Plain percentiles cover too little in small samples, so they are widened to match
    Student's t (the expanded percentile interval of Hesterberg 2014).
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
    """Return the Wilson score interval of a proportion. Unlike a bootstrap interval, it has a width at 10 of 10."""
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


def effective_size(counts: ArrayLike) -> float:
    """Return how many independent cases units of these sizes are worth, if the cases of a unit all agree (Kish)."""
    return float(np.sum(counts) ** 2 / np.square(counts).sum())
