"""Glacier's step weights, from the importance of equal segments to one query or to all training series."""

import itertools

import numpy as np

from cfcore import Floats
from cfcore_series.contracts import Distance, Task
from cfcore_series.explainers.gradient_explainer import generator
from cfcore_series.explainers.lead import Feedback, Lead
from cfcore_series.explainers.search import Search
from cfcore_series.numerics.time_axis import padded, stretched
from cfcore_series.series import Indices, SeriesSet

_SEGMENTS = 10
#: How many perturbed copies of a query are scored, and from how many training series global importance is found.
_COPIES, _SAMPLE = 64, 100


def step_weights(importance: Floats, steps: int) -> Floats:
    """Return 0 for the steps of the three most important segments, if they matter at all, and else 1."""
    free = (importance >= np.quantile(importance, 0.75)) & (importance > 1e-9 * np.abs(importance).max())
    return np.where(free[_segments(steps)], 0.0, 1.0)


def local_importance(search: Search, feedback: Feedback, distance: Distance) -> Floats:
    """Return how much replacing each segment of the query helps the wanted class.

    As in LIME, these are the coefficients of a linear fit to copies in which random segments are replaced: by those of
    the nearest donor or, if there is none, by the channel's mean. It takes up to a quarter of the budget.
    """
    rng, flat = generator(search), np.where(search.mutable, search.x.mean(axis=1, keepdims=True), search.x)
    classes = () if feedback == "labels" else search.wanted_classes()
    nearest = next(itertools.chain(search.labelled_donors(distance), ((label, flat) for label in classes)), None)
    if nearest is None or not (count := int(min(_COPIES, search.rows_left / search.cost / 4))):
        return np.zeros(_SEGMENTS)
    wanted, background = nearest
    replaced = rng.random((count, _SEGMENTS)) < rng.random((count, 1))
    copies = np.where(replaced[:, np.newaxis, _segments(search.steps)], background, search.x)
    leads = Lead(search, feedback, wanted, rng).values(copies)
    return np.asarray(np.linalg.lstsq(replaced - replaced.mean(axis=0), leads - leads.mean(), rcond=None)[0])


def global_importance(task: Task, feedback: Feedback) -> Floats:
    """Return each segment's permutation importance: how much swapping it between series costs their own classes."""
    rng, steps = np.random.default_rng(task.seed), task.X_train.shape[-1]
    rows = rng.permutation(len(task.X_train))[:_SAMPLE]
    series, labels = SeriesSet.from_padded(task.X_train[rows]).trimmed(), task.labels[rows]
    others = [stretched(other, one.shape[1]) for one, other in zip(series, [*series[1:], series[0]], strict=True)]
    columns = None if feedback == "labels" else task.model.predictions(task.X_train).columns(labels)

    def support(segment: int | None) -> float:
        swapped = (np.where(_segments(a.shape[1]) == segment, b, a) for a, b in zip(series, others, strict=True))
        batch = np.array([padded(one, steps) for one in swapped])
        if columns is None:
            return float(np.mean(task.model.predict(batch) == labels))
        return float(task.model.scores(batch)[np.arange(len(batch)), columns].mean())

    intact = support(None)
    return np.array([intact - support(segment) for segment in range(_SEGMENTS)])


def _segments(steps: int) -> Indices:
    """Return the segment of each step."""
    return np.arange(steps) * _SEGMENTS // steps
