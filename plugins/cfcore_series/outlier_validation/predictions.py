"""Get validated predictions from a fitted outlier detector, and map its training series to the distinct ones."""

import numpy as np

from cfcore import InputError, PluginError
from cfcore.toolkit import attributed_to, full_name
from cfcore_series.contracts import FittedDetector, OutlierDetector, SeriesBatch
from cfcore_series.series import Indices, Mask, SeriesSet


class IndistinctSeriesError(InputError):
    """The training series differ, but not for the detector, which then has nothing to learn."""


def unique_series(given: SeriesSet) -> tuple[SeriesSet, Indices]:
    """Return the distinct series, in order of first appearance, and the row of each given series among them."""
    numbers: dict[bytes, int] = {}
    rows = np.array([numbers.setdefault(digest, len(numbers)) for digest in given.digests()], dtype=np.intp)
    return given[np.unique(rows, return_index=True)[1]], rows


def predict_inliers(
    detector: OutlierDetector, fitted: FittedDetector, series: SeriesBatch, without: Indices | None = None
) -> Mask:
    """Say which series are inliers. `without` gives, for each, a training row to leave out, with its duplicates."""
    if not hasattr(fitted, "is_inlier"):
        raise PluginError(f"fit of {full_name(detector)} must return an object with is_inlier.")
    method, arguments = ("is_inlier", [series]) if without is None else ("is_inlier_without", [series, without])
    with attributed_to(detector):
        verdicts = np.asarray(getattr(fitted, method)(*arguments))
    # scikit-learn's -1 for an outlier would be read as True.
    if verdicts.shape != (len(series),) or not np.isin(verdicts, (0, 1)).all():
        raise PluginError(f"{method} of {full_name(detector)} must return True or False for each series.")
    return verdicts.astype(bool)
