"""Class labels, which may be any hashable, and matching them to a model's classes."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cfcore.cells import cell_id
from cfcore.errors import InputError
from cfcore.wording import suggest

#: Python values in an object array, so that numpy never turns 1 into "1" or a tuple into an axis.
Labels: TypeAlias = NDArray[np.object_]


def as_array(data: Any) -> NDArray[Any]:
    """Like ``np.asarray``, but also for torch tensors that need gradients, lie on a GPU or hold bfloat16."""
    if hasattr(data, "detach"):
        data = data.detach().cpu()
        return np.asarray(data.float() if data.is_floating_point() and data.element_size() < 4 else data)
    try:
        return np.asarray(data)
    except (TypeError, RuntimeError):
        if not isinstance(data, list | tuple):
            raise
        return np.asarray([as_array(item) for item in data])


def to_python(data: Any) -> Any:
    """Return any library's array as nested lists of Python values, and its scalar as one. Leave other things alone."""
    if data is None or type(data) in (str, int, float, bool):
        return data
    # A library's own method keeps integers beside a missing value, where numpy would make floats of them.
    for method in ("tolist", "to_list", "to_pylist", "as_py"):
        if hasattr(type(data), method) and not hasattr(data, "columns"):
            return getattr(data, method)()
    return np.asarray(data).tolist() if hasattr(type(data), "__array__") else data


def as_labels(values: Iterable[Any]) -> Labels:
    """Return a 1-D array with one label for each item."""
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "biufUS":
        return values.astype(object)
    return np.fromiter(map(to_python, to_python(values)), object)


def is_missing(label: object) -> bool:
    """Say whether a label is None, NaN, NaT or pandas' NA."""
    label = to_python(label)
    try:
        return label is None or not label == label  # noqa: SIM201
    except TypeError:  # NA has no truth value.
        return True


def label_meaning(label: object) -> object:
    """Return what the spellings of a label share: 1, 1.0, "1" and "True" all give 1."""
    if not isinstance(label, str | int | float | np.generic):
        return label
    return {"true": 1, "false": 0}.get(str(label).lower(), cell_id(str(label)))


def match_class(label: Any, classes: Iterable[Any]) -> Any:
    """Return the class that equals `label`, else the only one with the same `label_meaning`, else None."""
    known, label = list(classes), to_python(label)
    if equal := [each for each in known if (each == label) is True]:
        return equal[0]
    alike = {each: None for each in known if (label_meaning(each) == label_meaning(label)) is True}
    return next(iter(alike)) if len(alike) == 1 else None


def require_class(label: Any, classes: Iterable[Any], option: str) -> Any:
    """Return the class that `match_class` finds, or raise an `InputError` about the parameter `option`."""
    if (found := match_class(label, known := list(classes))) is None:
        raise InputError(f"{option}: the model has no class {label!r}. {suggest(label, known)}")
    return found
