import pickle
import statistics
import string
import unicodedata
from collections import Counter

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import cfcore
from cfcore import InputError, RandomCyrillic, RandomData, RandomDigits, RandomEmojis, combine_generators


@pytest.mark.parametrize(
    ("name", "characters"),
    [
        ("RandomData", string.printable),
        ("RandomString", string.printable),
        ("RandomDigits", string.digits),
        ("RandomAscii", string.ascii_letters),
        ("RandomUpper", string.ascii_uppercase),
        ("RandomLower", string.ascii_lowercase),
        ("RandomPunctuation", string.punctuation),
        ("RandomSpaces", " "),
        ("RandomWhitespace", string.whitespace),
        ("RandomCyrillic", [*map(chr, range(0x410, 0x450)), "ё", "Ё"]),
    ],
)
def test_each_generator_uses_all_of_its_characters_and_no_others(name, characters):
    assert set("".join(getattr(cfcore, name)().generate_list(200))) == set(characters)


@pytest.mark.parametrize(
    ("language", "letters"), [("uk", 33), ("bg", 30), ("sr", 30), ("mk", 31), ("be", 32), ("kk", 42)]
)
def test_cyrillic_alphabets_have_their_known_sizes(language, letters):
    found = set("".join(RandomCyrillic(language).lower().generate_list(200)))
    assert len(found) == letters
    assert all(unicodedata.name(letter).startswith("CYRILLIC SMALL") for letter in found)


def test_both_bounds_on_the_length_are_included_and_equally_likely():
    lengths = Counter(map(len, RandomDigits().generate_list(9000, min_length=2, max_length=4)))
    assert lengths == pytest.approx({2: 3000, 3: 3000, 4: 3000}, rel=0.05)
    assert RandomDigits().generate_list(2, 0, 0) == ["", ""]
    assert RandomDigits().generate_list(0) == []


def test_an_emoji_sequence_is_one_item():
    texts = RandomEmojis().generate_list(2000, min_length=3, max_length=3)
    assert {len(regex.findall(r"\X", text)) for text in texts} == {3}
    assert any("\N{ZERO WIDTH JOINER}" in text for text in texts)
    assert any(regex.search(r"\p{Regional_Indicator}{2}", text) for text in texts)


def test_unicode_has_each_hard_kind_and_can_be_encoded():
    text = "".join(cfcore.RandomUnicode().generate_list(50)).encode().decode()
    assert {"R", "AL"} <= set(map(unicodedata.bidirectional, text))
    assert {"Mn", "Cf"} <= set(map(unicodedata.category, text))
    assert regex.search(r"\p{Han}", text)


def test_a_combination_mixes_within_a_string_and_weighs_each_generator_alike():
    mixture = combine_generators(RandomDigits(), cfcore.RandomUnicode(), cfcore.RandomLower().upper())
    [text] = mixture.generate_list(1, 9000, 9000)
    assert [len(regex.findall(kind, text)) for kind in ("[0-9]", "[A-Z]")] == pytest.approx([3000, 3000], rel=0.05)


def test_a_combination_spans_the_lengths_of_its_parts():
    mixture = combine_generators(
        RandomDigits(min_length=2, max_length=3), cfcore.RandomUpper(min_length=3, max_length=4)
    )
    texts, attributes = mixture.generate_list(99, attributes=True)
    assert (set(map(len, texts)), attributes) == ({2, 3, 4}, {})


def test_generators_of_different_kinds_are_independent():
    years, days = (list(map(int, kind().generate_list(2000))) for kind in (cfcore.RandomYear, cfcore.RandomDay))
    assert abs(statistics.correlation(years, days)) < 0.1


def test_options_are_graphemes_or_items():
    assert set(RandomData("e\u0301\x00").generate_list(50, 1, 1)) == {"e\u0301", "\x00"}
    assert set(RandomData(["ab", "c"]).generate_list(99, 2, 2)) == {"abab", "abc", "cab", "cc"}


@given(st.lists(st.integers(0, 3000), max_size=3), st.integers(0, 2**32 - 1))
def test_later_calls_continue_the_stream(sizes, seed):
    first, second = (combine_generators(RandomDigits(), RandomEmojis(), seed=seed) for _ in range(2))
    assert [text for n in sizes for text in first.generate_list(n, 0, 3)] == second.generate_list(sum(sizes), 0, 3)


def test_a_seed_matters_a_pickle_keeps_its_place_and_a_new_case_starts_anew():
    letters = cfcore.RandomLower(seed=1)
    first = letters.generate_list(3)
    assert first != cfcore.RandomLower(seed=2).generate_list(3)
    assert pickle.loads(pickle.dumps(letters)).generate_list(3) == letters.generate(3) != first
    assert letters.upper().generate_list(3) == [text.upper() for text in first]
    assert letters.upper().original().generate_list(3) == first


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RandomDigits().generate_list(-1), "n: .*greater than or equal to 0"),
        (lambda: RandomDigits().generate_list(1, 5, 2), r"min_length \(5\) is above max_length \(2\)"),
        (lambda: RandomDigits().generate_list(1, -1), "min_length"),
        (lambda: RandomCyrillic("nl"), "no Cyrillic alphabet is known for 'nl'. Choices: be, bg"),
        (lambda: RandomData(""), "at least one"),
        (lambda: combine_generators(), "at least one"),
        (lambda: combine_generators(RandomDigits(), cfcore.RandomName()), "RandomName makes whole texts"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
