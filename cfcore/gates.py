"""Hold a result's scores to a config's ``expect``."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

from cfcore.errors import InputError, located, some_of, suggest
from cfcore.parameters import Number, component, construct
from cfcore.result import Result, Score, Verdict


@component
class Expectation:
    """Inclusive bounds on a score, in every group unless `where` picks some, or the "overall" one."""

    min: Number | None = None
    max: Number | None = None
    where: dict[str, Any] | Literal["overall"] | None = None

    def __post_init__(self) -> None:
        bounds = [bound for bound in (self.min, self.max) if bound is not None]
        if not bounds:
            raise InputError("give min, max or both.")
        if any(map(math.isnan, bounds)):
            raise InputError("a bound cannot be NaN.")
        if bounds != sorted(bounds):
            raise InputError(f"min ({self.min}) is above max ({self.max}).")

    def covers(self, score: Score) -> bool:
        if self.where == "overall":
            return not score.group
        return self.where.items() <= score.group.items() if self.where else score.gated

    def judge(self, score: Score) -> Verdict:
        if not score.defined:
            passed, finding = False, f"has too little evidence ({score.reason or f'n = {score.n}'})"
        elif self.min is not None and score.value < self.min:
            passed, finding = False, f"is {_beside(score.value, self.min)}"
        elif self.max is not None and score.value > self.max:
            passed, finding = False, f"is {_beside(score.value, self.max)}"
        else:
            passed, finding = True, f"is {score.value:.4g}"
        limits = (("at least", self.min), ("at most", self.max))
        wanted = " and ".join(f"{words} {bound:.15g}" for words, bound in limits if bound is not None)
        return Verdict(score.name, score.group, passed, f"{score.label} {finding}; expected {wanted}")


def _beside(value: float, bound: float) -> str:
    """Round `value`, but never so far that it seems to meet the bound that it missed."""
    rounded = float(f"{value:.4g}")
    return f"{rounded:g}" if rounded != bound and (rounded < bound) == (value < bound) else repr(value)


Expectations = Mapping[str, Sequence[Expectation]]


def read_expectations(table: object) -> Expectations:
    """Validate ``{score: bounds}``, where the bounds are one mapping or a list of them."""
    example = "such as expect = { validity = { min = 0.9 } }"
    if not isinstance(table, Mapping):
        raise InputError(f"expect must map score names to bounds, {example}.")
    expectations = {}
    for name, bounds in table.items():
        with located(f"expect.{name}"):
            listed = bounds if isinstance(bounds, list) and bounds else [bounds]
            if not all(isinstance(item, Mapping) for item in listed):
                raise InputError(f"expected bounds, {example}, but got {bounds!r}.")
            expectations[str(name)] = [construct(Expectation, item) for item in listed]
    return expectations


def require_scores(expectations: Expectations, names: Collection[str]) -> None:
    """Refuse an expectation on a score that isn't among `names`: it could never be checked."""
    for name in expectations:
        if name not in names:
            raise InputError(f"expect: the check gives no score named {name!r}. {suggest(name, names)}")


def judge(result: Result, expectations: Expectations) -> list[Verdict]:
    """Return a verdict for each score that each expectation covers. One that covers none fails."""
    verdicts = []
    for name, bounds in expectations.items():
        scores = [score for score in result.scores if score.name == name]
        for expectation in bounds:
            covered = [expectation.judge(score) for score in scores if expectation.covers(score)]
            groups = [score.group or "overall" for score in scores]
            message = f"{name} has no group that matches where = {expectation.where}; it has [{some_of(groups, 10)}]"
            verdicts += covered or [Verdict(name, {}, False, message if scores else f"there is no score {name}")]
    return verdicts
