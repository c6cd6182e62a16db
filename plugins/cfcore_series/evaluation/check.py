"""The ``evaluate`` check of a config."""

import dataclasses
from typing import Any

from cfcore import Check, Context, InputError, Plan, Provenance, Result, Use, component
from cfcore.toolkit import Count, Items, ModelReference, located
from cfcore_series.contracts import Explainer, Metric
from cfcore_series.evaluation.evaluator import Evaluator
from cfcore_series.evaluation.inputs import STANDARD_INPUTS, Tolerance
from cfcore_series.explanation.explanations import from_array, mismatch
from cfcore_series.explanation.runner import Problem, explain_at_once
from cfcore_series.inputs.arrays import read_series
from cfcore_series.inputs.queries import DEFAULT_BATCH_SIZE, QUERY_INPUTS, Queries
from cfcore_series.metrics.transfer import with_loaded_models
from cfcore_series.readers.config_files import FILE_KEYS, DataFile, load_inputs, saved_explanations
from cfcore_series.series import Layout

_SHARED_TIME = "The explainer answered all queries in one call, so each was given an equal share of its time."


@component
class Evaluate(Check):
    """Score counterfactual explanations of time series with an `Evaluator`, whose interface follows tscf-eval's.

    Data are files relative to the config, in any format of load_series: "a.ts", "a.csv", "a.npz:ARRAY", or a data
    set's name, as in "ucr:GunPoint:test". With its options, a file is a mapping: { path = "a.csv", label = "kind" }.

    X: the queries.
    X_cf: their counterfactuals.
    explainer: makes the counterfactuals from model and X_train, in the place of X_cf.
    model: "module:name", a .joblib or .pkl file, or a table with such a reference under use.
    other_models: for transfer; a reference like model's, a list of them, or a table of them by name.
    atol: the largest difference that is no edit. Without it, it follows the data's scale and rounding.
    metrics: names or mappings. Without any, every built-in metric that the inputs allow.
    inputs: further keywords for third parties' metrics. A .npy, .npz, .ts or .arff name, or a file's
        mapping, is read as an array.
    X_train: the model's training series.
    y, y_cf, y_train: the labels of X, X_cf and X_train, used if there is no model.
    time_per_instance: the seconds that each query took, for efficiency.
    hardness_scores: a number for each training series, for counterfactual_hardness.
    perturbed_inputs, cf_sets: perturbed copies of each query and their counterfactuals, for perturbation_stability.
    target: the class to reach, or one for each query. Without it, any other class will do.
    layout: "time_first" if time comes before channels in arrays and for the model, or "channels_first".
    batch_size: the most rows in one call of the model.
    """

    X: DataFile
    X_cf: DataFile | None = None
    explainer: Use[Explainer] | None = None
    model: ModelReference | None = None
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
    other_models: ModelReference | list[ModelReference] | None = None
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
        evaluator = Evaluator(None if self.metrics is None else with_loaded_models(self.metrics, context))
        X, explainer = data.pop("X"), self.explainer
        if isinstance(explainer, Explainer):
            # The queries stand in for their counterfactuals, so that the rest is validated before any are made.
            queries = Queries(X, **{key: data[key] for key in QUERY_INPUTS if key in data})
            plan = evaluator.prepare(X, from_array(queries.X, queries.form, queries.X.values, 0), **data)
        else:
            plan = evaluator.prepare(X, **data)

        def run() -> Result:
            shared = False
            if not isinstance(explainer, Explainer):
                result = plan.run()
            elif type(explainer).prepare is Explainer.prepare:
                result = evaluator.evaluate(X, explain_at_once(queries, explainer, context.seed), **data)
                shared = self.time_per_instance is None and "efficiency_time_s" in result
            else:
                result = evaluator.evaluate(X, Problem(queries).solve(explainer, context.seed), **data)
            notes_in_all = [*notes, *result.notes, *[_SHARED_TIME] * shared]
            return dataclasses.replace(result, notes=notes_in_all, provenance=self._record(result.provenance))

        return Plan(run, plan.scores)

    def _record(self, evaluated: Provenance) -> Provenance:
        """The evaluator saw only arrays and models, but it knows which metrics ran."""
        named = Provenance.record(self, 0, {})
        check = named.check | {"metrics": named.check["metrics"] or evaluated.check["metrics"]}
        return dataclasses.replace(evaluated, check=check, outside=named.outside)

    def _load(self, context: Context) -> tuple[dict[str, Any], list[str]]:
        """Return the keywords of the evaluation, and notes on how its files were read."""
        keys = (*FILE_KEYS, "target", "layout", "batch_size", "atol", "other_models")
        given = {key: getattr(self, key) for key in keys if getattr(self, key) is not None}
        data, notes, labelled = load_inputs(given | self.inputs, context, self.layout)
        path = self.X_cf.get("path", "") if isinstance(self.X_cf, dict) else self.X_cf or ""
        made = saved_explanations(path.removesuffix(":X_cf"), context)
        if made and not mismatch(made, *read_series(data["X"], "X", self.layout or made.form.layout)):
            data["X_cf"] = made
        if self.model is not None:
            with located("model"):
                data["model"] = context.model(self.model)
        elif unused := [key for key in ("X", "X_cf", "X_train") if key in labelled and f"y{key[1:]}" not in given]:
            # They may as well be true classes or targets, and would give a wrong validity.
            notes.append(
                f"The labels that came with {' and '.join(unused)} were not used. If they are the model's predictions, "
                f"name the same file in {' and '.join(f'y{key[1:]}' for key in unused)}."
            )
        return {key: value for key, value in data.items() if value is not None} | {"seed": context.seed}, notes
