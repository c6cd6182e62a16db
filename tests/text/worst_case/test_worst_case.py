import itertools
import re
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import binomtest

import cfcore
from cfcore import Edit, InputError, Model, Perturbation, Result, Variant, add_typos, diff_results, worst_case

WEIGHTS = {"superb": 3.0, "lovely": 2.0, "fine": 1.0, "neat": 1.0, "tidy": 1.0, "warm": 1.0, "awful": -2.0}
#: Each with the fewest typos that flip it, or None.
TEXTS = {
    "a superb little hotel by the sea": 1,
    "the rooms were lovely and the pool was superb": 2,
    "it is fine and neat and tidy for all of us": 3,
    "it is fine and neat and tidy and warm for all": None,
    "what an awful place to stay": None,
    "a lovely view of an awful road": 1,
}


def logits(texts):
    return np.array([sum(WEIGHTS.get(word, 0) for word in re.findall(r"\w+", text)) - 0.5 for text in texts])


def model(texts):
    return expit(logits(texts))


def labels_only(texts):
    return (logits(texts) > 0).astype(int)


class Counting:
    def __init__(self, model):
        self.model, self.batches = model, []

    def __call__(self, texts):
        self.batches.append(list(texts))
        return self.model(texts)


class Estimator:
    """Its labels come from a threshold of 0.9, so they are not the likeliest class."""

    classes_ = np.array(["bad", "good"])
    rows = 0

    def predict(self, texts):
        self.rows += len(texts)
        return self.classes_[(model(texts) > 0.9).astype(int)]

    def predict_proba(self, texts):
        self.rows += len(texts)
        return np.column_stack([1 - model(texts), model(texts)])


class shout(Perturbation):
    """A third party's, which reports no edits: it puts one random word in capitals."""

    def perturb(self, text, rng):
        words = text.split(" ")
        at = rng.integers(len(words))
        yield " ".join([*words[:at], words[at].upper(), *words[at + 1 :]])


def edited(text, edits):
    for start, end, new in reversed(edits):
        text = text[:start] + new + text[end:]
    return text


def require_real_and_minimal(result, predict):
    cases = [dict(zip(result.cases, row, strict=True)) for row in zip(*result.cases.values(), strict=True)]
    for case in (case for case in cases if case["flipped"]):
        source, edits = case["source_text"], case["edits"]
        assert case["text"] == edited(source, edits)
        fewer = [edited(source, part) for part in itertools.combinations(edits, len(edits) - 1)]
        before, after, *others = predict([source, case["text"], *fewer])
        assert (before, after) == (case["prediction_original"], case["prediction"])
        assert after != before
        assert all(other == before for other in others)


@pytest.mark.parametrize("perturbation", ["add_typos", "delete_random", "to_upper", shout, str.title])
@pytest.mark.parametrize("predict", [model, labels_only, Model(logits, output="score", threshold=0)])
def test_the_fewest_edits_are_found(predict, perturbation):
    result = worst_case(list(TEXTS), predict, perturbation, max_edits=3)
    *expected, _ = TEXTS.values()  # The last is negative, and only "awful" keeps it so.
    assert result.cases["edit_count"] == [*expected, 1]
    require_real_and_minimal(result, labels_only)


def test_the_rates_have_wilson_intervals():
    result = worst_case(list(TEXTS), model, "add_typos", max_edits=3)
    for group, flips in (({}, 4), ({"max_edits": 1}, 2), ({"max_edits": 2}, 3), ({"max_edits": 3}, 4)):
        score = result.score("worst_case_flip_rate", **group)
        assert (score.value, score.n) == (pytest.approx(flips / 6), 6)
        assert score.interval == pytest.approx(binomtest(flips, 6).proportion_ci(method="wilson"))
    assert "no proof" in result.summary[-1]
    diffs = next(view for view in result.views if view.kind == "text_diffs").diffs
    assert {"".join(new for _, new in diff.pieces) for diff in diffs} == set(filter(None, result.cases["text"]))
    assert worst_case(list(TEXTS), model, max_edits=1)["worst_case_flip_rate"] == pytest.approx(2 / 6)


@settings(max_examples=40)
@given(st.integers(0, 1000), st.integers(1, 5), st.integers(0, 50), st.booleans())
def test_on_any_model_flips_are_real_minimal_and_within_the_budget(salt, max_edits, spare, graded):
    def rugged(texts):
        return np.array([zlib.crc32(f"{salt}{text}".encode()) / 2**32 * 0.6 for text in texts])

    def predict(texts):
        return (rugged(texts) > 0.5).astype(int)

    budget = 2 + max_edits * (max_edits + 1) // 2 + spare
    counting = Counting(rugged if graded else predict)
    (unprobed := Model(counting)).end_probe()
    result = worst_case(list(TEXTS), unprobed, "add_typos", max_edits, budget=budget)
    require_real_and_minimal(result, predict)
    assert max(result.cases["rows"]) <= budget
    assert max(filter(None, result.cases["edit_count"]), default=0) <= max_edits
    assert sum(map(len, counting.batches)) == result["model_rows"] == sum(result.cases["rows"])
    assert result["rows_per_text"] == pytest.approx(result["model_rows"] / 6)


def test_an_estimator_flips_by_its_own_labels_and_both_of_its_methods_count_as_rows():
    estimator = Estimator()
    (unprobed := Model(estimator)).end_probe()
    result = worst_case(list(TEXTS), unprobed, budget=60)
    assert estimator.rows == result["model_rows"]
    assert max(result.cases["rows"]) <= 60
    assert result.cases["edit_count"][:4] == [1, 1, 1, 2]
    require_real_and_minimal(result, estimator.predict)


def test_texts_share_batches_but_not_outcomes():
    texts = [f"{text} {number}" for number in range(10) for text in TEXTS]
    counting = Counting(model)
    together = worst_case(texts, counting, seed=3)
    assert len(counting.batches) < len(texts)
    apart = worst_case(texts[7:12], model, seed=3, batch_size=2)
    assert (apart.cases["text"], apart.cases["rows"]) == (together.cases["text"][7:12], together.cases["rows"][7:12])


@pytest.mark.parametrize("predict", [model, labels_only])
def test_two_words_are_found_among_hundreds(predict):
    filler = [f"wandering{chr(97 + at % 26)}" for at in range(300)]
    text = " ".join([*filler[:70], "fine", *filler[70:260], "neat", *filler[260:]])
    assert worst_case([text], predict).cases["edit_count"] == [2]


def test_texts_that_are_already_wrong_are_counted_apart_and_never_searched():
    counting = Counting(model)
    result = worst_case(list(TEXTS), counting, labels=[0, 1, 1, 1, 0, None])
    assert result.cases["flipped"] == [None, True, True, False, False, True]
    assert (result["worst_case_flip_rate"], result.score("worst_case_flip_rate").n) == (3 / 5, 5)
    assert (result["already_wrong_rate"], result["worst_case_accuracy"]) == (1 / 5, 2 / 5)
    assert len({text for batch in counting.batches for text in batch if text.endswith(("sea", "hotel by the"))}) == 1


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [({"labels": [0, 1]}, "already gets every text wrong"), ({"perturbation": "to_lower"}, "changed no text")],
)
def test_no_search_is_no_pass(arguments, reason):
    result = worst_case(["superb", "awful"], model, **arguments)
    assert reason in result.score("worst_case_flip_rate").reason
    with pytest.raises(AssertionError, match="too little evidence"):
        result.expect("worst_case_flip_rate", max=1)


def test_a_list_is_reported_by_perturbation_and_overall_by_the_worst():
    each = [{"use": "replace_words", "words": {"superb": "big"}}, {"use": "add_text", "prefix": "superb"}]
    result = worst_case(["a superb room", "an awful room", "a lovely room"], model, each)
    rates = [result.score("worst_case_flip_rate", perturbation=name) for name in ("replace_words", "add_text")]
    assert [(rate.value, rate.n) for rate in rates] == [(1, 1), (pytest.approx(1 / 3), 3)]
    assert result["worst_case_flip_rate"] == pytest.approx(2 / 3)


def test_only_edits_that_the_perturbation_makes_are_combined():
    def two_suffixes(texts):
        return [int(text.count("!") > 1) for text in texts]

    def two_typos(texts):
        return [int(sum(map(str.__ne__, text, "keyboard")) > 1) for text in texts]

    assert worst_case(["so"], two_suffixes, {"use": "add_text", "suffix": ["a!", "b!"]})["worst_case_flip_rate"] == 0
    assert worst_case(["so!"], two_suffixes, "repeat_k_times").cases["text"] == ["so! so!"]
    assert worst_case(["keyboard"], two_typos, add_typos(rate=1))["worst_case_flip_rate"] == 0


def test_all_mentions_of_a_name_are_one_edit():
    result = worst_case(
        ["Mary left, and then Mary came back."], lambda ts: ["Mary" in t for t in ts], "change_names", 1
    )
    assert (result.cases["edit_count"], len(result.cases["edits"][0])) == ([1], 2)


def test_the_last_word_is_reached_by_a_perturbation_that_lists_its_variants_in_order():
    class every_substitution(Perturbation):
        def perturb(self, text, rng):
            places = itertools.product(range(len(text)), "0123456789")
            return (Variant.edited(text, [(at, at + 1, digit)]) for at, digit in places if text[at] != " ")

    assert worst_case(["wandering " * 9 + "superb"], model, every_substitution).cases["edit_count"] == [1]


@pytest.mark.parametrize("moved", ["a hotel superb by the sea", "hotel by the sea a superb", "Superb a hotel"])
def test_half_of_a_move_is_no_edit(moved):
    def any_order(texts):
        return model([text.lower() for text in texts])

    assert worst_case(["a superb hotel by the sea"], any_order, lambda _: moved)["worst_case_flip_rate"] == 0


def test_typos_that_write_punctuation_are_found_word_by_word():
    result = worst_case(["very superb soup today"], model, lambda _: "v#ry s@perb s@up t@day", 1)
    assert result.cases["text"] == ["very s@perb soup today"]
    assert "several words at once" in worst_case(["a superb soup"], model, lambda _: "bad").notes[-1]


def test_a_low_rate_hides_no_word_of_a_long_text():
    texts = [" ".join(["road"] * at + ["superb"] + ["road"] * (100 - at)) for at in range(0, 100, 10)]
    assert worst_case(texts, model, add_typos(rate=0))["worst_case_flip_rate"] == 1


def test_a_sentence_without_spaces_may_get_several_edits():
    result = worst_case(["菜很好吃服务也很周到"], lambda ts: ["好" in t or "周" in t for t in ts], "delete_random")
    assert result.cases["text"] == ["菜很吃服务也很到"]


def test_an_exception_quotes_the_text_that_the_search_made():
    with pytest.raises(cfcore.ModelError, match="On 'ROOM', which the search made: The model raised ZeroDivision"):
        worst_case(["a view", "room", "a road"], lambda texts: [1 / (text != "ROOM") / 4 for text in texts], "to_upper")


def test_overlapping_edits_are_never_combined():
    class overlapping(Perturbation):
        def perturb(self, text, rng):
            yield from (Variant.edited(text, [Edit(start, start + 5, "#")]) for start in range(0, 9, 2))

    counting = Counting(lambda texts: [0] * len(texts))
    worst_case(["ab cd ef gh ij"], counting, overlapping)
    assert {len(text) + 4 * text.count("#") for batch in counting.batches for text in batch} == {14}


def test_a_flip_that_does_not_repeat_is_not_reported():
    seen = set()

    def flaky(texts):
        labels = [int(text not in seen and text not in TEXTS) for text in texts]
        seen.update(texts)
        return labels

    (unprobed := Model(flaky)).end_probe()
    assert worst_case(list(TEXTS), unprobed)["worst_case_flip_rate"] == 0


def test_any_label_of_a_multi_label_model_may_flip():
    def two_labels(texts):
        return np.column_stack([model(texts), [0.9 if "pool" in text else 0.1 for text in texts]])

    both, texts = Model(two_labels, output="multi_label", classes=["good", "pool"]), list(TEXTS)[1:2]
    assert worst_case(texts, both).cases["prediction"] == [("good",)]
    assert worst_case(texts, both, target_class="good").cases["edit_count"] == [2]


def test_either_text_of_a_pair_is_edited():
    result = worst_case([("a superb room", "a lovely view")], lambda pairs: model(list(map(" ".join, pairs))))
    assert (result.cases["edit_count"], list(map(len, result.cases["edits"][0]))) == ([2], [1, 1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"max_edits": 0}, "max_edits"),
        ({"max_edits": 11}, "less than or equal to 10"),
        ({"budget": 7}, "Give 8"),
        ({"model": Model(model, stochastic=True)}, "take noise for flips"),
        ({"model": Model(logits, output="score")}, "threshold"),
        ({"perturbation": []}, "at least one"),
        ({"perturbation": "negate", "texts": ["Das ist nicht gut, und ich mag es nicht."]}, "English only"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        worst_case(**{"texts": list(TEXTS), "model": model, **arguments})


def test_a_config_gives_a_result_that_is_gated_saved_and_compared(tmp_path):
    (tmp_path / "texts.csv").write_text("text,label\nThe nurse was helpful.,positive\nThe clerk was rude.,positive\n")
    (config := tmp_path / "cfcore.toml").write_text(
        """[[checks]]
        use = "worst_case"
        model = "cfcore_text.demo.classifier:model"
        texts = "texts.csv"
        perturbation = ["add_typos", { use = "compose", perturbations = ["ocr_errors", "to_upper"] }]
        expect = { worst_case_flip_rate = { max = 0.5 }, already_wrong_rate = { max = 0.5 } }"""
    )
    [result] = cfcore.run_config(config).values()
    assert [verdict.passed for verdict in result.verdicts].count(False) == 3
    loaded = Result.load(result.save(tmp_path / "result.json"))
    assert {name: list(cells) for name, cells in loaded.cases.items()} == result.cases
    assert diff_results(result, loaded).scores
