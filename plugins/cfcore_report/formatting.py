"""Format scores in the same way for every kind of report."""

import math

from cfcore import Score

#: The headers of the cells that `score_cells` returns, and those of them that hold a single number.
SCORE_HEADERS = ("value", "95% interval", "n", "p")
NUMERIC_HEADERS = ("value", "n", "p")


def is_control(score: Score) -> bool:
    """Say whether a score is its overall score's value on cases with a known answer. It is shown beside that."""
    return not score.gated and score.group.keys() == {"control"}


def score_cells(score: Score) -> list[str]:
    return [
        number(score.value) if score.defined else "undefined",
        interval_of(score),
        str(score.n),
        "" if score.p_value is None else f"{score.p_value:.2g}",
    ]


def interval_of(score: Score) -> str:
    return " to ".join(map(number, score.interval)) if score.interval and score.defined else ""


def number(value: float) -> str:
    """Give at least three significant digits, with points that line up in the usual range."""
    return f"{value:.4f}" if value == 0 or not math.isfinite(value) or 0.01 <= abs(value) < 1e6 else f"{value:.2e}"
