"""The soft-DTW divergence."""

from typing import Annotated

import numpy as np
from pydantic import Field

from cfcore import Floats, component
from cfcore.toolkit import Number
from cfcore_series.distances.base import SeriesDistance
from cfcore_series.kernels import require_numba
from cfcore_series.series import Indices, SeriesSet


@component
class SoftDTW(SeriesDistance):
    """The soft-DTW divergence (Blondel, Mensch and Vert 2021), a smooth form of DTW, computed by tslearn.

    It is sdtw(a, b) - (sdtw(a, a) + sdtw(b, b)) / 2, floored at 0, where sdtw is DTW with a soft minimum over the
    paths. sdtw alone would be negative for similar series. Channels are warped together, and the value is on the scale
    of squared differences.

    gamma: the smoothing of the minimum. Towards 0, the value approaches the square of dependent DTW.
    """

    gamma: Annotated[Number, Field(gt=0, allow_inf_nan=False)] = 1.0

    def _indexed(self, A: SeriesSet, i: Indices, B: SeriesSet, j: Indices) -> Floats:
        these, those = A.trimmed(), B.trimmed()
        own_a, own_b = (np.array([self._soft(one, one) for one in side]) for side in (these, those))
        cross = np.array([self._soft(these[row], those[column]) for row, column in zip(i, j, strict=True)])
        return np.asarray(np.maximum(cross - (own_a[i] + own_b[j]) / 2, 0))

    def _soft(self, a: Floats, b: Floats) -> float:
        require_numba()
        from scipy.spatial.distance import cdist
        from tslearn.metrics import SoftDTW as Recurrence

        # Unless it is told the backend, tslearn prints each array to find it.
        # tslearn's own costs expand the square, which loses small differences between large values.
        return float(Recurrence(cdist(a.T, b.T, "sqeuclidean"), gamma=self.gamma, be="numpy").compute())
