"""Turn a file's rows into named columns."""

import array
import itertools
import math
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from cfcore.errors import InputError, some_of
from cfcore.tables.cells import cell_number, composed, decimal_mark, folded
from cfcore.tables.delimited import SPACES, DelimitedFile
from cfcore.tables.json_lines import read_json_lines
from cfcore.tables.start import PREVIEW_LINES, TITLE_LINES, Preview, find_start, is_header, named_header
from cfcore.tables.table import PackedColumn, Row, Table
from cfcore.tables.workbook import read_sheets

WORKBOOKS = (".xlsx", ".xlsm")
JSON_LINES = (".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", *WORKBOOKS, *JSON_LINES)

_EVEN_OUT = "Pad short rows with NaN, and put a blank line below any title."
_TOTALS = ("total", "totals", "grand total", "sum")
#: The rows by which a table of numbers shows whether it has a header.
_TELLING_ROWS = 1000


def read_table(
    path: Path,
    wanted: Collection[str | int],
    *,
    sheet: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    of_numbers: bool = False,
) -> Table:
    """Read a table. It starts at the first row that has one of the `wanted` names, in any case; else below any title.

    Unless `header` says, a table `of_numbers` shows whether its first row holds names, and any other has names.
    """
    known = {folded(name) for name in wanted if isinstance(name, str)}
    suffix = path.suffix.lower()
    if sheet is not None and suffix not in WORKBOOKS:
        raise InputError("only a workbook has sheets. Remove 'sheet'.")
    if encoding is not None and suffix in WORKBOOKS:
        raise InputError("'encoding' does not apply to a workbook. Remove it.")
    if suffix in JSON_LINES:
        if header is False:
            raise InputError("'header' does not apply to JSON Lines, whose keys name the columns. Remove it.")
        return read_json_lines(path, encoding)
    sought, bare_words = () if header is False else known, header is False and not of_numbers
    separator, margin = None, 0
    if suffix in WORKBOOKS:
        filled = _sheet_rows(read_sheets(path, sheet), known)
        margin = min((next(at for at, cell in enumerate(row.cells) if cell) for row in filled), default=0)
        filled = [Row(line, cells[margin:]) for line, cells in filled]
        above = find_start({"": _preview(filled)}, sought, bare_words)[1]
        rows: Iterator[Row] = (row for row in filled if row.line - filled[0].line >= above)
    else:
        file = DelimitedFile(path, encoding, sought if bare_words else known)
        previews = file.previews(PREVIEW_LINES)
        if not of_numbers:
            several = {each for each in wanted if isinstance(each, int)} not in (set(), {0}, {-1})
            has_tabs = any(len(cells) > 1 for cells in previews.get("\t", ()))
            previews = _for_words(previews, sought, tabbed=suffix != ".csv" and (has_tabs or not several))
        separator, above = find_start(previews, sought, bare_words)
        rows = file.rows(separator, above)
    if not (head := list(itertools.islice(rows, _TELLING_ROWS))):
        raise InputError("the file is empty.")
    if header is None:
        header = not of_numbers or is_header(head, known)
    table = _tabulate(head[0], itertools.chain(head[header:], rows), header, separator, margin)
    _refuse_totals(table)
    return table


def _for_words(
    previews: dict[str, list[list[str]]], known: Collection[str], tabbed: bool
) -> dict[str, list[list[str]]]:
    """Return the separators that a table of texts may have. A text can hold any of them, so the evenest is first."""
    if len(previews) == 1:
        return previews
    named = {separator for separator, preview in previews.items() if named_header(preview, known) is not None}
    if tabbed and ("\t" in named or not named - {SPACES}):
        return {"\t": previews["\t"]}
    widths = {each: {len(cells) for cells in previews[each] if cells} for each in ",\t;|"}
    order = sorted("\t;|,", key=lambda each: (len(widths[each]) > 1, each != "," and widths[each] == {1}))
    return {separator: previews[separator] for separator in order}


def _sheet_rows(sheets: dict[str, list[Row]], known: Collection[str]) -> list[Row]:
    """Return the rows of the only sheet, or of the only one that has a known name in its header."""
    named = [name for name, rows in sheets.items() if named_header(_preview(rows), known) is not None]
    if len(sheets) > 1 and len(named) != 1:
        raise InputError(f"the workbook has several sheets. Pick one with 'sheet': {some_of(named or list(sheets))}.")
    return sheets[named[0]] if named else next(iter(sheets.values()), [])


def _preview(rows: Sequence[Row]) -> Preview:
    by_line = dict(rows[:PREVIEW_LINES])
    return [by_line.get(first.line + at, []) for first in rows[:1] for at in range(TITLE_LINES + len(by_line))]


def _tabulate(first: Row, body: Iterator[Row], has_header: bool, separator: str | None, margin: int) -> Table:
    """`margin` counts the empty columns of a sheet that stand before the rows' cells."""
    names = [composed(name.strip()) if has_header else str(at) for at, name in enumerate(first.cells, margin)]
    while names and not names[-1]:
        names.pop()
    packed, lines = [PackedColumn() for _ in names], array.array("I")
    while batch := list(itertools.islice(body, PackedColumn.BATCH)):
        for line, cells in batch:
            if len(cells) != len(names) and (len(cells) < len(names) or any(map(str.strip, cells[len(names) :]))):
                due = f"{'the header' if has_header else f'line {first.line}'} has {len(names)}"
                remedy = f"Put a cell that holds {separator!r} or a line break in quotes." if separator else ""
                raise InputError(
                    f"line {line} has {len(cells)} cells, but {due}. "
                    + (remedy or "Name every column." if has_header else f"{remedy} {_EVEN_OUT}".strip())
                )
        lines.extend(row.line for row in batch)
        for column, part in zip(packed, zip(*(row.cells for row in batch), strict=False), strict=False):
            column.add_batch(part)
    columns: dict[str, PackedColumn] = {}
    repeats, positions = {}, [""] * margin
    for at, (name, column) in enumerate(zip(names, packed, strict=True), margin):
        if not name and at > margin and any(map(str.strip, column)):  # A first column without a name is an index.
            name = f"column {at + 1}"
        key = f"{name} (column {at + 1})" if name in columns else name
        if key != name:
            repeats[key] = name
        positions.append(key)
        if key:
            columns[key] = column
    index = packed[0] if names and not names[0] else None
    return Table(columns, lines, has_header, separator, index, first.line, repeats=repeats, positions=positions)


def _refuse_totals(table: Table) -> None:
    """Refuse a last row that is called a total, and holds the sum of some column."""
    last = (cells[-1] for cells in (*table.columns.values(), table.index) if cells)
    if len(table.lines) < 2 or not any(cell.strip(" :").casefold() in _TOTALS for cell in last):
        return
    for cells in table.columns.values():
        mark = decimal_mark(cells) or "."
        *parts, whole = (cell_number(cell, mark) for cell in cells)
        if whole and math.isclose(whole, sum(part for part in parts if part and not math.isnan(part)), rel_tol=1e-3):
            raise InputError(f"line {table.lines[-1]} is a row of totals. Delete it.")
