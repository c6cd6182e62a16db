"""Find absolute paths in a text, and write them so that they show nothing of the machine."""

# os.path answers for any text, where pathlib may raise.
# ruff: noqa: PTH100, PTH110, PTH111, PTH112, PTH113

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

#: A message may come from another machine, whose folders cannot be looked for.
_USUAL_ROOTS = {"home", "Users", "Volumes", "private", "mnt", "media", "data", "scratch", "content", "workspace"}
_USUAL_ROOTS |= {"root", "tmp", "var", "opt", "srv", "usr"}

_PART = r"[^\s/\\'\"`<>|*?:,;()\[\]{}]+"
_WINDOWS = r"(?:[A-Z]:|[a-z]:(?=[\\/]+\w\w)|\\{2,4}\w[\w.-]+\\{1,2}\w[\w$.-]+)"
_PATH = re.compile(
    rf"(?:(?<![\w/\\.~*?^$)\]}}+%-])|(?<=\\n))(?:file://(?:/(?=[A-Za-z]:))?|(?<=:)///(?=/))?(?P<path>"
    rf"{_WINDOWS}(?:\\{{1,2}}|/)(?:{_PART}(?: \(?{_PART}\)?){{0,5}}\\{{1,2}}|{_PART}/)*{_PART}"
    rf"|/{_PART}(?:/+{_PART})*)"
)
_LONGEST = 4096

_config_folder = ContextVar[Path | None]("cfcore_config_folder", default=None)
#: Every path that this process has seen among parameters.
_known: set[str] = set()


@contextmanager
def relative_to(folder: Path) -> Iterator[None]:
    """Write the paths under a config's folder as that config would."""
    token = _config_folder.set(folder)
    try:
        yield
    finally:
        _config_folder.reset(token)


def is_path(text: str) -> bool:
    """Tell "/home/ada/x" and "C:\\x\\y" from "/r/news": it starts in a folder that exists, or ends in a file's name."""
    if re.match(rf"{_WINDOWS}[\\/]", text):
        return True
    if not (match := re.match(rf"/({_PART})(/.)?", text)):
        return False
    if not match[2]:
        return os.path.isfile(text) or text == os.path.expanduser("~")
    names_file = re.fullmatch(r"(/[\w .@+-]+){3,}\.[A-Za-z]\w{1,10}(:\w+)?", text)
    return match[1] in _USUAL_ROOTS or os.path.isdir(f"/{match[1]}") or bool(names_file)


def remember_path(value: str | PurePath) -> None:
    """Remember a parameter that is a path as a whole. It is then found in messages, whatever characters it has."""
    if isinstance(value, PurePath):
        text, found = str(value), value.is_absolute() and len(value.parts) > 2
    else:
        found = is_path(text := value.removeprefix("hf:"))
    if found and len(text) < _LONGEST:
        _known.add(text.rstrip("/\\"))


class Paths:
    """Makes a path relative to the config's folder or the working directory, or else keeps only its last part."""

    def __init__(self) -> None:
        self._home, self._bases = Path(os.path.expanduser("~")), list[Path]()
        with suppress(OSError):  # The working directory may have been deleted.
            for folder in filter(None, (_config_folder.get(), Path())):
                self._bases += [Path(os.path.abspath(folder)), folder.resolve()]
        # From "/", a relative path shows as much as an absolute one.
        self._bases = [base for base in self._bases if base.name and base not in self._home.parents]
        self._own = tuple({*_known, *(str(folder) for folder in (*self._bases, self._home) if folder.name)})

    def out_of_data(self, text: str) -> str:
        """Shorten only the paths that are certainly this user's."""
        return self.out_of_message(text, lambda path: not self._own_part(path, 0))

    def out_of_message(self, text: str, keep: Callable[[str], bool] = lambda _: False) -> str:
        """Shorten every path, unless `keep` says that it is quoted from the user's data."""
        pieces, at = [], 0
        while match := _PATH.search(text, at):
            start = match.start("path")
            own = self._own_part(text, start)
            if own or is_path(match["path"].rstrip(".")):
                path = text[start : _end(text, start, max(start + own, match.end()))]
                pieces.append(
                    text[at : start + len(path)] if keep(path) else text[at : match.start()] + self._short(path)
                )
                at = start + len(path)
            else:
                pieces.append(text[at : (at := match.end())])
        return "".join(pieces) + text[at:]

    def _own_part(self, text: str, start: int) -> int:
        """Return the length of the longest known path at `start`, or 0."""
        if not text.startswith(self._own, start):
            return 0
        ends = (start + len(own) for own in self._own if text.startswith(own, start))
        return max((end - start for end in ends if not re.match(r"[\w-]", text[end : end + 1])), default=0)

    def _short(self, text: str) -> str:
        path = PurePosixPath(os.path.normpath(text)) if text.startswith("/") else PureWindowsPath(text)
        for base in self._bases:
            if path.is_relative_to(base):
                return path.relative_to(base).as_posix()
        is_home = str(path) == str(self._home) or path.parts[1:-1] in (
            ("home",),
            ("Users",),
        )  # Its last part names a person.
        return "~" if is_home else path.name


def _end(text: str, start: int, end: int) -> int:
    """Return where a path ends that reaches at least to `end`. Quotes or the disk show if it has spaces."""
    line = text[start : start + _LONGEST].partition("\n")[0]
    if start and text[start - 1] in "'\"`" and (closing := line.find(text[start - 1], end - start)) >= 0:
        return start + closing
    breaks = [match.start() for match in re.finditer(r"[/\\\s'\":,;.)\]]|$", line[:300])]
    end = max([end, *(start + at for at in breaks if start + at > end and os.path.exists(line[:at]))])
    rest = re.match(rf"(?:[/\\]+{_PART})*", text[end : end + _LONGEST])
    return start + len(text[start : end + (rest.end() if rest else 0)].rstrip("."))
