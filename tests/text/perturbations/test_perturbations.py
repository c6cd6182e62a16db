import itertools
import pickle
import unicodedata

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import cfcore
from cfcore import CfcoreWarning, InputError, PluginError, add_typos, repeat_k_times, swap_random, to_lower, to_upper
from cfcore import OneToManyPerturbation as Many
from cfcore import OneToOnePerturbation as One

SLIPS = ["random_upper", "random_lower", "random_case_swap", "random_spaces", "swap_random", "delete_random"]
SLIPS += ["add_typos", "homoglyphs", "ocr_errors", "invisible_characters"]
PERTURBATIONS = [
    *(getattr(cfcore, name)(n=3, rate=0.6) for name in SLIPS),
    *(getattr(cfcore, name)() for name in ("to_upper", "to_lower", "strip_accents", "strip_punctuation")),
    repeat_k_times(3),
    One.from_tuples([("he", "she"), ("e", "क")]),
    One.from_string(prefix="a", suffix="b"),
    One(str.swapcase),
    One(lambda text: text[::-1]),
]
FAMILY, FLAG, KEYCAP = "👨\u200d👩\u200d👧", "🇳🇱", "1\ufe0f\u20e3"
PIECES = [*"heHE s'.1\nßİΣйé", "\r\n", "e\u0301", "क्ष", "त्रि", "क्", "क", "한", FAMILY, FLAG, KEYCAP, "👍🏽", "\u200d"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=12)


def graphemes(text):
    return regex.findall(r"\X", text)


@pytest.mark.parametrize("perturbation", PERTURBATIONS, ids=lambda each: type(each).__name__)
@given(text=TEXTS)
def test_only_the_edited_graphemes_change(perturbation, text):
    variants = list(perturbation(text))
    assert len({text, *variants}) == len(variants) + 1 <= 4
    edges = {0, *itertools.accumulate(map(len, graphemes(text)))}
    for variant in variants:
        rebuilt, limit = text, len(text)
        for start, end, new in reversed(variant.edits):
            assert {start, end} <= edges
            assert start <= end <= limit
            assert text[start:end] != new
            rebuilt, limit = rebuilt[:start] + new + rebuilt[end:], start
        assert rebuilt == variant.text == str(variant)


@given(TEXTS)
def test_a_swap_keeps_every_grapheme_and_each_space_in_its_place(text):
    for variant in swap_random(n=5, rate=1)(text):
        assert sorted(graphemes(variant)) == sorted(graphemes(text))
        assert [each.isspace() for each in graphemes(variant)] == [each.isspace() for each in graphemes(text)]


@given(TEXTS)
def test_a_change_of_case_is_pythons_own(text):
    if "\ufe0f" not in text:
        assert list(to_upper()(text)) == [text.upper()] * (text.upper() != text)
        assert list(to_lower()(text)) == [text.lower()] * (text.lower() != text)


@pytest.mark.parametrize("name", SLIPS)
def test_no_emoji_is_touched_and_no_syllable_split(name):
    emojis = [FAMILY, FLAG, KEYCAP, "👍🏽", "ℹ\ufe0f"]
    variants = list(getattr(cfcore, name)(n=30, rate=1)(f"Oa{''.join(emojis)}Oa क्षत्रिय"))
    assert variants
    for variant in variants:
        assert "".join(emojis) in variant
        assert {each for each in graphemes(variant) if regex.match(r"\p{Devanagari}", each)} <= {"क्ष", "त्रि", "य"}


@pytest.mark.parametrize("text", ["l'eau ?", "v1.2.3", "a  b\n\tc ,d"])
def test_typos_move_no_space_or_punctuation(text):
    variants = list(add_typos(n=10)(text))
    assert len(variants) == 10
    for variant in variants:
        assert all(new == old for old, new in zip(text, variant, strict=True) if not old.isalnum())


@pytest.mark.parametrize(
    ("options", "key", "near"),
    [
        ({}, "g", "tyfhvb"),
        ({}, "G", "TYFHVB"),
        ({}, "p", "0-o[l;"),
        ({"include_numeric": False}, "p", "-o[l;"),
        ({"include_special_char": False}, "p", "0ol"),
        ({"include_numeric": False}, "5", ""),
        ({}, "5", "46rt"),
        ({"keyboard": "QWERTZ"}, "z", "67tugh"),
        ({"keyboard": "qwertz"}, "ö", "pülä.-"),
        ({"keyboard": "azerty"}, "q", "azsw"),
        ({"keyboard": "russian"}, "п", "енарми"),
        ({}, "п", ""),
    ],
)
def test_a_typo_is_a_neighbouring_key(options, key, near):
    assert sorted(add_typos(n=20, **options)(key)) == sorted(near)


@pytest.mark.parametrize(
    ("perturbation", "text", "expected"),
    [
        (cfcore.random_upper(9), "aBc", {"ABc", "aBC"}),
        (cfcore.random_lower(9), "aBC", {"abC", "aBc"}),
        (cfcore.random_case_swap(9, language="tr"), "iI", {"İI", "iı"}),
        (cfcore.random_spaces(9), "abc", {"a bc", "ab c"}),
        (swap_random(9), "aab\nc", {"aba\nc"}),
        (cfcore.delete_random(9), "a bc", {"a b", "a c"}),
        (cfcore.homoglyphs(9), "la", {"l\N{CYRILLIC SMALL LETTER A}"}),
        (to_upper("tr"), "iyi", {"İYİ"}),
        (to_lower(), "ΟΔΟΣ Α'Σ", {"οδος α'ς"}),
        (to_lower(), "same", set()),
        (cfcore.strip_accents(), f"Crème e\u0301 ≠ 한 त्रि {KEYCAP}", {f"Creme e ≠ 한 त्रि {KEYCAP}"}),
        (cfcore.strip_punctuation(), "«a», b's $1! #\ufe0f\u20e3。", {"a bs $1 #\ufe0f\u20e3"}),
        (repeat_k_times(n=3), "a", {"a a a"}),
        (repeat_k_times(k=2, connector="\n"), "a", {"a\na"}),
        (repeat_k_times(1), "a", set()),
        (One.from_string(prefix="A", suffix="Z", connector="-"), "m", {"A-m-Z"}),
        (One.from_string(replacement="x"), "m", {"x"}),
        (Many.from_string(suffix=["1", "2"]), "m", {"m 1", "m 2"}),
        (
            One.from_tuples([("he", "she")]),
            "He said she, SHE and the hen; he's",
            {"She said he, HE and the hen; she's"},
        ),
        (One.from_dictionary({"new york": "san jose", "new": "old"}), "New York, new", {"San Jose, old"}),
        (One.from_dictionary({"John": "Mary", "US": "UK", "us": "them"}), "john US Us", {"mary UK Them"}),
        (One.from_dictionary({"café": "bar", "don't": "do"}), "Cafe\u0301 don’t cafés", {"Bar do cafés"}),
        (One.from_dictionary({"cafe": "bar", "👨": "x"}), f"cafe\u0301 {FAMILY}", set()),
        (One.from_dictionary({"猫": "犬", "c++": "go"}), "私は猫が c++.", {"私は犬が go."}),
        (
            One.from_dictionary({"won": "lost", "US": "UK", "maße": "x"}),
            "won't us Masse won MASSE",
            {"won't us Masse lost X"},
        ),
        (One.from_tuples([("I", "we")]), 'I am, I say. "I think."', {'We am, we say. "We think."'}),
        (One.from_tuples([("a", "the")]), "A DOG AND A CAT. A cat", {"THE DOG AND THE CAT. The cat"}),
        (One.from_tuples([("a", "the")]), "A BMW X5 was here", {"The BMW X5 was here"}),
        (One.from_dictionary({"Android": "iPhone", "Rome": "it"}), "Android, e.g. Rome\nRome", {"iPhone, e.g. it\nit"}),
        (cfcore.strip_accents(), "мой ёж", {"мой еж"}),
        (Many.from_function(lambda text: [text] * 300 + ["b"]), "a", {"b"}),
        (One.from_list(words=["a", "b"]), "a b", {"b a"}),
        (Many.from_list(["a", "b", "c"]), "a, a", {"b, b", "c, c"}),
        (Many.from_dictionary({"a": ["1", "2"], "b": ["3", "4"]}), "a b", {"1 3", "1 4", "2 3", "2 4"}),
        (Many.from_tuples([("his", "her"), ("him", "her")]), "her", {"his", "him"}),
        (One.from_function(lambda text: None), "a", set()),
        (Many.from_function(lambda text: [text, "b", "b", "c", "d"], n=2), "a", {"b", "c"}),
        (Many.from_function(lambda text: map(str, itertools.count()), n=2), "a", {"0", "1"}),
    ],
)
def test_the_variants_are_exactly_these(perturbation, text, expected):
    assert set(perturbation(text)) == expected


@pytest.mark.parametrize("name", ["swap_random", "add_typos", "delete_random", "random_spaces", "homoglyphs"])
def test_stopwords_and_upper_case_words_are_spared(name):
    perturbation = getattr(cfcore, name)(n=9, rate=1, stopwords={"the", "don't"}, include_upper_case=False)
    variants = list(perturbation("The HER don't other"))
    assert variants
    assert all(variant.startswith("The HER don't ") for variant in variants)


@pytest.mark.parametrize(("rate", "edits"), [(0, 1), (0.3, 3), (1, 10)])
def test_rate_is_the_share_of_words_changed(rate, edits):
    assert {len(variant.edits) for variant in add_typos(5, rate=rate)("word " * 10)} == {edits}


def test_a_look_alike_is_of_another_script():
    for variant in cfcore.homoglyphs(99)("aceijopsxyABCEHIJKMNOPSTXYZ"):
        [edit] = variant.edits
        assert unicodedata.name(edit.text).split()[0] in ("CYRILLIC", "GREEK")


def test_a_functions_changes_are_found_word_by_word():
    [variant] = One(lambda text: text.replace("colour", "color").replace("very ", ""))("A colour, a very odd colour.")
    assert [variant.source[start:end] for start, end, _ in variant.edits] == ["u", "very ", "u"]
    [variant] = One(str.upper)("one two " * 200)
    assert len(variant.edits) == 400


def test_the_edits_of_a_long_text_are_found_across_windows():
    text = " ".join(f"Word {number} is here." for number in range(3000))
    [variant] = One(lambda text: text.replace(".", "!!!"))(text)
    assert variant.edits == tuple((at, at + 1, "!!!") for at, letter in enumerate(text) if letter == ".")


@pytest.mark.parametrize("suffix", ["", " more" * 150])
def test_a_long_insertion_is_one_edit(suffix):
    prefix = "Lorem ipsum is dolor. " * 60
    [variant] = One(lambda text: prefix + text + suffix)("The film is good.")
    assert [edit for edit in variant.edits if edit.text != suffix] == [(0, 0, prefix)]


def test_a_list_of_suffixes_gives_all_or_n():
    assert [len(list(Many.from_string(suffix=list("abcdefghijkl"), n=n)("x"))) for n in (None, 2, 99)] == [12, 2, 12]


def test_a_variant_has_labels_and_pickles():
    [variant] = pickle.loads(pickle.dumps(list(to_upper()("a B"))))
    assert (variant.label_from, variant.label_to, variant.edits) == ("not_upper", "upper", ((0, 1, "A"),))
    assert type(variant.text) is str
    [variant] = One.from_tuples([("he", "she")], "male", "female")("he")
    assert (variant.label_from, variant.label_to) == ("male", "female")


def test_variants_depend_on_the_seed_and_on_no_earlier_call():
    text, used = "a sentence of several words", add_typos(3)
    list(used("another text"))
    assert list(used(text)) == list(add_typos(3)(text)) != list(add_typos(3, seed=1)(text))


def test_a_word_in_two_pairs_is_reported():
    with pytest.warns(CfcoreWarning, match="'her' is in several pairs"):
        assert list(One.from_tuples([("his", "her"), ("him", "her")])("her him")) == ["his her"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: add_typos(n=0), "add_typos.n"),
        (lambda: add_typos(keyboard="dvorak"), "'qwerty', 'qwertz', 'azerty' or 'russian'"),
        (lambda: add_typos(stopword=["a"]), "Did you mean 'stopwords'"),
        (lambda: to_upper()(["a"]), "one string or instance"),
        (lambda: to_upper("some text"), "expected a locale"),
        (lambda: repeat_k_times(k=2, n=3), "one parameter"),
        (lambda: One.from_string(), "give a prefix"),
        (lambda: One.from_string(suffix=["a", "b"]), "OneToManyPerturbation"),
        (lambda: One.from_dictionary({"a": ["b", "c"]}), "OneToManyPerturbation"),
        (lambda: cfcore.Variant.edited("abc", [cfcore.Edit(2, 3, ""), cfcore.Edit(0, 1, "")]), "out of order"),
        (lambda: cfcore.Variant.edited("abc", [cfcore.Edit(2, 9, "")]), "ends past"),
        (lambda: One.from_dictionary({}), "at least 1"),
        (lambda: One.from_tuples(("he", "she")), "groups of at least two"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(("answer", "message"), [(3, "gave 3 for 'a'"), (["b", "c"], "several texts")])
def test_a_functions_wrong_answer_is_named(answer, message):
    with pytest.raises(PluginError, match=message):
        One(lambda text: answer)("a")


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_variant_pickles_whole(protocol):
    variant = pickle.loads(pickle.dumps(next(to_upper()("a b")), protocol))
    assert (variant, variant.source, variant.label_to) == ("A B", "a b", "upper")
    assert (variant.knows_edits, variant.edits) == (True, ((0, 1, "A"), (2, 3, "B")))


def test_a_subclass_of_a_built_in_is_not_bypassed_by_its_shortcuts():
    class exclaiming(add_typos):
        def perturb(self, text, rng):
            return text + "!"

    class unaccented(add_typos):
        def replacements(self, letters, at):
            return "e" if letters[at] == "é" else ""

    assert list(exclaiming()("hi")) == ["hi!"]
    assert list(unaccented(n=5)("un café")) == ["un cafe"]
