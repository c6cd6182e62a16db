"""Test whether methods differ over data sets (Demšar 2006; Benavoli, Corani and Mangili 2016).

A table of costs has a row for each data set and a column for each method. Lower is better, and infinity is a
method that has no value.
"""

import dataclasses
import itertools
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cfcore import Floats
from cfcore_series.series import Indices

LEVEL = 0.05
#: Where ties leave less than this many data sets' worth of ranks, Friedman's p-value is not taken from chi-squared.
_ENOUGH_FOR_CHI_SQUARED = 10
#: The shuffles of a Monte Carlo p-value. With the observed table, they make 100,000.
SHUFFLES = 99_999
#: The most vectors of rank sums that an exact Friedman test goes through.
_MOST_VECTORS = 2_000_000


def holm(p_values: ArrayLike) -> Floats:
    """Adjust p-values so that the chance of any false rejection among them stays within the level (Holm 1979)."""
    raw = np.asarray(p_values, dtype=np.float64)
    order = np.argsort(raw)
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1)


def round_significant(values: Floats, digits: int = 12) -> Floats:
    """Round to significant digits, so that sums that were added in another order still tie."""
    return np.array([float(f"{value:.{digits}g}") for value in values.flat]).reshape(values.shape)


def ranks(costs: Floats) -> Floats:
    """Rank along the last axis, from 1 for the best. Ties share their mean rank."""
    own, others = costs[..., np.newaxis], costs[..., np.newaxis, :]
    return np.asarray((others < own).sum(axis=-1) + ((others == own).sum(axis=-1) + 1) / 2)


def data_sets_needed(methods: int) -> int:
    """Return the fewest data sets without a tie on which a pair of methods can differ significantly.

    With n differences, Wilcoxon's least p is 2 / 2^n, and Holm multiplies it by the number of pairs.
    """
    return math.floor(math.log2(2 * max(1, math.comb(methods, 2)) / LEVEL)) + 1


@dataclasses.dataclass(frozen=True)
class PairTest:
    """Wilcoxon's signed-rank test of two methods. `p` is `raw_p` after Holm's correction."""

    first: Any
    second: Any
    statistic: float
    raw_p: float
    #: The method that the signed ranks favour.
    winner: Any
    #: The data sets on which the two do not tie.
    untied: int
    p: float = math.nan
    #: Whether Friedman's test and then this one passed.
    significant: bool = False


class Friedman(NamedTuple):
    statistic: float
    p: float
    distribution: Literal["exact", "Monte Carlo", "chi-squared"]


@dataclasses.dataclass(frozen=True)
class RankTests:
    n: int
    methods: Sequence[Any]
    mean_ranks: Floats
    #: It needs three methods and two data sets.
    friedman: Friedman | None
    pairs: list[PairTest]

    @property
    def needed(self) -> int:
        return data_sets_needed(len(self.mean_ranks))

    @property
    def most_untied(self) -> int:
        """The most data sets on which any pair differs. Below `needed`, no pair can pass."""
        return max((pair.untied for pair in self.pairs), default=0)

    def cliques(self) -> list[list[Any]]:
        """Return each longest run of methods, in order of rank, among which no pair differs significantly."""
        order = [self.methods[at] for at in np.argsort(self.mean_ranks, kind="stable").tolist()]
        apart = [{pair.first, pair.second} for pair in self.pairs if pair.significant]
        runs = [set(order[start:stop]) for start, stop in itertools.combinations(range(len(order) + 1), 2)]
        alike = [run for run in runs if len(run) > 1 and not any(pair <= run for pair in apart)]
        return [sorted(run, key=order.index) for run in alike if not any(run < other for other in alike)]


def rank_tests(costs: Floats, seed: int = 0, names: Sequence[str] = ()) -> RankTests:
    """Run Friedman's test, and Wilcoxon's on each pair of methods. They are called by their `names`, or numbered."""
    n, ranked, methods = len(costs), ranks(costs), names or range(costs.shape[1])
    friedman = _friedman(ranked, seed) if len(methods) > 2 and n > 1 else None
    columns = dict(zip(methods, costs.T, strict=True))
    tests = [_wilcoxon(columns, *couple) for couple in itertools.combinations(methods, 2) if n > 1]
    allowed = friedman is None or friedman.p < LEVEL
    adjusted = zip(tests, holm([test.raw_p for test in tests]).tolist(), strict=True)
    pairs = [dataclasses.replace(test, p=p, significant=allowed and p < LEVEL) for test, p in adjusted]
    return RankTests(n, methods, ranked.mean(axis=0), friedman, pairs)


def _doubled(ranked: Floats) -> Indices:
    return (2 * ranked).astype(np.intp)


def _friedman(ranked: Floats, seed: int) -> Friedman:
    from scipy.stats import friedmanchisquare

    informative = ranked[np.ptp(ranked, axis=1) > 0]
    if not len(informative):  # scipy's correction for ties would divide by zero.
        return Friedman(0.0, 1.0, "exact")
    statistic, p = map(float, friedmanchisquare(*ranked.T))
    # A data set counts by the variance of its ranks: 1 without ties, and 0 if all tie.
    methods = ranked.shape[1]
    worth = 12 * ((ranked - (methods + 1) / 2) ** 2).sum() / (methods**3 - methods)
    if worth >= min(len(ranked), _ENOUGH_FOR_CHI_SQUARED):
        return Friedman(statistic, p, "chi-squared")
    if (exact := exact_friedman_p(_doubled(informative))) is not None:
        return Friedman(statistic, exact, "exact")
    return Friedman(statistic, sampled_friedman_p(_doubled(informative), seed), "Monte Carlo")


def _wilcoxon(costs: Mapping[Any, Floats], first: Any, second: Any) -> PairTest:
    """Return the two-sided test, not yet corrected. As in Wilcoxon (1945), zero differences are dropped first."""
    untied = costs[first] != costs[second]
    gaps = costs[first][untied] - costs[second][untied]
    doubled = _doubled(ranks(round_significant(np.abs(gaps), 9)))  # 0.3 - 0.2 must tie with 0.8 - 0.7.
    above, below = int(doubled[gaps > 0].sum()), int(doubled[gaps < 0].sum())
    smaller, winner = min(above, below), second if above > below else first
    return PairTest(first, second, smaller / 2, signed_rank_p(doubled, smaller), winner, len(gaps))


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
    for at, row in enumerate(rows[1:], 1):
        if work + len(sums) * sum(map(_count_orders, rows[at:])) > _MOST_VECTORS:  # The vectors never get fewer.
            return None
        work += len(sums) * len(orders := _orders(row))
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
