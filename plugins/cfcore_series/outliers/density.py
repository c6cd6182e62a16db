"""Local outlier factors from one neighbour search: for any smaller k, and with any one training series left out."""

import numpy as np

from cfcore.contracts import Distance, Floats
from cfcore.errors import InputError
from cfcore_series.detecting import rows_in
from cfcore_series.neighbours import Neighbours, nearest
from cfcore_series.outliers.training import duplicate_notes, require_two
from cfcore_series.series import Indices, SeriesSet

#: The greatest factor of an inlier, as in scikit-learn.
THRESHOLD = 1.5
#: scikit-learn adds this to each mean reachability distance. Here it is a share of the typical distance.
_SMOOTHING = 1e-10
_CELLS_AT_ONCE = 2**18


class NeighbourGraph:
    """The distinct training series, each with its nearest others, for every k from `least` to `most`."""

    def __init__(self, distance: Distance, given: SeriesSet, least: int, most: int) -> None:
        self.distance = distance
        self.train = given.distinct()
        #: For each given series, its row in `train`, or that of the series that it duplicates.
        self.rows = rows_in(self.train, given)
        while True:
            require_two("LOF", self.train)
            # The one further neighbour takes the place of a series that is left out.
            self.own = nearest(distance, self.train, k=min(most + 1, len(self.train) - 1))
            # An elastic distance also puts series that differ at zero, with the same effect as duplicates.
            crowded = self.own.distances[:, :least][:, -1] == 0
            twins = np.arange(len(self.train))
            if not (redundant := crowded & (self.own.indices[:, 0] < twins)).any():
                break
            for row in np.flatnonzero(redundant):
                twins[row] = twins[self.own.indices[row, 0]]
            self.rows = (np.cumsum(~redundant) - 1)[twins[self.rows]]
            self.train = self.train[~redundant]
        self.notes = duplicate_notes(given, self.train)
        apart = self.own.distances[self.own.distances > 0]
        self._smoothing = _SMOOTHING * (float(np.median(apart)) if len(apart) else 1)

    def require_spare(self) -> None:
        if len(self.train) < 3:
            raise InputError("LOF cannot leave out one of 2 distinct training series.")

    def neighbours(self, series: SeriesSet) -> Neighbours:
        return nearest(self.distance, series, self.train, k=min(self.own.indices.shape[1] + 1, len(self.train)))

    def factors(self, found: Neighbours, k: int) -> Floats:
        """Return the factor of each series whose neighbours were `found`."""
        k = min(k, len(self.train) - 1)
        radii = self.own.distances[:, k - 1]

        def density(of: Neighbours) -> Floats:
            return self._density(of.distances[:, :k], radii[of.indices[:, :k]])

        return np.asarray(density(self.own)[found.indices[:, :k]].mean(axis=1) / density(found))

    def factors_without(self, indices: Indices, distances: Floats, k: int, without: Indices) -> Floats:
        """Like `factors`, but each as if its row of `without` were not among the training series."""
        k = min(k, len(self.train) - 2)
        step = max(1, _CELLS_AT_ONCE // (k * self.own.indices.shape[1]))
        factors = np.empty(len(without))
        for start in range(0, len(without), step):
            block = slice(start, start + step)
            near, own = self._density_without(indices[block], distances[block], k, without[block])
            theirs = self._density_without(self.own.indices[near], self.own.distances[near], k, without[block, None])[1]
            factors[block] = theirs.mean(axis=1) / own
        return factors

    def _density_without(self, indices: Indices, distances: Floats, k: int, without: Indices) -> tuple[Indices, Floats]:
        """Return the k nearest neighbours that remain, and the density among them."""
        without = without[..., np.newaxis]
        later = np.cumsum(indices[..., :k] == without, axis=-1) > 0
        indices = np.where(later, indices[..., 1 : k + 1], indices[..., :k])
        distances = np.where(later, distances[..., 1 : k + 1], distances[..., :k])
        lost_one = np.zeros(indices.shape, dtype=bool)
        for column in self.own.indices.T[:k]:
            lost_one |= column[indices] == without
        return indices, self._density(distances, self.own.distances[indices, k - 1 + lost_one])

    def _density(self, distances: Floats, radii: Floats) -> Floats:
        return np.asarray(1 / (np.maximum(distances, radii).mean(axis=-1) + self._smoothing))
