"""Read saved results, and export them for ``cfcore report`` or compare them for ``cfcore diff``."""

import dataclasses
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

from cfcore import Command, InputError, ReportFormat, Result, Verdict, resolve
from cfcore.toolkit import declared_parameters, installed_plugins, located, printable, write_atomically
from cfcore_report.diff.results import NOTHING_GATED, diff_results
from cfcore_report.failures import worst_first
from cfcore_report.figures.formats import FigureFormat
from cfcore_report.folder import ResultsFolder
from cfcore_report.terminal import Terminal

#: The parameters of formats that ``cfcore report`` can set, and their options.
_OPTIONS = {
    "scores": "--score",
    "methods": "--method",
    "digits": "--digits",
    "view": "--view",
    "width": "--width",
    "caption": "--no-caption",
}


def result_files(path: Path) -> dict[str, Path]:
    """Return a file, or the JSON files of a folder, by name. macOS leaves a ``._`` file beside each that it copies."""
    if not path.is_dir():
        if path.exists():
            ResultsFolder(path.parent).require_current(path)
        return {path.name: path}
    ResultsFolder(path).require_current()
    if not (files := sorted(file for file in path.glob("*.json") if not file.name.startswith("._"))):
        raise InputError(f"{path} holds no results.")
    return {file.name: file for file in files}


class Report(Command):
    """Turn saved results into an HTML page, or export them as tables, figures or another format."""

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("results", nargs="+", metavar="RESULT", help="a result's JSON file, or a folder of them")
        parser.add_argument(
            "--out",
            "-o",
            metavar="FILE",
            help="a file or folder to write to (default: a page or figures go beside the results, and text to stdout)",
        )
        parser.add_argument(
            "--format",
            help="html, csv (the cases), markdown or latex (the scores), pdf, svg or png (a figure), junit, terminal, "
            "or a plugin's (default: by the ending of FILE, else html)",
        )
        add = parser.add_argument_group("tables, in markdown and latex").add_argument
        add("--score", dest="scores", action="append", metavar="NAME", help="show this score; may be repeated")
        add("--method", dest="methods", action="append", metavar="NAME", help="show this method; may be repeated")
        add("--digits", type=int, metavar="N", help="the number of decimal places")
        add = parser.add_argument_group("figures, in pdf, svg and png").add_argument
        add("--view", metavar="NAME", help="a view's title, a score's name or a query's number (default: main view)")
        add("--width", type=float, metavar="INCHES", help="the figure's width (default: 3.3)")
        add("--no-caption", dest="caption", action="store_const", const=False, help="leave the caption out")

    def run(self, arguments: Namespace) -> int:
        paths = [file for given in arguments.results for file in result_files(Path(given)).values()]
        results = list(map(Result.load, paths))
        out = Path(arguments.out) if arguments.out else None
        file = out if out and out.suffix and not out.is_dir() else None
        format = _configured(arguments.format or (_format_of(file) if file else "html"), arguments)
        if isinstance(format, FigureFormat) and not file:
            _write_figures(format, dict(zip(paths, results, strict=True)), out)
            return 0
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


def _configured(name: str, arguments: Namespace) -> ReportFormat:
    """Return a format with the options that were given, each of which it must have."""
    given = {key: value for key in _OPTIONS if (value := getattr(arguments, key)) is not None}
    format = resolve(ReportFormat, name)
    if unknown := [_OPTIONS[key] for key in given if key not in declared_parameters(type(format))]:
        raise InputError(f"The format {name} takes no {' or '.join(unknown)}. See cfcore report --help.")
    return resolve(ReportFormat, {"use": name, **given})


def _write_figures(format: FigureFormat, results: Mapping[Path, Result], folder: Path | None) -> None:
    """Write a figure for each result, under the name of its file. Nothing is written unless all can be drawn."""
    targets: dict[Path, Path] = {}
    for path in results:
        target = (folder or path.parent) / f"{path.stem}{format.suffixes[0]}"
        if target in results:
            raise InputError(f"{target} is a result, and would be replaced.")
        if targets.setdefault(target, path) != path:
            raise InputError(f"The figures of {targets[target]} and {path} would both be {target}.")
    documents = {target: format.export([results[path]]) for target, path in targets.items()}
    for target, document in documents.items():
        write_atomically(target, document)
        Terminal().line(f"Saved {target}")


def _format_of(file: Path) -> str:
    """Name the format that claims a file's suffix. Built-ins come first."""
    registry, known = installed_plugins(), {}
    for find in (registry.built_ins, registry.entries):
        known = {entry.full_name: entry.load().suffixes for entry in find("report_formats") if entry.loads}
        if len(names := [name for name in known if file.suffix.lower() in known[name]]) == 1:
            return names[0]
        if names:
            raise InputError(f"{file} could be written by {' or '.join(names)}. Pick one with --format.")
    endings = ", ".join(suffix for suffixes in known.values() for suffix in suffixes)
    raise InputError(f"{file} must end in one of {endings}, unless --format is given.")


def print_changes(arguments: Namespace) -> list[Result]:
    """Compare two result files or two folders of them, print the changes, and return those as results."""
    old, new = Path(arguments.old), Path(arguments.new)
    before, after = result_files(old), result_files(new)
    if old.is_dir() != new.is_dir():
        raise InputError("Give two result files, or two folders of them.")
    pairs = [(path, after.get(name)) for name, path in before.items()] if old.is_dir() else [(old, new)]
    loaded = [(Result.load(first), Result.load(second) if second else None) for first, second in pairs]
    results = _compared(loaded, arguments)
    for result in worst_first(results):
        dataclasses.replace(result, verdicts=[each for each in result.verdicts if not each.passed]).report()
        Terminal().line()
    for name in sorted(after.keys() - before.keys()) if old.is_dir() else ():
        Terminal().note(f"{name} is new, so there is nothing to compare it with.")
    if arguments.out:
        (folder := ResultsFolder(arguments.out)).write_reports(results)
        Terminal().line(f"Saved {folder.page}", "dim")
    return results


def _compared(pairs: Sequence[tuple[Result, Result | None]], arguments: Namespace) -> list[Result]:
    """Compare each pair on those of the named scores that it has. A missing new result is a failure."""
    nowhere = set(arguments.score) - {
        score.name for pair in pairs for each in pair if each is not None for score in each.scores
    }
    results = []
    for old, new in pairs:
        names = {score.name for score in old.scores} | nowhere
        scores = [name for name in arguments.score if name in names]
        if arguments.score and not scores and len(pairs) > 1:
            continue
        if new is None:
            results.append(
                Result([], name=old.name, verdicts=[Verdict("", {}, False, "The new run lacks this check.")])
            )
            continue
        with located(old.name):
            options = {"tolerance": arguments.tolerance, "significant": arguments.significant}
            results.append(diff_results(old, new, scores=scores or arguments.score or None, **options))
    if not results:
        raise InputError(f"The old results have none of the scores {', '.join(arguments.score)}.")
    if all(result.verdicts == [NOTHING_GATED] for result in results):
        return results
    return [dataclasses.replace(each, verdicts=[]) if each.verdicts == [NOTHING_GATED] else each for each in results]
