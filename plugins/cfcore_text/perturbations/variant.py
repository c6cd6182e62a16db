"""A varied text that knows how it was made."""

import reprlib
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

from cfcore import PluginError
from cfcore_text.edits import Edit, apply_edits
from cfcore_text.perturbations.alignment import changed_words, narrowed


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

    @property
    def knows_edits(self) -> bool:
        """False while `edits` would have to be found by comparing the texts."""
        return "edits" in vars(self)

    @cached_property
    def edits(self) -> tuple[Edit, ...]:
        return tuple(
            narrowed(start, self.source[start:end], new) for start, end, new in changed_words(self.source, self.text)
        )
