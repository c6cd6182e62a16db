"""DTW barycentre averaging (DBA; Petitjean, Ketterlin and Gançarski 2011), in linear time for long series."""

import math
from typing import NamedTuple

import numpy as np

from cfcore import Floats
from cfcore_series.kernels import require_numba
from cfcore_series.series import Indices

#: The most iterations, with exact paths and with approximate ones.
_ITERATIONS, _APPROXIMATE_ITERATIONS = 30, 12
#: The least fall in cost that is worth another iteration: in units of the series' variance, as tslearn's is for
#: standardised series; and, with approximate paths, as a share of the cost.
_TOLERANCE, _APPROXIMATE_TOLERANCE = 1e-5, 3e-3
#: Multiscale alignment shortens series by this factor at a time, until they have no more than `_COARSEST` steps.
_FACTOR, _COARSEST = 4, 256
#: How many steps a path may stray from the one that it refines.
_RADIUS = 8


class _Path(NamedTuple):
    rows: Indices
    columns: Indices
    cost: float


def barycentre(series: Floats, weights: Floats, *, exact: bool) -> Floats:
    """Return the weighted barycentre of ``(n, C, T)`` series, starting from their weighted mean.

    Each iteration aligns the barycentre with every series, and moves each of its steps to the weighted mean of those
    that it matches (Schultz and Jain 2018). `exact` alignments take quadratic time and memory. Otherwise the first is
    multiscale, as in FastDTW (Salvador and Chan 2007), and each later one stays near the last, so the cost still falls.
    """
    members = np.ascontiguousarray(series.swapaxes(1, 2))
    centre, steps = np.average(members, axis=0, weights=weights), members.shape[1]
    tolerance, previous = _TOLERANCE * series.var(axis=-1).mean(), math.inf
    paths: list[_Path] = []
    for _ in range(_ITERATIONS if exact else _APPROXIMATE_ITERATIONS):
        if paths and not exact:
            paths = [_align(centre, member, near) for member, near in zip(members, paths, strict=True)]
        else:
            paths = [(_align if exact else _align_multiscale)(centre, member) for member in members]
        sums, counts = np.zeros(centre.shape), np.zeros(steps)
        for member, weight, path in zip(members, weights, paths, strict=True):
            counts += weight * np.bincount(path.rows)
            for channel, values in enumerate(member.T):
                sums[:, channel] += weight * np.bincount(path.rows, values[path.columns])
        centre = sums / counts[:, np.newaxis]
        cost = np.dot([path.cost for path in paths], weights) / weights.sum()
        if previous - cost <= (tolerance if exact else _APPROXIMATE_TOLERANCE * cost):
            break
        previous = cost
    return np.asarray(centre.T)


def _align_multiscale(a: Floats, b: Floats) -> _Path:
    if len(a) <= _COARSEST:
        return _align(a, b)
    starts = np.arange(0, len(a), _FACTOR)
    sizes = np.diff(starts, append=len(a))[:, np.newaxis]
    coarse = _align_multiscale(np.add.reduceat(a, starts) / sizes, np.add.reduceat(b, starts) / sizes)
    # Averaging hides fast oscillations, and the coarse path may then be worse than none.
    diagonal = _Path(starts // _FACTOR, starts // _FACTOR, math.inf)
    return min((_align(a, b, near, _FACTOR) for near in (diagonal, coarse)), key=lambda path: path.cost)


def _align(a: Floats, b: Floats, near: _Path | None = None, factor: int = 1) -> _Path:
    """Align ``(T, C)`` series, if need be within `_RADIUS` of a path whose steps are `factor` times as long."""
    steps = np.arange(len(a))
    if near is None:
        first, stop = np.zeros_like(steps), np.full_like(steps, len(b))
    else:
        lengths = np.bincount(near.rows)
        ends = lengths.cumsum()
        earlier, later = np.maximum(steps - _RADIUS, 0) // factor, np.minimum(steps + _RADIUS, len(a) - 1) // factor
        first = np.maximum(near.columns[ends - lengths][earlier] * factor - _RADIUS, 0)
        stop = np.minimum((near.columns[ends - 1][later] + 1) * factor + _RADIUS, len(b))
    require_numba()
    from cfcore_series.kernels.warping_path import warping_path

    return _Path(*warping_path(a, b, first, stop))
