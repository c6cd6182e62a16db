"""Count the calls to a generative model, and stop at a limit."""

import contextlib
from collections.abc import Iterator

from cfcore import InputError
from cfcore.toolkit import Size, counted, validated


class Budget:
    """The calls that one `Writer.write` may make. Only one thread may spend them.

    max_calls: the limit, or None if there is none.
    """

    def __init__(self, max_calls: int | None) -> None:
        self._limit: int | None = validated(Size | None, max_calls, "max_calls")
        self.spent = 0
        #: The first failure, after which no call is granted.
        self.failure: Exception | None = None

    def spend(self, wanted: int = 1) -> int:
        """Return how many of the `wanted` calls may be made. If none may, raise an `InputError`."""
        if self.failure:
            raise InputError("Another call has failed.")
        granted = wanted if self._limit is None else min(wanted, self._limit - self.spent)
        if not granted:
            raise InputError(
                f"max_calls is reached after {counted(self.spent, 'call')}, retries included, and answers are missing."
            )
        self.spent += granted
        return granted

    @contextlib.contextmanager
    def closed_on_failure(self) -> Iterator[None]:
        """Grant no more calls once the block has raised."""
        try:
            yield
        except Exception as error:
            self.failure = self.failure or error
            raise
