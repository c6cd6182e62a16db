"""Validated series, in the one layout that inner code uses."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats, InputError
from cfcore.toolkit import composed
from cfcore_series.contracts import SeriesBatch

Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Layout: TypeAlias = Literal["channels_first", "time_first"]
#: What holds series: a bare array or list, `Named`, Series sorted by time, a wide DataFrame, a panel of sktime, or a
#: table with a column of lists for each channel.
Container: TypeAlias = Literal["array", "named", "timed", "frame", "multiindex", "nested", "frames", "lists"]
PANELS = ("multiindex", "nested", "frames", "lists")
TIMED = ("timed", *PANELS)

FLOAT32_EPS = 2.0**-23
#: The default tolerances, as shares of a channel's deviation and of a value.
_ATOL, _RTOL = 1e-8, 1e-5
#: What arithmetic in float64 can leave behind, as a share of a value.
_FLOAT64_NOISE = 1e-14


def changed_cells(x: Floats, counterfactual: Floats, atol: float | None = None, rtol: float | None = None) -> Mask:
    """Return the cells that differ by more than the `tolerance`. Both arrays end in ``(C, T)``, and broadcast.

    Padding never counts as changed: NaN compares false.
    """
    return beyond_tolerance(x, counterfactual, atol, rtol)[1]


def beyond_tolerance(x: Floats, counterfactual: Floats, atol: float | None, rtol: float | None) -> tuple[Mask, Mask]:
    """Return the cells beyond the tolerance, and those of them that differ by more than the last bit of a float32.

    The two differ only on a large offset, where the default tolerance is finer than float32.
    """
    gaps = np.abs(x - counterfactual)
    beyond = gaps > tolerance(x, atol, rtol)
    changed = beyond.copy()
    if rtol is None and (last_bit := beyond & (gaps <= FLOAT32_EPS * np.abs(x))).any():
        changed[last_bit] = ~fits_float32(np.broadcast_to(counterfactual, beyond.shape)[last_bit])
    return beyond, changed


def tolerance(x: Floats, atol: float | None = None, rtol: float | None = None) -> Floats:
    """Return atol + rtol |x|, the largest difference that is no edit. The defaults have no unit.

    The default `atol` is 1e-8 of the standard deviation of the cell's channel in its series. The default `rtol` is
    1e-5, with |x| capped at that channel's range, so that an offset hides no edit.
    """
    sizes = np.abs(x)
    absolute = _ATOL * _deviations(x) if atol is None else atol
    if rtol is not None:
        return np.asarray(absolute + rtol * sizes)
    ranges = np.fmax.reduce(x, axis=-1, keepdims=True) - np.fmin.reduce(x, axis=-1, keepdims=True)
    # In place, since fresh arrays take most of the time on large data.
    limits = np.minimum(sizes, ranges)
    limits *= _RTOL
    sizes *= np.where(ranges > 0, _FLOAT64_NOISE, FLOAT32_EPS)
    np.maximum(limits, sizes, out=limits)
    limits += absolute
    return np.asarray(limits)


def _deviations(x: Floats) -> Floats:
    """Return each channel's deviation in each series. Where it is all zero, the other series give it a scale."""
    known = ~np.isnan(x)
    counts = np.maximum(known.sum(axis=-1, keepdims=True), 1)
    filled = x if known.all() else np.where(known, x, 0)
    centred = filled - filled.sum(axis=-1, keepdims=True) / counts
    centred *= known
    deviations = np.sqrt(np.square(centred, out=centred).sum(axis=-1, keepdims=True) / counts)
    typical = deviations.mean(axis=tuple(range(x.ndim - 2)), keepdims=True) if x.size else 0
    return np.asarray(np.where(filled.any(axis=-1, keepdims=True), deviations, typical))


def fits_float32(values: Floats) -> Mask:
    with np.errstate(over="ignore"):
        return np.asarray(values.astype(np.float32) == values)


def looks_time_first(channels: int, steps: int) -> bool:
    """Say whether channels so outnumber steps that the axes are likely swapped.

    Of the UEA archive's data sets, DuckDuckGeese, PEMS-SF, FaceDetection and InsectWingbeat are truly so.
    """
    return channels >= max(8, 1.5 * steps)


class KnownChannelsFirst(np.ndarray[Any, Any]):
    """Series that look time-first, but are known not to be. The type survives slicing, arithmetic and pickling."""


@dataclass(frozen=True)
class SeriesSet:
    """``(n, C, T)`` float64 values: finite up to each series' length, and NaN after it."""

    values: Floats
    lengths: Indices
    #: The `Unpacked` argument of a distance or a detector without its data, if it has named columns.
    header: Any = None

    @classmethod
    def from_padded(cls, values: Floats) -> "SeriesSet":
        return cls(values, np.count_nonzero(~np.isnan(values[:, 0]), axis=1))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | Indices | Mask) -> "SeriesSet":
        return SeriesSet(self.values[rows], self.lengths[rows], self.header)

    @property
    def channels(self) -> int:
        return int(self.values.shape[1])

    @property
    def ragged(self) -> bool:
        return bool((self.lengths != self.lengths[:1]).any())

    def share(self, cells: Mask) -> Floats:
        """Return the share of each series' cells, without its padding, that an ``(n, C, T)`` mask holds."""
        return np.asarray(cells.sum(axis=(1, 2)) / (self.channels * self.lengths))

    def trimmed(self) -> list[Floats]:
        """Return a view of each series without its padding."""
        return [series[:, :length] for series, length in zip(self.values, self.lengths, strict=True)]

    def batch(self) -> SeriesBatch:
        """Return a copy in the form that distances and detectors are given."""
        kind = KnownChannelsFirst if len(self) and looks_time_first(self.channels, self.lengths.min()) else np.ndarray
        if self.ragged:
            return [series.view(kind).copy() for series in self.trimmed()]
        return self.values[:, :, : self.lengths.max(initial=0)].view(kind).copy()

    def flat(self, user: str, length: int | None = None) -> Floats:
        """Return a row of cells per series, for a `user` that needs them all to have one `length`."""
        length = int(self.lengths[0]) if length is None else length
        if other := self.lengths[self.lengths != length].tolist():
            raise InputError(f"{user} needs series of equal length, but got lengths {length} and {other[0]}.")
        return self.values[:, :, :length].reshape(len(self), -1)

    def digests(self) -> list[bytes]:
        """Return a key for each series' content."""
        # Adding zero turns -0.0 into 0.0.
        return [hashlib.blake2b((series + 0.0).tobytes(), digest_size=16).digest() for series in self.trimmed()]

    def unique(self) -> tuple["SeriesSet", Indices]:
        """Return the distinct series, in order of first appearance, and the row of each series among them."""
        numbers: dict[bytes, int] = {}
        rows = np.array([numbers.setdefault(digest, len(numbers)) for digest in self.digests()], dtype=np.intp)
        return self[np.unique(rows, return_index=True)[1]], rows

    def distinct(self) -> "SeriesSet":
        return self.unique()[0]


@dataclass(frozen=True, eq=False)
class Named:
    """Series whose axes a file's format fixed, with the names of their steps if it has any."""

    values: Floats | list[Floats]
    steps: Sequence[object] | None = None


@dataclass(frozen=True)
class Form:
    """How a user holds series, so that their model and metrics get them back the same way."""

    has_channel_axis: bool
    time_first: bool
    #: A list of arrays that differ in length.
    listed: bool
    #: The labels of a panel's channels, or else of the steps, as the user has them.
    columns: Any = None
    container: Container = "array"
    #: The names of a MultiIndex panel's instance and time levels.
    levels: tuple[Any, Any] = (None, None)
    #: Where the user has each step, if their columns are not in the order of time.
    order: tuple[int, ...] | None = None
    #: The columns that a model takes by name, in its order.
    features: tuple[str, ...] | None = None
    #: Whether the user's frame is of polars, so that such a model gets one too.
    polars: bool = False

    @property
    def layout(self) -> Layout | None:
        return None if not self.has_channel_axis else "time_first" if self.time_first else "channels_first"

    def in_time_order(self) -> "Form":
        return replace(self, columns=[self.columns[at] for at in self.order], order=None) if self.order else self

    def as_held(self, values: Floats) -> Floats:
        """Return ``(..., C, T)`` values with their steps in the user's order."""
        return reordered(values, self.order and np.argsort(self.order).tolist())

    def orient(self, values: Floats) -> Floats:
        """Return ``(..., C, T)`` values with the user's axes. It may be a view."""
        values = self.as_held(values)
        if not self.has_channel_axis:
            return values[..., 0, :]
        return values.swapaxes(-1, -2) if self.time_first else values

    def arrays(self, values: Floats) -> Floats | list[Floats]:
        """Return a copy of padded ``(n, C, T)`` values in this form, as arrays."""
        if self.listed:
            return [self.orient(series).copy() for series in SeriesSet.from_padded(values).trimmed()]
        return self.orient(values).copy()

    def for_model(self, values: Floats) -> Any:
        """Like `arrays`, but in the user's container: a model may pick columns by name."""
        if self.container == "lists":
            return self.arrays(values)
        if self.container in PANELS:
            return self._panel(SeriesSet.from_padded(values))
        columns = self.columns if self.columns is not None and len(self.columns) == values.shape[-1] else None
        if self.container == "named":
            return Named(self.arrays(values), columns)
        if self.container != "frame" or columns is None:
            return self.arrays(values)
        table, spelt = self.as_held(values)[:, 0].copy(), {composed(name): name for name in self.features or ()}
        # A model can be fitted on names without pandas, and then polars is what its user has.
        if self.polars or find_spec("pandas") is None:
            import polars

            place = {composed(str(name)): at for at, name in enumerate(columns)}
            return polars.DataFrame({name: table[:, place[key]] for key, name in spelt.items()})
        import pandas

        frame = pandas.DataFrame(table, columns=columns)
        return frame.rename(columns=lambda name: spelt[composed(str(name))])[[*spelt.values()]] if spelt else frame

    def _panel(self, series: SeriesSet) -> Any:
        """Instances and times count from 0."""
        import pandas

        if self.container == "nested":
            cells = np.empty((len(series), series.channels), dtype=object)
            for row, channels in enumerate(series.trimmed()):
                for at, channel in enumerate(channels):
                    cells[row, at] = pandas.Series(channel.copy())
            return pandas.DataFrame(cells, columns=self.columns)
        if self.container == "frames":
            frames = (pandas.DataFrame(one.T.copy(), columns=self.columns) for one in series.trimmed())
            return [frame.rename_axis(self.levels[1]) for frame in frames]
        instances, times = np.nonzero(~np.isnan(series.values[:, 0]))
        index = pandas.MultiIndex.from_arrays([instances, times], names=self.levels)
        return pandas.DataFrame(series.values[instances, :, times], index, self.columns)


def reordered(values: Floats, order: Sequence[int] | None) -> Floats:
    """Return values with their steps in `order`. Those of another length are left for the caller to refuse."""
    return np.ascontiguousarray(values[..., list(order)]) if order and len(order) == values.shape[-1] else values


def natural(values: NDArray[Any]) -> Any:
    """Return a copy with the dtype that numpy would have picked, if that loses nothing."""
    if len({type(value) for value in values.flat}) == 1 and np.isscalar(values.flat[0]):
        return np.array(values.tolist())
    return values.copy()
