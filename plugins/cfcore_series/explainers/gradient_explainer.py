"""What the explainers that follow gradients share: their parameters, and how long they search."""

import dataclasses
from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from cfcore import Floats, component
from cfcore.toolkit import Count, Labels, Number
from cfcore_series.contracts import Task
from cfcore_series.explainers.lead import Feedback, Lead
from cfcore_series.explainers.probabilities import is_graded
from cfcore_series.explainers.search import FittedExplainer, Search

Positive = Annotated[Number, Field(gt=0, allow_inf_nan=False)]

#: Keeps the random numbers apart from those of a metric with the same seed.
_STREAM = 0x6AD
#: The default numbers of steps, with exact gradients and with estimates.
EXACT_STEPS, _ESTIMATED_STEPS = 100, 16


@component
class GradientExplainer(FittedExplainer):
    """An explainer that follows the gradient of P = sigmoid(lead / temperature), where the `Lead` is a log-odds."""

    _: dataclasses.KW_ONLY
    max_iter: Count | None = None
    temperature: Positive | None = None
    estimate_gradients: bool = False

    def feedback(self, task: Task) -> Feedback:
        """Say what the search can follow."""
        model = task.model
        if model.scale == "multi_label":  # Its label is a set of classes, which no one column stands for.
            return "labels"
        if model.has_gradients and not self.estimate_gradients:
            return "gradients"
        return "scores" if model.scale != "probabilities" or is_graded(task) else "labels"

    def steps(self, search: Search, lead: Lead) -> int:
        """Return how many steps a descent may take, if it checks one series at each."""
        most = self.max_iter or (EXACT_STEPS if lead.feedback == "gradients" else _ESTIMATED_STEPS)
        return int(min(most, search.rows_left / (lead.cost + search.cost)))


def without_stray_channels(search: Search, feedback: Feedback, found: Iterable[Floats]) -> Iterable[Floats]:
    """A block of an estimate may span channels, and then moves some that the model ignores."""
    return found if feedback == "gradients" else map(search.without_needless_channels, found)


def generator(search: Search) -> np.random.Generator:
    """Return random numbers that depend on the seed alone, and so on no unit of measurement."""
    return np.random.default_rng([search.query.seed, _STREAM])


def runner_up(search: Search, classes: Labels) -> Any:
    """Return the one of some classes that the model rates highest for the query. It may take one row."""
    if len(set(classes)) == 1 or search.rows_left <= search.cost:
        return classes[0]
    return classes[search.scores(search.x[np.newaxis])[0, search.columns(classes)].argmax()]
