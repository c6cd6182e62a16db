"""`SeriesMetric`, the base class of metrics, and helpers that several built-in metrics share."""

import dataclasses
import reprlib
import warnings
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from cfcore import CfcoreWarning, InputError, PluginError, component
from cfcore.toolkit import Better, as_list, check_scope, closest, full_name, parameters_of, short_name
from cfcore_series.contracts import Distance, Metric
from cfcore_series.evaluation.inputs import STANDARD_INPUTS
from cfcore_series.evaluation.measurements import Measurement, mean_of, share_of, undefined
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.pairwise.cache import shared_distances
from cfcore_series.series import Mask


@component
class SeriesMetric(Metric):
    """The base class for writing a metric, which the built-in ones use too. Write `name` and `measure`.

    `measure` gets the run's `Pairs`, so predictions, change masks and distances are computed once for all metrics.
    The class supplies `compute`, with the signature of tscf-eval's manual.

    key: a name for the score in results, in place of the default. With several scores, it is a prefix of each name.
    """

    #: The keywords that `compute` also takes by position.
    positional: ClassVar[Sequence[str]] = ()

    key: Annotated[str, Field(min_length=1)] | None = dataclasses.field(default=None, kw_only=True)

    @abstractmethod
    def measure(self, pairs: Pairs) -> ArrayLike | Measurement | Mapping[str, ArrayLike | Measurement]:
        """Return a value per pair, or a `Measurement`. For several scores, return a dict with the keys of `better`.

        Numbers are averaged as by `mean_of`, and booleans as by `share_of`. Failed attempts and NaN are left out.
        """

    def missing(self, pairs: Pairs) -> list[str]:
        """Name the inputs that the metric lacks, which is an error. By default, they are its absent `needs`."""
        return [name for name in as_list(self.needs) if name not in pairs.inputs.given]

    def validate(self, pairs: Pairs) -> None:
        """Optionally raise an `InputError` for inputs that would give a wrong score, before any metric is run."""

    def unsuited(self, pairs: Pairs) -> list[str]:
        """Name what a built-in metric lacks to be among those that run when the user chose none."""
        return self.missing(pairs)

    @check_scope()
    def compute(self, X: Any, X_cf: Any, *args: Any, **kwargs: Any) -> Any:
        """Return the score, or a dict of several. What a result would note is a `CfcoreWarning`."""
        if len(args) > len(self.positional) or set(self.positional[: len(args)]) & set(kwargs):
            raise InputError(f"compute takes X, X_cf and {list(self.positional)} by position, each once.")
        for keyword in kwargs.keys() - STANDARD_INPUTS - {*as_list(self.needs), *as_list(self.per_query)}:
            # Other metrics' keywords are let through, but a misspelt input would change the score unseen.
            if meant := closest(keyword, STANDARD_INPUTS, cutoff=0.75):
                raise InputError(f"Unknown keyword {keyword!r}. Did you mean {meant!r}?")
        pairs = Pairs(X, X_cf, **dict(zip(self.positional, args, strict=False)), **kwargs)
        if missing := self.missing(pairs):
            raise InputError(f"{self.name()} needs {' and '.join(missing)}.")
        self.validate(pairs)
        values = {}
        with shared_distances():
            for name, measurement in measurements_of(self, pairs).items():
                estimate = measurement(np.ones_like(pairs.found))
                values[name] = estimate.value if estimate.bare is None else estimate.bare
                if estimate.reason:
                    pairs.note(f"{name or self.name()} is undefined: {estimate.reason}.")
        for note in pairs.notes:
            warnings.warn(note, CfcoreWarning, stacklevel=2)
        return values.get(None, values)


def measurements_of(metric: SeriesMetric, pairs: Pairs) -> dict[str | None, Measurement]:
    """Call `measure`, check what it returns, and turn values per pair into measurements."""
    measured = dict(by_name(metric.measure(pairs)))
    if measured.keys() != by_name(metric.better).keys():
        raise PluginError("for several scores, measure and better must both be dicts, with the same keys.")
    for name, each in measured.items():
        if not callable(each):
            values = np.asarray(each)
            if values.dtype.kind not in "biuf" or values.shape != pairs.query.shape:
                raise PluginError(f"expected a number for each of {len(pairs.cf)} pairs, but got {reprlib.repr(each)}.")
            if skipped := np.isnan(values).sum():
                pairs.note(f"{name or metric.name()}: {skipped} of {len(values)} rows are NaN, and were left out.")
            measured[name] = (share_of if values.dtype == bool else mean_of)(pairs.grid(values))
    return measured


def by_name(values: Any) -> Mapping[str | None, Any]:
    """Return what a metric gives for each of its scores. A single score has the name None."""
    return values if isinstance(values, Mapping) else {None: values}


def score_name(metric: Metric, name: str | None = None) -> str:
    """Return a score's name in results: the metric's `key` replaces it, or goes before each of several."""
    if name is None:
        return metric.name() if metric.key is None else metric.key
    return name if metric.key is None else f"{metric.key}_{name}"


def directions_of(metric: Metric) -> dict[str, Better]:
    """Return which way is better for each score that a metric declares."""
    return {score_name(metric, name): better for name, better in by_name(metric.better).items()}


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
    reason = "the model's probabilities are only ever 0 or 1"
    return lambda chosen: undefined(reason, measurement(chosen).value)(chosen)


def missing_classes(pairs: Pairs) -> list[str]:
    """Name what is lacking to tell the classes of counterfactuals and of training series."""
    labelled = pairs.model or (pairs.inputs.y_cf is not None and pairs.inputs.y_train is not None)
    return ([] if pairs.X_train else ["X_train"]) + ([] if labelled else ["model (or y_cf and y_train)"])


def classes_of_cf(pairs: Pairs) -> Iterator[tuple[Any, Mask, Mask]]:
    """Yield each label of the counterfactuals, with masks of its pairs and of its training series."""
    for label in dict.fromkeys(pairs.cf_labels):
        members, train = ([other == label for other in labels] for labels in (pairs.cf_labels, pairs.train_labels))
        yield label, np.array(members), np.array(train)
