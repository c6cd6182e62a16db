"""``cfcore run``, ``cfcore demo`` and ``cfcore diff``.

Each may be killed at any time, so it invalidates an earlier run's reports before it imports anything slow.
"""

import contextlib
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cfcore import Command
from cfcore.toolkit import backend, installed_plugins, write_atomically
from cfcore_report.folder import ResultsFolder

if TYPE_CHECKING:
    from cfcore import Result


class WritesReports(Command):
    """A command with ``--out``. A wrong option must not leave the last run's passing reports in that folder."""

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--out", metavar="DIR", default="cfcore-results", help="folder for results (default: %(default)s)"
        )

    def invalidate(self, out: str | None) -> None:
        if out is not None and Path(out).is_dir():
            ResultsFolder(out).invalidate()

    def on_usage_error(self, argv: Sequence[str]) -> None:
        self.configure(full := ArgumentParser())
        parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
        parser.add_argument("--out", default=full.get_default("out"))
        self.invalidate(parser.parse_known_args(argv)[0].out)


class Run(WritesReports):
    """Run the checks of a config, print their results, and save them with an HTML and a JUnit report."""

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
        self.invalidate(arguments.out)
        config, out = Path(arguments.config), Path(arguments.out)
        with _reporting(out, config.parent) as results, _executor(arguments) as executor:
            _run(config, out, results, executor=executor, resume=arguments.resume)
        return _exit_status(results)


class Demo(WritesReports):
    """Run the example configs of the installed plugins. The built-in ones need no network."""

    def run(self, arguments: Namespace) -> int:
        self.invalidate(arguments.out)
        with _reporting(out := Path(arguments.out)) as results:
            for entry in installed_plugins().entries("demos"):
                _say(f"Running {entry.target}", "dim")
                # A folder of its own keeps a third party's results from replacing another's.
                config, folder = Path(entry.target), out / ("" if entry.plugin.built_in else entry.plugin.name)
                _run(config, folder, results)
                _copy_data(config, folder)
        return _exit_status(results)


class Diff(WritesReports):
    """Show how the scores changed between two saved results, and exit with status 1 on a regression."""

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("old", metavar="OLD", help="a result's JSON file, or a folder of them")
        parser.add_argument("new", metavar="NEW", help="the file or folder to compare it with")
        parser.add_argument("--tolerance", type=float, default=0.0, help="how much worse a score may get (default: 0)")
        parser.add_argument(
            "--significant", action="store_true", help="fail only if a change's whole interval is that bad"
        )
        parser.add_argument(
            "--score", action="append", default=[], metavar="NAME", help="compare only this; may be repeated"
        )
        parser.add_argument("--out", metavar="DIR", help="also write report.html and junit.xml of the changes there")

    def invalidate(self, out: str | None) -> None:
        if out is not None and Path(out).is_dir():
            ResultsFolder(out).invalidate_reports()

    def run(self, arguments: Namespace) -> int:
        self.invalidate(arguments.out)
        from cfcore_report.saved_results import print_changes

        return _exit_status(print_changes(arguments))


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


def _copy_data(config: Path, out: Path) -> None:
    """Copy the files that a demo names, so that the config on the page runs from the folder of the results."""
    text = config.read_text(encoding="utf-8")
    for file in config.parent.iterdir():
        is_named = re.search(rf"(?<![\w./-]){re.escape(file.name)}(?![\w/-])", text)
        if is_named and file.is_file() and file.suffix != ".json" and not (out / file.name).exists():
            write_atomically(out / file.name, file.read_bytes())


@contextlib.contextmanager
def _reporting(out: Path, base: Path | None = None) -> Iterator[list["Result"]]:
    """Collect results, and write the reports that cover them all."""
    results: list[Result] = []
    with (folder := ResultsFolder(out)).replacing(results, reports=True, base=base):
        yield results
    _say(f"Report: {folder.page}")


def _exit_status(results: Sequence["Result"]) -> int:
    """Print the worst miss and how many expectations hold, and return 0 if all do."""
    from cfcore_report.failures import worst_miss

    if worst := worst_miss(results):
        _say(worst, "bold red")
    verdicts = [verdict.passed for result in results for verdict in result.verdicts]
    if verdicts:
        _say(f"Expectations: {sum(verdicts)} passed, {verdicts.count(False)} failed.", "bold")
    return 0 if all(verdicts) else 1


def _say(text: str, style: str = "") -> None:
    from cfcore_report.terminal import Terminal

    Terminal().line(text, style)
