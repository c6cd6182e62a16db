"""How hard to classify the neighbourhood of a counterfactual is."""

from typing import Literal

import numpy as np

from cfcore import Floats, Use, component, named
from cfcore.toolkit import Count
from cfcore_series.contracts import Distance
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.metrics.base import SeriesMetric
from cfcore_series.pairwise.neighbours import nearest
from cfcore_series.series import SeriesSet


@component
class CounterfactualHardness(SeriesMetric):
    """How hard to classify the training series near the counterfactuals are, as tscf-eval defines it.

    The input hardness_scores has a number for each training series. The hardness h(u) of a series u aggregates those of
    its nearest training series. The score is the mean of h(c) over the counterfactuals c.

    k: the number of nearest training series.
    aggregate: whether h is the "mean" or the "max" of their hardness.
    relative: if true, the score is the mean of h(c) - h(x), where x is the query.
    distance: the distance by which neighbours are found.
    """

    k: Count = 5
    aggregate: Literal["mean", "max"] = "mean"
    relative: bool = False
    distance: Use[Distance] = named("dtw")

    better = "lower"
    needs = ("X_train", "hardness_scores")
    positional = needs

    def name(self) -> str:
        return "cf_hardness_relative" if self.relative else "cf_hardness"

    def measure(self, pairs: Pairs) -> Floats:
        hardness = self._local_hardness(pairs.cf, pairs)
        if self.relative:
            hardness -= self._local_hardness(pairs.X, pairs)[pairs.query]
        return hardness

    def _local_hardness(self, series: SeriesSet, pairs: Pairs) -> Floats:
        assert pairs.X_train
        assert pairs.inputs.hardness_scores is not None
        k = min(self.k, len(pairs.X_train))
        if k < self.k:
            pairs.note(f"{self.name()}: k is {self.k}, but there are only {k} training series.")
        scores = pairs.inputs.hardness_scores[nearest(self.distance, series, pairs.X_train, k=k).indices]
        return np.asarray(scores.mean(axis=1) if self.aggregate == "mean" else scores.max(axis=1))
