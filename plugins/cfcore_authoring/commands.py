"""``cfcore new``, ``cfcore check-plugin`` and ``cfcore import-concept``."""

import itertools
import shlex
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unittest import SkipTest

from cfcore.concepts.table import forms_of
from cfcore.errors import ConformanceError, InputError, counted
from cfcore.files import write_atomically
from cfcore.report.terminal import Terminal
from cfcore.testing import Trial, conformance_trials


def new(arguments: Namespace) -> int:
    from cfcore.scaffold import write_package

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


def check_plugin(arguments: Namespace) -> int:
    outcomes = _run(conformance_trials(arguments.name), arguments.debug)
    Terminal().line(
        f"Rules: {outcomes['kept']} kept, {outcomes['broken']} broken, {outcomes['skipped']} skipped.", "bold"
    )
    return 1 if outcomes["broken"] else 0


def import_concept(arguments: Namespace) -> int:
    from cfcore.concepts.spreadsheet import as_toml, read_spreadsheet

    sheet = Path(arguments.table)
    out = Path(arguments.out) if arguments.out else sheet.with_name(f"{arguments.name or sheet.stem}.toml")
    if out.suffix.lower() != ".toml":
        raise InputError(f"--out must name a file that ends in .toml, not {out}.")
    if out.exists():
        raise InputError(f"{out} exists already. Delete it, or name another file with --out.")
    concept = read_spreadsheet(
        sheet,
        sheet=arguments.sheet,
        encoding=arguments.encoding,
        ignore=arguments.ignore,
        name=arguments.name or out.stem,
        lang=arguments.lang,
        sources=arguments.source,
        licence=arguments.licence,
        shared=arguments.shared,
    )
    write_atomically(out, as_toml(concept))
    forms = forms_of(concept.groups)
    Terminal().line(f"Wrote {out}. Groups: {', '.join(concept.groups)}. Forms: {', '.join(forms)}.")
    return 1 if _run(conformance_trials(out), arguments.debug)["broken"] else 0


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
