"""The search of Glacier and LatentCF: Adam on the squared margin of the prediction, plus any weighted L1 distance."""

import dataclasses
import itertools
from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from cfcore import Floats, InputError, component
from cfcore.toolkit import Number, Size
from cfcore_series.contracts import Distance, Task
from cfcore_series.explainers.gradient_explainer import GradientExplainer, Positive, generator, runner_up
from cfcore_series.explainers.lead import Feedback, Lead, Space, probability_and_slope
from cfcore_series.explainers.search import Search
from cfcore_series.numerics.adam import Adam

#: Over a descent, the learning rate grows by this over the number of steps, so that a few steps get as far as many.
_REACH = 5000
#: By how much the penalties fade over a descent.
_FADING = 1e4
#: The part of one counterfactual's budget that the descent from the query may use. The rest is for restarts.
_FIRST_SHARE = 0.75
#: How many donors show where to probe, and how many points of a line are checked.
_GUIDES, _LINE = 10, 12


@component
class MarginExplainer(GradientExplainer):
    """An explainer whose search is a `Descent`."""

    _: dataclasses.KW_ONLY
    tau: Annotated[Number, Field(gt=0.5, le=1)] = 0.75
    learning_rate: Positive = 0.01
    restarts: Size = 3

    def feedback(self, task: Task) -> Feedback:
        if (feedback := super().feedback(task)) == "labels" and not self.restarts:
            raise InputError("A model that gives only labels has no slope at the query, so restarts can't be 0.")
        return feedback


class EncodedSpace(Space):
    """A space that has a point for any series. It is probed in the directions of the nearest donors."""

    def __init__(self, search: Search, distance: Distance) -> None:
        self.distance, self._donors = distance, search.donors(distance)
        self._guides: list[Floats] = []

    @abstractmethod
    def point(self, series: Floats) -> Floats: ...

    def direction(self, point: Floats, rng: np.random.Generator) -> Floats:
        self._guides = self._guides or [self.point(donor) for donor in itertools.islice(self._donors, _GUIDES)]
        return self._guides[rng.integers(len(self._guides))] - point if self._guides else rng.normal(size=point.shape)


class Descent:
    """One query's search for a valid point with a low (tau - P)² + sum(penalties * |point - the query's point|)."""

    def __init__(
        self, settings: MarginExplainer, search: Search, feedback: Feedback, space: EncodedSpace, penalties: Floats
    ) -> None:
        self._settings, self._search, self._feedback = settings, search, feedback
        self._space, self._penalties = space, penalties
        self._origin, self._rng = space.point(search.x), generator(search)

    def counterfactuals(self) -> Iterator[Floats]:
        """Descend from the query, and then from the direction of one donor after another."""
        search, missing = self._search, self._search.k
        if self._feedback != "labels" and len(wanted := search.wanted_classes()):
            with search.share_of_budget(_FIRST_SHARE / missing):
                found = self._from(self._origin, runner_up(search, wanted))
            if found is not None:
                missing -= 1
                yield self._series(found)
        points = ((label, self._space.point(donor)) for label, donor in search.labelled_donors(self._space.distance))
        donors = search.valid_first(points, self._series)
        for label, donor in itertools.islice(donors, self._settings.restarts + search.k - 1):
            with search.share_of_budget(1 / max(missing, 1)):
                found = self._restart(donor, label)
            if found is not None:
                missing -= 1
                yield self._series(found)

    def _restart(self, donor: Floats, wanted: Any) -> Floats | None:
        if not self._is_valid(donor):  # It has lost its class to immutable cells, or to an autoencoder.
            return self._from(donor, wanted)
        boundary = self._first_valid(self._origin, donor)
        if self._penalties.any():
            return self._nearer(boundary, wanted)
        found = self._from((self._origin + boundary) / 2, wanted)
        return boundary if found is None else found

    def _from(self, start: Floats, wanted: Any) -> Floats | None:
        """Descend until the goal is met, with ever longer steps and ever weaker penalties."""
        if self._is_valid(start):
            return start
        loss = _Loss(self._settings, self._search, Lead(self._search, self._feedback, wanted, self._rng), self._space)
        point, steps = start, self._settings.steps(self._search, loss.lead)
        for step in range(steps):
            gradient = loss.gradient(point, valid=False)
            if self._feedback == "gradients" and not gradient.any():
                break
            rate = self._settings.learning_rate * max(1, _REACH / steps) ** (step / steps)
            penalties = self._penalties / _FADING ** (step / steps)
            before, point = point, self._origin + l1_step(loss.adam, point - self._origin, gradient, penalties, rate)
            if self._is_valid(point):
                return self._first_valid(before, point)
        return None

    def _nearer(self, start: Floats, wanted: Any) -> Floats:
        """Descend from a valid point, with penalties that keep it near the boundary. Return the nearest valid one."""
        loss = _Loss(self._settings, self._search, Lead(self._search, self._feedback, wanted, self._rng), self._space)
        point, best, valid, strength = start, start, True, 1.0
        rate = float(np.abs(start - self._origin).mean()) / 4
        for _ in range(self._settings.steps(self._search, loss.lead)):
            gradient = loss.gradient(point, valid=valid)
            point = self._origin + l1_step(loss.adam, point - self._origin, gradient, strength * self._penalties, rate)
            if valid := self._is_valid(point):
                best = min(best, point, key=lambda each: np.sum(self._penalties * np.abs(each - self._origin)))
            strength *= 1.25 if valid else 0.5
        return best

    def _first_valid(self, start: Floats, end: Floats) -> Floats:
        """Return the first valid one of evenly spaced points on a line, whose `end` is valid."""
        count = int(min(_LINE, self._search.rows_left / self._search.cost / 2))
        points = np.linspace(start, end, count + 2)[1:-1]
        return next(iter(points[self._search.is_valid(self._space.series(points))]), end) if count else end

    def _is_valid(self, point: Floats) -> bool:
        return bool(self._search.is_valid(self._series(point)[np.newaxis])[0])

    def _series(self, point: Floats) -> Floats:
        return np.asarray(self._space.series(point[np.newaxis])[0])


class _Loss:
    """The term (tau - P)² of one descent."""

    def __init__(self, settings: MarginExplainer, search: Search, lead: Lead, space: Space) -> None:
        self.lead, self.adam, self._settings, self._space = lead, Adam(), settings, space
        self._largest = abs(float(lead.values(search.x[np.newaxis])[0])) if search.rows_left else 0.0

    def gradient(self, point: Floats, *, valid: bool) -> Floats:
        lead, gradient = self.lead.slope(self._space, point)
        # A series may lead and yet fail, by the `confidence` or by a threshold of the model's own.
        lead = lead if valid else min(lead, 0)
        self._largest = max(self._largest, abs(lead))
        probability, slope = probability_and_slope(lead, self._settings.temperature or self._largest or 1)
        return -2 * (self._settings.tau - probability) * slope * gradient


def l1_step(adam: Adam, change: Floats, gradient: Floats, penalties: Floats, rate: float) -> Floats:
    """Return `change` after a step on a smooth loss with this `gradient`, plus sum(penalties * |change|).

    As in OWL-QN (Andrew and Gao 2007), a coordinate leaves 0 only if its gradient outweighs its penalty, and stops at 0
    when it would cross it. Plain Adam would leave every coordinate trembling around 0.
    """
    at_zero = change == 0
    total = gradient + np.where(at_zero, -np.clip(gradient, -penalties, penalties), penalties * np.sign(change))
    moved = change + adam.step(total, rate)
    allowed = np.where(at_zero, -np.sign(total), np.sign(change))
    return np.where((np.sign(moved) == allowed) | (penalties == 0), moved, 0)
