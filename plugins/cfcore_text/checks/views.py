"""Phrases and figures that the results of several checks use."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from cfcore import Score, TextDiff
from cfcore.toolkit import counted
from cfcore_text.strings.edits import Edit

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


EXAMPLES = 3

_EDITS_SHOWN = 8


def with_interval(score: Score, form: str = ".1%") -> str:
    if score.interval is None:
        return f"{score.value:{form}}"
    return f"{score.value:{form}} (95% interval {score.interval[0]:{form}} to {score.interval[1]:{form}})"


def how_often(hits: NDArray[np.bool_], noun: str, share: Score) -> str:
    return f"{hits.sum():,} of {counted(len(hits), noun)}: {with_interval(share)}"


def marked(source: str, edits: Sequence[Edit]) -> str:
    """Show edits in their text, as in ``The staff was he[l -> k]pful.``"""
    pieces: list[str] = []
    done = 0
    for start, end, new in edits[:_EDITS_SHOWN]:
        old = clipped(source[start:end])
        change = f"{old} -> {clipped(new)}" if old and new else f"-{old}" if old else f"+{clipped(new)}"
        pieces += clipped(source[done:start], head=40 if pieces else 0), f"[{change}]"
        done = end
    rest = len(edits) - _EDITS_SHOWN
    return "".join(pieces) + (f"... and {counted(rest, 'more edit')}" if rest > 0 else clipped(source[done:], tail=0))
