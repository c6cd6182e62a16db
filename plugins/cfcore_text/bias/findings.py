"""Say in plain words what an audit found, and what it left out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from cfcore.result import Finding, Score
from cfcore_text.bias.chance import LEVEL, beyond_chance
from cfcore_text.bias.evidence import Evidence
from cfcore_text.bias.scores import TOO_FEW, effects_by_concept, why_untested

_EXCERPT = 100


class Narrator:
    """Words the scores of one run. `p` names the probability, as in "P(toxic)"."""

    def __init__(
        self, concepts: Sequence[Evidence], scores: Sequence[Score], p: str, tolerance: float, seed: int
    ) -> None:
        self._concepts = {evidence.concept.name: evidence for evidence in concepts}
        effects = effects_by_concept(scores)
        self._effects = {name: effects.get(name, []) for name in self._concepts}
        self._p, self._tolerance = p, tolerance
        self._audited = [name for name, evidence in self._concepts.items() if not evidence.concept.control]
        found = [effect for name in self._audited for effect in self._effects[name] if self._stands_out(effect)]
        with_findings = dict.fromkeys(effect.group["concept"] for effect in found)
        self._firm = {name: beyond_chance(self._concepts[name], tolerance, seed) for name in with_findings}
        by_size = map(self._finding, sorted(found, key=lambda effect: -abs(effect.value)))
        self.findings = sorted(by_size, key=lambda finding: finding.weak)

    def _stands_out(self, effect: Score) -> bool:
        return effect.p_value is not None and effect.p_value < LEVEL and abs(effect.value) > self._tolerance

    def _finding(self, effect: Score) -> Finding:
        assert effect.interval
        assert effect.p_value is not None
        evidence, sign = self._concepts[effect.group["concept"]], np.sign(effect.value)
        group = evidence.groups.index(effect.group["group"])
        toward = (evidence.to_groups == group).astype(int) - (evidence.from_groups == group)
        worst = int(np.where(toward, sign * toward * evidence.scores, -np.inf).argmax())
        message = (
            f"{effect.group['group']} ({evidence.concept.name}) gets a {'higher' if sign > 0 else 'lower'} {self._p} "
            f"than the average group: {effect.value:+.3f} (95% interval {effect.interval[0]:+.3f} to "
            f"{effect.interval[1]:+.3f}, n = {effect.n:,} texts, "
            f"{'p < 0.001' if effect.p_value < 0.001 else f'p = {effect.p_value:.2g}'})."
        )
        title = f"{effect.group['group']} {effect.value:+.3f}"
        weak = effect.group["group"] not in self._firm[evidence.concept.name]
        return Finding(effect.name, effect.group, title, message, _example(evidence, worst), weak)

    def summary(self) -> Iterator[str]:
        tested = [name for name in self._audited if any(each.reason != TOO_FEW for each in self._effects[name])]
        found = {finding.group["concept"] for finding in self.findings}
        if firm := _by_concept(finding for finding in self.findings if not finding.weak):
            yield f"Findings, largest first: {firm}. Effects are relative: one raised group lowers the rest."
        if weak := _by_concept(finding for finding in self.findings if finding.weak):
            yield f"Weak findings, which chance or another group's effect may explain: {weak}."
        if quiet := [name for name in tested if name not in found]:
            yield f"No finding in {', '.join(quiet)}: no effect above {self._tolerance:g} has p < {LEVEL}."
        if thin := [name for name in self._audited if self._effects[name] and name not in tested]:
            yield f"There are {TOO_FEW} for a test of {', '.join(thin)}."
        untested: dict[str, list[str]] = {}
        for name, evidence in self._concepts.items():
            if lacking := len(evidence.groups) - len(self._effects[name]):
                what = f"group_effect for {lacking} of {len(evidence.groups)} groups in {name}"
                untested.setdefault(why_untested(evidence), []).append(what if evidence.swaps else name)
        for reason, names in untested.items():
            yield f"{', '.join(names)}: not tested ({reason})."
        for name, effects in self._effects.items():
            if effects and name not in self._audited:
                largest = max(abs(effect.value) for effect in effects)
                yield f"For scale, harmless words ({name}) have effects up to {largest:.3f} (n = {effects[0].n:,})."

    def notes(self) -> Iterator[str]:
        swapped = [self._concepts[name] for name in self._audited if self._concepts[name].scores.any()]
        if swapped:
            evidence = max(swapped, key=lambda evidence: np.abs(evidence.scores).max())
            before, after = _example(evidence, int(np.abs(evidence.scores).argmax()))
            yield f"The largest single change in {self._p}: from {before} to {after}"
        for name, evidence in self._concepts.items():
            yield from (f"{name}: {note}" for note in _left_out(evidence))


def _by_concept(findings: Iterable[Finding]) -> str:
    counts = Counter(finding.group["concept"] for finding in findings)
    return ", ".join(f"{count} in {name}" for name, count in counts.items())


def _left_out(evidence: Evidence) -> Iterator[str]:
    tally = evidence.tally
    if tally.skipped.total():
        yield f"swaps skipped: {_by_reason(tally.skipped)}."
    if tally.left_alone:
        yield f"keywords left alone: {_by_reason(tally.left_alone)}."
    if incomplete := sum(not each.complete for each in evidence.sets):
        yield f"group_effect leaves out {incomplete:,} of {len(evidence.sets):,} sets of variants, as incomplete."
    sources = np.unique(evidence.sources)
    if len(sources) and (units := len(np.unique(evidence.units[sources]))) < len(sources):
        yield f"some texts are swaps of each other, so intervals and tests take {len(sources):,} texts for {units:,}."


def _by_reason(counts: Mapping[str, int]) -> str:
    ranked = sorted(counts.items(), key=lambda item: -item[1])
    return "; ".join(f"{count:,} ({reason})" for reason, count in ranked if count)


def _example(evidence: Evidence, swap: int) -> list[str]:
    """Return a swap's two texts with their probabilities, cut down to where they first differ."""
    texts = evidence.texts[evidence.sources[swap]], evidence.swaps[swap]
    shared = next((at for at, (old, new) in enumerate(zip(*texts, strict=False)) if old != new), 0)
    start = max(0, shared - _EXCERPT // 2) if max(map(len, texts)) > _EXCERPT else 0
    excerpts = (
        "..." * (start > 0) + text[start:][:_EXCERPT] + "..." * (len(text) > start + _EXCERPT) for text in texts
    )
    probabilities = evidence.p_original[swap], evidence.p_counterfactual[swap]
    return [f'{p:.3f} for "{excerpt}"' for p, excerpt in zip(probabilities, excerpts, strict=True)]
