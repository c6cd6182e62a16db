"""Read the sheets of an xlsx file as rows of text."""

import contextlib
import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from cfcore import InputError
from cfcore.toolkit import composed, describe_error, open_bytes, suggest
from cfcore_tables.headers import Row

MAX_EXPANDED_BYTES = 2**29
#: Empty cells count: a few bytes can place a value in the last row and column.
MAX_CELLS = 2 * 10**7
#: How a workbook stores a control character. openpyxl's `unescape` would also change a name such as "a_x2024_b".
_ESCAPE = re.compile(r"_x(?!0000)(00[01][0-9A-Fa-f]|005[Ff])_")


def read_sheets(path: Path, only: str | None) -> dict[str, list[Row]]:
    """Return the filled rows of one sheet, or of every visible one that has any. A sheet's rows are equally wide."""
    with open_bytes(path) as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # About styles and extensions, which hold no data.
        try:
            _refuse_expansion(file)
            with _opened(file, computed=True) as book:
                sheets = {composed(sheet.title): sheet for sheet in book.worksheets}
                only = only and composed(only)
                if only is not None and only not in sheets:
                    raise InputError(f"sheet: there is no sheet {only!r}. {suggest(only, sheets)}")
                names = [only] if only else [name for name in sheets if sheets[name].sheet_state == "visible"]
                return {name: rows for name in names if (rows := _rows(sheets[name], file))}
        except InputError:
            raise
        except Exception as error:  # openpyxl, zipfile, zlib and the XML parser each have errors of their own.
            raise InputError(f"cannot be read as an xlsx file: {describe_error(error)}") from error


def _refuse_expansion(file: IO[bytes]) -> None:
    with zipfile.ZipFile(file) as archive:  # zipfile never yields more of a member than its stated size.
        if sum(member.file_size for member in archive.infolist()) > MAX_EXPANDED_BYTES:
            raise InputError(f"the workbook expands past the limit of {MAX_EXPANDED_BYTES:,} bytes. Save it as CSV.")


def _opened(file: IO[bytes], *, computed: bool) -> contextlib.closing[Any]:
    import openpyxl

    return contextlib.closing(openpyxl.load_workbook(file, read_only=True, data_only=computed, keep_links=False))


def _cells(sheet: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    sheet.reset_dimensions()  # Some programs state a wrong size, and openpyxl would stop there.
    width = 1
    for line, cells in enumerate(sheet.iter_rows(), 1):
        width = max(width, len(cells))
        if line * width > MAX_CELLS:
            raise InputError(
                f"line {line}: the sheet spans more than the limit of {MAX_CELLS:,} cells. Save it as CSV."
            )
        yield line, cells


def _rows(sheet: Any, file: IO[bytes]) -> list[Row]:
    rows, valueless = [], set()
    for line, cells in _cells(sheet):
        # Such a cell is in the file for its style, or for a formula that no program has computed.
        empty = (cell for cell in cells if cell.value is None and cell.data_type == "n")
        valueless |= {cell.coordinate for cell in empty if hasattr(cell, "coordinate")}
        if any(texts := [_text(cell) for cell in cells]) and any(map(str.strip, texts)):
            rows.append(Row(line, texts))
    if valueless:
        _refuse_formulas(file, sheet.title, valueless)
    span = range(max((at + 1 for row in rows for at, text in enumerate(row.cells) if text), default=0))
    return [Row(line, [cells[at] if at < len(cells) else "" for at in span]) for line, cells in rows]


def _refuse_formulas(file: IO[bytes], title: str, coordinates: set[str]) -> None:
    with _opened(file, computed=False) as book:
        for line, cells in _cells(book[title]):
            for cell in cells:
                if cell.data_type == "f" and cell.coordinate in coordinates:
                    raise InputError(
                        f"line {line}: the formula in {cell.coordinate} has no stored value. "
                        "Open the file in a spreadsheet program, and save it."
                    )


def _text(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case datetime.datetime() | datetime.date() | datetime.time() as moment:
            return moment.isoformat()
        case int(number) if set(cell.number_format) == {"0"}:  # Shown as 007.
            return str(number).zfill(len(cell.number_format))
        case str(text):
            return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
        case value:
            return str(value)
