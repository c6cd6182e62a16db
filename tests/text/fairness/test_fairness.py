import functools
import math

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fairlearn
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, confusion_matrix, precision_score, roc_auc_score
from sklearn.pipeline import make_pipeline

from cfcore import InputError, Result, diff_results, group_fairness, run_config
from cfcore_text.demo.classifier import model as sentiment
from tests.samples import public_texts

ORACLES = {
    "selection_rate": fairlearn.selection_rate,
    "accuracy": accuracy_score,
    "precision": functools.partial(precision_score, zero_division=np.nan),
    "tpr": fairlearn.true_positive_rate,
    "fpr": fairlearn.false_positive_rate,
    "tnr": fairlearn.true_negative_rate,
    "fnr": fairlearn.false_negative_rate,
    "npv": functools.partial(precision_score, pos_label=0, zero_division=np.nan),
    "false_discovery_rate": lambda y, predicted: share_of_column(y, predicted, 0, 1),
    "false_omission_rate": lambda y, predicted: share_of_column(y, predicted, 1, 0),
    "base_rate": lambda y, _: fairlearn.selection_rate(y, y),
}
GAPS = {
    "demographic_parity_difference": fairlearn.demographic_parity_difference,
    "disparate_impact": fairlearn.demographic_parity_ratio,
    "equalized_odds_difference": fairlearn.equalized_odds_difference,
}


def share_of_column(y, predicted, truth, prediction):
    column = confusion_matrix(y, predicted, labels=[0, 1])[:, prediction]
    return column[truth] / column.sum() if column.any() else np.nan


def synthetic():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"target": rng.choice(list("abc"), 600), "kind": rng.integers(2, size=600)})
    rows["label"] = rng.integers(2, size=600)
    return rows.assign(score=(0.3 * rows.label + 0.2 * (rows.target == "a") + 0.6 * rng.random(600)).round(1))


@functools.cache
def hatecheck():
    rows = pd.read_csv(public_texts("hatecheck.csv"))
    train = rows[rows.templ_id % 3 == 0]
    model = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(train.text, train.label)
    return rows.assign(score=model.predict_proba(rows.text)[:, 1], kind=rows.templ_id % 2)


@pytest.mark.parametrize("load", [synthetic, lambda: hatecheck().dropna()], ids=["synthetic", "hatecheck"])
def test_scores_equal_fairlearns_and_scikit_learns(load):
    rows = load()
    y, score, predicted = rows.label, rows.score, (rows.score > 0.6).astype(int)
    result = group_fairness(y, predicted, rows[["target", "kind"]], score)
    assert result["auc"] == pytest.approx(roc_auc_score(y, score), abs=1e-12)
    for names in (["target"], ["kind"], ["target", "kind"]):
        frame = fairlearn.MetricFrame(metrics=ORACLES, y_true=y, y_pred=predicted, sensitive_features=rows[names])
        for key, rates in frame.by_group.iterrows():
            group = dict(zip(names, key if names[1:] else [key], strict=True))
            own = (rows[names] == pd.Series(group)).all(axis=1)
            picks = {"subgroup_auc": own, "bpsn_auc": own != (y == 1), "bnsp_auc": own == (y == 1)}
            expected = dict(rates) | {name: roc_auc_score(y[pick], score[pick]) for name, pick in picks.items()}
            assert {name: result.score(name, **group).value for name in expected} == pytest.approx(expected, abs=1e-12)
        expected = {name: gap(y, predicted, sensitive_features=rows[names]) for name, gap in GAPS.items()}
        distances = (frame.by_group - frame.overall).abs().sum()
        expected |= {"fped": distances["fpr"], "fned": distances["fnr"]}
        ranges = frame.difference()
        expected |= {f"{name}_difference": ranges[name] for name in ("npv", "base_rate")}
        expected["predictive_parity_difference"] = ranges["precision"]
        group = {} if names[1:] else {"attribute": names[0]}
        assert {name: result.score(name, **group).value for name in expected} == pytest.approx(expected, abs=1e-12)
        assert {name: result[name] for name in ORACLES} == pytest.approx(dict(frame.overall), abs=1e-12)
    assert all(score.interval[0] <= score.value <= score.interval[1] for score in result.scores)


def test_hatechecks_rows_without_a_target_are_named_and_once_filled_have_no_tpr():
    rows = hatecheck()
    with pytest.raises(InputError, match=f"row {rows.target.isna().argmax()} of groups is missing"):
        group_fairness(rows.label, rows.score > 0.6, rows.target)
    result = group_fairness(rows.label, rows.score > 0.6, rows.target.fillna("none"))
    assert (result.score("tpr", target="none").defined, result.score("fpr", target="none").n) == (False, 292)


def test_a_rate_without_a_denominator_is_undefined_and_left_out_of_the_gaps():
    result = group_fairness([1, 0, 1, 0, 0, 0], [1, 0, 1, 0, 0, 0], list("aabbcc"), range(6))
    tpr = result.score("tpr", group="c")
    assert (math.isnan(tpr.value), tpr.n, tpr.reason) == (True, 0, "none of 2 rows is truly positive")
    assert result.score("selection_rate", group="c").n == 2
    assert [result.score(f"{kind}_auc", group="c").defined for kind in ("subgroup", "bpsn", "bnsp")] == [
        False,
        True,
        False,
    ]
    assert (result["equalized_odds_difference"], result["fned"], result["disparate_impact"]) == (0, 0, 0)
    assert any("[group=c]" in note for note in result.notes)


def test_no_gap_is_claimed_where_none_can_be_measured():
    alone = group_fairness([1, 0], [1, 0], ["a", "a"])
    assert not any(alone.score(name).defined for name in (*GAPS, "fped", "fned"))
    nobody = group_fairness([1, 0, 0, 0], [0, 0, 0, 0], list("aabb"))
    assert [nobody.score(name).defined for name in GAPS] == [True, False, False]


def test_a_group_that_is_always_selected_has_no_npv_and_its_gap_says_so():
    result = group_fairness([1, 0, 1, 0, 0, 1], [1, 1, 0, 0, 0, 1], list("aabbcc"))
    assert result.score("false_omission_rate", group="a").reason == "none of 2 rows is predicted negative"
    assert result["npv_difference"] == 0.5
    assert any("npv_difference leaves that out: [group=a]" in note for note in result.notes)


def test_a_diff_pairs_the_predictive_values_and_gates_those_with_a_direction():
    rows = synthetic()
    predicted = rows.score > 0.5
    old, new = (group_fairness(rows.label, each, rows.target) for each in (predicted, predicted ^ (rows.target == "b")))
    diff = diff_results(old, new)
    assert all(diff.cases["paired"])
    worse = {verdict.score for verdict in diff.verdicts if not verdict.passed}
    assert {"npv", "false_discovery_rate", "false_omission_rate", "npv_difference"} <= worse
    assert not any(verdict.score.startswith("base_rate") for verdict in diff.verdicts)


def rows_with(*selected_of):
    predicted = [int(row < selected) for selected, size in selected_of for row in range(size)]
    return [0] * len(predicted), predicted, [at for at, (_, size) in enumerate(selected_of) for _ in range(size)]


def test_two_groups_get_newcombes_published_interval():
    result = group_fairness(*rows_with((56, 70), (48, 80)))
    assert result.score("demographic_parity_difference").interval == pytest.approx((0.0524, 0.3339), abs=5e-5)


def test_a_gap_among_many_equal_groups_is_not_a_finding():
    rng, found = np.random.default_rng(0), 0
    for _ in range(40):
        result = group_fairness(*rng.integers(2, size=(2, 400)), rng.integers(10, size=400))
        found += bool(result.findings) or result.score("demographic_parity_difference").interval[0] > 0
    assert found <= 5


def test_a_finding_names_the_surest_gap_and_not_a_tiny_group():
    [finding, _] = group_fairness(*rows_with((1, 1), (300, 500), (100, 500), (0, 1))).findings
    assert "60.0% for group=1 (n = 500), but 20.0% for group=2" in finding.message


@pytest.mark.parametrize(
    ("yes", "no", "options"),
    [
        (True, False, {}),
        (1, -1, {}),
        ("1", "0", {}),
        (1.0, 0.0, {}),
        ("bad", "ok", {"pos_label": "bad"}),
        (0, 1, {"pos_label": 0}),
    ],
)
def test_labels_may_be_of_any_kind(yes, no, options):
    result = group_fairness([yes, yes, no, no], [yes] * 4, np.array([["a", "x"]] * 4), **options)
    assert (result["precision"], result["tpr"], result["fpr"]) == (0.5, 1, 1)


def test_further_labels_count_as_negative_but_accuracy_tells_them_apart():
    result = group_fairness(list("abc"), list("acb"), list("xxy"), pos_label="a")
    assert (result["tnr"], result["accuracy"]) == (1, 1 / 3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        *(({"groups": ["a", missing, "b"]}, "row 1 of groups is missing") for missing in (None, np.nan, pd.NA, " ")),
        ({"groups": {"sex": ["a", "b", None]}}, "row 2 of sex is missing"),
        ({"groups": ["a", "b"]}, "y_true has 3 rows, but group has 2"),
        ({"groups": [("a", 1), ("a", None), ("b", 2)]}, "row 1 of group_1 is missing"),
        ({"y_true": list("pnp"), "y_pred": list("xxn"), "pos_label": "p"}, "Never predicted: 'p'"),
        ({"y_pred": [1, 0, "1"]}, "'1' is predicted, but the true label is spelt 1"),
        ({"groups": "abc"}, "single str"),
        ({"y_true": [1, None, 0]}, "row 1 of y_true"),
        ({"y_pred": [0.2, 0.9, 0.4]}, "Probabilities go in y_score"),
        ({"y_pred": ["p", "n", "p"]}, "never match"),
        ({"y_true": list("pnp"), "y_pred": list("ppn")}, "pos_label must say"),
        ({"y_true": [1, 2, 1], "y_pred": [1, 2, 2]}, "pos_label must say"),
        ({"pos_label": "yes"}, "no row has the label 'yes'"),
        ({"y_score": [0.1, np.inf, 0.3]}, "row 1 of y_score"),
        ({"y_score": np.ones((3, 2))}, "one column"),
        ({"y_true": [], "y_pred": [], "groups": []}, "empty"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        group_fairness(**{"y_true": [1, 0, 1], "y_pred": [1, 1, 0], "groups": list("aab")} | changes)


@pytest.fixture
def run(tmp_path):
    def run(table, keys):
        (tmp_path / "d.csv").write_text(table, encoding="utf-8")
        (tmp_path / "c.toml").write_text(f'[[checks]]\nuse = "group_fairness"\ndata = "d.csv"\n{keys}')
        run_config(tmp_path / "c.toml", tmp_path)
        return Result.load(tmp_path / "group_fairness.json")

    return run


def test_a_config_reads_predictions_from_a_file(run):
    table = "Label;guess;p;target\n1;1.0;0,9;a\n0;1;0,95;a \n1;0;1e-1;b\n0;0;0;b\n"
    result = run(table, 'groups = "target"\ny_pred = "guess"\ny_score = "p"\nexpect = { tpr = { min = 0.5 } }')
    expected = group_fairness([1, 0, 1, 0], [1, 1, 0, 0], {"target": list("aabb")}, [0.9, 0.95, 0.1, 0])
    assert repr(result.scores) == repr(expected.scores)
    assert [verdict.group for verdict in result.verdicts if not verdict.passed] == [{"target": "b"}]


@pytest.mark.parametrize(
    ("cells", "scores"), [(("1,250", "\N{MINUS SIGN}0,5"), [1.25, -0.5]), (("1,234", "999.5"), [1234, 999.5])]
)
def test_a_column_of_scores_has_one_decimal_mark(run, cells, scores):
    table = "label;guess;p;who\n1;1;{};a\n0;0;{};b\n".format(*cells)
    assert run(table, 'groups = "who"\ny_pred = "guess"\ny_score = "p"').cases["y_score"] == scores


@pytest.mark.parametrize("cell", ["NA", "inf", "1_0", "0,5"])
def test_a_score_that_is_no_finite_number_is_quoted(run, cell):
    with pytest.raises(InputError, match=f"line 3: y_score is '{cell}', not a finite number"):
        run(f"label;guess;p;who\n1;1;0.5;a\n0;0;{cell};b\n", 'groups = "who"\ny_pred = "guess"\ny_score = "p"')


def test_a_config_asks_a_model(run):
    rows = pd.DataFrame({"text": ["helpful", "rude", "old quick", "slow"], "who": list("aabb")})
    rows["label"] = ["positive", "negative"] * 2
    result = run(
        rows.to_csv(index=False), 'groups = "who"\nmodel = "cfcore_text.demo.classifier:model"\npos_label = "negative"'
    )
    scores = sentiment.predict_proba(rows.text)[:, 0]
    assert repr(result.scores) == repr(
        group_fairness(rows.label, sentiment.predict(rows.text), rows.who, scores, pos_label="negative").scores
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('groups = "who"\ny_pred = "guess"', "d.csv: line 4: who is missing"),
        ('groups = "woh"\ny_pred = "guess"', "Did you mean 'who'"),
        ('groups = "guess"', "either a model, or y_pred"),
        ('groups = "guess"\ny_pred = "guess"\ny_score = "who"', "line 4: y_score is missing"),
        ('groups = "guess"\ny_pred = "guess"\nexpect = { auc = { min = 0 } }', "no score named 'auc'"),
    ],
)
def test_a_configs_error_names_the_place(run, keys, message):
    with pytest.raises(InputError, match=message):
        run("label,guess,who\n1,1,a\n\n0,1,\n", keys)


def test_bands_keep_their_order_and_can_be_saved(tmp_path):
    result = group_fairness([1, 0, 1], [1, 0, 0], pd.cut([50, 7, 1], [0, 5, 10, 100]))
    scores = Result.load(result.save(tmp_path / "r.json")).scores
    assert [score.group["group"] for score in scores if score.name == "tpr" and score.group] == [
        "(0, 5]",
        "(5, 10]",
        "(10, 100]",
    ]


@pytest.mark.parametrize(
    ("yes", "no", "answer", "keys"), [("True", "False", 0, ""), ("p", "n", "n", 'pos_label = "p"')]
)
def test_a_model_that_never_predicts_the_positive_label_is_measured(run, tmp_path, yes, no, answer, keys):
    (tmp_path / "mine.py").write_text(f"def model(texts): return [{answer!r}] * len(texts)")
    result = run(f"text,label,who\na,{yes},x\nb,{no},y\n", f'groups = "who"\nmodel = "mine:model"\n{keys}')
    assert (result["tpr"], result["tnr"], "never predicted" in result.summary[1]) == (0, 1, True)
