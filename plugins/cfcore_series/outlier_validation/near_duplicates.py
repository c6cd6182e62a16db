"""Find training series that repeat one another: jittered copies, repeated recordings and overlapping windows."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from cfcore import Floats
from cfcore_series.numerics.parallel import batches
from cfcore_series.series import Indices, Mask, SeriesSet

#: One group of copies looks just like a tight class. It takes more groups than data usually have tight classes.
LEAST_GROUPS = 16
#: The groups must hold this share of the series, which chance pairs seldom do.
_LEAST_SHARE = 0.25
#: The nearest series outside a group is at least this many times as far as the farthest inside.
_GAP = 2.0
_LARGEST_GROUP, _SAMPLE = 64, 256
#: Windows that share fewer steps may do so by chance.
_LEAST_OVERLAP = 8
_CELLS_AT_ONCE = 2**21

# A context variable, because a detector's fit(X) has no argument to pass labels in.
_are_classes = ContextVar("cfcore_tight_groups_are_classes", default=False)


class NearDuplicates(NamedTuple):
    #: For each series, the row that stands for it. No two such rows are near-duplicates.
    representatives: Indices
    #: ``(2, pairs)``: the rows of near-duplicates, in both orders.
    links: Indices

    @property
    def kept(self) -> Mask:
        return np.asarray(self.representatives == np.arange(len(self.representatives)))

    def around(self, rows: Indices) -> Indices:
        """Return `rows` and all their near-duplicates."""
        return np.union1d(rows, self.links[1, np.isin(self.links[0], rows)])


@contextmanager
def tight_groups(*, are_classes: bool) -> Iterator[None]:
    """Inside, take no tight group for copies if labels show that they are classes."""
    token = _are_classes.set(are_classes)
    try:
        yield
    finally:
        _are_classes.reset(token)


def sample_rows(train: SeriesSet, limit: int, rng: np.random.Generator) -> Indices:
    """Draw up to `limit` rows. Which series they hold depends neither on the order of `train` nor on its unit."""
    projections = np.nansum(train.values * rng.normal(size=train.values.shape[1:]), axis=(1, 2))
    return rng.permutation(np.argsort(projections))[:limit]


def lies_in_tight_groups(distinct: SeriesSet) -> bool:
    """Say whether nearly all series are in small groups that stand far apart, which may be copies or classes."""
    sample = sample_rows(distinct, _SAMPLE, np.random.default_rng(0))
    distances = _euclidean_neighbours(_cells(distinct), sample, min(_LARGEST_GROUP, len(distinct) // 2))[1]
    return bool(np.mean(_before_gap(distances) > 0) > 1 - _LEAST_SHARE)


def near_duplicates(distinct: SeriesSet) -> NearDuplicates:
    """Link copies and overlapping windows, and choose representatives, whatever the series' order and unit."""
    pairs, radii = find_copies(distinct)
    links = np.hstack([pairs, _overlaps(distinct)])
    if not links.size:
        return NearDuplicates(np.arange(len(distinct)), links)
    links = np.unique(np.hstack([links, links[::-1]]), axis=1)
    starts = np.searchsorted(links[0], np.arange(len(distinct) + 1))
    order = sample_rows(distinct, len(distinct), np.random.default_rng(0))
    representatives = np.full(len(distinct), -1, dtype=np.intp)
    # The most central of a group goes first: of jittered copies, that is the original.
    for row in order[np.argsort(radii[order], kind="stable")]:
        if representatives[row] < 0:
            linked = links[1, starts[row] : starts[row + 1]]
            representatives[np.append(linked[representatives[linked] < 0], row)] = row
    return NearDuplicates(representatives, links)


def find_copies(series: SeriesSet) -> tuple[Indices, Floats]:
    """Return the pairs in small groups that stand far apart, if there are many, and each series' radius."""
    count = len(series)
    none = np.empty((2, 0), dtype=np.intp), np.zeros(count)
    if count < 2 * LEAST_GROUPS or _are_classes.get():
        return none
    cells, k = _cells(series), min(_LARGEST_GROUP, 2 * count // LEAST_GROUPS)
    if count > _SAMPLE:  # A sample spares most large sets the search among all pairs.
        sample = sample_rows(series, _SAMPLE, np.random.default_rng(0))
        if np.mean(_before_gap(_euclidean_neighbours(cells, sample, k)[1]) > 0) < _LEAST_SHARE / 2:
            return none
    indices, distances = _euclidean_neighbours(cells, np.arange(count), k)
    if np.count_nonzero(others := _before_gap(distances)) < _LEAST_SHARE * count:
        return none
    groups = _groups(indices, others)
    sizes = np.bincount(groups)
    grouped = sizes[groups] > 1
    if (sizes > 1).sum() < LEAST_GROUPS or grouped.mean() < _LEAST_SHARE:
        return none
    # Where the originals lie close, there is no gap, or only that around a class. The other groups show what to expect.
    usual = int(np.median(sizes[sizes > 1])) - 1
    radii = distances[:, min(usual, distances.shape[1]) - 1]
    unclear = ~grouped | (others > 2 * usual + 1)
    others[unclear] = np.where(radii[unclear] <= 1.5 * np.median(radii[grouped]), usual, 0)
    groups = _groups(indices, others)
    rows, ranks = np.nonzero(groups[indices] == groups[:, np.newaxis])
    return np.array([rows, indices[rows, ranks]]), (radii / (radii.max() or 1)).round(6)


def _before_gap(distances: Floats) -> Indices:
    """Return how many of each series' neighbours come before the first gap, or 0 if there is none."""
    gaps = distances[:, 1:] > _GAP * distances[:, :-1]
    return np.where(gaps.any(axis=1), gaps.argmax(axis=1) + 1, 0)


def _groups(indices: Indices, others: Indices) -> Indices:
    """Join two series if each is among the other's nearest `others`, and return each series' group."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    rows, ranks = np.nonzero(np.arange(indices.shape[1]) < others[:, np.newaxis])
    claims = csr_array((np.ones(len(rows)), (rows, indices[rows, ranks])), shape=(len(indices),) * 2)
    return np.asarray(connected_components(claims.multiply(claims.T), directed=False)[1], dtype=np.intp)


def _cells(series: SeriesSet) -> Floats:
    """Return a row of centred cells without a unit for each series. Padding counts as the channel's mean."""
    cells = np.nan_to_num(series.values - np.nanmean(series.values, axis=(0, 2), keepdims=True))
    return np.asarray(cells.reshape(len(series), -1) / (np.abs(cells).max() or 1))


def _euclidean_neighbours(cells: Floats, rows: Indices, k: int) -> tuple[Indices, Floats]:
    """Return the `k` nearest others of each of `rows`, nearest first."""
    norms = np.square(cells).sum(axis=1)
    indices, distances = np.empty((len(rows), k), dtype=np.intp), np.empty((len(rows), k))
    for block in batches(len(rows), _CELLS_AT_ONCE // len(cells)):
        these = rows[block]
        squares = norms[these, np.newaxis] + norms - 2 * cells[these] @ cells.T
        squares[np.arange(len(these)), these] = np.inf
        near = np.argpartition(squares, k - 1, axis=1)[:, :k]
        indices[block] = np.take_along_axis(near, np.take_along_axis(squares, near, 1).argsort(axis=1), 1)
        distances[block] = np.take_along_axis(squares, indices[block], 1)
    # Below the floor lies the rounding of the matrix product, in which gaps mean nothing.
    return indices, np.sqrt(np.maximum(distances, 1e-12 * norms.max()))


def _overlaps(series: SeriesSet) -> Indices:
    """Return the pairs in which the first half of one series stands, value for value, later in the other."""
    half, pairs = int(series.lengths.min()) // 2, []
    if half >= _LEAST_OVERLAP:
        values = series.values + 0.0  # That turns -0.0 into 0.0.
        # A sum of bit patterns wraps around and has no rounding, so it is a rolling hash.
        sums = np.pad(values.view(np.uint64).sum(axis=1), ((0, 0), (1, 0))).cumsum(axis=1)
        hashes = sums[:, half:] - sums[:, :-half]
        # Unrelated series share still stretches, such as those of steps and spikes.
        lively = (np.diff(values[..., :half]) != 0).any(axis=1).mean(axis=1) > 0.5
        heads = {int(hashes[row, 0]): row for row in np.flatnonzero(lively)}
        found = np.isin(hashes[:, 1:], np.array(list(heads), dtype=np.uint64))
        for row, offset in np.argwhere(found) + np.array([0, 1]):
            other = heads[int(hashes[row, offset])]
            steps = min(series.lengths[row] - offset, series.lengths[other])
            if other != row and np.array_equal(values[row, :, offset : offset + steps], values[other, :, :steps]):
                pairs.append((row, other))
    return np.array(pairs, dtype=np.intp).reshape(-1, 2).T
