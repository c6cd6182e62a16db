"""Texts and scores as every kind of report writes them."""

import math
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cfcore.result import Score

#: How many findings are printed in full, and how many verdicts of one kind on one score.
SHOWN = 10
#: What `figures` gives, and which of those are single numbers.
SCORE_HEADERS = ("value", "95% interval", "n", "p")
NUMERIC_HEADERS = ("value", "n", "p")

# Control codes, direction overrides and lone surrogates: each can alter what else the terminal shows.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """Return `text` with anything that a terminal would obey written as an escape."""
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def printable_lines(text: str) -> str:
    """Like `printable`, but line breaks stay."""
    return "\n".join(map(printable, text.split("\n")))


def is_control(score: "Score") -> bool:
    """Say whether a score is its overall score's value on cases with a known answer. It is shown beside that."""
    return not score.gated and score.group.keys() == {"control"}


def figures(score: "Score") -> list[str]:
    return [
        number(score.value) if score.defined else "undefined",
        interval_of(score),
        str(score.n),
        "" if score.p_value is None else f"{score.p_value:.2g}",
    ]


def interval_of(score: "Score") -> str:
    return " to ".join(map(number, score.interval)) if score.interval and score.defined else ""


def number(value: float) -> str:
    """Give at least three significant digits, with points that line up in the usual range."""
    return f"{value:.4f}" if value == 0 or not math.isfinite(value) or 0.01 <= abs(value) < 1e6 else f"{value:.2e}"
