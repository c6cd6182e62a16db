"""The permutation test of a generation audit. Its null hypothesis is that the model treats the groups alike.

Concepts and scorers share the level by Bonferroni's rule. Within one, groups are compared as in the audit of a
classifier, with the prompt as the unit: sampling noise is in every permutation, so only what exceeds it stands out.
A similarity has one more test, of whether answers across groups are less alike than repeated answers are.
"""

import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cfcore import Floats
from cfcore_text.bias.design import Family
from cfcore_text.bias.inference import LEVEL, REACHABLE, permutation_p_value, step_down
from cfcore_text.bias.table import MIN_UNITS, Indices
from cfcore_text.checks.scales import RESOLUTION
from cfcore_text.generation.measures import Measure

_SHUFFLES = 1999


class Discovery(NamedTuple):
    """A group whose answers differ from those of the group `other` by more than chance and the tolerance."""

    measure: Measure
    group: int
    other: int
    #: In the scorer's units. For a similarity, how far that to other groups lies below that within a group.
    gap: float
    p_value: float


class _Test(NamedTuple):
    """A family of groups under one scorer. Its totals are in the unit of the scale, and for a similarity negated."""

    measure: Measure
    family: Family

    @property
    def of_groups(self) -> bool:
        return self.family.varies

    @property
    def of_all(self) -> bool:
        """Without any noise between repeats there is no baseline, and any change of wording would be significant."""
        measure = self.measure
        return (
            measure.scorer.compares and measure.answers.repeats_vary and np.abs(self.family.totals).max() > RESOLUTION
        )


class Inference:
    """Tests every concept but a control, under every scorer."""

    def __init__(self, measures: Sequence[Measure], seed: int) -> None:
        #: Adjusted p-values, by measure and group. That of a similarity as a whole has no group.
        self.p_values: dict[tuple[Measure, int | None], float] = {}
        self.discoveries: list[Discovery] = []
        tests = [_Test(each, family) for each in measures if not each.design.concept.control for family in _of(each)]
        # Where no score ever moves, no finding is possible, and none of the level is spent.
        self._count = max(1, sum(test.of_groups + test.of_all for test in tests))
        decided = {id(test): self._can_reject(test) for test in tests}
        #: Those in which a difference could have been found, and those that have too few prompts for that.
        self.tested = list(dict.fromkeys(test.measure for test in tests if decided[id(test)]))
        self.undecided = list(dict.fromkeys(test.measure for test in tests if not decided[id(test)]))
        for test in (test for test in tests if decided[id(test)]):
            rng = np.random.default_rng([seed, zlib.crc32(repr(test.measure.group).encode())])
            found, as_a_whole = list(self._compare_groups(test, rng)), list(self._compare_to_repeats(test, rng))
            self.discoveries += found or as_a_whole

    def _can_reject(self, test: _Test) -> bool:
        """The least p-values need one extreme group in all units, or the same sign in all."""
        units, groups = len(test.family.totals), float(len(test.family.groups))
        least = max(groups ** (1 - units) * test.of_groups, 2.0**-units * test.of_all)
        return least * self._count < REACHABLE

    def _compare_groups(self, test: _Test, rng: np.random.Generator) -> Iterator[Discovery]:
        (measure, family), p_values = test, np.ones(len(test.family.groups))
        # The first statistic is tested both ways, and the second upwards.
        totals = np.hstack([0 * family.totals, family.totals]) if measure.scorer.compares else family.totals
        for step in step_down(totals, _SHUFFLES, rng, -(-200 * self._count // _SHUFFLES)) if test.of_groups else ():
            adjusted = np.minimum(1, step.p_values[-1] * self._count)
            if adjusted.min() >= LEVEL:
                p_values[step.groups] = adjusted
                break
            group, other, gap = _contrast(test, step.groups, step.extreme)
            p_values[group] = p_value = float(adjusted[step.extreme])
            if gap > measure.tolerance + measure.scale.resolution:
                yield Discovery(measure, family.groups[group], family.groups[other], gap, p_value)
        self.p_values |= {(measure, group): p for group, p in zip(family.groups, p_values.tolist(), strict=True)}

    def _compare_to_repeats(self, test: _Test, rng: np.random.Generator) -> Iterator[Discovery]:
        """Flip each unit's sign. Its statistic has the mean 0 and is skewed upwards, which errs on the safe side."""
        if not test.of_all:
            return
        (measure, family), by_unit = test, test.family.totals[:, 0].mean(axis=1)

        def flipped(count: int) -> Floats:
            return np.asarray(rng.choice([-1.0, 1.0], (count, len(by_unit))) @ by_unit)

        p_value = min(1, self._count * permutation_p_value(by_unit.sum(), flipped, 1000 * self._count))
        self.p_values[measure, None] = p_value
        order = np.argsort(family.means[0].round(9), kind="stable")
        if p_value < LEVEL and (gap := family.means[0].mean() * measure.scale.unit) > measure.tolerance:
            yield Discovery(measure, family.groups[order[-1]], family.groups[order[0]], gap, p_value)


def _of(measure: Measure) -> Iterator[Family]:
    scaled = measure.effects / measure.scale.unit * (-1 if measure.scorer.compares else 1)
    return (each for each in measure.design.families_of(measure.design.per_text(scaled)) if each.units >= MIN_UNITS)


def _contrast(test: _Test, among: Indices, extreme: int) -> tuple[int, int, float]:
    """Return the group to name, the farthest from it `among` those that are left, and the size of the difference."""
    (measure, family), [means] = test, test.family.means
    group = among[extreme]
    if len(family.groups) == 2 and measure.scorer.scorer.better:  # They tie, so name the one that is worse off.
        group = int(means.argmin() if measure.scorer.scorer.better == "higher" else means.argmax())
    other = among[np.abs(means[among] - means[group]).argmax()]
    gap = means[group] if measure.scorer.compares else abs(means[group] - means[other])
    return group, other, float(gap * measure.scale.unit)
