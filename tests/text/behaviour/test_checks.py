import numpy as np
import pytest
from scipy.stats import ttest_1samp

from cfcore import (
    InputError,
    OneToManyPerturbation,
    OneToOnePerturbation,
    Perturbation,
    RandomAscii,
    RandomDigits,
    RandomEmojis,
    RandomName,
    add_typos,
    directional,
    from_pattern,
    input_space_robustness,
    invariance,
    mean_score,
    repeat_k_times,
    to_lower,
    to_upper,
    wilson_interval,
)
from cfcore_text.demo.classifier import model as sentiment


def has(*words):
    return lambda texts: ["yes" if all(word in text for word in words) else "no" for text in texts]


def by_length(texts):
    return [len(text) / 100 for text in texts]


def test_invariance_compares_a_variant_with_its_source_and_skips_what_is_unchanged():
    result = invariance(["a x", "b", "c", "D"], has("x"), to_upper)
    assert (result["flip_rate"], result.score("flip_rate").n, result.cases["index"]) == (1 / 3, 3, [0, 1, 2])
    assert "Texts: 4 tried, 3 changed, 1 left alone and so skipped. Variants: 3." in result.notes


def test_invariance_falls_back_on_the_expected_label_and_then_the_majority():
    assert invariance("{x|a|b|c}", has("x"), expectation="yes")["flip_rate"] == 0.75
    result = invariance("{x|a|b|c} {1|2}", has("x"))
    assert (result["flip_rate"], result.score("flip_rate", **{"x|a|b|c": "x"}).value) == (0.25, 1)
    assert "every text with: x|a|b|c=x." in result.findings[0].message
    assert any("No label has a majority" in note for note in invariance(["x", "a"], has("x")).notes)


def test_an_expectation_beside_a_perturbation_gets_a_score_of_its_own():
    assert dict(invariance(["a", "b"], has("x"), to_upper, "yes")) == {"flip_rate": 0, "unexpected_rate": 1}


@pytest.mark.parametrize(
    "run",
    [
        lambda: invariance(["a"], has("x"), to_lower),
        lambda: invariance(["a", "a"], has("x")),
        lambda: directional(["a"], by_length, to_lower, 1, "up"),
    ],
)
def test_zero_cases_give_no_score(run):
    assert all(np.isnan(score.value) and score.n == 0 and score.reason for score in run().scores)


@pytest.mark.parametrize("perturbation", [to_upper, "to_upper", {"use": "to_upper"}, str.upper])
def test_a_flip_is_reported_with_the_fewest_edits(perturbation):
    result = invariance(["one two three four five"], has("TWO", "FIVE"), perturbation)
    assert result.cases["shrunk_text"] == ["one TWO three four FIVE"]
    assert (result.cases["shrunk_edits"], result.cases["fewest"]) == ([[[4, 7, "TWO"], [19, 23, "FIVE"]]], [True])
    assert result.findings[0].examples == ["one [two -> TWO] three four [five -> FIVE]"]


def test_repeats_shrink_to_as_many_as_it_takes():
    result = invariance(["ab"], lambda texts: [len(text) > 9 for text in texts], repeat_k_times(10))
    assert result.cases["shrunk_text"] == ["ab ab ab ab"]


def test_many_failures_are_shrunk_in_few_calls_and_each_still_flips():
    calls = []
    texts = [f"The nurse on ward {ward} was helpful." for ward in range(300)]
    result = invariance(texts, lambda batch: calls.append(batch) or sentiment.predict(batch), add_typos(rate=1))
    shrunk = list(filter(None, result.cases["shrunk_text"]))
    assert (len(shrunk) > 200, len(calls) < 12, set(sentiment.predict(shrunk))) == (True, True, {"negative"})


def test_variants_of_one_text_are_one_unit_of_evidence():
    result = invariance(
        list("abcd"), has("a1"), OneToManyPerturbation(lambda text: [f"{text}1{at}" for at in range(9)])
    )
    assert result.score("flip_rate").interval == pytest.approx(wilson_interval(1, 4))


@pytest.mark.parametrize(
    ("direction", "target", "tolerance", "rate"),
    [("up", 1, 0, 0.5), ("increase", 1, 0.03, 0.25), ("up", 1, 0.05, 0), ("down", 1, 0, 0.25), ("down", 0, 0, 0.5)],
)
def test_a_violation_is_a_move_the_wrong_way_past_the_tolerance(direction, target, tolerance, rate):
    changes = OneToOnePerturbation.from_dictionary({"aaaaaa": "a", "bbbb": "b", "c": "cccc", "d": "e"})
    result = directional(["aaaaaa", "bbbb", "c", "d"], by_length, changes, target, direction, tolerance)
    assert result["violation_rate"] == rate
    assert result["mean_change"] == pytest.approx(-0.0125 if target else 0.0125)


def test_a_violation_is_shrunk():
    result = directional(["a bbb c"], by_length, OneToOnePerturbation.from_dictionary({"a": "x", "bbb": "b"}), 1, "up")
    assert result.cases["shrunk_text"] == ["a b c"]


def test_the_mean_score_is_given_per_slot_value_and_attribute():
    result = mean_score("{who} is {a:job}", by_length, 1, who=RandomName("nl"), job=["cook", "engineer"], n=8)
    cases = result.to_pandas()
    assert cases.p.tolist() == by_length(cases.text)
    assert result["mean_score"] == pytest.approx(cases.p.mean())
    for column in ("who", "sex", "language", "job"):
        for value, mean in cases.groupby(column).p.mean().items():
            assert result.score("mean_score", **{column: value}).value == pytest.approx(mean)


def test_the_interval_of_a_pattern_rests_on_the_names_drawn_and_not_on_their_many_texts():
    result = mean_score("{name} {x}", lambda texts: [sum(map(ord, t)) / 9000 for t in texts], 1, x=range(50), n=8)
    women = result.to_pandas().query("sex == 'female'").groupby("name").p.mean()
    assert result.score("mean_score", sex="female").interval == pytest.approx(
        ttest_1samp(women, 0).confidence_interval()
    )
    assert mean_score("{name} {a|b}", by_length, 1).score("mean_score", sex="female").interval is None


def test_generated_texts_keep_their_attributes_and_never_replace_a_column():
    result = mean_score(from_pattern("{text} {p}", text=["a", "bb"], p=["c"]), by_length, 1)
    assert (result.cases["text"], result.cases["attribute.text"]) == (["a c", "bb c"], ["a", "bb"])


def test_a_failing_batch_is_bisected_and_each_exception_kept():
    def brittle(texts):
        for text in texts:
            text.encode("ascii"), 1 / len(text)
        return [np.nan if "7" in text else 0.5 for text in texts]

    result = input_space_robustness(brittle, [RandomAscii(), RandomEmojis, "digits"], 60, max_length=9)
    texts = result.cases["text"]
    kinds = [
        "ZeroDivisionError" if not t else "ModelError" if "7" in t else None if t.isascii() else "UnicodeEncodeError"
        for t in texts
    ]
    assert (result.cases["exception"], len(set(kinds))) == (kinds, 4)
    assert result["success_rate"] == kinds.count(None) / 180
    assert result.score("success_rate", generator="emojis").value == 0
    assert "ZeroDivisionError: division by zero" in result.cases["error"]
    assert {short for short, kind in zip(result.cases["shrunk_text"], kinds, strict=True) if kind == "ModelError"} == {
        "7"
    }


def test_a_sound_model_is_asked_once_and_twin_generators_stay_apart():
    calls = []
    result = input_space_robustness(
        lambda texts: calls.append(texts) or [0] * len(texts), [RandomDigits(), RandomDigits()]
    )
    assert (result["success_rate"], len(calls[0]), calls[0][:100] != calls[0][100:]) == (1, 200, True)
    assert sum(map(len, calls[1:])) <= 32
    assert [score.group.get("generator") for score in result.scores] == [None, "digits", "digits_2"]


def test_a_crash_that_needs_a_batch_is_reported():
    result = input_space_robustness(lambda texts: np.array(list(map(list, texts))).shape[:1] * len(texts), "digits", 8)
    assert result["success_rate"] == 1
    assert "inhomogeneous" in result.findings[0].examples[0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: invariance("{a|b}", sentiment, expectation="postive"), "Did you mean 'positive'"),
        (lambda: invariance("{a|b}", has("a"), expectation=1), "never match"),
        (lambda: invariance("{a|b}", sentiment, expectaton="positive"), "'expectaton' is given"),
        (lambda: invariance(["a"], sentiment, expectaton="positive"), "Did you mean 'expectation'"),
        (lambda: mean_score("{a|b}", has("x"), "yes"), "to declare all"),
        (lambda: invariance("reviews.csv", sentiment, to_upper), "looks like a file"),
        (lambda: invariance(["a"], sentiment, "to_uper"), "Did you mean 'to_upper'"),
        (lambda: invariance(["a", "b"], lambda texts: [-3.0] * len(texts)), "Logits"),
        (lambda: invariance("{0|1|2|3|4|5|6|7|8|9}" * 8, sentiment), "100,000,000 texts"),
        (lambda: directional(["a"], has("a"), to_upper, "yes", "up"), "needs probabilities"),
        (lambda: directional(["a"], sentiment, to_upper, "positive", "sideways"), "'up', 'down'"),
        (lambda: mean_score("{a|b}", sentiment, "good"), "selected_label: the model has no class 'good'"),
        (lambda: input_space_robustness(sentiment, []), "at least one"),
        (lambda: input_space_robustness(sentiment, ["emoji"]), r"generators\[0\]: .*Did you mean 'emojis'"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_third_partys_perturbation_gets_a_full_generator_seeded_by_the_run():
    class Noise(Perturbation):
        def perturb(self, text, rng):
            return [f"{text} {each.random()}" for each in (rng, *rng.spawn(2), *rng.spawn(1))]

    first, again, other = (invariance(["a"], has("x"), Noise, seed=seed).cases["text"] for seed in (0, 0, 1))
    assert (len(first), first == again, set(first) & set(other)) == (4, True, set())


@pytest.mark.parametrize("batch_size", [1, 7, 1024])
@pytest.mark.parametrize(("odd", "usual"), [(None, 0.7), (np.nan, 1)])
def test_one_faulty_answer_spoils_no_other(odd, usual, batch_size):
    result = input_space_robustness(
        lambda texts: [usual if t[9:] else odd for t in texts], "ascii", batch_size=batch_size
    )
    assert result.cases["success"] == [len(text) > 9 for text in result.cases["text"]]
    assert 0 < result["success_rate"] < 1


def test_a_crash_on_a_text_that_only_shrinking_made_costs_no_result():
    def model(texts):
        return [("(" in text) / (text.count("(") == text.count(")")) for text in texts]

    result = invariance(["a (b) c!"], model, "strip_punctuation")
    assert (result["flip_rate"], result.cases["shrunk_text"]) == (1, ["a b c!"])
    assert any("got no answer: 4" in note for note in result.notes)


def test_names_that_all_get_one_answer_are_no_certainty():
    few, many = (mean_score("{name}", lambda texts: [0.8] * len(texts), n=n).score("mean_score") for n in (3, 300))
    assert few.interval[0] < 0.5 < 0.78 < many.interval[0] < 0.8 < many.interval[1] < few.interval[1]


def test_slot_values_stay_numbers_and_generated_texts_are_recorded():
    result = mean_score(from_pattern("{age} {name}", age=[7, 70], seed=5).sample(5), by_length, locale="nl")
    assert result.score("mean_score", age=7).defined
    assert mean_score("in {locale}", by_length, locale=["Rome"]).cases["text"] == ["in Rome"]
    assert {"seed": 5, "size": 5}.items() <= result.provenance.check["texts"].items()
