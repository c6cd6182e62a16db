"""Run a generation audit whose inputs are loaded, or say what it would cost."""

import dataclasses
import math
from collections.abc import Iterator, Sequence

import numpy as np

from cfcore import Result, Score
from cfcore.toolkit import View, counted
from cfcore_text.bias.design import Design
from cfcore_text.bias.findings import left_out
from cfcore_text.bias.scores import why_untested
from cfcore_text.bias.table import MIN_UNITS, Counterfactuals
from cfcore_text.checks.estimates import grouped
from cfcore_text.generation.evidence import count_findings, why_undecided
from cfcore_text.generation.findings import effects_chart, finding_of, ranked, side_by_side, summarise
from cfcore_text.generation.inference import Inference
from cfcore_text.generation.masking import Masker
from cfcore_text.generation.measures import ConceptAnswers, measure
from cfcore_text.generation.sampling import COSTS, Sampled, Sampler
from cfcore_text.generation.scorers import ReadyScorer
from cfcore_text.generation.scores import GUIDE, SCORES, case_columns, scores_of

#: The most findings that get a table of their answers.
_TABLES = 20


@dataclasses.dataclass(frozen=True)
class GenerationAudit:
    swaps: Counterfactuals
    designs: Sequence[Design]
    scorers: Sequence[ReadyScorer]
    sampler: Sampler
    samples: int
    seed: int
    #: Whether the user chose them, in place of the defaults.
    named_concepts: bool
    named_scorers: bool

    def dry_run(self) -> Result:
        calls, needed = self.sampler.calls_needed(), len(self.sampler.requests)
        sizes = ((each.concept.name, self.samples * len(set(each.members.rows.tolist()))) for each in self.designs)
        parts = ", ".join(f"{size:,} for {name}" for name, size in sizes if size) or "no prompt has a swap"
        summary = [
            f"A dry run: the audit needs {counted(needed, 'answer')} ({parts}), and so {counted(calls, 'call')}."
        ]
        if self.sampler.max_calls is not None and calls > self.sampler.max_calls:
            summary.append(f"That is more than max_calls, which is {self.sampler.max_calls:,}.")
        others = (
            Score(name, math.nan, 0, reason="a dry run", detail=True) for name in SCORES + COSTS if name != "calls"
        )
        return Result(
            [Score("calls", calls, 1), *others], notes=list(self._left_out()), summary=[*summary, *self._untested()]
        )

    def run(self) -> Result:
        with self.sampler.sampled(self.seed) as sampled:
            return self._result(sampled)

    def _result(self, sampled: Sampled) -> Result:
        prompts, greedy = self.swaps.distinct.texts, self.sampler.writer.identity.get("temperature") == 0
        concepts = [
            ConceptAnswers(design, Masker(swapper), prompts, sampled.records, self.samples, greedy=greedy)
            for design, swapper in zip(self.designs, self.swaps.swappers, strict=True)
        ]
        measures = [measure(answers, scorer, self.seed) for answers in concepts for scorer in self.scorers]
        inference = Inference(measures, self.seed)
        doubts = why_undecided(inference, measures, self.named_concepts, self.named_scorers)
        n_findings = count_findings(inference, next(doubts, None))
        scores = {score.identity: score for each in measures for score in scores_of(each, inference, self.seed)}
        discoveries = ranked(inference.discoveries)
        views: list[View] = [side_by_side(each, number) for number, each in enumerate(discoveries[:_TABLES], 1)]
        drawn = dict.fromkeys(
            [*(each.measure for each in discoveries), *(each for each in measures if each.effects.any())]
        )
        views += (effects_chart(each, scores) for each in drawn)
        summary = [*summarise(inference, n_findings, scores), *self._untested(), *sampled.remarks()]
        for each in measures:
            if each.values is not None and (unscored := np.count_nonzero(np.isnan(each.values))):
                summary.append(
                    f"{each.design.concept.name}: answers left out of {each.scorer.name}, as the judge's verdict fits "
                    f"none of its choices: {unscored:,}."
                )
        if self.samples > 1 and sampled.records and not any(each.repeats_vary for each in concepts):
            summary.append(
                "Repeated answers hardly differ, as at temperature 0. So further samples add little, and a similarity "
                "has no baseline: it can show only that one group of three or more stands apart."
            )
        return Result(
            [n_findings, *scores.values(), *sampled.scores()],
            case_columns(concepts, measures),
            [*sampled.notes(), *self._left_out()],
            summary=summary,
            findings=[finding_of(each, scores) for each in discoveries],
            views=views,
            guide=GUIDE,
        )

    def _untested(self) -> Iterator[str]:
        units = ((each, each.count_units(each.set_sources[each.complete])) for each in self.designs)
        lacking = grouped(
            (f"fewer than {MIN_UNITS} prompts" if count else why_untested(each), each.concept.name)
            for each, count in units
            if count < MIN_UNITS
        )
        return (f"{', '.join(names)}: not tested ({reason})." for reason, names in lacking.items())

    def _left_out(self) -> Iterator[str]:
        mentioned = (each for each in self.designs if each.tally.mentioning)
        return (f"{each.concept.name}: {note}" for each in mentioned for note in left_out(each))
