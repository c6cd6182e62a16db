"""The explainer that cross-fades in windows of a training series, and tests the result for robustness."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterable
from typing import Annotated

import numpy as np
from pydantic import Field

from cfcore import Floats, Use, component, named
from cfcore.toolkit import Count, Labels, Number
from cfcore_series.contracts import Distance, OutlierDetector, Query, Task
from cfcore_series.explainers.acceptance import AcceptanceTests, Thresholds
from cfcore_series.explainers.minimal_segment import MinimalSegment
from cfcore_series.explainers.probabilities import is_graded, log_odds
from cfcore_series.explainers.search import PreparedExplainer, Search
from cfcore_series.explainers.splices import Splice, SpliceSampler
from cfcore_series.explainers.typicality import ClassTypicality
from cfcore_series.numerics.time_axis import padded
from cfcore_series.series import Indices

#: The first rounds, which draw mostly new splices; and the rounds in a row without a gain that end a search.
_EXPLORING, _PATIENCE = 5, 15
#: The rows that must be left for each donor that is put to the tests.
_ROWS_A_DONOR = 40
#: Keeps the noise apart from that of a metric with the same seed.
_STREAM = 0x5E6


@component
class RobustSegment(PreparedExplainer):
    """Cross-fade in as little of a donor as gives a robust counterfactual. The method is cfcore's own.

    A donor is a near training series of another class, or of the target class. A candidate is accepted if it keeps its
    class under noise and with a narrower, weaker edit, if it has enough of its donor's log-odds, if a nearest-neighbour
    classifier agrees with its class, and if an outlier detector accepts it. The search starts from the whole donor that
    passes most of these tests, and waives any that it fails. A random local search then looks for ever smaller sets of
    windows and channels that pass. Each further counterfactual has another donor.

    distance: the distance by which donors are ordered, nearest first. They are drawn from several classes, and first
        from those that the model is sure of.
    n_donors: the number of donors that are tested at a time.
    lead: the share of the donor's log-odds, for the new class against the next likeliest, that a candidate must have.
    noise: the noise's standard deviation, as a share of that of each channel. It is tried at 1 and 1.5 times that.
    detector: an outlier detector, which is fitted on the training series. None leaves that test out.
    max_rows: the search for each counterfactual stops after sending this many series to the model.
    confidence: the least probability that the model must give the new class or, if the model gives only labels, the
        least share of noisy copies that must keep it.
    """

    distance: Use[Distance] = named("euclidean")
    _: dataclasses.KW_ONLY
    n_donors: Count = 10
    lead: Annotated[Number, Field(ge=0, le=1)] = 0.2
    noise: Annotated[Number, Field(ge=0, allow_inf_nan=False)] = 0.03
    detector: Use[OutlierDetector] | None = named("dtw_lof")
    max_rows: Count = 1000

    def prepare(self, task: Task) -> Callable[[Query], Iterable[Floats]]:
        return functools.partial(self._find, task, is_graded(task), ClassTypicality(task, self.detector))

    def _find(self, task: Task, graded: bool, typicality: ClassTypicality, query: Query) -> list[Floats]:
        search = Search(task, query, None, graded=graded, least=self.confidence if graded else None)
        found = self._robust_counterfactuals(search, typicality)
        if not found and (graded or self.confidence is None):
            # With the query's immutable cells, no whole donor is valid. A part of one may be.
            search.release_budget()
            found = list(MinimalSegment(self.distance).counterfactuals(search))
        return [padded(one, query.x.shape[1]) for one in found]

    def _robust_counterfactuals(self, search: Search, typicality: ClassTypicality) -> list[Floats]:
        rng, found = np.random.default_rng([search.query.seed, _STREAM]), list[Floats]()
        rows = min(self.max_rows, (search.query.budget or math.inf) / search.k)
        group = min(self.n_donors, 1 + int(rows / _ROWS_A_DONOR))
        thresholds = Thresholds(self.lead, self.noise, self.confidence, self.max_rows, group)
        pool = self._donors(search, group)
        for _ in search.split_budget():
            if not pool:
                break
            tests = AcceptanceTests(thresholds, search, typicality, pool, found, rng)
            if (best := tests.start()) is None:
                break
            best = _shrink(best, tests, SpliceSampler(tests.splicer, tests.donors, typicality.scales, rng))
            found.append(tests.answer)
            del pool[list(pool)[best.donor]]
        return found

    def _donors(self, search: Search, group: int) -> dict[int, Floats]:
        """Return donors, with some to spare, by their training row. Those that the model is sure of come first."""
        donors = dict(search.numbered_donors(self.distance))
        rows = np.array(list(donors), dtype=np.intp)
        rows = rows[_interleave_classes(search.task.labels[rows])]
        if search.graded and len(rows):
            probabilities = search.train_predictions.probabilities[rows]
            columns = search.columns(search.task.labels[rows])
            leads, own = log_odds(probabilities, columns), probabilities[np.arange(len(rows)), columns]
            rows = rows[np.lexsort((leads < 0.8 * np.median(leads), own < (self.confidence or 0)))]
        # Stretched, or held to the immutable cells, a donor may lose its class.
        while len(rows) and not search.is_valid(np.array([donors[row] for row in rows[:group]])).any():
            rows = rows[group:] if search.rows_left else rows[:0]
        return {row: donors[row] for row in rows[: 3 * self.n_donors + search.k - 1].tolist()}


def _interleave_classes(labels: Labels) -> Indices:
    """Order donors that come nearest first, so that the first ten hold four of the nearest class, three of the next.

    The nearest class need not be the one that takes the fewest changes to reach.
    """
    turns = {label: itertools.count(rank) for rank, label in enumerate(dict.fromkeys(labels))}
    return np.argsort([next(turns[label]) for label in labels], kind="stable")


def _shrink(best: Splice, tests: AcceptanceTests, sampler: SpliceSampler) -> Splice:
    """Search locally: each round draws splices cheaper than the best, and the cheapest accepted one replaces it."""
    rounds = idle = 0
    while tests.has_rows_left and idle < _PATIENCE:
        winner = tests.first_accepted(sampler.cheaper_than(best, exploring=rounds < _EXPLORING))
        best, idle, rounds = winner or best, 0 if winner else idle + 1, rounds + 1
    return best
