import itertools
from collections.abc import Iterator

from cfcore.components import Use, named
from cfcore.contracts import Distance, Floats
from cfcore.parameters import component
from cfcore_series.explainers.search import Search, SearchingExplainer


@component
class RobustSegment(SearchingExplainer):
    """Change as little as still gives a series of the other class.

    distance: donors are taken nearest first.
    """

    distance: Use[Distance] = named("euclidean")

    def counterfactuals(self, search: Search) -> Iterator[Floats]:
        yield from itertools.islice(search.working_donors(self.distance), search.k)
