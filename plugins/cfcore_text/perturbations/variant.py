"""A perturbed text that records its source, and the alignment that finds the edits between the two."""

import difflib
import itertools
import operator
import reprlib
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

import regex

from cfcore import PluginError
from cfcore_text.checks.estimates import grouped
from cfcore_text.perturbations.words import graphemes, words
from cfcore_text.strings.edits import Edit

#: An `Edit`, or a plain tuple in its place, which is quicker to make.
EditFields = tuple[int, int, str]

_TOKEN = regex.compile(r"(?:(?=\w)\X)+|\X")
# In tokens: how many are compared at once, at first and at most; and the shortest match that is no accident.
_WINDOW, _WIDEST, _ANCHOR = 200, 1600, 5


def changed_words(old: str, new: str) -> Iterator[Edit]:
    """Compare word by word, so that each changed word is an edit that can be undone alone."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    starts = [0, *itertools.accumulate(map(len, before))]
    for first, last, begin, end in _changed_runs(before, after):
        if last - first == end - begin:
            pairs = zip(range(first, last), after[begin:end], strict=True)
            yield from (Edit(starts[at], starts[at + 1], word) for at, word in pairs if before[at] != word)
        else:
            yield from _between_spaces(starts[first], "".join(before[first:last]), "".join(after[begin:end]))


def _between_spaces(start: int, old: str, new: str) -> Iterator[Edit]:
    """Split a change at its spaces if both sides have as many, as after typos that write punctuation."""
    pieces = (old.split(" "), new.split(" ")) if old.count(" ") == new.count(" ") else ([old], [new])
    for before, after in zip(*pieces, strict=True):
        if before != after:
            yield Edit(start, start + len(before), after)
        start += len(before) + 1


def _moves(source: str, edits: Sequence[Edit]) -> list[int]:
    """Group the edits that take a word away with those that write it elsewhere. Half of a move is no move."""
    taken = [{word for _, word in words(source[start:end].casefold())} for start, end, _ in edits]
    written = [{word for _, word in words(new.casefold())} for _, _, new in edits]
    changed = [(old - new, new - old) for old, new in zip(taken, written, strict=True)]
    moved = set[str]().union(*(old for old, _ in changed)) & set[str]().union(*(new for _, new in changed))
    return linked_groups([{at, *(moved & (old | new))} for at, (old, new) in enumerate(changed)]) if moved else []


def linked_groups(keys: Sequence[Collection[Hashable]]) -> list[int]:
    """Number some edits, alike for those that share a key directly or through others. If none do, return nothing."""
    holders = grouped((key, at) for at, own in enumerate(keys) for key in own)
    numbers: dict[int, int] = {}
    for first in range(len(keys)):
        reached = [first]
        while reached:
            if (at := reached.pop()) not in numbers:
                numbers[at] = first
                reached += (other for key in keys[at] for other in holders.pop(key, ()))
    return [numbers[at] for at in range(len(keys))] if len(set(numbers.values())) < len(keys) else []


def _changed_runs(before: Sequence[str], after: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    """Yield where each change starts and ends on either side. Comparing a window at a time keeps it linear."""
    old, tail = _shared_ends(before, after)
    new, window = old, _WINDOW
    before, after = before[: len(before) - tail], after[: len(after) - tail]
    # Words replaced one for one need no search, which is slow in a text that repeats itself.
    if len(before) == len(after) and _is_word_for_word(before[old:], after[old:]):
        yield old, len(before), old, len(after)
        return
    while old < len(before) or new < len(after):
        # Spaces match everywhere, so they may not anchor the comparison.
        matcher = difflib.SequenceMatcher(str.isspace, before[old : old + window], after[new : new + window], False)
        steps = matcher.get_opcodes()
        if max(len(before) - old, len(after) - new) > window:
            anchors = [at for at, (change, a, b, _, _) in enumerate(steps) if change == "equal" and b - a >= _ANCHOR]
            if anchors:
                del steps[anchors[-1] + 1 :]  # The rest may match something past the window.
            elif window < _WIDEST:  # A long insertion may fill it.
                window *= 2
                continue
        yield from ((old + a, old + b, new + c, new + d) for change, a, b, c, d in steps if change != "equal")
        old, new, window = old + steps[-1][2], new + steps[-1][4], _WINDOW


def _is_word_for_word(before: Sequence[str], after: Sequence[str]) -> bool:
    """Say whether the words differ one for one. Three unequal in a row suggest an insertion and a later deletion."""
    unequal = bytes(old != new for old, new in zip(before, after, strict=True) if not old == new == " ")
    return b"\1\1\1" not in unequal


def minimal_edit(start: int, old: str, new: str) -> Edit:
    """Return the edit from `old`, at `start`, to `new`, without the graphemes that both begin or end with."""
    before, after = graphemes(old), graphemes(new)
    head, tail = _shared_ends(before, after)
    kept_before, kept_after = sum(map(len, before[:head])), sum(map(len, before[len(before) - tail :]))
    return Edit(start + kept_before, start + len(old) - kept_after, new[kept_before : len(new) - kept_after])


def _shared_ends(first: Sequence[str], second: Sequence[str]) -> tuple[int, int]:
    """Count the items that both start with, and then those that both end with."""
    head = sum(itertools.takewhile(bool, map(operator.eq, first, second)))
    return head, sum(itertools.takewhile(bool, map(operator.eq, first[head:][::-1], second[head:][::-1])))


class Variant(str):
    """A perturbed text: a string that also records how it was made.

    Perturbations return these, and checks use the edits to find the fewest that cause a failure. Build one with `of` or
    `edited`. The class is cfcore's own.

    source: the text before the perturbation.
    edits: each `Edit` that leads from `source` to this text, in order.
    groups: a key for each edit, or nothing. Edits with one key count as one, and are kept or undone together.
        Where the edits are found by comparing the texts, those that move a word are a group.
    label_from, label_to: names for the source and for this text, such as "not_upper" and "upper". They are not a
        model's classes, and no check compares them with any.
    """

    # Most variants never need a dict, which would double the garbage collector's work.
    __slots__ = ("__dict__", "_given", "label_from", "label_to", "source")

    source: str
    label_from: Any
    label_to: Any
    _given: Sequence[EditFields] | None

    @classmethod
    def of(cls, source: str, text: str, label_from: Any = "original", label_to: Any = "perturbed") -> Self:
        """Return `text` as a variant of `source`. Its edits are found when needed, by comparing word by word."""
        variant = cls(text)
        variant.source, variant.label_from, variant.label_to, variant._given = source, label_from, label_to, None
        return variant

    @classmethod
    def edited(
        cls,
        source: str,
        edits: Iterable[EditFields],
        label_from: Any = "original",
        label_to: Any = "perturbed",
        *,
        groups: Sequence[Hashable] = (),
    ) -> Self:
        """Return `source` after `edits`, which must be in order and must not overlap."""
        edits, done, pieces = tuple(edits), 0, []
        for start, end, new in edits:
            if not done <= start <= end <= len(source):
                edit = Edit(start, end, new)
                raise PluginError(f"{edit} is out of order, overlaps another, or ends past {reprlib.repr(source)}.")
            pieces.append(source[done:start] + new)
            done = end
        variant = cls.of(source, "".join(pieces) + source[done:], label_from, label_to)
        variant._given = edits
        if groups:
            if len(groups) != len(edits):
                raise PluginError(f"groups needs a key for each of the {len(edits)} edits, but has {len(groups)}.")
            variant.groups = groups
        return variant

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {name: getattr(self, name) for name in Variant.__slots__[1:] if hasattr(self, name)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in {"_given": state.get("edits"), **state}.items():
            setattr(self, name, value)

    @property
    def text(self) -> str:
        """The variant as a plain string."""
        return str(self)

    @property
    def knows_edits(self) -> bool:
        """False while `edits` would have to be found by comparing the texts."""
        return self._given is not None

    @property
    def changes(self) -> list[tuple[Edit, ...]]:
        """The edits of each group."""
        if not self.groups:
            return [(edit,) for edit in self.edits]
        return list(map(tuple, grouped(zip(self.groups, self.edits, strict=True)).values()))

    @cached_property
    def edits(self) -> tuple[Edit, ...]:
        if self._given is not None:
            return tuple(map(Edit._make, self._given))
        return tuple(minimal_edit(start, self.source[start:end], new) for start, end, new in self._changed_words)

    @cached_property
    def groups(self) -> Sequence[Hashable]:
        return () if self.knows_edits else _moves(self.source, self._changed_words)

    @cached_property
    def _changed_words(self) -> list[Edit]:
        return list(changed_words(self.source, self.text))
