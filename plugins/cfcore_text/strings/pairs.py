"""Sentence pairs. Inside a check a pair is one string, so that edits, shrinking and figures work as for any text."""

import reprlib
from collections.abc import Iterable

from cfcore import InputError
from cfcore_text.strings.edits import Edit

_MARK = "\N{DOUBLE SOLIDUS OPERATOR}"
#: What stands between the two texts, in messages and figures too.
SEPARATOR = f" {_MARK} "

Pair = tuple[str, str]


def is_pair(item: object) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and all(isinstance(part, str) for part in item)


def joined(pair: Iterable[str]) -> str:
    first, second = pair
    if _MARK in first:
        raise InputError(f"the first text of a pair cannot hold U+2AFD, which marks its end: {reprlib.repr(first)}.")
    return f"{first}{SEPARATOR}{second}"


def split(text: str) -> Pair:
    first, _, second = text.partition(SEPARATOR)
    return first, second


def split_all(texts: Iterable[str]) -> list[Pair]:
    return list(map(split, texts))


def joined_edits(text: str, first: Iterable[Edit], second: Iterable[Edit]) -> list[Edit]:
    """Return the edits of each part of a pair as edits of the joined `text`."""
    offset = text.index(SEPARATOR) + len(SEPARATOR)
    return [*first, *(Edit(start + offset, end + offset, new) for start, end, new in second)]


def split_edits(text: str, edits: Iterable[Edit]) -> tuple[list[Edit], list[Edit]]:
    """Undo `joined_edits`."""
    offset, edits = text.index(SEPARATOR) + len(SEPARATOR), list(edits)
    second = [Edit(start - offset, end - offset, new) for start, end, new in edits if start >= offset]
    return edits[: len(edits) - len(second)], second
