"""The model's confidence in the queries and in their counterfactuals."""

from types import MappingProxyType

from cfcore import component
from cfcore_series.evaluation.measurements import Measurement, mean_of
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.metrics.base import SeriesMetric, missing_probabilities, unless_hard


@component
class Confidence(SeriesMetric):
    """How confident the model is about the queries and their counterfactuals (Le et al. 2023).

    The confidence in a series is its largest class probability. mean_conf_orig is its mean over the queries,
    mean_conf_cf its mean over the counterfactuals, and mean_conf_delta the second minus the first. All three are
    undefined if the probabilities are only ever 0 or 1.
    """

    better = MappingProxyType({"mean_conf_orig": None, "mean_conf_cf": "higher", "mean_conf_delta": "higher"})
    bounds = MappingProxyType({"mean_conf_orig": (0, 1), "mean_conf_cf": (0, 1), "mean_conf_delta": (-1, 1)})
    needs = ("model",)
    positional = ("model",)

    def name(self) -> str:
        return "confidence"

    def missing(self, pairs: Pairs) -> list[str]:
        return missing_probabilities(pairs)

    def unsuited(self, pairs: Pairs) -> list[str]:
        if missing := self.missing(pairs):
            return missing
        return ["probabilities that are not only ever 0 or 1"] if pairs.has_hard_probabilities else []

    def measure(self, pairs: Pairs) -> dict[str, Measurement]:
        before, after = (pairs.grid(rows.max(axis=1)) for rows in pairs.probabilities)
        grids = {"mean_conf_orig": before, "mean_conf_cf": after, "mean_conf_delta": after - before}
        return {name: unless_hard(pairs, mean_of(grid)) for name, grid in grids.items()}
