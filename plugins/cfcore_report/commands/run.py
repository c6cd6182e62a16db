"""``cfcore run`` and ``cfcore demo``.

Both invalidate an earlier run's reports first, and import what is slow afterwards: they may be killed meanwhile.
"""

import contextlib
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cfcore import Command
from cfcore.toolkit import backend, installed_plugins
from cfcore_report.folder import ResultsFolder

if TYPE_CHECKING:
    from cfcore import Result


class WritesReports(Command):
    """A command with ``--out``. A wrong option must not leave the last run's passing reports in that folder."""

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--out", metavar="DIR", default="cfcore-results", help="folder for results (default: %(default)s)"
        )

    def invalidate(self, folder: ResultsFolder) -> None:
        folder.invalidate()

    def invalidate_if_there(self, out: str | None) -> None:
        if out is not None and Path(out).is_dir():
            self.invalidate(ResultsFolder(out))

    def on_usage_error(self, argv: Sequence[str]) -> None:
        self.configure(full := ArgumentParser())
        parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
        parser.add_argument("--out", default=full.get_default("out"))
        self.invalidate_if_there(parser.parse_known_args(argv)[0].out)


class Run(WritesReports):
    """Run the checks of a config."""

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("config", metavar="CONFIG", help="a TOML or YAML file; it can import and run code")
        parser.add_argument("--resume", action="store_true", help="reuse the checkpoints of an earlier run in DIR")
        workers = parser.add_mutually_exclusive_group()
        workers.add_argument("--workers", type=int, metavar="N", help="run heavy tasks in N local processes")
        workers.add_argument(
            "--scheduler", metavar="ADDRESS", help="run them on a Dask cluster, such as tcp://host:8786"
        )
        super().configure(parser)

    def run(self, arguments: Namespace) -> int:
        self.invalidate_if_there(arguments.out)
        config, out = Path(arguments.config), Path(arguments.out)
        with _reporting(out, config.parent) as results, _executor(arguments) as executor:
            _run(config, out, results, executor=executor, resume=arguments.resume)
        return exit_status(results)


class Demo(WritesReports):
    """Run the bundled examples, offline."""

    def run(self, arguments: Namespace) -> int:
        self.invalidate_if_there(arguments.out)
        with _reporting(out := Path(arguments.out)) as results:
            for entry in installed_plugins().entries("demos"):
                _say(f"Running {entry.target}", "dim")
                # A folder of its own keeps a third party's results from replacing another's.
                _run(Path(entry.target), out / ("" if entry.plugin.built_in else entry.plugin.name), results)
        return exit_status(results)


def _executor(arguments: Namespace) -> Any:
    for pool, argument in (("dask", arguments.scheduler), ("processes", arguments.workers)):
        if argument is not None:
            return backend(pool)(argument)
    return contextlib.nullcontext()


def _run(config: Path, out: Path, results: list["Result"], **options: Any) -> None:
    from cfcore import run_config

    def show(result: "Result") -> None:
        results.append(result)
        result.report()
        _say(f"Saved {out / f'{result.name}.json'}", "dim")
        _say("")

    run_config(config, out, on_result=show, **options)


@contextlib.contextmanager
def _reporting(out: Path, base: Path | None = None) -> Iterator[list["Result"]]:
    """Collect results, and write the reports that cover them all."""
    results: list[Result] = []
    with (folder := ResultsFolder(out)).replacing(results, reports=True, base=base):
        yield results
    _say(f"Report: {folder.page}")


def exit_status(results: Sequence["Result"]) -> int:
    """Print how many expectations hold, and return 0 if all do."""
    verdicts = [verdict.passed for result in results for verdict in result.verdicts]
    if verdicts:
        _say(f"Expectations: {sum(verdicts)} passed, {verdicts.count(False)} failed.", "bold")
    return 0 if all(verdicts) else 1


def _say(text: str, style: str = "") -> None:
    from cfcore_report.console import Terminal

    Terminal().line(text, style)
