"""Cache distances within a run, so that metrics and detectors compute each pair only once."""

import pickle
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from cfcore import Floats
from cfcore_series.contracts import Distance
from cfcore_series.pairwise.tiles import compute_matrix, compute_paired
from cfcore_series.series import Indices, SeriesSet

#: How many distinct series a run remembers per distance (38 MB). Memory must not grow with the square of
#: the data, so pairs among further ones are computed whenever they are needed.
CAPACITY = 2048


class _Table:
    """The cached values of one distance, for series that are identified by their content."""

    def __init__(self) -> None:
        #: The distances that use it. While they are held here, no other object can take their ids.
        self.owners: list[Distance] = []
        self._ids: dict[bytes, int] = {}
        self.values = np.zeros((CAPACITY, CAPACITY))
        self.known = np.zeros((CAPACITY, CAPACITY), dtype=bool)

    def ids(self, A: SeriesSet, B: SeriesSet) -> tuple[Indices, Indices] | None:
        """Return the series' places in the table, or None if they don't fit."""
        if max(len(A), len(B)) > CAPACITY:
            return None
        digests = A.digests() + B.digests()
        if len(self._ids) + len(set(digests) - self._ids.keys()) > CAPACITY:
            return None
        ids = np.array([self._ids.setdefault(digest, len(self._ids)) for digest in digests], dtype=np.intp)
        return ids[: len(A)], ids[len(A) :]

    def store(self, a: Indices, b: Indices, values: Floats, symmetric: bool) -> None:
        # The mirror image is transposed, so that it too is written row by row.
        for place, cells in (((a, b), values), ((b.T, a.T), values.T))[: 1 + symmetric]:
            self.values[place], self.known[place] = cells, True


# A context variable, because a detector's fit(X) has no argument to pass the memo in.
# A table is listed under its distance's id, and under its pickle, so that equal distances share one.
_memo: ContextVar[dict[Hashable, _Table] | None] = ContextVar("cfcore_distance_memo", default=None)


@contextmanager
def shared_distances() -> Iterator[None]:
    """Remember the distances computed inside, across metrics and detectors."""
    token = _memo.set({})
    try:
        yield
    finally:
        _memo.reset(token)


def _look_up(distance: Distance, A: SeriesSet, B: SeriesSet) -> tuple[_Table, Indices, Indices] | None:
    """Return the distance's table and the series' places in it, or None if there is no cache or no room."""
    if (memo := _memo.get()) is None:
        return None
    if id(distance) not in memo:
        try:
            state: Hashable = pickle.dumps(distance)
        except Exception:  # One that cannot be pickled is equal only to itself.
            state = id(distance)
        memo[id(distance)] = memo[state] = memo.get(state) or _Table()
        memo[state].owners.append(distance)
    table = memo[id(distance)]
    return (table, *ids) if (ids := table.ids(A, B)) else None


def distance_matrix(distance: Distance, A: SeriesSet, B: SeriesSet | None = None) -> Floats:
    """Return the distances from each series of `A` to each of `B`, or of `A`."""
    others = A if B is None else B
    found = _look_up(distance, A, others)
    if found:
        table, a, b = found
        # A whole matrix is so much faster than scattered pairs that a few known cells aren't worth keeping.
        if table.known[np.ix_(a, b)].mean() > 0.1:
            rows, columns = np.indices((len(A), len(others))).reshape(2, -1)
            return paired_distances(distance, A, rows, others, columns).reshape(len(A), len(others))
    values = compute_matrix(distance, A, B)
    if found:
        table.store(a[:, np.newaxis], b[np.newaxis], values, distance.symmetric)
    return values


def paired_distances(distance: Distance, A: SeriesSet, i: Indices, B: SeriesSet, j: Indices) -> Floats:
    """Return the distance from ``A[i[n]]`` to ``B[j[n]]`` for each n."""
    found = _look_up(distance, A, B)
    if not found:
        return compute_paired(distance, A, i, B, j)
    table, a, b = found[0], found[1][i], found[2][j]
    low, high = (np.minimum(a, b), np.maximum(a, b)) if distance.symmetric else (a, b)
    unknown = np.flatnonzero(~table.known[a, b])
    new = unknown[np.unique((low * CAPACITY + high)[unknown], return_index=True)[1]]
    table.store(a[new], b[new], compute_paired(distance, A, i[new], B, j[new]), distance.symmetric)
    return table.values[a, b]
