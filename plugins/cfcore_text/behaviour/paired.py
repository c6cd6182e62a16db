"""Accuracy, precision, recall and F1 on both sides of a perturbation, with paired intervals."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, get_args

import numpy as np

from cfcore import Floats, Score
from cfcore.toolkit import LabelCounts, Labels, MetricName
from cfcore_text.behaviour.sample import Rows
from cfcore_text.checks.estimates import grouped

METRICS: Sequence[MetricName] = get_args(MetricName)
SIDES = ("original", "perturbed", "delta")

_DRAWS = 4000
_CELLS_AT_ONCE = 2**20
_ONE_TEXT = "one text gives no interval for an average over labels"
_NO_DENOMINATOR = {"precision": "is never predicted", "recall": "is never the true one", "f1": "never occurs"}


class Comparison:
    """Each row of the data has the weight 1, which its variants share.

    The intervals of accuracy and of a label's scores come from a Bayesian bootstrap of the distinct texts (Rubin 1981),
    with the same weights on both sides. It adds half a text that the perturbation breaks and half a text that it
    mends. For a plain share that gives the Jeffreys interval, and it keeps a few texts that happen not to change from
    passing for certainty. A bootstrap fails for a macro average, whose intervals come from `LabelCounts`.
    """

    def __init__(
        self, truth: Labels, before: Labels, after: Labels, rows: Rows, sources: Rows, seed: int, classes: int | None
    ) -> None:
        """The labels have an entry for each case; `rows` gives its row of the data, and `sources` its distinct text.

        `classes` is the number of the model's classes, if it declares them.
        """
        self._labels = sorted(dict.fromkeys([*truth, *before, *after]), key=str)
        number = {label: at for at, label in enumerate(self._labels)}
        self._cases = np.array([[number[label] for label in side] for side in (truth, before, after)])
        self._sources, self._seed, self._classes = sources, seed, classes
        distinct, units = np.unique(sources, return_inverse=True)
        self._size, self._text_weight = len(distinct), len(np.unique(rows)) / len(distinct)
        weights = 1 / np.bincount(rows)[rows]
        self._right, self._predicted, self._true = self._weigh(weights)
        self._sides = [LabelCounts(self._cases[0], predictions, units, weights) for predictions in self._cases[1:]]

    def scores(self, metric: MetricName) -> list[Score]:
        """Return the overall scores, and then those of each label."""
        if metric == "accuracy":  # It pools the labels.
            ratios = self._ratios(self._right.sum(axis=-1), self._true.sum(axis=-1))
            return list(self._both_sides(metric, ratios, [self._size] * 3, {}))
        totals = {"precision": self._predicted, "recall": self._true, "f1": (self._predicted + self._true) / 2}
        ratios = self._ratios(self._right, totals[metric])
        scores = list(self._macro(metric))
        for at, label in enumerate(self._labels):
            scores += self._both_sides(metric, ratios[..., at], self._sizes(metric, at), {"label": label})
        return scores

    def _macro(self, metric: MetricName) -> Iterator[Score]:
        before, after = (counts.macro(metric, self._classes) for counts in self._sides)
        values = before.value, after.value, after.value - before.value
        if self._size < 2:
            for side, value in zip(SIDES, values, strict=True):
                yield Score(f"{metric}_{side}", _tidy(value), 1, better="higher", reason=_ONE_TEXT)
            return
        intervals = before.interval(), after.interval(), after.change_interval(before)
        for side, value, (low, high) in zip(SIDES, map(_tidy, values), intervals, strict=True):
            yield Score(f"{metric}_{side}", value, self._size, (min(low, value), max(high, value)), better="higher")

    def _weigh(self, weights: Floats) -> Floats:
        """Weigh the right, the predicted and the true labels, each as (weighting, side, label).

        The first weighting is the data's own; the rest are draws.
        """
        from scipy.sparse import csr_array

        # Texts with the same cases are one kind, and the sum of their weights is a single gamma variate.
        each_case = zip(*self._cases.tolist(), weights.tolist(), strict=True)
        cases = grouped(zip(self._sources.tolist(), each_case, strict=True))
        kinds = Counter(tuple(sorted(each)) for each in cases.values())
        shape = (3, 2, len(self._labels))
        cells = [
            (weight, kind, ((field * 2) + side) * shape[2] + label)
            for kind, each in enumerate(kinds)
            for true, *predictions, weight in each
            for side, predicted in enumerate(predictions)
            for field, label in enumerate((predicted, predicted, true))
            if field or predicted == true
        ]
        values, *places = zip(*cells, strict=True)
        table = csr_array((values, places), shape=(len(kinds), np.prod(shape)))
        sizes = np.array(list(kinds.values()), dtype=np.float64)
        rng, step = np.random.default_rng([self._seed, 0]), 1 + _CELLS_AT_ONCE // len(kinds)
        draws = (
            rng.gamma(sizes, size=(min(step, _DRAWS - done), len(sizes))) @ table for done in range(0, _DRAWS, step)
        )
        return np.moveaxis(np.vstack([sizes @ table, *draws]).reshape(-1, *shape), 1, 0)

    def _ratios(self, right: Floats, total: Floats) -> Floats:
        """Return NaN where the data has no denominator."""
        added = self._text_weight * np.random.default_rng([self._seed, 1]).gamma(1 / 2, size=right.shape)
        added[0] = 0
        ratios = np.full_like(right, np.nan)
        np.divide(right + added, total + added.sum(axis=1, keepdims=True), out=ratios, where=total[0] > 0)
        return ratios

    def _sizes(self, metric: MetricName, label: int) -> list[int]:
        """Count the texts in a label's denominator: before, after, and on either side."""
        true, *predicted = self._cases == label
        sides = [{"precision": each, "recall": true}.get(metric, each | true) for each in predicted]
        return [len(np.unique(self._sources[side])) for side in (*sides, sides[0] | sides[1])]

    @staticmethod
    def _both_sides(metric: MetricName, values: Floats, sizes: Sequence[int], group: dict[str, Any]) -> Iterator[Score]:
        before, after = values.T
        for side, (value, *draws), n in zip(SIDES, (before, after, after - before), sizes, strict=True):
            shared: dict[str, Any] = {"better": "higher", "group": group, "detail": bool(group)}
            if np.isnan(value):
                yield Score(f"{metric}_{side}", value, 0, reason=f"the label {_NO_DENOMINATOR[metric]}", **shared)
            else:
                low, high = np.quantile(draws, [0.025, 0.975])
                value = _tidy(value)
                yield Score(f"{metric}_{side}", value, n, (min(low, value), max(high, value)), **shared)


def _tidy(value: float) -> float:
    """Round away floating-point error in sums of weights, which would fail a bound such as min = 0."""
    return round(value, 12) + 0.0
