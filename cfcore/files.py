"""Read text as people save it, and write files that are never half there."""

import codecs
import os
import uuid
from pathlib import Path

from cfcore.errors import InputError

_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),  # First: its mark starts with UTF-16's.
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)


def read_text(path: Path, max_bytes: int) -> str:
    """Decode a file by its byte-order mark, else as UTF-8, else as Windows-1252. Lines end in ``\\n``."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}.") from error
    if len(data) > max_bytes:
        raise InputError(f"the file is larger than the limit of {max_bytes:,} bytes.")
    marked = [encoding for marks, encoding in _MARKS if data.startswith(marks)][:1]
    for encoding in marked or ("utf-8", "cp1252"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError("this is not text in a known encoding. Save it as UTF-8.")


def write_atomically(path: Path, text: str) -> None:
    """Write `text` beside `path`, then move it into place."""
    draft = path.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("x", encoding="utf-8", newline="\n") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
