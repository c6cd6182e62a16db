"""The ``directional`` check: whether a perturbation moves a probability in the expected direction."""

import dataclasses
import functools
from concurrent.futures import Executor
from typing import Annotated, Any, Literal

import numpy as np
import pydantic
from numpy.typing import NDArray

from cfcore import Distributions, Finding, Floats, Model, ModelError, Plan, Result, Score, Spread, component, run_check
from cfcore.toolkit import Number, Size, View
from cfcore_text.behaviour.base import SHRINK, AnyPerturbation, PatternCheck, pattern_or
from cfcore_text.behaviour.perturbed import NOTHING_TESTED, UNCHANGED, PerturbedTexts, examples, rates, shrunk_failures
from cfcore_text.behaviour.sample import Sample
from cfcore_text.checks.answers import ScoreQuery
from cfcore_text.checks.choices import counting_no_choice, with_no_choice_rate
from cfcore_text.checks.scales import Scale, require_tolerance
from cfcore_text.checks.views import by_attribute, how_often

Direction = Literal["up", "down", "increase", "decrease"]


def directional(
    texts: Any,
    model: Any,
    perturbation: Any,
    target_class: Any = None,
    direction: Direction | None = None,
    tolerance: float = 0.0,
    *,
    shrink: int = SHRINK,
    seed: int = 0,
    executor: Executor | None = None,
    **options: Any,
) -> Result:
    """Measure `violation_rate`: how often a perturbation moves a probability in the wrong direction.

    A variant is a violation if it moves P(target_class) against `direction` by more than `tolerance`. This is the
    directional expectation test of Ribeiro et al. (2020). P may also be a margin or a score.

    texts: the texts, or a pattern if it is a string.
    model: a function of a list of texts, or an estimator. It must give more than labels.
    perturbation: a perturbation, its name, or a function from one text to another.
    target_class: the class whose probability is compared. Of two classes, the default is the second.
    direction: "up" or "increase" if the probability must not fall; "down" or "decrease" if it must not rise.
    tolerance: the largest move in the wrong direction that is allowed.
    shrink: the most texts that may be tried to find the fewest edits that cause one failure.
    seed: seeds everything random.
    executor: runs the model's batches.
    options: `batch_size`, `locale`, and the `n`, `languages` and slots of `from_pattern`.
    """
    keys = pattern_or(Directional, texts, options)
    keys |= {"target_class": target_class, "tolerance": tolerance, "shrink": shrink}
    keys |= {} if direction is None else {"direction": direction}
    return run_check(Directional(model=model, perturbation=perturbation, **keys), seed=seed, executor=executor)


@component
class Directional(PatternCheck):
    """Measure violation_rate: how often a perturbation moves a probability in the wrong direction.

    A variant is a violation if it moves P(target_class) against `direction` by more than `tolerance`. This is the
    directional expectation test of Ribeiro et al. (2020). P may also be a margin or a score.

    perturbation: a perturbation, its name or, from Python, a function from one text to another.
    target_class: the class whose probability is compared. Of two classes, the default is the second.
    direction: "up" or "increase" if the probability must not fall; "down" or "decrease" if it must not rise.
    tolerance: the largest move in the wrong direction that is allowed.
    shrink: the most texts that may be tried to find the fewest edits that cause one failure.
    """

    _: dataclasses.KW_ONLY
    perturbation: AnyPerturbation
    target_class: Any = None
    direction: Direction
    tolerance: Annotated[Number, pydantic.Field(ge=0, allow_inf_nan=False)] = 0.0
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

    def plan(self, sample: Sample, model: Model, seed: int) -> Plan:
        query = ScoreQuery(model, self.target_class)
        require_tolerance(self.tolerance, model)
        scores = with_no_choice_rate(["violation_rate", "mean_change"], model)
        return Plan(lambda: self._measure(PerturbedTexts(sample, self.perturbation, seed), query), scores)

    @property
    def _should_rise(self) -> bool:
        return self.direction in ("up", "increase")

    def _violated(self, before: Floats, after: Floats, scale: Scale) -> NDArray[np.bool_]:
        return (before - after if self._should_rise else after - before) > self.tolerance + scale.rounding

    def _measure(self, perturbed: PerturbedTexts, query: ScoreQuery) -> Result:
        answers = query.ask(perturbed.texts)
        if not answers.graded:
            raise ModelError("directional needs probabilities, but the model gives labels only.")
        scale, (before, after) = answers.scale, perturbed.sides(answers.values)
        changes, moved = after - before, self._violated(before, after, scale)
        violated = moved | np.isnan(changes)
        failures = perturbed.shrunk(
            moved, lambda cases, texts: self._violated(before[cases], query.ask(texts).values, scale), self.shrink
        )
        scores = rates("violation_rate", perturbed.sample, perturbed.rows, violated)
        everything, p = perturbed.sample.everything(perturbed.rows), scale.name
        change = Score("mean_change", **everything.mean(changes, scale, UNCHANGED, signed=True), scale=scale.kind)
        moves = f"{p if scale.bounded else f'The {p}'} {'falls' if self._should_rise else 'rises'}"
        moves += f" by more than {self.tolerance:g}" * bool(self.tolerance)
        summary, findings = [NOTHING_TESTED], []
        if scores[0].defined:
            summary = [f"{moves} in {how_often(violated, 'variant', scores[0])}."]
        if failures:
            message = f"{moves}, at worst by {np.abs(changes[moved]).max():.3g}. These edits are enough:"
            findings = [Finding("violation_rate", {}, moves, message, examples(failures.values()))]
        cases = perturbed.columns({"p_original": before, "p": after, "violated": violated}, failures)
        outcome = functools.partial("With all edits, {} goes from {:{form}} to {:{form}}".format, form=scale.form)
        views: list[View] = [*shrunk_failures(failures, lambda case: outcome(p, before[case], after[case]))]
        wanted = f"it should go {'up' if self._should_rise else 'down'}"
        views.append(Distributions(f"Change in {p}", [Spread.of("variants", changes)], wanted, 0))
        views += by_attribute(scores)
        guide = perturbed.guide({"violation_rate": "violated"}, violated * np.nan_to_num(np.abs(changes), nan=1))
        notes = perturbed.notes + answers.notes
        result = Result([*scores, change], cases, notes, summary=summary, findings=findings, views=views, guide=guide)
        fate = "Each case with such an answer counts as a violation, and is left out of mean_change."
        return counting_no_choice(result, query.model, answers.unfit, fate)
