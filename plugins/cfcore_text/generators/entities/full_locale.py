"""Expand a locale tag such as "nl" or "zh_TW" to its language, script and territory."""

import functools
from typing import NamedTuple

#: Codes in common use, and those that CLDR files their data under.
_LANGUAGES = {"no": "nb"}
_TERRITORIES = {"QC": "CA", "UK": "GB"}
#: CLDR's likeliest Portuguese is Brazil's, for which there is the alias "br".
_HOMES = {"pt": "PT"}


class FullLocale(NamedTuple):
    language: str
    script: str
    territory: str

    @property
    def writing(self) -> str:
        """The shortest tag for the language in this script. Locales that share it are siblings."""
        return self.language if self.script == expand_locale(self.language).script else f"{self.language}_{self.script}"

    def __str__(self) -> str:
        """Return the usual tag, which leaves out the script if that is the default one."""
        short = f"{self.language}_{self.territory}"
        return short if expand_locale(short) == self else "_".join(self)


@functools.cache
def expand_locale(tag: str) -> FullLocale:
    """Fill in what a tag in standard spelling leaves out. A part that CLDR cannot tell stays empty."""
    from babel.core import get_global

    language, *parts = tag.split("_")
    language, *implied = (_LANGUAGES.get(language) or get_global("language_aliases").get(language, language)).split("_")
    script = next((part for part in parts + implied if len(part) == 4), "")
    territory = next((_TERRITORIES.get(part, part) for part in parts + implied if len(part) != 4), "")

    likely = get_global("likely_subtags")
    keys = (f"{language}_{script}", f"{language}_{territory}", language)
    _, likely_script, likely_territory = next((likely[key] for key in keys if key in likely), "__").split("_")
    return FullLocale(language, script or likely_script, territory or _HOMES.get(language, likely_territory))
