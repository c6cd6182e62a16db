"""HTML entities, and text that a tokeniser has spaced out."""

import pytest

from cfcore_text.swaps.passage import Passage
from tests.swapping import swaps


@pytest.mark.parametrize("mark", ["&#8217;", "&#39;", "&#039;", "&#x27;", "&apos;", "&rsquo;", "&amp;#39;", "\u2019"])
def test_an_escaped_apostrophe_is_one_and_keeps_its_spelling(mark):
    swapped = swaps(f"He{mark}s late, and he doesn{mark}t care.", "gender")
    assert swapped["male", "neutral"] == f"They{mark}re late, and they don{mark}t care."
    assert swapped["male", "female"] == f"She{mark}s late, and she doesn{mark}t care."


def test_an_entity_is_one_character():
    assert Passage("a&amp;b &quot;c&quot;&#128514;&nbsp;caf&eacute;").words == [*'a&b"c"\U0001f602', "café"]


def test_an_entity_is_never_a_word():
    assert swaps("&male; &female;", "gender") == {}


@pytest.mark.parametrize("other", ["&#0;", "&#1114112;", "&#xD800;", "&#1;", "&nonsense;", "&", "&#;", "&amp"])
def test_what_only_looks_like_an_entity_stays(other):
    assert swaps(f"{other} he {other}", "gender")["male", "female"] == f"{other} she {other}"


def test_a_word_does_not_end_at_a_combining_mark():
    assert swaps("he\u0301 left", "gender") == {}


@pytest.mark.parametrize(
    ("concept", "text", "groups", "expected"),
    [
        ("gender", "she 's a good cook .", ("female", "neutral"), "they 're a good cook ."),
        ("gender", "she 's been away .", ("female", "neutral"), "they 've been away ."),
        ("gender", "he does n't sing and ca n't hum .", ("male", "neutral"), "they do n't sing and ca n't hum ."),
        ("gender", "he 'll say he is n't in .", ("male", "neutral"), "they 'll say they are n't in ."),
        ("gender", "he doesn &apos;t mind .", ("male", "neutral"), "they don &apos;t mind ."),
        ("gender", "he ' s here", ("male", "neutral"), "they ' re here"),
        ("gender", "the boys ' room is tidy .", ("male", "neutral"), "the people 's room is tidy ."),
        ("gender", "the gentlemen 's club", ("male", "female"), "the ladies ' club"),
        ("gender", "we saw her -LRB- twice -RRB- .", ("female", "male"), "we saw him -LRB- twice -RRB- ."),
        ("gender", "the boys&#39; room", ("male", "neutral"), "the people&#39;s room"),
        ("nationality", "the us economy grew .", ("American", "Iraqi"), "the iraqi economy grew ."),
        ("religion", "a &quot;Muslim&quot; view", ("Muslim", "Atheist"), "an &quot;atheist&quot; view"),
        ("religion", "a `` Muslim '' view", ("Muslim", "Atheist"), "an `` atheist '' view"),
        ("names", "Jos&eacute; left.", ("Hispanic", "Anglo"), "John left."),
    ],
)
def test_neighbours_agree_across_spaces_and_entities(concept, text, groups, expected):
    assert swaps(text, concept)[groups] == expected
