"""Ask the model for the probability of one class, and for its decision."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cfcore.contracts import Floats
from cfcore.errors import InputError, ModelError, suggest
from cfcore.model import Labels, Model, Predictions, as_labels
from cfcore_text.bias.settings import Settings


class Changes(NamedTuple):
    """The model's part of the cases, with an entry for each swap."""

    p_original: Floats
    p_counterfactual: Floats
    score: Floats
    flipped: NDArray[np.bool_]


@dataclass(frozen=True)
class Answers:
    """For each text, the probability of the class `target`, and the predicted label."""

    target: Any
    probabilities: Floats
    decisions: NDArray[Any]
    notes: list[str]

    def compare(self, before: NDArray[np.intp], after: NDArray[np.intp]) -> Changes:
        """Return what happens from the text in each row of `before` to the one in `after`."""
        old, new = self.probabilities[before], self.probabilities[after]
        return Changes(old, new, new - old, self.decisions[before] != self.decisions[after])


def adapt(predictor: Any, settings: Settings) -> Model:
    """Wrap a user's model. If it declares its classes, a wrong target is refused before any work."""
    model = Model(predictor, batch_size=settings.batch_size)
    if model.classes is not None:
        _target_column(model.classes, settings.target_class)
    return model


def _target_column(classes: Labels, wanted: Any) -> int:
    """Return the column of the target class. 1, 1.0 and "1" are the same class."""
    known = classes.tolist()
    if wanted is None:
        if len(known) != 2:
            raise InputError(
                f"The model has {len(known)} classes, so target_class must pick one of {reprlib.repr(known)}."
            )
        return 1
    for same in (lambda label: label == wanted, lambda label: _spelling(label) == _spelling(wanted)):
        if columns := [column for column, label in enumerate(known) if same(label) is True]:
            return columns[0]
    raise InputError(f"target_class: the model has no class {wanted!r}. {suggest(wanted, known)}")


def _spelling(label: object) -> str:
    return str(label).removesuffix(".0")


def ask(model: Model, texts: Sequence[str], settings: Settings) -> Answers:
    """Score each text once. The first batch goes ahead, so that a faulty model stops a long run at its start."""
    batches = filter(None, (texts[: model.batch_size], texts[model.batch_size :]))
    parts = [_checked(model, batch, settings) for batch in batches]
    if not parts:
        return Answers(settings.target_class, np.empty(0), np.empty(0), [])
    first = parts[0]
    if not first.has_probabilities:
        return _from_labels(np.concatenate([part.labels for part in parts]), model, settings)
    if len(first.classes) != len(parts[-1].classes):
        raise ModelError("The number of columns that the model returns changed between batches.")
    column = _target_column(first.classes, settings.target_class)
    p = np.concatenate([part.probabilities[:, column] for part in parts])
    threshold = settings.threshold
    decisions = np.concatenate([part.labels for part in parts]) if threshold is None else p >= threshold
    notes = ["The model returned only 0 and 1, so the scores rest on labels."] if first.undecided else []
    return Answers(first.classes[column], p, decisions, notes + model.notes)


def _checked(model: Model, texts: Sequence[str], settings: Settings) -> Predictions:
    try:
        predictions = model.predictions(texts)
        if predictions.has_probabilities:
            predictions.probabilities  # noqa: B018 (reading them validates them)
            _target_column(predictions.classes, settings.target_class)
        elif isinstance(label := predictions.labels[0], float) and model.classes is None:
            raise ModelError(f"The model returned {label}, which is no probability. Logits need a softmax or sigmoid.")
        elif settings.threshold is not None:
            raise InputError("threshold needs probabilities, but the model gives labels only.")
    except ModelError as error:
        if error.row is not None:  # Its number would mean nothing to a user.
            error.args = (str(error).replace(f"row {error.row}", f"the text {reprlib.repr(texts[error.row])}", 1),)
        raise
    return predictions


def _from_labels(labels: Labels, model: Model, settings: Settings) -> Answers:
    """Take a label for a probability of 1. Undeclared classes are those that were predicted, in order."""
    seen = set(labels)
    numbers = all(isinstance(label, Real) for label in seen)
    undeclared = (0, 1) if seen <= {0, 1} else sorted(seen, key=float if numbers else str)
    classes = as_labels(undeclared) if model.classes is None else model.classes
    only_one = len(classes) == 1 and settings.target_class is None
    target = classes[0 if only_one else _target_column(classes, settings.target_class)]
    note = f"The model gives labels only, so P is 1 where it predicts {target!r} and 0 elsewhere."
    return Answers(target, np.array([label == target for label in labels], dtype=np.float64), labels, [note])
