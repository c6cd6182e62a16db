"""Shorten the absolute paths in a text, so that it shows nothing of the machine."""

# os.path answers for any text, where pathlib may raise.
# ruff: noqa: PTH100, PTH111, PTH112, PTH120

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

_PART = r"[^\s/\\'\"`<>|*?:,;()\[\]{}]+"
_DRIVE = r"(?:[A-Z]:[\\/]|[a-z]:[\\/](?=\\?\w\w))"
_START = r"(?:(?<![\w/\\.~*?^$)\]}+%-])|(?<=\\n))(?:file://|(?<=:)///(?=/))?"
#: A path in quotes may have spaces, and so may the folders of a drive. "/usr/lib/\w+" is a regular expression.
_QUOTED = rf"(?<=['\"])(?:/\w|{_DRIVE})[^'\"\n*\[]*(?=['\"])"
_BARE = rf"{_DRIVE}\\?(?:{_PART}(?: {_PART}){{0,3}}\\+|{_PART}/)*{_PART}|(?:/{_PART})++(?!/[\\\[(])"

_config_folder = ContextVar[Path | None]("cfcore_config_folder", default=None)
#: Every path that this process has seen among parameters. These are found whatever characters they have.
_known: set[str] = set()


@contextmanager
def relative_to(folder: Path | None) -> Iterator[None]:
    """Write the paths under a config's folder as that config would."""
    token = _config_folder.set(folder or _config_folder.get())
    try:
        yield
    finally:
        _config_folder.reset(token)


def remember_path(value: str | PurePath) -> None:
    text = str(value).removeprefix("hf:").rstrip("/\\")
    if re.match(rf"(?:{_DRIVE}|/{_PART}[^/]*/).{{1,4096}}$", text) and (
        isinstance(value, PurePath) or Paths().is_path(text)
    ):
        _known.add(text)


def _any_of(paths: set[str]) -> str:
    return rf"(?:{'|'.join(map(re.escape, sorted(paths, key=len, reverse=True))) or '(?!)'})(?![\w-])"


class Paths:
    """Makes a path relative to the config's folder or the working directory, or else keeps only its last part."""

    def __init__(self) -> None:
        self._home, bases, temporary = Path(os.path.expanduser("~")), list[Path](), list[Path]()
        with suppress(OSError):  # The working directory may have been deleted.
            temporary.append(Path(tempfile.gettempdir()))
            for folder in filter(None, (_config_folder.get(), Path())):
                bases += [Path(os.path.abspath(folder)), folder.resolve()]
        # From "/", a relative path shows as much as an absolute one.
        self._bases = [base for base in bases if base.name and base not in self._home.parents]
        self._own = {*_known, *(str(folder) for folder in (*self._bases, self._home, *temporary) if folder.name)}

    def is_path(self, text: str) -> bool:
        """Tell a path from a route such as "/api/predict", or a regular expression."""
        if re.match(rf"{_DRIVE}|{_any_of(self._own)}", text):
            return True
        return text.count("/") > 1 and "\\" not in text and os.path.isdir(os.path.dirname(text))

    def shortened(self, text: str, is_data: Callable[[str], bool] = lambda _: False) -> str:
        def shorten(match: re.Match[str]) -> str:
            path = match[1].rstrip(".")  # A full stop ends the sentence.
            return self._short(path) + match[1][len(path) :] if self.is_path(path) and not is_data(path) else match[0]

        if "/" not in text and "\\" not in text:
            return text
        # Only the disk shows that a folder's name goes on after a space.
        lines = re.findall(rf"{_START}(?=(/\w.{{0,300}}))", text)
        folders = (line[:at] for line in lines for at, letter in enumerate(line) if letter == "/" and " " in line[:at])
        own = _any_of({*self._own, *filter(os.path.isdir, folders)})
        return re.sub(rf"{_START}({_QUOTED}|{own}(?:[/\\]+{_PART})*|{_BARE})", shorten, text)

    def is_lost(self, text: str) -> bool:
        """Say whether a text holds a path that, once shortened, no longer leads from the config to its file."""
        return self.shortened(text) not in (text, *(text.replace(f"{base}{os.sep}", "") for base in self._bases[:2]))

    def _short(self, text: str) -> str:
        path = PurePosixPath(os.path.normpath(text)) if text.startswith("/") else PureWindowsPath(text)
        for base in self._bases:
            if path.is_relative_to(base):
                return path.relative_to(base).as_posix()
        return "~" if str(path) == str(self._home) else path.name  # A home's last part names a person.
