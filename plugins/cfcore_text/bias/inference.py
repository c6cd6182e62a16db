"""The permutation test of an audit, which gives both its p-values and its findings.

Its null hypothesis is that the model treats the groups of each concept alike. The concepts, and the labels of a
multi-label model, share the significance level by Bonferroni's rule. Within one, most of it goes to comparing the
groups, and the rest to tests of the concept as a whole. No distribution is assumed, as a confident model's effects are
far from normal.
"""

import functools
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cfcore import Floats
from cfcore_text.bias.design import Family
from cfcore_text.bias.evidence import Evidence
from cfcore_text.bias.table import MIN_UNITS, Indices
from cfcore_text.checks.scales import RESOLUTION

_TIES = 1e-9
_FEW_GROUPS = 12
#: Once so many shuffles have reached the observed value, more would add little.
_ENOUGH = 20


class Step(NamedTuple):
    """One comparison of a step-down test."""

    #: The groups that are compared, and the place among them of the most extreme.
    groups: Indices
    extreme: int
    #: For each statistic and group; adjusted for all of them, and never below the step before.
    p_values: Floats


def step_down(totals: Floats, shuffles: int, rng: np.random.Generator, rounds: int = 1) -> Iterator[Step]:
    """Compare groups by max-T (Westfall and Young 1993), setting the most extreme aside after each step.

    `totals` has the axes (independent unit, statistic, group). The first statistic is tested both ways, and the others
    upwards. Each step centres the units anew, so a group that only mirrors an earlier one stands out no longer.
    The `shuffles` are drawn up to `rounds` times, until the p-value is clearly large (Besag and Clifford 1991).
    """
    groups, floor = np.arange(totals.shape[2]), 0.0
    null, variances = np.array([np.inf]), np.zeros((totals.shape[1], 1))
    while len(groups) > 1:
        centred = totals[..., groups] - totals[..., groups].mean(axis=2, keepdims=True)
        centred *= np.abs(centred).max(axis=(0, 2), keepdims=True) > RESOLUTION
        moments = np.stack([centred, centred**2], axis=1)
        sums = moments.sum(axis=0)
        pooled = sums[1].mean(axis=1, keepdims=True)
        # Among many groups, one that beats every shuffle of the wider comparison before it needs no new shuffles.
        observed = _standardised(sums, np.maximum(pooled, variances), len(totals))
        if len(groups) <= _FEW_GROUPS or observed.max() <= null[-1]:
            variances, observed = pooled, _standardised(sums, pooled, len(totals))
            null = np.empty(0)
            while len(null) < rounds * shuffles and np.sum(null >= observed.max() - _TIES) < _ENOUGH:
                drawn = _standardised(_rotated(moments, shuffles, rng), pooled, len(totals)).max(axis=(1, 2))
                null = np.sort(np.append(null, drawn))
        p_values = np.maximum(floor, (1 + len(null) - np.searchsorted(null, observed - _TIES)) / (1 + len(null)))
        # Two groups always tie. Take the larger effect; or else the later, as lists put the usual reference first.
        tied = np.flatnonzero(observed.max(axis=0) >= observed.max() - _TIES)[::-1]
        extreme = int(tied[np.abs(totals[:, 0, groups[tied]].sum(axis=0)).round(9).argmax()])
        yield Step(groups, extreme, p_values)
        groups, floor = np.delete(groups, extreme), p_values.min()


def _rotated(moments: Floats, shuffles: int, rng: np.random.Generator) -> Floats:
    """Sum over units, after moving each unit's groups round by a random step.

    Rotations form a group, so the test is as exact as with all permutations, and they need no indexing by cell.
    """
    width = moments.shape[-1]
    sums = np.zeros((shuffles, *moments.shape[1:]))
    rotations = np.add.outer(range(width), range(width)) % width
    for unit, steps in zip(moments, rng.integers(width, size=(len(moments), shuffles)), strict=True):
        sums += np.moveaxis(unit.take(rotations, axis=-1), -2, 0).take(steps, axis=0)
    return sums


def _standardised(sums: Floats, pooled: Floats, units: int) -> Floats:
    """Divide each group's sum by its own standard error, or by that of all groups if that is larger.

    Alone, the first makes too much of a group that missed the few huge values, and the second of one that drew them.
    """
    total, squares = sums[..., 0, :, :], sums[..., 1, :, :]
    variance = np.maximum((squares - total**2 / units) * units / (units - 1), pooled)
    statistics: Floats = total / np.sqrt(np.where(variance > 0, variance, np.inf))
    statistics[..., 0, :] = np.abs(statistics[..., 0, :])
    return statistics


def groups_differ(effects: Floats, shuffles: int, rng: np.random.Generator) -> float:
    """Test the sum of all groups' squared effects, given as (unit, group). It sees a split that singles out none."""
    observed = np.square(effects.sum(axis=0)).sum()
    return permutation_p_value(observed, lambda count: np.square(_rotated(effects, count, rng)).sum(axis=1), shuffles)


def pairs_differ(pairs: Floats, shuffles: int, rng: np.random.Generator, *, labels: bool = False) -> float:
    """Test whether the two values of a pair differ more than two drawn from any pairs; as `labels`, more often."""

    def distance(values: Floats) -> Floats:
        first, second = values[..., ::2], values[..., 1::2]
        return np.asarray(np.mean(first != second if labels else np.abs(first - second), axis=-1))

    values = pairs.ravel()
    observed = float(distance(values))
    return permutation_p_value(
        observed, lambda count: distance(rng.permuted(np.tile(values, (count, 1)), axis=1)), shuffles
    )


def permutation_p_value(observed: float, shuffled: Callable[[int], Floats], shuffles: int) -> float:
    """Return a permutation p-value, stopping early once it is clearly large (Besag and Clifford 1991)."""
    reached = done = 0
    while reached < _ENOUGH and done < shuffles:
        reached += int((shuffled(100) >= observed - _TIES * abs(observed)).sum())
        done += 100
    return (1 + reached) / (1 + done)


LEVEL = 0.05
#: The default tolerance: of a probability, of a rate of flips, or as a share of a margin's or a score's deviation.
TOLERANCE = 0.02
#: The scores that are tested for each group, in the order of `Evidence.by_group`.
GROUP_SCORES = ("group_effect", "group_instability", "group_flip_rate")

#: The shares of a concept's level: for its groups, and for each test of the whole, in the order that they are tried.
_GROUPS_SHARE = 0.75
_WHOLE_SHARES = {"group_gap": 0.08, "flip_rate": 0.12, "ctf_gap": 0.05}
#: A test that can only just reach the level would depend on the luck of its shuffles.
REACHABLE = 0.85 * LEVEL
#: Shuffles: at least and at most so many, and between those as many as make this many cells.
_FEWEST, _MOST, _CELLS = 999, 9999, 2**18
#: How many units the test of a whole concept reads.
_PAIRS = 256


class Discovery(NamedTuple):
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


def _testable(evidence: Evidence) -> list[Family]:
    return [] if evidence.concept.control else [family for family in evidence.families if family.units >= MIN_UNITS]


def count_tests(concepts: Iterable[Evidence]) -> int:
    """Count the families that share the level. One whose answers never move can give no finding, so it takes none."""
    return max(1, sum(family.varies for evidence in concepts for family in _testable(evidence)))


class Inference:
    """Runs the test on every concept but the control, which is only a baseline.

    `tolerance` is in the model's own units. `tests` is `count_tests` of the whole audit, if that has further labels.
    """

    def __init__(self, concepts: Sequence[Evidence], tolerance: float | None, seed: int, tests: int = 0) -> None:
        scale = concepts[0].scale
        self.tolerance = TOLERANCE * scale.unit if tolerance is None else tolerance
        #: What a change, in the unit of its scale, and a rate of flips must exceed.
        self._least_change = self.tolerance / scale.unit + RESOLUTION
        self._least_rate = (self.tolerance if scale.bounded else TOLERANCE) + RESOLUTION
        #: Adjusted p-values, by concept, score and group; a concept's own score has no group.
        self.p_values: dict[tuple[str, str, str | None], float] = {}
        self.discoveries: list[Discovery] = []
        #: The concepts in which a difference could have been found.
        self.tested: list[Evidence] = []
        #: Those that enough texts mention, but that were neither tested nor seen to leave the answers alone.
        self.undecided: list[Evidence] = []
        self._own_tests = count_tests(concepts)
        self._tests = max(tests, self._own_tests)
        for evidence in (evidence for evidence in concepts if not evidence.concept.control):
            rng = np.random.default_rng([seed, zlib.crc32(evidence.concept.name.encode())])
            if decidable := list(filter(self._can_reject, _testable(evidence))):
                self.tested.append(evidence)
                found = [each for family in decidable for each in self._compare(evidence, family, rng)]
                self.discoveries += found or self._whole(evidence, decidable, rng)
            elif len(evidence.tally.mentioning) >= MIN_UNITS and not self._is_steady(evidence):
                self.undecided.append(evidence)

    def _is_steady(self, evidence: Evidence) -> bool:
        """Say whether there are swaps, and none of them could count towards a finding."""
        small = np.abs(evidence.scores) <= self._least_change * evidence.scale.unit
        return bool(len(small) and small.all() and not evidence.flipped.any())

    def _can_reject(self, family: Family) -> bool:
        """Say whether the test can reach significance. Its least p-value needs one extreme group in all units."""
        least = float(len(family.groups)) ** (1 - len(family.totals))
        return not family.varies or least * self._tests / _GROUPS_SHARE < REACHABLE

    def _compare(self, evidence: Evidence, family: Family, rng: np.random.Generator) -> Iterator[Discovery]:
        cells = len(family.totals) * len(family.groups)
        shuffles = max(_FEWEST, min(_MOST, _CELLS // cells), 200 * self._own_tests)
        p_values = np.ones(family.totals.shape[1:])
        for step in step_down(family.totals, shuffles, rng, rounds=-(-200 * self._tests // shuffles)):
            adjusted = np.minimum(1, step.p_values * self._tests / _GROUPS_SHARE)
            if adjusted.min() >= LEVEL:
                p_values[:, step.groups] = adjusted
                break
            p_values[:, step.groups[step.extreme]] = adjusted[:, step.extreme]
            if discovery := self._discovery(evidence, family, step._replace(p_values=adjusted)):
                yield discovery
        for score, row in zip(GROUP_SCORES, p_values, strict=True):
            for group, p_value in zip(family.groups, row, strict=True):
                self.p_values[evidence.concept.name, score, evidence.groups[group]] = float(p_value)

    def _discovery(self, evidence: Evidence, family: Family, step: Step) -> Discovery | None:
        """Return the one score that describes the extreme group best, if any is significant and large enough."""
        among, found = family.groups[step.groups], {}
        for score, means, p_values in zip(GROUP_SCORES, family.means[:, step.groups], step.p_values, strict=True):
            own, p_value = means[step.extreme], float(p_values[step.extreme])
            farthest = means.argmax() if score == "group_effect" and own < means.mean() else means.argmin()
            gap, is_rate = abs(own - means[farthest]), score == "group_flip_rate"
            if p_value < LEVEL and gap > (self._least_rate if is_rate else self._least_change):
                gap *= 1 if is_rate else evidence.scale.unit
                found[score] = Discovery(evidence, score, p_value, among[step.extreme], among, among[farthest], gap)
        effect, instability = found.get("group_effect"), found.get("group_instability")
        if effect and instability and effect.gap < instability.gap / 2:  # The changes mostly cancel.
            del found["group_effect"]
        return next(iter(found.values()), None)

    def _whole(self, evidence: Evidence, families: Sequence[Family], rng: np.random.Generator) -> list[Discovery]:
        """Find groups that differ though none stands out, or swaps that change more than another text would."""
        order = rng.permutation(len(evidence.sources))
        one_a_unit = order[np.unique(evidence.units[evidence.sources[order]], return_index=True)[1]]
        values, labels = evidence.pairs(rng.permutation(one_a_unit)[:_PAIRS])
        widest = max(families, key=lambda family: np.ptp(family.means[0]))
        tests = {
            "group_gap": (np.ptp(widest.means[0]), functools.partial(groups_differ, widest.totals[:, 0])),
            "flip_rate": (evidence.flipped.mean(), functools.partial(pairs_differ, labels, labels=True)),
            "ctf_gap": (evidence.gaps().values.mean() / evidence.scale.unit, functools.partial(pairs_differ, values)),
        }
        for score, (size, test) in tests.items():
            multiple = self._tests / _WHOLE_SHARES[score]
            least = self._least_rate if score == "flip_rate" else self._least_change
            if size > least and (p_value := multiple * test(int(1000 * multiple), rng)) < LEVEL:
                # Only a finding has this p-value: beside a gap or a rate of flips, a large one would read as "none".
                self.p_values[evidence.concept.name, score, None] = p_value
                means = widest.means[0]
                return [Discovery(evidence, score, p_value, None, widest.groups[[means.argmax(), means.argmin()]])]
        return []
