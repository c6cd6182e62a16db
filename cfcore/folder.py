"""Keep a folder of results from passing an earlier run off as the last one.

The command retires a folder before it loads anything slow, so this module imports nothing slow at its top.
"""

import contextlib
import sqlite3
from collections.abc import Collection, Iterator
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from cfcore.errors import FolderInUse, InputError, summarise
from cfcore.files import write_atomically

if TYPE_CHECKING:
    from cfcore.result import Result

JUNIT, PAGE = "junit.xml", "report.html"
#: In a folder from when a run starts until it has finished.
UNFINISHED = "UNFINISHED.txt"
#: A run holds its folder by the lock on this file.
CHECKPOINTS = "checkpoints.sqlite"
IN_USE = "Another run is using {}. Wait for it, or use another folder."

_NOT_FINISHED = "The run did not finish: it is still going, or it was killed or wrongly started."
_WAITING_PAGE = f'<!doctype html>\n<html lang="en">\n<title>cfcore report</title>\n<h1>{_NOT_FINISHED}</h1>\n</html>\n'
_WAITING_JUNIT = f"""<?xml version="1.0" encoding="utf-8"?>
<testsuites name="cfcore" tests="1" failures="0" errors="1">
  <testsuite name="cfcore" tests="1" failures="0" errors="1" skipped="0">
    <testcase classname="cfcore" name="run"><error message="{_NOT_FINISHED}">{_NOT_FINISHED}</error></testcase>
  </testsuite>
</testsuites>
"""

_replaced = ContextVar[Path | None]("cfcore_replaced_folder", default=None)


@contextlib.contextmanager
def replacing(
    out: str | PathLike[str] | None, results: Collection["Result"], *, reports: bool = False, is_whole: bool = True
) -> Iterator[None]:
    """Retire what an earlier run left in `out`, and afterwards report the `results` that were collected meanwhile.

    Without `reports`, only a folder that has them gets new ones. Unless the run `is_whole`, it leaves no reports,
    which would pass without the other checks, and it doesn't finish an unfinished folder.
    """
    if out is None or (folder := Path(out)) == _replaced.get():
        yield
        return
    new_folders = [each for each in (folder, *folder.parents) if not each.exists()]
    reports = reports or (folder / JUNIT).exists()
    finishes = is_whole or not (folder / UNFINISHED).exists()
    retire(folder, reports=reports)
    token = _replaced.set(folder)
    try:
        yield
    except FolderInUse:
        raise
    except BaseException as error:
        with contextlib.suppress(InputError, OSError):
            if new_folders and isinstance(error, InputError) and _holds_no_work(folder):
                _delete(folder, JUNIT, PAGE, UNFINISHED)
                for each in new_folders:
                    each.rmdir()
            elif reports:
                _report(folder, results, summarise(error))
        raise
    finally:
        _replaced.reset(token)
    if reports and is_whole:
        _report(folder, results)
    elif reports:
        _delete(folder, JUNIT, PAGE)
    if finishes:
        _delete(folder, UNFINISHED)


def retire(folder: Path, *, reports: bool = True) -> None:
    """Mark a folder as unfinished, unless another run holds it."""
    _require_free(folder)
    with contextlib.suppress(InputError):  # The run itself says if the folder cannot be written in.
        try:
            if reports:
                retire_reports(folder)
        finally:
            write_atomically(
                folder / UNFINISHED, "The last run did not finish. Results older than this file are not its own.\n"
            )


def retire_reports(folder: Path) -> None:
    """Put reports that fail in the place of any earlier ones, since a process that is killed writes nothing more."""
    _delete(folder, JUNIT, PAGE)  # First, in case there is no room to write.
    write_atomically(folder / JUNIT, _WAITING_JUNIT)
    write_atomically(folder / PAGE, _WAITING_PAGE)


def _require_free(folder: Path) -> None:
    try:
        if (folder / CHECKPOINTS).is_file():
            with contextlib.closing(sqlite3.connect(folder / CHECKPOINTS, timeout=0.5)) as database:
                database.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA user_version")
    except sqlite3.Error as error:  # Any other fault is for the run itself to report.
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise FolderInUse(IN_USE.format(folder)) from None


def _report(folder: Path, results: Collection["Result"], cause: str | None = None) -> None:
    """`cause` is what stopped the run. JUnit comes last, so that it passes only once all is written."""
    from cfcore.report.junit import write_junit
    from cfcore.report.page import write_page
    from cfcore.result import Result, Verdict

    stop = [] if cause is None else [Result([], name="The run stopped", verdicts=[Verdict("", {}, False, cause)])]
    write_page([*stop, *results], folder / PAGE)
    write_junit(results, folder / JUNIT, cause)


def _holds_no_work(folder: Path) -> bool:
    return all(path.name in (JUNIT, PAGE, UNFINISHED) for path in folder.glob("*"))


def _delete(folder: Path, *names: str) -> None:
    for name in names:
        with contextlib.suppress(OSError):
            (folder / name).unlink()
