import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, TypeAlias

import numpy as np
from pydantic import Field

from cfcore.components import Use, named
from cfcore.contracts import Distance, Floats, OutlierDetector, Query, Task
from cfcore.errors import ModelError
from cfcore.model import Labels
from cfcore.parameters import Count, Number, component
from cfcore_series.explainers.minimal_segment import MinimalSegment
from cfcore_series.explainers.probabilities import is_graded
from cfcore_series.explainers.resemblance import Resemblance
from cfcore_series.explainers.search import PreparedExplainer, Search
from cfcore_series.explainers.splices import Proposer, Splice, Splicer
from cfcore_series.series import Indices, Mask

#: Says which of some splices pass, given their series.
Test: TypeAlias = Callable[[Sequence[Splice], Floats], Mask]

#: The first rounds, which draw mostly new splices; and the rounds in a row without a gain that end a search.
_EXPLORING, _PATIENCE = 5, 15
#: The rows that must be left for each donor that is put to the tests.
_ROWS_A_DONOR = 40
#: Noisy copies in one test, and in the estimate of agreement that stands for a probability.
_DRAWS, _VOTES = 4, 20
#: The rows that one candidate takes to pass every test.
_ROWS_TO_PASS = 2 * _DRAWS + 3
#: Stands for a probability of 0, which from a forest means only that no tree voted so.
_UNSEEN = 0.02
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
        return [search.padded(one[np.newaxis])[0] for one in found]

    def _holding(self, search: Search, resemblance: Resemblance) -> Iterator[Floats]:
        rng, found = np.random.default_rng([search.query.seed, _STREAM]), list[Floats]()
        pool = self._donors(search)
        for _ in search.shares():
            if not pool:
                return
            trial = _Trial(self, search, resemblance, pool, found, rng)
            if (best := trial.start()) is None:
                return
            best = _shrunk(best, trial, Proposer(trial.splicer, trial.donors, resemblance.deviations, rng))
            found.append(trial.answer)
            del pool[list(pool)[best.donor]]
            yield trial.answer

    def _donors(self, search: Search) -> dict[int, Floats]:
        """Return donors by their row in the training set: some to spare, and those of a clear class first."""
        donors = dict(search.numbered_donors(self.distance))
        rows = np.array(list(donors), dtype=np.intp)
        rows = rows[_mixed(search.task.labels[rows])]
        if search.graded and len(rows):
            chances, columns = search.train_answers.probabilities[rows], search.columns(search.task.labels[rows])
            leads, own = _leads(chances, columns), chances[np.arange(len(rows)), columns]
            rows = rows[np.lexsort((leads < 0.8 * np.median(leads), own < (self.confidence or 0)))]
        # Stretched, or held to the immutable cells, a donor may lose its class.
        while len(rows) and not search.works(np.array([donors[row] for row in rows[: _group(self, search)]])).any():
            rows = rows[_group(self, search) :] if search.left else rows[:0]
        return {row: donors[row] for row in rows[: 3 * self.n_donors + search.k - 1].tolist()}


def _mixed(labels: Labels) -> Indices:
    """Order donors that come nearest first, so that the first ten hold four of the nearest class, three of the next.

    The nearest class need not be the one that takes the fewest changes to reach.
    """
    turns = {label: itertools.count(rank) for rank, label in enumerate(dict.fromkeys(labels))}
    return np.argsort([next(turns[label]) for label in labels], kind="stable")


def _group(settings: RobustSegment, search: Search) -> int:
    """Return how many donors are put to the tests at once: fewer if rows are scarce."""
    rows = min(settings.max_rows, (search.query.budget or math.inf) / search.k)
    return min(settings.n_donors, 1 + int(rows / _ROWS_A_DONOR))


def _shrunk(best: Splice, trial: "_Trial", proposer: Proposer) -> Splice:
    """Search locally: each round draws splices cheaper than the best, and the cheapest that holds takes its place."""
    rounds = idle = 0
    while trial.open and idle < _PATIENCE:
        winner = trial.first_that_holds(proposer.cheaper_than(best, exploring=rounds < _EXPLORING))
        best, idle, rounds = winner or best, 0 if winner else idle + 1, rounds + 1
    return best


def _leads(chances: Floats, columns: Indices) -> Floats:
    """Return the log-odds of each row's column against its likeliest other."""
    chances = np.where(chances > 0, chances, _UNSEEN)
    own = np.arange(chances.shape[1]) == columns[:, np.newaxis]
    return np.asarray(np.log(chances[own]) - np.log(np.where(own, 0, chances).max(axis=1)))


class _Trial:
    """The tests that a splice must pass to count as one counterfactual of one query."""

    def __init__(
        self,
        settings: RobustSegment,
        search: Search,
        resemblance: Resemblance,
        pool: dict[int, Floats],
        found: Sequence[Floats],
        rng: np.random.Generator,
    ) -> None:
        self._settings, self._search, self._resemblance, self._found = settings, search, resemblance, found
        self.splicer = Splicer(search.x, np.array(list(pool.values())), search.mutable)
        self._rows = np.array(list(pool))
        self._labels: Labels = search.task.labels[self._rows]
        self._noise = settings.noise * resemblance.deviations * rng.normal(size=(_VOTES, *search.x.shape))
        self._stop = search.spent + settings.max_rows
        #: The donors whose whole passes the tests.
        self.donors: list[int] = []
        #: The series that last passed.
        self.answer = search.x
        #: The cheap tests, and those that most candidates fail, come first.
        self._tests: list[Test] = [
            self._is_of_class,
            *([self._leads_enough] if search.graded else []),
            self._core_holds,
            self._is_inlier,
            functools.partial(self._holds_under, 1.5 * self._noise[:_DRAWS], 1),
            functools.partial(self._holds_under, self._noise[-_DRAWS:], 1),
        ]

    @property
    def open(self) -> bool:
        return self._search.left > 0 and self._search.spent < self._stop

    def start(self) -> Splice | None:
        """Put whole donors to the tests, and keep the tests that the best of them passes. Return that donor."""
        search, passes = self._search, dict[int, tuple[bool, ...]]()
        wholes = (Splice(donor, search.mutable) for donor in range(len(self._rows)))
        size = _group(self._settings, search)
        while not any(map(all, passes.values())) and (group := list(itertools.islice(wholes, size))):
            if passes and self._stop - search.spent < self._settings.max_rows / 2:
                break
            if group := list(itertools.compress(group, self._counts(group, self._series(group)))):
                verdicts = np.transpose([self._passes(test, group, self._series(group)) for test in self._tests])
                passes |= {splice.donor: tuple(row) for splice, row in zip(group, verdicts.tolist(), strict=True)}
        if not passes:
            return None
        best = max(passes.values(), key=sum)
        self._tests = list(itertools.compress(self._tests, best))
        self.donors = [donor for donor, own in passes.items() if own == best]
        self.answer = self.splicer.donors[self.donors[0]]
        return Splice(self.donors[0], search.mutable)

    def first_that_holds(self, splices: Sequence[Splice]) -> Splice | None:
        """Screen all with the first tests, in one call to the model each. Then try those left one by one."""
        room = max(1, (self._search.left - _ROWS_TO_PASS) / 2)  # On a small budget, rows must be left to finish one.
        splices = splices[:: max(1, math.ceil(len(splices) / room))]
        series = self._series(splices)
        for test in self._tests[:2]:
            if splices:
                passed = self._passes(test, splices, series)
                splices, series = list(itertools.compress(splices, passed)), series[passed]
        for splice, one in zip(splices, series, strict=True):
            rest = (*self._tests[2:], self._counts)
            if self.open and all(self._passes(test, [splice], one[np.newaxis])[0] for test in rest):
                self.answer = one
                return splice
        return None

    def _passes(self, test: Test, splices: Sequence[Splice], series: Floats) -> Mask:
        """A model may take only such values as its data have, such as counts. What it refuses has not passed."""
        try:
            return test(splices, series)
        except ModelError:
            self.splicer.stop_fading()
            return np.zeros(len(splices), dtype=bool)

    def _series(self, splices: Sequence[Splice]) -> Floats:
        return np.array([self.splicer.series(splice) for splice in splices])

    def _classes(self, splices: Sequence[Splice]) -> Labels:
        return self._labels[[splice.donor for splice in splices]]

    def _counts(self, splices: Sequence[Splice], series: Floats) -> Mask:
        """The test that is never waived: a new counterfactual, of the confidence asked for."""
        verdicts = np.array([not any(np.array_equal(one, other) for other in self._found) for one in series])
        verdicts[verdicts] = self._search.works(series[verdicts])
        if (least := self._settings.confidence) and not self._search.graded and verdicts.any():
            working = list(itertools.compress(splices, verdicts))
            verdicts[verdicts] = self._holds_under(self._noise, least, working, series[verdicts])
        return verdicts

    def _is_of_class(self, splices: Sequence[Splice], series: Floats) -> Mask:
        return self._resemblance.is_of_class(series, self._classes(splices), self._search.x)

    def _is_inlier(self, splices: Sequence[Splice], series: Floats) -> Mask:
        return self._resemblance.is_inlier(series)

    def _leads_enough(self, splices: Sequence[Splice], series: Floats) -> Mask:
        search, verdicts = self._search, np.zeros(len(series), dtype=bool)
        if count := len(chances := search.probabilities(series)):
            columns = search.columns(self._classes(splices[:count]))
            rows = self._rows[[splice.donor for splice in splices[:count]]]
            due = self._settings.lead * _leads(search.train_answers.probabilities[rows], columns)
            sure = chances[np.arange(count), columns] >= (self._settings.confidence or 0)
            verdicts[:count] = sure & (_leads(chances, columns) >= due)
        return verdicts

    def _core_holds(self, splices: Sequence[Splice], series: Floats) -> Mask:
        return self._have_class(np.array([self.splicer.core(splice) for splice in splices]), self._classes(splices))

    def _holds_under(self, noise: Floats, share: float, splices: Sequence[Splice], series: Floats) -> Mask:
        copies = (series[:, np.newaxis] + noise).reshape(-1, *series.shape[1:])
        kept = self._have_class(copies, self._classes(splices).repeat(len(noise)))
        return np.asarray(kept.reshape(len(series), -1).mean(axis=1) >= share)

    def _have_class(self, series: Floats, classes: Labels) -> Mask:
        labels, verdicts = self._search.labels(series), np.zeros(len(series), dtype=bool)
        verdicts[: len(labels)] = labels == classes[: len(labels)]
        return verdicts
