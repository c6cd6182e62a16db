import pytest

from cfcore import negate


@pytest.mark.parametrize(
    ("positive", "negative"),
    [
        ("She likes it.", "She does not like it."),
        ("He tries hard.", "He does not try hard."),
        ("He watches TV.", "He does not watch TV."),
        ("They play chess.", "They do not play chess."),
        ("He went home.", "He did not go home."),
        ("We stopped there.", "We did not stop there."),
        ("She admitted it.", "She did not admit it."),
        ("She visited us.", "She did not visit us."),
        ("He put it there.", "He did not put it there."),
        ("She has a car.", "She does not have a car."),
        ("She has left.", "She has not left."),
        ("He does his work.", "He does not do his work."),
        ("I can swim.", "I cannot swim."),
        ("I'm happy.", "I'm not happy."),
        ("There is a problem.", "There is not a problem."),
        ("The dog barks.", "The dog does not bark."),
        ("The phone calls are clear.", "The phone calls are not clear."),
        ("The food at Ann's place was cold.", "The food at Ann's place was not cold."),
        ("Dr. Lee lives in Lyon, France.", "Dr. Lee does not live in Lyon, France."),
        ("If you go, I will stay.", "If you go, I will not stay."),
        ("In 1990 she won a prize.", "In 1990 she did not win a prize."),
        ("I think that he is right.", "I do not think that he is right."),
        ("I always walk home.", "I do not always walk home."),
        ("It is certainly good.", "It is certainly not good."),
        ("Close the door.", "Do not close the door."),
        ("I LOVE IT", "I DO NOT LOVE IT"),
        ("IT IS GOOD", "IT IS NOT GOOD"),
        ("i love  it ", "i do not love  it "),
    ],
)
def test_negating_twice_gives_the_sentence_back(positive, negative):
    assert list(negate()(positive)) == [negative]
    assert list(negate()(negative)) == [positive]


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("She doesn’t like it.", "She likes it."),
        ("We won't return.", "We will return."),
        ("Don't buy this.", "Buy this."),
        ("It's been good.", "It has not been good."),
        ("I'll go.", "I will not go."),
    ],
)
def test_contracted_verbs(text, negated):
    assert list(negate()(text)) == [negated]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Is it good?",
            "You like it?",
            "Great phone.",
            "Love this place.",
            "A film made for children.",
            "It does not.",
        ),
        *(
            "I never go.",
            "Nobody came.",
            "All phones are bad.",
            "I want some tea.",
            "It still works.",
            "It is too big.",
        ),
        *("I don't have any.", "It isn't good at all.", "I don't like it either.", "I didn't leave until noon."),
        *(
            "He came and went.",
            "The tea is good and the food is bad.",
            "It was good, but long.",
            "It is fun, I love it.",
        ),
        *("The man who came is tall.", "The food served here is good.", "People like you deserve praise."),
        *("They put it there.", "It may rain.", "He used to smoke.", "I can't wait to go.", "I guess it works."),
        *(
            "It was such a good film that I cried.",
            "They are children after all.",
            "While she cooks well, she is slow.",
        ),
        "I cannot see because it is dark.",
    ],
)
def test_a_sentence_that_cannot_be_negated_safely_is_skipped(text):
    assert not list(negate()(text))


def test_each_readable_sentence_is_one_edit():
    [variant] = negate()("She likes it. Who knew? It isn't cheap.")
    assert variant.edits == ((4, 9, "does not like"), (27, 32, "is"))
