"""The CoMTE explainer, which replaces whole channels."""

import itertools
from collections.abc import Iterator

import numpy as np

from cfcore import Floats, Use, component, named
from cfcore.toolkit import Count
from cfcore_series.contracts import Distance
from cfcore_series.explainers.search import Search, SearchingExplainer


@component
class CoMTE(SearchingExplainer):
    """Replace whole channels of the query with those of a training series of another class (Ates et al. 2021).

    This is the paper's sequential greedy search. For each such training series, called a distractor, it keeps copying
    the channel that raises the wanted probability most or, without probabilities, the channel that differs most. It
    stops once the label changes, and not at the paper's probability of 0.95, and then restores any channel that isn't
    needed. The result with the fewest channels wins, and then the one with the least change. With one channel, the
    counterfactual is a whole training series.

    n_distractors: the number of nearest distractors to try. It takes at least one for each counterfactual.
    distance: the distance by which the nearest distractors are found.
    """

    n_distractors: Count = 3
    distance: Use[Distance] = named("euclidean")

    def counterfactuals(self, search: Search) -> Iterator[Floats]:
        distractors = list(itertools.islice(search.valid_donors(self.distance), max(self.n_distractors, search.k)))
        found = [search.without_needless_channels(_substitute_channels(search, each)) for each in distractors]
        found.sort(key=lambda one: ((one != search.x).any(axis=1).sum(), search.squared_change(one)))
        yield from found[: search.k]


def _substitute_channels(search: Search, distractor: Floats) -> Floats:
    current = search.x
    while search.rows_left and np.count_nonzero(sizes := np.square(distractor - current).sum(axis=1)) > 1:
        order = np.argsort(-sizes, kind="stable")
        channels = np.eye(len(sizes), dtype=bool)[order[sizes[order] > 0]]
        candidates = np.where(channels[:, :, np.newaxis], distractor, current)
        if (valid := search.is_valid(candidates)).any():
            return np.asarray(candidates[valid][search.squared_change(candidates[valid]).argmin()])
        current = candidates[search.shortfall(candidates).argmin()]
    return distractor
