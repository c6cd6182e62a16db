"""`load_series`: pick the reader of a file, and tell whether a table is a UCR file, wide, long or of lists."""

import dataclasses
import re
import reprlib
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from cfcore import DataTable, Expected, InputError, Reader
from cfcore.toolkit import (
    cell_id,
    construct,
    format_suffix,
    frame_table,
    is_word,
    located,
    notes_on_na,
    reader_for,
    validated,
)
from cfcore_series.inputs.containers import has_many_steps
from cfcore_series.inputs.frames import list_columns
from cfcore_series.readers.archive import locate
from cfcore_series.readers.cells import untyped
from cfcore_series.readers.lists import listed_channels, read_lists
from cfcore_series.readers.long import is_long, read_long
from cfcore_series.readers.numpy_files import names_array
from cfcore_series.readers.roles import assign, find_column, ignored, known_names, row_ids, unclaimed
from cfcore_series.readers.series_file import Column, Options, SeriesFile
from cfcore_series.readers.wide import read_wide
from cfcore_series.series import Layout

_UCR = (".tsv", ".txt", "")
_OF_FILES = ("reader", "split", "header", "sheet", "encoding")
#: In this many rows, some class is expected twice.
_SURELY_REPEATED = 5


def load_series(path: str | PathLike[str] | Any, **options: Any) -> SeriesFile:
    """Read a file of series: aeon's ``.ts``, the UCR archive's text, Weka's ARFF, numpy, or a wide or long table.

    A wide table has a row for each series, and a long one a row for each step. A table may also have a column of lists
    for each channel. Columns are recognised by their usual names. Where a file could be read in two ways, an error
    names the option that settles it.

    path: the file. ``"a.npz:NAME"`` picks an array, and ``"ucr:GunPoint:train"`` or ``"uea:BasicMotions:test"`` a data
        set of those archives. Or a table in memory: a pandas or polars DataFrame, an Arrow table or a Dataset.
    split: "train" or "test", if `path` is the name of a UCR or UEA data set.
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
    chosen = construct(Options, options)
    if (table := frame_table(path, Expected(known_names(chosen), numbers=True))) is not None:
        for name in (name for name in _OF_FILES if getattr(chosen, name) is not None):
            raise InputError(f"{name!r} says how to read a file, but this is a table in memory. Remove it.")
        return _with_label_notes(_read_table(table, chosen, ucr=False))
    reference = path if isinstance(path, str) else str(validated(Path, path, "path"))
    source, chosen, notes = locate(reference, chosen, Path(), Path)
    file = read_file(source, chosen)
    return dataclasses.replace(file, notes=[*notes, *file.notes])


def read_file(path: Path, options: Options, layout: Layout | None = None) -> SeriesFile:
    """`layout` is that of a check, which holds for a table's lists of lists as it does for arrays."""
    with located(path):
        reader = reader_for(path, options.reader)
        if reader.gives == "table":
            options = dataclasses.replace(options, layout=options.layout or layout)
            file = _read_table(_table(path, reader, options), options, ucr=format_suffix(path) in _UCR)
        else:
            # A config gives its layout to every file, whether or not the format has any.
            own = vars(options) | {"reader": None} | ({} if hasattr(reader, "layout") else {"layout": None})
            file = reader.with_options(**own).read_as(SeriesFile, path, Expected(numbers=True))
    return file if names_array(str(path)) else _with_label_notes(file)


def _with_label_notes(file: SeriesFile) -> SeriesFile:
    labels = [] if file.y is None else file.y.tolist()
    notes = [*file.notes, *notes_on_na({"the labels": labels})]
    if missing := labels.count(None):
        notes.append(f"series whose label is empty, or a mark such as NA, and so is missing: {missing:,}.")
    return dataclasses.replace(file, notes=notes)


def _read_table(table: DataTable, options: Options, ucr: bool) -> SeriesFile:
    if channels := listed_channels(table, options):
        return read_lists(table, channels, options)
    _require_plain_index(table, options)
    if is_long(table := untyped(table), options):
        return read_long(table, options)
    notes = []
    label, guessed = options.label, not table.has_header and options.label is None
    if guessed:
        label = _unnamed_label(table, options, ucr)
        if label or ucr:
            reading = f"column {label} was read as labels" if label else "every column was read as values"
            notes.append(f"there is no header, and {reading}. If that is wrong, set 'label'.")
    file = read_wide(table, dataclasses.replace(options, label=label))
    if table.has_header and options.header is None and not table.typed and not any(map(is_word, table.columns)):
        notes.append("the first row has only numbers, and was read as a header. If it is data, set 'header' to false.")
    if file.X.shape[2] == 1 < len(file.X) and options.label is None and (guessed or file.y is None):
        raise InputError(
            "the file has a single column of values. If it is one series, name the column with 'value'. "
            "If each row is a series of one step, set 'label' to a column or to false."
        )
    return dataclasses.replace(file, notes=[*notes, *file.notes])


def single_column(path: Path, reader: Reader, options: Options) -> DataTable | None:
    """Return the column that `value` names, or the only one beside an id, with the ids as its index."""
    table = _table(path, reader, options)
    if listed_channels(table, options):
        # Beside a column of predictions, "label" is likely the truth.
        for name in (name for name in table.columns if options.label is None and "pred" in name.casefold()):
            raise InputError(f"the file has several columns, such as {name!r}. Pick one with 'value'.")
        return None
    table = untyped(table.without(list_columns(table)))
    if options.value and len(options.value) == 1 and not assign(table, options, "time")["time"]:
        kept = [str(find_column(table, "value", options.value[0]))]
    else:
        kept = unclaimed(table, options, [assign(table, options, "case")["case"]])
    if len(kept) != 1:
        return None
    return dataclasses.replace(table.without(table.columns.keys() - set(kept)), index=row_ids(table, options))


def _table(path: Path, reader: Reader, options: Options) -> DataTable:
    reader = reader.with_options(sheet=options.sheet, header=options.header, encoding=options.encoding)
    return reader.read_as(DataTable, path, Expected(known_names(options), numbers=True))


def _require_plain_index(table: DataTable, options: Options) -> None:
    """Refuse a pandas index that tells the cases or the steps apart, as it is not among the columns."""
    if not (table.typed and table.index) or options.case is not None:
        return
    first, long = table.index[0], is_long(table, options)
    lacks_cases = long and not assign(table, options, "case")["case"] and len(set(table.index)) < len(table.index)
    steps = [] if long else unclaimed(table, options, assign(table, options, "label", "case").values())
    dated = hasattr(first, "year") and not (long or has_many_steps(steps))
    if isinstance(first, tuple) or lacks_cases or dated:
        raise InputError(
            f"the pandas index holds {reprlib.repr(first)}, so it may tell cases or times apart. Give its levels "
            "names, and pick them with 'case' and 'time'. If it can be left out, set 'case' to false."
        )


def _unnamed_label(table: DataTable, options: Options, ucr: bool) -> Column:
    """Find the labels in a table without a header. Only UCR files are known to have them first."""
    free = table.without([assign(table, options, "case")["case"], *ignored(table, options)])
    names = [name for name, cells in free.columns.items() if any(map(str.strip, cells))]
    if len(names) < 2:
        raise InputError(f"the file has a single column. If it is one series, set 'value' to {min(names, default=0)}.")
    ends = [names[0], names[-1]]
    for name in ends:
        cells = table.columns[name]
        if any(map(is_word, cells)) and all(is_word(cell) for cell in cells if re.search(r"\d", cell)):
            return name
    whole = [name for name in ends if all(map(_is_whole, table.columns[name]))]
    first = table.columns[names[0]]
    if ucr and names[0] in whole and _are_classes(first, table.columns[names[1]]):
        return names[0]
    if whole or (ucr and _may_be_classes(first)):
        raise InputError(
            f"line {table.lines[0]}: there is no header, and the {'last' if whole == ends[1:] else 'first'} column "
            f"could hold labels or values. Set 'label' to {ends[0]} for the first column, -1 for the last, or false."
        )
    return False


def _is_whole(cell: str) -> bool:
    return isinstance(cell_id(cell), int)


def _are_classes(whole: Sequence[str], beside: Sequence[str]) -> bool:
    """Say whether whole numbers look like classes, rather than an index or the first step of series of counts."""
    labels = [label for label in map(cell_id, whole) if isinstance(label, int)]
    classes, many = set(labels), len(labels) >= _SURELY_REPEATED
    if many and labels == list(range(len(labels))):
        return False
    if not all(map(_is_whole, beside)):
        return True
    small = min(classes) >= -1 and max(classes) <= max(len(classes), 9)
    return small and not (many and len(classes) == len(labels))


def _may_be_classes(cells: Sequence[str]) -> bool:
    """Say whether numbers, though not all whole, are mostly whole or mostly repeats."""
    return 2 * len(set(cells)) <= len(cells) or 2 * sum(map(_is_whole, cells)) >= len(cells)
