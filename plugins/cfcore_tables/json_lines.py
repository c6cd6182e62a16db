"""Read a file with a JSON object on each line."""

import json
from pathlib import Path
from typing import Any

from cfcore import DataTable, Expected, InputError, Reader, component
from cfcore.toolkit import composed, read_lines

#: Rows times keys. Rows that each bring keys of their own would fill the memory with blanks.
MAX_CELLS = 2**28


@component
class JsonLines(Reader):
    """Reads a file with a JSON object on each line. Its keys name the columns.

    header: there always is one, so it may only be true.
    encoding: that of a file which is not UTF-8 and has no byte-order mark.
    """

    header: bool | None = None
    encoding: str | None = None

    def read(self, path: Path, expected: Expected) -> DataTable:
        if self.header is False:
            raise InputError("'header' does not apply to JSON Lines, whose keys name the columns. Remove it.")
        rows = {
            line: _object(text, line) for line, text in enumerate(read_lines(path, self.encoding), 1) if text.strip()
        }
        if not rows:
            raise InputError("the file is empty.")
        names = dict.fromkeys(name for row in rows.values() for name in row)
        if len(rows) * len(names) > MAX_CELLS:
            raise InputError(f"{len(rows):,} rows with {len(names):,} keys are past the limit of {MAX_CELLS:,} cells.")
        return DataTable({name: [row.get(name) for row in rows.values()] for name in names}, list(rows), typed=True)


def _object(text: str, line: int) -> dict[str, Any]:
    try:
        row = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"line {line} is not JSON: {getattr(error, 'msg', error)}.") from error
    if not isinstance(row, dict):
        raise InputError(f'line {line} must be an object, such as {{"text": "..."}}.')
    return {composed(name): cell for name, cell in row.items()}
