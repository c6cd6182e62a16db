"""The ``compare`` check, from Python and in a config."""

import dataclasses
import functools
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from cfcore import Check, Context, InputError, Plan, Result, Spec, Use, component, resolve, run_check
from cfcore.toolkit import (
    Count,
    Items,
    Number,
    Seed,
    as_list,
    component_schema,
    construct,
    located,
    parameters_of,
    require_writable,
    short_name,
    some_of,
    validated,
)
from cfcore_series.comparison.analysis import OWN_SUFFIX, require_weighable
from cfcore_series.comparison.blocks import Selection, choose_queries
from cfcore_series.comparison.datasets import DataSet, require_shareable, with_short_names, without_data
from cfcore_series.comparison.runner import CASE_COLUMNS, SCORES, run_comparison
from cfcore_series.comparison.scoring import Scorer
from cfcore_series.comparison.store import Store
from cfcore_series.contracts import Explainer, Metric
from cfcore_series.evaluation.inputs import references
from cfcore_series.explanation.runner import as_explainer
from cfcore_series.inputs.queries import DEFAULT_BATCH_SIZE
from cfcore_series.metrics.transfer import with_loaded_models

_METRICS = ("validity", "proximity", "sparsity", "plausibility", "noise_validity", "efficiency")
_ONE = component_schema(Explainer).json_schema or {}
_LIST = {"type": "array", "items": {"anyOf": [_ONE, {"type": "object", "required": ["use", "name"]}]}}
_EXPLAINERS = WithJsonSchema({"anyOf": [_ONE, _LIST, {"type": "object", "additionalProperties": _ONE}]})
_Weight = Annotated[Number, Field(gt=0, allow_inf_nan=False)]


def compare(
    datasets: Mapping[str, Mapping[str, Any]] | Iterable[Mapping[str, Any]],
    explainers: Mapping[str, Any] | Iterable[Any] | None = None,
    metrics: Iterable[Spec[Metric]] | None = None,
    *,
    seed: int = 0,
    store: str | PathLike[str] | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> Result:
    """Run each explainer on the same queries of each data set and model, score it, and rank the methods.

    Validity is scored on all queries, and quality on those that every method solved. Over the data sets, Friedman's
    test and then Wilcoxon's signed-rank tests with Holm's correction tell which methods differ (Demšar 2006).

    datasets: by name, mappings with ``X``, ``X_train``, and ``model`` or ``models``. Its
        ``counterfactuals`` are precomputed answers by name, which compete as methods.
    explainers: a list, or a mapping by name. Another library's object or class is taken too.
    metrics: as for `Evaluator`. The ``compare`` check lists the default ones.
    seed: picks the queries and draws the intervals. The explainers' own are `seeds`.
    store: a folder in which counterfactuals are saved, and from which they are reused if a sample agrees.
    executor: runs each method on each data set, model and seed, and other heavy work.
    options: inputs, seeds, n_queries, selection, weights, k, budget and batch_size, as in the ``compare`` check.
    """
    datasets = datasets if isinstance(datasets, Mapping) else as_list(datasets)
    explainers = explainers if isinstance(explainers, Mapping | None) else as_list(explainers)
    given = {"datasets": datasets, "explainers": explainers, "metrics": metrics, "store": store, **options}
    return run_check(construct(Compare, given), seed=seed, executor=executor)


@component
class Compare(Check):
    """Compare explainers of time series: data sets, each with its own models, by explainers, by seeds.

    Methods are ranked on each score, and tested over the data sets with Friedman's and Wilcoxon's tests (Demšar 2006).

    datasets: tables with a name, X, X_train, and a model or a table of models. Optionally target, layout,
        immutable_channels, immutable_ranges, y_train, hardness_scores, other_models, atol, inputs, and
        counterfactuals: precomputed answers by name, with a row for each row of X, which compete as methods.
    explainers: names or tables. Two of one kind each need a name. With precomputed answers, none is needed.
    metrics: validity counts all queries, and the others those that every method solved. The default is validity,
        proximity, sparsity, plausibility, noise_validity and efficiency, and transfer if there are other_models.
    inputs: keywords of the metrics, for all data sets. A data set's own come first.
    seeds: each explainer runs with each. The default is the run's seed.
    n_queries, selection: how many rows of X are explained, drawn at random or spread over the model's confidence.
    weights: by score name, for the weighted ranking and the Pareto front. The default is all but the costs, alike.
    k, budget: counterfactuals, and the most model rows, for each query.
    store: a folder in which to save counterfactuals, and from which to reuse them. Without it, they are saved in
        "counterfactuals" beside the results, and reused only by a run that resumes.
    batch_size: the most rows in one call of a model.
    """

    datasets: Sequence[Mapping[str, Any]] | Mapping[str, Mapping[str, Any]]
    explainers: Annotated[Any, _EXPLAINERS] = None
    metrics: Items[Use[Metric]] | None = None
    _: dataclasses.KW_ONLY
    inputs: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    seeds: Items[Seed] | None = None
    n_queries: Count | None = None
    selection: Selection = "random"
    weights: Annotated[Mapping[str, _Weight], Field(min_length=1)] | None = None
    k: Count = 1
    budget: Count | None = None
    store: Path | None = None
    batch_size: Count = DEFAULT_BATCH_SIZE

    example_parameters = (
        {
            "datasets": [
                {"name": "waves", "X": "data.npz:X", "X_train": "data.npz:X_train", "model": "my_project:classifier"}
            ],
            "explainers": ["native_guide", "minimal_segment"],
            "metrics": ["validity", "sparsity"],
            "n_queries": 4,
        },
    )

    def __post_init__(self) -> None:
        if self.seeds and len(set(self.seeds)) < len(self.seeds):
            raise InputError(f"seeds has one twice: {list(self.seeds)}.")
        require_shareable(self.inputs)
        vars(self)["datasets"] = with_short_names(self.datasets)
        self._explainers()

    def prepare(self, context: Context) -> Plan:
        methods, datasets = self._explainers(), self._datasets()
        _require_same_methods(datasets, methods)
        metrics = self._metrics(datasets, context)
        scorer = Scorer(metrics, context.seed)
        reserved = {*SCORES, *CASE_COLUMNS, *(name + OWN_SUFFIX for name in scorer.directions)}
        for name in sorted(scorer.directions.keys() & reserved):
            raise InputError(f"The key {name!r} is reserved. Give the metric another, with key=.")
        blocks = []
        for name, dataset in datasets.items():
            with located(f"datasets[{name!r}]"):
                for block in dataset.blocks(name, context, self.inputs, self.k, self.budget, self.batch_size):
                    with located(block.model):
                        rows = choose_queries(block, self.n_queries, self.selection, context.seed)
                    blocks.append(dataclasses.replace(block, rows=rows))
        for block in blocks:
            with located(block):
                names = scorer.validate(block)
        if names and self.weights:  # A third party's scores are known only once it has run.
            require_weighable(self.weights, {name: scorer.directions.get(name, "lower") for name in names})
        folder = context.out and context.out / "counterfactuals"
        if self.store:
            require_writable(folder := context.folder / self.store.expanduser())
        seeds, record = self.seeds or [context.seed], self._record(methods, metrics)
        store = Store(folder, methods, bool(self.store) or context.resume)
        run = functools.partial(run_comparison, blocks, seeds, store, scorer, self.weights, record)
        return Plan(run, {*names, *SCORES, *(name + OWN_SUFFIX for name in names)} if names else None)

    def _explainers(self) -> dict[str, Explainer]:
        by_name = isinstance(self.explainers, Mapping) and "use" not in self.explainers
        methods: dict[str, Explainer] = {}
        specs: Any = () if self.explainers is None else self.explainers
        for key, spec in specs.items() if by_name else enumerate(as_list(specs)):
            with located(f"explainers[{key!r}]"):
                name = key if by_name else None
                if isinstance(spec, Mapping) and not by_name:
                    name, spec = spec.get("name"), {key: value for key, value in spec.items() if key != "name"}
                method = as_explainer(spec)
                name = validated(str, _default_name(method) if name is None else name, "name")
                if name in methods:
                    raise InputError(f"two explainers are named {name!r}. Give one another 'name'.")
                if self.budget and not method.metered:
                    raise InputError("it asks a model of its own, so it cannot be held to a budget. Give its class.")
                methods[name] = method
        return methods

    def _metrics(self, datasets: Mapping[str, DataSet], context: Context) -> list[Metric]:
        if self.metrics is not None:
            return with_loaded_models(self.metrics, context)
        transfer = any("other_models" in dataset.given(self.inputs) for dataset in datasets.values())
        return [resolve(Metric, name) for name in (*_METRICS, *["transfer"] * transfer)]

    def _datasets(self) -> dict[str, DataSet]:
        tables = self.datasets
        if isinstance(tables, Mapping):
            tables = [{**keys, "name": name} for name, keys in tables.items()]
        names = [table.get("name") for table in tables]
        if not names or not all(isinstance(name, str) and names.count(name) == 1 for name in names):
            raise InputError(
                f"datasets must have at least one, each with a 'name' of its own, but the names are {names}."
            )
        datasets = {}
        for name, table in zip(map(str, names), tables, strict=True):
            with located(f"datasets[{name!r}]"):
                datasets[name] = construct(DataSet, {key: table[key] for key in table if key != "name"})
        return datasets

    def _record(self, methods: Mapping[str, Explainer], metrics: Sequence[Metric]) -> dict[str, Any]:
        """Data in memory are recorded by their hashes alone."""
        if isinstance(self.datasets, Mapping):
            brief: Any = {name: without_data(table) for name, table in self.datasets.items()}
        else:
            brief = list(map(without_data, self.datasets))
        resolved = {"datasets": brief, "explainers": methods, "metrics": metrics, "inputs": references(self.inputs)}
        return {"use": "compare", **parameters_of(self), **resolved}


def _require_same_methods(datasets: Mapping[str, DataSet], explainers: Mapping[str, Explainer]) -> None:
    precomputed = dict.fromkeys(method for dataset in datasets.values() for method in dataset.counterfactuals)
    if not (explainers or precomputed):
        raise InputError("explainers is empty, and no data set has counterfactuals. There is nothing to compare.")
    for method in precomputed:
        if method in explainers:
            raise InputError(f"{method!r} names both an explainer and counterfactuals. Give one another name.")
        if lacking := [name for name, dataset in datasets.items() if method not in dataset.counterfactuals]:
            raise InputError(
                f"The counterfactuals {method!r} are missing from the data sets {some_of(lacking, 5)}. Ranks need "
                "every method on every data set. Where it failed, give None or NaN for each row."
            )


def _default_name(method: Explainer) -> str:
    if (origin := getattr(method, "origin", None)) is None:
        return short_name(method)
    return str(getattr(origin, "__name__", type(origin).__name__))
