"""Read the tables and columns of pandas, polars, pyarrow and Hugging Face's datasets, without importing any."""

import datetime
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from cfcore import Expected, InputError
from cfcore.toolkit import composed, is_missing, some_of, to_python
from cfcore_tables.table import DataTable, column_key

#: What pyarrow calls a level of a pandas index that has no name. polars and datasets keep it as a column.
_UNNAMED_LEVEL = re.compile(r"__index_level_\d+__")
#: What a ClassLabel column holds for a row that has no label, as in the test splits of GLUE.
_NO_CLASS = -1


class _Column(NamedTuple):
    name: str
    cells: Sequence[Any]
    is_index: bool = False
    is_class: bool = False


@dataclass(frozen=True)
class _FrameTable(DataTable):
    #: The ClassLabel columns. They hold numbers, but no measurements.
    class_columns: Sequence[str] = ()


def frame_table(data: object, expected: Expected | None = None) -> DataTable | None:
    """Return a data frame, an Arrow table or a Hugging Face Dataset as a `DataTable`, and None for anything else.

    A missing cell is None. A pandas index is no column, but for the levels whose names are `expected`.
    """
    _refuse_unloaded(data)
    if _is_a(data, "pandas", "DataFrame"):
        columns = _of_pandas(data)
    elif _is_a(data, "polars", "DataFrame"):
        columns = _of_polars(data)
    elif _is_a(data, "pyarrow", "Table", "RecordBatch"):
        columns = _of_arrow(data)
    elif _is_a(data, "datasets", "Dataset"):
        columns = _of_dataset(data)
    else:
        return None
    return _table(columns, expected or Expected())


def plain_column(data: Any) -> Any:
    """Return a column of a Hugging Face Dataset as a list, with None for no label. Leave other things alone."""
    _refuse_unloaded(data)
    if _is_a(data, "datasets", "Column"):
        cells, feature = data[:], data.features
    elif _is_a(data, "datasets", "IterableColumn"):
        cells, feature = data, (getattr(data.source, "features", None) or {}).get(data.column_name)
    else:
        return data
    cells = list(map(to_python, to_python(cells)))
    return _without_no_class(cells) if _is_a(feature, "datasets", "ClassLabel") else cells


def _is_a(data: object, library: str, *names: str) -> bool:
    return any(cls.__name__ in names and cls.__module__.partition(".")[0] == library for cls in type(data).__mro__)


def _refuse_unloaded(data: Any) -> None:
    if _is_a(data, "datasets", "DatasetDict", "IterableDatasetDict"):
        raise InputError(f"a DatasetDict holds several splits. Pick one by its name: {some_of(list(map(repr, data)))}.")
    if _is_a(data, "datasets", "IterableDataset"):
        raise InputError(
            "a streaming Dataset may have no end. Load some of its rows, as with "
            "Dataset.from_list(list(stream.take(1000)), features=stream.features)."
        )
    if _is_a(data, "polars", "LazyFrame"):
        raise InputError("a LazyFrame has no rows yet. Call .collect() on it.")


def _of_pandas(frame: Any) -> list[_Column]:
    columns = [_Column(str(name), column.tolist()) for name, column in frame.items()]
    names = ("" if name is None else str(name) for name in frame.index.names)
    return columns + [_Column(name, frame.index.get_level_values(at).tolist(), True) for at, name in enumerate(names)]


def _of_polars(frame: Any) -> list[_Column]:
    return [_Column(column.name, column.to_list()) for column in frame.get_columns()]


def _of_arrow(table: Any) -> list[_Column]:
    """The schema's metadata says which columns are pandas' index, and which are datasets' ClassLabel."""
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    described = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
    features = described.get("info", {}).get("features") or {}
    columns = []
    for name, column in zip(table.schema.names, table.columns, strict=True):
        is_class = isinstance(features.get(name), dict) and features[name].get("_type") == "ClassLabel"
        columns.append(_Column(name, column.to_pylist(), name in index, is_class))
    for level in (level for level in index if isinstance(level, dict)):  # A RangeIndex is stored by its bounds.
        if len(rows := range(level["start"], level["stop"], level["step"])) == table.num_rows:
            columns.append(_Column(str(level["name"] or ""), rows, True))
    return columns


def _of_dataset(dataset: Any) -> list[_Column]:
    """After shuffle, select or filter, only indexing gives the rows: ``dataset.data`` is still the whole table."""
    form = dataset.format
    if form["type"] == "custom":
        raise InputError(
            "the Dataset has a transform, so its rows differ from what it stores. Apply the transform with .map, "
            "drop it with .with_format(None), or pass single columns."
        )
    shown = dataset.column_names if form["output_all_columns"] else form["columns"]
    table = dataset.with_format("arrow", columns=shown)[:]
    classes = {name for name, feature in dataset.features.items() if _is_a(feature, "datasets", "ClassLabel")}
    names = (name for name in dataset.column_names if name in shown)
    return [_Column(name, table[name].to_pylist(), is_class=name in classes) for name in names]


def _without_no_class(cells: Iterable[Any]) -> list[Any]:
    return [None if cell == _NO_CLASS else cell for cell in cells]


def _table(given: Sequence[_Column], expected: Expected) -> DataTable:
    sought = {column_key(name) for name in expected.columns if isinstance(name, str)}
    own = [column for column in given if not (column.is_index or _UNNAMED_LEVEL.fullmatch(column.name))]
    levels = [column for column in given if column.is_index or _UNNAMED_LEVEL.fullmatch(column.name)]
    wanted = sought - {column_key(column.name) for column in own}
    columns: dict[str, list[Any]] = {}
    repeats, classes = {}, []
    for at, column in enumerate([*own, *(level for level in levels if column_key(level.name) in wanted)]):
        key = name = composed(column.name.strip())
        if name in columns:
            repeats[key := f"{name} (column {at + 1})"] = name
        cells = _without_no_class(column.cells) if column.is_class else column.cells
        columns[key] = [_plain(cell, expected.numbers) for cell in cells]
        classes += [key] * column.is_class
    if not own:
        raise InputError("the table has no columns.")
    unused = [level.cells for level in levels if column_key(level.name) not in wanted]
    index = None if not unused else unused[0] if len(levels) == 1 else list(zip(*unused, strict=True))
    lines, positions = range(1, len(own[0].cells) + 1), list(columns)[: len(own)]
    return _FrameTable(
        columns, lines, index=index, repeats=repeats, positions=positions, typed=True, class_columns=classes
    )


def _plain(cell: Any, as_number: bool) -> Any:
    """Return a cell as a Python value. `as_number` makes a boolean 0 or 1, and a duration its seconds."""
    if type(cell) in (str, int, float):
        return cell if cell == cell else None
    if hasattr(cell, "iloc") and cell.index.dtype.kind != "O":  # In sktime's panels, its index is time.
        cell = cell.sort_index()
    if isinstance(cell, list) or isinstance(cell := to_python(cell), list):
        return list(map(to_python, cell)) if cell and hasattr(cell[0], "shape") else cell
    if is_missing(cell):
        return None
    if isinstance(cell, Decimal):
        return int(cell) if cell.is_finite() and cell == int(cell) else float(cell)
    if as_number and isinstance(cell, datetime.timedelta):
        return cell.total_seconds()
    return int(cell) if as_number and isinstance(cell, bool) else cell
