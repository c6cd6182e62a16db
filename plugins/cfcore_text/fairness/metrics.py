"""The metrics of group fairness: each group's rates, and the gaps between them."""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats, Score
from cfcore.toolkit import Better, wilson_bounds
from cfcore_text.fairness.outcomes import Outcomes


@dataclass(frozen=True)
class Partition:
    """The rows, split by some attributes. `codes` gives each row's place in `groups`."""

    attributes: tuple[str, ...]
    groups: list[dict[str, Any]]
    codes: NDArray[np.intp]

    @classmethod
    def by(cls, outcomes: Outcomes, *columns: str) -> Self:
        """With no columns, all rows are one group."""
        keys = list(zip(*map(outcomes.groups.__getitem__, columns), strict=True)) or [()] * len(outcomes.truth)
        ranks = [{value: rank for rank, value in enumerate(outcomes.order[name])} for name in columns]
        ordered = sorted(set(keys), key=lambda key: list(map(operator.getitem, ranks, key)))
        number = {key: at for at, key in enumerate(ordered)}
        groups = [dict(zip(columns, key, strict=True)) for key in ordered]
        return cls(columns, groups, np.array([number[key] for key in keys], dtype=np.intp))


class Shares(NamedTuple):
    """A numerator and a denominator for each group."""

    hits: Floats
    sizes: Floats


class Rate(NamedTuple):
    """The share of the rows `among` that are `hits`. `kind` says what those rows are."""

    hits: NDArray[np.bool_]
    among: NDArray[np.bool_]
    kind: str
    better: Better

    def shares(self, partition: Partition) -> Shares:
        counts = (np.bincount(partition.codes, rows) for rows in (self.hits & self.among, self.among))
        return Shares(*(each.astype(np.float64) for each in counts))


def rates_of(outcomes: Outcomes) -> dict[str, Rate]:
    positive, selected, everyone = outcomes.positive, outcomes.selected, np.ones_like(outcomes.positive)
    return {
        "selection_rate": Rate(selected, everyone, "", None),
        "accuracy": Rate(outcomes.right, everyone, "", "higher"),
        "precision": Rate(positive, selected, "predicted positive", "higher"),
        "tpr": Rate(selected, positive, "truly positive", "higher"),
        "fpr": Rate(selected, ~positive, "truly negative", "lower"),
        "tnr": Rate(~selected, ~positive, "truly negative", "higher"),
        "fnr": Rate(~selected, positive, "truly positive", "lower"),
        "npv": Rate(~positive, ~selected, "predicted negative", "higher"),
        "false_discovery_rate": Rate(~positive, selected, "predicted positive", "lower"),
        "false_omission_rate": Rate(positive, ~selected, "predicted negative", "lower"),
        "base_rate": Rate(positive, everyone, "", None),
    }


def rate_scores(name: str, rate: Rate, partition: Partition, *, detail: bool) -> Iterator[Score]:
    """Yield a rate for each group, with Wilson's interval. A score's n is the rate's denominator."""
    hits, sizes = rate.shares(partition)
    divisors = np.maximum(sizes, 1)
    columns = hits / divisors, sizes, np.bincount(partition.codes), *wilson_bounds(hits, divisors)
    for group, value, n, rows, low, high in zip(partition.groups, *(each.tolist() for each in columns), strict=True):
        reason = None if n else f"none of {rows:,} rows is {rate.kind}"
        yield Score(name, value, n, (low, high), better=rate.better, group=group, reason=reason, detail=detail)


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


def _newcombe(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """Return Newcombe's (1998) bounds of differences. Each side's rows are values, lower bounds and upper bounds."""
    (value, low, high), (other, other_low, other_high) = first, second
    lower = value - other - np.hypot(value - low, other_high - other)
    upper = value - other + np.hypot(high - value, other - other_low)
    # On the log scale a rate of 0 has no distance to its bounds, so the bounds themselves are compared.
    return np.where(np.isnan(lower), low - other_high, lower), np.where(np.isnan(upper), high - other_low, upper)


def _estimates(hits: Floats, sizes: Floats, comparisons: int) -> Floats:
    return np.array([hits / sizes, *wilson_bounds(hits, sizes, comparisons)])


def _contenders(shares: Shares) -> NDArray[np.intp]:
    """Return the groups that can bound the widest gap: of each size, the two with the most hits and with the fewest.

    Among groups of one size, Newcombe's bounds rise with the hits, except that a rate of 0 has its own rule. N rows
    allow fewer than sqrt(2N) sizes, so the pairs of these groups grow only as the rows do.
    """
    kinds = 2 * shares.sizes + (shares.hits == 0)
    contends = np.zeros(len(kinds), dtype=np.bool_)
    for hits in (shares.hits, -shares.hits):
        order = np.lexsort((hits, kinds))
        contends[order] |= np.arange(len(order)) - kinds[order].searchsorted(kinds[order]) < 2
    return np.flatnonzero(contends & (shares.sizes > 0))


def _widest(shares: Shares, rates: int, scale: Callable[[Floats], Floats]) -> GapEstimate:
    """Bound the largest difference between two groups on a scale. `rates` is how many such gaps must hold at once.

    The largest of many gaps is above zero by chance alone, and a bootstrap would call that certain. So the interval
    follows from intervals that hold for all pairs at once: Newcombe's, with Bonferroni's correction.
    """
    places, pairs = _contenders(shares), math.comb(np.count_nonzero(shares.sizes), 2)
    estimates = scale(_estimates(shares.hits[places], shares.sizes[places], rates * pairs))
    least, most, pair = 0.0, 0.0, (0, 0)
    for at, place in enumerate(places):
        lower, upper = _newcombe(estimates[:, at], estimates)
        lower[at] = upper[at] = 0  # A group is no pair with itself.
        most = max(most, upper.max())
        if lower.max() > least:
            least, pair = lower.max(), (place, places[lower.argmax()])
    return GapEstimate(float(np.ptp(estimates[0])), float(least), float(most), pair)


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
    lower, upper = _newcombe(_estimates(hits, sizes, len(sizes)), _estimates(rest_hits, rest_sizes, len(sizes)))
    low, high = np.array([np.maximum(lower, -upper).clip(0), np.maximum(upper, -lower)]) @ (rest_sizes / sizes.sum())
    return GapEstimate(float(np.abs(hits / sizes - hits.sum() / sizes.sum()).sum()), low, high)
