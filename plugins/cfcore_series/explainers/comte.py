import itertools
from collections.abc import Iterator

import numpy as np

from cfcore import Floats, Use, component, named
from cfcore.toolkit import Count
from cfcore_series.contracts import Distance
from cfcore_series.explainers.search import Search, SearchingExplainer


@component
class CoMTE(SearchingExplainer):
    """Replace whole channels with those of a training series of another class (Ates et al. 2021).

    This is the paper's sequential greedy search: for each distractor, add the channel that raises the wanted
    probability most. It stops once the label changes, and not at a probability of 0.95; then it gives back any channel
    that isn't needed. Without probabilities, it adds the channel that differs most. The fewest channels win, and then
    the least change. With one channel, the answer is a whole training series.

    n_distractors: how many of the nearest training series are tried; at least one for each counterfactual.
    distance: what "nearest" means.
    """

    n_distractors: Count = 3
    distance: Use[Distance] = named("euclidean")

    def counterfactuals(self, search: Search) -> Iterator[Floats]:
        distractors = list(itertools.islice(search.working_donors(self.distance), max(self.n_distractors, search.k)))
        found = [search.without_needless_channels(_substituted(search, distractor)) for distractor in distractors]
        yield from sorted(found, key=lambda one: ((one != search.x).any(axis=1).sum(), search.change(one)))[: search.k]


def _substituted(search: Search, distractor: Floats) -> Floats:
    current = search.x
    while search.left and np.count_nonzero(sizes := np.square(distractor - current).sum(axis=1)) > 1:
        order = np.argsort(-sizes, kind="stable")
        channels = np.eye(len(sizes), dtype=bool)[order[sizes[order] > 0]]
        candidates = np.where(channels[:, :, np.newaxis], distractor, current)
        if (working := search.works(candidates)).any():
            return np.asarray(candidates[working][search.change(candidates[working]).argmin()])
        current = candidates[search.shortfall(candidates).argmin()]
    return distractor
