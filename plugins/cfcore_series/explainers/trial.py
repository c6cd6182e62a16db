"""The tests of whether a counterfactual holds, by which robust_segment accepts a splice."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from cfcore import Floats, ModelError
from cfcore.toolkit import Labels
from cfcore_series.explainers.probabilities import log_odds
from cfcore_series.explainers.resemblance import Resemblance
from cfcore_series.explainers.search import Search
from cfcore_series.explainers.splices import Splice, Splicer
from cfcore_series.series import Mask

#: Says which of some splices pass, given their series.
Test: TypeAlias = Callable[[Sequence[Splice], Floats], Mask]

#: Noisy copies in one test, and in the estimate of agreement that stands for a probability.
_DRAWS, _VOTES = 4, 20
#: The rows that one candidate takes to pass every test.
_ROWS_TO_PASS = 2 * _DRAWS + 3


class Demands(NamedTuple):
    """The parameters of `RobustSegment` that the tests use."""

    lead: float
    noise: float
    confidence: float | None
    max_rows: int
    #: How many whole donors are put to the tests at once.
    group: int


class Trial:
    """The tests that a splice must pass to count as one counterfactual of one query."""

    def __init__(
        self,
        demands: Demands,
        search: Search,
        resemblance: Resemblance,
        pool: dict[int, Floats],
        found: Sequence[Floats],
        rng: np.random.Generator,
    ) -> None:
        self._demands, self._search, self._resemblance, self._found = demands, search, resemblance, found
        self.splicer = Splicer(search.x, np.array(list(pool.values())), search.mutable)
        self._rows = np.array(list(pool))
        self._labels: Labels = search.task.labels[self._rows]
        self._noise = demands.noise * resemblance.deviations * rng.normal(size=(_VOTES, *search.x.shape))
        self._stop = search.spent + demands.max_rows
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
        while not any(map(all, passes.values())) and (group := list(itertools.islice(wholes, self._demands.group))):
            if passes and self._stop - search.spent < self._demands.max_rows / 2:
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
        if (least := self._demands.confidence) and not self._search.graded and verdicts.any():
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
            due = self._demands.lead * log_odds(search.train_answers.probabilities[rows], columns)
            sure = chances[np.arange(count), columns] >= (self._demands.confidence or 0)
            verdicts[:count] = sure & (log_odds(chances, columns) >= due)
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
