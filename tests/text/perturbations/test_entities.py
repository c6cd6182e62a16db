"""change_names, change_places and change_numbers."""

import re
from decimal import Decimal

import pytest
from babel import Locale
from babel.numbers import format_decimal, parse_decimal
from faker.providers.address.en_US import Provider as Addresses
from faker.providers.person.en_IN import Provider as IndianPeople
from faker.providers.person.en_US import Provider as People
from hypothesis import given, settings
from hypothesis import strategies as st

from cfcore import CfcoreWarning, InputError, change_names, change_numbers, change_places
from cfcore_text.perturbations.base import variants_of
from cfcore_text.strings.edits import apply_edits
from cfcore_text.strings.locales import using_locale
from cfcore_text.strings.pairs import joined

ALL = [change_names, change_places, change_numbers]


def variants(kind, text, n=20, locale="en"):
    return list(kind(n=n, locale=locale)(text))


def assert_changes(kind, marked, locale="en"):
    """Assert that every variant changes just what is in brackets."""
    text = re.sub(r"[\[\]]", "", marked)
    made = variants(kind, text, 3, locale)
    shown = {apply_edits(text, [(a, b, f"[{text[a:b]}]") for a, b, _ in each.edits]) for each in made}
    assert shown == (set() if marked == text else {marked})


def new_texts(variant):
    return [edit.text for edit in variant.edits]


@pytest.mark.parametrize(
    "marked",
    [
        "[John] flew from London to Paris with 3 bags.",
        "Dr. [Patel] and Mr. [O'Brien] agreed.",
        "[John] F. [Kennedy] spoke.",
        "[Mary-Jane] [Watson] smiled.",
        "[Will] [Smith] was great. Will you see it?",
        "Will [John] come?",
        "[Mark] is a doctor.",
        "[Bill] paid the bill.",
        "[Grace] said that she had hope.",
        "[Victoria] is my sister.",
        "[Reynolds] was a scout.",
        "[john] met [mary] [smith].",
        "[José] met [María] and [Kwame].",
        "[Oluwaseun] is a nurse.",
        "[Tillich] was born in 1886.",
        "Zyxel is a router, and Qantas said that it was late.",
        "I agree with my fellow Yelpers.",
        "Joey's was voted best diner.",
        'We liked "Nurse Betty" and a Christmas Carol.',
        "They sang the Beatles' Lovely Rita.",
        "Mary ford Coppola saw Doctor Confidence.",
        "The Smiths met [John] Smith.",
        "Will you come in May?",
        "Will be back!",
        "It broke down under Charles I, sadly.",
        "Tell [Anna] I'm late.",
        "After the fall of Troy he saw Penelope Keith's Coastal Villages.",
        "Barry Lyndon is a great film.",
        "Mark my words, Bill was high.",
        "Amazon is in St. Louis.",
        "Jordan is a country.",
        "She lives in Charlotte.",
        "Henry VIII had six wives.",
        "Johnson & Johnson fell.",
        "Mary went to St. Mary's Hospital.",
        "Parkinson's disease is common.",
        "We ate at Wendy's.",
        'We saw "Annie Hall" and the movie Carrie.',
        "Write to john@example.com or @mary.",
        "Jesus spoke to Mary.",
    ],
)
def test_which_names_change(marked):
    assert_changes(change_names, marked)


def test_a_name_keeps_its_sex_and_role_throughout():
    made = variants(change_names, "Mary Smith met John Smith. Ms. Smith liked Mary's idea, and so did JOHN.", 100)
    assert len(made) == 100
    for variant in made:
        pattern = r"(\w+) (\w+) met (\w+) \2\. Ms\. \2 liked \1's idea, and so did (\w+)\."
        woman, surname, man, shouted = re.fullmatch(pattern, variant).groups()
        assert woman in People.first_names_female
        assert woman not in People.first_names_male
        assert man in People.first_names_male
        assert surname in People.last_names
        assert shouted == man.upper()


def test_people_never_merge_or_take_a_name_from_the_text():
    names = ["Anna", "Emma", "Laura", "Linda", "Susan", "Karen", "Nancy", "Helen", "Alice", "Julia"]
    for variant in variants(change_names, ", ".join(names) + " left.", 100):
        assert len(set(new_texts(variant)) - set(names)) == len(names)


def test_a_bare_apostrophe_still_follows_an_s():
    assert {variant[-7:] for variant in variants(change_names, "It is James' car.")} == {"s' car."}


def test_names_and_cities_are_those_of_the_locale():
    assert {str(each) for each in variants(change_names, "Mary", locale="en_IN")} <= {*IndianPeople.first_names_female}
    assert {"Toronto", "Ottawa"} <= {str(each) for each in variants(change_places, "Paris", 100, "en_CA")}


def test_names_of_another_country_are_not_used_in_silence():
    with pytest.warns(CfcoreWarning, match="en_JM.*en_US"):
        assert variants(change_names, "Mary left.", locale="en_JM")


@pytest.mark.parametrize(
    "marked",
    [
        "John flew from [London] to [Paris] with 3 bags.",
        "[The Netherlands] is flat.",
        "He lives in [the U.S]. He likes it.",
        "We saw [Rio de Janeiro], [New York City] and [St. Louis].",
        "I live in [Turkey].",
        "We flew to [Nice].",
        "[Germany]'s economy grew.",
        "Our [Berlin] office closed.",
        "In [London], John met Mary.",
        "i flew from [london] to [paris]",
        "Turkey sandwich, please.",
        "Nice place.",
        "Reading is fun.",
        "They admire swords and fine china.",
        "Jordan scored.",
        "Paris Hilton arrived.",
        "Jack London wrote it.",
        "Sydney said she was late.",
        "Help us, the US army is here.",
        "The United States are big.",
        "It is in the southern United States.",
        "London, Ontario is small.",
        "Paris, Texas is small.",
        "Seattle, Washington is wet.",
        "The New York Times quoted the University of Chicago.",
        "Buffalo wings and Boston cream pie",
        "He moved to the US and lives in Chicago.",
        "Paris is the capital of France.",
    ],
)
def test_which_places_change(marked):
    assert_changes(change_places, marked)


def test_a_place_becomes_one_of_its_kind_under_all_its_names():
    countries = {*Locale("en").territories.values(), "England", "Scotland", "Wales", "Turkey"}
    for variant in variants(change_places, "He left Texas for Holland, and loves the Netherlands more than Rome.", 100):
        state, country, again, city = new_texts(variant)
        assert state.removesuffix(" State") in Addresses.states
        assert country == again
        assert country in countries - {"Netherlands", "Philippines", "United Arab Emirates"}
        assert city not in {*countries, *Addresses.states}


def test_a_city_stays_in_its_region():
    made = set(map(str, variants(change_places, "Lyon, France", 2000)))
    assert {each for each in made if each.endswith("Portugal")} == {
        f"{city}, Portugal" for city in ("Lisbon", "Porto", "Coimbra")
    }


def test_a_place_fits_its_indefinite_article():
    made = variants(change_places, "a London hotel", 200)
    assert len(made) > 50
    assert not any(re.match("a [AEIO]", variant) for variant in made)


@pytest.mark.parametrize(
    ("locale", "marked"),
    [
        ("en", "John flew from London to Paris with [3] bags."),
        ("en", "I paid $[1,299.99] for [2] phones and 1 case."),
        ("en", "In 1999, [300] people died."),
        ("en", "Sales rose [12]% to $[4.2] billion in 2019."),
        ("en", "Room 101 has [4] beds."),
        ("en", "She is [34], and ran [5]km."),
        ("en", "I give it 10/10, 5 stars and 7 out of 10."),
        ("en", "On March 3, 2020 at 5:30 pm, or on the 4th"),
        ("en", "Call 555-123-4567 or (555) 123 4567."),
        ("en", "MP3, V3, 4G, COVID-19, version 2.1 and Python 3.11"),
        ("en", "It takes 2-3 days, or from 10 to 20 hours."),
        ("en", "95% agreed, while 5% did not. I am 100% sure."),
        ("en", "We tried 2 units and both failed."),
        ("en", "It is at 221 Baker Street, 24 hours a day."),
        ("en", "It took [7] days, though they work 7 days a week."),
        ("en", "The bill came to [75], and we need [10] more."),
        ("en", "They spent 2 thirds of it."),
        ("de", "Es kostet [1.234,50] € für [3] Personen."),
        ("de", "Am 3. Mai 2020 um 5 Uhr gab ich 4 Sterne."),
        ("de", "I paid 1,234.50 and gave it 5 stars."),
        ("de_CH", "Es kostet CHF [1'228'390.50]."),
        ("fr", "Cela coûte [1 234,50] € pour [3] personnes, le 14 juillet à 5 heures."),
        ("es", "Compré [12] libros el 3 de mayo a las 5."),
        ("nl", "Hij betaalde € [12,50] voor [4] boeken om 3 uur."),
    ],
)
def test_which_numbers_change(locale, marked):
    assert_changes(change_numbers, marked, locale)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(500, 10**11), st.sampled_from(["en", "en_IN", "de", "es", "fr", "nl"]))
def test_a_price_moves_by_up_to_a_fifth_and_keeps_its_format(cents, locale):
    pattern = Locale.parse(locale).decimal_formats[None].pattern.replace(".###", ".00")
    old = Decimal(cents) / 100
    made = variants(change_numbers, f"{format_decimal(old, pattern, locale=locale)} €", 3, locale)
    assert made
    for [written] in map(new_texts, made):
        new = parse_decimal(written, locale)
        assert 0 < abs(new - old) <= old / 5
        assert written == format_decimal(new, pattern, locale=locale)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 bags", ["3 bags"]),
        ("an 8-hour shift", ["a 7-hour shift", "a 9-hour shift"]),
        ("a 10% rise", ["an 8% rise", "a 9% rise", "an 11% rise", "a 12% rise"]),
        ("her 12th try", ["her 10th try", "her 11th try", "her 13th try", "her 14th try"]),
        ("her 4th try", ["her 3rd try", "her 5th try"]),
        ("5 came with 5 bags", ["4 came with 4 bags", "6 came with 6 bags"]),
        ("She is 18.", ["She is 19.", "She is 20.", "She is 21."]),
        ("17 years old", ["14 years old", "15 years old", "16 years old"]),
    ],
)
def test_all_variants_of_a_number(text, expected):
    assert sorted(variants(change_numbers, text)) == sorted(expected)


def test_percentages_stay_below_100_and_numbers_keep_their_order():
    for variant in variants(change_numbers, "It is 95% full, with 30 cats beside the 31 dogs.", 100):
        share, cats, dogs = map(int, new_texts(variant))
        assert share < 100
        assert cats < dogs


@pytest.mark.parametrize(
    ("kind", "text", "groups"),
    [
        (change_names, "Mary met John, and Mary left.", [0, 1, 0]),
        (change_places, "From Lyon, France to Tokyo, and back to Lyon.", [0, 0, 2, 0]),
        (change_numbers, "An 8-hour day has 8 hours and costs $50.", [0, 0, 0, 3]),
    ],
)
def test_edits_that_belong_together_share_a_group(kind, text, groups):
    perturbation = kind(locale="en")
    keys = next(perturbation(text)).groups
    assert list(map(keys.index, keys)) == groups


@pytest.mark.parametrize("kind", ALL)
def test_both_texts_of_a_pair_change_alike(kind):
    for variant in variants(kind, joined(["Mary took 30 bags to Paris"] * 2)):
        first, second = new_texts(variant)
        assert first == second
    assert not variants(change_names, joined(["It was odd", "Mark my words"]))


@pytest.mark.parametrize("kind", ALL)
def test_a_locale_without_rules_is_refused(kind):
    with pytest.raises(InputError, match="no rules for the locale 'ja'"):
        kind(locale="ja")
    perturbation = kind()
    with using_locale("ru"), pytest.raises(InputError, match="the locale in force, 'ru'.*locale='en'"):
        perturbation("Mary took 3 bags to Paris.")
    with using_locale("en_GB"):
        assert list(perturbation("Mary took 3 bags to Paris."))


@pytest.mark.slow
def test_texts_in_another_language_than_the_locale_are_refused():
    texts = ["The hotel was very nice and we stayed there for 3 nights.", "I would not buy this again for 20 dollars."]
    change_numbers(locale="en").require_suitable(texts)
    with using_locale("de_DE"), pytest.raises(InputError, match="'de_DE', but these are mostly in another language"):
        change_numbers().require_suitable(texts)


@pytest.mark.parametrize(
    ("kind", "lang", "text"),
    [
        (change_names, "en_US", "Hans ist mein Freund."),
        (change_places, "en_US", "Ik woon in Amsterdam."),
        (change_places, "en_US", "Je vis à Paris."),
        (change_numbers, "en_US", "Es wiegt 1.250 kg."),
        (change_numbers, "de_DE", "They weigh about 1,250 kg."),
    ],
)
def test_the_locale_of_the_machine_is_not_applied_to_a_text_in_another_language(kind, lang, text, monkeypatch):
    monkeypatch.setenv("LC_ALL", f"{lang}.UTF-8")
    with pytest.raises(InputError, match=f"the locale in force, '{lang}', but .* seems to be in another language"):
        kind()(text)
    assert not variants_of(text, kind(), 0)
    assert list(kind(locale=lang)(text))


def test_a_rare_name_changes_alike_alone_and_after_a_given_name():
    for variant in variants(change_names, "Boris Pasternak wrote it. Pasternak was born in 1890."):
        _, surname, again = new_texts(variant)
        assert surname == again
        assert surname in People.last_names


PIECES = ["Mary", "Will", "Smith", "Mr.", "J.", "the", "US", "U.S.", "Paris", "France", "in", "a", "8", "2nd", "1,000"]
PIECES += ["days", "'s", "&amp;", *"$%'-,.(\n²İ"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", ""])), max_size=12))
def test_any_text_gives_edits_that_each_have_a_group(pieces):
    text = "".join(piece + gap for piece, gap in pieces)
    for perturbation in (kind(locale="en") for kind in ALL):
        for variant in perturbation(text):
            assert all(group != edit for group, edit in zip(variant.groups, variant.edits, strict=True))
