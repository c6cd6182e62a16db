"""Validate the true labels, the predictions and the groups of a fairness check."""

import math
import reprlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from cfcore import InputError
from cfcore.toolkit import (
    Alignment,
    as_labels,
    composed,
    frame_table,
    is_missing,
    located,
    match_class,
    suggest,
    to_python,
)
from cfcore_text.checks.answers import PredictedLabels
from cfcore_text.checks.true_labels import match_true_labels, quoted
from cfcore_text.inputs.corpus import items_of

#: Names a cell in a message, given its column and its row.
Place = Callable[[str, int], str]


def in_list(column: str, row: int) -> str:
    return f"row {row} of {column}"


def read_column(name: str, given: object, place: Place = in_list) -> list[Any]:
    """Return single values, none of them missing or blank."""
    values: list[Any] = as_labels(items_of(name, given)).tolist()
    if all(issubclass(kind, str | int | float) for kind in set(map(type, values))) and not any(
        map(_is_blank, set(values))
    ):
        return values
    for row, value in enumerate(values):
        if not isinstance(value, Hashable):
            raise InputError(f"{place(name, row)} is {reprlib.repr(value)}, not one value.")
        if _is_blank(value):
            raise InputError(f"{place(name, row)} is missing. Give it a value, or leave the row out.")
    return values


def _is_blank(value: object) -> bool:
    return is_missing(value) or (isinstance(value, str) and not value.strip())


def read_groups(given: Any, alignment: Alignment) -> dict[str, list[Any]]:
    """Read one column, or several: as a mapping, a data frame, a Dataset or rows with a value for each attribute."""
    with located("groups"):
        table = None if hasattr(given, "iloc") else frame_table(given)
    if table is not None:
        columns = dict(alignment.aligned("groups", table).columns)
    elif isinstance(given, Mapping):
        columns = {str(name): alignment.aligned(f"groups[{name!r}]", given[name]) for name in given}
    elif hasattr(given := alignment.aligned("groups", given), "columns"):
        columns = {str(name): given[name] for name in given.columns}
    elif getattr(given, "ndim", 1) == 2:
        columns = {f"group_{at}": column for at, column in enumerate(given.T)}
    else:
        own_name = getattr(given, "name", None) or getattr(given, "column_name", None)
        rows = list(map(to_python, items_of("groups", given)))
        if not (rows and all(isinstance(row, tuple | list) and len(row) == len(rows[0]) for row in rows)):
            return {own_name if isinstance(own_name, str) and own_name else "group": read_column("groups", rows)}
        columns = {f"group_{at}": column for at, column in enumerate(zip(*rows, strict=True))}
    if not columns:
        raise InputError("groups has no columns.")
    return {name: read_column(name, column) for name, column in columns.items()}


def read_scores(given: object, place: Place = in_list) -> list[float]:
    scores = read_column("y_score", given, place)
    for row, score in enumerate(scores):
        if not isinstance(score, float | Real) or not math.isfinite(score):
            raise InputError(f"{place('y_score', row)} is {reprlib.repr(score)}, not a finite number.")
    return list(map(float, scores))


def positive_class(wanted: Any, labels: Sequence[Any]) -> Any:
    """Return the label that `wanted` means. By default only 1 is positive, as a wrong guess would swap the rates."""
    if wanted is None:
        binary = (0, 1), (-1, 1), (False, True)
        if not any(all(match_class(label, pair) is not None for label in labels) for pair in binary):
            raise InputError(f"pos_label must say which label is the positive one: {quoted(labels, 10)}.")
        return next((found for one in (1, True) if (found := match_class(one, labels)) is not None), 1)
    if (found := match_class(wanted, labels)) is None:
        raise InputError(f"pos_label: no row has the label {wanted!r}. {suggest(wanted, labels)}")
    return found


class Outcomes:
    """For each row: its groups, whether it is positive, whether it was selected, and whether rightly."""

    def __init__(
        self,
        truth: Sequence[Any],
        decisions: PredictedLabels,
        groups: Mapping[str, Sequence[Any]],
        scores: Sequence[float] | None,
        pos_label: Any,
    ) -> None:
        if not truth:
            raise InputError("y_true is empty.")
        columns: list[tuple[str, Any]] = [("y_pred", decisions.labels), *groups.items(), ("y_score", scores)]
        for name, column in columns:
            if column is not None and len(column) != len(truth):
                raise InputError(f"y_true has {len(truth):,} rows, but {name} has {len(column):,}.")
        for name, labels in (("y_true", truth), ("y_pred", decisions.labels)):
            if fraction := next((each for each in labels if isinstance(each, float) and not each.is_integer()), None):
                raise InputError(f"{name} holds {fraction}, but must hold labels. Probabilities go in y_score.")
        self.predictions = decisions.labels
        self.truth, self.notes = match_true_labels(truth, decisions)
        declared = () if decisions.classes is None else decisions.classes
        self.labels = list(dict.fromkeys([*self.truth, *self.predictions, *declared]))
        self.pos_label = positive_class(pos_label, self.labels)
        groups = {name: [composed(g) if isinstance(g, str) else g for g in own] for name, own in groups.items()}
        # Bands and dates keep their own order, but a result holds them as text.
        self.groups = {name: list(map(_storable, column)) for name, column in groups.items()}
        self.order = {name: list(map(_storable, _in_order(column))) for name, column in groups.items()}
        self.positive = self.truth == as_labels([self.pos_label])
        self.selected = self.predictions == as_labels([self.pos_label])
        self.right = self.truth == self.predictions
        self.scores = None if scores is None else np.array(scores, dtype=np.float64)


def _storable(value: object) -> object:
    return value if isinstance(value, int | float) else str(value)


def _in_order(column: Sequence[Any]) -> list[Any]:
    try:
        return sorted(dict.fromkeys(column))
    except TypeError:
        return sorted(dict.fromkeys(column), key=str)
