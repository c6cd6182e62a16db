"""What every reader of series returns."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats, InputError
from cfcore_series.series import Indices

#: The most that a text file's values may take once they are padded to one length.
MAX_PADDED_BYTES = 2**32


@dataclasses.dataclass(frozen=True, eq=False)
class SeriesFile:
    """A file's series, and its labels if it has any."""

    #: ``(M, C, T)`` float64. NaN marks a missing value, and pads the end of a short series.
    X: Floats
    y: NDArray[Any] | None = None
    #: What the file calls its "cases", "channels" and "steps", where it names them.
    names: Mapping[str, Sequence[object]] = dataclasses.field(default_factory=dict)
    #: False for a format that fixes the length, so that NaN at the end is a missing value too.
    has_padding: bool = True
    #: What the reader assumed or left out, where an option could say otherwise.
    notes: Sequence[str] = ()

    @property
    def lengths(self) -> Indices:
        """The steps of each series, without its padding."""
        return trimmed_lengths(self.X) if self.has_padding else np.full(len(self.X), self.X.shape[2])


def trimmed_lengths(X: Floats) -> Indices:
    """Return the steps of each series up to its last value in any channel."""
    filled = ~np.asarray(np.isnan(X).all(axis=1))
    return np.where(filled.any(axis=1), filled.shape[1] - filled[:, ::-1].argmax(axis=1), 0)


def all_missing(cases: int, channels: int, steps: int) -> Floats:
    """Return an array of NaN to fill."""
    if not cases * channels * steps:
        raise InputError("the file holds no series.")
    if cases * channels * steps * 8 > MAX_PADDED_BYTES:
        raise InputError(
            f"padded to the shape {(cases, channels, steps)}, the series are past the limit of "
            f"{MAX_PADDED_BYTES:,} bytes. Split the file."
        )
    return np.full((cases, channels, steps), np.nan)


def padded(cases: Mapping[int, Sequence[Floats]]) -> Floats:
    """Join the channels that were read from each line."""
    first = next(iter(cases), 0)
    count = len(cases.get(first, ()))
    for line, channels in cases.items():
        if len(channels) != count:
            raise InputError(f"line {line} has {len(channels)} channels, but line {first} has {count}.")
    X = all_missing(len(cases), count, max((len(each) for case in cases.values() for each in case), default=0))
    for row, channels in enumerate(cases.values()):
        for at, values in enumerate(channels):
            X[row, at, : len(values)] = values
    return X
