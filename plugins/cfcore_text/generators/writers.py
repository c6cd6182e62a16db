"""Write rows as lines, CSV or JSON Lines, so that no terminal or spreadsheet obeys them."""

import csv
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, TextIO

from cfcore.toolkit import printable, spreadsheet_cell

Columns = Mapping[str, Sequence[Any]]


class Writer(ABC):
    """Writes one batch of rows after another. `altered` counts the values that had to change to stay text."""

    alteration: ClassVar[str] = ""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self.altered = 0

    @abstractmethod
    def write(self, columns: Columns) -> None: ...

    def _counted(self, value: str, safe: str) -> str:
        self.altered += safe != value
        return safe


class Lines(Writer):
    """The first column, with a line for each value."""

    alteration = "Texts with line breaks or control characters, which are written as escapes"

    def write(self, columns: Columns) -> None:
        self._file.writelines(f"{self._counted(text, printable(text))}\n" for text in next(iter(columns.values())))


class Csv(Writer):
    alteration = "Cells that got a ' in front, or escapes, so that no spreadsheet or terminal obeys them"

    def __init__(self, file: TextIO) -> None:
        super().__init__(file)
        self._rows = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        self._on_screen, self._begun = file.isatty(), False

    def write(self, columns: Columns) -> None:
        if not self._begun:
            self._rows.writerow(map(self._cell, columns))
            self._begun = True
        self._rows.writerows(map(self._cell, row) for row in zip(*columns.values(), strict=True))

    def _cell(self, value: object) -> object:
        if not isinstance(cell := spreadsheet_cell(value), str):
            return cell
        return self._counted(str(value), printable(cell) if self._on_screen else cell)


class JsonLines(Writer):
    def write(self, columns: Columns) -> None:
        for row in zip(*columns.values(), strict=True):
            values = (None if isinstance(value, float) and not math.isfinite(value) else value for value in row)
            line = json.dumps(dict(zip(columns, values, strict=True)), ensure_ascii=False, default=str)
            if printable(line) != line:
                line = "".join(each if printable(each) == each else f"\\u{ord(each):04x}" for each in line)
            self._file.write(f"{line}\n")


WRITERS: Mapping[str, type[Writer]] = {"text": Lines, "csv": Csv, "jsonl": JsonLines}
