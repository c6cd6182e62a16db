"""What a user may say about a file of series."""

import dataclasses
from typing import Literal, TypeAlias

import pydantic

from cfcore.errors import InputError
from cfcore.parameters import Items, component
from cfcore.tables.cells import DecimalMark
from cfcore_series.series import Layout

#: A column's name, its position from 0 (or from -1, the last), or False to say that there is no such column.
Column: TypeAlias = str | pydantic.StrictInt | Literal[False]


@component
class Options:
    """The keywords of `load_series`."""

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

    def allow_only(self, *names: str, of: str) -> None:
        """Refuse an option that a format would pass over. `layout` suits all, as a config gives it to every file."""
        for field in dataclasses.fields(self):
            if field.name not in ("layout", *names) and getattr(self, field.name) is not None:
                raise InputError(f"{field.name!r} does not apply to {of}. Remove it.")
