"""Validated series, in the one layout that inner code uses."""

import hashlib
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cfcore.contracts import Floats, SeriesBatch
from cfcore.errors import InputError

Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Layout: TypeAlias = Literal["channels_first", "time_first"]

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


@dataclass(frozen=True)
class SeriesSet:
    """``(n, C, T)`` float64 values: finite up to each series' length, and NaN after it."""

    values: Floats
    lengths: Indices

    @classmethod
    def from_padded(cls, values: Floats) -> "SeriesSet":
        return cls(values, np.count_nonzero(~np.isnan(values[:, 0]), axis=1))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | Indices | Mask) -> "SeriesSet":
        return SeriesSet(self.values[rows], self.lengths[rows])

    @property
    def channels(self) -> int:
        return int(self.values.shape[1])

    @property
    def ragged(self) -> bool:
        return bool((self.lengths != self.lengths[:1]).any())

    def trimmed(self) -> list[Floats]:
        """Return a view of each series without its padding."""
        return [series[:, :length] for series, length in zip(self.values, self.lengths, strict=True)]

    def batch(self) -> SeriesBatch:
        """Return a copy in the form that distances and detectors are given."""
        if self.ragged:
            return [series.copy() for series in self.trimmed()]
        return self.values[:, :, : self.lengths.max(initial=0)].copy()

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

    def distinct(self) -> "SeriesSet":
        """Return the series without those that repeat an earlier one."""
        first = {digest: row for row, digest in reversed(list(enumerate(self.digests())))}
        return self[np.array(sorted(first.values()), dtype=np.intp)]


@dataclass(frozen=True)
class Form:
    """How a user holds series, so that their model and metrics get them back the same way."""

    has_channel_axis: bool
    time_first: bool
    #: A list of arrays that differ in length.
    listed: bool
    #: A DataFrame's column labels.
    columns: Any = None

    def orient(self, values: Floats) -> Floats:
        """Return a view of ``(..., C, T)`` values with the user's axes."""
        if not self.has_channel_axis:
            return values[..., 0, :]
        return values.swapaxes(-1, -2) if self.time_first else values

    def arrays(self, values: Floats) -> Floats | list[Floats]:
        """Return a copy of padded ``(n, C, T)`` values in this form, as arrays."""
        if self.listed:
            return [self.orient(series).copy() for series in SeriesSet.from_padded(values).trimmed()]
        return self.orient(values).copy()

    def for_model(self, values: Floats) -> Any:
        """Like `arrays`, but a DataFrame stays one: a model may pick columns by name."""
        arrays = self.arrays(values)
        if self.columns is None or len(self.columns) != values.shape[-1]:
            return arrays
        import pandas

        return pandas.DataFrame(arrays, columns=self.columns)
