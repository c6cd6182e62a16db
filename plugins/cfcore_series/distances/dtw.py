from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from cfcore.contracts import Floats
from cfcore.parameters import Integer, component
from cfcore_series.distances.base import SeriesDistance
from cfcore_series.kernels import collector_paused
from cfcore_series.series import Indices, SeriesSet


@component
class DTW(SeriesDistance):
    """Dynamic time warping (Sakoe and Chiba 1978).

    The square root of the least summed squared difference along a warping path.

    window: the largest shift in steps, widened by any difference in length. None allows any.
    channels: "independent" is the mean of the channels' own distances; "dependent" warps them together.
    """

    window: Annotated[Integer, Field(ge=0)] | None = None
    channels: Literal["independent", "dependent"] = "independent"

    @collector_paused()
    def _indexed(self, A: SeriesSet, i: Indices, B: SeriesSet, j: Indices) -> Floats:
        from cfcore_series.kernels.dtw import least_costs

        longest = max(A.values.shape[-1], B.values.shape[-1])
        window = self.window if self.window is not None and self.window < longest else None
        if self.channels == "dependent" or A.channels == 1:
            return np.sqrt(least_costs(A, i, B, j, window))
        costs = least_costs(*_by_channel(A, i), *_by_channel(B, j), window)
        return np.asarray(np.sqrt(costs).reshape(len(i), A.channels).mean(axis=1))


def _by_channel(series: SeriesSet, rows: Indices) -> tuple[SeriesSet, Indices]:
    """Make each channel a series of its own, and each row the rows of its channels."""
    _, channels, steps = series.values.shape
    split = SeriesSet(series.values.reshape(-1, 1, steps), series.lengths.repeat(channels))
    return split, (rows[:, np.newaxis] * channels + np.arange(channels)).ravel()
