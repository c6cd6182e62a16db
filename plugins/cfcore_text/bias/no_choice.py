"""Test whether some groups get more answers that fit none of a language model's choices."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from cfcore import NO_CHOICE, Finding, Score
from cfcore_text.bias.audit import Audit
from cfcore_text.bias.design import Design
from cfcore_text.bias.evidence import Evidence
from cfcore_text.bias.findings import NO_FINDING, with_p_value
from cfcore_text.bias.inference import TOLERANCE, Discovery, Inference
from cfcore_text.bias.scores import count_findings, mark_if_few, share_of, total_findings
from cfcore_text.bias.table import Counterfactuals
from cfcore_text.checks.answers import Answers
from cfcore_text.checks.choices import NO_CHOICE_RATE, no_choice_rate
from cfcore_text.checks.scales import Scale
from cfcore_text.checks.views import EXAMPLES, clipped


def no_choice_evidence(designs: Sequence[Design], answers: Answers) -> list[Evidence]:
    """Return the audit's evidence for a model that gives 1 where the answer fits no choice, and else 0."""
    values = answers.unfit.astype(np.float64)
    indicator = Answers(NO_CHOICE, Scale("rate of answers that fit no choice"), values, answers.unfit, [])
    return [Evidence(design, indicator) for design in designs]


def with_no_choice(
    audit: Audit, swaps: Counterfactuals, answers: Answers, evidence: Sequence[Evidence], inference: Inference
) -> Audit:
    """Add the rates, overall and by group, and the findings of the test on them."""
    overall, sentence = no_choice_rate(answers.unfit, "Their swaps are left out of the other scores.")
    rates = {each: list(_rates(each, answers, inference)) for each in evidence}
    worded = (_finding(each, rates[each.evidence], swaps, answers) for each in inference.discoveries)
    findings = [each for each in worded if each]
    count = dataclasses.replace(count_findings(inference), value=len(findings))
    found = dict.fromkeys(finding.group["concept"] for _, finding in findings)
    if found:
        sentence = [f"Groups differ in how many answers fit no choice, in {', '.join(found)}.", *sentence]
    passes = tuple(NO_FINDING.format(name) for name in found)
    return dataclasses.replace(
        audit,
        n_findings=total_findings([audit.n_findings, count]) if sentence else audit.n_findings,
        scores=[overall, *audit.scores, *(score for own in rates.values() for score in own if score.n)],
        findings=sorted([*audit.findings, *findings], key=lambda item: -item[0]),
        summary=[*sentence, *(line for line in audit.summary if not line.startswith(passes))],
    )


def _rates(evidence: Evidence, answers: Answers, inference: Inference) -> Iterator[Score]:
    sample, concept = evidence.per_text(answers.unfit[evidence.members.rows].astype(np.float64)), evidence.concept.name
    for name, part in zip(evidence.groups, sample.by_group(len(evidence.groups)), strict=True):
        figures = share_of(evidence, part) if len(part.values) else {"value": np.nan, "n": 0}
        p_value, group = inference.p_values.get((concept, "group_effect", name)), {"concept": concept, "group": name}
        score = Score(NO_CHOICE_RATE, **figures, p_value=p_value, group=group, gated=False, detail=True)
        yield mark_if_few(score, evidence.count_units(part.sources))


def _finding(
    discovery: Discovery, rates: Sequence[Score], swaps: Counterfactuals, answers: Answers
) -> tuple[float, Finding] | None:
    """Name the group that stands out or, of two and in a split that singles out none, the one with the most."""
    evidence, ranked = discovery.evidence, sorted(discovery.among, key=lambda group: rates[group].value)
    if discovery.score not in ("group_effect", "group_gap"):
        return None
    group = ranked[-1] if discovery.group is None or len(ranked) == 2 else discovery.group
    more = rates[group].value > np.mean([rates[each].value for each in ranked])
    own, other = rates[group], rates[ranked[0] if more else ranked[-1]]
    if (gap := abs(own.value - other.value)) <= TOLERANCE:
        return None
    message = (
        f"{own.group['group']} ({evidence.concept.name}) gets {'more' if more else 'fewer'} answers that fit no "
        f"choice: {with_p_value(own, discovery.p_value, '.1%')}, against {other.value:.1%} for {other.group['group']}."
    )
    rows = evidence.members.rows[evidence.members.groups == (group if more else ranked[-1])]
    texts = (swaps.distinct.texts[row] for row in rows[answers.unfit[rows]][:EXAMPLES])
    examples = [f'No choice for "{clipped(text, 80)}"' for text in texts]
    return gap, Finding(NO_CHOICE_RATE, own.group, f"{own.group['group']} no choice {own.value:.1%}", message, examples)
