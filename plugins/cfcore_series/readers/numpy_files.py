"""Read ``.npy`` and ``.npz`` files, never unpickling."""

import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from cfcore import Context, Expected, InputError, Reader, component
from cfcore.toolkit import describe_error, located, open_bytes, suggest
from cfcore_series.inputs.arrays import canonical, is_time_first
from cfcore_series.readers.series_file import SeriesFile
from cfcore_series.series import Form, Layout

#: The most that one array of a compressed archive may expand to.
MAX_EXPANDED_BYTES = 2**33

_REFERENCE = re.compile(r"(?P<file>.+\.np[yz])(?::(?P<array>.*))?", re.IGNORECASE | re.DOTALL)


def names_array(value: object) -> bool:
    return isinstance(value, str) and _REFERENCE.fullmatch(value) is not None


def array_names(path: Path) -> list[str]:
    """List the arrays of an ``.npz`` file. A damaged one has none: reading it says what is wrong."""
    try:
        with zipfile.ZipFile(path) as archive:
            return [name.removesuffix(".npy") for name in archive.namelist()]
    except (OSError, zipfile.BadZipFile):
        return []


@component
class Numpy(Reader):
    """Reads an array of series from a ``.npy`` or ``.npz`` file. ``"a.npz:NAME"`` picks an array.

    layout: "time_first" if the array's axes are ``(M, T, C)``.
    """

    layout: Layout | None = None

    gives = "series"

    def read(self, path: Path, expected: Expected) -> SeriesFile:
        array, y = _read_data_set(str(path))
        if array.dtype.kind not in "biuf" or array.ndim not in (1, 2, 3) or not array.size:
            raise InputError(
                f"series are real numbers of shape (T,), (M, T) or (M, C, T), not {array.dtype} of shape {array.shape}."
            )
        array = np.atleast_2d(array)
        form = Form(array.ndim == 3, is_time_first([array[0]], self.layout), listed=False)
        if y is not None and y.shape[:1] != array.shape[:1]:
            raise InputError(f"there are {len(array)} series, but their labels have the shape {y.shape}.")
        return SeriesFile(np.ascontiguousarray(canonical(array, form), dtype=np.float64), y)


def _read_data_set(reference: str) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """Return the array that a path stands for, and its labels if any: ``y`` goes with ``X``, ``y_cf`` with ``X_cf``."""
    match = _REFERENCE.fullmatch(reference)
    path = Path(match["file"] if match else reference)
    name, X = _read(path, match["array"] if match else None, "X", {"y": None})
    if name is None or not name.startswith("X"):
        return X, None
    with zipfile.ZipFile(path) as archive:
        labelled = f"y{name[1:]}.npy" in archive.namelist()
    return X, _read(path, f"y{name[1:]}", "y", {})[1] if labelled else None


def read_arrays(references: Mapping[str, str], context: Context, usual: Mapping[str, str | None]) -> dict[str, Any]:
    """Read the ``a.npy``, ``a.npz:NAME`` or ``a.npz`` that each key of a config names.

    `usual` lists the check's keys, each with the array of an ``X``, ``y`` data set that can stand for it.
    """
    arrays = {}
    taken: dict[tuple[Path, str | None], tuple[str, bool]] = {}
    for key, reference in references.items():
        with located(key):
            match = _REFERENCE.fullmatch(reference)
            assert match
            path = context.path(match["file"])
            with located(path):
                name, arrays[key] = _read(path, match["array"], key, usual)
                guessed = name not in (match["array"], key)
                other, other_guessed = taken.setdefault((path.resolve(), name), (key, guessed))
                if other != key and (guessed or other_guessed):
                    raise InputError(
                        f"{other} and {key} would both be its array {name!r}. Say which is meant: ':NAME'."
                    )
    return arrays


def _read(path: Path, name: str | None, key: str, usual: Mapping[str, str | None]) -> tuple[str | None, NDArray[Any]]:
    try:
        with open_bytes(path) as file:
            if file.peek(6).startswith(np.lib.format.MAGIC_PREFIX):
                if name is not None:
                    raise InputError(f"this file holds a single array without a name. Remove ':{name}'.")
                return None, _read_npy(file)
            if not zipfile.is_zipfile(file):
                raise InputError("this is not a numpy file, or it is cut short.")
            with zipfile.ZipFile(file) as archive:
                members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
                name = _implied(key, list(members), usual) if name is None else name
                if (member := members.get(name)) is None:
                    raise InputError(f"there is no array named {name!r}. {suggest(name, members)}")
                if member.compress_type != zipfile.ZIP_STORED and member.file_size > MAX_EXPANDED_BYTES:
                    raise InputError(f"the array expands past the limit of {MAX_EXPANDED_BYTES:,} bytes. Use .npy.")
                with archive.open(member) as stream:
                    return name, _read_npy(stream)
    except InputError:
        raise
    except Exception as error:  # numpy, zipfile and zlib each have errors of their own for a damaged file.
        raise InputError(f"cannot be read as a numpy file: {describe_error(error)}") from error


def _implied(key: str, names: list[str], usual: Mapping[str, str | None]) -> str:
    """Return the array that a bare archive stands for."""
    if key in names:
        return key
    # Beside arrays other than y, X may well not be the one that is meant.
    if (general := usual.get(key)) and general in names and set(names) <= {"X", "y"}:
        return general
    if len(names) == 1 and names[0] not in usual:
        return names[0]
    raise InputError(f"say which array is meant, by adding ':NAME'. {suggest(key, names)}")


def _read_npy(stream: IO[bytes]) -> NDArray[Any]:
    try:
        array = np.lib.format.read_array(stream, allow_pickle=False)
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise InputError(
            "the array holds Python objects, and reading those could run code. Save numbers or strings: "
            "pad short series with trailing NaN, and make a failed attempt all NaN."
        ) from None
    if stream.read(1):
        raise InputError("there is more data after the array, as when np.save is called twice on one file.")
    return array
