"""Find saved results."""

from pathlib import Path

from cfcore import InputError
from cfcore_report.folder import ResultsFolder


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
