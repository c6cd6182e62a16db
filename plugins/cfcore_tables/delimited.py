"""Split a text file into rows. Cells stay text, as written."""

import csv
import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from cfcore import InputError
from cfcore_tables.cells import is_word
from cfcore_tables.headers import SPACES, Row
from cfcore_tables.text_files import read_lines

#: Characters. The csv module's own limit would refuse a long document.
_MAX_CELL = 2**26
#: A first line that tells Excel the separator.
_HINT = re.compile(r'"?sep=(.)"?[,;|\s]*', re.IGNORECASE)


class DelimitedFile:
    def __init__(self, path: Path, encoding: str | None, known: Collection[str]) -> None:
        self._path, self._encoding, self._known = path, encoding, known
        hint = _HINT.fullmatch(next(read_lines(path, encoding), ""))
        self._declared = hint[1] if hint else None

    def previews(self, count: int) -> dict[str, list[list[str]]]:
        """Return the first lines as each separator would split them. A title's stray quotation mark does no harm."""
        lines = list(itertools.islice(self._lines(0), count))
        separators = self._declared or "\t;|," + SPACES
        return {separator: [_loosely_split(line, separator) for line in lines] for separator in separators}

    def rows(self, separator: str, above: int) -> Iterator[Row]:
        """Return the rows that aren't blank, after skipping some lines."""
        if separator == "\t" and _has_a_row_on_each_line(lambda: self._lines(above), above):
            return (
                Row(line, [_unquoted(cell) for cell in text.removesuffix("\n").split("\t")])
                for line, text in enumerate(self._lines(above), above + 1)
                if text.strip()
            )
        first = next(self._lines(above), "")
        spaced = 0 < first.count(separator) == first.count(f"{separator} ")  # As in "id, text, label".
        return _rows(self._lines(above), separator, above, spaced)

    def _lines(self, above: int) -> Iterator[str]:
        lines = read_lines(self._path, self._encoding)
        if self._declared:
            return itertools.islice(itertools.chain(["\n"], itertools.islice(lines, 1, None)), above, None)
        return itertools.islice(_uncommented(lines, self._known), above, None)


def _uncommented(lines: Iterator[str], known: Collection[str]) -> Iterator[str]:
    """Return the lines, without the "# " that numpy.savetxt puts before a header."""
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


def _has_a_row_on_each_line(lines: Callable[[], Iterator[str]], above: int) -> bool:
    """Say whether every line of a TSV file is as wide as the table. If so, a lone quotation mark is only text."""
    shapes = {(text.count("\t"), text.rstrip().count("\t")) for text in lines() if text.strip()}
    if any(filled for _, filled in shapes):
        return min(tabs for tabs, _ in shapes) >= max(filled for _, filled in shapes)
    if all(tabs for tabs, _ in shapes):
        return True
    try:
        joined = [row for row in _rows(lines(), "\t", above) if "\n" in row.cells[0]]
    except InputError:  # No program that quotes cells wrote it.
        return True
    for line, cells in joined:
        last = line + cells[0].count("\n")
        raise InputError(
            f"lines {line} to {last} could be one cell in quotation marks, or a row each. "
            "If they are one, save the table as CSV; renaming it to .csv will do if no cell has a comma. "
            "If each line is a text, rename it to .txt, delete any header line, and name no columns."
        )
    return False


def _unquoted(cell: str) -> str:
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    return cell[1:-1].replace('""', '"') if quoted else cell


def _rows(lines: Iterable[str], separator: str, above: int, spaced: bool = False) -> Iterator[Row]:
    if separator == SPACES:
        lines = (" ".join(text.split()) for text in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
    line, single = above + 1, False
    limit = csv.field_size_limit(_MAX_CELL)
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
