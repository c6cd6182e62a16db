"""Exact nearest neighbours under any distance, holding one tile of the matrix at a time."""

import itertools

import numpy as np

from cfcore.contracts import Distance, Floats
from cfcore.progress import progress
from cfcore_series.distance_memo import matrix
from cfcore_series.series import SeriesSet

TILE = 512


class Neighbours:
    """The k nearest so far of each row, nearest first. Of two equally near, the lower index wins."""

    def __init__(self, rows: int, k: int) -> None:
        self.indices = np.full((rows, k), -1, dtype=np.intp)
        self.distances = np.full((rows, k), np.inf)

    def offer(self, first_row: int, first_column: int, tile: Floats) -> None:
        part = slice(first_row, first_row + len(tile))
        indices, distances = self.indices[part], self.distances[part]
        count, k = distances.shape
        limit = distances[:, -1]
        if tile.shape[1] > k and np.isinf(limit).any():
            limit = np.minimum(limit, np.partition(tile, k - 1, axis=1)[:, k - 1])
        rows, columns = np.nonzero(tile <= limit[:, np.newaxis])
        owners = np.concatenate([np.arange(count).repeat(k), rows])
        all_indices = np.concatenate([indices.ravel(), columns + first_column])
        all_distances = np.concatenate([distances.ravel(), tile[rows, columns]])
        order = np.lexsort((all_indices, all_distances, owners))
        best = order[np.searchsorted(owners[order], np.arange(count))[:, np.newaxis] + np.arange(k)]
        indices[:], distances[:] = all_indices[best], all_distances[best]


def nearest(distance: Distance, A: SeriesSet, B: SeriesSet | None = None, *, k: int) -> Neighbours:
    """Find each series' `k` nearest in `B`, or among the others in `A`. There must be that many."""
    others = A if B is None else B
    mirror = B is None and distance.symmetric
    corners = itertools.product(range(0, len(A), TILE), range(0, len(others), TILE))
    tiles = [(row, column) for row, column in corners if not (mirror and column < row)]
    found = Neighbours(len(A), k)
    with progress("nearest series", len(tiles)) as advance:
        for row, column in tiles:
            if B is None and row == column:
                tile = matrix(distance, A[row : row + TILE])
                np.fill_diagonal(tile, np.inf)
            else:
                tile = matrix(distance, A[row : row + TILE], others[column : column + TILE])
                if mirror:
                    found.offer(column, row, tile.T)
            found.offer(row, column, tile)
            advance(1)
    return found
