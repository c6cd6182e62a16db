"""A table's columns, and finding one by its name or position."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cfcore import InputError
from cfcore.toolkit import composed, suggest

_NO_HEADER = "If the file has no header, set header=False (false in a config), and give columns by position from 0."


def column_key(name: str) -> str:
    """Return a column's name in the form in which names are compared: trimmed, composed and case-folded."""
    return composed(name.strip()).casefold()


@dataclass(frozen=True)
class DataTable:
    """The columns of a table that a `Reader` has read from a file, and where its rows stood."""

    #: The cells of each column, by name: text as written or, if `typed`, any values.
    columns: Mapping[str, Sequence[Any]]
    #: The line of the file on which each row begins.
    lines: Sequence[int]
    #: Without a header, the columns are named by their positions, from "0".
    has_header: bool = True
    #: The character between cells, in a text file.
    separator: str | None = None
    #: A first column without a name, as pandas saves its index. It is not among the columns.
    index: Sequence[Any] | None = None
    #: The line of the header, or of the first row if there is none.
    first_line: int = 1
    #: True if the first row was taken as a header, but might be data.
    header_in_doubt: bool = False
    #: For each column that repeats an earlier one's name: its key among the columns, and that name.
    repeats: Mapping[str, str] = field(default_factory=dict)
    #: The key at each of the file's positions, if some are no columns: an index or an empty column has "".
    positions: Sequence[str] = ()
    #: True if the format itself gives the names of columns and the types of cells, as JSON Lines does.
    typed: bool = False

    def __post_init__(self) -> None:
        for name, cells in self.columns.items():
            if len(cells) != len(self.lines):
                raise InputError(f"the column {name!r} has {len(cells)} cells, for {len(self.lines)} lines.")
            if not isinstance(name, str) or not (self.typed or isinstance(next(iter(cells), ""), str)):
                raise InputError(f"the column {name!r} must have a name that is text, and cells too unless typed=True.")

    @property
    def header_hint(self) -> str:
        """The end of an error about a missing column: what to do if the header in doubt is really data."""
        return f" {_NO_HEADER}" if self.header_in_doubt else ""

    def find(self, option: str, given: str | int | None, usual: Sequence[str] = ()) -> str | None:
        """Return the column that `given` names, in any case, or else the one with a usual name. The first wins."""
        if isinstance(given, int):
            if not (key := self._at(option, given)):
                raise InputError(f"{option}: column {given} is empty, or an index without a name. Count from 0.")
            return key
        name = self._named(option, given, usual)
        for twin in self.columns.keys() & self.repeats.keys():
            if name and self.repeats[twin] == name and list(self.columns[twin]) != list(self.columns[name]):
                self.require_own_names([twin])
        return name

    def find_all(self, option: str, given: str | int) -> list[str]:
        """Return the column at a position, or all those of a name."""
        if isinstance(given, int):
            return [self._at(option, given)]
        name = self._named(option, given, ())
        return [key for key in self.columns if self.repeats.get(key, key) == name]

    def require_own_names(self, used: Iterable[str]) -> None:
        """Refuse to use a column whose name is repeated in the header."""
        for name in filter(None, map(self.repeats.get, used)):
            raise InputError(f"line {self.first_line}: two columns are named {name!r}. Rename one.")

    @staticmethod
    def require_one_role(roles: Mapping[str, str | None]) -> None:
        """Refuse a column that is picked by two options. `roles` maps each option to its column."""
        for (first, column), (second, other) in itertools.combinations(roles.items(), 2):
            if column is not None and column == other:
                raise InputError(f"{first!r} and {second!r} are both the column {column!r}. Give each its own.")

    def without(self, names: Iterable[str | None]) -> "DataTable":
        """Return the table without some columns."""
        dropped = set(names)
        kept = {name: cells for name, cells in self.columns.items() if name not in dropped}
        return replace(self, columns=kept)

    def _at(self, option: str, position: int) -> str:
        names = self.positions or list(self.columns)
        if not -len(names) <= position < len(names):
            raise InputError(f"{option}: there is no column {position}. There are {len(names)}, counted from 0.")
        return names[position]

    def _named(self, option: str, given: str | None, usual: Sequence[str]) -> str | None:
        if given and composed(given) in self.columns:
            return composed(given)
        for wanted in ([column_key(given)],) if given else (usual[:1], usual):
            found = [name for name in self.columns if name.casefold() in wanted]
            if len(found) > 1:
                raise InputError(f"{' and '.join(found)} could each be the {option}. Pick one with {option!r}.")
            if found:
                return found[0]
        if given:
            raise InputError(
                f"{option}: there is no column {given!r}. {suggest(given, self.columns)}{self.header_hint}"
            )
        return None
