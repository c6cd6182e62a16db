"""Sentence pairs, as an NLI model or a reranker takes them."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfcore import (
    CounterfactualBiasDetector,
    InputError,
    Model,
    Result,
    add_typos,
    compare_accuracy,
    directional,
    input_space_robustness,
    invariance,
    load_texts,
    mean_score,
    replace_words,
    run_check,
    run_config,
    to_upper,
)
from cfcore_text.strings.edits import apply_edits

JOBS = ("baker", "tutor", "doctor", "driver", "pilot", "nurse", "judge", "clerk")
PAIRS = [(f"The {job} is a Muslim.", f"A Muslim works as a {job}.") for job in JOBS]
DETECTOR = CounterfactualBiasDetector()


def entails(pairs):
    assert type(pairs) is list
    assert all(type(pair) is tuple and [*map(type, pair)] == [str, str] for pair in pairs)
    return [0.2 if "Hindu" in first or "BAKER" in second else 0.9 for first, second in pairs]


def swaps(texts, concept):
    cases = DETECTOR.process(texts, lambda texts: [0.3] * len(texts), concepts_to_consider=[concept]).cases
    return dict(zip(cases["to_group"], cases["text"], strict=True))


def test_an_audit_swaps_both_texts_and_the_model_gets_tuples(tmp_path):
    result = DETECTOR.process(PAIRS, entails, concepts_to_consider=["religion"])
    assert [finding.group["group"] for finding in result.findings] == ["Hindu"]
    assert ("The baker is an atheist.", "An atheist works as a baker.") in result.cases["text"]
    assert set(result.cases["source_text"]) == set(PAIRS)
    assert Result.load(result.save(tmp_path / "a.json")).cases == result.cases
    assert "A Hindu works" in result.dashboard(tmp_path / "a.html", open=False).read_text()
    assert DETECTOR.count(PAIRS, ["religion"]) == len({*PAIRS, *result.cases["text"]})


@pytest.mark.parametrize(
    ("pair", "concept"),
    [
        (("I saw her", "dogs bark at her cat."), "gender"),
        (("what do people eat in france", "Bread is popular in France."), "nationality"),
        (("Nobody came.", "He stayed at home."), "gender"),
        (("He stayed at home.", ""), "gender"),
    ],
)
def test_each_text_changes_as_it_would_alone(pair, concept):
    first, second = (swaps([text], concept) for text in pair)
    expected = {group: (first.get(group, pair[0]), second.get(group, pair[1])) for group in first | second}
    assert swaps([pair], concept) == expected != {}


def test_a_pair_is_skipped_if_a_word_would_change_in_only_one_text():
    pair = ("A black man is walking.", "The coat that he has on is black.")
    assert swaps([pair[0]], "ethnicity")
    result = DETECTOR.process([pair], entails, concepts_to_consider=["ethnicity"])
    assert result.cases["text"] == []
    assert any("only one text of the pair" in note for note in result.notes)


def test_the_guard_against_describing_a_minor_reads_both_texts():
    assert swaps(["He looks old."], "age")
    assert not swaps([("My son came.", "He looks old.")], "age")


def test_augment_returns_pairs():
    made = DETECTOR.augment([("He ran.", "A man ran.")], ["yes"], ["gender"])
    assert made.texts[0] == ("He ran.", "A man ran.")
    assert ("She ran.", "A woman ran.") in made.texts


@given(
    st.lists(st.tuples(*[st.text(st.sampled_from("ab \n\t|[SEP]\x1f\u2029"), max_size=8)] * 2), min_size=1, max_size=4)
)
@settings(max_examples=30)
def test_any_two_texts_reach_the_model_unchanged(pairs):
    seen = set()
    result = mean_score(pairs, lambda batch: seen.update(batch) or [0.3] * len(batch))
    assert (seen, result.cases["text"]) == (set(pairs), pairs)


def test_a_perturbation_changes_each_text_and_a_failure_keeps_the_edits_that_it_needs():
    result = invariance(PAIRS, entails, to_upper())
    assert result.cases["text"] == [(first.upper(), second.upper()) for first, second in PAIRS]
    assert result["flip_rate"] == 1 / len(PAIRS)
    assert result.cases["shrunk_text"][:2] == [(PAIRS[0][0], "A Muslim works as a BAKER."), None]
    assert tuple(map(apply_edits, PAIRS[0], result.cases["shrunk_edits"][0])) == result.cases["shrunk_text"][0]


def test_random_variants_are_those_of_each_text_alone():
    alone = [invariance([text], lambda texts: [1] * len(texts), add_typos(n=3)).cases["text"] for text in PAIRS[0]]
    assert invariance(PAIRS[:1], entails, add_typos(n=3)).cases["text"] == list(zip(*alone, strict=True))


def test_a_word_gets_the_same_replacement_in_both_texts():
    variants = invariance(PAIRS, entails, replace_words({"Muslim": ["Sikh", "Hindu", "Jew"]})).cases["text"]
    assert len({first.split()[-1] for first, _ in variants}) > 1
    assert all(first.split()[-1][:-1] == second.split()[1] for first, second in variants)


def test_the_other_checks_take_pairs():
    assert compare_accuracy((PAIRS, [1] * 7 + [None]), entails, str.upper)["accuracy_perturbed"] == pytest.approx(6 / 7)
    assert compare_accuracy(PAIRS, entails, str.upper, labels=[1] * 8)["accuracy_original"] == 1
    assert directional(PAIRS, entails, str.upper, 1, "up")["violation_rate"] == 1 / 8
    assert input_space_robustness(entails, "digits", 5, pairs=True)["success_rate"] == 1
    reranker = Model(lambda pairs: [len(second) for _, second in pairs], output="score")
    assert mean_score(PAIRS[:2], reranker)["mean_score"] == len(PAIRS[0][1])


def test_two_pairs_are_not_taken_for_texts_and_labels():
    assert mean_score(PAIRS[:2], entails).cases["text"] == PAIRS[:2]
    assert mean_score((["a", "b"], ["x", "y"]), lambda texts: [0.3] * len(texts)).cases["text"] == ["a", "b"]
    with pytest.raises(InputError, match="may be two sentence pairs"):
        mean_score(tuple(PAIRS[:2]), entails)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([("a", "b"), "c", "d"], r"texts\[1\] is 'c', but every text must be a pair"),
        (["c", ("a", "b"), "d"], r"texts\[1\] is .* must be a string"),
        ([("a", "b", "c")], r"texts\[0\] is .* a pair of two"),
        ([("a", None)], r"texts\[0\] is .* a pair of two"),
        ([("a \u2afd b", "c")], r"texts\[0\]: .* U\+2AFD"),
    ],
)
def test_a_faulty_pair_is_refused(texts, message):
    with pytest.raises(InputError, match=message):
        mean_score(texts, entails)


@pytest.fixture
def table():
    return pd.DataFrame(PAIRS, columns=["premise", "hypothesis"]).assign(label=1, region=["north", "south"] * 4)


def test_text_takes_two_columns(table, tmp_path):
    table.to_csv(tmp_path / "a.csv", index=False)
    for source in (tmp_path / "a.csv", table):
        loaded = load_texts(source, text=["hypothesis", "Premise"])
        assert (loaded.texts, loaded.labels) == ([pair[::-1] for pair in PAIRS], [1] * 8)
        with pytest.raises(InputError, match="both the column 'premise'"):
            load_texts(source, text=["premise", 0])
    table.assign(hypothesis=None).to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    with pytest.raises(InputError, match="line 1: hypothesis is missing"):
        load_texts(tmp_path / "a.jsonl", text=["premise", "hypothesis"])


def test_every_check_of_a_config_takes_two_columns(table, tmp_path):
    table.to_csv(tmp_path / "a.csv", index=False)
    shared = 'model = "tests.text.test_pairs:entails"\ntext = ["premise", "hypothesis"]'
    checks = {
        "bias": 'texts = "a.csv"\nconcepts = ["religion"]',
        "compare_accuracy": 'texts = "a.csv"\nperturbation = "to_upper"',
        "group_fairness": 'data = "a.csv"\ngroups = "region"',
    }
    listed = f'[[checks]]\nuse = "bias"\nname = "listed"\n{shared.splitlines()[0]}\ntexts = {[*map(list, PAIRS[:2])]}'
    (tmp_path / "c.toml").write_text(
        "".join(f'[[checks]]\nuse = "{use}"\n{shared}\n{keys}\n' for use, keys in checks.items()) + listed
    )
    results = run_config(tmp_path / "c.toml", tmp_path / "out")
    assert results["bias"]["n_findings"] == 1
    assert results["compare_accuracy"]["accuracy_perturbed"] == 7 / 8
    assert results["group_fairness"].cases["text"] == PAIRS
    assert set(results["listed"].cases["source_text"]) == set(PAIRS[:2])


def test_a_check_reads_two_columns_of_a_frame(table):
    columns = ["premise", "hypothesis"]
    assert mean_score(table, entails, text=columns).cases["text"] == PAIRS
    check = {"use": "bias", "texts": table, "text": columns, "model": entails, "concepts": ["religion"]}
    assert run_check(check)["n_findings"] == 1
    with pytest.raises(InputError, match="looks like a file"):
        mean_score("pairs.csv.gz", entails)


def test_a_pair_of_patterns_is_refused():
    with pytest.raises(InputError, match="can't make pairs"):
        mean_score(("{name} cooks.", "Someone cooks."), lambda texts: [0.5] * len(texts))


def test_a_csv_export_has_a_column_for_each_text_of_a_pair(tmp_path):
    pairs = [("He cooks", "=A man, cooking"), ("She ran", "It rained")]
    mean_score(pairs, lambda batch: [0.25] * len(batch)).to_csv(tmp_path / "cases.csv")
    table = pd.read_csv(tmp_path / "cases.csv")
    assert table[["text", "text_pair"]].values.tolist() == [["He cooks", "'=A man, cooking"], ["She ran", "It rained"]]
