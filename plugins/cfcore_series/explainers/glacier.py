"""The Glacier explainer, which follows the gradient of the prediction while it penalises changes."""

import dataclasses
import functools
from collections.abc import Callable, Iterable
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from cfcore import Floats, Use, component, named
from cfcore.toolkit import Number
from cfcore_series.contracts import Distance, Task
from cfcore_series.explainers.descent import Descent, EncodedSpace, MarginExplainer
from cfcore_series.explainers.gradient_explainer import without_stray_channels
from cfcore_series.explainers.lead import Feedback
from cfcore_series.explainers.search import Search
from cfcore_series.explainers.step_weights import global_importance, local_importance, step_weights


@component
class Glacier(MarginExplainer):
    """Change the query by gradient descent, with a penalty on each changed step (Wang et al. 2024).

    Adam minimises w (tau - P)² + (1 - w) mean(v |x - c|), where x is the query, c the candidate, and P the probability
    of the wanted class against its strongest rival. Each channel is measured in its standard deviation. Until the class
    changes, the learning rate grows and the second term fades. If that fails, it starts again where the line to a donor
    crosses the decision boundary, and so does each further counterfactual.

    step_weights: v. "uniform" is 1 everywhere. "local" is 0 in the three of ten segments that most speak against the
        wanted class in this query, and "global" in the three that matter most to the model in the training series.
    prediction_weight: w.
    tau: the probability that the loss aims at. The descent from the query stops as soon as the class changes.
    learning_rate: that of the first step, in standard deviations. It grows faster if there are fewer steps.
    restarts: how many donors it may start from, if the descent from the query fails.
    max_iter: the most steps of one descent. The default is 100, or 16 if gradients are estimated.
    temperature: divides the log-odds. By default it is their size at the query, so that it doesn't matter how confident
        the model is. With 1 and two classes, P is the model's own probability.
    estimate_gradients: estimates them even for a model that has its own.
    distance: the distance by which the nearest donors are found.
    """

    step_weights: Literal["uniform", "local", "global"] = "uniform"
    prediction_weight: Annotated[Number, Field(gt=0, le=1)] = 0.5
    _: dataclasses.KW_ONLY
    distance: Use[Distance] = named("euclidean")

    example_parameters = ({}, {"step_weights": "local"}, {"step_weights": "global"})

    def fit(self, task: Task) -> Callable[[Search], Iterable[Floats]]:
        feedback = self.feedback(task)
        importance = global_importance(task, feedback) if self.step_weights == "global" else None
        moments = np.nanmean(task.X_train, axis=(0, 2)), np.nanstd(task.X_train, axis=(0, 2))
        return functools.partial(self._counterfactuals, feedback, importance, moments)

    def _counterfactuals(
        self, feedback: Feedback, importance: Floats | None, moments: tuple[Floats, Floats], search: Search
    ) -> Iterable[Floats]:
        if self.step_weights == "local":
            importance = local_importance(search, feedback, self.distance)
        weights = np.ones(search.steps) if importance is None else step_weights(importance, search.steps)
        # Adam's steps are the same for any multiple of a loss, so it is divided by w.
        penalties = weights * (1 - self.prediction_weight) / self.prediction_weight / search.x.size
        space = _Changes(search, self.distance, *moments)
        return without_stray_channels(
            search, feedback, Descent(self, search, feedback, space, penalties).counterfactuals()
        )


class _Changes(EncodedSpace):
    """A point is the change of each cell, in its channel's standard deviation in the training series."""

    def __init__(self, search: Search, distance: Distance, means: Floats, deviations: Floats) -> None:
        super().__init__(search, distance)
        # A channel that is constant there is measured by how far the query is from it.
        units = np.where(deviations > 1e-14 * np.abs(means), deviations, np.abs(search.x.T - means).max(axis=0))
        self._x, self._units = search.x, units[:, np.newaxis] * search.mutable

    def series(self, points: Floats) -> Floats:
        return np.asarray(self._x + self._units * points)

    def point(self, series: Floats) -> Floats:
        return np.asarray(np.divide(series - self._x, self._units, out=np.zeros_like(self._x), where=self._units > 0))

    def pull_back(self, point: Floats, gradient: Floats) -> Floats:
        return np.asarray(self._units * gradient)
