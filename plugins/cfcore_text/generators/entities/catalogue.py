"""Which locale's data serves a tag: its own, a sibling's, or none."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from cfcore import InputError
from cfcore_text.generators.entities.full_locale import FullLocale, expanded

#: faker's territory for Arabic at large.
_ANYWHERE = "AA"


class Source(NamedTuple):
    #: What the library calls the locale whose data is used.
    code: str
    #: What to tell the user, if that is a sibling of the locale asked for.
    note: str | None


@dataclass(frozen=True)
class Catalogue(ABC):
    """The locales in which a library has one kind of thing."""

    #: The kind, in the plural, as messages name it.
    things: str
    #: Tells from a locale's code whether the library has real data for it, and not a stand-in.
    has_data: Callable[[str], object]
    #: Whether the things belong to a country, so that a sibling's are foreign.
    national: bool = False

    @abstractmethod
    def codes(self) -> Mapping[FullLocale, str]:
        """Return every locale that may have data, with its code."""

    def choices(self) -> list[str]:
        """Return the tags that an error offers."""
        return sorted(str(locale) for locale, code in self.codes().items() if self.has_data(code))

    def source(self, tag: str) -> Source:
        if source := self.find(tag):
            return source
        raise InputError(f"there are no {self.things} for {tag!r}. Locales that work: {', '.join(self.choices())}.")

    def find(self, tag: str) -> Source | None:
        asked, codes = expanded(tag), self.codes()
        home = expanded(asked.writing).territory

        def distance(locale: FullLocale) -> tuple[bool, bool, bool, str]:
            return locale != asked, locale.territory != home, locale.territory != _ANYWHERE, locale.territory

        siblings = (locale for locale in codes if (locale.language, locale.script) == (asked.language, asked.script))
        for locale in sorted(siblings, key=distance):
            if self.has_data(codes[locale]):
                return Source(codes[locale], None if locale == asked else self._note(tag, locale))
        return None

    def _note(self, tag: str, sibling: FullLocale) -> str:
        from babel import Locale

        asked = tag if "_" in tag else f"{tag} ({expanded(tag)})"
        note = f"There are no {self.things} for {asked}, so those of {sibling} are used."
        if self.national:
            return f"{note} They are of another country: {Locale('en').territories[sibling.territory]}."
        return note
