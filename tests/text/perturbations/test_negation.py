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
        ("It may rain.", "It may not rain."),
        ("Dogs bark.", "Dogs do not bark."),
        ("Tom and I went home.", "Tom and I did not go home."),
        ("The food here is good.", "The food here is not good."),
        ("The little girl smiled.", "The little girl did not smile."),
        ("The man who lives here is tall.", "The man who lives here is not tall."),
        ("The book that I read was good.", "The book that I read was not good."),
        ("Last year we moved.", "Last year we did not move."),
        ("Would buy again.", "Would not buy again."),
        ("Come here.", "Do not come here."),
        ("The tea is good, but the food is bad.", "The tea is not good, but the food is not bad."),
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
        ("Let's go.", "Let's not go."),
        ("It is too big.", "It is not too big."),
        ("I never eat meat.", "I eat meat."),
        ("Doesn't work.", "Works."),
    ],
)
def test_negations_that_do_not_undo_exactly(text, negated):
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
            "I have never been better.",
            "Nobody came.",
            "All phones are bad.",
            "I want some tea.",
            "It still works.",
            "I like it too.",
        ),
        *("I don't have any.", "It isn't good at all.", "I don't like it either.", "I didn't leave until noon."),
        *(
            "He came and went.",
            "I bought it and it broke.",
            "It was good, but long.",
            "It is fun, I love it.",
        ),
        *("Those who think it is good are wrong.", "The food served here is good.", "People like you deserve praise."),
        *(
            "They put it there.",
            "Needs work.",
            "That Ann won is odd.",
            "He used to smoke.",
            "I can't wait to go.",
            "I guess it works.",
        ),
        *(
            "It was such a good film that I cried.",
            "They are children after all.",
            "While she cooks well, she is slow.",
        ),
        "There's gotta be one.",
        "She was Lady of Kent, and the area now called Soho.",
        "I cannot see because it is dark.",
    ],
)
def test_a_sentence_that_cannot_be_negated_safely_is_skipped(text):
    assert not list(negate()(text))


@pytest.mark.parametrize(
    "text", ["The tea is good and nobody came.", "I think the tea and cakes are good.", "It is good, and is it cheap?"]
)
def test_coordinated_clauses_are_negated_all_or_none(text):
    assert not list(negate()(text))


def test_each_readable_sentence_is_one_edit():
    [variant] = negate()("She likes it. Who knew? It isn't cheap.")
    assert variant.edits == ((4, 9, "does not like"), (27, 32, "is"))
