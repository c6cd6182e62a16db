"""Means and shares of values that come in clusters, such as the variants of one text, with their intervals."""

import math
from collections.abc import Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from cfcore import Floats, wilson_interval
from cfcore.toolkit import Interval, effective_size

K = TypeVar("K")
V = TypeVar("V")


def unit_totals(units: ArrayLike, values: Floats) -> tuple[Floats, Floats]:
    """Return each unit's total and count. `units` numbers the unit of each value, from 0."""
    return np.bincount(units, values).astype(np.float64), np.bincount(units).astype(np.float64)


def share_interval(share: float, *unit_sizes: ArrayLike) -> Interval:
    """Return Wilson's interval at Kish's effective sample size, which assumes that the cases of a unit all agree.

    If the cases fall into units in several ways, the smallest effective size counts.
    """
    size = min(map(effective_size, unit_sizes))
    return wilson_interval(share * size, size)


def grouped(pairs: Iterable[tuple[K, V]]) -> dict[K, list[V]]:
    """Collect the values of each key, in order."""
    groups: dict[K, list[V]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def mean_and_interval(totals: Floats, counts: Floats, *, resolution: float = 0) -> tuple[float, Interval | None]:
    """Return the mean of values that come in independent units, each given as its values' total and count.

    With one value a unit, the interval is Student's; with more, the standard error is cluster-robust. It needs two
    units. A mean or a spread within `resolution` is rounding, and counts as zero.
    """
    from scipy.special import stdtrit

    n, size = len(totals), counts.sum()
    mean = float(totals.sum() / size)
    mean = 0.0 if abs(mean) <= resolution else mean
    if n < 2:
        return mean, None
    error = math.sqrt(n / (n - 1) * np.square(totals - mean * counts).sum()) / size
    reach = 0.0 if error <= resolution else error * stdtrit(n - 1, 0.975)
    return mean, (mean - reach, mean + reach)
