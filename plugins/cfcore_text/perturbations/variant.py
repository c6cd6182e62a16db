"""A perturbed text that records its source and edits."""

import reprlib
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

from cfcore import PluginError
from cfcore_text.edits import Edit, apply_edits
from cfcore_text.perturbations.alignment import changed_words, minimal_edit


class Variant(str):
    """A perturbed text: a string that also records how it was made.

    Perturbations return these, and checks use the edits to find the fewest that cause a failure. Build one with `of` or
    `edited`. The class is cfcore's own.

    source: the text before the perturbation.
    edits: each `Edit` that leads from `source` to this text, in order.
    label_from, label_to: the labels of the source and of this text.
    """

    source: str
    label_from: Any
    label_to: Any

    @classmethod
    def of(cls, source: str, text: str, label_from: Any = "original", label_to: Any = "perturbed") -> Self:
        """Return `text` as a variant of `source`. Its edits are found when needed, by comparing word by word."""
        variant = cls(text)
        variant.source, variant.label_from, variant.label_to = source, label_from, label_to
        return variant

    @classmethod
    def edited(
        cls, source: str, edits: Iterable[Edit], label_from: Any = "original", label_to: Any = "perturbed"
    ) -> Self:
        """Return `source` after `edits`, which must be in order and must not overlap."""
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
        """The variant as a plain string."""
        return str(self)

    @property
    def knows_edits(self) -> bool:
        """False while `edits` would have to be found by comparing the texts."""
        return "edits" in vars(self)

    @cached_property
    def edits(self) -> tuple[Edit, ...]:
        return tuple(
            minimal_edit(start, self.source[start:end], new)
            for start, end, new in changed_words(self.source, self.text)
        )
