"""``cfcore run`` and ``cfcore demo``."""

import contextlib
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from cfcore.parameters import Count, validated
from cfcore.redaction.paths import relative_to
from cfcore.registry import installed
from cfcore.report.folder import PAGE, replacing
from cfcore.report.terminal import Terminal
from cfcore.result import Result
from cfcore.runner import run_config
from cfcore.work.executors import dask_cluster, local_processes


def run(arguments: Namespace) -> int:
    config, out = Path(arguments.config), Path(arguments.out)
    with relative_to(config.parent), _reporting(out) as results, _executor(arguments) as executor:
        _run(config, out, results, executor=executor, resume=arguments.resume)
    return exit_status(results)


def _executor(arguments: Namespace) -> contextlib.AbstractContextManager[Executor | None]:
    if arguments.scheduler is not None:
        return dask_cluster(arguments.scheduler)
    if arguments.workers is None:
        return contextlib.nullcontext()
    return local_processes(validated(Count, arguments.workers, "--workers"))


def demo(arguments: Namespace) -> int:
    with _reporting(out := Path(arguments.out)) as results:
        for entry in installed().entries("demos"):
            Terminal().line(f"Running {entry.target}", "dim")
            # A folder of its own keeps a third party's results from replacing another's.
            _run(Path(entry.target), out / ("" if entry.plugin.built_in else entry.plugin.name), results)
    return exit_status(results)


def _run(config: Path, out: Path, results: list[Result], **options: Any) -> None:
    def show(result: Result) -> None:
        results.append(result)
        result.report()
        Terminal().line(f"Saved {out / f'{result.name}.json'}", "dim")
        Terminal().line()

    run_config(config, out, on_result=show, **options)


@contextlib.contextmanager
def _reporting(out: Path) -> Iterator[list[Result]]:
    """Collect results, and write the files that cover them all."""
    results: list[Result] = []
    with replacing(out, results, reports=True):
        yield results
    Terminal().line(f"Report: {out / PAGE}")


def exit_status(results: list[Result]) -> int:
    verdicts = [verdict.passed for result in results for verdict in result.verdicts]
    if verdicts:
        Terminal().line(f"Expectations: {sum(verdicts)} passed, {verdicts.count(False)} failed.", "bold")
    return 0 if all(verdicts) else 1
