"""The audit of one class: its scores, findings, cases and figures."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from cfcore import Finding, Floats, Result, Score
from cfcore.toolkit import View
from cfcore_text.bias.evidence import Evidence
from cfcore_text.bias.findings import concept_notes, findings_of, summarise
from cfcore_text.bias.inference import Inference
from cfcore_text.bias.scores import accuracy, concept_scores, count_findings
from cfcore_text.bias.table import MIN_UNITS, Counterfactuals
from cfcore_text.bias.views import badness_of, case_columns, case_guide, figures
from cfcore_text.checks.answers import Answers


@dataclass(frozen=True)
class Audit:
    """The parts of a result, in a form in which those of several labels can be merged."""

    target: Any
    tolerance: float
    n_findings: Score
    scores: list[Score]
    #: With their sizes, largest first.
    findings: list[tuple[float, Finding]]
    summary: list[str]
    notes: list[str]
    cases: Mapping[str, Sequence[Any]]
    badness: Floats
    views: list[View]

    @classmethod
    def of(
        cls,
        swaps: Counterfactuals,
        answers: Answers,
        evidence: Sequence[Evidence],
        inference: Inference,
        sources_by_label: Mapping[Any, Sequence[int]],
        seed: int,
    ) -> Self:
        scores = [score for each in evidence for score in concept_scores(each, inference, sources_by_label, seed)]
        findings, cases = findings_of(inference, scores), case_columns(swaps, answers)
        return cls(
            answers.target,
            inference.tolerance,
            count_findings(inference),
            scores,
            findings,
            list(summarise(evidence, inference, scores, [finding for _, finding in findings])),
            list(concept_notes(evidence)),
            swaps.corpus.cases_as_given(cases),
            badness_of(cases, answers.scale),
            figures(scores, cases, answers.scale, [each.concept.name for each in evidence if each.concept.control]),
        )

    def result(self, overall: Sequence[Score], remarks: Sequence[str], notes: Sequence[str]) -> Result:
        guide = case_guide(self.badness, by_class="target_class" in self.cases)
        scores, summary = [self.n_findings, *overall, *self.scores], [*self.summary, *remarks]
        findings = [finding for _, finding in self.findings]
        return Result(scores, self.cases, notes, summary=summary, findings=findings, views=self.views, guide=guide)


def sanity_checks(swaps: Counterfactuals, by_class: Sequence[Answers], several: bool) -> tuple[list[Score], list[str]]:
    """Return the model's accuracy and remarks on it. A model that gives every text one label would look fair."""
    originals, answers = {each.source: swaps.distinct.rows[each.original] for each in swaps.table.sets}, by_class[0]
    varies = any(each.label_numbers.any() for each in by_class)
    constant = len(originals) >= MIN_UNITS and answers.decides and not varies
    same = "puts every text on the same side of the threshold" if answers.thresholded else None
    remarks = [f"The model {same or 'gives every text the same label'}, so no swap flips."] * constant
    if swaps.corpus.labels is None:
        return [], remarks
    if several:
        reason = "the texts have one label each, so target_class must pick the model's label that it stands for"
        return [Score("accuracy", math.nan, 0, better="higher", reason=reason)], remarks
    score, sentence = accuracy(swaps.corpus, originals, answers)
    return [score], [sentence, *remarks]
