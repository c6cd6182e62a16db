"""The worst failure comes first in every kind of report."""

import dataclasses
import json
import math
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfcore import ExpectationError, Result, Score, Verdict, diff_results
from cfcore.gates import judge, read_expectations, with_misses
from cfcore_report.failures import failures_of, worst_miss
from cfcore_report.junit import JUnit
from cfcore_report.page import Html
from cfcore_report.terminal import TerminalTable


def gated(scores, name="result", **expect):
    return Result(scores, name=name, verdicts=judge(scores, read_expectations(expect)))


SCORES = [
    Score("undefined", math.nan, 0),
    Score("thin", 99, 1, sufficient=False),
    Score("unsure", 0.5, 9, (0.1, 0.9)),
    Score("milliseconds", 1100, 9),
    Score("flips", 0.03, 9),
    Score("accuracy", 0.1, 9),
]
EXPECT = {
    "undefined": {"max": 1},
    "thin": {"max": 1},
    "unsure": {"min": 0.4, "confident": True},
    "milliseconds": {"max": 1000},
    "flips": {"max": 0.01},
    "accuracy": {"min": 0.9},
}
#: Off by factors of 9, 3 and 1.1; then an interval; then no evidence.
ORDER = ["accuracy", "flips", "milliseconds", "unsure", "undefined", "thin"]


def test_scores_of_other_units_are_ranked_by_how_far_off_they_are_for_their_size(tmp_path):
    result = Result.load(gated(SCORES, **EXPECT).save(tmp_path / "r.json"))
    assert [verdict.score for verdict in failures_of(result)] == ORDER
    assert [verdict.miss for verdict in failures_of(result)] == pytest.approx([0.8, 0.02, 100, 0.3, 0, 0])
    assert worst_miss([result]) == "The worst failure: accuracy is 0.1; expected at least 0.9. It misses by 0.8."
    with pytest.raises(ExpectationError) as caught:
        result.expect(EXPECT)
    assert [line.split()[0] for line in str(caught.value).splitlines()] == ORDER
    assert re.findall(r"^FAIL (\w+)", result.export("terminal"), re.MULTILINE) == ORDER
    assert [case.get("name") for case in ElementTree.fromstring(result.export("junit")).iter("testcase")] == ORDER


@given(st.lists(st.integers(-50, 50) | st.just(math.inf), min_size=1), st.integers(-9, 0), st.integers(0, 9))
def test_the_failures_of_one_expectation_are_in_the_order_of_their_misses(values, low, high):
    scores = [Score("s", value, 9, group={"at": at}) for at, value in enumerate(values)]
    misses = [max(low - value, value - high) for value in values]
    verdicts = gated(scores, s={"min": low, "max": high}).verdicts
    assert [misses[each.group["at"]] for each in verdicts if not each.passed] == sorted(
        (miss for miss in misses if miss > 0), reverse=True
    )


def test_the_failures_of_one_score_are_in_the_order_of_their_misses_under_several_expectations():
    scores = [Score("s", value, 9, group={"at": at}) for at, value in enumerate([-0.1, 0.25, 0.5])]
    result = gated(scores, s=[{"min": -0.05}, {"max": 0.05}])
    assert [verdict.miss for verdict in failures_of(result)] == pytest.approx([0.45, 0.2, 0.05])


def test_a_bound_that_is_met_does_not_shrink_the_miss_of_another():
    scores = [Score("near", 0.8, 9), Score("far", 0.1, 9)]
    result = gated(scores, near={"min": 0.9}, far={"min": 0.9, "max": 1e6})
    assert [(each.score, round(each.severity, 2)) for each in failures_of(result)] == [("far", 0.89), ("near", 0.11)]


def test_verdicts_that_were_stored_without_misses_get_them_from_the_recorded_expectations():
    stored = [dataclasses.replace(each, miss=0, severity=0) for each in gated(SCORES, **EXPECT).verdicts]
    stored.append(own := Verdict("own", {}, False, "A check's own verdict"))
    measured = with_misses(stored, SCORES, EXPECT)
    assert [each.miss for each in measured] == pytest.approx([0, 0, 0.3, 100, 0.02, 0.8, 0])
    assert [each.score for each in sorted(measured, key=Verdict.rank)] == [*ORDER, own.score]
    assert with_misses(stored, SCORES, None) == with_misses(stored, SCORES, {"flips": {"most": 1}}) == stored


def test_a_file_of_an_earlier_version_leads_with_its_worst_failure(tmp_path):
    stored = json.loads(gated(SCORES, **EXPECT).save(path := tmp_path / "r.json").read_text())
    verdicts = [{key: each[key] for key in ("score", "group", "passed", "message")} for each in stored["verdicts"]]
    path.write_text(json.dumps(stored | {"schema_version": 4, "verdicts": verdicts, "check": {"expect": EXPECT}}))
    assert [verdict.score for verdict in failures_of(Result.load(path))] == ORDER


def test_the_terminals_table_of_scores_starts_with_the_worst_failure():
    rates = [Score("rate", value, 9, group={"g": name}) for name, value in zip("abc", (0.1, 0.3, 0.9), strict=True)]
    printed = gated([Score("other", 1, 9), Score("rate", 0.4, 9), *rates], rate={"max": 0.2}).export("terminal")
    assert re.findall(r"^ *(\S+) +\d\.\d{4} ", printed, re.MULTILINE) == ["rate", "g=c", "g=b", "g=a", "other"]


@pytest.mark.parametrize("format", [Html(), JUnit(), TerminalTable()], ids=["html", "junit", "terminal"])
def test_of_several_results_the_one_with_the_worst_failure_comes_first(format):
    values = {"check-fine": 0.1, "check-near": 0.21, "check-far": 0.9}
    results = [gated([Score("rate", value, 9)], name, rate={"max": 0.2}) for name, value in values.items()]
    named = re.findall("check-(?:fine|near|far)", format.export(results))
    assert list(dict.fromkeys(named)) == ["check-far", "check-near", "check-fine"]


def test_a_diff_leads_with_its_worst_regression_and_draws_every_score_that_changed():
    old = [Score("rate", 0.1, 9, better="lower", group={"at": at}) for at in range(50)]
    new = [dataclasses.replace(score, value=0.2 + at / 100) for at, score in enumerate(old)]
    changes = diff_results(*(Result([Score("other", value, 9), *rates]) for value, rates in ((0.5, old), (0.51, new))))
    assert (changes.verdicts[0].group, changes.verdicts[0].miss) == ({"at": 49}, pytest.approx(0.59))
    [chart] = changes.views
    assert [chart.estimates[at].label for at in (0, -1)] == ["rate [at=49]: 0.1 → 0.69 ✗", "other: 0.5 → 0.51"]
