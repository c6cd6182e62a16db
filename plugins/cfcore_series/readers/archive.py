"""Find a data set of the UCR or UEA archive by its name.

aeon only supplies the file. Its own reader lower-cases labels, and may pick an equal-length or an imputed copy.
"""

import dataclasses
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cfcore import InputError, MissingDependencyError
from cfcore.toolkit import describe_error, located, suggest
from cfcore_series.readers.series_file import Options

_REFERENCE = re.compile(r"(?P<archive>ucr|uea):(?P<name>[^:]*)(?::(?P<split>.*))?", re.IGNORECASE | re.DOTALL)


def names_archive(value: object) -> bool:
    return isinstance(value, str) and _REFERENCE.fullmatch(value) is not None


def locate(
    reference: str, options: Options, folder: Path, find: Callable[[str], Path]
) -> tuple[Path, Options, list[str]]:
    """Return the file that a path or a data set's name stands for, the options that remain, and a note on a name.

    `find` gives the file for a path, which is relative to `folder`.
    """
    match = _REFERENCE.fullmatch(reference)
    if not match and options.split is None:
        return find(reference), options, []
    with located(reference):
        if match:
            archive, name, split = match["archive"].upper(), match["name"], (match["split"] or "").lower()
        elif (folder / reference).is_file() or not reference.isalnum():
            raise InputError("'split' goes with the name of a data set, but this names a file. Remove it.")
        else:
            archive, name, split = "", reference, ""
        if len(splits := {split, options.split} - {"", None}) != 1 or not splits <= {"train", "test"}:
            raise InputError(f'name one split, train or test, as in "{archive.lower() or "ucr"}:{name}:train".')
        path, note = _file(archive, name, str(splits.pop()))
    return path, dataclasses.replace(options, split=None), [note]


def _file(archive: str, name: str, split: str) -> tuple[Path, str]:
    try:
        import aeon.datasets.tsc_datasets
    except ImportError as error:
        raise MissingDependencyError(
            "A UCR or UEA data set by name needs aeon. In a clone of cfcore, run: pip install '.[archive]'"
        ) from error
    lists = aeon.datasets.tsc_datasets
    archives = dict.fromkeys(lists.univariate, "UCR") | dict.fromkeys(lists.multivariate, "UEA")
    if name not in archives:
        raise InputError(f"the UCR and UEA archives have no data set {name!r}. {suggest(name, sorted(archives))}")
    if archive not in ("", archives[name]):
        raise InputError(f'{name} is in the {archives[name]} archive. Write "{archives[name].lower()}:{name}:{split}".')
    file = Path(name, f"{name}_{split.upper()}.ts")
    path, source = Path(aeon.datasets.__file__).parent / "data" / file, f"that aeon {aeon.__version__} ships"
    if not path.is_file():
        home = Path(os.environ.get("AEON_DATA", "~/aeon_data")).expanduser()
        path, source = home / file, "among aeon's downloads"
        if not path.is_file():
            _download(aeon.datasets, name, home)
    return path, (
        f"the {split} split of {name}, of the {archives[name]} archive, was read from the {file.name} {source}. "
        "That is the original, not an equal-length or imputed copy."
    )


def _download(datasets: Any, name: str, home: Path) -> None:
    """aeon writes in place, so it gets a folder of its own: a download that breaks off must leave no short file."""
    try:
        (home / name).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home) as draft:
            datasets.load_classification(name, extract_path=draft, load_equal_length=False, load_no_missing=False)
            for file in Path(draft, name).iterdir():
                file.replace(home / name / file.name)
    except Exception as error:  # aeon lets through those of urllib, zipfile and its own reader.
        raise InputError(f"aeon could not download {name} to {home}: {describe_error(error)}") from error
