"""The ``invariance`` check: whether labels stay the same where they should."""

import dataclasses
from collections import Counter
from concurrent.futures import Executor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore import CaseGuide, Finding, Model, Plan, Result, Score, component, run_check
from cfcore.toolkit import Labels, Size, View, as_labels, counted, require_class, some_of, worst_rows
from cfcore_text.behaviour.base import SHRINK, PatternCheck, pattern_or
from cfcore_text.behaviour.perturbation_set import OneOrMore, PerturbationSet
from cfcore_text.behaviour.perturbed import (
    NOTHING_TESTED,
    PerturbedTexts,
    flip_findings,
    rates,
    shrunk_failures,
    worst_perturbation,
)
from cfcore_text.behaviour.sample import Sample
from cfcore_text.checks.answers import PredictedLabels, as_classifier, no_choice, predict_labels
from cfcore_text.checks.choices import counting_no_choice, with_no_choice_rate
from cfcore_text.checks.true_labels import match_true_labels
from cfcore_text.checks.views import EXAMPLES, by_attribute, clipped, how_often

_FLIPS = "Each case with such an answer counts as a flip."


def invariance(
    pattern_or_texts: Any,
    model: Any,
    perturbation: Any = None,
    expectation: Any = None,
    *,
    target_class: Any = None,
    shrink: int = SHRINK,
    seed: int = 0,
    executor: Executor | None = None,
    **options: Any,
) -> Result:
    """Measure `flip_rate`: the share of texts whose label changes where it should not.

    With a perturbation, each variant should get the label of its source text. Without one, each text should get
    `expectation`, or else the label that most texts get. This is the invariance test of Ribeiro et al. (2020).

    pattern_or_texts: a pattern, if it is a string; or else the texts.
    model: a function of a list of texts, or an estimator.
    perturbation: a perturbation, its name, or a function from one text to another. Or a list, to test one by one.
    expectation: the label that every text should get.
    target_class: of a multi-label model, the one label to test. Without it, a change in any label is a flip.
    shrink: the most texts that may be tried to find the fewest edits that cause one failure.
    seed: seeds everything random.
    executor: runs the model's batches.
    options: `batch_size`, `locale`, and the `n`, `languages` and slots of `from_pattern`.
    """
    texts = pattern_or(Invariance, pattern_or_texts, options)
    keys = {"expectation": expectation, "target_class": target_class, "shrink": shrink}
    return run_check(Invariance(model=model, perturbation=perturbation, **keys | texts), seed=seed, executor=executor)


@component
class Invariance(PatternCheck):
    """Measure flip_rate: the share of texts whose label changes where it should not.

    With a perturbation, each variant should get the label of its source text. Without one, each text should get
    `expectation`, or else the label that most texts get. This is the invariance test of Ribeiro et al. (2020).

    perturbation: a perturbation, its name or, from Python, a function from one text to another. Or a list of them,
        which are tested one by one.
    expectation: the label that every text should get.
    target_class: of a multi-label model, the one label to test. Without it, a change in any label is a flip.
    shrink: the most texts that may be tried to find the fewest edits that cause one failure.
    """

    _: dataclasses.KW_ONLY
    perturbation: OneOrMore | None = None
    expectation: Any = None
    target_class: Any = None
    shrink: Size = SHRINK

    example_parameters = (
        {"model": "my_project:sentiment", "texts": "reviews.csv", "perturbation": "add_typos"},
        {
            "model": "my_project:sentiment",
            "pattern": "{name} was {a:word} guide.",
            "slots": {"word": ["good", "awful"]},
        },
    )

    def plan(self, sample: Sample, model: Model, seed: int) -> Plan:
        model = as_classifier(model, self.target_class, exclusive=self.expectation is not None)
        if self.expectation is not None and model.classes is not None:
            require_class(self.expectation, model.classes, "expectation")
        scores = with_no_choice_rate(["flip_rate"], model)
        if self.perturbation is None:
            return Plan(lambda: self._among_texts(sample, model), scores)
        scores = scores if self.expectation is None else [*scores, "unexpected_rate"]
        perturbations = PerturbationSet(self.perturbation, sample.corpus)
        return Plan(lambda: self._under_perturbation(PerturbedTexts(sample, perturbations, seed), model), scores)

    def _expected(self, decisions: PredictedLabels) -> Labels:
        return match_true_labels([self.expectation], decisions)[0]

    def _under_perturbation(self, perturbed: PerturbedTexts, model: Model) -> Result:
        decisions = predict_labels(model, perturbed.texts)
        before, after = perturbed.sides(decisions.labels)
        flipped = (before != after) | no_choice(after)
        scores = perturbed.rates("flip_rate", flipped)
        summary = [NOTHING_TESTED]
        if scores[0].defined:
            summary = [f"The label flips in {how_often(flipped, 'variant', scores[0])}.", *worst_perturbation(scores)]
        if self.expectation is not None:
            scores += perturbed.rates("unexpected_rate", after != self._expected(decisions))
            perturbed.notes.append(
                "flip_rate compares a variant with its source, and unexpected_rate with expectation."
            )
        failures = perturbed.shrunk_flips(model, before, after, self.shrink)
        cases = perturbed.columns({"prediction_original": before, "prediction": after, "flipped": flipped}, failures)
        findings = flip_findings("flip_rate", before, failures)
        views: list[View] = [*shrunk_failures(failures, lambda case: f"Loses the label {before[case]}")]
        views += by_attribute(scores)
        guide = perturbed.guide({"flip_rate": "flipped"}, flipped)
        result = Result(scores, cases, perturbed.notes, summary=summary, findings=findings, views=views, guide=guide)
        return counting_no_choice(result, model, no_choice(decisions.labels), _FLIPS)

    def _among_texts(self, sample: Sample, model: Model) -> Result:
        texts, rows = sample.corpus.texts, np.arange(len(sample.corpus.texts))
        decisions = predict_labels(model, texts)
        notes = [*sample.notes(), f"Texts: {len(texts):,} tried, none changed or skipped, as there is no perturbation."]
        if self.expectation is None:
            (label, count), *others = Counter(decisions.labels).most_common()
            if others and others[0][1] == count:
                notes.append(f"No label has a majority. Of those that tie, the first was taken: {label!r}.")
            wanted, which = as_labels([label]), "majority"
        else:
            wanted, which = self._expected(decisions), "expected"
        flipped = (decisions.labels != wanted) | no_choice(decisions.labels)
        cases = sample.columns(rows, {"text": texts, "prediction": decisions.labels, "flipped": flipped})
        if self.expectation is None and len(sample.corpus.sources) < 2:
            why = "one text always agrees with itself; give more, an expectation or a perturbation"
            score = Score("flip_rate", **sample.everything(rows).undefined(why), better="lower")
            result = Result([score], cases, notes, summary=["Nothing was tested."])
            return counting_no_choice(result, model, no_choice(decisions.labels), _FLIPS)
        scores = rates("flip_rate", sample, rows, flipped)
        summary = f"The {which} label {wanted[0]!r} is missed in {how_often(flipped, 'text', scores[0])}."
        findings, views = _other_labels(sample, decisions.labels, flipped), by_attribute(scores)
        guide = CaseGuide(["text"], sample.unit or "text", {"flip_rate": "flipped"}, worst_rows(flipped))
        result = Result(scores, cases, notes, summary=[summary], findings=findings, views=views, guide=guide)
        return counting_no_choice(result, model, no_choice(decisions.labels), _FLIPS)


def _other_labels(sample: Sample, labels: Labels, flipped: NDArray[np.bool_]) -> list[Finding]:
    """Return a finding for each other label, with the slot values and attributes that always lead to it."""
    findings = []
    parts = list(sample.parts(np.arange(len(labels)))) if flipped.any() else []
    for label, count in Counter(labels[flipped]).most_common():
        strayed = labels == as_labels([label])
        causes = [part for part in parts if len(part.cases) > 1 and strayed[part.cases].all()] * (not strayed.all())
        named = [f"{name}={value}" for part in causes for name, value in part.group.items()]
        always = f" So it is for every text with: {some_of(named, 10)}." if named else ""
        shown = [clipped(sample.corpus.texts[row], 80) for row in np.flatnonzero(strayed)[:EXAMPLES]]
        message = f"The label is {label!r} for {counted(count, 'text')}.{always}"
        findings.append(Finding("flip_rate", {}, f"{label} {count:,} times", message, shown))
    return findings
