"""``cfcore report``."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from cfcore import Command, InputError, ReportFormat, Result, resolve
from cfcore.toolkit import installed_plugins, printable
from cfcore_report.console import Terminal
from cfcore_report.result_files import result_files


class Report(Command):
    """Turn saved results into a page, or export them."""

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("results", nargs="+", metavar="RESULT", help="a result's JSON file, or a folder of them")
        parser.add_argument(
            "--out",
            "-o",
            metavar="FILE",
            help="where to write (default: report.html beside the results; exports to stdout)",
        )
        parser.add_argument(
            "--format",
            help="html, csv (the cases), markdown or latex (the scores), junit, terminal, or a plugin's "
            "(default: by the ending of FILE, else html)",
        )

    def run(self, arguments: Namespace) -> int:
        paths = [file for given in arguments.results for file in result_files(Path(given)).values()]
        results = list(map(Result.load, paths))
        out = Path(arguments.out) if arguments.out else None
        file = out if out and out.suffix and not out.is_dir() else None
        format = resolve(ReportFormat, arguments.format or (_format_of(file) if file else "html"))
        if format.file_name and not file:
            out = (out or paths[0].parent) / format.file_name
        if out and out.exists() and any(map(out.samefile, paths)):
            raise InputError(f"{out} is a result, and would be replaced.")
        document = format.export(results, out)
        if out:
            Terminal().line(f"Saved {out}")
        elif isinstance(document, bytes) and sys.stdout.isatty():
            raise InputError("This format is not text. Name a file with --out.")
        else:
            shown = printable(document, multiline=True) if sys.stdout.isatty() else document
            sys.stdout.flush()
            sys.stdout.buffer.write(shown.encode() if isinstance(shown, str) else shown)
        return 0


def _format_of(file: Path) -> str:
    """Name the format that claims a file's suffix. Built-ins come first."""
    registry, known = installed_plugins(), {}
    for find in (registry.built_ins, registry.entries):
        known = {entry.full_name: entry.load().suffixes for entry in find("report_formats")}
        if len(names := [name for name in known if file.suffix.lower() in known[name]]) == 1:
            return names[0]
        if names:
            raise InputError(f"{file} could be written by {' or '.join(names)}. Pick one with --format.")
    endings = ", ".join(suffix for suffixes in known.values() for suffix in suffixes)
    raise InputError(f"{file} must end in one of {endings}, unless --format is given.")
