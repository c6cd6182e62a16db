"""Metrics of which cells a counterfactual changes: sparsity, contiguity and composition."""

from types import MappingProxyType
from typing import Literal

import numpy as np

from cfcore import Floats, component
from cfcore_series.evaluation.inputs import Tolerance
from cfcore_series.evaluation.measurements import Estimate, Measurement, estimate, mean_of, query_means
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.metrics.base import SeriesMetric
from cfcore_series.series import Mask


class EditMetric(SeriesMetric):
    """A metric that uses `Pairs.edits`, and so refuses inputs whose rounding cannot be told from edits."""

    def validate(self, pairs: Pairs) -> None:
        pairs.edits()


@component
class Sparsity(EditMetric):
    """The mean share of a query's cells that its counterfactual changes (Mothilal et al. 2020). Lower is better.

    A cell is one step of one channel. It is changed unless |x - c| <= atol + rtol |x|, where x is its value in the
    query and c in the counterfactual.

    atol: the absolute tolerance. None takes the run's. If the run has none either, it is 1e-8 of the channel's standard
        deviation, and cells that differ only by rounding count as unchanged.
    rtol: the relative tolerance. None gives 1e-5, with |x| capped at the channel's range.
    """

    atol: Tolerance | None = None
    rtol: Tolerance | None = None

    better = "lower"
    bounds = (0, 1)

    def name(self) -> str:
        return "sparsity"

    def validate(self, pairs: Pairs) -> None:
        pairs.edits(self.atol, self.rtol)

    def measure(self, pairs: Pairs) -> Floats:
        return pairs.cf.share(pairs.edits(self.atol, self.rtol))


@component
class Contiguity(EditMetric):
    """How far a counterfactual's edits form one block of consecutive steps (Delaney et al. 2021).

    A step is edited if any of its channels changed. With r runs of edited steps, a counterfactual scores 1 / max(r, 1),
    so one block scores 1. The score is the mean of that.

    scale: "runs" gives that formula. "length" gives 1 - r / T for a series of T steps, as tscf-eval does.
    """

    scale: Literal["runs", "length"] = "runs"

    better = "higher"
    bounds = (0, 1)

    def name(self) -> str:
        return "contiguity"

    def measure(self, pairs: Pairs) -> Floats:
        runs = pairs.edit_runs
        return 1 / np.maximum(runs, 1) if self.scale == "runs" else 1 - runs / pairs.cf.lengths


@component
class Composition(EditMetric):
    """The number and length of a counterfactual's edited segments (Delaney et al. 2021; Ates et al. 2021).

    A segment is a run of steps in which some channel changed. mean_n_segments is the mean number of segments,
    mean_avg_segment_len the mean of each counterfactual's steps per segment, and composition the second divided by the
    first. With no edit, each is 0.
    """

    better = MappingProxyType({"mean_n_segments": "lower", "mean_avg_segment_len": None, "composition": "higher"})
    bounds = (0, np.inf)

    def name(self) -> str:
        return "composition"

    def measure(self, pairs: Pairs) -> dict[str, Measurement]:
        runs = pairs.grid(pairs.edit_runs)
        lengths = pairs.grid(pairs.edits().any(axis=1).sum(axis=1) / np.maximum(pairs.edit_runs, 1))

        def ratio(chosen: Mask) -> Estimate:
            return estimate(np.hstack([query_means(lengths, chosen), query_means(runs, chosen)]), _ratio_of_sums)

        return {"mean_n_segments": mean_of(runs), "mean_avg_segment_len": mean_of(lengths), "composition": ratio}


def _ratio_of_sums(units: Floats) -> Floats:
    lengths, runs = units[..., 0].sum(axis=-1), units[..., 1].sum(axis=-1)
    return np.asarray(lengths / np.where(runs > 0, runs, 1))
