"""Read a table's cell as a number, a label or a missing value, and write one, alike for every file format."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Number
from typing import Any, Literal, TypeAlias

from cfcore import InputError
from cfcore.toolkit import Labels, cell_id, is_missing

#: The character before the decimals of a number.
DecimalMark: TypeAlias = Literal[".", ","]

_MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "null", "none"})
#: In these spellings only, as "None", "Null" and "Na" are names of real classes. The second line has the
#: errors of spreadsheets, in several languages.
_NO_LABEL = re.compile(
    r"NA|N/A|n/a|<NA>|NaN|NAN|-?nan|NULL|null"
    r"|#(?:NA|NV|N/[ABD]|\u041d/\u0414|GETTING_DATA|[¡¿]?[A-ZÀ-Þ\u0410-\u042f/0.]+[!?])|Err:5\d\d"
)
#: As accountants write a negative number: (1.25) or 1.25-.
_NEGATIVE = re.compile(r"\(([0-9.,]+[.,][0-9]+)\)|([0-9.,]+[.,][0-9]+)-")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9][0-9]{{0,2}}(?:[{other}'\u2019 \xa0\u202f][0-9]{{3}})+(?:[{mark}][0-9]*)?")
    for mark, other in (".,", ",.")
}


def marks_missing(cell: object) -> bool:
    """Say whether a cell, as a label or a group, stands for none: NA, null, #DIV/0! and the like."""
    return _NO_LABEL.fullmatch(str(cell).strip()) is not None


def missing_marks(cells: Iterable[object]) -> set[str]:
    """Return the marks of missing values in a column. Among codes of two letters, such as EU, NA is one more."""
    texts = {str(cell).strip() for cell in cells if cell is not None} - {""}
    marks = set(filter(marks_missing, texts))
    coded = texts > marks and all(re.fullmatch("[A-Z]{2}", text) for text in texts - marks)
    return marks - {"NA"} if coded else marks


def notes_on_na(columns: Mapping[str, Iterable[object]]) -> list[str]:
    """Return a note for each column, as it was read, in which NA stayed a name."""
    kept = [name for name, labels in columns.items() if "NA" in set(map(str, labels))]
    return [f"NA in {name} was read as a name. If it means a missing value, empty those cells." for name in kept]


def column_labels(cells: Sequence[object]) -> list[object]:
    """Read labels, predictions or groups. A missing one is None."""
    marks = missing_marks(cells)
    return [None if str(cell).strip() in marks else cell_id(cell) for cell in cells]


def cell_number(cell: str, decimal: DecimalMark = ".") -> float | None:
    """Return the number that a cell holds, NaN if it marks a missing one, and None for anything else."""
    text = cell.strip().replace("\u2212", "-").replace("\uff0e", ".").replace("\uff0d", "-")
    if text.endswith((")", "-")) and (negative := _NEGATIVE.fullmatch(text)):
        text = f"-{negative[1] or negative[2]}"
    if text.casefold() in _MISSING:
        return math.nan
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^-+0-9{decimal}]", "", text)
    if "_" in text or (decimal == "," and "." in text):
        return None
    try:
        return float(text.replace(decimal, "."))
    except ValueError:
        return None


def is_word(cell: str) -> bool:
    """Say whether a cell is neither a number, with either decimal mark, nor missing."""
    return cell_number(cell, ".") is None and cell_number(cell, ",") is None


def decimal_mark(cells: Iterable[str]) -> DecimalMark | None:
    """Return the mark of the first number that can be read in only one way."""
    for cell in cells:
        point, comma = cell_number(cell, "."), cell_number(cell, ",")
        if (point is None) != (comma is None):
            return "," if point is None else "."
    return None


def require_comparable(first: str, these: Labels, second: str, those: Labels) -> None:
    """Refuse two named sets of labels whose types differ, as text and numbers do: no two would ever be equal."""
    mine, theirs = _examples(these), _examples(those)
    if mine and theirs and mine.keys().isdisjoint(theirs):
        (kind, label), (other_kind, other) = mine.popitem(), theirs.popitem()
        raise InputError(
            f"{first} has {kind} labels such as {label!r}, but {second} has {other_kind} labels such as "
            f"{other!r}, and the two never match. Convert one of them."
        )


def _examples(labels: Labels) -> dict[str, Any]:
    def kind(label: object) -> str:
        return "text" if isinstance(label, str) else "numeric" if isinstance(label, Number) else type(label).__name__

    return {kind(label): label for label in labels.ravel() if not is_missing(label)}


def spreadsheet_cell(value: object) -> object:
    """Return a value for a CSV cell: None for NaN, and a ``'`` before text that would run as a formula."""
    if value is None or isinstance(value, int | float):
        return None if value != value else value
    text = str(value)
    return "'" * (text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@"))) + text
