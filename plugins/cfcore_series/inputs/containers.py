"""Take series out of containers that label them: data frames, sktime's panels, and files."""

import dataclasses
import itertools
import re
from collections.abc import Sequence
from types import NoneType
from typing import Any

import numpy as np

from cfcore import DataTable, InputError
from cfcore.toolkit import column_key, counted, frame_table, index_of, located, plain_column, to_python
from cfcore_series.inputs.frames import USUAL, class_columns, doubtful_steps, list_columns
from cfcore_series.series import PANELS, Container, Layout, Named, looks_time_first

_TIME_NAME = re.compile(
    r"t|(time|date)(time|stamp|point|step|[_ ].*)?s?|(step|frame|second|minute|hour|day|week|month|year)s?",
    re.IGNORECASE,
)
#: A frame with dates for rows and this many numbered columns is a series for each date, such as a day's hours.
_MANY_STEPS = 12


@dataclasses.dataclass(frozen=True)
class Unpacked:
    #: What numpy can read. From a panel, a ``(C, T)`` array for each instance, or None.
    data: Any
    container: Container = "array"
    #: The labels of the series, if they have any.
    rows: list[Any] | None = None
    #: The labels of a panel's channels, or else of the steps.
    columns: Any = None
    #: The names of a MultiIndex panel's instance and time levels.
    levels: tuple[Any, Any] = ("instances", "timepoints")
    #: Whether a panel's instances are interleaved in no evident order.
    mixed: bool = False
    #: Whether a model gets a list of the series even if they are equally long.
    listed: bool = False
    #: The columns of a wide frame that seem to be no steps, but labels, ids or times.
    doubtful: Sequence[str] = ()
    #: Whether it was a polars frame.
    polars: bool = False

    @property
    def is_panel(self) -> bool:
        return self.container in PANELS


def unpack(
    data: Any, name: str, layout: Layout | None, *, frames_are_series: bool = True, by_time: bool = False
) -> Unpacked:
    """Without `frames_are_series`, a list of DataFrames is no panel: each of them holds a series in every row.

    With `by_time`, a list of Series is put in time order even if they could be the rows of a frame.
    """
    if isinstance(data, Unpacked):
        return data
    if isinstance(data, Named):
        return Unpacked(data.values, "named", columns=data.steps)
    if hasattr(data, "iloc") and data.size:
        frame = data if data.ndim == 2 else data.to_frame()
        if any(map(np.ndim, _object_cells(frame))):
            if data.ndim == 2:
                return _nested(frame, name)
            inner = unpack(list(data), name, layout, frames_are_series=frames_are_series, by_time=by_time)
            return dataclasses.replace(inner, rows=index_of(data), listed=True)
        if frame.index.nlevels > 1:
            return _multi_indexed(frame, name, layout)
        if data.ndim == 1:
            return Unpacked(data, rows=index_of(data))
        doubtful = doubtful_steps(data.columns, lambda at: data.iloc[:, at].tolist())
        return Unpacked(data, "frame", index_of(data), data.columns, doubtful=doubtful)
    with located(name):
        table, data = None if hasattr(data, "iloc") else frame_table(data), plain_column(data)
    if table is not None:
        return dataclasses.replace(_tabled(table, name), polars=type(data).__module__.startswith("polars."))
    if hasattr(data, "columns") and hasattr(data, "shape"):
        return Unpacked(np.asarray(data), "named", columns=list(data.columns))
    if (hasattr(data, "to_list") or hasattr(data, "to_pylist")) and not hasattr(data, "iloc"):  # Of polars or pyarrow.
        data = to_python(data)
    items = [each for each in data if each is not None] if isinstance(data, list | tuple) else []
    if items and frames_are_series and all(hasattr(each, "schema") and hasattr(each, "shape") for each in items):
        _require_clear_axes(items, name, layout)
    if items and frames_are_series and all(map(_is_flat_frame, items)):
        return _listed(data, items[0], name, layout)
    return _entries(data, name, by_time) if items else Unpacked(data)


def require_series_in_rows(data: Any, name: str) -> None:
    """Refuse a wide frame whose index says that its rows are the steps of one series."""
    if _is_time(data.index) and not has_many_steps(data.columns):
        raise InputError(
            f"The index of {name} holds times, so it could be one series of {len(data)} steps. If it is, pass "
            f"[{name}]. If each row is a series, pass {name}.reset_index(drop=True)."
        )


def has_many_steps(columns: Sequence[Any]) -> bool:
    """Say whether columns are surely steps, even if the rows are dates."""
    return len(columns) >= _MANY_STEPS and is_numbered(columns)


def is_numbered(columns: Sequence[Any]) -> bool:
    """Say whether the numbers in column names rise, as in t1, t2, t10."""
    numbers = [[float(number) for number in re.findall(r"\d+(?:\.\d+)?", str(column))] for column in columns]
    return all(numbers) and all(first < second for first, second in itertools.pairwise(numbers))


def _tabled(table: DataTable, name: str) -> Unpacked:
    """Read a frame that has no index. Its columns are the steps, or else each column of lists is a channel."""
    names, columns = list(table.columns), list(table.columns.values())
    if not (channels := list_columns(table)):
        for column, cells in table.columns.items():
            if not {*map(type, cells)} <= {int, float, bool, NoneType}:
                raise InputError(f"The column {column!r} of {name} must hold numbers. Drop it, or use load_series.")
        doubtful = [*class_columns(table), *doubtful_steps(names, columns.__getitem__)]
        return Unpacked(np.array(columns, dtype=np.float64).T, "named", columns=names, doubtful=doubtful)
    for column in table.without([*channels, *class_columns(table)]).columns:
        if column_key(column) not in (*USUAL["label"], *USUAL["case"]):
            raise InputError(f"{name} has columns of series, but {column!r} holds none. Drop it, or use load_series.")
    for column in (column for column in channels if column_key(column) in USUAL["time"]):
        raise InputError(f"The column {column!r} of {name} seems to hold times. Drop it, or use load_series.")
    ids = [cells for column, cells in table.without(channels).columns.items() if column_key(column) in USUAL["case"]]
    index = None if not ids else list(ids[0] if len(ids) == 1 else zip(*ids, strict=True))
    if len(channels) == 1:
        return Unpacked(table.columns[channels[0]], rows=index)
    rows = zip(*(table.columns[column] for column in channels), strict=True)
    return Unpacked([list(row) if any(row) else None for row in rows], "lists", index, channels)


def _require_clear_axes(frames: Sequence[Any], name: str, layout: Layout | None) -> None:
    """A list of polars frames or Arrow tables is read as an array, which has no names to say what its axes are."""
    if len({tuple(getattr(frame, "column_names", None) or frame.columns) for frame in frames}) > 1:
        raise InputError(f"The frames of {name} must all have the same columns, in the same order.")
    if layout is None and frames[0].shape[1] > 1:
        raise InputError(
            f'{name} is a list of frames. Pass layout="time_first" if their rows are steps, or '
            'layout="channels_first" if they are channels.'
        )


def _object_cells(frame: Any) -> list[Any]:
    """Return the first value of each column that isn't of a numeric type."""
    columns = (frame.iloc[:, at].dropna() for at, dtype in enumerate(frame.dtypes) if dtype.kind == "O")
    return [column.iloc[0] for column in columns if len(column)]


def _is_flat_frame(data: Any) -> bool:
    is_frame = hasattr(data, "iloc") and data.ndim == 2 and data.index.nlevels == 1
    return is_frame and not any(map(np.ndim, _object_cells(data)))


def _is_dated(index: Any) -> bool:
    return index.dtype.kind in "mM" or str(index.dtype).startswith("period")


def _is_time(index: Any) -> bool:
    return _is_dated(index) or bool(_TIME_NAME.fullmatch(str(index.name)))


def _has_order(index: Any) -> bool:
    """Text has no order in time: "t10" sorts before "t2"."""
    return _is_dated(index) or index.inferred_type in ("integer", "floating", "date", "time", "datetime")


def _in_time_order(data: Any, place: str) -> Any:
    """Sort a Series or a frame by an index of numbers or times."""
    if data.index.has_duplicates:
        raise InputError(f"{place} has the time {data.index[data.index.duplicated()][0]!r} twice.")
    return data.sort_index() if _has_order(data.index) else data


def _nested(frame: Any, name: str) -> Unpacked:
    """Read sktime's nested_univ: a row for each instance, a column for each channel, and a Series in each cell."""
    series: list[Any] = []
    for label, cells in zip(frame.index, frame.to_numpy(), strict=True):
        place = f"{name} instance {label!r}"
        single = [column for column, cell in zip(frame.columns, cells, strict=True) if not np.ndim(cell)]
        if 0 < len(single) < len(cells):
            raise InputError(f"{place} has one value in the column {single[0]!r}, where a series is due.")
        series.append(None if single else _sorted_within(list(cells), place))
    return Unpacked(series, "nested", index_of(frame), frame.columns)


def _multi_indexed(frame: Any, name: str, layout: Layout | None) -> Unpacked:
    """Read sktime's pd-multiindex or pd_multiindex_hier: the last level is time, and the others name the instance."""
    index = frame.index
    times, wide = index.get_level_values(-1), f"If each row is a series, pass {name}.reset_index(drop=True)."
    if not _has_order(times) or (_is_time(index.get_level_values(0)) and not _is_time(times)):
        raise InputError(
            f"{name} has a MultiIndex, whose last level must be time: numbers or dates. If another level is, call "
            f".swaplevel(); if the last is, name it 'time'. {wide}"
        )
    if index.has_duplicates:
        raise InputError(f"{name} has the instance and time {index[index.duplicated()][0]!r} twice. {wide}")
    if any((codes < 0).any() for codes in index.codes):
        raise InputError(f"The index of {name} lacks an instance or a time in some rows.")
    (instance, labels), (step, _) = index.droplevel(-1).factorize(), times.factorize(sort=True)
    order, lengths = np.lexsort((step, instance)), np.bincount(instance)
    # The order of appearance is evident if the instances' second rows come in it too, and their third, and so on.
    turn = frame.groupby(instance).cumcount().to_numpy()
    mixed = not np.array_equal(np.argsort(turn, kind="stable"), np.lexsort((instance, turn)))
    doubtful = lengths.max() == 1 or (not _is_time(times) and looks_time_first(frame.shape[1], lengths.max()))
    if doubtful and frame.shape[1] > 1 and layout != "time_first":
        raise InputError(
            f"As a panel, {name} has {frame.shape[1]} channels and only {counted(int(lengths.max()), 'step')}. "
            f'If its rows are steps, pass layout="time_first". {wide}'
        )
    series = [part.T for part in np.split(frame.to_numpy()[order], np.cumsum(lengths)[:-1])]
    levels = index.names[-2], times.name if _TIME_NAME.fullmatch(str(times.name)) else "timepoints"
    return Unpacked(
        series, "multiindex", labels.tolist(), frame.columns, levels, mixed and list(labels) != [*range(len(labels))]
    )


def _entries(data: Sequence[Any], name: str, by_time: bool) -> Unpacked:
    """Read a list that may hold pandas objects. Series with one index name their steps, as a frame's columns do."""
    names = [_label(entry) for entry in data]
    named = [each for each in names if each is not None]
    rows = names if 1 < len(named) == len(set(named)) else None
    if not (indexes := [each.index for each in _pandas_within(data) if each.ndim == 1]):
        return Unpacked(data, rows=rows)
    first, equal = indexes[0], all(map(indexes[0].equals, indexes))
    alike = equal or all(set(index) == set(first) for index in indexes)
    if _has_order(first) and (by_time or _is_dated(first) or not equal):
        return Unpacked(_sorted_within(data, name), "timed", rows, first.sort_values() if alike else None)
    if alike and not equal:
        raise InputError(f"The Series of {name} have the same steps in several orders. Put them in one order.")
    return Unpacked(data, "named", rows, first) if equal else Unpacked(data, rows=rows)


def _holds_series(data: Any) -> bool:
    return isinstance(data, list | tuple) and not all(map(np.isscalar, data[:2]))


def _pandas_within(data: Any) -> list[Any]:
    if _holds_series(data):
        return [found for entry in data for found in _pandas_within(entry)]
    return [data] if hasattr(data, "iloc") else []


def _sorted_within(data: Any, place: str) -> Any:
    if _holds_series(data):
        return [_sorted_within(entry, place) for entry in data]
    return _in_time_order(data, place).to_numpy() if hasattr(data, "iloc") and data.ndim == 1 else data


def _label(entry: Any) -> Any:
    """Return the one label that the rows of a list's entry have. A Series is a row, and its name is its label."""
    labels = {label for each in _pandas_within(entry) for label in (each.index if each.ndim == 2 else [each.name])}
    return labels.pop() if len(labels) == 1 else None


def _listed(frames: Sequence[Any], first: Any, name: str, layout: Layout | None) -> Unpacked:
    """Read sktime's df-list: a frame for each instance, with a row for each step."""
    given = [frame for frame in frames if frame is not None]
    steps, channels = max(map(len, given)), max(frame.shape[1] for frame in given)
    if layout != "time_first" and not _is_time(first.index) and looks_time_first(channels, steps):
        if layout is not None:
            return Unpacked(frames)
        raise InputError(
            f'Each DataFrame of {name} has up to {steps} rows and {channels} columns. Pass layout="time_first" if '
            'the rows are steps, or layout="channels_first" if they are channels.'
        )
    series: list[Any] = []
    for row, frame in enumerate(frames):
        if frame is not None and not frame.columns.equals(first.columns):
            if not (frame.columns.is_unique and sorted(map(str, frame.columns)) == sorted(map(str, first.columns))):
                raise InputError(f"{name} row {row} has other columns than the first. Each column is a channel.")
            frame = frame[first.columns]
        series.append(None if frame is None else _in_time_order(frame, f"{name} row {row}").to_numpy().T)
    return Unpacked(series, "frames", columns=first.columns)
