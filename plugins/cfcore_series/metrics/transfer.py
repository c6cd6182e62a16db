"""Whether counterfactuals are valid for other models too."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from cfcore import Context, Floats, InputError, Model, component
from cfcore.toolkit import Labels, Predictions, located, require_comparable
from cfcore_series.contracts import Metric
from cfcore_series.evaluation.inputs import collected, loaded
from cfcore_series.evaluation.measurements import Measurement, share_of
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.metrics.base import SeriesMetric

#: A label that one model gives this often, and the other never, is no chance disagreement.
_OFTEN = 5


@component
class Transfer(SeriesMetric):
    """The share of counterfactuals that keep their class with other models. The metric is cfcore's own.

    Each counterfactual scores the share of the other models that give it the label that the explained model gave it.
    One that is invalid, or has the class of its query, scores 0.

    models: one model, a list, or a mapping by name; in a config, their references. None takes the run's other_models.
    """

    models: Annotated[Any, BeforeValidator(lambda models: None if models is None else collected(models))] = None

    better = "higher"
    bounds = (0, 1)
    needs = ("model",)
    positional = ("model", "other_models")

    def name(self) -> str:
        return "transfer"

    def example_inputs(self, X: Floats) -> Mapping[str, Any]:
        return {"other_models": [_median_is_positive]}

    def missing(self, pairs: Pairs) -> list[str]:
        has_others = self.models is not None or pairs.inputs.other_models
        return super().missing(pairs) + ([] if has_others else ["other_models"])

    def validate(self, pairs: Pairs) -> None:
        for place, other in self._others(pairs).items():
            with located(place):
                _require_same_classes(pairs, other)

    def measure(self, pairs: Pairs) -> Measurement:
        if self.models is not None and pairs.inputs.other_models:
            pairs.note(f"{self.key or self.name()} has models of its own, and did not use other_models.")
        agreements = []
        for place, other in self._others(pairs).items():
            of_queries, of_cf = pairs.predictions(other)
            agreements.append(agrees := pairs.flipped & (of_cf.labels == pairs.cf_labels))
            if already := np.count_nonzero(agrees & (of_queries.labels[pairs.query] == pairs.cf_labels)):
                pairs.note(
                    f"{self.key or self.name()}: for {already} of the {agrees.sum()} counterfactuals that carry over "
                    f"to {place}, it already gives the query itself that class, which inflates the score."
                )
        return share_of(pairs.grid(np.mean(agreements, axis=0)))

    def _others(self, pairs: Pairs) -> Mapping[str, Model]:
        return pairs.inputs.other_models if self.models is None else pairs.inputs.adapted(self.models, "models")


def with_loaded_models(metrics: Iterable[Any], context: Context) -> list[Metric]:
    """Return a check's metrics, with the references in each `Transfer` replaced by their models."""
    with located("metrics"):
        return [
            dataclasses.replace(each, models=loaded(each.models, context))
            if isinstance(each, Transfer) and each.models
            else each
            for each in metrics
        ]


def _require_same_classes(pairs: Pairs, other: Model) -> None:
    """Refuse a model that names the classes otherwise, as 1 and 2 for 0 and 1: it would seem to disagree."""
    assert pairs.model
    (ours, our_classes), (theirs, their_classes) = (_labels_and_classes(pairs, each) for each in (pairs.model, other))
    require_comparable("it", theirs, "the explained model", ours)
    our_labels, their_labels = our_classes or set(ours), their_classes or set(theirs)
    if their_classes:
        differ = not set(ours) <= their_classes or not (our_labels <= their_classes or their_classes <= our_labels)
    elif our_classes:
        differ = not their_labels <= our_classes
    else:  # Neither declares its classes, and a rare one may have come from only one of them by chance.
        unmatched = min(
            max((count for label, count in Counter(labels).items() if label not in known), default=0)
            for labels, known in ((ours, their_labels), (theirs, our_labels))
        )
        differ = unmatched >= (_OFTEN if (ours == theirs).any() else 1)
    if differ:
        raise InputError(
            f"its labels are {sorted(their_labels, key=str)}, but the explained model's are "
            f"{sorted(our_labels, key=str)}. The two must name the classes alike: convert its labels, "
            "or list them in Model(model, classes=...)."
        )


def _labels_and_classes(pairs: Pairs, model: Model) -> tuple[Labels, set[Any]]:
    """Return the labels that a model gives the queries and counterfactuals, and all its classes if they are known."""
    answers: tuple[Predictions, Predictions] = pairs.predictions(model)
    known = (model.classes is not None or answers[0].numbered) and model.scale != "multi_label"
    return np.concatenate([each.labels for each in answers]), set(answers[0].classes) if known else set()


def _median_is_positive(X: Floats) -> list[int]:
    return [int(np.nanmedian(series) > 0) for series in X]
