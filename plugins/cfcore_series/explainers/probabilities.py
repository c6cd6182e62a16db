"""What explainers read from a model's probabilities."""

import numpy as np

from cfcore.contracts import Floats, Task
from cfcore.model import Model

_MIDPOINTS = 8


def is_graded(task: Task) -> bool:
    """Say whether the model has probabilities other than 0 and 1.

    A forest is certain of its own training series, so series halfway between two classes are tried too.
    """
    answers = task.model.predictions(task.X_train)
    if not answers.has_probabilities:
        return False
    if not np.isin(answers.probabilities, (0, 1)).all():
        return True
    first, others = task.X_train[0], task.X_train[task.labels != task.labels[:1]][:_MIDPOINTS]
    midpoints = np.where(np.isnan(first), others, (first + others) / 2)
    return not np.isin(task.model.predict_proba(midpoints), (0, 1)).all()


def confidence_in(model: Model, series: Floats) -> Floats:
    """Return the probability of the class that the model gives each series."""
    answers = model.predictions(series)
    return np.asarray(answers.probabilities[np.arange(len(series)), answers.columns(answers.labels)])
