"""Read a file of series, whatever its format."""

import dataclasses
from os import PathLike
from pathlib import Path
from typing import Any

from cfcore import Expected
from cfcore.toolkit import construct, located, notes_on_na, reader_for, validated
from cfcore_series.readers.numpy_files import names_array
from cfcore_series.readers.options import Options
from cfcore_series.readers.series_file import SeriesFile
from cfcore_series.readers.tabular import read_tabular


def load_series(path: str | PathLike[str], **options: Any) -> SeriesFile:
    """Read ``.ts``, UCR, ARFF, numpy, or a wide or long table. ``"a.npz:NAME"`` picks an array.

    reader: the name of a `Reader`, if the file's suffix doesn't give it.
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
        reader = reader_for(path, options.reader)
        if reader.gives == "table":
            file = read_tabular(path, reader, options)
        else:
            # A config gives its layout to every file, whether or not the format has any.
            own = vars(options) | {"reader": None} | ({} if hasattr(reader, "layout") else {"layout": None})
            file = reader.with_options(**own).read(path, Expected(numbers=True))
    if names_array(str(path)):
        return file
    labels = [] if file.y is None else file.y.tolist()
    notes = [*file.notes, *notes_on_na({"the labels": labels})]
    if missing := labels.count(None):
        notes.append(f"series whose label is empty, or a mark such as NA, and so is missing: {missing:,}.")
    return dataclasses.replace(file, notes=notes)
