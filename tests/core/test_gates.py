import math

import pytest

from cfcore import CfcoreError, InputError, Result, Score
from cfcore.gates import judge, read_expectations

RESULT = Result(
    [
        Score("rate", 0.5, 10),
        Score("rate", 0.2, 5, group={"concept": "age", "to": "old"}),
        Score("rate", 0.8, 5, group={"concept": "age", "to": "young"}),
        Score("rate", 1, 5, group={"subset": "trivial"}, gated=False),
        Score("empty", 0, 0),
        Score("undefined", math.nan, 3),
        Score("close", 0.899999, 3),
    ]
)


def verdicts(**table):
    return judge(RESULT.scores, read_expectations(table))


@pytest.mark.parametrize(
    ("bounds", "outcomes"),
    [
        ({"min": 0.2, "max": 0.8}, [True, True, True]),
        ({"max": 0.6}, [False, True, True]),
        ({"max": 0.6, "where": "overall"}, [True]),
        ({"min": 0.3, "where": {"concept": "age"}}, [False, True]),
        ({"max": 0.6, "where": {"subset": "trivial"}}, [False]),
        ({"min": 0, "where": {"concept": "aeg"}}, [False]),
        ({"max": 0.3, "where": {"concept": "age", "to": "old"}, "exact": True}, [True]),
        ({"min": 0, "where": {"concept": "age"}, "exact": True}, [False]),
        ([{"max": 0.2, "where": {"to": "old"}}, {"min": 0.9, "where": {"to": "young"}}], [True, False]),
    ],
)
def test_bounds_hold_for_every_group_unless_where_narrows_them(bounds, outcomes):
    assert [verdict.passed for verdict in verdicts(rate=bounds)] == outcomes


@pytest.mark.parametrize("name", ["empty", "undefined"])
def test_no_evidence_never_passes(name):
    [verdict] = verdicts(**{name: {"max": 1}})
    assert not verdict.passed
    assert "too little evidence" in verdict.message


def test_a_near_miss_is_not_rounded_into_a_pass():
    assert verdicts(close={"min": 0.9})[0].message == "close is 0.899999; expected at least 0.9"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"rate": {}}, "give min, max or both"),
        ({"rate": []}, "expected bounds"),
        ({"rate": 0.9}, "expect.rate: expected bounds"),
        ({"rate": {"minimum": 1}}, "Did you mean 'min'"),
        ({"rate": {"min": math.nan}}, "cannot be NaN"),
        ({"rate": {"min": 1, "max": 0}}, "is above max"),
    ],
)
def test_an_expectation_that_checks_nothing_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        verdicts(**table)


def test_an_expectation_on_a_missing_score_fails():
    assert [verdict.passed for verdict in verdicts(rte={"min": 0})] == [False]


@pytest.mark.parametrize(
    ("interval", "bounds", "passed", "message"),
    [
        ((0.4, 0.6), {"min": 0.4, "max": 0.6}, True, "and its 95% interval is 0.4 to 0.6"),
        ((0.399999, 0.6), {"min": 0.4}, False, "but its 95% interval is 0.399999 to 0.6"),
        ((0.4, 0.6), {"max": 0.55}, False, "expected at most 0.55 over the whole interval"),
        ((0.6, 0.7), {"min": 0.55}, False, "is 0.5; expected"),
        (None, {"min": 0}, False, "has no interval"),
        ((math.nan, 0.6), {"min": 0}, False, "has no interval"),
    ],
)
def test_a_confident_bound_holds_for_the_whole_interval(interval, bounds, passed, message):
    [verdict] = judge([Score("a", 0.5, 9, interval)], read_expectations({"a": bounds | {"confident": True}}))
    assert (verdict.passed, message in verdict.message) == (passed, True)


@pytest.mark.parametrize(
    "expect",
    [
        lambda **bounds: RESULT.expect("rate", **bounds),
        lambda **bounds: RESULT.expect(rate=bounds),
        lambda **bounds: RESULT.expect({"rate": [bounds]}),
    ],
)
def test_expect_raises_an_assertion_error_with_each_miss(expect):
    expect(max=0.5, where="overall")
    with pytest.raises(AssertionError) as caught:
        expect(max=0.4)
    assert isinstance(caught.value, CfcoreError)
    assert str(caught.value).splitlines() == [
        "rate [concept=age, to=young] is 0.8; expected at most 0.4",
        "rate is 0.5; expected at most 0.4",
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RESULT.expect(), "needs a bound"),
        (lambda: RESULT.expect({}), "needs a bound"),
        (lambda: RESULT.expect("rate"), "give min, max or both"),
        (lambda: RESULT.expect(min=0.5), "expected bounds"),
        (lambda: RESULT.expect("rte", min=0), "Did you mean 'rate'"),
        (lambda: RESULT.expect({"rate": {"min": 0}}, confident=True), "either a mapping or keywords"),
    ],
)
def test_a_call_of_expect_that_checks_nothing_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
