"""Counterfactuals that were made elsewhere: reading them, and verifying them as an explainer's answers are."""

from collections.abc import Mapping
from os import PathLike, fspath
from typing import Any

import numpy as np

from cfcore import Context, Floats, InputError, ModelError
from cfcore.toolkit import describe_error
from cfcore_series.comparison.blocks import Block
from cfcore_series.comparison.edit_masks import bare_pairs
from cfcore_series.explaining import Problem, screened
from cfcore_series.explanations import CRASHED, Attempt, Explanations
from cfcore_series.inputs.explained import queries_of
from cfcore_series.inputs.sets import read_sets
from cfcore_series.readers.numpy_files import array_names
from cfcore_series.series import Mask, SeriesSet, reordered

_SAVED = {"format_version", "X", "X_cf", "seconds", "model_rows"}


def opened(source: Any, method: str, context: Context) -> tuple[Any, str | None]:
    """Load a file of `Explanations`. Of another bare .npz, name the array: the method's own, or else ``X_cf``.

    The second value names that file's ``X``, if it has one, which tells what queries the answers were made for.
    """
    given = source["path"] if isinstance(source, Mapping) and source.keys() == {"path"} else source
    path = fspath(given) if isinstance(given, str | PathLike) else ""
    if not path.lower().endswith(".npz"):
        return source, None
    names = array_names(context.path(path))
    if _SAVED.issubset(names):
        return Explanations.load(context.path(path)), None
    answers = next((f"{path}:{name}" for name in (method, "X_cf") if name in names), path)
    return answers, f"{path}:X" if "X" in names else None


def require_made_for(queries: Any, name: str, problem: Problem, atol: float | None) -> None:
    """Refuse answers whose file holds other `queries` than the problem's."""
    X = problem.queries.X
    theirs = read_sets(queries, f"The X beside {name}", problem.queries)[:, 0]
    _require_same_queries(SeriesSet.from_padded(theirs), name, X, atol)


def as_explanations(data: Any, name: str, problem: Problem, atol: float | None) -> Explanations:
    """Validate a method's answers against all the queries. A cost that they don't bring is NaN."""
    queries, k = problem.queries, problem.limits.k
    if isinstance(data, Explanations):
        _require_same_queries(queries_of(data, queries.form), name, queries.X, atol)
        sets = _padded(reordered(data.form.as_held(data.sets), queries.form.order), queries.X.values.shape[-1])
        costs = [(attempt.seconds, attempt.model_rows, attempt.failure) for attempt in data.attempts]
    else:
        sets = read_sets(data, name, queries)
        costs = [(np.nan, np.nan, "")] * len(sets)
    if np.isnan(sets).all():
        sets = np.full((len(sets), k, *sets.shape[2:]), np.nan)
    if (size := sets.shape[1]) != k:
        raise InputError(
            f"{name} holds {size} for each query, but k is {k}. Every method must give as many: "
            f"pass k={size}, or give {k}."
        )
    attempts = [Attempt(own, *cost) for own, cost in zip(sets, costs, strict=True)]
    return Explanations(queries.X, queries.form.in_time_order(), attempts)


def _padded(values: Floats, width: int) -> Floats:
    missing = max(width - values.shape[-1], 0)
    return np.pad(values, [*[(0, 0)] * (values.ndim - 1), (0, missing)], constant_values=np.nan)[..., :width]


def _require_same_queries(theirs: SeriesSet, name: str, X: SeriesSet, atol: float | None) -> None:
    if len(theirs) != len(X):
        raise InputError(f"{name} has {len(theirs)} rows but X has {len(X)}. It needs one for each row of X.")
    if theirs.channels != X.channels:
        raise InputError(f"{name} has {theirs.channels} channels but X has {X.channels}.")
    if not (differs := theirs.lengths != X.lengths).any():
        differs = bare_pairs(X, _padded(theirs.values, X.values.shape[-1]), atol).changed().any(axis=(1, 2))
    for row in np.flatnonzero(differs)[:1]:
        raise InputError(f"{name} was made for other queries: its query {row} is not row {row} of X.")


def trespasses(block: Block, method: str) -> list[Mask]:
    """Say, for each of the block's queries, which of a method's offers change an immutable cell."""
    answers, mutable = block.answers[method], block.problem.mutable
    pairs = bare_pairs(answers.queries, answers.sets, block.atol)
    faulty = np.zeros(len(pairs.cf), dtype=bool)
    if not mutable.all():  # Otherwise, doubt about rounding is no reason to refuse.
        faulty[:] = (pairs.edits() & ~mutable).any(axis=(1, 2))
    return [faulty[pairs.query == row] for row in block.rows]


def verified(block: Block, method: str) -> Explanations:
    """Return a method's answers to the block's queries, without those that are no counterfactuals."""
    answers, rows = block.answers[method], block.rows.tolist()
    attempts = [answers.attempts[row] for row in rows]
    offers = [attempt.series[~np.isnan(attempt.series[:, 0, 0])] for attempt in attempts]
    judged = zip(attempts, offers, trespasses(block, method), _goals_met(block.problem, rows, offers), strict=True)
    return Explanations(
        answers.queries[block.rows], answers.form, [_screened(*each, block.problem.limits.budget) for each in judged]
    )


def _goals_met(problem: Problem, rows: list[int], offers: list[Floats]) -> list[Mask | ModelError]:
    """Ask the model about all offers at once. If it raises, ask query by query, to find those that it refuses."""
    try:
        labels = problem.model.predict(np.concatenate(offers))
    except ModelError as error:
        if len(rows) == 1:
            return [error]
        return [_goals_met(problem, [row], [own])[0] for row, own in zip(rows, offers, strict=True)]
    parts = np.split(labels, np.cumsum(list(map(len, offers)))[:-1])
    return [problem.meets_goal(row, own) for row, own in zip(rows, parts, strict=True)]


def _screened(attempt: Attempt, offers: Floats, trespass: Mask, met: Mask | ModelError, budget: int | None) -> Attempt:
    series = np.full_like(attempt.series, np.nan)
    if isinstance(met, ModelError):
        return attempt._replace(series=series, failure=CRASHED + describe_error(met))
    accepted, objection = screened(offers, trespass, met, overspent=attempt.model_rows > (budget or np.inf))
    series[: len(accepted)] = accepted
    lack = "it gave too few" if len(offers) else "it gave no answer"
    failure = "" if len(accepted) == len(series) else objection or attempt.failure or lack
    return attempt._replace(series=series, failure=failure)
