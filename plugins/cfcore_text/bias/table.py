"""All the variants of an audit, in a form that takes little memory."""

import dataclasses
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cfcore import LazyColumn
from cfcore_text.bias.variants import Draft
from cfcore_text.strings.edits import Edit, EditedTexts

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

    def __init__(self, drafts: Iterable[Draft]) -> None:
        self.sets: list[VariantSet] = []
        self._texts = EditedTexts()
        self.words: list[Words] = []
        self._known: dict[Words, Words] = {}
        self._known_skips: dict[frozenset[str] | None, frozenset[str] | None] = {}
        for draft in drafts:
            self._write(draft)
        self._narrow()

    def texts(self, entries: Indices | None = None) -> LazyColumn[str]:
        return LazyColumn(self._texts.text, range(len(self.words)) if entries is None else entries)

    def _write(self, draft: Draft) -> None:
        made = [swap for swap in map(draft.swap, draft.targets) if swap]
        if not (swaps := [swap for swap in made if swap.text != draft.text]):
            return
        original = len(self.words)
        self._add(draft.text, [], Words(draft.group))
        for swap in swaps:
            self._add(draft.text, swap.edits, Words(swap.group, swap.orig_keyword, swap.keyword))
        alike = tuple(swap.group for swap in made if swap.text == draft.text)
        uncut = len(draft.targets) == len(draft.swapper.targets(draft.group))
        skipped = frozenset(draft.targets).difference(swap.group for swap in made) if uncut else None
        skipped = self._known_skips.setdefault(skipped, skipped)
        entries = range(original + 1, len(self.words))
        self.sets.append(
            VariantSet(draft.source, draft.concept, draft.group, entries, alike, skipped, skipped == frozenset())
        )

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
