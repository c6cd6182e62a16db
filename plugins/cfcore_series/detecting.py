"""Ask a fitted outlier detector, with or without a training series left out, and check its answer."""

from typing import Any

import numpy as np

from cfcore import InputError, PluginError
from cfcore.toolkit import attributed_to, full_name
from cfcore_series.contracts import FittedDetector, OutlierDetector, SeriesBatch
from cfcore_series.series import Indices, Mask, SeriesSet


class IndistinctSeriesError(InputError):
    """The training series differ, but not for the detector, which then has nothing to learn."""


def inliers(detector: OutlierDetector, fitted: FittedDetector, series: SeriesBatch) -> Mask:
    if not hasattr(fitted, "is_inlier"):
        raise PluginError(f"fit of {full_name(detector)} must return an object with is_inlier.")
    return _verdicts(detector, fitted, "is_inlier", series)


def inliers_without(detector: OutlierDetector, fitted: FittedDetector, series: SeriesBatch, rows: Indices) -> Mask:
    """Judge each series as if its row of the training series, and any duplicate of that, had been left out."""
    return _verdicts(detector, fitted, "is_inlier_without", series, rows)


def rows_in(distinct: SeriesSet, given: SeriesSet) -> Indices:
    """Return where each of the given series stands among the distinct ones."""
    rows = {digest: row for row, digest in enumerate(distinct.digests())}
    return np.array([rows[digest] for digest in given.digests()], dtype=np.intp)


def _verdicts(detector: OutlierDetector, fitted: FittedDetector, method: str, series: SeriesBatch, *more: Any) -> Mask:
    with attributed_to(detector):
        verdicts = np.asarray(getattr(fitted, method)(series, *more))
    # scikit-learn's -1 for an outlier would be read as True.
    if verdicts.shape != (len(series),) or not np.isin(verdicts, (0, 1)).all():
        raise PluginError(f"{method} of {full_name(detector)} must return True or False for each series.")
    return verdicts.astype(bool)
