"""Whether similar queries get similar counterfactuals."""

import dataclasses
import functools

import numpy as np

from cfcore import Floats, Use, bootstrap_interval, component, named
from cfcore.toolkit import Count, Interval
from cfcore_series.contracts import Distance
from cfcore_series.evaluation.measurements import Estimate, Measurement, estimate, pooled_p95
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.metrics.base import SeriesMetric, unless_euclidean
from cfcore_series.pairwise.cache import paired_distances
from cfcore_series.pairwise.neighbours import nearest
from cfcore_series.series import Indices, Mask, SeriesSet


@component
class Robustness(SeriesMetric):
    """Whether similar queries get similar counterfactuals: a local Lipschitz estimate (Ates et al. 2021).

    The score is the 95th percentile of d(c_i, c_j) / d(x_i, x_j) over neighbouring queries x_i and x_j, where c_i is
    the first counterfactual of x_i. Lower is better. Neighbours at distance 0 are skipped and counted.

    k: the number of nearest other queries that each query is compared with.
    distance: the distance d, by which neighbours are found too.
    """

    k: Count = 5
    distance: Use[Distance] = named("dtw")

    better = "lower"
    bounds = (0, np.inf)
    positional = ("X_train",)

    def name(self) -> str:
        return unless_euclidean("robustness_lipschitz", self.distance)

    def unsuited(self, pairs: Pairs) -> list[str]:
        return ["several queries"] if len(pairs.X) == 1 else []

    def measure(self, pairs: Pairs) -> Measurement:
        def measure(chosen: Mask) -> Estimate:
            # Neighbours are sought among the chosen alone, as if the others had never been given.
            rows = chosen[:, 0] & pairs.found[:, 0]
            firsts = SeriesSet(pairs.inputs.attempts[rows, 0], pairs.X.lengths[rows])
            ratios, others = self._ratios(pairs.X[rows], firsts)
            if chosen.all() and (skipped := np.isnan(ratios).sum()):
                pairs.note(f"{self.name()}: {skipped} of {ratios.size} pairs of queries at distance 0 were skipped.")
            units = np.full((len(rows), ratios.shape[1]), np.nan)
            units[rows] = ratios
            pooled = estimate(units, pooled_p95, bare=0.0, reason="there is no pair of distinct queries")
            if not pooled.n:
                return pooled
            return dataclasses.replace(pooled, interval=functools.partial(_interval, ratios, others))

        return measure

    def _ratios(self, X: SeriesSet, cf: SeriesSet) -> tuple[Floats, Indices]:
        """Return each query's ratios, NaN at distance 0, and the neighbours that they are with."""
        k = min(self.k, len(X) - 1)
        if k < 1:
            return np.empty((len(X), 0)), np.empty((len(X), 0), dtype=np.intp)
        neighbours = nearest(self.distance, X, k=k)
        apart = neighbours.distances > 0
        moves = paired_distances(self.distance, cf, np.nonzero(apart)[0], cf, neighbours.indices[apart])
        ratios = np.full(apart.shape, np.nan)
        ratios[apart] = moves / neighbours.distances[apart]
        return ratios, neighbours.indices


def _interval(ratios: Floats, others: Indices, seed: int) -> Interval | None:
    """Resample queries, counting a pair as often as its two queries were drawn, multiplied.

    A query also shows in its neighbours' rows, so resampling rows would give too narrow an interval.
    """
    n, k = ratios.shape
    order = ratios.argsort(axis=None)[: np.count_nonzero(~np.isnan(ratios))]
    ordered, first, second = ratios.ravel()[order], order // k, others.ravel()[order]

    def percentile(draws: Floats) -> Floats:
        counts = np.array([np.bincount(draw, minlength=n) for draw in draws.astype(np.intp)])
        ranks = np.cumsum(counts[:, first] * counts[:, second], axis=1)
        found = ordered[(ranks >= 0.95 * ranks[:, -1:]).argmax(axis=1)]
        return np.asarray(found[ranks[:, -1] > 0])  # A resample may hold no pair.

    return bootstrap_interval(np.arange(n), percentile, seed)
