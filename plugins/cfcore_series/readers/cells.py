"""Read the numbers, times and labels of series files from text."""

import contextlib
import dataclasses
import datetime
import functools
import itertools
import json
import math
import re
import reprlib
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import pydantic
from numpy.typing import NDArray

from cfcore import DataTable, Floats, InputError
from cfcore.toolkit import (
    DecimalMark,
    as_labels,
    cell_id,
    cell_number,
    composed,
    decimal_mark,
    is_missing,
    is_word,
    missing_marks,
    to_python,
)

#: A cell like "1,234", which is one number or another, depending on the decimal mark.
_EITHER_MARK = re.compile(r"\s*[-+\u2212(]?[1-9][0-9]{0,2}[.,][0-9]{3}[-)]?\s*")
_JSON_NUMBERS = pydantic.TypeAdapter(list[float])
#: The cells of a column that are strings of their own at one time.
_BATCH = 2**12


def untyped(table: DataTable) -> DataTable:
    """Return a table whose cells are all text."""
    if not table.typed:
        return table
    return dataclasses.replace(table, columns={name: as_text(cells) for name, cells in table.columns.items()})


def as_text(cells: Iterable[object]) -> list[str]:
    """Write the cells of a typed table as a text file would have them. No digit of a number is lost."""
    return [repr(cell) if type(cell) is float and cell == cell else _text(cell) for cell in cells]


def _text(cell: object) -> str:
    if isinstance(cell := to_python(cell), bool | list | dict):
        return json.dumps(cell, default=str)
    return "" if is_missing(cell) else cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)


def read_listed(text: str) -> Floats:
    """Read values between commas, as ``.ts`` and ARFF files list them."""
    if text.strip():
        with contextlib.suppress(ValueError):  # Most lists are JSON's too, which is read several times faster.
            return np.array(_JSON_NUMBERS.validate_json(f"[{text.replace('?', 'NaN')}]", strict=True))
    cells = text.split(",")
    if (plain := _plain(cells)) is not None:
        return plain
    values = [cell_number(cell) for cell in cells]
    if None in values:
        raise InputError(f"{reprlib.repr(cells[values.index(None)].strip())} is not a number.")
    return np.array(values)


def read_columns(table: DataTable, names: Sequence[str], decimal: DecimalMark | None) -> Floats:
    """Return some columns as ``(rows, columns)`` numbers."""
    decimal = decimal or _decimal_mark(table, names)
    values = np.empty((len(table.lines), len(names)))
    for at, name in enumerate(names):
        cells = iter(table.columns[name])
        for start in range(0, len(values), _BATCH):
            batch = list(itertools.islice(cells, _BATCH))
            values[start : start + _BATCH, at] = _numbers(batch, table.lines[start : start + _BATCH], name, decimal)
    return values


def _plain(cells: Sequence[str]) -> Floats | None:
    """Return the numbers if all are spelt as Python would, which spares reading them one by one."""
    try:
        return None if "_" in "".join(cells) else np.array(cells, dtype=np.float64)
    except ValueError:
        return None


def _numbers(cells: Sequence[str], lines: Sequence[int], name: str, decimal: DecimalMark) -> Floats:
    # With the two marks swapped, a stray point is still no number.
    pointed = cells if decimal == "." else [cell.replace(".", "_").replace(",", ".") for cell in cells]
    if (plain := _plain(pointed)) is not None:
        return plain
    values = [cell_number(cell, decimal) for cell in cells]
    if None in values:
        row = values.index(None)
        remedy = (
            "If the column holds no values, name it with 'label', 'case' or 'ignore'."
            if is_word(cells[row])
            else f"The decimal mark was taken to be {decimal!r}: use one throughout, or set 'decimal'."
        )
        raise InputError(f"line {lines[row]}: {reprlib.repr(cells[row])} in {name!r} is not a number. {remedy}")
    return np.array(values, dtype=np.float64)


def _decimal_mark(table: DataTable, names: Sequence[str]) -> DecimalMark:
    columns = [table.columns[name] for name in names]
    marked = (cell for cell in itertools.chain(*columns) if "." in cell or "," in cell)
    mark = decimal_mark(marked)
    if mark == ".":
        return mark
    # A point groups thousands only where that is beyond doubt, and a semicolon suggests that it might.
    doubtful = "." if mark else ",." if table.separator == ";" else ","
    for cells in columns:
        for line, cell in zip(table.lines, cells, strict=True):
            if _EITHER_MARK.fullmatch(cell) and any(each in cell for each in doubtful):
                raise InputError(
                    f"line {line}: {cell.strip()} could have decimals or thousands. "
                    "Give the decimal mark with 'decimal': '.' or ','."
                )
    return mark or "."


_DAYS = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%b %d, %Y", "%Y-%m")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_ISO = "ISO 8601"
_FORMATS = (_ISO, *(day + clock for day in _DAYS for clock in _CLOCKS))
_REMEDY = "Write numbers or ISO 8601 dates; or, to keep the order of the rows, set 'time' to false."


def read_times(table: DataTable, name: str, decimal: DecimalMark | None) -> NDArray[Any]:
    cells = table.columns[name]
    with contextlib.suppress(ValueError, OverflowError):
        return np.fromiter(map(int, cells), np.int64, len(cells))  # Nanoseconds since 1970 are too many for a float.
    readings = _as_dates(cells) if is_word(cells[0]) else [read_columns(table, [name], decimal)[:, 0]]
    best = min(readings, key=lambda times: np.isnan(times).sum())
    for row in np.flatnonzero(np.isnan(best))[:1]:
        raise InputError(
            f"line {table.lines[row]}: {reprlib.repr(cells[row].strip())} is not read as a time. {_REMEDY}"
        )
    for other in readings:
        if other is not best and not np.isnan(other).any():
            for row in np.flatnonzero(other.argsort(kind="stable") != best.argsort(kind="stable"))[:1]:
                raise InputError(f"line {table.lines[row]}: the day or the month could come first. {_REMEDY}")
    return best


def _as_dates(cells: Sequence[str]) -> list[NDArray[np.float64]]:
    """Return the column in seconds, once for each format that fits its first cell."""
    fitting = [form for form in _FORMATS if not np.isnan(_seconds(form, cells[0]))] or [_ISO]
    # Cases mostly share their times, and strptime is slow.
    readers = [functools.lru_cache(2**14)(functools.partial(_seconds, form)) for form in fitting]
    return [np.fromiter(map(read, cells), np.float64, len(cells)) for read in readers]


def _seconds(form: str, cell: str) -> float:
    cell = cell.strip()
    try:
        if form == _ISO:
            moment = datetime.datetime.fromisoformat(f"1970-01-01T{cell}" if cell[2:3] == ":" else cell)
        else:
            moment = datetime.datetime.strptime(cell, form)
    except ValueError:
        return np.nan
    return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp()


_DECIMAL = re.compile(r"[-+]?(0|[1-9][0-9]*)([.,][0-9]+)?([eE][-+]?[0-9]+)?")


def parse_labels(cells: Sequence[str], declared: Collection[str] = ()) -> NDArray[Any]:
    """Return integers if all labels are whole, floats if all are numbers, and else text.

    A missing one is None. "NA" and the like are missing, unless the file has `declared` them as classes.
    """
    stripped = [composed(cell.strip()) for cell in cells]
    missing = {"", "?", *missing_marks(set(stripped) - {"?"}).difference(declared)}
    texts = [None if text in missing else text for text in stripped]
    distinct = set(filter(None, texts))
    meanings: dict[str, Any] = {text: cell_id(text) for text in distinct}
    if not all(isinstance(label, int) for label in meanings.values()):
        numbers = {text: float(text.replace(",", ".")) for text in distinct if _DECIMAL.fullmatch(text)}
        # The classes "1.1" and "1.10" are two, and "1e999" is no number.
        exact = len(set(filter(math.isfinite, numbers.values()))) == len(distinct)
        meanings = numbers if exact else {text: text for text in distinct}
    labels = [None if text is None else meanings[text] for text in texts]
    return as_labels(labels) if None in texts else np.array(labels)
