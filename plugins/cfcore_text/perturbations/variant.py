"""A varied text that knows how it was made."""

import difflib
import itertools
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

import regex

from cfcore.errors import PluginError
from cfcore_text.edits import Edit, apply_edits
from cfcore_text.perturbations.words import graphemes

_TOKEN = regex.compile(r"(?:(?=\w)\X)+|\X")
_WINDOW = 200


class Variant(str):
    """A string that also has its `source`, the `edits` that lead from there, and a label for either side."""

    source: str
    label_from: Any
    label_to: Any

    @classmethod
    def of(cls, source: str, text: str, label_from: Any = "original", label_to: Any = "perturbed") -> Self:
        """Return a variant whose edits are found by comparing the two texts."""
        variant = cls(text)
        variant.source, variant.label_from, variant.label_to = source, label_from, label_to
        return variant

    @classmethod
    def edited(
        cls, source: str, edits: Iterable[Edit], label_from: Any = "original", label_to: Any = "perturbed"
    ) -> Self:
        """Return `source` after edits that are in order and don't overlap."""
        edits, done = tuple(edits), 0
        for edit in edits:
            if not done <= edit[0] <= edit[1] <= len(source):
                raise PluginError(f"{edit} is out of order, overlaps another, or ends past {reprlib.repr(source)}.")
            done = edit[1]
        variant = cls.of(source, apply_edits(source, edits), label_from, label_to)
        variant.edits = edits
        return variant

    @property
    def text(self) -> str:
        return str(self)

    @cached_property
    def edits(self) -> tuple[Edit, ...]:
        return tuple(_differences(self.source, self.text))


def _differences(old: str, new: str) -> Iterator[Edit]:
    """Compare word by word, so that each changed word is an edit that can be undone alone."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    starts = [0, *itertools.accumulate(map(len, before))]
    for first, last, begin, end in _changed_runs(before, after):
        if last - first == end - begin:
            pairs = zip(starts[first:last], before[first:last], after[begin:end], strict=True)
            yield from (narrowed(*pair) for pair in pairs if pair[1] != pair[2])
        else:
            yield narrowed(starts[first], "".join(before[first:last]), "".join(after[begin:end]))


def _changed_runs(before: Sequence[str], after: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    """Yield where each change starts and ends on either side. Comparing a window at a time keeps it linear."""
    old = new = 0
    while old < len(before) or new < len(after):
        # Spaces match everywhere, so they may not anchor the comparison.
        matcher = difflib.SequenceMatcher(str.isspace, before[old : old + _WINDOW], after[new : new + _WINDOW], False)
        steps = matcher.get_opcodes()
        anchors = [at for at, step in enumerate(steps) if step[0] == "equal"]
        if anchors and max(len(before) - old, len(after) - new) > _WINDOW:
            del steps[anchors[-1] + 1 :]  # The rest may match something past the window.
        yield from ((old + a, old + b, new + c, new + d) for change, a, b, c, d in steps if change != "equal")
        old, new = old + steps[-1][2], new + steps[-1][4]


def narrowed(start: int, old: str, new: str) -> Edit:
    """Return the edit from `old`, which stands at `start`, to `new`, less the graphemes that both begin or end with."""
    before, after = graphemes(old), graphemes(new)
    head = _shared_start(before, after)
    tail = _shared_start(before[len(head) :][::-1], after[len(head) :][::-1])
    kept_before, kept_after = sum(map(len, head)), sum(map(len, tail))
    return Edit(start + kept_before, start + len(old) - kept_after, new[kept_before : len(new) - kept_after])


def _shared_start(first: Sequence[str], second: Sequence[str]) -> list[str]:
    return [a for a, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))]
