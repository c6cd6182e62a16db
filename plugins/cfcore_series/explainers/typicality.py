"""Judge, without the model, whether a series is typical of a class of training series."""

import contextlib
import copy
import math

import numpy as np

from cfcore import Floats
from cfcore.toolkit import Labels, attributed_to
from cfcore_series.contracts import OutlierDetector, Task
from cfcore_series.numerics.time_axis import stretched
from cfcore_series.outlier_validation.controls import IndistinctSeriesError, predict_inliers
from cfcore_series.series import Mask, SeriesSet

#: Fewer training series say too little about their classes.
_FEWEST = 10
#: Longer series are thinned, and larger sets sampled, which bounds the cost of an elastic distance.
_STEPS, _FEWEST_STEPS, _CELLS, _SAMPLE = 256, 100, 100_000, (100, 1000)
#: The ratio of distances that is always clear enough.
_CLEAR = 0.8


class ClassTypicality:
    """Two tests that don't ask the model: a nearest-neighbour classifier, and an outlier detector."""

    def __init__(self, task: Task, detector: OutlierDetector | None) -> None:
        _, channels, steps = task.X_train.shape
        self._stride = math.ceil(steps / max(_FEWEST_STEPS, _STEPS / math.sqrt(channels)))
        size = np.clip(_CELLS // task.X_train[0, :, :: self._stride].size, *_SAMPLE)
        rows = np.sort(np.random.default_rng(0).permutation(len(task.X_train))[:size])
        train = SeriesSet.from_padded(task.X_train[rows][..., :: self._stride])
        #: ``(C, 1)``: each channel's standard deviation.
        self.deviations: Floats = np.nanstd(task.X_train, axis=(0, 2))[:, np.newaxis]
        #: What standardises each channel. A constant one becomes 0.
        self.scales = np.where(self.deviations > 0, self.deviations, np.inf)
        self._steps, self._labels = int(train.lengths.max()), task.labels[rows]
        self._train = self._standardised(train.trimmed())
        self._detector, self._bound = None, math.inf
        if len(train.distinct()) < _FEWEST:
            return
        if detector is not None:
            # Under DTW, series such as single steps are all alike, and a detector has nothing to learn.
            with contextlib.suppress(IndistinctSeriesError), attributed_to(detector):
                self._detector, self._fitted = detector, copy.deepcopy(detector).fit(train.batch())
        ratios = self._ratios(self._train, self._labels, excluded=np.eye(len(train), dtype=bool))
        self._bound = max(_CLEAR, float(np.quantile(ratios, 0.5, method="lower")))

    def is_of_class(self, series: Floats, labels: Labels, query: Floats) -> Mask:
        """Say which series lie near their own class: their `_ratios` are at most the training median, or `_CLEAR`."""
        own, *others = self._standardised([one[:, :: self._stride] for one in (query, *series)])
        excluded = (self._train == own).all(axis=1)  # A query is not its own neighbour.
        return self._ratios(np.array(others), labels, excluded) <= self._bound

    def is_inlier(self, series: Floats) -> Mask:
        if self._detector is None:
            return np.ones(len(series), dtype=bool)
        return predict_inliers(self._detector, self._fitted, series[..., :: self._stride].copy())

    def _standardised(self, series: list[Floats]) -> Floats:
        return np.array([(stretched(one, self._steps) / self.scales).ravel() for one in series])

    def _ratios(self, rows: Floats, labels: Labels, excluded: Mask) -> Floats:
        """Return the distance to the nearest series of each one's class, over that to the nearest of another."""
        from scipy.spatial.distance import cdist

        distances = np.where(excluded, np.inf, cdist(rows, self._train))
        alike = labels[:, np.newaxis] == self._labels
        own, other = (np.where(among, distances, np.inf).min(axis=1) for among in (alike, ~alike))
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.nan_to_num(own / other, nan=1, posinf=np.inf))
