"""How a score follows from a result's cases, as plain data that a `CaseGuide` holds.

A diff works a formula out on both results, and pairs the score only if that gives both values. Unless a formula
gives it another meaning, each key of a score's group is a column, and picks the rows that have the group's value.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeAlias

import pydantic

#: The metrics that a `LabelMetric` can be.
MetricName: TypeAlias = Literal["accuracy", "precision", "recall", "f1"]


class _Formula:
    __pydantic_config__ = pydantic.ConfigDict(revalidate_instances="always")


@dataclass(frozen=True)
class Mean(_Formula):
    """The mean of a column, in which the rows that agree in the columns `per` share a weight of 1.

    Empty cells are left out. "|name|" takes a column's absolute values.
    """

    column: str
    per: list[str] = field(default_factory=list)
    kind: Literal["mean"] = "mean"


@dataclass(frozen=True)
class LabelMetric(_Formula):
    """A metric of the columns `truth` and `prediction`: a label's if the group has the key "label", or else of all.

    Precision, recall and F1 of all labels are macro averages, as scikit-learn's with ``zero_division=0``.
    A row with no truth is left out.
    """

    metric: MetricName
    truth: str
    prediction: str
    #: Rows that agree in these columns share a weight of 1. Without any, each row has that weight.
    per: list[str] = field(default_factory=list)
    #: How many classes there are, if that is known. Otherwise the rare labels tell how many the cases may lack.
    classes: int | None = None
    kind: Literal["label_metric"] = "label_metric"


@dataclass(frozen=True)
class Auc(_Formula):
    """The area under the ROC curve of the column `score`. A row is positive if its `truth` equals `positive`."""

    truth: str
    score: str
    positive: Any = 1
    #: Whether the positives are the group's own rows or all the others; and likewise the negatives.
    positives: Literal["group", "others"] = "group"
    negatives: Literal["group", "others"] = "group"
    kind: Literal["auc"] = "auc"


@dataclass(frozen=True)
class Effect(_Formula):
    """The effect of one level of a factor in a block design, such as that of one group among the swaps of each text.

    `column` holds a row's change from its block's baseline, and `level` names the column of its level. A score's
    group gives the level under the key "group".
    """

    column: str
    level: str
    #: The columns that say which block a row is in. The blocks that agree in the first are averaged, and count once.
    block: list[str]
    #: The column that lists the levels of the block's baseline, which have no row. A block with none is left out.
    baseline: str
    #: The level's value less its block's mean; its distance from the median; or the share of the others that differ.
    form: Literal["mean", "distance", "dissent"] = "mean"
    #: For the last two, the levels of a block that agree in this column count once, as do those of its baseline.
    variant: str | None = None
    kind: Literal["effect"] = "effect"


@dataclass(frozen=True)
class Gap(_Formula):
    """How far the scores named in `of` lie apart among groups. Each is a mean or an `Effect`.

    A "range" is the highest less the lowest, and of several scores the largest such. A "ratio" is the lowest over the
    highest. A "deviation" is the sum of the distances from the mean of all rows. The levels of an effect are compared
    only with those that share their blocks.
    """

    of: list[str]
    #: The columns that make the groups of a mean. If the gap's group has the key "attribute", that names the only one.
    by: list[str] = field(default_factory=list)
    form: Literal["range", "ratio", "deviation"] = "range"
    kind: Literal["gap"] = "gap"


@dataclass(frozen=True)
class Difference(_Formula):
    """The score named `of` minus the one named `less`, in the same group. Neither may be a `Gap` or a `Difference`."""

    of: str
    less: str
    kind: Literal["difference"] = "difference"


#: Anything that `CaseGuide.formulas` can hold.
Formula: TypeAlias = Annotated[Mean | LabelMetric | Auc | Effect | Gap | Difference, pydantic.Discriminator("kind")]
