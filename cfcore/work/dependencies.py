"""The files that code depends on: libraries, modules that it has yet to import, and weights that it has yet to load."""

import contextlib
import functools
import hashlib
import importlib.util
import os
import re
import sys
from importlib import metadata
from pathlib import Path
from types import CodeType

import cfcore.work.bytecode as bytecode
from cfcore.provenance import content_hash
from cfcore.registry import installed

#: A model that names such a file may load it when it is called. Any other file could as well be its log.
_WEIGHTS = (
    *(".joblib", ".pkl", ".pickle", ".npy", ".npz", ".onnx", ".safetensors"),
    *(".pt", ".pth", ".ckpt", ".keras", ".h5", ".ftz", ".ubj", ".cbm"),
)
#: How many folders deep they are looked for.
_DEPTH = 3
_SITES = {"site-packages", "dist-packages"}
#: A file that is named by a hash is saved work, as a comparison's counterfactuals are.
_SAVED = re.compile(r"-[0-9a-f]{16}\.npz$")
#: The text that each of the user's modules had, the last time that this process could still have imported it.
_importable: dict[Path, str] = {}


class Dependencies:
    """Reads each file once, so it serves one fingerprint. It imports nothing."""

    def __init__(self) -> None:
        self._release = functools.cache(_release)
        self._digest = functools.cache(_digest)
        self._stored = functools.cache(_stored)
        #: Those of the user's code so far.
        self._folders: dict[Path, None] = {}
        self._imported: set[str] = set()

    def release(self, module: str | None) -> object | None:
        """Return what identifies the code of a module's package, or None if it is the user's own."""
        return self._release(str(module).partition(".")[0])

    def of(self, code: CodeType, module: str) -> list[object]:
        """Identify what some of the user's own code imports, and the weights that it names."""
        file = Path(code.co_filename).absolute()
        self._folders[file.parent if file.is_file() else Path.cwd()] = None  # A notebook's cell has no file.
        files = sorted({digest for constant in bytecode.constants(code) for digest in self.weights(constant)})
        return [files, *map(self._package, sorted(bytecode.imported(code, module)))]

    def weights(self, value: object) -> list[str]:
        """Hash the files of weights that a string or a path may name. It may be only the end of their path."""
        if not (isinstance(value, str | Path) and (name := str(value)).endswith(_WEIGHTS)):
            return []
        path = Path(os.path.expanduser(name))  # noqa: PTH111 (it leaves an unknown user alone)
        found = list(filter(os.path.isfile, (folder / path for folder in (Path(), *self._folders))))
        if not (found and path.is_absolute()):
            found += self._ending(name, *self._folders)
        if not found and name not in _WEIGHTS:  # A bare suffix would match other projects' files.
            found = self._ending(name, *(folder.parent for folder in self._folders))
        return sorted(set(map(self._digest, found)))

    def _ending(self, name: str, *folders: Path) -> list[Path]:
        return [file for folder in folders for file in self._stored(folder) if file.as_posix().endswith(name)]

    def _package(self, top: str) -> object:
        """Identify a package by its files alone, since one run may have imported it and the next not yet."""
        if top in self._imported:
            return top
        self._imported.add(top)
        if (release := self.release(top)) is not None:
            return release
        parts: list[object] = []
        for source in _sources(_places(top)) or self._unlisted(top):
            parts.append(digest := self._digest(source))
            if top not in sys.modules:
                _importable[source] = digest
            elif _importable.setdefault(source, digest) != digest:
                raise ImportError(f"{source} has changed, and Python may still run its old code.")
            with contextlib.suppress(SyntaxError):
                parts.append(self.of(compile(source.read_bytes(), source, "exec"), top))
        return parts

    def _unlisted(self, top: str) -> list[Path]:
        """Find a module that cannot be imported until the code has added to ``sys.path``."""
        sources = ((folder, file) for folder in self._folders for file in self._stored(folder) if file.suffix == ".py")
        return sorted({file for folder, file in sources if top in file.relative_to(folder).with_suffix("").parts})


def _places(top: str) -> list[Path]:
    """Return the file of a top-level module, or the folders of a package."""
    if module := sys.modules.get(top):
        file, folders = getattr(module, "__file__", None), getattr(module, "__path__", None)
    elif top and (spec := importlib.util.find_spec(top)):
        file, folders = spec.origin, spec.submodule_search_locations
    else:
        return []
    return [Path(place) for place in folders or [file] if place]


def _sources(places: list[Path]) -> list[Path]:
    return sorted(filter(Path.is_file, (file for place in places for file in (place, *place.rglob("*.py")))))


def _release(top: str) -> object | None:
    if top in sys.stdlib_module_names:
        return ""
    places = [] if top == "__main__" else _places(top)
    if places and top in installed().packages():
        return content_hash(list(map(_digest, _sources(places))))
    if places and all(_SITES & set(place.parts) for place in places):
        return content_hash([_recorded(place) or list(map(_digest, _sources([place]))) for place in places])
    return None


@functools.cache
def _recorded(place: Path) -> list[str]:
    """Return the hashes that an installer recorded for a library's files. Many libraries don't tell their version."""
    records = (each.read_text("RECORD") or "" for each in metadata.distributions(path=[str(place.parent)]))
    starts = f"{place.name}/", f"{place.name},"
    lines = (line for record in records if place.name in record for line in record.splitlines())
    return sorted(line for line in lines if line.startswith(starts) and "__pycache__" not in line)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _stored(top: Path) -> list[Path]:
    """List the weights and modules in and below a folder."""
    found = []
    for place, folders, names in os.walk(top, followlinks=True):
        found += [Path(place, name) for name in names if name.endswith((".py", *_WEIGHTS)) and not _SAVED.search(name)]
        deep = len(Path(place).relative_to(top).parts) >= _DEPTH
        folders[:] = [] if deep else list(set(folders) - {".git", *_SITES})
    return list(filter(os.path.isfile, found))
