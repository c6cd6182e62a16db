import math

import numpy as np
import pytest
from scipy.stats import ttest_rel

import cfcore
from cfcore import CaseGuide, InputError, Provenance, Result, Score, diff_results
from cfcore.cli import main

RNG = np.random.default_rng(0)
OLD = RNG.random(30)
NEW = OLD + RNG.normal(0.02, 0.01, 30)


def result(values, ids=range(30), better="lower", value=None, **fields):
    mean = np.mean(values) if value is None else value
    return Result(
        [Score("loss", mean, len(values), (mean - 0.3, mean + 0.4), better=better)],
        {"id": ids, "loss": values},
        **fields,
    )


def test_matching_cases_give_the_paired_t_interval_in_any_order():
    changes = diff_results(result(OLD), result(NEW[::-1], range(30)[::-1]))
    assert changes["loss"] == pytest.approx(NEW.mean() - OLD.mean())
    assert changes.score("loss").interval == pytest.approx(ttest_rel(NEW, OLD).confidence_interval())
    assert (changes.cases["paired"], changes.passed) == ([True], False)


@pytest.mark.parametrize(
    "new", [result(NEW, range(1, 31)), result(NEW, value=np.median(NEW)), result(NEW[:-1], range(29))]
)
def test_other_cases_or_a_score_that_is_no_mean_are_not_paired(new):
    changes = diff_results(result(OLD), new)
    assert changes.score("loss").interval == pytest.approx((changes["loss"] - 0.5, changes["loss"] + 0.5))
    assert any("unpaired" in note for note in changes.notes)


def test_the_rows_of_a_unit_are_not_independent_evidence():
    ids, guide = np.repeat(range(30), 5), CaseGuide(["id"], "id")
    changes = diff_results(*(result(np.repeat(values, 5), ids, guide=guide) for values in (OLD, NEW)))
    assert changes.score("loss").interval == pytest.approx(ttest_rel(NEW, OLD).confidence_interval())


def test_a_score_may_weigh_units_alike_and_take_absolute_values():
    ids, guide = np.repeat(range(30), range(1, 31)), CaseGuide(["id"], "id", {"loss": "|loss|"})
    changes = diff_results(*(result(-values[ids], ids, value=values.mean(), guide=guide) for values in (OLD, NEW)))
    assert changes.score("loss").interval == pytest.approx(ttest_rel(NEW, OLD).confidence_interval())


@pytest.mark.parametrize(
    ("new", "options", "passed"),
    [
        (result(OLD), {}, True),
        (result(OLD - 0.1), {}, True),
        (result(NEW), {}, False),
        (result(NEW), {"tolerance": 0.03}, True),
        (result(NEW), {"significant": True}, False),
        (result(NEW, range(1, 31)), {"significant": True}, True),
        (Result([Score("loss", 0.9, 30, better="lower")]), {"significant": True}, False),
        (Result([Score("loss", 0, 0, better="lower")]), {"tolerance": 9}, False),
    ],
)
def test_a_regression_is_a_move_the_worse_way_or_a_lost_score(new, options, passed):
    assert diff_results(result(OLD), new, **options).passed is passed


def test_the_direction_is_the_scores_own_and_nothing_to_gate_is_no_pass():
    assert diff_results(*(result(values, better="higher") for values in (OLD, NEW))).passed
    assert not diff_results(*(result(OLD, better=None) for _ in range(2))).passed


def test_a_group_that_is_gone_fails_and_a_new_one_is_listed():
    old, new = (Result([Score("a", 1, 5, better="lower", group={"g": g}) for g in groups]) for groups in ("xy", "xz"))
    changes = diff_results(old, new)
    assert [(verdict.group["g"], verdict.passed) for verdict in changes.verdicts] == [("y", False), ("x", True)]
    assert math.isnan(changes.score("a", g="z").value)


def test_the_built_in_checks_are_paired():
    texts, X = [f"He is number {at}." for at in range(12)], RNG.normal(size=(12, 9))

    def model(cut):
        return lambda texts: [sum(map(ord, text)) % cut / cut for text in texts]

    checks = {
        "sparsity": lambda k: cfcore.Evaluator(["sparsity"]).evaluate(X, np.where(k / 9 < X, 0, X)),
        "accuracy_perturbed": lambda k: cfcore.compare_accuracy((texts, [0, 1] * 6), model(k), "add_typos"),
        "flip_rate": lambda k: cfcore.invariance(texts, model(k), cfcore.add_typos(3)),
        "mean_score": lambda k: cfcore.mean_score("{name} {a|b}", model(k)),
        "tpr": lambda k: cfcore.group_fairness([1] * 12, k / 9 < X[:, 0], list("ab") * 6),
        "counterfactual_score": lambda k: cfcore.CounterfactualBiasDetector().process(
            texts, model(k), None, ["gender"]
        ),
    }
    for name, check in checks.items():
        assert diff_results(check(5), check(7), scores=name).cases["paired"].count(True), name
    assert all(diff_results(*map(checks["counterfactual_score"], (5, 7)), scores="ctf_gap").cases["paired"])


def test_rows_are_paired_by_number_only_if_the_data_is_the_same():
    def evaluate(X, cells):
        return cfcore.Evaluator(["sparsity"]).evaluate(X, X + (np.arange(9) < cells), y=[0] * 6, y_cf=[1, 1, 0] * 2)

    X, cells = RNG.normal(size=(6, 9)), np.arange(6)[:, None]
    assert diff_results(evaluate(X, cells), evaluate(X, cells + 1)).cases["paired"] == [True, True]
    assert diff_results(evaluate(X, cells), evaluate(X + 1, cells + 1)).cases["paired"] == [False, False]
    old, same, other = (
        cfcore.group_fairness(y, [1, 0, 0] * 4, list("ab") * 6) for y in ([1] * 12, [1] * 12, [0] + [1] * 11)
    )
    assert [diff_results(old, new, scores="fnr").cases["paired"][0] for new in (same, other)] == [True, False]


def test_every_kind_of_change_is_printed(capsys):
    def scores(rate, hidden, *more):
        return Result([Score("a", rate, 9, better="higher"), Score("a", hidden, 9, group={"g": 1}, gated=False), *more])

    diff_results(scores(0.900002, 1), scores(0.900001, 0, Score("b", 0.25, 9))).report()
    out = " ".join(capsys.readouterr().out.split())
    for shown in ("went from 0.900002 to 0.900001", "g=1 -1.0000", "b: it was absent, and is 0.2500"):
        assert shown in out


def test_a_check_with_nothing_to_gate_fails_only_alone(tmp_path):
    result(OLD, better=None).save(tmp_path / "a.json")
    assert main(["diff", str(tmp_path), str(tmp_path)]) == 1
    result(OLD).save(tmp_path / "b.json")
    assert main(["diff", str(tmp_path), str(tmp_path)]) == 0


@pytest.mark.parametrize(
    ("new", "options", "message"),
    [
        (result(NEW, provenance=Provenance({"use": "b"})), {}, "different checks: a and b"),
        (Result([Score("gain", 1, 1)]), {}, "no score in common"),
        (result(NEW), {"scores": "los"}, "Did you mean 'loss'"),
        (result(NEW), {"tolerance": math.nan}, "tolerance"),
        ("new.json", {}, "Result.load"),
    ],
)
def test_what_cannot_be_compared_is_refused(new, options, message):
    with pytest.raises(InputError, match=message):
        diff_results(result(OLD, provenance=Provenance({"use": "a"})), new, **options)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("old/a.json new/a.json", 1, "FAIL loss went from"),
        ("new/a.json old/a.json", 0, "1 passed, 0 failed"),
        ("old/a.json new/a.json --tolerance 0.05 --out changes", 0, "report.html"),
        ("old new --tolerance 0.05", 1, "The new run lacks this check"),
        ("new old", 0, "b.json is new"),
        ("new old --score los", 2, "Did you mean 'loss'"),
        ("old new/a.json", 2, "two result files, or two folders"),
    ],
)
def test_the_command_takes_files_or_folders(tmp_path, monkeypatch, capsys, arguments, status, message):
    monkeypatch.chdir(tmp_path)
    for name, values in {"old/a.json": OLD, "old/b.json": OLD, "new/a.json": NEW}.items():
        result(values).save(name)
    assert main(["diff", *arguments.split()]) == status
    assert message in "".join(capsys.readouterr())


def test_the_notes_say_when_the_model_differs():
    def notes(*models):
        return " ".join(diff_results(*(result(OLD, provenance=Provenance(models=each)) for each in models)).notes)

    assert "it was m.joblib (1), and is m.joblib (2)" in notes({"m.joblib": "1"}, {"m.joblib": "2"})
    assert "it was a:f, and is a:g" in notes({"a:f": None}, {"a:g": None})
    assert "model" not in notes({"a:f": None}, {"a:f": None}) + notes({}, {"a:f": None})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ((1, True), (1, False), "now has too little evidence"),
        ((1, False), (1, False), "No score could regress"),
        ((1, False), (2, False), "went from"),
    ],
)
def test_too_little_evidence_passes_no_diff(old, new, message):
    results = (Result([Score("a", value, 3, better="lower", sufficient=enough)]) for value, enough in (old, new))
    [verdict] = diff_results(*results).verdicts
    assert not verdict.passed
    assert message in verdict.message


def test_a_count_with_no_interval_regresses_on_any_rise():
    old, new = (Result([Score("n_findings", count, 50, better="lower")]) for count in (0, 1))
    assert [diff_results(*pair, significant=True).passed for pair in ((old, new), (new, old))] == [False, True]
