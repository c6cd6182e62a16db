"""The formats Markdown and LaTeX."""

import dataclasses
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated

import pydantic

from cfcore import InputError, ReportFormat, Result, Score, Table, component
from cfcore.toolkit import Items, Size, printable, suggest
from cfcore_report.formatting import NUMERIC_HEADERS, SCORE_HEADERS, score_cells
from cfcore_report.tables import latex_text
from cfcore_report.tables.grid import Cell, Grid
from cfcore_report.tables.pivot import METHOD, pivot


@component
class TableFormat(ReportFormat):
    """Writes every table and score of each result or, if any parameter is given, one table of the chosen scores.

    scores: the scores to show, as columns in this order. By default each of the main scores is a row.
    methods: the methods of a comparison to show, in this order.
    digits: the number of decimal places.
    """

    scores: Items[str] | None = None
    methods: Items[str] | None = None
    digits: Annotated[Size, pydantic.Field(le=15)] | None = None

    @abstractmethod
    def write(self, grid: Grid) -> str:
        """Return one table."""

    def render(self, results: Sequence[Result]) -> str:
        if self.scores is None and self.methods is None and self.digits is None:
            return "\n".join(self.write(grid) for result in results for grid in _all_tables(result))
        scores = [score for result in results for score in result.scores]
        _require_known("score", self.scores, (score.name for score in scores))
        _require_known("method", self.methods, (str(score.group[METHOD]) for score in scores if METHOD in score.group))
        chosen = [(result.name, own) for result in results if (own := self._chosen(result))]
        if not chosen:
            raise InputError(f"There is no score to show{' for those methods' * bool(self.methods)}.")
        return "\n".join(self.write(pivot(name, own, self.digits, bool(self.scores))) for name, own in chosen)

    def _chosen(self, result: Result) -> list[Score]:
        scores = list(result.scores)
        if methods := self.methods:
            by_method = [score for score in scores if METHOD in score.group]
            # A score of no method, such as the number of common queries, stays if it is asked for by name.
            named = [score for score in scores if METHOD not in score.group and score.name in (self.scores or ())]
            scores = [each for name in dict.fromkeys(methods) for each in by_method if str(each.group[METHOD]) == name]
            scores = scores and scores + named
        if self.scores:
            return [score for name in dict.fromkeys(self.scores) for score in scores if score.name == name]
        return _main_scores([score for score in scores if not score.name.startswith("_")])


def _main_scores(scores: list[Score]) -> list[Score]:
    """Return a comparison's scores of each method without its tests, or else those that a summary names."""
    names = {each.name for each in scores if each.group.keys() == {METHOD}}
    names = names or {each.name for each in scores if each.headline}
    return [score for score in scores if score.name in names] or scores


def _require_known(noun: str, wanted: Sequence[str] | None, known: Iterable[str]) -> None:
    names = set(known)
    for name in wanted or ():
        if name not in names:
            raise InputError(f"There is no {noun} named {name!r}. {suggest(name, names)}")


def _all_tables(result: Result) -> Iterator[Grid]:
    """Yield the result's own tables, and then that of every score."""
    yield from (Grid.of(view) for view in result.views if view.kind == "table")
    headers = ["score", "group", *SCORE_HEADERS, "better"]
    rows = [
        [score.name, score.group_label, *score_cells(score), score.better or ""]
        for score in result.scores
        if not score.name.startswith("_")
    ]
    used = [at for at in range(len(headers)) if not at or any(row[at] for row in rows)]
    table = Table(result.name, [headers[at] for at in used], [[row[at] for at in used] for row in rows])
    yield dataclasses.replace(Grid.of(table), right=[header in NUMERIC_HEADERS for header in table.columns])


def _cells(grid: Grid, escape: Callable[[str], str], bold: str, aside: Callable[[str], str]) -> list[list[str]]:
    """Return the header and the rows, escaped."""
    return [
        [(bold if cell.bold else "%s") % escape(printable(cell.text)) + aside(cell.aside) for cell in row]
        for row in (map(Cell, grid.headers), *grid.rows)
    ]


def _markdown_text(text: str) -> str:
    # An underscore within a word marks nothing. GitHub makes a link of what starts with "www.".
    return re.sub(r"[\\`*\[\]<>|&~$#!@:]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.", r"\\\g<0>", text)


def _markdown_paragraph(text: str) -> str:
    """Escape also what would start a list, a rule or a block of code."""
    return re.sub(r"^([0-9]*)([-+.)])", r"\1\\\2", _markdown_text(printable(text)).lstrip())


@component
class Markdown(TableFormat):
    """Writes each result's tables and scores as GitHub-flavoured Markdown, or one table of the chosen scores."""

    suffixes = (".md",)

    def write(self, grid: Grid) -> str:
        header, *rows = _cells(grid, _markdown_text, "**%s**", str)
        rule = ["---:" if right else "---" for right in grid.right]
        lines = "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))
        caption = f"{_markdown_paragraph(grid.caption)}\n\n" * bool(grid.caption)
        return f"### {_markdown_text(printable(grid.title))}\n\n{caption}{lines}"


@component
class Latex(TableFormat):
    """Writes each result's tables and scores as LaTeX tabulars for booktabs, or one table of the chosen scores."""

    suffixes = (".tex",)

    def write(self, grid: Grid) -> str:
        cells = _cells(grid, latex_text.escape, r"\textbf{%s}", latex_text.escape_numbers)
        header, *rows = (" & ".join(row) + r" \\" for row in cells)
        for at in grid.rules:
            rows[at] = f"\\midrule\n{rows[at]}"
        comments = (f"% {printable(text)}" for text in (grid.title, grid.caption) if text)
        begin = rf"\begin{{tabular}}{{{''.join('r' if right else 'l' for right in grid.right)}}}"
        body = [begin, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
        return "\n".join([*comments, *latex_text.definitions("".join(body)), *body, ""])
