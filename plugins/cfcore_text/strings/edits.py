"""Changes to a text, and texts that are stored as changes."""

from array import array
from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    """One change to a text: ``source[start:end]`` becomes `text`.

    Positions count characters of the original text, as a Python slice does. The class is cfcore's own.

    start, end: the range that is replaced. They are equal for an insertion.
    text: what replaces it. It is empty for a deletion.
    """

    start: int
    end: int
    text: str


def apply_edits(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Return `text` with edits that are in order and don't overlap."""
    pieces: list[str] = []
    done = 0
    for start, end, new in edits:
        pieces += text[done:start], new
        done = end
    return "".join([*pieces, text[done:]])


class EditedTexts:
    """Numbered texts, each kept as its source and edits. A long text with 200 variants is then stored once."""

    def __init__(self) -> None:
        self.sources: list[str] = []
        #: Where each text's edits begin, in the three columns that hold those of all.
        self._first = array("q", [0])
        self._starts, self._ends = array("q"), array("q")
        self._inserted: list[str] = []
        self._known: dict[str, str] = {}

    def append(self, source: str, edits: Iterable[Edit]) -> None:
        self.sources.append(source)
        for start, end, new in edits:
            self._starts.append(start)
            self._ends.append(end)
            self._inserted.append(self._known.setdefault(new, new))
        self._first.append(len(self._inserted))

    def text(self, number: int) -> str:
        return apply_edits(self.sources[number], self._edits(number))

    def edits(self, number: int) -> list[Edit]:
        return list(map(Edit._make, self._edits(number)))

    def _edits(self, number: int) -> Iterable[tuple[int, int, str]]:
        own = slice(self._first[number], self._first[number + 1])
        return zip(self._starts[own], self._ends[own], self._inserted[own], strict=True)
