"""Hold a result's scores to expectations."""

import contextlib
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

from cfcore.errors import ExpectationError, InputError, located
from cfcore.parameters import Number, component, construct
from cfcore.scores import Score, Verdict
from cfcore.wording import printable, some_of, suggest

_SHOWN = 10


@component
class Expectation:
    """Bounds on a score: one entry under ``expect``.

    min, max: the least and the greatest value that pass.
    where: limits it to the groups with these values, or to the "overall" score. By default it holds in every group.
    confident: the bounds must hold for the score's whole confidence interval.
    exact: `where` is a score's whole group, so its breakdowns are left out.
    """

    min: Number | None = None
    max: Number | None = None
    where: dict[str, Any] | Literal["overall"] | None = None
    confident: bool = False
    exact: bool = False

    def __post_init__(self) -> None:
        if not (bounds := [bound for bound in (self.min, self.max) if bound is not None]):
            raise InputError("give min, max or both.")
        if any(map(math.isnan, bounds)):
            raise InputError("a bound cannot be NaN.")
        if bounds != sorted(bounds):
            raise InputError(f"min ({self.min}) is above max ({self.max}).")
        if self.exact and not self.where:
            raise InputError('exact needs where, such as where = { concept = "gender" }.')

    def covers(self, score: Score) -> bool:
        if self.exact or self.where == "overall":
            return score.group == ({} if self.where == "overall" else self.where)
        return self.where.items() <= score.group.items() if self.where else score.gated

    def sizes(self, scores: Sequence[Score]) -> list[float]:
        """Return the size of each value that is past a bound, and of that bound, with 1 in the place of 0."""
        pairs = ((each.value, self._missed_by(each.value)) for each in scores if each.sufficient and self.covers(each))
        return [abs(size) for value, bound in pairs if bound is not None for size in (value, bound or 1.0)]

    def judge(self, score: Score, scale: float = 1.0) -> Verdict:
        missed, miss, severity = self._missed_by(score.value), 0.0, 0.0
        if not (score.defined and score.sufficient):
            passed, finding = False, f"has too little evidence ({score.reason or f'n = {score.n}'})"
        elif missed is not None:
            passed, finding = False, f"is {_beside(score.value, missed)}"
            severity = (miss := abs(score.value - missed)) / scale
        elif not self.confident:
            passed, finding = True, f"is {score.value:.4g}"
        elif score.interval is None or any(map(math.isnan, score.interval)):
            passed, finding = False, f"is {score.value:.4g}, but has no interval (n = {score.n})"
        else:
            misses = [(end, self._missed_by(end)) for end in score.interval]
            ends = " to ".join(f"{end:.4g}" if bound is None else _beside(end, bound) for end, bound in misses)
            passed = not (miss := max(0.0 if bound is None else abs(end - bound) for end, bound in misses))
            finding = f"is {score.value:.4g}, {'and' if passed else 'but'} its 95% interval is {ends}"
        limits = (("at least", self.min), ("at most", self.max))
        wanted = " and ".join(f"{words} {bound:.15g}" for words, bound in limits if bound is not None)
        message = f"{score.label} {finding}; expected {wanted}{' over the whole interval' * self.confident}"
        return Verdict(score.name, score.group, passed, message, miss, severity)

    def _missed_by(self, value: float) -> float | None:
        """Return the bound that `value` is on the wrong side of, if any."""
        is_low, is_high = self.min is not None and value < self.min, self.max is not None and value > self.max
        return self.min if is_low else self.max if is_high else None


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
            listed = bounds if isinstance(bounds, list | tuple) and bounds else [bounds]
            if not all(isinstance(item, Mapping) for item in listed):
                raise InputError(f"expected bounds, {example}, but got {bounds!r}.")
            expectations[str(name)] = [construct(Expectation, item) for item in listed]
    return expectations


def require_scores(expectations: Expectations, names: Collection[str]) -> None:
    """Refuse an expectation on a score that isn't among `names`: it could never be checked."""
    for name in expectations:
        if name not in names:
            raise InputError(f"expect: the check gives no score named {name!r}. {suggest(name, names)}")


def judge(all_scores: Sequence[Score], expectations: Expectations) -> list[Verdict]:
    """Return a verdict for each score that each expectation covers. One that covers none fails."""
    verdicts = []
    for name, bounds in expectations.items():
        scores = [score for score in all_scores if score.name == name]
        groups = [score.group or "overall" for score in scores]
        scale = max((size for each in bounds for size in each.sizes(scores) if 0 < size < math.inf), default=1.0)
        for expectation in bounds:
            covered = sorted((expectation.judge(s, scale) for s in scores if expectation.covers(s)), key=Verdict.rank)
            message = f"{name} has no group that matches where = {expectation.where}; it has [{some_of(groups, 10)}]"
            verdicts += covered or [Verdict(name, {}, False, message if scores else f"there is no score {name}")]
    return verdicts


def with_misses(verdicts: Sequence[Verdict], scores: Sequence[Score], expect: object) -> list[Verdict]:
    """Measure the misses of verdicts that were stored without any, by judging their scores again."""
    with contextlib.suppress(InputError):  # A record without readable expectations still opens.
        measured = {each.message: each for each in judge(scores, read_expectations(expect))}
        verdicts = [measured.get(each.message, each) for each in verdicts]
    return list(verdicts)


def raise_on_failure(verdicts: Sequence[Verdict]) -> None:
    """Raise an `ExpectationError` if any verdict is a failure. The worst comes first."""
    __tracebackhide__ = True
    if failures := [printable(each.message) for each in sorted(verdicts, key=Verdict.rank) if not each.passed]:
        rest = [f"and {len(failures) - _SHOWN:,} more"] * (len(failures) > _SHOWN)
        raise ExpectationError("\n".join(failures[:_SHOWN] + rest))
