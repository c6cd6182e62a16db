"""Read a file with a JSON object on each line."""

import json
from pathlib import Path
from typing import Any

from cfcore.errors import InputError
from cfcore.files import read_lines
from cfcore.tables.cells import composed
from cfcore.tables.table import Table

#: Rows times keys. Rows that each bring keys of their own would fill the memory with blanks.
MAX_CELLS = 2**28


def read_json_lines(path: Path, encoding: str | None) -> Table:
    rows = {line: _object(text, line) for line, text in enumerate(read_lines(path, encoding), 1) if text.strip()}
    if not rows:
        raise InputError("the file is empty.")
    names = dict.fromkeys(name for row in rows.values() for name in row)
    if len(rows) * len(names) > MAX_CELLS:
        raise InputError(f"{len(rows):,} rows with {len(names):,} keys are past the limit of {MAX_CELLS:,} cells.")
    return Table({name: [row.get(name) for row in rows.values()] for name in names}, list(rows))


def _object(text: str, line: int) -> dict[str, Any]:
    try:
        row = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"line {line} is not JSON: {getattr(error, 'msg', error)}.") from error
    if not isinstance(row, dict):
        raise InputError(f'line {line} must be an object, such as {{"text": "..."}}.')
    return {composed(name): cell for name, cell in row.items()}
