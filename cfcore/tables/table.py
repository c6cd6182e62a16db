"""A table's columns, and finding one by its name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from cfcore.errors import InputError, suggest


class Row(NamedTuple):
    #: The line of the file on which the row begins.
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    columns: dict[str, list[Any]]
    #: The line of the file on which each row begins.
    lines: list[int]
    #: Without a header, the columns are named by their positions, from "0".
    has_header: bool = True
    separator: str | None = None
    #: A first column without a name, as pandas saves its index. It is not among the columns.
    index: list[Any] | None = None

    def find(self, option: str, given: str | None, usual: Sequence[str] = ()) -> str | None:
        """Return the column that `given` names, in any case, or else the one with a usual name. The first wins."""
        if given in self.columns:
            return given
        for wanted in ([given.casefold()],) if given else (usual[:1], usual):
            found = [name for name in self.columns if name.casefold() in wanted]
            if len(found) > 1:
                raise InputError(f"{' and '.join(found)} could each be the {option}. Pick one with {option!r}.")
            if found:
                return found[0]
        if given:
            raise InputError(f"{option}: there is no column {given!r}. {suggest(given, self.columns)}")
        return None

    def without(self, names: Iterable[str | None]) -> "Table":
        dropped = set(names)
        kept = {name: cells for name, cells in self.columns.items() if name not in dropped}
        return replace(self, columns=kept)
