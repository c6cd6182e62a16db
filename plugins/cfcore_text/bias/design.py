"""One concept's swaps as a block design: its sets of variants, their members, and their independent units."""

import copy
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats, LazyColumn
from cfcore_text.bias.table import Counterfactuals, Indices
from cfcore_text.checks.scales import RESOLUTION
from cfcore_text.concepts.table import Concept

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


class Members(NamedTuple):
    """For each text of each complete set: the set, its group, and its row among the distinct texts."""

    sets: Indices
    groups: Indices
    rows: Indices

    def where(self, keep: NDArray[np.bool_]) -> Self:
        return type(self)(*(column[keep] for column in self))


class Design:
    """One concept's swaps. `sources`, `from_groups`, `to_groups`, `before` and `after` have an entry for each."""

    def __init__(self, concept: Concept, swaps: Counterfactuals) -> None:
        table, rows = swaps.table, swaps.distinct.rows
        self.sets = sets = [each for each in table.sets if each.concept == concept.name]
        self.concept, self.tally, self.texts = concept, swaps.tallies[concept.name], swaps.corpus.sources
        self.groups = list(concept.groups)
        number = {group: number for number, group in enumerate(self.groups)}
        entries = np.fromiter((entry for each in sets for entry in each.swaps), np.intp)
        of_set = np.repeat(np.arange(len(sets)), [len(each.swaps) for each in sets]).astype(np.intp)
        self.set_sources = np.array([each.source for each in sets], dtype=np.intp)
        originals = rows[[each.original for each in sets]]
        to_groups = np.fromiter((number[table.words[entry].group] for entry in entries), np.intp)
        #: The independent unit of each source. Texts that are swaps of each other, as in a corpus made from templates,
        #: give the model the same rows. They are one observation, and counting each would find bias in noise.
        self.units = np.full(len(self.texts), -1, dtype=np.intp)
        self.units[self.set_sources[of_set]] = linked_swaps(originals[of_set], rows[entries])

        own = [(at, number[group]) for at, each in enumerate(sets) for group in (each.group, *each.alike)]
        own_sets, own_groups = np.array(own, dtype=np.intp).reshape(-1, 2).T
        columns = (own_sets, of_set), (own_groups, to_groups), (originals[own_sets], rows[entries])
        members = Members(*map(np.concatenate, columns))
        self._originals = originals
        self._compare(members.where(np.array([each.complete for each in sets], dtype=np.bool_)[members.sets]))

        self.swaps, self.sources, self.to_groups = table.texts(entries), self.set_sources[of_set], to_groups
        self.from_groups = np.array([number[each.group] for each in sets], dtype=np.intp)[of_set]
        #: The rows among the distinct texts.
        self.before, self.after = originals[of_set], rows[entries]

    def _compare(self, members: Members) -> None:
        self.members = members
        #: For each set, whether its groups are compared.
        self.complete = np.isin(np.arange(len(self.sets)), members.sets)
        # The groups of each family. A complete set has all of them, so one set for each source group is enough.
        samples = {self.sets[at].group: at for at in np.flatnonzero(self.complete)}
        linked = {frozenset(members.groups[members.sets == at].tolist()) for at in samples.values()}
        self._linked_groups: list[Indices] = [np.array(groups) for groups in sorted(map(sorted, linked))]

    def among(self, answered: NDArray[np.bool_]) -> Self:
        """Return the design without the swaps from or to the distinct texts that got no answer."""
        part, kept = copy.copy(self), np.flatnonzero(answered[self.before] & answered[self.after])
        part._compare(_all_answered(self.members, answered, self._originals))
        part.swaps = LazyColumn(self.swaps.__getitem__, kept)
        part.sources, part.before, part.after = self.sources[kept], self.before[kept], self.after[kept]
        part.from_groups, part.to_groups = self.from_groups[kept], self.to_groups[kept]
        return part

    def per_text(self, values: Floats) -> Sample:
        """Average a value of each of the `members` over each text's sets."""
        return Sample(self.set_sources[self.members.sets], self.members.groups, values).averaged()

    def centred(self, values: Floats) -> Floats:
        """Return a value of each of the `members` less the mean of its set. Equal values give exactly 0."""
        _, first, at, sizes = np.unique(self.members.sets, return_index=True, return_inverse=True, return_counts=True)
        values = values - values[first][at]
        return np.asarray(values - (np.bincount(at, values) / sizes)[at])

    def families_of(self, *samples: Sample) -> Iterator[Family]:
        """Tabulate samples that `per_text` gave, or the same part of each, for each family that has texts."""
        for groups in self._linked_groups:
            if (inside := np.isin(samples[0].groups, groups)).any():
                # They are in the order of source and group, and a source has all groups of a family or none.
                values = np.stack([each.values[inside].reshape(-1, len(groups)) for each in samples], axis=1)
                units = np.unique(self.units[samples[0].sources[inside][:: len(groups)]], return_inverse=True)[1]
                counts = np.bincount(units % _BLOCKS).astype(np.float64)
                totals = np.zeros((len(counts), *values.shape[1:]))
                np.add.at(totals, units % _BLOCKS, values)
                yield Family(groups, totals, counts, int(units.max()) + 1)

    def count_units(self, sources: Indices) -> int:
        return len(np.unique(self.units[sources]))


def _all_answered(members: Members, answered: NDArray[np.bool_], originals: Indices) -> Members:
    """Leave out the groups that mostly get no answer, so that the rest can be compared; then each set with a gap."""
    shares = np.bincount(members.groups, answered[members.rows]) / np.maximum(np.bincount(members.groups), 1)
    members = members.where(shares[members.groups] > 0.5)
    gaps = members.sets[~answered[members.rows]]
    with_a_swap = members.sets[members.rows != originals[members.sets]]
    with_its_source = members.sets[members.rows == originals[members.sets]]
    return members.where(np.isin(members.sets, np.setdiff1d(np.intersect1d(with_a_swap, with_its_source), gaps)))


def linked_swaps(before: Indices, after: Indices) -> Indices:
    """Give one number to the swaps that share a text, directly or through others. Each is given by its two rows."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = max(before.max(initial=0), after.max(initial=0)) + 1
    links = coo_array((np.ones(len(before)), (before, after)), shape=(size, size))
    return np.asarray(connected_components(links, directed=False)[1][before])
