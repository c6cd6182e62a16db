"""The local outlier factor with its number of neighbours and its threshold chosen from the training series."""

import numpy as np

from cfcore import Floats
from cfcore_series.contracts import Distance, SeriesBatch
from cfcore_series.inputs.arrays import as_series
from cfcore_series.outlier_validation.controls import concatenate_groups, corruptions
from cfcore_series.outlier_validation.near_duplicates import sample_rows
from cfcore_series.outliers.guard import Guard
from cfcore_series.outliers.neighbour_graph import THRESHOLD, NeighbourGraph
from cfcore_series.outliers.training_set import quantiles_without
from cfcore_series.pairwise.neighbours import Neighbours
from cfcore_series.series import Indices, Mask, SeriesSet

CANDIDATES = (3, 5, 7, 10, 14, 20)
#: More neighbours give a steadier density, so the most are taken whose loss is within this of the least.
_TOLERANCE = 0.05
#: The threshold rises above 1.5 where it must, for this share of held-out training series to be within it.
_COVERAGE = 0.9
#: How many training series are held out, and how many of those are corrupted in each way.
_REAL, _CORRUPTED = 200, 16
#: Corrupted series that the guard rejects only give one mean, so with more training series fewer are measured:
#: about this many distances for each variant, and at least this many series.
_DISTANCES, _FEWEST = 480, 4
#: It differs from the seed of the controls, which are to be new to the detector.
_SEED = 1


class CalibratedLOF:
    """A fitted LOF that accepts a series if it passes the `Guard` and its least factor is at most `threshold`.

    A class of fewer than k series has high factors at k, so each series gets its least factor over the candidates for
    k, up to `n_neighbors`. Near-duplicates are dropped, since among them only a series' own copies would seem near.

    Each candidate for the largest k is tried by leave-one-out on real and corrupted training series. Its loss is the
    share of real series that it rejects, plus half the share of corrupted ones that it accepts without the guard, plus
    the share of the worst variant that it accepts with the guard. The second term keeps the guard from hiding a k at
    which the factor is uninformative.
    """

    drops_near_duplicates = True

    def __init__(self, distance: Distance, given: SeriesSet, contamination: float | None) -> None:
        self._graph = graph = NeighbourGraph(distance, given, min(CANDIDATES), max(CANDIDATES), near=True)
        self._guard = Guard(graph.train)
        self._level = _COVERAGE if contamination is None else 1 - contamination
        self._floor = THRESHOLD if contamination is None else 0.0
        self.notes = graph.notes
        count = len(graph.train)
        self._candidates = sorted({max(1, min(k, count - 2)) for k in CANDIDATES})
        self._chosen, self.threshold = 0, THRESHOLD
        self._exempt = np.zeros(count, dtype=bool)
        if count > 2:  # Else nothing can be held out.
            self._try_candidates()
            self._chosen = int(self._best_candidate(np.array([-1]))[0])
            self.threshold = max(self._floor, float(np.quantile(self._real_factors[self._chosen], self._level)))
        self.n_neighbors = self._candidates[self._chosen]

    @property
    def choices(self) -> str:
        return f"{self.n_neighbors} neighbours at most and a threshold of {self.threshold:.3g}"

    def _try_candidates(self) -> None:
        graph, rng = self._graph, np.random.default_rng(_SEED)
        passes = self._guard.passes()
        self._exempt = _rejected_clusters(~passes, graph.own.indices)
        self._rows = rows = sample_rows(graph.train, _REAL, rng)
        own = graph.own.indices[rows]
        self._real_factors = self._factors(own, graph.own.distances[rows], rows)
        self._real = self._under_threshold(self._real_factors, rows) & (passes[rows] | self._is_exempt(own, rows))

        corrupted = corruptions(graph.train, rows[:_CORRUPTED], _CORRUPTED, rng)
        series, self._sources, self._variants = concatenate_groups(corrupted)
        passes = self._guard.passes(series, self._sources)
        place_in_variant = np.arange(len(series)) - np.searchsorted(self._variants, self._variants)
        self._sampled = place_in_variant < max(_FEWEST, _DISTANCES // len(graph.train))
        measured = self._sampled | passes | self._exempt.any()
        distinct, at = series[measured].unique()  # Most flat series are the same.
        found, without = graph.neighbours(distinct), self._sources[measured]
        passes[measured] |= self._is_exempt(found.indices[at], without)
        self._unguarded = np.zeros((len(self._candidates), len(series)), dtype=bool)
        factors = self._factors(found.indices[at], found.distances[at], without)
        self._unguarded[:, measured] = self._under_threshold(factors, without)
        self._guarded = self._unguarded & passes

    def _is_exempt(self, indices: Indices, without: Indices | int = -1) -> Mask:
        """Say which series skip the guard, because their nearest neighbour is of a class that it would reject."""
        return np.asarray(self._exempt[np.where(indices[:, 0] == without, indices[:, 1], indices[:, 0])])

    def _factors(self, indices: Indices, distances: Floats, without: Indices) -> Floats:
        """Return leave-one-out factors, with a row for each candidate: the least at any k up to it."""
        factors = [self._graph.factors_without(indices, distances, k, without) for k in self._candidates]
        return np.asarray(np.minimum.accumulate(factors))

    def _under_threshold(self, factors: Floats, without: Indices) -> Mask:
        """Compare each candidate's factors with a threshold in which the series left out has no part."""
        matches = without[:, np.newaxis] == self._rows
        counted, places = matches.any(axis=1), matches.argmax(axis=1)
        of_others = [quantiles_without(real, self._level, places) for real in self._real_factors]
        of_all = np.quantile(self._real_factors, self._level, axis=1, keepdims=True)
        return np.asarray(factors <= np.maximum(self._floor, np.where(counted, of_others, of_all)))

    def _best_candidate(self, without: Indices) -> Indices:
        """Return, for each row of `without`, which candidate is chosen from the trials that don't stem from it."""

        def shares(passed: Mask, among: Mask) -> Floats:
            return np.asarray(passed.astype(float) @ among / np.maximum(among.sum(axis=0), 1))

        kept = self._sources[:, np.newaxis] != without
        variants = (self._variants == variant for variant in np.unique(self._variants))
        worst = np.max([shares(self._guarded[:, members], kept[members]) for members in variants], axis=0)
        real = shares(self._real, self._rows[:, np.newaxis] != without)
        loss = 1 - real + shares(self._unguarded[:, self._sampled], kept[self._sampled]) / 2 + worst
        return np.asarray(len(loss) - 1 - (loss <= loss.min(axis=0) + _TOLERANCE)[::-1].argmax(axis=0))

    def _least_factors(self, found: Neighbours) -> Floats:
        return np.asarray(np.min([self._graph.factors(found, k) for k in self._candidates[: self._chosen + 1]], axis=0))

    def factors(self, X: SeriesBatch) -> Floats:
        """Return each series' least local outlier factor."""
        return self._least_factors(self._graph.neighbours(as_series(X, "X", like=self._graph.train)))

    def is_inlier(self, X: SeriesBatch) -> Mask:
        series = as_series(X, "X", like=self._graph.train)
        verdicts = self._guard.passes(series)
        if (measured := verdicts | self._exempt.any()).any():
            found = self._graph.neighbours(series[measured])
            verdicts[measured] |= self._is_exempt(found.indices)
            verdicts[measured] &= self._least_factors(found) <= self.threshold
        return verdicts

    def is_inlier_without(self, X: SeriesBatch, rows: Indices) -> Mask:
        """Judge each series with one training series left out, also of the choice of k and of the threshold."""
        series, without = as_series(X, "X", like=self._graph.train), self._graph.rows[rows]
        self._graph.require_spare()
        verdicts = self._guard.passes(series, without)
        if (measured := verdicts | self._exempt.any()).any():
            found, without = self._graph.neighbours(series[measured]), without[measured]
            within = self._under_threshold(self._factors(found.indices, found.distances, without), without)
            verdicts[measured] |= self._is_exempt(found.indices, without)
            verdicts[measured] &= within[self._best_candidate(without), np.arange(len(without))]
        return verdicts


def _rejected_clusters(rejected: Mask, neighbours: Indices) -> Mask:
    """Return the rejected series that form a class: those whose three nearest are all rejected too, and those three."""
    nearest = neighbours[:, : min(CANDIDATES)]
    members = rejected & rejected[nearest].all(axis=1)
    members[nearest[members]] = True
    return np.asarray(members)
