"""Within a run, never ask a distance for the same pair again."""

import pickle
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from cfcore import Floats
from cfcore_series.contracts import Distance
from cfcore_series.measuring import some, whole
from cfcore_series.series import Indices, SeriesSet

#: How many distinct series a run remembers per distance (38 MB). Memory must not grow with the square of
#: the data, so pairs among further ones are computed whenever they are needed.
CAPACITY = 2048


class _Table:
    """The known distances between series, which are told apart by content."""

    def __init__(self) -> None:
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
        for place in ((a, b), (b, a))[: 1 + symmetric]:
            self.values[place], self.known[place] = values, True


class _Memo:
    def __init__(self) -> None:
        self._by_identity: dict[int, tuple[Distance, _Table]] = {}  # Holding a distance keeps its id its own.
        self._by_state: dict[Hashable, _Table] = {}

    def table(self, distance: Distance) -> _Table:
        """Return the table that `distance` shares with every equal one."""
        if id(distance) not in self._by_identity:
            try:
                state: Hashable = pickle.dumps(distance)
            except Exception:  # One that cannot be pickled is equal only to itself.
                state = id(distance)
            if state not in self._by_state:
                self._by_state[state] = _Table()
            self._by_identity[id(distance)] = distance, self._by_state[state]
        return self._by_identity[id(distance)][1]


# A context variable, because a detector's fit(X) has no argument to pass the memo in.
_memo: ContextVar[_Memo | None] = ContextVar("cfcore_distance_memo", default=None)


@contextmanager
def shared_distances() -> Iterator[None]:
    """Remember the distances computed inside, across metrics and detectors."""
    token = _memo.set(_Memo())
    try:
        yield
    finally:
        _memo.reset(token)


def _look_up(distance: Distance, A: SeriesSet, B: SeriesSet) -> tuple[_Table, Indices, Indices] | None:
    memo = _memo.get()
    table = memo and memo.table(distance)
    ids = table and table.ids(A, B)
    return (table, *ids) if table and ids else None


def matrix(distance: Distance, A: SeriesSet, B: SeriesSet | None = None) -> Floats:
    """Return the distances from each series of `A` to each of `B`, or of `A`."""
    others = A if B is None else B
    found = _look_up(distance, A, others)
    if found:
        table, a, b = found
        # A whole matrix is so much faster than scattered pairs that a few known cells aren't worth keeping.
        if table.known[np.ix_(a, b)].mean() > 0.1:
            rows, columns = np.indices((len(A), len(others))).reshape(2, -1)
            return picked(distance, A, rows, others, columns).reshape(len(A), len(others))
    values = whole(distance, A, B)
    if found:
        table.store(a[:, np.newaxis], b[np.newaxis], values, distance.symmetric)
    return values


def picked(distance: Distance, A: SeriesSet, i: Indices, B: SeriesSet, j: Indices) -> Floats:
    """Return the distance from ``A[i[n]]`` to ``B[j[n]]`` for each n."""
    found = _look_up(distance, A, B)
    if not found:
        return some(distance, A, i, B, j)
    table, a, b = found[0], found[1][i], found[2][j]
    low, high = (np.minimum(a, b), np.maximum(a, b)) if distance.symmetric else (a, b)
    unknown = np.flatnonzero(~table.known[a, b])
    new = unknown[np.unique((low * CAPACITY + high)[unknown], return_index=True)[1]]
    table.store(a[new], b[new], some(distance, A, i[new], B, j[new]), distance.symmetric)
    return table.values[a, b]
