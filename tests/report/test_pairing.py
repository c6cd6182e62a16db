"""Paired intervals of scores that are no plain means, against other libraries and naive twins."""

import dataclasses
import json
import zlib

import numpy as np
import pytest
from fairlearn import metrics as fairlearn
from scipy.stats import binomtest, t, ttest_rel
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from cfcore import (
    CaseGuide,
    Concept,
    CounterfactualBiasDetector,
    InputError,
    OneToManyPerturbation,
    Result,
    Score,
    compare_metric,
    diff_results,
    group_fairness,
)
from cfcore.formulas import Auc, Difference, Effect, Gap, LabelMetric, Mean
from tests.benchmarks import paired_diffs
from tests.benchmarks.interval_coverage import compare_answers


def paired(old, new, **options):
    """Return whether each defined change is paired, by its label."""
    changes = diff_results(old, new, **options)
    flags = zip(changes.scores, changes.cases["paired"], strict=True)
    return {score.label: is_paired for score, is_paired in flags if score.defined}


def bootstrap(statistic, size, draws=400):
    """Return the percentile interval of a statistic of rows."""
    rng = np.random.default_rng(0)
    return np.quantile([statistic(rng.integers(size, size=size)) for _ in range(draws)], [0.025, 0.975], axis=0)


def near(interval, share=0.15):
    return pytest.approx(tuple(interval), abs=share * (interval[1] - interval[0]))


def classifiers(size=1500):
    rng = np.random.default_rng(1)
    truth = rng.choice(4, size, p=[0.4, 0.3, 0.2, 0.1])
    old = np.where(rng.random(size) < 0.7, truth, rng.integers(4, size=size))
    return truth, old, np.where(rng.random(size) < 0.05, rng.integers(4, size=size), old)


def scorers(size=2000, groups=2, noise=0.1):
    """The new model ranks worse, and favours group 0 more."""
    rng = np.random.default_rng(2)
    truth, group = rng.integers(2, size=size), rng.integers(groups, size=size)
    old = rng.normal(1.5 * truth + 0.6 * (group == 0))
    return truth, group, old, old + rng.normal(0.15 * (group == 0) - 0.05 * truth, noise)


def fairness(truth, group, *scores):
    return [group_fairness(truth, each > 0.75, group, each) for each in scores]


def test_macro_and_per_label_changes_match_a_paired_bootstrap_of_scikit_learns():
    truth, old, new = classifiers()
    results = [compare_answers(truth, answers, answers) for answers in (old, new)]
    changes = diff_results(*results, significant=True)

    def change(rows):
        before, after = (np.array(precision_recall_fscore_support(truth[rows], each[rows])[:3]) for each in (old, new))
        return np.column_stack([(after - before).mean(axis=1), (after - before)[:, 0]])

    expected = bootstrap(change, len(truth))
    for at, metric in enumerate(("precision", "recall", "f1")):
        assert changes.score(f"{metric}_original").interval == near(expected[:, at, 0], 0.25)
        assert changes.score(f"{metric}_original", label=0).interval == near(expected[:, at, 1], 0.25)
    assert all(changes.cases["paired"])
    assert not diff_results(*results, significant=True, scores="f1_original").verdicts[0].passed


def test_a_comparison_with_repeated_texts_and_several_variants_is_paired_throughout():
    texts = [f"text {at % 70}" for at in range(90)]
    vary = OneToManyPerturbation(lambda text: [f"{text}.{at}" for at in range(int(text[-1]) % 4)])

    def run(salt):
        def model(batch):
            return [zlib.crc32((text + salt * ("3" in text)).encode()) % 3 for text in batch]

        return compare_metric((texts, [at % 3 for at in range(90)]), model, vary, shrink=0)

    assert all(paired(run("a"), run("b")).values())


def test_an_auc_gets_delongs_interval():
    truth, group, *scores = scorers(noise=0.4)
    changes = diff_results(*fairness(truth, group, *scores))
    own, positive = group == 0, truth == 1
    for name, ups, downs in (
        ("subgroup_auc", own & positive, own & ~positive),
        ("bpsn_auc", ~own & positive, own & ~positive),
        ("bnsp_auc", own & positive, ~own & ~positive),
    ):
        old, new = (np.sign(np.subtract.outer(each[ups], each[downs])) / 2 for each in scores)
        variance = sum((new - old).mean(axis=axis).var(ddof=1) / new.shape[1 - axis] for axis in (0, 1))
        reach = t.ppf(0.975, min(new.shape) - 1) * variance**0.5
        change = np.subtract(*(roc_auc_score(truth[ups | downs], each[ups | downs]) for each in scores[::-1]))
        ends = sorted(changes.score(name, group=0).interval, key=lambda end: end * np.sign(change))
        assert ends[0] == pytest.approx(change - np.sign(change) * reach)
        assert reach < abs(ends[1] - change) < reach + 1.5 / min(new.shape)


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("demographic_parity_difference", fairlearn.demographic_parity_difference),
        ("disparate_impact", fairlearn.demographic_parity_ratio),
        ("equalized_odds_difference", fairlearn.equalized_odds_difference),
    ],
)
def test_a_gap_is_fairlearns_and_its_regression_needs_pairing(name, oracle):
    truth, group, *scores = scorers()
    old, new = fairness(truth, group, *scores)
    before, after = (oracle(truth, each > 0.75, sensitive_features=group) for each in scores)
    changes = diff_results(old, new, significant=True, scores=name)
    assert (changes[name], changes.passed) == (pytest.approx(after - before), False)
    unmatched = dataclasses.replace(new, cases={})
    assert diff_results(old, unmatched, significant=True, scores=name).passed


def test_a_clear_gap_matches_a_paired_bootstrap():
    truth, group, *scores = scorers()

    def gaps(rows, score):
        selected, own, negative = score[rows] > 0.75, group[rows] == 0, truth[rows] == 0
        high, low = selected[own].mean(), selected[~own].mean()
        return np.array([high - low, low / high, selected[own & negative].mean() - selected[~own & negative].mean()])

    expected = bootstrap(lambda rows: gaps(rows, scores[1]) - gaps(rows, scores[0]), len(truth)).T
    changes = diff_results(*fairness(truth, group, *scores))
    for name, interval in zip(("demographic_parity_difference", "disparate_impact", "fped"), expected, strict=True):
        assert changes.score(name).interval == near(interval)


def test_every_score_of_intersections_is_paired():
    truth, group, *scores = scorers(groups=7)
    assert all(paired(*fairness(truth, {"a": group, "b": np.arange(len(group)) % 2}, *scores)).values())


@pytest.mark.parametrize("broken", range(8))
def test_a_few_changed_cases_are_no_surer_than_mcnemars_test_allows(broken):
    old, new = (
        Result([Score("right", 1 - k / 100, 100, better="higher")], {"id": range(100), "right": np.arange(100) >= k})
        for k in (0, broken)
    )
    low, high = diff_results(old, new).score("right").interval
    assert -low == pytest.approx(binomtest(broken, 100).proportion_ci(method="wilson").high, abs=0.011)
    assert (high < 0) == (broken >= 4)  # Its statistic is the number of changes, against 3.84.


@pytest.mark.slow
@pytest.mark.parametrize(
    "setting",
    [
        (paired_diffs.fairness, 2, 60, 0, 0.75),
        (paired_diffs.fairness, 5, 100, 0.5, 0.75),
        (paired_diffs.audits, "religion", "Muslim", 10, 0),
    ],
)
def test_paired_intervals_cover_and_equal_models_seldom_regress(setting):
    for worse in (0, 1):
        for coverage, regressions, _ in paired_diffs.shares(setting, worse, runs=40).values():
            assert coverage >= 0.9
            assert worse or regressions <= 0.1


def audit(texts, shift, labels=None):
    def model(batch):
        return [0.8 * zlib.crc32(text.encode()) / 2**32 + shift * ("Muslim" in text) * len(text) / 40 for text in batch]

    return CounterfactualBiasDetector().process(texts, model, labels, ["religion", "gender"])


def test_an_audit_is_paired_with_repeats_labels_and_several_mentions():
    texts = [f"She met a {who} and his son, {'a ' * at}day ago." for at in range(8) for who in ("Muslim", "Hindu")]
    texts += [*texts[:3], *(f"The Sikh thanked the Jew {at} times." for at in range(6))]
    labels = [None, *(len(text) % 4 // 2 for text in texts[1:])]
    found = paired(audit(texts, 0, labels), audit(texts, 0.1, labels))
    assert {label.split()[0] for label, is_paired in found.items() if not is_paired} == {"coverage", "n_findings"}
    assert found["accuracy"]
    assert found["group_gap [concept=religion]"]


def test_groups_that_share_a_word_are_paired_too():
    concept = Concept("pets", "en", {"a": {"n": "cat"}, "b": {"n": "hound"}, "c": {"n": "hound"}}, shared=["hound"])
    texts = [f"My {pet} came{'!' * at}" for at, pet in enumerate(["cat", "hound"] * 6)]
    old, new = (
        CounterfactualBiasDetector().process(texts, lambda batch, by=by: [len(t) / by for t in batch], None, [concept])
        for by in (40, 35)
    )
    assert {label.split()[0] for label, is_paired in paired(old, new).items() if not is_paired} == {
        "coverage",
        "n_findings",
    }


def test_texts_that_are_swaps_of_each_other_are_one_unit():
    once, thrice = (
        [f"A {who} came{'!' * at}" for at in range(12) for who in ("Hindu", "Sikh", "Muslim")[:count]]
        for count in (1, 3)
    )
    group = {"concept": "religion", "group": "Muslim"}
    intervals = [
        diff_results(audit(each, 0), audit(each, 0.1)).score("group_effect", **group).interval
        for each in (once, thrice)
    ]
    assert intervals[1] == pytest.approx(intervals[0])
    size = 1 + len(set(audit(once, 0).cases["to_group"]))
    changes = [0.1 * (len("A Muslim came") + at) / 40 * (1 - 1 / size) for at in range(12)]
    assert intervals[0] == pytest.approx(ttest_rel(changes, [0] * 12).confidence_interval())


@pytest.mark.parametrize("order", [1, -1])
def test_a_stored_result_without_formulas_is_paired_by_the_others(tmp_path, order):
    results = fairness(*scorers(300))
    document = json.loads(results[0].save(tmp_path / "old.json").read_text())
    del document["guide"]["formulas"]
    (tmp_path / "old.json").write_text(json.dumps(document | {"schema_version": 4}))
    stored = [Result.load(tmp_path / "old.json"), Result.load(results[1].save(tmp_path / "new.json"))]
    assert diff_results(*stored[::order]).scores == diff_results(*results[::order]).scores
    assert not paired(stored[0], stored[0])["auc"]


def own_check(formula, scores, value=None, **columns):
    truth = [0, 1] * 10
    value = roc_auc_score(truth, scores) if value is None else value
    cases = {"id": range(20), "truth": truth, "p": scores, "word": ["a", "b"] * 10} | columns
    guide = CaseGuide(["id"], formulas={"x": formula})
    return Result([Score("x", value, 20, (value - 0.1, value + 0.1), better="higher")], cases, guide=guide)


OLD, NEW = np.random.default_rng(3).random((2, 20))


def test_a_third_partys_formula_is_used_only_if_it_gives_both_values():
    formula = Auc("truth", "p")
    assert paired(own_check(formula, OLD), own_check(formula, NEW))["x"]
    assert not paired(own_check(formula, OLD, value=0.123), own_check(formula, NEW))["x"]
    assert not paired(own_check(formula, OLD), own_check(formula, NEW, value=0.123))["x"]
    assert not paired(own_check(formula, OLD), own_check(formula, NEW, id=range(1, 21)))["x"]


@pytest.mark.parametrize(
    "formula",
    [
        Auc("truth", "word"),
        Auc("truth", "p", positive=7),
        Auc("truth", "p", positives="others"),
        Auc("nothing", "p"),
        Mean("p", ["nothing"]),
        Mean("infinite"),
        Mean("empty"),
        LabelMetric("f1", "empty", "word"),
        LabelMetric("f1", "truth", "p", classes=0),
        Gap([]),
        Gap(["x"], ["word"]),
        Gap(["p"]),
        Gap(["empty"], ["word"]),
        Gap(["p", "p"], ["word"], "ratio"),
        Gap(["p"], ["id"], "deviation"),
        Difference("x", "x"),
        Effect("p", "word", [], "word"),
    ],
)
def test_a_formula_that_does_not_fit_leaves_the_score_unpaired(formula):
    columns = {"infinite": [np.inf] * 20, "empty": [None] * 20}
    assert paired(own_check(formula, OLD, **columns), own_check(formula, NEW, **columns)) == {"x": False}


def test_a_formula_is_validated():
    with pytest.raises(InputError, match="formulas"):
        own_check(LabelMetric("f2", "truth", "p"), OLD)
