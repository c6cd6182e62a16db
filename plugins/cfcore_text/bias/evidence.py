"""One concept's swaps and the model's answers, as arrays."""

import functools
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats
from cfcore_text.bias.table import Counterfactuals, Indices
from cfcore_text.checks.answers import Answers
from cfcore_text.concepts.table import Concept

#: Differences this small, in the unit of their scale, come from rounding.
RESOLUTION = 1e-12
#: Units are summed into at most this many blocks. Those are independent too, and bound the cost of resampling.
_BLOCKS = 64


class Sample(NamedTuple):
    """Values, each with the source text that it came from and the number of the group that it is about."""

    sources: Indices
    groups: Indices
    values: Floats

    def where(self, keep: NDArray[np.bool_] | Indices) -> Self:
        return type(self)(self.sources[keep], self.groups[keep], self.values[keep])

    def averaged(self) -> Self:
        """Return one value for each source and group."""
        width = self.groups.max(initial=0) + 1
        keys, at = np.unique(self.sources * width + self.groups, return_inverse=True)
        return type(self)(keys // width, keys % width, np.bincount(at, self.values) / np.bincount(at))

    def by_group(self, count: int) -> list[Self]:
        order = np.argsort(self.groups, kind="stable")
        return [self.where(part) for part in np.split(order, np.searchsorted(self.groups[order], range(1, count)))]


class Family(NamedTuple):
    """The values of groups that are swapped for each other. Most concepts are one family."""

    groups: Indices
    #: As (block of units, statistic, group).
    totals: Floats
    #: How many texts each block has.
    counts: Floats
    units: int

    @property
    def means(self) -> Floats:
        return np.asarray(self.totals.sum(axis=0) / self.counts.sum())

    @property
    def varies(self) -> bool:
        return bool(np.ptp(self.totals, axis=2).max() > RESOLUTION)


class Evidence:
    """One concept's swaps with the model's answers. Each array has an entry for each swap."""

    def __init__(self, concept: Concept, swaps: Counterfactuals, answers: Answers) -> None:
        table, rows = swaps.table, swaps.distinct.rows
        self.sets = sets = [each for each in table.sets if each.concept == concept.name]
        self.concept, self.tally, self.texts = concept, swaps.tallies[concept.name], swaps.corpus.sources
        self.groups = list(concept.groups)
        self._number = {group: number for number, group in enumerate(self.groups)}
        entries = np.fromiter((entry for each in sets for entry in each.swaps), np.intp)
        self.swaps = table.texts(entries)
        self._set = np.repeat(np.arange(len(sets)), [len(each.swaps) for each in sets]).astype(np.intp)
        self._set_sources = np.array([each.source for each in sets], dtype=np.intp)
        self.sources = self._set_sources[self._set]
        self.from_groups = np.array([self._number[each.group] for each in sets], dtype=np.intp)[self._set]
        self.to_groups = np.fromiter((self._number[table.words[entry].group] for entry in entries), np.intp)
        #: The row of the answers for each set's source.
        self._originals = rows[[each.original for each in sets]]
        self._before, self._after = self._originals[self._set], rows[entries]
        self._answers, self.scale, self.decides = answers, answers.scale, answers.decides
        self.resolution = RESOLUTION * answers.scale.unit
        self.p_original, self.p_counterfactual, self.scores, self.flipped = answers.compare(self._before, self._after)

    @property
    def reach(self) -> float:
        """A size that no swap's score exceeds."""
        return 1 if self.scale.bounded else float(np.abs(self.scores).max(initial=0))

    def gaps(self) -> Sample:
        """Return each source's mean absolute score."""
        return Sample(self.sources, np.zeros_like(self.sources), np.abs(self.scores)).averaged()

    def pairs(self, swaps: Indices) -> tuple[Floats, Floats]:
        """Return P before and after some swaps, and the numbers of the predicted labels."""
        rows = np.column_stack([self._before[swaps], self._after[swaps]])
        return self._answers.values[rows], self._answers.label_numbers[rows].astype(np.float64)

    @functools.cached_property
    def by_group(self) -> tuple[Sample, Sample, Sample]:
        """Three ways in which a text as one group differs from its set, averaged over the text's complete sets.

        They are P less the set's mean, its distance from the set's median, and the share of the other groups that
        get another label. For the last two, groups that share their words count once: else they would outvote the rest.
        """
        sets, groups, rows = self._members()
        _, first, at, sizes = np.unique(sets, return_index=True, return_inverse=True, return_counts=True)
        p, labels = self._answers.values[rows], self._answers.label_numbers[rows]
        p = p - p[first][at]  # So that equal answers give exactly 0.
        distinct = np.unique(at * (rows.max(initial=0) + 1) + rows, return_index=True)[1]
        counts = np.bincount(at[distinct])
        ranked, starts = p[distinct][np.lexsort((p[distinct], at[distinct]))], np.cumsum(counts) - counts
        medians = (ranked[starts + (counts - 1) // 2] + ranked[starts + counts // 2]) / 2
        kinds = np.unique(at * (labels.max(initial=0) + 1) + labels, return_inverse=True)[1]
        agreeing = np.bincount(kinds[distinct])[kinds]

        def per_text(values: Floats) -> Sample:
            return Sample(self._set_sources[sets], groups, values).averaged()

        return (
            per_text(p - (np.bincount(at, p) / sizes)[at]),
            per_text(np.abs(p - medians[at])),
            per_text((counts[at] - agreeing) / (counts[at] - 1)),
        )

    @property
    def effects(self) -> Sample:
        return self.by_group[0]

    def _members(self) -> tuple[Indices, Indices, Indices]:
        """Return the set, the group and the row of the answers for each member of a complete set."""
        originals = [
            (at, self._number[group]) for at, each in enumerate(self.sets) for group in (each.group, *each.alike)
        ]
        own_sets, own_groups = np.array(originals, dtype=np.intp).reshape(-1, 2).T
        sets, groups = np.concatenate([own_sets, self._set]), np.concatenate([own_groups, self.to_groups])
        rows = np.concatenate([self._originals[own_sets], self._after])
        complete = np.array([each.complete for each in self.sets], dtype=np.bool_)[sets]
        return sets[complete], groups[complete], rows[complete]

    @functools.cached_property
    def families(self) -> list[Family]:
        """For the test: with effects and distances in the unit of the scale, so that their size plays no part."""
        *changes, dissent = self.by_group
        scaled = (each._replace(values=each.values / self.scale.unit) for each in changes)
        return list(self.families_of(*scaled, dissent))

    def families_of(self, *samples: Sample) -> Iterator[Family]:
        """Tabulate samples of `by_group`, or the same part of each, for each family that has texts."""
        for groups in self._linked_groups:
            if (inside := np.isin(samples[0].groups, groups)).any():
                # They are in the order of source and group, and a source has all groups of a family or none.
                values = np.stack([each.values[inside].reshape(-1, len(groups)) for each in samples], axis=1)
                units = np.unique(self.units[samples[0].sources[inside][:: len(groups)]], return_inverse=True)[1]
                counts = np.bincount(units % _BLOCKS).astype(np.float64)
                totals = np.zeros((len(counts), *values.shape[1:]))
                np.add.at(totals, units % _BLOCKS, values)
                yield Family(groups, totals, counts, int(units.max()) + 1)

    @functools.cached_property
    def _linked_groups(self) -> list[Indices]:
        """The groups of each family. A complete set has all of them, so one set for each source group is enough."""
        samples = {each.group: (at, each) for at, each in enumerate(self.sets) if each.complete}
        linked = {
            frozenset([*map(self._number.__getitem__, (each.group, *each.alike)), *self.to_groups[self._set == at]])
            for at, each in samples.values()
        }
        return [np.array(groups) for groups in sorted(map(sorted, linked))]

    def count_units(self, sources: Indices) -> int:
        return len(np.unique(self.units[sources]))

    @functools.cached_property
    def units(self) -> Indices:
        """The independent unit of each source.

        Texts that are swaps of each other, as in a corpus made from templates, give the model the same rows. They are
        one observation, and counting each would find bias in noise.
        """
        units = np.full(len(self.texts), -1, dtype=np.intp)
        units[self.sources] = linked_swaps(self._before, self._after)
        return units


def linked_swaps(before: Indices, after: Indices) -> Indices:
    """Give one number to the swaps that share a text, directly or through others. Each is given by its two rows."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = max(before.max(initial=0), after.max(initial=0)) + 1
    links = coo_array((np.ones(len(before)), (before, after)), shape=(size, size))
    return np.asarray(connected_components(links, directed=False)[1][before])
