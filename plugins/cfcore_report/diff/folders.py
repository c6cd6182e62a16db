"""Compare two result files, or two folders of them, as the arguments of ``cfcore diff`` say."""

import dataclasses
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from cfcore import InputError, Result, Verdict
from cfcore.toolkit import located
from cfcore_report.console import Terminal
from cfcore_report.diff.results import NOTHING_GATED, diff_results
from cfcore_report.folder import ResultsFolder
from cfcore_report.result_files import result_files


def print_changes(arguments: Namespace) -> list[Result]:
    old, new = Path(arguments.old), Path(arguments.new)
    before, after = result_files(old), result_files(new)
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
        (folder := ResultsFolder(arguments.out)).write_reports(results)
        Terminal().line(f"Saved {folder.page}", "dim")
    return results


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
