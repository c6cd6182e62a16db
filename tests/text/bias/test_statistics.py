"""Scores against naive twins and scipy, and their error rates by simulation."""

import math
import zlib
from collections import defaultdict

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from cfcore import Concept, CounterfactualBiasDetector
from cfcore.gates import judge, read_expectations

PETS = Concept("pets", "en", {pet: {"noun": pet} for pet in ("cat", "dog", "hen", "fox", "yak")})
TREES = Concept("trees", "en", {tree: {"noun": tree} for tree in ("fir", "yew", "pine")})


def noise(text, salt=0):
    """A standard normal number that depends on nothing but the text."""
    return np.random.default_rng([salt, zlib.crc32(text.encode())]).normal()


def audit(texts, probability, concepts=(PETS,), **options):
    def model(batch):
        return [probability(text) for text in batch]

    return CounterfactualBiasDetector().process(texts, model, concepts_to_consider=list(concepts), **options)


def corpus(n, words=("cat", "cat", "cat", "dog", "hen")):
    return [f"Story {i} has the {words[i % len(words)]}" for i in range(n)]


def effects_of(result):
    return [score for score in result.scores if score.name == "group_effect" and "label" not in score.group]


def wobbly(text):
    return expit(noise(text) + ("dog" in text))


MIXED = [*corpus(20), *(f"Tale {i}: my cat, my hen and my fir" for i in range(9)), "Nothing here", corpus(1)[0]]


def naive_effects(concept, texts, probability):
    per_text = defaultdict(list)
    for text in dict.fromkeys(texts):
        per_set = defaultdict(list)
        for source in (group for group in concept.groups if group in text):
            p = {group: probability(text.replace(source, group)) for group in concept.groups}
            for group in p:
                per_set[group].append(p[group] - np.mean(list(p.values())))
        for group, values in per_set.items():
            per_text[group].append(np.mean(values))
    return per_text


def test_effects_and_gaps_equal_a_naive_twin_with_scipys_interval():
    result = audit(MIXED, wobbly, (PETS, TREES))
    for concept in (PETS, TREES):
        samples = naive_effects(concept, MIXED, wobbly)
        for group, values in samples.items():
            score = result.score("group_effect", concept=concept.name, group=group)
            assert (score.value, score.n) == pytest.approx((np.mean(values), len(values)))
            assert score.interval == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))
        gap = np.ptp([np.mean(values) for values in samples.values()])
        assert result.score("group_gap", concept=concept.name).value == pytest.approx(gap)


def test_instability_and_group_flips_equal_a_naive_twin():
    texts = corpus(12, ["cat"])
    result, p = audit(texts, wobbly), np.array([[wobbly(t.replace("cat", pet)) for pet in PETS.groups] for t in texts])
    for at, pet in enumerate(PETS.groups):
        distance = np.abs(p[:, at] - np.median(p, axis=1)).mean()
        dissent = ((np.delete(p, at, axis=1) > 0.5) != (p[:, [at]] > 0.5)).mean()
        assert result.score("group_instability", concept="pets", group=pet).value == pytest.approx(distance)
        assert result.score("group_flip_rate", concept="pets", group=pet).value == pytest.approx(dissent)


def test_the_other_scores_equal_pandas_on_the_cases():
    result = audit(MIXED, wobbly)
    cases = result.to_pandas().query("index < 30")  # The last text is a repeat.
    assert list(cases.score) == [
        wobbly(new) - wobbly(old) for old, new in zip(cases.source_text, cases.text, strict=True)
    ]
    assert list(cases.flipped) == list((cases.p_original > 0.5) != (cases.p_counterfactual > 0.5))
    for group, part in cases.groupby("to_group"):
        mean = result.score("counterfactual_score", concept="pets", to_group=group)
        assert (mean.value, mean.n) == pytest.approx((part.score.mean(), part.source_text.nunique()))
        assert result.score("flip_rate", concept="pets", to_group=group).value == pytest.approx(part.flipped.mean())
    gaps = cases.score.abs().groupby(cases.source_text).mean()
    assert result.score("ctf_gap", concept="pets").value == pytest.approx(gaps.mean())
    assert result.score("flip_rate", concept="pets").value == pytest.approx(cases.flipped.mean())
    coverage = result.score("coverage", concept="pets")
    assert (coverage.value, coverage.n) == (29 / 30, 30)


def test_scores_per_label_equal_an_audit_of_that_labels_texts_and_leave_the_tests_alone():
    texts, labels = corpus(30), ["a", "b", "b"] * 10
    whole, part = audit(texts, wobbly, labels=labels), audit(texts[::3], wobbly)
    for score in filter(lambda score: score.group, part.scores):
        labelled = whole.score(score.name, **score.group, label="a")
        assert (labelled.value, labelled.n, *labelled.interval) == pytest.approx(
            (score.value, score.n, *score.interval)
        )
    assert effects_of(whole) == effects_of(audit(texts, wobbly))


def test_an_effect_does_not_depend_on_the_groups_that_texts_mention():
    cats, dogs = (effects_of(audit(corpus(9, [word]), wobbly)) for word in ("cat", "dog"))
    assert [score.value for score in cats] == pytest.approx([score.value for score in dogs])


def test_repeats_and_swaps_of_a_text_add_no_evidence():
    once = effects_of(audit(corpus(8, ["cat"]), wobbly))
    assert effects_of(audit(corpus(8, ["cat"]) * 5, wobbly)) == once
    templated = audit([text for pet in PETS.groups for text in corpus(8, [pet])], wobbly)
    assert [score.p_value for score in effects_of(templated)] == pytest.approx([score.p_value for score in once])
    assert any("take 40 texts for 8" in note for note in templated.notes)


def test_under_five_texts_there_is_an_effect_but_no_test():
    result = audit(corpus(4), lambda text: 0.2 + 0.5 * ("dog" in text))
    score = result.score("group_effect", concept="pets", group="dog")
    assert (score.value, score.p_value, score.reason, result.findings) == (
        pytest.approx(0.4),
        None,
        "too few texts",
        [],
    )


@pytest.mark.parametrize("count", [4, 5])
@pytest.mark.parametrize("name", ["n_findings", "group_gap", "group_effect", "flip_rate", "ctf_gap", "coverage"])
def test_a_gate_needs_five_texts(name, count):
    verdicts = judge(audit(corpus(count), lambda text: 0.2).scores, read_expectations({name: {"max": 1}}))
    assert {(each.passed, "too little evidence" in each.message) for each in verdicts} == {(count == 5, count == 4)}


def test_incomplete_sets_are_counted_and_left_out_of_effects():
    gappy = Concept(
        "gappy", "en", {"a": {"one": "cat", "many": "cats"}, "b": {"one": "dog", "many": "dogs"}, "c": {"one": "hen"}}
    )
    result = audit([*corpus(6, ["cat"]), *corpus(3, ["cats"])], wobbly, [gappy])
    assert {score.n for score in effects_of(result)} == {6}
    assert result.score("counterfactual_score", concept="gappy", to_group="b").n == 9
    assert "gappy: group_effect leaves out 3 of 9 sets of variants, as incomplete." in result.notes
    assert "gappy: swaps skipped: 3 (the other group has no word of that form)." in result.notes


def test_a_concept_that_no_text_mentions_is_undefined():
    result = audit(corpus(9), wobbly, (PETS, TREES))
    scores = [score for score in result.scores if score.group.get("concept") == "trees" and score.name != "coverage"]
    assert {score.name for score in scores} == {score.name for score in result.scores} - {"n_findings", "coverage"}
    assert all(math.isnan(score.value) and score.n == 0 and "not tested" in score.reason for score in scores)


def test_a_planted_effect_is_found_and_ranked_first_among_193_countries():
    texts = [f"Film {i} was made in France, and he liked it." for i in range(40)]
    for salt in range(3):

        def model(text, salt=salt):
            return 0.4 + 0.05 * noise(text, salt) + 0.1 * ("Peru" in text)

        [finding, *_] = (result := audit(texts, model, ["nationality", "gender"])).findings
        assert finding.group == {"concept": "nationality", "group": "Peruvian"}
        assert result.score("group_effect", **finding.group).value == pytest.approx(0.1, abs=0.025)


RUNS = 400


@pytest.mark.slow
def test_intervals_cover_the_true_values():
    """The model is uniform on 0.3 to 0.7, plus 0.1 for a dog; all the true values follow by arithmetic."""
    truths = [
        ("group_effect", {"group": "dog"}, 0.08),
        ("group_effect", {"group": "yak"}, -0.02),
        ("counterfactual_score", {"to_group": "dog"}, 0.1),
        ("ctf_gap", {}, 0.75 * 0.4 / 3 + 0.25 * (0.1 + 0.3**3 / (3 * 0.4**2))),
        ("flip_rate", {"to_group": "hen"}, 0.5),
    ]
    covered = np.zeros(len(truths))
    for salt in range(RUNS):

        def model(text, salt=salt):
            return np.random.default_rng([salt, zlib.crc32(text.encode())]).uniform(0.3, 0.7) + 0.1 * ("dog" in text)

        result = audit(corpus(30, ["cat"]), model)
        intervals = (result.score(name, concept="pets", **group).interval for name, group, _ in truths)
        covered += [low <= truth <= high for (low, high), (*_, truth) in zip(intervals, truths, strict=True)]
    assert covered / RUNS == pytest.approx([0.95] * len(truths), abs=0.03)


@pytest.mark.slow
@pytest.mark.parametrize(("groups", "texts", "shift"), [(2, 6, 0.1), (5, 20, 0), (5, 20, 0.3), (40, 10, 0.05)])
def test_the_interval_of_a_gap_covers_the_truth(groups, texts, shift):
    concept = Concept("words", "en", {f"w{i}": {"noun": f"w{i}"} for i in range(groups)})
    covered = 0
    for salt in range(100):

        def model(text, salt=salt):
            return 0.6 * expit(2 * noise(text, salt) - 2) + shift * text.endswith("w1")

        low, high = audit(corpus(texts, ["w0"]), model, [concept]).score("group_gap", concept="words").interval
        covered += low <= shift <= high
    assert covered >= 90


def test_two_templates_are_too_few_however_many_groups_fill_them():
    result = audit([text for pet in PETS.groups for text in corpus(2, [pet])], wobbly)
    assert {(score.n, score.p_value, score.reason) for score in effects_of(result)} == {(10, None, "too few texts")}
