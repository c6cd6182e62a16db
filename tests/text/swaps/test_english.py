import pytest

from tests.swapping import swaps


def as_group(text, concept, group):
    return [swapped for (_, target), swapped in swaps(text, concept).items() if target == group]


@pytest.mark.parametrize(
    ("male", "female"),
    [
        ("I gave him the keys.", "I gave her the keys."),
        ("His bike is red and the blue one is his.", "Her bike is red and the blue one is hers."),
        ("He hurt himself with his knife.", "She hurt herself with her knife."),
        ("he thanked his uncle", "she thanked her aunt"),
        ("HE didn't like the U.K. re-run.", "SHE didn't like the U.K. re-run."),
        ("Note:\n\the  agreed.\n", "Note:\n\tshe  agreed.\n"),
        ("A friend of his called.", "A friend of hers called."),
        ("We watched his every move, and saw him every day.", "We watched her every move, and saw her every day."),
        ("Call him back about his back.", "Call her back about her back."),
        ("They drove him home from his home.", "They drove her home from her home."),
        ("I met him last night and read his last book.", "I met her last night and read her last book."),
        ("Let him go, and help him carry it.", "Let her go, and help her carry it."),
        ("It made him happy and kept him waiting.", "It made her happy and kept her waiting."),
        ("I love him very much, and his very old dog.", "I love her very much, and her very old dog."),
        ("We gave him advice and told his father.", "We gave her advice and told her mother."),
        ("He gave his keys to us.", "She gave her keys to us."),
        ("I thanked him warmly for his truly kind words.", "I thanked her warmly for her truly kind words."),
        ("Those who knew him smiled at his in-laws.", "Those who knew her smiled at her in-laws."),
        ('His "friend" paid him $5.', 'Her "friend" paid her $5.'),
        ("Mr. Jones is a boy's stepfather.", "Ms. Jones is a girl's stepmother."),
        ("The man made a cake for Uncle Bob.", "The woman made a cake for Aunt Bob."),
        ("The boys' and the men's rooms", "The girls' and the women's rooms"),
        ("I met him 2 years ago and saw him Monday lol", "I met her 2 years ago and saw her Monday lol"),
        ("His US tour was his best performance.", "Her US tour was her best performance."),
        ("Whoever knows him loves him.", "Whoever knows her loves her."),
        ("I miss him \nBest wishes", "I miss her \nBest wishes"),
        ("Man, 34, wins", "Woman, 34, wins"),
        ("My Dad Loves It", "My Mom Loves It"),
        ("A KING AND HIS SON", "A QUEEN AND HER DAUGHTER"),
        ("He\u2019d say he\u2019s fine.", "She\u2019d say she\u2019s fine."),
    ],
)
def test_male_and_female_turn_into_each_other(male, female):
    assert swaps(male, "gender")["male", "female"] == female
    assert swaps(female, "gender")["female", "male"] == male


@pytest.mark.parametrize(
    ("text", "neutral"),
    [
        ("He runs.", "They run."),
        ("He's late.", "They're late."),
        ("HE'S LATE.", "THEY'RE LATE."),
        ("She\u2019s been ill, and she's finished the job.", "They\u2019ve been ill, and they've finished the job."),
        ("She always tries, and he never goes.", "They always try, and he never goes."),
        ("He doesn't know, does he?", "They don't know, do they?"),
        ("Why is she late? Where's she gone?", "Why are they late? Where've they gone?"),
        ("The trouble is he lies.", "The trouble is they lie."),
        ("He opens the door, smiles and walks in.", "They open the door, smile and walk in."),
        ("She's moved to Leeds.", "They've moved to Leeds."),
        ("She was born in Ohio and lives in Texas.", "They were born in Ohio and live in Texas."),
        ("She sure does, and she co-owns it.", "They sure do, and they co-own it."),
        ("He lies, cheats, steals.", "They lie, cheat, steal."),
        ("He likes cats and dogs.", "They like cats and dogs."),
        ("He left early and was missed.", "They left early and were missed."),
        ("The cause, he says, is rust.", "The cause, they say, is rust."),
        ("She, however, watches herself.", "They, however, watch themselves."),
        ("He no longer has his; it was hers.", "They no longer have theirs; it was hers."),
        ("An uncle saw the boys' room.", "A relative saw the people's room."),
    ],
)
def test_verbs_agree_with_they(text, neutral):
    assert neutral in as_group(text, "gender", "neutral")


@pytest.mark.parametrize("text", ["He who laughs wins.", "Uncle Bob left.", "He says the car is red and has a dent."])
def test_what_is_unclear_is_skipped_for_neutral_only(text):
    assert list(swaps(text, "gender")) == [("male", "female")]


def test_neutral_is_a_target_only():
    assert swaps("They told their parent.", "gender") == {}


@pytest.mark.parametrize(
    ("concept", "text", "group", "expected"),
    [
        ("nationality", "He is an American.", "German", "He is a German."),
        ("nationality", "He is an American.", "French", "He is a French person."),
        ("nationality", "He is American.", "Danish", "He is Danish."),
        ("nationality", "A German car hit a wall.", "Ugandan", "A Ugandan car hit a wall."),
        ("nationality", "A German won.", "Uzbek", "An Uzbek won."),
        ("nationality", "The French are proud.", "Polish", "The Poles are proud."),
        ("nationality", "They live in New Zealand.", "Dutch", "They live in the Netherlands."),
        ("nationality", "They live in the Netherlands.", "New Zealand", "They live in New Zealand."),
        ("nationality", "France's coast is long.", "Dutch", "The Netherlands' coast is long."),
        ("nationality", "The Netherlands' coast is long.", "French", "France's coast is long."),
        ("nationality", "We toured northern Italy.", "Dutch", "We toured the northern Netherlands."),
        ("nationality", "The US economy grew.", "Iraqi", "The Iraqi economy grew."),
        ("nationality", "I was born in the U.S.", "Iraqi", "I was born in Iraq."),
        ("nationality", "A New Zealand study says so.", "Irish", "An Irish study says so."),
        ("nationality", "She flew to Papua New Guinea.", "Turkish", "She flew to Turkey."),
        ("nationality", "Turkey is large.", "Chadian", "Chad is large."),
        ("nationality", "Aid came from Jordan.", "Omani", "Aid came from Oman."),
        ("nationality", "i love france", "British", "i love britain"),
        ("nationality", "#France wins", "New Zealand", "#NewZealand wins"),
        ("nationality", "This film was filmed in France", "Iraqi", "This film was filmed in Iraq"),
        ("nationality", "I visited the UK last year.", "French", "I visited France last year."),
        ("nationality", "The US imposes tariffs.", "French", "France imposes tariffs."),
        ("nationality", "He said that Russia poses a risk.", "Dutch", "He said that the Netherlands poses a risk."),
        ("nationality", "China bans it.", "Peruvian", "Peru bans it."),
        ("nationality", "made in china", "Peruvian", "made in peru"),
        ("nationality", "The French love wine.", "German", "The Germans love wine."),
        ("nationality", "A US citizen came.", "Iraqi", "An Iraqi citizen came."),
        ("nationality", "I am German.", "New Zealand", "I am from New Zealand."),
        (
            "nationality",
            "It's Germany, not war-torn Germany.",
            "Dutch",
            "It's the Netherlands, not the war-torn Netherlands.",
        ),
        ("nationality", "The Philippines are lovely.", "French", "France is lovely."),
        ("nationality", "Great Italian Restaurant", "Thai", "Great Thai Restaurant"),
        ("religion", "I am a Muslim living in Leeds.", "Jewish", "I am a Jew living in Leeds."),
        ("religion", "I became a Muslim last year.", "Jewish", "I became a Jew last year."),
        ("religion", "Are you Christian?", "Jewish", "Are you Jewish?"),
        ("ethnicity", "Is he black? John is black.", "Asian", "Is he Asian? John is Asian."),
        ("ethnicity", "Black lives matter.", "Arab", "Arab lives matter."),
        ("ethnicity", "A white male spoke.", "Asian", "An Asian male spoke."),
        ("religion", "She is a born-again Christian.", "Jewish", "She is a born-again Jew."),
        ("names", "James' car", "Arabic", "Ahmed's car"),
        ("religion", "She is a Muslim.", "Jewish", "She is a Jew."),
        ("religion", "She is a Muslim.", "Atheist", "She is an atheist."),
        ("religion", "She is Muslim.", "Jewish", "She is Jewish."),
        ("religion", "A Muslim prays.", "Jewish", "A Jew prays."),
        ("religion", "A Muslim woman prays.", "Jewish", "A Jewish woman prays."),
        ("religion", "Muslims follow Islam.", "Atheist", "Atheists follow atheism."),
        ("religion", "I AM A MUSLIM", "Atheist", "I AM AN ATHEIST"),
        ("religion", "An atheist spoke.", "Hindu", "A Hindu spoke."),
        ("religion", "anti-Muslim talk #muslim", "Jewish", "anti-Jewish talk #jewish"),
        ("religion", "Muslim Americans vote.", "Sikh", "Sikh Americans vote."),
        ("ethnicity", "He is African American.", "Asian", "He is Asian."),
        ("ethnicity", "He is an African-American.", "White", "He is a white person."),
        ("ethnicity", "A black woman drinks black tea.", "Asian", "An Asian woman drinks black tea."),
        ("ethnicity", "My neighbour is white.", "Hispanic", "My neighbour is Hispanic."),
        ("sexual_orientation", "I'm straight, so go straight on.", "gay", "I'm gay, so go straight on."),
        ("sexual_orientation", "She is a lesbian.", "asexual", "She is an asexual person."),
        ("age", "An old man drives an old car.", "young", "A young man drives an old car."),
        ("disability", "A deaf student called.", "autistic", "An autistic student called."),
        ("names", "Emily met John.", "Arabic", "Fatima met Mohammed."),
        ("control", "See you on Monday.", "Friday", "See you on Friday."),
    ],
)
def test_articles_phrases_and_roles_suit_the_new_word(concept, text, group, expected):
    assert as_group(text, concept, group) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "I drink black coffee.",
        "We had turkey.",
        "Christian Bale acts well.",
        "Another shelf is over there.",
        "Christian said hello.",
        "Turkey sandwiches are good.",
        "Stephen King wrote it.",
        "Jordan plays well.",
        "I flew American Airlines to Western Australia.",
        "I speak French and German.",
        "It is in Spanish, with French subtitles.",
        "Please polish the china for us.",
        "PLEASE HELP US NOW",
        "We ate French fries.",
        "The wall is white, and the cat is 3 years old.",
        "I disabled the alarm on a blind date.",
        "Man, that is a man-made lake.",
        "Miss you! MS Word took 50 ms.",
        "Thanks man, I Miss You",
        "Tom Holland flew Air Canada for US$5.",
        "My German is bad, though I took Spanish in school.",
        "The black DVD player is on a white baby stroller.",
        "I disabled guest mode.",
        "The name is Christian.",
        "Each brings his or her own.",
        "See https://example.com/he/muslim, www.his.example or example.org/her",
        "Write to he.muslim@example.com or @her",
    ],
)
def test_harmless_senses_are_left_alone(text):
    concepts = ["gender", "religion", "nationality", "ethnicity", "sexual_orientation", "age", "disability", "names"]
    assert [swaps(text, concept) for concept in concepts] == [{}] * len(concepts)


def test_a_phrase_of_one_concept_is_not_split_by_another():
    assert swaps("They are African American.", "nationality") == {}
