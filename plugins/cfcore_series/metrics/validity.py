"""Whether counterfactuals change the model's prediction."""

import dataclasses
from typing import Literal

import numpy as np

from cfcore import Floats, component
from cfcore_series.evaluation.measurements import Measurement, mean_of, share_of
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.metrics.base import SeriesMetric, missing_probabilities, unless_hard

_SCALES = {"margins": "the margin of the model's decision function", "score": "the model's score"}


@component
class Validity(SeriesMetric):
    """The share of counterfactuals that change the prediction, or reach `target` if one is given (Li et al. 2023).

    A counterfactual c of the query x is valid if its label differs from that of x, or equals the target. Without a
    model, y_cf is compared with y. A failed attempt scores 0.

    mode: "hard" gives that share. "soft" gives the mean of clip(P_t(c) - P_t(x), 0, 1), where P_t is the probability of
        the target, or else of the likeliest class of c other than the query's. It is undefined if the probabilities are
        only ever 0 or 1. For a model of margins or scores, those take the place of P, and there is no upper limit.
    """

    mode: Literal["hard", "soft"] = "hard"

    better = "higher"
    bounds = (0, 1)
    positional = ("model", "y", "y_cf")

    def name(self) -> str:
        return "validity" if self.mode == "hard" else "validity_soft"

    def missing(self, pairs: Pairs) -> list[str]:
        if self.mode == "soft" and pairs.model:
            if pairs.model.scale == "multi_label":
                return ["one label of the multi-label model, picked with Model(model, target_class=...)"]
            return [] if pairs.model.scale in _SCALES else missing_probabilities(pairs)
        return [] if pairs.has_labels else ["model (or y and y_cf)"]

    def measure(self, pairs: Pairs) -> Measurement:
        if self.mode == "soft":
            if pairs.model and (scale := _SCALES.get(pairs.model.scale)):
                pairs.note(f"validity_soft is a gain in {scale}, not in probability, so it may exceed 1.")
                mean, kind = mean_of(pairs.grid(_gains(pairs, *pairs.scores), failed=0)), pairs.model.scale
                return lambda chosen: dataclasses.replace(mean(chosen), scale=kind)
            if pairs.model:
                gains = np.minimum(_gains(pairs, *pairs.probabilities), 1)
                return unless_hard(pairs, mean_of(pairs.grid(gains, failed=0)))
            pairs.note("validity_soft is the hard validity here: without a model there are no probabilities.")
        return share_of(pairs.grid(pairs.valid, failed=0))


def _gains(pairs: Pairs, before: Floats, after: Floats) -> Floats:
    columns_of = pairs.predictions()[0].columns
    rows = np.arange(len(after))
    if pairs.inputs.target is not None:
        towards = columns_of(pairs.inputs.target[pairs.query])
    else:
        others = after.copy()
        others[rows, columns_of(pairs.original_labels)] = -np.inf
        towards = others.argmax(axis=1)
    return np.asarray(np.maximum((after - before)[rows, towards], 0))
