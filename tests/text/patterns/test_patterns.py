import itertools
import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfcore import (
    CfcoreWarning,
    Generator,
    InputError,
    PatternError,
    PluginError,
    RandomCountry,
    RandomName,
    default_patterns,
    from_pattern,
)

DIGIT = "{0|1|2|3|4|5|6|7|8|9}"


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("{is|was} his {house|car}", ["is his house", "was his house", "is his car", "was his car"]),
        ("It's {a|b}", ["It's a", "It's b"]),
        ("{cat|dog}s", ["cats", "dogs"]),
        ('say "{a|b}"', ['say "a"', 'say "b"']),
        ("私は{猫|犬}が好き", ["私は猫が好き", "私は犬が好き"]),
        (" a\n\n{b|c}\t \\ |: ", [" a\n\nb\t \\ |: ", " a\n\nc\t \\ |: "]),
        ("{{x}} {{{a|b}}}", ["{x} {a}", "{x} {b}"]),
        ("{10:30|noon}", ["10:30", "noon"]),
        ("{Re: hi|https://a.example}", ["Re: hi", "https://a.example"]),
        ("{https://a.example|b}", ["https://a.example", "b"]),
        (r"{a\:b|c\|d|\}|\\|\d}", ["a:b", "c|d", "}", "\\", r"\d"]),
        ("{C#|F#1}", ["C#", "F#1"]),
        ("a{ very|} good", ["a very good", "a good"]),
        ("{upper:a|b}", ["A", "B"]),
        ("{a:nurse|engineer|hour|unicorn|MP|}", ["a nurse", "an engineer", "an hour", "a unicorn", "an MP", ""]),
        ("{sentence:a:owl|cat}", ["An owl", "A cat"]),
        ("{a:upper:nurse|owl}", ["a NURSE", "an OWL"]),
        (
            "{he|she#1} lost {his|her#1} {a|b}, {upper:he|she#1}",
            [f"{x} {y}, {x.split()[0].upper()}" for y in "ab" for x in ("he lost his", "she lost her")],
        ),
        (r"{a|b\#1}{c|issue #2}", ["ac", "b#1c", "aissue #2", "b#1issue #2"]),
        ("{Mr.|Mrs.#1} cat{s|#1} {room|apt#4}", ["Mr. cats room", "Mrs. cat room", "Mr. cats apt#4", "Mrs. cat apt#4"]),
        ("{T10:30|Q1:2024}", ["T10:30", "Q1:2024"]),
        ("{a: cat|owl}", ["a cat", "an owl"]),
        ("plain", ["plain"]),
        ("", [""]),
    ],
)
def test_patterns_expand_as_written(pattern, expected):
    assert list(from_pattern(pattern)) == expected


@given(st.lists(st.lists(st.text("ab é", max_size=2), min_size=2, max_size=3), max_size=4), st.text())
def test_the_texts_are_the_product_with_the_first_slot_fastest(slots, literal):
    escaped = literal.replace("{", "{{").replace("}", "}}")
    texts = from_pattern("".join(f"{{{'|'.join(slot)}}}{escaped}" for slot in slots))
    expected = ["".join(value + literal for value in row[::-1]) for row in itertools.product(*slots[::-1])]
    assert list(texts) == [texts[row] for row in range(len(texts))] == expected
    assert (texts[-1], list(texts[::-2])) == (expected[-1], expected[::-2])


@pytest.mark.parametrize(
    "values",
    [
        ["1", "2"],
        (1, 2),
        {"2", "1"},
        range(1, 3),
        iter("12"),
        (x for x in (1, 2)),
        np.array([1, 2]),
        from_pattern("{1|2}"),
    ],
)
def test_a_slot_takes_any_iterable_and_gives_all_of_it_each_time(values):
    assert from_pattern("{city}{city}", n=1, city=values) == ["11", "21", "12", "22"]


PHRASES = """a NURSE, an UMPIRE, a HUMAN, a NASA job, an FBI job, an LGBT club, a US job, a U-turn, an x-ray, an 18th,
a 180, an S-class, an Ōsaka man, a unanimous vote, a SHIP, an NGO, an émigré, a façade, a UCLA job, a UNESCO job,
a UNHCR job, an NYPD job, an NAACP job, a MÉDECIN, a LAWYER"""


@pytest.mark.parametrize("phrase", [phrase.strip() for phrase in PHRASES.split(",")])
def test_the_article_follows_the_sound(phrase):
    assert from_pattern("{a:x}", x=phrase.split(" ", 1)[1]) == [phrase]


def test_a_plugins_attributes_may_be_anything():
    class Odd(Generator):
        def draw(self, n, rng):
            return ["ij"] * n, {"language": ["Dutch"] * n, "tags": [["a"]] * n}

    texts = from_pattern("{title:x}", n=1, x=Odd)
    assert (texts, texts.attributes["tags"]) == (["Ij"], ["['a']"])


def test_a_string_is_one_value_and_values_are_not_patterns():
    assert from_pattern("{x}", x="a {b|c}") == ["a {b|c}"]
    assert from_pattern("{x}", x=np.array([3.7], dtype="float32")) == ["3.7"]


def test_a_name_draws_anew_unless_it_is_bound():
    free = from_pattern("{first_name} {first_name}", n=4).attributes
    assert len(free["first_name"]) == 16
    assert set(free["first_name"]) != set(free["first_name_2"])
    bound = from_pattern("{first_name#1}/{upper:first_name#1}/{first_name#2}", n=4)
    assert len(bound) == 16
    assert all(second == first.upper() for first, second, _ in (text.split("/") for text in bound))


def test_attributes_belong_to_their_texts_and_are_qualified_only_where_they_clash():
    texts = from_pattern("{name} {likes|hates} {city}", n=4, languages=["nl", "ru"])
    columns = texts.attributes
    assert list(columns) == ["name", "name.language", "sex", "likes|hates", "city", "city.language"]
    assert list(texts) == list(
        map(" ".join, zip(columns["name"], columns["likes|hates"], columns["city"], strict=True))
    )
    assert [language == "ru" for language in columns["name.language"]] == ["А" <= text[0] <= "Я" for text in texts]


def test_case_follows_each_values_language():
    assert {"İTALYA", "ITALIEN"} <= set(from_pattern("{upper:country}", n=4000, languages=["tr", "de"]))
    assert from_pattern("{title:x}", languages="nl", x=["ijs"]) == ["IJs"]


@pytest.mark.parametrize("generator", [RandomCountry, {"use": "country"}, RandomCountry("de")])
def test_a_generator_may_be_given_in_any_form(generator):
    assert "Frankreich" in from_pattern("{x}", n=3000, languages="de", x=generator)


def test_both_seeds_count_and_a_generators_stream_is_left_alone():
    names = RandomName(seed=1)
    texts = from_pattern("{x}", x=names)
    assert texts == from_pattern("{x}", x=names) == pickle.loads(pickle.dumps(texts))
    assert from_pattern("{x}", x=names, seed=1) != texts != from_pattern("{x}", x=RandomName(seed=2))
    assert names.generate_list(3) == RandomName(seed=1).generate_list(3)


def test_what_is_assumed_is_said():
    with pytest.warns(CfcoreWarning, match="those of fr_FR are used"):
        assert from_pattern("{phone_number}", languages="fr_BE").notes
    with pytest.warns(CfcoreWarning, match="some of the 4 groups by language and sex have no value"):
        from_pattern("{name}", languages=["nl", "de"])


def test_every_default_pattern_fills_a_slot():
    entities = "address city country name first_name last_name email phone_number year month day day_of_week"
    assert {*entities.split(), "price_tag", "currency_symbol", "crypto_currency", "license_plate"} < {
        *default_patterns()
    }
    assert {len(list(from_pattern(f"{{{name}}}", n=2))) for name in default_patterns()} == {2}


def test_a_huge_pattern_is_measured_read_looped_over_and_sampled():
    texts = from_pattern(DIGIT * 12)
    loop = iter(texts)
    assert (len(texts), texts[123], next(loop), next(loop)) == (10**12, "321" + "0" * 9, "0" * 12, "1" + "0" * 11)
    assert len(set(texts.sample(500))) == 500
    assert texts.sample(5) == texts.sample(5) != texts.sample(5, seed=1)
    assert "size=1_000_000_000_000" in repr(texts)


def test_a_pattern_too_large_for_len_still_has_a_size_and_samples():
    texts = from_pattern(DIGIT * 30)
    assert (texts.size, texts[-1], len(set(texts.sample(9)))) == (10**30, "9" * 30, 9)
    with pytest.raises(InputError, match="Read .size"):
        len(texts)


def test_a_loop_holds_no_texts():
    texts = from_pattern("{upper:a|b}" + DIGIT * 4)
    tracemalloc.start()
    count = sum(1 for _ in texts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < 20_000) == (20_000, True)


def test_a_sample_keeps_its_attributes_and_converts_to_instancelib():
    sample = from_pattern("{first_name} {a|b}", n=10).sample(7)
    provider, labels = sample.to_instancelib()
    assert [provider[key].data for key in provider] == sample
    assert [labels["a|b"].get_labels(key) for key in provider] == [{text[-1]} for text in sample]
    with pytest.raises(InputError, match="only 7 texts"):
        sample.sample(8)


@pytest.mark.parametrize(
    ("pattern", "slots", "position", "message"),
    [
        ("in {ctiy}", {}, 3, "Did you mean 'city'"),
        ("in {uper:city}", {}, 4, "no modifier 'uper'. Did you mean 'upper'"),
        ("{a:Lower: x|y}", {}, 3, "Did you mean 'lower'"),
        ("{upper:a|lower:B}", {}, 9, "a modifier goes first"),
        ("{upper-case:a|b}", {}, 1, "no modifier 'upper-case'"),
        ("{a|b#1} {a|b|c#1}", {}, 8, "needs 2 alternatives"),
        ("{x}", {"x": range(10**30)}, 0, "too long"),
        ("{a:a:x|y}", {}, 3, "twice"),
        ("in {city}", {"ctiy": ["a"]}, 3, "'ctiy' is given, but no slot has that name. Did you mean 'city'"),
        ("{a|b}", {"job": ["a"]}, 5, "'job' is given"),
        ("a {b|c", {}, 2, "never closed"),
        ("{a|{b}}", {}, 0, "don't nest"),
        ("a } b", {}, 2, "closes nothing"),
        ("a {}", {}, 2, "empty"),
        ("{name#}", {}, 5, "# needs"),
        ("a {x}", {"x": []}, 2, "no values"),
        ("{x}", {"x": ["a", None]}, 0, "None is no text"),
        ("{x}", {"x": [float("nan")]}, 0, "nan is no text"),
        ("{x}", {"x": [["a"]]}, 0, "is no text"),
        ("{x}", {"x": itertools.count()}, 0, "more than 1,000,000 values"),
        ("{x}", {"x": {"use": "name", "sx": "male"}}, 0, "Did you mean 'sex'"),
    ],
)
def test_an_error_points_at_its_place(pattern, slots, position, message):
    with pytest.raises(PatternError, match=message) as caught:
        from_pattern(pattern, **slots)
    first, quoted, caret = str(caught.value).splitlines()
    assert (caught.value.position, quoted, caret) == (position, f"  {pattern}", " " * (position + 2) + "^")
    assert f"position {position} " in first


PIECES = [*"{}|:#\\/ \n\x00é", "{{", "}}", "a", "1", "upper", "day", "pattern", "os:path", "\ud800"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text())
def test_any_pattern_gives_texts_or_its_own_error(pattern):
    try:
        texts = from_pattern(pattern)
    except PatternError as error:
        position = error.position
    else:
        position = 0
        assert isinstance(texts[-1], str)
    assert 0 <= position <= len(pattern)


@pytest.mark.parametrize(
    ("drawn", "message"),
    [
        (["a", "b", "c"], "must return texts and a dict"),
        ((["a"], {}), "asked for 3 texts"),
        (([1, 2, 3], {}), "must be a string"),
        ((["a", "b", "c"], {"kind": ["x"]}), "values of 'kind'"),
    ],
)
def test_a_generator_that_breaks_its_contract_is_named(drawn, message):
    class Faulty(Generator):
        def draw(self, n, rng):
            return drawn

    with pytest.raises(PluginError, match=f"Faulty.draw .*{message}"):
        from_pattern("{x}", x=Faulty())
