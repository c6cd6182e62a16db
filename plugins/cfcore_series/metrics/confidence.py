from types import MappingProxyType

from cfcore import component
from cfcore_series.measurements import Measurement, mean_of
from cfcore_series.metrics.base import SeriesMetric, missing_probabilities, unless_hard
from cfcore_series.pairs import Pairs


@component
class Confidence(SeriesMetric):
    """The mean of the largest probability: of the queries, of the counterfactuals, and its change.

    After Le et al. (2023). They are undefined if the probabilities are only ever 0 or 1.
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
