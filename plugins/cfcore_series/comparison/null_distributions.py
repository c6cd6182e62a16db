"""P-values of Wilcoxon's and Friedman's tests from their permutation distributions, given the ties.

Ranks come doubled, so that the mean ranks of ties are whole numbers and all sums are exact.
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from cfcore_series.series import Indices

#: The shuffles of a Monte Carlo p-value. With the observed table, they make 100,000.
SHUFFLES = 99_999
#: The most vectors of rank sums that an exact Friedman test goes through.
_MOST_VECTORS = 2_000_000


def signed_rank_p(doubled: Indices, smaller_sum: int) -> float:
    """Return the share of all 2^n assignments of signs whose smaller rank sum is at most `smaller_sum`.

    The distribution of one sum is a convolution over the ranks, of which only the lower tail is kept.
    """
    unit = math.gcd(*doubled.tolist()) or 1
    probabilities = np.zeros(smaller_sum // unit + 1)
    probabilities[0], reach = 1, 1
    for rank in np.sort(doubled) // unit:
        reach = min(reach + rank, len(probabilities))
        if rank < reach:
            probabilities[rank:reach] += probabilities[: reach - rank]
        probabilities[:reach] /= 2
    return min(1.0, 2 * float(probabilities.sum()))


def exact_friedman_p(doubled: Indices) -> float | None:
    """Return the share of all shuffles within rows whose rank sums are as uneven; None if they are too many.

    Rows are added one by one. The statistic ignores the order of the rank sums, so each vector is kept sorted.
    """
    rows = sorted(np.sort(doubled).tolist(), key=_count_orders, reverse=True)
    sums, probabilities, work = np.array(rows[:1]), np.ones(1), 0
    for row in rows[1:]:
        if (work := work + len(sums) * _count_orders(row)) > _MOST_VECTORS:
            return None
        orders = _orders(row)
        sums = np.sort((sums[:, np.newaxis] + orders).reshape(-1, len(row)))
        order = np.lexsort(sums.T)
        sums, probabilities = sums[order], (probabilities / len(orders)).repeat(len(orders))[order]
        starts = np.flatnonzero(np.r_[True, (sums[1:] != sums[:-1]).any(axis=1)])
        sums, probabilities = sums[starts], np.add.reduceat(probabilities, starts)
    return min(1.0, float(probabilities[_sum_of_squares(sums) >= _sum_of_squares(doubled.sum(axis=0))].sum()))


def sampled_friedman_p(doubled: Indices, seed: int) -> float:
    """Estimate `exact_friedman_p`. The observed table counts as one shuffle, which keeps the test's level."""
    rng = np.random.default_rng(seed)
    sums = np.zeros((SHUFFLES, doubled.shape[1]), dtype=np.intp)
    for row in sorted(np.sort(doubled).tolist()):  # So the order of methods and of data sets plays no part.
        sums += rng.permuted(np.broadcast_to(row, sums.shape), axis=1)
    return (1 + int((_sum_of_squares(sums) >= _sum_of_squares(doubled.sum(axis=0))).sum())) / (1 + SHUFFLES)


def _sum_of_squares(sums: Indices) -> Indices:
    """Return the sum of squared rank sums, which orders the shuffles of a table as Friedman's statistic does."""
    return np.asarray((sums**2).sum(axis=-1))


def _count_orders(row: Sequence[int]) -> int:
    return math.factorial(len(row)) // math.prod(map(math.factorial, Counter(row).values()))


def _orders(row: Sequence[int]) -> Indices:
    """Return each distinct order of `row`."""
    values, counts = np.unique(row, return_counts=True)
    orders, left = np.empty((1, 0), dtype=np.intp), counts[np.newaxis]
    for _ in row:
        prefix, pick = np.nonzero(left)
        orders = np.column_stack([orders[prefix], values[pick]])
        left = left[prefix] - (pick[:, np.newaxis] == np.arange(len(values)))
    return orders
