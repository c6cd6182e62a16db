"""Stack texts, legends and plots into a figure of a given width. Lengths are in points."""

import io
import itertools
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from cfcore_report.figures.typesetting import FAMILY, LEADING, SIZE, Typesetter, height

#: Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes and dashes repeat the difference in grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
GREY = "#4d4d4d"
#: The height that the views may fill. With the remarks below them, the figure still fits a page.
_HEIGHT = 7.5 * 72
_MARGIN, _GAP = 2.0, 3.0
_CAPTION_LINES = 12
#: About what the ticks and the label under a plot take.
AXIS_HEIGHT = 28.0

_TEXT = {"text.parse_math": False, "text.usetex": False, "text.hinting": "no_hinting"}
_FILES = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.hashsalt": "cfcore", "savefig.dpi": 300}
_STYLE = {
    "font.family": FAMILY,
    "font.size": SIZE,
    "figure.dpi": 144,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.labelpad": 2,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 6),
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.4,
    "lines.linewidth": 1,
    "lines.markersize": 3.6,
    "lines.markeredgewidth": 0.5,
    **{f"{axis}tick.major.{key}": value for axis in "xy" for key, value in (("width", 0.5), ("size", 2), ("pad", 2))},
}
#: A date would make each file differ from the last.
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def paper_style() -> AbstractContextManager[None]:
    """Apply the figures' style in place of the user's, until the block ends."""
    return matplotlib.style.context(["default", _STYLE | _TEXT | _FILES])


class PaperFigure(Figure):
    """A figure that brings its own settings to `savefig`, which matplotlib would take from the global ones."""

    def savefig(self, fname: Any, **options: Any) -> None:
        suffix = Path(fname).suffix[1:] if isinstance(fname, str | os.PathLike) else ""
        if undated := _UNDATED.get(str(options.get("format") or suffix).lower()):
            options["metadata"] = undated | (options.get("metadata") or {})
        # PdfPages embeds its fonts when it is closed, and their type must be the one that the page was written for.
        with matplotlib.style.context({} if isinstance(fname, PdfPages) else _FILES):
            super().savefig(fname, **options)

    def draw(self, renderer: RendererBase) -> None:
        with matplotlib.style.context(_TEXT):
            super().draw(renderer)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Show it in a notebook, which by itself knows how to only once pyplot has drawn something."""
        self.savefig(file := io.BytesIO(), format="png")
        return file.getvalue(), {"width": round(self.get_figwidth() * self.dpi)}


def pdf_pages(figures: Sequence[Figure]) -> bytes:
    with paper_style(), PdfPages(file := io.BytesIO(), metadata=_UNDATED["pdf"]) as pages:
        for figure in figures:
            pages.savefig(figure)
    return file.getvalue()


class Sheet:
    """A figure that is filled from the top down, and ends where its content does. Use it inside `paper_style`."""

    def __init__(self, inches: float) -> None:
        self.figure = PaperFigure((inches, _HEIGHT / 72))
        self._renderer = FigureCanvasAgg(self.figure).get_renderer()  # type: ignore[no-untyped-call]
        self.type = Typesetter()
        self.width = inches * 72 - 2 * _MARGIN
        #: The height that is still free.
        self.room = _HEIGHT
        #: Sentences on what the figure leaves out.
        self.remarks: list[str] = []
        self._blocks: list[tuple[Text | Legend | Axes, float]] = []
        self._plots: dict[Axes, str] = {}
        self._styles: dict[str, int] = {}
        self._legends: list[list[str]] = []

    def style_of(self, series: str) -> int:
        """Number the series, so that each looks the same throughout the figure."""
        return self._styles.setdefault(series, len(self._styles))

    def text(self, text: str, *, bold: bool = False, colour: str = "black", lines: int = 3) -> None:
        """Add a paragraph. A bold one at the top is the figure's title."""
        if wrapped := self.type.wrap(text, self.width, lines, bold):
            weight = "bold" if bold else "normal"
            style: dict[str, Any] = {"ha": "left", "va": "top", "size": SIZE, "weight": weight, "color": colour}
            is_title = bold and not self._blocks
            block = self.figure.suptitle(wrapped, **style) if is_title else self.figure.text(0, 0, wrapped, **style)
            self._add(block, height(wrapped))

    @contextmanager
    def captioned(self, caption: str) -> Iterator[None]:
        """Keep room for a caption, and add it when the block ends."""
        reserved = height(self.type.wrap(caption, self.width, _CAPTION_LINES)) * bool(caption)
        self.room -= reserved
        yield
        self.room += reserved
        self.text(caption, colour=GREY, lines=_CAPTION_LINES)

    def legend(self, handles: Mapping[str, Line2D]) -> None:
        """Add a legend with as many columns as fit, unless it would repeat the last one."""
        if not handles or self._legends[-1:] == [list(handles)]:
            return
        self._legends.append(list(handles))
        key = 4 * SIZE
        labels = [self.type.wrap(name, self.width - key, 2) for name in handles]
        widths = [self.type.width(label) + key for label in labels]
        columns = len(labels) if sum(widths) <= self.width else max(1, int(self.width // max(widths)))
        spacing: dict[str, Any] = {"handlelength": 2.4, "handletextpad": 0.4, "columnspacing": 1, "labelspacing": 0.25}
        edges: dict[str, Any] = {"borderpad": 0, "borderaxespad": 0, "frameon": False, "loc": "upper left"}
        # The labels are set afterwards, since matplotlib may drop one that starts with "_".
        legend = self.figure.legend(list(handles.values()), ["?"] * len(labels), ncols=columns, **spacing, **edges)
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set(text=label, fontfamily=self.type.families_of(label))
        self._add(legend, self._points(legend.get_window_extent(self._renderer).height))

    def plot(self, height: float, label: str, above: Axes | None = None) -> Axes:
        """Add axes of that inner height, with a `label` along the bottom. All plots share their side margins.

        above: a plot with the same x axis, which then loses its own numbers and label.
        """
        axes = self.figure.add_axes((0, 0, 1, height / _HEIGHT), sharex=above)
        self._add(axes, height)
        self._plots[axes] = label
        if above:
            self._plots[above] = ""
            above.tick_params(labelbottom=False)
            above.xaxis.get_offset_text().set_visible(False)
        self.room -= _GAP if above else AXIS_HEIGHT
        return axes

    def canvas(self, height: float) -> Axes:
        """Add blank axes of the full width, whose coordinates are points from their top left corner."""
        axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, self.width), ylim=(height, 0))
        axes.set_axis_off()
        self._add(axes, height)
        return axes

    def _add(self, block: Text | Legend | Axes, height: float) -> None:
        self._blocks.append((block, height))
        self.room -= height + _GAP

    def _points(self, pixels: float) -> float:
        return float(pixels * 72 / self.figure.dpi)

    def finish(self) -> PaperFigure:
        """Give the figure its height, and each block its place."""
        for text in self.figure.findobj(Text):
            text.set_fontfamily(self.type.families_of(text.get_text()))
        left, right = self._fit_plots()
        tops, cursor = [], _MARGIN
        for block, inner in self._blocks:
            _, below, _, above = self._overhang(block) if isinstance(block, Axes) and block in self._plots else [0] * 4
            tops.append(cursor + above)
            cursor += above + inner + below + _GAP
        across = self.width + 2 * _MARGIN
        self.figure.set_figheight(cursor / 72)
        for (block, inner), top in zip(self._blocks, tops, strict=True):
            x, y = _MARGIN / across, 1 - top / cursor
            if isinstance(block, Text):
                block.set_position((x, y))
            elif isinstance(block, Legend):
                block.set_bbox_to_anchor((x, y))
            else:
                start, end = (left, right) if block in self._plots else (0, 0)
                width = (self.width - start - end) / across
                block.set_position((x + start / across, y - inner / cursor, width, inner / cursor))
        return self.figure

    def _fit_plots(self) -> tuple[float, float]:
        """Return the side margins that the plots' labels need. The ticks depend on the margins, and these on them."""
        left = right = 0.0
        while self._plots:
            inner = self.width - left - right
            for axes, label in self._plots.items():
                axes.set_position((0, 0, inner / (self.width + 2 * _MARGIN), axes.get_position().height))
                self._label_x_axis(axes, label, inner)
            needed = [max(side) for side in zip(*map(self._overhang, self._plots), strict=True)]
            if needed[0] < left + 0.5 and needed[2] < right + 0.5:
                break
            left, right = max(left, needed[0]), max(right, needed[2])
        return left, right

    def _label_x_axis(self, axes: Axes, label: str, room: float) -> None:
        """Take the most ticks whose numbers stay apart, and put the label below any power of ten."""
        low, high = axes.get_xlim()
        locator, formatter = axes.xaxis.get_major_locator(), axes.xaxis.get_major_formatter()
        for bins in range(max(2, int(room // 28)), 0, -1) if isinstance(locator, MaxNLocator) else ():
            locator.set_params(nbins=bins, steps=[1, 2, 5, 10], min_n_ticks=min(bins, 2))  # type: ignore[call-arg]
            ticks = list(locator())
            widest = max(self.type.width(text) for text in formatter.format_ticks(ticks))
            if all((after - before) / (high - low) * room > widest + 4 for before, after in itertools.pairwise(ticks)):
                break
        pad = 2 + (LEADING + 2) * bool(formatter.get_offset())
        label = self.type.wrap(label, room)
        axes.set_xlabel(label, labelpad=pad, fontfamily=self.type.families_of(label))

    def _overhang(self, axes: Axes) -> list[float]:
        """Return how far the labels reach out of the axes: left, below, right and above."""
        inner, outer = axes.bbox, axes.get_tightbbox(self._renderer, for_layout_only=True) or axes.bbox
        reach = inner.x0 - outer.x0, inner.y0 - outer.y0, outer.x1 - inner.x1, outer.y1 - inner.y1
        return list(map(self._points, reach))
