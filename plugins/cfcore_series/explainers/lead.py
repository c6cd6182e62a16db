"""How far a wanted class leads its strongest rival, and the gradient of that: exact, or else estimated."""

import math
from typing import Any, Literal, Protocol

import numpy as np

from cfcore import Floats, ModelError
from cfcore.toolkit import as_labels
from cfcore_series.explainers.search import Search
from cfcore_series.numerics.finite_differences import block_differences

#: The most that a model tells of a series.
Feedback = Literal["gradients", "scores", "labels"]

#: An estimate takes two rows for each block. It has fewer blocks if the budget would not last for `_FEWEST_STEPS`.
_BLOCKS, _FEWEST_STEPS = 12, 10
#: How far an estimate probes, in the units of a space. A forest answers small changes with none.
_RADIUS, _LARGEST_RADIUS = 0.5, 8


class Space(Protocol):
    """What a search moves in. Its points stand for series, and 1 is a large change of any coordinate."""

    def series(self, points: Floats) -> Floats:
        """Return the ``(n, C, T)`` series of a batch of points, with the query's immutable cells."""

    def pull_back(self, point: Floats, gradient: Floats) -> Floats:
        """Turn a gradient with respect to a point's series into one with respect to the point."""

    def direction(self, point: Floats, rng: np.random.Generator) -> Floats:
        """Return a direction to probe, which is 0 in the coordinates that can't move."""


class Lead:
    """Half the difference between the log-odds, or margins, of the wanted class and of the best other class.

    It is 0 on the decision boundary, and of two classes it is the log-odds of the wanted one. From labels alone, it is
    1 where the goal is met and -1 elsewhere, which an estimate smooths.
    """

    def __init__(self, search: Search, feedback: Feedback, wanted: Any, rng: np.random.Generator) -> None:
        self._search, self.feedback, self._rng = search, feedback, rng
        self._radius, self._least_probability = _RADIUS, 1.0
        self._blocks = int(np.clip(search.rows_left / (2 * _FEWEST_STEPS), 1, _BLOCKS))
        #: The model rows that `slope` takes.
        self.cost = 2 * self._blocks
        if feedback != "labels":
            self._classes, [self._column] = search.train_predictions.classes, search.columns(as_labels([wanted]))
        if feedback == "gradients":
            # Whether the rival's value is always minus that of the wanted class, so that it need not be asked for.
            self._mirrored = len(self._classes) == 2 and search.task.model.scale != "margins"
            self.cost = 1 if self._mirrored else 3

    def values(self, candidates: Floats) -> Floats:
        """Return the lead of each series. The budget must have room for them."""
        if self.feedback == "labels":
            return np.where(self._search.is_valid(candidates), 1.0, -1.0)
        scores = self._search.scores(candidates)
        if self._search.task.model.scale == "probabilities":
            scores = self._log_odds(scores)
        rival = np.delete(scores, self._column, axis=1).max(axis=1)
        return np.asarray((scores[:, self._column] - rival) / 2 - self._boundary)

    def slope(self, space: Space, point: Floats) -> tuple[float, Floats]:
        """Return the lead at a point, and its gradient. The budget must have room for `cost` rows."""
        if self.feedback != "gradients":
            return self._estimated(space, point)
        value, gradient = self._exact(space.series(point[np.newaxis])[0])
        if not np.isfinite(gradient).all():
            raise ModelError("The model's gradient is not finite. To do without it, set estimate_gradients.")
        return value - self._boundary, space.pull_back(point, gradient)

    def _exact(self, series: Floats) -> tuple[float, Floats]:
        if self._mirrored:
            values, gradients = self._search.gradients(series, self._classes[[self._column]])
            return float(values[0]), gradients[0]
        [scores] = self._search.scores(series[np.newaxis])
        scores[self._column] = -np.inf
        values, gradients = self._search.gradients(series, self._classes[[self._column, scores.argmax()]])
        return float(values[0] - values[1]) / 2, (gradients[0] - gradients[1]) / 2

    def _estimated(self, space: Space, point: Floats) -> tuple[float, Floats]:
        direction = space.direction(point, self._rng)
        if not direction.any():
            return 0.0, direction
        direction = direction * self._radius / math.sqrt(np.square(direction).sum() / np.count_nonzero(direction))
        value, gradient = block_differences(
            lambda points: self.values(space.series(points)), point, direction, self._blocks, self._rng
        )
        self._radius = max(_RADIUS, self._radius / 2) if gradient.any() else min(_LARGEST_RADIUS, self._radius * 2)
        return value, gradient

    def _log_odds(self, probabilities: Floats) -> Floats:
        """A probability of 0 counts as half the least that the model has given."""
        self._least_probability = probabilities[probabilities > 0].min(initial=self._least_probability)
        probabilities = np.maximum(probabilities, max(self._least_probability / 2, np.finfo(float).tiny))
        return np.asarray(np.log(probabilities) - np.log(probabilities @ (1 - np.eye(probabilities.shape[1]))))

    @property
    def _boundary(self) -> float:
        """Where a declared threshold puts the decision boundary."""
        model = self._search.task.model
        if (threshold := model.declared.threshold) is None:
            return 0
        boundary = threshold if model.scale == "score" else math.log(threshold / (1 - threshold))
        return boundary if self._column else -boundary


def probability_and_slope(lead: float, temperature: float) -> tuple[float, float]:
    """Return P = sigmoid(lead / temperature), and its derivative by the lead."""
    probability = (1 + math.tanh(lead / temperature / 2)) / 2
    return probability, probability * (1 - probability) / temperature
