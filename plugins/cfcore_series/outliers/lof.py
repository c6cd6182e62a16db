"""The local outlier factor detectors."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from cfcore import Floats, Use, component, named
from cfcore.toolkit import Count
from cfcore_series.contracts import Distance, OutlierDetector, SeriesBatch
from cfcore_series.inputs.arrays import as_series
from cfcore_series.outliers.calibrated_lof import CalibratedLOF
from cfcore_series.outliers.neighbour_graph import THRESHOLD, NeighbourGraph
from cfcore_series.outliers.training_set import quantiles_without
from cfcore_series.series import Indices, Mask

Contamination = Literal["auto"] | Annotated[float, Field(gt=0, le=0.5)]


@component
class LOF(OutlierDetector):
    """The local outlier factor (Breunig et al. 2000), which rejects series that lie in sparse regions.

    A series' factor is the mean local density of its nearest training series, divided by its own. An inlier's factor is
    at most 1.5. Duplicate training series would have infinite density, so they are dropped and counted.

    n_neighbors: the number k of neighbours. A number, capped at one fewer than the training series, gives
        scikit-learn's values; tscf-eval uses 20. "auto" is cfcore's own calibration. It takes a series' least factor
        over several k from 3 to at most 20, chosen by leave-one-out on real and corrupted training series. It raises
        the threshold of 1.5 if over a tenth of the real ones exceed it, drops near-duplicates, and also rejects flat,
        shrunk and white-noise series.
    distance: the distance by which neighbours are found.
    contamination: a number replaces the threshold by the factor that this share of the training series exceeds.
    """

    n_neighbors: Literal["auto"] | Count = "auto"
    distance: Use[Distance] = named("euclidean")
    contamination: Contamination = "auto"

    def fit(self, X: SeriesBatch) -> "CalibratedLOF | FittedLOF":
        given, k = as_series(X, "X"), self.n_neighbors
        contamination = None if self.contamination == "auto" else self.contamination
        if k == "auto":
            return CalibratedLOF(self.distance, given, contamination)
        return FittedLOF(NeighbourGraph(self.distance, given, k, k), k, contamination)


@component
class DTWLOF(LOF):
    """The local outlier factor (Breunig et al. 2000) under dynamic time warping: `lof` with another default distance.

    A series' factor is the mean local density of its nearest training series, divided by its own. An inlier's factor is
    at most 1.5. With DTW, series may differ in length, and features may be shifted in time.

    n_neighbors: the number of neighbours. "auto" calibrates it and the threshold on the training series, as in `lof`.
    distance: the distance by which neighbours are found.
    contamination: a number replaces the threshold by the factor that this share of the training series exceeds.
    """

    distance: Use[Distance] = named("dtw")


class FittedLOF:
    """A fitted LOF with a fixed number of neighbours."""

    def __init__(self, graph: NeighbourGraph, k: int, contamination: float | None) -> None:
        self._graph, self._contamination = graph, contamination
        self.n_neighbors = min(k, len(graph.train) - 1)
        self.notes = graph.notes
        self._own_factors = graph.factors(graph.own, self.n_neighbors)
        self.threshold = THRESHOLD
        if contamination is not None:
            self.threshold = float(np.quantile(self._own_factors, 1 - contamination))

    def factors(self, X: SeriesBatch) -> Floats:
        """Return the local outlier factor of each series."""
        return self._graph.factors(self._graph.neighbours(as_series(X, "X", like=self._graph.train)), self.n_neighbors)

    def is_inlier(self, X: SeriesBatch) -> Mask:
        return self.factors(X) <= self.threshold

    def is_inlier_without(self, X: SeriesBatch, rows: Indices) -> Mask:
        """Judge each series with one training series left out."""
        self._graph.require_spare()
        found, without = self._graph.neighbours(as_series(X, "X", like=self._graph.train)), self._graph.rows[rows]
        factors = self._graph.factors_without(found.indices, found.distances, self.n_neighbors, without)
        if self._contamination is None:
            return factors <= THRESHOLD
        return factors <= quantiles_without(self._own_factors, 1 - self._contamination, without)
