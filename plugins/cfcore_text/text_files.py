"""Read a file of texts."""

import dataclasses
import re
import reprlib
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pydantic

from cfcore.errors import InputError, located
from cfcore.files import read_lines
from cfcore.parameters import component, declared, validated
from cfcore.tables import SUFFIXES, Table, column_labels, read_table
from cfcore.tables.table import NO_HEADER

#: A column's name, or its position from 0 (or from -1, the last).
Column: TypeAlias = str | pydantic.StrictInt

_PLAIN = (".txt", "")
_LABELS = ("label", "labels", "class", "y", "sentiment", "target")
_USUAL = {
    "text": ("text", "texts", "sentence", "review", "comment", "comment_text", "tweet", "content", "message", "body"),
    "label": _LABELS,
    "y_true": ("y_true", *_LABELS),
}


@dataclasses.dataclass(frozen=True)
class TextFile:
    """A file's texts, its labels if it has any, and all its columns as written."""

    texts: list[str]
    labels: list[Any] | None
    columns: dict[str, list[Any]]
    label_column: str | None = None


@component
class TableKeys:
    """The keys with which a check reads a table."""

    _: dataclasses.KW_ONLY
    text: Column | None = None
    sheet: str | None = None
    header: bool | None = None
    encoding: str | None = None

    def read_table(self, path: Path, columns: Iterable[Column | None]) -> Table:
        """The header is known by the names among `columns`, or else by the usual ones."""
        wanted = [column for column in columns if column is not None]
        if not any(isinstance(column, str) for column in wanted):
            wanted += [*_USUAL["text"], "label", "y_true"]  # Not "y" or "target", which may be a first row's label.
        return read_table(path, wanted, sheet=self.sheet, header=self.header, encoding=self.encoding)


@component
class TextFileKeys(TableKeys):
    """The keys with which a check reads a file of texts: the options of `load_texts`."""

    _: dataclasses.KW_ONLY
    label: Column | None = None

    def file_keys_given(self) -> list[str]:
        return [name for name in declared(TextFileKeys) if getattr(self, name) is not None]

    def require_no_file_keys(self) -> None:
        for name in self.file_keys_given():
            raise InputError(f"{name} says how to read a file, but texts is no file.")

    def read_texts(self, path: Path) -> TextFile:
        with located(path):
            if path.suffix.lower() not in (*SUFFIXES, *_PLAIN):
                raise InputError(f"the name of a file of texts must end in one of {', '.join(SUFFIXES)}, .txt.")
            if (
                path.suffix.lower() in _PLAIN
                and not self.header
                and {*self.file_keys_given()} <= {"header", "encoding"}
            ):
                texts = [line.removesuffix("\n") for line in read_lines(path, self.encoding) if line.strip()]
                if not _is_table(texts):
                    return TextFile(texts, None, {"text": texts})
            named: Iterable[Column] = _USUAL["text"] if self.text is None else [self.text]
            table = self.read_table(path, [*named, self.label if isinstance(self.label, int) else None])
            texts, label = column_of_texts(table, self.text), find_column(table, "label", self.label)
            labels = None if label is None else column_labels(table.columns[label])
            return TextFile(texts, labels, {name: list(cells) for name, cells in table.columns.items()}, label)


def _is_table(lines: list[str]) -> bool:
    """Say whether most lines of a .txt file have a tab between words, or the first is a header such as text,label."""
    names = [name.strip('"') for name in re.split("[,;|]", lines[0].casefold())] if lines else []
    has_header = len(names) > 1 and all(map(str.isidentifier, filter(None, names))) and {*names} & {*_USUAL["text"]}
    return bool(has_header) or 2 * sum("\t" in line.strip() for line in lines) > len(lines)


def load_texts(
    path: str | PathLike[str],
    text: str | int | None = None,
    label: str | int | None = None,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> TextFile:
    """Read CSV, TSV, xlsx, JSON Lines, or a ``.txt`` file with a text on each line.

    text, label: a column's name or its position from 0, if it doesn't have a usual name.
    sheet: the name of a workbook's sheet.
    header: False if the first row holds data.
    encoding: that of a file which is not UTF-8 and has no byte-order mark, such as "windows-1252".
    """
    given = {"text": text, "label": label, "sheet": sheet, "header": header, "encoding": encoding}
    keys = {name: validated(TextFileKeys.__dataclass_fields__[name].type, value, name) for name, value in given.items()}
    return TextFileKeys(**keys).read_texts(validated(Path, path, "path"))


def column_of_texts(table: Table, given: Column | None) -> list[str]:
    if given is None and not table.has_header and len(table.columns) == 1:
        given = 0
    if (name := find_column(table, "text", given)) is None:
        raise no_usual_name(table, "texts", "text")
    for line, cell in zip(table.lines, table.columns[name], strict=True):
        if not isinstance(cell, str):
            raise InputError(f"line {line}: {name} is {'missing' if cell is None else repr(cell)}, not text.")
    return list(table.columns[name])


def find_column(table: Table, option: str, given: Column | None) -> str | None:
    """Return the column that `given` names, in any case; or else the one with a usual name for `option`."""
    if isinstance(given, int) and table.index is not None:  # Positions are the file's, so its index counts.
        if given == 0:
            raise InputError(f"{option}: column 0 has no name, so it is read as an index. Name it in the header.")
        given -= given > 0
    return table.find(option, given, _USUAL.get(option, ()))


def no_usual_name(table: Table, content: str, option: str) -> InputError:
    names = ", ".join(name if len(name) < 40 else reprlib.repr(name) for name in table.columns)
    doubt = f" {NO_HEADER}" if table.header_in_doubt else ""
    return InputError(f"no column has a usual name for {content}. Pick one with {option!r}: {names}.{doubt}")
