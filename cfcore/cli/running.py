"""``cfcore run`` and ``cfcore demo``."""

from argparse import Namespace
from pathlib import Path

from cfcore.registry import installed
from cfcore.report.terminal import Terminal
from cfcore.result import Result
from cfcore.runner import run_config


def run(arguments: Namespace) -> int:
    return _run(Path(arguments.config), Path(arguments.out))


def demo(arguments: Namespace) -> int:
    statuses = []
    for entry in installed().entries("demos"):
        # A folder of its own keeps a third party's results from replacing another's.
        out = Path(arguments.out, "" if entry.plugin.built_in else entry.plugin.name)
        Terminal().line(f"Running {entry.target}", "dim")
        statuses.append(_run(Path(entry.target), out))
    return max(statuses)


def _run(config: Path, out: Path) -> int:
    terminal = Terminal()

    def show(result: Result) -> None:
        result.report()
        terminal.line(f"Saved {out / f'{result.name}.json'}", "dim")
        terminal.line()

    results = run_config(config, out, on_result=show).values()
    verdicts = [verdict.passed for result in results for verdict in result.verdicts]
    if verdicts:
        terminal.line(f"Expectations: {sum(verdicts)} passed, {verdicts.count(False)} failed.", "bold")
    return 0 if all(verdicts) else 1
