import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from cfcore import compare_f1, compare_recall, to_upper
from tests.benchmarks.interval_coverage import MACROS, Population, compare_answers, macro_coverage, macro_intervals

SIDES = ("original", "perturbed", "delta")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("population", "size", "widest"),
    [
        (Population(60, 0, 0.8, "even", 0.2), 200, 0.3),
        (Population(60, 1.2, 0.6, "piled", 0.4), 200, 0.7),
        (Population(60, 1.2, 0.8, "rare", 0), 2000, 0.15),
        (Population(20, 1.2, 0.99, "even", 0.02), 30, 0.85),
        (Population(5, 0, 0.3, "even", 0.05), 200, 0.16),
        (Population(2, 1.2, 0.95, "piled", 0.02), 30, 0.35),
    ],
)
def test_macro_intervals_cover_the_populations_score(population, size, widest):
    coverage, width = macro_coverage(population, size, runs=150)
    assert coverage.min() >= 0.9
    assert width.max() < widest


def test_the_simulation_has_scikit_learns_truth_and_the_checks_intervals():
    population, rng = Population(6, 1.2, 0.7, "piled", 0.2), np.random.default_rng(0)
    truth, *answers = population.draw(rng, 200_000)
    for side, each in enumerate(answers):
        found = precision_recall_fscore_support(truth, each, average="macro")[:3]
        assert population.macros()[:, side] == pytest.approx(found, abs=0.005)
    sample = population.draw(rng, 40)
    result = compare_answers(*sample)
    intervals = [[result.score(f"{metric}_{side}").interval for side in SIDES] for metric in MACROS]
    assert np.allclose(intervals, macro_intervals(*sample))


def test_a_label_that_is_truly_never_predicted_or_never_true_counts_as_zero():
    rng, held = np.random.default_rng(0), []
    # Label 2 is always taken for 3, which is never true. Labels 0 and 1 are mixed up in 1% of texts.
    true = (0.99 + 0.99 + 0 + 0) / 4
    for _ in range(150):
        truth = rng.integers(3, size=300)
        answers = np.where(truth == 2, 3, truth ^ (rng.random(300) < 0.01))
        low, high = np.array(macro_intervals(truth, answers, answers))[:, 0].T
        held.append((low <= true) & (true <= high))
    assert np.mean(held, axis=0).min() >= 0.9


def test_with_many_texts_a_macro_interval_is_the_normal_one():
    truth = np.arange(6000) % 3
    answers = np.where(np.arange(6000) % 5, truth, (truth + 1) % 3)
    reach = 1.96 * (0.8 * 0.2 / 6000) ** 0.5
    interval = compare_answers(truth, answers, answers).score("recall_original").interval
    assert interval == pytest.approx((0.8 - reach, 0.8 + reach), abs=0.0002)


def test_repeating_the_texts_leaves_a_macro_interval_as_it_is():
    texts, labels = [f"t{at}" for at in range(30)], [at % 7 for at in range(30)]
    once, often = (
        compare_f1(
            (texts * k, labels * k), lambda batch: [int(text[1:]) % (7 - text.isupper()) for text in batch], to_upper
        )
        for k in (1, 9)
    )
    for side in SIDES:
        assert often.score(f"f1_{side}").interval == pytest.approx(once.score(f"f1_{side}").interval)


def test_a_declared_class_with_no_text_widens_the_interval_but_leaves_the_value():
    class Model:
        classes_ = ("a", "b", "c")

        def predict(self, texts):
            return [text[0].lower() for text in texts]

    texts = [f"{label}{at}" for label in "ab" for at in range(100)]
    result = compare_recall((texts, [text[0] for text in texts]), Model(), to_upper)
    assert result["recall_original"] == 1
    assert result.score("recall_original").interval[0] <= 2 / 3
    assert any("never true or predicted: 'c'" in note for note in result.notes)


def test_one_text_gives_no_macro_interval_and_says_why():
    score = compare_f1((["a"], ["p"]), lambda texts: ["p"] * len(texts), to_upper).score("f1_original")
    assert (score.value, score.interval) == (1, None)
    assert "one text" in score.reason
