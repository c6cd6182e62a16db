"""Words and currencies from Unicode's CLDR, through Babel."""

import datetime
import functools
import re
from collections.abc import Mapping

from cfcore_text.generators.entities.catalogue import Catalogue, FullLocale, expand_locale
from cfcore_text.strings.locales import locale_name

#: Unions, parts of countries and test codes, which CLDR lists among its territories.
_NOT_COUNTRIES = {"AC", "CP", "CQ", "DG", "EA", "EU", "EZ", "IC", "QO", "TA", "UN", "XA", "XB", "ZZ"}
#: With fewer than this, a locale has little but the names of its own country and a few large ones.
_ENOUGH_COUNTRIES = 100
#: Prices are in the currency of this day, so that they never depend on the day of the run.
_CURRENCY_DAY = datetime.date(2026, 6, 1)
_WITHOUT_VARIANT = re.compile(r"[a-z]{2,3}(_[A-Z][a-z]{3})?(_[A-Z]{2}|_\d{3})?")


class CldrCatalogue(Catalogue):
    @staticmethod
    @functools.cache
    def codes() -> Mapping[FullLocale, str]:
        from babel import localedata

        # In this order pt_PT replaces pt, whose data is Brazil's.
        codes = sorted(filter(_WITHOUT_VARIANT.fullmatch, localedata.locale_identifiers()))
        return {expand_locale(code): code for code in codes}

    def choices(self) -> list[str]:
        # Languages only, as there are some nine hundred locales.
        languages = filter(self.find, {locale.writing for locale in self.codes()})
        # A user's "br" means Brazil, so Breton needs its country.
        return sorted(tag if locale_name(tag) == tag else str(expand_locale(tag)) for tag in languages)


@functools.cache
def _calendar_names(code: str, unit: str) -> tuple[str, ...]:
    """Return the stand-alone names, or none if any is a placeholder such as "M01" or "Mon"."""
    from babel import Locale

    # Before 2.19, Babel could answer this in whichever language it had been asked for first.
    own, root = (getattr(Locale.parse(each), unit)["stand-alone"]["wide"] for each in (code, "root"))
    names = tuple(own[number] for number in sorted(own))
    return names if len(set(names) - set(root.values())) == len(names) else ()


months = functools.partial(_calendar_names, unit="months")
weekdays = functools.partial(_calendar_names, unit="days")


@functools.cache
def countries(code: str) -> tuple[str, ...]:
    from babel import Locale

    named = sorted(Locale.parse(code).territories.items())
    names = tuple(name for key, name in named if key.isalpha() and key not in _NOT_COUNTRIES)
    return names if len(names) >= _ENOUGH_COUNTRIES else ()


def currency(territory: str) -> str | None:
    """Return the code of a territory's currency. Where there are several, its own goes first."""
    from babel.numbers import get_territory_currencies

    in_use = get_territory_currencies(territory, _CURRENCY_DAY)
    return min(in_use, key=lambda code: not code.startswith(territory), default=None)
