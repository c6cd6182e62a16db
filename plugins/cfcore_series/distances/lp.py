"""The Minkowski and Euclidean distances, which compare series cell by cell."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from cfcore import Floats, InputError, component
from cfcore.toolkit import Number
from cfcore_series.distances.base import SeriesDistance
from cfcore_series.numerics.parallel import batches
from cfcore_series.series import Indices, SeriesSet

_SCIPY_METRICS = {1: "cityblock", 2: "euclidean", np.inf: "chebyshev"}
_CELLS_AT_ONCE = 2**18
_USER = "A distance that compares cell by cell (euclidean, lp; unlike dtw)"


class _Norm(SeriesDistance):
    """The p-norm of the difference between two series."""

    p: float

    def _indexed(self, A: SeriesSet, i: Indices, B: SeriesSet, j: Indices) -> Floats:
        for n in np.flatnonzero(A.lengths[i] != B.lengths[j])[:1]:
            B[j[n : n + 1]].flat(_USER, int(A.lengths[i[n]]))
        steps = min(A.values.shape[-1], B.values.shape[-1])
        distances = np.empty(len(i))
        for part in batches(len(i), _CELLS_AT_ONCE // (A.channels * steps)):
            gaps = np.abs(A.values[i[part], :, :steps] - B.values[j[part], :, :steps])
            distances[part] = self._norm(np.nan_to_num(gaps, copy=False).reshape(len(gaps), -1))
        if np.isinf(distances).any():
            raise InputError(f"With p={self.p:g}, the distance is too large for float64.")
        return distances

    def _norm(self, gaps: Floats) -> Floats:
        if self.p in _SCIPY_METRICS:
            return np.asarray(np.linalg.norm(gaps, self.p, axis=1))
        # Powers of gaps relative to the largest can neither overflow nor all vanish.
        largest = gaps.max(axis=1)
        relative = gaps / np.where(largest > 0, largest, 1)[:, np.newaxis]
        with np.errstate(over="ignore"):
            return np.asarray(largest * np.linalg.norm(relative, self.p, axis=1))

    def pairwise(self, A: Any, B: Any = None) -> Floats:
        if self.p not in _SCIPY_METRICS:
            return super().pairwise(A, B)
        from scipy.spatial.distance import cdist

        A, B = self._read(A, A if B is None else B)
        return np.asarray(cdist(A.flat(_USER), B.flat(_USER, A.lengths[0]), _SCIPY_METRICS[self.p]))


@component
class Lp(_Norm):
    """The Minkowski distance between series of equal length, as scipy's `minkowski` defines it.

    It is (sum of |a - b|^p)^(1/p), where the sum is over all steps and channels.

    p: any positive number. 1 gives the Manhattan distance, 2 the Euclidean one, and inf the largest difference.
    """

    p: Annotated[Number, Field(gt=0)] = 2


@component
class Euclidean(_Norm):
    """The Euclidean distance between series of equal length, as scipy's `euclidean` defines it.

    It is the square root of the summed squared differences, over all steps and channels. It has no parameters.
    """

    p = 2
