"""People's names, by language and sex."""

from collections.abc import Sequence

from cfcore import component
from cfcore.toolkit import Items, located
from cfcore_text.generators.entities.base import LocalisedEntity, Uniforms, pick, refuse_repeats
from cfcore_text.generators.entities.faker_data import FakerCatalogue, defines, locale_of
from cfcore_text.generators.entities.names import SEXES, Sex, first_names, surnames


def _has_first_names(code: str) -> bool:
    return defines("person", code, "first_names", "first_names_male") and all(first_names(code, sex) for sex in SEXES)


def _has_surnames(code: str) -> bool:
    return all(surnames(code, sex) for sex in SEXES)


def _has_full_names(code: str) -> bool:
    # The first names may be shared, as those of the Arabic locales are.
    return _has_surnames(code) and all(first_names(code, sex) for sex in SEXES)


@component
class PersonEntity(LocalisedEntity):
    """The base of the entities that also depend on a person's sex.

    sex: "male", "female" or both, which then take turns.
    """

    sex: Items[Sex] = SEXES

    def __post_init__(self) -> None:
        super().__post_init__()
        with located("sex"):
            refuse_repeats(self.sex)

    def attribute_values(self) -> dict[str, Sequence[str]]:
        return super().attribute_values() | {"sex": self.sex}


@component
class RandomFirstName(PersonEntity):
    """Random first names, with the attributes `language` and `sex`.

    They are drawn uniformly from faker's list for the locale and sex, or for some locales from a model-written one.
    Names that are listed for both sexes are left out. The interface follows text_sensitivity.
    """

    catalogue = FakerCatalogue("first names by sex", _has_first_names, topic="person")

    def compose(self, code: str, uniforms: Uniforms, group: dict[str, str]) -> list[str]:
        return pick(first_names(code, group["sex"]), uniforms[:, 0])


@component
class RandomLastName(PersonEntity):
    """Random surnames, with the attributes `language` and `sex`.

    They are drawn uniformly from faker's list for the locale, or for Bulgarian from a model-written one. Women get the
    feminine form where the language has one. The interface follows text_sensitivity.
    """

    catalogue = FakerCatalogue("last names", _has_surnames, topic="person")

    def compose(self, code: str, uniforms: Uniforms, group: dict[str, str]) -> list[str]:
        return pick(surnames(code, group["sex"]), uniforms[:, 0])


@component
class RandomName(PersonEntity):
    """Random full names without titles, with the attributes `language` and `sex`.

    A first name and a surname of the same sex are drawn from the lists of `RandomFirstName` and `RandomLastName`, and
    joined in the locale's own order. The interface follows text_sensitivity.
    """

    catalogue = FakerCatalogue("names by sex", _has_full_names, topic="person")
    uniforms_per_text = 3

    def compose(self, code: str, uniforms: Uniforms, group: dict[str, str]) -> list[str]:
        sex = group["sex"]
        first, last = first_names(code, sex), surnames(code, sex)
        parts = pick(first, uniforms[:, 0]), pick(last, uniforms[:, 1]), pick(last, uniforms[:, 2])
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
