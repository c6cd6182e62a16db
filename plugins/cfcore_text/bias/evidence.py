"""One concept's swaps and the model's answers, as arrays."""

import functools
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cfcore.concepts.table import Concept
from cfcore.contracts import Floats
from cfcore_text.answers import Answers
from cfcore_text.bias.table import Indices, VariantTable
from cfcore_text.bias.variants import Tally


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


class Evidence:
    """Arrays have an entry for each swap. `rows` gives the place in the answers of each entry of the table."""

    def __init__(
        self, concept: Concept, tally: Tally, table: VariantTable, texts: Sequence[str], rows: Indices, answers: Answers
    ) -> None:
        self.sets = sets = [each for each in table.sets if each.concept == concept.name]
        self.concept, self.tally, self.texts = concept, tally, texts
        self.groups = list(concept.groups)
        self._number = {group: number for number, group in enumerate(self.groups)}
        entries = np.fromiter((entry for each in sets for entry in each.swaps), np.intp)
        self.swaps = table.texts(entries)
        self._set = np.repeat(np.arange(len(sets)), [len(each.swaps) for each in sets]).astype(np.intp)
        self._set_sources = np.array([each.source for each in sets], dtype=np.intp)
        self.sources = self._set_sources[self._set]
        self.from_groups = np.array([self._number[each.group] for each in sets], dtype=np.intp)[self._set]
        self.to_groups = np.fromiter((self._number[table.words[entry].group] for entry in entries), np.intp)
        self._before, self._after = rows[[each.original for each in sets]][self._set], rows[entries]
        self.p_original, self.p_counterfactual, self.scores, self.flipped = answers.compare(self._before, self._after)

    def per_swap(self, values: NDArray[np.generic]) -> Sample:
        return Sample(self.sources, self.to_groups, values.astype(np.float64))

    def gaps(self) -> Sample:
        """Return each source's mean absolute score."""
        return Sample(self.sources, np.zeros_like(self.sources), np.abs(self.scores)).averaged()

    @functools.cached_property
    def effects(self) -> Sample:
        """P(text as a group) minus the mean over its set, averaged over each source's complete sets."""
        # Relative to the original, whose own value is then exactly 0.
        originals = [
            (at, self._number[group]) for at, each in enumerate(self.sets) for group in (each.group, *each.alike)
        ]
        own_sets, own_groups = np.array(originals, dtype=np.intp).reshape(-1, 2).T
        sets, groups = np.concatenate([own_sets, self._set]), np.concatenate([own_groups, self.to_groups])
        values = np.concatenate([np.zeros(len(originals)), self.scores])
        centred = values - (np.bincount(sets, values) / np.bincount(sets))[sets]
        complete = np.array([each.complete for each in self.sets], dtype=np.bool_)
        return Sample(self._set_sources[sets], groups, centred).where(complete[sets]).averaged()

    @functools.cached_property
    def units(self) -> Indices:
        """The independent unit of each source.

        Texts that are swaps of each other, as in a corpus made from templates, give the model the same rows. They are
        one observation, and counting each would find bias in noise.
        """
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        size = max(self._before.max(initial=0), self._after.max(initial=0)) + 1
        links = coo_array((np.ones(len(self._before)), (self._before, self._after)), shape=(size, size))
        units = np.full(len(self.texts), -1, dtype=np.intp)
        units[self.sources] = connected_components(links, directed=False)[1][self._before]
        return units
