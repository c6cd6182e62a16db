"""What holds for every entity, and the cases of each."""

import decimal
import inspect
import json
import pickle
import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import faker.generator
import numpy as np
import pytest

from cfcore import Generator
from cfcore.components import resolve, to_config
from cfcore.errors import CfcoreWarning, InputError
from cfcore.parameters import declared_parameters
from cfcore_text.generators.base import concatenate
from cfcore_text.generators.entities.contacts import RandomEmail, RandomLicensePlate, RandomPhoneNumber
from cfcore_text.generators.entities.dates import RandomDay, RandomDayOfWeek, RandomMonth, RandomYear
from cfcore_text.generators.entities.faker_data import clean_names
from cfcore_text.generators.entities.money import RandomCryptoCurrency, RandomCurrencySymbol, RandomPriceTag
from cfcore_text.generators.entities.people import RandomFirstName, RandomLastName, RandomName
from cfcore_text.generators.entities.places import RandomAddress, RandomCity, RandomCountry
from cfcore_text.strings.locales import using_locale
from tests.text.generators.locale_table import ENTITIES

LOCALISED = list(ENTITIES.values())
EVERY = [*LOCALISED, RandomYear, RandomDay, RandomCurrencySymbol, RandomCryptoCurrency]


@pytest.fixture(autouse=True)
def english():
    with using_locale("en"):
        yield


def mixed(entity, **parameters):
    return entity(["nl", "ru", "it"], **parameters) if entity in LOCALISED else entity(**parameters)


def drawn(generator, n=500):
    return set(generator.generate_list(n))


@pytest.mark.parametrize("entity", EVERY)
class TestEveryEntity:
    def test_the_stream_is_the_same_however_it_is_cut(self, entity):
        cut = mixed(entity)
        parts = [cut.generate_list(n, attributes=True) for n in (3, 0, 1, 7, 9)]
        assert concatenate(parts) == mixed(entity).generate_list(20, attributes=True)

    def test_another_seed_gives_other_texts(self, entity):
        assert mixed(entity, seed=1).generate_list(20) != mixed(entity, seed=2).generate_list(20)

    def test_it_survives_pickle_and_a_config(self, entity):
        original = mixed(entity, seed=4).upper()
        copies = [pickle.loads(pickle.dumps(original)), resolve(Generator, json.loads(json.dumps(to_config(original))))]
        assert copies == [original, original]
        assert [copy.generate_list(5) for copy in copies] == [original.generate_list(5)] * 2

    def test_global_random_state_is_left_alone(self, entity):
        def states():
            return random.getstate(), faker.generator.random.getstate(), pickle.dumps(np.random.get_state())  # noqa: NPY002

        before = states()
        mixed(entity).generate_list(30)
        assert states() == before

    def test_threads_do_not_disturb_each_other(self, entity):
        def run(seed):
            return mixed(entity, seed=seed).generate_list(300)

        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(run, range(4))) == list(map(run, range(4)))

    def test_english_needs_no_arguments_and_no_note(self, entity):
        texts = entity().generate(4, attributes=True)
        assert (len(texts), texts.notes) == (4, [])


EVERYTHING = """
import datetime, sys, time, warnings

if len(sys.argv) > 1:
    class Later(datetime.datetime):
        now = utcnow = today = classmethod(lambda cls, tz=None: cls(1999, 2, 3, tzinfo=tz))
    class Day(datetime.date):
        today = classmethod(lambda cls: cls(1999, 2, 3))
    import numpy, pydantic
    datetime.datetime, datetime.date, time.time = Later, Day, lambda: 918_000_000.0

from faker.config import AVAILABLE_LOCALES
from cfcore_text.generators.entities.dates import RandomYear
from cfcore_text.generators.entities.people import RandomName
from tests.text.generators.locale_table import ENTITIES

warnings.simplefilter("ignore")
print(RandomYear().generate_list(50), ascii(RandomName({"nl", "de", "fr"}, {"male", "female"}).generate_list(6)))
for entity in ENTITIES.values():
    for tag in AVAILABLE_LOCALES:
        if entity.catalogue.find(tag) and tag != "ar_AA":
            print(entity.__name__, tag, ascii(entity(tag).generate_list(10)))
"""


def test_the_output_is_the_same_on_any_day_and_under_any_hash_seed(python, pytestconfig):
    def run(hash_seed, *another_day):
        env = {"PYTHONHASHSEED": hash_seed}
        return python("-c", EVERYTHING, *another_day, env=env, cwd=pytestconfig.rootpath).stdout.splitlines()

    with ThreadPoolExecutor() as pool:
        one, other = pool.submit(run, "1"), pool.submit(run, "2", "in 1999")
    assert len(one.result()) > 900
    assert one.result() == other.result()


class TestLanguages:
    @pytest.mark.parametrize("entity", LOCALISED)
    def test_the_default_is_fixed_and_recorded_at_construction(self, entity):
        assert next(iter(declared_parameters(entity).items())) == ("languages", None)
        with using_locale("nl"):
            generator = entity()
        assert to_config(generator)["languages"] == ["nl"]
        assert generator.lower().generate_list(1, attributes=True)[1]["language"] == ["nl"]

    def test_the_attribute_is_the_tag_in_standard_spelling(self):
        _, attributes = RandomCountry(["nl", "pt-br", "jp", "zh-hant", "no"]).generate_list(5, attributes=True)
        assert attributes == {"language": ["nl", "pt_BR", "ja", "zh_Hant", "no"]}

    @pytest.mark.parametrize(
        ("tag", "same"),
        [("no", "nb_NO"), ("zh_Hant", "zh_TW"), ("pt", "pt_PT"), ("br", "pt_BR"), ("fr_QC", "fr_CA"), ("en", "en_US")],
    )
    def test_two_spellings_give_one_locale(self, tag, same):
        assert RandomName(tag).notes == RandomName(same).notes == []
        assert RandomName(tag).generate_list(9) == RandomName(same).generate_list(9)

    def test_an_unsupported_locale_lists_those_that_work(self):
        with pytest.raises(InputError, match=r"languages: there are no cities for 'tr'.*work: ar_DZ.* nl_NL.* zu_ZA"):
            RandomCity(["nl", "tr"])

    def test_an_unsupported_default_says_where_it_came_from(self):
        with using_locale("tr"), pytest.raises(InputError, match="default locale.*set_locale.*no cities for 'tr'"):
            RandomCity()

    @pytest.mark.parametrize(
        ("parameters", "message"),
        [
            ({"languages": ["nl", "NL"]}, "languages: 'nl' repeats 'nl'"),
            ({"languages": ["nl", "nl_NL"]}, "'nl_NL' repeats 'nl'"),
            ({"languages": []}, "at least one"),
            ({"languages": "Dutch"}, "expected a locale"),
            ({"sex": ["male", "male"]}, "sex: 'male' repeats"),
            ({"sex": "woman"}, "'male' or 'female'"),
        ],
    )
    def test_bad_groups_are_refused(self, parameters, message):
        with pytest.raises(InputError, match=message):
            RandomName(**parameters)

    @pytest.mark.parametrize("entity", [RandomAddress, RandomCity, RandomPhoneNumber, RandomLicensePlate])
    def test_a_siblings_places_are_said_to_be_of_another_country(self, entity):
        with pytest.warns(CfcoreWarning, match="for fr_BE, so those of fr_FR are used.*another country: France"):
            assert entity("fr_BE").generate_list(5) == entity("fr").generate_list(5)

    @pytest.mark.parametrize("tag", ["ru_Latn", "uz_Cyrl", "uz_AF"])
    def test_another_script_is_no_sibling(self, tag):
        with pytest.raises(InputError, match="no names"):
            RandomName(tag)

    def test_hong_kong_borrows_traditional_characters(self):
        assert "zh_TW" in RandomName("zh_HK").notes[0]

    def test_fakers_misnamed_locales_go_to_the_right_country(self):
        assert "Kuala Lumpur" in drawn(RandomCity("en_MY"))
        assert "United States" in RandomCity("en_MS").notes[0]
        assert "es_ES" in RandomName("es_CA").notes[0]

    @pytest.mark.parametrize("languages", range(1, 7))
    def test_every_prefix_is_balanced_in_each_attribute_and_in_both(self, languages):
        tags = ["nl", "ru", "de", "fr", "it", "pl"][:languages]
        _, attributes = RandomName(tags).generate_list(30, attributes=True)
        pairs = list(zip(attributes["language"], attributes["sex"], strict=True))
        for column, groups in ((attributes["language"], languages), (attributes["sex"], 2), (pairs, 2 * languages)):
            for n in range(1, 31):
                counts = Counter(column[:n])
                assert len(counts) == min(n, groups)
                assert max(counts.values()) - min(counts.values()) <= 1


class TestNames:
    def test_sex_is_the_second_parameter(self):
        assert list(inspect.signature(RandomLastName).parameters)[:2] == ["languages", "sex"]

    def test_attributes_describe_their_own_row(self):
        names, attributes = RandomName(["nl", "ru"], ["male", "female"], seed=5).generate_list(200, attributes=True)
        for name, language, sex in zip(names, attributes["language"], attributes["sex"], strict=True):
            assert bool(re.search("[ЁА-я]", name)) == (language == "ru")
            if language == "ru":
                assert name.endswith(("ва", "на", "ая")) == (sex == "female")

    @pytest.mark.parametrize(
        ("tag", "masculine", "feminine"),
        [
            ("az", "(v|oğlu)$", "(va|qızı)$"),
            ("bg", "в$", "ва$"),
            ("cs", "[^á]$", "á$"),
            ("ga", r"\b(Ó|Mac) ", r"\b(Ní|Nic) "),
            ("is", "(s|ar)son$", "(s|ar)dóttir$"),
            ("lt", "[sa]$", "[^aeiuy]ienė$"),
            ("lv", "[sš]$", "[ae]$"),
            ("mk", "(в|ки|Шакири)$", "(ва|ка|Шакири)$"),
            ("pl", "(?<![sc]ka)$", "(?<![scz]ki)$"),
            ("ru", "[внй]$", "(ва|на|ая)$"),
            ("sk", "[^á]$", "á$"),
            ("el", "(ς|ίου)$", "[^ς]$"),
            ("uk", "(?<!ька)(?<!шина)$", "(?<!ий)(?<!шин)$"),
            ("uz", "v$", "va$"),
        ],
    )
    @pytest.mark.parametrize("entity", [RandomName, RandomLastName])
    def test_surnames_have_the_form_of_the_sex(self, entity, tag, masculine, feminine):
        for sex, form in (("male", masculine), ("female", feminine)):
            assert [name for name in drawn(entity(tag, sex), 5000) if not re.search(form, name)] == []

    @pytest.mark.parametrize(
        ("tag", "known"),
        [
            ("ga", {"Ní Bhriain", "Ní Dhálaigh", "Nic Cába", "Nic Dhonnchadha", "Ní Néill", "Ní Scanláin"}),
            ("is", {"Guðmundardóttir", "Ásgeirsdóttir", "Ingólfsdóttir"}),
            ("lt", {"Kazlauskienė", "Pocienė", "Butkienė", "Stankevičienė", "Kairienė", "Nausėdienė"}),
            ("pl", {"Kowalska", "Zawadzka", "Nowicka", "Wójcik"}),
        ],
    )
    def test_derived_feminine_surnames_are_real_ones(self, tag, known):
        assert known - drawn(RandomLastName(tag, "female"), 30_000) == set()

    @pytest.mark.parametrize(
        ("tag", "man", "woman"),
        [
            ("nl", "Daan", "Sanne"),
            ("lt", "Tomas", "Rūta"),
            ("tr", "Mehmet", "Ayşe"),
            ("bg", "Иван", "Мария"),
            ("zu", "Dumisani", "Nomvula"),
            ("zu", "Zakhele", "Zanele"),
            ("sw", "Juma", "Mwanaidi"),
            ("id", "Bambang", "Siti"),
            ("ig", "Chukwuma", "Adaobi"),
            ("yo", "Babatunde", "Yetunde"),
            ("ne", "राम", "सीता"),
            ("ta", "முருகன்", "கவிதா"),
        ],
    )
    def test_well_known_first_names_go_to_their_sex(self, tag, man, woman):
        assert {man, woman} & drawn(RandomFirstName(tag, "male"), 5000) == {man}
        assert {man, woman} & drawn(RandomFirstName(tag, "female"), 5000) == {woman}

    @pytest.mark.parametrize(
        ("tag", "sex", "unfit"),
        [
            # The other sex's.
            ("en_KE", "male", {"Wanja", "Gathoni", "Kanini", "Karimi", "Wanjiku"}),
            ("hi", "male", {"अरुणा"}),
            ("hi", "female", {"गोपीनाथ", "क्षितिज"}),
            ("el", "male", {"Ραχήλ"}),
            ("de", "female", {"Carmine", "Wendelin"}),
            # Unisex.
            ("fr", "female", {"Dominique", "Camille"}),
            ("en_GB", "male", {"Alex", "Sam"}),
            # No first names.
            ("sw", "female", {"Nyoka", "Panya", "Kaskazi"}),
            ("hi", "female", {"राज्य", "िकशोरी"}),
            ("es_CO", "male", {"Ocampo", "Gallego"}),
            ("fr_BE", "male", {"El"}),
            ("th", "male", {"นาย"}),
        ],
    )
    def test_fakers_misfiled_first_names_are_left_out(self, tag, sex, unfit):
        assert not unfit & drawn(RandomFirstName(tag, sex), 20_000)

    @pytest.mark.parametrize("tag", ["ar_PS", "ar_SA"])
    def test_inherited_first_names_lose_their_slips_too(self, tag):
        first_names = {name.split()[0] for name in drawn(RandomName(tag, "female"), 5000)}
        assert {"مريم", "بهاء"} & first_names == {"مريم"}

    def test_a_word_cannot_begin_with_a_combining_mark(self):
        assert clean_names(["िनशा", "निशा", "राम िकशोर"]) == ("निशा",)

    @pytest.mark.parametrize(
        ("tag", "surname", "sex"),
        [
            ("en_KE", "Kiprono", "male"),
            ("sw", "Kiprono", "male"),
            ("en_KE", "Wanjiku", "female"),
            ("sw", "Akinyi", "female"),
        ],
    )
    def test_a_surname_of_one_sex_goes_to_that_sex_alone(self, tag, surname, sex):
        assert [s for s in ("male", "female") if surname in drawn(RandomLastName(tag, s), 30_000)] == [sex]

    def test_garbled_surnames_are_left_out(self):
        garbled = {"Dussen van", "auch Schlauchin", "Grein Groth", "Jacobi Jäckel"}
        assert not garbled & drawn(RandomLastName("de"), 20_000)

    @pytest.mark.parametrize(
        ("tag", "layout"),
        [
            ("de", "{first} {last}"),
            ("hu", "{last} {first}"),
            ("ja", "{last} {first}"),
            ("ko", "{last}{first}"),
            ("zh", "{last}{first}"),
            ("vi", "{last} Thị {first}"),
            ("es", "{first} {last} {last}"),
            ("es_AR", "{first} {last}"),
        ],
    )
    def test_the_parts_are_in_the_locales_order(self, tag, layout):
        def any_of(entity):
            return f"({'|'.join(drawn(entity(tag, 'female'), 30_000))})"

        pattern = re.compile(layout.format(first=any_of(RandomFirstName), last=any_of(RandomLastName)))
        assert all(map(pattern.fullmatch, drawn(RandomName(tag, "female"), 100)))

    def test_a_locale_without_lists_by_sex_borrows_them(self):
        assert "en_US" in RandomFirstName("en_PK").notes[0]
        assert RandomLastName("en_PK").notes == []


class TestCasing:
    def test_turkish_keeps_its_dots(self):
        assert {"NİSAN", "EKİM", "KASIM"} <= drawn(RandomMonth("tr").upper())
        assert {"irem", "ipek"} <= drawn(RandomFirstName("tr", "female").lower(), 2000)

    def test_dutch_capitalises_ij_as_one_letter(self):
        assert "IJsland" in drawn(RandomCountry("nl").title(), 5000)

    def test_each_row_is_cased_in_its_own_language(self):
        assert {"APRIL", "NİSAN"} <= drawn(RandomMonth(["nl", "tr"]).upper())

    def test_sentence_case_capitalises_a_weekday(self):
        assert "Maandag" in drawn(RandomDayOfWeek("nl").sentence())


class TestDates:
    def test_years_and_days_fill_their_range(self):
        assert drawn(RandomYear(), 3000) == {str(year) for year in range(1950, 2026)}
        assert drawn(RandomDay(), 3000) == {str(day) for day in range(1, 32)}

    @pytest.mark.parametrize(
        ("tag", "month", "weekday"),
        [
            ("jp", "2月", "月曜日"),
            ("he", "פברואר", "יום שני"),
            ("de_CH", "Februar", "Montag"),
            ("de_AT", "Jänner", "Montag"),
            ("ru", "февраль", "понедельник"),
            ("fi", "helmikuu", "maanantai"),
            ("no_NO", "februar", "mandag"),
            ("tl_PH", "Pebrero", "Lunes"),
            ("sr_Latn", "februar", "ponedeljak"),
        ],
    )
    def test_months_and_weekdays_have_their_stand_alone_forms(self, tag, month, weekday):
        months, weekdays = drawn(RandomMonth(tag)), drawn(RandomDayOfWeek(tag))
        assert (len(months), len(weekdays)) == (12, 7)
        assert month in months
        assert weekday in weekdays

    @pytest.mark.parametrize("entity", [RandomMonth, RandomDayOfWeek, RandomCountry, RandomPriceTag])
    def test_a_language_with_only_placeholders_is_refused(self, entity):
        with pytest.raises(InputError, match="for 'nv'. Locales that work: .* nl, .* zh_Hant"):
            entity("nv")

    def test_breton_is_offered_by_a_tag_that_does_not_mean_brazil(self):
        with pytest.raises(InputError, match=" br_FR, ") as error:
            RandomMonth("nv")
        assert " br, " not in str(error.value)
        assert "Genver" in drawn(RandomMonth("br_FR"))


class TestMoney:
    @pytest.mark.parametrize(
        ("tag", "shape"),
        [
            ("en", r"\$(\d,)?\d{1,3}\.\d\d"),
            ("jp", r"￥\d{1,3}(,\d{3})?"),
            ("pt", r"[\d\s]+,\d\d\s€"),
            ("br", r"R\$\s[\d.]+,\d\d"),
            ("ru", r"[\d\s]+,\d\d\s₽"),
            ("de", r"[\d.]+,\d\d\s€"),
            ("hr", r"[\d.]+,\d\d\s€"),
            ("de_CH", r"CHF\s[\d'\u2019]+\.\d\d"),
            ("ar_BH", r"\W*\d+\.\d{3}\sد\.ب\.\W*"),
            ("es_PA", r"B/\.\s?[\d,]+\.\d\d"),
        ],
    )
    def test_a_price_is_in_the_countrys_currency_and_format(self, tag, shape):
        assert [price for price in drawn(RandomPriceTag(tag), 200) if not re.fullmatch(shape, price)] == []

    def test_a_borrowed_format_keeps_the_currency_asked_for(self):
        with pytest.warns(CfcoreWarning, match="price formats for nl_GB"):
            assert re.fullmatch(r"£\s[\d.]+,\d\d", RandomPriceTag("nl_GB").generate_list(1)[0])

    @pytest.mark.parametrize("tag", ["es_419", "eo"])
    def test_a_locale_without_a_currency_is_refused(self, tag):
        with pytest.raises(InputError, match="no country with a currency"):
            RandomPriceTag(tag)

    def test_the_callers_decimal_precision_changes_no_price(self):
        with decimal.localcontext(prec=2):
            prices = RandomPriceTag().generate_list(20)
        assert prices == RandomPriceTag().generate_list(20)

    def test_currencies_are_known_ones(self):
        assert {"$", "€", "£", "¥"} <= drawn(RandomCurrencySymbol())
        assert {"Bitcoin", "Ethereum"} <= drawn(RandomCryptoCurrency())


class TestPlaces:
    def test_countries_are_those_of_iso_3166_and_kosovo(self):
        countries = drawn(RandomCountry(), 10_000)
        assert len(countries) == 249 + 1
        assert not countries & {"European Union", "Unknown Region", "world", "Pseudo-Accents", "United Nations"}

    @pytest.mark.parametrize(("tag", "name"), [("nl", "Duitsland"), ("fr", "Allemagne"), ("jp", "ドイツ")])
    def test_countries_are_named_in_the_language(self, tag, name):
        assert name in drawn(RandomCountry(tag), 5000)

    @pytest.mark.parametrize(
        ("tag", "city"),
        [("en", "Chicago"), ("nl", "Eindhoven"), ("nl", "'s-Gravenhage"), ("fr", "Lyon"), ("ru", "Москва")],
    )
    def test_cities_are_real(self, tag, city):
        assert city in drawn(RandomCity(tag), 50_000)

    @pytest.mark.parametrize(
        ("tag", "right", "wrong"),
        [
            ("ja", "大阪市", "印旛郡"),
            ("ro", "Brașov", "Brasov|Soseaua"),
            ("es_AR", "San Fernando del Valle de Catamarca", "Ferando"),
        ],
    )
    @pytest.mark.parametrize("entity", [RandomCity, RandomAddress])
    def test_mended_cities_are_in_addresses_too(self, entity, tag, right, wrong):
        texts = "|".join(drawn(entity(tag), 1000))
        assert right in texts
        assert not re.search(wrong, texts)

    def test_hungarian_addresses_have_real_cities(self):
        cities = {address.split()[-1] for address in drawn(RandomAddress("hu"), 1000)}
        assert {"Budapest", "Szeged"} <= cities <= drawn(RandomCity("hu"), 3000)

    @pytest.mark.parametrize("tag", ["en", "nl", "el", "es"])
    def test_sep_joins_the_lines_of_an_address(self, tag):
        lines = [address.split("\n") for address in RandomAddress(tag).generate_list(100)]
        assert min(map(len, lines)) > 1
        on_one_line = RandomAddress(tag, sep=", ").generate_list(100)
        assert on_one_line == [", ".join(parts) for parts in lines]
        assert not re.search(",,| ,", "".join(on_one_line))

    def test_a_local_format_with_english_names_is_refused(self):
        with pytest.raises(InputError, match="no addresses for 'fil'.* en_PH"):
            RandomAddress("fil")

    def test_a_generic_format_is_not_taken_for_a_local_one(self):
        assert "another country" in RandomAddress("en_IE").notes[0]


class TestContacts:
    @pytest.mark.parametrize(
        ("tag", "surname"),
        [("de_CH", "mueller"), ("ru", "ivanova"), ("ja", "suzuki"), ("zh", "wang"), ("az", "aliyeva")],
    )
    def test_user_names_are_local_names_in_ascii(self, tag, surname):
        assert any(surname in email for email in drawn(RandomEmail(tag), 10_000))

    @pytest.mark.parametrize(("tag", "code"), [("nl", "31"), ("br", "55"), ("de_AT", "43"), ("tl", "63")])
    def test_an_international_number_has_the_countrys_code(self, tag, code):
        assert {number[1:3] for number in drawn(RandomPhoneNumber(tag)) if number.startswith("+")} == {code}

    def test_fakers_us_numbers_are_not_passed_off_as_mexican(self):
        assert "another country" in RandomPhoneNumber("es_MX").notes[0]

    @pytest.mark.parametrize(("tag", "shape"), [("it", r"[A-Z]{2}\d{3}[A-Z]{2}"), ("fi", r"[A-Z]{3}-\d{3}")])
    def test_plates_have_the_countrys_shape(self, tag, shape):
        assert all(re.fullmatch(shape, plate) for plate in drawn(RandomLicensePlate(tag)))
