"""The parts of a date."""

from cfcore import component
from cfcore_text.generators.entities import cldr
from cfcore_text.generators.entities.base import ListedEntity, LocalisedEntity
from cfcore_text.generators.entities.picking import Chance, pick


@component
class RandomYear(ListedEntity):
    """Years from 1950 to 2025."""

    table = tuple(map(str, range(1950, 2026)))


@component
class RandomDay(ListedEntity):
    """Days of the month, from 1 to 31."""

    table = tuple(map(str, range(1, 32)))


@component
class RandomMonth(LocalisedEntity):
    """Names of months, in the form that they have outside a date."""

    catalogue = cldr.CldrCatalogue("names of months", cldr.months)

    def compose(self, code: str, chance: Chance, group: dict[str, str]) -> list[str]:
        return pick(cldr.months(code), chance[:, 0])


@component
class RandomDayOfWeek(LocalisedEntity):
    """Names of the days of the week, in the form that they have outside a date."""

    catalogue = cldr.CldrCatalogue("names of weekdays", cldr.weekdays)

    def compose(self, code: str, chance: Chance, group: dict[str, str]) -> list[str]:
        return pick(cldr.weekdays(code), chance[:, 0])
