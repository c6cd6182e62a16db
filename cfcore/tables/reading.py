"""Turn a file's rows into named columns."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from cfcore.errors import InputError, some_of
from cfcore.tables import delimited
from cfcore.tables.cells import cell_number, decimal_mark
from cfcore.tables.json_lines import read_json_lines
from cfcore.tables.start import PREVIEW_LINES, TITLE_LINES, Preview, find_start, is_header, named_header
from cfcore.tables.table import Row, Table
from cfcore.tables.workbook import read_sheets

WORKBOOKS = (".xlsx", ".xlsm")
JSON_LINES = (".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", *WORKBOOKS, *JSON_LINES)

_TOTALS = ("total", "totals", "grand total", "sum")


def read_table(path: Path, known: Collection[str], *, sheet: str | None = None, header: bool | None = True) -> Table:
    """Read a table. It starts at the first row that has one of the `known` names, in any case; else below any title.

    With ``header=None``, the table is one of numbers, which shows whether its first row holds names.
    """
    known = {name.casefold() for name in known}
    suffix = path.suffix.lower()
    if sheet is not None and suffix not in WORKBOOKS:
        raise InputError("only a workbook has sheets. Remove 'sheet'.")
    if suffix in JSON_LINES:
        return read_json_lines(path)
    separator = None
    if suffix in WORKBOOKS:
        rows = _sheet_rows(read_sheets(path, sheet), known)
    else:
        previews = delimited.previews(path, PREVIEW_LINES, known)
        if suffix == ".tsv" and header and named_header(previews["\t"], known) is not None:
            previews = {"\t": previews["\t"]}  # A single column of texts may hold any other separator.
        separator, above = find_start(previews, () if header is False else known)
        rows = delimited.read_rows(path, separator, above, known)
    if not rows:
        raise InputError("the file is empty.")
    if header is None:
        header = is_header(rows, known)
    table = _tabulate(rows, header, separator)
    _refuse_totals(table, rows[-1])
    return table


def _sheet_rows(sheets: dict[str, list[Row]], known: Collection[str]) -> list[Row]:
    """Return the table of the only sheet, or of the only one that has a known name in its header."""
    named = [name for name, rows in sheets.items() if named_header(_preview(rows), known) is not None]
    if len(sheets) > 1 and len(named) != 1:
        raise InputError(f"the workbook has several sheets. Pick one with 'sheet': {some_of(named or list(sheets))}.")
    rows = sheets[named[0]] if named else next(iter(sheets.values()), [])
    above = find_start({"": _preview(rows)}, known)[1]
    return [row for row in rows if row.line - rows[0].line >= above]


def _preview(rows: Sequence[Row]) -> Preview:
    by_line = dict(rows[:PREVIEW_LINES])
    return [by_line.get(first.line + at, []) for first in rows[:1] for at in range(TITLE_LINES + len(by_line))]


def _tabulate(rows: Sequence[Row], has_header: bool, separator: str | None) -> Table:
    first, body = rows[0], rows[has_header:]
    names = [name.strip() if has_header else str(at) for at, name in enumerate(first.cells)]
    while not names[-1]:
        names.pop()
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise InputError(f"line {first.line}: two columns are named {name!r}.")
    for line, cells in body:
        if len(cells) < len(names) or any(map(str.strip, cells[len(names) :])):
            due = f"{'the header' if has_header else f'line {first.line}'} has {len(names)}"
            remedy = f"Put a cell that holds {separator!r} or a line break in quotes." if separator else ""
            raise InputError(
                f"line {line} has {len(cells)} cells, but {due}. "
                + (remedy or "Name every column." if has_header else "Pad short rows with NaN.")
            )
    columns: dict[str, list[str]] = {}
    for at, name in enumerate(names):
        cells = [row.cells[at] for row in body]
        if not name and at and any(map(str.strip, cells)):  # A first column without a name is an index.
            name = f"column {at + 1}"
        if name:
            columns.setdefault(name, cells)
    index = None if names[0] else [row.cells[0] for row in body]
    return Table(columns, [row.line for row in body], has_header, separator, index)


def _refuse_totals(table: Table, last: Row) -> None:
    """Refuse a last row that is called a total, and holds the sum of some column."""
    if len(table.lines) < 2 or not any(cell.strip(" :").casefold() in _TOTALS for cell in last.cells):
        return
    for cells in table.columns.values():
        mark = decimal_mark(cells) or "."
        *parts, whole = (cell_number(cell, mark) for cell in cells)
        if whole and math.isclose(whole, sum(part for part in parts if part and not math.isnan(part)), rel_tol=1e-3):
            raise InputError(f"line {last.line} is a row of totals. Delete it.")
