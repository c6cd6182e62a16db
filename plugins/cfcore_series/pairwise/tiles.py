"""Compute distances tile by tile, optionally on an executor, and validate the values."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cfcore import Call, Floats, PluginError, spread
from cfcore.toolkit import attributed_to, full_name
from cfcore_series.contracts import Distance
from cfcore_series.numerics.parallel import batches
from cfcore_series.series import Indices, SeriesSet

_CELLS_AT_ONCE = 2**21


def _tile_size(distance: Distance) -> int:
    """Return the side of the square of pairs in one task. A distance with no `pairwise` is taken to be slow."""
    return 32 if type(distance).pairwise is Distance.pairwise else 256


def tile_corners(rows: int, columns: int, side: int, mirror: bool) -> list[tuple[int, int]]:
    """Return where each square tile of a matrix starts. With `mirror`, those below the diagonal are left out."""
    every = itertools.product(range(0, rows, side), range(0, columns, side))
    return [(row, column) for row, column in every if not (mirror and column < row)]


def compute_matrix(distance: Distance, A: SeriesSet, B: SeriesSet | None = None) -> Floats:
    """Return the distances from each series of `A` to each of `B`, or of `A`."""
    others, side, mirror = A if B is None else B, _tile_size(distance), B is None and distance.symmetric
    parts = [
        (slice(row, row + side), slice(column, column + side))
        for row, column in tile_corners(len(A), len(others), side, mirror)
    ]
    arguments = (
        ("pairwise", A[rows].batch(), *([] if B is None and rows == columns else [others[columns].batch()]))
        for rows, columns in parts
    )
    values = np.empty((len(A), len(others)))
    for number, [part] in spread(Call(_call_distance, distance, each, kept=True) for each in arguments):
        rows, columns = parts[number]
        if mirror:
            values[columns, rows] = part.T
        values[rows, columns] = part
    return values


def compute_within(distance: Distance, A: SeriesSet, B: SeriesSet, limits: Floats) -> Floats:
    """Like `compute_matrix`, but a distance past its limit may be infinity."""
    with attributed_to(distance):
        values = np.array(distance.pairwise_within(A.batch(), B.batch(), limits), dtype=np.float64)
    _checked(np.where(values == np.inf, 0, values), limits.shape, distance)
    return values


def compute_paired(distance: Distance, A: SeriesSet, i: Indices, B: SeriesSet, j: Indices) -> Floats:
    """Return the distance from ``A[i[n]]`` to ``B[j[n]]`` for each n."""
    step = min(_tile_size(distance) ** 2, max(32, _CELLS_AT_ONCE // (A.channels * A.values.shape[-1])))
    parts, values = batches(len(i), step), np.empty(len(i))
    arguments = (("paired", A[i[part]].batch(), B[j[part]].batch()) for part in parts)
    for number, [answer] in spread(Call(_call_distance, distance, each, kept=True) for each in arguments):
        values[parts[number]] = answer
    return values


def _call_distance(distance: Distance, method: str, *batches: Any) -> list[Floats]:
    with attributed_to(distance):
        output = getattr(distance, method)(*batches)
    return [_checked(output, (len(batches[0]), len(batches[-1]))[: 1 + (method == "pairwise")], distance)]


def _checked(output: ArrayLike, shape: tuple[int, ...], distance: Distance) -> Floats:
    values = np.array(output, dtype=np.float64)
    if values.shape != shape:
        raise PluginError(f"The distance {full_name(distance)} returned the shape {values.shape}, not {shape}.")
    for value in values[~(np.isfinite(values) & (values >= 0))][:1]:
        raise PluginError(f"The distance {full_name(distance)} returned {value}; it must be finite and >= 0.")
    return values
