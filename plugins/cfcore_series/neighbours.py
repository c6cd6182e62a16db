"""Exact nearest neighbours under any distance, holding one tile of the matrix at a time."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cfcore import Call, Floats, spread
from cfcore.toolkit import progress, same_arrays
from cfcore_series.contracts import Distance
from cfcore_series.distance_memo import matrix
from cfcore_series.measuring import corners, whole, within
from cfcore_series.series import Indices, SeriesSet

TILE = 512
#: A search of more tiles is large: it prunes, and a worker takes a whole tile. A smaller one gains more from sharing
#: its distances with other metrics, which only this process can do.
_SMALL = 4


class Offers(NamedTuple):
    """Candidates for rows' neighbours."""

    rows: Indices
    columns: Indices
    distances: Floats


class Neighbours:
    """The k nearest so far of each row, nearest first. Of two equally near, the lower index wins."""

    def __init__(self, rows: int, k: int) -> None:
        self.indices = np.full((rows, k), -1, dtype=np.intp)
        self.distances = np.full((rows, k), np.inf)

    def limits(self, start: int) -> Floats:
        """Return the distance past which no series can be a neighbour, for each row of a tile."""
        return self.distances[start : start + TILE, -1].copy()

    def take(self, offers: Offers) -> None:
        rows, k = np.unique(offers.rows), self.indices.shape[1]
        owners = np.concatenate([rows.repeat(k), offers.rows])
        indices = np.concatenate([self.indices[rows].ravel(), offers.columns])
        distances = np.concatenate([self.distances[rows].ravel(), offers.distances])
        order = np.lexsort((indices, distances, owners))
        best = order[np.searchsorted(owners[order], rows)[:, np.newaxis] + np.arange(k)]
        self.indices[rows], self.distances[rows] = indices[best], distances[best]


class _Search(NamedTuple):
    distance: Distance
    A: SeriesSet
    B: SeriesSet | None
    k: int
    size: int
    large: bool


def nearest(distance: Distance, A: SeriesSet, B: SeriesSet | None = None, *, k: int) -> Neighbours:
    """Find each series' `k` nearest in `B`, or among the others in `A`. There must be that many."""
    mirror = B is None and distance.symmetric
    # The diagonal goes first, so that every row soon has a limit.
    tiles = sorted(corners(len(A), len(A if B is None else B), TILE, mirror), key=lambda at: abs(at[0] - at[1]))
    search, found = _Search(distance, A, B, k, TILE, large=len(tiles) > _SMALL), Neighbours(len(A), k)

    def call(row: int, column: int) -> Call[list[NDArray[Any]]]:
        limits = found.limits(row), found.limits(column) if mirror and row != column else None
        return Call(_offers, search, ((row, column),), (limits,), kept=True, agree=_agree)

    with progress("nearest series", len(tiles)) as advance:
        calls = itertools.starmap(call, tiles)
        for _, offers in spread(calls) if search.large else enumerate(each() for each in calls):
            found.take(Offers(*offers))
            advance(1)
    return found


def _offers(search: _Search, corner: tuple[int, int], limits: tuple[Floats, Floats | None]) -> list[NDArray[Any]]:
    """Return the `Offers` of one tile, to its rows and, if they have limits too, to its columns."""
    (row, column), (of_rows, of_columns) = corner, limits
    these = search.A[row : row + search.size]
    those = (search.A if search.B is None else search.B)[column : column + search.size]
    distance, measure = search.distance, whole if search.large else matrix
    if search.B is None and row == column:
        tile = measure(distance, these)
        np.fill_diagonal(tile, np.inf)
    elif search.large and type(distance).pairwise_within is not Distance.pairwise_within:
        other = np.zeros(len(those)) if of_columns is None else of_columns
        tile = within(distance, these, those, np.maximum.outer(of_rows, other))
    else:
        tile = measure(distance, these, those)
    offers = [_best(tile, of_rows, search.k, row, column)]
    if of_columns is not None:
        offers.append(_best(tile.T, of_columns, search.k, column, row))
    return [np.concatenate(part) for part in zip(*offers, strict=True)]


def _agree(stored: list[NDArray[Any]], fresh: list[NDArray[Any]]) -> bool:
    """Other limits let other pairs through, so only those in both can be compared."""
    pairs = (rows * 2**32 + columns for rows, columns, _ in (stored, fresh))
    _, here, there = np.intersect1d(*pairs, return_indices=True)
    return same_arrays([stored[2][here]], [fresh[2][there]])


def _best(tile: Floats, limits: Floats, k: int, row: int, column: int) -> Offers:
    if tile.shape[1] > k and np.isinf(limits).any():
        limits = np.minimum(limits, np.partition(tile, k - 1, axis=1)[:, k - 1])
    rows, columns = np.nonzero(tile <= limits[:, np.newaxis])
    return Offers(rows + row, columns + column, tile[rows, columns])
