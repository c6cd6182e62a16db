"""Split a text file into rows. Cells stay text, as written."""

import csv
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from cfcore.errors import InputError
from cfcore.files import MAX_LINE, read_lines
from cfcore.tables.table import Row

#: Stands for any run of blanks.
SPACES = " "


def previews(path: Path, count: int) -> dict[str, list[list[str]]]:
    """Return the first lines as each separator would split them. A title's stray quotation mark does no harm here."""
    lines = list(itertools.islice(read_lines(path), count))
    separators = "\t;|," + SPACES
    return {separator: [_loosely_split(line, separator) for line in lines] for separator in separators}


def _loosely_split(line: str, separator: str) -> list[str]:
    try:
        cells = next(_rows([line], separator, 0), Row(0, [])).cells
    except InputError:
        cells = line.split(separator)
    return [cell.strip().strip('"') for cell in cells]


def read_rows(path: Path, separator: str, above: int) -> list[Row]:
    """Return the rows that aren't blank, after skipping some lines."""

    def lines() -> Iterator[str]:
        return itertools.islice(read_lines(path), above, None)

    plain = separator == "\t" and _plain_tsv_rows(lines(), above)
    first = next(lines(), "")
    spaced = 0 < first.count(separator) == first.count(f"{separator} ")  # As in "id, text, label".
    return plain or list(_rows(lines(), separator, above, spaced))


def _plain_tsv_rows(lines: Iterable[str], above: int) -> list[Row] | None:
    """Read a row from each line, if all are equally wide. In such a file, a lone quotation mark is only text."""
    rows = [
        Row(line, [_unquoted(cell) for cell in text.removesuffix("\n").split("\t")])
        for line, text in enumerate(lines, above + 1)
        if text.strip()
    ]
    return rows if len({len(row.cells) for row in rows}) == 1 and len(rows[0].cells) > 1 else None


def _unquoted(cell: str) -> str:
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    return cell[1:-1].replace('""', '"') if quoted else cell


def _rows(lines: Iterable[str], separator: str, above: int, spaced: bool = False) -> Iterator[Row]:
    if separator == SPACES:
        lines = (" ".join(text.split()) for text in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
    line = above + 1
    limit = csv.field_size_limit(MAX_LINE)
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, cells)
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {line}: {error}. Put a cell that begins with a quotation mark in quotes, and double its own."
        ) from error
    finally:
        csv.field_size_limit(limit)
