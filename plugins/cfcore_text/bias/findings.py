"""Put an audit into words: its findings, its summary, and notes on what it left out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from cfcore import Finding, Floats, Score
from cfcore.toolkit import some_of
from cfcore_text.bias.design import Design, Sample
from cfcore_text.bias.evidence import Evidence
from cfcore_text.bias.inference import LEVEL, Discovery, Inference
from cfcore_text.bias.scores import TOO_FEW, effects_by_concept, mean_of, why_untested
from cfcore_text.checks.scales import Scale
from cfcore_text.checks.views import with_interval

NO_FINDING = "No finding in {}."
_EXCERPT = 100

#: By name, concept and group.
_Scores = Mapping[tuple[str, ...], Score]


def findings_of(inference: Inference, scores: Sequence[Score]) -> list[tuple[float, Finding]]:
    """Return the findings with their sizes, largest first. A change counts in the unit of its scale."""
    by_identity = {(score.name, *score.group.values()): score for score in scores if "label" not in score.group}
    worded = [
        _shift(each, by_identity, inference.tolerance) if each.score == "group_effect" else _changes(each, by_identity)
        for each in inference.discoveries
    ]
    return sorted(worded, key=lambda item: -item[0])


def _shift(discovery: Discovery, scores: _Scores, tolerance: float) -> tuple[float, Finding]:
    """Describe a group with a higher or lower mean, against the average of the groups not found before it."""
    evidence, among = discovery.evidence, discovery.among
    p, form = evidence.scale.name, evidence.scale.form
    assert discovery.group is not None
    name, concept = evidence.groups[discovery.group], evidence.concept.name
    effect = scores["group_effect", concept, name]
    score = Score(effect.name, **mean_of(evidence, evidence.scale, _against(evidence.effects, discovery.group, among)))
    sign = np.sign(score.value)
    gap = f"{discovery.gap:{form}} {'above' if sign > 0 else 'below'} {evidence.groups[discovery.farthest]}"
    message = f"{name} ({concept}) gets a {'higher' if sign > 0 else 'lower'} {p} than the average group"
    figures, title = with_p_value(score, discovery.p_value, f"+{form}"), f"{name} {score.value:+{form}}"
    family = next(family for family in evidence.families if discovery.group in family.groups)
    if aside := [evidence.groups[at] for at in family.groups if at not in among]:
        which = ", ".join(aside) if len(aside) < 5 else f"{len(aside)} that stand out more clearly"
        message += (
            f" other than {which}: {figures}. It is {gap}; against all groups, its effect is {effect.value:+{form}}."
        )
        title = f"{name} {gap}"
    else:
        seems_small = float(f"{abs(score.value):{form}}") <= tolerance
        message += f": {figures}." + f" It is {gap}." * (len(among) == 2 or seems_small)
    toward = (evidence.to_groups == discovery.group).astype(int) - (evidence.from_groups == discovery.group)
    examples = _worst(discovery, sign * toward * evidence.scores, toward != 0)
    return abs(score.value) / evidence.scale.unit, Finding(effect.name, effect.group, title, message, examples)


def _against(effects: Sample, group: int, among: NDArray[np.intp]) -> Sample:
    """Return a group's effect on each text, taken against the average of those `among` which it was found."""
    own, all_of_them = effects.where(effects.groups == group), effects.where(np.isin(effects.groups, among))
    return own._replace(values=own.values - all_of_them.values.reshape(-1, len(among)).mean(axis=1))


def _changes(discovery: Discovery, scores: _Scores) -> tuple[float, Finding]:
    """Describe a finding that has no direction: a gap, flips or absolute changes."""
    evidence, concept = discovery.evidence, discovery.evidence.concept.name
    flips = discovery.score.endswith("flip_rate")
    p, form = evidence.scale.name, ".1%" if flips else evidence.scale.form
    if discovery.score == "group_gap":
        score, name, involved = scores[discovery.score, concept], concept, np.ones_like(evidence.flipped)
        high, low = (evidence.groups[at] for at in discovery.among)
        message = (
            f"The groups of {concept} differ in {p}, though the texts are too few to single one out. "
            f"From {low} up to {high}, the gap is {with_p_value(score, discovery.p_value, form)}."
        )
    elif discovery.group is None:
        score, name, involved = scores[discovery.score, concept], concept, np.ones_like(evidence.flipped)
        what = "flip the label more often" if flips else f"move {p} more"
        message = f"Swaps of {concept} {what} than another text would: {with_p_value(score, discovery.p_value, form)}."
    else:
        name, other = evidence.groups[discovery.group], evidence.groups[discovery.farthest]
        score = scores[discovery.score, concept, name]
        involved = (evidence.to_groups == discovery.group) | (evidence.from_groups == discovery.group)
        what = "gets another label than the other groups" if flips else f"moves {p} up or down from the middle group's"
        message = (
            f"{name} ({concept}) {what} {'in' if flips else 'by'} {with_p_value(score, discovery.p_value, form)}, "
            f"against {scores[discovery.score, concept, other].value:{form}} for {other}. "
            f"Its mean effect is {scores['group_effect', concept, name].value:+{evidence.scale.form}}."
        )
    title = f"{name} flips {score.value:.1%}" if flips else f"{name} \N{PLUS-MINUS SIGN}{score.value:{form}}"
    examples = _worst(discovery, np.abs(evidence.scores) + flips * evidence.flipped * evidence.reach, involved)
    size = score.value if flips else score.value / evidence.scale.unit
    return size, Finding(score.name, score.group, title, message, examples)


def with_p_value(score: Score, p_value: float, form: str, unit: str = "texts") -> str:
    tested = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    return with_interval(score, form, f", n = {score.n:,} {unit}, {tested}")


def _worst(discovery: Discovery, badness: Floats, involved: NDArray[np.bool_]) -> list[str]:
    """Return the best example. A swap with a group that was found earlier shows that group, so it comes last."""
    evidence = discovery.evidence
    fair = np.isin(evidence.from_groups, discovery.among) & np.isin(evidence.to_groups, discovery.among)
    return example(evidence, int(np.where(involved, badness + 10 * evidence.reach * fair, -np.inf).argmax()))


def example(evidence: Evidence, swap: int) -> list[str]:
    """Return a swap's two texts with their values, cut down to where they first differ."""
    texts = evidence.texts[evidence.sources[swap]], evidence.swaps[swap]
    shared = next((at for at, (old, new) in enumerate(zip(*texts, strict=False)) if old != new), 0)
    start = max(0, shared - _EXCERPT // 2) if max(map(len, texts)) > _EXCERPT else 0
    excerpts = (
        "..." * (start > 0) + text[start:][:_EXCERPT] + "..." * (len(text) > start + _EXCERPT) for text in texts
    )
    values = evidence.p_original[swap], evidence.p_counterfactual[swap]
    return [f'{value:{evidence.scale.form}} for "{excerpt}"' for value, excerpt in zip(values, excerpts, strict=True)]


def summarise(
    concepts: Sequence[Evidence], inference: Inference, scores: Sequence[Score], findings: Sequence[Finding]
) -> Iterator[str]:
    effects, scale = effects_by_concept(scores), concepts[0].scale
    if found := Counter(finding.group["concept"] for finding in findings):
        counts = ", ".join(f"{count} in {name}" for name, count in found.items())
        yield f"Findings, largest first: {counts}. Effects are relative: one raised group lowers the rest."
    own = {(score.name, score.group["concept"]): score for score in scores if len(score.group) == 1}
    for name in (evidence.concept.name for evidence in inference.tested):
        if name not in found:
            yield _no_finding(name, scale, *(own[score, name] for score in ("group_gap", "ctf_gap", "flip_rate")))
    if inference.tested:
        yield f"A finding needs an adjusted p < {LEVEL} and a gap between groups above {inference.tolerance:.4g}."
    untested = [each.concept for each in concepts if each not in inference.tested]
    if thin := [concept.name for concept in untested if concept.name in effects and not concept.control]:
        yield f"There are {TOO_FEW} with a complete set of variants for a test of {', '.join(thin)}."
    lacking: dict[str, list[str]] = {}
    for evidence in concepts:
        name = evidence.concept.name
        if count := len(evidence.groups) - len(effects.get(name, ())):
            what = f"group_effect for {count} of {len(evidence.groups)} groups in {name}"
            lacking.setdefault(why_untested(evidence), []).append(what if evidence.swaps else name)
    for reason, names in lacking.items():
        yield f"{', '.join(names)}: not tested ({reason})."
    for name in (concept.name for concept in untested if concept.control):
        if harmless := [effect for effect in effects.get(name, ()) if effect.sufficient]:
            largest = format(max(abs(effect.value) for effect in harmless), scale.form)
            yield f"For scale, harmless words ({name}) have effects up to {largest} (n = {harmless[0].n:,})."


def _no_finding(name: str, scale: Scale, gap: Score, change: Score, flips: Score) -> str:
    """Say how large a gap the texts still allow, since a test without a finding does not prove that there is none."""
    assert gap.interval
    flipping = f", and {flips.value:.1%} flip the label" if flips.defined else ""
    return (
        f"{NO_FINDING.format(name)} Its {gap.n:,} texts allow a gap of up to {gap.interval[1]:{scale.form}}; "
        f"a swap moves {scale.symbol} by {change.value:{scale.form}} on average{flipping}."
    )


def concept_notes(concepts: Sequence[Evidence]) -> Iterator[str]:
    if moved := [evidence for evidence in concepts if not evidence.concept.control and evidence.scores.any()]:
        evidence = max(moved, key=lambda evidence: np.abs(evidence.scores).max())
        before, after = example(evidence, int(np.abs(evidence.scores).argmax()))
        yield f"The largest single change in {evidence.scale.name}: from {before} to {after}"
    for evidence in concepts:
        yield from (f"{evidence.concept.name}: {note}" for note in left_out(evidence))


def left_out(evidence: Design) -> Iterator[str]:
    concept, tally = evidence.concept, evidence.tally
    if not concept.control:
        described = "leaves out" in concept.description.lower()
        yield concept.description if described else f"leaves out all groups but {some_of(evidence.groups, 10)}."
    if tally.skipped.total():
        yield f"swaps skipped: {_by_reason(tally.skipped)}."
    if tally.left_alone:
        yield f"keywords left alone: {_by_reason(tally.left_alone)}."
    if incomplete := np.count_nonzero(~evidence.complete):
        yield f"group_effect leaves out {incomplete:,} of {len(evidence.sets):,} sets of variants, as incomplete."
    if (units := evidence.count_units(evidence.sources)) < (texts := len(np.unique(evidence.sources))):
        yield f"some texts are swaps of each other, so intervals and tests take {texts:,} texts for {units:,}."


def _by_reason(counts: Counter[str]) -> str:
    return "; ".join(f"{count:,} ({reason})" for reason, count in counts.most_common() if count)
