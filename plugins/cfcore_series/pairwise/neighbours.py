"""Exact nearest neighbours under any distance, holding one tile of the matrix at a time."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cfcore import Call, Floats, spread
from cfcore.toolkit import progress, same_arrays
from cfcore_series.contracts import Distance
from cfcore_series.pairwise.cache import distance_matrix
from cfcore_series.pairwise.tiles import compute_matrix, compute_within, tile_corners
from cfcore_series.series import Indices, SeriesSet

TILE = 512
#: A search of more tiles than this prunes, and sends whole tiles to workers. A smaller one gains more from the cache
#: of distances, which only this process has.
_SMALL = 4


class Neighbours:
    """The k nearest so far of each row, nearest first. Of two equally near, the lower index wins."""

    def __init__(self, rows: int, k: int) -> None:
        self.indices = np.full((rows, k), -1, dtype=np.intp)
        self.distances = np.full((rows, k), np.inf)

    def limits(self, start: int) -> Floats:
        """Return the distance past which no series can be a neighbour, for each row of a tile."""
        return self.distances[start : start + TILE, -1].copy()

    def merge(self, new_rows: Indices, new_indices: Indices, new_distances: Floats) -> None:
        """Add candidates, each a row, a possible neighbour and their distance, and keep the k nearest of each row."""
        rows, k = np.unique(new_rows), self.indices.shape[1]
        owners = np.concatenate([rows.repeat(k), new_rows])
        indices = np.concatenate([self.indices[rows].ravel(), new_indices])
        distances = np.concatenate([self.distances[rows].ravel(), new_distances])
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
    tiles = sorted(tile_corners(len(A), len(A if B is None else B), TILE, mirror), key=lambda at: abs(at[0] - at[1]))
    search, found = _Search(distance, A, B, k, TILE, large=len(tiles) > _SMALL), Neighbours(len(A), k)

    def call(row: int, column: int) -> Call[list[NDArray[Any]]]:
        limits = found.limits(row), found.limits(column) if mirror and row != column else None
        return Call(_search_tile, search, ((row, column),), (limits,), kept=True, agree=_agree)

    with progress("nearest series", len(tiles)) as advance:
        calls = itertools.starmap(call, tiles)
        for _, candidates in spread(calls) if search.large else enumerate(each() for each in calls):
            found.merge(*candidates)
            advance(1)
    return found


def _search_tile(search: _Search, corner: tuple[int, int], limits: tuple[Floats, Floats | None]) -> list[NDArray[Any]]:
    """Return one tile's candidate neighbours for its rows and, if they have limits too, for its columns."""
    (row, column), (of_rows, of_columns) = corner, limits
    these = search.A[row : row + search.size]
    those = (search.A if search.B is None else search.B)[column : column + search.size]
    distance, measure = search.distance, compute_matrix if search.large else distance_matrix
    if search.B is None and row == column:
        tile = measure(distance, these)
        np.fill_diagonal(tile, np.inf)
    elif search.large and type(distance).pairwise_within is not Distance.pairwise_within:
        other = np.zeros(len(those)) if of_columns is None else of_columns
        tile = compute_within(distance, these, those, np.maximum.outer(of_rows, other))
    else:
        tile = measure(distance, these, those)
    candidates = [_candidates(tile, of_rows, search.k, row, column)]
    if of_columns is not None:
        candidates.append(_candidates(tile.T, of_columns, search.k, column, row))
    return [np.concatenate(part) for part in zip(*candidates, strict=True)]


def _agree(stored: list[NDArray[Any]], fresh: list[NDArray[Any]]) -> bool:
    """Say whether a checkpoint agrees with a fresh tile, on the pairs in both. Their limits may have differed."""
    pairs = (rows * 2**32 + columns for rows, columns, _ in (stored, fresh))
    _, here, there = np.intersect1d(*pairs, return_indices=True)
    return same_arrays([stored[2][here]], [fresh[2][there]])


def _candidates(tile: Floats, limits: Floats, k: int, row: int, column: int) -> tuple[Indices, Indices, Floats]:
    """Return the row, column and distance of each cell of a tile that may be among its row's `k` nearest."""
    if tile.shape[1] > k and np.isinf(limits).any():
        limits = np.minimum(limits, np.partition(tile, k - 1, axis=1)[:, k - 1])
    rows, columns = np.nonzero(tile <= limits[:, np.newaxis])
    return rows + row, columns + column, tile[rows, columns]
