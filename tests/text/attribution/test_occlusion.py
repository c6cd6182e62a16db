"""What counts as a word, and what is left of a text without it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfcore_text.attribution.occlusion import Occlusions
from cfcore_text.inputs.corpus import Corpus


def removals(text):
    occlusions = Occlusions(Corpus([text]))
    return dict(zip(occlusions.vocabulary, occlusions.texts()[1:], strict=True))


@pytest.mark.parametrize(
    ("text", "word", "rest"),
    [
        ("Very, very good.", "very", ", good."),
        ("It is very very good", "very", "It is good"),
        ("She lives in Zorbel.", "zorbel", "She lives in."),
        ("one\ntwo three\nfour", "three", "one\ntwo\nfour"),
        ("I don\N{RIGHT SINGLE QUOTATION MARK}t know", "don't", "I know"),
        ("She's gone", "'s", "She gone"),
        ("In Zorbel's streets", "zorbel", "In 's streets"),
        ("près d'Aubervilliers", "aubervilliers", "près d'"),
        ("in Berlin-Zorbel now", "zorbel", "in Berlin now"),
        ("in Berlin-Zorbel now", "berlin", "in Zorbel now"),
        ("a well-to-do man", "to", "a well-do man"),
        ("a men's-only club", "'s", "a men-only club"),
        ("a cat -5 degrees", "cat", "a -5 degrees"),
        ("an anti-cat- or dog law", "cat", "an anti- or dog law"),
        ("Die Maße der Masse", "maße", "Die der Masse"),
        ("ΟΔΟΣ 5 οδος", "οδος", "5"),
        ("cafe\N{COMBINING ACUTE ACCENT} or café au lait", "café", "or au lait"),
        ("write to Ann@example.org today", "ann@example.org", "write to today"),
        ("fish &amp; chips", "fish", "&amp; chips"),
        ("我用iPhone拍照", "iphone", "我用拍照"),
        ("मैं दिल्ली में हूँ", "दिल्ली", "मैं में हूँ"),
        ("서울에 산다", "서울에", "산다"),
    ],
)
def test_a_removal_leaves_the_rest_as_it_was(text, word, rest):
    assert removals(text)[word] == rest


def test_removals_that_leave_the_same_words_share_a_number():
    texts = ["we met Ann", "Bob, we met!", "we met Ann and Bob", "Ann met Bob"]
    occlusions = Occlusions(Corpus(texts))
    left = [frozenset(re.findall(r"\w+", text)) for text in occlusions.texts()[len(texts) :]]
    assert len(set(zip(left, occlusions.remainders, strict=True))) == len(set(left)) < len(left)
    assert len(set(occlusions.remainders)) == len(set(left))


def test_punctuation_and_markup_are_no_words():
    assert list(removals("Good &amp; <b>cheap</b>!\n\n:-) __ 5")) == ["good", "cheap", "5"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "A", "bb", "é", "7"]), st.sampled_from([" ", "  ", "-", ", ", ". ", "\n"]))
    )
)
def test_a_removal_has_all_other_words_in_order(pieces):
    words = ["x", *(word for word, _ in pieces), "y"]
    text = "x " + "".join(word + gap for word, gap in pieces) + "y"
    for word, rest in removals(text).items():
        kept = "".join(each if each.isalnum() else " " for each in rest).split()
        assert kept == [each for each in words if each.lower() != word]
