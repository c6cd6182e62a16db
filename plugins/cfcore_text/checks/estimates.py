"""Means and shares of values that come in clusters, such as the variants of one text, with their intervals."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cfcore import Floats
from cfcore.toolkit import Interval


def unit_totals(units: ArrayLike, values: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Return each unit's total and count, as `t_test` takes them. `units` numbers the unit of each value, from 0."""
    weighted = values if weights is None else values * weights
    totals, counts = (np.bincount(np.asarray(units), each).astype(np.float64) for each in (weighted, weights))
    return totals, counts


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
    reach = error * stdtrit(n - 1, 0.975)
    return MeanTest(mean, (mean - reach, mean + reach), 2 * stdtr(n - 1, -abs(mean) / error))
