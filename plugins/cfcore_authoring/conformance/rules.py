"""A conformance rule, and its application to one plugin, component or file."""

import dataclasses
import inspect
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple
from unittest import SkipTest

from cfcore import ConformanceError
from cfcore.toolkit import describe_error


class Remark(NamedTuple):
    """Something that a rule prints for the plugin's author, but that is not a failure."""

    text: str


class Rule(NamedTuple):
    """`check` yields a sentence for each failure, or raises ``SkipTest``. Its docstring tells authors what to do."""

    name: str
    check: Callable[[Any], Iterable[str | Remark]]


def rule(name: str) -> Callable[[Callable[[Any], Iterable[str | Remark]]], Rule]:
    """Turn a function into a `Rule`."""
    return lambda check: Rule(name, check)


@dataclasses.dataclass(frozen=True, repr=False)
class Trial:
    """One conformance test, as `conformance_trials` returns it. Call it to run it; its ``str`` serves as a test's id.

    rule: the rule to apply, which has a ``name``.
    subject: the plugin, component or concept file to apply it to.
    label: what messages call the subject. The default is its ``str``.
    """

    rule: Rule
    subject: object
    label: str = ""

    def __call__(self) -> list[str]:
        """Raise a `ConformanceError` if the rule is broken. Otherwise return its remarks, such as sample swaps.

        If it depends on another rule that is broken, raise ``unittest.SkipTest``, which pytest reports as a skip.
        """
        __tracebackhide__ = True
        cause = None
        try:
            found = list(self.rule.check(self.subject))
        except SkipTest:
            raise
        except (Exception, SystemExit) as error:
            found, cause = [" ".join([describe_error(error), *getattr(error, "__notes__", ())])], error
        if faults := [each for each in found if isinstance(each, str)]:
            advice = (inspect.getdoc(self.rule.check) or "").replace("\n", " ")
            lines = [*dict.fromkeys(faults), f"To mend it: {advice}"]
            raise ConformanceError("\n  ".join([str(self), *lines])) from cause
        return [each.text for each in found if isinstance(each, Remark)]

    def __repr__(self) -> str:
        return f"{self.label or self.subject}: {self.rule.name}"
