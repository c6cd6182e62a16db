import copy
import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np

from cfcore.components import Use, named
from cfcore.contracts import Distance, Floats, OutlierDetector, Task
from cfcore.parameters import Count, component
from cfcore_series.detecting import predict_inliers
from cfcore_series.explainers.coarse_to_fine import EXACT_LENGTH, CoarseToFine, Window
from cfcore_series.explainers.search import Search, SearchingExplainer
from cfcore_series.series import Mask, SeriesSet, changed_cells
from cfcore_series.windows import count_runs, window_sums

#: The most cells of donors that one search holds, and the most steps that a coarse-to-fine one ranks.
_CELLS, _STEPS = 2**22, 2**20
_PATIENCE = 200
#: How many windows each ranking adds to a round, for each width.
_PICKS = 4
#: What a failure leaves of the promise of windows at its place: in its own donor, and in every donor.
_OWN_DECAY, _SHARED_DECAY = 0.7, 0.93


@component
class MinimalSegment(SearchingExplainer):
    """Copy in the shortest window that works, from any training series of another class; then drop needless channels.

    It keeps the best window so far, and tries narrower ones in order of promise: those that change the query most, and
    those that change it the way that the best one does. It needs labels only.
    Of equally short windows, it prefers the least change. Each further counterfactual has another donor.

    distance: donors are taken nearest first.
    detector: an outlier detector, fitted on the training series, that each counterfactual must pass.
    patience: without a budget, it takes this many donors, and stops after this many model rows with no narrower window.
        With one, it goes on until that is spent, or until no narrower window is left.
    exact_length: a longer series is searched coarse to fine, in time that grows in step with its length. Its rounds
        then grow with `patience`, a budget is only a limit, and the window may not be the shortest.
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
        for _ in search.shares():
            if not len(donors):
                return
            reserve = min(search.left / 4, 3 * channels) // 1 if channels > 1 else 0
            search.left -= reserve
            best = self._narrowest(search, donors)
            search.left += reserve
            if best is not None:
                [found] = search.windows(donors[best.donor], best.start, best.width)
                yield search.without_needless_channels(found, functools.partial(_no_more_runs, search.x, found))
                # Any donor that holds this window would give it again.
                donors = donors[(search.windows(donors, best.start, best.width) != found).any(axis=(1, 2))]

    def _narrowest(self, search: Search, donors: Floats) -> Window | None:
        if search.steps <= self.exact_length:
            return _Narrowing(search, donors).run(self.patience if search.query.budget is None else math.inf)
        best = CoarseToFine(search, donors, effort=self.patience / _PATIENCE / 2).run()
        if best and best.width == 1:
            return best
        # The ranked search gains a step at a time, too slowly for a long series, but is better at choosing a donor.
        return _Narrowing(search, donors).run(self.patience, best, most=self.patience * min(1, len(donors) / 5))


def _no_more_runs(x: Floats, found: Floats, candidates: Floats) -> Mask:
    """Where the channels that are left equal the query's for a step, the segment would fall in two."""
    changed = changed_cells(x, np.array([found, *candidates]))
    runs = np.array([count_runs(np.asarray(cells.any(axis=0))) for cells in changed])
    return np.asarray(runs[1:] <= runs[0])


class _Narrowing:
    """The search for one window."""

    def __init__(self, search: Search, donors: Floats) -> None:
        self._search, self._donors, self._edits = search, donors, donors - search.x
        self._sizes = np.square(self._edits).sum(axis=1)
        #: Stands in for a promise of zero, in any unit of measurement.
        self._floor = max(1e-200 * self._sizes.max(), np.finfo(float).tiny)
        #: For each width, whether each donor's window at each start is still to be tried.
        self._untried: dict[int, Mask] = {}
        self._spent: set[int] = set()
        #: For each donor and step, how many windows have been tried there since the last gain.
        self._wear = np.zeros(self._sizes.shape)

    def run(self, patience: float, best: Window | None = None, most: float = math.inf) -> Window | None:
        """Improve on `best`, until `patience` windows in a row are no narrower, or `most` have been tried in all."""
        search, idle, tried = self._search, 0, 0
        windows = [Window(search.steps, donor, 0) for donor in range(min(len(self._donors), _PICKS))]
        if best:
            windows = self._next_round(best, fresh=True)
        while windows and search.left and idle < patience and tried < most:
            width, donor, start = np.transpose(windows)
            working = itertools.compress(windows, search.works(search.windows(self._donors[donor], start, width)))
            earlier, best = best, min([*working, *([best] if best else [])], key=self._cost, default=None)
            idle, tried = idle + len(windows), tried + len(windows)
            if best and not (earlier and earlier.width == best.width):
                idle, self._wear[:] = 0, 0
            windows = self._next_round(best, fresh=not idle)
        return best

    def _cost(self, window: Window) -> tuple[int, float]:
        return window.width, self._sizes[window.donor, window.start :][: window.width].sum()

    def _next_round(self, best: Window | None, fresh: bool) -> list[Window]:
        """Try one step narrower, and also some strides, which pay while the best is still wide."""
        rankings = [self._sizes]
        if best:
            [edit] = self._search.windows(self._donors[best.donor], best.start, best.width) - self._search.x
            rankings.insert(0, (self._edits * edit).sum(axis=1))
        limit: int = best.width if best else self._search.steps + 1
        windows: list[Window] = []
        while not windows and (widths := [width for width in range(limit - 1, 0, -1) if width not in self._spent]):
            for place in sorted({0, len(widths) // 4, len(widths) // 2 * fresh}):
                windows += self._most_promising(widths[place], rankings, best)
        if best:  # Of windows as short as the best, one that changes less is better.
            self._open(best.width)[window_sums(self._sizes, best.width) >= self._cost(best)[1]] = False
            windows += self._most_promising(best.width, rankings[:1], None)
        return windows

    def _open(self, width: int) -> Mask:
        if width not in self._untried:  # A window that begins or ends with no change is a narrower one.
            changes = self._sizes > 0
            self._untried[width] = changes[:, : self._search.steps - width + 1] & changes[:, width - 1 :]
        return self._untried[width]

    def _most_promising(self, width: int, rankings: list[Floats], best: Window | None) -> Iterator[Window]:
        steps, untried = np.arange(self._search.steps), self._open(width)
        for start in (best.start, best.start + best.width - width) if best else ():
            if best and untried[best.donor, start]:
                untried[best.donor, start] = False
                yield Window(width, best.donor, start)
        for ranking in rankings:
            # In logarithms, so that long wear cannot round every promise to zero.
            power = 2 if ranking is self._sizes else 1
            promise = np.log(np.maximum(window_sums(ranking, width), self._floor)) / power
            for _ in range(min(_PICKS, int(untried.sum()))):
                wear = self._wear[:, width // 2 :][:, : untried.shape[1]]
                worn = promise + wear * math.log(_OWN_DECAY) + wear.sum(axis=0) * math.log(_SHARED_DECAY)
                donor, start = map(int, np.unravel_index(np.where(untried, worn, -np.inf).argmax(), untried.shape))
                untried[donor, start] = False
                self._wear[donor] += np.maximum(0, 1 - np.abs(steps - start - width // 2) / (width / 2 + 0.5))
                yield Window(width, donor, start)
        if not untried.any():
            self._spent.add(width)
