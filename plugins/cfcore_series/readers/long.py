"""Read a table with a row per step. There may be millions, so no row gets a Python object of its own."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cfcore import DataTable, InputError
from cfcore.toolkit import cell_id, some_of
from cfcore_series.readers.cells import parse_labels, read_columns, read_times
from cfcore_series.readers.roles import assign, find_column, ignored, left_out, unclaimed
from cfcore_series.readers.series_file import Options, SeriesFile, all_missing

#: A number for each row.
_Codes: TypeAlias = NDArray[np.int32]


def is_long(table: DataTable, options: Options) -> bool:
    roles = assign(table, options, "time", "channel")
    free = table.without(ignored(table, options))
    return bool(options.value or any(roles.values()) or find_column(free, "value", None))


def read_long(table: DataTable, options: Options) -> SeriesFile:
    roles = assign(table, options, "case", "time", "channel", "label")
    values = _value_columns(table, options, roles)
    cases, case = _ids(table, roles["case"])
    channels, channel = _ids(table, roles["channel"])
    if not table.lines:
        raise InputError("the file holds no series.")
    if roles["time"]:
        step = _ranks(case, read_times(table, roles["time"], options.decimal))
    else:
        step = _ranks(case.astype(np.int64) * len(channels) + channel, np.arange(len(case), dtype=np.int32))
    _refuse_repeats(table, step, channel, case)
    X = all_missing(len(cases), len(channels) * len(values), int(step.max()) + 1)
    X.reshape(len(cases), len(channels), len(values), -1)[case, channel, :, step] = read_columns(
        table, values, options.decimal
    )
    names: dict[str, Sequence[object]] = {"channels": channels if roles["channel"] else values}
    if roles["case"]:
        names["cases"] = cases
    notes = [] if options.value else left_out(table, options, [*roles.values(), *values])
    if roles["time"] is None and options.time is None:
        notes.append("no column has a usual name for time, so steps keep the order of the rows.")
    return SeriesFile(X, _case_labels(table, roles["label"], case), names, notes=notes)


def _value_columns(table: DataTable, options: Options, roles: dict[str, str | None]) -> list[str]:
    if options.value:
        return [str(find_column(table, "value", column)) for column in options.value]
    free = table.without([*roles.values(), *ignored(table, options)])
    others = unclaimed(table, options, roles.values())
    value = find_column(free, "value", None)
    # Beside x, a column y is more likely a channel than a label.
    if value is None and len(others) == 1 and str(roles["label"]).casefold() != "y":
        return others
    if value is None:
        marker = roles["time"] or roles["channel"]
        raise InputError(
            f"the column {marker!r} suggests a row per step. Name the columns of values with 'value': "
            f"{some_of(others or list(table.columns))}. If each row is a series, drop {marker!r} with 'ignore'."
        )
    if len(others) > 1 and roles["time"] is None and options.time is None:
        raise InputError(
            f"no column has a usual name for time. Pick one with 'time', or set it to false: {some_of(others)}."
        )
    return [value]


def _numbered(cells: Sequence[str], read: Callable[[str], object]) -> tuple[list[Any], _Codes]:
    """Return a column's distinct values in order of appearance, and the number of each row's."""
    numbers: dict[object, int] = {}
    number = functools.lru_cache(2**14)(lambda cell: numbers.setdefault(read(cell), len(numbers)))
    codes = np.fromiter(map(number, cells), np.int32, len(cells))
    return list(numbers), codes


def _ids(table: DataTable, name: str | None) -> tuple[list[object], _Codes]:
    if name is None:
        return [0], np.broadcast_to(np.int32(0), len(table.lines))
    ids, codes = _numbered(table.columns[name], cell_id)
    if None in ids:
        line = table.lines[int(np.argmax(codes == ids.index(None)))]
        raise InputError(f"line {line}: {name!r} is empty. Fill it in on every row.")
    return ids, codes


def _ranks(group: NDArray[Any], times: NDArray[Any]) -> _Codes:
    """Return the place of each time among the distinct times of its group."""
    order = np.lexsort((times, group))
    times = times[order]
    places = np.zeros(len(order), np.int32)
    places[1:] = times[1:] != times[:-1]
    del times
    np.cumsum(places, out=places)
    group = group[order]
    starts = np.zeros_like(places)
    np.copyto(starts[1:], places[1:], where=group[1:] != group[:-1])
    places -= np.maximum.accumulate(starts, out=starts)
    starts[order] = places
    return starts


def _refuse_repeats(table: DataTable, *keys: _Codes) -> None:
    order = np.lexsort(keys)
    for at in np.flatnonzero(np.all([np.diff(key[order]) == 0 for key in keys], axis=0))[:1]:
        raise InputError(
            f"line {table.lines[order[at + 1]]} repeats the case, channel and time of line {table.lines[order[at]]}. "
            "If another column tells them apart, name it with 'case' or 'channel'."
        )


def _case_labels(table: DataTable, name: str | None, case: _Codes) -> NDArray[Any] | None:
    if name is None:
        return None
    spellings, spelling = _numbered(table.columns[name], str)
    labels = parse_labels(spellings)
    # Cases are numbered as they appear, so each begins where the highest number so far rises.
    first = np.searchsorted(np.maximum.accumulate(case), np.arange(case.max() + 1, dtype=np.int32))
    label = _numbered(labels.tolist(), lambda each: each)[1][spelling]
    for row in np.flatnonzero(label != label[first][case])[:1]:
        raise InputError(
            f"line {table.lines[row]}: {name!r} differs from line {table.lines[first[case[row]]]} of the same case. "
            "If it is not the label of a whole series, set 'label' to false or to another column."
        )
    return labels[spelling[first]]
