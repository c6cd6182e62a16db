"""Read a table with a row per case, and a column of lists for each channel."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from cfcore import DataTable, Floats, InputError
from cfcore.toolkit import some_of
from cfcore_series.inputs.arrays import is_time_first, to_floats
from cfcore_series.inputs.frames import doubtful_channels, list_columns
from cfcore_series.readers.cells import as_text, parse_labels, read_times, untyped
from cfcore_series.readers.roles import assign, find_column, left_out, row_ids, unclaimed
from cfcore_series.readers.series_file import Options, SeriesFile, stack_cases
from cfcore_series.readers.wide import refuse_repeated_ids


def listed_channels(table: DataTable, options: Options) -> list[str]:
    """Return the columns of lists that hold the values. A wide or a long table has none."""
    if not (lists := list_columns(table)):
        return []
    if options.value:
        named = [str(find_column(table, "value", column)) for column in options.value]
        return named if set(named) & set(lists) else []
    free = unclaimed(table, options, [assign(table, options, "time")["time"]])
    if find_column(table.without([*lists, *table.columns.keys() - set(free)]), "value", None):
        return []
    channels = [name for name in free if name in lists]
    for name in doubtful_channels(channels):
        raise InputError(f"{name!r} could hold labels or values. Name the channels with 'value': {some_of(channels)}.")
    return channels


def read_lists(table: DataTable, channels: Sequence[str], options: Options) -> SeriesFile:
    """A column of lists of lists holds several channels. A column of lists of times puts the steps in order."""
    roles = assign(table, dataclasses.replace(options, value=tuple(channels)), "label", "case", "time", "channel")
    if roles["channel"]:
        raise InputError(
            f"the column {roles['channel']!r} suggests a row per channel, but each row of lists is a whole series. "
            "Give each channel a column, or set 'channel' to false."
        )
    for role in (role for role in ("label", "case") if roles[role] in list_columns(table)):
        raise InputError(f"{roles[role]!r} has lists, not one {role} for each series. Set {role!r} to false.")
    rest = untyped(table.without(list_columns(table)))
    if roles["case"]:
        refuse_repeated_ids(rest, roles["case"])
    time = roles["time"] if roles["time"] and any(isinstance(c, list) for c in table.columns[roles["time"]]) else None
    columns = [_channels(table, name, options) for name in channels]
    cases = {}
    for row, line in enumerate(table.lines):
        case = [channel for column in columns for channel in column[row]]
        cases[line] = _in_time_order(case, table.columns[time][row] or [], time, line) if time else case
    names: dict[str, Sequence[object]] = {"channels": list(channels)} if len(channels) > 1 else {}
    if ids := row_ids(rest, Options(case=roles["case"] or options.case, label=roles["label"])):
        names["cases"] = ids
    y = None if roles["label"] is None else parse_labels(rest.columns[roles["label"]])
    notes = [] if options.value else left_out(table, options, [roles["label"], roles["case"], time, *channels])
    return SeriesFile(stack_cases(cases), y, names, notes=notes)


def _channels(table: DataTable, name: str, options: Options) -> list[Floats]:
    """Return a ``(C, T)`` array for each row. A missing cell has no steps."""
    arrays = {}
    for line, cell in zip(table.lines, table.columns[name], strict=True):
        if cell is not None and cell != []:
            array = to_floats(cell, f"line {line}: {name!r}")
            if array is None or array.ndim not in (1, 2):
                raise InputError(f"line {line}: {name!r} must be a list of numbers, or of equally long such lists.")
            arrays[line] = array
    if len({array.ndim for array in arrays.values()}) != 1:
        raise InputError(f"{name!r} must hold lists of numbers in every row, or lists of lists in every row.")
    swapped = is_time_first(list(arrays.values()), options.layout, repr(name))
    arrays = {line: np.atleast_2d(array.T if swapped else array) for line, array in arrays.items()}
    missing = np.empty((len(next(iter(arrays.values()))), 0))
    return [arrays.get(line, missing) for line in table.lines]


def _in_time_order(case: list[Floats], times: Sequence[Any], name: str, line: int) -> list[Floats]:
    if {len(channel) for channel in case} - {0, len(times)}:
        raise InputError(f"line {line}: {name!r} must have a time for each value. Or else set 'time' to false.")
    if not times:
        return case
    read = read_times(DataTable({name: as_text(times)}, [line] * len(times)), name, None)
    if len(np.unique(read)) < len(read):
        raise InputError(f"line {line}: {name!r} has a time twice.")
    return [channel[read.argsort()] if len(channel) else channel for channel in case]
