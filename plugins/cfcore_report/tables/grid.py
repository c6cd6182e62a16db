"""A table as Markdown and LaTeX are written from it."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple, Self

from cfcore import Table


class Cell(NamedTuple):
    text: str
    bold: bool = False
    #: Follows the text and is never bold, as an interval does.
    aside: str = ""


@dataclasses.dataclass(frozen=True)
class Grid:
    """Cells of plain text under `headers`."""

    title: str
    caption: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    #: Whether each column is aligned to the right.
    right: Sequence[bool]
    #: The rows that have a rule above them.
    rules: Sequence[int] = ()

    @classmethod
    def of(cls, table: Table) -> Self:
        bold = set(table.bold)
        rows = [
            [Cell(text, (row, at) in bold) for at, text in enumerate(cells)] for row, cells in enumerate(table.rows)
        ]
        return cls(table.title, table.caption, table.columns, rows, table.numeric)
