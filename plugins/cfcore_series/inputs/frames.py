"""Tell which columns of a table hold series, and which say what a series is."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from numbers import Number
from typing import Any

from cfcore import DataTable
from cfcore.toolkit import cell_id, column_key

USUAL = {
    "label": ("label", "labels", "class", "target", "y", "class_label", "classlabel", "class_val"),
    "case": ("case", "id", "case_id", "series", "series_id", "sample_id", "instance", "instance_id", "unique_id"),
    "time": ("time", "timestamp", "t", "step", "timestep", "time_step", "timepoint", "date", "datetime", "ds"),
    "channel": ("channel", "channel_id", "dim", "dim_id", "dimension", "variable"),
    "value": ("value", "values"),
}


def doubtful_steps(columns: Iterable[Any], cells: Callable[[int], Iterable[Any]]) -> list[str]:
    """Return the columns of a wide frame that seem to hold labels, ids or times. `cells` gives those at a position.

    Such a column has a usual name, or holds whole numbers and is the odd one among numbered columns.
    """
    names = list(map(str, columns))
    usual = {*USUAL["label"], *USUAL["case"], *USUAL["time"]} - ({"y"} if {"x", "X"} & {*names} else set())
    plain = {at: name for at, name in enumerate(names) if not re.search(r"\d", name)}
    are_odd = 2 * len(plain) < len(names)
    return [name for at, name in plain.items() if column_key(name) in usual or (are_odd and _are_whole(cells(at)))]


def doubtful_channels(columns: Collection[Any]) -> list[str]:
    """Return the channels that seem to hold labels. "y" is an axis, and an only channel is often the "target"."""
    return [str(name) for name in columns if len(columns) > 1 and column_key(str(name)) in {*USUAL["label"]} - {"y"}]


def class_columns(table: DataTable) -> Sequence[str]:
    """Return the columns that the table's source declares to hold classes, as a Hugging Face Dataset can."""
    return getattr(table, "class_columns", ())


def list_columns(table: DataTable) -> list[str]:
    """Return the columns whose cells are lists of numbers, or lists of such lists."""
    return [name for name, cells in table.columns.items() if isinstance(_first(cells), list) and _holds_numbers(cells)]


def _first(cells: Iterable[Any]) -> Any:
    return next((cell for cell in cells if cell is not None), None)


def _holds_numbers(cells: Iterable[Any]) -> bool:
    return any(_holds_numbers(cell) if isinstance(cell, list) else isinstance(cell, Number) for cell in cells)


def _are_whole(cells: Iterable[Any]) -> bool:
    return all(isinstance(cell_id(cell), int) for cell in cells if cell is not None and str(cell) != "nan")
