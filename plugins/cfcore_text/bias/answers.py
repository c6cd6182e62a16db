"""Ask the model for the probability of one class, and for its decision."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore.contracts import Floats
from cfcore.errors import InputError, ModelError, suggest
from cfcore.model import Labels, Model, Predictions, as_labels
from cfcore_text.bias.settings import Settings


@dataclass(frozen=True)
class Answers:
    """For each text, the probability of the class `target`, and the predicted label."""

    target: Any
    probabilities: Floats
    decisions: NDArray[Any]
    notes: list[str]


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
            raise InputError(f"The model has {len(known)} classes, so target_class must pick one of {known}.")
        return 1
    for same in (lambda label: label == wanted, lambda label: _spelling(label) == _spelling(wanted)):
        if columns := [column for column, label in enumerate(known) if same(label) is True]:
            return columns[0]
    raise InputError(f"target_class: the model has no class {wanted!r}. {suggest(wanted, known)}")


def _spelling(label: object) -> str:
    return str(label).removesuffix(".0")


def ask(model: Model, texts: Sequence[str], settings: Settings) -> Answers:
    """Score each text once. The first batch goes ahead, so that a faulty model stops a long run at its start."""
    first, rest = texts[: model.batch_size], texts[model.batch_size :]
    parts = []
    for part in filter(None, (first, rest)):
        try:
            parts.append(_read(model.predictions(part), model, settings))
        except ModelError as error:
            if error.row is not None:
                error.args = (f"{error} That row is the text {reprlib.repr(part[error.row])}.",)
            raise
    if not parts:
        return Answers(settings.target_class, np.empty(0), np.empty(0), [])
    if parts[0].target != parts[-1].target:
        raise ModelError("The model's classes changed between batches.")
    probabilities = np.concatenate([part.probabilities for part in parts])
    decisions = np.concatenate([part.decisions for part in parts])
    return Answers(parts[0].target, probabilities, decisions, [*parts[0].notes, *model.notes])


def _read(predictions: Predictions, model: Model, settings: Settings) -> Answers:
    if not predictions.has_probabilities:
        return _read_labels(predictions.labels, model, settings)
    probabilities, classes = predictions.probabilities, predictions.classes
    column = _target_column(classes, settings.target_class)
    of_target = probabilities[:, column]
    decisions = predictions.labels if settings.threshold is None else of_target >= settings.threshold
    return Answers(classes[column], of_target, decisions, [])


def _read_labels(labels: Labels, model: Model, settings: Settings) -> Answers:
    """Take a label for a probability of 1."""
    seen = as_labels(dict.fromkeys(labels))
    classes = model.classes
    if classes is None and set(seen) <= {0, 1}:
        classes = as_labels((0, 1))
    if classes is None:
        raise ModelError(
            f"The model returned {reprlib.repr(seen.tolist())}: not probabilities, nor the labels 0 and 1. "
            "If these are logits, apply a softmax or sigmoid. If they are labels, list them in a classes_ attribute."
        )
    if settings.threshold is not None:
        raise InputError("threshold needs probabilities, but the model gives labels only.")
    target = classes[_target_column(classes, settings.target_class)]
    note = f"The model gives labels only, so P is 1 where it predicts {target!r} and 0 elsewhere."
    return Answers(target, np.array([label == target for label in labels], dtype=np.float64), labels, [note])
