"""The detector that applies a one-class SVM to matrix profiles."""

import functools
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from cfcore import Floats, InputError, component
from cfcore.toolkit import Integer, Number
from cfcore_series.contracts import OutlierDetector, SeriesBatch
from cfcore_series.inputs.arrays import as_series
from cfcore_series.numerics.parallel import batches
from cfcore_series.numerics.time_axis import window_length
from cfcore_series.outliers.guard import Guard
from cfcore_series.outliers.matrix_profile import Backend, Profiler, z_normalised
from cfcore_series.outliers.training_set import deduplicated
from cfcore_series.series import Indices, Mask, SeriesSet

_FULL = 'mp_ocsvm with window="full"'
_ROWS_AT_ONCE = 256


@component
class MatrixProfileOCSVM(OutlierDetector):
    """A one-class SVM on the matrix profile (Yeh et al. 2016), which rejects series that hold unfamiliar windows.

    The matrix profile gives each window its Euclidean distance to the nearest training window of its channel. The
    features are each channel's mean and maximum of those distances, minus the training median, over the training
    standard deviation, floored at 0. A series whose features are all 0 is an inlier, and the SVM judges the others.
    Flat, shrunk and white-noise series can lie near a training window throughout, so they are rejected beforehand.

    window: steps in a window. None gives max(4, T // 10) for the shortest series. "full" reproduces tscf-eval, whose
        one feature is a z-normalised series' mean distance to the training series.
    nu: about the share of the training series that the SVM rejects. None gives 0.05, or tscf-eval's 0.5 for "full".
    normalize: whether windows are z-normalised. That hides faults of offset and of enlarged scale.
    backend: what computes the profile: cfcore's "native" kernel, or the library "stumpy".
    """

    window: Annotated[Integer, Field(ge=3)] | Literal["full"] | None = None
    nu: Annotated[Number, Field(gt=0, lt=1)] | None = None
    normalize: bool = False
    backend: Backend = "native"

    def __post_init__(self) -> None:
        if self.window == "full" and self.backend != "native":
            raise InputError('window="full" computes no matrix profile, so it takes no backend.')

    def fit(self, X: SeriesBatch) -> "FittedProfiles | FittedWholeSeries":
        given = as_series(X, "X")
        train, rows, notes = deduplicated("mp_ocsvm", given, near=True)  # A twin would give a profile of zeros.
        if self.window == "full":
            return FittedWholeSeries(given, self.nu or 0.5)
        window = window_length("mp_ocsvm", self.window, int(train.lengths.min()))
        profiler = Profiler(train, window, self.normalize, self.backend)
        return FittedProfiles(profiler, self.nu or 0.05, rows, notes)


class FittedProfiles:
    """A fitted `MatrixProfileOCSVM` with windows."""

    drops_near_duplicates = True

    def __init__(self, profiler: Profiler, nu: float, rows: Indices, notes: list[str]) -> None:
        self.profiler, self._nu, self._rows, self.notes = profiler, nu, rows, notes
        self._guard = Guard(profiler.train)
        self._rounding = 1e-6 if profiler.normalize else 1e-12 * np.nanmax(np.abs(profiler.train.values))
        self._summaries = _summaries(profiler.profiles())
        self._boundary = _Boundary(self._summaries, nu, self._rounding)

    def _read(self, X: SeriesBatch) -> SeriesSet:
        series = as_series(X, "X", like=self.profiler.train)
        window_length("mp_ocsvm", self.profiler.window, int(series.lengths.min()))
        return series

    def is_inlier(self, X: SeriesBatch) -> Mask:
        series = self._read(X)
        if (verdicts := self._guard.passes(series)).any():
            verdicts[verdicts] = self._boundary.contains(_summaries(self.profiler.profiles(series[verdicts])))
        return verdicts

    def is_inlier_without(self, X: SeriesBatch, rows: Indices) -> Mask:
        """Judge each series with one training series left out of its profile, of the guard and of the SVM.

        The profiles of the other training series are not computed again.
        """
        series, without = self._read(X), self._rows[rows]
        if len(kept := np.flatnonzero(verdicts := self._guard.passes(series, without))):
            summaries = self._summaries[without[kept]]  # Those of the series left out, which most of these are.
            left_out = self.profiler.train[without[kept]].digests()
            if (new := np.not_equal(series[kept].digests(), left_out)).any():
                summaries[new] = _summaries(self.profiler.profiles(series[kept[new]], without[kept[new]]))
            for row in set(without[kept]):
                boundary = _Boundary(np.delete(self._summaries, row, axis=0), self._nu, self._rounding)
                own = without[kept] == row
                verdicts[kept[own]] = boundary.contains(summaries[own])
        return verdicts


def _summaries(profiles: list[Floats]) -> Floats:
    return np.array([np.concatenate([profile.mean(axis=1), profile.max(axis=1)]) for profile in profiles])


class _Boundary:
    """A one-class SVM on how far the summaries of profiles exceed their training median."""

    def __init__(self, summaries: Floats, nu: float, rounding: float) -> None:
        self._median = np.median(summaries, axis=0)
        # Where training series don't vary, anything beyond rounding is far out.
        self._scale = np.maximum(summaries.std(axis=0), rounding)
        self._summaries, self._nu = summaries, nu

    @functools.cached_property
    def _svm(self) -> Any:
        # At the solver's usual tolerance and a small nu, rounding noise can flip one verdict in twenty.
        return _fit_svm(self._features(self._summaries), nu=self._nu, tol=1e-7)

    def _features(self, summaries: Floats) -> Floats:
        excess = (summaries - self._median) / self._scale
        return np.where(excess > 1e-9, excess, 0)  # A tie with the median must not turn on rounding.

    def contains(self, summaries: Floats) -> Mask:
        features = self._features(summaries)
        # An RBF boundary can exclude its own centre.
        central = np.asarray(~features.any(axis=1))
        return central if central.all() else np.asarray(central | (self._svm.predict(features) == 1))


class FittedWholeSeries:
    """A fitted `MatrixProfileOCSVM` with ``window="full"``."""

    def __init__(self, train: SeriesSet, nu: float) -> None:
        self._like = train[:1]
        self._train = z_normalised(train.flat(_FULL))
        self._svm = _fit_svm(self._features(train), nu=nu)

    def _features(self, series: SeriesSet) -> Floats:
        from scipy.spatial.distance import cdist

        rows = z_normalised(series.flat(_FULL, self._like.lengths[0]))
        blocks = (rows[part] for part in batches(len(rows), _ROWS_AT_ONCE))
        return np.concatenate([cdist(block, self._train).mean(axis=1, keepdims=True) for block in blocks])

    def is_inlier(self, X: SeriesBatch) -> Mask:
        return np.asarray(self._svm.predict(self._features(as_series(X, "X", like=self._like))) == 1)


def _fit_svm(features: Floats, **options: float) -> Any:
    from sklearn.svm import OneClassSVM

    svm = OneClassSVM(**options)
    svm.random_state = 0  # It has no use for a seed, but would draw one from numpy's global state.
    return svm.fit(features)
