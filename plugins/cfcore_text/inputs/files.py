"""Read texts from a file, or from a table in memory."""

import dataclasses
import itertools
import re
import reprlib
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

import pydantic

from cfcore import DataTable, Expected, InputError, Reader, Use, component
from cfcore.toolkit import (
    column_key,
    column_labels,
    declared_parameters,
    format_suffix,
    frame_table,
    is_word,
    located,
    notes_on_na,
    read_lines,
    reader_for,
    some_of,
    validated,
)

#: A column's name, or its position from 0 (or from -1, the last).
Column: TypeAlias = str | pydantic.StrictInt
#: One column of texts, or the two of a sentence pair.
TextColumns: TypeAlias = Column | tuple[Column, Column]

_PLAIN = (".txt", "")
_LABELS = ("label", "labels", "class", "y", "sentiment", "target")
_USUAL = {
    "text": ("text", "texts", "sentence", "review", "comment", "comment_text", "tweet", "content", "message", "body"),
    "label": _LABELS,
    "y_true": ("y_true", *_LABELS),
}
#: The names by which a header is found. Not "y" or "target", which may be a first row's label.
HEADER_NAMES = (*_USUAL["text"], "label", "y_true")


@dataclasses.dataclass(frozen=True)
class TextFile:
    """A file's texts, its labels if it has any, and all its columns as written."""

    #: Strings, or tuples of two.
    texts: list[Any]
    labels: list[Any] | None
    columns: dict[str, list[Any]]
    label_column: str | None = None
    notes: Sequence[str] = ()


@component
class TableKeys:
    """The parameters with which a check reads a table.

    text: the column of texts, by name or by position from 0. It is needed unless the column has a usual name.
        A list of two columns gives sentence pairs.
    sheet: the name of a workbook's sheet.
    header: True if the first row names the columns, and False if it holds data. By default this is detected.
    encoding: that of a file which is not UTF-8 and has no byte-order mark, such as "windows-1252".
    reader: the name of the `Reader` of the file's format, if the file's suffix doesn't give it.
    """

    _: dataclasses.KW_ONLY
    text: TextColumns | None = None
    sheet: str | None = None
    header: bool | None = None
    encoding: str | None = None
    reader: Use[Reader] | None = None

    #: The names by which the column of texts is found. The first goes before the others.
    usual_names: ClassVar[Sequence[str]] = _USUAL["text"]

    @property
    def text_columns(self) -> Sequence[Column | None]:
        return self.text if isinstance(self.text, tuple) else [self.text]

    def texts_in(self, table: DataTable) -> tuple[list[Any], dict[str, str]]:
        """Return the texts or the pairs, and their columns by role."""
        names = [_text_column(table, given, self.usual_names) for given in self.text_columns]
        if len(names) == 1:
            return list(table.columns[names[0]]), {"text": names[0]}
        table.require_one_role(roles := {"text[0]": names[0], "text[1]": names[1]})
        return list(zip(*(table.columns[name] for name in names), strict=True)), roles

    def read_table(self, path: Path, columns: Sequence[Column | None], sought: Iterable[str]) -> DataTable:
        """The header is found by one of the `sought` names. `columns` are those that the user gave."""
        named = [column_key(column) for column in columns if isinstance(column, str)]
        positions = [column for column in columns if isinstance(column, int)]
        table = self._reader(path).read_as(DataTable, path, Expected([*sought, *positions]))
        if self.header is not None or table.typed or _has_sure_header(table, named):
            return table
        table = dataclasses.replace(table, header_in_doubt=True)
        if positions or any(name in iter(cells) for name, cells in table.columns.items()):
            raise InputError(
                f"line {table.first_line} could be a header or data. If a header, set header=True.{table.header_hint}"
            )
        return table

    def _reader(self, path: Path) -> Reader:
        reader = reader_for(path, self.reader, tables_only=True)
        return reader.with_options(sheet=self.sheet, header=self.header, encoding=self.encoding)


def _has_sure_header(table: DataTable, named: Sequence[str]) -> bool:
    """Say whether the first row has a name that was asked for, or two that are usual or are words above numbers."""
    signs = sum(
        column_key(name) in (*HEADER_NAMES, *_LABELS, "id", "y_pred")
        or (is_word(name) and not re.search(r"\d", name) and not any(map(is_word, itertools.islice(cells, 1000))))
        for name, cells in table.columns.items()
    )
    return signs >= min(2, len(table.columns)) or any(column_key(name) in named for name in table.columns)


@component
class TextFileKeys(TableKeys):
    """The parameters with which a check reads a file of texts.

    label: the column of labels, by name or by position from 0. By default, the one with a usual name, if any.
    """

    _: dataclasses.KW_ONLY
    label: Column | None = None

    def file_keys_given(self) -> list[str]:
        return [name for name in declared_parameters(TextFileKeys) if getattr(self, name) is not None]

    def read_texts(self, path: Path) -> TextFile:
        with located(path):
            given = {*self.file_keys_given()} - {"header", "encoding"}
            if format_suffix(path) not in _PLAIN or self.header or given:
                return self._read_columns(path)
            if self.header is False or not self._reader(path).is_table(path, HEADER_NAMES, (_USUAL["text"], _LABELS)):
                lines = [line.removesuffix("\n") for line in read_lines(path, self.encoding) if line.strip()]
                return TextFile(lines, None, {"text": lines})
            try:
                return self._read_columns(path)
            except InputError as error:
                raise InputError(f"{error} If each whole line is a text, set only header=False.") from error

    def read_frame(self, data: object) -> TextFile | None:
        """Read a data frame, an Arrow table or a Dataset as a file's table is read. Anything else gives None."""
        named = [name for name in (*self.text_columns, self.label) if isinstance(name, str)]
        table = frame_table(data, Expected([*self._sought(), *named]))
        for name in self.file_keys_given():
            if table is None or name not in ("text", "label"):
                raise InputError(f"{name} says how to read a file, but texts is no file.")
        if table is None:
            return None
        if self.text is None and table.find("text", None, self.usual_names) is None:
            raise InputError(
                f"no column has a usual name for texts: {some_of(list(table.columns), 10)}. "
                "Pass one column, or name it as in load_texts(table, text=NAME)."
            )
        return self._texts_of(table)

    def _sought(self) -> Sequence[str]:
        return [name for name in self.text_columns if isinstance(name, str)] or self.usual_names

    def _read_columns(self, path: Path) -> TextFile:
        return self._texts_of(self.read_table(path, [*self.text_columns, self.label], self._sought()))

    def _texts_of(self, table: DataTable) -> TextFile:
        texts, roles = self.texts_in(table)
        label = find_column(table.without(roles.values() if self.label is None else []), "label", self.label)
        table.require_one_role({**roles, "label": label})
        labels = None if label is None else column_labels(table.columns[label])
        columns = {name: list(cells) for name, cells in table.columns.items()}
        return TextFile(texts, labels, columns, label, notes_on_na({"the labels": labels or ()}))


def load_texts(
    path: str | PathLike[str] | Any,
    text: str | int | Sequence[str | int] | None = None,
    label: str | int | None = None,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    reader: Any = None,
) -> TextFile:
    """Read a file of texts, and return its `texts`, its `labels` (or None) and all its `columns`.

    Columns are found by usual names, such as "text", "review" and "label". The function is cfcore's own.

    path: a CSV, TSV, xlsx, JSON Lines or Parquet file, or a ``.txt`` file with a text on each line. A text file may
        end in ``.gz``. Or a table in memory: a pandas or polars DataFrame, an Arrow table or a Hugging Face Dataset.
    text, label: a column's name or its position from 0, if it doesn't have a usual name. Two columns as `text` give
        sentence pairs, as tuples.
    sheet: the name of a workbook's sheet.
    header: True if the first row names the columns, and False if it holds data. By default this is detected.
    encoding: that of a file which is not UTF-8 and has no byte-order mark, such as "windows-1252".
    reader: the name of the `Reader` of the file's format, if the file's suffix doesn't give it.
    """
    given = {"text": text, "label": label, "sheet": sheet, "header": header, "encoding": encoding, "reader": reader}
    keys = {name: validated(TextFileKeys.__dataclass_fields__[name].type, value, name) for name, value in given.items()}
    options = TextFileKeys(**keys)
    in_memory = None if isinstance(path, str | PathLike) else options.read_frame(path)
    return in_memory or options.read_texts(validated(Path, path, "path"))


def _text_column(table: DataTable, given: Column | None, usual: Sequence[str]) -> str:
    if given is None and not table.has_header and len(table.columns) == 1:
        given = -1
    if (name := table.find("text", given, usual)) is None:
        raise no_usual_name(table, "texts", "text")
    for line, cell in zip(table.lines, table.columns[name], strict=True):
        if not isinstance(cell, str):
            raise InputError(f"line {line}: {name} is {'missing' if cell is None else repr(cell)}, not text.")
    return name


def find_column(table: DataTable, option: str, given: Column | None) -> str | None:
    """Return the column that `given` names, in any case; or else the one with a usual name for `option`."""
    return table.find(option, given, _USUAL.get(option, ()))


def no_usual_name(table: DataTable, content: str, option: str) -> InputError:
    names = ", ".join(name if len(name) < 40 else reprlib.repr(name) for name in table.columns)
    return InputError(
        f"no column has a usual name for {content}. Pick one with {option!r}: {names}.{table.header_hint}"
    )
