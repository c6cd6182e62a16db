"""Queries with their counterfactuals, and what metrics share of them."""

import functools
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cfcore import Floats, Model
from cfcore.toolkit import Labels, Predictions, located, require_comparable
from cfcore_series.edit_detection.rounding import Rounding, find_rounding
from cfcore_series.inputs.evaluation import Inputs
from cfcore_series.inputs.queries import require_known
from cfcore_series.series import Indices, Mask, SeriesSet, changed_cells


class Pairs(Inputs):
    """M queries with K attempts each, of which P gave a counterfactual.

    Arrays "per pair" have P rows, in the order of `cf`; `grid` lays them out as ``(M, K)``.
    Predictions and change masks are computed on first use, and once.
    """

    def __init__(self, X: Any, X_cf: Any, keywords: Mapping[str, Any]) -> None:
        super().__init__(X, X_cf, keywords)
        #: For each pair, its query and which of that query's attempts it is.
        self.query, self.slot = np.nonzero(self.found)
        self.originals = self.X[self.query]
        self.cf = SeriesSet(self.attempts[self.found], self.originals.lengths)
        self.notes: list[str] = []
        self._roundings: dict[tuple[float | None, float | None], Rounding] = {}
        self._predictions: dict[Model, tuple[Predictions, Predictions]] = {}
        if self.form.order:
            self.note("X has its columns in another order than the model, whose order was taken for that of time.")
        if failed := self.found.size - len(self.cf):
            self.note(
                f"{failed} of {self.found.size} counterfactuals are failed attempts (None or all NaN): "
                "they count as invalid, and other metrics leave them out."
            )

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def grid(self, per_pair: ArrayLike, failed: float = np.nan) -> Floats:
        """Lay out a value per pair as ``(M, K)``, with `failed` where the attempt was."""
        grid = np.full(self.found.shape, failed, dtype=np.float64)
        grid[self.found] = per_pair
        return grid

    def edits(self, atol: float | None = None, rtol: float | None = None) -> Mask:
        """Return the ``(P, C, T)`` mask of changed cells, for a score. `atol` goes before the run's.

        With neither, rounded copies are discounted with a note, or refused if they cannot be told from edits.
        """
        rounding = self._rounding(atol, rtol)
        rounding.require_certain()
        for note in rounding.notes:
            self.note(note)
        return rounding.edits

    def changed(self) -> Mask:
        """Like `edits`, for display: it refuses nothing, and what may be rounding is unchanged."""
        return self._rounding(None, None).edits

    def _rounding(self, atol: float | None, rtol: float | None) -> Rounding:
        atol = self.atol if atol is None else atol
        if (atol, rtol) not in self._roundings:
            x, c = self.originals.values, self.cf.values
            self._roundings[atol, rtol] = (
                find_rounding(x, c, rtol)
                if atol is None
                else Rounding(np.zeros(x.shape, dtype=bool), changed_cells(x, c, atol, rtol), [])
            )
        return self._roundings[atol, rtol]

    def changed_share(self, changed: Mask | None = None) -> Floats:
        """Return the share of each pair's cells that a mask holds; by default, that of `changed`."""
        changed = self.changed() if changed is None else changed
        return np.asarray(changed.sum(axis=(1, 2)) / (self.cf.channels * self.cf.lengths))

    @functools.cached_property
    def edited_steps(self) -> Mask:
        return np.asarray(self.edits().any(axis=1))

    @functools.cached_property
    def edit_runs(self) -> Indices:
        """How many runs of edited steps each pair has."""
        edited = self.edited_steps
        return np.asarray(edited[:, 0] + (edited[:, 1:] & ~edited[:, :-1]).sum(axis=1))

    @property
    def predictions(self) -> tuple[Predictions, Predictions]:
        assert self.model
        return self.predictions_of(self.model)

    def predictions_of(self, model: Model) -> tuple[Predictions, Predictions]:
        """Return a model's answers for the M queries and for the P counterfactuals."""
        if model not in self._predictions:
            with located("X"):
                of_queries = model.predictions(self.X.values)
            with self._reading_cf():
                self._predictions[model] = of_queries, model.predictions(self.cf.values)
        return self._predictions[model]

    def _reading_cf(self) -> AbstractContextManager[None]:
        row_for_row = self.found.shape[1] == 1 and self.found.all()
        return located("X_cf" if row_for_row else "X_cf (rows count only the counterfactuals found, in order)")

    @property
    def has_labels(self) -> bool:
        """Whether the inputs say which counterfactuals are valid."""
        return bool(self.model) or (self.y_cf is not None and not (self.y is None and self.target is None))

    @property
    def has_probabilities(self) -> bool:
        if not self.model:
            return False
        of_queries, of_cf = self.predictions
        return of_queries.has_probabilities and (not self.cf or of_cf.has_probabilities)

    @functools.cached_property
    def original_labels(self) -> Labels:
        """f(x) per pair: from the model if there is one, else from ``y``."""
        if self.model:
            of_queries = self.predictions[0]
            with located("X"):
                return of_queries.labels[self.query]
        assert self.y is not None
        return self.y[self.query]

    @functools.cached_property
    def cf_labels(self) -> Labels:
        """f(c) per pair: from the model if there is one, else from ``y_cf``."""
        if not self.model:
            assert self.y_cf is not None
            return self.y_cf[self.found]
        if self.y_cf is not None:
            self.note("Labels come from the model: y_cf was not used to judge the counterfactuals.")
        of_cf = self.predictions[1]
        with self._reading_cf():
            return of_cf.labels

    @functools.cached_property
    def train_labels(self) -> Labels:
        """f of each training series: from the model if there is one, else from ``y_train``."""
        if self.model and self.X_train:
            with located("X_train"):
                return self.model.predict(self.X_train.values)
        assert self.y_train is not None
        return self.y_train

    @functools.cached_property
    def probabilities(self) -> tuple[Floats, Floats]:
        """P(x) and P(c), per pair."""
        of_queries, of_cf = self.predictions
        with located("X"):
            before = of_queries.probabilities[self.query]
        with self._reading_cf():
            return before, of_cf.probabilities if len(self.cf) else before

    @functools.cached_property
    def has_hard_probabilities(self) -> bool:
        """Whether the model's probabilities are all 0 or 1: for the queries, the counterfactuals and ``X_train``."""
        assert self.model
        of_queries, of_cf = self.predictions
        with located("X"):
            if not _all_hard(of_queries):
                return False
        with self._reading_cf():
            if len(self.cf) and not _all_hard(of_cf):
                return False
        with located("X_train"):
            return not self.X_train or _all_hard(self.model.predictions(self.X_train.values))

    @functools.cached_property
    def valid(self) -> Mask:
        """Per pair: whether f(c) is the target or, without one, differs from f(x)."""
        if self.target is None:
            return np.asarray(self.original_labels != self.cf_labels, dtype=bool)
        require_comparable("target", self.target, "the model", self.cf_labels)
        if self.model and self.predictions[0].numbered:
            self.note("The model has no classes_, so target is the number of a probability column, from 0.")
            for name, labels in (("target", self.target), ("y", self.y), ("y_cf", self.y_cf)):
                if labels is not None:
                    require_known(name, labels, self.predictions[0].classes)
        target = self.target[self.query]
        if (self.model or self.y is not None) and (already := self.query[self.original_labels == target]).size:
            self.note(
                f"{len(set(already))} of {len(self.X)} queries already have the target class, "
                "so an unchanged series is a valid counterfactual for them."
            )
        return np.asarray(self.cf_labels == target, dtype=bool)

    @functools.cached_property
    def flipped(self) -> Mask:
        """Per pair: whether it is valid, and not just because its query has the target class."""
        return np.asarray(self.valid & (self.cf_labels != self.original_labels), dtype=bool)

    def classes_of_cf(self) -> Iterator[tuple[Any, Mask, Mask]]:
        """Yield each label among f(c), with masks of its pairs and of its training series."""
        for label in dict.fromkeys(self.cf_labels):
            pairs, train = ([other == label for other in labels] for labels in (self.cf_labels, self.train_labels))
            yield label, np.array(pairs), np.array(train)


def all_zero_or_one(probabilities: Floats) -> bool:
    """Say whether probabilities are hard, and so tell no more than labels do."""
    return bool(np.isin(probabilities, (0, 1)).all())


def _all_hard(predictions: Predictions) -> bool:
    return not predictions.has_probabilities or all_zero_or_one(predictions.probabilities)
