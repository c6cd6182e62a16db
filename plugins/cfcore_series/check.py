"""The ``evaluate`` check of a config."""

import dataclasses
from typing import Any

import numpy as np

from cfcore.components import Use, attributed_to
from cfcore.context import Context
from cfcore.contracts import Check, Explainer, Metric, Plan
from cfcore.errors import InputError, PluginError, located
from cfcore.parameters import Count, Items, component
from cfcore.result import Result
from cfcore_series.evaluator import Evaluator
from cfcore_series.inputs.evaluation import STANDARD_INPUTS
from cfcore_series.inputs.queries import DEFAULT_BATCH_SIZE, QUERY_INPUTS, Queries
from cfcore_series.readers.numpy_files import names_array, read_arrays
from cfcore_series.series import Layout

#: Each key that names a file, with the array that a bare .npz supplies if it has none of the key's name.
_FILES = {
    "X": "X",
    "X_cf": "X",
    "X_train": "X",
    "y": "y",
    "y_cf": "y",
    "y_train": "y",
    "time_per_instance": None,
    "hardness_scores": None,
    "perturbed_inputs": None,
    "cf_sets": None,
}


@component
class Evaluate(Check):
    """Score counterfactual explanations of time series.

    Data are files relative to the config: "a.npy", "a.npz" or "a.npz:ARRAY".

    X: the queries.
    X_cf: their counterfactuals; or give an explainer, which makes them from model and X_train.
    model: "module:name", or a .joblib or .pkl file.
    metrics: names or mappings. Without any, every built-in metric that the inputs allow.
    inputs: further keywords for third parties' metrics. A .npy or .npz name is read as an array.
    The other keys are the keywords of Evaluator.evaluate.
    """

    X: str
    X_cf: str | None = None
    explainer: Use[Explainer] | None = None
    model: str | None = None
    metrics: Items[Use[Metric]] | None = None
    X_train: str | None = None
    y: str | None = None
    y_cf: str | None = None
    y_train: str | None = None
    time_per_instance: str | None = None
    hardness_scores: str | None = None
    perturbed_inputs: str | None = None
    cf_sets: str | None = None
    target: Any = None
    layout: Layout | None = None
    batch_size: Count = DEFAULT_BATCH_SIZE
    inputs: dict[str, Any] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        if (self.X_cf is None) == (self.explainer is None):
            raise InputError("give either X_cf or an explainer.")
        if self.explainer and not (self.model and self.X_train):
            raise InputError("an explainer needs model and X_train.")
        for name in sorted(self.inputs.keys() & {*STANDARD_INPUTS, *_FILES}):
            raise InputError(f"{name} is a standard key, and doesn't belong in inputs.")

    def run(self, context: Context) -> Result:
        return self.prepare(context).run()

    def prepare(self, context: Context) -> Plan:
        evaluator = Evaluator(self.metrics)  # type: ignore[arg-type]
        data = self._load(context)
        X = data.pop("X")
        if self.explainer is None:
            return evaluator.prepare(X, **data)
        # The queries stand in for their counterfactuals, so that the rest is validated before any are made.
        scores = evaluator.prepare(X, X, **data).scores
        return Plan(lambda: evaluator.evaluate(X, self._explain(X, data), **data), scores)

    def _load(self, context: Context) -> dict[str, Any]:
        data = {"target": self.target, "layout": self.layout, "batch_size": self.batch_size, "seed": context.seed}
        files = {key: getattr(self, key) for key in _FILES if getattr(self, key) is not None}
        files |= {key: value for key, value in self.inputs.items() if names_array(value)}
        data |= self.inputs | read_arrays(files, context, _FILES)
        if self.model is not None:
            with located("model"):
                data["model"] = context.model(self.model)
        return {key: value for key, value in data.items() if value is not None}

    def _explain(self, X: Any, data: dict[str, Any]) -> Any:
        shared = {key: data[key] for key in QUERY_INPUTS if key in data}
        queries = Queries(X, **shared)
        explainer: Any = self.explainer
        assert queries.X_train
        target = None if queries.target is None else queries.target.tolist()
        arguments = queries.X.values.copy(), queries.model, queries.X_train.values
        with attributed_to(explainer):
            X_cf = np.asarray(explainer.explain(*arguments, target=target, seed=data["seed"]))
        if X_cf.shape != queries.X.values.shape:
            raise PluginError(f"The explainer returned the shape {X_cf.shape}, not {queries.X.values.shape}.")
        return queries.form.arrays(X_cf)
