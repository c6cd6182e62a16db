"""A locale's names in ASCII, as people spell them in e-mail addresses."""

# ruff: noqa: RUF001 (letters of other scripts are the subject here)

import functools
import re
from collections.abc import Iterable

from cfcore_text.generators.entities.faker_data import defines, locale_of, provider
from cfcore_text.generators.entities.first_names import first_names
from cfcore_text.generators.entities.surnames import surnames

#: Scripts that can be turned into ASCII a letter at a time. Arabic or Thai would lose its vowels.
_ALPHABETS = {"Armn", "Cyrl", "Geor", "Grek", "Kore", "Latn"}

#: Letters that a language spells otherwise than faker's one table for all languages does.
_SPELLINGS = {
    "az": "ə=a",
    "bg": "щ=sht ъ=a я=ya ю=yu й=y х=h",
    "de": "ä=ae ö=oe ü=ue",
    "el": "αυ=av αύ=av ευ=ev εύ=ev β=v η=i ή=i φ=f χ=ch",
    "hy": "ու=u ռ=r",
    "mk": "х=h ц=c",
    "uk": "г=h и=y ї=i",
}


@functools.cache
def ascii_names(code: str, sex: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return first names and surnames that go together. There are none if the locale has no spelling in ASCII."""
    locale, person = locale_of(code), provider("person", code)
    if locale.script in _ALPHABETS:
        first, last = first_names(code, sex), surnames(code, sex)
    elif defines("person", code, "last_romanized_names"):
        first, last = person.first_romanized_names, person.last_romanized_names
    else:
        return (), ()
    return _in_ascii(first, locale.language), _in_ascii(last, locale.language)


def _in_ascii(names: Iterable[str], language: str) -> tuple[str, ...]:
    from faker.decode import unidecode

    spellings = [pair.split("=") for pair in _SPELLINGS.get(language, "").split()]

    def spelt(name: str) -> str:
        name = name.lower()
        for letter, spelling in spellings:
            name = name.replace(letter, spelling)
        return re.sub("[^a-z]", "", unidecode(name).lower())

    return tuple(sorted(set(map(spelt, names)) - {""}))
