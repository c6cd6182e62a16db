import time

import numpy as np
import pytest
from scipy import stats

from cfcore import Evaluator, Explanations, InputError, Metric, Result, compare, explain, run_config
from tests.samples import load
from tests.series.comparison.methods import LOG, Spike, Width, by_method, data_set, is_positive


def test_solving_only_the_easy_query_does_not_win():
    methods = {"easy": Spike(1, 1.1), "thorough": Spike(5)}
    result = compare({"a": data_set()}, methods, ["sparsity", {"use": "proximity", "p": 1}])
    assert by_method(result, "validity") == {"easy": 1 / 8, "thorough": 1}
    score = result.score("sparsity", dataset="a", model="model", method="thorough")
    assert (score.value, score.n, result.score("common_queries", dataset="a", model="model").value) == (0.5, 1, 1)
    # On the one common query, a first rank earns 1 and a second 1/2. Each of the other seven earns its solver 1.
    assert by_method(result, "weighted_score") == pytest.approx({"easy": 2.5 / 3 / 8, "thorough": (2 / 3 + 7) / 8})
    assert "only 1 of 8 queries were solved by every method" in result.findings[0].message
    assert "too few data sets" in result.summary[-1]


def test_validity_counts_even_if_it_has_no_weight():
    methods = {"shaky": Spike(1, crash_below=-3), "thorough": Spike(5)}
    result = compare({"a": data_set()}, methods, ["sparsity"], weights={"sparsity": 1})
    assert by_method(result, "weighted_score") == {"shaky": 5 / 8, "thorough": (5 / 2 + 3) / 8}
    assert by_method(result, "pareto_front") == {"shaky": 1, "thorough": 1}


class Answering:
    def __init__(self, answer):
        self.explain = answer


def test_a_data_set_with_no_query_in_common_still_counts_for_validity():
    methods = {"few": Spike(1, 1.1), "most": Answering(lambda x: -x if x.sum() < -1.1 else None)}
    result = compare({"a": data_set()}, methods, ["sparsity"])
    assert by_method(result, "weighted_score") == {"few": 1 / 8, "most": 7 / 8}
    assert by_method(result, "pareto_front") == {"few": 0, "most": 1}


def test_one_answer_of_k_is_no_solution():
    result = compare({"a": data_set()}, {"one": Spike(1), "both": "native_guide"}, ["sparsity"], k=2)
    assert by_method(result, "mean_rank", metric="sparsity") == {"one": 2, "both": 1}


def test_an_answer_that_the_model_refuses_is_that_methods_crash():
    def model(X):
        assert X.max() < 99, "too large"
        return is_positive(X)

    result = compare({"a": data_set(model=model)}, {"wild": Spike(1, 1000), "tame": Spike()}, ["sparsity"])
    assert by_method(result, "crashes") == {"wild": 8, "tame": 0}


class OnlyWide(Metric):
    better = "lower"

    def name(self):
        return "width"

    def compute(self, X, X_cf):
        return np.where((widths := (X_cf != X).sum(axis=1)) > 1, widths, np.nan)


def test_a_method_cannot_escape_a_score_by_leaving_it_undefined():
    result = compare({"a": data_set()}, {"x": Spike(1), "y": Spike(2), "z": Spike(3)}, [OnlyWide()])
    assert by_method(result, "mean_rank", metric="width") == {"x": 3, "y": 1, "z": 2}


@pytest.mark.parametrize(("better", "best"), [("lower", "narrow"), ("higher", "wide")])
def test_every_analysis_takes_its_direction_from_the_metric(better, best):
    datasets = {str(seed): data_set(seed, n=2) for seed in range(7)}
    result = compare(datasets, {"narrow": Spike(1), "middle": Spike(2), "wide": Spike(4)}, [Width(better)])
    assert by_method(result, "mean_rank", metric="width")[best] == 1
    for name in ("pareto_front", "first_share"):
        assert by_method(result, name) == {"narrow": 0, "middle": 0, "wide": 0} | {best: 1}
    assert f"{best} beats middle on width" in [finding.title for finding in result.findings]
    assert "too few" not in " ".join(result.summary)


def test_a_score_without_a_direction_is_shown_and_never_ranked():
    result = compare({"a": data_set()}, {"narrow": Spike(1), "wide": Spike(4)}, [Width(None)])
    assert (by_method(result, "width"), by_method(result, "weighted_score")) == (
        {"narrow": 1, "wide": 4},
        {"narrow": 0.75, "wide": 0.75},
    )
    with pytest.raises(InputError, match="width has no better direction"):
        compare({"a": data_set()}, [Spike()], [Width(None)], weights={"width": 1})


def test_the_data_set_is_the_unit_with_its_models_and_seeds_averaged():
    data = load("ItalyPowerDemand")
    models = {"linear": data["model"], "sum": lambda X: X[:, :6].sum(axis=1) > -6.5}
    datasets = {str(at): {"X": data["X"][at::6], "X_train": data["X_train"], "models": models} for at in range(6)}
    methods = {
        "ng": "native_guide",
        "evo": {"use": "tsevo", "generations": 2},
        "min": {"use": "minimal_segment", "patience": 9},
    }
    result = compare(datasets, methods, ["sparsity"], seeds=[1, 2])

    def sparsity(X, method):
        made = (explain(X, model, data["X_train"], method, seed=seed) for model in models.values() for seed in (1, 2))
        return round(np.mean([(each.X_cf != X).mean() for each in made]), 13)

    table = np.array([[sparsity(keys["X"], method) for keys in datasets.values()] for method in methods.values()])
    friedman = result.score("friedman", metric="sparsity")
    assert (friedman.value, friedman.n) == pytest.approx((stats.friedmanchisquare(*table).statistic, 6))
    assert (
        result.score("wilcoxon", metric="sparsity", method="ng", versus="evo").value
        == stats.wilcoxon((table[0] - table[1]).round(10))[0]
    )
    assert list(by_method(result, "sparsity").values()) == pytest.approx(table.mean(axis=1))
    assert result.score("sparsity", dataset="0", model="sum", method="evo").n == 5


@pytest.mark.parametrize("selection", ["random", "confidence"])
def test_all_methods_and_seeds_get_the_same_queries(selection):
    def chosen(seed):
        result = compare(
            {"a": data_set(n=40)},
            {"x": Spike(1), "y": Spike(2)},
            "validity",
            seeds=[3, 4],
            n_queries=4,
            selection=selection,
            seed=seed,
        )
        [rows] = {tuple(run) for run in np.reshape(result.cases["index"], (4, 4))}
        return rows

    assert chosen(0) == chosen(0) != chosen(1)
    if selection == "confidence":  # Confidence rises with the row.
        assert [[row // 10 for row in chosen(seed)] for seed in range(3)] == [[0, 1, 2, 3]] * 3


def unbuildable(model):
    raise SystemExit("no GPU")


def test_a_crash_is_recorded_and_stops_nothing_else(tmp_path):
    methods = {"sound": Spike(4), "shaky": Spike(2, crash_below=-3), "dead": unbuildable}
    result = Result.load(compare({"a": data_set()}, methods, ["sparsity"]).save(tmp_path / "r.json"))
    assert by_method(result, "crashes") == {"sound": 0, "shaky": 3, "dead": 8}
    assert by_method(result, "validity") == {"sound": 1, "shaky": 5 / 8, "dead": 0}
    assert by_method(result, "mean_rank", metric="sparsity") == {"sound": 2, "shaky": 1, "dead": 3}
    assert [finding.examples for finding in result.findings] == [
        ["3 x RuntimeError: too deep"],
        ["8 x SystemExit: no GPU"],
    ]
    assert not result.score("sparsity", method="dead").defined


def test_when_nothing_is_solved_nothing_wins():
    result = compare({"a": data_set(), "b": data_set(1)}, {"x": Spike(1, 0.1), "y": Spike(2, 0.1)})
    assert by_method(result, "weighted_score") == {"x": 0, "y": 0}
    assert "first" not in " ".join(result.summary)


def test_warm_up_is_not_charged(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])

    class Compiling:
        def __init__(self, model):
            clock[0] += 1000
            self.cost, self.cache = 100, ()

        def explain(self, x):
            clock[0] += self.cost * (x.tobytes() not in self.cache)
            self.cost, self.cache = 1, {*self.cache, x.tobytes()}
            return -x

    assert by_method(compare({"a": data_set()}, [Compiling], ["efficiency"]), "efficiency_time_s") == {"Compiling": 1}


def test_a_tie_is_not_said_to_hold_for_all_weightings():
    result = compare({"a": data_set()}, {"x": Spike(1), "y": Spike(2)}, [Width("higher"), "sparsity"])
    assert result.summary[1] == "x and y tie for first by the weighted score."


CONFIG = """
[[checks]]
use = "compare"
explainers = ["comte", { use = "native_guide", name = "guide" }]
metrics = ["sparsity", "diversity"]
k = 2
n_queries = 3
expect = { validity = { min = 1 }, sparsity = { max = 0.2, where = { method = "comte" } } }
datasets.motions = { X = "d.npz:X", X_train = "d.npz:X_train", model = "mine:model", target = "1" }
"""


def test_a_config_saves_counterfactuals_that_score_alike_on_their_own(tmp_path):
    data = load("BasicMotions")
    np.savez(tmp_path / "d.npz", X=data["X"], X_train=data["X_train"])
    (tmp_path / "mine.py").write_text("from tests.samples import load\nmodel = load('BasicMotions')['model']")
    (tmp_path / "c.toml").write_text(CONFIG)
    result = run_config(tmp_path / "c.toml", tmp_path / "out")["compare"]
    assert [verdict.passed for verdict in result.verdicts if verdict.score == "validity"] == [True] * 4
    assert f"{(data['y'] == 1).sum()} of 20 queries have the target class already" in result.notes[0]
    [saved] = map(Explanations.load, (tmp_path / "out" / "counterfactuals").glob("motions-model-guide-seed0-*.npz"))
    alone = Evaluator(["diversity"]).evaluate(data["X"][result.cases["index"][:3]], saved.X_cf)
    assert by_method(result, "diversity_dpp_dtw")["guide"] == alone["diversity_dpp_dtw"]
    assert "Runs reused: 2 of 2." in str(
        run_config(tmp_path / "c.toml", tmp_path / "out", resume=True)["compare"].notes
    )
    latex = result.to_latex()
    assert r"sparsity $\downarrow$" in latex


@pytest.mark.parametrize(
    ("datasets", "methods", "options", "message"),
    [
        ({}, ["comte"], {}, "datasets must have at least one"),
        ({"a": data_set(modle=1)}, ["comte"], {}, r"datasets\['a'\]: .*Did you mean 'model'"),
        ({"a": data_set()}, ["comte", "comte"], {}, "two explainers are named 'comte'"),
        ({"a": data_set()}, [Spike()], {"weights": {"sparsty": 1}}, "Did you mean 'sparsity'"),
        ({"a": data_set()}, [Spike()], {"metrics": ["counterfactual_hardness"]}, "needs hardness_scores"),
        ({"a": data_set()}, [Spike()], {"metrics": [{"use": "sparsity", "key": "method"}]}, "is reserved"),
        ({"a": data_set()}, [Spike()], {"seeds": [1, 1]}, "seeds has one twice"),
        (
            {"a": data_set(model=lambda X: X[:, 0] > 0)},
            [Spike()],
            {"n_queries": 2, "selection": "confidence"},
            "needs a model that gives prob",
        ),
    ],
)
def test_bad_input_is_refused_before_any_work(datasets, methods, options, message):
    LOG.clear()
    with pytest.raises(InputError, match=message):
        compare(datasets, methods, **options)
    assert not LOG
