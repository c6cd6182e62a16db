"""Read ``.npy`` and ``.npz`` files, never unpickling."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from cfcore.context import Context
from cfcore.errors import InputError, located, suggest, summarise

#: The most that one array of a compressed archive may expand to.
MAX_EXPANDED_BYTES = 2**33

_REFERENCE = re.compile(r"(?P<file>.+\.np[yz])(?::(?P<array>.*))?", re.IGNORECASE)


def names_array(value: object) -> bool:
    return isinstance(value, str) and _REFERENCE.fullmatch(value) is not None


def read_array(reference: str, context: Context, usual_names: Sequence[str | None]) -> NDArray[Any]:
    """Read ``a.npy`` or ``a.npz:NAME``. A bare ``a.npz`` gives the first of `usual_names`, or its only array."""
    match = _REFERENCE.fullmatch(reference)
    if not match:
        raise InputError(f"{reference!r} is not a .npy or .npz file, which are the formats that configs read.")
    path = context.path(match["file"])
    with located(path):
        try:
            return _read(path, match["array"], usual_names)
        except InputError:
            raise
        except Exception as error:  # numpy, zipfile and zlib each have errors of their own for a damaged file.
            raise InputError(f"cannot be read as a numpy file: {summarise(error)}") from error


def _read(path: Path, name: str | None, usual_names: Sequence[str | None]) -> NDArray[Any]:
    with path.open("rb") as file:
        if file.peek(6).startswith(np.lib.format.MAGIC_PREFIX):
            if name is not None:
                raise InputError(f"this file holds a single array without a name. Remove ':{name}'.")
            return _read_npy(file)
        if not zipfile.is_zipfile(file):
            raise InputError("this is not a numpy file, or it is cut short.")
        with zipfile.ZipFile(file) as archive:
            members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
            member = members[_choose(name, list(members), usual_names, path)]
            if member.compress_type != zipfile.ZIP_STORED and member.file_size > MAX_EXPANDED_BYTES:
                raise InputError(f"the array expands past the limit of {MAX_EXPANDED_BYTES:,} bytes. Use .npy.")
            with archive.open(member) as stream:
                return _read_npy(stream)


def _choose(name: str | None, names: list[str], usual_names: Sequence[str | None], path: Path) -> str:
    if name is not None:
        if name not in names:
            raise InputError(f"there is no array named {name!r}. {suggest(name, names)}")
        return name
    own, general = usual_names
    # An archive of X and y is a data set. Beside other arrays, X may well not be the one that is meant.
    if own in names or (general in names and set(names) <= {"X", "y"}) or len(names) == 1:
        return next(name for name in (own, general, *names) if name in names)
    raise InputError(f"say which array is meant, as in '{path.name}:NAME'. {suggest(own, names)}")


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
