"""Pick the cases and the groups that a report shows, when there are too many."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from cfcore import Estimate, Intervals, Score

#: The most rows of one chart. A reader can take in no more; the tables have the rest.
MAX_ROWS = 40
#: The most rows that a chart holds for a search to find.
SEARCHABLE = 1000
_WORST = 2000


def worst_rows(badness: ArrayLike) -> list[int]:
    """Return the rows whose badness is above 0, the highest first, up to a limit."""
    values = np.asarray(badness, dtype=np.float64)
    order = np.argsort(-values, kind="stable")[:_WORST]
    return [int(row) for row in order[values[order] > 0]]


def score_chart(title: str, scores: Iterable[Score], reference: float | None = None, caption: str = "") -> Intervals:
    """Draw the groups of one score. Of too many, those at either end are drawn, and a search finds the others."""
    shown, others = list(scores), list[Score]()
    better = f"{shown[0].better} is better" if shown[0].better else ""
    if len(shown) > MAX_ROWS:
        caption = f"{caption} Of {len(shown):,} groups, the lowest and the highest are drawn.".strip()
        ranked = sorted((score for score in shown if score.defined), key=lambda score: score.value)
        shown, others = extremes(ranked), ranked[MAX_ROWS // 2 : -MAX_ROWS // 2] * (len(ranked) <= SEARCHABLE)
    estimates = [Estimate.of(each, ", ".join(map(str, each.group.values())) or "overall") for each in shown + others]
    if len({each.label for each in estimates}) < len(estimates):
        estimates = list(map(Estimate.of, shown + others))
    include = [0.0, 1.0] if all(0 <= score.value <= 1 for score in shown if score.defined) else [0.0]
    return Intervals(title, estimates[: len(shown)], better, reference, caption, include, estimates[len(shown) :])


def extremes(ranked: Sequence[Score], limit: int = MAX_ROWS) -> list[Score]:
    """Of more than `limit` sorted scores, keep those at either end."""
    return list(ranked) if len(ranked) <= limit else [*ranked[: limit // 2], *ranked[-limit // 2 :]]
