"""Find where a table starts below its title, what separates its cells, and whether it has a header."""

import itertools
import math
import reprlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from cfcore import InputError
from cfcore.toolkit import cell_id
from cfcore_tables.cells import cell_number, is_word
from cfcore_tables.table import column_key

#: The cells of each of a file's first lines, blank ones included.
Preview: TypeAlias = Sequence[Sequence[str]]

#: The separator that stands for any run of blanks.
SPACES = " "
TITLE_LINES = 20
PREVIEW_LINES = 50
#: No series begins 0, 1, 2, ... for this long by chance.
_SURELY_NUMBERED = 8


class Row(NamedTuple):
    #: The line of the file on which the row begins.
    line: int
    cells: list[str]


def find_start(previews: Mapping[str, Preview], known: Collection[str], bare_words: bool) -> tuple[str, int]:
    """Return the separator, and the number of lines above the table.

    Among `bare_words`, which have no header, a title looks like a row that lacks its label. It must be set off.
    """
    named = [
        (above, -_filled(preview[above]), separator)
        for separator, preview in previews.items()
        if separator != SPACES and (above := named_header(preview, known)) is not None
    ]
    if named:
        # If nothing splits the header, a comma in the rows below is a fault worth reporting.
        above, _, separator = min(named, key=lambda found: (*found[:2], found[2] != ","))
        return separator, above
    separator = next((each for each, preview in previews.items() if _usual_width(preview) > 1), next(iter(previews)))
    preview = previews[separator]
    above = _title_lines(preview)
    while bare_words and above and _filled(preview[above - 1]):
        above -= 1
    return separator, above


def named_header(preview: Preview, known: Collection[str]) -> int | None:
    """Return the index of the first line that has a known name, and only titles above it."""
    for above, header in enumerate(preview[:TITLE_LINES]):
        if _is_series(header) and not names_any(header, known):
            return None
        titles = [_filled(title) for title in preview[:above]]
        # A title is narrower than the table, or set off from it. Any other row may be data.
        under_titles = all(title < _filled(header) for title in titles) or not titles[-1]
        if under_titles and names_any(header, known) and not _is_caption(preview, above):
            return above
    return None


def _is_series(cells: Sequence[str]) -> bool:
    """Say whether a line has several numbers, and after its first cell nothing else. No title does."""
    return _filled(cells[1:]) > 1 and not any(map(is_word, cells[1:]))


def _is_caption(preview: Preview, at: int) -> bool:
    """Say whether a line such as "Class: 3" stands above a wider row of names."""
    below = next((cells for cells in preview[at + 1 :] if _filled(cells)), [])
    set_off = not any(map(_filled, preview[at + 1 : at + 2]))
    return set_off and _filled(preview[at]) < _filled(below) == _usual_width(preview) and all(map(is_word, below))


def _title_lines(preview: Preview) -> int:
    width = _usual_width(preview)
    fullest = max(map(_filled, preview[1:]), default=width)  # Less, if each row ends in a separator.

    def is_title(cells: Sequence[str]) -> bool:
        filled = [cell for cell in cells if cell]
        if len(cells) == width > 1 and not cells[0] and all(cells[1:]):
            return False  # The header beside an index.
        misfit = len(cells) not in (width, min(width, fullest)) or len(filled) == 1 < width
        return not filled or (misfit and is_word(filled[0]) and (len(filled) == 1 or any(map(is_word, filled[1:]))))

    return len(list(itertools.takewhile(is_title, preview[:TITLE_LINES])))


def _usual_width(preview: Preview) -> int:
    """Return the commonest number of cells; in a tie, that of the later lines."""
    widths = Counter(len(cells) for cells in reversed(preview) if _filled(cells))
    return max(widths, key=widths.__getitem__, default=0)


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def names_any(cells: Sequence[str], known: Collection[str]) -> bool:
    return any(column_key(cell) in known for cell in cells)


def is_header(rows: Sequence[Row], known: Collection[str]) -> bool:
    """Say whether the first row of a table of numbers holds names."""
    first = [cell.strip() for cell in rows[0].cells]
    while not first[-1]:
        first.pop()
    names = [name for at, name in enumerate(first) if _is_name(name, at, rows[1:], known)]
    numbers = [cell for cell in first if cell and not is_word(cell)]
    if len(names) > 1 or (names and not numbers):
        return True
    if names:
        # Alone among numbers, a word may be a label such as "y", or a typing error. Times would be in order.
        if names[0].casefold() in known and _run_one_way(numbers):
            return True
        raise _unsure(rows[0], f", as {reprlib.repr(names[0])} stands among numbers")
    labelled = len(numbers) < _filled(first)
    counted = not labelled and len(numbers) > 1 and numbers == [str(at) for at in range(len(numbers))]
    body = rows[1:PREVIEW_LINES]
    if not first[0] and (counted or (_run_one_way(numbers) and _has_index(body))):
        return True
    if counted and (len(numbers) >= _SURELY_NUMBERED or (len(numbers) > 2 and _hold_fractions(body))):
        return True  # As pandas names columns.
    if counted or (len(numbers) >= (3 if labelled else _SURELY_NUMBERED) and _rise_evenly(numbers)):
        raise _unsure(rows[0], ", as its numbers rise in equal steps")
    if len(numbers) > 2 and _run_one_way(numbers) and _stand_out(numbers, body):
        raise _unsure(rows[0], ", as its numbers are in order, and unlike those below")
    return False


def _has_index(body: Sequence[Row]) -> bool:
    """Say whether each row starts with a whole number or a word of its own."""
    keys = {cell_id(row.cells[0]) for row in body if is_word(row.cells[0]) or row.cells[0].strip().isdecimal()}
    return len(keys) == len(body) > 0


def _hold_fractions(body: Sequence[Row]) -> bool:
    """Say whether there are several rows, and none has only whole numbers."""
    return len(body) > 1 and all(any(value % 1 for value in _values(row.cells)) for row in body)


def _stand_out(numbers: Sequence[str], body: Sequence[Row]) -> bool:
    """Say whether ordered numbers are the only such row, or lie far from the values below, as wavelengths do."""
    below = [row.cells[1:] for row in body]  # The first cell may be a label or an id.
    if len(numbers) >= _SURELY_NUMBERED and below and not any(map(_run_one_way, below)):
        return True
    ours, theirs = _values(numbers), _values(list(itertools.chain(*below)))
    if len(below) < 2 or not (ours and theirs):
        return False
    return max(min(ours) - max(theirs), min(theirs) - max(ours)) > 3 * (max(theirs) - min(theirs)) > 0


def _is_name(cell: str, at: int, body: Sequence[Row], known: Collection[str]) -> bool:
    """A word above numbers is a name. Above other words it is a label, unless it is a known name."""
    if not is_word(cell):
        return False
    below = [each.strip() for row in body for each in row.cells[at : at + 1]]
    return cell not in below and (cell.casefold() in known or (bool(below) and not any(map(is_word, below))))


def _values(cells: Sequence[str]) -> list[float]:
    numbers = (cell_number(cell, "," if "," in cell else ".") for cell in cells)
    return [number for number in numbers if number is not None and math.isfinite(number)]


def _differences(numbers: Sequence[str]) -> list[float]:
    values = [cell_number(cell) or cell_number(cell, ",") or 0 for cell in numbers]
    return [later - earlier for earlier, later in itertools.pairwise(values)]


def _run_one_way(numbers: Sequence[str]) -> bool:
    steps = _differences(numbers)
    return all(step > 0 for step in steps) or all(step < 0 for step in steps)


def _rise_evenly(numbers: Sequence[str]) -> bool:
    """Say whether numbers look like years or wavelengths, which may be rounded."""
    steps = _differences(numbers)
    return all(step > 0 for step in steps) and max(steps) < 1.2 * min(steps)


def _unsure(row: Row, reason: str) -> InputError:
    return InputError(f"line {row.line} could be a header or data{reason}. Say which with 'header': true or false.")
