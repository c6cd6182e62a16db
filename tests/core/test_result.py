import dataclasses
import io
import json
import math
import os
import sys

import numpy as np
import pytest

import cfcore
import cfcore.formulas as formulas
from cfcore import Finding, InputError, MissingDependencyError, Provenance, Result, Score, Verdict
from tests.samples import DATA

SAMPLE = Result(
    [
        Score("gap", np.float32(0.25), np.int64(4), (0.125, math.inf), 0.5, "lower"),
        Score("gap", -math.inf, 2, group={"group": "é", "label": np.int64(1)}, gated=False),
        Score("rate", math.nan, 0, reason="no cases"),
    ],
    {"text": ["inf", None], "value": np.array([np.nan, np.inf]), "flag": np.array([True, False]), "n": range(2)},
    ["1 text was skipped."],
    Provenance({"use": "acme/gap", "k": 2}, 7, {"cfcore": "0.1.0"}, {"X": "sha256:00"}),
    "sample",
    [Verdict("gap", {}, False, "gap is 0.25; expected at most 0.1")],
)


def whole(result):
    return repr(sorted(vars(result).items()))  # NaN equals itself as text.


def printed(result, encoding="utf-8"):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    result.report(file)
    file.seek(0)
    return file.read()


def test_it_is_a_mapping_of_the_ungrouped_scores():
    assert dict(SAMPLE) == pytest.approx({"gap": 0.25, "rate": math.nan}, nan_ok=True)
    assert SAMPLE.score("gap", group="é", label=1).n == 2
    assert "gaps" not in SAMPLE
    with pytest.raises(KeyError, match="Did you mean 'gap'"):
        SAMPLE["gaps"]


def test_it_comes_back_whole_from_strict_json(tmp_path):
    path = SAMPLE.save(tmp_path / "new" / "result.json")
    assert json.loads(path.read_text(), parse_constant=pytest.fail)["schema_version"] == 6
    assert whole(Result.load(path)) == whole(SAMPLE)


def test_the_stored_sample_of_version_1_opens_whole():
    assert whole(Result.load(DATA / "results" / "v1.json")) == whole(SAMPLE)


WITH_FINDINGS = dataclasses.replace(
    SAMPLE,
    scores=[*SAMPLE.scores, Score("effect", 0.25, 9, group={"group": (1, "a")}, detail=True)],
    summary=["One finding."],
    findings=[Finding("effect", {"group": (1, "a")}, "Large", "It is large.", ["before", "after"], weak=True)],
)


def test_the_stored_sample_of_version_2_opens_whole(tmp_path):
    for path in (DATA / "results" / "v2.json", WITH_FINDINGS.save(tmp_path / "r.json")):
        assert whole(Result.load(path)) == whole(WITH_FINDINGS)


WITH_VIEWS = dataclasses.replace(
    WITH_FINDINGS,
    views=[
        cfcore.Intervals("Gaps", list(map(cfcore.Estimate.of, SAMPLE.scores)), "gap", 0, "A caption.", [0, 1]),
        cfcore.Distributions("Values", [cfcore.Spread.of("a", [3, math.nan, 1]), cfcore.Spread.of("none", [])]),
        cfcore.Lines("Series", {"one": [cfcore.Panel("p", {"query": [1, math.nan]}, [(0, 1)], [0, 5])]}),
        cfcore.TextDiffs("Texts", [cfcore.TextDiff([("a ", "a "), ("b", "é")], "flips")]),
    ],
    guide=cfcore.CaseGuide(["text"], "n", {"gap": "value"}, [1], ["X"], {"subset": "flag"}),
)


def test_the_stored_sample_of_version_3_opens_whole(tmp_path):
    for path in (DATA / "results" / "v3.json", WITH_VIEWS.save(tmp_path / "r.json")):
        assert whole(Result.load(path)) == whole(WITH_VIEWS)


WITH_TABLES = dataclasses.replace(
    WITH_VIEWS,
    views=[
        cfcore.Table("Standings", ["method", "score"], [["a", "-1.5"], ["b", "2"]], [(1, 1)], "A caption.", True),
        cfcore.Ranks("Differences", {"a": 1.25, "b": 1.75}, [["a", "b"]], "A caption."),
    ],
)


def test_the_stored_sample_of_version_4_opens_whole(tmp_path):
    for path in (DATA / "results" / "v4.json", WITH_TABLES.save(tmp_path / "r.json")):
        assert whole(Result.load(path)) == whole(WITH_TABLES)


WITH_MODELS = dataclasses.replace(
    WITH_TABLES,
    scores=[*WITH_TABLES.scores, Score("thin", 0.5, 2, reason="too few texts", sufficient=False)],
    provenance=dataclasses.replace(SAMPLE.provenance, models={"model.joblib": "sha256:01", "mine:predict": None}),
    guide=dataclasses.replace(
        WITH_TABLES.guide,
        formulas={
            "a": formulas.Mean("|value|", ["text"]),
            "b": formulas.LabelMetric("f1", "flag", "n", ["text"], 3),
            "c": formulas.Auc("flag", "value", True, "others"),
            "d": formulas.Effect("value", "n", ["text"], "flag", "distance", "text"),
            "e": formulas.Gap(["a"], ["n"], "ratio"),
            "f": formulas.Difference("a", "b"),
        },
    ),
)


def test_the_stored_sample_of_version_5_opens_whole(tmp_path):
    for path in (DATA / "results" / "v5.json", WITH_MODELS.save(tmp_path / "r.json")):
        assert whole(Result.load(path)) == whole(WITH_MODELS)


SOURCES = [
    f"{name} waited for the night bus, which was late again. 猫 {name}." for name in ("He", "A man") for _ in range(90)
]
WITH_EDITS = dataclasses.replace(
    WITH_MODELS,
    cases={
        "source": SOURCES,
        "text": [None if row == 7 else text.replace("He", f"No. {row % 5}") for row, text in enumerate(SOURCES)],
        "pair": [(text[:40], text[40:]) for text in SOURCES],
        "mixed": [1, 1.0, True, "1", None, math.nan, {1: ("a" * 200,)}, {"$float": "x"}, "\ud83d\ude00"] * 20,
        "value": [math.nan] * 9 + [-math.inf] * 9 + [-1e-300 / 3] * 162,
    },
    verdicts=[Verdict("gap", {}, False, "gap is inf; expected at most 0.1", math.inf, 1.5)],
    provenance=dataclasses.replace(WITH_MODELS.provenance, settings={"locale": "de"}, outside=["model.joblib"]),
    views=[
        cfcore.Intervals("Gaps", [cfcore.Estimate("a", 1)], undrawn=[cfcore.Estimate("b", 2)]),
        cfcore.Lines("Series", {"one": [cfcore.Panel("p", {"query": [1, 2]})]}, query=3),
    ],
    guide=dataclasses.replace(WITH_MODELS.guide, aliases={"Dutch": ["Holland"]}),
)


def test_the_stored_sample_of_version_6_opens_whole(tmp_path):
    for path in (DATA / "results" / "v6.json", WITH_EDITS.save(tmp_path / "r.json")):
        assert whole(Result.load(path)) == whole(WITH_EDITS)


def test_a_spread_has_the_quartiles_of_all_values_and_a_few_of_them():
    spread = cfcore.Spread.of("a", [*range(1001), math.inf])
    assert (spread.n, spread.quartiles, len(spread.points)) == (1001, [0, 250, 500, 750, 1000], 40)


@pytest.mark.parametrize("view", [{"kind": "lines"}, cfcore.Intervals("a", [cfcore.Estimate("b", "high")])])
def test_a_faulty_view_is_refused_at_once(view):
    with pytest.raises(InputError, match="Expected a view|Intervals.estimates"):
        Result([], views=[view])


def test_a_report_counts_the_findings_and_verdicts_past_ten(capsys):
    findings = [Finding("s", {}, f"F{i}", f"Finding {i}.") for i in range(12)]
    verdicts = [Verdict("s", {"g": i}, i >= 13, f"Verdict {i}.") for i in range(30)]
    verdicts.append(Verdict("s", {}, False, "Overall."))
    Result([Score("s", 1, 1), Score("hidden", 1, 1, detail=True)], findings=findings, verdicts=verdicts).report()
    out = capsys.readouterr().out
    assert "10. Finding 9.\n\nAnd 2 more: F10, F11." in out
    assert out.endswith("FAIL Verdict 8.\nFAIL s in 4 more groups\nPASS s in 17 groups\n")
    assert "FAIL Overall.\nFAIL Verdict 0." in out
    assert "hidden" not in out


def test_labels_that_are_tuples_and_nan_among_text_come_back(tmp_path):
    result = Result([Score("s", 1, 1, group={"label": (1, "a")})], {"label": [(1, "a"), math.nan, "nan", None]})
    assert whole(Result.load(result.save(tmp_path / "r.json"))) == whole(result)


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "r.json").write_text("old")
    with pytest.raises(InputError, match="JSON cannot"):
        Result([], {"thing": [object()]}).save(tmp_path / "r.json")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        SAMPLE.save(tmp_path / "r.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:50], "cannot be read as JSON"),
        (lambda text: "[]", "not a cfcore result"),
        (lambda text: text.replace('"schema_version": 6', '"schema_version": 7'), "Upgrade cfcore"),
        (lambda text: text.replace('"n": 4', '"n": "many"'), "damaged at scores.0.n"),
        (lambda text: text.replace('"notes"', '"motes"'), "damaged at notes"),
    ],
)
def test_a_file_that_is_no_result_is_refused_by_name(tmp_path, damage, message):
    path = SAMPLE.save(tmp_path / "r.json")
    path.write_text(damage(path.read_text()))
    with pytest.raises(InputError, match=f"r.json: .*{message}"):
        Result.load(path)


def test_inconsistent_parts_are_refused():
    with pytest.raises(InputError, match="differ in length"):
        Result([], {"a": [1], "b": []})
    with pytest.raises(InputError, match="2 scores are named 'a'"):
        Result([Score("a", 1, 1), Score("a", 2, 1)])


def test_to_pandas(monkeypatch):
    assert SAMPLE.to_pandas()["flag"].tolist() == [True, False]
    assert SAMPLE.to_pandas("scores")["n"].tolist() == [4, 2, 0]
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(MissingDependencyError, match="pip install pandas"):
        SAMPLE.to_pandas()


def test_the_report_gives_scores_reasons_notes_and_verdicts():
    words = " ".join(printed(SAMPLE).split())
    assert "gap 0.2500 0.1250 to inf 4 0.5 lower rate undefined 0" in words
    assert "Undefined: rate: no cases. Note: 1 text was skipped. FAIL gap is 0.25" in words


def test_a_value_without_cases_is_shown_as_undefined_and_a_tiny_one_is_not_zero():
    words = " ".join(printed(Result([Score("none", 0, 0), Score("tiny", 4.2e-5, 1)])).split())
    assert "none undefined 0 tiny 4.20e-05 1" in words


@pytest.mark.parametrize(("encoding", "cat"), [("utf-8", "猫"), ("ascii", "\\u732b")])
def test_users_text_stays_text_in_the_terminal(encoding, cat):
    text = "[red]:cat:\x1b[2J\u202e猫"
    output = printed(Result([Score(text, 1, 1)], notes=[text], name=text), encoding)
    assert output.count(f"[red]:cat:\\x1b[2J\\u202e{cat}") == 3


def test_a_score_without_cases_is_nan_even_from_a_file_that_stored_a_number(tmp_path):
    score = Score("time", 0.0, 0, (0, 0), 1.0)
    assert (math.isnan(score.value), score.interval, score.p_value) == (True, None, None)
    path = Result([score, Score("count", 0, 3)]).save(tmp_path / "result.json")
    document = json.loads(path.read_text())
    document["scores"][0]["value"] = 0.0
    path.write_text(json.dumps(document))
    assert dict(Result.load(path)) == pytest.approx({"time": math.nan, "count": 0}, nan_ok=True)


@pytest.mark.parametrize("key", ["$float", "$tuple", "$items", "$pieces"])
def test_a_key_that_is_spelt_as_a_tag_comes_back_from_any_field(key, tmp_path):
    result = Result(
        [Score("s", 1, 1, group={key: "1"})],
        verdicts=[Verdict("s", {key: "1"}, True, "Met.")],
        provenance=cfcore.Provenance({"use": "mine", "slots": {key: ["ab"]}, "limit": math.inf}),
        guide=cfcore.CaseGuide(aliases={key: ["ab"]}),
    )
    assert whole(Result.load(result.save(tmp_path / "r.json"))) == whole(result)


def test_numpy_values_within_a_cell_are_saved(tmp_path):
    result = Result([], {"span": [(np.int64(1), np.float32("inf")), {"at": np.arange(2), "ok": np.True_}]})
    assert Result.load(result.save(tmp_path / "r.json")).cases == {"span": [(1, math.inf), {"at": [0, 1], "ok": True}]}


def test_a_number_too_large_for_a_float_is_a_clear_error(tmp_path):
    (path := tmp_path / "r.json").write_text(f'{{"$float": {10**400}}}')
    with pytest.raises(InputError, match="cannot be read as JSON"):
        Result.load(path)


def test_a_cell_that_holds_itself_is_refused(tmp_path):
    (cell := []).append(cell)
    with pytest.raises(InputError, match="a value that JSON cannot"):
        Result([], {"cell": [cell]}).save(tmp_path / "r.json")
