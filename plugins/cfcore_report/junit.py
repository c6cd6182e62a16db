"""Verdicts as JUnit XML, which CI servers show as tests."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from cfcore.files import write_atomically
from cfcore.redaction.records import redact
from cfcore.redaction.results import redacted
from cfcore.report.formatting import printable
from cfcore.result import Result

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def write_junit(results: Iterable[Result], path: Path, error: str | None = None) -> None:
    """Write a suite for each result, with a test for each verdict. `error` is what stopped the run, if anything."""
    root = Element("testsuites", name="cfcore")
    root.extend(_suite(redacted(result)) for result in results)
    if error is not None:
        _case(SubElement(root, "testsuite", name="cfcore"), "run", "error", redact(error))
    for element in (root, *root):
        element.attrib |= {total: str(len(element.findall(f".//{tag}"))) for total, tag in _COUNTED.items()}
    del root.attrib["skipped"]  # Jenkins' schema allows it only on a suite.
    ElementTree.indent(root)
    write_atomically(path, f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n')


def _suite(result: Result) -> Element:
    suite = Element("testsuite", name=_text(result.name))
    uses: Counter[str] = Counter()
    for verdict in result.verdicts:
        uses[label := verdict.label or result.name] += 1  # Servers merge tests of one name.
        name = label if uses[label] == 1 else f"{label} ({uses[label]})"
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
