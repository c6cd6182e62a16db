"""Decode text files strictly, and write files atomically."""

import codecs
import io
import itertools
import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

import webencodings

from cfcore.errors import InputError

#: The most bytes that a data file in any text format may have.
MAX_BYTES = 2**31
#: The most characters that one of its lines may have.
MAX_LINE = 2**26

_CHUNK = 2**16
_SAVE = "Save the file as UTF-8."


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    """Open a file to read. An error of the operating system becomes an `InputError`."""
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}.") from error


def format_suffix(path: PurePath) -> str:
    """Return the suffix that names a file's format, in lower case: ".csv" for ``a.CSV`` and for ``a.csv.gz``."""
    return PurePath(path.name.lower().removesuffix(".gz")).suffix


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """Decode a file for which the user can name no encoding."""
    with open_bytes(path) as file:
        return "".join(map("".join, decode_lines(file, webencodings.UTF8, _SAVE, max_bytes)))


def decode_lines(file: io.BufferedReader, encoding: Any, remedy: str, max_bytes: int) -> Iterator[list[str]]:
    """Yield batches of lines, in the ``webencodings.Encoding`` unless there is a byte-order mark. See `read_lines`."""
    decoder = webencodings.IncrementalDecoder(encoding, errors="strict")
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    number, unfinished, length = 1, io.StringIO(), 0
    if os.fstat(file.fileno()).st_size > max_bytes:
        raise InputError(f"the file is larger than the limit of {max_bytes:,} bytes.")
    if file.peek().startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        raise InputError(f"UTF-32 is not read. {_SAVE}")
    if file.peek().startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        remedy = "The file's byte-order mark says that it should be. Mend the line."
    for chunk in itertools.chain(iter(lambda: file.read(_CHUNK), b""), [b""]):
        fault = "it has a NUL, as UTF-16 without a byte-order mark does"
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:  # Go on as far as the fault, to count its line.
            text = error.object[: error.start].decode(decoder.encoding.codec_info.name, "replace") + "\0"
            fault = fault if "\0" in text[:-1] else f"the byte {error.object[error.start]:#04x} does not fit"
        except UnicodeError as error:
            text, fault = "\0", str(error)
        text = newlines.decode(text, final=not chunk)
        if "\0" in text:
            number += text.count("\n", 0, text.index("\0"))
            raise InputError(f"line {number} is not {decoder.encoding.name} text: {fault}. {remedy}")
        length += unfinished.write(text)
        if "\n" in text or not chunk or length > MAX_LINE:
            unfinished.seek(0)
            lines, unfinished = unfinished.readlines(), io.StringIO()
            if max(map(len, lines), default=0) > MAX_LINE:
                number += next(at for at, line in enumerate(lines) if len(line) > MAX_LINE)
                raise InputError(f"line {number} is longer than the limit of {MAX_LINE:,} characters.")
            length = unfinished.write(lines.pop() if chunk and not lines[-1].endswith("\n") else "")
            number += len(lines)
            yield lines


def write_atomically(path: Path, content: str | bytes | Iterable[str]) -> None:
    """Write a temporary file and rename it to `path`, so that a failure leaves the old file whole."""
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
    """Create a folder if need be, and raise an `InputError` unless files can be written in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"Results cannot be written in {folder}: {error.strerror}.") from error
