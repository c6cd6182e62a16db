"""Read the lines of a data file, which may be gzipped, in the encoding that the user names."""

import codecs
import gzip
import io
import itertools
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import webencodings

from cfcore import InputError
from cfcore.toolkit import MAX_BYTES, decode_lines, describe_error, open_bytes

#: Python counts these among its text encodings, but no file is saved in one.
_ESCAPES = ("idna", "punycode", "raw-unicode-escape", "unicode-escape", "replacement", "x-user-defined")
_EXAMPLE = 'encoding="windows-1252"'
_DECLARE = (
    "Save the file as UTF-8, or name its encoding with the option 'encoding'. "
    f"For Windows-1252, in which Excel saves CSV in Western Europe and the Americas, use {_EXAMPLE}."
)


@contextmanager
def encoding_example(spelling: str) -> Iterator[None]:
    """Make a decoding error show the option as it is written in a config or on a command line."""
    try:
        yield
    except InputError as error:
        error.args = (str(error).replace(_EXAMPLE, spelling),)
        raise


def read_lines(path: Path, encoding: str | None) -> Iterator[str]:
    """Decode a file by its byte-order mark, else as `encoding`, else as UTF-8. Lines end in ``\\n``.

    A file whose name ends in ``.gz`` is decompressed.
    """
    return itertools.chain.from_iterable(_batches_of_lines(path, encoding))


def _batches_of_lines(path: Path, encoding: str | None) -> Iterator[list[str]]:
    codec = _encoding("utf-8" if encoding is None else encoding)
    with open_bytes(path) as file:
        yield from decode_lines(_unzipped(file) if path.suffix.lower() == ".gz" else file, codec, _DECLARE, MAX_BYTES)


def _unzipped(file: io.BufferedReader) -> io.BufferedReader:
    """Decompress it once without keeping anything: only that tells its true size, and whether it is whole."""
    stream = gzip.GzipFile(fileobj=file)
    size = 0
    try:
        while size <= MAX_BYTES and (chunk := stream.read(2**20)):
            size += len(chunk)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"cannot be read as a gzip file: {describe_error(error)}") from error
    if size > MAX_BYTES:
        raise InputError(f"the file expands past the limit of {MAX_BYTES:,} bytes.")
    stream.rewind()
    return io.BufferedReader(stream)


def _encoding(name: str) -> Any:
    """Look a name up as Python does, so that "latin-1" means what it does to pandas; else as browsers do."""
    try:
        "a".encode(name)  # Refuses the likes of "hex" and "zlib".
        codec = codecs.lookup(name)
        # Python's own UTF-16 needs the mark that the file lacks.
        found = webencodings.lookup(codec.name) if codec.name == "utf-16" else webencodings.Encoding(name, codec)
    except (LookupError, ValueError):
        found = webencodings.lookup(name) if name.isascii() else None
    if found is None or found.codec_info.name in _ESCAPES:
        raise InputError(f'encoding: {name!r} is no text encoding. Give one such as "utf-8" or "windows-1252".')
    return found
