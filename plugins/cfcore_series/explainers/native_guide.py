from collections.abc import Sequence
from typing import Any

import numpy as np

from cfcore.components import Use, named
from cfcore.contracts import Distance, Explainer, Floats
from cfcore.model import Labels, Model, as_labels
from cfcore.parameters import component
from cfcore.progress import progress
from cfcore_series.neighbours import nearest
from cfcore_series.series import Mask, SeriesSet


@component
class NativeGuide(Explainer):
    """Copy into the query the shortest window of its guide that flips the model (Delaney et al. 2021).

    The guide is the nearest training series of the query's length that the model puts in another class,
    or in the target class. The paper grows one window chosen by saliency; this needs only predictions, and
    tries every window, shortest first: up to T(T+1)/2 model rows a query. Of the shortest windows that
    work, it takes the one that changes the query least.

    distance: what "nearest" means.
    """

    distance: Use[Distance] = named("euclidean")

    def explain(
        self, X: Floats, model: Model, X_train: Floats, *, target: Sequence[Any] | None = None, seed: int = 0
    ) -> Floats:
        queries, train = SeriesSet.from_padded(X), SeriesSet.from_padded(X_train)
        labels, train_labels = model.predict(X), model.predict(X_train)
        goals = labels if target is None else as_labels(target)
        X_cf = np.full(X.shape, np.nan)
        with progress("native_guide", len(X)) as advance:
            for row, length in enumerate(queries.lengths):
                goal = _Goal(goals[row : row + 1], reach=target is not None)
                donors = train[goal.met_by(train_labels) & (train.lengths == length)]
                if len(donors):
                    guide = nearest(self.distance, queries[row : row + 1], donors, k=1).indices[0, 0]
                    X_cf[row] = _shortest_copy(X[row], donors.values[guide, :, :length], model, goal)
                advance(1)
        return X_cf


class _Goal:
    """To reach a label, or to leave it."""

    def __init__(self, label: Labels, reach: bool) -> None:
        self._label, self._reach = label, reach

    def met_by(self, labels: Labels) -> Mask:
        return np.asarray((labels == self._label) == self._reach)


def _shortest_copy(x: Floats, guide: Floats, model: Model, goal: _Goal) -> Floats:
    length = guide.shape[1]
    donor = x.copy()  # With the query's padding.
    donor[:, :length] = guide
    steps = np.arange(x.shape[1])
    for width in range(1, length + 1):
        starts = np.arange(length - width + 1)[:, np.newaxis, np.newaxis]
        candidates = np.where((starts <= steps) & (steps < starts + width), donor, x)
        flipping = candidates[goal.met_by(model.predict(candidates))]
        if len(flipping):
            return np.asarray(flipping[np.nansum((flipping - x) ** 2, axis=(1, 2)).argmin()])
    return np.full(x.shape, np.nan)
