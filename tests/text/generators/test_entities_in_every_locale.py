"""Every locale of faker's gives local data, a sibling's with a note, or a clear error."""

import importlib
import re
import tomllib
from importlib import resources

import numpy as np
import pytest
import regex
from faker.config import AVAILABLE_LOCALES

from cfcore.errors import InputError
from cfcore_text.generators.entities.contacts import RandomEmail, RandomLicensePlate, RandomPhoneNumber
from cfcore_text.generators.entities.dates import RandomDayOfWeek, RandomMonth
from cfcore_text.generators.entities.money import RandomPriceTag
from cfcore_text.generators.entities.people import RandomFirstName, RandomLastName, RandomName
from cfcore_text.generators.entities.places import RandomAddress, RandomCity, RandomCountry
from tests.text.generators import locale_table

SCRIPTS = {
    "Arabic": "ar fa",
    "Armenian": "hy",
    "Bengali": "bn",
    "Cyrillic": "bg mk ru sr uk",
    "Devanagari": "hi mr ne",
    "Ethiopic": "am",
    "Georgian": "ka",
    "Greek": "el",
    "Gujarati": "gu",
    "Han": "zh",
    r"Han}\p{Hiragana}\p{Katakana": "ja",
    "Hangul": "ko",
    "Hebrew": "he",
    "Oriya": "or",
    "Sinhala": "si",
    "Tamil": "ta",
    "Thai": "th",
}
IN_WORDS = [RandomName, RandomFirstName, RandomLastName, RandomAddress, RandomCity]
IN_WORDS += [RandomCountry, RandomMonth, RandomDayOfWeek]
OWN_LISTS = tomllib.loads(resources.files("cfcore_text.generators.entities").joinpath("lists.toml").read_text("utf-8"))


def sample(generator, n=60):
    return generator.draw(n, np.random.default_rng(0))[0]


@pytest.fixture(scope="module")
def supported():
    """For each entity, a generator for each of faker's locales that is not refused, and the errors of the rest."""
    generators, errors = {}, {}
    for entity in locale_table.ENTITIES.values():
        generators[entity] = {}
        for code in AVAILABLE_LOCALES:
            try:
                generators[entity][code] = entity(code)
            except InputError as error:
                errors[entity, code] = str(error)
    return generators | {"errors": errors}


def own(generators):
    return {code: generator for code, generator in generators.items() if not generator.notes}


def fakers(topic, code):
    """Return the provider that faker has for a locale itself. It is an error if there is none."""
    code = {"de": "de_DE", "en": "en_US", "es": "es_ES", "th": "th_TH", "fr_QC": "fr_CA"}.get(code, code)
    return code, importlib.import_module(f"faker.providers.{topic}.{code}").Provider


def test_a_refusal_names_the_locale_and_a_way_on(supported):
    assert (RandomName, "la") in supported["errors"]
    for (_, code), message in supported["errors"].items():
        assert repr(code) in message
        assert "Locales that work" in message or (code == "dk_DK" and "not a known locale" in message)


@pytest.mark.parametrize("entity", locale_table.ENTITIES.values())
def test_most_locales_have_data_of_their_own(supported, entity):
    assert len(own(supported[entity])) >= 50


@pytest.mark.parametrize("entity", locale_table.ENTITIES.values())
def test_texts_are_clean_and_depend_on_their_own_draws_alone(supported, entity):
    for code, generator in supported[entity].items():
        texts, rng = sample(generator, 40), np.random.default_rng(0)
        assert generator.draw_from(0, 7, rng)[0] + generator.draw_from(7, 33, rng)[0] == texts, code
        assert [text for text in texts if not text or text != text.strip() or re.search("[{}?]|##", text)] == [], code


@pytest.mark.parametrize("entity", IN_WORDS)
def test_words_are_in_the_locales_script(supported, entity):
    for code, generator in supported[entity].items():
        script = next((name for name, languages in SCRIPTS.items() if code.split("_")[0] in languages.split()), "Latin")
        assert [text for text in sample(generator) if not regex.search(rf"[\p{{{script}}}]", text)] == [], code


@pytest.mark.parametrize("entity", [*IN_WORDS, RandomEmail])
def test_other_languages_are_not_us_english(supported, entity):
    english = set(sample(entity("en_US"), 3000))
    for code, generator in supported[entity].items():
        if not code.startswith("en"):
            texts = sample(generator, 200)
            # Filipino and Igbo really do have the English names of most countries.
            share = 0.98 if entity is RandomCountry and code in ("fil_PH", "tl_PH", "ig_NG") else 0.8
            assert sum(text in english for text in texts) < share * len(texts), code


def test_addresses_have_no_english_or_generic_parts(supported):
    filler = re.compile(r"\b(Street|Doe|Ville$)\b")
    for code, generator in supported[RandomAddress].items():
        if not code.startswith("en"):
            assert list(filter(filler.search, sample(generator))) == [], code


@pytest.mark.parametrize(("sex", "other"), [("male", "female"), ("female", "male")])
def test_first_names_are_in_the_locales_list_for_that_sex_and_not_in_the_other(supported, sex, other):
    for tag in own(supported[RandomFirstName]):
        code, person = fakers("person", tag)
        if code not in ("lt_LT", *OWN_LISTS[f"{sex}_names"]):  # These have tests of their own.
            ours, theirs = ({name.strip() for name in getattr(person, f"first_names_{s}")} for s in (sex, other))
            assert set(sample(RandomFirstName(tag, sex), 3000)) <= ours - theirs, tag


@pytest.mark.parametrize("sex", ["male", "female"])
def test_our_own_first_names_are_all_given(sex):
    for code, names in OWN_LISTS[f"{sex}_names"].items():
        assert set(sample(RandomFirstName(code, sex), 3000)) == set(re.split(r",\s", names)), code


@pytest.mark.parametrize("sex", ["male", "female"])
def test_a_full_name_has_a_first_name_of_that_sex(supported, sex):
    for tag in own(supported[RandomName]):
        first_names = set(sample(RandomFirstName(tag, sex), 30_000))
        for name in sample(RandomName(tag, sex)):
            cuts = range(1, len(name))
            assert first_names & {part for cut in cuts for part in (name[:cut], name[cut:])}, (tag, name)


def test_surnames_and_cities_come_from_the_locales_own_tables(supported):
    for entity, topic, section in ((RandomLastName, "person", "surnames"), (RandomCity, "address", "cities")):
        for tag, generator in own(supported[entity]).items():
            code, provider = fakers(topic, "en_PH" if tag.endswith("_PH") else tag)
            tables = OWN_LISTS[section].get(code) or str(vars(provider)).replace("\\u200d", "\u200d")
            texts = sample(entity(tag, "male") if entity is RandomLastName else generator, 20)
            from_first_names = entity is RandomLastName and code in ("is_IS", "ta_IN")
            assert from_first_names or [text for text in texts if text not in tables] == [], tag


def test_emails_are_valid_and_nobodys(supported):
    valid = re.compile(r"[a-z]+([._][a-z]+)?[0-9]*@example\.(com|net|org)")
    for code, generator in supported[RandomEmail].items():
        assert [email for email in sample(generator, 300) if not valid.fullmatch(email)] == [], code


@pytest.mark.parametrize(("entity", "topic"), [(RandomPhoneNumber, "phone_number"), (RandomLicensePlate, "automotive")])
def test_numbers_are_not_in_the_us_formats(supported, entity, topic):
    american = sample(entity("en_US"))
    for tag, generator in own(supported[entity]).items():
        assert (sample(generator) == american) == (fakers(topic, tag)[0] == "en_US"), tag


def test_no_phone_number_is_an_emergency_number(supported):
    for code, generator in supported[RandomPhoneNumber].items():
        assert min(len(re.findall(r"\d", number)) for number in sample(generator)) >= 7, code


def test_only_countries_with_a_dollar_sign_have_one_in_prices(supported):
    dollars = {code for code, generator in supported[RandomPriceTag].items() if "$" in sample(generator, 1)[0]}
    territories = {code.partition("_")[2] for code in dollars if code != "en"}
    assert {"US", "BR"} <= territories <= {"AR", "AU", "BR", "CA", "CL", "CO", "MS", "MX", "NZ", "QC", "US", "TW", "NG"}


def test_the_manuals_table_is_the_codes():
    written, table = locale_table.PAGE.read_text(encoding="utf-8"), locale_table.table()
    assert re.search(r"\bnl_NL\b[^|]*(\| ● ){12}\|", table)
    if locale_table.VERSIONS in written:
        assert written.partition(locale_table.START)[2] == table, "Run python tests/text/generators/locale_table.py"
