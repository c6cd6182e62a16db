"""Does a probability move the way that it should?"""

import dataclasses
from concurrent.futures import Executor
from typing import Annotated, Any, Literal

import numpy as np
import pydantic
from numpy.typing import NDArray

from cfcore import Distributions, Finding, Floats, Model, ModelError, Plan, Result, Score, Spread, component
from cfcore.toolkit import Number, Size, View
from cfcore_text.behaviour.base import SHRINK, AnyPerturbation, PatternCheck, pattern_or
from cfcore_text.behaviour.perturbed import NOTHING_TESTED, UNCHANGED, PerturbedTexts, examples, rates
from cfcore_text.behaviour.sample import Sample
from cfcore_text.behaviour.views import by_attribute, shrunk_failures
from cfcore_text.checks.answers import Question
from cfcore_text.checks.views import how_often

Direction = Literal["up", "down", "increase", "decrease"]

#: A single-precision model's answer to one text differs by this much from batch to batch.
_ROUNDING = 1e-6


def directional(
    texts: Any,
    model: Any,
    perturbation: Any,
    target_class: Any,
    direction: Direction,
    tolerance: float = 0.0,
    *,
    shrink: int = SHRINK,
    seed: int = 0,
    executor: Executor | None = None,
    **options: Any,
) -> Result:
    """Measure how often a perturbation moves P(target_class) against `direction`, by more than `tolerance`.

    A string is a pattern. `options` are `batch_size`, `locale`, and the `n`, `languages` and slots of `from_pattern`.
    """
    return Directional(
        model=model,
        perturbation=perturbation,
        target_class=target_class,
        direction=direction,
        tolerance=tolerance,
        shrink=shrink,
        **pattern_or(Directional, texts, options),
    ).with_seed(seed, executor)


@component
class Directional(PatternCheck):
    """Measure violation_rate: how often P(target_class) moves against `direction` by more than `tolerance`.

    direction: "up" or "increase" if the perturbation must not lower it; "down" or "decrease" if it must not raise it.
    texts: a file or a list. Or give a pattern, with its slots, n and languages.
    """

    _: dataclasses.KW_ONLY
    perturbation: AnyPerturbation
    target_class: Any
    direction: Direction
    tolerance: Annotated[Number, pydantic.Field(ge=0, lt=1)] = 0.0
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
        question = Question(model, self.target_class)
        return Plan(
            lambda: self._measure(PerturbedTexts(sample, self.perturbation, seed), question),
            ["violation_rate", "mean_change"],
        )

    @property
    def _should_rise(self) -> bool:
        return self.direction in ("up", "increase")

    def _violated(self, before: Floats, after: Floats) -> NDArray[np.bool_]:
        return (before - after if self._should_rise else after - before) > self.tolerance + _ROUNDING

    def _measure(self, trials: PerturbedTexts, question: Question) -> Result:
        answers = question.ask(trials.texts)
        if not answers.graded:
            raise ModelError("directional needs probabilities, but the model gives labels only.")
        before, after = trials.sides(answers.probabilities)
        violated = self._violated(before, after)
        failures = trials.shrunk(
            violated, lambda cases, texts: self._violated(before[cases], question.ask(texts).probabilities), self.shrink
        )
        scores = rates("violation_rate", trials.sample, trials.rows, violated)
        change = Score("mean_change", **trials.sample.everything(trials.rows).mean(after - before, (-1, 1), UNCHANGED))
        moves = f"P({answers.target}) {'falls' if self._should_rise else 'rises'}"
        moves += f" by more than {self.tolerance:g}" * bool(self.tolerance)
        summary, findings = [NOTHING_TESTED], []
        if change.defined:
            summary = [f"{moves} in {how_often(violated, 'variant', scores[0])}."]
        if failures:
            message = f"{moves}, at worst by {np.abs(after - before)[violated].max():.3g}. These edits are enough:"
            findings = [Finding("violation_rate", {}, moves, message, examples(failures.values()))]
        cases = trials.columns({"p_original": before, "p": after, "violated": violated}, failures)
        p = f"P({answers.target})"
        views: list[View] = [
            *shrunk_failures(
                failures, lambda case: f"With all edits, {p} goes from {before[case]:.3f} to {after[case]:.3f}"
            ),
            Distributions(
                f"Change in {p}",
                [Spread.of("variants", after - before)],
                f"it should go {'up' if self._should_rise else 'down'}",
                0,
            ),
            *by_attribute(scores),
        ]
        guide = trials.guide({"violation_rate": "violated"}, violated * np.abs(after - before))
        notes = trials.notes + answers.notes
        return Result([*scores, change], cases, notes, summary=summary, findings=findings, views=views, guide=guide)
