"""The ``evaluate`` check of a config."""

import dataclasses
import time
from typing import Any

import numpy as np

from cfcore import Check, Context, Floats, InputError, Model, Plan, PluginError, Result, Use, component
from cfcore.toolkit import Count, Items, attributed_to, located
from cfcore_series.contracts import Explainer, Metric
from cfcore_series.evaluator import Evaluator
from cfcore_series.explaining import Limits, Problem
from cfcore_series.explanations import Attempt, Explanations
from cfcore_series.inputs.arrays import read_series
from cfcore_series.inputs.evaluation import STANDARD_INPUTS, Tolerance
from cfcore_series.inputs.explained import layout_of, mismatch
from cfcore_series.inputs.other_models import loaded
from cfcore_series.inputs.queries import DEFAULT_BATCH_SIZE, QUERY_INPUTS, Queries
from cfcore_series.metrics.transfer import Transfer
from cfcore_series.readers.config_files import FILE_KEYS, DataFile, is_data_file, read_files
from cfcore_series.readers.labels import spelt_alike
from cfcore_series.readers.numpy_files import array_names
from cfcore_series.series import Layout

_SHARED_TIME = "The explainer answered all queries in one call, so each was given an equal share of its time."


@component
class Evaluate(Check):
    """Score counterfactual explanations of time series.

    Data are files relative to the config, in any format of load_series: "a.ts", "a.csv", "a.npz:ARRAY".
    With its options, a file is a mapping: { path = "a.csv", label = "kind" }.

    X: the queries.
    X_cf: their counterfactuals; or give an explainer, which makes them from model and X_train.
    model: "module:name", or a .joblib or .pkl file.
    other_models: for transfer; a reference like model's, a list of them, or a table of them by name.
    atol: the largest difference that is no edit. Without it, it follows the data's scale and rounding.
    metrics: names or mappings. Without any, every built-in metric that the inputs allow.
    inputs: further keywords for third parties' metrics. A .npy, .npz, .ts or .arff name, or a file's
        mapping, is read as an array.
    The other keys are the keywords of Evaluator.evaluate.
    """

    X: DataFile
    X_cf: DataFile | None = None
    explainer: Use[Explainer] | None = None
    model: str | None = None
    metrics: Items[Use[Metric]] | None = None
    X_train: DataFile | None = None
    y: DataFile | None = None
    y_cf: DataFile | None = None
    y_train: DataFile | None = None
    time_per_instance: DataFile | None = None
    hardness_scores: DataFile | None = None
    perturbed_inputs: DataFile | None = None
    cf_sets: DataFile | None = None
    target: Any = None
    layout: Layout | None = None
    batch_size: Count = DEFAULT_BATCH_SIZE
    inputs: dict[str, Any] = dataclasses.field(default_factory=dict)
    other_models: str | list[str] | dict[str, str] | None = None
    atol: Tolerance | None = None

    example_parameters = (
        {"model": "my_project:classifier", "X": "data.npz:X", "X_cf": "data.npz:X_cf", "X_train": "data.npz:X_train"},
    )

    def __post_init__(self) -> None:
        if (self.X_cf is None) == (self.explainer is None):
            raise InputError("give either X_cf or an explainer.")
        if self.explainer and not (self.model and self.X_train):
            raise InputError("an explainer needs model and X_train.")
        for name in sorted(self.inputs.keys() & {*STANDARD_INPUTS, *FILE_KEYS}):
            raise InputError(f"{name} is a standard key, and doesn't belong in inputs.")

    def prepare(self, context: Context) -> Plan:
        data, notes = self._load(context)
        plan = self._plan(self._evaluator(context), data)

        def run() -> Result:
            result = plan.run()
            shared = self._explains_at_once and self.time_per_instance is None and "efficiency_time_s" in result
            return dataclasses.replace(result, notes=[*notes, *result.notes, *[_SHARED_TIME] * shared])

        return Plan(run, plan.scores)

    def _evaluator(self, context: Context) -> Evaluator:
        if self.metrics is None:
            return Evaluator()
        metrics: list[Any] = list(self.metrics)
        with located("metrics"):
            return Evaluator([each.loaded(context) if isinstance(each, Transfer) else each for each in metrics])

    def _plan(self, evaluator: Evaluator, data: dict[str, Any]) -> Plan:
        X = data.pop("X")
        if self.explainer is None:
            return evaluator.prepare(X, **data)
        # The queries stand in for their counterfactuals, so that the rest is validated before any are made.
        queries = Queries(X, **{key: data[key] for key in QUERY_INPUTS if key in data})
        scores = evaluator.prepare(X, _as_explanations(queries, queries.X.values, 0), **data).scores
        return Plan(lambda: evaluator.evaluate(X, self._explain(queries, data["seed"]), **data), scores)

    def _load(self, context: Context) -> tuple[dict[str, Any], list[str]]:
        """Return the keywords of the evaluation, and notes on how its files were read."""
        data = {"target": self.target, "layout": self.layout, "batch_size": self.batch_size, "seed": context.seed}
        data["atol"] = self.atol
        files = {key: getattr(self, key) for key in FILE_KEYS if getattr(self, key) is not None}
        files |= {key: value for key, value in self.inputs.items() if is_data_file(value)}
        arrays, notes, labelled = read_files(files, context, self.layout)
        data |= self.inputs | arrays
        if made := self._saved_explanations(context, data["X"]):
            data["X_cf"] = made
        classes = None
        if self.model is not None:
            with located("model"):
                data["model"] = context.model(self.model)
            classes = Model(data["model"]).classes
        elif unused := [key for key in ("X", "X_cf", "X_train") if key in labelled and f"y{key[1:]}" not in files]:
            # They may as well be true classes or targets, and would give a wrong validity.
            notes.append(
                f"The labels that came with {' and '.join(unused)} were not used. If they are the model's predictions, "
                f"name the same file in {' and '.join(f'y{key[1:]}' for key in unused)}."
            )
        if self.other_models is not None:
            with located("other_models"):
                data["other_models"] = loaded(self.other_models, context)
        data = {key: value for key, value in data.items() if value is not None}
        labels: dict[str, Any] = {key: data[key] for key in ("target", "y", "y_train", "y_cf") if key in data}
        return data | spelt_alike(labels, classes), notes

    def _explain(self, queries: Queries, seed: int) -> Explanations:
        explainer: Any = self.explainer
        if not self._explains_at_once:
            return Problem(queries, Limits()).solve(explainer, seed)
        assert queries.X_train
        target = None if queries.target is None else queries.target.tolist()
        arguments = queries.X.values.copy(), queries.model, queries.X_train.values
        started = time.perf_counter()
        with attributed_to(explainer):
            X_cf = np.asarray(explainer.explain(*arguments, target=target, seed=seed))
        seconds = time.perf_counter() - started
        if X_cf.shape != queries.X.values.shape:
            raise PluginError(f"The explainer returned the shape {X_cf.shape}, not {queries.X.values.shape}.")
        return _as_explanations(queries, X_cf, seconds / len(X_cf))

    @property
    def _explains_at_once(self) -> bool:
        """An explainer that has only explain gets all queries at once, and is scored on whatever it returns."""
        explainer: Any = self.explainer
        return explainer is not None and type(explainer).prepare is Explainer.prepare

    def _saved_explanations(self, context: Context, X: Any) -> Explanations | None:
        """Return the explanations, times and all, if X_cf names a file of them that was made for `X`."""
        reference = self.X_cf.get("path", "") if isinstance(self.X_cf, dict) else self.X_cf or ""
        path = reference.removesuffix(":X_cf")
        if not (path.lower().endswith(".npz") and {"format_version", "seconds"} <= {*array_names(context.path(path))}):
            return None
        made = Explanations.load(context.path(path))
        return None if mismatch(made, *read_series(X, "X", self.layout or layout_of(made))) else made


def _as_explanations(queries: Queries, X_cf: Floats, seconds: float) -> Explanations:
    return Explanations(queries.X, queries.form, [Attempt(one[np.newaxis], seconds, np.nan, "") for one in X_cf])
