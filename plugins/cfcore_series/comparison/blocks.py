"""A comparison's blocks: one data set with one of its models, and the queries chosen for them."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from cfcore import InputError
from cfcore_series.explanation.explanations import Explanations
from cfcore_series.explanation.runner import Problem
from cfcore_series.series import Indices

Selection = Literal["random", "confidence"]


@dataclasses.dataclass(frozen=True)
class Block:
    dataset: str
    model: str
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


def choose_queries(problem: Problem, notes: list[str], n: int | None, selection: Selection, seed: int) -> Indices:
    """Draw `n` rows: at random, or one from each of `n` equal bands of the model's confidence."""
    rows = np.arange(len(problem.labels))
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
