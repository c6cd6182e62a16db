"""The tests of validity, robustness and plausibility by which robust_segment accepts a splice."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from cfcore import Floats, ModelError
from cfcore.toolkit import Labels
from cfcore_series.explainers.probabilities import log_odds
from cfcore_series.explainers.search import Search
from cfcore_series.explainers.splices import Splice, Splicer
from cfcore_series.explainers.typicality import ClassTypicality
from cfcore_series.series import Mask

#: Says which of some splices pass, given their series.
Test: TypeAlias = Callable[[Sequence[Splice], Floats], Mask]

#: Noisy copies in one test, and in the estimate of agreement that stands for a probability.
_DRAWS, _VOTES = 4, 20
#: The rows that one candidate takes to pass every test.
_ROWS_TO_PASS = 2 * _DRAWS + 3


class Thresholds(NamedTuple):
    """The parameters of `RobustSegment` that the tests use."""

    lead: float
    noise: float
    confidence: float | None
    max_rows: int
    #: How many whole donors are put to the tests at once.
    group: int


class AcceptanceTests:
    """The tests that a splice must pass to count as one counterfactual of one query."""

    def __init__(
        self,
        thresholds: Thresholds,
        search: Search,
        typicality: ClassTypicality,
        pool: dict[int, Floats],
        found: Sequence[Floats],
        rng: np.random.Generator,
    ) -> None:
        self._thresholds, self._search, self._typicality, self._found = thresholds, search, typicality, found
        self.splicer = Splicer(search.x, np.array(list(pool.values())), search.mutable)
        self._rows = np.array(list(pool))
        self._labels: Labels = search.task.labels[self._rows]
        self._noise = thresholds.noise * typicality.deviations * rng.normal(size=(_VOTES, *search.x.shape))
        self._stop = search.rows_used + thresholds.max_rows
        #: The donors that pass the tests as whole series.
        self.donors: list[int] = []
        #: The series that last passed.
        self.answer = search.x
        #: The cheap tests, and those that most candidates fail, come first.
        self._tests: list[Test] = [
            self._is_of_class,
            *([self._has_enough_log_odds] if search.graded else []),
            self._survives_weakening,
            self._is_inlier,
            functools.partial(self._survives_noise, 1.5 * self._noise[:_DRAWS], 1),
            functools.partial(self._survives_noise, self._noise[-_DRAWS:], 1),
        ]

    @property
    def has_rows_left(self) -> bool:
        return self._search.rows_left > 0 and self._search.rows_used < self._stop

    def start(self) -> Splice | None:
        """Test whole donors, waive the tests that the best of them fails, and return that donor as a splice."""
        search, passes = self._search, dict[int, tuple[bool, ...]]()
        wholes = (Splice(donor, search.mutable) for donor in range(len(self._rows)))
        while not any(map(all, passes.values())) and (group := list(itertools.islice(wholes, self._thresholds.group))):
            if passes and self._stop - search.rows_used < self._thresholds.max_rows / 2:
                break
            if group := list(itertools.compress(group, self._is_new_and_valid(group, self._series(group)))):
                verdicts = np.transpose([self._passes(test, group, self._series(group)) for test in self._tests])
                passes |= {splice.donor: tuple(row) for splice, row in zip(group, verdicts.tolist(), strict=True)}
        if not passes:
            return None
        best = max(passes.values(), key=sum)
        self._tests = list(itertools.compress(self._tests, best))
        self.donors = [donor for donor, own in passes.items() if own == best]
        self.answer = self.splicer.donors[self.donors[0]]
        return Splice(self.donors[0], search.mutable)

    def first_accepted(self, splices: Sequence[Splice]) -> Splice | None:
        """Return the first splice that passes all tests. The first two run in a batch, and the rest one by one."""
        # On a small budget, rows must be left to finish testing one splice.
        room = max(1, (self._search.rows_left - _ROWS_TO_PASS) / 2)
        splices = splices[:: max(1, math.ceil(len(splices) / room))]
        series = self._series(splices)
        for test in self._tests[:2]:
            if splices:
                passed = self._passes(test, splices, series)
                splices, series = list(itertools.compress(splices, passed)), series[passed]
        for splice, one in zip(splices, series, strict=True):
            rest = (*self._tests[2:], self._is_new_and_valid)
            if self.has_rows_left and all(self._passes(test, [splice], one[np.newaxis])[0] for test in rest):
                self.answer = one
                return splice
        return None

    def _passes(self, test: Test, splices: Sequence[Splice], series: Floats) -> Mask:
        """Run one test. If the model refuses the series, as a model of counts may, they fail and fading stops."""
        try:
            return test(splices, series)
        except ModelError:
            self.splicer.stop_fading()
            return np.zeros(len(splices), dtype=bool)

    def _series(self, splices: Sequence[Splice]) -> Floats:
        return np.array([self.splicer.series(splice) for splice in splices])

    def _classes(self, splices: Sequence[Splice]) -> Labels:
        return self._labels[[splice.donor for splice in splices]]

    def _is_new_and_valid(self, splices: Sequence[Splice], series: Floats) -> Mask:
        """Say which series are new counterfactuals of the confidence asked for. This test is never waived."""
        verdicts = np.array([not any(np.array_equal(one, other) for other in self._found) for one in series])
        verdicts[verdicts] = self._search.is_valid(series[verdicts])
        if (least := self._thresholds.confidence) and not self._search.graded and verdicts.any():
            valid = list(itertools.compress(splices, verdicts))
            verdicts[verdicts] = self._survives_noise(self._noise, least, valid, series[verdicts])
        return verdicts

    def _is_of_class(self, splices: Sequence[Splice], series: Floats) -> Mask:
        return self._typicality.is_of_class(series, self._classes(splices), self._search.x)

    def _is_inlier(self, splices: Sequence[Splice], series: Floats) -> Mask:
        return self._typicality.is_inlier(series)

    def _has_enough_log_odds(self, splices: Sequence[Splice], series: Floats) -> Mask:
        search, verdicts = self._search, np.zeros(len(series), dtype=bool)
        if count := len(probabilities := search.probabilities(series)):
            columns = search.columns(self._classes(splices[:count]))
            rows = self._rows[[splice.donor for splice in splices[:count]]]
            due = self._thresholds.lead * log_odds(search.train_predictions.probabilities[rows], columns)
            sure = probabilities[np.arange(count), columns] >= (self._thresholds.confidence or 0)
            verdicts[:count] = sure & (log_odds(probabilities, columns) >= due)
        return verdicts

    def _survives_weakening(self, splices: Sequence[Splice], series: Floats) -> Mask:
        return self._have_class(np.array([self.splicer.weakened(splice) for splice in splices]), self._classes(splices))

    def _survives_noise(self, noise: Floats, share: float, splices: Sequence[Splice], series: Floats) -> Mask:
        copies = (series[:, np.newaxis] + noise).reshape(-1, *series.shape[1:])
        kept = self._have_class(copies, self._classes(splices).repeat(len(noise)))
        return np.asarray(kept.reshape(len(series), -1).mean(axis=1) >= share)

    def _have_class(self, series: Floats, classes: Labels) -> Mask:
        labels, verdicts = self._search.labels(series), np.zeros(len(series), dtype=bool)
        verdicts[: len(labels)] = labels == classes[: len(labels)]
        return verdicts
