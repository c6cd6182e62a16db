"""Queries paired with their counterfactuals, and the quantities that all metrics of a run share."""

import functools
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from cfcore import Floats, InputError, Model, Spec, resolve
from cfcore.toolkit import Labels, Predictions, located, require_comparable
from cfcore_series.contracts import Distance
from cfcore_series.edit_detection.rounding import Rounding, find_rounding
from cfcore_series.evaluation.inputs import Inputs
from cfcore_series.inputs.labels import require_known
from cfcore_series.numerics.time_axis import count_runs
from cfcore_series.pairwise.cache import paired_distances
from cfcore_series.series import Indices, Mask, SeriesSet

FAILED_ATTEMPTS = "counterfactuals are failed attempts (None or all NaN)"

T = TypeVar("T")


def _read_only(value: T) -> T:
    """Lock an array, or those of a set of series, so that no metric can change what another one reads."""
    for part in (value.values, value.lengths) if isinstance(value, SeriesSet) else [value]:
        if isinstance(part, np.ndarray):
            part.flags.writeable = False
    return value


class _ReadOnlyPredictions:
    def __init__(self, predictions: Predictions) -> None:
        self._predictions = predictions

    def __getattr__(self, name: str) -> Any:
        return _read_only(getattr(self._predictions, name))


class Pairs:
    """What a `SeriesMetric` measures: each counterfactual, paired with its query.

    There are M queries with K attempts each, of which P gave a counterfactual. An array "per pair" has P rows.
    Predictions, change masks and distances are computed once, on first use, and all metrics of a run share them.
    So its arrays are read-only: copy one before you change it.

    A set of series, such as `cf`, has `values`, an ``(n, C, T)`` array that is padded with trailing NaN
    whatever layout the user gave; `lengths`; `channels`; and `trimmed()`, which lists the series without padding.

    X, X_cf, keywords: the arguments of `Evaluator.evaluate`.
    """

    def __init__(self, X: Any, X_cf: Any, **keywords: Any) -> None:
        #: The validated keywords. Each standard one, such as `target`, is an attribute; `given` is a dict of all.
        self.inputs = Inputs(X, X_cf, keywords)
        #: The `Model`, which takes ``(n, C, T)`` arrays, or None.
        self.model = self.inputs.model
        #: The M queries.
        self.X = self.inputs.X
        #: The training series, or None.
        self.X_train = self.inputs.X_train
        #: ``(M, K)``: which attempts gave a counterfactual.
        self.found = self.inputs.found
        #: Per pair, the row of its query in `X`.
        self.query = np.nonzero(self.found)[0]
        #: Per pair, its query.
        self.originals = self.X[self.query]
        #: Per pair, its counterfactual.
        self.cf = SeriesSet(self.inputs.attempts[self.found], self.originals.lengths)
        #: The notes for the result. Add one with `note`.
        self.notes: list[str] = []
        self._roundings: dict[tuple[float | None, float | None], Rounding] = {}
        self._predictions: dict[Model, object] = {}
        for shared in (*vars(self).values(), *vars(self.inputs).values()):
            _read_only(shared)
        if self.inputs.form.order:
            self.note("X has its columns in another order than the model, whose order was taken for that of time.")
        if failed := self.found.size - len(self.cf):
            self.note(
                f"{failed} of {self.found.size} {FAILED_ATTEMPTS}: "
                "they count as invalid, and other metrics leave them out."
            )

    def note(self, text: str) -> None:
        """Add a sentence to the result's notes, unless it is there already."""
        if text not in self.notes:
            self.notes.append(text)

    def grid(self, per_pair: ArrayLike, failed: float = np.nan) -> Floats:
        """Lay out a value per pair as ``(M, K)``, for `mean_of` or `share_of`. A failed attempt gets `failed`."""
        grid = np.full(self.found.shape, failed, dtype=np.float64)
        grid[self.found] = per_pair
        return grid

    def per_pair(self, keyword: str) -> Any:
        """Return, for each pair, its query's entry of a keyword that the metric lists in `per_query`."""
        return self.inputs.entries(keyword, self.query)

    def rngs(self, chosen: Indices, seed: int | None = None, *stream: int) -> Iterator[np.random.Generator]:
        """Yield a random generator for each chosen pair, whose draws depend on no other pair.

        The default `seed` is the run's. Further integers give other, independent generators.
        """
        for query, attempt in np.argwhere(self.found)[chosen]:
            yield np.random.default_rng([self.inputs.seed if seed is None else seed, query, attempt, *stream])

    def distances(self, distance: Spec[Distance]) -> Floats:
        """Return, per pair, the distance from the query to the counterfactual."""
        return paired_distances(resolve(Distance, distance), self.X, self.query, self.cf, np.arange(len(self.cf)))

    def edits(self, atol: float | None = None, rtol: float | None = None, *, strict: bool = True) -> Mask:
        """Return the read-only ``(P, C, T)`` mask of changed cells. `atol` and `rtol` are as in `Sparsity`.

        With no `atol` here or in the run, a cell that differs only by rounding is unchanged, and a note says so. If
        rounding cannot be told from edits, that is an error. With ``strict=False`` there is neither error nor note.
        """
        atol = self.inputs.atol if atol is None else atol
        if (atol, rtol) not in self._roundings:
            self._roundings[atol, rtol] = find_rounding(self.originals.values, self.cf.values, atol, rtol)
        rounding = self._roundings[atol, rtol]
        if strict:
            if rounding.doubt:
                raise InputError(rounding.doubt)
            for note in rounding.notes:
                self.note(note)
        return _read_only(rounding.edits)

    @functools.cached_property
    def edit_runs(self) -> Indices:
        """Per pair, the number of runs of consecutive steps in which some channel changed."""
        return _read_only(np.asarray(count_runs(np.asarray(self.edits().any(axis=1)), axis=1)))

    def predictions(self, model: Model | None = None) -> tuple[Predictions, Predictions]:
        """Return the predictions for the M queries and the P counterfactuals, by the run's model or by another."""
        model = _given(model or self.model, "model")
        if model not in self._predictions:
            with located("X"):
                of_queries = model.predictions(self.X.values)
            with self._reading_cf():
                of_cf = model.predictions(self.cf.values)
            self._predictions[model] = _ReadOnlyPredictions(of_queries), _ReadOnlyPredictions(of_cf)
        return cast(tuple[Predictions, Predictions], self._predictions[model])

    def _reading_cf(self) -> AbstractContextManager[None]:
        row_for_row = self.found.shape[1] == 1 and self.found.all()
        return located("X_cf" if row_for_row else "X_cf (rows count only the counterfactuals found, in order)")

    @property
    def has_labels(self) -> bool:
        """Whether `valid` is known: there is a model, or ``y_cf`` with ``y`` or ``target``."""
        inputs = self.inputs
        return bool(self.model) or (inputs.y_cf is not None and not (inputs.y is None and inputs.target is None))

    @property
    def has_probabilities(self) -> bool:
        """Whether there is a model that gives probabilities."""
        if not self.model:
            return False
        of_queries, of_cf = self.predictions()
        return of_queries.has_probabilities and (not self.cf or of_cf.has_probabilities)

    @functools.cached_property
    def original_labels(self) -> Labels:
        """Per pair, the label of the query: from the model if there is one, else from ``y``."""
        if self.model:
            of_queries = self.predictions()[0]
            with located("X"):
                return _read_only(of_queries.labels[self.query])
        return _read_only(_given(self.inputs.y, "model or y")[self.query])

    @functools.cached_property
    def cf_labels(self) -> Labels:
        """Per pair, the label of the counterfactual: from the model if there is one, else from ``y_cf``."""
        if not self.model:
            return _read_only(_given(self.inputs.y_cf, "model or y_cf")[self.found])
        if self.inputs.y_cf is not None:
            self.note("Labels come from the model: y_cf was not used to judge the counterfactuals.")
        of_cf = self.predictions()[1]
        with self._reading_cf():
            return of_cf.labels

    @functools.cached_property
    def train_labels(self) -> Labels:
        """The label of each training series: from the model if there is one, else from ``y_train``."""
        if self.model and self.X_train:
            with located("X_train"):
                return _read_only(self.model.predict(self.X_train.values))
        return _given(self.inputs.y_train, "y_train, or model and X_train")

    @functools.cached_property
    def probabilities(self) -> tuple[Floats, Floats]:
        """Per pair, the class probabilities of the query, and those of the counterfactual."""
        return self._before_and_after("probabilities")

    @functools.cached_property
    def scores(self) -> tuple[Floats, Floats]:
        """Like `probabilities`, on the model's `scale`: they may be margins or scores."""
        return self._before_and_after("scores")

    def _before_and_after(self, numbers: str) -> tuple[Floats, Floats]:
        of_queries, of_cf = self.predictions()
        with located("X"):
            before = _read_only(getattr(of_queries, numbers)[self.query])
        with self._reading_cf():
            return before, getattr(of_cf, numbers) if len(self.cf) else before

    @functools.cached_property
    def has_hard_probabilities(self) -> bool:
        """Whether the model's probabilities are all 0 or 1: for the queries, the counterfactuals and ``X_train``."""
        of_queries, of_cf = self.predictions()
        with located("X"):
            hard = all_hard(of_queries)
        with self._reading_cf():
            hard = hard and (not self.cf or all_hard(of_cf))
        with located("X_train"):
            return hard and (not self.X_train or all_hard(_given(self.model, "model").predictions(self.X_train.values)))

    @functools.cached_property
    def valid(self) -> Mask:
        """Per pair, whether the counterfactual has the target class or, without one, another class than its query."""
        inputs = self.inputs
        if inputs.target is None:
            return _read_only(np.asarray(self.original_labels != self.cf_labels, dtype=bool))
        require_comparable("target", inputs.target, "the model", self.cf_labels)
        if self.model and self.predictions()[0].numbered:
            self.note("The model has no classes_, so target is the number of a probability column, from 0.")
            require_known(self.predictions()[0].classes, target=inputs.target, y=inputs.y, y_cf=inputs.y_cf)
        target = inputs.target[self.query]
        if (self.model or inputs.y is not None) and (already := self.query[self.original_labels == target]).size:
            self.note(
                f"{len(set(already))} of {len(self.X)} queries already have the target class, "
                "so an unchanged series is a valid counterfactual for them."
            )
        return _read_only(np.asarray(self.cf_labels == target, dtype=bool))

    @functools.cached_property
    def flipped(self) -> Mask:
        """Per pair, whether it is valid and has another class than its query."""
        return _read_only(np.asarray(self.valid & (self.cf_labels != self.original_labels), dtype=bool))


def _given(value: T | None, name: str) -> T:
    if value is None:
        raise InputError(f"A metric reads what needs {name}, which was not given. It should list that in its needs.")
    return value


def all_hard(predictions: Predictions) -> bool:
    """Say whether predictions tell no more than labels do: they have no probabilities other than 0 and 1."""
    return not predictions.has_probabilities or bool(np.isin(predictions.probabilities, (0, 1)).all())
