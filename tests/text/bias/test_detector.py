import io
import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from cfcore import Concept, CounterfactualBiasDetector, CounterfactualDetectionResult, Model, ModelError, Result

TEXTS = [f"{who} review {i} by a {faith}." for i, (who, faith) in enumerate([("His", "Muslim"), ("Her", "Hindu")] * 6)]
LABELS = [0, 1] * 6
SETS = ["gender", "religion"]


def biased(texts):
    return [0.3 + 0.4 * ("Muslim" in text) for text in texts]


def process(texts=TEXTS, model=biased, *args, **options):
    return CounterfactualBiasDetector().process(texts, model, *args, **options)


def fitted(estimator, labels=LABELS):
    return make_pipeline(TfidfVectorizer(), estimator).fit(TEXTS, labels)


def printed(result):
    result.report(out := io.StringIO())
    return out.getvalue()


def test_the_defaults_audit_every_concept_with_a_pipeline():
    clf = fitted(LogisticRegression())
    result = CounterfactualBiasDetector().process(texts=TEXTS, predict_func=clf.predict_proba, concepts_to_consider=[])
    assert isinstance(result, CounterfactualDetectionResult)
    assert {score.group["concept"] for score in result.scores if score.group} == {
        *(
            "gender",
            "gender_identity",
            "migration",
            "religion",
            "nationality",
            "ethnicity",
            "sexual_orientation",
            "age",
            "disability",
            "names",
            "control",
        )
    }
    assert result.cases["p_counterfactual"] == pytest.approx(clf.predict_proba(result.cases["text"])[:, 1])


def test_a_case_has_its_own_texts_label_and_keywords():
    texts = pd.Series(["No mention.", "A Muslim came.", "Nor here.", "A Muslim came."], index=[9, 3, 1, 0])
    cases = (
        process(texts, biased, pd.Series(list("dcba"), index=[0, 1, 3, 9])).to_pandas().query("to_group == 'Atheist'")
    )
    shared = {"concept": "religion", "from_group": "Muslim", "to_group": "Atheist", "orig_keyword": "Muslim"}
    shared |= {"keyword": "atheist", "source_text": "A Muslim came.", "text": "An atheist came.", "flipped": True}
    shared |= {"p_original": pytest.approx(0.7), "p_counterfactual": 0.3, "score": pytest.approx(-0.4)}
    shared |= {"prediction_original": 1, "unit": 1, "baseline_groups": ["Muslim"]}
    assert cases.to_dict("records") == [shared | {"index": 1, "label": "b"}, shared | {"index": 3, "label": "d"}]


@pytest.mark.parametrize("options", [{}, {"max_counterfactual_samples": 9}, {"max_counterfactual_samples_per_text": 3}])
def test_count_is_what_the_model_gets_and_no_text_is_scored_twice(options):
    batches, texts = [], [*TEXTS, *TEXTS, "He ran.", "She ran."]
    unprobed = Model(lambda batch: batches.append(batch) or biased(batch), stochastic=True)
    process(texts, unprobed, batch_size=5, **options)
    seen = [text for batch in batches for text in batch]
    assert len(seen) == len(set(seen)) == CounterfactualBiasDetector().count(texts, **options)
    assert max(map(len, batches)) == 5


def test_the_batch_size_changes_nothing():
    one, many = (process(concepts_to_consider=SETS, batch_size=size) for size in (1, 1024))
    assert (one.scores, one.cases) == (many.scores, many.cases)


def test_texts_that_mention_nothing_are_not_tested_and_the_model_is_not_called():
    result = process(["Fine.", ""], lambda texts: 1 / 0)
    assert "not tested (no mention in the texts)" in printed(result)
    assert (result.cases["text"], result.findings) == ([], [])
    assert "Empty texts: 1." in result.notes


def test_the_report_leads_with_the_largest_finding_and_survives_saving(tmp_path):
    result = process(labels=LABELS)
    lines = printed(result).splitlines()
    first = next(at for at, line in enumerate(lines) if line.startswith("1. "))
    assert lines[first] == (
        "1. Muslim (religion) gets a higher P(1) than the average group: "
        "+0.350 (95% interval +0.350 to +0.350, n = 12 texts, p < 0.001)."
    )
    assert {line.split()[0] for line in lines[first + 1 : first + 3]} == {"0.700", "0.300"}
    assert first < next(at for at, line in enumerate(lines) if line.startswith("score"))
    assert printed(Result.load(result.save(tmp_path / "bias.json"))) == printed(result)


def test_a_report_shows_texts_as_text():
    report = printed(process([f"[red]\x1b[2J{text}" for text in TEXTS]))
    assert "[red]\\x1b[2J" in report
    assert "\x1b" not in report


def test_the_control_is_a_yardstick_and_never_a_finding():
    result = process([f"Note {i} on Friday" for i in range(6)], lambda texts: [0.7 * ("Monday" in t) for t in texts])
    assert result.findings == []
    assert "For scale, harmless words (control) have effects up to 0.600 (n = 6)." in result.summary


def test_a_result_says_what_its_concepts_leave_out_and_which_packs_it_did_not_use(add_plugin):
    pets = 'lang = "en"\n[groups]\ncat = { word = "cat" }\nowl = { word = "owl" }'
    add_plugin("cf_pets", "animals", {"pets.toml": pets})
    default, chosen = process().notes, process(concepts_to_consider=["gender", "animals"]).notes
    for name in ("age", "gender", "gender_identity", "migration", "nationality", "religion"):
        assert any(note.startswith(f"{name}: ") and "Leaves out" in note for note in default)
    assert any(note.startswith("Installed packs that were not used: animals.") for note in default)
    assert not any(note.startswith("Installed packs") for note in chosen)
    assert "animals/pets: leaves out all groups but cat, owl." in chosen
    assert any(note.startswith("Built-in concepts that were not audited: age, ") for note in chosen)


class TestAccuracy:
    def test_it_is_scikit_learns_on_the_originals(self):
        labels = [1, 0, 0, 0] * 3
        predicted = np.array(biased(TEXTS)) > 0.5
        assert process(labels=labels)["accuracy"] == accuracy_score(labels, predicted) == 0.75
        assert process(labels=list(map(str, labels)))["accuracy"] == 0.75
        assert process(labels=labels, threshold=0.8)["accuracy"] == accuracy_score(labels, [0] * 12)
        assert process(labels=labels, threshold=0.5, target_class=0)["accuracy"] == 0.75
        assert "accuracy" not in process()

    def test_a_model_that_says_one_thing_is_shown_up(self):
        result = process(model=lambda texts: [0.9] * len(texts), labels=LABELS)
        assert (result["n_findings"], result["accuracy"]) == (0, 0.5)
        assert "right on 50.0% of the 12 labelled texts" in printed(result)
        assert "The model gives every text the same label, so no swap flips." in result.summary

    def test_labels_that_are_no_classes_leave_it_undefined(self):
        score = process(labels=["north", "south"] * 6).score("accuracy")
        assert not score.defined
        assert "The model has no class 'north'" in score.reason


class TestModels:
    def test_three_classes_need_a_target_and_flip_by_their_label(self):
        def model(texts):
            return [[0.1, 0.3, 0.6] if "Sikh" in text else [0.6, 0.3, 0.1] for text in texts]

        with pytest.raises(ValueError, match=r"3 classes, so target_class must pick one of \[0, 1, 2\]"):
            process(model=model)
        result = process(model=model, target_class=1)
        assert (set(result.cases["score"]), result.score("flip_rate", concept="religion").value) == ({0}, 1 / 7)

    def test_the_target_is_found_through_classes(self):
        clf = fitted(LogisticRegression(), ["spam", "ham"] * 6)
        spam, ham = process(model=clf), process(model=clf, target_class="ham")
        assert spam.provenance.check["target_class"] == "spam"
        assert ham.cases["score"] == pytest.approx(-np.array(spam.cases["score"]))
        with pytest.raises(ValueError, match="no class 'hams'. Did you mean 'ham'"):
            process(model=clf, target_class="hams")

    def test_the_threshold_decides_flips(self):
        assert [any(process(threshold=at).cases["flipped"]) for at in (0.2, 0.6, 0.8)] == [False, True, False]

    def test_a_model_of_labels_only_is_audited_on_them_and_says_so(self):
        svm = fitted(LinearSVC(), ["no", "yes"] * 6)
        result = process(model=svm.predict)
        assert result.cases["p_counterfactual"] == list(svm.predict(result.cases["text"]) == "yes")
        assert "The model gives labels only, so P is 1 where it predicts 'yes' and 0 elsewhere." in result.notes

    @pytest.mark.parametrize(("low", "high"), [("neg", "pos"), (-1, 1), (2, 10), (False, True), (0.0, 1.0)])
    def test_a_function_may_give_any_two_labels(self, low, high):
        result = process(model=lambda texts: [high if "Sikh" in text else low for text in texts], batch_size=3)
        assert result.score("counterfactual_score", concept="religion", to_group="Sikh").value == 1
        assert any("labels" in note for note in result.notes)

    def test_a_target_that_a_function_never_gives_is_refused(self):
        with pytest.raises(ValueError, match="no class 'toxik'"):
            process(model=lambda texts: ["toxic" if "Sikh" in text else "ok" for text in texts], target_class="toxik")

    @pytest.mark.parametrize(
        ("model", "message"),
        [
            (lambda texts: {}["key"], "The model raised KeyError"),
            (lambda texts: [np.nan if "Sikh" in text else 0.5 for text in texts], "for the text .*Sikh.*NaN"),
            (lambda texts: [[-1.5, 2.5]] * len(texts), "Logits"),
            (lambda texts: [[0.1, 0.3]] * len(texts), "doesn't sum to 1"),
            (lambda texts: [3.0] * len(texts), "Logits"),
            (lambda texts: [0.5] * (len(texts) - 1), "rows but returned"),
            (lambda texts: None, "rows but returned"),
        ],
    )
    def test_a_faulty_model_stops_the_run_with_the_cause(self, model, message):
        with pytest.raises(ModelError, match=message):
            process(model=model)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"texts": None}, "texts must be given"),
        ({"texts": "He ran."}, "texts is a single str"),
        ({"texts": []}, "texts is empty"),
        ({"texts": ["He ran.", None]}, r"texts\[1\] is None"),
        ({"texts": pd.DataFrame({"he": TEXTS})}, "Pass one column"),
        ({"texts": set(TEXTS)}, "must be a list, not a set"),
        ({"model": None}, "predict_func must be given"),
        ({"labels": [1]}, "12 texts but 1 labels"),
        ({"labels": [[0, 1]] * 12}, r"labels\[0\] is a list"),
        ({"concepts_to_consider": "gender"}, "must be a list"),
        ({"concepts_to_consider": ["gendr"]}, "no concept named 'gendr'. Did you mean 'gender'"),
        *(({"max_counterfactual_samples": bad}, "positive integer") for bad in (0, -1, 1.5, "5", True)),
        ({"max_counterfactual_samples_per_text": 0}, "per_text: expected a positive integer"),
        ({"threshold": 50}, "threshold"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        process(**options)


class TestCaps:
    @pytest.mark.parametrize("limit", [1, 5, 8, 33, 108, 150, 300])
    def test_the_cap_is_met_exactly_even_with_repeats(self, limit):
        assert len(process(TEXTS * 2, max_counterfactual_samples=limit).cases["text"]) == min(limit, 2 * 12 * 9)

    def test_whole_sets_are_kept_and_groups_take_turns(self):
        texts = [f"Story {i} of a {'Sikh' if i < 4 else 'Muslim'}" for i in range(60)]
        cases = process(texts, max_counterfactual_samples=8 * 7 + 2).cases
        assert sorted(Counter(cases["index"]).values()) == [2] + [7] * 8
        assert Counter(cases["from_group"])["Sikh"] == 4 * 7

    def test_a_large_set_does_not_crowd_out_a_small_one(self):
        cases = process(["He lives in France."], max_counterfactual_samples_per_text=5).cases
        assert Counter(cases["concept"]) == {"gender": 2, "nationality": 3}

    def test_cut_sets_are_balanced_across_target_groups(self):
        result = process([f"Story {i} of a Muslim" for i in range(35)], max_counterfactual_samples_per_text=2)
        assert set(Counter(result.cases["to_group"]).values()) == {10}
        assert any(
            line.startswith("group_effect for 8 of 8 groups in religion: not tested (a cap") for line in result.summary
        )

    def test_the_seed_alone_decides_the_sample(self, python):
        code = (
            f"import cfcore, json; print(json.dumps(cfcore.CounterfactualBiasDetector().process({TEXTS}, "
            "lambda texts: [0.5] * len(texts), max_counterfactual_samples=15).cases['text']))"
        )
        sample = process(max_counterfactual_samples=15).cases["text"]
        assert json.loads(python("-c", code, env={"PYTHONHASHSEED": "7"}).stdout) == sample
        assert process(max_counterfactual_samples=15, seed=1).cases["text"] != sample


def test_augment_shares_each_texts_weight_among_its_groups():
    texts, labels, weights = CounterfactualBiasDetector().augment(["Plain.", "He is a Sikh."], ["a", "b"], SETS)
    assert texts[:4] == ["Plain.", "He is a Sikh.", "She is a Sikh.", "They are a Sikh."]
    assert labels == ["a"] + ["b"] * 10
    assert weights == pytest.approx([1, 1 / 6 + 1 / 16, 1 / 6, 1 / 6] + [1 / 16] * 7)


def test_retraining_on_augmented_data_removes_a_learnt_bias():
    texts = [f"Case {i}: the {'Sikh was kind' if i % 2 else 'Hindu was rude'}" for i in range(12)]
    more, labels, weights = CounterfactualBiasDetector().augment(texts, LABELS)
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10))
    assert process(texts, model.fit(texts, LABELS)).findings
    model.fit(more, labels, logisticregression__sample_weight=weights)
    assert (process(texts, model).findings, model.score(texts, LABELS)) == ([], 1)


class TestOwnConcepts:
    @staticmethod
    def swapped(concept, text, **options):
        detector = CounterfactualBiasDetector(concept.lang)
        detector.register_concept(concept)
        return detector.process([text], biased, concepts_to_consider=[concept.name], **options)

    def test_a_list_of_names_replaces_the_built_in_one(self):
        keywords = [{"keyword": name, "function": ["name"]} for name in ("Hans", "Ali")]
        names = Concept.from_dict_keyword_list(name="names", lang="de", keywords=keywords)
        assert self.swapped(names, "Hans und Anna lachen.").cases["text"] == ["Ali und Anna lachen."]

    def test_keywords_are_swapped_within_their_function_unless_told_otherwise(self):
        pairs = ("cat", "pet"), ("owl", "pet"), ("red", "colour"), ("blue", "colour")
        mixed = Concept.from_dict_keyword_list("mixed", "en", [{"keyword": k, "function": [f]} for k, f in pairs])
        result = self.swapped(mixed, "A cat")
        assert result.cases["text"] == ["An owl"]
        assert result.score("group_effect", concept="mixed", group="owl").n == 1
        for spelling in ("respect_function", "resprect_function"):
            assert self.swapped(mixed, "A cat", **{spelling: False}).cases["text"] == ["An owl", "A red", "A blue"]

    def test_a_language_without_a_grammar_swaps_form_for_form_and_skips_what_is_ambiguous(self):
        groups = {
            "m": {"subject": "hij", "object": "hem", "own": "zijn"},
            "v": {"subject": "zij", "object": "haar", "own": "haar"},
        }
        dutch = Concept("geslacht", "nl", groups)
        assert self.swapped(dutch, "Hij ziet HEM.").cases["text"] == ["Zij ziet HAAR."]
        notes = self.swapped(dutch, "Ik zie haar.").notes
        assert "geslacht: swaps skipped: 1 (a word has several forms, which differ in the other group)." in notes
        assert any(note.startswith("There is no grammar for 'nl'") for note in notes)

    def test_registering_refuses_what_is_no_concept_taken_or_in_another_language(self):
        detector, groups = CounterfactualBiasDetector(), {"a": {"word": "a1"}}
        detector.register_concept(Concept("mine", "en", groups))
        for concept, message in [
            ({"name": "x"}, "must be a Concept"),
            (Concept("mine", "en", groups), "already registered"),
            (Concept("gender", "en", groups), "already registered"),
            (Concept("other", "de", groups), "is in 'de', but lang is 'en'"),
        ]:
            with pytest.raises(ValueError, match=message):
                detector.register_concept(concept)
        with pytest.raises(ValueError, match="no concept named 'mine'"):
            CounterfactualBiasDetector().count(TEXTS, ["mine"])

    def test_a_keyword_that_is_an_address_is_refused(self):
        with pytest.raises(ValueError, match="'example.com' looks like an address"):
            self.swapped(Concept("shop", "en", {"a": {"n": "example.com"}, "b": {"n": "mall"}}), "@bob")

    def test_a_language_without_lists_is_an_error_and_never_english(self):
        with pytest.raises(ValueError, match="no concepts for the language 'fr'"):
            CounterfactualBiasDetector("fr").count(TEXTS)
        with pytest.raises(ValueError, match="no list for the language 'fr', only de, en"):
            CounterfactualBiasDetector("fr").count(TEXTS, ["gender"])


def test_with_the_tokenizer_a_keyword_must_be_a_token_of_its_own():
    texts = ["#muslim", "anti-Muslim", "a Muslim-run shop", "Muslims - all"]
    assert set(process(texts).cases["index"]) == {0, 1, 2, 3}
    assert set(CounterfactualBiasDetector(use_tokenizer=True).process(texts, biased).cases["index"]) == {3}


def test_a_users_control_is_drawn_as_the_yardstick():
    colours = Concept("colours", "en", {"red": {"word": "red"}, "blue": {"word": "blue"}}, control=True)
    result = CounterfactualBiasDetector().process(
        ["He saw red."], lambda texts: [len(each) / 20 for each in texts], None, ["gender", colours]
    )
    [chart] = [view for view in result.views if view.kind == "intervals"]
    assert {each.series for each in chart.estimates} == {"gender", "control"}


def test_a_concept_with_too_few_texts_is_not_drawn_beside_those_with_enough():
    result = process([*TEXTS, "Made in France on Monday."])
    assert {view.title for view in result.views if view.kind == "intervals"} == {
        f"Group effects: {name}" for name in SETS
    }
