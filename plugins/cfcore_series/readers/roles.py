"""Find the columns of a table of series by what they hold."""

import re
from collections.abc import Iterable, Sequence

from cfcore import DataTable
from cfcore.toolkit import cell_id, some_of
from cfcore_series.inputs.frames import USUAL
from cfcore_series.readers.series_file import Column, Options

#: What pandas calls a row number that was saved as a column.
_INDEX = re.compile(r"index|level_0|unnamed: 0(\.\d+)*", re.IGNORECASE)


def known_names(options: Options) -> list[str]:
    """Return the names by which a header is recognised."""
    given = [options.label, options.case, options.time, options.channel, *(options.value or ())]
    return [*(name for name in given if isinstance(name, str)), *(name for names in USUAL.values() for name in names)]


def find_column(table: DataTable, role: str, given: Column | None) -> str | None:
    return None if given is False else table.find(role, given, USUAL.get(role, ()))


def ignored(table: DataTable, options: Options) -> list[str]:
    return [name for column in options.ignore or () for name in table.find_all("ignore", column)]


def assign(table: DataTable, options: Options, *roles: str) -> dict[str, str | None]:
    """Return the column of each role. One that an option names is not found again by its usual name."""
    found = {role: find_column(table, role, given) for role in roles if (given := getattr(options, role)) is not None}
    values = [find_column(table, "value", column) for column in options.value or ()]
    for value in values or [None]:
        table.require_one_role({**found, "value": value})
    free = table.without([*found.values(), *values, *ignored(table, options)])
    return found | {role: find_column(free, role, None) for role in roles if role not in found}


def row_ids(table: DataTable, options: Options) -> Sequence[object] | None:
    """Return the case column, or else the index that pandas saved. The one that it gives new rows is a range."""
    if options.case is False:
        return None
    case = assign(table, options, "label", "case")["case"]
    name = case or min(filter(_INDEX.fullmatch, table.columns), key=len, default=None)
    ids = list(map(cell_id, table.columns[name] if name else table.index or ()))
    return range(len(ids)) if not case and ids == list(range(len(ids))) else ids


def unclaimed(table: DataTable, options: Options, used: Iterable[str | None]) -> list[str]:
    """Return the columns that are neither `used` nor ignored, nor a saved row number."""
    return [name for name in table.without([*used, *ignored(table, options)]).columns if not _INDEX.fullmatch(name)]


def left_out(table: DataTable, options: Options, used: Iterable[str | None]) -> list[str]:
    """Return a note on the columns that were not read, if no option said so."""
    names = unclaimed(table, options, used)
    return [f"these columns were left out: {some_of(names)}."] if names and table.has_header else []
