"""The keys of one data set of a comparison: reading what they name, and recording them."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from cfcore import Context, InputError, component
from cfcore.toolkit import located, short_names, some_of, to_python, validated
from cfcore_series.comparison.blocks import Block
from cfcore_series.evaluation.inputs import ARRAY_BLANK, STANDARD_INPUTS, Tolerance, references
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.explanation.explanations import Attempt, Explanations, queries_of
from cfcore_series.explanation.runner import Problem
from cfcore_series.inputs.queries import Queries
from cfcore_series.inputs.sets import read_sets
from cfcore_series.numerics.time_axis import padded
from cfcore_series.readers.config_files import archive_of, is_file, load_inputs, saved_explanations
from cfcore_series.readers.numpy_files import array_names
from cfcore_series.series import Layout, SeriesSet, reordered

_DATA = ("X", "X_train", "y_train", "hardness_scores")
#: Keys of a data set that may stand among the inputs too, where they can serve all data sets.
_ALSO_INPUTS = ("y_train", "hardness_scores", "other_models", "atol")
_BY_NAME = ("models", "other_models", "counterfactuals")
_OF_ONE_METHOD = ("X_cf", "y_cf", "time_per_instance", "perturbed_inputs", "cf_sets")


@component
class DataSet:
    """One entry of the check's `datasets`. Data are arrays or files, and models are objects or references."""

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
        self, name: str, context: Context, shared: Mapping[str, Any], k: int, budget: int | None, batch_size: int
    ) -> Iterator[Block]:
        """Yield a block for each model, with all the queries."""
        models = self.models or {"model": self.model}
        sources = {(method, model): self._source(method, model) for method in self.counterfactuals for model in models}
        answers, beside = {}, dict[str, str]()
        for (method, _), (place, source) in sources.items():
            with located(place):
                answers[place], made_for = _locate_answers(source, method, context)
            if made_for:
                answers[beside.setdefault(place, f"The X beside {place}")] = made_for
        data, notes, _ = load_inputs(self.given(shared) | answers, context, self.layout, answers.keys())
        atol = validated(Tolerance, data["atol"], "atol") if "atol" in data else None
        inputs = {key: value for key, value in data.items() if key not in (*_DATA, *answers, "atol")}
        for label, reference in models.items():
            with located(label):
                model = context.model(reference)
                keywords = {"model": model, "X_train": data["X_train"], "layout": self.layout, "batch_size": batch_size}
                queries = Queries(data["X"], target=self.target, **keywords)
                problem = Problem(queries, k, budget, self.immutable_channels, self.immutable_ranges)
            for place, key in beside.items():
                theirs = SeriesSet.from_padded(read_sets(data[key], key, queries)[:, 0])
                _require_same_queries(theirs, place, queries.X, atol)
            places = {method: sources[method, label][0] for method in self.counterfactuals}
            made = {method: _as_explanations(data[at], at, problem, atol) for method, at in places.items()}
            for key in ("y_train", "hardness_scores"):
                keywords[key] = to_python(queries.train_rows.aligned(key, data.get(key)))
            own = inputs | ({"y": queries.rows.aligned("y", inputs["y"])} if "y" in inputs else {})
            # The answers are scored and stored as arrays, whose axes and order of steps are settled from here on.
            keywords["layout"], queries.form = queries.layout, queries.form.in_time_order()
            use = reference["use"] if isinstance(reference, dict) else reference
            version = context.models[use] if isinstance(use, str) else None
            yield Block(name, label, version, problem, np.arange(len(queries.X)), keywords, own, made, atol, notes)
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


def _locate_answers(source: Any, method: str, context: Context) -> tuple[Any, str | None]:
    """Load a file of `Explanations`. Of another bare .npz, name the array: the method's own, or else ``X_cf``.

    The second value names that file's ``X``, if it has one, which tells what queries the answers were made for.
    """
    if made := saved_explanations(source, context):
        return made, None
    if not (path := archive_of(source)):
        return source, None
    names = array_names(context.path(path))
    answers = next((f"{path}:{name}" for name in (method, "X_cf") if name in names), path)
    return answers, f"{path}:X" if "X" in names else None


def _as_explanations(data: Any, name: str, problem: Problem, atol: float | None) -> Explanations:
    """Validate a method's answers against all the queries. A cost that they don't bring is NaN."""
    queries, k, width = problem.queries, problem.k, problem.mutable.shape[-1]
    if isinstance(data, Explanations):
        _require_same_queries(queries_of(data, queries.form), name, queries.X, atol)
        sets = padded(reordered(data.form.as_held(data.sets), queries.form.order), width)[..., :width]
        costs = [(attempt.seconds, attempt.model_rows, attempt.failure) for attempt in data.attempts]
    else:
        sets = read_sets(data, name, queries)
        costs = [(np.nan, np.nan, "")] * len(sets)
    if np.isnan(sets).all():
        sets = np.full((len(sets), k, *sets.shape[2:]), np.nan)
    if (size := sets.shape[1]) != k:
        raise InputError(
            f"{name} holds {size} for each query, but k is {k}. Every method must give as many: "
            f"pass k={size}, or give {k}."
        )
    attempts = [Attempt(own, *cost) for own, cost in zip(sets, costs, strict=True)]
    return Explanations(queries.X, queries.form.in_time_order(), attempts)


def _require_same_queries(theirs: SeriesSet, name: str, X: SeriesSet, atol: float | None) -> None:
    if len(theirs) != len(X):
        raise InputError(f"{name} has {len(theirs)} rows but X has {len(X)}. It needs one for each row of X.")
    if theirs.channels != X.channels:
        raise InputError(f"{name} has {theirs.channels} channels but X has {X.channels}.")
    if not (differs := theirs.lengths != X.lengths).any():
        width = X.values.shape[-1]
        pairs = Pairs(X.values, padded(theirs.values, width)[..., :width], layout="channels_first", atol=atol)
        differs = pairs.edits(strict=False).any(axis=(1, 2))
    for row in np.flatnonzero(differs)[:1]:
        raise InputError(f"{name} was made for other queries: its query {row} is not row {row} of X.")


def require_shareable(inputs: Mapping[str, Any]) -> None:
    for name in inputs:
        if name in _OF_ONE_METHOD:
            raise InputError(f"inputs: {name} describes one method's answers, but inputs go to every method.")
        if name in {"X", *STANDARD_INPUTS} - {*_ALSO_INPUTS, "y"}:
            raise InputError(f"{name} is a standard key, and doesn't belong in inputs.")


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
    blanks = {key: ARRAY_BLANK for key in _DATA if table.get(key) is not None and not is_file(table[key])}
    return {**table, **blanks} | {key: references(table[key]) for key in ("counterfactuals", "inputs") if key in table}
