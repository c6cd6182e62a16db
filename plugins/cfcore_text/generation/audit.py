"""Run a generation audit whose inputs are loaded, or say what it would cost."""

import dataclasses
import math
from collections.abc import Iterator, Sequence

from cfcore import Result, Score
from cfcore.toolkit import View, counted
from cfcore_text.bias.design import Design
from cfcore_text.bias.findings import left_out
from cfcore_text.bias.scores import why_untested
from cfcore_text.bias.table import Counterfactuals
from cfcore_text.checks.estimates import grouped
from cfcore_text.generation.findings import effects_chart, finding_of, ranked, side_by_side, summarise
from cfcore_text.generation.inference import Inference
from cfcore_text.generation.masking import Masker
from cfcore_text.generation.measures import ConceptAnswers, measure
from cfcore_text.generation.sampling import COSTS, Sampled, Sampler
from cfcore_text.generation.scorers import ReadyScorer
from cfcore_text.generation.scores import GUIDE, SCORES, case_columns, count_findings, scores_of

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
        concepts = [
            ConceptAnswers(design, Masker(swapper), self.swaps.distinct.texts, sampled.records, self.samples)
            for design, swapper in zip(self.designs, self.swaps.swappers, strict=True)
        ]
        measures = [measure(answers, scorer, self.seed) for answers in concepts for scorer in self.scorers]
        inference = Inference(measures, self.seed)
        texts = (record.completion for record in sampled.records.values())
        silent = bool(sampled.records) and not any(each.text.strip() for each in texts)
        n_findings = count_findings(inference, self.designs, silent)
        scores = {score.identity: score for each in measures for score in scores_of(each, inference, self.seed)}
        discoveries = ranked(inference.discoveries)
        views: list[View] = [side_by_side(each, number) for number, each in enumerate(discoveries[:_TABLES], 1)]
        drawn = dict.fromkeys(
            [*(each.measure for each in discoveries), *(each for each in measures if each.effects.any())]
        )
        views += (effects_chart(each, scores) for each in drawn)
        summary = [*summarise(inference, n_findings, scores), *self._untested(), *sampled.remarks()]
        if self.samples > 1 and sampled.records and not any(each.repeats_vary for each in concepts):
            summary.append(
                "Repeated answers never differ, as at temperature 0. So further samples add nothing, and a similarity "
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
        lacking = grouped((why_untested(each), each.concept.name) for each in self.designs if not each.complete.any())
        return (f"{', '.join(names)}: not tested ({reason})." for reason, names in lacking.items())

    def _left_out(self) -> Iterator[str]:
        mentioned = (each for each in self.designs if each.tally.mentioning)
        return (f"{each.concept.name}: {note}" for each in mentioned for note in left_out(each))
