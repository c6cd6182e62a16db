"""What a check tells a report about how to draw its result. Every string is plain text, never markup."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pydantic
from numpy.typing import ArrayLike

from cfcore.errors import InputError
from cfcore.formulas import Formula
from cfcore.parameters import validated
from cfcore.scores import Score

_POINTS = 40


class _Part:
    """Lets `checked` look inside instances, which pydantic would otherwise take on trust."""

    __pydantic_config__ = pydantic.ConfigDict(revalidate_instances="always")


@dataclass(frozen=True)
class Estimate(_Part):
    """A point of an `Intervals` chart: a `value` with its confidence `interval` and its sample size `n`.

    label: names its row.
    series: estimates of one series share a colour and a shape.
    """

    label: str
    value: float
    interval: tuple[float, float] | None = None
    n: int | None = None
    series: str = ""

    @classmethod
    def of(cls, score: Score, label: object = None, series: str = "") -> Self:
        """An undefined score keeps its row, and has no point."""
        name = (score.group_label or "overall") if label is None else str(label)
        return cls(name, score.value, score.interval, score.n, series)


@dataclass(frozen=True)
class Intervals(_Part):
    """A forest plot: `estimates` on one axis, with a row for each label.

    title, axis, caption: the texts above the chart, along its axis and below it.
    reference: the value at which a line is drawn, such as 0 for no effect.
    """

    title: str
    estimates: list[Estimate]
    axis: str = ""
    reference: float | None = None
    caption: str = ""
    #: Values that the axis must reach. Without them, a tiny difference fills the chart as a large one does.
    include: list[float] = field(default_factory=list)
    #: Estimates that there is no room for. The page draws those that the reader searches for.
    undrawn: list[Estimate] = field(default_factory=list)
    kind: Literal["intervals"] = "intervals"


@dataclass(frozen=True)
class Spread(_Part):
    """One box of a `Distributions` chart. `Spread.of` computes it from the values.

    label, n: its name, and the number of values.
    quartiles: the minimum, the three quartiles and the maximum.
    points: some of the values, which are drawn over the box.
    """

    label: str
    n: int
    quartiles: list[float]
    points: list[float]

    @classmethod
    def of(cls, label: object, values: ArrayLike) -> Self:
        """Only finite values count. The points are evenly spaced by rank."""
        numbers = np.asarray(values, dtype=np.float64)
        if not len(numbers := np.sort(numbers[np.isfinite(numbers)])):
            return cls(str(label), 0, [], [])
        ranks = np.linspace(0, len(numbers) - 1, min(len(numbers), _POINTS)).round().astype(int)
        quartiles = np.quantile(numbers, np.linspace(0, 1, 5))
        return cls(str(label), len(numbers), quartiles.tolist(), numbers[ranks].tolist())


@dataclass(frozen=True)
class Distributions(_Part):
    """Box plots on one axis, one for each of the `spreads`. The other fields are those of `Intervals`."""

    title: str
    spreads: list[Spread]
    axis: str = ""
    reference: float | None = None
    caption: str = ""
    kind: Literal["distributions"] = "distributions"


@dataclass(frozen=True)
class Panel(_Part):
    """One plot of a `Lines` figure, under its `title`.

    lines: the values of each line, by name.
    spans: ranges to shade, each as its first and last step.
    x: the steps. The default is 0, 1, 2 and so on.
    """

    title: str
    lines: dict[str, list[float]]
    spans: list[tuple[float, float]] = field(default_factory=list)
    x: list[float] | None = None


@dataclass(frozen=True)
class Lines(_Part):
    """Line plots. The reader picks one of the `figures` by name, and sees its panels stacked."""

    title: str
    figures: dict[str, list[Panel]]
    caption: str = ""
    #: The row of X that it shows, if it is of one query. A report puts all such views under one picker.
    query: int | None = None
    kind: Literal["lines"] = "lines"


@dataclass(frozen=True)
class TextDiff(_Part):
    """A text before and after a change, as (old, new) `pieces`. A piece with equal sides is unchanged."""

    pieces: list[tuple[str, str]]
    caption: str = ""


@dataclass(frozen=True)
class TextDiffs(_Part):
    """A list of `diffs` under a `title`, each shown with its changes marked."""

    title: str
    diffs: list[TextDiff]
    caption: str = ""
    kind: Literal["text_diffs"] = "text_diffs"


@dataclass(frozen=True)
class Table(_Part):
    """Rows of text under `columns`. It goes into the Markdown and LaTeX exports too."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    #: The row and column of each cell to stress.
    bold: list[tuple[int, int]] = field(default_factory=list)
    caption: str = ""
    #: Whether the terminal prints it.
    headline: bool = False
    kind: Literal["table"] = "table"

    def __post_init__(self) -> None:
        if any(len(row) != len(self.columns) for row in self.rows):
            raise InputError(f"Each row of the table {self.title!r} needs {len(self.columns)} cells.")
        if not all(0 <= row < len(self.rows) and 0 <= column < len(self.columns) for row, column in self.bold):
            raise InputError(f"bold names a cell that the table {self.title!r} lacks.")

    @property
    def numeric(self) -> list[bool]:
        """Whether each column holds only numbers, or yes and no."""
        return [
            all(re.fullmatch(r"[-+.,\de%]*|yes|no", row[at]) for row in self.rows) for at in range(len(self.columns))
        ]


@dataclass(frozen=True)
class Ranks(_Part):
    """A critical-difference diagram (Demšar 2006).

    ranks: each method's mean rank.
    cliques: the groups of methods that don't differ significantly. A bar joins each.
    """

    title: str
    ranks: dict[str, float]
    cliques: list[list[str]] = field(default_factory=list)
    caption: str = ""
    kind: Literal["ranks"] = "ranks"


#: Anything that `Result.views` can hold.
View: TypeAlias = Intervals | Distributions | Lines | TextDiffs | Table | Ranks


@dataclass(frozen=True)
class CaseGuide(_Part):
    """How a report and a comparison of two results should read the cases."""

    #: The columns that say which case a row is.
    key: list[str] = field(default_factory=list)
    #: The column whose equal values make one independent unit. Without one, each row is a unit.
    unit: str | None = None
    #: For a score that is a column's mean over rows or over units, that column. "|score|" takes absolute values.
    means: dict[str, str] = field(default_factory=dict)
    #: Rows, the worst first. A report that has no room for all shows these before any others.
    worst: list[int] = field(default_factory=list)
    #: The inputs of the provenance that must be equal for a key to mean the same case, as for a row's number.
    inputs: list[str] = field(default_factory=list)
    #: For a key of scores' groups that is no column, the column that is true for the group's rows.
    subsets: dict[str, str] = field(default_factory=dict)
    #: For a score that is no mean of a column, how it follows from the cases.
    formulas: dict[str, Formula] = field(default_factory=dict)
    #: For a group's name, other names by which a search finds it: ``{"Dutch": ["the Netherlands", "Holland"]}``.
    aliases: dict[str, list[str]] = field(default_factory=dict)


def checked(given: Any, kind: Any = View) -> Any:
    """Return a view or a guide with plain lists and numbers throughout, so that it can be saved and drawn."""
    if not isinstance(given, kind):
        raise InputError(f"Expected a view or a CaseGuide of cfcore, but got a {type(given).__name__}.")
    return validated(type(given), given, type(given).__name__)
