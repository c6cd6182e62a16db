"""Read a file of series, whatever its format."""

import dataclasses
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from cfcore.errors import InputError, located
from cfcore.parameters import construct, validated
from cfcore.tables.cells import notes_on_na
from cfcore_series.inputs.arrays import canonical, is_time_first
from cfcore_series.readers.arff import read_arff
from cfcore_series.readers.numpy_files import names_array, read_data_set
from cfcore_series.readers.options import Options
from cfcore_series.readers.series_file import SeriesFile
from cfcore_series.readers.tabular import TABLE_SUFFIXES, read_tabular
from cfcore_series.readers.ts import read_ts
from cfcore_series.series import Form

_READERS = {".ts": read_ts, ".arff": read_arff} | dict.fromkeys(TABLE_SUFFIXES, read_tabular)


def load_series(path: str | PathLike[str], **options: Any) -> SeriesFile:
    """Read ``.ts``, UCR, ARFF, numpy, or a wide or long table. ``"a.npz:NAME"`` picks an array.

    layout: "time_first" if an array's axes are ``(M, T, C)``.
    label, case, time, channel: a column's name or position, or False if there is none.
    value: the column of a long table's values, or several, one for each channel.
    ignore: columns to leave out.
    steps: "all" if a wide table's other columns are steps, though they are not numbered alike.
    header: whether a table's first row holds names.
    decimal: "." or ",".
    sheet: the name of a workbook's sheet.
    encoding: that of a text file which is not UTF-8 and has no byte-order mark, such as "windows-1252".
    """
    return read_file(validated(Path, path, "path"), construct(Options, options))


def read_file(path: Path, options: Options) -> SeriesFile:
    with located(path):
        if names_array(str(path)):
            return _read_numpy(path, options)
        if path.suffix.lower() not in _READERS:
            endings = ", ".join(filter(None, [*_READERS, ".npy", ".npz"]))
            raise InputError(f"the name of a file of series must end in one of {endings}, or have no extension.")
        file = _READERS[path.suffix.lower()](path, options)
    labels = [] if file.y is None else file.y.tolist()
    notes = [*file.notes, *notes_on_na({"the labels": labels})]
    if missing := labels.count(None):
        notes.append(f"series whose label is empty, or a mark such as NA, and so is missing: {missing:,}.")
    return dataclasses.replace(file, notes=notes)


def _read_numpy(path: Path, options: Options) -> SeriesFile:
    options.allow_only(of="a numpy file")
    array, y = read_data_set(str(path))
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2, 3) or not array.size:
        raise InputError(
            f"series are real numbers of shape (T,), (M, T) or (M, C, T), not {array.dtype} of shape {array.shape}."
        )
    array = np.atleast_2d(array)
    form = Form(array.ndim == 3, is_time_first([array[0]], options.layout), listed=False)
    if y is not None and y.shape[:1] != array.shape[:1]:
        raise InputError(f"there are {len(array)} series, but their labels have the shape {y.shape}.")
    return SeriesFile(np.ascontiguousarray(canonical(array, form), dtype=np.float64), y)
