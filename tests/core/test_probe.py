"""A model whose answers depend on more than their own row is refused by every check, and float noise is not."""

import zlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC, LinearSVC

import cfcore
from cfcore import Evaluator, Model, ModelError, run_config
from cfcore.model.probe import probing
from tests.samples import load, walks

TEXTS = [f"He sold {n} books{' and more' * (n % 5)}." for n in range(40)]
X, TRAIN = walks(0, 30, 12), walks(1, 40, 12)


def probed(model, **options):
    with probing():
        return Model(model, **options)


def logits(rows):
    """Each row's own number, for texts and series alike."""
    return np.array([zlib.crc32(row.encode()) / 2**30 - 2 if isinstance(row, str) else np.mean(row) for row in rows])


def sound(rows):
    return expit(logits(rows))


def noisy(deviation):
    rng = np.random.default_rng(0)
    return lambda rows: np.clip(sound(rows) + rng.normal(0, deviation, len(rows)), 0, 1)


def sorting(rows):
    return np.sort(sound(rows))


def centring(rows):
    return expit(logits(rows) - logits(rows).mean())


def padding(texts):
    return expit(logits(texts) + 0.01 * (max(map(len, texts)) - np.array([len(text) for text in texts])))


class Estimator:
    classes_ = np.array([0, 1])

    def __init__(self, probability, label=sound):
        self.probability, self.label = probability, label

    def predict(self, rows):
        return (self.label(rows) > 0.5).astype(int)

    def predict_proba(self, rows):
        return np.c_[1 - (p := self.probability(rows)), p]


class Counted:
    def __init__(self, function):
        self.function, self.batches = function, []

    def __call__(self, rows):
        self.batches.append(len(rows))
        return self.function(rows)


def audit(model):
    return cfcore.CounterfactualBiasDetector().process(TEXTS, model, concepts_to_consider=["gender"])


def comparison(model):
    datasets = {"a": {"X": X[:6], "X_train": TRAIN, "model": model, "other_models": [model]}}
    return cfcore.compare(datasets, ["comte", "native_guide"], ["validity", "transfer"], seeds=[0, 1])


CHECKS = {
    "bias": audit,
    "invariance": lambda model: cfcore.invariance(TEXTS, model, "add_typos"),
    "directional": lambda model: cfcore.directional(TEXTS, model, "add_typos", 1, "up"),
    "mean_score": lambda model: cfcore.mean_score(TEXTS, model),
    "compare_accuracy": lambda model: cfcore.compare_accuracy((TEXTS, [0, 1] * 20), model, "add_typos"),
    "input_space": lambda model: cfcore.input_space_robustness(model, ["digits"], 20),
    "evaluate": lambda model: Evaluator(["validity"]).evaluate(X, -X, model=model),
    "transfer": lambda model: Evaluator(["transfer"]).evaluate(X, -X, model=sound, other_models=[model]),
    "compare": comparison,
}
ENTRANCES = CHECKS | {
    "explain": lambda model: cfcore.explain(X[:1], model, TRAIN, "comte"),
    "compute": lambda model: cfcore.Validity().compute(X, -X, model=model),
}


@pytest.mark.parametrize("entrance", ENTRANCES.values(), ids=ENTRANCES)
@pytest.mark.parametrize(
    ("model", "cause"),
    [(noisy(0.01), "dropout"), (sorting, "sort its inputs"), (centring, "normalise over the batch")],
    ids=["random", "sorting", "centring"],
)
def test_every_entrance_refuses_a_faulty_model_and_names_the_cause(entrance, model, cause):
    with pytest.raises(ModelError, match=f"when asked again.*{cause}"):
        entrance(model)


def test_padding_that_leaks_is_named_with_the_text_and_batches_of_one_mend_it():
    with pytest.raises(ModelError, match="for the text '.* sold .*Does padding leak.*batch_size = 1"):
        cfcore.mean_score(TEXTS, padding)
    with pytest.raises(ModelError, match="Does padding leak"):
        cfcore.mean_score(TEXTS, padding, batch_size=8)
    assert cfcore.mean_score(TEXTS, padding, batch_size=1)["mean_score"] == pytest.approx(sound(TEXTS).mean())


def test_a_function_that_sorts_is_caught_on_inputs_that_are_sorted_already():
    with pytest.raises(ModelError, match="sort its inputs"):
        probed(lambda texts: sound(sorted(texts))).predict(sorted(TEXTS))


@pytest.mark.parametrize("fault", [noisy(0.5), sorting])
def test_labels_alone_are_probed(fault):
    with pytest.raises(ModelError, match="when asked again"):
        CHECKS["evaluate"](lambda rows: (fault(rows) > 0.5).astype(int))


@pytest.mark.parametrize("model", [Estimator(noisy(0.01)), Estimator(sound, sorting)])
def test_both_methods_are_probed_though_the_check_needs_only_labels(model):
    with pytest.raises(ModelError, match="when asked again"):
        CHECKS["evaluate"](model)


def test_noise_shows_in_a_model_that_is_sure_of_everything():
    rng = np.random.default_rng(0)
    with pytest.raises(ModelError, match="dropout"):
        probed(lambda rows: expit(8 + rng.normal(0, 0.5, len(rows)))).predict(TEXTS)


def test_a_fault_that_only_noisy_copies_can_show_is_no_refusal_of_noise():
    def model(rows):
        return expit(logits(rows) - logits(rows).sum() + logits(rows))

    with pytest.raises(ModelError, match="when asked again"):
        Evaluator(["noise_validity"]).evaluate(X[:1], -X[:1], model=model, X_train=TRAIN)


def with_bits(values, bits):
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.round(np.ldexp(fraction, bits)), exponent - bits)


def jitter(rows, size):
    """What other kernels do to a sum in other batches."""
    return np.random.default_rng(len(rows)).normal(0, size, len(rows))


HARMLESS = {
    "1e-6": noisy(1e-6),
    "float16": lambda rows, model=noisy(1e-6): model(rows).astype(np.float16),  # noqa: B008
    "bfloat16": lambda rows: with_bits(expit(logits(rows) + jitter(rows, 0.03)), 8),
    "bfloat16 logits": lambda rows: expit(with_bits(logits(rows) + jitter(rows, 0.03), 8)).astype(np.float32),
    "bfloat16 inside": lambda rows: expit(logits(rows) + jitter(rows, 0.01)),
    "rounded": lambda rows, model=noisy(1e-6): model(rows).round(4),  # noqa: B008
    "squeezed": lambda rows: np.squeeze(np.c_[1 - sound(rows), sound(rows)]),
}


@pytest.mark.parametrize("model", HARMLESS.values(), ids=HARMLESS)
@given(seed=st.integers(0, 9999), count=st.integers(2, 60), scale=st.sampled_from([1, 20]))
def test_float_noise_passes(model, seed, count, scale):
    rows = walks(seed, count, 3) * scale
    assert probed(model).predict_proba(rows)[:, 1] == pytest.approx(sound(rows), abs=0.05)


def test_ties_may_be_broken_at_random():
    rng = np.random.default_rng(0)
    model = Estimator(lambda rows: np.full(len(rows), 0.5), lambda rows: rng.random(len(rows)))
    assert len(probed(model).predict(X)) == len(X)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("name", ["GunPoint", "ItalyPowerDemand"])
@pytest.mark.parametrize("model", [RandomForestClassifier(20), SVC(), SVC(probability=True)], ids=repr)
def test_scikit_learn_passes_also_at_its_boundary(name, model):
    data = load(name)
    queries, train = (data[key].reshape(len(data[key]), -1) for key in ("X", "X_train"))
    model.set_params(random_state=0).fit(train, data["model"].predict(train))
    queries = queries[:6]
    made = cfcore.explain(queries, model, train, "native_guide")
    assert Evaluator(["validity"]).evaluate(queries, made, model=model)["validity"] == made.found.mean() > 0.9


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: Estimator(model, model)], ids=["one", "two"])
def test_the_probe_adds_at_most_32_rows_and_a_declared_model_none(check, wrap):
    free, declared = Counted(noisy(1e-6)), Counted(noisy(1e-6))
    plain, said = check(wrap(free)), check(Model(wrap(declared), stochastic=True))
    assert 0 < sum(free.batches) - sum(declared.batches) <= 32
    assert [sum("declared random" in note for note in result.notes) for result in (plain, said)] == [0, 1]


def test_a_declared_model_of_labels_is_noted_too():
    result = audit(Model(lambda texts: (noisy(0.3)(texts) > 0.5).astype(int), stochastic=True))
    assert any("declared random" in note for note in result.notes)


def test_a_model_object_is_probed_anew_in_each_check():
    model = Model(counted := Counted(sound))
    audit(model)
    counted.function = sorting
    with pytest.raises(ModelError, match="sort its inputs"):
        audit(model)


class Wrapping(cfcore.Explainer):
    def explain(self, X, model, X_train, *, target=None, seed=0):
        Model(model).predict(np.repeat(-X, 5, axis=0))
        return -X


def test_the_probe_counts_in_no_budget():
    made = cfcore.explain(X[:3], sound, TRAIN[:2], Wrapping(), budget=5)
    assert (made.found.tolist(), made.model_rows.tolist()) == ([True] * 3, [5] * 3)


def test_batches_keep_their_limit_and_pandas_rows_are_taken_by_position():
    texts = pd.Series(TEXTS, index=range(40)[::-1])
    assert probed(counted := Counted(sound), batch_size=3).predict_proba(texts)[:, 1] == pytest.approx(sound(TEXTS))
    assert max(counted.batches) == 3


def test_a_declared_model_still_gets_its_data_frame():
    frame = pd.DataFrame(X).add_prefix("t")
    model = Model(lambda rows: expit(rows["t0"].to_numpy()), stochastic=True)
    assert Evaluator(["validity"]).evaluate(frame, -frame, model=model)["validity"] == 1


def test_a_config_declares_its_random_models(tmp_path):
    (tmp_path / "dice.py").write_text("import random\ndef model(texts): return [random.random() for _ in texts]")
    check = '[[checks]]\nuse = "mean_score"\nmodel = "dice:model"\ntexts = ["a", "b"]\n'
    (path := tmp_path / "c.toml").write_text(check)
    with pytest.raises(ModelError, match="stochastic_models"):
        run_config(path)
    path.write_text(f'stochastic_models = ["dice:model"]\n{check}')
    first, resumed = (run_config(path, tmp_path / "out", resume=True)["mean_score"] for _ in range(2))
    assert sum("declared random" in note for note in first.notes) == 1
    assert first["mean_score"] != resumed["mean_score"]


def test_a_third_partys_check_is_probed_and_a_model_outside_any_check_is_not(tmp_path):
    (tmp_path / "own.py").write_text(
        "import cfcore\nclass Check(cfcore.Check):\n"
        "    def run(self, context): cfcore.Model(sorted).predict(['b', 'c', 'a'])"
    )
    (tmp_path / "c.toml").write_text('[[checks]]\nuse = "own:Check"')
    with pytest.raises(ModelError, match="sort its inputs"):
        run_config(tmp_path / "c.toml")
    Model(counted := Counted(sound)).predict(TEXTS)
    assert counted.batches == [40]


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: Estimator(model, model)], ids=["one", "two"])
def test_a_sort_by_length_is_caught_though_the_first_batch_is_in_that_order(wrap, descending):
    model = wrap(lambda texts: sound(sorted(texts, key=len, reverse=descending)))
    with pytest.raises(ModelError, match="sort its inputs"):
        cfcore.mean_score(sorted(TEXTS, key=len, reverse=descending), model)


def test_a_function_that_reverses_its_batch_is_blamed_for_the_order():
    with pytest.raises(ModelError, match="order of the batch"):
        audit(lambda texts: sound(texts[::-1]))


@pytest.mark.parametrize("count", [2, 3, 4])
def test_normalising_is_caught_in_few_rows_though_a_lone_row_raises(count):
    def model(rows):
        assert len(rows) > 1
        return centring(rows)

    with pytest.raises(ModelError, match="BatchNorm"):
        Evaluator(["validity"]).evaluate(X[:count], -X[:count], model=model)


@pytest.mark.parametrize("seed", range(3))
def test_counterfactuals_on_the_very_boundary_are_scored(seed):
    queries = walks(seed, 40, 50)
    model = LinearSVC(C=0.01).fit(queries, queries.mean(axis=1) > 0)
    projected = queries - np.outer(model.decision_function(queries), model.coef_) / np.sum(model.coef_**2)
    expected = np.mean(model.predict(projected) != model.predict(queries))
    assert Evaluator(["validity"]).evaluate(queries, projected, model=model)["validity"] == expected


@given(st.lists(st.integers(1, 40), min_size=1, max_size=8), st.integers(1, 9), st.booleans())
def test_no_series_of_requests_costs_more_than_32_rows_or_passes_the_batch_size(sizes, batch_size, two):
    counted = Counted(noisy(1e-6))
    model = probed(Estimator(counted, counted) if two else counted, batch_size=batch_size)
    for size in sizes:
        model.predict(TEXTS[:size])
    assert 0 < sum(counted.batches) - sum(sizes) <= 32
    assert max(counted.batches) <= batch_size
