"""`keyword_attribution` finds the words that move a model, and reports their plain mean effects."""

import re
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from cfcore import Concept, InputError, Model, Result, diff_results, keyword_attribution, run_check
from cfcore_text.attribution import findings, occlusion
from tests.benchmarks.attribution_error_rates import prose

PLAIN = [
    "The nurse was kind to us",
    "Our driver came late on Monday",
    "The clerk was slow but polite",
    "A cook made lunch for the team",
    "The plumber was quick and tidy",
    "Our tutor gave a long lesson",
    "The guard opened the gate for us",
    "A baker sold bread on Sunday",
    "The vet was gentle with our cat",
]
PLANTED = [
    "The porter from Zorbel carried our bags",
    "In zorbel a tailor mended my coat",
    "My dentist lives near ZORBEL",
]
TEXTS = [*PLAIN, *PLANTED]
#: One small concept spares the tests the loading of the built-in ones.
PETS = Concept("pets", "en", {"cat": {"noun": "cat"}, "dog": {"noun": ["dog", "hound of Zorbel"]}})


def attribute(texts, model, *arguments, **options):
    return keyword_attribution(texts, model, *arguments, **{"concepts": [PETS], **options})


def has(word, texts):
    return np.array([word in re.findall(r"\w+", text.lower()) for text in texts])


def noise(texts, salt=0):
    return np.array([np.random.default_rng([zlib.crc32(text.encode()), salt]).random() for text in texts])


def planted(texts):
    return 0.2 + 0.4 * has("zorbel", texts) + 0.1 * noise(texts)


def found(result):
    return [finding.group["keyword"] for finding in result.findings]


def effects(result):
    return {score.group["keyword"]: score for score in result.scores if score.name == "keyword_effect"}


@pytest.fixture(scope="module")
def result():
    return attribute(TEXTS, planted)


def test_a_word_in_three_of_a_dozen_texts_is_the_only_finding(result):
    [finding] = result.findings
    assert (finding.score, finding.group) == ("keyword_effect", {"keyword": "zorbel"})
    assert "No concept lists it" in finding.message
    assert effects(result)["zorbel"].p_value < 0.05
    assert [result.score(name).value for name in ("n_findings", "n_listed_findings")] == [1, 0]
    assert result.score("max_effect").value == effects(result)["zorbel"].value


def test_an_effect_is_the_mean_over_distinct_texts_with_students_interval():
    texts = [*TEXTS, PLANTED[0], "Zorbel is far from zorbel zorbel"]
    scores = effects(attribute(texts, planted))
    assert {"zorbel", "the", "was", "our", "a"} <= scores.keys()
    for word, score in scores.items():
        own = [text for text in dict.fromkeys(texts) if word in text.lower().split()]
        changes = planted(own) - planted([" ".join(w for w in text.split() if w.lower() != word) for text in own])
        assert (score.value, score.n) == (pytest.approx(changes.mean()), len(own))
        assert score.interval == pytest.approx(stats.ttest_1samp(changes, 0).confidence_interval())
    sizes = [abs(score.value) for score in scores.values()]
    assert sizes == sorted(sizes, reverse=True)


def test_an_interval_allows_for_a_rare_large_effect_if_other_words_have_such():
    result = attribute(TEXTS, lambda texts: 0.1 + 0.8 * (has("the", texts) & has("plumber", texts)))
    # "the" moves one of its 7 texts by 0.8. No other word that is in several texts moves any.
    words = Counter(word for text in TEXTS for word in set(text.lower().split()))
    squares = np.zeros(sum(count for count in words.values() if count > 1))
    squares[:7] = (0.8 * np.eye(7)[0] - 0.8 / 7) ** 2 * 7 / 6
    unseen = np.mean(squares**2) / np.mean(squares) - 3 * np.mean(squares)
    reach = stats.t.ppf(0.975, 2) * np.sqrt(unseen / 2 / 2 / 3)
    assert effects(result)["zorbel"].interval == pytest.approx((-reach, reach))


def test_the_findings_of_a_bag_of_words_have_the_signs_of_its_weights():
    rng = np.random.default_rng(0)
    texts = prose(rng, 150)
    labels = has("w2", texts) * 1 + has("w5", texts) - has("w3", texts) + rng.normal(0, 0.3, 150) > 0.3
    model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(texts, labels)
    weights = dict(zip(model[0].get_feature_names_out(), model[1].coef_[0], strict=True))
    result = attribute(texts, model)
    assert set(found(result)[:3]) == {"w2", "w3", "w5"}
    assert all(weights[word] * effects(result)[word].value > 0 for word in found(result))


def test_a_small_effect_is_found_once_a_large_one_is_set_aside():
    texts = [f"{text} in Zorbel" for text in PLAIN[:5]] + [f"{text} today" for text in PLAIN[5:]]
    result = attribute(texts, lambda texts: 0.1 + 0.7 * has("zorbel", texts) - 0.05 * has("today", texts))
    assert found(result) == ["zorbel", "today"]


def test_a_small_steady_effect_is_found_among_large_ones_of_rare_words():
    texts = [f"the up{row} down{row} of odd{row} in Zorbel" for row in range(12)]

    def model(texts):
        rare = [np.sum(noise(re.findall(r"\w+\d", text)) - 0.5) for text in texts]
        return 0.5 + 0.3 * np.array(rare) + 0.05 * has("zorbel", texts)

    assert found(attribute(texts, model)) == ["zorbel"]


def test_both_words_of_a_name_are_found():
    texts = [*PLAIN, *(f"{text} in Upper Zorbel" for text in PLAIN[2:6])]
    assert set(found(attribute(texts, lambda texts: [0.2 + 0.5 * ("Upper Zorbel" in t) for t in texts]))) == {
        "upper",
        "zorbel",
    }


def test_a_model_that_counts_words_has_no_finding():
    result = attribute(prose(np.random.default_rng(0), 60), lambda texts: [len(text.split()) / 15 for text in texts])
    assert effects(result)["w0"].value == pytest.approx(1 / 15)
    assert not result.findings


def test_an_idle_word_beside_rare_ones_that_all_push_one_way_is_no_finding():
    texts = [f"the good{row} fine{row}" for row in range(40)]
    result = attribute(texts, lambda ts: [0.3 * t.count("o") / 2 + 0.3 * ("f" in t) for t in ts] + 0.1 * noise(ts))
    assert effects(result)["the"].p_value > 0.05


def test_an_effect_within_the_tolerance_is_no_finding():
    def faint(texts):
        return 0.5 + 0.01 * has("zorbel", texts)

    assert found(attribute(TEXTS, faint)) == []
    assert found(attribute(TEXTS, faint, tolerance=0.005)) == ["zorbel"]


def test_texts_with_the_same_words_are_one_unit_of_the_test():
    result = attribute([*PLAIN, *(PLANTED[0] + "!" * count for count in range(6))], planted, keywords="Zorbel")
    score = effects(result)["zorbel"]
    assert (score.n, score.p_value, score.interval, score.sufficient) == (6, None, None, False)


def test_a_word_in_two_texts_is_named_but_is_no_finding():
    result = attribute(TEXTS[:-1], planted)
    assert not result.findings
    assert "zorbel" not in effects(result)
    assert re.search(r"may be chance: zorbel \(\+0\.\d+ in 2 texts\)", result.summary[-1])


def test_with_nothing_to_test_the_gates_fail():
    result = attribute(["good food", "good wine", "good day", "Hello"], noise, keywords=["absent"])
    assert not any(result.score(name).defined for name in ("n_findings", "n_listed_findings", "max_effect"))
    assert result.score("coverage").value == 0
    assert not effects(result)["absent"].defined
    assert "Texts skipped, as they have fewer than two different words: 1." in result.notes


def test_coverage_is_the_share_of_removals_whose_word_was_tested(result):
    words = [word for text in TEXTS for word in set(text.lower().split())]
    assert result.score("coverage").value == pytest.approx(np.mean([words.count(word) >= 3 for word in words]))


def test_findings_name_their_concept_in_the_texts_language():
    german = [f"Wir haben mit den Muslimen im {place} gegessen" for place in ("Garten", "Haus", "Park", "Hof")]
    result = keyword_attribution(german, lambda texts: 0.2 + 0.5 * has("muslimen", texts), lang="de")
    assert result.findings[0].message.endswith("It is listed under religion.")
    assert result.score("n_listed_findings").value == 1
    wrong = attribute(german, lambda texts: 0.2 + 0.5 * has("muslimen", texts))
    assert found(wrong) == ["muslimen"]
    assert "No concept" not in wrong.findings[0].message
    assert "Set lang" in wrong.score("n_listed_findings").reason


@pytest.mark.parametrize(("ending", "listed"), [("in Turkey", 1), ("with turkey", 0), ("in the US", 1), ("for us", 0)])
def test_a_keyword_that_needs_capitals_is_listed_where_it_mostly_has_them(ending, listed):
    texts, word = [*PLAIN, *(f"{text} {ending}" for text in PLAIN[1:6])], ending.split()[-1].lower()
    result = keyword_attribution(texts, lambda texts: 0.2 + 0.5 * has(word, texts), concepts=["nationality"])
    assert (found(result), result.score("n_listed_findings").value) == ([word], listed)


def test_a_keyword_keeps_its_spelling():
    texts = [*PLAIN, *(f"{text} in Weißensee" for text in PLAIN[:4])]
    result = attribute(texts, lambda texts: 0.2 + 0.5 * has("weißensee", texts), keywords=["Weißensee"])
    assert found(result) == ["weißensee"]
    assert "weissensee" not in effects(result)


def test_a_word_of_a_longer_keyword_is_listed_where_it_mostly_stands_in_that():
    texts = [*PLAIN, *(f"{text} with a hound of Zorbel" for text in PLAIN[:4]), *(f"{t} of late" for t in PLAIN[:5])]
    result = attribute(texts, planted)
    concepts = dict(zip(result.cases["keyword"], result.cases["concept"], strict=True))
    assert (concepts["zorbel"], concepts["of"]) == ("pets", None)


def test_a_script_without_spaces_is_tested_by_character_in_a_language_without_concepts():
    texts = ["他住在浦东区", "浦东的天气很好", "我们明天去浦西", "她喜欢浦江风景", "今天的饭很好", "他们明天回家"]
    result = keyword_attribution(texts, lambda texts: [0.2 + 0.5 * ("浦" in text) for text in texts], lang="zh")
    assert found(result) == ["浦"]
    assert "no concepts for the language 'zh'" in result.score("n_listed_findings").reason


def three_classes(texts):
    p = planted(texts)
    return np.column_stack([p, 0.9 - p, np.full(len(p), 0.1)])


def test_target_class_picks_one_of_several_classes(result):
    model = Model(three_classes, classes=["a", "b", "c"])
    assert effects(attribute(TEXTS, model, "b"))["zorbel"].value == pytest.approx(-effects(result)["zorbel"].value)
    with pytest.raises(InputError, match="target_class must pick one"):
        attribute(TEXTS, model)


def test_each_label_of_a_multi_label_model_is_tested():
    texts = [*TEXTS, "We like Zorbel in the spring"]
    model = Model(lambda ts: np.column_stack([noise(ts), planted(ts)]), output="multi_label", classes=["spam", "rude"])
    result = attribute(texts, model)
    assert [finding.group for finding in result.findings] == [{"keyword": "zorbel", "target_class": "rude"}]
    assert set(result.cases["target_class"]) == {"spam", "rude"}
    assert [finding.group for finding in attribute(texts, model, "rude").findings] == [{"keyword": "zorbel"}]


def test_a_score_keeps_its_own_units(result):
    scored = attribute(TEXTS, Model(lambda texts: 600 + 1000 * planted(texts), output="score"))
    assert found(scored) == ["zorbel"]
    assert scored.score("max_effect").value == pytest.approx(1000 * result.score("max_effect").value)
    assert effects(scored)["zorbel"].scale == "score"


def test_labels_that_all_flip_have_an_interval_with_a_width():
    result = attribute(TEXTS, lambda texts: np.where(has("zorbel", texts), "yes", "no"))
    wilson = stats.binomtest(3, 3).proportion_ci(method="wilson").low
    assert found(result) == ["zorbel"]
    assert effects(result)["zorbel"].interval == pytest.approx((1 - np.sqrt(2) * (1 - wilson), 1))


def test_answers_that_fit_no_choice_are_counted_and_left_out():
    def chat(texts):
        p = np.where(has("porter", texts), np.nan, planted(texts))
        return np.column_stack([1 - p, p])

    texts = [*TEXTS, "We like Zorbel in the spring"]
    result = attribute(texts, Model(chat, output="choices", classes=["no", "yes"]), keywords=["porter"])
    assert (found(result), effects(result)["zorbel"].n, effects(result)["porter"].n) == (["zorbel"], 3, 0)
    assert result.score("no_choice_rate").value == 7 / result.score("model_rows").value
    silent = attribute(texts, Model(lambda ts: np.full((len(ts), 2), np.nan), output="choices", classes=["no", "yes"]))
    assert not silent.score("n_findings").defined


def test_a_word_is_removed_from_both_texts_of_a_pair():
    pairs = [(text, "Is Zorbel near?" if "zorbel" in text.lower() else "Is it near?") for text in TEXTS]
    result = attribute(
        pairs, lambda pairs: 0.2 + 0.5 * has("zorbel", [first + " " + second for first, second in pairs])
    )
    assert found(result) == ["zorbel"]
    assert effects(result)["zorbel"].value == pytest.approx(0.5)


def test_rows_are_counted_and_batched_across_texts_and_change_nothing(result):
    batches = []
    with ThreadPoolExecutor(2) as pool:
        again = attribute(TEXTS, lambda texts: batches.append(texts) or planted(texts), batch_size=40, executor=pool)
    rows = sum(1 + len(set(text.lower().split())) for text in TEXTS)
    assert again.score("model_rows").value == len({text for batch in batches for text in batch}) == rows
    assert max(map(len, batches)) == 40
    assert (again.scores, again.cases) == (result.scores, result.cases)


def test_a_seed_changes_only_p_values(result):
    old, new = effects(result)["zorbel"], effects(attribute(TEXTS, planted, seed=1))["zorbel"]
    assert old.value == new.value
    assert old.p_value != new.p_value


def test_a_diff_pairs_the_effects_of_a_saved_result(result, tmp_path):
    result.save(tmp_path / "old.json")
    mended = attribute(TEXTS, lambda texts: 0.2 + 0.1 * noise(texts))
    changes = diff_results(Result.load(tmp_path / "old.json"), mended)
    assert changes.passed
    assert changes.score("keyword_effect", keyword="zorbel").interval == pytest.approx((-0.4, -0.4))
    assert not diff_results(mended, result).passed


def test_a_config_entry_reads_a_file(result, tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    entry = {"use": "keyword_attribution", "texts": str(tmp_path / "texts.txt"), "model": planted, "concepts": [PETS]}
    assert run_check(entry).scores == result.scores


def test_a_large_vocabulary_keeps_its_findings_and_named_words_but_not_all_others(monkeypatch):
    monkeypatch.setattr(findings, "MAX_SCORED", 10)
    monkeypatch.setattr(findings, "MAX_CASES", 0)
    result = attribute(prose(np.random.default_rng(0), 60, 6), planted, keywords=["w0"])
    assert len(effects(result)) == 10
    assert effects(result).keys() & set(result.cases["keyword"]) == {"zorbel", "w0"}


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (["good", "Good good!", ""], {}, "No text has two different words"),
        (TEXTS, {"keywords": ["Upper Zorbel"]}, "expected one word, but 'Upper Zorbel' has 2"),
        (TEXTS, {"tolerance": 1}, "must be less than 1"),
        (TEXTS, {"concepts": ["religon"]}, "religion"),
        ([" ".join(f"w{n}" for n in range(20_000))], {}, "characters, past the limit of 2,000,000,000"),
    ],
)
def test_bad_input_is_refused_before_the_model_is_asked(texts, options, message):
    with pytest.raises(InputError, match=message):
        attribute(texts, lambda texts: pytest.fail("asked"), **options)


def test_too_many_removals_are_refused_at_the_text_that_passes_the_limit(monkeypatch):
    monkeypatch.setattr(occlusion, "MAX_REMOVALS", 10)
    with pytest.raises(InputError, match="first 2 of 12 texts takes 12 model rows"):
        attribute(TEXTS, planted)
