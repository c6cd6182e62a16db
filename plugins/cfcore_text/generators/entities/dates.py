"""Generators of years, months, days and weekdays."""

from cfcore import component
from cfcore_text.generators.entities import cldr
from cfcore_text.generators.entities.base import ListedEntity, LocalisedEntity


@component
class RandomYear(ListedEntity):
    """Random years from 1950 to 2025.

    Each is equally likely. The interface follows text_sensitivity.
    """

    table = tuple(map(str, range(1950, 2026)))


@component
class RandomDay(ListedEntity):
    """Random days of the month, from 1 to 31.

    Each is equally likely. The interface follows text_sensitivity.
    """

    table = tuple(map(str, range(1, 32)))


@component
class RandomMonth(LocalisedEntity):
    """Random names of months, in the form that they have outside a date.

    They are drawn uniformly from Unicode's CLDR data, through Babel. The interface follows text_sensitivity.
    """

    catalogue = cldr.CldrCatalogue("names of months", cldr.months)


@component
class RandomDayOfWeek(LocalisedEntity):
    """Random names of the days of the week, in the form that they have outside a date.

    They are drawn uniformly from Unicode's CLDR data, through Babel. The interface follows text_sensitivity.
    """

    catalogue = cldr.CldrCatalogue("names of weekdays", cldr.weekdays)
