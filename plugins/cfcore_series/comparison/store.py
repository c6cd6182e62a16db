"""Save each run's counterfactuals, and reuse them on request, if a sample of them comes out the same."""

import dataclasses
import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cfcore import Call, ModelError, spread
from cfcore.toolkit import (
    cache_key,
    content_hash,
    in_process,
    progress,
    redact,
    same_arrays,
    spot_check,
    write_atomically,
)
from cfcore_series.comparison.blocks import Block
from cfcore_series.contracts import Explainer
from cfcore_series.explanation.explanations import CRASHED, Attempt, Explanations
from cfcore_series.explanation.runner import Problem

SUPERSEDED = "superseded"
_PAIRS, _HALVINGS = 16, 14


class _Run(NamedTuple):
    """One explainer on one block, with one seed."""

    block: Block
    name: str
    method: Explainer
    seed: int


Attempts = dict[int, Attempt]


class Store:
    """A folder with a file for each run, named by a hash of its inputs, parameters and versions.

    Files are always saved, and read only to `reuse` them.
    """

    def __init__(self, folder: Path | None, methods: Mapping[str, Explainer], reuse: bool) -> None:
        self._folder, self.methods, self._reuse = folder, methods, reuse
        # Taken before any run, which may change a ready object's state.
        self._method_keys = {name: cache_key(method) for name, method in methods.items() if folder}
        self._block_key = functools.cache(_inputs_and_answers)
        self.notes: list[str] = []

    def explanations(
        self, blocks: Sequence[Block], seeds: Sequence[int], seed: int
    ) -> list[dict[str, list[Explanations]]]:
        """Return each block's runs by method, after making what is not saved. A query that crashed is tried again."""
        runs = [_Run(block, *named, each) for block in blocks for named in self.methods.items() for each in seeds]
        paths = list(map(self._path, runs))
        saved = self._verified(runs, paths, seed)
        calls = [
            Call(_solve, block.problem, (method, seed, block.rows.tolist(), done))
            for (block, _, method, seed), done in zip(runs, saved, strict=True)
        ]
        made = {at: calls[at]() for at, run in enumerate(runs) if len(saved[at]) == len(run.block.rows)}
        missing = [at for at in range(len(runs)) if at not in made]
        with progress("comparing", len(missing)) as advance:
            for number, explanations in spread(calls[at] for at in missing):
                made[missing[number]] = explanations
                if path := paths[missing[number]]:
                    explanations.save(path)
                advance(1)
        in_order = (made[at] for at in range(len(runs)))
        return [{name: [next(in_order) for _ in seeds] for name in self.methods} for _ in blocks]

    def _verified(self, runs: Sequence[_Run], paths: Sequence[Path | None], seed: int) -> list[Attempts]:
        """Return each run's saved queries; none at all, unless a sample of every run's comes out the same."""
        if not (self._folder and runs):
            return [{} for _ in runs]
        saved = [
            _saved(path, run.block) if path and self._reuse and not run.block.problem.model.stochastic else {}
            for run, path in zip(runs, paths, strict=True)
        ]
        used = [(run, done, _sampled(done, seed)) for run, done in zip(runs, saved, strict=True) if done]
        calls = (Call(_agrees, run.block.problem, (run.method, run.seed, *rest)) for run, *rest in used)
        changed = next((used[at][0] for at, agrees in spread(calls) if not agrees), None)
        if changed:
            for path in (path for path, done in zip(paths, saved, strict=True) if path and done):
                write_atomically(path.parent / SUPERSEDED / path.name, path.read_bytes())
                path.unlink()
            saved = [{} for _ in runs]
        whole = sum(len(done) == len(run.block.rows) for run, done in zip(runs, saved, strict=True))
        note = f"Counterfactuals are saved in the folder {self._folder.name!r}. Runs reused: {whole} of {len(runs)}."
        if changed:
            note += (
                f" The saved answers of {changed.name} on {changed.block} did not come out the same again, "
                f"so all saved runs were moved to {SUPERSEDED!r}, and made anew."
            )
        elif used:
            names = ", ".join(dict.fromkeys(run.name for run, *_ in used))
            note += (
                f" Of {sum(map(len, saved)):,} reused answers, a sample of {sum(len(rows) for *_, rows in used):,} "
                f"was made again, and agrees. A sample can't see a change that affects only answers outside it: "
                "after a change to a method or a model, use another "
                f"folder. The times of {names} are those measured when they were saved."
            )
        self.notes = [note]
        return saved

    def _path(self, run: _Run) -> Path | None:
        block, name, _, seed = run
        if self._folder is None:
            return None
        with in_process():  # No checkpoint may answer for the model here.
            key = cache_key(self._block_key(block), block.version, self._method_keys[name], block.group, name, seed)
        labels = (re.sub(r"[^A-Za-z0-9_]+", "_", redact(label))[:40] for label in (block.dataset, block.model, name))
        return self._folder / f"{'-'.join(labels)}-seed{seed}-{key[-16:]}.npz"


def _solve(problem: Problem, method: Explainer, seed: int, rows: list[int], done: Attempts) -> Explanations:
    return problem.solve(method, seed, rows, catch=True, warm_up=True, done=done)


def _saved(path: Path, block: Block) -> Attempts:
    """Return the queries that finished; none, if the file is absent or damaged."""
    try:
        attempts = zip(block.rows.tolist(), Explanations.load(path).attempts, strict=True)
        return {row: attempt for row, attempt in attempts if not attempt.failure.startswith(CRASHED)}
    except ValueError:
        return {}


def _sampled(done: Attempts, seed: int) -> list[int]:
    """Queries that were solved, that failed and that needed no search are sampled apart: a change may show in one."""
    kinds: dict[tuple[bool, bool], list[int]] = {}
    for row, attempt in done.items():
        kinds.setdefault((bool(attempt.failure), bool(attempt.seconds)), []).append(row)
    return [rows[at] for rows in kinds.values() for at in spot_check(len(rows), 1 + (len(rows) > 4), seed).tolist()]


def _agrees(problem: Problem, method: Explainer, seed: int, done: Attempts, rows: list[int]) -> bool:
    """Say whether the model still accepts every saved counterfactual, and the method repeats those of `rows`."""
    if not all(met.all() for met in problem.goals_met(done)):
        return False
    again = problem.solve(method, seed, rows, catch=True)
    before = dataclasses.replace(again, attempts=[done[row] for row in rows])
    return same_arrays([before.sets, before.model_rows], [again.sets, again.model_rows])


def _inputs_and_answers(block: Block) -> str:
    """A model is known by its answers, whatever code, file or service they come from."""
    problem, form = block.problem, block.problem.queries.form
    X, target = problem.queries.X[block.rows], problem.queries.target
    axes = [form.has_channel_axis, form.time_first]
    behaviour = [problem.train_labels, problem.labels[block.rows], *_boundary(problem)]
    limits = [problem.k, problem.budget, problem.mutable, None if target is None else target[block.rows]]
    return content_hash([X.values, block.rows, problem.X_train.values, axes, behaviour, limits])


def _boundary(problem: Problem) -> list[Any]:
    """Find where the label changes between some training series, as two models differ first at their boundaries."""
    model, train, labels = problem.model, problem.X_train, problem.train_labels
    rng = np.random.default_rng(0)
    rows = rng.integers(len(train), size=_PAIRS)
    partners = [rng.choice(unlike) if len(unlike := np.flatnonzero(labels != labels[[row]])) else row for row in rows]
    one, other = train.values[rows], train.values[partners]
    shares, chances = np.full(_PAIRS, 0.5), None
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
