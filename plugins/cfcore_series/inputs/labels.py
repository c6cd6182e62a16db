"""Validate inputs that hold a label or a number for each series, and match labels to a model's classes."""

from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any

import numpy as np

from cfcore import Floats, InputError
from cfcore.toolkit import (
    Alignment,
    Labels,
    as_labels,
    is_missing,
    located,
    match_class,
    plain_column,
    require_comparable,
    suggest,
    to_python,
)
from cfcore_series.inputs.arrays import to_floats
from cfcore_series.series import Mask


def _entries(data: Any, name: str) -> list[Any]:
    with located(name):
        data = to_python(plain_column(data))
    if isinstance(data, str | bytes | Mapping | Set) or not isinstance(data, Iterable):
        raise InputError(f"{name} must be a sequence with an entry per series, not a {type(data).__name__}.")
    return [to_python(entry) for entry in data]


def read_label_grid(data: Any, name: str, needed: Mask, of: str) -> Labels:
    """Return labels in the ``(M, K)`` shape of `needed`. One may be missing only where that is False."""
    count, size = needed.shape
    rows = _entries(data, name)
    if len(rows) != count:
        raise InputError(f"{name} has {len(rows)} labels but {of} has {count} rows.")
    grid = np.full(needed.shape, None, dtype=object)
    for row, entry in enumerate(rows):
        several = isinstance(entry, list) or (size > 1 and isinstance(entry, tuple))
        labels = as_labels(entry if several else [entry])
        if len(labels) != size and needed[row].any():
            raise InputError(f"{name} row {row} has {len(labels)} labels, but must have {size}.")
        for slot in np.flatnonzero(needed[row]):
            if not isinstance(labels[slot], Hashable) or is_missing(labels[slot]):
                raise InputError(f"{name} row {row} has {labels[slot]!r}, which is not a label.")
            grid[row, slot] = labels[slot]
    return grid


def read_labels(data: Any, name: str, count: int, of: str = "X") -> Labels:
    return read_label_grid(data, name, np.ones((count, 1), dtype=bool), of)[:, 0]


def read_target(target: Any, count: int, classes: Labels | None, rows: Alignment) -> Labels:
    """Return a target for each query, from one label or a sequence of them."""
    given, target = target, to_python(target)
    if isinstance(target, tuple):  # Which may be either.
        single = len(target) != count or (classes is not None and target in classes.tolist())
    else:
        single = isinstance(target, str | bytes | frozenset) or not isinstance(target, Iterable)
    return read_labels([[target]] * count if single else rows.aligned("target", given), "target", count)


def read_numbers(data: Any, name: str) -> Floats:
    numbers = to_floats(_entries(data, name), name)
    if numbers is None or numbers.shape[1:] not in ((), (1,)):
        raise InputError(f"{name} must hold a single number per row.")
    numbers = numbers.ravel()
    for row in np.flatnonzero(~np.isfinite(numbers))[:1]:
        raise InputError(f"{name} row {row} is {numbers[row]}, but must be a finite number.")
    return numbers


def require_known(classes: Labels, **inputs: Labels | None) -> None:
    """Refuse a label that equals none of a model's `classes`."""
    known = {*classes, None}
    for name, labels in inputs.items():
        if labels is not None:
            require_comparable(name, labels, "the model", classes)
            for label in (label for label in labels.flat if label not in known):
                raise InputError(f"{name} {label!r} is not a class of the model. {suggest(label, classes)}")


def spelt_alike(labels: Labels, known: Iterable[Any]) -> Labels:
    """Return `labels` with each, such as "1" or 1.0, spelt as the one among `known` that means the same, if any."""
    classes = list(dict.fromkeys(known))
    matches = {label: match_class(label, classes) for label in set(labels.flat)}
    respelt = [label if matches[label] in (None, label) else matches[label] for label in labels.flat]
    return as_labels(respelt).reshape(labels.shape)
