"""What changed between two results of one check."""

import dataclasses
import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any

import numpy as np
import pydantic

from cfcore import CaseGuide, Estimate, InputError, Intervals, Result, Score, Verdict, component
from cfcore.toolkit import MAX_ROWS, Interval, Items, Number, some_of, suggest
from cfcore_report.diff.cases import ROUNDING
from cfcore_report.diff.intervals import Pairing, unpaired_interval
from cfcore_report.formatting import number
from cfcore_report.selection import SEARCHABLE

NOTHING_GATED = Verdict("", {}, False, "No score could regress: none has both enough evidence and a better way.")
_UNITS = {None: "probabilities", "score": "the units of a score"}


def diff_results(
    old: Result,
    new: Result,
    *,
    tolerance: float = 0.0,
    significant: bool = False,
    scores: str | Iterable[str] | None = None,
) -> Result:
    """Compare two results of one check. Return a result of the changes, with a failed verdict for each regression.

    Each score is the new value less the old. A regression is a change in the worse direction, or a score that is no
    longer defined. Where both results have the same cases, a change has a paired 95% interval: Student's t over the
    independent units, with the variance of DeLong et al. (1988) for an AUC. Otherwise the two scores' own intervals are
    combined as if they were independent (Newcombe 1998).

    old, new: the results before and after the change.
    tolerance: how much worse a score may get without being a regression.
    significant: whether a regression needs its whole interval to be worse than `tolerance`.
    scores: the names of the scores to compare. The default is all.
    """
    gate = RegressionGate(tolerance, significant, scores)  # type: ignore[arg-type]
    for name, result in (("old", old), ("new", new)):
        if not isinstance(result, Result):
            raise InputError(f"{name} must be a Result, not a {type(result).__name__}. Result.load reads a file.")
    uses = [result.provenance.check.get("use") for result in (old, new)]
    if all(uses) and uses[0] != uses[1]:
        raise InputError(f"The results are of different checks: {uses[0]} and {uses[1]}.")
    changes = list(_changes(old, new, gate.scores))
    if not any(change.old and change.new for change in changes):
        raise InputError("The results have no score in common.")
    scales = _scales(changes)
    judged = {change: verdict for change in changes if (verdict := gate.judge(change, scales[change.either.name]))}
    verdicts = sorted(judged.values(), key=Verdict.rank) or [NOTHING_GATED]
    failed = {change: verdict.rank() for change, verdict in judged.items() if not verdict.passed}
    moved = [change for change in changes if change.moved]
    summary = f"Scores that changed: {len(moved):,} of {len(changes):,}. Each value below is new less old."
    cases: dict[str, Any] = {
        "score": [change.either.label for change in changes],
        "old": [_value(change.old) for change in changes],
        "new": [_value(change.new) for change in changes],
        "change": [change.value for change in changes],
        "paired": [change.paired for change in changes],
        "regressed": [change in failed for change in changes],
    }

    def rank(change: Change) -> tuple[Any, ...]:
        """Regressions come first, the worst leading; then what a summary would show, and then the largest."""
        size = abs(np.nan_to_num(change.value)) / scales[change.either.name]
        return failed.get(change) or (1, not change.either.headline, -size)

    ranked, rows = sorted(moved, key=rank), {change: row for row, change in enumerate(changes)}
    # Each score's first has a place, however many groups of another score are ahead of it.
    firsts = {change.either.name: change for change in reversed(ranked)}
    kept = set(sorted(ranked, key=lambda each: firsts[each.either.name] is not each)[:MAX_ROWS])
    listed, others = ([change for change in ranked if (change in kept) == wanted] for wanted in (True, False))
    summary += f" The {len(listed)} that matter most are listed." * (len(moved) > len(listed))
    return Result(
        [change.as_score(shown=change in kept) for change in changes],
        cases,
        list(_notes(old, new, moved)),
        name=f"{new.name}: changes",
        verdicts=verdicts,
        summary=[summary],
        views=list(_charts(listed or changes[:1], others[:SEARCHABLE], scales, failed)),
        guide=CaseGuide(worst=[rows[change] for change in ranked[:SEARCHABLE]], aliases=new.guide.aliases),
    )


def _scales(changes: Iterable["Change"]) -> dict[str, float]:
    """Return, by name, the size that a score's changes are measured against: its largest value, or at least 1."""
    scales: dict[str, float] = {}
    for change in changes:
        sizes = filter(math.isfinite, (abs(_value(change.old)), abs(_value(change.new))))
        scales[change.either.name] = max([scales.get(change.either.name, 1.0), *sizes])
    return scales


def _charts(
    drawn: Sequence["Change"], others: Sequence["Change"], scales: Mapping[str, float], failed: Container["Change"]
) -> Iterator[Intervals]:
    """Scores between -1 and 1 share an axis. Any other has a unit of its own, and so a chart of its own."""

    def title_of(change: Change) -> str:
        return "Changes" if scales[change.either.name] == 1 else f"Changes in {change.either.name}"

    def estimates(changes: Iterable[Change], title: str) -> list[Estimate]:
        return [
            Estimate.of(each.as_score(), each.label + " \N{BALLOT X}" * (each in failed))
            for each in changes
            if title_of(each) == title
        ]

    for title in dict.fromkeys(map(title_of, drawn)):
        caption = (
            "Each with its old and new value, and the 95% interval of the change. \N{BALLOT X} marks a regression."
        )
        yield Intervals(title, estimates(drawn, title), "new less old", 0, caption, [0], estimates(others, title))


def _value(score: Score | None) -> float:
    return score.value if score and score.defined else math.nan


@dataclasses.dataclass(frozen=True, eq=False)
class Change:
    """One score in two results. At least one has it."""

    old: Score | None
    new: Score | None
    interval: Interval | None = None
    paired: bool = False

    @property
    def either(self) -> Score:
        score = self.new or self.old
        assert score
        return score

    @property
    def rescaled(self) -> str | None:
        """Say why the two can't be compared, if they are in other units."""
        if not (self.old and self.new and self.old.defined and self.new.defined) or self.old.scale == self.new.scale:
            return None
        was, now = (_UNITS.get(score.scale, score.scale) for score in (self.old, self.new))
        return f"was in {was}, and is now in {now}, so the two can't be compared"

    @property
    def value(self) -> float:
        if self.rescaled:
            return math.nan
        old, new = _value(self.old), _value(self.new)
        return 0.0 if math.isclose(old, new, rel_tol=ROUNDING, abs_tol=ROUNDING) else new - old

    @property
    def moved(self) -> bool:
        return self.value != 0 and not (math.isnan(_value(self.old)) and math.isnan(_value(self.new)))

    @property
    def label(self) -> str:
        """The score's label with its old and new value, in as many digits as tell them apart."""
        for digits in range(4, 18):
            old, new = (_state(each, f"{{:.{digits}g}}".format) for each in (self.old, self.new))
            if old != new or not self.moved:
                break
        return f"{self.either.label}: {old} \N{RIGHTWARDS ARROW} {new}"

    def as_score(self, shown: bool = True) -> Score:
        told = ", and ".join(f"{verb} {_state(score)}" for verb, score in (("was", self.old), ("is", self.new)))
        defined = not math.isnan(self.value)
        return dataclasses.replace(
            self.either,
            value=self.value,
            n=min(score.n for score in (self.old, self.new) if score) if defined else 0,
            interval=self.interval,
            p_value=None,
            reason=None if defined else f"it {self.rescaled or told}",
            gated=self.either.gated or shown,
            detail=not shown,
        )


def _state(score: Score | None, write: Callable[[float], str] = number) -> str:
    return "absent" if score is None else write(score.value) if score.defined else "undefined"


def _changes(old: Result, new: Result, names: Iterable[str] | None) -> Iterator[Change]:
    known = {score.name for result in (old, new) for score in result.scores}
    for name in names or ():
        if name not in known:
            raise InputError(f"There is no score named {name!r}. {suggest(name, known)}")
    wanted = set(names or (name for name in known if not name.startswith("_")))
    before, after = ({score.identity: score for score in each.scores if score.name in wanted} for each in (old, new))
    pairing = Pairing(old, new)
    for identity in before | after:
        first, second = before.get(identity), after.get(identity)
        if first and second and first.defined and second.defined and first.scale == second.scale:
            paired = pairing.interval(first, second)
            yield Change(first, second, paired or unpaired_interval(first, second), paired is not None)
        else:
            yield Change(first, second)


@component
class RegressionGate:
    tolerance: Annotated[Number, pydantic.Field(ge=0)]
    significant: bool
    scores: Items[str] | None

    def judge(self, change: Change, scale: float) -> Verdict | None:
        """Judge a score that was defined and has a better direction. One with too little evidence never passes."""
        old, score = change.old, change.either
        if not (old and old.defined and old.gated and old.better):
            return None
        if change.rescaled:
            return Verdict(score.name, score.group, False, f"{score.label} {change.rescaled}")
        if math.isnan(change.value):
            now = f"undefined ({score.reason or 'n = 0'})" if change.new else "absent"
            return Verdict(score.name, score.group, False, f"{score.label} was {number(old.value)}, and is now {now}")
        if old.sufficient and not score.sufficient:
            return Verdict(
                score.name, score.group, False, f"{score.label} now has too little evidence ({score.reason})"
            )
        sign = 1 if old.better == "lower" else -1
        # With no interval, nothing shows that the move is chance.
        worsening = min(sign * end for end in change.interval) if self.significant and change.interval else math.inf
        regressed = min(worsening, sign * change.value) > self.tolerance + ROUNDING
        if not (regressed or score.sufficient):
            return None
        write = number if number(old.value) != number(score.value) else repr
        message = f"{score.label} went from {write(old.value)} to {write(score.value)}"
        if change.interval:
            how = "paired" if change.paired else "unpaired"
            message += f" (change {' to '.join(map(number, change.interval))}, {how} 95% interval)"
        message = f"{message}; {old.better} is better" if change.moved else f"{score.label} is unchanged"
        miss = sign * change.value - self.tolerance if regressed else 0.0
        return Verdict(score.name, score.group, not regressed, message, miss, miss / scale)


def _notes(old: Result, new: Result, moved: list[Change]) -> Iterator[str]:
    for what, part in (("Parameters", "check"), ("Inputs", "inputs"), ("Versions", "versions")):
        before, after = getattr(old.provenance, part), getattr(new.provenance, part)
        if differing := [name for name in before | after if before.get(name) != after.get(name)]:
            yield f"{what} that differ: {some_of(differing, 20)}."
    if old.provenance.models and new.provenance.models and old.provenance.models != new.provenance.models:
        yield f"The model differs: it was {_models(old)}, and is {_models(new)}."
    if old.provenance.seed != new.provenance.seed:
        yield f"The seed was {old.provenance.seed}, and is {new.provenance.seed}."
    if unpaired := sum(change.interval is not None and not change.paired for change in moved):
        yield f"Changes with an unpaired interval, as they are not known to follow from the same cases: {unpaired:,}."
    if ungated := dict.fromkeys(
        change.either.name for change in moved if not (change.either.better and change.either.gated)
    ):
        yield f"Changed, but not gated, for lack of a better way or in a breakdown: {some_of(list(ungated), 20)}."


def _models(result: Result) -> str:
    named = [f"{name} ({version})" if version else name for name, version in result.provenance.models.items()]
    return some_of(named, 5)
