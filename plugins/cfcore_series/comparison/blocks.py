"""A comparison's blocks: one data set with one of its models, its chosen queries and its precomputed answers."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from cfcore import InputError, ModelError
from cfcore.toolkit import describe_error
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.explanation.explanations import CRASHED, Attempt, Explanations
from cfcore_series.explanation.runner import Problem, verify_candidates
from cfcore_series.series import Indices, Mask

Selection = Literal["random", "confidence"]


@dataclasses.dataclass(frozen=True, eq=False)
class Block:
    dataset: str
    model: str
    #: The hash or revision of a model that was loaded by its reference.
    version: str | None
    problem: Problem
    #: The queries that every method gets, as rows of ``X``.
    rows: Indices
    #: The standard keywords of its evaluations, other than those with an entry per query.
    keywords: Mapping[str, Any]
    #: The keywords for the metrics that name them. One with an entry per query has it for every row of ``X``.
    inputs: dict[str, Any]
    #: The precomputed answers by method, for every row of ``X``, and not yet verified.
    answers: Mapping[str, Explanations]
    #: The largest difference that is no edit. None leaves that to the data's scale and rounding.
    atol: float | None
    #: How its files were read and its queries chosen.
    notes: list[str]

    def __str__(self) -> str:
        return self.dataset if self.model == "model" else f"{self.dataset} with {self.model}"

    @property
    def group(self) -> dict[str, str]:
        return {"dataset": self.dataset, "model": self.model}

    def pairs_without_model(self, answers: Explanations) -> Pairs:
        """Return pairs that can only say which cells changed."""
        return Pairs(answers.queries.values, answers.sets, layout="channels_first", atol=self.atol)

    def changes_immutable(self, method: str) -> list[Mask]:
        """Say, for each of the block's queries, which of a method's counterfactuals change an immutable cell."""
        pairs, mutable = self.pairs_without_model(self.answers[method]), self.problem.mutable
        faulty = np.zeros(len(pairs.cf), dtype=bool)
        if not mutable.all():  # Otherwise, doubt about rounding is no reason to refuse.
            faulty[:] = (pairs.edits() & ~mutable).any(axis=(1, 2))
        return [faulty[pairs.query == row] for row in self.rows]

    def verified(self, method: str) -> Explanations:
        """Return a method's precomputed answers to the block's queries, without those that are no counterfactuals."""
        answers, budget = self.answers[method], self.problem.budget or np.inf
        given, attempts = {row: answers.attempts[row] for row in self.rows.tolist()}, []
        checks = zip(given.values(), self.changes_immutable(method), _goals_met(self.problem, given), strict=True)
        for attempt, faulty, met in checks:
            series, candidates = np.full_like(attempt.series, np.nan), attempt.counterfactuals
            if isinstance(met, ModelError):
                failure = CRASHED + describe_error(met)
            else:
                accepted, fault = verify_candidates(candidates, faulty, met)
                if len(candidates) and attempt.model_rows > budget:
                    accepted, fault = accepted[:0], fault or "it used more model rows than the budget"
                series[: len(accepted)] = accepted
                lack = "it gave too few" if len(candidates) else "it gave no answer"
                failure = "" if len(accepted) == len(series) else fault or attempt.failure or lack
            attempts.append(attempt._replace(series=series, failure=failure))
        return Explanations(answers.queries[self.rows], answers.form, attempts)


def _goals_met(problem: Problem, attempts: Mapping[int, Attempt]) -> Sequence[Mask | ModelError]:
    """Ask the model about all queries at once. If it raises, ask query by query, to find those that it refuses."""
    try:
        return problem.goals_met(attempts)
    except ModelError as error:
        return [error] if len(attempts) == 1 else [_goals_met(problem, {row: attempts[row]})[0] for row in attempts]


def choose_queries(block: Block, n: int | None, selection: Selection, seed: int) -> Indices:
    """Draw `n` rows: at random, or one from each of `n` equal bands of the model's confidence."""
    problem, rows, notes = block.problem, block.rows, block.notes
    if (target := problem.queries.target) is not None and (reached := problem.labels == target).any():
        notes.append(f"{reached.sum()} of {len(rows)} queries have the target class already, and were left out.")
        if not len(rows := rows[~reached]):
            raise InputError("every query has the target class already.")
    if n is not None and n > len(rows):
        notes.append(f"n_queries is {n}, but there are only {len(rows)}.")
    if n is None or n >= len(rows):
        return rows
    rng = np.random.default_rng(seed)
    if selection == "random":
        return np.sort(rng.permutation(rows)[:n])
    if not problem.predictions.has_probabilities:
        raise InputError('selection = "confidence" needs a model that gives probabilities.')
    confidence = problem.predictions.probabilities.max(axis=1)[rows]
    if not np.ptp(confidence):
        raise InputError(f'the model\'s confidence is {confidence[0]:g} for every query. Use selection = "random".')
    ranked = rows[np.lexsort((rng.random(len(rows)), confidence))]
    return np.sort([rng.choice(band) for band in np.array_split(ranked, n)])
