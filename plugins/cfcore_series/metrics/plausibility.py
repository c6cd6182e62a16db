"""Whether counterfactuals look like real series to an outlier detector."""

import copy
import dataclasses
import functools
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from pydantic import model_validator
from pydantic_core import ArgsKwargs

from cfcore import InputError, Spec, Use, component, named, resolve, wilson_interval
from cfcore.toolkit import attributed_to, content_hash, declared_parameters, short_name
from cfcore_series.contracts import FittedDetector, OutlierDetector
from cfcore_series.evaluation.measurements import Estimate, Measurement, share_of, undefined
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.metrics.base import SeriesMetric, classes_of_cf, missing_classes
from cfcore_series.numerics.time_axis import padded
from cfcore_series.outlier_validation.controls import (
    LENIENT,
    REAL,
    STRICT,
    Controls,
    Criteria,
    IndistinctSeriesError,
    Rate,
    describe_rates,
    pool_rates,
    predict_inliers,
    query_pass_rate,
    rejects_real_series,
    run_controls,
)
from cfcore_series.outlier_validation.near_duplicates import find_copies, lies_in_tight_groups, tight_groups
from cfcore_series.series import Mask, SeriesSet

_DEFAULT = "dtw_lof"
_FITS_KEPT = 64
_COMPUTE_WARNING = "A bare compute still returns the raw share: do not report it"
#: A detector that accepts this share of the counterfactuals has not been too strict with them.
_MOSTLY = 0.75


class _Fit(NamedTuple):
    fitted: FittedDetector
    controls: Controls


@component
class Plausibility(SeriesMetric):
    """The share of counterfactuals that an outlier detector, fitted on X_train, takes for inliers.

    Each fitted detector is tested on controls: held-out real series, which it should accept, and noise, shuffled, flat
    and shrunk series, which it should reject. A result shows their pass rates. The score is undefined if the detector
    can't tell them apart, or if it rejects most of the queries too. Without X_train, the detector is fitted on X, with
    a note. Fitted detectors are cached by the content of their training data.

    The score follows tscf-eval's definition, and the controls are cfcore's own. Each detector names its own source.

    method: the outlier detector. Further keywords are passed on as its parameters.
    per_class: if true, each counterfactual is judged by a detector fitted on the training series of its own class.
    """

    method: Use[OutlierDetector] = named(_DEFAULT)
    per_class: bool = dataclasses.field(default=False, kw_only=True)

    better = "higher"
    bounds = (0, 1)
    positional = ("X_train",)

    if TYPE_CHECKING:

        def __init__(
            self, method: Spec[OutlierDetector] = ..., *, per_class: bool = ..., key: str | None = ..., **args: Any
        ) -> None: ...

    @model_validator(mode="before")
    @classmethod
    def _forward_detector_arguments(cls, call: ArgsKwargs) -> ArgsKwargs:
        defaults, keywords = declared_parameters(cls), call.kwargs or {}
        own = {name: value for name, value in keywords.items() if name in defaults}
        theirs = {name: value for name, value in keywords.items() if name not in defaults}
        if not theirs:
            return call
        method = call.args[0] if call.args else own.pop("method", defaults["method"])
        spec = {"use": method} if isinstance(method, str) else method
        if not isinstance(spec, dict) or spec.keys() & theirs.keys():
            raise InputError(f"give {', '.join(theirs)} to the detector itself, and once.")
        return ArgsKwargs((spec | theirs, *call.args[1:]), own)

    def name(self) -> str:
        return f"plausibility_{short_name(self.method)}"

    def missing(self, pairs: Pairs) -> list[str]:
        return missing_classes(pairs) if self.per_class else []

    def unsuited(self, pairs: Pairs) -> list[str]:
        return [] if len((pairs.X_train or pairs.X).distinct()) > 1 else ["2 distinct training series"]

    def measure(self, pairs: Pairs) -> Measurement:
        train = pairs.X_train or pairs.X
        if not pairs.X_train:
            pairs.note(f"{self.name()}: no X_train was given, so the detector was fitted on the {len(train)} queries.")
        verdicts = np.full(len(pairs.cf), np.nan)
        fits: dict[str, _Fit] = {}
        queries = Rate(0, 0)
        classes = False if self.per_class else _tight_groups_are_classes(pairs, train)
        for scope, members, peers, own_queries in self._groups(pairs, train):
            try:
                verdicts[members], rate, fits[scope] = self._score(peers, pairs.cf[members], own_queries, bool(classes))
            except IndistinctSeriesError as error:
                return undefined(f"{scope}{str(error)[0].lower()}{str(error)[1:]}".rstrip("."))
            queries = Rate(queries.passed + rate.passed, queries.n + rate.n)
            for note in getattr(fits[scope].fitted, "notes", ()):
                pairs.note(f"{self.name()}: {note}")
        share = share_of(pairs.grid(verdicts))
        rates = pool_rates(fit.controls for fit in fits.values())
        controls = {kind: _estimate(rate) for kind, rate in rates.items()}
        name = self.key or self.name()
        remarks = [f"{name}: {scope}{_describe_fit(fit)}" for scope, fit in fits.items() if fit.controls.rates]
        reason = self._reason(fits)
        if not reason and classes is None:
            reason = (
                "the training series form many tight groups, and the queries lie in them. Only labels can tell whether "
                f"those are classes or near-duplicates. Pass y_train or a model. {_COMPUTE_WARNING}"
            )
        if not reason and queries.n and queries.share < self._criteria.least_real:
            doubt = f"the detector accepts only {queries.passed} of {queries.n} queries that it was not fitted on"
            # Queries may well be anomalies, so they count against the detector only where copies are likely too.
            if rejects_real_series(queries, rates[REAL], self._criteria) and lies_in_tight_groups(train.distinct()):
                reason = (
                    f"{doubt}, and the training series form tight groups, which may be near-duplicates. "
                    f"Try independent training series like the queries. {_COMPUTE_WARNING}"
                )
            else:
                remarks.append(f"{name}: {doubt}. Either they are unlike the training series, or it is too strict.")

        def measure(chosen: Mask) -> Estimate:
            raw = share(chosen)
            estimate = undefined(reason, raw.value)(chosen) if reason else raw
            return dataclasses.replace(estimate, controls=controls, remarks=remarks)

        return measure

    def _groups(self, pairs: Pairs, train: SeriesSet) -> Iterator[tuple[str, Mask, SeriesSet, SeriesSet]]:
        """Yield, for each fit, a prefix for messages, a mask of its pairs, its training series and its queries."""
        if not self.per_class:
            if len(pairs.cf):
                yield "", np.ones(len(pairs.cf), dtype=bool), train, pairs.X
            return
        for label, members, peers in classes_of_cf(pairs):
            if len(train[peers].distinct()) > 1:
                # A class's detector may well reject the queries of other classes.
                labelled = pairs.model or pairs.inputs.y is not None
                alike = np.array([other == label for other in pairs.original_labels] if labelled else [], dtype=bool)
                yield f"for class {label!r}, ", members, train[peers], pairs.originals[np.flatnonzero(alike)]
            else:
                pairs.note(
                    f"{self.name()}: class {label!r} has fewer than 2 distinct training series, "
                    f"so its {members.sum()} counterfactuals were left out."
                )

    @property
    def _criteria(self) -> Criteria:
        default = resolve(OutlierDetector, _DEFAULT)
        return STRICT if type(self.method) is type(default) and self.method == default else LENIENT

    def _score(self, train: SeriesSet, series: SeriesSet, queries: SeriesSet, classes: bool) -> tuple[Mask, Rate, _Fit]:
        """Return the verdicts on `series`, the pass rate of unseen queries, and the fit."""

        def predict(fitted: FittedDetector) -> tuple[Mask, Rate]:
            verdicts = predict_inliers(self.method, fitted, series.batch())
            if verdicts.mean() >= _MOSTLY:
                return verdicts, Rate(0, 0)
            return verdicts, query_pass_rate(self.method, fitted, queries, train)

        content = content_hash([train.values, vars(self.method), classes])
        if kept := self._fits.get(content):
            return *predict(kept.fitted), kept
        try:
            copy.deepcopy(self.method)
            copied = True
        except TypeError:
            copied = False

        def fit(rows: SeriesSet) -> FittedDetector:
            # fit may store its state in the detector and return that.
            with attributed_to(self.method):
                return (copy.deepcopy(self.method) if copied else self.method).fit(rows.batch())

        with tight_groups(are_classes=classes):
            fitted = fit(train)
            verdicts, rate = predict(fitted)  # First, as a fit on a fold may overwrite this one.
            made = _Fit(fitted, run_controls(self.method, fitted, fit, train, self._criteria))
        if copied:
            if len(self._fits) == _FITS_KEPT:
                del self._fits[next(iter(self._fits))]
            self._fits[content] = made
        return verdicts, rate, made

    def _reason(self, fits: Mapping[str, _Fit]) -> str | None:
        """Say why the score is undefined, if any fit failed its controls. The other classes alone would bias it."""
        failed = {scope: fit.controls for scope, fit in fits.items() if fit.controls.failure}
        if not failed:
            return None
        remedies = ["more training series"]
        if any(controls.rates for controls in failed.values()):
            remedies.append("another method" if self._criteria is STRICT else "the default detector, Plausibility()")
        if self.per_class:
            remedies.append("per_class=False")
        causes = "; ".join(f"{scope}{controls.failure}" for scope, controls in failed.items())
        return f"{causes}. Try {' or '.join(remedies)}. {_COMPUTE_WARNING}"

    @functools.cached_property
    def _fits(self) -> dict[str, _Fit]:
        return {}

    def clear_cache(self) -> None:
        """Drop the fitted detectors and their controls."""
        self._fits.clear()


def _tight_groups_are_classes(pairs: Pairs, train: SeriesSet) -> bool | None:
    """Say whether training series that look like copies of each other are whole classes; None if it can't be told."""
    distinct, rows = train.unique()
    if not (links := find_copies(distinct)[0]).size:
        return False
    if pairs.X_train and (pairs.model or pairs.inputs.y_train is not None):
        grouped = np.isin(rows, links)
        firsts = np.setdiff1d(links, links.max(axis=0))
        return 2 * len(set(pairs.train_labels[grouped])) > len(firsts)
    # New series fall into a tight class, but not among the copies of another series.
    steps = max(distinct.values.shape[-1], pairs.X.values.shape[-1])
    values = np.concatenate([padded(each.values, steps) for each in (distinct, pairs.X)])
    both = SeriesSet.from_padded(values).distinct()
    new, old = find_copies(both)[0]
    inside = np.unique(new[(new >= len(distinct)) & (old < len(distinct))])
    return None if 2 * len(inside) > len(both) - len(distinct) else False


def _estimate(rate: Rate) -> Estimate:
    return Estimate(rate.share, rate.n, interval=lambda seed: wilson_interval(*rate))


def _describe_fit(fit: _Fit) -> str:
    fitted, controls = fit
    text = f"the detector accepts {describe_rates(controls.rates)}."
    if isinstance(choices := getattr(fitted, "choices", None), str):
        text += f" It chose {choices}."
    if errors := controls.errors:
        text += f" It raised an error on {len(errors)} controls, which count as rejected: {errors[0]}."
    return text
