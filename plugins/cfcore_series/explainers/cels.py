"""The CELS explainer, which learns which cells to take from the nearest unlike neighbour."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from cfcore import Floats, Use, component, named
from cfcore.toolkit import Number
from cfcore_series.contracts import Distance, Task
from cfcore_series.explainers.gradient_explainer import (
    EXACT_STEPS,
    GradientExplainer,
    Positive,
    generator,
    runner_up,
    without_stray_channels,
)
from cfcore_series.explainers.lead import Feedback, Lead, Space, probability_and_slope
from cfcore_series.explainers.search import Search
from cfcore_series.numerics.adam import Adam

_Weight = Annotated[Number, Field(ge=0, allow_inf_nan=False)]

#: The share of `max_iter` after which a search ends, if it has a valid mask and finds no smaller one.
_PATIENCE = 0.2
#: What an invalid mask multiplies the penalties by.
_FADING = 0.8
#: The part of a neighbour's budget that learning its mask may use. The rest is for the last resort.
_LEARNING_SHARE = 0.8
#: How many masks the last resort tries, and how many donors may fail.
_SIZES, _DONORS = 24, 3


@component
class CELS(GradientExplainer):
    """Learn a saliency mask that says which cells to take from the nearest unlike neighbour (Li et al. 2023).

    The candidate is c = x (1 - m) + neighbour m, with a mask m from 0 to 1 that starts at random. Adam minimises
    a (1 - P) + b mean(m) + d mean(|m[t + 1] - m[t]|³), where P is the probability of the wanted class against its
    strongest rival. After each step the mask is thresholded, and the smallest valid one is kept. The last two terms
    weaken while the thresholded mask is invalid. If it never is valid, cells are taken in order of their mean mask
    until it is. Each further counterfactual takes the next neighbour.

    prediction_weight, size_weight, smoothness_weight: a, b and d.
    threshold: the cells whose mask is above it are the neighbour's, and the others stay the query's.
    learning_rate: that of Adam. With n steps, if those are fewer than 100, it is sqrt(100 / n) times as large.
    max_iter: the most steps for one neighbour. The default is 100, or 16 if gradients are estimated.
    temperature: divides the log-odds. By default it is a quarter of their rise from the query to the neighbour, so that
        it doesn't matter how confident the model is. With 1 and two classes, P is the model's own probability.
    estimate_gradients: estimates them even for a model that has its own.
    distance: the distance by which the nearest neighbour is found.
    """

    _: dataclasses.KW_ONLY
    prediction_weight: Positive = 0.7
    size_weight: _Weight = 0.6
    smoothness_weight: _Weight = 0.5
    threshold: Annotated[Number, Field(gt=0, lt=1)] = 0.5
    learning_rate: Positive = 0.1
    distance: Use[Distance] = named("euclidean")

    def fit(self, task: Task) -> Callable[[Search], Iterable[Floats]]:
        return functools.partial(self._counterfactuals, self.feedback(task))

    def _counterfactuals(self, feedback: Feedback, search: Search) -> Iterable[Floats]:
        return without_stray_channels(search, feedback, self._from_each_neighbour(feedback, search))

    def _from_each_neighbour(self, feedback: Feedback, search: Search) -> Iterator[Floats]:
        missing, whole = search.k, []
        for label, neighbour in itertools.islice(self._neighbours(search, feedback), search.k - 1 + _DONORS):
            with search.share_of_budget(1 / max(missing, 1)):
                found = self._masked(search, Lead(search, feedback, label, generator(search)), neighbour)
            if found is not None and np.array_equal(found, neighbour):
                whole.append(found)  # It shows nothing, so other neighbours are tried first.
            elif found is not None:
                missing -= 1
                yield found
        yield from whole

    def _neighbours(self, search: Search, feedback: Feedback) -> Iterator[tuple[Any, Floats]]:
        """Yield donors with their classes. As in the paper, those of the query's second likeliest class come first."""
        donors = list(search.labelled_donors(self.distance))
        if donors and feedback != "labels":
            wanted = runner_up(search, search.task.labels[search.meets_goal(search.task.labels)])
            donors.sort(key=lambda each: bool(each[0] != wanted))
        return search.valid_first(donors)

    def _masked(self, search: Search, lead: Lead, neighbour: Floats) -> Floats | None:
        space = _Masks(search.x, neighbour)
        with search.share_of_budget(_LEARNING_SHARE):
            best, saliency = self._learn(search, lead, space)
        if best is None:
            best = _most_salient(search, space, saliency)
        return None if best is None else space.series(best)

    def _learn(self, search: Search, lead: Lead, space: "_Masks") -> tuple[Floats | None, Floats]:
        """Return the smallest valid thresholded mask, if there is one, and the sum of the masks of all steps."""
        mask = generator(search).random(search.x.shape) * space.differs
        adam, saliency, best, idle, strength = Adam(), mask.copy(), None, 0, 1.0
        if search.rows_left < lead.cost + 3 * search.cost:
            return best, saliency
        ends = lead.values(np.array([search.x, space.neighbour]))
        temperature = self.temperature or abs(float(ends[1] - ends[0])) / 4 or 1
        steps = self.steps(search, lead)
        rate = self.learning_rate * math.sqrt(max(1, EXACT_STEPS / max(steps, 1)))
        for done in range(1, steps + 1):
            value, gradient = lead.slope(space, mask)
            gain = self.prediction_weight * probability_and_slope(value, temperature)[1] * gradient
            mask = np.clip(mask + adam.step(strength * self.penalty_gradient(mask) - gain, rate), 0, 1) * space.differs
            saliency += mask
            if done * rate < 1 and done < steps:  # The random start still shows.
                continue
            hard = (mask > self.threshold).astype(np.float64)
            smaller = best is None or hard.sum() < best.sum()
            invalid = smaller and not search.is_valid(space.series(hard[np.newaxis]))[0]
            strength = strength * _FADING if invalid else min(1, strength / _FADING)
            if smaller and not invalid:
                best, idle = hard, 0
            elif best is not None and (idle := idle + 1) >= _PATIENCE * steps:
                break
        return best, saliency

    def penalty_gradient(self, mask: Floats) -> Floats:
        """Return the gradient of the terms for the mask's size and roughness."""
        rises = np.diff(mask)
        pulls = np.pad(3 * rises * np.abs(rises) / max(rises.size, 1), ((0, 0), (1, 1)))
        return self.size_weight / mask.size - self.smoothness_weight * np.diff(pulls)


class _Masks(Space):
    """A point is the neighbour's share in each cell."""

    def __init__(self, x: Floats, neighbour: Floats) -> None:
        self._x, self.neighbour, self.differs = x, neighbour, neighbour != x

    def series(self, points: Floats) -> Floats:
        points = np.clip(points, 0, 1)  # An estimate probes beyond, where the model may not be defined.
        return np.where(points == 1, self.neighbour, self._x + points * (self.neighbour - self._x))

    def pull_back(self, point: Floats, gradient: Floats) -> Floats:
        return gradient * (self.neighbour - self._x)

    def direction(self, point: Floats, rng: np.random.Generator) -> Floats:
        return np.asarray(self.differs, dtype=np.float64)


def _most_salient(search: Search, space: _Masks, saliency: Floats) -> Floats | None:
    """Return the smallest valid one of some masks of the most salient cells. The largest is the whole neighbour."""
    count = int(min(_SIZES, 1 + search.rows_left / search.cost))
    ranks = np.argsort(np.argsort(-saliency, axis=None, kind="stable")).reshape(saliency.shape)
    sizes = np.linspace(0, np.count_nonzero(space.differs), count + 1)[1:]
    masks = (ranks < sizes[:, np.newaxis, np.newaxis]).astype(np.float64)
    return next(iter(masks[search.is_valid(space.series(masks))]), None)
