"""Read the files that an ``evaluate`` or ``compare`` check names, each as its key needs it."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from cfcore import Context, InputError
from cfcore.toolkit import construct, encoding_example, installed_plugins, located, notes_on_na, reader_for, validated
from cfcore_series.inputs.arrays import read_series
from cfcore_series.readers.labels import read_labels
from cfcore_series.readers.loading import read_file
from cfcore_series.readers.numbers import read_columns
from cfcore_series.readers.numpy_files import Numpy, names_array, read_arrays
from cfcore_series.readers.options import Options
from cfcore_series.readers.series_file import SeriesFile, trimmed_lengths
from cfcore_series.readers.tabular import single_column
from cfcore_series.series import Form, Layout, Named

#: A path, or a mapping of "path" and the options of `load_series`.
DataFile: TypeAlias = str | dict[str, Any]

_Names: TypeAlias = Mapping[str, Sequence[object]]

_LABELS = {"y": "X", "y_cf": "X_cf", "y_train": "X_train"}
_OURS = (".ts", ".arff")
_NUMBERS = ("time_per_instance", "hardness_scores")
_PER_TRAINING_CASE = ("X_train", "y_train", "hardness_scores")
_SETS = ("X_cf", "perturbed_inputs", "cf_sets")
_SERIES = ("X", "X_train", *_SETS)
#: Each key that names a file, with the array that a bare .npz supplies if it has none of the key's name.
FILE_KEYS = dict.fromkeys([*_NUMBERS, *_SETS]) | dict.fromkeys(_LABELS.values(), "X") | dict.fromkeys(_LABELS, "y")


class _Source(NamedTuple):
    reference: str
    options: Options


def is_data_file(value: object) -> bool:
    """Say whether a third party's input is surely a file of ours. A bare "a.csv" may be a path that it wants."""
    if not (isinstance(value, Mapping) and isinstance(path := value.get("path"), str)):
        return names_array(value) or (isinstance(value, str) and value.lower().endswith(_OURS))
    is_built_in = installed_plugins().built_ins("readers", Path(path).suffix.lower()[1:]) and not names_array(path)
    return bool(is_built_in) or "reader" in value


class Loaded(NamedTuple):
    data: dict[str, Any]
    #: What the readers assumed.
    notes: list[str]
    #: The keys whose files of series hold labels too.
    labelled: list[str]


def read_files(
    files: Mapping[str, DataFile],
    context: Context,
    layout: Layout | None,
    *,
    X: Any = None,
    counterfactuals: Collection[str] = (),
) -> Loaded:
    """`X` stands for queries that come from no file. The keys in `counterfactuals` are read as ``X_cf`` is."""
    sources = {key: _source(key, file) for key, file in files.items()}
    arrays = {key: source.reference for key, source in sources.items() if names_array(source.reference)}
    data = read_arrays(arrays, context, FILE_KEYS)
    series: dict[str, SeriesFile] = {}
    names: dict[str, _Names] = {}
    for key, (reference, options) in sources.items():
        with located(key), encoding_example(f'{{ path = "{reference}", encoding = "windows-1252" }}'):
            if key in arrays and options.layout is None:
                Numpy().with_options(**vars(options))  # It has none but the layout.
            elif options.layout is not None:
                raise InputError("'layout' is a key of the check, and holds for all its arrays.")
            elif key in (*_LABELS, *_NUMBERS):
                data[key], names[key] = _column(key, context.path(reference), options)
            else:
                series[key] = read_file(context.path(reference), options)
    _require_same_order(names | {key: file.names for key, file in series.items()}, counterfactuals)
    labels = {key: data[key].tolist() for key in _LABELS if key in names}
    for key, column in labels.items():
        for row in (row for row, label in enumerate(column) if label is None):
            # A failed attempt needs no label.
            if key != "y_cf" or ("X_cf" in series and not np.isnan(series["X_cf"].X[row : row + 1]).all()):
                raise InputError(
                    f"{key}: {sources[key].reference}: label {row + 1} of {len(column)} is empty, or a mark such as "
                    "NA, and so is missing. Fill it in. If that is a real name, spell it another way."
                )
    data |= _in_one_form(series, data.get("X", X), layout, counterfactuals)
    notes = [f"{key}: {note}" for key, file in series.items() for note in file.notes] + notes_on_na(labels)
    return Loaded(data, notes, [key for key, file in series.items() if file.y is not None])


def _source(key: str, file: DataFile) -> _Source:
    options = {"path": file} if isinstance(file, str) else dict(file)
    with located(key):
        return _Source(validated(str, options.pop("path", None), "path"), construct(Options, options))


def _column(key: str, path: Path, options: Options) -> tuple[Any, _Names]:
    """Return a table's single column, the labels of a file of series, or its one series of numbers; and any ids."""
    with located(path):
        reader = reader_for(path, options.reader)
        if reader.gives == "table" and (table := single_column(path, reader, options)):
            [(name, cells)] = table.columns.items()
            column = read_labels(cells) if key in _LABELS else read_columns(table, [name], options.decimal)[:, 0]
            return column, {"cases": table.index} if table.index else {}
    file = read_file(path, options)
    ids = {axis: names for axis, names in file.names.items() if axis == "cases"}
    # Beside a column of predictions, "label" is likely the truth.
    rival = options.label is None and any("pred" in str(name).casefold() for name in file.names.get("steps", ()))
    if key in _LABELS and file.y is not None and not rival:
        return file.y, ids
    if key in _NUMBERS and file.X.size == max(file.X.shape):
        return file.X.ravel(), ids
    raise InputError(f"{path}: the file has several columns, and none is clearly {key}. Pick one with 'value'.")


def _require_same_order(names: Mapping[str, _Names], counterfactuals: Collection[str]) -> None:
    """Refuse a file that has another's cases or channels shuffled. Steps are matched as a DataFrame's columns are."""
    for key, axes in names.items():
        for axis, theirs in axes.items():
            if axis == "steps" and key in (*_SERIES, *counterfactuals):
                continue
            leader = "X_train" if axis == "cases" and key in _PER_TRAINING_CASE else "X"
            ours = names.get(leader, {}).get(axis, theirs)
            if _are_misplaced(ours, theirs, axis) and (axis != "cases" or key in (*FILE_KEYS, *counterfactuals)):
                some = "" if set(theirs) == set(ours) else "some of "
                remedy = ", or set case = false on one if their rows do match" if axis == "cases" else ""
                raise InputError(
                    f"{key} has {some}the {axis} of {leader} in another order. Put the two files in one order{remedy}."
                )


def _are_misplaced(ours: Sequence[object], theirs: Sequence[object], axis: str) -> bool:
    """Say whether a shared name stands in two places. An index 0, 1, 2 shares only some of its numbers by chance."""
    if set(ours) == set(theirs):
        return list(ours) != list(theirs)
    if axis != "cases" or len(ours) != len(theirs) or isinstance(ours, range) or isinstance(theirs, range):
        return False
    shared = set(ours) & set(theirs) - {None}
    return any(one != other and not shared.isdisjoint((one, other)) for one, other in zip(ours, theirs, strict=True))


def _in_one_form(
    series: Mapping[str, SeriesFile], X: Any, layout: Layout | None, counterfactuals: Collection[str]
) -> dict[str, Any]:
    """Give each file the axes of X, which are those that the model gets. Unequal series become a list."""
    if not series:
        return {}
    if "X" in series:
        channels, width = series["X"].X.shape[1], int(trimmed_lengths(series["X"].X).max())
        form = Form(channels > 1 or layout is not None, layout == "time_first", listed=False)
    else:
        queries, form = read_series(X, "X", layout)
        _, channels, width = queries.values.shape
    data: dict[str, Any] = {}
    for key, file in series.items():
        values, lengths = file.X, trimmed_lengths(file.X)
        if values.shape[1] != channels and key in (*FILE_KEYS, *counterfactuals):
            raise InputError(f"{key} has {values.shape[1]} channels but X has {channels}.")
        if values.shape[1] != channels:
            data[key] = values
        elif key in (*_SETS, *counterfactuals):  # Padded as far as X is.
            missing = max(width - values.shape[2], 0)
            values = np.pad(values, [(0, 0), (0, 0), (0, missing)], constant_values=np.nan)
            data[key] = form.orient(values[:, :, : max(width, lengths.max())])
        else:
            trimmed = [form.orient(case[:, :length]) for case, length in zip(values, lengths, strict=True)]
            data[key] = trimmed if len(set(lengths)) > 1 else np.array(trimmed)
        if key in (*_SERIES, *counterfactuals):
            # Columns that are empty to the end are padding, and were cut off.
            steps = max(width if key in (*_SETS, *counterfactuals) else 0, lengths.max())
            data[key] = Named(data[key], file.names.get("steps", ())[:steps] or None)
    return data
