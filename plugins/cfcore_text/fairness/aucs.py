"""Areas under the ROC curve, for all groups at once.

An AUC and DeLong's (1988) variance follow from how many rows of the other class lie above each of a group's rows, and
how many tie with it. So no group needs a pass over the rows of the others, and the time is that of sorting.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats, Score
from cfcore.toolkit import wilson_bounds
from cfcore_text.fairness.metrics import Partition

AUCS = ("auc", "subgroup_auc", "bpsn_auc", "bnsp_auc")

Integers = NDArray[np.intp]


def auc_scores(
    scores: Floats, positive: NDArray[np.bool_], partition: Partition, is_detail: Callable[[str], bool]
) -> Iterator[Score]:
    """Yield the overall AUC, or the three of Borkan et al. (2019) for each group against all other rows."""
    ranks = np.unique(scores, return_inverse=True)[1]

    def column(name: str, *, of_positives: bool, against_others: bool) -> Iterator[Score]:
        rows, order = (positive, ranks.max() - ranks) if of_positives else (~positive, ranks)
        areas = _areas(order, rows, partition, against_others)
        positives = areas.own if of_positives else areas.rivals
        columns = areas.value, (areas.own + areas.rivals) * (areas.own * areas.rivals > 0), positives, *_bounds(areas)
        detail = is_detail(name)
        for group, value, n, ups, low, high in zip(partition.groups, *(each.tolist() for each in columns), strict=True):
            reason = None if n else f"it has no truly {'negative' if ups else 'positive'} rows to rank"
            yield Score(name, value, n, (low, high), better="higher", group=group, reason=reason, detail=detail)

    if not partition.attributes:
        yield from column("auc", of_positives=False, against_others=False)
        return
    for three in zip(
        column("subgroup_auc", of_positives=False, against_others=False),
        column("bpsn_auc", of_positives=False, against_others=True),
        column("bnsp_auc", of_positives=True, against_others=True),
        strict=True,
    ):
        yield from three


class _Areas(NamedTuple):
    """For each group: an AUC, its variance, and the numbers of own rows and of rivals that it compares."""

    value: Floats
    variance: Floats
    own: Floats
    rivals: Floats


def _areas(ranks: Integers, rows: NDArray[np.bool_], partition: Partition, against_others: bool) -> _Areas:
    """Return how often a rival ranks above one of a group's `rows`. A tie counts half.

    The rivals are the rows not in `rows`: those of the same group, or else those of all other groups.
    """
    codes, size, levels = partition.codes, len(partition.groups), ranks.max() + 1
    keys = codes * levels + ranks
    own_keys = np.sort(keys[rows])
    groups, own_ranks = np.divmod(own_keys, levels)

    def total(values: Floats) -> Floats:
        return np.bincount(groups, values, size).astype(np.float64)

    own, rivals = (np.bincount(codes[each], minlength=size).astype(np.float64) for each in (rows, ~rows))
    counts = _neighbours(own_keys, np.sort(keys[~rows]), levels)
    if against_others:
        counts, rivals = _neighbours(own_ranks, np.sort(ranks[~rows]), levels) - counts, rivals.sum() - rivals
    (_, tied, above), (own_below, own_tied, _) = counts, _neighbours(own_keys, own_keys, levels)
    wins = above + tied / 2
    # A rival's wins, squared, count the pairs of own rows that it beats. The higher row of a pair decides that.
    squares = total(wins**2), total(2 * own_below * wins + own_tied * (above + tied / 4))
    sums = total(wins)
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = _variance(sums, squares[0], own) / rivals**2 + _variance(sums, squares[1], rivals) / own**2
        return _Areas(sums / (own * rivals), np.where(np.minimum(own, rivals) > 1, variance, 0), own, rivals)


def _neighbours(keys: Integers, ordered: Integers, levels: int) -> Floats:
    """Count the `ordered` keys below, at and above each key, within its block of so many `levels`."""
    starts = keys - keys % levels
    return np.diff(ordered.searchsorted([starts, keys, keys + 1, starts + levels]), axis=0).astype(np.float64)


def _variance(sums: Floats, squares: Floats, n: Floats) -> Floats:
    """Return the variance of a mean of n values. What is left of equal values by rounding counts as none."""
    spread = squares - sums / n * sums
    return np.where(spread > 1e-12 * squares, spread, 0) / (n * (n - 1))


def _bounds(areas: _Areas) -> tuple[Floats, Floats]:
    """Return Wilson's intervals, at the sizes that give DeLong's variances."""
    value, variance, m, n = areas
    with np.errstate(divide="ignore", invalid="ignore"):
        # No AUC varies more than a share of the smaller class does. A variance from few rows may be far too small.
        matching = np.where(variance > 0, value * (1 - value) / variance, 0)
        size = np.clip(matching, np.minimum(m, n), 3 * m * n / (m + n))
        return wilson_bounds(value * size, size)
