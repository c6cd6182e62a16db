"""Find the files of a concept pack: a folder of concept files, installed or not. No code of the pack runs."""

import json
import tomllib
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

from cfcore import InputError, PluginError
from cfcore.toolkit import read_text

_MAX_TOML_BYTES = 2**24


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, _MAX_TOML_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"invalid TOML: {error}") from error


def pack_files(folder: Path) -> dict[str, list[Path]]:
    """Return the concept files in and below `folder`, by the name of their concept.

    A file that cannot be read goes by its own name, so that using it gives its error.
    """
    files: dict[str, list[Path]] = {}
    for path in (path for part in _packaged(folder) or [folder] for path in _toml_files(part)):
        document = _document(path)
        if "groups" in document or "checks" not in document:  # Else it is a config.
            name = document.get("name")
            files.setdefault(name if name and isinstance(name, str) else path.stem, []).append(path)
    return files


def installed_files(entry_point: metadata.EntryPoint) -> dict[str, list[Path]]:
    """Return the concept files in the folder that an entry point names as if it were a package."""
    assert entry_point.dist is not None  # Discovered entry points always know their distribution.
    # Python's own search would merge in any folder of that name on its path, such as one beside the config.
    folders = [Path(str(entry_point.dist.locate_file(entry_point.module.replace(".", "/"))))]
    if project := _editable_project(entry_point.dist):
        folders += _source_folders(project, entry_point.module)
    for folder in filter(Path.is_dir, folders):
        return pack_files(folder)
    where = f"is neither in {project} nor in its src" if project else "the package does not install"
    raise PluginError(f"its entry point names the folder {entry_point.module!r}, which {where}.")


def _source_folders(project: Path, module: str) -> list[Path]:
    return [folder for root in (project, project / "src") if (folder := root.joinpath(*module.split("."))).is_dir()]


def _editable_project(distribution: metadata.Distribution) -> Path | None:
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    if not origin.get("dir_info", {}).get("editable"):
        return None
    from urllib.parse import urlparse
    from urllib.request import url2pathname

    return Path(url2pathname(urlparse(origin["url"]).path)).resolve()


def _packaged(project: Path) -> list[Path]:
    """Return the folders that a pack's project would install, which spares its tests and builds."""
    entry_points = _document(project / "pyproject.toml").get("project", {}).get("entry-points", {})
    modules = entry_points.get("cfcore.concepts", {}).values()
    return [folder for module in modules for folder in _source_folders(project, module)]


def _toml_files(folder: Path) -> Iterator[Path]:
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from error
    for path in paths:
        if path.is_dir():
            is_loop = path.is_symlink() and path.resolve() in (folder.resolve(), *folder.resolve().parents)
            if not (is_loop or (path / "pyvenv.cfg").exists()):
                yield from _toml_files(path)
        elif path.suffix.lower() == ".toml" and path.name != "pyproject.toml":
            yield path


def may_be_in(path: Path, lang: str) -> bool:
    """Say whether a file is in a language or, being unreadable, could be."""
    tag = _document(path).get("lang")
    return not isinstance(tag, str) or tag.lower().startswith(lang)


def _document(path: Path) -> dict[str, Any]:
    try:
        return read_toml(path)
    except InputError:
        return {}
