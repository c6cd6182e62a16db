"""E-mail addresses, phone numbers and licence plates."""

from collections.abc import Callable
from typing import Any

from cfcore import component
from cfcore_text.generators.entities.base import LocalisedEntity, Uniforms, pick
from cfcore_text.generators.entities.faker_data import FakerCatalogue, defines, fill_formats
from cfcore_text.generators.entities.people import SEXES, ascii_names

#: Reserved by RFC 2606, so that no address is anybody's.
_DOMAINS = ("example.com", "example.net", "example.org")
#: Of a first name {0}, a surname {1} and a number {2}.
_USER_NAMES = ("{0}.{1}", "{1}.{0}", "{0}_{1}", "{0}{1}", "{0[0]}.{1}", "{0[0]}{1}", "{0}{2}", "{0}.{1}{2}")
_NUMBERS = tuple(map(str, range(1, 100)))
#: faker mixes in emergency and service numbers, which have fewer.
_FEWEST_DIGITS = 7


def _has_user_names(code: str) -> bool:
    return all(names for sex in SEXES for names in ascii_names(code, sex))


def _has_phone_numbers(code: str) -> bool:
    # Those of es_MX are US numbers and random country codes.
    return code != "es_MX" and defines("phone_number", code, "formats", "phone_number", "mobile_number")


def _has_plates(code: str) -> bool:
    return defines("automotive", code, "license_formats", "license_plate")


@component
class RandomEmail(LocalisedEntity):
    """Random e-mail addresses at example.com, example.net and example.org, which RFC 2606 reserves.

    The user name is made from a first name and a surname of the locale, spelt in ASCII. The interface follows
    text_sensitivity.
    """

    catalogue = FakerCatalogue("e-mail addresses", _has_user_names, topic="person")
    uniforms_per_text = 6

    def compose(self, code: str, uniforms: Uniforms, group: dict[str, str]) -> list[str]:
        # A sex is drawn for each, so that first name and surname agree.
        men, women = (_addresses(code, sex, uniforms[:, 1:]) for sex in SEXES)
        return [man if toss < 0.5 else woman for man, woman, toss in zip(men, women, uniforms[:, 0], strict=True)]


def _addresses(code: str, sex: str, uniforms: Uniforms) -> list[str]:
    tables = (_USER_NAMES, *ascii_names(code, sex), _NUMBERS, _DOMAINS)
    return [
        f"{layout.format(first, last, number)}@{domain}"
        for layout, first, last, number, domain in zip(*map(pick, tables, uniforms.T), strict=True)
    ]


@component
class RandomPhoneNumber(LocalisedEntity):
    """Random phone numbers in the formats of the locale's country.

    faker fills a format with random digits, so a number may be invalid, or in use. The interface follows
    text_sensitivity.
    """

    catalogue = FakerCatalogue("phone numbers", _has_phone_numbers, national=True, topic="phone_number")

    def compose(self, code: str, uniforms: Uniforms, group: dict[str, str]) -> list[str]:
        return fill_formats("phone_number", code, uniforms, _phone_number)


def _phone_number(faker: Any) -> str:
    # The Philippine providers have no phone_number.
    make: Callable[[], str] = getattr(faker, "phone_number", None) or faker.mobile_number
    while sum(map(str.isdigit, number := make())) < _FEWEST_DIGITS:
        pass
    return number


@component
class RandomLicensePlate(LocalisedEntity):
    """Random licence plates in the formats of the locale's country.

    faker fills a format with random characters, so a plate may be invalid, or in use. The interface follows
    text_sensitivity.
    """

    catalogue = FakerCatalogue("licence plates", _has_plates, national=True, topic="automotive")

    def compose(self, code: str, uniforms: Uniforms, group: dict[str, str]) -> list[str]:
        return fill_formats("automotive", code, uniforms, lambda faker: faker.license_plate())
