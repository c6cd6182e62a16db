"""Draw the views that are text: tables and diffs. Lengths are in points."""

import itertools
import unicodedata
from collections.abc import Iterator, Sequence

from cfcore import Table, TextDiff, TextDiffs
from cfcore_report.figures.sheet import COLOURS, GREY, Sheet
from cfcore_report.figures.typesetting import LEADING, SIZE, escaped, height

#: Between columns, between rows, and from the top of a line to its baseline.
_GUTTER, _PADDING, _BASELINE = 6.0, 2.0, 7.0
#: More rows than these fit no page.
_ROWS = 60
#: The most lines of a cell or a diff, and the characters that are kept at each end of a long unchanged piece.
_LINES, _CONTEXT = 12, 80
#: For each kind of piece of a diff, its colour and how far above the baseline it is ruled.
_MARKS = {"same": ("black", None), "old": (COLOURS[1], 0.28 * SIZE), "new": (COLOURS[0], -1.3)}


def draw_table(sheet: Sheet, view: Table) -> None:
    """Rule a table as booktabs does. One that is too wide goes on below, with its first columns repeated."""
    if not view.columns:
        sheet.remarks.append("There is nothing to draw.")
        return
    rows, numeric = [view.columns, *view.rows[:_ROWS]], view.numeric
    bold = {(row + 1, column) for row, column in view.bold}
    least, most = _column_widths(sheet, rows, bold)
    splits = list(_split_columns(least, numeric, sheet.width))
    repeated = set(splits[0]).intersection(*splits)
    if numbered := len(splits) > 1 and len({tuple(row[at] for at in repeated) for row in rows}) < len(rows):
        # The repeated columns don't tell the rows apart, so a row's number leads it in every part.
        rows = [[str(number or "#"), *row] for number, row in enumerate(rows)]
        numeric, bold = [False, *numeric], {(row, column + 1) for row, column in bold}
        least, most = _column_widths(sheet, rows, bold)
        splits = list(_split_columns(least, numeric, sheet.width))
    parts = []
    for columns in splits:
        widths = _share_out([least[at] for at in columns], [most[at] for at in columns], sheet.width)
        cells = [
            [
                sheet.type.wrap(row[at], width, _LINES, (number, at) in bold)
                for at, width in zip(columns, widths, strict=True)
            ]
            for number, row in enumerate(rows)
        ]
        parts.append((columns, widths, cells, [max(map(height, row)) + _PADDING for row in cells]))
    # Rows are given up before columns are.
    fitting = (n for n in range(len(rows), 2, -1) if sum(sum(part[3][:n]) + 7 for part in parts) <= sheet.room)
    count = next(fitting, min(2, len(rows)))
    if count <= len(view.rows):
        sheet.remarks.append(f"Of {len(view.rows):,} rows, the first {count - 1} are drawn.")
    for number, (columns, widths, cells, heights) in enumerate(parts):
        tops = [*itertools.accumulate(heights[:count], initial=1.0)]
        if number and tops[-1] > sheet.room:
            drawn = splits[number - 1][-1] + 1 - numbered
            sheet.remarks.append(f"Of {len(view.columns):,} columns, the first {drawn} are drawn.")
            break
        lefts = [*itertools.accumulate((width + _GUTTER for width in widths), initial=0.0)]
        axes = sheet.canvas(tops[-1] + 3)
        axes.hlines([tops[0], tops[1], tops[-1] + 1], 0, lefts[-1] - _GUTTER, color="black", linewidth=[0.8, 0.4, 0.8])
        for row, (at, column) in itertools.product(range(count), enumerate(columns)):
            x, align = (lefts[at] + widths[at], "right") if numeric[column] else (lefts[at], "left")
            weight = "bold" if (row, column) in bold else "normal"
            for line, text in enumerate(cells[row][at].split("\n")):
                axes.text(x, tops[row] + 1 + _BASELINE + line * LEADING, text, ha=align, weight=weight)


def _column_widths(
    sheet: Sheet, rows: Sequence[Sequence[str]], bold: set[tuple[int, int]]
) -> tuple[list[float], list[float]]:
    """Return what each column needs so as to break no word of ordinary length, and so as to break no line."""
    least, most = [0.0] * len(rows[0]), [0.0] * len(rows[0])
    for number, row in enumerate(rows):
        for at, cell in enumerate(row):
            text, is_bold = sheet.type.drawable(cell.replace("\n", " ")), (number, at) in bold
            words = sheet.type.words(text, 0.4 * sheet.width, is_bold)
            most[at] = max(most[at], whole := sheet.type.width(text, is_bold))
            # A short cell stays on one line, and prose needs more than its longest word.
            prose = min(whole, 0.28 * sheet.width) if number else 0
            least[at] = max([least[at], prose, *(sheet.type.width(word.rstrip(), is_bold) for word in words)])
    return least, most


def _split_columns(widths: Sequence[float], numeric: Sequence[bool], room: float) -> Iterator[list[int]]:
    """Yield the columns of each part of a table. Each part repeats the columns of text that lead up to the numbers."""

    def span(columns: Sequence[int]) -> float:
        return sum(widths[at] + _GUTTER for at in columns) - _GUTTER

    keys = list(range(max(1, numeric.index(True) if any(numeric) else 1)))
    while keys and span(keys) + _GUTTER + max(widths[len(keys) :], default=0) > room:
        keys.pop()
    part = list(keys)
    for at in range(len(keys), len(widths)):
        if span([*part, at]) > room:
            yield part
            part = list(keys)
        part.append(at)
    yield part


def _share_out(least: Sequence[float], most: Sequence[float], room: float) -> list[float]:
    """Give each column its least width, and of the rest a share in proportion to what it lacks."""
    spare, lacking = room - sum(least) - _GUTTER * (len(least) - 1), sum(most) - sum(least)
    share = min(1, spare / lacking) if lacking > 0 else 1
    return [low + share * (high - low) + 1e-6 for low, high in zip(least, most, strict=True)]


def draw_diffs(sheet: Sheet, view: TextDiffs) -> None:
    """Strike out what was removed, and underline what was put in."""
    sheet.remarks += ["There is nothing to draw."] * (not view.diffs)
    for number, diff in enumerate(view.diffs):
        lines = _diff_lines(sheet, diff)
        caption = sheet.type.wrap(diff.caption, sheet.width)
        needed = LEADING * len(lines) + (height(caption) if caption else 0) + _PADDING
        if number and needed > sheet.room:
            sheet.remarks.append(f"Of {len(view.diffs):,} texts, the first {number} are drawn.")
            break
        axes = sheet.canvas(needed)
        mirrored = _is_right_to_left("".join(text for line in lines for _, text in line))
        for at, line in enumerate(lines):
            x, y = 0.0, _BASELINE + at * LEADING
            for kind, words in itertools.groupby(line, key=lambda word: word[0]):
                text, (colour, rise) = "".join(word for _, word in words), _MARKS[kind]
                width = sheet.type.exact_width(text)
                start = sheet.width - x - width if mirrored else x
                axes.text(start, y, text, color=colour)
                if rise is not None:
                    axes.hlines(y - rise, start, start + width, color=colour, linewidth=0.6)
                x += width
        axes.text(0, LEADING * len(lines) + 1, caption, va="top", color=GREY)


def _diff_lines(sheet: Sheet, diff: TextDiff) -> list[list[tuple[str, str]]]:
    """Return the lines of a diff, each as the kind and text of its words."""
    lines: list[list[tuple[str, str]]] = [[]]
    x, room = 0.0, sheet.width - 2 * SIZE
    for kind, text in _pieces(diff):
        for word in sheet.type.words(sheet.type.drawable(text), room):
            if x and x + sheet.type.width(word) > room:
                if len(lines) == _LINES:
                    lines[-1].append(("same", "…"))
                    return lines
                lines.append([])
                x = 0.0
            lines[-1].append((kind, word))
            x += sheet.type.width(word)
    return lines


def _pieces(diff: TextDiff) -> Iterator[tuple[str, str]]:
    """Yield the kind and text of each piece. Long unchanged ones are cut, and invisible changes are escaped."""
    for old, new in diff.pieces:
        if old == new:
            text = old.replace("\n", " ")
            yield "same", f"{text[:_CONTEXT]} … {text[-_CONTEXT:]}" if len(text) > 3 * _CONTEXT else text
        else:
            for kind, text in (("old", old), ("new", new)):
                yield kind, "".join(escaped(each) if unicodedata.category(each) == "Cf" else each for each in text)


def _is_right_to_left(text: str) -> bool:
    return next((kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL")), "L") != "L"
