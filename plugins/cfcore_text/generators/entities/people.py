"""People's names, by language and sex."""

from collections.abc import Sequence

from cfcore import component
from cfcore.toolkit import Items, located
from cfcore_text.generators.entities.base import LocalisedEntity, refuse_repeats
from cfcore_text.generators.entities.faker_data import FakerCatalogue, declares, locale_of
from cfcore_text.generators.entities.first_names import SEXES, Sex, first_names
from cfcore_text.generators.entities.picking import Chance, pick
from cfcore_text.generators.entities.surnames import surnames


def _has_first_names(code: str) -> bool:
    return declares("person", code, "first_names", "first_names_male") and all(first_names(code, sex) for sex in SEXES)


def _has_surnames(code: str) -> bool:
    return all(surnames(code, sex) for sex in SEXES)


def _has_full_names(code: str) -> bool:
    # The first names may be shared, as those of the Arabic locales are.
    return _has_surnames(code) and all(first_names(code, sex) for sex in SEXES)


@component
class PersonEntity(LocalisedEntity):
    """An entity that also depends on a person's sex."""

    sex: Items[Sex] = SEXES

    def __post_init__(self) -> None:
        super().__post_init__()
        with located("sex"):
            refuse_repeats(self.sex)

    def attribute_values(self) -> dict[str, Sequence[str]]:
        return super().attribute_values() | {"sex": self.sex}


@component
class RandomFirstName(PersonEntity):
    """First names. One that the locale lists for both sexes is never given."""

    catalogue = FakerCatalogue("first names by sex", _has_first_names, topic="person")

    def compose(self, code: str, chance: Chance, group: dict[str, str]) -> list[str]:
        return pick(first_names(code, group["sex"]), chance[:, 0])


@component
class RandomLastName(PersonEntity):
    """Surnames, in the feminine form for women where the language has one."""

    catalogue = FakerCatalogue("last names", _has_surnames, topic="person")

    def compose(self, code: str, chance: Chance, group: dict[str, str]) -> list[str]:
        return pick(surnames(code, group["sex"]), chance[:, 0])


@component
class RandomName(PersonEntity):
    """Full names without titles, in the locale's own order."""

    catalogue = FakerCatalogue("names by sex", _has_full_names, topic="person")
    choices = 3

    def compose(self, code: str, chance: Chance, group: dict[str, str]) -> list[str]:
        sex = group["sex"]
        first, last = first_names(code, sex), surnames(code, sex)
        parts = pick(first, chance[:, 0]), pick(last, chance[:, 1]), pick(last, chance[:, 2])
        return list(map(_layout(code, sex).format, *parts))


def _layout(code: str, sex: str) -> str:
    """Return how a first name {0}, a surname {1} and a second surname {2} are put together."""
    locale = locale_of(code)
    match locale.language:
        case "ko" | "zh":
            return "{1}{0}"
        case "hu" | "ja":
            return "{1} {0}"
        case "vi":
            return "{1} Thị {0}" if sex == "female" else "{1} Văn {0}"
        case "es" if locale.territory != "AR":
            return "{0} {1} {2}"
        case _:
            return "{0} {1}"
