"""The Isolation Forest detector."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from cfcore import Floats, InputError, component
from cfcore.toolkit import Count, Seed, parameters_of
from cfcore_series.contracts import OutlierDetector, SeriesBatch
from cfcore_series.inputs.arrays import as_series
from cfcore_series.outliers.lof import Contamination
from cfcore_series.outliers.training_set import require_two
from cfcore_series.series import Mask, SeriesSet

_CountOrShare = Annotated[int, Field(ge=1, strict=True)] | Annotated[float, Field(gt=0, le=1)]
_USER = "The Isolation Forest"


@component
class IsolationForest(OutlierDetector):
    """The Isolation Forest (Liu, Ting and Zhou 2008), computed by scikit-learn, for series of equal length.

    Each tree splits the training series at random values of random cells. A series that few splits isolate is an
    outlier. The parameters are scikit-learn's, but the forest is always seeded.

    n_estimators: the number of trees.
    max_samples: the number, or the share, of training series that each tree is built on. "auto" takes up to 256.
    contamination: the share of the training series to reject. "auto" takes the paper's threshold.
    max_features: the number, or the share, of cells that each tree may split on.
    bootstrap: whether each tree draws its series with replacement.
    random_state: the seed.
    """

    n_estimators: Count = 100
    max_samples: Literal["auto"] | _CountOrShare = "auto"
    contamination: Contamination = "auto"
    max_features: _CountOrShare = 1.0
    bootstrap: bool = False
    random_state: Seed = 0

    def fit(self, X: SeriesBatch) -> "FittedForest":
        return FittedForest(as_series(X, "X"), parameters_of(self))


class FittedForest:
    """A forest on cells that are centred on each channel's median, and scaled by its typical deviation from that.

    A forest's splits are equivariant to both, but scikit-learn works in float32, and takes a feature whose range
    is under 1e-7 for constant.
    """

    def __init__(self, train: SeriesSet, parameters: Mapping[str, Any]) -> None:
        from sklearn import ensemble

        require_two(_USER, train.distinct())
        self._like, self._centre = train[:1], np.nanmedian(train.values, axis=(0, 2), keepdims=True)
        # A deviation of a rounding error is none.
        channels = zip(np.abs(train.values - self._centre).swapaxes(0, 1), self._centre.ravel(), strict=True)
        apart = [each[each > 1e-12 * abs(level)] for each, level in channels]
        self._scale = np.array([[np.median(each) if len(each) else np.nanmax(np.abs(train.values))] for each in apart])
        self.forest = ensemble.IsolationForest(**parameters).fit(self._cells(train))

    def _cells(self, series: SeriesSet) -> Floats:
        scaled = SeriesSet((series.values - self._centre) / self._scale, series.lengths)
        cells = scaled.flat(_USER, self._like.lengths[0])
        if (largest := np.abs(cells).max()) > float(np.finfo(np.float32).max):
            raise InputError(f"{_USER} works in float32, which cannot hold {largest:g} times the usual deviation.")
        return cells

    def is_inlier(self, X: SeriesBatch) -> Mask:
        return np.asarray(self.forest.predict(self._cells(as_series(X, "X", like=self._like))) == 1)
