"""Read CSV, TSV and JSON Lines files as columns. Cells of delimited files stay text, as written."""

import csv
import io
import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cfcore.errors import InputError
from cfcore.files import read_text

MAX_BYTES = 2**31
SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 10


@dataclass(frozen=True)
class Table:
    columns: dict[str, list[Any]]
    #: The line of the file on which each row begins.
    lines: list[int]


def read_table(path: Path, known: Collection[str]) -> Table:
    """Read a table. Its header is the first row that has one of the `known` names, in any case; else its first row."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"the name of a table must end in one of {', '.join(SUFFIXES)}.")
    text = read_text(path, MAX_BYTES)
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        return _read_json_lines(text)
    separators = "\t" if path.suffix.lower() == ".tsv" else _SEPARATORS
    separator, start = _find_header(text, separators, {name.casefold() for name in known})
    return _read_delimited(text.split("\n", start)[-1], separator, start)


def _find_header(text: str, separators: str, known: Collection[str]) -> tuple[str, int]:
    """Return the separator, and the number of lines above the header."""
    lines = text.split("\n", _TITLE_ROWS)[:_TITLE_ROWS]
    for above in range(len(lines)):
        for separator in separators:
            *titles, header = (_filled(each, separator) for each in lines[: above + 1])
            # A title is narrower than the table, or set off from it. Any other row may be data.
            under_titles = all(len(title) < len(header) for title in titles) or not titles[-1]
            if under_titles and any(cell.casefold() in known for cell in header):
                return separator, above
    first = next((line for line in lines if line.strip()), "")
    return max(separators, key=first.count), 0


def _filled(line: str, separator: str) -> list[str]:
    return list(filter(None, (cell.strip(' "') for cell in line.split(separator))))


def _plain_tsv_rows(text: str, above: int) -> list[tuple[int, list[str]]] | None:
    """Read a row from each line, if all are equally wide. In such a file, a lone quotation mark is only text."""
    rows = [(line, row.split("\t")) for line, row in enumerate(text.split("\n"), above + 1) if row.strip()]
    if len({len(row) for _, row in rows}) != 1 or len(rows[0][1]) == 1:
        return None
    return [(line, [_unquoted(cell) for cell in row]) for line, row in rows]


def _unquoted(cell: str) -> str:
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    return cell[1:-1].replace('""', '"') if quoted else cell


def _rows(text: str, separator: str, above: int) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that isn't blank, with its line."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
    line = above + 1
    limit = csv.field_size_limit(MAX_BYTES - 1)
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield line, row
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {line}: {error}. Put a cell that begins with a quotation mark in quotes, and double its own."
        ) from error
    finally:
        csv.field_size_limit(limit)


def _read_delimited(text: str, separator: str, above: int) -> Table:
    rows = (separator == "\t" and _plain_tsv_rows(text, above)) or list(_rows(text, separator, above))
    if not rows:
        raise InputError("the file is empty.")
    (header_line, header), *body = rows
    names = [name.strip() for name in header]
    while not names[-1]:
        names.pop()
    for name in names:
        if name and names.count(name) > 1:
            raise InputError(f"line {header_line}: two columns are named {name!r}.")
    for line, row in body:
        if len(row) < len(names) or any(map(str.strip, row[len(names) :])):
            raise InputError(
                f"line {line} has {len(row)} cells, but the header has {len(names)}. "
                f"Put a cell that holds {separator!r} or a line break in quotes."
            )
    columns = {name: [row[at] for _, row in body] for at, name in enumerate(names) if name}
    return Table(columns, [line for line, _ in body])


def _read_json_lines(text: str) -> Table:
    rows: dict[int, dict[str, Any]] = {}
    for line, content in enumerate(text.split("\n"), 1):
        if content.strip():
            try:
                rows[line] = json.loads(content)
            except (ValueError, RecursionError) as error:
                raise InputError(f"line {line} is not JSON: {getattr(error, 'msg', error)}.") from error
            if not isinstance(rows[line], dict):
                raise InputError(f'line {line} must be an object, such as {{"text": "..."}}.')
    if not rows:
        raise InputError("the file is empty.")
    names = dict.fromkeys(name for row in rows.values() for name in row)
    return Table({name: [row.get(name) for row in rows.values()] for name in names}, list(rows))
