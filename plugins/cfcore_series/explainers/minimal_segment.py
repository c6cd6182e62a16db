"""The explainer that copies in the shortest window that changes the prediction."""

import copy
import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np

from cfcore import Floats, Use, component, named
from cfcore.toolkit import Count
from cfcore_series.contracts import Distance, OutlierDetector, Task
from cfcore_series.explainers.coarse_to_fine import EXACT_LENGTH, CoarseToFine, Window
from cfcore_series.explainers.search import Search, SearchingExplainer
from cfcore_series.numerics.time_axis import count_runs, window_sums
from cfcore_series.outlier_validation.controls import predict_inliers
from cfcore_series.series import Mask, SeriesSet, changed_cells

#: The most cells of donors that one search holds, and the most steps that a coarse-to-fine one ranks.
_CELLS, _STEPS = 2**22, 2**20
_PATIENCE = 200
#: How many windows each ranking adds to a round, for each width.
_PICKS = 4
#: A failed window multiplies the priority of those at its place by these: in its own donor, and in every donor.
_OWN_DECAY, _SHARED_DECAY = 0.7, 0.93


@component
class MinimalSegment(SearchingExplainer):
    """Copy in the shortest window that changes the prediction, from any donor. The method is cfcore's own.

    A donor is a training series of another class, or of the target class. The search keeps the best window so far and
    tries narrower ones, first those that change the query most and those that change it as the best one does. Of
    equally short windows, it prefers the least change. It then restores any channel that isn't needed. It needs labels
    only, and takes each further counterfactual from another donor.

    distance: the distance by which donors are ordered, nearest first.
    detector: an outlier detector, fitted on the training series, that each counterfactual must pass.
    patience: without a budget, the search takes this many donors, and stops after this many model rows with no narrower
        window. With a budget, it goes on until that is spent, or until no narrower window is left.
    exact_length: a longer series is searched coarse to fine, in time that is about linear in its length. The rounds of
        that search grow with `patience`, a budget is only a limit, and the window may not be the shortest.
    """

    distance: Use[Distance] = named("euclidean")
    _: dataclasses.KW_ONLY
    detector: Use[OutlierDetector] | None = None
    patience: Count = _PATIENCE
    exact_length: Count = EXACT_LENGTH

    reads_probabilities = False
    example_parameters = ({}, {"detector": "lof"})

    def plausibility_test(self, task: Task) -> Callable[[Floats], Mask] | None:
        if self.detector is None:
            return None
        fitted = copy.deepcopy(self.detector).fit(SeriesSet.from_padded(task.X_train).batch())
        return functools.partial(predict_inliers, self.detector, fitted)

    def counterfactuals(self, search: Search) -> Iterator[Floats]:
        if search.steps <= self.exact_length:
            wanted = search.query.budget or self.patience
        else:
            wanted = min(self.patience, _STEPS // search.steps)
        limit, channels = max(search.k, min(wanted, _CELLS // search.x.size)), len(search.x)
        distinct = {donor.tobytes(): donor for donor in itertools.islice(search.donors(self.distance), limit)}
        donors = np.array([donor for donor in distinct.values() if (donor != search.x).any()])
        for _ in search.split_budget():
            if not len(donors):
                return
            reserve = min(search.rows_left / 4, 3 * channels) // 1 if channels > 1 else 0
            search.rows_left -= reserve
            best = self._narrowest(search, donors)
            search.rows_left += reserve
            if best is not None:
                [found] = search.copy_windows(donors[best.donor], best.start, best.width)
                yield search.without_needless_channels(found, functools.partial(_no_more_runs, search.x, found))
                # Any donor that holds this window would give it again.
                donors = donors[(search.copy_windows(donors, best.start, best.width) != found).any(axis=(1, 2))]

    def _narrowest(self, search: Search, donors: Floats) -> Window | None:
        if search.steps <= self.exact_length:
            return _RankedSearch(search, donors).run(self.patience if search.query.budget is None else math.inf)
        best = CoarseToFine(search, donors, effort=self.patience / _PATIENCE / 2).run()
        if best and best.width == 1:
            return best
        # The ranked search gains a step at a time, too slowly for a long series, but is better at choosing a donor.
        return _RankedSearch(search, donors).run(self.patience, best, most=self.patience * min(1, len(donors) / 5))


def _no_more_runs(x: Floats, found: Floats, candidates: Floats) -> Mask:
    """Say which candidates have no more runs of edited steps than `found`. Restoring a channel can split a run."""
    changed = changed_cells(x, np.array([found, *candidates]))
    runs = count_runs(np.asarray(changed.any(axis=1)), axis=1)
    return np.asarray(runs[1:] <= runs[0])


class _RankedSearch:
    """A search for the narrowest valid window, which tries windows in order of priority."""

    def __init__(self, search: Search, donors: Floats) -> None:
        self._search, self._donors, self._edits = search, donors, donors - search.x
        self._sizes = np.square(self._edits).sum(axis=1)
        #: Stands in for a priority of zero, in any unit of measurement.
        self._floor = max(1e-200 * self._sizes.max(), np.finfo(float).tiny)
        #: For each width, whether each donor's window at each start is still to be tried.
        self._untried: dict[int, Mask] = {}
        self._exhausted: set[int] = set()
        #: For each donor and step, how many windows have been tried there since the last gain.
        self._tries = np.zeros(self._sizes.shape)

    def run(self, patience: float, best: Window | None = None, most: float = math.inf) -> Window | None:
        """Improve on `best`, until `patience` windows in a row are no narrower, or `most` have been tried in all."""
        search, idle, tried = self._search, 0, 0
        windows = [Window(search.steps, donor, 0) for donor in range(min(len(self._donors), _PICKS))]
        if best:
            windows = self._next_round(best, fresh=True)
        while windows and search.rows_left and idle < patience and tried < most:
            width, donor, start = np.transpose(windows)
            valid = itertools.compress(windows, search.is_valid(search.copy_windows(self._donors[donor], start, width)))
            earlier, best = best, min([*valid, *([best] if best else [])], key=self._cost, default=None)
            idle, tried = idle + len(windows), tried + len(windows)
            if best and not (earlier and earlier.width == best.width):
                idle, self._tries[:] = 0, 0
            windows = self._next_round(best, fresh=not idle)
        return best

    def _cost(self, window: Window) -> tuple[int, float]:
        return window.width, self._sizes[window.donor, window.start :][: window.width].sum()

    def _next_round(self, best: Window | None, fresh: bool) -> list[Window]:
        """Pick windows one step narrower than the best, and some much narrower, which pay while the best is wide."""
        rankings = [self._sizes]
        if best:
            [edit] = self._search.copy_windows(self._donors[best.donor], best.start, best.width) - self._search.x
            rankings.insert(0, (self._edits * edit).sum(axis=1))
        limit: int = best.width if best else self._search.steps + 1
        windows: list[Window] = []
        while not windows and (widths := [width for width in range(limit - 1, 0, -1) if width not in self._exhausted]):
            for place in sorted({0, len(widths) // 4, len(widths) // 2 * fresh}):
                windows += self._top_priority(widths[place], rankings, best)
        if best:  # Of windows as short as the best, one that changes less is better.
            self._untried_at(best.width)[window_sums(self._sizes, best.width) >= self._cost(best)[1]] = False
            windows += self._top_priority(best.width, rankings[:1], None)
        return windows

    def _untried_at(self, width: int) -> Mask:
        if width not in self._untried:  # A window that begins or ends with no change is a narrower one.
            changes = self._sizes > 0
            self._untried[width] = changes[:, : self._search.steps - width + 1] & changes[:, width - 1 :]
        return self._untried[width]

    def _top_priority(self, width: int, rankings: list[Floats], best: Window | None) -> Iterator[Window]:
        steps, untried = np.arange(self._search.steps), self._untried_at(width)
        for start in (best.start, best.start + best.width - width) if best else ():
            if best and untried[best.donor, start]:
                untried[best.donor, start] = False
                yield Window(width, best.donor, start)
        for ranking in rankings:
            # In logarithms, so that many tries cannot round every priority to zero.
            power = 2 if ranking is self._sizes else 1
            priority = np.log(np.maximum(window_sums(ranking, width), self._floor)) / power
            for _ in range(min(_PICKS, int(untried.sum()))):
                tries = self._tries[:, width // 2 :][:, : untried.shape[1]]
                decayed = priority + tries * math.log(_OWN_DECAY) + tries.sum(axis=0) * math.log(_SHARED_DECAY)
                donor, start = map(int, np.unravel_index(np.where(untried, decayed, -np.inf).argmax(), untried.shape))
                untried[donor, start] = False
                self._tries[donor] += np.maximum(0, 1 - np.abs(steps - start - width // 2) / (width / 2 + 0.5))
                yield Window(width, donor, start)
        if not untried.any():
            self._exhausted.add(width)
