import numpy as np

from cfcore.components import Use, named
from cfcore.contracts import Distance, Floats
from cfcore.parameters import Count, component
from cfcore_series.distance_memo import picked
from cfcore_series.measurements import Estimate, Measurement, estimate, pooled_p95
from cfcore_series.metrics.base import SeriesMetric, unless_euclidean
from cfcore_series.neighbours import nearest
from cfcore_series.pairs import Pairs
from cfcore_series.series import Mask, SeriesSet


@component
class Robustness(SeriesMetric):
    """The 95th percentile of d(c_i, c_j) / d(x_i, x_j) over neighbouring queries (Ates et al. 2021).

    It uses each query's first counterfactual. Neighbours at distance 0 are skipped and counted.

    k: how many nearest other queries each is compared with.
    distance: any distance.
    """

    k: Count = 5
    distance: Use[Distance] = named("dtw")

    better = "lower"
    positional = ("X_train",)

    def name(self) -> str:
        return unless_euclidean("robustness_lipschitz", self.distance)

    def unsuited(self, pairs: Pairs) -> list[str]:
        return ["several queries"] if len(pairs.X) == 1 else []

    def measure(self, pairs: Pairs) -> Measurement:
        def measure(chosen: Mask) -> Estimate:
            # Neighbours are sought among the chosen alone, as if the others had never been given.
            rows = chosen[:, 0] & pairs.found[:, 0]
            ratios = self._ratios(pairs.X[rows], SeriesSet(pairs.attempts[rows, 0], pairs.X.lengths[rows]))
            if chosen.all() and (skipped := np.isnan(ratios).sum()):
                pairs.note(f"{self.name()}: {skipped} of {ratios.size} pairs of queries at distance 0 were skipped.")
            units = np.full((len(rows), ratios.shape[1]), np.nan)
            units[rows] = ratios
            return estimate(units, pooled_p95, empty=0.0, reason="there is no pair of distinct queries")

        return measure

    def _ratios(self, X: SeriesSet, cf: SeriesSet) -> Floats:
        k = min(self.k, len(X) - 1)
        if k < 1:
            return np.empty((len(X), 0))
        neighbours = nearest(self.distance, X, k=k)
        apart = neighbours.distances > 0
        moves = picked(self.distance, cf, np.nonzero(apart)[0], cf, neighbours.indices[apart])
        ratios = np.full(apart.shape, np.nan)
        ratios[apart] = moves / neighbours.distances[apart]
        return ratios
