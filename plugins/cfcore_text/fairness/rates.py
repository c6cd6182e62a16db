"""The rates of each group."""

import math
import operator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats, Score, wilson_interval
from cfcore.toolkit import Better
from cfcore_text.fairness.outcomes import Outcomes


@dataclass(frozen=True)
class Partition:
    """The rows, split by some attributes. `codes` gives each row's place in `groups`."""

    attributes: tuple[str, ...]
    groups: list[dict[str, Any]]
    codes: NDArray[np.intp]

    @classmethod
    def by(cls, outcomes: Outcomes, *columns: str) -> Self:
        """With no columns, all rows are one group."""
        keys = list(zip(*map(outcomes.groups.__getitem__, columns), strict=True)) or [()] * len(outcomes.truth)
        ranks = [{value: rank for rank, value in enumerate(outcomes.order[name])} for name in columns]
        ordered = sorted(set(keys), key=lambda key: list(map(operator.getitem, ranks, key)))
        number = {key: at for at, key in enumerate(ordered)}
        groups = [dict(zip(columns, key, strict=True)) for key in ordered]
        return cls(columns, groups, np.array([number[key] for key in keys], dtype=np.intp))

    def count(self, rows: NDArray[np.bool_]) -> Floats:
        return np.bincount(self.codes[rows], minlength=len(self.groups)).astype(np.float64)


class Shares(NamedTuple):
    """A numerator and a denominator for each group."""

    hits: Floats
    sizes: Floats


class Rate(NamedTuple):
    """The share of the rows `among` that are `hits`. `kind` says what those rows are."""

    hits: NDArray[np.bool_]
    among: NDArray[np.bool_]
    kind: str
    better: Better

    def shares(self, partition: Partition) -> Shares:
        return Shares(partition.count(self.hits & self.among), partition.count(self.among))


def rates_of(outcomes: Outcomes) -> dict[str, Rate]:
    positive, selected, everyone = outcomes.positive, outcomes.selected, np.ones_like(outcomes.positive)
    return {
        "selection_rate": Rate(selected, everyone, "", None),
        "accuracy": Rate(outcomes.right, everyone, "", "higher"),
        "precision": Rate(positive, selected, "predicted positive", "higher"),
        "tpr": Rate(selected, positive, "truly positive", "higher"),
        "fpr": Rate(selected, ~positive, "truly negative", "lower"),
        "tnr": Rate(~selected, ~positive, "truly negative", "higher"),
        "fnr": Rate(~selected, positive, "truly positive", "lower"),
    }


def rate_scores(name: str, rate: Rate, partition: Partition) -> list[Score]:
    """A score's n is its denominator."""
    rows = np.bincount(partition.codes)
    return [
        Score(name, hits / size, int(size), wilson_interval(hits, size), better=rate.better, group=group)
        if size
        else Score(name, math.nan, 0, better=rate.better, group=group, reason=f"none of {count:,} rows is {rate.kind}")
        for group, count, hits, size in zip(partition.groups, rows, *rate.shares(partition), strict=True)
    ]
