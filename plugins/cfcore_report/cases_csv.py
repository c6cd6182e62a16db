"""Write the cases of a result as CSV."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cfcore import InputError, ReportFormat, Result
from cfcore.toolkit import spreadsheet_cell


class Csv(ReportFormat):
    """Writes the cases of one result as CSV. Text that a spreadsheet would run as a formula gets a leading quote.

    The second text of a sentence pair has a column of its own, such as ``text_pair`` beside ``text``.
    """

    suffixes = (".csv",)

    def render(self, results: Sequence[Result]) -> str:
        if len(results) > 1:
            raise InputError(f"A CSV file holds the cases of one result, but there are {len(results)}. Name one.")
        rows = csv.writer(file := io.StringIO(), lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        for cases in (_unpaired(result.cases) for result in results if result.cases):
            rows.writerow(map(spreadsheet_cell, cases))
            rows.writerows(map(spreadsheet_cell, row) for row in zip(*cases.values(), strict=True))
        return file.getvalue().encode(errors="backslashreplace").decode()


def _unpaired(cases: Mapping[str, Sequence[Any]]) -> dict[str, Iterable[Any]]:
    columns: dict[str, Iterable[Any]] = {}
    for name, cells in cases.items():
        if name.endswith("text") and f"{name}_pair" not in cases and _holds_pairs(cells):
            columns[name] = (cell and cell[0] for cell in cells)
            columns[f"{name}_pair"] = (cell and cell[1] for cell in cells)
        else:
            columns[name] = cells
    return columns


def _holds_pairs(cells: Sequence[Any]) -> bool:
    """Say whether a column has a pair, and nothing else but empty cells."""
    return all(cell in (None, "") or (isinstance(cell, tuple) and len(cell) == 2) for cell in cells) and any(cells)
