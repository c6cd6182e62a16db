"""Prepare a detector's training series by dropping duplicates, and compute leave-one-out quantiles."""

import numpy as np

from cfcore import Floats, InputError
from cfcore_series.outlier_validation.near_duplicates import near_duplicates
from cfcore_series.series import Indices, SeriesSet


def require_two(user: str, distinct: SeriesSet) -> None:
    if len(distinct) < 2:
        raise InputError(f"{user} needs at least 2 distinct training series, but has {len(distinct)}.")


def deduplicated(user: str, given: SeriesSet, near: bool) -> tuple[SeriesSet, Indices, list[str]]:
    """Drop duplicates and, if `near`, near-duplicates. Return the rest, each given series' row in it, and notes."""
    train, rows = given.unique()
    notes = dropped_note(len(given) - len(train), given, "duplicates")
    # Whatever is found, two series must remain.
    if near and 2 <= (kept := (found := near_duplicates(train)).kept).sum() < len(train):
        notes += dropped_note(int((~kept).sum()), given, "near-duplicates of others")
        train, rows = train[kept], (np.cumsum(kept) - 1)[found.representatives[rows]]
    require_two(user, train)
    return train, rows, notes


def dropped_note(count: int, given: SeriesSet, what: str) -> list[str]:
    return [f"{count} of {len(given)} training series are {what}, and were dropped."] if count else []


def quantiles_without(values: Floats, level: float, without: Indices) -> Floats:
    """Return, for each position in `without`, the quantile of the other values."""
    order = np.argsort(values)
    ranks, position = np.argsort(order)[without], level * (len(values) - 2)
    low, high = (values[order[at + (at >= ranks)]] for at in (int(np.floor(position)), int(np.ceil(position))))
    return np.asarray(low + (high - low) * (position % 1))
