"""The matrix profile distance."""

from typing import Annotated

import numpy as np
from pydantic import Field

from cfcore import Floats, component
from cfcore.toolkit import Integer, Number
from cfcore_series.distances.base import PairByPairDistance
from cfcore_series.kernels import quiet_stumpy
from cfcore_series.numerics.time_axis import window_length


@component
class MPdist(PairByPairDistance):
    """The matrix profile distance (Gharghabi et al. 2018), computed by stumpy; the mean over channels.

    Each window of either series has a distance to its nearest in the other. This is a low quantile of
    those, so it is small when the two share some windows, wherever they lie.

    window: steps in a window. None gives max(4, T // 10) for the shorter series.
    percentage: the quantile's rank, as a share of the two lengths together.
    normalize: whether windows are z-normalised.
    """

    window: Annotated[Integer, Field(ge=3)] | None = None
    percentage: Annotated[Number, Field(ge=0, le=1)] = 0.05
    normalize: bool = True

    def _between(self, a: Floats, b: Floats) -> float:
        window = window_length("mpdist", self.window, min(a.shape[1], b.shape[1]))
        return float(np.mean([self._in_channel(x, y, window) for x, y in zip(a, b, strict=True)]))

    def _in_channel(self, x: Floats, y: Floats, window: int) -> float:
        # stumpy's thresholds for a constant window and for a distance of zero are absolute.
        scale = float(np.concatenate([x, y]).std()) or 1.0
        with quiet_stumpy() as stumpy:
            distance = stumpy.mpdist(x / scale, y / scale, window, percentage=self.percentage, normalize=self.normalize)
        return float(distance) * (1 if self.normalize else scale)
