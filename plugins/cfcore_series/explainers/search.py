"""Base classes of the built-in explainers, and the state of one query's search: its donors, goal and budget."""

import contextlib
import dataclasses
import functools
import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from cfcore import Floats, InputError, Model, component
from cfcore.toolkit import Labels, Number, Predictions, as_labels
from cfcore_series.contracts import Distance, Explainer, Query, Task
from cfcore_series.explainers.probabilities import is_graded
from cfcore_series.numerics.parallel import batches
from cfcore_series.numerics.time_axis import padded, stretched
from cfcore_series.pairwise.cache import distance_matrix
from cfcore_series.series import Indices, Mask, SeriesSet

_CELLS_AT_ONCE = 2**22
_MOST_INVALID = 50


@component
class PreparedExplainer(Explainer):
    """An explainer whose work is in `prepare`.

    confidence: the least probability that the model must give the new class. None asks only for the label.
    """

    confidence: Annotated[Number, Field(gt=0, le=1)] | None = dataclasses.field(default=None, kw_only=True)

    def validate_confidence(self, task: Task) -> None:
        """Refuse a `confidence` if the model has no probabilities that it can bound."""
        if self.confidence is not None and not is_graded(task):
            raise InputError(
                "confidence needs a model that gives probabilities other than 0 and 1. "
                "For a model of labels, robust_segment uses agreement under noise in their place."
            )

    @abstractmethod
    def prepare(self, task: Task) -> Callable[[Query], Iterable[Floats]]: ...

    def explain(
        self, X: Floats, model: Model, X_train: Floats, *, target: Sequence[Any] | None = None, seed: int = 0
    ) -> Floats:
        task = Task(model, X_train, model.predict(X_train), seed, "flat" if X.shape[1] == 1 else "channels_first")
        find, X_cf = self.prepare(task), np.full(X.shape, np.nan)
        for row, label in enumerate(model.predict(X)):
            query = Query(X[row], row, label, None if target is None else target[row], ~np.isnan(X[row]), seed)
            X_cf[row] = next(iter(find(query)), np.nan)
        return X_cf


class SearchingExplainer(PreparedExplainer):
    """An explainer that proposes candidates and asks the model whether they are valid."""

    #: Whether probabilities guide it, where the model has them.
    reads_probabilities: ClassVar[bool] = True

    @abstractmethod
    def counterfactuals(self, search: "Search") -> Iterable[Floats]:
        """Yield up to ``search.k`` series that `search` has found valid, the best first."""

    def prepare(self, task: Task) -> Callable[[Query], Iterable[Floats]]:
        self.validate_confidence(task)
        graded = self.confidence is not None or (self.reads_probabilities and is_graded(task))
        return functools.partial(self._find, task, graded, self.plausibility_test(task))

    def plausibility_test(self, task: Task) -> Callable[[Floats], Mask] | None:
        """Override it to give a further test that counterfactuals must pass."""
        return None

    def _find(self, task: Task, graded: bool, plausible: Callable[[Floats], Mask] | None, query: Query) -> list[Floats]:
        search = Search(task, query, plausible, graded=graded, least=self.confidence)
        return [padded(found, query.x.shape[1]) for found in self.counterfactuals(search)]


class FittedExplainer(PreparedExplainer):
    """Like `SearchingExplainer`, for a method that first learns from the training series."""

    @abstractmethod
    def fit(self, task: Task) -> Callable[["Search"], Iterable[Floats]]:
        """Return a function that yields series that a search has found valid. The first k distinct ones are kept."""

    def prepare(self, task: Task) -> Callable[[Query], Iterable[Floats]]:
        self.validate_confidence(task)
        return functools.partial(self._find, task, self.fit(task))

    def _find(self, task: Task, counterfactuals: Callable[["Search"], Iterable[Floats]], query: Query) -> list[Floats]:
        search = Search(task, query, None, graded=self.confidence is not None, least=self.confidence)
        found: dict[bytes, Floats] = {}
        for one in counterfactuals(search):
            found[one.tobytes()] = padded(one, query.x.shape[1])
            if len(found) == query.k:
                break
        return list(found.values())


class Search:
    """One query's search. Series here are ``(C, T)`` with no padding, and none is sent to the model twice."""

    def __init__(
        self, task: Task, query: Query, plausible: Callable[[Floats], Mask] | None, *, graded: bool, least: float | None
    ) -> None:
        self.task, self.query, self._plausible, self._least = task, query, plausible, least
        #: Whether `probabilities` may be asked for.
        self.graded = graded
        self.steps = int(np.count_nonzero(~np.isnan(query.x[0])))
        self.x, self.mutable, self.k = query.x[:, : self.steps], query.mutable[:, : self.steps], query.k
        #: The model rows that it may still use.
        self.rows_left: float = math.inf if query.budget is None else query.budget
        self.rows_used = 0
        #: The most rows that `is_valid` takes for one candidate.
        self.cost = 1 if least is None else 2
        self._held: float = 0
        self._verdicts: dict[int, bool] = {}
        #: The probabilities that came with labels, as a network's do.
        self._scores: dict[int, Floats] = {}

    def meets_goal(self, labels: Labels) -> Mask:
        reach = self.query.target is not None
        return np.asarray((labels == as_labels([self.query.target if reach else self.query.label])) == reach)

    def wanted_classes(self) -> Labels:
        """Return the classes that meet the goal, of a model that has scores."""
        classes = self.train_predictions.classes
        return np.asarray(classes[self.meets_goal(classes)])

    def donors(self, distance: Distance) -> Iterator[Floats]:
        """Yield the training series that meet the goal, nearest first, with the query's immutable cells.

        Those of another length are stretched to the query's, and come last.
        """
        return (donor for _, donor in self.numbered_donors(distance))

    def numbered_donors(self, distance: Distance) -> Iterator[tuple[int, Floats]]:
        """Like `donors`, with the row of each in the training set."""
        train = SeriesSet.from_padded(self.task.X_train)
        wanted, query = self.meets_goal(self.task.labels), SeriesSet.from_padded(self.x[np.newaxis])
        for part in (wanted & (train.lengths == self.steps), wanted & (train.lengths != self.steps)):
            if part.any():
                donors = np.array([stretched(one, self.steps) for one in train[part].trimmed()])
                order = np.argsort(distance_matrix(distance, query, SeriesSet.from_padded(donors))[0], kind="stable")
                rows = np.flatnonzero(part).tolist()
                yield from ((rows[at], np.where(self.mutable, donors[at], self.x)) for at in order)

    def valid_donors(self, distance: Distance) -> Iterator[Floats]:
        """Yield the distinct donors that still meet the goal once stretched and held to the immutable cells."""
        seen = set()
        for donor in self.donors(distance):
            if self.rows_left and (key := donor.tobytes()) not in seen and self.is_valid(donor[np.newaxis])[0]:
                seen.add(key)
                yield donor

    def labelled_donors(self, distance: Distance) -> Iterator[tuple[Any, Floats]]:
        """Like `donors`, with the class of each."""
        return ((self.task.labels[row], donor) for row, donor in self.numbered_donors(distance))

    def valid_first(
        self, labelled: Iterable[tuple[Any, Floats]], as_series: Callable[[Floats], Floats] = np.asarray
    ) -> Iterator[tuple[Any, Floats]]:
        """Yield the distinct labelled series, or their codes, the valid ones first. Too many others end it."""
        invalid, seen = [], set()
        for label, series in labelled:
            if (key := series.tobytes()) in seen:
                continue
            seen.add(key)
            if self.is_valid(as_series(series)[np.newaxis])[0]:
                yield label, series
                continue
            invalid.append((label, series))
            if len(invalid) >= min(_MOST_INVALID, self.rows_left / 4):
                break
        yield from invalid

    def is_valid(self, candidates: Floats) -> Mask:
        """Say which candidates are valid, in one call to the model. Those beyond the budget count as invalid."""
        keys = _keys(candidates)
        new = {key: row for row, key in enumerate(keys) if key not in self._verdicts}
        if rows := list(new.values())[: int(min(self.rows_left / self.cost, len(new)))]:
            asked = candidates[rows]
            verdicts = self.meets_goal(labels := self.labels(asked))
            if self._least is not None and verdicts.any():
                probabilities, columns = self.probabilities(asked[verdicts]), self.columns(labels[verdicts])
                verdicts[verdicts] = probabilities[np.arange(len(probabilities)), columns] >= self._least
            if self._plausible and verdicts.any():
                verdicts[verdicts] = self._plausible(asked[verdicts])
            self._verdicts |= zip(new, verdicts.tolist(), strict=False)
        elif new:  # One row is left, but a candidate takes two.
            self.rows_left = 0
        return np.array([self._verdicts.get(key, False) for key in keys], dtype=bool)

    def labels(self, candidates: Floats) -> Labels:
        """Return the labels of as many of the first candidates as the budget has room for."""
        answers = self.task.model.predictions(self._within_budget(candidates))
        if self.task.model.has_gradients and self.task.model.scale == "probabilities":
            self._scores |= zip(_keys(candidates), answers.scores, strict=False)
        return answers.labels

    def probabilities(self, candidates: Floats) -> Floats:
        """Like `labels`, with a row of probabilities for each."""
        known = self._known_scores(candidates)
        return self.task.model.predict_proba(self._within_budget(candidates)) if known is None else known

    def scores(self, candidates: Floats) -> Floats:
        """Like `probabilities`, on the model's own scale."""
        known = self._known_scores(candidates)
        return self.task.model.scores(self._within_budget(candidates)) if known is None else known

    def _known_scores(self, candidates: Floats) -> Floats | None:
        if not (self._scores and (keys := _keys(candidates)) and all(key in self._scores for key in keys)):
            return None
        return np.array([self._scores[key] for key in keys])

    def gradients(self, series: Floats, labels: Labels) -> tuple[Floats, Floats]:
        """Return one series' log-odds or margin for each label, and their gradients. The budget must have room."""
        copies = self._within_budget(np.repeat(series[np.newaxis], len(labels), axis=0))
        values, gradients = self.task.model.gradients(copies, labels, log_odds=True)
        return values, gradients[..., : self.steps]

    def _within_budget(self, candidates: Floats) -> Floats:
        count = int(min(self.rows_left, len(candidates)))
        self.rows_left -= count
        self.rows_used += count
        return padded(candidates[:count], self.query.x.shape[1])

    def columns(self, labels: Labels) -> Indices:
        """Return where `probabilities` has each label."""
        return self.train_predictions.columns(labels)

    @functools.cached_property
    def train_predictions(self) -> Predictions:
        return self.task.model.predictions(self.task.X_train)

    def shortfall(self, candidates: Floats) -> Floats:
        """Return the probability that each lacks for the goal; 1 if the model gives none, or the budget is spent."""
        lacking, target = np.ones(len(candidates)), self.query.target
        if self.graded and len(probabilities := self.probabilities(candidates)):
            [column] = self.columns(as_labels([self.query.label if target is None else target]))
            lacking[: len(probabilities)] = probabilities[:, column] if target is None else 1 - probabilities[:, column]
        return lacking

    def copy_windows(self, donors: Floats, starts: Indices | int, widths: Indices | int) -> Floats:
        """Return the query with a window of a donor copied in, for each donor, start and width. They broadcast."""
        first, steps = np.reshape(starts, (-1, 1, 1)), np.arange(self.steps)
        return np.where((first <= steps) & (steps < first + np.reshape(widths, (-1, 1, 1))), donors, self.x)

    def batched(self, items: Indices) -> list[Indices]:
        """Split items that each stand for a candidate into batches, so that long series fit in memory."""
        return [items[part] for part in batches(len(items), _CELLS_AT_ONCE // self.x.size)]

    def squared_change(self, candidates: Floats) -> Floats:
        return np.asarray(np.square(candidates - self.x).sum(axis=(-2, -1)))

    def without_needless_channels(self, found: Floats, allowed: Callable[[Floats], Mask] | None = None) -> Floats:
        """Restore the query's channels, the least changed first, until each one that stays changed is needed."""

        def try_restoring(restored: Mask) -> tuple[Floats, Mask]:
            candidates = np.where(restored[:, :, np.newaxis], self.x, found)
            fit = allowed(candidates) if allowed else np.ones(len(candidates), dtype=bool)
            fit[fit] = self.is_valid(candidates[fit])
            return candidates, fit

        while np.count_nonzero(sizes := np.square(found - self.x).sum(axis=1)) > 1:
            order = np.argsort(sizes, kind="stable")
            singles = np.eye(len(sizes), dtype=bool)[order[sizes[order] > 0]]
            if not len(spare := singles[try_restoring(singles)[1]]):
                break
            candidates, fit = try_restoring(np.logical_or.accumulate(spare))
            found = candidates[fit][-1]
        return found

    def split_budget(self) -> Iterator[None]:
        """Yield once for each counterfactual, holding back an even part of the budget for those after it."""
        for later in reversed(range(self.k)):
            self._held = 0 if math.isinf(self.rows_left) else self.rows_left * later // (later + 1)
            self.rows_left -= self._held
            yield
            self.release_budget()

    @contextlib.contextmanager
    def share_of_budget(self, share: float) -> Iterator[None]:
        """Hold back all but a share of the rows that are left, rounded up."""
        held = 0 if math.isinf(self.rows_left) else math.floor(self.rows_left * (1 - share))
        self.rows_left -= held
        try:
            yield
        finally:
            self.rows_left += held

    def release_budget(self) -> None:
        """Make the rows that `split_budget` holds back usable, after leaving its loop early."""
        self.rows_left, self._held = self.rows_left + self._held, 0


def _keys(candidates: Floats) -> list[int]:
    return [hash(each.tobytes()) for each in candidates]
