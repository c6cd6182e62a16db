"""Permutation tests on arrays. They assume no distribution, as a confident model's effects are far from normal."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from cfcore import Floats
from cfcore_text.bias.evidence import RESOLUTION
from cfcore_text.bias.table import Indices

_TIES = 1e-9
_FEW_GROUPS = 12


class Step(NamedTuple):
    """One comparison of a step-down test."""

    #: The groups that are compared, and the place among them of the most extreme.
    groups: Indices
    extreme: int
    #: For each statistic and group; adjusted for all of them, and never below the step before.
    p_values: Floats


def step_down(totals: Floats, shuffles: int, rng: np.random.Generator) -> Iterator[Step]:
    """Compare groups by max-T (Westfall and Young 1993), setting the most extreme aside after each step.

    `totals` has the axes (independent unit, statistic, group). The first statistic is tested both ways, and the others
    upwards. Each step centres the units anew, so a group that only mirrors an earlier one stands out no longer.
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
            null = np.sort(_standardised(_rotated(moments, shuffles, rng), pooled, len(totals)).max(axis=(1, 2)))
        p_values = np.maximum(floor, (1 + shuffles - np.searchsorted(null, observed - _TIES)) / (1 + shuffles))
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
    return _p_value(observed, lambda count: np.square(_rotated(effects, count, rng)).sum(axis=1), shuffles)


def pairs_differ(pairs: Floats, shuffles: int, rng: np.random.Generator, *, labels: bool = False) -> float:
    """Test whether the two values of a pair differ more than two drawn from any pairs; as `labels`, more often."""

    def distance(values: Floats) -> Floats:
        first, second = values[..., ::2], values[..., 1::2]
        return np.asarray(np.mean(first != second if labels else np.abs(first - second), axis=-1))

    values = pairs.ravel()
    observed = float(distance(values))
    return _p_value(observed, lambda count: distance(rng.permuted(np.tile(values, (count, 1)), axis=1)), shuffles)


def _p_value(observed: float, shuffled: Callable[[int], Floats], shuffles: int) -> float:
    """Once some shuffles reach the statistic, more would only refine a large p (Besag and Clifford 1991)."""
    reached = done = 0
    while reached < 20 and done < shuffles:
        reached += int((shuffled(100) >= observed * (1 - _TIES)).sum())
        done += 100
    return (1 + reached) / (1 + done)
