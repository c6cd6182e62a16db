"""Tell edits from rounding once, on all of a method's counterfactuals, and reuse that to score any subset.

A few rows may be too little evidence of rounding, so a subset that was read alone could count every cell as changed.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from cfcore import Floats
from cfcore_series.comparison.blocks import Block
from cfcore_series.contracts import Metric
from cfcore_series.explanations import Explanations
from cfcore_series.metrics.base import SeriesMetric
from cfcore_series.metrics.edits import EditMetric
from cfcore_series.pairs import Pairs
from cfcore_series.series import Indices, Mask, SeriesSet


def counts_edits(metric: Metric) -> TypeGuard[SeriesMetric]:
    """Say whether a metric uses `Pairs.edits`. One that overrides ``compute`` reads the arrays itself."""
    return isinstance(metric, EditMetric) and type(metric).compute is SeriesMetric.compute


def bare_pairs(X: SeriesSet, sets: Floats, atol: float | None) -> Pairs:
    """Return pairs without a model, which can only say which cells changed."""
    return Pairs(X.values, sets, {"layout": "channels_first", "atol": atol})


class Run(NamedTuple):
    """A method's answers in one block, with one seed."""

    #: The verified ones, for the block's queries.
    explanations: Explanations
    #: All that it gave.
    whole: Pairs
    #: Where each of the block's queries is among those of `whole`.
    rows: Indices

    @classmethod
    def of(cls, block: Block, method: str, explanations: Explanations) -> "Run":
        given = block.answers.get(method, explanations)
        rows = block.rows if method in block.answers else np.arange(len(block.rows))
        return cls(explanations, bare_pairs(given.queries, given.sets, block.atol), rows)


class SubsetPairs(Pairs):
    """The pairs of some solved queries, which are the `rows` of `whole` and take their edit masks from it."""

    def __init__(self, X: Any, X_cf: Any, keywords: Mapping[str, Any], whole: Pairs, rows: Indices) -> None:
        super().__init__(X, X_cf, keywords)
        self._whole, self._among = whole, np.isin(whole.query, rows)
        self._edits: dict[tuple[float | None, float | None], Mask] = {}

    def edits(self, atol: float | None = None, rtol: float | None = None) -> Mask:
        if (atol, rtol) not in self._edits:
            self._edits[atol, rtol] = self._whole.edits(atol, rtol)[self._among, :, : self.cf.values.shape[-1]]
        return self._edits[atol, rtol]
