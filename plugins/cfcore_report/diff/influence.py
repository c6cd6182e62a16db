"""Write means, AUCs and effects as sums of each independent unit's influence, which gives their standard errors.

A unit that influences two scores alike cancels in their difference, and that makes the 95% interval paired.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats
from cfcore.toolkit import Effect, Interval, Mean, effective_size
from cfcore_report.diff.cases import (
    NEW,
    OLD,
    ROUNDING,
    SIDES,
    Indices,
    Selection,
    Unpairable,
    numbered,
    places_by_code,
    shares_of_one,
)

#: An event that a sample never shows may still be expected this many times in it, at 95%: the rule of three.
UNSEEN_EVENTS = 3


@dataclass(frozen=True)
class Linearised:
    """A score whose variance is the sum of its units' squared influences. `units` may repeat."""

    value: float
    units: Indices
    influence: Floats
    degrees_of_freedom: int
    #: How far events too rare for the sample could move a share. It keeps an unchanged share from seeming certain.
    rare_events: float = 0


#: One mean, in the old result and in the new one.
Means = tuple[Linearised, Linearised]
#: The means of the levels that share blocks, by the code of each level.
Family = dict[int, Means]
#: Scores that are added up, each with its sign.
Terms = Sequence[tuple[int, Linearised]]


def mean(units: Indices, values: Floats, weights: Floats, *, share: bool) -> Linearised:
    """Return a weighted mean, with a cluster-robust variance. The values of a `share` lie from 0 to 1."""
    if not len(units):
        raise Unpairable
    present, at = np.unique(units, return_inverse=True)
    totals, counts, n = np.bincount(at, values * weights), np.bincount(at, weights), len(present)
    value = float(totals.sum() / counts.sum())
    influence = (totals - value * counts) / counts.sum() * math.sqrt(n / max(n - 1, 1))
    rare_events = share * UNSEEN_EVENTS / (effective_size(counts) + UNSEEN_EVENTS)
    return Linearised(value, present, influence, n - 1, rare_events)


def auc(units: Indices, scores: Floats, positives: NDArray[np.bool_], negatives: NDArray[np.bool_]) -> Linearised:
    """Return the area under the ROC curve. If each row is a unit, its variance is that of DeLong et al. (1988)."""
    if not (positives.any() and negatives.any()) or np.isnan(scores).any():
        raise Unpairable
    ups, downs = scores[positives], scores[negatives]
    parts = [
        mean(units[rows], placements, np.ones(len(placements)), share=True)
        for rows, placements in ((positives, _share_below(ups, downs)), (negatives, 1 - _share_below(downs, ups)))
    ]
    return Linearised(
        parts[0].value,
        np.concatenate([part.units for part in parts]),
        np.concatenate([part.influence for part in parts]),
        min(part.degrees_of_freedom for part in parts),
        # A row that is ranked at random still beats half of the other class.
        max(part.rare_events for part in parts) / 2,
    )


def _share_below(values: Floats, others: Floats) -> Floats:
    """A tie counts half."""
    others = np.sort(others)
    return (others.searchsorted(values, "left") + others.searchsorted(values, "right")) / (2 * len(others))


def total(terms: Terms) -> float:
    return sum(sign * term.value for sign, term in terms)


def margin(terms: Terms) -> float:
    """Return Student's t times the standard error of a sum."""
    from scipy.special import stdtrit

    if (degrees_of_freedom := min(term.degrees_of_freedom for _, term in terms)) < 1:
        raise Unpairable
    units = np.concatenate([term.units for _, term in terms])
    influence = np.bincount(units, np.concatenate([sign * term.influence for sign, term in terms]))
    return float(stdtrit(degrees_of_freedom, 0.975) * np.linalg.norm(influence))


def half_widths(change: float, noise: float, rare_events: float) -> tuple[float, float]:
    """Return how far below and above a change its interval goes.

    A sample with few changed cases has a small variance too, so it understates how large the change may be, but not
    how small. Towards zero, then, the rare events only set a minimum width.
    """
    outwards, inwards = math.hypot(noise, rare_events), max(noise, rare_events)
    return inwards if change > ROUNDING else outwards, inwards if change < -ROUNDING else outwards


def difference_interval(terms: Terms) -> Interval:
    """Return the interval of a sum in which half of the terms are subtracted. For plain means, it is a paired t's."""
    value, rare_events = total(terms), max(term.rare_events for _, term in terms)
    below, above = half_widths(value, margin(terms), rare_events)
    limit = len(terms) / 2 if rare_events else math.inf
    return max(value - below, -limit), min(value + above, limit)


def column_means(
    cases: Selection, formula: Mean, by: Sequence[str] | None = None, per_unit: bool = False
) -> list[Means]:
    """Return a column's means: of all the cases, or of each combination of the columns `by` that has values.

    With `per_unit`, the rows of a unit share a weight of 1, whatever the formula says.
    """
    values = np.array([cases.numbers(side, formula.column) for side in SIDES])
    sharing = cases.units if per_unit else numbered(*cases.agreed(formula.per)) if formula.per else None
    filled = np.flatnonzero(~np.isnan(values).all(axis=0))
    share = bool(((values == 0) | (values == 1) | np.isnan(values)).all())
    groups = [filled] if by is None else map(filled.take, places_by_code(numbered(*cases.agreed(by))[filled]))
    return [_means(cases.units[at], values[:, at], None if sharing is None else sharing[at], share) for at in groups]


def effects(cases: Selection, effect: Effect) -> list[Family]:
    """Return the effect of each level."""
    (levels,), subjects = cases.agreed([effect.level]), cases.agreed(effect.block[:1])[0]
    blocks = numbered(*cases.agreed(effect.block))
    first_rows, side = _firsts(blocks), cases.side_with(effect.baseline)
    baselines = [cases.cases.tables[side][effect.baseline][row] for row in cases.rows[side][first_rows].tolist()]
    if not all(isinstance(each, list | tuple) for each in baselines) or not any(baselines):
        raise Unpairable
    sizes = np.array(list(map(len, baselines)))

    # An entry for each level of each block: first those with a row, which may repeat, and then the baseline's.
    rows = _firsts(numbered(blocks, levels))
    rows, baseline_rows = rows[sizes[blocks[rows]] > 0], np.repeat(first_rows, sizes)
    levels = np.concatenate([levels[rows], cases.cases.encode(level for each in baselines for level in each)])
    entries = np.concatenate([rows, baseline_rows])
    blocks, cells = numbered(blocks[entries]), numbered(subjects[entries], levels)
    changes = (np.pad(cases.numbers(side, effect.column)[rows], (0, len(baseline_rows))) for side in SIDES)
    variants = np.pad(1 + cases.agreed([effect.variant or effect.level])[0][rows], (0, len(baseline_rows)))
    distinct = _firsts(numbered(blocks, variants))
    values = np.array([_averages(cells, _against_block(each, blocks, distinct, effect.form)) for each in changes])

    # A family goes by its lowest level, which each of its blocks has.
    lowest = np.full(blocks.max() + 1, levels.max())
    np.minimum.at(lowest, blocks, levels)
    firsts, families = _firsts(cells), dict[int, Family]()
    for at in places_by_code(levels[firsts]):
        own = firsts[at]
        means = _means(cases.units[entries[own]], values[:, at], None, share=effect.form == "dissent")
        families.setdefault(int(lowest[blocks[own]].min()), {})[int(levels[own[0]])] = means
    return list(families.values())


def _against_block(values: Floats, blocks: Indices, distinct: Indices, form: str) -> Floats:
    sizes = np.bincount(blocks[distinct])
    if form == "distance":
        ranked, starts = values[distinct][np.lexsort((values[distinct], blocks[distinct]))], sizes.cumsum() - sizes
        medians = (ranked[starts + (sizes - 1) // 2] + ranked[starts + sizes // 2]) / 2
        return np.asarray(np.abs(values - medians[blocks]))
    if form == "dissent":
        alike = numbered(blocks, np.unique(values, return_inverse=True)[1])
        return np.asarray((sizes[blocks] - np.bincount(alike[distinct])[alike]) / (sizes[blocks] - 1))
    return values - _averages(blocks, values)[blocks]


def _means(units: Indices, values: Floats, sharing: Indices | None, share: bool) -> Means:
    means = []
    for each in values:
        filled = ~np.isnan(each)
        weights = np.ones(filled.sum()) if sharing is None else shares_of_one(sharing[filled])
        means.append(mean(units[filled], each[filled], weights, share=share))
    return means[OLD], means[NEW]


def _averages(numbers: Indices, values: Floats) -> Floats:
    return np.bincount(numbers, values) / np.bincount(numbers)


def _firsts(numbers: Indices) -> Indices:
    """Return the place where each number first occurs."""
    return np.unique(numbers, return_index=True)[1]
