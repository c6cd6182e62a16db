"""Load the files and the other models that an ``evaluate`` or ``compare`` check names."""

from collections.abc import Collection, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from cfcore import Context, InputError
from cfcore.toolkit import (
    construct,
    encoding_example,
    format_suffix,
    installed_plugins,
    located,
    notes_on_na,
    plain_column,
    reader_for,
    validated,
)
from cfcore_series.evaluation.inputs import loaded
from cfcore_series.explanation.explanations import Explanations
from cfcore_series.inputs.arrays import read_series
from cfcore_series.numerics.time_axis import padded
from cfcore_series.readers.archive import locate, names_archive
from cfcore_series.readers.cells import parse_labels, read_columns
from cfcore_series.readers.loading import read_file, single_column
from cfcore_series.readers.numpy_files import Numpy, array_names, names_array, read_arrays
from cfcore_series.readers.series_file import Options, SeriesFile, trimmed_lengths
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


def is_file(data: object) -> bool:
    """Say whether the value of a standard key names a file."""
    return isinstance(data, str | PathLike | Mapping)


def _as_text(value: Any) -> Any:
    if isinstance(value, Mapping) and isinstance(value.get("path"), PathLike):
        return {**value, "path": fspath(value["path"])}
    return fspath(value) if isinstance(value, PathLike) else value


def _is_data_file(value: object) -> bool:
    """Say whether a third party's input is surely a file of ours. A bare "a.csv" may be a path that it wants."""
    if not (isinstance(value, Mapping) and isinstance(path := value.get("path"), str)):
        is_ours = isinstance(value, str) and value.lower().removesuffix(".gz").endswith(_OURS)
        return is_ours or names_array(value) or names_archive(value)
    is_built_in = installed_plugins().built_ins("readers", format_suffix(Path(path))[1:]) and not names_array(path)
    return bool(is_built_in) or "reader" in value or names_archive(path)


def archive_of(source: Any) -> str | None:
    """Return the path of the ``.npz`` file that `source` names without an array or options, if it does."""
    source = _as_text(source)
    path = source["path"] if isinstance(source, Mapping) and source.keys() == {"path"} else source
    return path if isinstance(path, str) and path.lower().endswith(".npz") else None


def saved_explanations(source: Any, context: Context) -> Explanations | None:
    """Return the explanations in the file that `source` names, if `Explanations.save` wrote it."""
    path, arrays = archive_of(source), {"format_version", "X", "X_cf", "seconds", "model_rows"}
    return Explanations.load(context.path(path)) if path and arrays <= {*array_names(context.path(path))} else None


def load_inputs(
    given: Mapping[str, Any], context: Context, layout: Layout | None, counterfactuals: Collection[str] = ()
) -> tuple[dict[str, Any], list[str], list[str]]:
    """Return a check's inputs with files read and other models loaded, the readers' notes, and the labelled keys.

    A key is labelled if its file of series holds labels too. The keys in `counterfactuals` are read as ``X_cf`` is.
    """
    sources = {
        key: _source(key, _as_text(value))
        for key, value in given.items()
        if (is_file(value) if key in (*FILE_KEYS, *counterfactuals) else _is_data_file(_as_text(value)))
    }
    arrays = {key: reference for key, (reference, _) in sources.items() if names_array(reference)}
    data = dict(given) | read_arrays(arrays, context, FILE_KEYS)
    series: dict[str, SeriesFile] = {}
    names: dict[str, _Names] = {}
    notes: list[str] = []
    for key, (reference, options) in sources.items():
        with located(key), encoding_example(f'{{ path = "{reference}", encoding = "windows-1252" }}'):
            if key in arrays and options.layout is None:
                Numpy().with_options(**vars(options))  # It has none but the layout.
            elif options.layout is not None:
                raise InputError("'layout' is a key of the check, and holds for all its arrays.")
            else:
                path, options, picked = locate(reference, options, context.folder, context.path)
                notes += [f"{key}: {note}" for note in picked]
                if key in (*_LABELS, *_NUMBERS):
                    data[key], names[key] = _column(key, path, options, layout)
                else:
                    series[key] = read_file(path, options, layout)
    _require_same_order(names | {key: file.names for key, file in series.items()}, counterfactuals)
    labels = {key: data[key].tolist() for key in _LABELS if key in names}
    for key, column in labels.items():
        for row in (row for row, label in enumerate(column) if label is None):
            # A failed attempt needs no label.
            if key != "y_cf" or ("X_cf" in series and not np.isnan(series["X_cf"].X[row : row + 1]).all()):
                raise InputError(
                    f"{key}: {sources[key][0]}: label {row + 1} of {len(column)} is empty, or a mark such as "
                    "NA, and so is missing. Fill it in. If that is a real name, spell it another way."
                )
    data |= _in_one_form(series, data["X"], layout, counterfactuals)
    notes += [f"{key}: {note}" for key, file in series.items() for note in file.notes] + notes_on_na(labels)
    if "other_models" in data:
        with located("other_models"):
            data["other_models"] = loaded(data["other_models"], context)
    return data, notes, [key for key, file in series.items() if file.y is not None]


def _source(key: str, file: DataFile) -> tuple[str, Options]:
    with located(key):
        options = {"path": file} if isinstance(file, str) else dict(plain_column(file))  # No DatasetDict.
        return validated(str, options.pop("path", None), "path"), construct(Options, options)


def _column(key: str, path: Path, options: Options, layout: Layout | None) -> tuple[Any, _Names]:
    """Return a table's single column, the labels of a file of series, or its one series of numbers; and any ids."""
    with located(path):
        reader = reader_for(path, options.reader)
        if reader.gives == "table" and (table := single_column(path, reader, options)):
            [(name, cells)] = table.columns.items()
            column = parse_labels(cells) if key in _LABELS else read_columns(table, [name], options.decimal)[:, 0]
            return column, {"cases": table.index} if table.index else {}
    file = read_file(path, options, layout)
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
            data[key] = form.orient(padded(values, width)[:, :, : max(width, lengths.max())])
        else:
            trimmed = [form.orient(case[:, :length]) for case, length in zip(values, lengths, strict=True)]
            data[key] = trimmed if len(set(lengths)) > 1 else np.array(trimmed)
        if key in (*_SERIES, *counterfactuals):
            # Columns that are empty to the end are padding, and were cut off.
            steps = max(width if key in (*_SETS, *counterfactuals) else 0, lengths.max())
            data[key] = Named(data[key], file.names.get("steps", ())[:steps] or None)
    return data
