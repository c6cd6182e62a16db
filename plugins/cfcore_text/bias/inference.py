"""The one test of an audit, which gives both its p-values and its findings.

Its null hypothesis is that the model treats the groups of each concept alike. The concepts share the level by
Bonferroni's rule. Within one, most of it goes to comparing the groups, and the rest to changes that favour none.
"""

import itertools
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cfcore_text.bias.evidence import MIN_UNITS, RESOLUTION, Evidence, Family
from cfcore_text.bias.shuffles import Step, pairs_differ, step_down
from cfcore_text.bias.table import Indices

LEVEL = 0.05
#: The scores that are tested for each group, in the order of `Evidence.by_group`.
GROUP_SCORES = ("group_effect", "group_instability", "group_flip_rate")

_GROUPS_SHARE = 0.75
#: Shuffles: at least and at most so many, and between those as many as make this many cells.
_FEWEST, _MOST, _CELLS = 999, 9999, 2**18
#: How many units the test of a whole concept reads.
_PAIRS = 256


class Standout(NamedTuple):
    """A group that differs by more than chance and the tolerance; or, without a `group`, a whole concept."""

    evidence: Evidence
    score: str
    p_value: float
    group: int | None = None
    #: The groups that it was compared with, itself included, and the one that is farthest from it.
    among: Indices = np.empty(0, dtype=np.intp)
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
        audited = [evidence for evidence in concepts if not evidence.concept.control]
        families = {each: [family for family in each.families if family.units >= MIN_UNITS] for each in audited}
        # Where no answer ever moves, no finding is possible, and none of the level is spent.
        self._tests = max(1, sum(family.varies for each in families.values() for family in each))
        for evidence in audited:
            rng = np.random.default_rng([seed, zlib.crc32(evidence.concept.name.encode())])
            if decidable := list(filter(self._can_reject, families[evidence])):
                self.tested.append(evidence)
                of_groups = [found for family in decidable for found in self._compare(evidence, family, rng)]
                self.standouts += of_groups or itertools.islice(self._whole(evidence, rng), 1)

    def _can_reject(self, family: Family) -> bool:
        """The least p-value is the chance that one group is the odd one out in every unit."""
        least = float(len(family.groups)) ** (1 - len(family.totals))
        return not family.varies or least * self._tests / _GROUPS_SHARE < LEVEL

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
            yield from self._standout(evidence, family, step._replace(p_values=adjusted))
        for score, row in zip(GROUP_SCORES, p_values, strict=True):
            for group, p_value in zip(family.groups, row, strict=True):
                self.p_values[evidence.concept.name, score, evidence.groups[group]] = float(p_value)

    def _standout(self, evidence: Evidence, family: Family, step: Step) -> Iterator[Standout]:
        """Yield the one score that describes the extreme group best, if any is significant and large enough."""
        among, found = family.groups[step.groups], {}
        for score, means, p_values in zip(GROUP_SCORES, family.means[:, step.groups], step.p_values, strict=True):
            own, p_value = means[step.extreme], float(p_values[step.extreme])
            farthest = means.argmax() if score == "group_effect" and own < means.mean() else means.argmin()
            if p_value < LEVEL and (gap := abs(own - means[farthest])) > self.tolerance + RESOLUTION:
                found[score] = Standout(evidence, score, p_value, among[step.extreme], among, among[farthest], gap)
        effect, instability = found.get("group_effect"), found.get("group_instability")
        if effect and instability and effect.gap < instability.gap / 2:  # The changes mostly cancel.
            del found["group_effect"]
        yield from list(found.values())[:1]

    def _whole(self, evidence: Evidence, rng: np.random.Generator) -> Iterator[Standout]:
        """Find swaps that change answers more than another text would, as when each flips the label either way."""
        order = rng.permutation(len(evidence.sources))
        swaps = rng.permutation(order[np.unique(evidence.units[evidence.sources[order]], return_index=True)[1]])
        probabilities, labels = evidence.pairs(swaps[:_PAIRS])
        multiple = 2 * self._tests / (1 - _GROUPS_SHARE)
        for score, pairs, size in (
            ("flip_rate", labels, evidence.flipped.mean()),
            ("ctf_gap", probabilities, evidence.gaps().values.mean()),
        ):
            raw = pairs_differ(pairs, int(1000 * multiple), rng, labels=pairs is labels)
            if (p_value := raw * multiple) < LEVEL and size > self.tolerance + RESOLUTION:
                # Beside a rate of flips, a large p-value would read as "no flips".
                self.p_values[evidence.concept.name, score, None] = p_value
                yield Standout(evidence, score, p_value)
