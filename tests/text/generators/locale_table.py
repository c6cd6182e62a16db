"""Rewrite the table at the end of docs/locales.md: python tests/text/generators/locale_table.py"""

from pathlib import Path

import babel
import faker
from faker.config import AVAILABLE_LOCALES

from cfcore.errors import InputError
from cfcore_text.generators.entities import contacts, dates, money, people, places

PAGE = Path(__file__).parents[3] / "docs" / "locales.md"
START = "<!-- Everything below is written by tests/text/generators/locale_table.py. -->\n"
VERSIONS = f"faker {faker.VERSION} and Babel {babel.__version__}"
OWN, SIBLING, NONE = "●", "○", "·"

ENTITIES = {
    "Name": people.RandomName,
    "First": people.RandomFirstName,
    "Last": people.RandomLastName,
    "E-mail": contacts.RandomEmail,
    "Address": places.RandomAddress,
    "City": places.RandomCity,
    "Phone": contacts.RandomPhoneNumber,
    "Plate": contacts.RandomLicensePlate,
    "Country": places.RandomCountry,
    "Month": dates.RandomMonth,
    "Weekday": dates.RandomDayOfWeek,
    "Price": money.RandomPriceTag,
}
#: faker's odd codes, and the tag for what each means.
RENAMED = {"dk_DK": "da_DK", "en_MS": "en_MY", "es_CA": "ca_ES", "fr_QC": "fr_CA", "no_NO": "nb_NO"}
RENAMED |= {"tl_PH": "fil_PH", "tw_GH": "ak_GH", "de": "de_DE", "en": "en_US", "es": "es_ES", "th": "th_TH"}


def support(entity, tag):
    try:
        return SIBLING if entity(tag).notes else OWN
    except InputError:
        return NONE


def table():
    rows = {}
    for tag in sorted({RENAMED.get(code, code) for code in AVAILABLE_LOCALES}):
        rows.setdefault(tuple(support(entity, tag) for entity in ENTITIES.values()), []).append(tag)
    fullest_first = sorted(rows, key=lambda marks: (-marks.count(OWN), -marks.count(SIBLING), rows[marks]))
    lines = [["Locales", *ENTITIES], ["---", *[":-:"] * len(ENTITIES)]]
    lines += [[", ".join(rows[marks]), *marks] for marks in fullest_first]
    legend = f"With {VERSIONS}: {OWN} the locale's own data, {SIBLING} a sibling's, {NONE} none."
    return f"\n{legend}\n\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


if __name__ == "__main__":
    rules = PAGE.read_text(encoding="utf-8").partition(START)[0]
    PAGE.write_text(rules + START + table(), encoding="utf-8")
