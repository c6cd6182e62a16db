from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from cfcore import Floats, InputError, component
from cfcore.toolkit import Count, Seed, parameters_of
from cfcore_series.contracts import OutlierDetector, SeriesBatch
from cfcore_series.inputs.arrays import as_series
from cfcore_series.outliers.lof import Contamination
from cfcore_series.outliers.training import require_two
from cfcore_series.series import Mask, SeriesSet

_CountOrShare = Annotated[int, Field(ge=1, strict=True)] | Annotated[float, Field(gt=0, le=1)]
_USER = "The Isolation Forest"


@component
class IsolationForest(OutlierDetector):
    """scikit-learn's Isolation Forest (Liu, Ting and Zhou 2008) on the cells of series of equal length.

    The parameters are scikit-learn's, but it is always seeded.
    """

    n_estimators: Count = 100
    max_samples: Literal["auto"] | _CountOrShare = "auto"
    contamination: Contamination = "auto"
    max_features: _CountOrShare = 1.0
    bootstrap: bool = False
    random_state: Seed = 0

    def fit(self, X: SeriesBatch) -> "FittedForest":
        from sklearn import ensemble

        train = as_series(X, "X")
        require_two(_USER, train.distinct())
        units = _Units.of(train)
        return FittedForest(ensemble.IsolationForest(**parameters_of(self)).fit(units.cells(train)), units, train[:1])


@dataclass(frozen=True)
class _Units:
    """Each channel's median, and its typical deviation from that.

    A forest's splits are equivariant to both, but scikit-learn works in float32, and takes a feature whose range
    is under 1e-7 for constant.
    """

    centre: Floats
    scale: Floats
    length: int

    @classmethod
    def of(cls, train: SeriesSet) -> "_Units":
        centre = np.nanmedian(train.values, axis=(0, 2), keepdims=True)
        deviations = np.abs(train.values - centre)
        # A deviation of a rounding error is none.
        channels = zip(deviations.swapaxes(0, 1), centre.ravel(), strict=True)
        apart = [each[each > 1e-12 * abs(level)] for each, level in channels]
        scale = np.array([[np.median(each) if len(each) else np.nanmax(np.abs(train.values))] for each in apart])
        return cls(centre, scale, int(train.lengths[0]))

    def cells(self, series: SeriesSet) -> Floats:
        cells = SeriesSet((series.values - self.centre) / self.scale, series.lengths).flat(_USER, self.length)
        if (largest := np.abs(cells).max()) > float(np.finfo(np.float32).max):
            raise InputError(f"{_USER} works in float32, which cannot hold {largest:g} times the usual deviation.")
        return cells


@dataclass(frozen=True)
class FittedForest:
    forest: Any
    units: _Units
    like: SeriesSet

    def is_inlier(self, X: SeriesBatch) -> Mask:
        return np.asarray(self.forest.predict(self.units.cells(as_series(X, "X", like=self.like))) == 1)
