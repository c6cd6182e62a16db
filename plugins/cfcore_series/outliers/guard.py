"""Reject flat, shrunk and white-noise series, which detectors that rest on distances would accept.

Such a series lies near the mean of a noisy class, and so nearer to its members than they are to each other.
"""

from typing import NamedTuple

import numpy as np

from cfcore import Floats
from cfcore_series.numerics.parallel import batches
from cfcore_series.outliers.training_set import quantiles_without
from cfcore_series.series import Indices, Mask, SeriesSet

#: The least amplitude, as a share of that of training series of the same shape. It lies midway, on a logarithmic
#: scale, between a real series and one shrunk to 0.3.
LEAST_AMPLITUDE = 0.55
_SHAPE_NEIGHBOURS = 3
_VARIOGRAM_LAGS = (1, 2, 4, 8, 16, 32)
_AUTOCORRELATION_LAGS = (1, 2, 3, 4)
#: White noise of T steps has a serial dependence over this, divided by the root of T, in under 1% of cases.
_WHITE = 3.0
#: A range below this share of a channel's magnitude is rounding.
_ROUNDING = 1e-12
_CELLS_AT_ONCE = 2**20


class _Features(NamedTuple):
    #: The logarithm of each channel's variogram and variance, centred, so that it ignores scale and offset.
    shape: Floats
    #: The geometric mean of the channels' ranges. Unlike a deviation, a range survives an edit of part of a series.
    amplitude: Floats
    #: The root of the sum of (autocorrelation / lag) squared, averaged over the channels that vary.
    dependence: Floats


class Guard:
    """Two one-sided tests, for too little amplitude and too little serial dependence.

    A series fails if its amplitude is under 0.55 of the median of the 3 training series nearest to it in shape.
    It also fails if its serial dependence is both within that of white noise and under 0.8 of the training
    series' 5th percentile.
    """

    def __init__(self, train: SeriesSet) -> None:
        spread = np.nanmax(train.values, axis=2) - np.nanmin(train.values, axis=2)
        # A channel that is constant in every training series has neither shape nor amplitude.
        self._channels = (spread > _ROUNDING * np.nanmax(np.abs(train.values), axis=2)).any(axis=0)
        self._scale = spread.mean(axis=0)[self._channels, np.newaxis]
        self._lengths = train.lengths
        self._lags = [lag for lag in _VARIOGRAM_LAGS if 3 * lag <= train.lengths.min()]
        self._train = self._features(train) if self._channels.any() else None

    def passes(self, series: SeriesSet | None = None, without: Indices | None = None) -> Mask:
        """Say which series pass. `without` gives, for each, a training row to leave out.

        By default, each training series is tested against the others.
        """
        lengths = self._lengths if series is None else series.lengths
        if (known := self._train) is None:
            return np.ones(len(lengths), dtype=bool)
        own, without = (known, np.arange(len(lengths))) if series is None else (self._features(series), without)
        values = known.dependence
        usual = np.quantile(values, 0.05) if without is None else quantiles_without(values, 0.05, without)
        dependent = own.dependence >= np.minimum(0.8 * usual, _WHITE / np.sqrt(lengths))
        return np.asarray(dependent & (own.amplitude >= LEAST_AMPLITUDE * _amplitudes_like(own.shape, known, without)))

    def _features(self, series: SeriesSet) -> _Features:
        parts = batches(len(series), _CELLS_AT_ONCE // series.values[0].size)
        blocks = (self._block_features(series[part]) for part in parts)
        return _Features(*map(np.concatenate, zip(*blocks, strict=True)))

    def _block_features(self, series: SeriesSet) -> _Features:
        x = series.values[:, self._channels] / self._scale
        low, high = np.fmin.reduce(x, axis=2), np.fmax.reduce(x, axis=2)
        varies = high - low > _ROUNDING * np.maximum(high, -low)
        ranges, padding = (high - low) * varies, np.isnan(x)
        # With zeros for padding, sums of products need no check for NaN.
        x[padding] = 0
        x -= x.sum(axis=2, keepdims=True) / series.lengths[:, np.newaxis, np.newaxis]
        x[padding | ~varies[..., np.newaxis]] = 0

        def mean_product(a: Floats, b: Floats, lag: int = 0) -> Floats:
            return np.asarray(np.einsum("nct,nct->nc", a, b) / np.maximum(series.lengths - lag, 1)[:, np.newaxis])

        def variogram(lag: int) -> Floats:
            steps = x[..., lag:] - x[..., :-lag]
            steps[padding[..., lag:]] = 0
            return mean_product(steps, steps, lag)

        variance = mean_product(x, x)
        powers = np.hstack([2 * variance, *map(variogram, self._lags)])
        # The floors keep one still channel from outweighing all the others.
        typical = powers.mean(axis=1, keepdims=True)
        shape = np.log(powers / np.where(typical > 0, typical, 1) + 1e-4)
        amplitude = np.prod((ranges + 0.01 * ranges.mean(axis=1, keepdims=True)) ** (1 / ranges.shape[1]), axis=1)
        correlations = np.array([mean_product(x[..., lag:], x[..., :-lag], lag) / lag for lag in _AUTOCORRELATION_LAGS])
        correlations /= np.where(variance > 0, variance, 1)
        dependence = np.sqrt((correlations**2).sum(axis=(0, 2)) / np.maximum(varies.sum(axis=1), 1))
        return _Features(shape - shape.mean(axis=1, keepdims=True), amplitude, dependence)


def _amplitudes_like(shapes: Floats, known: _Features, without: Indices | None) -> Floats:
    """Return the median amplitude of the training series that are nearest to each shape."""
    from scipy.spatial.distance import cdist

    count = min(_SHAPE_NEIGHBOURS, len(known.shape) - (without is not None))
    amplitudes, order = np.empty(len(shapes)), np.argsort(known.amplitude)
    for block in batches(len(shapes), _CELLS_AT_ONCE // len(known.shape)):
        distances = cdist(shapes[block], known.shape)
        if without is not None:
            distances[np.arange(len(distances)), without[block]] = np.inf
        # Shapes that differ only by rounding are tied, and the least amplitude wins, in any unit and row order.
        distances, each, nearest = distances[:, order].round(6), np.arange(len(distances)), []
        for _ in range(count):
            nearest.append(distances.argmin(axis=1))
            distances[each, nearest[-1]] = np.inf
        amplitudes[block] = np.median(known.amplitude[order[nearest]], axis=0)
    return amplitudes
