"""Metrics of which cells were changed."""

from types import MappingProxyType
from typing import Literal

import numpy as np

from cfcore.contracts import Floats
from cfcore.parameters import component
from cfcore_series.inputs.evaluation import Tolerance
from cfcore_series.measurements import Estimate, Measurement, estimate, mean_of, query_means
from cfcore_series.metrics.base import SeriesMetric
from cfcore_series.pairs import Pairs
from cfcore_series.series import Mask


class EditMetric(SeriesMetric):
    """A metric that uses `Pairs.edits`, and so refuses inputs whose rounding cannot be told from edits."""

    def validate(self, pairs: Pairs) -> None:
        pairs.edits()


@component
class Sparsity(EditMetric):
    """The mean share of changed cells (Mothilal et al. 2020).

    A cell is changed unless |x - c| <= atol + rtol |x|.

    atol: None takes the run's. Without that, it is 1e-8 of the channel's deviation, and rounding is discounted.
    rtol: None is 1e-5, with |x| capped at the channel's range.
    """

    atol: Tolerance | None = None
    rtol: Tolerance | None = None

    better = "lower"
    bounds = (0, 1)

    def name(self) -> str:
        return "sparsity"

    def validate(self, pairs: Pairs) -> None:
        pairs.edits(self.atol, self.rtol)

    def measure(self, pairs: Pairs) -> Measurement:
        return mean_of(pairs.grid(pairs.changed_share(pairs.edits(self.atol, self.rtol))))


@component
class Contiguity(EditMetric):
    """The mean of 1 / max(r, 1), for r runs of edited steps: one block scores 1 (Delaney et al. 2021).

    scale: "length" gives 1 - r / T, as in tables made with tscf-eval.
    """

    scale: Literal["runs", "length"] = "runs"

    better = "higher"
    bounds = (0, 1)

    def name(self) -> str:
        return "contiguity"

    def measure(self, pairs: Pairs) -> Measurement:
        runs = pairs.edit_runs
        return mean_of(pairs.grid(1 / np.maximum(runs, 1) if self.scale == "runs" else 1 - runs / pairs.cf.lengths))


@component
class Composition(EditMetric):
    """How edits fall into runs of steps (Delaney et al. 2021; Ates et al. 2021).

    mean_n_segments is the mean number of runs; mean_avg_segment_len the mean of edited steps per run;
    composition the second over the first. With no edit, each is 0.
    """

    better = MappingProxyType({"mean_n_segments": "lower", "mean_avg_segment_len": None, "composition": "higher"})
    bounds = (0, np.inf)

    def name(self) -> str:
        return "composition"

    def measure(self, pairs: Pairs) -> dict[str, Measurement]:
        runs = pairs.grid(pairs.edit_runs)
        lengths = pairs.grid(pairs.edited_steps.sum(axis=1) / np.maximum(pairs.edit_runs, 1))

        def ratio(chosen: Mask) -> Estimate:
            return estimate(np.hstack([query_means(lengths, chosen), query_means(runs, chosen)]), _ratio_of_sums)

        return {"mean_n_segments": mean_of(runs), "mean_avg_segment_len": mean_of(lengths), "composition": ratio}


def _ratio_of_sums(units: Floats) -> Floats:
    lengths, runs = units[..., 0].sum(axis=-1), units[..., 1].sum(axis=-1)
    return np.asarray(lengths / np.where(runs > 0, runs, 1))
