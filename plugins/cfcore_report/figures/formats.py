"""The formats PDF, SVG and PNG. matplotlib is imported only when one of them draws."""

import importlib.util
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import pydantic

from cfcore import InputError, MissingDependencyError, ReportFormat, Result, component
from cfcore.toolkit import Integer, Number, located
from cfcore_report.figures.lookup import select_views

if TYPE_CHECKING:
    from cfcore_report.figures.sheet import PaperFigure


@component
class FigureFormat(ReportFormat):
    """Draws one view of a result.

    view: a view's title, a score's name or a query's number. The default is the result's main view.
    width: in inches. The default fits one column of a paper with two.
    caption: whether the view's caption is printed under it.
    """

    view: str | Integer | None = None
    width: Annotated[Number, pydantic.Field(ge=2, le=20)] = 3.3
    caption: bool = True

    def draw(self, result: Result) -> "PaperFigure":
        if not importlib.util.find_spec("matplotlib"):
            raise MissingDependencyError("A figure needs matplotlib. In a clone of cfcore, run: pip install '.[plot]'")
        from cfcore_report.figures.drawing import draw_views

        with located(result.name):
            return draw_views(select_views(result, self.view), self.width, self.caption)

    def render(self, results: Sequence[Result]) -> bytes:
        suffix = self.suffixes[0]
        if len(results) != 1:
            raise InputError(
                f"A {suffix} file holds the figure of one result, but there are {len(results)}. "
                "Name one, or give --out a folder."
            )
        self.draw(results[0]).savefig(file := io.BytesIO(), format=suffix[1:])
        return file.getvalue()


@component
class Pdf(FigureFormat):
    """Draws a view of each result on a page of a PDF file, with embedded TrueType fonts."""

    suffixes = (".pdf",)

    def render(self, results: Sequence[Result]) -> bytes:
        if len(results) < 2:
            return super().render(results)
        figures = list(map(self.draw, results))
        from cfcore_report.figures.sheet import pdf_pages

        return pdf_pages(figures)


@component
class Svg(FigureFormat):
    """Draws a view of one result as an SVG image. Its letters are outlines, so it needs no font."""

    suffixes = (".svg",)


@component
class Png(FigureFormat):
    """Draws a view of one result as a PNG image, at 300 dots an inch."""

    suffixes = (".png",)
