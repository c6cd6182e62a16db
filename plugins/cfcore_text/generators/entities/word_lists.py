"""Read the lists of names that ship with cfcore, and remove malformed entries from faker's."""

import functools
import tomllib
from collections.abc import Iterable, Mapping
from importlib import resources

import regex

_LETTERS = r"\p{L}[\p{L}\p{M}\N{ZERO WIDTH JOINER}]*"
_JOINT = r"(?:[- '\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}]| 't |(?<=St)\. )"
_NAME = regex.compile(rf"(?:'(?=[st][- ]))?{_LETTERS}(?:{_JOINT}{_LETTERS})*")
_LATIN, _NOT_LATIN = regex.compile(r"\p{Latin}"), regex.compile(r"[^\P{L}\p{Latin}]")
_TWO_CAPITALS = regex.compile(r"\p{Lu}{2}")


def clean_names(entries: Iterable[str]) -> tuple[str, ...]:
    """Return each name once, without those that have initials, remarks, stray marks, odd capitals or two scripts.

    They are sorted, as some of faker's lists are in an order that changes with the hash seed.
    """
    return tuple(sorted(filter(_is_name, {entry.strip() for entry in entries})))


def _is_name(text: str) -> bool:
    misspelt = _LATIN.search(text) and (_NOT_LATIN.search(text) or text.islower())
    return bool(_NAME.fullmatch(text)) and not misspelt and not _TWO_CAPITALS.search(text)


def bundled_list(section: str, code: str) -> tuple[str, ...]:
    """Return a locale's entries in a section of lists.toml, if it has any."""
    text = _sections()[section].get(code)
    return tuple(entry.strip() for entry in text.split(",")) if text else ()


@functools.cache
def _sections() -> Mapping[str, Mapping[str, str]]:
    return tomllib.loads(resources.files(__package__).joinpath("lists.toml").read_text(encoding="utf-8"))
