"""Whether counterfactuals are connected to the training data of their class."""

from typing import Annotated

import numpy as np
from pydantic import Field

from cfcore import Use, component, named
from cfcore.toolkit import Count, Number
from cfcore_series.contracts import Distance
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.metrics.base import SeriesMetric, classes_of_cf, missing_classes
from cfcore_series.pairwise.neighbours import nearest
from cfcore_series.series import Mask, SeriesSet


@component
class Connectedness(SeriesMetric):
    """The share of counterfactuals that are connected to the training data of their class (Laugel et al. 2019).

    The training series that are predicted as the counterfactual's class form a graph, with an edge between any two that
    are within a radius e. The counterfactual is connected if it is within e of a series in a large enough component of
    that graph.

    quantile: the radius e is this quantile of those training series' nearest-neighbour distances.
    min_component_size: the fewest series in a component that counts.
    distance: the distance between series.
    """

    quantile: Annotated[Number, Field(ge=0, le=1)] = 0.9
    min_component_size: Count = 2
    distance: Use[Distance] = named("dtw")

    better = "higher"
    bounds = (0, 1)
    needs = ("X_train",)
    positional = ("X_train", "model", "y_train")

    def name(self) -> str:
        return "connectedness"

    def missing(self, pairs: Pairs) -> list[str]:
        return missing_classes(pairs)

    def measure(self, pairs: Pairs) -> Mask:
        assert pairs.X_train
        connected = np.zeros(len(pairs.cf), dtype=bool)
        for label, members, train in classes_of_cf(pairs):
            if train.sum() < 2:
                pairs.note(
                    f"connectedness: class {label!r} has fewer than 2 training series, "
                    f"so its {members.sum()} counterfactuals count as unconnected."
                )
                continue
            kept, reach = self._manifold(pairs.X_train[train])
            if len(kept):
                connected[members] = nearest(self.distance, pairs.cf[members], kept, k=1).distances[:, 0] <= reach
        return connected

    def _manifold(self, train: SeriesSet) -> tuple[SeriesSet, float]:
        """Return the series in large enough components, and e."""
        from scipy.sparse import coo_array, csgraph

        # A series' s - 1 nearest are enough: if it has more within e, its component has size s already.
        neighbours = nearest(self.distance, train, k=min(max(1, self.min_component_size - 1), len(train) - 1))
        reach = float(np.quantile(neighbours.distances[:, 0], self.quantile))
        joined = neighbours.distances <= reach
        edges = (np.nonzero(joined)[0], neighbours.indices[joined])
        graph = coo_array((np.ones(joined.sum()), edges), shape=(len(train), len(train)))
        _, components = csgraph.connected_components(graph, directed=False)
        return train[np.bincount(components)[components] >= self.min_component_size], reach
