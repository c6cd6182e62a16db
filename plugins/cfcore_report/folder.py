"""Keep the files of an earlier run from being taken for those of the last one.

A command marks its folder before it loads anything slow, so this module imports nothing slow at its top.
"""

import contextlib
from collections.abc import Collection, Iterator
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from cfcore import InputError
from cfcore.toolkit import FolderInUse, backend, describe_error, relative_to, write_atomically

if TYPE_CHECKING:
    from cfcore import Result

_JUNIT, _PAGE = "junit.xml", "report.html"
#: This file is in the folder from the start of a run until the run has finished.
_UNFINISHED = "UNFINISHED.txt"

_NOT_FINISHED = "The run did not finish: it is still going, or it was killed or wrongly started."
_WAITING_PAGE = f"""<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>The run did not finish: cfcore report</title>
<h1 style="margin: 2rem; font: bold 1.5rem system-ui, sans-serif">{_NOT_FINISHED}</h1>
</html>
"""
_WAITING_JUNIT = f"""<?xml version="1.0" encoding="utf-8"?>
<testsuites name="cfcore" tests="1" failures="0" errors="1">
  <testsuite name="cfcore" tests="1" failures="0" errors="1" skipped="0">
    <testcase classname="cfcore" name="run"><error message="{_NOT_FINISHED}">{_NOT_FINISHED}</error></testcase>
  </testsuite>
</testsuites>
"""

_replaced = ContextVar[Path | None]("cfcore_replaced_folder", default=None)


class ResultsFolder:
    """The folder at `path` in which a run writes its results, its reports and its checkpoints."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        #: The HTML report.
        self.page = self.path / _PAGE

    @contextlib.contextmanager
    def replacing(
        self,
        results: Collection["Result"],
        *,
        reports: bool = False,
        is_whole: bool = True,
        base: Path | None = None,
    ) -> Iterator[None]:
        """Invalidate an earlier run's files on entry. On exit, write reports of the `results` collected meanwhile.

        reports: whether to write reports even if the folder has none yet.
        is_whole: False if only some checks run. Such a run leaves no reports, since they would pass without the other
            checks, and an unfinished folder stays unfinished.
        base: the folder of the config. Paths in the reports are relative to it.
        """
        if self.path == _replaced.get():
            yield
            return
        new_folders = [each for each in (self.path, *self.path.parents) if not each.exists()]
        reports = reports or (self.path / _JUNIT).exists()
        finishes = is_whole or not (self.path / _UNFINISHED).exists()
        self.invalidate(reports=reports)
        token = _replaced.set(self.path)
        try:
            yield
        except FolderInUse:
            raise
        except BaseException as error:
            with contextlib.suppress(InputError, OSError):
                holds_work = any(file.name not in (_JUNIT, _PAGE, _UNFINISHED) for file in self.path.glob("*"))
                if new_folders and isinstance(error, InputError) and not holds_work:
                    self._delete(_JUNIT, _PAGE, _UNFINISHED)
                    for each in new_folders:
                        each.rmdir()
                elif reports:
                    with relative_to(base):
                        self.write_reports(results, describe_error(error))
            raise
        finally:
            _replaced.reset(token)
        if reports and is_whole:
            with relative_to(base):
                self.write_reports(results)
        elif reports:
            self._delete(_JUNIT, _PAGE)
        if finishes:
            self._delete(_UNFINISHED)

    def invalidate(self, *, reports: bool = True) -> None:
        """Mark the folder as unfinished, unless another run holds it."""
        backend("require_unlocked")(self.path)
        with contextlib.suppress(InputError):  # The run itself says if the folder cannot be written in.
            try:
                if reports:
                    self.invalidate_reports()
            finally:
                warning = "The last run did not finish. Results older than this file are not its own.\n"
                write_atomically(self.path / _UNFINISHED, warning)

    def invalidate_reports(self) -> None:
        """Put reports that fail in place of any earlier ones, since a process that is killed writes nothing more."""
        self._delete(_JUNIT, _PAGE)  # First, in case there is no room to write.
        write_atomically(self.path / _JUNIT, _WAITING_JUNIT)
        write_atomically(self.page, _WAITING_PAGE)

    def require_current(self, file: Path | None = None) -> None:
        """Refuse the folder, or one `file` of it, if that may be left from before a run that did not finish."""
        marker = self.path / _UNFINISHED
        if marker.exists() and (file is None or file.stat().st_mtime_ns <= marker.stat().st_mtime_ns):
            raise InputError(
                f"{file or self.path} may be of an earlier run, as the last did not finish. "
                f"To use it anyway, delete {marker}."
            )

    def write_reports(self, results: Collection["Result"], error: str | None = None) -> None:
        """Write the page and then the JUnit file, which must not pass before that. `error` is what stopped the run."""
        from cfcore_report.junit import JUnit
        from cfcore_report.page import Html

        Html(error).export(list(results), self.page)
        JUnit(error).export(list(results), self.path / _JUNIT)

    def _delete(self, *names: str) -> None:
        for name in names:
            with contextlib.suppress(OSError):
                (self.path / name).unlink()
