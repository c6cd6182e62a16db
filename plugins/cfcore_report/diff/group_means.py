"""The old and the new mean of some cases, and of each group among them."""

from collections.abc import Sequence

import numpy as np

from cfcore import Floats
from cfcore.toolkit import Effect, Mean
from cfcore_report.diff.cases import (
    NEW,
    OLD,
    SIDES,
    Indices,
    Selection,
    Unpairable,
    numbered,
    places_by_code,
    shares_of_one,
)
from cfcore_report.diff.influence import Means, mean

#: Levels that share blocks, by their codes.
Family = dict[int, Means]


def column_means(cases: Selection, formula: Mean, *, per_unit: bool = False) -> Means:
    """With `per_unit`, the rows of a unit share a weight, whatever the formula says."""
    values = [cases.numbers(side, formula.column) for side in SIDES]
    sharing = cases.units if per_unit else numbered(*cases.agreed(formula.per)) if formula.per else None
    return _means(cases.units, values, sharing, share=_binary(values))


def means_by(cases: Selection, formula: Mean, by: Sequence[str]) -> list[Means]:
    """Return the means of each combination of the columns `by` that has values."""
    values = [cases.numbers(side, formula.column) for side in SIDES]
    sharing = numbered(*cases.agreed(formula.per)) if formula.per else None
    filled, share = np.flatnonzero(~np.isnan(values).all(axis=0)), _binary(values)
    return [
        _means(cases.units[at], [each[at] for each in values], None if sharing is None else sharing[at], share=share)
        for at in map(filled.take, places_by_code(numbered(*cases.agreed(by))[filled]))
    ]


def effects(cases: Selection, effect: Effect) -> list[Family]:
    """Return the effect of each level."""
    (levels,), subjects = cases.agreed([effect.level]), cases.agreed(effect.block[:1])[0]
    blocks = numbered(*cases.agreed(effect.block))
    baselines = cases.where(first_rows := _firsts(blocks)).shared_cells(effect.baseline)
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
    values = [_averages(cells, _against_block(each, blocks, distinct, effect.form)) for each in changes]

    # A family goes by its lowest level, which each of its blocks has.
    lowest = np.full(blocks.max() + 1, levels.max())
    np.minimum.at(lowest, blocks, levels)
    firsts, families = _firsts(cells), dict[int, Family]()
    for at in places_by_code(levels[firsts]):
        own, share = firsts[at], effect.form == "dissent"
        means = _means(cases.units[entries[own]], [each[at] for each in values], None, share=share)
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


def _means(units: Indices, values: Sequence[Floats], sharing: Indices | None, *, share: bool) -> Means:
    means = []
    for each in values:
        filled = ~np.isnan(each)
        weights = np.ones(filled.sum()) if sharing is None else shares_of_one(sharing[filled])
        means.append(mean(units[filled], each[filled], weights, share=share))
    return means[OLD], means[NEW]


def _binary(values: Sequence[Floats]) -> bool:
    return all(((each == 0) | (each == 1) | np.isnan(each)).all() for each in values)


def _averages(numbers: Indices, values: Floats) -> Floats:
    return np.bincount(numbers, values) / np.bincount(numbers)


def _firsts(numbers: Indices) -> Indices:
    """Return the place where each number first occurs."""
    return np.unique(numbers, return_index=True)[1]
