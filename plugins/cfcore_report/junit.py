"""Verdicts as JUnit XML, which CI servers show as tests."""

import re
from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from cfcore import ReportFormat, Result, Verdict, component
from cfcore.toolkit import printable, redact
from cfcore_report.failures import worst_first

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


@component
class JUnit(ReportFormat):
    """Writes JUnit XML for CI servers, with a test suite for each result and a test for each verdict, the worst first.

    error: what stopped the run, if anything. It becomes a test with an error.
    """

    error: str | None = None

    suffixes = (".xml",)

    def render(self, results: Sequence[Result]) -> str:
        suites = list(map(_suite, worst_first(results)))
        if self.error is not None:
            suites.insert(0, Element("testsuite", name="cfcore"))
            _case(suites[0], "run", "error", redact(self.error))
        (root := Element("testsuites", name="cfcore")).extend(suites)
        for element in (root, *root):
            element.attrib |= {total: str(len(element.findall(f".//{tag}"))) for total, tag in _COUNTED.items()}
        del root.attrib["skipped"]  # Jenkins' schema allows it only on a suite.
        ElementTree.indent(root)
        return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _suite(result: Result) -> Element:
    suite = Element("testsuite", name=_text(result.name))
    uses: Counter[str] = Counter()
    tests: list[tuple[str, Verdict]] = []
    for verdict in result.verdicts:  # Servers merge tests of one name, and follow each name from run to run.
        uses[label := verdict.label or result.name] += 1
        tests.append((label if uses[label] == 1 else f"{label} ({uses[label]})", verdict))
    for name, verdict in sorted(tests, key=lambda test: test[1].rank()):
        _case(suite, name, "system-out" if verdict.passed else "failure", verdict.message)
    if not result.verdicts:
        _case(suite, "expectations", "skipped", "The check has no expectations.")
    findings = (finding.message for finding in result.findings)
    SubElement(suite, "system-out").text = "\n".join(map(_text, [*result.summary, *findings, *result.notes]))
    return suite


def _case(suite: Element, name: str, outcome: str, message: str) -> None:
    case = SubElement(suite, "testcase", classname=suite.attrib["name"], name=_text(name))
    detail = SubElement(case, outcome, {} if outcome == "system-out" else {"message": _text(message)})
    detail.text = _text(message)


def _text(text: str) -> str:
    """XML has no way to write control characters, nor these two."""
    return re.sub("[\ufffe\uffff]", lambda match: ascii(match[0])[1:-1], printable(text))
