"""``cfcore report`` and ``cfcore diff``."""

import dataclasses
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from cfcore.cli.running import exit_status
from cfcore.diffing import NOTHING_GATED, diff_results
from cfcore.errors import InputError, located
from cfcore.files import write_atomically
from cfcore.report.exports import EXPORTS
from cfcore.report.folder import UNFINISHED
from cfcore.report.formatting import printable_lines
from cfcore.report.junit import write_junit
from cfcore.report.page import render, write_page
from cfcore.report.terminal import Terminal
from cfcore.result import Result, Verdict

_FORMATS = {".html": "html", ".htm": "html", ".csv": "csv", ".md": "markdown", ".tex": "latex"}


def report(arguments: Namespace) -> int:
    paths = [file for given in arguments.results for file in _files(Path(given)).values()]
    results = list(map(Result.load, paths))
    out = Path(arguments.out) if arguments.out else None
    form = arguments.format or (_FORMATS.get(out.suffix.lower()) if out and out.suffix and not out.is_dir() else "html")
    if form is None:
        raise InputError(f"{out} must end in one of {', '.join(_FORMATS)}, unless --format is given.")
    if form == "csv" and len(results) > 1:
        raise InputError(f"A CSV file holds the cases of one result, but there are {len(results)}. Name one.")
    text = render(results) if form == "html" else "\n".join(map(EXPORTS[form], results))
    if form == "html" and (out is None or out.is_dir() or not out.suffix):
        out = (out or paths[0].parent) / "report.html"
    if out is None:
        sys.stdout.flush()
        sys.stdout.buffer.write((printable_lines(text) if sys.stdout.isatty() else text).encode())
    elif out.exists() and any(map(out.samefile, paths)):
        raise InputError(f"{out} is a result, and would be replaced.")
    else:
        write_atomically(out, text)
        Terminal().line(f"Saved {out}")
    return 0


def diff(arguments: Namespace) -> int:
    old, new = Path(arguments.old), Path(arguments.new)
    before, after = _files(old), _files(new)
    if old.is_dir() != new.is_dir():
        raise InputError("Give two result files, or two folders of them.")
    pairs = [(path, after.get(name)) for name, path in before.items()] if old.is_dir() else [(old, new)]
    loaded = [(Result.load(first), Result.load(second) if second else None) for first, second in pairs]
    results = _compared(loaded, arguments)
    for result in results:
        dataclasses.replace(result, verdicts=[each for each in result.verdicts if not each.passed]).report()
        Terminal().line()
    for name in sorted(after.keys() - before.keys()) if old.is_dir() else ():
        Terminal().note(f"{name} is new, so there is nothing to compare it with.")
    if arguments.out:
        write_junit(results, Path(arguments.out, "junit.xml"))
        Terminal().line(f"Saved {write_page(results, Path(arguments.out, 'report.html'))}", "dim")
    return exit_status(results)


def _compared(pairs: Sequence[tuple[Result, Result | None]], arguments: Namespace) -> list[Result]:
    """Among several results, each is compared on those of the named scores that it has."""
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


def _files(path: Path) -> dict[str, Path]:
    """Return a file, or the JSON files of a folder, by name. macOS leaves a ``._`` file beside each that it copies."""
    files = sorted(file for file in path.glob("*.json") if not file.name.startswith("._")) if path.is_dir() else [path]
    marker = (path if path.is_dir() else path.parent) / UNFINISHED
    if marker.exists() and path.exists() and (path.is_dir() or path.stat().st_mtime_ns <= marker.stat().st_mtime_ns):
        raise InputError(
            f"{path} may be of an earlier run, as the last did not finish. To use it anyway, delete {marker}."
        )
    if not files:
        raise InputError(f"{path} holds no results.")
    return {file.name: file for file in files}
