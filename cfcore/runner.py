"""Run the checks of a config."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from cfcore.checks import Check, plan_check
from cfcore.components import resolve, to_config
from cfcore.config import CheckEntry, Config, read_config
from cfcore.context import Context
from cfcore.errors import InputError, StaleCheckpoints, located
from cfcore.execution import using_checkpoints, using_executor
from cfcore.gates import judge, require_scores
from cfcore.hashing import cache_key
from cfcore.model.adapter import STOCHASTIC_NOTE
from cfcore.parameters import Items, parameters_of, validated
from cfcore.provenance import Provenance
from cfcore.redaction.paths import relative_to
from cfcore.registry import backend, installed_plugins
from cfcore.result.result import Result
from cfcore.wording import some_of, suggest

_DROPPED = "A sample of the checkpoints was computed again, and differs. So all were dropped, and none was reused."


def run_config(
    path: str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    on_result: Callable[[Result], object] | None = None,
    only: Iterable[str] | None = None,
    executor: Executor | None = None,
    resume: bool = False,
) -> dict[str, Result]:
    """Validate a whole config, run its checks, and return their results by name.

    Each result is saved as ``out/<name>.json`` and passed to `on_result` as soon as it is ready.
    A failed expectation doesn't raise: see `Result.passed`. `only` picks checks by name, and leaves the rest unloaded.
    Heavy work goes to `executor`, and is checkpointed in `out`. With `resume`, what is there is reused,
    if a sample of it comes out the same.
    """
    path, folder = Path(path), None if out is None else Path(out)
    if resume and out is None:
        raise InputError("resume needs out, the folder of the run to resume.")
    results: dict[str, Result] = {}

    def deliver(result: Result) -> None:
        _save(results.setdefault(result.name, result), folder)
        if on_result:
            on_result(result)

    with relative_to(path.absolute().parent), ExitStack() as stack:
        checkpoints = None
        if folder:
            stack.enter_context(backend("results_folder")(folder).replacing(results.values(), is_whole=only is None))
            checkpoints = stack.enter_context(backend("checkpoints")(folder, resume))
        config = read_config(path) if only is None else _narrowed(read_config(path), only, path)
        context = Context(path.absolute().parent, config.seed, folder, resume, config.stochastic_models)
        run = _Run(path, config, executor, checkpoints, deliver)
        try:
            run.all(context)
        except StaleCheckpoints:
            assert checkpoints
            checkpoints.drop_all()
            run.all(dataclasses.replace(context, resume=False), [_DROPPED])
        if checkpoints and only is None:
            checkpoints.drop_unread()
    return results


@dataclasses.dataclass(frozen=True)
class _Run:
    path: Path
    config: Config
    executor: Executor | None
    #: The "checkpoints" backend's store, or None if nothing is saved.
    checkpoints: Any
    deliver: Callable[[Result], None]

    def all(self, context: Context, notes: Sequence[str] = ()) -> None:
        """While stored answers are left to verify, results are held back: a later sample may discredit them."""
        held: list[Result] = []

        def release() -> None:
            while held:
                self.deliver(held.pop(0))

        with context.importing(), using_executor(self.executor, context.own_modules), ExitStack() as settings:
            for key, value in self.config.settings.items():
                with located(f"{self.path}: {key}"):
                    settings.enter_context(installed_plugins().find("settings", key).load()(value))
            try:
                for result in self._results(context, notes):
                    held.append(result)
                    if not (self.checkpoints and context.resume and self.checkpoints.unread()):
                        release()
            except StaleCheckpoints:
                held.clear()
                raise
            finally:
                release()

    def _results(self, context: Context, notes: Sequence[str]) -> Iterator[Result]:
        """Prepare every check, and then run each."""
        checks, prepared, sources = [], [], cache_key(context.sources()) if self.checkpoints else None
        for entry in self.config.checks:
            with _blaming(self.path, entry):
                if blanks := [key for key, value in entry.spec.items() if "<fill in: " in repr(value)]:
                    raise InputError(f"fill in {some_of(blanks)}: put the real value in the place of <fill in: ...>.")
                checks.append(resolve(Check, entry.spec))
        for entry, check in zip(self.config.checks, checks, strict=True):
            own = dataclasses.replace(context)  # It remembers the check's models.
            versions = sources, entry.name, own.models
            reuse = backend("reuse")(self.checkpoints, context.seed, versions) if self.checkpoints else None
            with _blaming(self.path, entry), using_checkpoints(reuse):
                plan = plan_check(check, own)
                if plan.scores is not None:
                    require_scores(entry.expectations, plan.scores)
            prepared.append((entry, check, plan, own, reuse))
        if self.checkpoints:
            self.checkpoints.claim()
        for entry, check, plan, own, reuse in prepared:
            with _blaming(self.path, entry), using_checkpoints(reuse):
                result = _judged(plan.run(), entry, check, own, to_config(self.config.settings))
                said = [*result.notes, *notes, *(reuse.notes() if reuse else ())]
                if own.models.keys() & own.stochastic_models and STOCHASTIC_NOTE not in said:
                    said.append(STOCHASTIC_NOTE)
                result = dataclasses.replace(result, notes=said)
                try:
                    require_scores(entry.expectations, {score.name for score in result.scores})
                except InputError:
                    _save(result, context.out)  # A misspelt expectation must not cost the work.
                    raise
            yield result


def _save(result: Result, out: Path | None) -> None:
    if out is not None:
        result.save(out / f"{result.name}.json")


def _narrowed(config: Config, only: Iterable[str], path: Path) -> Config:
    names = [entry.name for entry in config.checks]
    for name in (wanted := validated(Items[str], only, "only")):
        if name not in names:
            raise InputError(f"{path}: there is no check named {name!r}. {suggest(name, names)}")
    return dataclasses.replace(config, checks=[entry for entry in config.checks if entry.name in wanted])


@contextmanager
def _blaming(path: Path, entry: CheckEntry) -> Iterator[None]:
    place = f"{path}: {entry.place}"
    try:
        with located(place):
            yield
    except Exception as error:
        if not isinstance(error, InputError):
            error.add_note(f"Raised while running {place}.")
        raise


def _judged(result: Result, entry: CheckEntry, check: Check, context: Context, settings: dict[str, Any]) -> Result:
    """Add what only the config knows: the result's name, the check's keys as written, and the verdicts."""
    own, outer = result.provenance, Provenance.record(check, context.seed, {})
    parameters = outer.check
    if own.check.get("use") == parameters["use"]:
        # The config knows the files; the check may know what a parameter left open came to mean.
        parameters |= {key: value for key, value in own.check.items() if parameters.get(key) is None}
    if entry.expectations:
        parameters["expect"] = {
            name: [{key: value for key, value in parameters_of(each).items() if value is not None} for each in bounds]
            for name, bounds in entry.expectations.items()
        }
    versions, models = outer.versions | own.versions, context.models or own.models
    if stochastic := sorted(context.models.keys() & context.stochastic_models):
        settings = settings | {"stochastic_models": stochastic}
    provenance = Provenance(to_config(parameters), context.seed, versions, own.inputs, models, settings, outer.outside)
    verdicts = [*result.verdicts, *judge(result.scores, entry.expectations)]
    return dataclasses.replace(result, name=entry.name, provenance=provenance, verdicts=verdicts)
