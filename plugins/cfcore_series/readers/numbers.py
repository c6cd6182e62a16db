"""Read the values of series from text."""

import contextlib
import itertools
import reprlib
from collections.abc import Sequence

import numpy as np
import pydantic

from cfcore import DataTable, Floats, InputError
from cfcore.toolkit import DecimalMark, cell_number, decimal_mark, fits_either_mark, is_word

_JSON_NUMBERS = pydantic.TypeAdapter(list[float])
#: The cells of a column that are strings of their own at one time.
_BATCH = 2**12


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
            if fits_either_mark(cell) and any(each in cell for each in doubtful):
                raise InputError(
                    f"line {line}: {cell.strip()} could have decimals or thousands. "
                    "Give the decimal mark with 'decimal': '.' or ','."
                )
    return mark or "."
