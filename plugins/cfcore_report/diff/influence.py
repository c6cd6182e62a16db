"""Scores as sums of each independent unit's influence, and the 95% interval of a difference of such scores.

A unit that sways two scores alike cancels in their difference, which is what makes an interval paired.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats
from cfcore.toolkit import Interval, effective_size
from cfcore_report.diff.cases import Indices, Unpairable

#: An event that a sample never shows may still be expected this many times in it, at 95%: the rule of three.
UNSEEN_EVENTS = 3
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Linearised:
    """A score whose variance is the sum of its units' squared influences. `units` may repeat."""

    value: float
    units: Indices
    influence: Floats
    degrees_of_freedom: int
    #: How far events too rare for the sample could move a share. Without it, no change seen would pass for certainty.
    rare_events: float = 0


#: One mean, in the old result and in the new one.
Means = tuple[Linearised, Linearised]
#: Scores that are added up, each with its sign.
Terms = Sequence[tuple[int, Linearised]]


def mean(units: Indices, values: Floats, weights: Floats, *, share: bool) -> Linearised:
    """Return a weighted mean, with a cluster-robust variance. The values of a `share` lie from 0 to 1."""
    if not len(units):
        raise Unpairable
    present, at = np.unique(units, return_inverse=True)
    totals, counts, n = np.bincount(at, values * weights), np.bincount(at, weights), len(present)
    value = float(totals.sum() / counts.sum())
    influence = (totals - value * counts) / counts.sum() * math.sqrt(n / max(n - 1, 1))
    rare_events = share * UNSEEN_EVENTS / (effective_size(counts) + UNSEEN_EVENTS)
    return Linearised(value, present, influence, n - 1, rare_events)


def auc(units: Indices, scores: Floats, positives: NDArray[np.bool_], negatives: NDArray[np.bool_]) -> Linearised:
    """Return the area under the ROC curve. If each row is a unit, its variance is that of DeLong et al. (1988)."""
    if not (positives.any() and negatives.any()) or np.isnan(scores).any():
        raise Unpairable
    ups, downs = scores[positives], scores[negatives]
    parts = [
        mean(units[rows], placements, np.ones(len(placements)), share=True)
        for rows, placements in ((positives, _share_below(ups, downs)), (negatives, 1 - _share_below(downs, ups)))
    ]
    return Linearised(
        parts[0].value,
        np.concatenate([part.units for part in parts]),
        np.concatenate([part.influence for part in parts]),
        min(part.degrees_of_freedom for part in parts),
        # A row that is ranked at random still beats half of the other class.
        max(part.rare_events for part in parts) / 2,
    )


def _share_below(values: Floats, others: Floats) -> Floats:
    """A tie counts half."""
    others = np.sort(others)
    return (others.searchsorted(values, "left") + others.searchsorted(values, "right")) / (2 * len(others))


def total(terms: Terms) -> float:
    return sum(sign * term.value for sign, term in terms)


def margin(terms: Terms) -> float:
    """Return Student's t times the standard error of a sum."""
    from scipy.special import stdtrit

    if (degrees_of_freedom := min(term.degrees_of_freedom for _, term in terms)) < 1:
        raise Unpairable
    units = np.concatenate([term.units for _, term in terms])
    influence = np.bincount(units, np.concatenate([sign * term.influence for sign, term in terms]))
    return float(stdtrit(degrees_of_freedom, 0.975) * np.linalg.norm(influence))


def reaches(change: float, noise: float, rare_events: float) -> tuple[float, float]:
    """Return how far below and above a change its interval goes.

    A sample with few changed cases has a small variance too, so it understates how large the change may be, but not
    how small. Towards zero, then, the rare events only set a least reach.
    """
    outwards, inwards = math.hypot(noise, rare_events), max(noise, rare_events)
    return inwards if change > _ROUNDING else outwards, inwards if change < -_ROUNDING else outwards


def difference_interval(terms: Terms) -> Interval:
    """Return the interval of a sum in which half of the terms are subtracted. For plain means, it is a paired t's."""
    value, rare_events = total(terms), max(term.rare_events for _, term in terms)
    below, above = reaches(value, margin(terms), rare_events)
    limit = len(terms) / 2 if rare_events else math.inf
    return max(value - below, -limit), min(value + above, limit)
