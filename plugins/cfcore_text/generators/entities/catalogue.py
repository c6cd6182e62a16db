"""Find the locale whose data is used for a tag: its own, or a sibling of the same language and script."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from cfcore import InputError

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


#: faker's territory for Arabic at large.
_ANYWHERE = "AA"


class Source(NamedTuple):
    #: What the library calls the locale whose data is used.
    code: str
    #: What to tell the user, if that is a sibling of the locale asked for.
    note: str | None


@dataclass(frozen=True)
class Catalogue(ABC):
    """The locales for which faker or Babel has one kind of entity."""

    #: What messages call the entities, such as "phone numbers".
    kind: str
    #: Returns the entries for a locale's code, or just True. It is false where the library has only a stand-in.
    data: Callable[[str], Any]
    #: Whether the entities belong to a country, so that a sibling's are foreign.
    national: bool = False

    @abstractmethod
    def codes(self) -> Mapping[FullLocale, str]:
        """Return every locale that may have data, with its code."""

    def choices(self) -> list[str]:
        """Return the tags that an error offers."""
        return sorted(str(locale) for locale, code in self.codes().items() if self.data(code))

    def source(self, tag: str) -> Source:
        if source := self.find(tag):
            return source
        raise InputError(f"there are no {self.kind} for {tag!r}. Locales that work: {', '.join(self.choices())}.")

    def find(self, tag: str) -> Source | None:
        asked, codes = expand_locale(tag), self.codes()
        home = expand_locale(asked.writing).territory

        def distance(locale: FullLocale) -> tuple[bool, bool, bool, str]:
            return locale != asked, locale.territory != home, locale.territory != _ANYWHERE, locale.territory

        siblings = (locale for locale in codes if (locale.language, locale.script) == (asked.language, asked.script))
        for locale in sorted(siblings, key=distance):
            if self.data(codes[locale]):
                return Source(codes[locale], None if locale == asked else self._note(tag, locale))
        return None

    def _note(self, tag: str, sibling: FullLocale) -> str:
        from babel import Locale

        asked = tag if "_" in tag else f"{tag} ({expand_locale(tag)})"
        note = f"There are no {self.kind} for {asked}, so those of {sibling} are used."
        if self.national:
            return f"{note} They are of another country: {Locale('en').territories[sibling.territory]}."
        return note
