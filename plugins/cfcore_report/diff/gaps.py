"""The paired interval of the change in a gap between groups.

A gap is the largest of many contrasts, such as the differences of all pairs of groups. It is biased upwards, and has
no normal distribution when groups tie, so neither a bootstrap nor a standard error serves. But whichever contrast was
truly largest before, the gap has grown at least as much as that contrast has, and at least by any other's new value
less that one's old value. The interval's lower end is the least of these bounds over all contrasts (an
intersection-union test), and its upper end mirrors that.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from cfcore import Floats
from cfcore.toolkit import Interval
from cfcore_report.diff.cases import SIDES, Indices, Unpairable
from cfcore_report.diff.influence import Means

#: The covariances of more means than this take too much memory.
MAX_MEANS = 1000

_TAIL = 0.025
#: A sum of distances has a contrast for each choice of their signs, so only this many are taken together.
_DISTANCES_AT_ONCE = 12
#: The two gaps, and the interval of the change.
GapChange = tuple[tuple[float, float], Interval]


def range_change(families: Sequence[Sequence[Means]]) -> GapChange:
    """The gap is the highest mean less the lowest, in the family of groups where that is largest."""
    family = np.array([at for at, each in enumerate(families) for _ in each], dtype=np.intp)
    return _Joint.of([means for each in families for means in each]).largest(_pairs(family))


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
    (old, new), (low, high) = scaled.largest(_pairs(np.zeros(size, dtype=np.intp)))
    return (1 - old, 1 - new), (max(-high, -1), min(-low, 1))


def deviation_change(groups: Sequence[Means], overall: Means) -> GapChange:
    """The gap is the sum of the groups' distances from the overall mean."""
    joint, size = _Joint.of([*groups, overall]), len(groups)
    parts, changes = np.array_split(np.arange(size), math.ceil(size / _DISTANCES_AT_ONCE)), []
    for part in parts:
        signs = np.array(list(itertools.product((1.0, -1.0), repeat=len(part)))).T
        contrasts = _Contrasts(np.append(part, size)[:, None], np.vstack([signs, -signs.sum(axis=0)]))
        changes.append(joint.largest(contrasts, _TAIL / len(parts)))
    (old, new), (low, high) = np.sum(changes, axis=0).tolist()
    return (old, new), (low, high)


class _Contrasts(NamedTuple):
    """Sums of some means, each times a factor. Both arrays broadcast to (term, contrast)."""

    places: Indices
    factors: Floats

    def only(self, at: int) -> Self:
        return type(self)(*(each[:, [at]] for each in np.broadcast_arrays(*self)))


def _pairs(family: Indices) -> _Contrasts:
    """Return the differences of all pairs within a family, both ways."""
    pairs = np.array(np.nonzero((family[:, None] == family) & ~np.eye(len(family), dtype=np.bool_)))
    if not pairs.size:
        raise Unpairable
    return _Contrasts(pairs, np.array([[1.0], [-1.0]]))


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

    def largest(self, contrasts: _Contrasts, tail: float = _TAIL) -> GapChange:
        """The gap is the largest of the contrasts, which give their places among the old means."""
        before, after = contrasts, contrasts._replace(places=contrasts.places + len(self.values) // 2)
        old, new = (float(self._values(each).max()) for each in (before, after))
        low, high = self._least_growth(before, after, tail), -self._least_growth(after, before, tail)
        return (old, new), (min(low, new - old), max(high, new - old))

    def _least_growth(self, before: _Contrasts, after: _Contrasts, tail: float) -> float:
        from scipy.special import stdtrit

        values, spreads = self._values(after), np.sqrt(np.maximum(self._covariances(after, after), 0))
        one, half, every = -stdtrit(self.degrees_of_freedom, [tail, 2 * tail / len(values), tail / len(values)])
        own = self._least_differences(after, before, one)
        surest = after.only(int(np.argmax(values - every * spreads)))
        # Bonferroni's correction. Only one of a contrast and its negative can show growth, so they count once for that.
        growth, change = (
            np.maximum(own, self._least_differences(surest, before, each)).min() for each in (half, every)
        )
        return float(growth if growth > 0 else change)

    def _least_differences(self, these: _Contrasts, those: _Contrasts, quantile: float) -> Floats:
        variances = self._covariances(these, these) + self._covariances(those, those)
        errors = np.sqrt(np.maximum(variances - 2 * self._covariances(these, those), 0))
        return np.asarray(self._values(these) - self._values(those) - quantile * errors)

    def _values(self, contrasts: _Contrasts) -> Floats:
        return np.asarray((self.values[contrasts.places] * contrasts.factors).sum(axis=0))

    def _covariances(self, these: _Contrasts, those: _Contrasts) -> Floats:
        if these.places.shape[1] == those.places.shape[1] == 1:  # All are of the same few means.
            return np.asarray((these.factors * (self.covariance[these.places, those.places.T] @ those.factors)).sum(0))
        terms = itertools.product(zip(*these, strict=True), zip(*those, strict=True))
        return np.asarray(sum(self.covariance[a, b] * x * y for (a, x), (b, y) in terms))
