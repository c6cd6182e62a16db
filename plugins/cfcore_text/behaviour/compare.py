"""The ``compare_*`` checks: a model's metrics before and after a perturbation."""

import dataclasses
import itertools
import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from typing import Any

from cfcore import Context, Estimate, InputError, Intervals, Model, Plan, Result, Score, component, run_check
from cfcore.toolkit import (
    MAX_ROWS,
    Difference,
    Formula,
    Items,
    LabelMetric,
    Labels,
    MetricName,
    Size,
    View,
    as_list,
    score_chart,
    some_of,
)
from cfcore_text.behaviour.base import SHRINK, LabelledTextsCheck
from cfcore_text.behaviour.paired import METRICS, SIDES, Comparison
from cfcore_text.behaviour.perturbation_set import PERTURBATION, OneOrMore, PerturbationSet
from cfcore_text.behaviour.perturbed import (
    NOTHING_TESTED,
    UNCHANGED,
    PerturbedTexts,
    flip_findings,
    of_members,
    shrunk_failures,
)
from cfcore_text.behaviour.sample import Part, Sample
from cfcore_text.checks.answers import PredictedLabels, as_classifier, no_choice, predict_labels
from cfcore_text.checks.choices import counting_no_choice, with_no_choice_rate
from cfcore_text.checks.true_labels import match_true_labels, require_known_labels
from cfcore_text.checks.views import with_interval

_FEW = 10


def compare_metric(
    data: Any,
    model: Any,
    perturbation: Any,
    metric: MetricName | Sequence[MetricName] = METRICS,
    *,
    seed: int = 0,
    executor: Executor | None = None,
    **options: Any,
) -> Result:
    """Score a model on labelled texts before and after a perturbation, with a paired interval for the change.

    The scores of a metric are ``_original``, ``_perturbed`` and ``_delta``: a macro average, and one for each label.
    A text's variants share its weight. The interface follows text_sensitivity.

    data: an instancelib environment, a ``(texts, labels)`` pair, or what `load_texts` returns.
    model: a function of a list of texts, or an estimator.
    perturbation: a perturbation, its name, or a function from one text to another. Or a list, to test one by one.
    metric: one or more of "accuracy", "precision", "recall" and "f1".
    seed: seeds everything random.
    executor: runs the model's batches.
    options: `target_class` and `shrink`, as for `invariance`; `batch_size` and `locale`.
    """
    check = CompareMetric(texts=data, model=model, perturbation=perturbation, metric=as_list(metric), **options)
    return run_check(check, seed=seed, executor=executor)


def compare_accuracy(
    data: Any, model: Any, perturbation: Any, *, seed: int = 0, executor: Executor | None = None, **options: Any
) -> Result:
    """Compare the accuracy before and after a perturbation. This is `compare_metric` with ``metric="accuracy"``."""
    check = CompareAccuracy(texts=data, model=model, perturbation=perturbation, **options)
    return run_check(check, seed=seed, executor=executor)


def compare_precision(
    data: Any, model: Any, perturbation: Any, *, seed: int = 0, executor: Executor | None = None, **options: Any
) -> Result:
    """Compare the precision before and after a perturbation. This is `compare_metric` with ``metric="precision"``."""
    check = ComparePrecision(texts=data, model=model, perturbation=perturbation, **options)
    return run_check(check, seed=seed, executor=executor)


def compare_recall(
    data: Any, model: Any, perturbation: Any, *, seed: int = 0, executor: Executor | None = None, **options: Any
) -> Result:
    """Compare the recall before and after a perturbation. This is `compare_metric` with ``metric="recall"``."""
    check = CompareRecall(texts=data, model=model, perturbation=perturbation, **options)
    return run_check(check, seed=seed, executor=executor)


def compare_f1(
    data: Any, model: Any, perturbation: Any, *, seed: int = 0, executor: Executor | None = None, **options: Any
) -> Result:
    """Compare the F1 before and after a perturbation. This is `compare_metric` with ``metric="f1"``."""
    check = CompareF1(texts=data, model=model, perturbation=perturbation, **options)
    return run_check(check, seed=seed, executor=executor)


@component
class Compare(LabelledTextsCheck):
    """The base of the checks that score labelled texts before and after a perturbation.

    perturbation: a perturbation, its name or, from Python, a function from one text to another. Or a list of them,
        which are tested one by one.
    target_class: of a multi-label model, the one label to test. Its classes are then 1 (given) and 0.
    shrink: the most texts that may be tried to find the fewest edits that cause one failure.
    """

    _: dataclasses.KW_ONLY
    perturbation: OneOrMore
    target_class: Any = None
    shrink: Size = SHRINK

    example_parameters = ({"model": "my_project:sentiment", "texts": "reviews.csv", "perturbation": "add_typos"},)

    @property
    @abstractmethod
    def metrics(self) -> Sequence[MetricName]: ...

    def sample(self, context: Context) -> Sample:
        sample = super().sample(context)
        if not sample.corpus.labelled_rows():
            raise InputError("The texts have no labels. Pass (texts, labels), or name a file's column with 'label'.")
        return sample

    def plan(self, sample: Sample, model: Model, seed: int) -> Plan:
        corpus, model = sample.corpus, as_classifier(model, self.target_class)
        rows = corpus.labelled_rows()
        truth = list(map(corpus.label, rows))
        require_known_labels(truth, model)
        notes = corpus.origin()
        if unlabelled := len(corpus.texts) - len(rows):
            notes.append(f"Texts skipped, as they have no label: {unlabelled:,}.")
        labelled = Sample(corpus.select(rows), assumptions=notes)
        scores = [f"{metric}_{side}" for metric in self.metrics for side in SIDES]
        perturbations = PerturbationSet(self.perturbation, labelled.corpus)

        def run() -> Result:
            return self._measure(PerturbedTexts(labelled, perturbations, seed, keep_unchanged=True), rows, model, seed)

        return Plan(run, with_no_choice_rate(scores, model))

    def _notes_on_rare_labels(self, labels: Labels, decisions: PredictedLabels) -> Iterator[str]:
        if set(self.metrics) == {"accuracy"}:
            return
        if scarce := sum(count < _FEW for count in Counter(labels).values()):
            yield f"Labels with under {_FEW} texts, which bias a macro average and widen its interval: {scarce:,}."
        occurring = {*labels, *decisions.labels}
        declared = () if decisions.classes is None else decisions.classes
        if absent := [repr(label) for label in declared if label not in occurring]:
            yield (
                f"Classes of the model that are never true or predicted: {some_of(absent, 10)}. A macro average leaves "
                "them out, but its interval allows for any score of theirs."
            )

    def _formulas(self, classes: int | None) -> dict[str, Formula]:
        formulas: dict[str, Formula] = {}
        for metric in self.metrics:
            original, perturbed, delta = (f"{metric}_{side}" for side in SIDES)
            formulas[original] = LabelMetric(metric, "label", "prediction_original", ["index"], classes)
            formulas[perturbed] = LabelMetric(metric, "label", "prediction", ["index"], classes)
            formulas[delta] = Difference(perturbed, original)
        return formulas

    def _measure(self, perturbed: PerturbedTexts, places: Sequence[int], model: Model, seed: int) -> Result:
        sample = perturbed.sample
        given = sample.corpus.labels or []
        decisions = predict_labels(model, perturbed.texts, dict.fromkeys(given))
        labels, doubts = match_true_labels(given, decisions)
        truth = labels[perturbed.rows]
        perturbed.notes += [*doubts, *self._notes_on_rare_labels(labels, decisions)]
        before, after = perturbed.sides(decisions.labels)
        classes = None if decisions.classes is None else len(decisions.classes)

        def scored(part: Part, changed: int) -> Iterator[list[Score]]:
            at, rows = part.cases, part.rows
            comparison = Comparison(truth[at], before[at], after[at], rows, sample.sources[rows], seed, classes)
            for own in map(comparison.scores, self.metrics):
                own = own if changed else list(map(_untested, own))
                yield [dataclasses.replace(score, group=part.group | score.group) for score in own]

        overall = list(scored(sample.everything(perturbed.rows), sum(perturbed.changed)))
        by_member = itertools.chain(*map(scored, perturbed.by_perturbation(), perturbed.changed))
        scores = list(itertools.chain(*overall, *by_member))
        summary: list[str] = []
        for metric, own in zip(self.metrics, overall, strict=True):
            summary += _in_words(metric, own), *_worst_change(scores, metric)
            perturbed.notes += _zero_notes(metric, own) if any(perturbed.changed) else []
        if not any(perturbed.changed):
            summary = [NOTHING_TESTED]
        failures = perturbed.shrunk_flips(model, before, after, self.shrink)
        answers = {"label": truth, "prediction_original": before, "prediction": after, "flipped": before != after}
        answers |= {"correct_original": before == truth, "correct": after == truth}
        cases = perturbed.columns(answers, failures) | {"index": [places[row] for row in perturbed.rows]}
        broken = {case: failure for case, failure in failures.items() if before[case] == truth[case]}
        findings = flip_findings(f"{self.metrics[0]}_delta", before, broken, "right label")
        views: list[View] = [before_and_after(scores, metric) for metric in self.metrics]
        views[:0] = _by_perturbation(scores, self.metrics)
        views += shrunk_failures(broken, lambda case: f"Loses the right label, {before[case]}")
        means = {"accuracy_original": "correct_original", "accuracy_perturbed": "correct"}
        guide = perturbed.guide(means, (before != after) * (1 + (before == truth)))
        guide = dataclasses.replace(guide, formulas=self._formulas(classes))
        result = Result(scores, cases, perturbed.notes, summary=summary, findings=findings, views=views, guide=guide)
        return counting_no_choice(result, model, no_choice(decisions.labels), "Each counts as a wrong label.")


def before_and_after(scores: Sequence[Score], metric: str) -> Intervals:
    sides = {f"{metric}_original": "original", f"{metric}_perturbed": "perturbed"}
    whole = "all texts" if metric == "accuracy" else "macro average"
    shown = [score for score in scores if score.name in sides and PERTURBATION not in score.group]
    labels = [score.group["label"] for score in shown if score.group][:MAX_ROWS]
    estimates = [
        Estimate.of(score, score.group_label or whole, sides[score.name])
        for score in shown
        if not score.group or score.group["label"] in labels
    ]
    caption = "With 95% intervals. That of the change is paired, so it may be narrower than these suggest."
    caption += " Only the first labels are drawn." * (len(estimates) < len(shown))
    return Intervals(f"{metric} before and after", estimates, "higher is better", caption=caption, include=[0, 1])


def _by_perturbation(scores: Sequence[Score], metrics: Sequence[str]) -> Iterator[Intervals]:
    for metric in metrics:
        if changes := of_members(scores, f"{metric}_delta"):
            yield score_chart(f"{metric}_delta by perturbation", changes, 0, "With paired 95% intervals.")


def _worst_change(scores: Sequence[Score], metric: str) -> list[str]:
    changes = of_members(scores, f"{metric}_delta")
    worst = min((score for score in changes if score.defined), key=lambda score: score.value, default=None)
    if worst is None or worst.value >= 0 or len(changes) < 2:
        return []
    return [f"It falls most under {worst.group[PERTURBATION]}: {with_interval(worst, '+.3f')}."]


def _untested(score: Score) -> Score:
    """A score of the perturbed side that rests on no variant is undefined, so that no gate passes."""
    if score.name.endswith("_original") or not score.defined:
        return score
    return dataclasses.replace(score, n=0, reason=UNCHANGED)


def _in_words(metric: MetricName, scores: Sequence[Score]) -> str:
    before, after, change, *_ = scores
    name = {"accuracy": "Accuracy", "f1": "Macro F1"}.get(metric, f"Macro {metric}")
    return f"{name} goes from {before.value:.3f} to {after.value:.3f}: {with_interval(change, '+.3f')}."


def _zero_notes(metric: MetricName, scores: Sequence[Score]) -> list[str]:
    lacking = dict.fromkeys(repr(score.group["label"]) for score in scores if math.isnan(score.value))
    if not lacking or metric == "f1":
        return []
    return [
        f"The {metric} of {some_of(list(lacking), 10)} is undefined on one side or both. Where such a label is true or "
        "predicted for any text, the macro average takes 0 for it, as scikit-learn's does."
    ]


@component
class CompareMetric(Compare):
    """Score a model before and after a perturbation, with a paired interval for the change.

    The scores of a metric are _original, _perturbed and _delta: a macro average, and one for each label. A text's
    variants share its weight. The interface follows text_sensitivity.

    metric: one or more of accuracy, precision, recall and f1.
    """

    metric: Items[MetricName] = dataclasses.field(default=METRICS, kw_only=True)

    @property
    def metrics(self) -> Sequence[MetricName]:
        return list(dict.fromkeys(self.metric))


@component
class CompareAccuracy(Compare):
    """Measure accuracy_original, accuracy_perturbed and accuracy_delta. See compare_metric."""

    metrics = ("accuracy",)


@component
class ComparePrecision(Compare):
    """Measure precision_original, precision_perturbed and precision_delta: macro and per label. See compare_metric."""

    metrics = ("precision",)


@component
class CompareRecall(Compare):
    """Measure recall_original, recall_perturbed and recall_delta: macro and per label. See compare_metric."""

    metrics = ("recall",)


@component
class CompareF1(Compare):
    """Measure f1_original, f1_perturbed and f1_delta: macro and per label. See compare_metric."""

    metrics = ("f1",)
