"""Read counterfactuals that were computed beforehand, and verify them as an explainer's are."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cfcore import Context, Floats, InputError, ModelError
from cfcore.toolkit import describe_error
from cfcore_series.comparison.blocks import Block
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.explanation.explanations import CRASHED, Attempt, Explanations, queries_of
from cfcore_series.explanation.runner import Problem, verify_candidates
from cfcore_series.inputs.sets import read_sets
from cfcore_series.numerics.time_axis import padded
from cfcore_series.readers.config_files import archive_of, saved_explanations
from cfcore_series.readers.numpy_files import array_names
from cfcore_series.series import Mask, SeriesSet, reordered


def pairs_without_model(X: SeriesSet, sets: Floats, atol: float | None) -> Pairs:
    """Return pairs that can only say which cells changed."""
    return Pairs(X.values, sets, layout="channels_first", atol=atol)


def locate_answers(source: Any, method: str, context: Context) -> tuple[Any, str | None]:
    """Load a file of `Explanations`. Of another bare .npz, name the array: the method's own, or else ``X_cf``.

    The second value names that file's ``X``, if it has one, which tells what queries the answers were made for.
    """
    if made := saved_explanations(source, context):
        return made, None
    if not (path := archive_of(source)):
        return source, None
    names = array_names(context.path(path))
    answers = next((f"{path}:{name}" for name in (method, "X_cf") if name in names), path)
    return answers, f"{path}:X" if "X" in names else None


def as_explanations(data: Any, name: str, problem: Problem, atol: float | None) -> Explanations:
    """Validate a method's answers against all the queries. A cost that they don't bring is NaN."""
    queries, k, width = problem.queries, problem.limits.k, problem.mutable.shape[-1]
    if isinstance(data, Explanations):
        require_same_queries(queries_of(data, queries.form), name, queries.X, atol)
        sets = padded(reordered(data.form.as_held(data.sets), queries.form.order), width)[..., :width]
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


def require_same_queries(theirs: SeriesSet, name: str, X: SeriesSet, atol: float | None) -> None:
    if len(theirs) != len(X):
        raise InputError(f"{name} has {len(theirs)} rows but X has {len(X)}. It needs one for each row of X.")
    if theirs.channels != X.channels:
        raise InputError(f"{name} has {theirs.channels} channels but X has {X.channels}.")
    if not (differs := theirs.lengths != X.lengths).any():
        width = X.values.shape[-1]
        pairs = pairs_without_model(X, padded(theirs.values, width)[..., :width], atol)
        differs = pairs.edits(strict=False).any(axis=(1, 2))
    for row in np.flatnonzero(differs)[:1]:
        raise InputError(f"{name} was made for other queries: its query {row} is not row {row} of X.")


def changes_immutable(block: Block, method: str) -> list[Mask]:
    """Say, for each of the block's queries, which of a method's counterfactuals change an immutable cell."""
    answers, mutable = block.answers[method], block.problem.mutable
    pairs = pairs_without_model(answers.queries, answers.sets, block.atol)
    faulty = np.zeros(len(pairs.cf), dtype=bool)
    if not mutable.all():  # Otherwise, doubt about rounding is no reason to refuse.
        faulty[:] = (pairs.edits() & ~mutable).any(axis=(1, 2))
    return [faulty[pairs.query == row] for row in block.rows]


def verified(block: Block, method: str) -> Explanations:
    """Return a method's answers to the block's queries, without those that are no counterfactuals."""
    answers, budget = block.answers[method], block.problem.limits.budget or np.inf
    given, attempts = {row: answers.attempts[row] for row in block.rows.tolist()}, []
    checks = zip(given.values(), changes_immutable(block, method), _goals_met(block.problem, given), strict=True)
    for attempt, faulty, met in checks:
        series, candidates = np.full_like(attempt.series, np.nan), attempt.counterfactuals
        if isinstance(met, ModelError):
            failure = CRASHED + describe_error(met)
        else:
            accepted, fault = verify_candidates(candidates, faulty, met, over_budget=attempt.model_rows > budget)
            series[: len(accepted)] = accepted
            lack = "it gave too few" if len(candidates) else "it gave no answer"
            failure = "" if len(accepted) == len(series) else fault or attempt.failure or lack
        attempts.append(attempt._replace(series=series, failure=failure))
    return Explanations(answers.queries[block.rows], answers.form, attempts)


def _goals_met(problem: Problem, attempts: Mapping[int, Attempt]) -> Sequence[Mask | ModelError]:
    """Ask the model about all queries at once. If it raises, ask query by query, to find those that it refuses."""
    try:
        return problem.goals_met(attempts)
    except ModelError as error:
        return [error] if len(attempts) == 1 else [_goals_met(problem, {row: attempts[row]})[0] for row in attempts]
