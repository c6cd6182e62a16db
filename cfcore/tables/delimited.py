"""Split a text file into rows. Cells stay text, as written."""

import csv
import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from cfcore.errors import InputError
from cfcore.files import MAX_LINE, read_lines
from cfcore.tables.cells import is_word
from cfcore.tables.table import Row

#: Stands for any run of blanks.
SPACES = " "


def previews(path: Path, count: int, known: Collection[str]) -> dict[str, list[list[str]]]:
    """Return the first lines as each separator would split them. A title's stray quotation mark does no harm here."""
    lines = list(itertools.islice(_lines(path, known), count))
    separators = "\t;|," + SPACES
    return {separator: [_loosely_split(line, separator) for line in lines] for separator in separators}


def _lines(path: Path, known: Collection[str]) -> Iterator[str]:
    """Return the lines, without the "# " that numpy.savetxt puts before a header."""
    lines = read_lines(path)
    comment = None
    for line in lines:
        if comment is not None:
            yield comment[2:] if _names_columns(comment[2:], line, known) else comment
        if not line.startswith("# "):
            yield line
            yield from lines
            return
        comment = line
    yield from filter(None, [comment])


def _names_columns(comment: str, below: str, known: Collection[str]) -> bool:
    """Say whether a comment has a name for each number below it, and either a known name or only numbered ones."""
    names, cells = (re.findall(r"[^\s,;|]+", text) for text in (comment.casefold(), below))
    if not names or len(names) != len(cells) or any(map(is_word, cells)) or not all(map(is_word, names)):
        return False
    return names[0] in known or names[-1] in known or all(re.search(r"\d", name) for name in names)


def _loosely_split(line: str, separator: str) -> list[str]:
    try:
        cells = next(_rows([line], separator, 0), Row(0, [])).cells
    except InputError:
        cells = line.split(separator)
    return [cell.strip().strip('"') for cell in cells]


def read_rows(path: Path, separator: str, above: int, known: Collection[str]) -> list[Row]:
    """Return the rows that aren't blank, after skipping some lines."""

    def lines() -> Iterator[str]:
        return itertools.islice(_lines(path, known), above, None)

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
    line, single = above + 1, False
    limit = csv.field_size_limit(MAX_LINE)
    try:
        for cells in reader:
            # In a single column, "" is an empty cell and not a blank line.
            if any(map(str.strip, cells)) or (single and cells == [""]):
                single = len(cells) == 1
                yield Row(line, cells)
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {line}: {error}. Put a cell that begins with a quotation mark in quotes, and double its own."
        ) from error
    finally:
        csv.field_size_limit(limit)
