"""Save each run's counterfactuals, and reuse them only for the same work."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cfcore.components import providers
from cfcore.contracts import Explainer
from cfcore.errors import ModelError
from cfcore.model import Labels, Model
from cfcore.progress import progress
from cfcore.provenance import content_hash
from cfcore.redaction.records import redact
from cfcore.work import Call, spread
from cfcore.work.fingerprint import fingerprint
from cfcore_series.comparison.blocks import Block
from cfcore_series.explaining import Problem
from cfcore_series.explanations import CRASHED, Attempt, Explanations
from cfcore_series.series import SeriesSet

_PROBES, _HALVINGS = 16, 14


class Cell(NamedTuple):
    """One run of a comparison."""

    block: Block
    name: str
    method: Explainer
    seed: int


class _BlockKey(NamedTuple):
    inputs_and_answers: str
    #: None if the model's content says nothing.
    model: str | None


class Store:
    """A folder with a file for each cell, named by a hash of all that it depends on."""

    def __init__(self, folder: Path | None, methods: Mapping[str, Explainer]) -> None:
        self.folder = folder
        # Taken before any run, which may change a ready object's state.
        self._methods = {name: fingerprint(method) for name, method in methods.items() if folder}
        #: The method of each cell that came whole from the folder.
        self.reused: list[str] = []
        #: The blocks whose model is known by its answers alone, and which had work reused.
        self.doubtful: list[str] = []
        self._block_keys: dict[int, _BlockKey] = {}

    def explanations(self, cells: Sequence[Cell]) -> list[Explanations]:
        """Return what is saved, after making what is missing. A query that crashed is tried again."""
        paths = list(map(self._path, cells))
        saved = [_saved(path, cell.block) if path else {} for cell, path in zip(cells, paths, strict=True)]
        calls = [
            Call(_solve, block.problem, (method, seed, block.rows.tolist(), done))
            for (block, _, method, seed), done in zip(cells, saved, strict=True)
        ]
        made = {at: calls[at]() for at, cell in enumerate(cells) if len(saved[at]) == len(cell.block.rows)}
        self.reused += [cells[at].name for at in made]
        blocks = (cells[at].block for at, done in enumerate(saved) if done)
        self.doubtful += dict.fromkeys(str(block) for block in blocks if not self._block_keys[id(block)].model)
        missing = [at for at in range(len(cells)) if at not in made]
        with progress("comparing", len(missing)) as advance:
            for number, explanations in spread(calls[at] for at in missing):
                made[missing[number]] = explanations
                if path := paths[missing[number]]:
                    explanations.save(path)
                advance(1)
        return [made[at] for at in range(len(cells))]

    def _path(self, cell: Cell) -> Path | None:
        block, name, method, seed = cell
        if self.folder is None:
            return None
        if id(block) not in self._block_keys:
            problem, answers = block.problem, _inputs_and_answers(block)
            self._block_keys[id(block)] = _BlockKey(answers, problem.model.fingerprint(problem.X_train.values))
        key = content_hash([self._block_keys[id(block)], self._methods[name], providers(method), seed])
        labels = (re.sub(r"[^A-Za-z0-9_]+", "_", redact(label))[:40] for label in (block.dataset, block.model, name))
        return self.folder / f"{'-'.join(labels)}-seed{seed}-{key[-16:]}.npz"


def _solve(
    problem: Problem, method: Explainer, seed: int, rows: list[int], done: Mapping[int, Attempt]
) -> Explanations:
    return problem.solve(method, seed, rows, in_comparison=True, done=done)


def _saved(path: Path, block: Block) -> dict[int, Attempt]:
    """Return the finished queries; none, if the file is damaged or the model now rejects any of its answers."""
    try:
        attempts = dict(zip(block.rows.tolist(), Explanations.load(path).attempts, strict=True))
    except ValueError:
        return {}
    problem = block.problem
    found = [attempt.series[~np.isnan(attempt.series[:, 0, 0])] for attempt in attempts.values()]
    labels = np.split(problem.model.predict(np.concatenate(found)), np.cumsum(list(map(len, found)))[:-1])
    if not all(problem.meets_goal(row, own).all() for row, own in zip(attempts, labels, strict=True)):
        return {}
    return {row: attempt for row, attempt in attempts.items() if not attempt.failure.startswith(CRASHED)}


def _inputs_and_answers(block: Block) -> str:
    """Answers show what a model's content cannot, such as a file that it reads or a service that it asks."""
    problem, train = block.problem, block.problem.X_train
    X, target = problem.queries.X[block.rows], problem.queries.target
    behaviour = [problem.train_labels, problem.labels[block.rows], *_probe(problem.model, train, problem.train_labels)]
    limits = [problem.limits.k, problem.limits.budget, problem.mutable, None if target is None else target[block.rows]]
    form = problem.queries.form
    return content_hash(
        [X.values, block.rows, train.values, [form.has_channel_axis, form.time_first], behaviour, limits]
    )


def _probe(model: Model, train: SeriesSet, labels: Labels) -> list[Any]:
    """Find where the label changes between some training series, as two models differ first at their boundaries."""
    rng = np.random.default_rng(0)
    rows = rng.integers(len(train), size=_PROBES)
    partners = [rng.choice(unlike) if len(unlike := np.flatnonzero(labels != labels[[row]])) else row for row in rows]
    one, other = train.values[rows], train.values[partners]
    shares, chances = np.full(_PROBES, 0.5), None
    for halving in range(_HALVINGS):
        try:
            answers = model.predictions(np.where(np.isnan(other), one, one + shares[:, None, None] * (other - one)))
        except ModelError:  # It may take only values that occur in its data. Then it is known by its answers for those.
            known = model.predictions(train.values)
            return [known.probabilities.round(6) if known.has_probabilities else None]
        if not halving and answers.has_probabilities:
            chances = answers.probabilities.round(6)
        shares = shares + np.where(answers.labels == labels[rows], 1, -1) / 2 ** (halving + 2)
    return [shares, chances]
