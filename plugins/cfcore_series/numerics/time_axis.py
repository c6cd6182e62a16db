"""Operations along the time axis: window lengths, sums over windows, runs of steps, padding and stretching."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats, InputError
from cfcore_series.series import Mask


def window_length(owner: str, window: int | None, shortest: int) -> int:
    """Return a matrix profile's `window`, or its default, after checking that the `shortest` series can hold it."""
    window = max(4, shortest // 10) if window is None else window
    if window > shortest:
        raise InputError(f"{owner} has a window of {window} steps, but a series has only {shortest}.")
    return window


def running_totals(values: NDArray[np.floating[Any]]) -> Floats:
    """Return the sum of the first 0, 1, 2... values along the last axis."""
    totals = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, axis=-1, dtype=np.float64, out=totals[..., 1:])
    return totals


def window_sums(values: Floats, width: int) -> Floats:
    """Return the sum over each window of the last axis."""
    totals = running_totals(values)
    return np.asarray(totals[..., width:] - totals[..., :-width])


def count_runs(mask: Mask, axis: int | None = None) -> Any:
    """Count the runs of consecutive True along the last axis: in all rows together, or in each with that `axis`."""
    return np.count_nonzero(mask[..., :1], axis) + np.count_nonzero(mask[..., 1:] > mask[..., :-1], axis)


def padded(values: Floats, steps: int) -> Floats:
    """Fill the last axis up to `steps` with NaN, if it is shorter."""
    missing = max(steps - values.shape[-1], 0)
    return np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, missing)], constant_values=np.nan) if missing else values


def stretched(series: Floats, steps: int) -> Floats:
    """Resample a ``(C, T)`` series to `steps` by linear interpolation."""
    if (length := series.shape[1]) == steps:
        return series
    return np.array([np.interp(np.linspace(0, length - 1, steps), np.arange(length), channel) for channel in series])


def unstretched_gradient(gradient: Floats, length: int) -> Floats:
    """Carry a gradient with respect to a `stretched` series back to the `length` steps that it was made from."""
    if (steps := gradient.shape[1]) == length:
        return gradient
    shares, before = np.modf(np.linspace(0, length - 1, steps))
    sources = np.minimum([before, before + 1], length - 1).astype(np.intp).ravel()
    return np.array([np.bincount(sources, np.r_[each * (1 - shares), each * shares], length) for each in gradient])
