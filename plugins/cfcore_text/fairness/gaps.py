"""How far the groups' rates lie apart.

The largest of many gaps is above zero by chance alone, and a bootstrap would call that certain. So each interval
here follows from intervals that hold for all the pairs at once: Newcombe's (1998), with Bonferroni's correction.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cfcore import Floats
from cfcore.toolkit import wilson_bounds
from cfcore_text.fairness.rates import Shares


class GapEstimate(NamedTuple):
    value: float
    low: float
    high: float
    #: The higher and the lower group of the pair that `low` comes from, if that is above 0.
    pair: tuple[int, int] = (0, 0)


def _defined(shares: Shares) -> Shares:
    return Shares(shares.hits[shares.sizes > 0], shares.sizes[shares.sizes > 0])


def comparable(shares: Shares) -> bool:
    """Whether two groups have the rate."""
    return len(_defined(shares).sizes) > 1


def _widest(shares: Shares, rates: int, scale: Callable[[Floats], Floats]) -> GapEstimate:
    """Bound the largest difference between two groups on a scale. `rates` is how many such gaps must hold at once."""
    hits, sizes = _defined(shares)
    value = scale(hits / sizes)
    low, high = map(scale, wilson_bounds(hits, sizes, rates * math.comb(len(sizes), 2)))
    least, most, pair = 0.0, 0.0, (0, 0)
    places = np.flatnonzero(shares.sizes)
    for at in range(len(sizes)):
        others = np.arange(len(sizes)) != at
        gaps = value[at] - value[others]
        lower = gaps - np.hypot(value[at] - low[at], high[others] - value[others])
        upper = gaps + np.hypot(high[at] - value[at], value[others] - low[others])
        # On the log scale a rate of 0 has no distance to its bounds, so the bounds themselves are compared.
        lower = np.where(np.isnan(lower), low[at] - high[others], lower)
        upper = np.where(np.isnan(upper), high[at] - low[others], upper)
        most = max(most, upper.max())
        if lower.max() > least:
            least, pair = lower.max(), (places[at], places[others][lower.argmax()])
    return GapEstimate(float(np.ptp(value)), float(least), float(most), pair)


def difference(shares: Shares, rates: int = 1) -> GapEstimate:
    """The highest rate less the lowest."""
    return _widest(shares, rates, np.asarray)


def ratio(shares: Shares) -> GapEstimate:
    """The lowest rate over the highest, which must not be 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        gap = _widest(shares, 1, np.log)
    rates = np.divide(*_defined(shares))
    return GapEstimate(rates.min() / rates.max(), math.exp(-gap.high), math.exp(-gap.low))


def larger_difference(first: Shares, second: Shares) -> GapEstimate:
    """The larger of the differences of two rates."""
    one, other = difference(first, rates=2), difference(second, rates=2)
    return GapEstimate(max(one.value, other.value), max(one.low, other.low), max(one.high, other.high))


def equality_difference(shares: Shares) -> GapEstimate:
    """The sum over groups of the distance from the overall rate (Dixon et al. 2018)."""
    hits, sizes = _defined(shares)
    rest_hits, rest_sizes = hits.sum() - hits, sizes.sum() - sizes
    # The overall rate holds the group's own rows. The distance from it is a share of that from all other rows.
    pairs = zip(np.column_stack([hits, rest_hits]), np.column_stack([sizes, rest_sizes]), strict=True)
    gaps = np.array([difference(Shares(*pair), rates=len(sizes))[:3] for pair in pairs])
    _, low, high = (rest_sizes / sizes.sum()) @ gaps
    return GapEstimate(float(np.abs(hits / sizes - hits.sum() / sizes.sum()).sum()), low, high)
