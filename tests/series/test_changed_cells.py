"""Which cells count as changed: in any unit, on any offset, and through rounding."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from cfcore import CfcoreWarning, Contiguity, Evaluator, InputError, Sparsity, run_config
from cfcore_series.edit_detection.rounding import find_rounding
from cfcore_series.series import changed_cells
from tests.samples import DATA_SETS, first_is_positive, load

METRICS = ["sparsity", "contiguity", "composition"]
#: Of `edited`: 3 of 100 steps, in one run.
TRUTH = {"sparsity": 0.03, "contiguity": 1, "mean_n_segments": 1, "mean_avg_segment_len": 3, "composition": 3}


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


X = noise(12, 100)


def edited(X, by=1.0):
    X_cf = X.copy()
    X_cf[..., 10:13] += by
    return X_cf


def scores(X, X_cf, metrics=METRICS, **options):
    result = Evaluator(metrics).evaluate(X, X_cf, **options)
    return pytest.approx({name: value for name, value in result.items() if name[0] != "_"})


def written(form):
    return np.vectorize(lambda value: float(form % value))


def single(values):
    return values.astype(np.float32)


STORAGE = {form: written(form) for form in ("%.2f", "%.3f", "%.4f", "%.6f", "%.2e", "%.4e", "%g", "%.4g")} | {
    "float16": lambda values: values.astype(np.float16),
    "float32": single,
    "bfloat16": lambda values: ((single(values).view(np.uint32) + 2**15) >> 16 << 16).view(np.float32),
    "truncated": lambda values: np.trunc(values * 1e4) / 1e4,
    "floored": lambda values: np.floor(values * 1e3) / 1e3,
    "text read as float32": lambda values: single(values.round(4)),
    "1/1024": lambda values: np.round(values * 1024) / 1024,
    "0.005": lambda values: np.round(values * 200) / 200,
    "float16 as text": lambda values: values.astype(np.float16).astype(float).round(6),
}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.floats(-30, 30), min_size=3, max_size=3))
def test_each_channel_may_have_any_unit(exponents):
    queries, units = noise(4, 3, 100), 10 ** np.array(exponents)[:, np.newaxis]
    answers = single(edited(queries, 1e-3))
    assert scores(queries * units, answers * units) == TRUTH
    assert changed_cells(queries[0] * units, answers[:1].repeat(5, axis=0) * units).sum() == 5 * 3 * 3


def test_controllability_and_the_shading_ignore_the_unit_and_the_rounding():
    answers = X.copy()
    answers[:, :3] *= -1
    runs = [
        Evaluator("controllability").evaluate(X * unit, stored * unit, model=first_is_positive)
        for unit, stored in [(1, answers), (1e-9, answers), (1, answers.round(4))]
    ]
    assert runs[0].cases["controllability"] == runs[1].cases["controllability"] == runs[2].cases["controllability"]
    for run in runs:
        figures = [view.figures[view.title] for view in run.views if view.kind == "lines"]
        assert {tuple(panel.spans) for [panel] in figures} == {((0, 2),)}


def test_an_explicit_tolerance_is_absolute():
    assert Sparsity(atol=1e-8).compute(X * 1e-9, edited(X) * 1e-9) == 0
    assert Sparsity().compute(X * 1e-9, edited(X) * 1e-9, atol=1e-8) == 0
    assert Sparsity(atol=0.5).compute(X, edited(X), atol=2) == pytest.approx(0.03)
    assert Sparsity(rtol=1e-5).compute(X + 1e6, edited(X) + 1e6) == 0


@pytest.mark.parametrize("level", [0, 0.1, 1e-20, 101325.3])
def test_constant_series_work(level):
    flat = np.full((2, 100), float(level))
    assert Sparsity().compute(flat, single(flat)) == Sparsity().compute(single(flat), flat) == 0
    assert scores(flat, edited(flat, level * 1e-5 or 1e-20)) == TRUTH


def test_a_series_of_zeros_takes_its_scale_from_the_others():
    assert Sparsity().compute([[0, 0], [1, -1]], [[1e-17, 1e-3], [1, -1]]) == 0.25


def test_an_offset_hides_no_edit_and_float32_makes_none():
    pressure = X + 101325
    assert scores(pressure, edited(pressure, 1e-3)) == TRUTH
    assert scores(X + 1e9, edited(X + 1e9, 0.01)) == TRUTH
    assert scores(pressure, single(edited(pressure, 0.5))) == TRUTH
    assert scores(single(pressure), edited(pressure, 0.5)) == TRUTH
    assert not changed_cells(pressure[:1, :3], single(pressure[:1, :3]).astype(float)).any()


@pytest.mark.parametrize("store", STORAGE.values(), ids=STORAGE)
def test_rounding_of_either_array_or_both_is_no_edit(store):
    assert scores(X, store(edited(X))) == TRUTH
    assert scores(store(X), edited(X)) == TRUTH
    assert scores(store(X), store(edited(X))) == TRUTH


@pytest.mark.parametrize(
    ("first", "second"), [("%.6f", "%.4f"), ("%.3f", "%.4f"), ("%.2e", "%.3f"), ("%.3f", "float16"), ("%g", "%.4f")]
)
def test_the_two_arrays_may_be_rounded_differently(first, second):
    assert scores(STORAGE[first](X), STORAGE[second](edited(X))) == TRUTH
    assert scores(STORAGE[second](X), STORAGE[first](edited(X))) == TRUTH


@pytest.mark.parametrize("name", DATA_SETS)
def test_real_counterfactuals_keep_their_scores_at_four_decimals(name):
    data = load(name)
    assert scores(data["X"], data["X_cf"].round(4)) == scores(data["X"], data["X_cf"], atol=0).expected


def test_values_that_also_have_few_significant_digits_keep_their_decimals():
    queries = np.random.default_rng(0).uniform(-0.5, 0.5, (1, 100))
    queries[0, -20:] = np.linspace(1.001, 1.02, 20) + 1e-9
    assert scores(queries, edited(queries, 0.2).round(4)) == TRUTH


def test_channels_may_differ_in_precision_and_be_constant():
    queries = noise(6, 3, 100)
    queries[:, 2] = 1 / 3
    answers = edited(queries).round(4)
    answers[:, 0] = answers[:, 0].round(2)
    assert scores(queries, answers) == TRUTH


def test_rounding_is_found_past_padding_and_failed_attempts():
    queries = [X[0], X[1, :50]]
    answers = [[edited(queries[0]).round(4), None], [edited(queries[1]).round(4)] * 2]
    assert scores(queries, answers, ["sparsity"]) == {"sparsity": 0.045}


def test_discounted_rounding_is_noted():
    with pytest.warns(CfcoreWarning, match="X_cf seems rounded to 4 decimals: 1,164 cells"):
        Contiguity().compute(X, edited(X).round(4))
    assert not any("round" in note for note in Evaluator(METRICS).evaluate(X, edited(X)).notes)


@pytest.mark.parametrize(
    ("queries", "answers", "share"),
    [
        ([[0.1, 0]], [[0, 0]], 0.5),
        ([[0.1, 1.2, 2.3, 2.9]], [[0, 1, 2, 3]], 1),
        (X / 10, np.where(np.arange(100) < 30, 0, X / 10), 0.3),
        ([[101.3, 250.2, 399.9, 512.4]], [[101, 250, 400, 512]], 1),
        (X / 10, 0 * X, 1),
        (2 * (30 * X).round() + 1, 2 * (30 * X).round() + 1 + np.sign(X[::-1]), 1),
        (X, X.clip(-1, 1), (np.abs(X) > 1).mean()),
        (np.abs(X) / 4, noise(12, 100, seed=1) > 0, 1),
        (X.round(2), edited(X.round(2), 0.01), 0.03),
        (X.round(2), edited(X.round(2), 0.003), 0.03),
        (X.round(), X.round() + 0.25, 1),
        (X, (X + noise(12, 100, seed=1)).round(4), 1),
    ],
)
def test_edits_that_resemble_rounding_are_edits(queries, answers, share):
    assert Sparsity().compute(queries, answers) == pytest.approx(share)


@pytest.mark.parametrize("queries", [X, X.round(), X.round(2), single(X)], ids=["full", "counts", "decimals", "single"])
@pytest.mark.parametrize("size", [1e-4, 1e-3, 3e-3, 1e-2, 0.1, 0.3, 1])
def test_dense_small_edits_in_full_precision_are_edits(queries, size):
    answers = queries + size * noise(12, 100, seed=1)
    expected = 1 - np.isclose(answers, queries).mean()
    assert Sparsity().compute(queries, answers) == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (edited(X, 5).round(), r"whole numbers, and that is coarse.*atol=0\.51 "),
        ((X + 5e-5 * noise(12, 100, seed=1)).round(4), r"4 decimals, and many differences.*atol=5\.1e-05 "),
        ((X + 3e-6 * noise(12, 100, seed=1)).round(4), "4 decimals, and many differences"),
    ],
)
@pytest.mark.parametrize("metric", [*METRICS, "controllability"])
def test_rounding_that_cannot_be_told_from_edits_is_refused(answers, message, metric):
    with pytest.raises(InputError, match=message):
        Evaluator(metric).prepare(X, answers, model=first_is_positive)


COUNTS = np.random.default_rng(0).poisson(50, (20, 100)).astype(float)
#: So varied that a step of 1 is fine against them.
READINGS = (300 * noise(20, 100)).round()
GAUSS, EVEN = noise(20, 100, seed=1), np.random.default_rng(2).uniform(size=(20, 100))
UNEVEN_EDITS = {
    "one-sided": 0.45 * EVEN,
    "one-sided and wide": 0.8 * EVEN,
    "tanh": 0.45 * np.tanh(GAUSS),
    "ramp": np.linspace(-0.45, 0.45, 100) * (1 - EVEN[:, :1] / 10),
    "scaled": COUNTS * 0.005,
    **{f"gauss {size}": size * GAUSS for size in (0.001, 0.01, 0.2)},
    **{f"sign {size}": size * np.sign(GAUSS) for size in (0.001, 0.05, 0.25, 0.3, 0.5)},
}


@pytest.mark.parametrize("step", [1, 0.1])
@pytest.mark.parametrize("queries", [COUNTS, READINGS], ids=["counts", "readings"])
@pytest.mark.parametrize("edit", UNEVEN_EDITS.values(), ids=UNEVEN_EDITS)
def test_uneven_dense_edits_of_queries_on_a_grid_are_edits(queries, edit, step):
    beyond_atol = np.abs(edit) > 1e-8 * queries.std(axis=1, keepdims=True)
    assert Sparsity(rtol=0).compute(queries * step, (queries + edit) * step) == pytest.approx(beyond_atol.mean())


@pytest.mark.parametrize("step", [1, 0.1])
@pytest.mark.parametrize("queries", [COUNTS, READINGS], ids=["counts", "readings"])
@pytest.mark.parametrize("edit", [EVEN - 0.5, EVEN, (GAUSS / 2).clip(-0.5, 0.5)], ids=["even", "upwards", "clipped"])
def test_dense_edits_that_fill_the_step_of_the_queries_are_refused(queries, edit, step):
    with pytest.raises(InputError, match=r"X may as well lie on that grid by nature.*atol=0 "):
        Sparsity().compute(queries * step, (queries + edit) * step)
    assert Sparsity(atol=0, rtol=0).compute(queries * step, (queries + edit) * step) == 1


@pytest.mark.parametrize(
    ("queries", "edit"),
    [(COUNTS, EVEN - 0.5), (READINGS, np.linspace(-0.5, 0.5, 100) + GAUSS / 1000), (READINGS[:1], EVEN[:1] - 0.5)],
    ids=["coarse", "smooth", "few"],
)
def test_a_visible_edit_alone_does_not_show_that_the_queries_were_rounded(queries, edit):
    with pytest.raises(InputError, match="X seems rounded to whole numbers"):
        Sparsity().compute(queries, edited(queries + edit, 30))


@pytest.mark.parametrize("seed", range(20))
def test_small_edits_of_one_short_query_on_a_grid_are_never_discounted(seed):
    query = COUNTS[seed : seed + 1, np.newaxis, :24]
    found = find_rounding(query, query + 0.2 * noise(1, 1, 24, seed=seed))
    assert found.doubt or not found.copies.any()


def test_queries_rounded_so_coarsely_that_the_errors_are_uneven_are_refused():
    queries = load("GunPoint")["X"]
    with pytest.raises(InputError, match="X seems rounded to whole numbers"):
        Sparsity().compute(queries.round(), edited(queries, 5))


PARTLY_ROUNDED = {
    "one cell is not": lambda X, X_cf: np.where(np.arange(X.size).reshape(X.shape) == 7, X, X_cf.round(4)),
    "clipped": lambda X, X_cf: X_cf.round(4).clip(X.min(), X_cf.max()),
    "edits in full precision": lambda X, X_cf: np.where(X_cf == X, X.round(4), X_cf),
    "one row": lambda X, X_cf: np.r_[X_cf[:1].round(4), X_cf[1:]],
    "all rows but one": lambda X, X_cf: np.r_[X_cf[:1], X_cf[1:].round(4)],
    "rows in two precisions": lambda X, X_cf: np.r_[X_cf[:9].round(2), X_cf[9:].round(5)],
    "other rows in float32": lambda X, X_cf: np.r_[X_cf[:3].round(4), single(X_cf[3:])],
}


@pytest.mark.parametrize("store", PARTLY_ROUNDED.values(), ids=PARTLY_ROUNDED)
def test_cells_off_the_grid_do_not_hide_the_rounding(store):
    queries = load("GunPoint")["X"]
    assert scores(queries, store(queries, edited(queries))) == TRUTH | {"sparsity": 3 / 150}


def test_a_failed_attempt_may_fall_back_to_its_query():
    answers = edited(X).round(4)
    answers[3] = X[3]
    assert scores(X, answers, ["sparsity"]) == {"sparsity": 0.03 * 11 / 12}


def test_only_some_queries_may_be_rounded():
    assert scores(np.r_[X[:6].round(4), X[6:]], edited(X)) == TRUTH


def test_a_decimal_grid_goes_before_a_float_type_that_also_fits():
    queries = np.array([[101.3, 250.2, 399.9, 512.4, 140.1, 30.2, 77.4, 201.7, 11.9, 180.3]])
    with pytest.warns(CfcoreWarning, match="X_cf seems rounded to whole numbers"):
        assert Sparsity().compute(queries, queries.round()) == 0


def test_rounding_is_found_in_data_larger_than_the_sample():
    queries = noise(500, 100)
    assert scores(queries, edited(queries).round(4)) == TRUTH


def test_a_channel_that_rounding_wiped_out_is_refused():
    queries = noise(6, 2, 100) * [[1], [1e-6]]
    with pytest.raises(InputError, match="4 decimals, and that is coarse"):
        Sparsity().compute(queries, queries.round(4))


def test_a_tolerance_settles_it_and_other_metrics_need_none():
    answers = edited(X, 5).round()
    assert scores(X, answers, atol=0.51) == TRUTH
    assert scores(X, answers, [Sparsity(atol=0.51)]) == {"sparsity": 0.03}
    assert Evaluator("proximity").evaluate(X, answers).score("proximity_dtw").defined
    with pytest.raises(InputError, match="atol"):
        Sparsity().compute(X, answers, atol=-1)


@pytest.mark.parametrize(("form", "keys"), [("%.4f", ""), ("%.0f", "atol = 0.51")])
def test_rounded_files_through_a_config(tmp_path, form, keys):
    np.savetxt(tmp_path / "x.csv", X, delimiter=",")
    np.savetxt(tmp_path / "cf.csv", edited(X, 5), form, delimiter=",")
    config = tmp_path / "cfcore.toml"
    files = 'X = "x.csv"\nX_cf = { path = "cf.csv", label = false }'
    config.write_text(f'[[checks]]\nuse = "evaluate"\n{files}\nmetrics = ["sparsity"]\n{keys}')
    assert run_config(config)["evaluate"]["sparsity"] == pytest.approx(0.03)


def test_the_copies_restore_the_unedited_cells():
    x, answers = X[:, np.newaxis], edited(X)[:, np.newaxis]
    restored = np.where(find_rounding(x, answers.round(4)).copies, x, answers.round(4))
    assert_array_equal(restored == x, answers == x)
