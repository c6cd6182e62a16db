"""The scores of all methods in one block, which is one data set with one model, and their means over seeds."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from cfcore import Floats, Score
from cfcore_series.comparison.blocks import Block
from cfcore_series.measurements import known_mean, mean_of, share_of
from cfcore_series.series import Mask


@dataclasses.dataclass(frozen=True)
class MethodScores:
    """One method's scores on some queries."""

    scores: dict[str, Score] = dataclasses.field(default_factory=dict)
    #: For each run, by score: a value for each of the block's queries, NaN for those not scored.
    per_query: list[dict[str, Floats]] = dataclasses.field(default_factory=list)
    #: What the metrics scored on series for which the answer is known, by score and kind.
    controls: dict[tuple[str, str], Score] = dataclasses.field(default_factory=dict)
    notes: list[str] = dataclasses.field(default_factory=list)

    def __or__(self, other: "MethodScores") -> "MethodScores":
        per_query = [own | theirs for own, theirs in zip(self.per_query, other.per_query, strict=True)]
        return MethodScores(
            self.scores | other.scores, per_query, self.controls | other.controls, self.notes + other.notes
        )


@dataclasses.dataclass(frozen=True)
class BlockScores:
    """One block's scores. Each mapping is by method."""

    block: Block
    #: Validity on all queries, and the rest on the common ones.
    sheets: dict[str, MethodScores]
    #: All but validity, on the queries that the method solved.
    own: dict[str, MethodScores]
    solved: dict[str, Mask]
    #: The queries that every method solved, apart from those set aside.
    common: Mask
    #: The methods that solved nothing. They would leave no query in common, so they are set aside, and rank last.
    idle: list[str]
    #: The costs that were not measured, each with the reason.
    unmeasured: dict[str, dict[str, str]]


def over_seeds(by_seed: Sequence[MethodScores], seed: int) -> MethodScores:
    """Average scores over runs with different seeds. `seed` is that of the bootstrap intervals."""
    names = [name for name in by_seed[0].scores if all(name in each.scores for each in by_seed)]
    per_query = [each.per_query[0] for each in by_seed]
    scores = {
        name: _mean([each.scores[name] for each in by_seed], np.array([own[name] for own in per_query]).T, seed)
        for name in names
    }
    return MethodScores(scores, per_query, by_seed[0].controls, [note for each in by_seed for note in each.notes])


def _mean(scores: Sequence[Score], values: Floats, seed: int) -> Score:
    """Average one score over seeds. The query stays the unit, so only a mean over queries gets an interval."""
    if all(score == scores[0] for score in scores):
        return scores[0]
    if undefined := [score for score in scores if not score.defined]:
        return undefined[0]
    value = float(np.mean([score.value for score in scores]))
    means = known_mean(values, 1)[:, np.newaxis]
    is_share = np.isin(values[~np.isnan(values)], (0, 1)).all()
    pooled = (share_of if is_share else mean_of)(means)(~np.isnan(means))
    interval = pooled.interval(seed) if np.isclose(pooled.value, value, rtol=1e-9, atol=0) else None
    return dataclasses.replace(scores[0], value=value, n=min(score.n for score in scores), interval=interval)
