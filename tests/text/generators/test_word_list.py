from collections import Counter

import pandas as pd
import pytest

from cfcore import (
    CfcoreWarning,
    InputError,
    OneToOnePerturbation,
    RandomPattern,
    Result,
    WordList,
    add_typos,
    from_pattern,
    input_space_robustness,
    mean_score,
)

TABLE = {"town": ["Delft", "NA", "007", "Liège"], "land": ["nl", "xx", "nl", "be"], "size": [10, 0, 2.5, 9]}


@pytest.fixture
def towns():
    return WordList(TABLE, attribute_column="land")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("t.csv", lambda frame, path: frame.to_csv(path)),
        ("t.csv", lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=",", encoding="utf-16")),
        ("t.xlsx", lambda frame, path: frame.to_excel(path, index=False)),
        ("t.jsonl", lambda frame, path: frame.to_json(path, orient="records", lines=True)),
    ],
)
def test_files_keep_words_as_written_and_read_numbers(tmp_path, name, write):
    write(pd.DataFrame(TABLE), tmp_path / name)
    words = WordList.from_file(tmp_path / name, "Town", ["land", "size"])
    assert words.get(attributes=True) == (TABLE["town"], {"land": TABLE["land"], "size": TABLE["size"]})
    assert words.get("size", ascending=False) == ["Delft", "Liège", "007", "NA"]


@pytest.mark.parametrize(
    ("name", "content", "options", "expected"),
    [
        ("w.txt", "word\n\n New York, NY \r\n", {}, ["word", "New York, NY"]),
        ("w.csv", "word\nice cream\ntea\n", {}, ["ice cream", "tea"]),
        ("w.csv", "ice cream\ngreen tea\n", {"header": False}, ["ice cream", "green tea"]),
        ("w.csv", "drink\ntea\n", {"header": True}, ["tea"]),
        ("w.csv", "drink,price\ntea,2\nmilk,3\n", {"main_column": "drink"}, ["tea", "milk"]),
    ],
)
def test_the_first_line_is_a_word_or_a_header(tmp_path, name, content, options, expected):
    (tmp_path / name).write_text(content)
    assert list(WordList.from_csv(tmp_path / name, **options)) == expected


def test_numbers_sort_as_numbers_and_codes_stay_text(tmp_path):
    (tmp_path / "w.csv").write_text('word,n,code,land\na,"1,234",01,NA\nb,NA,12,NA\nc,950,13,\n')
    words, attributes = WordList.from_csv(tmp_path / "w.csv", 0, ["n", "code", "land"]).get("n", attributes=True)
    assert words == ["c", "a", "b"]
    assert attributes == {"n": [950, 1234, None], "code": ["13", "01", "12"], "land": [None, "NA", "NA"]}


def test_numbers_are_not_sorted_as_text_because_of_one_word(tmp_path):
    (tmp_path / "w.csv").write_text("word,n\na,1200\nb,about 5\nc,950\n")
    with pytest.raises(InputError, match="line 3: n is 'about 5'"):
        WordList.from_csv(tmp_path / "w.csv").get("n")


def test_a_header_in_doubt_among_several_columns_is_told(tmp_path):
    (tmp_path / "w.csv").write_text("drink,kind\ntea,hot\n")
    with pytest.warns(CfcoreWarning, match="taken as a header"):
        assert WordList.from_csv(tmp_path / "w.csv").get() == ["tea"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("tea\nmilk\n", {}, "could be a header"),
        ("tea,hot\ncocoa,hot\n", {}, "could be a header"),
        ("word,n\ntea,1\n,2\n", {}, "line 3: word is ''"),
        ("word\ntea\n", {"header": 0}, "header"),
        ("word\ntea\n", {"sheet_name": "a"}, "'sheet_name' is no option"),
        ("word,n\ntea,1\nmilk,many\n", {}, "line 3: n is 'many'"),
        ("word,n\ntea,1\nmilk,-1\n", {}, "line 3: n is -1"),
        ("word,n\ntea,0\n", {}, "every n is 0"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, content, options, message):
    (tmp_path / "w.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        WordList.from_csv(tmp_path / "w.csv", **options).generate_list(1, likelihood_column="n")


@pytest.mark.parametrize(
    ("given", "message"),
    [([], "empty"), ("words.csv", "from_file"), (["a", None], "row 1"), ({"a": ["x"], "b": [1, 2]}, "'a' has 1 cells")],
)
def test_bad_words_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        WordList(given)


def test_a_dictionary_gives_a_row_for_each_value():
    words = WordList.from_dict({"f": ["she", "her"], "m": "he"}, "sex", value_as_main=True)
    assert words.get(attributes=True) == (["she", "her", "he"], {"sex": ["f", "f", "m"]})


def test_filters_add_up_until_reset(towns):
    towns.filter("land", ["nl", "be"])
    assert (towns.filter("size", [10, 9]).get(), len(towns), towns[-1]) == (["Delft", "Liège"], 2, "Liège")
    with pytest.raises(InputError, match="No word has the land 'xx'"):
        towns.filter("land", "xx")
    assert (towns.upper()[:], towns.reset().get()) == (["DELFT", "LIÈGE"], TABLE["town"])


def test_draws_are_seeded_distinct_and_weighted(towns):
    words, attributes = towns.generate_list(3, attributes=True)
    assert words == WordList(pd.DataFrame(TABLE)).generate_list(3)
    assert len(set(words)) == 3
    assert attributes["land"] == [TABLE["land"][TABLE["town"].index(word)] for word in words]
    assert towns.generate_list(9) == towns.generate_list() == TABLE["town"]
    assert towns.generate_list(4, likelihood_column="size") == ["Delft", "007", "Liège"]
    counts = Counter(towns.generate_list(1, likelihood_column="size")[0] for _ in range(1000))
    assert [counts[town] / 1000 for town in TABLE["town"]] == pytest.approx([n / 21.5 for n in TABLE["size"]], abs=0.05)


def test_it_fills_a_slot_with_its_attributes(towns, tmp_path):
    texts = from_pattern("In {town}.", town=towns)
    result = mean_score("In {town}.", lambda texts: [0.9 if "Li" in text else 0.2 for text in texts], 1, town=towns)
    assert Result.load(result.save(tmp_path / "r.json")).score("mean_score", land="be").value == pytest.approx(0.9)
    pattern = RandomPattern("{town}", {"town": towns})
    assert sorted(pattern.draw(4, pattern.random_state(0))[0]) == sorted(TABLE["town"])
    towns.filter("land", "be")
    assert (texts, texts.attributes["land"]) == ([f"In {town}." for town in TABLE["town"]], TABLE["land"])


def test_it_serves_as_a_list_of_words_and_as_a_generator(towns):
    pets = WordList.from_list(["cat", "dog"])
    assert list(OneToOnePerturbation.from_list(pets)("A cat.")) == ["A dog."]
    assert list(add_typos(stopwords=pets)("cat dog")) == []
    result = input_space_robustness(lambda texts: [1 / int(text != "NA") for text in texts], towns, shrink=0)
    assert (result["success_rate"], sorted(result.cases["text"])) == (0.75, sorted(TABLE["town"]))
