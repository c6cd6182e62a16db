"""The SETS explainer, which removes the shapelets of the query's class and puts in those of another."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from cfcore import Floats, Use, component, named
from cfcore.toolkit import Count
from cfcore_series.contracts import Distance, Task
from cfcore_series.explainers.search import FittedExplainer, Search
from cfcore_series.explainers.shapelets import ClassShapelets
from cfcore_series.numerics.time_axis import stretched

Fallback = Literal["none", "unscaled", "neighbour"]

#: How many neighbours may fail, and in how many stages the last resort widens its windows.
_NEIGHBOURS, _WIDENINGS = 3, 16


@component
class SETS(FittedExplainer):
    """Replace the shapelets of the query's class, and put in those of the wanted class (Bahri et al. 2022).

    A class's shapelets are short shapes that tell its training series from the others. Where one of the query's class
    occurs in the query, it is replaced by the values of the nearest unlike neighbour. Then those of the neighbour's
    class are put where they usually occur. Each new piece is scaled to the range of the values that it replaces. The
    edits add up until the class changes, first in one channel and then in several, and those that aren't needed are
    undone. Each further counterfactual takes the next neighbour.

    n_shapelets: the most that are kept for each class and channel.
    n_candidates: the number of random windows, for each class and channel, from which they are chosen.
    fallback: what follows if the scaled edits fail. The paper has "none". "unscaled" makes the same edits without
        scaling. "neighbour" does that too, and then copies the neighbour into ever wider windows around the shapelets.
    distance: the distance by which the nearest neighbour is found.
    """

    n_shapelets: Count = 5
    n_candidates: Count = 100
    _: dataclasses.KW_ONLY
    fallback: Fallback = "neighbour"
    distance: Use[Distance] = named("euclidean")

    def fit(self, task: Task) -> Callable[[Search], Iterable[Floats]]:
        return functools.partial(self._counterfactuals, ClassShapelets(task, self.n_candidates, self.n_shapelets))

    def _counterfactuals(self, shapelets: ClassShapelets, search: Search) -> Iterator[Floats]:
        editor, donors = _Editor(search, shapelets), search.valid_first(search.labelled_donors(self.distance))
        for label, neighbour in itertools.islice(donors, search.k - 1 + _NEIGHBOURS):
            with search.share_of_budget(1 / max(search.k - len(editor.found), 1)):
                found = editor.counterfactual(label, neighbour, self.fallback)
            if found is not None:
                editor.found.append(found)
                yield found


class Edit(NamedTuple):
    """New values for a window of one channel."""

    channel: int
    window: slice
    values: Floats
    gain: float


def rescaled(values: Floats, like: Floats) -> Floats:
    """Map the least and the greatest of `values` to those of `like`. Constant values become the middle of those."""
    shares = (values - values.min()) / span if (span := np.ptp(values)) else np.full(len(values), 0.5)
    return np.asarray(like.min() + shares * np.ptp(like))


class _Editor:
    """Makes one query's edits, and finds few that are valid together."""

    def __init__(self, search: Search, shapelets: ClassShapelets) -> None:
        self._search, self._shapelets = search, shapelets
        #: The counterfactuals so far, which don't count as valid again.
        self.found: list[Floats] = []
        x = stretched(search.x, shapelets.steps)
        self._own = [(one, start) for one in shapelets.of(search.query.label) for start in one.occurrences(x)]

    def counterfactual(self, label: Any, neighbour: Floats, fallback: Fallback) -> Floats | None:
        edits = self._edits(label, neighbour)
        scaled = [edit._replace(values=rescaled(edit.values, self._search.x[edit[:2]])) for edit in edits]
        stages = [self._plans(scaled), self._plans(edits), self._widenings(edits, neighbour)]
        stages = stages[: 1 + get_args(Fallback).index(fallback)]
        for done, stage in enumerate(stages):
            with self._search.share_of_budget(1 / (len(stages) - done)):
                needed = self._first_valid(stage)
            if needed:
                return self._applied(self._pruned(needed))
        return None

    def _edits(self, label: Any, neighbour: Floats) -> list[Edit]:
        """Return the removals and then the insertions, each in order of gain and not yet scaled."""
        edits = []
        for one, start in self._own:
            window = self._shapelets.window(start, len(one.values), self._search.steps)
            edits.append(Edit(one.channel, window, neighbour[one.channel, window], one.gain))
        for one in self._shapelets.of(label):
            window = self._shapelets.window(one.usual_start, len(one.values), self._search.steps)
            [values] = stretched(one.original[np.newaxis], window.stop - window.start)
            edits.append(Edit(one.channel, window, values, one.gain))
        return [edit for edit in edits if self._search.mutable[edit.channel, edit.window].any()]

    def _plans(self, edits: list[Edit]) -> Iterator[list[list[Edit]]]:
        """Yield batches of lists of edits: ever more of each channel's, and then all of ever more channels'."""
        channels = dict.fromkeys(edit.channel for edit in sorted(edits, key=lambda edit: -edit.gain))
        groups = [[edit for edit in edits if edit.channel == channel] for channel in channels]
        together = list(itertools.accumulate(groups))[1:]
        singly = [group[: count + 1] for group in groups for count in range(len(group))]
        # A small budget goes to the lists that are likeliest to be valid.
        yield singly if len(singly) + len(together) <= self._search.rows_left / self._search.cost else groups[:1]
        yield together

    def _widenings(self, edits: list[Edit], neighbour: Floats) -> Iterator[list[list[Edit]]]:
        """Yield one batch of lists that copy the neighbour into ever wider windows. The last copies all of it."""
        x, steps = self._search.x, self._search.steps
        # A channel without shapelets starts from the step at which the two differ most.
        peaks = np.abs(neighbour - x).argmax(axis=1).tolist()
        bare = (channel for channel in range(len(x)) if all(edit.channel != channel for edit in edits))
        sites = [*(edit[:2] for edit in edits), *((each, slice(peaks[each], peaks[each] + 1)) for each in bare)]
        count = int(min(_WIDENINGS, 1 + self._search.rows_left / self._search.cost / 2))
        plans = []
        for margin in np.unique(np.geomspace(steps + 1, 1, count).round().astype(int) - 1).tolist():
            windows = ((channel, slice(max(0, at.start - margin), at.stop + margin)) for channel, at in sites)
            plans.append([Edit(*site, neighbour[site], 0) for site in windows])
        yield plans

    def _first_valid(self, batches: Iterable[Sequence[list[Edit]]]) -> list[Edit] | None:
        for plans in batches:
            for part in self._search.batched(np.arange(len(plans))):
                candidates = np.array([self._applied(plans[at]) for at in part])
                for at in np.flatnonzero(self._search.is_valid(candidates)):
                    if not any(np.array_equal(candidates[at], one) for one in self.found):
                        return plans[int(part[at])]
        return None

    def _pruned(self, edits: list[Edit]) -> list[Edit]:
        """Undo the edits that aren't needed, the last first."""
        for at in reversed(range(len(edits))):
            edits = self._first_valid([[edits[:at] + edits[at + 1 :]]]) or edits
        return edits

    def _applied(self, edits: list[Edit]) -> Floats:
        series = self._search.x.copy()
        for edit in edits:
            series[edit.channel, edit.window] = edit.values
        return np.where(self._search.mutable, series, self._search.x)
