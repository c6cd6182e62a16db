"""The local outlier factor with its number of neighbours and its threshold chosen from the training series."""

import numpy as np

from cfcore.contracts import Distance, Floats, SeriesBatch
from cfcore_series.corruptions import corruptions, joined, sample_rows
from cfcore_series.inputs.arrays import as_series
from cfcore_series.outliers.density import THRESHOLD, NeighbourGraph
from cfcore_series.outliers.guard import Guard
from cfcore_series.outliers.training import quantiles_without
from cfcore_series.series import Indices, Mask, SeriesSet

CANDIDATES = (20, 14, 10, 7, 5, 3)
#: More neighbours give a steadier density, so the most are taken whose loss is within this of the least.
_TOLERANCE = 0.05
#: The threshold rises above 1.5 where it must, for this share of held-out training series to be within it.
_COVERAGE = 0.9
#: How many training series are held out, and how many of those are corrupted in each way.
_REAL, _CORRUPTED = 200, 16
#: It differs from the seed of the controls, which are to be new to the detector.
_SEED = 1


class CalibratedLOF:
    """An inlier passes the `Guard` and has a factor of at most `threshold` among `n_neighbors` neighbours.

    Each candidate k is tried by leave-one-out on real and corrupted training series. Its loss is the share of
    real series that it rejects, plus the share of corrupted ones that it accepts without the guard, plus the share
    of the worst variant that it accepts with the guard. The second term keeps the guard from covering for a k
    at which the factor tells nothing.
    """

    def __init__(self, distance: Distance, given: SeriesSet, contamination: float | None) -> None:
        self._graph = graph = NeighbourGraph(distance, given, min(CANDIDATES), max(CANDIDATES))
        self._guard = Guard(graph.train)
        self._level = _COVERAGE if contamination is None else 1 - contamination
        self._floor = THRESHOLD if contamination is None else 0.0
        self.notes = graph.notes
        count = len(graph.train)
        self._candidates = sorted({max(1, min(k, count - 2)) for k in CANDIDATES}, reverse=True)
        self.n_neighbors, self.threshold = self._candidates[0], THRESHOLD
        if count > 2:  # Else nothing can be held out.
            self._try_candidates()
            best = self._best(None)
            self.n_neighbors = self._candidates[best]
            self.threshold = max(self._floor, float(np.quantile(self._real_factors[best], self._level)))

    @property
    def choices(self) -> str:
        return f"{self.n_neighbors} neighbours and a threshold of {self.threshold:.3g}"

    def _try_candidates(self) -> None:
        graph, rng = self._graph, np.random.default_rng(_SEED)
        self._rows = rows = sample_rows(graph.train, _REAL, rng)
        self._real_factors = self._factors(graph.own.indices[rows], graph.own.distances[rows], rows)
        self._real = self._within(self._real_factors, rows) & self._guard.passes(graph.train[rows], rows)
        series, self._sources, self._variants = joined(corruptions(graph.train, rows[:_CORRUPTED], _CORRUPTED, rng))
        found = graph.neighbours(series)
        self._unguarded = self._within(self._factors(found.indices, found.distances, self._sources), self._sources)
        self._guarded = self._unguarded & self._guard.passes(series, self._sources)

    def _factors(self, indices: Indices, distances: Floats, without: Indices) -> Floats:
        """Return leave-one-out factors, with a row for each candidate."""
        return np.array([self._graph.factors_without(indices, distances, k, without) for k in self._candidates])

    def _within(self, factors: Floats, without: Indices) -> Mask:
        """Compare each candidate's factors with a threshold in which the series left out has no part."""
        matches = without[:, np.newaxis] == self._rows
        thresholds = [
            np.where(
                matches.any(axis=1),
                quantiles_without(real, self._level, matches.argmax(axis=1)),
                np.quantile(real, self._level),
            )
            for real in self._real_factors
        ]
        return np.asarray(factors <= np.maximum(self._floor, thresholds))

    def _best(self, without: int | None) -> int:
        """Return which candidate is chosen from the trials that don't stem from the row `without`."""
        kept = self._sources != without
        members = (self._variants == np.unique(self._variants[kept])[:, np.newaxis]) & kept
        worst = (self._guarded @ (members / members.sum(axis=1, keepdims=True)).T).max(axis=1)
        loss = 1 - self._real[:, self._rows != without].mean(axis=1) + self._unguarded[:, kept].mean(axis=1) + worst
        return int(np.argmax(loss <= loss.min() + _TOLERANCE))

    def factors(self, X: SeriesBatch) -> Floats:
        """Return the local outlier factor of each series."""
        return self._graph.factors(self._graph.neighbours(as_series(X, "X", like=self._graph.train)), self.n_neighbors)

    def is_inlier(self, X: SeriesBatch) -> Mask:
        series = as_series(X, "X", like=self._graph.train)
        if (verdicts := self._guard.passes(series)).any():
            factors = self._graph.factors(self._graph.neighbours(series[verdicts]), self.n_neighbors)
            verdicts[verdicts] = factors <= self.threshold
        return verdicts

    def is_inlier_without(self, X: SeriesBatch, rows: Indices) -> Mask:
        """Judge each series with one training series left out, also of the choice of k and of the threshold."""
        series, without = as_series(X, "X", like=self._graph.train), self._graph.rows[rows]
        self._graph.require_spare()
        if (verdicts := self._guard.passes(series, without)).any():
            found, without = self._graph.neighbours(series[verdicts]), without[verdicts]
            within = self._within(self._factors(found.indices, found.distances, without), without)
            best = {row: self._best(row) for row in set(without)}
            verdicts[verdicts] = within[[best[row] for row in without], np.arange(len(without))]
        return verdicts
