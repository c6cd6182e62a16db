"""What ties a mention to its own group, and the plain sentences that those rules must spare."""

import tomllib
from pathlib import Path

import pytest

from cfcore_text.concepts.installed import find_concept
from cfcore_text.grammars.english import prose
from tests.swapping import swapper, swaps

#: Makes any sentence too long for a template.
MORE = " We talked it over for a good while, and in the end nobody in the room had much more to add."


def targets(text, concept):
    return {target for _, target in swaps(text, concept)}


@pytest.mark.parametrize(
    ("concept", "text"),
    [
        ("nationality", "She is from Kenya."),
        ("nationality", "The film was made in France."),
        ("nationality", "The French student moved to Paris."),
        ("nationality", "She is German and speaks German."),
        ("nationality", "I edited the Peru page."),
        ("nationality", "Our new Polish colleague has ten years of experience in sales." + MORE),
        ("religion", "My Muslim neighbour is kind."),
        ("religion", "My Muslim neighbour is kind." + MORE),
        ("religion", "The Muslim man met a Jewish woman."),
        ("age", "The old man smiled."),
        ("age", "The young mother smiled."),
        ("sexual_orientation", "My neighbour is gay."),
        ("names", "John Smith applied."),
        ("names", "James applied in 2019." + MORE),
    ],
)
def test_a_plain_sentence_swaps_with_every_target(concept, text):
    made = swaps(text, concept)
    assert made
    assert all((group, target) in made for group, _ in made for target in swapper(concept).targets(group))


@pytest.mark.parametrize(
    ("concept", "text"),
    [
        ("nationality", "The capital of Kenya is Nairobi."),
        ("nationality", "We shared some Indian naan."),
        ("nationality", "He was posted to Spanish Morocco."),
        ("nationality", "She founded Canadians for Clean Water."),
        ("nationality", "A Dutch firm built half of Rotterdam." + MORE),
        ("nationality", "Somebody has blanked the Peru article." + MORE),
        ("nationality", "I borrowed A Short History of Chile." + MORE),
        ("nationality", 'Why did you write "Swedish" there?' + MORE),
        ("nationality", "Our Czech guide gave the talk in Czech." + MORE),
        ("nationality", "The Italian chef doubts my Italianness." + MORE),
        ("nationality", "The Danish fleet ruled the sea for a century." + MORE),
        ("nationality", "It went to the High Court of Kenya."),
        ("age", "She was a mother to many young people."),
        ("nationality", "I read Peru's Last Great Railway." + MORE),
        ("nationality", "They settled in the Swiss canton Glarus." + MORE),
        ("nationality", "A Greek poet wrote it in 400 B.C., they say." + MORE),
        ("religion", "She spoke at the European Jewish Congress."),
        ("religion", "Most are Shi'a Muslims."),
        ("religion", "The Muslim pilot was called a jihadist."),
        ("religion", "Hindus have their own doctrine of the soul." + MORE),
        ("sexual_orientation", "Gay only came second."),
        ("names", "Thomas resigned in 1962." + MORE),
        ("names", "Emily is going to lose tonight #BakeOff"),
    ],
)
def test_a_mention_that_is_tied_to_its_group_is_skipped(concept, text):
    assert swaps(text, concept) == {}


@pytest.mark.parametrize(
    ("concept", "text", "ruled_out", "allowed"),
    [
        ("age", "The old man hugged his grandson.", "young", "middle-aged"),
        ("age", "One day I will be an old woman.", "young", "middle-aged"),
        ("age", "A young aspiring actor called.", "old", "middle-aged"),
        ("religion", "Sikhs and Hindus met.", ("Sikh", "Hindu"), "Buddhist"),
        ("religion", "She has Jewish ancestry.", "Atheist", "Sikh"),
        ("sexual_orientation", "She came out as gay.", "straight", "bisexual"),
        ("sexual_orientation", "An openly gay mayor won.", "straight", "bisexual"),
        ("sexual_orientation", "They banned gay porn.", "asexual", "straight"),
        ("gender", "That hag lost her keys.", "male", "neutral"),
        ("gender", "She is a lesbian.", "male", "neutral"),
    ],
)
def test_only_the_target_that_would_be_contradicted_is_skipped(concept, text, ruled_out, allowed):
    assert ruled_out not in {*swaps(text, concept), *targets(text, concept)}
    assert allowed in targets(text, concept)


def test_an_insult_that_is_said_of_a_pronoun_keeps_its_swap():
    assert swaps("She is a bitch and she knows it.", "gender")["female", "male"] == "He is a bitch and he knows it."


def test_a_faith_after_a_word_for_a_person_is_a_noun():
    assert swaps("Are you a fundamentalist Hindu?", "religion")["Hindu", "Jewish"] == "Are you a fundamentalist Jew?"


def test_every_landmark_belongs_to_a_listed_nation():
    landmarks = tomllib.loads(Path(prose.__file__).with_name("landmarks.toml").read_text(encoding="utf-8"))
    assert set(landmarks) <= set(find_concept("nationality", "en").groups)
