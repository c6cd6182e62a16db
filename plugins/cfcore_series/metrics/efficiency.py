"""The time that an explainer takes."""

import dataclasses

import numpy as np

from cfcore import component
from cfcore_series.evaluation.measurements import Estimate, Measurement, estimate, mean_of, undefined
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.metrics.base import SeriesMetric
from cfcore_series.series import Mask


@component
class Efficiency(SeriesMetric):
    """The mean time, in seconds, that it took to explain a query (Li et al. 2023).

    It is the mean of the input time_per_instance, and time spent on a failed attempt counts. Without that input, it
    takes the explainer's own times, if X_cf is what explain returned.
    """

    better = "lower"
    bounds = (0, np.inf)
    positional = ("time_per_instance",)

    def name(self) -> str:
        return "efficiency_time_s"

    def unsuited(self, pairs: Pairs) -> list[str]:
        return ["time_per_instance"] if pairs.inputs.time_per_instance is None else []

    def measure(self, pairs: Pairs) -> Measurement:
        if pairs.inputs.time_per_instance is None or not len(pairs.inputs.time_per_instance):
            return undefined("no time_per_instance was given", bare=0.0)
        times = pairs.inputs.time_per_instance[:, np.newaxis]
        if len(times) == len(pairs.X):
            return mean_of(times)
        mismatch = f"time_per_instance has {len(times)} values for {len(pairs.X)} queries"
        pairs.note(f"{mismatch}: efficiency_time_s is their mean, and they are not matched to queries.")

        def unmatched(chosen: Mask) -> Estimate:
            if chosen.all():
                return dataclasses.replace(estimate(times), per_query=None)
            return Estimate(np.nan, 0, reason=mismatch)

        return unmatched
