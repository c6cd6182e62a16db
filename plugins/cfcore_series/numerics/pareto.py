"""Pareto dominance and fronts, among points whose coordinates are costs: lower is better."""

import numpy as np

from cfcore import Floats
from cfcore_series.series import Indices, Mask


def dominance(costs: Floats) -> Mask:
    """Return whether the point of each row is nowhere worse than that of each column, and somewhere better."""
    no_worse = (costs[:, np.newaxis] <= costs).all(axis=-1)
    return np.asarray(no_worse & ~no_worse.T)


def fronts(costs: Floats) -> Indices:
    """Number each point's front: 0 if none dominates it, 1 if only those do, and so on."""
    beats = dominance(costs)
    numbers, left = np.zeros(len(costs), dtype=np.intp), np.ones(len(costs), dtype=bool)
    while (left := left & beats[left].any(axis=0)).any():
        numbers += left
    return numbers
