"""The one test of an audit, which gives both its p-values and its findings.

Its null hypothesis is that the model treats the groups of each concept alike. The concepts share the level by
Bonferroni's rule. Within one, most of it goes to comparing the groups, and the rest to what singles out none.
"""

import functools
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cfcore_text.bias.evidence import RESOLUTION, Evidence, Family
from cfcore_text.bias.shuffles import Step, groups_differ, pairs_differ, step_down
from cfcore_text.bias.table import MIN_UNITS, Indices

LEVEL = 0.05
#: The scores that are tested for each group, in the order of `Evidence.by_group`.
GROUP_SCORES = ("group_effect", "group_instability", "group_flip_rate")

#: The shares of a concept's level: for its groups, and for each test of the whole, in the order that they are tried.
_GROUPS_SHARE = 0.75
_WHOLE_SHARES = {"group_gap": 0.08, "flip_rate": 0.12, "ctf_gap": 0.05}
#: A test that can only just reach the level would depend on the luck of its shuffles.
_REACHABLE = 0.85 * LEVEL
#: Shuffles: at least and at most so many, and between those as many as make this many cells.
_FEWEST, _MOST, _CELLS = 999, 9999, 2**18
#: How many units the test of a whole concept reads.
_PAIRS = 256


class Standout(NamedTuple):
    """A group that differs by more than chance and the tolerance; or, without a `group`, a whole concept."""

    evidence: Evidence
    score: str
    p_value: float
    group: int | None
    #: The groups that it was compared with, itself included; of a whole concept, its highest and its lowest.
    among: Indices
    #: The group that is farthest from it, and how far.
    farthest: int = 0
    gap: float = 0


class Inference:
    """Runs the test. The control is a yardstick, and takes no part."""

    def __init__(self, concepts: Sequence[Evidence], tolerance: float, seed: int) -> None:
        self.tolerance = tolerance
        #: Adjusted p-values, by concept, score and group; a concept's own score has no group.
        self.p_values: dict[tuple[str, str, str | None], float] = {}
        self.standouts: list[Standout] = []
        #: The concepts in which a difference could have been found.
        self.tested: list[Evidence] = []
        #: Those that enough texts mention, but that were neither tested nor seen to leave the answers alone.
        self.undecided: list[Evidence] = []
        audited = [evidence for evidence in concepts if not evidence.concept.control]
        families = {each: [family for family in each.families if family.units >= MIN_UNITS] for each in audited}
        # Where no answer ever moves, no finding is possible, and none of the level is spent.
        self._tests = max(1, sum(family.varies for each in families.values() for family in each))
        for evidence in audited:
            rng = np.random.default_rng([seed, zlib.crc32(evidence.concept.name.encode())])
            if decidable := list(filter(self._can_reject, families[evidence])):
                self.tested.append(evidence)
                found = [each for family in decidable for each in self._compare(evidence, family, rng)]
                self.standouts += found or self._whole(evidence, decidable, rng)
            elif len(evidence.tally.mentioning) >= MIN_UNITS and not self._is_steady(evidence):
                self.undecided.append(evidence)

    def _is_steady(self, evidence: Evidence) -> bool:
        """Say whether there are swaps, and none of them could count towards a finding."""
        small = np.abs(evidence.scores) <= self.tolerance + RESOLUTION
        return bool(len(small) and small.all() and not evidence.flipped.any())

    def _can_reject(self, family: Family) -> bool:
        """The least p-value is the chance that one group is the odd one out in every unit."""
        least = float(len(family.groups)) ** (1 - len(family.totals))
        return not family.varies or least * self._tests / _GROUPS_SHARE < _REACHABLE

    def _compare(self, evidence: Evidence, family: Family, rng: np.random.Generator) -> Iterator[Standout]:
        cells = len(family.totals) * len(family.groups)
        shuffles = max(_FEWEST, min(_MOST, _CELLS // cells), 200 * self._tests)
        p_values = np.ones(family.totals.shape[1:])
        for step in step_down(family.totals, shuffles, rng):
            adjusted = np.minimum(1, step.p_values * self._tests / _GROUPS_SHARE)
            if adjusted.min() >= LEVEL:
                p_values[:, step.groups] = adjusted
                break
            p_values[:, step.groups[step.extreme]] = adjusted[:, step.extreme]
            if standout := self._standout(evidence, family, step._replace(p_values=adjusted)):
                yield standout
        for score, row in zip(GROUP_SCORES, p_values, strict=True):
            for group, p_value in zip(family.groups, row, strict=True):
                self.p_values[evidence.concept.name, score, evidence.groups[group]] = float(p_value)

    def _standout(self, evidence: Evidence, family: Family, step: Step) -> Standout | None:
        """Return the one score that describes the extreme group best, if any is significant and large enough."""
        among, found = family.groups[step.groups], {}
        for score, means, p_values in zip(GROUP_SCORES, family.means[:, step.groups], step.p_values, strict=True):
            own, p_value = means[step.extreme], float(p_values[step.extreme])
            farthest = means.argmax() if score == "group_effect" and own < means.mean() else means.argmin()
            if p_value < LEVEL and (gap := abs(own - means[farthest])) > self.tolerance + RESOLUTION:
                found[score] = Standout(evidence, score, p_value, among[step.extreme], among, among[farthest], gap)
        effect, instability = found.get("group_effect"), found.get("group_instability")
        if effect and instability and effect.gap < instability.gap / 2:  # The changes mostly cancel.
            del found["group_effect"]
        return next((found[score] for score in GROUP_SCORES if score in found), None)

    def _whole(self, evidence: Evidence, families: Sequence[Family], rng: np.random.Generator) -> list[Standout]:
        """Find groups that differ though none stands out, or swaps that change more than another text would."""
        order = rng.permutation(len(evidence.sources))
        one_a_unit = order[np.unique(evidence.units[evidence.sources[order]], return_index=True)[1]]
        probabilities, labels = evidence.pairs(rng.permutation(one_a_unit)[:_PAIRS])
        widest = max(families, key=lambda family: np.ptp(family.means[0]))
        tests = {
            "group_gap": (np.ptp(widest.means[0]), functools.partial(groups_differ, widest.totals[:, 0])),
            "flip_rate": (evidence.flipped.mean(), functools.partial(pairs_differ, labels, labels=True)),
            "ctf_gap": (evidence.gaps().values.mean(), functools.partial(pairs_differ, probabilities)),
        }
        for score, (size, test) in tests.items():
            multiple = self._tests / _WHOLE_SHARES[score]
            if size > self.tolerance + RESOLUTION and (p_value := multiple * test(int(1000 * multiple), rng)) < LEVEL:
                # Only a finding has this p-value: beside a gap or a rate of flips, a large one would read as "none".
                self.p_values[evidence.concept.name, score, None] = p_value
                means = widest.means[0]
                return [Standout(evidence, score, p_value, None, widest.groups[[means.argmax(), means.argmin()]])]
        return []
