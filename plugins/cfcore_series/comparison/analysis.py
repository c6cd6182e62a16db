"""Aggregate the scores of all blocks into ranks, tests, a weighted score and Pareto fronts over the data sets."""

import dataclasses
import functools
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import numpy as np

from cfcore import Floats, InputError, Score
from cfcore.toolkit import Better, suggest
from cfcore_series.comparison.rank_tests import RankTests, rank_tests, ranks, round_significant
from cfcore_series.comparison.scoring import SOLVED_NONE, BlockScores, MethodScores
from cfcore_series.comparison.weighting import Weighting
from cfcore_series.numerics.pareto import dominance
from cfcore_series.series import Mask

NONE_IN_COMMON = "no query was solved by every method"
#: Ends the name of a score, or of a column of cases, that covers each query that the method solved.
OWN_SUFFIX = "_own"


def require_weighable(weights: Iterable[str], directions: Mapping[str, Better]) -> None:
    for name in weights:
        if name not in directions:
            raise InputError(f"weights: there is no score named {name!r}. {suggest(name, directions)}")
        if directions[name] is None:
            raise InputError(f"weights: {name} has no better direction.")


@dataclasses.dataclass(frozen=True)
class Column:
    """One score of every method on every data set, as means over its models and seeds."""

    better: Better
    #: ``(data sets, methods)``. NaN where there is none.
    values: Floats
    #: Where the method solved no query, and so was set aside.
    idle: Mask
    #: Where it is a cost that was not measured. That counts neither for nor against a method.
    unmeasured: Mask

    @functools.cached_property
    def costs(self) -> Floats:
        """The values, signed so that lower is better. A method without a value is worst."""
        sign = -1 if self.better == "higher" else 1
        return np.where(np.isnan(self.values), np.inf, sign * round_significant(self.values))

    @functools.cached_property
    def rankable(self) -> Mask:
        """The data sets on which it can rank all methods, as the weighted score and the Pareto front need."""
        lacking = np.isnan(self.values).all(axis=1) | (self.unmeasured & ~self.idle).any(axis=1)
        return np.asarray(~lacking & (self.better is not None))

    def tests(self, methods: Sequence[str], seed: int) -> RankTests | None:
        """Test the methods that were always measured, on the data sets where any has a value, if there are any."""
        tested = np.flatnonzero(~self.unmeasured.any(axis=0)).tolist()
        rows = ~np.isnan(self.values[:, tested]).all(axis=1)
        enough = self.better and rows.any() and len(tested) >= min(2, len(methods))
        return rank_tests(self.costs[rows][:, tested], seed, [methods[at] for at in tested]) if enough else None


class Analysis:
    """Everything that a comparison derives from its blocks' scores. Each metric's `better` gives its direction."""

    def __init__(
        self, blocks: Sequence[BlockScores], weights: Mapping[str, float] | None, costs: Collection[str], seed: int
    ) -> None:
        self.blocks, self.methods, self.seed = blocks, list(blocks[0].ranked), seed
        self.datasets = list(dict.fromkeys(each.block.dataset for each in blocks))
        own = _directions(entry for each in blocks for entry in each.own.values())
        directions = _directions(entry for each in blocks for entry in each.ranked.values()) | own
        self.columns = {name: self._column(name, better, own=False) for name, better in directions.items()}
        #: The scores on the queries that each method solved itself. They are shown, and never ranked.
        self.own_columns = {name: self._column(name, better, own=True) for name, better in own.items()}
        if weights and any(each.common.any() for each in blocks):
            require_weighable(weights, directions)
        self.tests = {name: tests for name, each in self.columns.items() if (tests := each.tests(self.methods, seed))}
        ranked = [name for name, column in self.columns.items() if column.rankable.any()]
        #: The scores of the Pareto front and the weighted ranking, with their weights.
        self.weights = dict(weights or {name: 1.0 for name in ranked if name not in costs})

    def block_score(self, outcome: BlockScores, method: str, name: str, own: bool = False) -> Score:
        """Return a score on the common queries, or on the method's `own`."""
        reason = SOLVED_NONE if method in outcome.idle else "the metric omitted it" if own else NONE_IN_COMMON
        missing = Score(name, math.nan, 0, better=self.columns[name].better, reason=reason)
        score = (outcome.own if own else outcome.ranked)[method].scores.get(name, missing)
        return _grouped(score, outcome.block.group | {"method": method}, own)

    def overall_score(self, method: str, name: str, own: bool = False) -> Score:
        """Return the mean over the data sets on which any method has a value. One that lacks any of them has none."""
        column = (self.own_columns if own else self.columns)[name]
        values = column.values[~np.isnan(column.values).all(axis=1), self.methods.index(method)]
        if len(scales := _scales(self.blocks, name)) > 1:
            score = Score(name, math.nan, 0, better=column.better, reason="the models give it in different units")
        elif len(values) and not np.isnan(values).any():
            score = Score(name, values.mean(), len(values), better=column.better, scale=next(iter(scales), None))
        else:
            parts = [self.block_score(each, method, name, own) for each in self.blocks]
            reasons = {part.reason for part in parts}
            alike = len(reasons) == 1 and not any(part.defined for part in parts)
            reason = (alike and reasons.pop()) or "it lacks a value on some data set"
            score = Score(name, math.nan, 0, better=column.better, reason=reason)
        return _grouped(score, {"method": method}, own)

    def _by_dataset(
        self, value: Callable[[BlockScores, str], float], usable: Callable[[BlockScores], bool] = bool
    ) -> Floats:
        """Return ``(data sets, methods)``: means over each data set's usable blocks, or NaN if it has none."""
        table = np.full((len(self.datasets), len(self.methods)), np.nan)
        for row, dataset in enumerate(self.datasets):
            if blocks := [each for each in self.blocks if each.block.dataset == dataset and usable(each)]:
                table[row] = np.mean([[value(each, method) for method in self.methods] for each in blocks], axis=0)
        return table

    def _column(self, name: str, better: Better, own: bool) -> Column:
        def value(outcome: BlockScores, method: str) -> float:
            score = (outcome.own if own else outcome.ranked)[method].scores.get(name)
            return score.value if score else math.nan

        # A model that gives no method a value is left out for all alike.
        values = self._by_dataset(value, lambda each: not all(math.isnan(value(each, one)) for one in self.methods))
        for row, dataset in enumerate(self.datasets):
            if len(_scales([each for each in self.blocks if each.block.dataset == dataset], name)) > 1:
                values[row] = np.nan  # Margins and probabilities have no mean.
        idle = self._by_dataset(lambda outcome, method: method in outcome.idle) > 0
        unmeasured = self._by_dataset(lambda outcome, method: name in outcome.unmeasured[method]) > 0
        return Column(better, values, idle, unmeasured)

    def _ranks(self, names: Collection[str]) -> tuple[Floats, Mask]:
        """Return ranks as ``(scores, data sets, methods)``, and where each score can rank. Elsewhere, all tie."""
        costs = np.zeros((len(names), len(self.datasets), len(self.methods)))
        rankable = np.zeros(costs.shape[:2], dtype=bool)
        for at, name in enumerate(names):
            if column := self.columns.get(name):
                rankable[at] = column.rankable
                costs[at, column.rankable] = column.costs[column.rankable]
        return ranks(costs), rankable

    @functools.cached_property
    def weighting(self) -> Weighting:
        """The weighted score. A solved query earns by rank if all methods solved it, and else 1. Others earn 0."""

        def ranked_share(outcome: BlockScores, method: str) -> float:
            validity = outcome.ranked[method].scores["validity"].value
            return validity if method in outcome.idle else float(outcome.common.mean())

        ranked, rankable = self._ranks(self.weights)
        losses = (ranked - 1) / len(self.methods) * self._by_dataset(ranked_share)
        weights = np.array(list(self.weights.values()))
        counted = rankable | ~rankable.any(axis=0)
        return Weighting(self.columns["validity"].values - losses, counted, weights / weights.sum())

    @functools.cached_property
    def first_shares(self) -> Floats:
        return self.weighting.first_shares(self.seed)

    @functools.cached_property
    def dominated_by(self) -> dict[str | None, list[list[str]]]:
        """For each data set, and under None for the mean ranks over all: the methods that dominate each method."""
        ranked, _ = self._ranks({"validity", *self.weights})
        points: dict[str | None, Floats] = {None: round_significant(ranked.mean(axis=1))}
        points |= zip(self.datasets, ranked.swapaxes(0, 1), strict=True)
        return {
            key: [[self.methods[rival] for rival in np.flatnonzero(beaten)] for beaten in dominance(costs.T).T]
            for key, costs in points.items()
        }


def _scales(blocks: Iterable[BlockScores], name: str) -> set[str | None]:
    entries = (entry for each in blocks for entry in (*each.ranked.values(), *each.own.values()))
    return {score.scale for entry in entries if (score := entry.scores.get(name)) and score.defined}


def _directions(entries: Iterable[MethodScores]) -> dict[str, Better]:
    return {name: score.better for entry in entries for name, score in entry.scores.items()}


def _grouped(score: Score, group: dict[str, str], own: bool) -> Score:
    return dataclasses.replace(score, name=score.name + OWN_SUFFIX * own, group=group)
