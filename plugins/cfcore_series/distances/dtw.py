"""The dynamic time warping distance."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from cfcore import Floats, component
from cfcore.toolkit import Integer
from cfcore_series.distances.base import SeriesDistance
from cfcore_series.kernels import require_numba
from cfcore_series.series import Indices, SeriesSet

#: In a narrower band of steps, pruning costs more than it saves.
PRUNED_BAND = 50


@component
class DTW(SeriesDistance):
    """Dynamic time warping (Sakoe and Chiba 1978), which compares series whose features are shifted in time.

    A warping path matches each step of either series with one or more steps of the other, in order. The distance is the
    square root of the least summed squared difference along any such path. Lengths may differ.

    window: the largest shift in steps, widened by any difference in length. None allows any shift.
    channels: "independent" warps each channel apart and takes the mean distance; "dependent" warps them together.
    """

    window: Annotated[Integer, Field(ge=0)] | None = None
    channels: Literal["independent", "dependent"] = "independent"

    def pairwise_within(self, A: Any, B: Any, limits: Floats) -> Floats:
        A, B = self._read(A, B)
        band = min(B.values.shape[-1], np.inf if self.window is None else 2 * self.window + 1)
        # One channel may hold all of a mean, so the limit of each would be too loose to save anything.
        if band < PRUNED_BAND or self._parts(A) > 1:
            return self.pairwise(A.batch(), B.batch())
        i, j = np.arange(len(A)).repeat(len(B)), np.tile(_alike_together(B), len(A))
        matrix = np.empty((len(A), len(B)))
        matrix[i, j] = self._indexed(A, i, B, j, limits[i, j])
        return matrix

    def _parts(self, series: SeriesSet) -> int:
        """Return how many warping paths one pair of series needs."""
        return 1 if self.channels == "dependent" else series.channels

    def _indexed(self, A: SeriesSet, i: Indices, B: SeriesSet, j: Indices, limits: Floats | None = None) -> Floats:
        require_numba()
        from cfcore_series.kernels.dtw import least_costs

        longest = max(A.values.shape[-1], B.values.shape[-1])
        window = self.window if self.window is not None and self.window < longest else None
        if (parts := self._parts(A)) == 1:
            # The margin covers rounding in the root.
            squares = None if limits is None else np.square(limits * (1 + 1e-9))
            return np.sqrt(least_costs(A, i, B, j, window, squares))
        costs = least_costs(*_by_channel(A, i), *_by_channel(B, j), window)
        return np.asarray(np.sqrt(costs).reshape(len(i), parts).mean(axis=1))


def _alike_together(series: SeriesSet) -> Indices:
    """Order series so that similar ones are adjacent, since the kernel prunes only what eight pairs all allow."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(series) < 2:
        return np.arange(len(series))
    sketches = np.nan_to_num(series.values[:, :, :: 1 + series.values[0].size // 64]).reshape(len(series), -1)
    return np.asarray(leaves_list(linkage(sketches, "ward")), dtype=np.intp)


def _by_channel(series: SeriesSet, rows: Indices) -> tuple[SeriesSet, Indices]:
    """Make each channel a series of its own, and each row the rows of its channels."""
    _, channels, steps = series.values.shape
    split = SeriesSet(series.values.reshape(-1, 1, steps), series.lengths.repeat(channels))
    return split, (rows[:, np.newaxis] * channels + np.arange(channels)).ravel()
