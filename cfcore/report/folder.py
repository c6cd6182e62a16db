"""Keep a folder of results from passing an earlier run off as the last one."""

import contextlib
from collections.abc import Collection, Iterator
from contextvars import ContextVar
from os import PathLike
from pathlib import Path

from cfcore.errors import InputError, summarise
from cfcore.files import write_atomically
from cfcore.report.junit import write_junit
from cfcore.report.page import write_page
from cfcore.result import Result, Verdict
from cfcore.work.checkpoints import FolderInUse, require_free

JUNIT, PAGE = "junit.xml", "report.html"
#: In a folder from when a run starts until it has finished.
UNFINISHED = "UNFINISHED.txt"
#: Lists the results in a folder that the last run did not make.
EARLIER = "EARLIER.txt"

_NOT_FINISHED = "The run did not finish: it is still going, or it was killed."
_WAITING_PAGE = f'<!doctype html>\n<html lang="en">\n<title>cfcore report</title>\n<h1>{_NOT_FINISHED}</h1>\n</html>\n'

_replaced = ContextVar[Path | None]("cfcore_replaced_folder", default=None)


@contextlib.contextmanager
def replacing(
    out: str | PathLike[str] | None, results: Collection[Result], *, reports: bool = False, is_whole: bool = True
) -> Iterator[None]:
    """Retire what an earlier run left in `out`, and afterwards report the `results` that were collected meanwhile.

    Without `reports`, only a folder that has them gets new ones. Unless the run `is_whole`, the other checks'
    results stay in force, and it leaves no reports, which would pass without them.
    """
    if out is None or (folder := Path(out)) == _replaced.get():
        yield
        return
    new_folders = [each for each in (folder, *folder.parents) if not each.exists()]
    if folder.is_dir():
        require_free(folder)
    reports = reports or (folder / JUNIT).exists()
    others_hold = not is_whole and not (folder / UNFINISHED).exists()
    with contextlib.suppress(InputError):  # The run itself says if the folder cannot be written in.
        try:
            if reports:
                retire_reports(folder)
        finally:
            write_atomically(
                folder / UNFINISHED, "The last run did not finish. Results older than this file are not its own.\n"
            )
    token = _replaced.set(folder)
    try:
        yield
    except FolderInUse:
        raise
    except BaseException as error:
        if new_folders and isinstance(error, InputError) and _holds_no_work(folder):
            _remove(new_folders)
        elif reports:
            _report_stop(folder, results, summarise(error))
        raise
    finally:
        _replaced.reset(token)
    _list_earlier(folder, results, others_hold)
    if reports and is_whole:
        write_page(list(results), folder / PAGE)
        write_junit(results, folder / JUNIT)
    elif reports:
        _delete(folder, JUNIT, PAGE)
    (folder / UNFINISHED).unlink(missing_ok=True)


def retire_reports(folder: Path) -> None:
    """Put reports that fail in the place of any earlier ones, since a process that is killed writes nothing more."""
    _delete(folder, JUNIT, PAGE)  # First, in case there is no room to write.
    write_junit([], folder / JUNIT, _NOT_FINISHED)
    write_atomically(folder / PAGE, _WAITING_PAGE)


def earlier_results(folder: Path) -> list[str]:
    """Name the files of checks that the folder's last run did not have."""
    path = folder / EARLIER
    return path.read_text("utf-8", "replace").split("\n")[1:-1] if path.is_file() else []


def _list_earlier(folder: Path, results: Collection[Result], others_hold: bool) -> None:
    own = [path for result in results if (path := folder / f"{result.name}.json").exists()]
    others = [
        path.name for path in sorted(folder.glob("[!.]*.json")) if path.is_file() and not any(map(path.samefile, own))
    ]
    if others_hold:
        others = [name for name in others if name in earlier_results(folder)]
    if others:
        lines = ["The last run did not make these, so 'cfcore report' and 'cfcore diff' leave them out:", *others]
        write_atomically(folder / EARLIER, "".join(f"{line}\n" for line in lines).encode(errors="replace"))
    else:
        (folder / EARLIER).unlink(missing_ok=True)


def _report_stop(folder: Path, results: Collection[Result], cause: str) -> None:
    with contextlib.suppress(InputError):
        write_junit(results, folder / JUNIT, cause)
        write_page(
            [Result([], name="The run stopped", verdicts=[Verdict("", {}, False, cause)]), *results], folder / PAGE
        )


def _holds_no_work(folder: Path) -> bool:
    return all(path.name in (JUNIT, PAGE, UNFINISHED) for path in folder.glob("*"))


def _delete(folder: Path, *names: str) -> None:
    for name in names:
        with contextlib.suppress(OSError):
            (folder / name).unlink()


def _remove(new_folders: list[Path]) -> None:
    """A refused config leaves no folder behind."""
    _delete(new_folders[0], JUNIT, PAGE, UNFINISHED)
    with contextlib.suppress(OSError):
        for folder in new_folders:
            folder.rmdir()
