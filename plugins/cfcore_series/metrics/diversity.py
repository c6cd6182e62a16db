"""The diversity of the counterfactuals of one query."""

import numpy as np

from cfcore import Floats, Use, component, named
from cfcore_series.contracts import Distance
from cfcore_series.evaluation.measurements import Estimate, Measurement, estimate, undefined
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.metrics.base import SeriesMetric, unless_euclidean
from cfcore_series.pairwise.cache import paired_distances
from cfcore_series.series import Mask, SeriesSet


@component
class Diversity(SeriesMetric):
    """How much the K counterfactuals of a query differ from each other (Mothilal et al. 2020).

    The score is the geometric mean over queries of det A, where A_jk = 1 / (1 + d(c_j, c_k)) for the counterfactuals
    c_j and c_k. A determinant of 0 or less counts as 0. A query with a failed attempt is left out, as a smaller set
    would score higher. The value is exact for any K, so compute's max_components has no effect.

    distance: the distance d.
    """

    distance: Use[Distance] = named("dtw")

    better = "higher"
    bounds = (0, 1)
    takes_sets = True
    positional = ("max_components",)

    def name(self) -> str:
        return unless_euclidean("diversity_dpp", self.distance)

    def unsuited(self, pairs: Pairs) -> list[str]:
        return ["several counterfactuals a query"] if pairs.found.shape[1] == 1 else []

    def measure(self, pairs: Pairs) -> Measurement:
        size = pairs.found.shape[1]
        if size == 1:
            return undefined("there is one counterfactual a query")
        complete = np.asarray(pairs.found.all(axis=1))
        if not complete.all():
            pairs.note(f"{self.name()}: {(~complete).sum()} queries with a failed attempt were left out.")
        logs = np.full(len(complete), np.nan)
        logs[complete] = self._log_determinants(pairs.cf[complete[pairs.query]], size)

        def measure(chosen: Mask) -> Estimate:
            units = np.where(chosen.all(axis=1), logs, np.nan)[:, np.newaxis]
            return estimate(units, _geometric_mean, reason=f"no query has all {size} counterfactuals")

        return measure

    def _log_determinants(self, sets: SeriesSet, size: int) -> Floats:
        j, k = np.triu_indices(size, 1) if self.distance.symmetric else np.nonzero(~np.eye(size, dtype=bool))
        firsts = np.arange(0, len(sets), size)[:, np.newaxis]
        distances = paired_distances(self.distance, sets, (firsts + j).ravel(), sets, (firsts + k).ravel())
        A = np.ones((len(firsts), size, size))
        # The second assignment overwrites the mirrored values where each direction has its own.
        A[:, k, j] = A[:, j, k] = 1 / (1 + distances.reshape(len(firsts), len(j)))
        signs, logs = np.linalg.slogdet(A)
        # Equal rows make it exactly 0. Rounding noise in its place would leave the geometric mean far from 0.
        repeats = np.array([len(np.unique(rows, axis=0)) < size for rows in A], dtype=bool)
        return np.where((signs > 0) & ~repeats, logs, -np.inf)


def _geometric_mean(logs: Floats) -> Floats:
    return np.asarray(np.exp(logs.mean(axis=(-2, -1))))
