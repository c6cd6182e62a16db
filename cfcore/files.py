"""Read text as people save it, and write files that are never half there."""

import codecs
import io
import os
import tempfile
import tomllib
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cfcore.errors import InputError

#: The limits on a data file in any text format: its bytes, and the characters of a line.
MAX_BYTES = 2**31
MAX_LINE = 2**26

_MAX_TOML_BYTES = 2**24
_CHUNK = 2**20
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),  # First: its mark starts with UTF-16's.
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}.") from error


def read_lines(path: Path, max_bytes: int = MAX_BYTES) -> Iterator[str]:
    """Decode a file by its byte-order mark, else as UTF-8, else as Windows-1252. Lines end in ``\\n``."""
    with open_bytes(path) as file:
        if os.fstat(file.fileno()).st_size > max_bytes:
            raise InputError(f"the file is larger than the limit of {max_bytes:,} bytes.")
        with io.TextIOWrapper(file, _encoding(file)) as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE:
                    raise InputError(f"line {number} is longer than the limit of {MAX_LINE:,} characters.")
                yield line


def read_text(path: Path, max_bytes: int) -> str:
    return "".join(read_lines(path, max_bytes))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, _MAX_TOML_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"invalid TOML: {error}") from error


def _encoding(file: io.BufferedReader) -> str:
    """Return the first encoding in which the whole file is text, and rewind it."""
    marked = [encoding for marks, encoding in _MARKS if file.peek(4).startswith(marks)][:1]
    for encoding in marked or ("utf-8", "cp1252"):
        try:
            if not any("\0" in text for text in codecs.iterdecode(iter(lambda: file.read(_CHUNK), b""), encoding)):
                return encoding
        except UnicodeError:
            continue
        finally:
            file.seek(0)
    raise InputError("this is not text in a known encoding. Save it as UTF-8.")


def write_atomically(path: Path, content: str | bytes | Iterable[str]) -> None:
    """Write `content`, whole or piece by piece, beside `path`. Then move it into place."""
    draft = path.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                for piece in [content] if isinstance(content, str | bytes) else content:
                    file.write(piece.encode() if isinstance(piece, str) else piece)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def require_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"Results cannot be written in {folder}: {error.strerror}.") from error
