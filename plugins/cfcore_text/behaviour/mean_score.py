"""The ``mean_score`` check: the mean probability of a class, by slot value and attribute."""

import dataclasses
from concurrent.futures import Executor
from typing import Any

import numpy as np

from cfcore import CaseGuide, Model, Plan, Result, Score, component, run_check
from cfcore.toolkit import counted, worst_rows
from cfcore_text.behaviour.base import PatternCheck, pattern_or
from cfcore_text.behaviour.sample import Sample
from cfcore_text.checks.answers import ScoreQuery
from cfcore_text.checks.choices import counting_no_choice, with_no_choice_rate
from cfcore_text.checks.views import by_attribute, with_interval

_VALUES_SHOWN = 8


def mean_score(
    pattern: Any,
    model: Any,
    selected_label: Any = None,
    *,
    seed: int = 0,
    executor: Executor | None = None,
    **options: Any,
) -> Result:
    """Measure the mean probability of a class: overall, and for each attribute and slot value of the texts.

    For a model without probabilities, it is the mean margin or score. The intervals allow for texts that share a
    generated value. The interface follows text_sensitivity.

    pattern: a pattern, if it is a string; or else the texts.
    model: a function of a list of texts, or an estimator.
    selected_label: the class whose probability is averaged. Of two classes, the default is the second.
    seed: seeds everything random.
    executor: runs the model's batches.
    options: `batch_size`, `locale`, and the `n`, `languages` and slots of `from_pattern`.
    """
    check = MeanScore(model=model, selected_label=selected_label, **pattern_or(MeanScore, pattern, options))
    return run_check(check, seed=seed, executor=executor)


@component
class MeanScore(PatternCheck):
    """Measure mean_score: the mean probability of a class, overall and for each attribute and slot value.

    For a model without probabilities, it is the mean margin or score. The intervals allow for texts that share a
    generated value. The interface follows text_sensitivity.

    selected_label: the class whose probability is averaged. Of two classes, the default is the second.
    """

    _: dataclasses.KW_ONLY
    selected_label: Any = None

    example_parameters = ({"model": "my_project:sentiment", "pattern": "{name} was {good|bad}."},)

    def plan(self, sample: Sample, model: Model, seed: int) -> Plan:
        query = ScoreQuery(model, self.selected_label, option="selected_label")
        return Plan(lambda: _measure(sample, query), with_no_choice_rate(["mean_score"], model))


def _measure(sample: Sample, query: ScoreQuery) -> Result:
    answers = query.ask(sample.corpus.sources)
    p, rows = answers.values[sample.sources], np.arange(len(sample.sources))
    scale = answers.scale
    overall, *grouped = (
        Score("mean_score", **part.mean(p, scale, ""), scale=scale.kind)
        for part in (sample.everything(rows), *sample.parts(rows))
    )
    summary = [f"The mean {scale.name} of {counted(len(rows), 'text')} is {with_interval(overall, scale.form)}."]
    scores = [overall]
    for name in sample.attributes:
        own = [score for score in grouped if name in score.group]
        known = [score for score in own if score.defined] or own
        lowest, highest = (pick(known, key=lambda score: score.value) for pick in (min, max))
        differ = highest.value - lowest.value >= 0.0005 * scale.unit
        shown = own if 1 < len(own) <= _VALUES_SHOWN else [lowest, highest] * differ
        scores += [dataclasses.replace(score, detail=score not in shown) for score in own]
        if differ:
            ends = (f"{score.value:{scale.form}} for {score.group[name]!r}" for score in (lowest, highest))
            summary.append(f"By {name}, it runs from {' to '.join(ends)}.")
    notes = [*sample.notes(), f"Texts: {len(rows):,} tried, none skipped.", *answers.notes]
    cases = sample.columns(rows, {"text": sample.corpus.texts, "p": p})
    guide = CaseGuide(["text"], sample.unit or "text", {"mean_score": "p"}, worst_rows(np.abs(p - overall.value)))
    result = Result(scores, cases, notes, summary=summary, views=by_attribute(scores), guide=guide)
    return counting_no_choice(result, query.model, answers.unfit, "They are left out of the means.")
