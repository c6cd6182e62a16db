import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from cfcore.components import Use, named
from cfcore.contracts import Distance, Floats, OutlierDetector, Query, Task
from cfcore.model import Labels
from cfcore.parameters import Count, Number, component
from cfcore_series.explainers.minimal_segment import MinimalSegment
from cfcore_series.explainers.probabilities import is_graded, log_odds
from cfcore_series.explainers.resemblance import Resemblance
from cfcore_series.explainers.search import PreparedExplainer, Search
from cfcore_series.explainers.splices import Proposer, Splice
from cfcore_series.explainers.trial import Demands, Trial
from cfcore_series.series import Indices
from cfcore_series.windows import padded

#: The first rounds, which draw mostly new splices; and the rounds in a row without a gain that end a search.
_EXPLORING, _PATIENCE = 5, 15
#: The rows that must be left for each donor that is put to the tests.
_ROWS_A_DONOR = 40
#: Keeps the noise apart from that of a metric with the same seed.
_STREAM = 0x5E6


@component
class RobustSegment(PreparedExplainer):
    """Cross-fade in as little of a near training series of another class as gives an answer that holds.

    An answer holds if it keeps its class under noise and with a narrower, weaker edit, if its probability is well on
    the way to its donor's, if a nearest-neighbour classifier agrees, and if an outlier detector accepts it. The search
    starts from the whole donor that passes most of these tests, and waives any that it fails. It then keeps each
    smaller set of windows and channels that holds. Each further counterfactual has another donor.

    distance: donors are taken nearest first, but from several classes, and from those that the model is sure of.
    n_donors: how many.
    lead: the log-odds of the new class against the next likeliest must be this share of the donor's.
    noise: the standard deviation of the noise, as a share of each channel's. It is tried at 1 and 1.5 times that.
    detector: an outlier detector, fitted on the training series; or None.
    max_rows: the search for each counterfactual stops after this many model rows.
    confidence: with a model of labels, the least share of noisy copies that keep the new class.
    """

    distance: Use[Distance] = named("euclidean")
    _: dataclasses.KW_ONLY
    n_donors: Count = 10
    lead: Annotated[Number, Field(ge=0, le=1)] = 0.2
    noise: Annotated[Number, Field(ge=0, allow_inf_nan=False)] = 0.03
    detector: Use[OutlierDetector] | None = named("dtw_lof")
    max_rows: Count = 1000

    def prepare(self, task: Task) -> Callable[[Query], Iterable[Floats]]:
        return functools.partial(self._find, task, is_graded(task), Resemblance(task, self.detector))

    def _find(self, task: Task, graded: bool, resemblance: Resemblance, query: Query) -> list[Floats]:
        search = Search(task, query, graded=graded, least=self.confidence if graded else None)
        found = list(self._holding(search, resemblance))
        if not found and (graded or self.confidence is None):
            # Held to the immutable cells, no donor works as a whole. A part of one still may.
            found = list(MinimalSegment(self.distance).counterfactuals(search))
        return [padded(one, query.x.shape[1]) for one in found]

    def _holding(self, search: Search, resemblance: Resemblance) -> Iterator[Floats]:
        rng, found = np.random.default_rng([search.query.seed, _STREAM]), list[Floats]()
        rows = min(self.max_rows, (search.query.budget or math.inf) / search.k)
        group = min(self.n_donors, 1 + int(rows / _ROWS_A_DONOR))
        demands = Demands(self.lead, self.noise, self.confidence, self.max_rows, group)
        pool = self._donors(search, group)
        for _ in search.shares():
            if not pool:
                return
            trial = Trial(demands, search, resemblance, pool, found, rng)
            if (best := trial.start()) is None:
                return
            best = _shrunk(best, trial, Proposer(trial.splicer, trial.donors, resemblance.deviations, rng))
            found.append(trial.answer)
            del pool[list(pool)[best.donor]]
            yield trial.answer

    def _donors(self, search: Search, group: int) -> dict[int, Floats]:
        """Return donors by their row in the training set: some to spare, and those of a clear class first."""
        donors = dict(search.numbered_donors(self.distance))
        rows = np.array(list(donors), dtype=np.intp)
        rows = rows[_mixed(search.task.labels[rows])]
        if search.graded and len(rows):
            chances, columns = search.train_answers.probabilities[rows], search.columns(search.task.labels[rows])
            leads, own = log_odds(chances, columns), chances[np.arange(len(rows)), columns]
            rows = rows[np.lexsort((leads < 0.8 * np.median(leads), own < (self.confidence or 0)))]
        # Stretched, or held to the immutable cells, a donor may lose its class.
        while len(rows) and not search.works(np.array([donors[row] for row in rows[:group]])).any():
            rows = rows[group:] if search.left else rows[:0]
        return {row: donors[row] for row in rows[: 3 * self.n_donors + search.k - 1].tolist()}


def _mixed(labels: Labels) -> Indices:
    """Order donors that come nearest first, so that the first ten hold four of the nearest class, three of the next.

    The nearest class need not be the one that takes the fewest changes to reach.
    """
    turns = {label: itertools.count(rank) for rank, label in enumerate(dict.fromkeys(labels))}
    return np.argsort([next(turns[label]) for label in labels], kind="stable")


def _shrunk(best: Splice, trial: Trial, proposer: Proposer) -> Splice:
    """Search locally: each round draws splices cheaper than the best, and the cheapest that holds takes its place."""
    rounds = idle = 0
    while trial.open and idle < _PATIENCE:
        winner = trial.first_that_holds(proposer.cheaper_than(best, exploring=rounds < _EXPLORING))
        best, idle, rounds = winner or best, 0 if winner else idle + 1, rounds + 1
    return best
