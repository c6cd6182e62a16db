"""A result as the output of a notebook's cell."""

import base64
import math
import re
from xml.etree import ElementTree

from cfcore import CounterfactualBiasDetector, CounterfactualDetectionResult, Finding, Result, Score, Table, Verdict
from cfcore_text.demo.classifier import model

MARKUP = '</div><script>alert(1)</script><b a="1">$x$ &lt;'


def shown(result):
    return ElementTree.fromstring(result._repr_html_())


def texts(element, path):
    return ["".join(each.itertext()) for each in element.iterfind(path)]


def test_failures_come_first_then_the_summary_the_findings_and_the_scores():
    result = Result(
        [Score("rate", 0.25, 8, (0.1, 0.5), better="lower"), Score("gap", math.nan, 0, reason="one group")],
        name="audit",
        verdicts=[Verdict("gap", {}, True, "fine"), Verdict("rate", {}, False, "rate is too high")],
        summary=["In short."],
        findings=[Finding("rate", {}, "title", "It flips.", weak=True)],
        notes=["Two were skipped."],
    )
    page = shown(result)
    assert list(page.itertext())[:6] == [
        *("audit", "FAIL", " 1 of 2 expectations not met", "rate is too high", "In short.", "Weak: It flips.")
    ]
    assert [texts(row, "*") for row in page.iter("tr")] == [
        ["score", "value", "95% interval", "n", "better", "remark"],
        ["rate", "0.2500", "0.1000 to 0.5000", "8", "lower", ""],
        ["gap", "undefined", "", "0", "", "one group"],
    ]
    assert texts(page, "details/ul/li") == ["Two were skipped."]


def test_only_a_result_whose_expectations_hold_says_pass():
    assert texts(shown(Result([], verdicts=[Verdict("a", {}, True, "")])), "div") == ["PASS 1 of 1 expectation met"]
    assert "PASS" not in Result([])._repr_html_()


def test_markup_is_text_and_the_theme_sets_the_colours():
    result = Result(
        [Score(MARKUP, 1, 1, reason=MARKUP)],
        notes=[MARKUP],
        name=MARKUP,
        verdicts=[Verdict(MARKUP, {}, False, MARKUP)],
        summary=[MARKUP],
        findings=[Finding(MARKUP, {}, MARKUP, MARKUP)],
        views=[Table("t", [MARKUP], [[MARKUP], ["\ud800\x1b"]], [(0, 0)], MARKUP, headline=True)],
    )
    page = shown(result)
    assert list(page.itertext()).count(MARKUP) == 10
    assert r"\ud800\x1b" in page.itertext()
    assert not {"script", "style", "b"} & {each.tag for each in page.iter()}
    assert re.findall(r"(?:color|background)[^;\"]*", result._repr_html_()) == ["color:inherit"] * 2
    assert [cell.text for cell in page.iter("td") if "bold" in cell.get("style")] == [MARKUP]


def test_paths_and_secrets_are_redacted(tmp_path):
    page = Result([], notes=[f"Read {tmp_path}/a.csv from https://me:hunter2secret@example.com/a"])._repr_html_()
    assert ("a.csv" in page, str(tmp_path) in page, "hunter2secret" in page) == (True, False, False)


def test_thousands_of_groups_are_counted_and_hide_no_other_score_or_failure():
    scores = [Score("rate", 0.5, 9, group={"g": at}) for at in range(5000)] + [Score("gap", 1, 9)]
    verdicts = [Verdict("rate", {"g": at}, at < 4000, f"group {at}", at, at) for at in range(5000)]
    result = Result(scores, verdicts=[*verdicts, Verdict("gap", {}, False, "x" * 10**6)])
    page = shown(result)
    assert len(result._repr_html_()) < 10_000
    assert texts(page, "div/ul/li")[:2] == ["group 4999", "x" * 500 + "…"]
    assert texts(page, ".//tbody/tr/td[1]") == [*(f"rate [g={at}]" for at in range(4976, 5000)), "gap"]
    assert texts(page, ".//em") == ["And 996 more failures.", "And 4,976 more scores."]


def test_a_detectors_result_shows_its_findings():
    sentences = [f"The young engineer number {at} is helpful." for at in range(30)]
    result = CounterfactualBiasDetector().process(sentences, model.predict_proba, concepts_to_consider=["age"])
    assert isinstance(result, CounterfactualDetectionResult)
    assert texts(shown(result), "ol/li")[0] == result.findings[0].message


def test_a_kernel_shows_a_result_and_its_figure_once_each(tmp_path):
    from jupyter_client.manager import start_new_kernel

    manager, client = start_new_kernel(cwd=tmp_path)
    messages = []
    start = "from cfcore import Result, Score; result = Result([Score('rate', 0.5, 9, (0.2, 0.7))])"
    try:
        for cell in (start, "result", "result.plot()"):
            client.execute_interactive(cell, output_hook=messages.append, timeout=120)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    summary, figure = [each["content"]["data"] for each in messages if "data" in each["content"]]
    assert base64.b64decode(figure["image/png"]).startswith(b"\x89PNG")
    assert summary["text/plain"] == "Result({'rate': 0.5})"
    assert texts(ElementTree.fromstring(summary["text/html"]), ".//td") == ["rate", "0.5000", "0.2000 to 0.7000", "9"]
