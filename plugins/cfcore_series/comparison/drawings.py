"""Draw single queries of a comparison, each with the answers of all methods."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from cfcore import Lines
from cfcore_series.comparison.blocks import Block
from cfcore_series.evaluation.views import MAX_QUERIES, MAX_VALUES, panel_limits, panels_of, values_drawn
from cfcore_series.explanation.explanations import Attempt, Explanations
from cfcore_series.series import changed_cells

_QUERY = "query"


class Drawings:
    """Collects the drawings of a comparison block by block, so that no block's answers need be kept."""

    def __init__(self, blocks: Sequence[Block], methods: int) -> None:
        self._named = len(blocks) > 1
        self._given = sum(len(block.rows) for block in blocks)
        self._quotas = _quotas(blocks, methods)
        self.views: list[Lines] = []

    def add(self, block: Block, runs: Mapping[str, Sequence[Explanations]]) -> None:
        """Draw a block's share of queries. Those that some methods solved and others did not come first."""
        answers = [{method: own[0].attempts[at] for method, own in runs.items()} for at in range(len(block.rows))]
        solved = np.array([sum(len(each.counterfactuals) > 0 for each in row.values()) for row in answers])
        order = np.argsort(np.where(solved, solved, len(runs) + 1), kind="stable")
        several = block.problem.k > 1 or any(len(own) > 1 for own in runs.values())
        for at in order[: self._quotas[block]]:
            self.views.append(self._view(block, int(block.rows[at]), answers[at], several))

    def _view(self, block: Block, row: int, answers: Mapping[str, Attempt], several: bool) -> Lines:
        X = block.problem.queries.X
        query = X.values[row, :, : (length := int(X.lengths[row]))]
        found = {
            f"{method} (method)" if method == _QUERY else method: attempt.counterfactuals[0, :, :length]
            for method, attempt in answers.items()
            if len(attempt.counterfactuals)
        }
        changed = changed_cells(query, np.array([query, *found.values()])).any(axis=0)
        panels = panels_of({_QUERY: query, **found}, length, np.asarray(changed), shaded=False)
        title = f"{block}, query {row}" if self._named else f"Query {row}"
        caption = " ".join([*self._remarks(answers, several), *panel_limits(X.channels, length)])
        return Lines(title, {title: panels}, caption, row)

    def _remarks(self, answers: Mapping[str, Attempt], several: bool) -> Iterator[str]:
        if several:
            yield "Each method's first counterfactual is drawn, from the first seed."
        for method, attempt in answers.items():
            if not len(attempt.counterfactuals):
                yield f"{method} has no answer: {attempt.failure.removesuffix('.') or 'it found none'}."
        if (drawn := sum(self._quotas.values())) < self._given:
            yield f"Of {self._given:,} queries, {drawn} are drawn: first those that only some methods solved."


def _quotas(blocks: Sequence[Block], methods: int) -> dict[Block, int]:
    """Deal out the room a query at a time, so that each block gets one before any gets two."""
    quotas, room = dict.fromkeys(blocks, 0), MAX_VALUES
    turns = (block for turn in range(MAX_QUERIES) for block in blocks if turn < len(block.rows))
    for drawn, block in zip(range(MAX_QUERIES), turns, strict=False):
        size = values_drawn(1 + methods, *block.problem.queries.X.values.shape[1:])
        if size <= room or not drawn:
            quotas[block] += 1
            room -= size
    return quotas
