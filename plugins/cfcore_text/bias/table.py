"""All the variants of an audit, in a form that takes little memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cfcore.columns import LazyColumn
from cfcore_text.bias.variants import Draft
from cfcore_text.edits import Edit, EditedTexts

Indices = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class VariantSet:
    source: int
    concept: str
    group: str
    #: Its entries in the table.
    swaps: range
    #: Other groups that share the source's words, so that their variant is the source itself.
    alike: tuple[str, ...]
    #: Whether every group is there. Only then can they be compared with their average.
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
        for draft in drafts:
            self._write(draft)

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
        complete = len(made) == len(draft.swapper.targets(draft.group))
        entries = range(original + 1, len(self.words))
        self.sets.append(VariantSet(draft.source, draft.concept, draft.group, entries, alike, complete))

    def _add(self, source: str, edits: list[Edit], words: Words) -> None:
        self._texts.append(source, edits)
        self.words.append(self._known.setdefault(words, words))
