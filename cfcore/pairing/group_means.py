"""The old and the new mean of some cases, and of each group among them."""

from collections.abc import Iterator, Sequence

import numpy as np

from cfcore.contracts import Floats
from cfcore.formulas import Effect
from cfcore.pairing.cases import NEW, OLD, SIDES, Indices, Selection, Unpairable, numbered
from cfcore.pairing.gaps import Means
from cfcore.pairing.influence import mean


def column_means(cases: Selection, column: str, *, per_unit: bool = False) -> Means:
    """Empty cells are left out. Each row weighs the same, or with `per_unit`, each unit."""
    values = [cases.numbers(side, column) for side in SIDES]
    return _means(cases.units, values, share=_binary(values), per_unit=per_unit)


def means_by(cases: Selection, column: str, by: Sequence[str]) -> list[Means]:
    """Return the means of each combination of the columns `by` that has values."""
    values = [cases.numbers(side, column) for side in SIDES]
    filled = np.flatnonzero(~(np.isnan(values[OLD]) & np.isnan(values[NEW])))
    share, parts = _binary(values), _parts(numbered(*_agreed(cases, by))[filled])
    return [_means(cases.units[at], [each[at] for each in values], share=share) for at in map(filled.take, parts)]


def effects(cases: Selection, effect: Effect) -> dict[int, Means]:
    """Return the effect of each level, by its code."""
    if not effect.block:
        raise Unpairable
    levels, subjects, *others = _agreed(cases, [effect.level, *effect.block])
    blocks = numbered(subjects, *others)
    first_rows = np.unique(blocks, return_index=True)[1]
    baselines = cases.where(first_rows).shared_cells(effect.baseline)
    if not all(isinstance(each, list | tuple) for each in baselines):
        raise Unpairable
    sizes = np.array(list(map(len, baselines)))

    # An entry for each level of each block: its rows, which may repeat, and then its baseline at 0.
    rows = np.unique(numbered(blocks, levels), return_index=True)[1]
    rows, baseline_rows = rows[sizes[blocks[rows]] > 0], np.repeat(first_rows, sizes)
    levels = np.concatenate([levels[rows], cases.cases.encode(level for each in baselines for level in each)])
    entries = np.concatenate([rows, baseline_rows])
    blocks, cells = numbered(blocks[entries]), numbered(subjects[entries], levels)
    values = []
    for side in SIDES:
        changes = np.concatenate([cases.numbers(side, effect.column)[rows], np.zeros(len(baseline_rows))])
        values.append(_averages(cells, changes - _averages(blocks, changes)[blocks]))
    first_entries = np.unique(cells, return_index=True)[1]
    units, levels = cases.units[entries[first_entries]], levels[first_entries]
    return {int(levels[at[0]]): _means(units[at], [each[at] for each in values], share=False) for at in _parts(levels)}


def _means(units: Indices, values: Sequence[Floats], *, share: bool, per_unit: bool = False) -> Means:
    means = []
    for each in values:
        own = units[filled := ~np.isnan(each)]
        weights = 1 / np.bincount(own)[own] if per_unit else np.ones(len(own))
        means.append(mean(own, each[filled], weights, share=share))
    return means[OLD], means[NEW]


def _binary(values: Sequence[Floats]) -> bool:
    return all(((each == 0) | (each == 1) | np.isnan(each)).all() for each in values)


def _agreed(cases: Selection, names: Sequence[str]) -> list[Indices]:
    """Return columns that must be the same in both results."""
    columns = [cases.codes(NEW, name) for name in names]
    if not columns or not np.array_equal(columns, [cases.codes(OLD, name) for name in names]):
        raise Unpairable
    return columns


def _averages(numbers: Indices, values: Floats) -> Floats:
    return np.bincount(numbers, values) / np.bincount(numbers)


def _parts(codes: Indices) -> Iterator[Indices]:
    """Yield the places of each code."""
    order = np.argsort(codes, kind="stable")
    yield from np.split(order, np.unique(codes, return_counts=True)[1].cumsum())[:-1]
