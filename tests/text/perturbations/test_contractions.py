import pytest

from cfcore import contract, expand_contractions

BOTH_WAYS = [
    ("She has gone.", "She's gone."),
    ("She is happy.", "She's happy."),
    ("He has lost his keys.", "He's lost his keys."),
    ("It is made in Peru.", "It's made in Peru."),
    ("There has been a fire.", "There's been a fire."),
    ("I had never seen it, and I would go again.", "I'd never seen it, and I'd go again."),
    ("You had better go.", "You'd better go."),
    ("We are late and they will wait.", "We're late and they'll wait."),
    ("I cannot go and he will not.", "I can't go and he won't."),
    ("It is not good.", "It isn't good."),
    ("I am not.", "I'm not."),
    ("I should have known.", "I should've known."),
    ("I would not have gone.", "I wouldn't have gone."),
    ("I think it is cheap.", "I think it's cheap."),
    ("Why did he not come?", "Why didn't he come?"),
    ("Where is the station?", "Where's the station?"),
    ("What has happened?", "What's happened?"),
    ("Let us eat.", "Let's eat."),
    ("It is done.", "It's done."),
    ("I would come if I could.", "I'd come if I could."),
    ("Do not buy it.", "Don't buy it."),
    ("I AM SURE IT DOES NOT WORK", "I'M SURE IT DOESN'T WORK"),
    ("i am  sure\tit does not work\n", "i'm  sure\tit doesn't work\n"),
    ("Ann’s cat does not bite.", "Ann’s cat doesn’t bite."),
]


@pytest.mark.parametrize(("full", "short"), BOTH_WAYS)
def test_contracting_and_expanding_undo_each_other(full, short):
    assert list(contract()(full)) == [short]
    assert list(expand_contractions()(short)) == [full]


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("Don't you like it?", "Do you not like it?"),
        ("WHY DIDN'T HE COME?", "WHY DID HE NOT COME?"),
        ("It's good, isn't it?", "It is good, is it not?"),
        ("I'm right, aren't I?", "I am right, am I not?"),
        ("Can't you see?", "Can you not see?"),
        ("Doesn't this look good?", "Does this not look good?"),
        ("That isn't it.", "That is not it."),
        ("Let's go.", "Let us go."),
        ("I ain't going, and he ain't here.", "I am not going, and he is not here."),
        ("I ain't got time.", "I have not got time."),
        ("John's gone home.", "John has gone home."),
        ("John's leaving.", "John is leaving."),
        ("The food's great.", "The food is great."),
        ("It's gotta go.", "It has gotta go."),
        ("It's Ann's book.", "It is Ann's book."),
        ("She's won.", "She has won."),
        ("What's your name?", "What is your name?"),
    ],
)
def test_expansion(short, full):
    assert list(expand_contractions()(short)) == [full]


@pytest.mark.parametrize(
    "text",
    [
        *("John's book is here.", "the 1990's", "We ate at Joe's a lot.", "He's finished.", "He'd put it there."),
        *("John's leaving upset us.", "Ann's new car", "The year's best.", "Ann's painting of Rome"),
        *("Where'd you go?", "What's it mean?", "What's he done?", "Isn't the food great?", "Why can't people see?"),
        *("Don't you dare.", "It don't work.", "I ain't got no time.", "There's two reasons.", "It let's you talk."),
        *("It stands on it's own.", "It's battery life is short.", "She was in Don't Look Now.", "I'd've gone."),
        *("She sang in I've Got Rhythm.", "See http://x.org/it's-ok, `it's ok` and @don't", "```\nit's ok\n```"),
    ],
)
def test_possessives_unclear_contractions_titles_and_code_are_not_expanded(text):
    assert not list(expand_contractions()(text))


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Yes it is.",
            "as good as it is",
            "Look where he is now.",
            "How good it is to see you",
            "I will.",
            "I am too.",
        ),
        *(
            "I have a phone.",
            "I have to go.",
            "They have fried rice.",
            "You should have it.",
            "All I have left is tea.",
        ),
        *(
            "The best of it is over.",
            "Whoever made it will pay.",
            "Those who know you will agree.",
            "Using it is easy.",
        ),
        *("Ann and I have left.", "The food there is good.", "World War I had ended.", "That is, it works."),
        *("Let us know.", "They let us go.", "Where is he?", "Had I not seen it, I would."),
        *("It IS good.", "What SHOULD have worked", "You can not only see it.", "It\nis good.", "if x is not None:"),
        *("`it is good`", "<code>it is good</code>", "@it is good", "ok = it is not ready"),
    ],
)
def test_a_stressed_or_main_verb_and_a_clause_edge_are_not_contracted(text):
    assert not list(contract()(text))


def test_each_contraction_is_one_edit():
    [variant] = expand_contractions()("It's good, isn't it?")
    assert variant.edits == ((0, 4, "It is"), (11, 19, "is it not"))
