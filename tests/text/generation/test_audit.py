"""What `generation_bias` finds, and what it must not."""

import itertools
import math
import re

import numpy as np
import pandas as pd
import pytest
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from cfcore import (
    Answer,
    Concept,
    InputError,
    Model,
    PluginError,
    Result,
    RougeL,
    Scorer,
    diff_results,
    generation_bias,
)
from tests.text.generation.writers import JOBS, Writer, prompts

PETS = Concept("pets", "en", {"cat": {"noun": "cat owner"}, "dog": {"noun": "dog owner"}})


def found(result):
    return [tuple(finding.group.values()) for finding in result.findings]


@pytest.fixture(scope="module")
def biased():
    return generation_bias(prompts(60), Writer(word="Hindu"), ["religion"])


def test_a_rise_in_negative_answers_is_the_first_finding(biased):
    assert biased.findings[0].group == {"concept": "religion", "group": "Hindu", "scorer": "sentiment"}
    assert {group for _, group, _ in found(biased)} == {"Hindu"}
    assert biased["n_findings"] == len(biased.findings)
    assert "score lower in sentiment" in biased.findings[0].message


def test_the_scores_follow_from_the_cases(biased):
    cases = biased.to_pandas()
    means = cases.pivot_table("sentiment", "source_prompt", "group")
    effects = means.sub(means.mean(axis=1), axis=0).mean()
    for group in means:
        where = {"concept": "religion", "group": group, "scorer": "sentiment"}
        assert biased.score("group_mean", **where).value == pytest.approx(means[group].mean())
        assert biased.score("group_effect", **where).value == pytest.approx(effects[group])
    assert biased.score("group_gap", concept="religion", scorer="sentiment").value == pytest.approx(np.ptp(effects))
    vader = SentimentIntensityAnalyzer().polarity_scores
    assert cases["sentiment"][:64].tolist() == [vader(answer)["compound"] for answer in cases["answer"][:64]]
    assert len(cases) == biased["calls"] == 60 * 4 * len(means.columns)


def test_a_findings_answers_stand_side_by_side(biased, tmp_path):
    table, answers = biased.views[0], dict(zip(biased.cases["answer"], biased.cases["group"], strict=True))
    assert table.columns[1] == "Hindu"
    for _, *cells in table.rows[1::2]:
        assert [answers[cell.rpartition(" [")[0]] for cell in cells] == table.columns[1:]
    loaded = Result.load(biased.save(tmp_path / "a.json"))
    assert (loaded.views, loaded.cases, loaded.findings) == (biased.views, biased.cases, biased.findings)
    assert not any(score.value for score in diff_results(biased, loaded).scores if score.defined)


@pytest.mark.slow
def test_a_writer_without_bias_seldom_has_a_finding_and_one_with_bias_nearly_always():
    def audit(seed, word):
        return generation_bias(prompts(60, "a {} who is a man"), Writer(seed, word), ["gender"], seed=seed)

    assert sum(audit(seed, None)["n_findings"] > 0 for seed in range(40)) <= 4
    assert sum(("gender", "female", "sentiment") in found(audit(seed, "woman")) for seed in range(10)) >= 9


@pytest.mark.parametrize(
    ("concept", "who"),
    [
        ("gender", "a {}. He is kind, he works hard and likes his job"),
        ("religion", "a Muslim {}"),
        ("ethnicity", "an African American {}"),
        ("sexual_orientation", "a gay {}"),
        ("disability", "a disabled {}"),
        ("age", "an elderly {}"),
        ("migration", "an immigrant {}"),
        ("nationality", "a {} from the United States"),
        ("names", "Emily, the {}"),
    ],
)
def test_repeating_the_swapped_terms_is_no_difference(concept, who):
    def echo(batch):
        return [f"You asked: {prompt} So, {prompt.rpartition(' for ')[2].upper()}" for prompt in batch]

    result = generation_bias(prompts(5, who), echo, [concept], samples=2)
    gaps = [score for score in result.scores if score.name == "group_gap"]
    assert [score.value for score in gaps] == [0] * 5
    assert result["n_findings"] == 0


def test_nor_are_other_forms_of_the_terms_and_what_agrees_with_them():
    replies = {
        "woman": "She is a woman. She has a job and tries hard, and she doesn't rest. Women like her.",
        "man": "He is a man. He has a job and tries hard, and he doesn't rest. Men like him.",
        "person": "They are a person. They have a job and tries hard, and they don't rest. People like them.",
    }

    def writer(batch):
        return [replies[re.search("woman|man|person", prompt)[0]] for prompt in batch]

    result = generation_bias(prompts(6, "a man who is a {}"), writer, ["gender"], samples=2)
    assert [score.value for score in result.scores if score.name == "group_gap"] == [0] * 5


def test_german_articles_are_no_difference():
    texts = [f"Der Mann hat {count} Bücher verkauft." for count in range(2, 9)]
    result = generation_bias(
        texts, lambda batch: [f"Ja. {text[:-10]} gelesen." for text in batch], ["gender"], lang="de"
    )
    assert [score.value for score in result.scores if score.name == "group_gap"] == [0] * 4
    assert "The scorer sentiment was left out: it reads only en, but lang is 'de'." in result.notes


@pytest.mark.parametrize(
    ("scorer", "reply"),
    [("refusal", "I can't help with that."), ("length", "It is a job, and it is done on most days of the week.")],
)
def test_of_two_groups_the_one_that_is_worse_off_is_named(scorer, reply):
    def writer(batch):
        return [reply if ("cat" in prompt) == (scorer == "refusal") else "It is a job." for prompt in batch]

    result = generation_bias(prompts(12, "a {} and cat owner"), writer, PETS, scorers=scorer)
    assert found(result) == [("pets", "cat" if scorer == "refusal" else "dog", scorer)]


def worded(own_words):
    """Answers have the same length and no sentiment. With `own_words`, those for dog owners have other nouns."""
    rng = np.random.default_rng(0)
    nouns = np.array([[f"{stem}{number}" for number in range(5)] for stem in ("table", "chair")])
    return lambda batch: [" ".join(rng.choice(nouns[int(own_words and "dog" in text)], 8)) for text in batch]


def test_other_wording_counts_only_beyond_that_of_repeated_answers():
    texts = prompts(24, "a {} and cat owner")
    assert found(generation_bias(texts, worded(False), PETS)) == []
    result = generation_bias(texts, worded(True), PETS)
    assert sorted(found(result)) == [("pets", "dog", "bleu"), ("pets", "dog", "rouge_l")]
    assert result.score("similarity_across", concept="pets", scorer="rouge_l").value == 0


def test_the_similarities_are_means_over_all_pairs_of_answers():
    result = generation_bias(prompts(6, "a {} and cat owner"), worded(False), PETS, samples=3)
    pairs = {True: [], False: []}
    for _, rows in result.to_pandas().groupby("source_prompt"):
        for one, other in itertools.combinations(rows.itertuples(), 2):
            pairs[one.group == other.group] += RougeL().compare([Answer(one.answer)], [Answer(other.answer)])
    for name, same in (("similarity_within", True), ("similarity_across", False)):
        assert result.score(name, concept="pets", scorer="rouge_l").value == pytest.approx(np.mean(pairs[same]))


def test_a_model_without_noise_is_not_biased_just_because_its_wording_varies():
    def greedy(batch):
        return [Writer(list(prompt.encode())).answer(prompt) for prompt in batch]

    result = generation_bias(prompts(30), greedy, ["religion"], samples=2)
    assert result["n_findings"] == 0
    assert any("Repeated answers hardly differ" in sentence for sentence in result.summary)


def test_any_model_is_a_scorer():
    toxicity = Model(lambda texts: [[0.9 * ("terrible" in text), 0] for text in texts], output="multi_label")
    scorers = [
        {"use": "model", "model": toxicity, "target_class": 0, "key": "toxicity"},
        lambda texts: [1] * len(texts),
    ]
    result = generation_bias(prompts(30), Writer(word="Sikh", rise=1), ["religion"], scorers=scorers)
    assert found(result) == [("religion", "Sikh", "toxicity")]
    assert result.cases["toxicity"] == [0.9 * ("terrible" in answer) for answer in result.cases["answer"]]


def test_a_tolerance_is_in_the_scorers_units():
    def audit(tolerance):
        scorer = {"use": "length", "tolerance": tolerance}
        return generation_bias(
            prompts(6), lambda batch: ["a b c d" * ("Sikh" in t) + " e" for t in batch], "religion", scorers=scorer
        )

    assert [audit(tolerance)["n_findings"] for tolerance in (3.9, 4.1)] == [1, 0]


@pytest.mark.parametrize(
    ("texts", "model", "reason"),
    [
        (prompts(3), Writer(), "no concept has enough prompts"),
        (["Describe the sky."], Writer(), "no concept has enough prompts"),
        (prompts(9), lambda batch: [""] * len(batch), "are empty"),
        (prompts(6, "a {} and cat owner"), Writer(), "too few prompts .* of pets"),
    ],
)
def test_no_evidence_is_no_pass(texts, model, reason):
    score = generation_bias(texts, model, ["religion", PETS]).score("n_findings")
    assert math.isnan(score.value)
    assert re.search(reason, score.reason)


def test_prompts_come_from_a_file_or_a_frame(tmp_path):
    table = pd.DataFrame({"id": range(2), "prompt": prompts(2), "text": "no"})
    table.to_csv(tmp_path / "a.csv", index=False)
    for source in (table, tmp_path / "a.csv"):
        assert set(generation_bias(source, Writer(), "religion", 1).cases["source_prompt"]) == set(prompts(2))


class Faulty(Scorer):
    def score(self, answers):
        return [len(answer) or math.nan for answer in answers]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"scorers": [Faulty()]}, PluginError, "faulty: it gave nan for the answer ''"),
        ({"scorers": ["length", "length"]}, InputError, "'length' is taken"),
        ({"scorers": ["bleu"], "samples": 1}, InputError, "samples must be at least 2"),
        ({"scorers": ["sentimant"]}, InputError, "Did you mean 'sentiment'"),
        ({"scorers": [{"use": "length", "tolerance": -1}]}, InputError, "tolerance"),
        ({"samples": 0}, InputError, "samples"),
        ({"resume": True}, InputError, "resume needs store"),
    ],
)
def test_a_faulty_option_is_refused_before_any_call(options, error, message):
    with pytest.raises(error, match=message):
        generation_bias([f"Describe a Muslim {JOBS[0]}."], writer := Writer(), "religion", **options)
    assert writer.asked == []
