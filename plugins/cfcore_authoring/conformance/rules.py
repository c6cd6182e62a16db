"""A rule, and one application of it."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any, Generic, NamedTuple, TypeVar
from unittest import SkipTest

from cfcore import ConformanceError
from cfcore.toolkit import describe_error

S = TypeVar("S")


class Remark(NamedTuple):
    """Something that a rule shows its reader, and is no fault."""

    text: str


@dataclasses.dataclass(frozen=True)
class Rule(Generic[S]):
    """`inspect` yields a sentence for each fault. It raises ``SkipTest`` if it cannot be judged."""

    name: str
    inspect: Callable[[S], Iterable[str | Remark]]
    remedy: str


@dataclasses.dataclass(frozen=True, repr=False)
class Trial:
    """One rule of the conformance kit, applied to one plugin, component or concept file."""

    rule: Rule[Any]
    subject: object

    def __call__(self) -> list[str]:
        """Raise a `ConformanceError` if the rule is broken, and return its remarks if not.

        ``unittest.SkipTest``, which pytest takes for a skip, says that another rule must be kept first.
        """
        __tracebackhide__ = True
        cause = None
        try:
            found = list(self.rule.inspect(self.subject))
        except SkipTest:
            raise
        except (Exception, SystemExit) as error:
            found, cause = [" ".join([describe_error(error), *getattr(error, "__notes__", ())])], error
        if faults := [each for each in found if isinstance(each, str)]:
            lines = [*dict.fromkeys(faults), f"To mend it: {self.rule.remedy}"]
            raise ConformanceError("\n  ".join([str(self), *lines])) from cause
        return [each.text for each in found if isinstance(each, Remark)]

    def __repr__(self) -> str:
        return f"{self.subject}: {self.rule.name}"
