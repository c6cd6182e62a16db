"""Give each metric the keywords that it names, with those per query cut to the rows that are scored."""

from collections.abc import Mapping, Sequence, Sized
from typing import Any

from cfcore import InputError
from cfcore.toolkit import as_list, suggest
from cfcore_series.comparison.blocks import Block
from cfcore_series.contracts import Metric
from cfcore_series.foreign_metric import ForeignMetric
from cfcore_series.inputs.arrays import entries_at
from cfcore_series.inputs.evaluation import STANDARD_INPUTS
from cfcore_series.metrics.base import SeriesMetric
from cfcore_series.series import Indices


def _keywords(metrics: Sequence[Metric]) -> set[str]:
    positional = (name for metric in metrics if isinstance(metric, SeriesMetric) for name in metric.positional)
    return {*positional, *(name for metric in metrics for name in ForeignMetric(metric).keywords)}


def _per_query(metrics: Sequence[Metric]) -> set[str]:
    return {"y", *(name for metric in metrics for name in as_list(metric.per_query))}


def require_usable(metrics: Sequence[Metric], block: Block) -> None:
    """Refuse an input that no metric names, or that cannot follow the chosen queries. Align the others with X."""
    alignment = block.problem.queries.rows
    named, count = _keywords(metrics), len(block.problem.queries.X)
    for name, value in block.inputs.items():
        if name == "other_models" and name not in named:
            raise InputError('other_models was given, but no metric uses it. Add "transfer" to the metrics.')
        if name not in {*named, "y"}:
            raise InputError(f"inputs: no metric takes the keyword {name!r}. {suggest(name, named - STANDARD_INPUTS)}")
        if name in _per_query(metrics) and _length(value) != count:
            found = "is no sequence" if _length(value) is None else f"has {_length(value)}"
            raise InputError(f"inputs: {name} needs an entry for each of the {count} rows of X, but {found}.")
        if name in _per_query(metrics) or alignment.knows(value):
            value = alignment.aligned(name, value)
            block.inputs[name] = value.reset_index(drop=True) if hasattr(value, "iloc") else value
    for metric in metrics:
        if reason := obstacle(metric, block, block.rows):
            raise InputError(f"{metric.name()}: {reason}.")


def obstacle(metric: Metric, block: Block, rows: Indices) -> str | None:
    """Say why a metric cannot score just `rows`, if so: its input would be matched to the wrong queries."""
    count = len(block.problem.queries.X)
    for name in sorted(block.inputs.keys() & _keywords([metric]) - _per_query([metric]) - {"other_models"}):
        if len(rows) < count and _length(block.inputs[name]) == count:
            return f"{name!r} seems to hold an entry per query; list it in the metric's per_query"
    return None


def inputs_for(metrics: Sequence[Metric], inputs: Mapping[str, Any], rows: Indices) -> dict[str, Any]:
    per_query = _per_query(metrics)
    taken = {name: value for name, value in inputs.items() if name in {*_keywords(metrics), "y"}}
    return {name: entries_at(value, rows) if name in per_query else value for name, value in taken.items()}


def _length(value: Any) -> int | None:
    is_column = isinstance(value, Sized) and not isinstance(value, str | Mapping) and getattr(value, "ndim", 1) > 0
    return len(value) if is_column else None
