"""Read arrays that hold one series, or a set of them, for each query."""

import dataclasses
from typing import Any

import numpy as np

from cfcore import Floats, InputError
from cfcore_series.inputs.arrays import LAYOUT_HINT, canonical, checked_lengths, entries_at, items_of, to_floats
from cfcore_series.inputs.containers import Unpacked, unpack
from cfcore_series.inputs.queries import Queries
from cfcore_series.series import PANELS, TIMED, Form, SeriesSet, reordered


def read_sets(data: Any, name: str, queries: Queries, form: Form | None = None) -> Floats:
    """Return ``(M, K, C, T)`` values aligned with the queries: all NaN for an entry that was None or all NaN.

    Arrays have the axes of `form`, or else of the queries.
    """
    return _read(*aligned_sets(queries, data, name), name, queries.X, form or queries.form, same_size=True)


def _read(data: Any, order: tuple[int, ...] | None, name: str, X: SeriesSet, form: Form, same_size: bool) -> Floats:
    """Without `same_size`, sets may differ in size, and smaller ones are filled with failed attempts."""
    if data is None:
        raise InputError(f"{name} is None. For a failed attempt, put None in its row.")
    array = to_floats(data, name)
    if array is not None and array.ndim == 2 and form.container in PANELS and X.channels == 1:
        form = dataclasses.replace(form, has_channel_axis=False)  # A panel can't leave its channel axis out.
    # Nested lists of nothing but None have no shape worth checking.
    shapeless = array is not None and isinstance(data, list | tuple) and np.isnan(array).all()
    if array is None or shapeless or (form.listed and array.ndim > 1):
        values = _from_items(items_of(data), name, X, form, same_size)
    else:
        values = _from_array(array, name, X, form)
    values = reordered(values, order)
    lengths = checked_lengths(values, name)
    for row, member in np.argwhere((lengths > 0) & (lengths != X.lengths[:, np.newaxis]))[:1]:
        raise _length_error(name, row, lengths[row, member], X)
    return values


def read_matching_sets(inputs: Any, outputs: Any, queries: Queries) -> tuple[Floats, Floats]:
    """Read ``perturbed_inputs`` and ``cf_sets``, which must match entry for entry."""
    X, form = queries.X, queries.form
    inputs, order = aligned_sets(queries, inputs, "perturbed_inputs")
    asked = _read(inputs, order, "perturbed_inputs", X, form, same_size=False)
    outputs, order = aligned_sets(queries, outputs, "cf_sets")
    answered = _read(outputs, order, "cf_sets", X, form, same_size=False)
    for row, items in enumerate(zip(items_of(inputs), items_of(outputs), strict=True)):
        due, count = (len(_members(item, "cf_sets", row, 1 + form.has_channel_axis)) for item in items)
        if count not in (0, due):
            raise InputError(
                f"perturbed_inputs row {row} holds {due} series but cf_sets row {row} holds {count}. "
                "Put None in the place of each failed attempt."
            )
    matched = np.full(asked.shape, np.nan)
    matched[:, : answered.shape[1]] = answered
    for row, entry in np.argwhere(np.isnan(asked[:, :, 0, 0]) & ~np.isnan(matched[:, :, 0, 0])):
        raise InputError(f"cf_sets row {row} has an entry {entry}, but perturbed_inputs has none there.")
    return asked, matched


def aligned_sets(queries: Queries, data: Any, name: str) -> tuple[Any, tuple[int, ...] | None]:
    """Return an input of series for each query, with the rows and axes of X, and where it has each step."""
    given = _unpack(queries, data, name)
    items, labels = given.data, given.rows
    if labels and isinstance(data, list | tuple):
        labels = queries.rows.completed(labels)
    if given.is_panel:
        items = _oriented(queries, given, name)
        if labels and len(labels) != len(queries.X) and isinstance(labels[0], tuple):  # A level numbers each set.
            sets: dict[Any, list[Any]] = {}
            for label, item in zip(labels, items, strict=True):
                sets.setdefault(label[:-1] if label[2:] else label[0], []).append(item)
            items, labels = list(sets.values()), list(sets)
    elif isinstance(items, list | tuple):
        items = [_set(queries, item, f"{name} row {row}") for row, item in enumerate(items)]
    if (order := queries.rows.order(name, labels, given.mixed)) is not None:
        items = entries_at(items, order)
    return items, queries.columns.order(name, given)


def _unpack(queries: Queries, data: Any, name: str) -> Unpacked:
    # Beside queries without a channel axis, a frame with their steps for columns is a set of series.
    is_list = isinstance(data, list | tuple) or (hasattr(data, "iloc") and data.ndim == 1)
    first = next((each for each in data if each is not None), None) if is_list else None
    frames_are_series = queries.form.has_channel_axis or getattr(first, "shape", ())[1:] == (1,)
    by_time = queries.form.container in TIMED
    return unpack(data, name, queries.given_layout, frames_are_series=frames_are_series, by_time=by_time)


def _set(queries: Queries, item: Any, place: str) -> Any:
    """Return one query's set, which may be a panel or a frame of its own."""
    given = _unpack(queries, item, place)
    if queries.columns.order(place, given) != queries.columns.of_X:
        raise InputError(f"{place} has the columns of X in another order. Put both in one order.")
    return _oriented(queries, given, place) if given.is_panel else given.data


def _oriented(queries: Queries, panel: Unpacked, name: str) -> list[Any]:
    series = [None if one is None else to_floats(one, name) for one in panel.data]
    for row, one in enumerate(series):
        if one is None and panel.data[row] is not None:
            raise InputError(f"{name} row {row} has channels of unequal length.")
        if one is not None and len(one) != queries.X.channels:
            raise InputError(f"{name} row {row} has {len(one)} channels but X has {queries.X.channels}.")
    return [None if one is None else queries.form.orient(one) for one in series]


def _from_array(array: Floats, name: str, X: SeriesSet, form: Form) -> Floats:
    shape = form.orient(X.values).shape
    sets = array[:, np.newaxis] if array.ndim == len(shape) else array
    if sets.shape[:1] + sets.shape[2:] == shape and sets.size:
        return np.ascontiguousarray(canonical(sets, form))
    message = f"{name} has the shape {array.shape} but X has {shape}."
    if array.ndim and len(array) != len(X):
        message += f" That is {len(array)} rows for {len(X)} queries."
    elif form.has_channel_axis and sets.ndim == 4 and (found := canonical(sets, form).shape[2]) != X.channels:
        message += f" {name} has {found} channels but X has {X.channels}. {LAYOUT_HINT}"
    raise InputError(f"{message} It must have X's shape, or one more axis at position 1 for several a query.")


def _from_items(items: list[Any], name: str, X: SeriesSet, form: Form, same_size: bool) -> Floats:
    if len(items) != len(X):
        raise InputError(f"{name} has {len(items)} rows but X has {len(X)}.")
    ndim = 1 + form.has_channel_axis
    sets = {row: members for row, item in enumerate(items) if (members := _members(item, name, row, ndim))}
    sizes = {len(members): row for row, members in sets.items()}
    if same_size and len(sizes) > 1:
        (few, row), *_, (many, other) = sorted(sizes.items())
        raise InputError(
            f"{name} row {row} holds {few} series but row {other} holds {many}. "
            "Put None in the place of each failed attempt."
        )
    values = np.full((len(X), max(sizes, default=1), *X.values.shape[1:]), np.nan)
    for row, members in sets.items():
        for slot, member in enumerate(members):
            if member is None:
                continue
            series = canonical(member, form)
            if len(series) != X.channels:
                raise InputError(f"{name} row {row} has {len(series)} channels but X has {X.channels}. {LAYOUT_HINT}")
            width = values.shape[-1]
            if not np.isnan(series[:, width:]).all():
                raise _length_error(name, row, series.shape[1], X)
            values[row, slot, :, : series.shape[1]] = series[:, :width]
    return values


def _members(item: Any, name: str, row: int, ndim: int) -> list[Floats | None]:
    """Return a query's series, with None for each failed attempt; no entries if the whole query failed."""
    place = f"{name} row {row}"
    array = to_floats(item, place)
    if array is not None and array.ndim <= ndim and np.isnan(array).all():
        return []
    is_set = array is None or array.ndim > ndim
    members = [to_floats(member, place) for member in items_of(item)] if is_set else [array]
    for member in members:
        if member is None or not (member.ndim == ndim or np.isnan(member).all()):
            found = "parts of unequal length" if member is None else f"an array of shape {member.shape}"
            raise InputError(f"{place} holds {found}, where a series with {ndim} axes, like X's, is due.")
    return [None if member is None or np.isnan(member).all() else member for member in members]


def _length_error(name: str, row: int, length: int, X: SeriesSet) -> InputError:
    return InputError(
        f"{name} row {row} has {length} steps but X row {row} has {X.lengths[row]}, not counting trailing NaN. "
        "The two must be equally long."
    )
