"""Run an explainer on each query, measure its costs, and verify its counterfactuals against the model."""

import itertools
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from cfcore import (
    Floats,
    InputError,
    MissingDependencyError,
    ModelError,
    ModelUnavailableError,
    PluginError,
    Spec,
    resolve,
)
from cfcore.toolkit import (
    Count,
    Labels,
    MeteredModel,
    Seed,
    Size,
    as_list,
    attributed_to,
    check_scope,
    describe_error,
    full_name,
    in_process,
    located,
    progress,
    require_comparable,
    validated,
)
from cfcore_series.contracts import Explainer, Query, Task
from cfcore_series.explainers.search import PreparedExplainer
from cfcore_series.explanation.explanations import CRASHED, Attempt, Explanations, from_array
from cfcore_series.inputs.arrays import LARGEST
from cfcore_series.inputs.labels import require_known
from cfcore_series.inputs.queries import DEFAULT_BATCH_SIZE, Queries
from cfcore_series.series import Layout, Mask, changed_cells

_OUT_OF_BUDGET = "it ran out of its budget"


@check_scope()
def explain(
    X: Any,
    model: Any,
    X_train: Any,
    method: Spec[Explainer] | Any = "robust_segment",
    target: Any = None,
    k: int = 1,
    seed: int = 0,
    *,
    immutable_channels: Iterable[int] = (),
    immutable_ranges: Iterable[tuple[int, int]] = (),
    budget: int | None = None,
    layout: Layout | None = None,
    batch_size: int = DEFAULT_BATCH_SIZE,
    **parameters: Any,
) -> Explanations:
    """Make `k` counterfactuals for each query of `X`, and verify each against the model.

    A candidate is dropped if it lacks the wanted class, changes an immutable cell or repeats another. The time and the
    model rows of each query are recorded. The procedure is cfcore's own; each explainer names its source.

    X, model, X_train, layout, batch_size: as for `Evaluator.evaluate`.
    method: an explainer, or any object with ``explain(x)``. Further keywords are the parameters of a named one.
    target: the class to reach, or one for each query. Without it, any other class will do.
    k: the number of distinct counterfactuals for each query.
    seed: seeds the explainer.
    immutable_channels, immutable_ranges: what must stay as it is. A range is (start, stop), as in a slice.
    budget: the most model rows for one query.
    """
    if parameters and not isinstance(method, str):
        raise InputError(
            f"Unknown keyword {next(iter(parameters))!r}. Give a method's parameters to the method itself."
        )
    with located("method"):
        explainer = as_explainer({"use": method, **parameters} if parameters else method)
    k, budget = validated(Count, k, "k"), validated(Count | None, budget, "budget")
    queries = Queries(X, model=model, X_train=X_train, target=target, layout=layout, batch_size=batch_size)
    problem = Problem(queries, k, budget, immutable_channels, immutable_ranges)
    return problem.solve(explainer, validated(Seed, seed, "seed"))


def explain_at_once(queries: Queries, explainer: Explainer, seed: int) -> Explanations:
    """Give all queries to one call of ``explain``, and share its time among them. Nothing is verified."""
    assert queries.model
    assert queries.X_train
    X, target = queries.X.values, None if queries.target is None else queries.target.tolist()
    started = time.perf_counter()
    with attributed_to(explainer):
        X_cf = np.asarray(explainer.explain(X.copy(), queries.model, queries.X_train.values, target=target, seed=seed))
    seconds = time.perf_counter() - started
    if X_cf.shape != X.shape:
        raise PluginError(f"The explainer returned the shape {X_cf.shape}, not {X.shape}.")
    return from_array(queries.X, queries.form, X_cf, seconds / len(X))


def as_explainer(spec: object) -> Explainer:
    """Resolve an explainer. Another library's object, class or builder gets the adapter."""
    ours = isinstance(spec, str | Mapping | Explainer) or (isinstance(spec, type) and issubclass(spec, Explainer))
    external = not ours and (callable(spec) or hasattr(spec, "explain"))
    return resolve(Explainer, {"use": "external", "source": spec} if external else spec)


def _mutable(channels: int, steps: int, immutable_channels: Any, immutable_ranges: Any) -> Mask:
    mask = np.ones((channels, steps), dtype=bool)
    for channel in validated(list[Size], _each(immutable_channels), "immutable_channels"):
        if channel >= channels:
            raise InputError(f"immutable_channels has {channel}, but the channels of X are 0 to {channels - 1}.")
        mask[channel] = False
    ranges = [
        (each.start, each.stop) if isinstance(each, range | slice) and each.step in (None, 1) else each
        for each in _each(immutable_ranges)
    ]
    with located("immutable_ranges must list (start, stop) pairs"):
        spans = validated(list[tuple[Size, Size]], ranges, "immutable_ranges")
    for start, stop in spans:
        if not start < stop <= steps:
            raise InputError(f"immutable_ranges has ({start}, {stop}), but needs start < stop <= {steps}.")
        mask[:, start:stop] = False
    if not mask.any():
        raise InputError("Every cell is immutable, so there can be no counterfactual.")
    return mask


def _each(given: object) -> list[Any]:
    return [] if given is None else as_list(given)


class Problem:
    """Validated queries with the model's labels, and an explainer's limits. `channels` and `ranges` are immutable."""

    def __init__(
        self, queries: Queries, k: int = 1, budget: int | None = None, channels: Any = (), ranges: Any = ()
    ) -> None:
        if not (queries.model and queries.X_train):
            raise InputError("An explainer needs a model and X_train.")
        self.queries, self.k, self.budget = queries, k, budget
        self.model, self.X_train = queries.model, queries.X_train
        self.mutable = _mutable(queries.X.channels, queries.X.values.shape[-1], channels, ranges)
        meter = MeteredModel(self.model, free=self.X_train.values)
        self.train_answers = meter.remembered
        with located("X_train"):
            self.train_labels = meter.predict(self.X_train.values)
        with located("X"):
            self.predictions = self.model.predictions(queries.X.values)
            self.labels = self.predictions.labels
        self.model.end_probe()
        if queries.target is not None:
            require_comparable("target", queries.target, "the model", self.labels)
            if self.predictions.numbered:
                require_known(self.predictions.classes, target=queries.target)

    def solve(
        self,
        explainer: Explainer,
        seed: int,
        rows: Sequence[int] | None = None,
        *,
        catch: bool = False,
        warm_up: bool = False,
        done: Mapping[int, Attempt] | None = None,
    ) -> Explanations:
        """Explain the queries of `rows` that aren't `done`. With `catch`, an exception is a failed attempt."""
        rows = range(len(self.queries.X)) if rows is None else rows
        attempts = dict(done or {})
        if todo := [row for row in rows if row not in attempts]:
            if self.budget is not None and not explainer.metered:
                raise InputError(f"{full_name(explainer)} asks a model of its own, so it cannot be held to a budget.")
            run = _Run(self, explainer, seed, catch)
            if warm_up:  # Compiling and first calls are no part of the cost. The nudge gets past any cache.
                run.attempt(todo[0], nudge=1e-3)
            with progress(full_name(explainer), len(todo)) as advance:
                for row in todo:
                    with located(f"Query {row}"):
                        attempts[row] = run.attempt(row)
                    advance(1)
        return Explanations(self.queries.X[np.array(rows)], self.queries.form, [attempts[row] for row in rows])

    def meets_goal(self, row: int, labels: Labels) -> Mask:
        if self.queries.target is None:
            return np.asarray(labels != self.labels[row : row + 1])
        return np.asarray(labels == self.queries.target[row : row + 1])

    def goals_met(self, attempts: Mapping[int, Attempt]) -> list[Mask]:
        """Say which counterfactuals of each row have the wanted class, with one call of the model."""
        found = [attempt.counterfactuals for attempt in attempts.values()]
        labels = np.split(self.model.predict(np.concatenate(found)), np.cumsum(list(map(len, found)))[:-1])
        return list(map(self.meets_goal, attempts, labels))


class _Run:
    """One explainer at work on a problem, with one seed."""

    def __init__(self, problem: Problem, explainer: Explainer, seed: int, catch: bool) -> None:
        self._problem, self._explainer, self._seed, self._catch = problem, explainer, seed, catch
        X_train, form = problem.X_train.values, problem.queries.form
        self._meter = MeteredModel(problem.model, X_train, problem.train_answers)
        task = Task(self._meter, X_train.copy(), self._meter.predict(X_train), seed, form.layout or "flat")
        self._confidence = explainer.confidence if isinstance(explainer, PreparedExplainer) else None
        self._setup_error = ""
        try:
            with attributed_to(explainer):
                self._find = explainer.prepare(task)
        except (Exception, SystemExit) as error:
            self._setup_error = self._crash(error)

    def _crash(self, error: BaseException) -> str:
        # A broken install or an outage says nothing of the method, and must not count against it.
        if not self._catch or isinstance(error, MissingDependencyError | ModelUnavailableError):
            raise error
        return CRASHED + describe_error(error)

    def attempt(self, row: int, nudge: float = 0) -> Attempt:
        problem, meter = self._problem, self._meter
        x, target = problem.queries.X.values[row] * (1 + nudge), problem.queries.target
        series = np.full((problem.k, *x.shape), np.nan)
        if problem.meets_goal(row, problem.labels[row : row + 1])[0] and not self._unconfident(x[np.newaxis])[0]:
            # It has its target already.
            return Attempt(np.broadcast_to(x, series.shape).copy(), 0.0, 0, "")
        if self._setup_error:
            return Attempt(series, 0.0, 0, self._setup_error)
        goal, mutable = None if target is None else target[row], problem.mutable & ~np.isnan(x)
        query = Query(x.copy(), row, problem.labels[row], goal, mutable, self._seed, problem.k, problem.budget)
        candidates, failure = [], ""
        meter.restart(problem.budget)
        started = time.perf_counter()
        try:
            with attributed_to(self._explainer), in_process():  # A checkpoint would change its time and its rows.
                for candidate in itertools.islice(self._find(query), problem.k):
                    candidates.append(_shaped(candidate, x))
        except (Exception, SystemExit) as error:
            failure = _OUT_OF_BUDGET if meter.exceeded else self._crash(error)
        seconds = time.perf_counter() - started
        try:
            with located(f"The answer of {full_name(self._explainer)}"):
                accepted, fault = self._verified(row, candidates)
        except ModelError as error:
            accepted, fault = series[:0], self._crash(error)
        series[: len(accepted)] = accepted
        failure = "" if len(accepted) == problem.k else failure or fault or self._why_too_few(row)
        return Attempt(series, seconds, meter.rows if self._explainer.metered else np.nan, failure)

    def _verified(self, row: int, candidates: list[Floats]) -> tuple[Floats, str]:
        """Return the candidates that are counterfactuals, and what is wrong with any other."""
        problem, x = self._problem, self._problem.queries.X.values[row]
        series = np.array([one for one in candidates if not np.isnan(one).all()]).reshape(-1, *x.shape)
        changes_immutable = np.asarray((changed_cells(x, series) & ~problem.mutable).any(axis=(1, 2)))
        met = problem.meets_goal(row, problem.model.predict(series))
        return verify_candidates(series, changes_immutable, met, unconfident=self._unconfident(series))

    def _unconfident(self, series: Floats) -> Mask:
        """Say which series fall short of a built-in explainer's `confidence`."""
        if self._confidence is None or not len(series) or not self._problem.predictions.has_probabilities:
            return np.zeros(len(series), dtype=bool)
        answers = self._problem.model.predictions(series)
        confidence = answers.probabilities[np.arange(len(series)), answers.columns(answers.labels)]
        return np.asarray(confidence < self._confidence)

    def _why_too_few(self, row: int) -> str:
        if not self._problem.meets_goal(row, self._problem.train_labels).any():
            return "the model gives no training series the wanted class"
        if self._meter.rows >= (self._problem.budget or np.inf) - bool(self._confidence):
            return _OUT_OF_BUDGET
        return "it found too few" + (" of the confidence asked for" if self._confidence else "")


def verify_candidates(
    candidates: Floats, changes_immutable: Mask, met: Mask, unconfident: Mask | bool = False
) -> tuple[Floats, str]:
    """Return the candidates for one query that have no fault, and the first fault that any other has."""
    firsts = {one.tobytes(): at for at, one in reversed(list(enumerate(candidates)))}
    faults = {
        "it changed an immutable cell": changes_immutable,
        "the model does not give its answer the wanted class": ~met,
        "the model gives its answer less than the confidence asked for": np.broadcast_to(unconfident, len(candidates)),
        "it repeated a counterfactual": ~np.isin(np.arange(len(candidates)), list(firsts.values())),
    }
    fault = next((reason for reason, faulty in faults.items() if faulty.any()), "")
    return candidates[~np.any(list(faults.values()), axis=0)], fault


def _shaped(candidate: object, x: Floats) -> Floats:
    series = np.array(candidate, dtype=np.float64)
    if series.shape != x.shape:
        raise PluginError(f"The explainer returned a series of shape {series.shape}, not {x.shape}.")
    if not (np.isnan(series).all() or np.array_equal(np.abs(series) <= LARGEST, ~np.isnan(x))):
        raise PluginError("A counterfactual must be finite for the length of its query and NaN after it, or all NaN.")
    return series
