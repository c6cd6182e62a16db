"""Which slot values and attributes get a higher probability?"""

import dataclasses
from concurrent.futures import Executor
from typing import Any

import numpy as np

from cfcore import CaseGuide, Model, Plan, Result, Score, component
from cfcore.toolkit import counted, worst_rows
from cfcore_text.behaviour.base import PatternCheck, pattern_or
from cfcore_text.behaviour.sample import Sample
from cfcore_text.behaviour.views import by_attribute
from cfcore_text.checks.answers import Question
from cfcore_text.checks.views import with_interval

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
    """Return the mean P(selected_label) over a pattern or texts: overall, and for each attribute and slot value.

    `options` are `batch_size`, `locale`, and the `n`, `languages` and slots of `from_pattern`.
    """
    return MeanScore(model=model, selected_label=selected_label, **pattern_or(MeanScore, pattern, options)).with_seed(
        seed, executor
    )


@component
class MeanScore(PatternCheck):
    """Measure mean_score: the mean P(selected_label), overall and for each attribute and slot value.

    pattern: with its slots, n and languages. Or give texts: a file or a list.
    selected_label: of two classes, the default is the second.
    """

    _: dataclasses.KW_ONLY
    selected_label: Any = None

    example_parameters = ({"model": "my_project:sentiment", "pattern": "{name} was {good|bad}."},)

    def plan(self, sample: Sample, model: Model, seed: int) -> Plan:
        question = Question(model, self.selected_label, option="selected_label")
        return Plan(lambda: _measure(sample, question), ["mean_score"])


def _measure(sample: Sample, question: Question) -> Result:
    answers = question.ask(sample.corpus.sources)
    p, rows = answers.probabilities[sample.sources], np.arange(len(sample.sources))
    overall, *grouped = (
        Score("mean_score", **part.mean(p, (0, 1), "")) for part in (sample.everything(rows), *sample.parts(rows))
    )
    summary = [f"The mean P({answers.target}) of {counted(len(rows), 'text')} is {with_interval(overall, '.3f')}."]
    scores = [overall]
    for name in sample.attributes:
        own = [score for score in grouped if name in score.group]
        lowest, highest = (pick(own, key=lambda score: score.value) for pick in (min, max))
        differ = highest.value - lowest.value >= 0.0005
        shown = own if 1 < len(own) <= _VALUES_SHOWN else [lowest, highest] * differ
        scores += [dataclasses.replace(score, detail=score not in shown) for score in own]
        if differ:
            ends = (f"{score.value:.3f} for {score.group[name]!r}" for score in (lowest, highest))
            summary.append(f"By {name}, it runs from {' to '.join(ends)}.")
    notes = [*sample.notes(), f"Texts: {len(rows):,} tried, none skipped.", *answers.notes]
    cases = sample.columns(rows, {"text": sample.corpus.texts, "p": p})
    guide = CaseGuide(["text"], sample.unit or "text", {"mean_score": "p"}, worst_rows(np.abs(p - overall.value)))
    return Result(scores, cases, notes, summary=summary, views=list(by_attribute(scores)), guide=guide)
