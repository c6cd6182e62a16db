"""Edits as a report shows them."""

import itertools
from collections.abc import Iterable

from cfcore import TextDiff
from cfcore_text.edits import Edit

#: The most texts in a view.
DIFFS = 50

_CONTEXT = 120
_EDITS = 20


def clipped(text: str, head: int = 40, tail: int = 40) -> str:
    return text if len(text) <= head + tail + 3 else f"{text[:head]}...{text[len(text) - tail :]}"


def text_diff(source: str, edits: Iterable[Edit], caption: str) -> TextDiff:
    """Long stretches are cut, and so is all that follows the first edits."""
    pieces: list[tuple[str, str]] = []
    done, edits = 0, list(itertools.islice(edits, _EDITS + 1))
    for start, end, new in edits[:_EDITS]:
        kept = clipped(source[done:start], _CONTEXT if pieces else 0, _CONTEXT)
        pieces += (kept, kept), (clipped(source[start:end], _CONTEXT), clipped(new, _CONTEXT))
        done = end
    rest = "... and more edits" if edits[_EDITS:] else clipped(source[done:], _CONTEXT, 0)
    return TextDiff([*pieces, (rest, rest)], caption)
