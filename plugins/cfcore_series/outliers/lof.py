from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from cfcore.components import Use, named
from cfcore.contracts import Distance, Floats, OutlierDetector, SeriesBatch
from cfcore.parameters import Count, component
from cfcore_series.inputs.arrays import as_series
from cfcore_series.neighbours import Neighbours, nearest
from cfcore_series.outliers.training import duplicate_notes, require_two
from cfcore_series.series import Mask, SeriesSet

Contamination = Literal["auto"] | Annotated[float, Field(gt=0, le=0.5)]

THRESHOLD = 1.5
_SMOOTHING = 1e-10  # As in scikit-learn.


@component
class LOF(OutlierDetector):
    """The local outlier factor of new series (Breunig et al. 2000), with scikit-learn's values.

    A series' factor is its neighbours' mean density over its own. An inlier's is at most 1.5.
    Duplicate training series would have infinite density, so they are dropped and counted.

    n_neighbors: how many neighbours, up to one fewer than the training series.
    distance: any distance.
    contamination: replaces 1.5 by the factor that this share of the training series exceeds.
    """

    n_neighbors: Count = 20
    distance: Use[Distance] = named("euclidean")
    contamination: Contamination = "auto"

    def fit(self, X: SeriesBatch) -> "FittedLOF":
        given = as_series(X, "X")
        train = given.distinct()
        while True:
            require_two("LOF", train)
            neighbours = nearest(self.distance, train, k=min(self.n_neighbors, len(train) - 1))
            # An elastic distance also puts series that differ at zero, with the same effect as duplicates.
            crowded = neighbours.distances[:, -1] == 0
            redundant = crowded & (neighbours.indices[:, 0] < np.arange(len(train)))
            if not redundant.any():
                return FittedLOF(self, train, neighbours, duplicate_notes(given, train))
            train = train[~redundant]


@component
class DTWLOF(LOF):
    """The local outlier factor under DTW: `lof` with another default distance."""

    distance: Use[Distance] = named("dtw")


class FittedLOF:
    def __init__(self, detector: LOF, train: SeriesSet, neighbours: Neighbours, notes: list[str]) -> None:
        self._distance = detector.distance
        self._train = train
        self._k = neighbours.indices.shape[1]
        self._radii = neighbours.distances[:, -1]
        self._densities = self._density(neighbours)
        self.notes = notes
        self.threshold = THRESHOLD
        if detector.contamination != "auto":
            self.threshold = float(np.quantile(self._factors(neighbours), 1 - detector.contamination))

    def _density(self, neighbours: Neighbours) -> Floats:
        reach = np.maximum(neighbours.distances, self._radii[neighbours.indices])
        return np.asarray(1 / (reach.mean(axis=1) + _SMOOTHING))

    def _factors(self, neighbours: Neighbours) -> Floats:
        return np.asarray(self._densities[neighbours.indices].mean(axis=1) / self._density(neighbours))

    def factors(self, X: SeriesBatch) -> Floats:
        """Return the local outlier factor of each series."""
        return self._factors(nearest(self._distance, as_series(X, "X", like=self._train), self._train, k=self._k))

    def is_inlier(self, X: SeriesBatch) -> Mask:
        return self.factors(X) <= self.threshold
