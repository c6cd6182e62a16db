"""Areas under the ROC curve: overall, and the three of Borkan et al. (2019) for each group."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats, Score, wilson_interval
from cfcore_text.fairness.rates import Partition

AUCS = ("auc", "subgroup_auc", "bpsn_auc", "bnsp_auc")


def auc_scores(scores: Floats, positive: NDArray[np.bool_], partition: Partition) -> Iterator[Score]:
    """A group's background is every other row."""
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
    """A tie counts half."""
    return (others.searchsorted(values, "left") + others.searchsorted(values, "right")) / (2 * len(others))
