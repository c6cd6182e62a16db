"""Compute local outlier factors from one neighbour search, for any smaller k and with any one series left out."""

import numpy as np

from cfcore import Floats, InputError
from cfcore.toolkit import full_name
from cfcore_series.contracts import Distance
from cfcore_series.numerics.parallel import batches
from cfcore_series.outlier_validation.controls import IndistinctSeriesError
from cfcore_series.outliers.training_set import deduplicated, dropped_note
from cfcore_series.pairwise.neighbours import Neighbours, nearest
from cfcore_series.series import Indices, SeriesSet

#: The greatest factor of an inlier, as in scikit-learn.
THRESHOLD = 1.5
#: scikit-learn adds this to each mean reachability distance. Here it is a share of the typical distance.
_SMOOTHING = 1e-10
_CELLS_AT_ONCE = 2**18


class NeighbourGraph:
    """The distinct training series, each with its nearest others, for every k from `least` to `most`."""

    def __init__(self, distance: Distance, given: SeriesSet, least: int, most: int, *, near: bool = False) -> None:
        self.distance = distance
        #: `rows` has, for each given series, its row in `train`, or that of the series that it duplicates.
        self.train, self.rows, self.notes = deduplicated("LOF", given, near)
        distinct = len(self.train)
        while True:
            # The one further neighbour takes the place of a series that is left out.
            self.own = nearest(distance, self.train, k=min(most + 1, len(self.train) - 1))
            # An elastic distance also puts series that differ at zero, with the same effect as duplicates.
            crowded = self.own.distances[:, :least][:, -1] == 0
            representatives = np.arange(len(self.train))
            if not (redundant := crowded & (self.own.indices[:, 0] < representatives)).any():
                break
            for row in np.flatnonzero(redundant):
                representatives[row] = representatives[self.own.indices[row, 0]]
            self.rows = (np.cumsum(~redundant) - 1)[representatives[self.rows]]
            self.train = self.train[~redundant]
            if len(self.train) < 3:
                alike = "each other" if len(self.train) == 1 else "one of two series"
                raise IndistinctSeriesError(
                    f"All {distinct} distinct training series are at {full_name(distance)} distance 0 from {alike}, "
                    'so LOF has no density to learn. Use "lof", whose Euclidean distance tells them apart.'
                )
        self.notes += dropped_note(distinct - len(self.train), given, "at distance 0 from others")
        self._densities: dict[int, Floats] = {}
        apart = self.own.distances[self.own.distances > 0]
        self._smoothing = _SMOOTHING * (float(np.median(apart)) if len(apart) else 1)

    def require_spare(self) -> None:
        if len(self.train) < 3:
            raise InputError("LOF cannot leave out one of 2 distinct training series.")

    def neighbours(self, series: SeriesSet) -> Neighbours:
        return nearest(self.distance, series, self.train, k=min(self.own.indices.shape[1] + 1, len(self.train)))

    def factors(self, found: Neighbours, k: int) -> Floats:
        """Return the factor of each series whose neighbours were `found`."""
        radii = self.own.distances[:, k - 1]

        def density(of: Neighbours) -> Floats:
            return self._density(of.distances[:, :k], radii[of.indices[:, :k]])

        if k not in self._densities:
            self._densities[k] = density(self.own)
        return np.asarray(self._densities[k][found.indices[:, :k]].mean(axis=1) / density(found))

    def factors_without(self, indices: Indices, distances: Floats, k: int, without: Indices) -> Floats:
        """Like `factors`, but each as if its row of `without` were not among the training series."""
        k = min(k, len(self.train) - 2)
        nearest_own, own_distances = self.own.indices[:, : k + 1], self.own.distances[:, : k + 1]
        factors = np.empty(len(without))
        for block in batches(len(without), _CELLS_AT_ONCE // max(k * (k + 1), len(self.train))):
            gone, place = np.unique(without[block], return_inverse=True)
            # A row of radii for each series left out: whoever had it for a neighbour reaches one further.
            radii = np.tile(own_distances[:, k - 1], (len(gone), 1))
            rows, ranks = np.nonzero(np.isin(nearest_own[:, :k], gone))
            radii[np.searchsorted(gone, nearest_own[rows, ranks]), rows] = own_distances[rows, k]
            near, apart = _remaining(indices[block], distances[block], k, without[block])
            beyond, further = _remaining(nearest_own[near], own_distances[near], k, without[block, None])
            theirs = self._density(further, radii[place[:, None, None], beyond])
            factors[block] = theirs.mean(axis=1) / self._density(apart, radii[place[:, None], near])
        return factors

    def _density(self, distances: Floats, radii: Floats) -> Floats:
        return np.asarray(1 / (np.maximum(distances, radii).mean(axis=-1) + self._smoothing))


def _remaining(indices: Indices, distances: Floats, k: int, without: Indices) -> tuple[Indices, Floats]:
    """Return the k nearest neighbours other than `without`, in no particular order."""
    gone = indices[..., :k] == without[..., np.newaxis]
    return (
        np.where(gone, indices[..., k : k + 1], indices[..., :k]),
        np.where(gone, distances[..., k : k + 1], distances[..., :k]),
    )
