"""Matrix profiles of series against a training set."""

from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cfcore import Floats
from cfcore.toolkit import progress
from cfcore_series.kernels import quiet_stumpy, require_numba
from cfcore_series.numerics.parallel import batches, thread_map
from cfcore_series.numerics.time_axis import padded
from cfcore_series.series import Indices, SeriesSet

Backend = Literal["native", "stumpy"]

_SERIES_AT_ONCE = 64
_CELLS_AT_ONCE = 2**20


class Profiler:
    """Gives each window of a series its distance to the nearest training window of the same channel."""

    def __init__(self, train: SeriesSet, window: int, normalize: bool, backend: Backend) -> None:
        self.train, self.window, self.normalize, self.backend = train, window, normalize, backend
        # Each channel's series end to end. No window can match across the infinity that follows each.
        spaced = padded(train.values, train.values.shape[-1] + 1)
        self._reference = np.nan_to_num(spaced, nan=np.inf).transpose(1, 0, 2)

    def profiles(self, series: SeriesSet | None = None, without: Indices | None = None) -> list[Floats]:
        """Return a ``(C, windows)`` profile per series, against the training series but its row of `without`.

        By default, that of each training series without itself.
        """
        if series is None:
            series, without = self.train, np.arange(len(self.train))
        trimmed = series.trimmed()

        def profile(row: int) -> Floats:
            reference = self._reference if without is None else np.delete(self._reference, without[row], axis=1)
            channels = zip(trimmed[row], reference, strict=True)
            return np.array([self._profile(values, others.ravel()) for values, others in channels])

        # stumpy and matrix products run threads of their own.
        own_threads = self.backend == "stumpy" or self.normalize
        profiles: list[Floats] = []
        with progress("matrix profiles", len(trimmed)) as advance:
            for part in batches(len(trimmed), _SERIES_AT_ONCE):
                rows = range(len(trimmed))[part]
                profiles += map(profile, rows) if own_threads else thread_map(profile, rows)
                advance(len(rows))
        return profiles

    def _profile(self, values: Floats, reference: Floats) -> Floats:
        if self.backend == "stumpy":
            return _stumpy_profile(values, reference, self.window, self.normalize)
        if self.normalize:
            return _normalised_profile(values, reference, self.window)
        require_numba()
        from cfcore_series.kernels.matrix_profile import euclidean_profile

        return euclidean_profile(values, reference, self.window)


def z_normalised(rows: Floats) -> Floats:
    """Give each row mean 0 and standard deviation 1. A constant row becomes zeros."""
    varies = np.ptp(rows, axis=1, keepdims=True) > 0
    centred = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(centred / np.where(varies, centred.std(axis=1, keepdims=True), np.inf))


def _normalised_profile(values: Floats, reference: Floats, window: int) -> Floats:
    from sklearn.metrics.pairwise import euclidean_distances

    own = z_normalised(sliding_window_view(values, window))
    others = sliding_window_view(reference, window)
    profile = np.full(len(own), np.inf)
    for part in batches(len(others), _CELLS_AT_ONCE // len(values)):
        if len(block := others[part][np.isfinite(others[part]).all(axis=1)]):
            profile = np.minimum(profile, euclidean_distances(own, z_normalised(block), squared=True).min(axis=1))
    # The root would make much of the rounding error between equal windows.
    return np.sqrt(np.where(profile > 1e-13 * window, profile, 0))


def _stumpy_profile(values: Floats, reference: Floats, window: int, normalize: bool) -> Floats:
    # stumpy's thresholds for a constant window and for a distance of zero are absolute.
    finite = reference[np.isfinite(reference)]
    centre = np.median(finite)
    scale = (finite - centre).std() or np.abs(values - centre).max() or 1.0
    values, reference = (values - centre) / scale, (reference - centre) / scale
    with quiet_stumpy() as stumpy:
        profile = stumpy.stump(values, window, reference, ignore_trivial=False, normalize=normalize)
    return np.asarray(profile[:, 0].astype(np.float64) * (1 if normalize else scale))
