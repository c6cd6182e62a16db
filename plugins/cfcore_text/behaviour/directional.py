"""The ``directional`` check: whether a perturbation moves a probability in the expected direction."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from typing import Annotated, Any, Literal

import numpy as np
import pydantic
from numpy.typing import NDArray

from cfcore import (
    Distributions,
    Finding,
    Floats,
    InputError,
    Model,
    ModelError,
    Plan,
    Result,
    Score,
    Spread,
    component,
    run_check,
)
from cfcore.toolkit import Number, Size, View, counted
from cfcore_text.behaviour.base import SHRINK, PatternCheck, pattern_or
from cfcore_text.behaviour.perturbation_set import PERTURBATION, OneOrMore, PerturbationSet
from cfcore_text.behaviour.perturbed import (
    NOTHING_TESTED,
    UNCHANGED,
    PerturbedTexts,
    examples,
    shrunk_failures,
    worst_perturbation,
)
from cfcore_text.behaviour.sample import Sample
from cfcore_text.behaviour.shrinking import Failure
from cfcore_text.checks.answers import ScoreQuery
from cfcore_text.checks.choices import counting_no_choice, with_no_choice_rate
from cfcore_text.checks.scales import Scale, require_tolerance
from cfcore_text.checks.views import by_attribute, how_often

Direction = Literal["up", "down", "increase", "decrease"]
_Move = Annotated[Number, pydantic.Field(ge=0, allow_inf_nan=False)]


def directional(
    texts: Any,
    model: Any,
    perturbation: Any,
    target_class: Any = None,
    direction: Direction | None = None,
    tolerance: float = 0.0,
    *,
    min_change: float = 0.0,
    shrink: int = SHRINK,
    seed: int = 0,
    executor: Executor | None = None,
    **options: Any,
) -> Result:
    """Measure `violation_rate`: how often a perturbation moves a probability in the wrong direction.

    A variant is a violation if it moves P(target_class) against `direction` by more than `tolerance`, or with it by
    less than `min_change`. This is the directional expectation test of Ribeiro et al. (2020). P may also be a margin or
    a score.

    texts: the texts, or a pattern if it is a string.
    model: a function of a list of texts, or an estimator. It must give more than labels.
    perturbation: a perturbation, its name, or a function from one text to another. Or a list, to test one by one.
    target_class: the class whose probability is compared. Of two classes, the default is the second.
    direction: "up" or "increase" if the probability must not fall; "down" or "decrease" if it must not rise.
    tolerance: the largest move in the wrong direction that is allowed.
    min_change: the least move in the right direction that is demanded. Without it, not to move is no violation.
    shrink: the most texts that may be tried to find the fewest edits that cause one failure.
    seed: seeds everything random.
    executor: runs the model's batches.
    options: `batch_size`, `locale`, and the `n`, `languages` and slots of `from_pattern`.
    """
    keys = pattern_or(Directional, texts, options)
    keys |= {"target_class": target_class, "tolerance": tolerance, "min_change": min_change, "shrink": shrink}
    keys |= {} if direction is None else {"direction": direction}
    return run_check(Directional(model=model, perturbation=perturbation, **keys), seed=seed, executor=executor)


@component
class Directional(PatternCheck):
    """Measure violation_rate: how often a perturbation moves a probability in the wrong direction.

    A variant is a violation if it moves P(target_class) against `direction` by more than `tolerance`, or with it by
    less than `min_change`. This is the directional expectation test of Ribeiro et al. (2020). P may also be a margin or
    a score.

    perturbation: a perturbation, its name or, from Python, a function from one text to another. Or a list of them,
        which are tested one by one.
    target_class: the class whose probability is compared. Of two classes, the default is the second.
    direction: "up" or "increase" if the probability must not fall; "down" or "decrease" if it must not rise.
    tolerance: the largest move in the wrong direction that is allowed.
    min_change: the least move in the right direction that is demanded. Without it, not to move is no violation.
    shrink: the most texts that may be tried to find the fewest edits that cause one failure.
    """

    _: dataclasses.KW_ONLY
    perturbation: OneOrMore
    target_class: Any = None
    direction: Direction
    tolerance: _Move = 0.0
    min_change: _Move = 0.0
    shrink: Size = SHRINK

    example_parameters = (
        {
            "model": "my_project:sentiment",
            "texts": "reviews.csv",
            "perturbation": {"use": "add_text", "suffix": "It was great."},
            "target_class": "positive",
            "direction": "up",
        },
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tolerance and self.min_change:
            raise InputError("tolerance allows a move that min_change forbids. Give only one of them.")

    def plan(self, sample: Sample, model: Model, seed: int) -> Plan:
        query, perturbations = ScoreQuery(model, self.target_class), PerturbationSet(self.perturbation, sample.corpus)
        require_tolerance(self.tolerance, model)
        require_tolerance(self.min_change, model, "min_change")
        scores = with_no_choice_rate(["violation_rate", "mean_change"], model)
        return Plan(lambda: self._measure(PerturbedTexts(sample, perturbations, seed), query), scores)

    @property
    def _sign(self) -> int:
        return 1 if self.direction in ("up", "increase") else -1

    def _wrong_way(self, changes: Floats, scale: Scale) -> NDArray[np.bool_]:
        return -self._sign * changes > self.tolerance + scale.rounding

    def _too_little(self, changes: Floats, scale: Scale) -> NDArray[np.bool_]:
        least = self.min_change - min(scale.rounding, self.min_change / 2)
        return (self._sign * changes < least) & ~self._wrong_way(changes, scale) & bool(self.min_change)

    def _measure(self, perturbed: PerturbedTexts, query: ScoreQuery) -> Result:
        answers = query.ask(perturbed.texts)
        if not answers.graded:
            raise ModelError("directional needs probabilities, but the model gives labels only.")
        scale, (before, after) = answers.scale, perturbed.sides(answers.values)
        changes = after - before
        wrong, short = self._wrong_way(changes, scale), self._too_little(changes, scale)
        violated = wrong | short | np.isnan(changes)
        shrunk = perturbed.shrunk(
            wrong, lambda cases, texts: self._wrong_way(query.ask(texts).values - before[cases], scale), self.shrink
        )
        # Fewer edits would move it less still, so these stay whole.
        whole = {case: perturbed.failure(case) for case in np.flatnonzero(short).tolist()}
        scores = perturbed.rates("violation_rate", violated)
        for part in (perturbed.sample.everything(perturbed.rows), *perturbed.by_perturbation()):
            scores.append(Score("mean_change", **part.mean(changes, scale, UNCHANGED, signed=True), scale=scale.kind))
        summary = [NOTHING_TESTED]
        if scores[0].defined:
            summary = [f"{self._violation(scale)} in {how_often(violated, 'variant', scores[0])}."]
            summary += [*worst_perturbation(scores), *self._caveats(before, changes, scale)]
        findings = list(self._findings(shrunk, whole, changes, scale))
        cases = perturbed.columns({"p_original": before, "p": after, "violated": violated}, shrunk)
        outcome = functools.partial("With all edits, {} goes from {:{form}} to {:{form}}".format, form=scale.form)
        views: list[View] = [*shrunk_failures(shrunk | whole, lambda at: outcome(scale.name, before[at], after[at]))]
        wanted = f"it should go {'up' if self._sign > 0 else 'down'}"
        spreads = [Spread.of(part.group[PERTURBATION], changes[part.cases]) for part in perturbed.by_perturbation()]
        views.append(Distributions(f"Change in {scale.name}", spreads or [Spread.of("variants", changes)], wanted, 0))
        views += by_attribute(scores)
        badness = violated * np.nan_to_num(self.min_change - self._sign * changes, nan=1)
        guide = perturbed.guide({"violation_rate": "violated"}, badness)
        notes = perturbed.notes + answers.notes
        result = Result(scores, cases, notes, summary=summary, findings=findings, views=views, guide=guide)
        fate = "Each case with such an answer counts as a violation, and is left out of mean_change."
        return counting_no_choice(result, query.model, answers.unfit, fate)

    def _moves(self, scale: Scale, *, rightly: bool) -> str:
        """Word a move in the right direction that is too small, or one in the wrong direction that is too large."""
        verb = "rises" if rightly == (self._sign > 0) else "falls"
        moves = f"{scale.name if scale.bounded else f'The {scale.name}'} {verb}"
        if rightly:
            return f"{moves} by less than {self.min_change:g}"
        return moves + f" by more than {self.tolerance:g}" * bool(self.tolerance)

    def _violation(self, scale: Scale) -> str:
        if self.min_change:
            return f"{self._moves(scale, rightly=True)}, if at all,"
        return self._moves(scale, rightly=False)

    def _caveats(self, before: Floats, changes: Floats, scale: Scale) -> Iterator[str]:
        """Say what the rate hides: variants that pass without a move, or that could not have moved enough."""
        if not self.min_change and (still := int((np.abs(changes) <= scale.rounding).sum())):
            yield f"It does not move in {counted(still, 'variant')}. To count that as a violation, set min_change."
        end = int(self._sign > 0)
        if scale.bounded and (cramped := np.count_nonzero(self._too_little(end - before, scale))):
            yield f"In {cramped:,} of those it starts within {self.min_change:g} of {end}, so it can't move that far."

    def _findings(
        self, wrong: Mapping[int, Failure], short: Mapping[int, Failure], changes: Floats, scale: Scale
    ) -> Iterator[Finding]:
        if wrong:
            moves = self._moves(scale, rightly=False)
            message = f"{moves}, at worst by {np.abs(changes[list(wrong)]).max():.3g}. These edits are enough:"
            yield Finding("violation_rate", {}, moves, message, examples(wrong.values()))
        if short:
            moves = self._moves(scale, rightly=True)
            message = f"{moves}, or stays as it is, in {counted(len(short), 'variant')}:"
            yield Finding("violation_rate", {}, moves, message, examples(short.values()))
