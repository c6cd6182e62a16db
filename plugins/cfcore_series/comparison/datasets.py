"""The keys of one data set of a comparison: reading what they name, and recording them."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from os import PathLike, fspath
from typing import Any

from cfcore import Context, InputError, Model, component
from cfcore.toolkit import Labels, located, short_names, some_of, to_python, validated
from cfcore_series.comparison.blocks import Block
from cfcore_series.comparison.ready_made import as_explanations, opened, require_made_for
from cfcore_series.explaining import Limits, Problem
from cfcore_series.inputs.evaluation import STANDARD_INPUTS, Tolerance
from cfcore_series.inputs.other_models import loaded
from cfcore_series.inputs.queries import Queries
from cfcore_series.readers.config_files import FILE_KEYS, is_data_file, read_files
from cfcore_series.readers.labels import spelt_alike
from cfcore_series.series import Indices, Layout

_DATA = ("X", "X_train", "y_train", "hardness_scores")
#: Keys of a data set that may stand among the inputs too, where they can serve all data sets.
_ALSO_INPUTS = ("y_train", "hardness_scores", "other_models", "atol")
_BY_NAME = ("models", "other_models", "counterfactuals")
_OF_ONE_METHOD = ("X_cf", "y_cf", "time_per_instance", "perturbed_inputs", "cf_sets")


@component
class DataSet:
    """Data are arrays or files, and models are objects or references."""

    X: Any
    X_train: Any
    model: Any = None
    models: Mapping[str, Any] | None = None
    y_train: Any = None
    hardness_scores: Any = None
    target: Any = None
    layout: Layout | None = None
    immutable_channels: Any = ()
    immutable_ranges: Any = ()
    counterfactuals: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    other_models: Any = None
    atol: Any = None
    inputs: Mapping[str, Any] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        if (self.model is None) == (not self.models):
            raise InputError("give either a model, or models: a table of them by name.")
        require_shareable(self.inputs)
        for key in _ALSO_INPUTS:
            if key in self.inputs and getattr(self, key) is not None:
                raise InputError(f"{key} is given twice: as a key, and in inputs.")

    def given(self, shared: Mapping[str, Any]) -> dict[str, Any]:
        """Return its data and its inputs, which override the `shared` ones."""
        own = {key: getattr(self, key) for key in (*_DATA, *_ALSO_INPUTS) if getattr(self, key) is not None}
        return {key: value for key, value in {**shared, **self.inputs, **own}.items() if value is not None}

    def blocks(
        self,
        name: str,
        context: Context,
        shared: Mapping[str, Any],
        *,
        k: int,
        budget: int | None,
        batch_size: int,
        choose: Callable[[Problem, list[str]], Indices],
    ) -> Iterator[tuple[Block, list[str]]]:
        """Yield a block for each model, with notes on how it was read."""
        models = self.models or {"model": self.model}
        sources = {(method, model): self._source(method, model) for method in self.counterfactuals for model in models}
        answers, beside = {}, dict[str, str]()
        for (method, _), (place, source) in sources.items():
            with located(place):
                answers[place], made_for = opened(source, method, context)
            if made_for:
                answers[beside.setdefault(place, f"The X beside {place}")] = made_for
        data, notes = self._read(self.given(shared), answers, context)
        limits = Limits(k, budget, self.immutable_channels, self.immutable_ranges)
        atol = validated(Tolerance, data["atol"], "atol") if "atol" in data else None
        inputs = {key: value for key, value in data.items() if key not in (*_DATA, *answers, "atol")}
        for label, reference in models.items():
            with located(label):
                model = context.model(reference) if isinstance(reference, str) else reference
                common = {"model": model, "X_train": data["X_train"], "layout": self.layout, "batch_size": batch_size}
                labels = {"target": self.target, "y_train": data.get("y_train"), "y": data.get("y")}
                labels = _spelt_alike(labels, Model(model).classes)
                queries = Queries(data["X"], target=labels["target"], **common)
                problem = Problem(queries, limits)
                rows = choose(problem, notes)
            for place, key in beside.items():
                require_made_for(data[key], place, problem, atol)
            places = {method: sources[method, label][0] for method in self.counterfactuals}
            made = {method: as_explanations(data[at], at, problem, atol) for method, at in places.items()}
            per_series = {"y_train": labels["y_train"], "hardness_scores": data.get("hardness_scores")}
            keywords = common | {
                key: to_python(queries.train_rows.aligned(key, each)) for key, each in per_series.items()
            }
            own = inputs | ({"y": queries.rows.aligned("y", labels["y"])} if "y" in inputs else {})
            # The answers are scored and stored as arrays, whose axes and order of steps are settled from here on.
            keywords["layout"], queries.form = queries.layout, queries.form.in_time_order()
            yield Block(name, label, problem, rows, keywords, own, made, atol), notes
            notes = []

    def _source(self, method: str, model: str) -> tuple[str, Any]:
        """Return what messages call a method's answers for one model, and those answers as given."""
        place, source, models = f"counterfactuals[{method!r}]", self.counterfactuals[method], self.models or ["model"]
        if isinstance(source, Mapping) and source.keys() == set(models):
            return f"{place}[{model!r}]", source[model]
        if len(models) > 1 or (self.models and isinstance(source, Mapping) and "path" not in source):
            raise InputError(
                f"{place}: counterfactuals are made for one model, so give a table with answers for each of "
                f"{some_of(list(models))}. To see whether they hold under other models, use other_models."
            )
        return place, source

    def _read(
        self, given: dict[str, Any], answers: Mapping[str, Any], context: Context
    ) -> tuple[dict[str, Any], list[str]]:
        """Return `given` and `answers` with each file read and each other model loaded, and the readers' notes."""
        data = given | dict(answers)
        files = {
            key: _as_text(value)
            for key, value in data.items()
            if (_is_file(value) if key in (*FILE_KEYS, *answers) else is_data_file(_as_text(value)))
        }
        X = None if "X" in files else data["X"]
        arrays, notes, _ = read_files(files, context, self.layout, X=X, counterfactuals=answers.keys())
        if "other_models" in data:
            with located("other_models"):
                data["other_models"] = loaded(data["other_models"], context)
        return data | arrays, notes


def _spelt_alike(labels: Mapping[str, Any], classes: Labels | None) -> dict[str, Any]:
    """A Series stays as it is, since its index is still to be aligned."""
    listed = {key: to_python(each) for key, each in labels.items() if each is not None and not hasattr(each, "iloc")}
    return {**labels, **spelt_alike(listed, classes)}


def require_shareable(inputs: Mapping[str, Any]) -> None:
    for name in inputs:
        if name in _OF_ONE_METHOD:
            raise InputError(f"inputs: {name} describes one method's answers, but inputs go to every method.")
        if name in {"X", *STANDARD_INPUTS} - {*_ALSO_INPUTS, "y"}:
            raise InputError(f"{name} is a standard key, and doesn't belong in inputs.")


def _is_file(data: object) -> bool:
    return isinstance(data, str | PathLike | Mapping)


def _as_text(value: Any) -> Any:
    if isinstance(value, Mapping) and isinstance(value.get("path"), PathLike):
        return {**value, "path": fspath(value["path"])}
    return fspath(value) if isinstance(value, PathLike) else value


def with_short_names(datasets: Any) -> Any:
    """Shorten each name of a data set, model or method that is a path: names are written as they are."""
    tables = list(datasets.values() if isinstance(datasets, Mapping) else datasets)
    names = list(datasets) if isinstance(datasets, Mapping) else [table.get("name") for table in tables]
    names += [name for table in tables for key in _BY_NAME if isinstance(table.get(key), dict) for name in table[key]]
    short = short_names(name for name in names if isinstance(name, str))

    def renamed(value: Any) -> Any:
        if type(value) is not dict:
            return value
        own = {"name": short[name]} if isinstance(name := value.get("name"), str) and name in short else {}
        return {short.get(key, key): renamed(item) for key, item in value.items()} | own

    return renamed(dict(datasets)) if isinstance(datasets, Mapping) else list(map(renamed, tables))


def without_data(table: Mapping[str, Any]) -> dict[str, Any]:
    """Return a data set's keys for the provenance, which holds data in memory by their hashes alone."""
    kept = {key: value for key, value in table.items() if key not in _DATA or _is_file(value)}
    return kept | {key: references(table[key]) for key in ("counterfactuals", "inputs") if key in table}


def references(value: Any) -> Any:
    """Keep the names of files and single values, and put the type in the place of other data."""
    if isinstance(value, Mapping):
        is_file = isinstance(value.get("path"), str | PathLike)
        return value if is_file else {key: references(item) for key, item in value.items()}
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return value
    is_data = isinstance(value, list | tuple | set) or getattr(value, "ndim", 0) > 0
    return f"<{type(value).__module__}.{type(value).__qualname__}>" if is_data else value
