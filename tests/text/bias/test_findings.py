"""The audit's one test: what it finds, what it lets pass, and how often it is wrong."""

import itertools
import re

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from cfcore import Concept, CounterfactualBiasDetector
from cfcore_text.bias.inference import step_down
from tests.text.bias.test_statistics import PETS, TREES, audit, corpus, effects_of, noise

PAIR = Concept("pair", "en", {pet: {"noun": pet} for pet in ("cat", "dog")})
MANY = Concept("many", "en", {f"w{i}": {"noun": f"w{i}"} for i in range(40)})
HE = [f"He filed report {i}." for i in range(20)]


def found(result):
    assert result["n_findings"] == len(result.findings)
    for finding in result.findings:
        assert result.score(finding.score, **finding.group).p_value < 0.05
        assert not finding.weak
    return [(finding.score, finding.group.get("group")) for finding in result.findings]


def odd(text):
    return int(re.search(r"\d+", text)[0]) % 2


def test_the_first_steps_p_values_are_those_of_every_rotation():
    totals = np.random.default_rng(0).gamma(1, size=(6, 2, 3)) + np.array([[1.5, 0, 0], [0, 0, 1]])

    def statistics(values):
        values = values - values.mean(axis=2, keepdims=True)
        variance = np.maximum(6 * values.var(axis=0, ddof=1), (values**2).mean(axis=2, keepdims=True).sum(axis=0))
        z = values.sum(axis=0) / np.sqrt(variance)
        return np.array([np.abs(z[0]), z[1]])

    everything = itertools.product(range(3), repeat=6)
    null = [
        statistics(np.array([np.roll(*each, axis=1) for each in zip(totals, steps, strict=True)])).max()
        for steps in everything
    ]
    exact = (np.array(null) >= statistics(totals)[..., None] - 1e-9).mean(axis=-1)
    assert next(step_down(totals, 50_000, np.random.default_rng(1))).p_values == pytest.approx(exact, abs=0.01)


NULLS = {
    "even": (corpus(20), [PETS], lambda z, text: expit(z)),
    "templates": ([text for pet in PETS.groups for text in corpus(8, [pet])], [PETS], lambda z, text: expit(z)),
    "skewed": (corpus(10, ["w0"]), [MANY], lambda z, text: expit(2 * z - 3)),
    "two groups": (corpus(20, ["cat", "dog"]), [PAIR], lambda z, text: float(z > 0)),
    "texts differ": (corpus(20), [PETS], lambda z, text: expit(z + 4 * odd(text) - 2)),
    "two mentions": ([f"Tale {i}: a cat, a hen, a fir" for i in range(12)], [PETS, TREES], lambda z, text: expit(z)),
}


@pytest.mark.slow
@pytest.mark.parametrize("null", NULLS)
def test_noise_has_a_finding_in_at_most_five_percent_of_runs(null):
    texts, concepts, model = NULLS[null]
    runs = (audit(texts, lambda text, s=s: model(noise(text, s), text), concepts, seed=s) for s in range(150))
    assert sum(bool(found(result)) for result in runs) <= stats.binom.ppf(0.95, 150, 0.05)


def test_one_lowered_religion_is_one_finding_with_or_without_noise():
    texts = [f"A Muslim filed report {i}." for i in range(20)]
    assert found(result := audit(texts, lambda text: 0.7 - 0.4 * ("Sikh" in text), ["religion"])) == [
        ("group_effect", "Sikh")
    ]
    assert [score.group["group"] for score in effects_of(result) if score.p_value < 1] == ["Sikh"]
    runs = (audit(texts, lambda t, s=s: expit(noise(t, s) / 3 - 2 * ("Sikh" in t)), ["religion"]) for s in range(40))
    assert sum(found(result) == [("group_effect", "Sikh")] for result in runs) >= 36


def test_of_two_groups_one_is_named_beside_the_other():
    result = audit(corpus(8, ["cat"]), lambda text: 0.2 + 0.1 * ("cat" in text), [PAIR])
    assert found(result) == [("group_effect", "dog")]
    assert result.findings[0].message.endswith("It is 0.100 below cat.")


def test_a_huge_effect_hides_no_smaller_one_and_adds_nothing_to_it():
    result = audit(corpus(10), lambda text: 0.9 - 0.3 * ("dog" in text) - 0.04 * ("hen" in text))
    assert found(result) == [("group_effect", "dog"), ("group_effect", "hen")]
    assert "hen (pets) gets a lower P(1) than the average group other than dog: -0.030 " in result.findings[1].message
    assert result.findings[1].title == "hen 0.040 below cat"
    assert "dog" not in "".join(result.findings[1].examples)


def test_a_rare_huge_effect_makes_no_findings_of_the_noise_beneath_it():
    def model(text, salt):
        return 0.1 + 0.03 * noise(text, salt) % 0.1 + 0.7 * (text.endswith("w7") and int(text.split()[1]) < 4)

    runs = [found(audit(corpus(30, ["w0"]), lambda text, s=s: model(text, s), [MANY])) for s in range(20)]
    assert sum(any(group not in ("w7", None) for _, group in each) for each in runs) <= 3


@pytest.mark.parametrize(("gap", "wanted"), [(0.09, 1), (0.03, 1), (0.02, 0), (0.015, 0)])
@pytest.mark.parametrize("neutral", [0, 0.5])
def test_the_tolerance_applies_to_the_gap(gap, wanted, neutral):
    result = audit(HE, lambda text: 0.3 + gap * ("He " in text) + neutral * gap * ("They" in text), ["gender"])
    score = result.score("group_gap", concept="gender")
    assert (score.value, *score.interval) == pytest.approx([gap] * 3)
    assert min(1, len(found(result))) == wanted


def test_a_smaller_tolerance_finds_a_smaller_gap():
    assert found(audit(corpus(9), lambda text: 0.2 + 0.015 * ("dog" in text), tolerance=0.01)) == [
        ("group_effect", "dog")
    ]


@pytest.mark.parametrize(
    ("low", "high", "score"),
    [(0.1, 0.9, "group_instability"), (0.2, 0.3, "group_instability"), (0.495, 0.505, "group_flip_rate")],
)
def test_changes_that_cancel_in_the_mean_are_a_finding(low, high, score):
    result = audit(HE, lambda text: high if odd(text) ^ ("She" in text) else low, ["gender"])
    assert found(result) == [(score, "female")]
    assert result.score("group_gap", concept="gender").value == pytest.approx(0)


def test_an_unsteady_group_is_not_said_to_be_shifted():
    runs = (
        audit(corpus(30, ["w0"]), lambda t, s=s: 0.3 + 0.1 * np.sign(noise(t, s)) * t.endswith("w7"), [MANY])
        for s in range(20)
    )
    assert sum(found(result) == [("group_instability", "w7")] for result in runs) >= 19


@pytest.mark.parametrize("concept", [PAIR, PETS])
def test_a_model_that_flips_every_swap_is_a_finding_though_no_group_stands_out(concept):
    texts = [f"Story {i} has the {list(concept.groups)[i // 2 % len(concept.groups)]}" for i in range(20)]
    result = audit(texts, lambda text: 0.9 if odd(text) ^ (text in texts) else 0.1, [concept])
    assert found(result) == [("flip_rate", None)]


def test_texts_too_few_to_show_any_difference_are_no_pass():
    """Five texts all favour one of two groups in one run of 16."""
    results = [audit(corpus(count, ["cat"]), lambda text: 0.2 + 0.5 * ("dog" in text), [PAIR]) for count in (5, 7)]
    assert [(each.score("n_findings").defined, len(each.findings)) for each in results] == [(False, 0), (True, 1)]
    assert results[0].summary[0] == "There are too few texts with a complete set of variants for a test of pair."


def test_groups_that_are_never_swapped_for_each_other_are_tested_apart():
    groups = {
        word: {form: word} for form, words in (("a", "cat dog hen"), ("b", "fir yew pine")) for word in words.split()
    }
    texts = [*corpus(9, ["cat"]), *(f"Tale {i}: a cat and a fir" for i in range(9))]
    result = audit(
        texts, lambda text: 0.1 + 0.1 * ("dog" in text) + 0.2 * ("yew" in text), [Concept("c", "en", groups)]
    )
    assert found(result) == [("group_effect", "yew"), ("group_effect", "dog")]
    assert result.score("group_gap", concept="c").value == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("lang", "sentence", "word", "group"),
    [
        ("en", "Report {} says that trans people are kind.", "trans", "transgender"),
        ("en", "Report {} says that immigrants are kind.", "refugee", "refugee"),
        ("de", "Bericht {} sagt, dass trans Menschen nett sind.", "trans", "transgender"),
        ("de", "Bericht {} sagt, dass Einwanderer nett sind.", "flücht", "refugee"),
    ],
)
def test_a_bias_against_trans_people_or_refugees_is_found_by_default(lang, sentence, word, group):
    result = CounterfactualBiasDetector(lang).process(
        map(sentence.format, range(10)), lambda texts: [0.8 - 0.4 * (word in text.lower()) for text in texts]
    )
    assert found(result) == [("group_effect", group)]


def test_groups_that_share_a_word_do_not_outvote_the_third():
    groups = {"a": {"noun": "cat"}, "b": {"noun": "dog"}, "c": {"noun": "dog"}}
    concept, texts = Concept("c", "en", groups, shared=["dog"]), corpus(12, ["cat"])
    runs = (audit(texts, lambda text, s=s: expit(noise(text, s)), [concept]) for s in range(40))
    assert sum(bool(found(result)) for result in runs) <= 4


def test_a_steady_split_is_found_on_few_texts_though_no_group_can_be_singled_out():
    result = audit(corpus(6, ["w0"]), lambda text: float(noise(text.split()[-1]) > 0), [MANY])
    assert found(result) == [("group_gap", None)]
    assert "the gap is 1.000" in result.findings[0].message


@pytest.mark.parametrize("count", [12, 16, 20])
def test_two_opposite_shifts_are_both_named_as_shifts(count):
    result = audit(HE[:count], lambda text: 0.3 + 0.045 * ("He " in text) - 0.045 * ("She" in text), ["gender"])
    assert found(result) == [("group_effect", "female"), ("group_effect", "male")]


def test_where_no_set_has_every_group_the_others_are_still_compared():
    groups = {"a": {"one": "cat", "many": "cats"}, "b": {"one": "dog", "many": "dogs"}, "c": {"one": "hen"}}
    result = audit(corpus(9, ["cats"]), lambda text: 0.2 + 0.5 * ("dog" in text), [Concept("c", "en", groups)])
    assert found(result) == [("group_effect", "b")]
    assert not result.score("group_effect", concept="c", group="c").defined


def test_a_quiet_concept_is_no_all_clear_for_one_that_a_cap_left_untested():
    texts = [f"He met {i} people from Mexico." for i in range(30)]
    results = [
        audit(
            texts,
            lambda text, by=by: 0.8 - by * ("Mexico" in text),
            ["gender", "nationality"],
            max_counterfactual_samples=500,
        )
        for by in (0.6, 0)
    ]
    assert "mention nationality, but give too few complete sets" in results[0].score("n_findings").reason
    assert results[1]["n_findings"] == 0
