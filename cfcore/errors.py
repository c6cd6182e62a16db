"""The exceptions. Each one that cfcore raises on purpose is a `CfcoreError`."""

from collections.abc import Iterator
from contextlib import contextmanager


class CfcoreError(Exception):
    """The root of every exception that cfcore raises on purpose."""


class InputError(CfcoreError, ValueError):
    """Data, a parameter, a config or a file cannot be used. The message says why."""


class ModelError(InputError):
    """The model raised, or returned something other than labels or probabilities."""

    #: Whether the model raised because it has no probabilities. Not every executor returns an exception's cause.
    lacks_probabilities = False

    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        #: Which of the inputs it answered wrongly, if one is known.
        self.row = row


class InconsistentModelError(ModelError):
    """The model gave two different answers for one input. A check that tolerates model errors must not catch it."""


class ModelUnavailableError(CfcoreError):
    """The model is out of reach, or fails whatever the input. It is no `ModelError`, so no check may count it."""


class PluginError(InputError):
    """A plugin cannot be loaded, or one of its components broke its contract."""


class FolderInUse(InputError):
    """Another run holds the folder, so nothing in it may be touched."""


class StaleCheckpoints(BaseException):
    """A checkpoint differs from what is computed now. The run starts again, so no ``except Exception`` may catch it."""


class ExpectationError(CfcoreError, AssertionError):
    """A score misses its bound, or has too little evidence."""


class ConformanceError(CfcoreError, AssertionError):
    """A plugin breaks a rule of the conformance kit. The message says how to mend it."""


class MissingDependencyError(CfcoreError, ImportError):
    """An optional package is needed. The message gives the install command."""


class CfcoreWarning(UserWarning):
    """A remark from a call that returns only a number. A `Result` would hold it as a note."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place`, such as a file or a parameter, before the message of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise
