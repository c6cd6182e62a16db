"""Run the checks of a config."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from os import PathLike
from pathlib import Path

from cfcore.components import attributed_to, resolve, to_config
from cfcore.config import CheckEntry, Config, read_config
from cfcore.context import Context
from cfcore.contracts import Check, Plan
from cfcore.errors import InputError, PluginError, located, suggest
from cfcore.gates import judge, require_scores
from cfcore.locales import using_locale
from cfcore.parameters import Items, given, validated
from cfcore.provenance import Provenance
from cfcore.registry import installed
from cfcore.report.folder import replacing
from cfcore.result import Result
from cfcore.work import working
from cfcore.work.checkpoints import Checkpoints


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
    Heavy work goes to `executor`, and is checkpointed in `out`. With `resume`, what is there is not done again.
    """
    path = Path(path)
    config = read_config(path) if only is None else _narrowed(read_config(path), only, path)
    context = Context(path.absolute().parent, config.seed, None if out is None else Path(out))
    if resume and out is None:
        raise InputError("resume needs out, the folder of the run to resume.")
    results: dict[str, Result] = {}
    checkpoints = None if out is None else Checkpoints(Path(out), resume, context.sources())
    with (
        context.importing(),
        replacing(out, results.values(), is_whole=only is None),
        using_locale(config.locale),
        checkpoints or nullcontext(),
        working(executor, checkpoints, context),
    ):
        checks = []
        for entry in config.checks:
            with _blaming(path, entry):
                checks.append(resolve(Check, entry.spec))
        plans, contexts = [], [dataclasses.replace(context) for _ in checks]  # Each remembers its check's models.
        for entry, check, own in zip(config.checks, checks, contexts, strict=True):
            with _blaming(path, entry), _watching(check, checkpoints):
                plans.append(plan := check.prepare(own))
                if plan.scores is not None:
                    require_scores(entry.expectations, plan.scores)
        if checkpoints:
            checkpoints.claim()
            checkpoints.keys.loading = False
        for entry, check, plan, own in zip(config.checks, checks, plans, contexts, strict=True):
            with _blaming(path, entry), _watching(check, checkpoints):
                result = _run(entry, check, plan, own)
                if out is not None:  # First, so that a misspelt expectation doesn't cost the work already done.
                    result.save(Path(out, f"{entry.name}.json"))
                require_scores(entry.expectations, {score.name for score in result.scores})
            results[entry.name] = result
            if on_result:
                on_result(result)
        if checkpoints and only is None:
            checkpoints.drop_unused()
    return results


def _narrowed(config: Config, only: Iterable[str], path: Path) -> Config:
    names = [entry.name for entry in config.checks]
    for name in (wanted := validated(Items[str], only, "only")):
        if name not in names:
            raise InputError(f"{path}: there is no check named {name!r}. {suggest(name, names)}")
    return dataclasses.replace(config, checks=[entry for entry in config.checks if entry.name in wanted])


def _watching(check: Check, checkpoints: Checkpoints | None) -> AbstractContextManager[None]:
    """Our checks only call a model, but another's might train it."""
    entry = installed().identify(type(check))
    ours = entry and entry.plugin.built_in
    return checkpoints.keys.lending() if checkpoints and not ours else nullcontext()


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


def _run(entry: CheckEntry, check: Check, plan: Plan, context: Context) -> Result:
    with attributed_to(check):
        result = plan.run()
    if not isinstance(result, Result):
        raise PluginError(f"the check returned {type(result).__name__}, not a cfcore.Result.")
    own, outer = result.provenance, Provenance.record(check, context.seed, {})
    parameters = outer.check
    if own.check.get("use") == parameters["use"]:
        # The config knows the files; the check may know what a parameter left open came to mean.
        parameters |= {key: value for key, value in own.check.items() if parameters.get(key) is None}
    if entry.expectations:
        parameters["expect"] = {
            name: [{key: value for key, value in given(each).items() if value is not None} for each in bounds]
            for name, bounds in entry.expectations.items()
        }
    versions, models = outer.versions | own.versions, context.models or own.models
    provenance = Provenance(to_config(parameters), context.seed, versions, own.inputs, models)
    verdicts = [*result.verdicts, *judge(result, entry.expectations)]
    return dataclasses.replace(result, name=entry.name, provenance=provenance, verdicts=verdicts)
