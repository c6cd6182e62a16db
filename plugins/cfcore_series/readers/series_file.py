"""The options of reading a file of series, and what every reader returns."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
import pydantic
from numpy.typing import NDArray

from cfcore import Floats, InputError, Reader, Use, component
from cfcore.toolkit import DecimalMark, Items, as_labels, as_list
from cfcore_series.series import Indices, Layout

#: The most that a text file's values may take once they are padded to one length.
MAX_PADDED_BYTES = 2**32


@dataclasses.dataclass(frozen=True, eq=False)
class SeriesFile:
    """The series of a file, with their labels and names. `load_series` returns it, as does a `Reader` of series."""

    #: ``(M, C, T)`` float64. NaN marks a missing value, and pads the end of a short series.
    X: Floats
    #: A label for each series, or None if the file has none.
    y: NDArray[Any] | None = None
    #: What the file calls its "cases", "channels" and "steps", where it names them.
    names: Mapping[str, Sequence[object]] = dataclasses.field(default_factory=dict)
    #: False for a format that fixes the length, so that NaN at the end is a missing value too.
    has_padding: bool = True
    #: What the reader assumed or left out, where an option could say otherwise.
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        X, y = np.asarray(self.X), self.y if isinstance(self.y, np.ndarray | None) else as_labels(self.y)
        if X.dtype.kind not in "biuf" or X.ndim != 3 or not X.size:
            raise InputError(f"a reader must give numbers of shape (M, C, T), but gave {X.dtype} of shape {X.shape}.")
        if y is not None and y.shape != X.shape[:1]:
            raise InputError(f"a reader must give a label for each of {len(X)} series, but gave the shape {y.shape}.")
        vars(self).update(X=X.astype(np.float64, copy=False), y=y, notes=as_list(self.notes))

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


def stack_cases(cases: Mapping[int, Sequence[Floats]]) -> Floats:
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


#: A column's name, its position from 0 (or from -1, the last), or False to say that there is no such column.
Column: TypeAlias = str | pydantic.StrictInt | Literal[False]


@component
class Options:
    """The keywords of `load_series`."""

    reader: Use[Reader] | None = None
    split: Literal["train", "test"] | None = None
    layout: Layout | None = None
    label: Column | None = None
    case: Column | None = None
    time: Column | None = None
    channel: Column | None = None
    value: Items[str | pydantic.StrictInt] | None = None
    ignore: Items[str | pydantic.StrictInt] | None = None
    steps: Literal["all"] | None = None
    header: bool | None = None
    decimal: DecimalMark | None = None
    sheet: str | None = None
    encoding: str | None = None
