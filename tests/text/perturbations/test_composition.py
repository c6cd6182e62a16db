import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cfcore
from cfcore import Edit, PluginError, Variant, add_typos, compose, invariance
from cfcore_text.perturbations.composition import chained


@st.composite
def variants(draw, text):
    edges = sorted(draw(st.lists(st.integers(0, len(text)), max_size=8)))
    spans = zip(edges[::2], edges[1::2], strict=False)
    return Variant.edited(text, [Edit(start, end, draw(st.text("xyz", max_size=3))) for start, end in spans])


@given(st.data())
def test_chained_edits_lead_from_the_first_text_to_the_last(data):
    steps = [Variant.edited("abcdefghij", ())]
    for _ in range(3):
        steps.append(data.draw(variants(steps[-1].text)))
    for whole, step in zip(itertools.accumulate(steps, chained), steps, strict=True):
        assert (whole.source, whole.text) == ("abcdefghij", step.text)


def test_each_step_changes_what_the_one_before_wrote():
    steps = [{"use": "replace_words", "words": {"good": ["fine", "nice"]}, "n": 2}, "contract", str.upper, "to_upper"]
    assert list(compose(steps)("it is good")) == ["IT'S FINE", "IT'S NICE"]
    assert list(compose(["contract", "expand_contractions"])("It is good.")) == []
    assert len(list(compose([add_typos(n=3), "to_upper"], seed=1)("plenty of longer words"))) == 3


def test_edits_of_different_words_stay_apart_so_that_they_shrink():
    both = compose([{"use": "replace_words", "words": {"good": "fine"}}, "strip_punctuation"])
    result = invariance(["Oh, a good one!"], lambda texts: ["!" in text for text in texts], both)
    assert (result.cases["text"], result.cases["shrunk_text"]) == (["Oh a fine one"], ["Oh, a good one"])


@pytest.mark.parametrize("perturbation", ["change_names", compose(["change_names", "strip_punctuation"])])
def test_all_mentions_of_a_name_shrink_together_in_both_texts_of_a_pair(perturbation):
    pair = ("Then Mary met John.", "We know that Mary left.")
    result = invariance([pair], lambda pairs: ["Mary" in first for first, _ in pairs], perturbation)
    [(first, second)] = result.cases["shrunk_text"]
    name = first.split()[1]
    assert name != "Mary"
    assert (first, second) == tuple(text.replace("Mary", name) for text in pair)


def test_groups_must_match_the_edits():
    with pytest.raises(PluginError, match="a key for each of the 1 edits"):
        Variant.edited("ab", [(0, 1, "x")], groups=[0, 0])


def test_ocr_errors_join_and_split_letters():
    assert set(cfcore.ocr_errors(n=99)("rn")) == {"m", "ru", "rh"}
    assert set(cfcore.ocr_errors(n=99)("m")) == {"rn"}


def test_invisible_characters_go_only_inside_words():
    made = set(cfcore.invisible_characters(n=99)("a no!"))
    assert made == {f"a n{mark}o!" for mark in "\u200b\u2060\ufeff\u00ad"}
