"""What the built-in metrics share."""

import dataclasses
import warnings
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from cfcore import CfcoreWarning, InputError, component
from cfcore.toolkit import check_scope, closest, full_name, parameters_of, short_name
from cfcore_series.contracts import Distance, Metric
from cfcore_series.inputs.evaluation import STANDARD_INPUTS
from cfcore_series.measurements import Estimate, Measurement, undefined
from cfcore_series.pairs import Pairs
from cfcore_series.pairwise.cache import shared_distances
from cfcore_series.series import Mask


@component
class SeriesMetric(Metric):
    """A metric that works on the `Pairs` of a run. One with several scores lists them in ``better``."""

    #: The keywords that `compute` also takes by position.
    positional: ClassVar[Sequence[str]] = ()

    key: Annotated[str, Field(min_length=1)] | None = dataclasses.field(default=None, kw_only=True)

    @abstractmethod
    def measure(self, pairs: Pairs) -> Measurement | Mapping[str, Measurement]:
        """Do the metric's work. Nothing that `missing` names is absent."""

    def missing(self, pairs: Pairs) -> list[str]:
        """Name what the metric needs and `pairs` lacks."""
        return [name for name in self.needs if name not in pairs.given]

    def validate(self, pairs: Pairs) -> None:
        """Refuse inputs that would give a wrong score. It runs before any metric's `measure`."""

    def unsuited(self, pairs: Pairs) -> list[str]:
        """Name what it lacks to be worth running when nobody asked for it."""
        return self.missing(pairs)

    def score_names(self) -> list[str]:
        names = list(self.better) if isinstance(self.better, Mapping) else [self.name()]
        return [keyed(self, name, several=len(names) > 1) for name in names]

    @check_scope()
    def compute(self, X: Any, X_cf: Any, *args: Any, **kwargs: Any) -> Any:
        """Return the score, or a dict of several. What a result would note is a `CfcoreWarning`."""
        if len(args) > len(self.positional) or set(self.positional[: len(args)]) & set(kwargs):
            raise InputError(f"compute takes X, X_cf and {list(self.positional)} by position, each once.")
        for name in kwargs.keys() - STANDARD_INPUTS:
            # Other metrics' keywords are let through, but a misspelt input would change the score unseen.
            if meant := closest(name, STANDARD_INPUTS, cutoff=0.75):
                raise InputError(f"Unknown keyword {name!r}. Did you mean {meant!r}?")
        pairs = Pairs(X, X_cf, dict(zip(self.positional, args, strict=False)) | kwargs)
        if missing := self.missing(pairs):
            raise InputError(f"{self.name()} needs {' and '.join(missing)}.")
        self.validate(pairs)
        with shared_distances():
            measured = self.measure(pairs)
            several = isinstance(measured, Mapping)
            values = {}
            for name, measurement in by_name(self, measured).items():
                estimate = measurement(np.ones_like(pairs.found))
                values[name] = estimate.value if estimate.bare is None else estimate.bare
                if estimate.reason:
                    pairs.note(f"{name} is undefined: {estimate.reason}.")
        for note in pairs.notes:
            warnings.warn(note, CfcoreWarning, stacklevel=2)
        return values if several else values.popitem()[1]


def by_name(metric: Metric, measured: Measurement | Mapping[str, Measurement]) -> Mapping[str, Measurement]:
    return measured if isinstance(measured, Mapping) else {metric.name(): measured}


def keyed(metric: Metric, name: str, several: bool) -> str:
    """Return a score's name in results: the metric's `key` replaces it, or goes before each of several."""
    return name if metric.key is None else f"{metric.key}_{name}" if several else metric.key


def distance_label(distance: Distance) -> str:
    """Return what a distance is called in a score's name."""
    return f"l{parameters_of(distance)['p']:g}" if full_name(distance) == "lp" else short_name(distance)


def unless_euclidean(stem: str, distance: Distance) -> str:
    """Return `stem` with the distance's label, which the Euclidean distance goes without."""
    return stem if full_name(distance) == "euclidean" else f"{stem}_{distance_label(distance)}"


def missing_probabilities(pairs: Pairs) -> list[str]:
    if not pairs.model:
        return ["model"]
    return [] if pairs.has_probabilities else ["a model with predict_proba, or one that returns probabilities"]


def unless_hard(pairs: Pairs, measurement: Measurement) -> Measurement:
    """Leave a score of probabilities undefined if they are only labels in disguise. A bare ``compute`` keeps it."""
    if not pairs.has_hard_probabilities:
        return measurement
    pairs.note("The model's probabilities are only ever 0 or 1, which makes confidence and soft validity meaningless.")

    def measure(chosen: Mask) -> Estimate:
        return undefined("the model's probabilities are only ever 0 or 1", measurement(chosen).value)(chosen)

    return measure


def missing_classes(pairs: Pairs) -> list[str]:
    """Name what is lacking to tell the classes of counterfactuals and of training series."""
    labelled = pairs.model or (pairs.y_cf is not None and pairs.y_train is not None)
    return ([] if pairs.X_train else ["X_train"]) + ([] if labelled else ["model (or y_cf and y_train)"])
