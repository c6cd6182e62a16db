"""Read series, or a single column, from a table: UCR, wide or long."""

import dataclasses
import json
import re
from pathlib import Path

from cfcore.errors import InputError
from cfcore.tables import SUFFIXES, Table, cell_label, read_table
from cfcore.tables.cells import is_word
from cfcore_series.readers.long import is_long, read_long
from cfcore_series.readers.options import Column, Options
from cfcore_series.readers.roles import INDEXES, assign, find_column, ignored, known_names
from cfcore_series.readers.series_file import SeriesFile
from cfcore_series.readers.wide import read_wide

_UCR = (".tsv", ".txt", "")
TABLE_SUFFIXES = (*SUFFIXES, *_UCR)


def read_tabular(path: Path, options: Options) -> SeriesFile:
    table = _table(path, options)
    if is_long(table, options):
        return read_long(table, options)
    if not table.has_header and options.label is None:
        label = _unnamed_label(table, options, ucr=path.suffix.lower() in _UCR)
        options = dataclasses.replace(options, label=label)
    return read_wide(table, options)


def single_column(path: Path, options: Options) -> Table | None:
    """Return the column that `value` names, or the only one beside an id. A table of series has none."""
    table = _table(path, options)
    if options.value and len(options.value) == 1 and not assign(table, options, "time")["time"]:
        kept = [find_column(table, "value", options.value[0])]
    else:
        free = table.without([assign(table, options, "case")["case"], *ignored(table, options)])
        kept = [name for name in free.columns if name.casefold() not in INDEXES]
    return table.without(table.columns.keys() - set(kept)) if len(kept) == 1 else None


def _table(path: Path, options: Options) -> Table:
    table = read_table(path, known_names(options), sheet=options.sheet, header=options.header)
    for cells in table.columns.values():  # JSON Lines have types of their own.
        cells[:] = [cell if isinstance(cell, str) else "" if cell is None else json.dumps(cell) for cell in cells]
    return table


def _unnamed_label(table: Table, options: Options, ucr: bool) -> Column:
    """Find the labels in a table without a header. Only UCR files are known to have them first."""
    free = table.without([assign(table, options, "case")["case"], *ignored(table, options)])
    names = [name for name, cells in free.columns.items() if any(map(str.strip, cells))]
    if len(names) < 2:
        raise InputError("the file has a single column. If it is one series, set 'value' to 0.")
    ends = [names[0], names[-1]]
    for name in ends:
        cells = table.columns[name]
        if any(map(is_word, cells)) and all(is_word(cell) for cell in cells if re.search(r"\d", cell)):
            return name
    whole = [name for name in ends if all(isinstance(cell_label(cell), int) for cell in table.columns[name])]
    if ucr and ends[0] in whole:
        return ends[0]
    if ucr or whole:
        raise InputError(
            f"line {table.lines[0]}: there is no header, and the {'last' if whole == ends[1:] else 'first'} column "
            "could hold labels or values. Set 'label' to 0 for the first column, -1 for the last, or false."
        )
    return False
