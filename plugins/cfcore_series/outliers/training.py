"""What detectors ask of their training series, and what they learn from them."""

import numpy as np

from cfcore.contracts import Floats
from cfcore.errors import InputError
from cfcore_series.series import Indices, SeriesSet


def require_two(user: str, distinct: SeriesSet) -> None:
    if len(distinct) < 2:
        raise InputError(f"{user} needs at least 2 distinct training series, but has {len(distinct)}.")


def duplicate_notes(given: SeriesSet, kept: SeriesSet) -> list[str]:
    dropped = len(given) - len(kept)
    return [f"{dropped} of {len(given)} training series are duplicates, and were dropped."] if dropped else []


def quantiles_without(values: Floats, level: float, without: Indices) -> Floats:
    """Return, for each position in `without`, the quantile of the other values."""
    order = np.argsort(values)
    ranks, position = np.argsort(order)[without], level * (len(values) - 2)
    low, high = (values[order[at + (at >= ranks)]] for at in (int(np.floor(position)), int(np.ceil(position))))
    return np.asarray(low + (high - low) * (position % 1))
