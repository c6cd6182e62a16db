"""Read a model's probabilities: whether they are graded, and log-odds."""

import numpy as np

from cfcore import Floats, ModelError
from cfcore_series.contracts import Task
from cfcore_series.evaluation.pairs import all_hard
from cfcore_series.series import Indices

_MIXTURES = 8
#: Stands for a probability of 0, which from a forest means only that no tree voted so.
_UNSEEN = 0.02


def is_graded(task: Task) -> bool:
    """Say whether the model has probabilities other than 0 and 1.

    A forest is certain of its own training series, so mixtures of the cells of two classes are tried too.
    """
    answers = task.model.predictions(task.X_train)
    if not answers.has_probabilities:
        return False
    if not all_hard(answers):
        return True
    first, others = task.X_train[0], task.X_train[task.labels != task.labels[:1]][:_MIXTURES]
    taken = (np.random.default_rng(0).random(others.shape) < 0.5) & ~np.isnan(first + others)
    try:
        return not all_hard(task.model.predictions(np.where(taken, first, others)))
    except ModelError:  # It takes no such series, so all that it has shown is 0 and 1.
        return False


def log_odds(probabilities: Floats, columns: Indices) -> Floats:
    """Return the log-odds of each row's column against its likeliest other."""
    probabilities = np.where(probabilities > 0, probabilities, _UNSEEN)
    own = np.arange(probabilities.shape[1]) == columns[:, np.newaxis]
    return np.asarray(np.log(probabilities[own]) - np.log(np.where(own, 0, probabilities).max(axis=1)))
