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
        sheet, drawn = Sheet(inches), 0
        while drawn < len(views) and sheet.room >= _LEAST_ROOM:
            sheet.text(views[drawn].title, bold=True)
            _DRAW[views[drawn].kind](sheet, views[drawn])
            drawn += 1
        if rest := [view.title for view in views[drawn:]]:
            sheet.remarks.append(f"There is no room for {some_of(rest, 3)}.")
        sheet.text(" ".join(dict.fromkeys(view.caption for view in views[:drawn] if captions)), colour=GREY, lines=8)
        sheet.text(" ".join(dict.fromkeys(sheet.remarks)), colour=GREY, lines=5)
        return sheet.finish()
