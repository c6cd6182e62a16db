"""Addresses, cities and countries."""

import functools

from cfcore import component
from cfcore_text.generators.entities import cldr
from cfcore_text.generators.entities.base import LocalisedEntity, Uniforms
from cfcore_text.generators.entities.faker_data import (
    FakerCatalogue,
    bundled_list,
    clean_names,
    codes,
    defines,
    fill_formats,
    locale_of,
    provider,
)

#: What faker's providers call their lists of real places. Their city() often invents one instead.
_CITY_LISTS = ("cities", "city_names", "real_city_names", "province_lgus")
#: A word that faker misspells in a locale's addresses, and its right spelling.
_MISSPELT = {"es_AR": ("San Ferando", "San Fernando"), "ro_RO": ("Soseaua", "Șoseaua")}


@functools.cache
def _cities(code: str) -> tuple[str, ...]:
    if bundled := bundled_list("cities", code):
        return bundled
    address = provider("address", code)
    if code == "es_CO":
        return clean_names(row[1] for row in address.municipalities)
    if code == "es_CL":
        return clean_names(address.communes.values())
    return clean_names(next((getattr(address, name) for name in _CITY_LISTS if defines("address", code, name)), ()))


def _has_addresses(code: str) -> bool:
    # Streets are named after people, and a locale that has none gets English ones.
    has_people = locale_of(code).language == "en" or locale_of(code) in codes("person")
    return has_people and defines("address", code, "address_formats", "address")


@component
class RandomAddress(LocalisedEntity):
    """Random postal addresses in the format of the locale's country.

    faker draws the street, postcode and city independently, so they need not belong together. The interface follows
    text_sensitivity.

    sep: the text between the lines of an address.
    """

    sep: str = "\n"

    catalogue = FakerCatalogue("addresses", _has_addresses, national=True, topic="address")

    def compose(self, code: str, uniforms: Uniforms, group: dict[str, str]) -> list[str]:
        # faker has real Hungarian cities, but invents most of those in addresses.
        real = {"city": _cities(code)} if code == "hu_HU" or bundled_list("cities", code) else {}
        addresses = fill_formats("address", code, uniforms, lambda faker: faker.address(), **real)
        if code in _MISSPELT:
            addresses = [address.replace(*_MISSPELT[code]) for address in addresses]
        return [self.sep.join(" ".join(line.split()).strip(" ,") for line in each.splitlines()) for each in addresses]


@component
class RandomCity(LocalisedEntity):
    """Random names of real cities, towns and villages in the locale's country.

    They are drawn uniformly from faker's list, or for some locales from a model-written one. The interface follows
    text_sensitivity.
    """

    catalogue = FakerCatalogue("cities", _cities, national=True, topic="address")


@component
class RandomCountry(LocalisedEntity):
    """Random names of the world's countries and territories, in the locale's language.

    They are drawn uniformly from Unicode's CLDR data, through Babel. The interface follows text_sensitivity.
    """

    catalogue = cldr.CldrCatalogue("names of countries", cldr.countries)
