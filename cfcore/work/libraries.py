"""Objects of other libraries whose pickles say too much or too little."""

import functools
import sys
from types import FunctionType
from typing import Any

import numpy as np

from cfcore.provenance import content_hash

#: The type of a function behind ``functools.cache``, which pickles as its name alone.
CACHED: Any = type(functools.cache(len))
#: An address that scikit-learn's vectorisers keep, and how long its searches and aeon's estimators took to fit.
_INCIDENTAL = frozenset(
    {"_stop_words_id", "refit_time_", "fit_time_", "fit_time_millis_", "constituent_build_times_"}
    | {f"{statistic}_{step}_time" for statistic in ("mean", "std") for step in ("fit", "score")}
)


def essence(value: Any) -> object | None:
    """Return `value` less what differs between two copies of one model, or None if there is nothing to leave out."""
    kind = type(value)
    if kind is dict and not _INCIDENTAL.isdisjoint(value):
        return [{key: item for key, item in value.items() if key not in _INCIDENTAL}]
    if kind is np.ndarray and value.dtype.names:  # The padding between fields, as in a tree's nodes, is noise.
        return content_hash([value[name] for name in value.dtype.names])
    if kind.__module__.startswith("numba.") and hasattr(value, "py_func"):  # Its pickle has a random id.
        return [value.py_func]
    if kind.__module__.startswith("torch") and hasattr(kind, "detach"):  # A tensor is pickled under its address.
        raw = value.detach().cpu().contiguous().flatten().view(sys.modules["torch"].uint8)
        return content_hash([str(value.dtype), list(value.shape), raw.numpy()])
    if hasattr(kind, "get_weights") and any(base.__module__.startswith("keras.") for base in kind.__mro__):
        settings = {name: each for name, each in vars(value).items() if name[0] != "_" and _is_setting(each)}
        parts = list(getattr(value, "layers", ()))
        return [kind, value.get_config(), settings, parts, content_hash(value.get_weights())]  # Its pickle is dated.
    return None


def _is_setting(value: object) -> bool:
    """A Keras config has only the name of a user's function, such as an activation."""
    if isinstance(value, FunctionType):
        return not value.__globals__.get("__name__", "").startswith("keras.")
    return np.isscalar(value)
