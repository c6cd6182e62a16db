from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from cfcore.contracts import Floats, OutlierDetector, SeriesBatch
from cfcore.errors import InputError
from cfcore.parameters import Count, Seed, component, given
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
        forest = ensemble.IsolationForest(**given(self)).fit(_single_precision(train.flat(_USER)))
        return FittedForest(forest, train[:1])


@dataclass(frozen=True)
class FittedForest:
    forest: Any
    like: SeriesSet

    def is_inlier(self, X: SeriesBatch) -> Mask:
        cells = _single_precision(as_series(X, "X", like=self.like).flat(_USER, self.like.lengths[0]))
        return np.asarray(self.forest.predict(cells) == 1)


def _single_precision(cells: Floats) -> Floats:
    if (largest := np.abs(cells).max()) > float(np.finfo(np.float32).max):
        raise InputError(f"{_USER} works in float32, which cannot hold the value {largest:g}.")
    return cells
