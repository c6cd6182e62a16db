"""The ``cfcore`` command. Only argparse is imported until a subcommand runs."""

import argparse
import contextlib
import importlib
import sys
from collections.abc import Sequence

_OUT = "cfcore-results"
_EXIT_CODES = "exit status: 0 every expectation holds, 1 one fails or has too little evidence, 2 bad input"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cfcore", description="Counterfactual testing of classifiers.", epilog=_EXIT_CODES
    )
    debug_help = "show the traceback of an error"
    parser.add_argument("--debug", action="store_true", help=debug_help)
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.add_argument("--debug", action="store_true", default=argparse.SUPPRESS, help=debug_help)
        added.set_defaults(handler=(f"cfcore.cli.{module}", name.replace("-", "_")))
        return added

    run = command("run", "running", "run the checks of a config")
    run.add_argument("config", metavar="CONFIG", help="a TOML or YAML file; it can import and run code")
    run.add_argument("--resume", action="store_true", help="reuse the finished work of an earlier run in DIR")
    elsewhere = run.add_mutually_exclusive_group()
    elsewhere.add_argument("--workers", type=int, metavar="N", help="spread heavy work over N local processes")
    elsewhere.add_argument(
        "--scheduler", metavar="ADDRESS", help="spread it over a Dask cluster, such as tcp://host:8786"
    )
    demo = command("demo", "running", "run the bundled examples, offline")
    for writer in (run, demo):
        writer.add_argument("--out", metavar="DIR", default=_OUT, help="folder for results (default: %(default)s)")
    report = command("report", "reporting", "turn saved results into a page, or export them")
    report.add_argument("results", nargs="+", metavar="RESULT", help="a result's JSON file, or a folder of them")
    report.add_argument(
        "--out",
        "-o",
        metavar="FILE",
        help="where to write (default: report.html beside the results; exports to stdout)",
    )
    report.add_argument(
        "--format",
        choices=("html", "csv", "markdown", "latex"),
        help="csv has the cases, and markdown and latex the scores (default: by the ending of FILE, else html)",
    )
    diff = command("diff", "reporting", "show what changed between two results, and fail on a regression")
    diff.add_argument("old", metavar="OLD", help="a result's JSON file, or a folder of them")
    diff.add_argument("new", metavar="NEW", help="likewise")
    diff.add_argument("--tolerance", type=float, default=0.0, help="how much worse a score may get (default: 0)")
    diff.add_argument("--significant", action="store_true", help="fail only if a change's whole interval is that bad")
    diff.add_argument("--score", action="append", default=[], metavar="NAME", help="compare only this; may be repeated")
    diff.add_argument("--out", metavar="DIR", help="also write report.html and junit.xml of the changes there")
    generate = command("generate", "generating", "print texts from a generator or a pattern")
    generate.add_argument("source", metavar="NAME_OR_PATTERN", help="such as name, or '{He|She} lives in {city}.'")
    generate.add_argument("-n", type=int, default=10, help="how many texts (default: %(default)s)")
    generate.add_argument(
        "--format",
        choices=("text", "csv", "jsonl"),
        default="text",
        help="a text a line (the default), or with attributes as CSV or JSON Lines",
    )
    generate.add_argument("--languages", "--locale", metavar="TAGS", help="such as nl,pt_BR (default: the locale)")
    generate.add_argument("--seed", type=int, default=0, help="(default: %(default)s)")
    generate.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a generator's parameter or a pattern's slot, such as sex=female or 'job=[\"cook\", \"nurse\"]'",
    )
    command("plugins", "listing", "list the installed plugins, what they offer, and their faults")
    describe = command("describe", "listing", "show what a component does, its parameters, and a config that uses it")
    describe.add_argument("name", metavar="NAME", help="a name from 'cfcore plugins'")
    command("schema", "listing", "print a JSON Schema of configs, for editors")
    new = command("new", "authoring", "write a plugin package that works as it stands")
    new.add_argument(
        "kind",
        metavar="KIND",
        help="metric, distance, outlier-detector, generator, perturbation, explainer, check or concepts",
    )
    new.add_argument("name", metavar="NAME", help="of the folder, the package, the plugin and its component")
    check = command("check-plugin", "authoring", "hold a plugin or concept pack to the conformance rules")
    check.add_argument("name", metavar="NAME", help="an installed plugin or component, or a concept file or folder")
    concept = command("import-concept", "authoring", "turn a spreadsheet of groups by forms into a concept file")
    concept.add_argument(
        "table", metavar="TABLE", help="CSV, TSV or xlsx: a column 'group', then one for each form; | between keywords"
    )
    concept.add_argument("--lang", required=True, help="the language, such as nl")
    concept.add_argument("--source", action="append", default=[], help="where the words come from; may be repeated")
    concept.add_argument("--licence", "--license", help="such as CC-BY-4.0")
    concept.add_argument("--name", help="the concept's name (default: that of the file)")
    concept.add_argument("--out", "-o", metavar="FILE", help="where to write (default: NAME.toml beside TABLE)")
    concept.add_argument("--sheet", help="which of a workbook's sheets")
    concept.add_argument("--encoding", help="of a file that is not UTF-8, such as windows-1252")
    for flag, metavar, meaning in (("ignore", "COLUMN", "that is no form"), ("shared", "KEYWORD", "of several groups")):
        concept.add_argument(
            f"--{flag}", action="append", default=[], metavar=metavar, help=f"one {meaning}; may be repeated"
        )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    try:
        arguments = parser.parse_args(argv)
    except SystemExit as stop:
        if stop.code:  # A wrong option must not leave the last run's pass in place either.
            with contextlib.suppress(Exception):
                _retire(*_command_and_out(argv))
        raise
    if arguments.version:
        print("cfcore", importlib.import_module("importlib.metadata").version("cfcore"))
        return 0
    if "handler" not in arguments:
        parser.print_help(sys.stderr)
        return 2
    module, function = arguments.handler
    try:
        _retire(function, getattr(arguments, "out", None))
        return int(getattr(importlib.import_module(module), function)(arguments))
    except KeyboardInterrupt:
        return 130
    # Left alone, these would exit with 1 or 0, which a build would take for a verdict.
    except (Exception, SystemExit) as error:
        _show(error, arguments.debug)
        return 2


def _command_and_out(argv: Sequence[str] | None) -> tuple[str, str | None]:
    """Read only these two from arguments that were refused."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("command", nargs="?")
    parser.add_argument("--out")
    known, _ = parser.parse_known_args(argv)
    return known.command, known.out or (None if known.command == "diff" else _OUT)


def _retire(command: str, out: str | None) -> None:
    """Retire earlier reports now: a subcommand takes seconds to import, and may be killed meanwhile."""
    if command in ("run", "demo", "diff") and out is not None:
        from pathlib import Path

        from cfcore.report.folder import retire, retire_reports

        if Path(out).is_dir():
            (retire_reports if command == "diff" else retire)(Path(out))


def _show(error: BaseException, debug: bool) -> None:
    import traceback

    from cfcore.errors import CfcoreError, summarise
    from cfcore.report.formatting import printable

    if debug:
        traceback.print_exception(error)
    lines = [*f"error: {summarise(error)}".split("\n"), *getattr(error, "__notes__", ())]
    if not debug and not isinstance(error, CfcoreError):
        lines.append("Run again with --debug for the traceback.")
    print(*map(printable, lines), sep="\n  ", file=sys.stderr)
