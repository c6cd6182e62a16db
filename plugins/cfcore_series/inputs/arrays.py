"""Read series from arrays, lists and DataFrames."""

import numbers
import reprlib
import warnings
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from cfcore import CfcoreWarning, Floats, InputError
from cfcore.toolkit import as_array, counted, is_missing
from cfcore_series.inputs.containers import Unpacked, require_series_in_rows, unpack
from cfcore_series.inputs.names import Columns
from cfcore_series.series import Form, Indices, KnownChannelsFirst, Layout, SeriesSet, looks_time_first, reordered

#: Squares of larger values, summed along a series, could overflow.
LARGEST = 1e100

LAYOUT_HINT = 'If time comes before channels, pass layout="time_first".'


def to_floats(data: Any, name: str) -> Floats | None:
    """Return a float64 copy with NaN for None, or None if `data` holds sequences of differing shapes."""
    if isinstance(data, np.ma.MaskedArray):
        data = np.where(np.ma.getmaskarray(data), np.nan, data.data)
    try:
        array = as_array(data)
    except ValueError:
        return None
    if array.dtype.kind in "biuf":
        return array.astype(np.float64, order="C")
    if not array.dtype.hasobject:
        raise InputError(f"{name} must hold real numbers, but holds {reprlib.repr(array.ravel()[:1].tolist())}.")
    array = array.copy()
    for at, item in enumerate(array.flat):
        if isinstance(item, list | tuple) or (array.ndim and getattr(item, "ndim", 0)):
            return None
        if not isinstance(item, numbers.Real | Decimal | np.bool_):
            if not is_missing(item):
                raise InputError(f"{name} must hold real numbers, but holds {reprlib.repr(item)}.")
            array.flat[at] = np.nan
    return array.astype(np.float64, order="C")


def items_of(data: Any) -> list[Any]:
    """Return the entries along the first axis. Iterating over a DataFrame would give its column labels."""
    return list(data.to_numpy() if hasattr(data, "to_numpy") else data)


def entries_at(data: Any, rows: Sequence[int] | Indices) -> Any:
    """Return some entries along the first axis: of any library's array as numpy's, and else as a list."""
    if hasattr(data, "__array__"):
        return as_array(data)[rows]
    items = items_of(data)
    return [as_array(items[row]) if hasattr(items[row], "detach") else items[row] for row in rows]


def read_series(data: Any, name: str, layout: Layout | None = None) -> tuple[SeriesSet, Form]:
    """Validate a collection of series, and note the form that it came in."""
    return read_unpacked(unpack(data, name, layout), name, layout)


def read_unpacked(
    given: Unpacked, name: str, layout: Layout | None, order: tuple[int, ...] | None = None
) -> tuple[SeriesSet, Form]:
    """`order` says where each step is, if they are not in the order of time."""
    if given.data is None:
        raise InputError(f"{name} is None, but must hold series.")
    if given.container == "frame":
        require_series_in_rows(given.data, name)
    fixed = "channels_first" if given.is_panel or (given.container == "named" and not layout) else layout
    array = None if given.listed else to_floats(given.data, name)
    values, form = _from_items(items_of(given.data), name, fixed) if array is None else _from_array(array, name, fixed)
    form = replace(form, columns=given.columns, container=given.container, levels=given.levels, order=order)
    form = replace(form, polars=given.polars)
    if given.is_panel:  # The layout is that of the arrays beside it.
        form = replace(form, time_first=layout == "time_first")
    values = reordered(values, order)
    lengths = checked_lengths(values, name)
    if not lengths.all():
        raise InputError(f"{name} row {lengths.argmin()} is empty or all NaN.")
    return SeriesSet(values, lengths), form


def as_series(batch: Any, name: str, like: SeriesSet | None = None, like_name: str = "X_train") -> SeriesSet:
    """Validate the argument of a distance or a detector, whose layout is always ``(n, C, T)``."""
    given = unpack(batch, name, "channels_first")
    if like is not None and like.header:
        Columns(like.header, name=like_name).order(name, given)
    else:
        Columns(given, name=name)
    series, form = read_unpacked(given, name, "channels_first")
    if like is not None and series.channels != like.channels:
        raise InputError(f"{name} has {series.channels} channels, but must have {like.channels}, before the time axis.")
    (channels, steps), bare = series.values.shape[1:], form.container == "array" and not form.listed
    if bare and looks_time_first(channels, steps) and not isinstance(items_of(given.data)[0], KnownChannelsFirst):
        shape = f"{channels} channels of {counted(steps, 'step')}"
        warnings.warn(f"{name} was read as {shape}: here, channels come before time.", CfcoreWarning, stacklevel=2)
    return series if given.columns is None else replace(series, header=replace(given, data=None))


def canonical(array: Floats, form: Form) -> Floats:
    """Return a view of an array in the user's form that ends in the axes ``(C, T)``."""
    if not form.has_channel_axis:
        return array[..., np.newaxis, :]
    return array.swapaxes(-1, -2) if form.time_first else array


def _from_array(array: Floats, name: str, layout: Layout | None) -> tuple[Floats, Form]:
    if not array.size:
        raise InputError(f"{name} is empty: its shape is {array.shape}.")
    if array.ndim not in (2, 3):
        hint = f" For one series, pass [{name}]." if array.ndim == 1 else ""
        raise InputError(f"{name} must have the shape (M, T) or (M, C, T), but has {array.shape}.{hint}")
    form = Form(array.ndim == 3, is_time_first([array[0]], layout, name), listed=False)
    return np.ascontiguousarray(canonical(array, form)), form


def _from_items(items: Sequence[Any], name: str, layout: Layout | None) -> tuple[Floats, Form]:
    arrays: list[Floats] = []
    for row, item in enumerate(items):
        array = to_floats(item, f"{name} row {row}")
        if array is None:
            raise InputError(f"{name} row {row} has channels of unequal length.")
        if array.ndim not in (1, 2) or (arrays and array.ndim != arrays[0].ndim):
            due = f"like row 0, of shape {arrays[0].shape}" if arrays else "of shape (T,) or (C, T)"
            raise InputError(f"{name} row {row} has the shape {array.shape}, but must be a series {due}.")
        arrays.append(array)
    form = Form(arrays[0].ndim == 2, is_time_first(arrays, layout, name), listed=True)
    series = [canonical(array, form) for array in arrays]
    values = np.full((len(series), len(series[0]), max(one.shape[1] for one in series)), np.nan)
    for row, one in enumerate(series):
        if len(one) != len(series[0]):
            raise InputError(f"{name} row {row} has {len(one)} channels but row 0 has {len(series[0])}. {LAYOUT_HINT}")
        values[row, :, : one.shape[1]] = one
    return values, form


def is_time_first(series: Sequence[Floats], layout: Layout | None, name: str = "the array") -> bool:
    """Follow `layout`. Without it, channels come first, and shapes that say otherwise are refused."""
    if series[0].ndim == 1 or layout is not None:
        return layout == "time_first"
    first, last = max(map(len, series)), {one.shape[1] for one in series}
    if last == {1}:
        return first > 1
    if len(last) == 1 and looks_time_first(first, *last):
        raise InputError(
            f"{name} would be read as {first} channels of only {last.pop()} steps. {LAYOUT_HINT} "
            'If it does have that many channels, pass layout="channels_first".'
        )
    return False


def checked_lengths(values: Floats, name: str) -> Indices:
    """Return the length of each series in ``(M, ..., C, T)`` values, after checking what it holds."""
    missing = np.isnan(values)
    steps = np.arange(1, values.shape[-1] + 1)
    lengths: Indices = np.where(missing.all(axis=-2), 0, steps).max(axis=-1, initial=0)
    holes = missing & (steps <= lengths[..., np.newaxis, np.newaxis])
    faults = holes | (np.abs(values) > LARGEST)
    if faults.any():
        place = tuple(np.argwhere(faults)[0])
        row, *member, channel, step = place
        value = values[place]
        what = "NaN" if np.isnan(value) else "infinity" if np.isinf(value) else f"the value {value:g}"
        within = f", entry {member[0]}," if member and values.shape[1] > 1 else ""
        where = f"step {step}" + (f" of channel {channel}" if values.shape[-2] > 1 else "")
        rule = (
            "NaN may only pad the end of a series, in all its channels alike."
            if np.isnan(value)
            else f"Values must lie within {LARGEST:g} of zero."
        )
        raise InputError(f"{name} row {row}{within} has {what} at {where}. {rule}")
    return lengths
