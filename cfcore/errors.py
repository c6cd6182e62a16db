"""The exceptions, and the wording that their messages share."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from cfcore.redaction.secrets import without_secrets


class CfcoreError(Exception):
    """The root of every exception that cfcore raises on purpose."""


class InputError(CfcoreError, ValueError):
    """Data, a parameter, a config or a file cannot be used. The message says why."""


class ModelError(InputError):
    """The model raised, or returned something other than labels or probabilities."""

    #: Whether what it raised says that it has no probabilities. A cause does not come back from every executor.
    lacks_probabilities = False

    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        #: Which of the inputs it answered wrongly, if one is known.
        self.row = row


class PluginError(InputError):
    """A plugin cannot be loaded, or one of its components broke its contract."""


class FolderInUse(InputError):
    """Another run holds the folder, so nothing in it may be touched."""


class ExpectationError(CfcoreError, AssertionError):
    """A score misses its bound, or has too little evidence."""


class ConformanceError(CfcoreError, AssertionError):
    """A plugin breaks a rule of the conformance kit. The message says how to mend it."""


class MissingDependencyError(CfcoreError, ImportError):
    """An optional package is needed. The message gives the install command."""


class CfcoreWarning(UserWarning):
    """What a result would hold as a note, from a call that returns a bare number."""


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
    """List `items`, and only count those past the limit."""
    rest = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(map(str, items[:limit])) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def summarise(error: BaseException) -> str:
    """Return an exception as it should read inside another message. Secrets go now, before anything cuts one in two."""
    text = str(error) if isinstance(error, CfcoreError) else f"{type(error).__name__}: {error}"
    return without_secrets(getattr(error, "_cfcore_secrets", ()))(text)


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` before the message of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise
