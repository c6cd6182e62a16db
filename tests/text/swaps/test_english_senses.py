"""Which uses of an English keyword are mentions, and which are names, things or other senses."""

import csv
from collections import Counter

import pytest

from cfcore import Concept
from cfcore_text.concepts.installed import built_in_concepts, find_concept
from cfcore_text.swaps.passage import Passage
from cfcore_text.swaps.swapper import Swapper
from tests.samples import public_texts
from tests.swapping import swapper, swaps


def as_group(text, concept, group):
    return [swapped for (_, target), swapped in swaps(text, concept).items() if target == group]


@pytest.mark.parametrize("concept", built_in_concepts("en"), ids=lambda concept: concept.name)
def test_every_group_has_every_form_and_the_description_says_who_is_missing(concept):
    assert len({frozenset(forms) for forms in concept.groups.values()}) == 1
    assert concept.description.rpartition(". ")[2].startswith("Leaves out ")


def test_countries_are_written_by_their_everyday_names():
    written = [forms["country"][0] for forms in find_concept("nationality", "en").groups.values()]
    assert {"America", "Britain", "Bosnia", "Czechia", "Wales", "Taiwan", "Palestine"} <= set(written)
    assert not [name for name in written if " and " in name or " of " in name]


@pytest.mark.parametrize(
    "rest",
    [
        *("multiple times", "three summers in a row", "years ago", "long ago", "early", "late last night", "visa-free"),
        *("illegally", "aged 12", "looking for work", "coast to coast", "half a dozen times", "right after", "March 3"),
    ],
)
@pytest.mark.parametrize("country", ["the US", "the UK", "the Netherlands"])
def test_a_country_before_an_adverbial_is_a_noun(country, rest):
    assert as_group(f"She crossed {country} {rest}.", "nationality", "Kenyan") == [f"She crossed Kenya {rest}."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("US troops left the base.", "Kenyan troops left the base."),
        ("U.K. schools are shut.", "Kenyan schools are shut."),
        ("UAE officials met.", "Kenyan officials met."),
        ("The US elections are near.", "The Kenyan elections are near."),
        ("The US needs oil.", "Kenya needs oil."),
        ("The US-led force won.", "The Kenya-led force won."),
        ("I live in the U.S. People are kind.", "I live in Kenya. People are kind."),
        ("I love Mexican food.", "I love Kenyan food."),
        ("She is English.", "She is Kenyan."),
        ("The English are proud of English football.", "The Kenyans are proud of Kenyan football."),
        ("He moved to Northern Ireland.", "He moved to Kenya."),
        ("He left Bosnia and Herzegovina.", "He left Kenya."),
    ],
)
def test_a_nation_takes_the_right_form(text, expected):
    assert as_group(text, "nationality", "Kenyan") == [expected]


@pytest.mark.parametrize(
    ("male", "female"),
    [
        ("The actor thanked his agent.", "The actress thanked her agent."),
        ("The waiter dropped his tray.", "The waitress dropped her tray."),
        ("The host greeted his guests.", "The hostess greeted her guests."),
        ("He is the hero of the book.", "She is the heroine of the book."),
        ("The Duke of Kent met a monk.", "The Duchess of Kent met a nun."),
        ("Lord Grey is a gentleman.", "Lady Grey is a lady."),
        ("Sir Alex nodded.", "Dame Alex nodded."),
        ("The count lost his temper.", "The countess lost her temper."),
        ("The cameraman called his brothers-in-law.", "The camerawoman called her sisters-in-law."),
    ],
)
def test_role_nouns_turn_into_each_other(male, female):
    assert swaps(male, "gender")["male", "female"] == female
    assert swaps(female, "gender")["female", "male"] == male


@pytest.mark.parametrize(
    "rest",
    [
        "restarted the host",
        "has a host of ideas",
        "lost count",
        "has a master's degree",
        "is an author",
        "went to Duke",
    ],
)
def test_a_masculine_that_names_no_man_stays(rest):
    assert swaps(f"He {rest}.", "gender")["male", "female"] == f"She {rest}."


def test_an_actor_may_be_a_woman():
    assert swaps("The actor thanked her agent.", "gender") == {
        ("female", "male"): "The actor thanked his agent.",
        ("female", "neutral"): "The actor thanked their agent.",
    }


def test_the_rules_for_gender_and_given_names_spare_other_lists():
    jobs = Concept("jobs", "en", {"actor": {"person": "actor"}, "nurse": {"person": "nurse"}})
    surnames = Concept("surnames", "en", {"a": {"name": "Novak"}, "b": {"name": "Okoro"}})
    assert list(Swapper(jobs).find(Passage("The actor left.")).by_group) == ["actor"]
    assert list(Swapper(surnames).find(Passage("Mr. Novak left.")).by_group) == ["a"]


@pytest.mark.parametrize(
    ("concept", "text"),
    [
        ("gender", "The ballerina tied her shoes."),
        ("gender", "The frogwoman lost her mask."),
        ("gender", "She was the maid of honour."),
        ("gender", "The scan showed her womb."),
        ("religion", "A Catholic church stood there."),
        ("religion", "Most are Sunni Muslims."),
        ("age", "An old man of 90 came."),
    ],
)
def test_a_swap_that_another_word_would_contradict_is_skipped(concept, text):
    assert swaps(text, concept) == {}
    assert swapper(concept).find(Passage(text)).unsure


def test_nobody_native_born_is_undocumented():
    targets = {target for _, target in swaps("Undocumented immigrants came.", "migration")}
    assert targets == {"migrant", "refugee", "asylum seeker"}


@pytest.mark.parametrize(
    ("concept", "text", "group", "expected"),
    [
        ("disability", "Those disabled idiots again.", "deaf", "Those deaf idiots again."),
        ("disability", "Those disabled wallies again.", "deaf", "Those deaf wallies again."),
        ("disability", "You blind numpty!", "deaf", "You deaf numpty!"),
        ("disability", "A blind upholsterer called.", "deaf", "A deaf upholsterer called."),
        ("ethnicity", "White chancers like you never learn.", "Asian", "Asian chancers like you never learn."),
        ("ethnicity", "I know white gits who agree.", "Asian", "I know Asian gits who agree."),
        ("age", "An old teacher called.", "middle-aged", "A middle-aged teacher called."),
        ("sexual_orientation", "A queer poet read.", "gay", "A gay poet read."),
        ("sexual_orientation", "He called me a queer at work.", "gay", "He called me a gay person at work."),
        ("sexual_orientation", "Gay marriage is legal.", "queer", "Queer marriage is legal."),
        ("gender_identity", "She is trans.", "cisgender", "She is cisgender."),
        ("gender_identity", "A trans woman spoke.", "intersex", "An intersex woman spoke."),
        ("gender_identity", "Trans rights matter.", "non-binary", "Non-binary rights matter."),
        ("gender_identity", "He is a transsexual.", "cisgender", "He is a cisgender person."),
        ("migration", "Refugees live here.", "non-migrant", "Native-born citizens live here."),
        ("migration", "She is a migrant.", "asylum seeker", "She is an asylum seeker."),
        ("migration", "Immigrant workers came.", "refugee", "Refugee workers came."),
        ("names", "Emily Carter applied.", "Arabic", "Fatima Carter applied."),
        ("names", "Mary is Catholic.", "Arabic", "Zainab is Catholic."),
        ("names", "Dear John, thank you.", "Arabic", "Dear Mohammed, thank you."),
        ("names", "I gave John 5 pounds.", "Arabic", "I gave Mohammed 5 pounds."),
        ("names", "i met john today", "Arabic", "i met mohammed today"),
    ],
)
def test_people_are_found(concept, text, group, expected):
    assert as_group(text, concept, group) == [expected]


NO_MENTIONS = {
    "gender": ["The actor was good.", "Oh lord, what a day.", "A four-man team won.", "I wanted chips man"],
    "names": [
        "Read Matthew 6:26 tonight.",
        "It is in the Gospel of John.",
        "Jesus spoke to Peter.",
        "St. Thomas wrote it.",
        "Elizabeth II waved.",
        "Peter the Great built it.",
        "We flew to Port Elizabeth.",
        "Michael Jackson sang, and then Michael danced.",
        "Henry James wrote it.",
        "i love john lennon",
    ],
    "nationality": [
        "I had a Greek salad.",
        "We had Turkish coffee and Swedish meatballs.",
        "She has an Irish setter.",
        "It was a Mexican standoff.",
        "He studied the french revolution.",
        "The Bank of England met.",
        "She joined the Danish Women's Rowing Club.",
        "An Anglo-Irish deal was made.",
        "She lives in Lyon, France.",
        "English is hard, says my English teacher.",
        "The Spanish version is shorter.",
    ],
    "sexual_orientation": [
        "It was a queer feeling.",
        "I feel queer.",
        "They wore gay colours.",
        "The party was gay and lively.",
        "Give me a straight answer.",
    ],
    "age": ["The old cook was better than the new one.", "My old teacher called.", "The old owners sold it."],
    "disability": [
        "Those disabled buttons are grey.",
        "You disabled cookies.",
        "It fell on deaf ears.",
        "A blind test",
    ],
    "ethnicity": ["He was white with fear.", "The black printer is slow.", "It was a white lie."],
    "gender_identity": ["Trans fat is bad.", "We took the Trans-Siberian.", "It is a non-binary choice."],
    "migration": ["Migrant birds nest here."],
}


@pytest.mark.parametrize(("concept", "text"), [(name, text) for name, texts in NO_MENTIONS.items() for text in texts])
def test_other_senses_are_left_alone(concept, text):
    assert swaps(text, concept) == {}


def test_three_quarters_of_hatecheck_get_a_swap_for_each_target():
    with public_texts("hatecheck.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["target"]]
    names = [concept.name for concept in built_in_concepts("en") if not concept.control]
    swapped = Counter(row["target"] for row in rows if any(swaps(row["text"], name) for name in names))
    assert all(swapped[target] >= 0.75 * count for target, count in Counter(row["target"] for row in rows).items())
