"""Phrases and figures that the results of several checks use."""

import itertools
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from cfcore import Intervals, Score, TextDiff
from cfcore.toolkit import counted, score_chart
from cfcore_text.checks.estimates import grouped
from cfcore_text.strings.edits import Edit

#: The most texts in a figure, and the most examples in a finding.
DIFFS, EXAMPLES = 50, 3
#: The caption of a chart of groups.
GROUPS_CAPTION = "With 95% intervals. The line is the overall value."

_CONTEXT = 120
_EDITS_DRAWN, _EDITS_SHOWN = 20, 8
_ATTRIBUTES = 8
_INVISIBLE = regex.compile(r"(?! )[\p{Default_Ignorable_Code_Point}\p{Zs}]")


def clipped(text: str, head: int = 40, tail: int = 40) -> str:
    return text if len(text) <= head + tail + 3 else f"{text[:head]}...{text[len(text) - tail :]}"


def text_diff(source: str, edits: Iterable[Edit], caption: str) -> TextDiff:
    """Draw the edits of a text. Long stretches are shortened, and only the first edits are drawn."""
    pieces: list[tuple[str, str]] = []
    done, edits = 0, list(itertools.islice(edits, _EDITS_DRAWN + 1))
    for start, end, new in edits[:_EDITS_DRAWN]:
        kept = clipped(source[done:start], _CONTEXT if pieces else 0, _CONTEXT)
        pieces += (kept, kept), (clipped(source[start:end], _CONTEXT), clipped(new, _CONTEXT))
        done = end
    rest = "... and more edits" if edits[_EDITS_DRAWN:] else clipped(source[done:], _CONTEXT, 0)
    return TextDiff([*pieces, (rest, rest)], caption)


def with_interval(score: Score, form: str = ".1%", details: str = "") -> str:
    """Write a score in the number format `form`. `details` follow its interval, inside the brackets."""
    if score.interval is None:
        return f"{score.value:{form}}"
    return f"{score.value:{form}} (95% interval {score.interval[0]:{form}} to {score.interval[1]:{form}}{details})"


def how_often(hits: NDArray[np.bool_], noun: str, share: Score) -> str:
    return f"{hits.sum():,} of {counted(len(hits), noun)}: {with_interval(share)}"


def marked(source: str, edits: Sequence[Edit]) -> str:
    """Show edits in their text, as in ``The staff was he[l -> k]pful.``"""
    pieces: list[str] = []
    done = 0
    for start, end, new in edits[:_EDITS_SHOWN]:
        old, new = (_revealed(clipped(each), source) for each in (source[start:end], new))
        change = f"{old} -> {new}" if old and new else f"-{old}" if old else f"+{new}"
        pieces += clipped(source[done:start], head=40 if pieces else 0), f"[{change}]"
        done = end
    rest = len(edits) - _EDITS_SHOWN
    return "".join(pieces) + (f"... and {counted(rest, 'more edit')}" if rest > 0 else clipped(source[done:], tail=0))


def _revealed(piece: str, source: str) -> str:
    """Add the code of each invisible character, and of a lone letter of another script than the text's."""
    if piece.isascii() and source.isascii():
        return piece
    scripts = Counter(map(_script, filter(str.isalpha, source[:1000])))
    is_foreign = (
        len(piece) == 1 and piece.isalpha() and scripts and _script(piece) != max(scripts, key=scripts.__getitem__)
    )
    return f"{piece} (U+{ord(piece):04X})" if is_foreign else _INVISIBLE.sub(lambda at: f"<U+{ord(at[0]):04X}>", piece)


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def by_attribute(scores: Sequence[Score]) -> list[Intervals]:
    """Draw the first score for the values of each attribute, or alone if no attribute varies."""
    overall = scores[0]
    parts = grouped((next(iter(score.group)), score) for score in scores if score.name == overall.name and score.group)
    varied = [(name, own) for name, own in parts.items() if len(own) > 1][:_ATTRIBUTES]
    reference = overall.value if overall.defined else None
    charts = [score_chart(f"{overall.name} by {name}", own, reference, GROUPS_CAPTION) for name, own in varied]
    return charts or [score_chart(overall.name, [overall], 0, "With its 95% interval.")]
