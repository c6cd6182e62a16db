"""Read logits, margins, scores and multi-label outputs: as rows of numbers, as labels and as gradients."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore import Declared, Floats, InputError, ModelError, ModelInterface
from cfcore.toolkit import Labels, Output, as_labels, read_probabilities, require_class

#: The label of an input whose answer fits none of a language model's choices.
NO_CHOICE = "<no choice>"

_MULTI_LABEL = ("multi_label", "multi_label_logits")
_ABOVE_HALF = float(np.nextafter(0.5, 1))
#: Stands for a probability of 0 in log-odds. It is small, but its reciprocal fits a float32.
_TINY = 1e-37


def with_outputs_read(interface: ModelInterface, declared: Declared) -> ModelInterface:
    """Return the interface with the `reading` of its output, and with `output` as the scale that is read."""
    output, classes, threshold = interface.output, interface.classes, declared.threshold
    if threshold is not None and output not in ("score", *_MULTI_LABEL):
        raise InputError('threshold goes with output="score" or "multi_label". A bias audit has one for any model.')
    if declared.target_class is not None and output not in _MULTI_LABEL:
        raise InputError("target_class picks one label of a multi-label model, but this model is not one.")
    if interface.decision_function:
        return dataclasses.replace(interface, reading=_Margins(classes, None))
    if output is None:
        return interface
    reading = _READINGS[output](classes, threshold)
    if threshold is not None:
        interface.notes.add(f"The model's labels are decided at the threshold {threshold:.15g}.")
    if declared.target_class is not None:
        assert isinstance(reading, _MultiLabel)
        reading = _OneLabel(as_labels([0, 1]), threshold, reading, reading.column(declared.target_class))
        note = f"Of the model's labels, only {declared.target_class!r} is tested: class 1 has it, and class 0 does not."
        interface.notes.add(note)
    return dataclasses.replace(
        interface, predict_proba=None, classes=reading.classes, output=reading.scale, reading=reading
    )


def _numbers(answers: NDArray[Any], *, allow_nan: bool = False) -> Floats:
    try:
        if answers.dtype.kind in "US" or isinstance(answers.flat[0], str):
            raise TypeError
        numbers = answers.astype(np.float64).reshape(len(answers), -1)
    except (TypeError, ValueError) as error:
        raise ModelError(f"The model returned {answers[:1].tolist()[0]!r} where numbers were due.") from error
    _require(~np.isnan(numbers) | allow_nan, numbers, "That is no number.")
    return numbers


def _require(valid: NDArray[np.bool_], numbers: Floats, why: str) -> None:
    for row, column in np.argwhere(~valid)[:1].tolist():
        raise ModelError(f"The model returned {numbers[row, column]:.4g} for row {row}. {why}", row)


def _sigmoid(logits: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -logits)))


def _one_hot(columns: NDArray[Any], width: int) -> NDArray[np.bool_]:
    return np.asarray(np.arange(width) == columns[:, np.newaxis])


@dataclasses.dataclass(frozen=True)
class _Reading:
    """One kind of output. This one is probabilities of exclusive classes, or one of the second of two."""

    classes: Labels | None
    threshold: float | None

    @property
    def scale(self) -> Output:
        return "probabilities"

    def rows(self, answers: NDArray[Any]) -> Floats:
        return self._rows(_numbers(answers))

    def slope(self, answers: NDArray[Any], columns: NDArray[Any]) -> tuple[Floats, Floats]:
        width = self._rows(numbers := _numbers(answers)).shape[1]
        if columns.dtype.kind not in "iu" or columns.min() < 0 or columns.max() >= width:
            raise InputError(f"labels: the model's classes are the numbers of its columns, from 0 to {width - 1}.")
        return self._slope(numbers, columns)

    def _rows(self, numbers: Floats) -> Floats:
        return read_probabilities(numbers[:, 0] if numbers.shape[1] == 1 else numbers, self.classes)

    def labels(self, rows: Floats) -> Labels:
        return self._named(rows.argmax(axis=1))

    def _slope(self, numbers: Floats, columns: NDArray[Any]) -> tuple[Floats, Floats]:
        rows = self._rows(numbers)
        own = _one_hot(columns, rows.shape[1])
        p, q = (np.maximum(np.sum(rows * part, axis=1, keepdims=True), _TINY) for part in (own, ~own))
        weights = np.where(own, 1 / p, -1 / q)
        return np.log(p / q)[:, 0], np.diff(weights) if numbers.shape[1] == 1 else weights

    def _named(self, columns: NDArray[Any]) -> Labels:
        return as_labels(columns) if self.classes is None else np.asarray(self.classes[columns])

    def _counted(self, rows: Floats) -> Floats:
        if self.classes is not None and len(self.classes) != rows.shape[1]:
            raise ModelError(f"The model has {len(self.classes)} classes, but its outputs are of {rows.shape[1]}.")
        return rows


class _Choices(_Reading):
    """Probabilities of exclusive classes, or a row of NaN where the model chose none."""

    @property
    def scale(self) -> Output:
        return "choices"

    def rows(self, answers: NDArray[Any]) -> Floats:
        numbers = _numbers(answers, allow_nan=True)
        unfit = np.isnan(numbers).all(axis=1, keepdims=True)
        return np.where(unfit, np.nan, self._rows(np.where(unfit, 1 / numbers.shape[1], numbers)))

    def labels(self, rows: Floats) -> Labels:
        return np.where(np.isnan(rows[:, 0]), NO_CHOICE, super().labels(rows))


class _Logits(_Reading):
    """A single logit is that of the second of two classes. Minus infinity is the logarithm of 0, so it is allowed."""

    def _rows(self, numbers: Floats) -> Floats:
        logits = self._logits(numbers)
        return self._counted(np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)))

    def _slope(self, numbers: Floats, columns: NDArray[Any]) -> tuple[Floats, Floats]:
        logits = np.maximum(self._logits(numbers), -1e30)
        own = _one_hot(columns, logits.shape[1])
        others = np.where(own, -np.inf, logits)
        rest = np.logaddexp.reduce(others, axis=1, keepdims=True)
        return logits[own] - rest[:, 0], (own - np.exp(others - rest))[:, -numbers.shape[1] :]

    def _logits(self, numbers: Floats) -> Floats:
        logits = np.hstack([np.zeros_like(numbers), numbers]) if numbers.shape[1] == 1 else numbers
        _require(np.isfinite(top := logits.max(axis=1, keepdims=True)), top, "A logit must be finite.")
        return logits


class _Margins(_Reading):
    """A single margin m is that of the second of two classes, and the first has -m."""

    @property
    def scale(self) -> Output:
        return "margins"

    def _rows(self, numbers: Floats) -> Floats:
        _require(np.isfinite(numbers), numbers, "A margin or a score must be finite.")
        return self._counted(np.hstack([-numbers, numbers]) if numbers.shape[1] == 1 else numbers)

    def _slope(self, numbers: Floats, columns: NDArray[Any]) -> tuple[Floats, Floats]:
        rows = self._rows(numbers)
        weights = (own := _one_hot(columns, rows.shape[1])).astype(np.float64)
        return rows[own], np.diff(weights) if numbers.shape[1] == 1 else weights


class _Score(_Margins):
    def __init__(self, classes: Labels | None, threshold: float | None) -> None:
        if classes is not None and len(classes) != 2:
            raise InputError(f"A score has two classes, below and from its threshold, but there are {len(classes)}.")
        super().__init__(as_labels([0, 1]) if classes is None else classes, threshold)

    @property
    def scale(self) -> Output:
        return "score"

    def _rows(self, numbers: Floats) -> Floats:
        if numbers.shape[1] != 1:
            raise ModelError(f"A score is one number for each input, but the model gave {numbers.shape[1]}.")
        return super()._rows(numbers)

    def labels(self, rows: Floats) -> Labels:
        if self.threshold is None:
            raise ModelError(
                "This needs labels, and a score has none without a threshold. "
                'Give one: Model(model, output="score", threshold=...), or beside output in a config.'
            )
        return self._named((rows[:, 1] >= self.threshold).astype(np.intp))


class _MultiLabel(_Reading):
    """A probability for each label. An input's label is the tuple of those that it is given."""

    def __init__(self, classes: Labels | None, threshold: float | None) -> None:
        if threshold is not None and not 0 < threshold < 1:
            raise InputError(f"threshold is {threshold:g}, but a multi-label model's must be between 0 and 1.")
        super().__init__(classes, threshold)

    @property
    def scale(self) -> Output:
        return "multi_label"

    def _rows(self, numbers: Floats) -> Floats:
        remedy = 'That is no probability. For logits, declare output="multi_label_logits".'
        _require(np.abs(numbers - 0.5) <= 0.5 + 1e-6, numbers, remedy)
        return self._counted(numbers)

    def labels(self, rows: Floats) -> Labels:
        return as_labels(tuple(self._named(np.flatnonzero(row))) for row in rows >= (self.threshold or _ABOVE_HALF))

    def _slope(self, numbers: Floats, columns: NDArray[Any]) -> tuple[Floats, Floats]:
        own = _one_hot(columns, numbers.shape[1])
        p, q = np.maximum([numbers[own], 1 - numbers[own]], _TINY)
        return np.log(p / q), own * (1 / p + 1 / q)[:, np.newaxis]

    def column(self, label: Any) -> int:
        if self.classes is not None:
            return list(self.classes).index(require_class(label, self.classes, "target_class"))
        if type(label) is not int or label < 0:
            raise InputError(f"target_class: the model has no label {label!r}. Name its labels with classes.")
        return label


class _MultiLabelLogits(_MultiLabel):
    def _rows(self, numbers: Floats) -> Floats:
        return self._counted(_sigmoid(numbers))

    def _slope(self, numbers: Floats, columns: NDArray[Any]) -> tuple[Floats, Floats]:
        own = _one_hot(columns, numbers.shape[1])
        return numbers[own], own.astype(np.float64)


@dataclasses.dataclass(frozen=True)
class _OneLabel(_Reading):
    """One column of a multi-label model, as the probability of the second of two classes."""

    whole: _MultiLabel
    column: int

    def _rows(self, numbers: Floats) -> Floats:
        if self.column >= numbers.shape[1]:
            raise ModelError(f"target_class is {self.column}, but the model's labels are 0 to {numbers.shape[1] - 1}.")
        p = self.whole._rows(numbers)[:, self.column]
        return np.column_stack([1 - p, p])

    def labels(self, rows: Floats) -> Labels:
        return self._named((rows[:, 1] >= (self.threshold or _ABOVE_HALF)).astype(np.intp))

    def _slope(self, numbers: Floats, columns: NDArray[Any]) -> tuple[Floats, Floats]:
        values, weights = self.whole._slope(numbers, np.full(len(columns), self.column))
        signs = 2 * columns - 1
        return signs * values, signs[:, np.newaxis] * weights


_READINGS: dict[Output, type[_Reading]] = {
    "probabilities": _Reading,
    "choices": _Choices,
    "logits": _Logits,
    "margins": _Margins,
    "score": _Score,
    "multi_label": _MultiLabel,
    "multi_label_logits": _MultiLabelLogits,
}
