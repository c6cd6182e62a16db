"""Phrases for messages, and escapes that keep users' text from acting as a command."""

import difflib
import re
from collections.abc import Iterable, Sequence

from cfcore.errors import CfcoreError
from cfcore.redaction.secrets import without_secrets

# Control codes, direction overrides and lone surrogates: each can alter what else the terminal shows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def closest(name: object, choices: Iterable[object], cutoff: float = 0.6) -> object | None:
    """Return the choice that `name` is most likely a misspelling of, in any letter case."""
    folded = {str(choice).casefold(): choice for choice in sorted(choices, key=str)}
    matches = difflib.get_close_matches(str(name).casefold(), folded, n=1, cutoff=cutoff)
    return folded[matches[0]] if matches else None


def suggest(name: object, choices: Iterable[object]) -> str:
    """Return sentences that offer the choice nearest to `name` and list them."""
    shown = {str(choice): choice for choice in choices}
    if not shown:
        return "There are none to choose from."
    meant = closest(name, shown.values())
    hint = "" if meant is None else f"Did you mean {meant!r}? "
    return f"{hint}Choices: {some_of(sorted(shown))}."


def some_of(items: Sequence[object], limit: int = 60) -> str:
    """List `items` with commas. Those past the limit are only counted."""
    rest = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(map(str, items[:limit])) + rest


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, as in "1 text" and "2,000 texts"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def describe_error(error: BaseException) -> str:
    """Return an exception as it should read inside another message, with any secrets already removed."""
    text = str(error) if isinstance(error, CfcoreError) else f"{type(error).__name__}: {error}"
    return without_secrets(getattr(error, "_cfcore_secrets", ()))(text)


def printable(text: object, *, multiline: bool = False) -> str:
    """Return `text` with anything that a terminal would obey written as an escape. `multiline` keeps line breaks."""
    return _UNSAFE.sub(lambda match: match[0] if multiline and match[0] == "\n" else ascii(match[0])[1:-1], str(text))
