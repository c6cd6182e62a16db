"""Check what a model returned, and tell labels from probabilities."""

from collections.abc import Hashable
from numbers import Integral, Number, Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from cfcore.errors import ModelError
from cfcore.labels import Labels, as_array, as_labels, is_missing
from cfcore.stats import Floats
from cfcore.wording import describe_error

Kind = Literal["labels", "probabilities"]

_SUM_TOLERANCE = 0.02  # Half-precision and rounded outputs miss 1 by up to this.
_ROUNDING = 1e-6


def as_rows(output: Any, count: int, classes: Labels | None) -> NDArray[Any]:
    """Return one call's output as `count` single values or `count` rows of several."""
    try:
        rows = as_labels(output) if _lists_labels(output, classes) else _as_array(output)
    except Exception as error:
        raise ModelError(f"The model's output is not an array: {describe_error(error)}") from error
    if rows.ndim not in (1, 2) or len(rows) != count or not rows.size:
        raise ModelError(
            f"The model was given {count} rows but returned a {type(output).__name__} of shape {rows.shape}. "
            "It must return a label, a probability or a row of probabilities for each."
        )
    return rows[:, 0] if rows.shape[1:] == (1,) else rows


def _as_array(output: Any) -> NDArray[Any]:
    array = as_array(output)
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array  # Keras and JAX add that type.


def _lists_labels(output: Any, classes: Labels | None) -> bool:
    """Say whether `output` is a list that numpy would mangle: of tuples, or of mixed types."""
    if not isinstance(output, list | tuple):
        return False
    known = set() if classes is None else set(classes)
    return any(
        item in known or not all(isinstance(part, Real) for part in item)
        if isinstance(item, tuple)
        else isinstance(item, str | bytes)
        for item in output
    )


def kind_of(rows: NDArray[Any], classes: Labels | None) -> Kind | None:
    """Say what an output holds; None if it is all 0.0 and 1.0 and could be either."""
    if rows.ndim == 2:
        return "probabilities"
    if rows.dtype.kind != "f" and not (rows.dtype.hasobject and _holds_fractions(rows)):
        return "labels"
    values = rows.astype(np.float64)
    if classes is not None:
        if not set(values.tolist()) <= set(classes):
            return "probabilities"
        if len(classes) != 2 or any(map(_is_float, classes)) or (np.abs(values - 0.5) > 0.5).any():
            return "labels"
    if np.isin(values, (0, 1)).all():
        return None
    return "labels" if np.isfinite(values).all() and (values == np.round(values)).all() else "probabilities"


def _holds_fractions(items: NDArray[Any]) -> bool:
    """Say whether all are numbers, and some of a type that has fractions, such as float or Decimal."""
    return all(isinstance(item, Number) for item in items) and not all(isinstance(item, Integral) for item in items)


def _is_float(value: object) -> bool:
    return isinstance(value, float | np.floating)


def read_labels(rows: NDArray[Any], classes: Labels | None) -> Labels:
    labels = as_labels(rows)
    known = None if classes is None else set(classes)
    for row, label in enumerate(labels):
        if not isinstance(label, Hashable):
            raise ModelError(f"The model returned a {type(label).__name__} for row {row}, not a label.", row)
        if is_missing(label):
            raise ModelError(f"The model returned NaN or None as the label of row {row}.", row)
        if known is not None and label not in known:
            raise ModelError(
                f"The model returned the label {label!r} for row {row}, which is not in its classes_.", row
            )
    return labels


def read_probabilities(rows: NDArray[Any], classes: Labels | None) -> Floats:
    """Validate probabilities, and return a column for each class. A single probability is that of the second of two."""
    try:
        values = rows.astype(np.float64).reshape(len(rows), -1)
    except (TypeError, ValueError) as error:
        raise ModelError(f"The model returned {rows[0]!r} where probabilities were due.") from error
    remedy = (
        'Logits and decision scores are not probabilities: declare Model(model, output="logits"), or "margins", '
        '"multi_label" or "score". It can also compare a regressor\'s numbers with a threshold.'
    )
    _refuse(~np.isfinite(values).all(axis=1), values, "A probability cannot be NaN or infinite.")
    _refuse((np.abs(values - 0.5) > 0.5 + _ROUNDING).any(axis=1), values, f"That is outside 0 to 1. {remedy}")
    if rows.ndim == 1:
        values = np.hstack([1 - values, values])
    _refuse(np.abs(values.sum(axis=1) - 1) > _SUM_TOLERANCE, values, f"That doesn't sum to 1. {remedy}")
    if classes is not None and len(classes) != values.shape[1]:
        raise ModelError(f"The model has {len(classes)} classes but gave {values.shape[1]} probabilities a row.")
    return values


def _refuse(faulty: NDArray[np.bool_] | np.bool_, values: Floats, why: str) -> None:
    if faulty.any():
        row = int(faulty.argmax())
        shown = ", ".join(f"{value:.4g}" for value in values[row, :8])
        raise ModelError(f"The model returned [{shown}] for row {row}. {why}", row)
