"""The metrics of group fairness: each group's rates, the gaps between them, and areas under the ROC curve."""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats, Score, wilson_interval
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
    }


def rate_scores(name: str, rate: Rate, partition: Partition) -> list[Score]:
    """Return a rate for each group, with Wilson's interval. A score's n is the rate's denominator."""
    rows = np.bincount(partition.codes)
    return [
        Score(name, hits / size, int(size), wilson_interval(hits, size), better=rate.better, group=group)
        if size
        else Score(name, math.nan, 0, better=rate.better, group=group, reason=f"none of {count:,} rows is {rate.kind}")
        for group, count, hits, size in zip(partition.groups, rows, *rate.shares(partition), strict=True)
    ]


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
    """Bound the largest difference between two groups on a scale. `rates` is how many such gaps must hold at once.

    The largest of many gaps is above zero by chance alone, and a bootstrap would call that certain. So the interval
    follows from intervals that hold for all pairs at once: Newcombe's (1998), with Bonferroni's correction.
    """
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


AUCS = ("auc", "subgroup_auc", "bpsn_auc", "bnsp_auc")


def auc_scores(scores: Floats, positive: NDArray[np.bool_], partition: Partition) -> Iterator[Score]:
    """Yield the overall AUC, or the three of Borkan et al. (2019) for each group against all other rows."""
    order = np.argsort(scores)
    ups, downs = order[positive[order]], order[~positive[order]]
    positives, negatives = scores[ups], scores[downs]
    if not partition.attributes:
        yield _auc("auc", {}, positives, negatives)
        return
    for at, group in enumerate(partition.groups):
        own_up, own_down = partition.codes[ups] == at, partition.codes[downs] == at
        yield _auc("subgroup_auc", group, positives[own_up], negatives[own_down])
        yield _auc("bpsn_auc", group, positives[~own_up], negatives[own_down])
        yield _auc("bnsp_auc", group, positives[own_up], negatives[~own_down])


def _auc(name: str, group: dict[str, Any], positives: Floats, negatives: Floats) -> Score:
    """Both arrays are sorted. The interval is Wilson's, at the size that gives DeLong's (1988) variance."""
    m, n = len(positives), len(negatives)
    if not (m and n):
        reason = f"it has no truly {'negative' if m else 'positive'} rows to rank"
        return Score(name, math.nan, 0, better="higher", group=group, reason=reason)
    beaten, beating = _share_below(positives, negatives), _share_below(negatives, positives)
    auc = float(beaten.mean())
    variance = beaten.var(ddof=1) / m + beating.var(ddof=1) / n if min(m, n) > 1 else 0
    # No AUC varies more than a share of the smaller class does. A variance from few rows may be far too small.
    size = np.clip(auc * (1 - auc) / variance, min(m, n), 3 * m * n / (m + n)) if variance else min(m, n)
    return Score(name, auc, m + n, wilson_interval(auc * size, size), better="higher", group=group)


def _share_below(values: Floats, others: Floats) -> Floats:
    """Return, for each value, the share of the sorted `others` that lie below it. A tie counts half."""
    return (others.searchsorted(values, "left") + others.searchsorted(values, "right")) / (2 * len(others))
