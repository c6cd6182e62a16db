"""Base classes of the built-in distances, which validate arguments and list the pairs to compute."""

from abc import abstractmethod
from typing import Any

import numpy as np

from cfcore import Floats, InputError
from cfcore.toolkit import Alignment
from cfcore_series.contracts import Distance
from cfcore_series.inputs.arrays import as_series
from cfcore_series.inputs.containers import unpack
from cfcore_series.series import Indices, SeriesSet


class SeriesDistance(Distance):
    """A symmetric distance. Its methods also take lists, NaN padding and series without a channel axis."""

    symmetric = True

    def __init_subclass__(cls) -> None:
        """Give a subclass that overrides `between` or `pairwise` the generic methods, as the fast ones bypass those."""
        if "pairwise" in vars(cls) and "pairwise_within" not in vars(cls):
            cls.pairwise_within = Distance.pairwise_within  # type: ignore[method-assign]
        if "between" in vars(cls):
            for name in {"paired", "pairwise", "pairwise_within", "symmetric"} - vars(cls).keys():
                setattr(cls, name, getattr(Distance, name))

    @abstractmethod
    def _indexed(self, A: SeriesSet, i: Indices, B: SeriesSet, j: Indices) -> Floats:
        """Return the distance from ``A[i[n]]`` to ``B[j[n]]`` for each n."""

    def between(self, a: Any, b: Any) -> float:
        return float(SeriesDistance.paired(self, [a], [b])[0])

    def paired(self, A: Any, B: Any) -> Floats:
        rows, listed = Alignment(), isinstance(A, list | tuple) or isinstance(B, list | tuple)
        A, B = unpack(A, "A", "channels_first"), unpack(B, "B", "channels_first")
        rows.order("A", A.rows, A.mixed)
        order = rows.order("B", rows.completed(B.rows) if listed and B.rows else B.rows, B.mixed)
        A, B = self._read(A, B)
        if len(A) != len(B):
            raise InputError(f"A has {len(A)} series but B has {len(B)}.")
        return self._indexed(A, np.arange(len(A)), B, np.array(order or range(len(B))))

    def pairwise(self, A: Any, B: Any = None) -> Floats:
        if B is not None:
            A, B = self._read(A, B)
            i, j = np.arange(len(A)).repeat(len(B)), np.tile(np.arange(len(B)), len(A))
            return self._indexed(A, i, B, j).reshape(len(A), len(B))
        A = as_series(A, "A")
        # Masks are several times as fast as `triu_indices` and indexing by them, which counts with short series.
        rows, above = np.arange(len(A)), ~np.tri(len(A), dtype=bool)
        i, j = rows.repeat(rows[::-1]), np.broadcast_to(rows, above.shape)[above]
        matrix = np.zeros(above.shape)
        matrix[above] = matrix.T[above] = self._indexed(A, i, A, j)
        return matrix

    @staticmethod
    def _read(A: Any, B: Any) -> tuple[SeriesSet, SeriesSet]:
        A = as_series(A, "A")
        return A, as_series(B, "B", like=A, like_name="A")


class PairByPairDistance(SeriesDistance):
    """A distance that another library computes, one pair at a time."""

    @abstractmethod
    def _between(self, a: Floats, b: Floats) -> float:
        """Return the distance between two ``(C, T)`` arrays that differ."""

    def _indexed(self, A: SeriesSet, i: Indices, B: SeriesSet, j: Indices) -> Floats:
        these, those = A.trimmed(), B.trimmed()
        pairs = ((these[row], those[column]) for row, column in zip(i, j, strict=True))
        # Metrics treat a distance of zero apart, so it must not come out as rounding noise.
        return np.array([0.0 if np.array_equal(a, b) else self._between(a, b) for a, b in pairs])
