"""The plain values that a result holds: scores, verdicts and findings."""

import dataclasses
import math
from typing import Any, Literal, TypeAlias

from cfcore.errors import InputError
from cfcore.labels import to_python

#: The direction in which a score is better, if it has one.
Better: TypeAlias = Literal["higher", "lower"] | None


@dataclasses.dataclass(frozen=True)
class Score:
    """One estimate, with its sample size, its 95% confidence interval and, if it was tested, its p-value."""

    name: str
    #: NaN if the score is undefined. With n = 0 it is NaN, whatever was given.
    value: float
    #: How many independent units (queries, source texts) it rests on.
    n: int
    #: The 95% confidence interval.
    interval: tuple[float, float] | None = None
    p_value: float | None = None
    #: "higher", "lower", or None if neither direction is better.
    better: Better = None
    #: Which cases it covers. Empty for the overall score.
    group: dict[str, Any] = dataclasses.field(default_factory=dict)
    #: Why it is undefined, or has no p-value.
    reason: str | None = None
    #: False if an expectation skips it unless ``where`` picks it, as for a score that holds by construction.
    gated: bool = True
    #: True for one of many breakdowns, which a summary leaves out.
    detail: bool = False
    #: False if it rests on too few units for any expectation to pass. `reason` says so.
    sufficient: bool = True
    #: "margins" or "score" if it is in those units of the model's, in place of probabilities.
    scale: str | None = None

    def __post_init__(self) -> None:
        if self.better not in ("higher", "lower", None):
            raise InputError(f"{self.name}: better must be 'higher', 'lower' or None, not {self.better!r}.")
        vars(self).update(
            value=float(self.value),
            n=int(self.n),
            interval=None if self.interval is None else tuple(map(float, self.interval)),
            p_value=None if self.p_value is None else float(self.p_value),
            group={key: to_python(value) for key, value in self.group.items()},
        )
        if not self.n:
            vars(self).update(value=math.nan, interval=None, p_value=None)

    @property
    def defined(self) -> bool:
        """Whether it has a value: one that rests on some cases, and is not NaN."""
        return self.n > 0 and not math.isnan(self.value)

    @property
    def headline(self) -> bool:
        """Whether a summary shows it."""
        return self.gated and not (self.detail or self.name.startswith("_"))

    @property
    def identity(self) -> tuple[str, str]:
        """The name and the group, as a key that is unique within a result."""
        return self.name, repr(sorted(self.group.items()))

    @property
    def group_label(self) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.group.items())

    @property
    def label(self) -> str:
        """The name, with the group if there is one."""
        return f"{self.name} [{self.group_label}]" if self.group else self.name


@dataclasses.dataclass(frozen=True)
class Verdict:
    """Whether the score of the name `score` and that `group` has `passed` one expectation. `message` says why."""

    score: str
    group: dict[str, Any]
    passed: bool
    message: str
    #: How far the value, or else its interval, lies past the bound. It is 0 if nothing was measured.
    miss: float = 0.0
    #: The value's miss without its unit, by which the failures of different expectations are compared.
    severity: float = 0.0

    @property
    def label(self) -> str:
        return Score(self.score, math.nan, 0, group=self.group).label

    def rank(self) -> tuple[float, ...]:
        """Return a sort key that puts the worst failure first, the broadest of equals next, and the passes last."""
        return (1,) if self.passed else (0, -self.severity, -self.miss, len(self.group))


@dataclasses.dataclass(frozen=True)
class Finding:
    """A conclusion that a report opens with: a `message` in plain words, about the `score` of one `group`."""

    score: str
    group: dict[str, Any]
    #: A few words that stand for it in a long list.
    title: str
    message: str
    #: Lines that show it, such as a text and its counterfactual.
    examples: list[str] = dataclasses.field(default_factory=list)
    #: True if the evidence is thin. Reports say so beside it. No built-in check gives such a finding.
    weak: bool = False
