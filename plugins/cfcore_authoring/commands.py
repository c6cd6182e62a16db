"""``cfcore new`` and ``cfcore check-plugin``."""

import itertools
import shlex
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unittest import SkipTest

from cfcore import Command, ConformanceError
from cfcore.toolkit import Terminal, counted
from cfcore_authoring.conformance.kit import conformance_trials
from cfcore_authoring.conformance.rules import Trial


class New(Command):
    """Write a plugin package that works as it stands."""

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "kind",
            metavar="KIND",
            help="metric, distance, outlier-detector, generator, perturbation, explainer, check or concepts",
        )
        parser.add_argument("name", metavar="NAME", help="of the folder, the package, the plugin and its component")

    def run(self, arguments: Namespace) -> int:
        from cfcore_authoring.scaffold import write_package

        files = write_package(arguments.kind, folder := Path(arguments.name))
        terminal = Terminal()
        terminal.line(f"Wrote {folder}:")
        for file in files:
            terminal.line(f"  {file}", "dim")
        terminal.line("Next:")
        steps = f"cd {shlex.quote(str(folder))}", 'pip install -e ".[test]"', "pytest", "cfcore run example/cfcore.toml"
        for step in (*steps, f"cfcore check-plugin {folder.name}"):
            terminal.line(f"  {step}")
        return 0


class CheckPlugin(Command):
    """Hold a plugin or concept pack to the conformance rules."""

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "name", metavar="NAME", help="an installed plugin or component, or a concept file or folder"
        )

    def run(self, arguments: Namespace) -> int:
        outcomes = _run(conformance_trials(arguments.name), arguments.debug)
        Terminal().line(
            f"Rules: {outcomes['kept']} kept, {outcomes['broken']} broken, {outcomes['skipped']} skipped.", "bold"
        )
        return 1 if outcomes["broken"] else 0


def _run(trials: Sequence[Trial], debug: bool) -> Counter[str]:
    """Print a line for each subject that keeps its rules, and each broken rule in full."""
    terminal, total = Terminal(), Counter[str]()
    for subject, own in itertools.groupby(trials, lambda trial: trial.subject):
        outcomes, remarks = Counter[str](), []
        for trial in own:
            try:
                remarks += trial()
                outcomes["kept"] += 1
            except SkipTest as reason:
                remarks += [] if outcomes["broken"] else [f"Skipped '{trial.rule.name}': {reason}."]
                outcomes["skipped"] += 1
            except ConformanceError as failure:
                _print_failure(terminal, failure, debug)
                outcomes["broken"] += 1
        if not outcomes["broken"]:
            count = counted(outcomes["kept"], "rule")
            terminal.line(f"{subject} ({count})", tag="PASS " if outcomes["kept"] else "SKIP ", tag_style="bold green")
        for remark in remarks:
            terminal.line(f"  {remark}", "dim")
        total += outcomes
    return total


def _print_failure(terminal: Terminal, failure: ConformanceError, debug: bool) -> None:
    import traceback

    title, _, rest = str(failure).partition("\n")
    terminal.line(title, tag="FAIL ", tag_style="bold red")
    terminal.line_by_line(rest)
    if debug and failure.__cause__:
        terminal.line_by_line("".join(traceback.format_exception(failure.__cause__)))
