"""Read a column of times as numbers that sort alike."""

import contextlib
import datetime
import functools
import itertools
import reprlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore import DataTable, InputError
from cfcore.toolkit import DecimalMark, is_word
from cfcore_series.readers.numbers import read_columns

_DAYS = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%b %d, %Y", "%Y-%m")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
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
    parsers: list[Callable[[str], datetime.datetime]] = [
        lambda cell: datetime.datetime.fromisoformat(f"1970-01-01T{cell}" if cell[2:3] == ":" else cell),
        *(_parser(day + clock) for day, clock in itertools.product(_DAYS, _CLOCKS)),
    ]
    fitting = [parse for parse in parsers if not np.isnan(_seconds(parse, cells[0]))] or parsers[:1]
    # Cases mostly share their times, and strptime is slow.
    readers = [functools.lru_cache(2**14)(functools.partial(_seconds, parse)) for parse in fitting]
    return [np.fromiter(map(read, cells), np.float64, len(cells)) for read in readers]


def _parser(form: str) -> Callable[[str], datetime.datetime]:
    return lambda cell: datetime.datetime.strptime(cell, form)


def _seconds(parse: Callable[[str], datetime.datetime], cell: str) -> float:
    try:
        moment = parse(cell.strip())
    except ValueError:
        return np.nan
    return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp()
