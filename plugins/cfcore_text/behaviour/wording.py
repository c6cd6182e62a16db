"""How the behavioural checks put things in a report."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cfcore import Score
from cfcore.toolkit import counted
from cfcore_text.diffs import clipped
from cfcore_text.edits import Edit

EXAMPLES = 3

_CONTEXT = 40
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
        pieces += clipped(source[done:start], head=_CONTEXT if pieces else 0), f"[{change}]"
        done = end
    rest = len(edits) - _EDITS_SHOWN
    return "".join(pieces) + (f"... and {counted(rest, 'more edit')}" if rest > 0 else clipped(source[done:], tail=0))
