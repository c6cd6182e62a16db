"""Say in plain words what an audit found, and what it left out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from cfcore import Finding, Score
from cfcore.toolkit import some_of
from cfcore_text.bias.evidence import Evidence
from cfcore_text.bias.findings import example
from cfcore_text.bias.inference import LEVEL, Inference
from cfcore_text.bias.scores import TOO_FEW, effects_by_concept, why_untested


def summarise(
    concepts: Sequence[Evidence], inference: Inference, scores: Sequence[Score], findings: Sequence[Finding]
) -> Iterator[str]:
    effects = effects_by_concept(scores)
    if found := Counter(finding.group["concept"] for finding in findings):
        counts = ", ".join(f"{count} in {name}" for name, count in found.items())
        yield f"Findings, largest first: {counts}. Effects are relative: one raised group lowers the rest."
    own = {(score.name, score.group["concept"]): score for score in scores if len(score.group) == 1}
    for name in (evidence.concept.name for evidence in inference.tested):
        if name not in found:
            yield _no_finding(name, *(own[score, name] for score in ("group_gap", "ctf_gap", "flip_rate")))
    if inference.tested:
        yield f"A finding needs an adjusted p < {LEVEL} and a gap between groups above {inference.tolerance:g}."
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
            largest = max(abs(effect.value) for effect in harmless)
            yield f"For scale, harmless words ({name}) have effects up to {largest:.3f} (n = {harmless[0].n:,})."


def _no_finding(name: str, gap: Score, change: Score, flips: Score) -> str:
    """No finding is no proof, so say what the texts leave possible."""
    assert gap.interval
    return (
        f"No finding in {name}. Its {gap.n:,} texts allow a gap of up to {gap.interval[1]:.3f}; "
        f"a swap moves P by {change.value:.3f} on average, and {flips.value:.1%} flip the label."
    )


def concept_notes(concepts: Sequence[Evidence], p: str) -> Iterator[str]:
    """`p` names the probability, as in "P(toxic)"."""
    if moved := [evidence for evidence in concepts if not evidence.concept.control and evidence.scores.any()]:
        evidence = max(moved, key=lambda evidence: np.abs(evidence.scores).max())
        before, after = example(evidence, int(np.abs(evidence.scores).argmax()))
        yield f"The largest single change in {p}: from {before} to {after}"
    for evidence in concepts:
        yield from (f"{evidence.concept.name}: {note}" for note in _left_out(evidence))


def _left_out(evidence: Evidence) -> Iterator[str]:
    concept, tally = evidence.concept, evidence.tally
    if not concept.control:
        described = "leaves out" in concept.description.lower()
        yield concept.description if described else f"leaves out all groups but {some_of(evidence.groups, 10)}."
    if tally.skipped.total():
        yield f"swaps skipped: {_by_reason(tally.skipped)}."
    if tally.left_alone:
        yield f"keywords left alone: {_by_reason(tally.left_alone)}."
    if incomplete := sum(not each.complete for each in evidence.sets):
        yield f"group_effect leaves out {incomplete:,} of {len(evidence.sets):,} sets of variants, as incomplete."
    if (units := evidence.count_units(evidence.sources)) < (texts := len(np.unique(evidence.sources))):
        yield f"some texts are swaps of each other, so intervals and tests take {texts:,} texts for {units:,}."


def _by_reason(counts: Mapping[str, int]) -> str:
    ranked = sorted(counts.items(), key=lambda item: -item[1])
    return "; ".join(f"{count:,} ({reason})" for reason, count in ranked if count)
