"""Objects of other libraries whose pickles say too much or too little."""

import functools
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
    if kind.__module__.startswith("torch") and hasattr(kind, "detach"):  # A tensor is pickled under its address.
        return content_hash(value.detach().cpu().double().numpy())
    if hasattr(kind, "get_weights") and any(base.__module__.startswith("keras.") for base in kind.__mro__):
        settings = {name: each for name, each in vars(value).items() if name[0] != "_" and np.isscalar(each)}
        parts = list(getattr(value, "layers", ()))
        return [kind, value.get_config(), settings, parts, content_hash(value.get_weights())]  # Its pickle is dated.
    return None
