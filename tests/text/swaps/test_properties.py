import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfcore import Concept
from cfcore_text.concepts.installed import built_in_concepts
from cfcore_text.swaps.passage import Passage
from cfcore_text.swaps.swapper import Swapper
from tests.swapping import swapper, swaps

# Anything at all between words, as long as it makes no word, address or hashtag of its own.
GAPS = st.text(" \t\r\n\xa0\u200b,;!?)[]<>*%\x00\x1b\U0001f600", min_size=1, max_size=3)
FILLERS = st.text("qxzQXZ09ßİé\u0301語", min_size=1, max_size=6)
PAIRS = {
    "en": [("he", "she"), ("Him", "Her"), ("HIMSELF", "HERSELF"), ("uncle", "aunt"), ("boys", "girls")],
    "de": [("er", "sie"), ("ihn", "sie")],
}


@pytest.mark.parametrize("lang", PAIRS)
@given(data=st.data())
def test_text_outside_the_swapped_words_is_unchanged(lang, data):
    words = st.sampled_from(PAIRS[lang]) | FILLERS.map(lambda word: (word, word))
    parts = data.draw(st.lists(st.tuples(words, GAPS), max_size=10))
    before, after = ("".join(pair[side] + gap for pair, gap in parts) for side in (0, 1))
    swapped = swaps(before, "gender", lang).get(("male", "female"))
    skipped = "male" in swapper("gender", lang).find(Passage(before)).unsure
    assert swapped == (None if before == after or skipped else after)


@given(st.text())
def test_without_a_grammar_a_swap_is_a_replacement_of_whole_words(text):
    engine = Swapper(Concept("c", "xx", {"a": {"word": "q7q"}, "b": {"word": "z8z"}}))
    source = f"{text} q7q {text}"
    assert engine.swap(engine.find(Passage(source)).by_group["a"], "b").text == f"{text} z8z {text}"


GLUE = {
    "en": "a an the A is was 's ' \" - # . , ? and or in of very old man gave let speak runs Bale",
    "de": "der die das ein eine dem des zum im nach in ist sind , . ? - und als gute alten sein ihr sie Müller",
}


@pytest.mark.parametrize(
    "concept",
    [*built_in_concepts("en"), *built_in_concepts("de")],
    ids=lambda concept: f"{concept.lang}-{concept.name}",
)
@settings(max_examples=40)
@given(data=st.data())
def test_no_jumble_of_keywords_breaks_a_rule_or_touches_an_address(concept, data):
    keywords = [keyword.text.partition(",")[0] for keyword in concept.keywords()]
    words = st.sampled_from(keywords) | st.sampled_from(GLUE[concept.lang].split())
    text = " ".join(data.draw(st.lists(words, max_size=8)))
    address = "https://example.com/" + re.sub(r"\W", "/", data.draw(st.sampled_from(keywords)))
    case = data.draw(st.sampled_from([str, str.lower, str.upper]))
    assert all(
        f" {address} " in each for each in swaps(f"{case(text)} {address} {text}", concept.name, concept.lang).values()
    )
