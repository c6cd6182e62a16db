"""Read delimited text, workbooks and JSON Lines: find where the table starts, and turn its rows into columns."""

import array
import itertools
import json
import math
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from cfcore import Expected, InputError, Reader, component
from cfcore.toolkit import composed, some_of
from cfcore_tables.cells import cell_number, decimal_mark
from cfcore_tables.delimited import DelimitedFile
from cfcore_tables.headers import (
    PREVIEW_LINES,
    SPACES,
    TITLE_LINES,
    Preview,
    Row,
    find_start,
    is_header,
    named_header,
    names_any,
)
from cfcore_tables.table import DataTable, column_key
from cfcore_tables.text_files import read_lines
from cfcore_tables.workbook import read_sheets

_EVEN_OUT = "Pad short rows with NaN, and put a blank line below any title."
_TOTALS = ("total", "totals", "grand total", "sum")
#: The rows by which a table of numbers shows whether it has a header.
_HEADER_TEST_ROWS = 1000
#: For JSON Lines, rows times keys. Rows that each bring keys of their own would fill the memory with blanks.
MAX_CELLS = 2**28


@component
class Csv(Reader):
    """Reads a table whose cells are separated by commas, semicolons, tabs, bars or blanks.

    The table starts at the first row that has an expected name, or else below any title.

    header: whether the first row holds names. By default this is detected for numbers, and assumed for texts.
    encoding: the file's encoding, such as "windows-1252", if it is not UTF-8 and has no byte-order mark.
    """

    header: bool | None = None
    encoding: str | None = None

    _prefers_tabs = False

    def read(self, path: Path, expected: Expected) -> DataTable:
        sought, bare_words = _sought(expected, self.header)
        file = DelimitedFile(path, self.encoding, sought if bare_words else _names(expected))
        previews = file.previews(PREVIEW_LINES)
        if not expected.numbers:
            several = {each for each in expected.columns if isinstance(each, int)} not in (set(), {0}, {-1})
            has_tabs = any(len(cells) > 1 for cells in previews.get("\t", ()))
            previews = _for_words(previews, sought, tabbed=self._prefers_tabs and (has_tabs or not several))
        separator, above = find_start(previews, sought, bare_words)
        return _table(file.rows(separator, above), expected, self.header, separator, 0)

    def is_table(self, path: Path, columns: Collection[str], roles: Collection[Collection[str]]) -> bool:
        """A file is a table if it declares a separator, has a header that most lines fit, or has tabs in most lines."""
        previews = DelimitedFile(path, self.encoding, ()).previews(PREVIEW_LINES)
        for separator, preview in previews.items():
            if separator != SPACES and (at := named_header(preview, columns)) is not None and len(preview[at]) > 1:
                fits = [len(cells) == len(preview[at]) for cells in preview[at + 1 :] if cells]
                if 2 * sum(fits) > len(fits) or all(names_any(preview[at], names) for names in roles):
                    return True
        tabbed = ["\t" in text for line in read_lines(path, self.encoding) if (text := line.strip())]
        return len(previews) == 1 or 2 * sum(tabbed) > len(tabbed)


@component
class Tsv(Csv):
    """Reads a table as the csv reader does, but prefers tabs as the separator of a table of texts."""

    _prefers_tabs = True


@component
class Workbook(Reader):
    """Reads one sheet of an Excel workbook, with openpyxl. A formula gives the value that was saved with it.

    sheet: the name of the sheet. The default is the only sheet, or the only one that has an expected column.
    header: whether the first row holds names. By default this is detected for numbers, and assumed for texts.
    """

    sheet: str | None = None
    header: bool | None = None

    def read(self, path: Path, expected: Expected) -> DataTable:
        filled = _sheet_rows(read_sheets(path, self.sheet), _names(expected))
        margin = min((next(at for at, cell in enumerate(row.cells) if cell) for row in filled), default=0)
        filled = [Row(line, cells[margin:]) for line, cells in filled]
        above = find_start({"": _preview(filled)}, *_sought(expected, self.header))[1]
        return _table(
            (row for row in filled if row.line - filled[0].line >= above), expected, self.header, None, margin
        )


@component
class JsonLines(Reader):
    """Reads a file with a JSON object on each line. Its keys name the columns.

    header: it may only be true, since the keys always name the columns.
    encoding: the file's encoding, if it is not UTF-8 and has no byte-order mark.
    """

    header: bool | None = None
    encoding: str | None = None

    def read(self, path: Path, expected: Expected) -> DataTable:
        if self.header is False:
            raise InputError("'header' does not apply to JSON Lines, whose keys name the columns. Remove it.")
        rows = {
            line: _object(text, line) for line, text in enumerate(read_lines(path, self.encoding), 1) if text.strip()
        }
        if not rows:
            raise InputError("the file is empty.")
        names = dict.fromkeys(name for row in rows.values() for name in row)
        if len(rows) * len(names) > MAX_CELLS:
            raise InputError(f"{len(rows):,} rows with {len(names):,} keys are past the limit of {MAX_CELLS:,} cells.")
        return DataTable({name: [row.get(name) for row in rows.values()] for name in names}, list(rows), typed=True)


def _object(text: str, line: int) -> dict[str, Any]:
    try:
        row = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"line {line} is not JSON: {getattr(error, 'msg', error)}.") from error
    if not isinstance(row, dict):
        raise InputError(f'line {line} must be an object, such as {{"text": "..."}}.')
    return {composed(name): cell for name, cell in row.items()}


class _PackedColumn(Sequence[str]):
    """Cells joined into one string for each batch of rows. A string for each cell would take some 60 bytes more."""

    BATCH = 512

    def __init__(self) -> None:
        self._batches: list[str] = []
        self._length = 0

    def add_batch(self, cells: Sequence[str]) -> None:
        """Only the last batch may be shorter than `BATCH`. No reader lets a NUL into a cell."""
        self._batches.append("\0".join(cells))
        self._length += len(cells)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[str]:
        return itertools.chain.from_iterable(batch.split("\0") for batch in self._batches)

    def __getitem__(self, row: Any) -> Any:
        batch, at = divmod(range(self._length)[row], self.BATCH)
        return self._batches[batch].split("\0")[at]


def _names(expected: Expected) -> set[str]:
    return {column_key(name) for name in expected.columns if isinstance(name, str)}


def _sought(expected: Expected, header: bool | None) -> tuple[Collection[str], bool]:
    """Return the names that mark the header, and whether the table is of words with no header."""
    return () if header is False else _names(expected), header is False and not expected.numbers


def _table(
    rows: Iterator[Row], expected: Expected, header: bool | None, separator: str | None, margin: int
) -> DataTable:
    if not (head := list(itertools.islice(rows, _HEADER_TEST_ROWS))):
        raise InputError("the file is empty.")
    if header is None:
        header = not expected.numbers or is_header(head, _names(expected))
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


def _tabulate(first: Row, body: Iterator[Row], has_header: bool, separator: str | None, margin: int) -> DataTable:
    """`margin` counts the empty columns of a sheet that stand before the rows' cells."""
    names = [composed(name.strip()) if has_header else str(at) for at, name in enumerate(first.cells, margin)]
    while names and not names[-1]:
        names.pop()
    packed, lines = [_PackedColumn() for _ in names], array.array("I")
    while batch := list(itertools.islice(body, _PackedColumn.BATCH)):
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
    columns: dict[str, _PackedColumn] = {}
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
    return DataTable(columns, lines, has_header, separator, index, first.line, repeats=repeats, positions=positions)


def _refuse_totals(table: DataTable) -> None:
    """Refuse a last row that is called a total, and holds the sum of some column."""
    last = (cells[-1] for cells in (*table.columns.values(), table.index) if cells)
    if len(table.lines) < 2 or not any(cell.strip(" :").casefold() in _TOTALS for cell in last):
        return
    for cells in table.columns.values():
        mark = decimal_mark(cells) or "."
        *parts, whole = (cell_number(cell, mark) for cell in cells)
        if whole and math.isclose(whole, sum(part for part in parts if part and not math.isnan(part)), rel_tol=1e-3):
            raise InputError(f"line {table.lines[-1]} is a row of totals. Delete it.")
