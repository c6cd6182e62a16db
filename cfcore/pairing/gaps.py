"""The paired interval of the change in a gap between groups.

A gap is the largest of many differences. It is biased upwards, and has no normal distribution when groups tie, so
neither a bootstrap nor a standard error serves. Instead, whichever pair of groups was truly widest before, the gap
has grown at least as much as that pair has, and at least by any pair's new difference less that pair's old one. The
lower end is the least of these bounds over all pairs (an intersection-union test); the upper end mirrors it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cfcore.contracts import Floats
from cfcore.pairing.cases import NEW, OLD, SIDES, Indices, Unpairable
from cfcore.pairing.influence import Linearised
from cfcore.stats import Interval

#: The covariances of more means than this take too much memory.
MAX_MEANS = 1000

_TAIL = 0.025
#: The old and the new mean of one group.
Means = tuple[Linearised, Linearised]
#: The two gaps, and the interval of the change.
GapChange = tuple[tuple[float, float], Interval]


def range_change(families: Sequence[Sequence[Means]]) -> GapChange:
    """The gap is the highest mean less the lowest, in the family of groups where that is largest."""
    family = np.repeat(np.arange(len(families)), list(map(len, families)))
    return _Joint.of([means for each in families for means in each]).widest(family)


def ratio_change(groups: Sequence[Means]) -> GapChange:
    """The lowest mean over the highest is 1 less the range of the means, each taken as a share of the highest."""
    joint, size = _Joint.of(groups), len(groups)
    tops = np.repeat(joint.values.reshape(2, size).argmax(axis=1) + np.array([0, size]), size)
    if joint.values.min() < 0 or not joint.values[tops].all():
        raise Unpairable
    shares = joint.values / joint.values[tops]
    slopes = np.eye(2 * size)
    slopes[np.arange(2 * size), tops] -= shares
    slopes /= joint.values[tops, None]
    scaled = _Joint(shares, slopes @ joint.covariance @ slopes.T, joint.degrees_of_freedom)
    (old, new), (low, high) = scaled.widest(np.zeros(size, dtype=np.intp))
    return (1 - old, 1 - new), (max(-high, -1), min(-low, 1))


def deviation_change(groups: Sequence[Means], overall: Means) -> GapChange:
    """The gap is the sum of the groups' distances from the overall mean. Their bounds hold at once (Bonferroni)."""
    joint, size = _Joint.of([*groups, overall]), len(groups)
    # Two groups lie on either side of their mean, so their distances are one comparison.
    tail = _TAIL / (size if size > 2 else 1)
    parts = [joint.only(np.array([at, size])).widest(np.zeros(2, dtype=np.intp), tail) for at in range(size)]
    (old, new), (low, high) = np.sum(parts, axis=0).tolist()
    return (old, new), (low, high)


@dataclass(frozen=True)
class _Joint:
    """The old means and then the new ones, with their covariances."""

    values: Floats
    covariance: Floats
    degrees_of_freedom: float

    @classmethod
    def of(cls, groups: Sequence[Means]) -> Self:
        from scipy.sparse import csr_array

        if not 2 <= len(groups) <= MAX_MEANS:
            raise Unpairable
        means = [pair[side] for side in SIDES for pair in groups]
        columns = np.repeat(np.arange(len(means)), [len(each.units) for each in means])
        units = np.concatenate([each.units for each in means])
        influence = csr_array((np.concatenate([each.influence for each in means]), (units, columns)))
        if 4 * len(units) > np.prod(influence.shape):
            dense = influence.toarray()
            covariance = dense.T @ dense
        else:
            covariance = (influence.T @ influence).toarray()
        # Rare events count as a variance, of which each result has half. They also cover a share of very few rows.
        rare_events = np.array([each.rare_events for each in means])
        covariance += np.diag((rare_events / 1.96) ** 2 / 2)
        degrees_of_freedom = np.inf if rare_events.all() else min(each.degrees_of_freedom for each in means)
        if degrees_of_freedom < 1:
            raise Unpairable
        return cls(np.array([each.value for each in means]), covariance, degrees_of_freedom)

    def only(self, groups: Indices) -> Self:
        at = np.concatenate([groups, groups + len(self.values) // 2])
        return type(self)(self.values[at], self.covariance[np.ix_(at, at)], self.degrees_of_freedom)

    def widest(self, family: Indices, tail: float = _TAIL) -> GapChange:
        """The gap is the largest difference between two means of one family."""
        pairs = np.array(np.nonzero((family[:, None] == family) & ~np.eye(len(family), dtype=np.bool_)))
        if not pairs.size:
            raise Unpairable
        sides = pairs, pairs + len(family)
        old, new = (float(self._differences(each).max()) for each in sides)
        low, high = self._least_growth(sides[OLD], sides[NEW], tail), -self._least_growth(sides[NEW], sides[OLD], tail)
        return (old, new), (min(low, new - old), max(high, new - old))

    def _least_growth(self, before: Indices, after: Indices, tail: float) -> float:
        """Each argument has the places of the higher means of all pairs, and then those of the lower."""
        from scipy.special import stdtrit

        one, many = -stdtrit(self.degrees_of_freedom, [tail, tail / after.shape[1]])
        spreads = np.sqrt(np.maximum(self._covariances(after, after), 0))
        surest = after[:, [np.argmax(self._differences(after) - many * spreads)]]
        bounds = []
        for pairs, quantile in ((after, one), (surest, many)):
            variances = self._covariances(pairs, pairs) + self._covariances(before, before)
            errors = np.sqrt(np.maximum(variances - 2 * self._covariances(pairs, before), 0))
            bounds.append(self._differences(pairs) - self._differences(before) - quantile * errors)
        return float(np.maximum(*bounds).min())

    def _differences(self, pairs: Indices) -> Floats:
        return np.asarray(self.values[pairs[0]] - self.values[pairs[1]])

    def _covariances(self, these: Indices, those: Indices) -> Floats:
        (a, b), (c, d), between = these, those, self.covariance
        return np.asarray(between[a, c] - between[a, d] - between[b, c] + between[b, d])
