"""What a user may say about a file of series."""

from typing import Literal, TypeAlias

import pydantic

from cfcore import Reader, Use, component
from cfcore.toolkit import DecimalMark, Items
from cfcore_series.series import Layout

#: A column's name, its position from 0 (or from -1, the last), or False to say that there is no such column.
Column: TypeAlias = str | pydantic.StrictInt | Literal[False]


@component
class Options:
    """The keywords of `load_series`."""

    reader: Use[Reader] | None = None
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
