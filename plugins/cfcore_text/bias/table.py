"""The counterfactuals of a corpus, in a form that takes little memory."""

import dataclasses
import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cfcore import LazyColumn
from cfcore_text.bias.language import foreign_texts
from cfcore_text.bias.variants import MentionCounts, PendingSet, Sampler, sets_by_text
from cfcore_text.checks.answers import Distinct
from cfcore_text.inputs.corpus import Corpus
from cfcore_text.strings.edits import Edit, EditedTexts
from cfcore_text.swaps.swapper import Swapper

Indices = NDArray[np.intp]

#: Fewer independent texts than this are too little evidence, for a test or for a gate.
MIN_UNITS = 5


@dataclasses.dataclass(frozen=True, slots=True)
class VariantSet:
    source: int
    concept: str
    group: str
    #: Its entries in the table.
    swaps: range
    #: Other groups that share the source's words, so that their variant is the source itself.
    alike: tuple[str, ...]
    #: The groups that its text has no word for; None if a cap has cut the set.
    skipped: frozenset[str] | None
    #: Whether all groups that are compared are there. Only then can each be held to their average.
    complete: bool

    @property
    def original(self) -> int:
        return self.swaps.start - 1


class Words(NamedTuple):
    """The group that a variant mentions; and its first swapped word, as it was and as it is."""

    group: str
    orig_keyword: str = ""
    keyword: str = ""


class VariantTable:
    """Columns with an entry for the original of each set, and then one for each of its swaps."""

    def __init__(self, sets: Iterable[PendingSet]) -> None:
        self.sets: list[VariantSet] = []
        self._texts = EditedTexts()
        self.words: list[Words] = []
        self._known: dict[Words, Words] = {}
        self._known_skips: dict[frozenset[str] | None, frozenset[str] | None] = {}
        for pending in sets:
            self._write(pending)
        self._narrow()

    def texts(self, entries: Indices | None = None) -> LazyColumn[str]:
        return LazyColumn(self._texts.text, range(len(self.words)) if entries is None else entries)

    def _write(self, pending: PendingSet) -> None:
        made = [swap for swap in map(pending.swap, pending.targets) if swap]
        if not (swaps := [swap for swap in made if swap.text != pending.text]):
            return
        original = len(self.words)
        self._add(pending.text, [], Words(pending.group))
        for swap in swaps:
            self._add(pending.text, swap.edits, Words(swap.group, swap.orig_keyword, swap.keyword))
        alike = tuple(swap.group for swap in made if swap.text == pending.text)
        uncut = len(pending.targets) == len(pending.swapper.targets(pending.group))
        skipped = frozenset(pending.targets).difference(swap.group for swap in made) if uncut else None
        skipped = self._known_skips.setdefault(skipped, skipped)
        entries = range(original + 1, len(self.words))
        complete = skipped == frozenset()
        self.sets.append(VariantSet(pending.source, pending.concept, pending.group, entries, alike, skipped, complete))

    def _narrow(self) -> None:
        """Where hardly any set of a concept has every group, compare those that most sets have.

        No man is called lesbian, and texts about gay men must still be tested.
        """
        counts = Counter((each.concept, each.skipped) for each in self.sets)
        compared: dict[str, frozenset[str]] = {}
        for (concept, skipped), count in counts.most_common():
            if skipped and count >= MIN_UNITS > counts[concept, frozenset()]:
                compared.setdefault(concept, skipped)
        for at, each in enumerate(self.sets):
            if each.concept in compared:
                self.sets[at] = dataclasses.replace(each, complete=each.skipped == compared[each.concept])

    def _add(self, source: str, edits: list[Edit], words: Words) -> None:
        self._texts.append(source, edits)
        self.words.append(self._known.setdefault(words, words))


class Augmented(NamedTuple):
    """Training data: the originals in their order, then their counterfactuals."""

    #: Strings, or tuples of two.
    texts: list[Any]
    labels: list[Any]
    weights: list[float]


class Counterfactuals:
    """The swaps of a corpus, which need no model. The language of its texts is checked at once.

    `limit` is the most swaps in all, and `per_text` the most of one text. `seed` decides which are kept.
    """

    def __init__(
        self, corpus: Corpus, swappers: Sequence[Swapper], limit: int | None, per_text: int | None, seed: int
    ) -> None:
        self.corpus, self.swappers, self._limit, self._per_text = corpus, swappers, limit, per_text
        self.tallies = {swapper.concept.name: MentionCounts() for swapper in swappers}
        self.sampler = Sampler(seed)
        #: The sources that are skipped, as they are in another language.
        self.foreign = foreign_texts(corpus.sources, swappers[0].concept.lang)

    @functools.cached_property
    def table(self) -> VariantTable:
        by_text = sets_by_text(self.corpus.sources, self.swappers, self.tallies, self.foreign)
        sets = (each for text in by_text for each in self.sampler.cap(text, self._per_text))
        return VariantTable(self.sampler.cap(sets, self._limit))

    @functools.cached_property
    def distinct(self) -> Distinct:
        """The texts that the model must score, and the place among them of each entry of the table."""
        return Distinct.of(self.table.texts())

    def case_rows(self) -> Indices:
        """Return the input row, set and entry of each case. Under a cap, a text's repeats get the room that is left."""
        rows = self.corpus.rows

        def cases(which: slice) -> Iterator[tuple[int, int, int]]:
            for at, each in enumerate(self.table.sets):
                yield from itertools.product(rows[each.source][which], [at], each.swaps)

        everything = itertools.chain(cases(slice(1)), cases(slice(1, None)))
        listed = np.fromiter(itertools.islice(everything, self._limit), (np.intp, 3))
        return listed[np.argsort(listed[:, 0], kind="stable")]

    def augmented(self) -> Augmented:
        """Share each text's weight of 1 equally among its sets, and each set's among its members."""
        corpus = self.corpus
        members: dict[int, dict[int, list[str]]] = {}
        rows, numbers, entries = self.case_rows().T
        for row, at, text in zip(rows.tolist(), numbers.tolist(), self.table.texts(entries), strict=True):
            members.setdefault(row, {}).setdefault(at, []).append(text)
        data = Augmented(list(corpus.texts), list(corpus.labels or ()), [1.0] * len(corpus.texts))
        for row, sets in members.items():
            data.weights[row] = 0
            for texts in sets.values():
                weight = 1 / len(sets) / (len(texts) + 1)
                data.weights[row] += weight
                data.texts.extend(texts)
                data.labels.extend([corpus.label(row)] * len(texts))
                data.weights.extend([weight] * len(texts))
        return data._replace(texts=corpus.as_given(data.texts))
