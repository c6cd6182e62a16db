"""Make one figure of one or more views."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from cfcore.toolkit import View, some_of
from cfcore_report.figures.charts import draw_distributions, draw_intervals, draw_lines, draw_ranks
from cfcore_report.figures.sheet import GREY, PaperFigure, Sheet, paper_style
from cfcore_report.figures.texts import draw_diffs, draw_table

_DRAW: Mapping[str, Callable[[Sheet, Any], None]] = {
    "intervals": draw_intervals,
    "distributions": draw_distributions,
    "lines": draw_lines,
    "ranks": draw_ranks,
    "table": draw_table,
    "text_diffs": draw_diffs,
}
#: No further view is begun in fewer points than these.
_LEAST_ROOM = 110


def draw_views(views: Sequence[View], inches: float, captions: bool) -> PaperFigure:
    """Stack the views, each under its title. What does not fit a page is named at the foot, even without `captions`."""
    with paper_style():
        sheet = Sheet(inches)
        for at, view in enumerate(views):
            if sheet.room < _LEAST_ROOM:
                sheet.remarks.append(f"There is no room for {some_of([each.title for each in views[at:]], 3)}.")
                break
            sheet.text(view.title, bold=True)
            with sheet.captioned(view.caption * captions):
                _DRAW[view.kind](sheet, view)
        sheet.text(" ".join(dict.fromkeys(sheet.remarks)), colour=GREY, lines=5)
        return sheet.finish()
