"""Put a generation audit into words and figures."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from cfcore import Estimate, Finding, Intervals, Score, Table
from cfcore.toolkit import extremes
from cfcore_text.bias.findings import with_p_value
from cfcore_text.bias.inference import LEVEL
from cfcore_text.checks.views import clipped
from cfcore_text.generation.inference import Discovery, Inference
from cfcore_text.generation.measures import Measure
from cfcore_text.generation.scores import group_of

#: The most prompts in a finding's table, the most characters of an answer there, and the most groups in a chart.
_PROMPTS, _CHARACTERS, _GROUPS = 4, 1200, 20

#: By their `identity`.
Scores = Mapping[tuple[str, str], Score]


class _Shown(NamedTuple):
    """One answer, as a finding shows it."""

    prompt: str
    text: str
    value: str


def _score(scores: Scores, name: str, group: dict[str, Any]) -> Score:
    return scores[Score(name, 0, 0, group=group).identity]


def ranked(discoveries: Sequence[Discovery]) -> list[Discovery]:
    """The largest come first, in the unit of their scale. Similarities come last, as any difference lowers them too."""
    return sorted(discoveries, key=lambda each: (each.measure.scorer.compares, -each.gap / each.measure.scale.unit))


def finding_of(discovery: Discovery, scores: Scores) -> Finding:
    measure, form = discovery.measure, discovery.measure.scale.form
    name, other = (measure.design.groups[at] for at in (discovery.group, discovery.other))
    group, scorer = group_of(measure, name), measure.scorer.name
    effect, own = (_score(scores, each, group) for each in ("group_effect", "group_mean"))
    figures = with_p_value(effect, discovery.p_value, f"+{form}", "prompts")
    if measure.scorer.compares:
        message = (
            f"The answers for {name} ({group['concept']}) are less like those for the other groups than repeated "
            f"answers are like each other: {scorer} {own.value:{form}} against {own.value - effect.value:{form}}. "
            f"The difference is {figures}."
        )
    else:
        theirs = _score(scores, "group_mean", group_of(measure, other)).value
        message = (
            f"The answers for {name} ({group['concept']}) score {'higher' if own.value > theirs else 'lower'} in "
            f"{scorer}: {own.value:{form}}, against {theirs:{form}} for {other}. Against the average group, "
            f"the effect is {figures}."
        )
    examples = [f'"{_line(each.prompt)}" gets{each.value} "{_line(each.text)}"' for each in _contrasts(discovery)[0]]
    return Finding("group_effect", group, f"{name} {scorer} {effect.value:+{form}}", message, examples)


def _line(text: str) -> str:
    return clipped(" ".join(text.split()), 140, 0)


def side_by_side(discovery: Discovery, number: int) -> Table:
    measure = discovery.measure
    name, other = (measure.design.groups[at] for at in (discovery.group, discovery.other))
    rows: list[list[str]] = []
    for pair in _contrasts(discovery):
        rows.append(["Prompt", *(clipped(each.prompt, _CHARACTERS, 0) for each in pair)])
        rows.append(["Answer", *(f"{clipped(each.text, _CHARACTERS, 0)}{each.value}".strip() for each in pair)])
    which = "its first answer" if measure.scorer.compares else "its median answer and, in brackets, that one's score"
    caption = f"The prompts with the largest difference, each with {which}. The cases have every answer."
    return Table(
        f"Finding {number}: {measure.scorer.name}, {name} beside {other}", ["", name, other], rows, caption=caption
    )


def _contrasts(discovery: Discovery) -> list[tuple[_Shown, _Shown]]:
    """Return the two groups' answers in the sets where they differ most in the direction of the finding."""
    measure, members = discovery.measure, discovery.measure.design.members
    own, others = (np.flatnonzero(members.groups == group) for group in (discovery.group, discovery.other))
    own, others = (each[np.argsort(members.sets[each], kind="stable")] for each in (own, others))
    differences = measure.means[own] - measure.means[others]
    sign = int(np.sign(differences.sum())) or 1
    sizes = -measure.effects[own] if measure.scorer.compares else sign * differences
    largest = np.argsort(-sizes, kind="stable")[:_PROMPTS]
    return [(_typical(measure, own[at], sign), _typical(measure, others[at], -sign)) for at in largest]


def _typical(measure: Measure, member: int, sign: int) -> _Shown:
    """Return a prompt's median answer. Of two in the middle, `sign` picks the higher or the lower."""
    sample, value = 0, ""
    if measure.values is not None:
        values = measure.values[member]
        sample = int(np.argsort(sign * values, kind="stable")[np.count_nonzero(~np.isnan(values)) // 2])
        value = f" [{measure.values[member, sample]:{measure.scale.form}}]"
    return _Shown(measure.answers.prompts[member], measure.answers.records[member][sample].completion.text, value)


def effects_chart(measure: Measure, scores: Scores) -> Intervals:
    every = (_score(scores, "group_effect", group_of(measure, name)) for name in measure.design.groups)
    effects = sorted((score for score in every if score.defined), key=lambda score: score.value)
    against = "the similarity of repeated answers" if measure.scorer.compares else "the average group"
    caption = f"Against {against}, with 95% intervals."
    caption += f" Of {len(effects)} groups, the lowest and highest are drawn." * (len(effects) > _GROUPS)
    estimates = [Estimate.of(score, score.group["group"]) for score in extremes(effects, _GROUPS)]
    others = [Estimate.of(score, score.group["group"]) for score in effects[_GROUPS // 2 : -_GROUPS // 2]]
    title, reach = f"{measure.scorer.name} by {measure.design.concept.name}", 2 * measure.tolerance
    return Intervals(title, estimates, f"change in {measure.scorer.name}", 0, caption, [-reach, reach], others)


def summarise(inference: Inference, n_findings: Score, scores: Scores) -> Iterator[str]:
    found = Counter(each.measure.design.concept.name for each in inference.discoveries)
    if found:
        yield f"Findings, largest first: {', '.join(f'{count} in {name}' for name, count in found.items())}."
    elif not n_findings.defined:
        yield f"The audit is undecided: {n_findings.reason}."
    allowed: dict[str, list[str]] = {}
    for measure in inference.tested if found or n_findings.defined else ():
        gap = _score(scores, "group_gap", measure.group)
        if measure.group["concept"] not in found and gap.interval:
            most = max(gap.interval[1], 0)
            allowed.setdefault(measure.group["concept"], []).append(
                f"{most:{measure.scale.form}} in {measure.scorer.name}"
            )
    for concept, gaps in allowed.items():
        yield f"No finding in {concept}. Its prompts allow gaps of up to {', '.join(gaps)}."
    if inference.tested:
        yield f"A finding needs p < {LEVEL}, adjusted for all groups and scorers, and a gap above a tolerance."
