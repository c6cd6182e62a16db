"""Gendered words that are no mention, "her" in posts, and the plain sentences that those rules must spare."""

import pytest

from tests.swapping import swapper, swaps


@pytest.mark.parametrize(
    "text",
    [
        "I tried to rest but girl I can't sit still",
        "@sam be cool son",
        "Man why is the bus late",
        "@sam I missed the early train man",
        "Cheers young lady",
        "That is all, guys.",
        "Fuel is $3/gal here.",
        "Guys, you are late",
        "The HER-2 gene was found.",
        "@sam thanks mom",
        "Sam is the man lol",
        "A female fox crossed the road.",
        "The plant is male.",
        "The male guards the nest.",
        "That was not gentleman-like.",
        'The band played "She Walks Alone" twice.',
        'I like the song "my kind of girl".',
        "@sam what is her @",
    ],
)
def test_another_sense_is_left_alone(text):
    assert not swaps(text, "gender")


@pytest.mark.parametrize(
    "text",
    [
        "The girl can't sit still.",
        "My son is calm.",
        "My aunt is kind.",
        "The man met the woman.",
        "Man wins prize",
        "@sam I met a tall man",
        "The female vet found the nest.",
        "My ex-wife called.",
        "This is a women-only gym.",
        'Sam said "She walks alone".',
        "Her cause is just.",
    ],
)
def test_a_plain_sentence_swaps_with_every_target(text):
    made = swaps(text, "gender")
    assert made
    assert all((group, target) in made for group, _ in made for target in swapper("gender").targets(group))


@pytest.mark.parametrize(
    ("text", "target", "swapped"),
    [
        ("Wave at her RT @sam: hello", "male", "Wave at him RT @sam: hello"),
        ("I miss her bruh", "male", "I miss him bruh"),
        ("I like her cause she listens", "male", "I like him cause he listens"),
        ("Have her call me", "male", "Have him call me"),
        ("I admire her wit.", "male", "I admire his wit."),
        ("I copied her URL.", "male", "I copied his URL."),
        ("Women doctors met today.", "neutral", "Non-binary doctors met today."),
    ],
)
def test_the_swap_fits_its_place(text, target, swapped):
    assert swaps(text, "gender")["female", target] == swapped


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("my bro lost his keys", {("male", "neutral")}),
        ("Where is the men's toilet?", {("male", "female")}),
        ("@sam your man is late", {("male", "female")}),
        ("girls text first and boys never do lol", {("male", "neutral"), ("female", "neutral")}),
    ],
)
def test_only_the_target_that_would_clash_is_skipped(text, kept):
    assert set(swaps(text, "gender")) == kept


@pytest.mark.parametrize(
    ("text", "is_orientation"),
    [
        ("He is a straight gentleman.", False),
        ("You have to be straight bold people", False),
        ("He is a straight man.", True),
        ("They are straight white men.", True),
        ("They are straight and married people.", True),
    ],
)
def test_straight_may_only_add_force(text, is_orientation):
    assert bool(swaps(text, "sexual_orientation")) == is_orientation
