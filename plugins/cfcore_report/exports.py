"""Cases as CSV, and scores and tables as Markdown and LaTeX."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from cfcore import InputError, ReportFormat, Result, Table
from cfcore.toolkit import printable, spreadsheet_cell
from cfcore_report.formatting import NUMERIC_HEADERS, SCORE_HEADERS, score_cells

_LATEX = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    # After a row's end, these would be read as its options.
    "[": "{[}",
    "*": "{*}",
}


class Csv(ReportFormat):
    """Writes the cases of one result as CSV. Text that a spreadsheet would run as a formula gets a leading quote.

    The second text of a sentence pair has a column of its own, such as ``text_pair`` beside ``text``.
    """

    suffixes = (".csv",)

    def render(self, results: Sequence[Result]) -> str:
        if len(results) > 1:
            raise InputError(f"A CSV file holds the cases of one result, but there are {len(results)}. Name one.")
        rows = csv.writer(file := io.StringIO(), lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        for cases in (_unpaired(result.cases) for result in results if result.cases):
            rows.writerow(map(spreadsheet_cell, cases))
            rows.writerows(map(spreadsheet_cell, row) for row in zip(*cases.values(), strict=True))
        return file.getvalue().encode(errors="backslashreplace").decode()


def _unpaired(cases: Mapping[str, Sequence[Any]]) -> dict[str, Iterable[Any]]:
    columns: dict[str, Iterable[Any]] = {}
    for name, cells in cases.items():
        first = next(filter(None, cells), None) if name.endswith("text") else None
        if isinstance(first, tuple) and len(first) == 2 and f"{name}_pair" not in cases:
            columns[name] = (cell and cell[0] for cell in cells)
            columns[f"{name}_pair"] = (cell and cell[1] for cell in cells)
        else:
            columns[name] = cells
    return columns


def _tables(result: Result) -> Iterator[tuple[Table, list[bool]]]:
    """Yield the result's own tables and then that of every score, each with which of its columns hold numbers."""
    yield from ((view, view.numeric) for view in result.views if view.kind == "table")
    headers = ["score", "group", *SCORE_HEADERS, "better"]
    rows = [
        [score.name, score.group_label, *score_cells(score), score.better or ""]
        for score in result.scores
        if not score.name.startswith("_")
    ]
    used = [at for at in range(len(headers)) if not at or any(row[at] for row in rows)]
    table = Table(result.name, [headers[at] for at in used], [[row[at] for at in used] for row in rows])
    yield table, [header in NUMERIC_HEADERS for header in table.columns]


def _cells(table: Table, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    """Return the header and the rows, escaped."""
    rows = [[escape(printable(cell)) for cell in row] for row in (table.columns, *table.rows)]
    for row, column in table.bold:
        rows[row + 1][column] = bold % rows[row + 1][column]
    return rows


def _markdown_text(text: str) -> str:
    # An underscore within a word marks nothing.
    return re.sub(r"[\\`*\[\]<>|&~$#!@:]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def _latex_text(text: str) -> str:
    if re.fullmatch(r"-?\d[-.,\de]*( to -?\d[-.,\de]*)?", text):
        return re.sub(r"(^| )-", r"\1$-$", text)
    return "".join(_LATEX.get(character, character) for character in text).replace("--", "-{}-").replace("--", "-{}-")


class Markdown(ReportFormat):
    """Writes each result's tables and scores as GitHub-flavoured Markdown tables."""

    suffixes = (".md",)

    def render(self, results: Sequence[Result]) -> str:
        parts = []
        for table, numeric in (each for result in results for each in _tables(result)):
            header, *rows = _cells(table, _markdown_text, "**%s**")
            rule = ["---:" if right else "---" for right in numeric]
            lines = "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))
            caption = f"{_markdown_text(printable(table.caption))}\n\n" * bool(table.caption)
            parts.append(f"### {_markdown_text(printable(table.title))}\n\n{caption}{lines}")
        return "\n".join(parts)


class Latex(ReportFormat):
    """Writes each result's tables and scores as LaTeX tabulars, which need the booktabs package."""

    suffixes = (".tex",)

    def render(self, results: Sequence[Result]) -> str:
        parts = []
        for table, numeric in (each for result in results for each in _tables(result)):
            header, *rows = (" & ".join(row) + r" \\" for row in _cells(table, _latex_text, r"\textbf{%s}"))
            comments = (f"% {printable(text)}" for text in (table.title, table.caption) if text)
            begin = rf"\begin{{tabular}}{{{''.join('r' if right else 'l' for right in numeric)}}}"
            lines = [*comments, begin, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""]
            parts.append("\n".join(lines))
        return "\n".join(parts)
