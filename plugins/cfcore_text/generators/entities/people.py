"""People's names by locale and sex: the lists, their spellings in ASCII, and the generators."""

# ruff: noqa: RUF001 (letters of other scripts are the subject here)

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, TypeAlias

from cfcore import component
from cfcore.toolkit import Items, located
from cfcore_text.generators.entities.base import LocalisedEntity, Uniforms, pick, refuse_repeats
from cfcore_text.generators.entities.faker_data import (
    FakerCatalogue,
    bundled_list,
    clean_names,
    defines,
    locale_of,
    provider,
)

Sex: TypeAlias = Literal["male", "female"]
SEXES: tuple[Sex, ...] = ("male", "female")
OTHER_SEX = {"male": "female", "female": "male"}
#: Locales that inherit another's first names in faker, and so its mistakes.
_INHERITED = {"ar_PS": "ar_AA", "ar_SA": "ar_AA"}


@functools.cache
def first_names(code: str, sex: str) -> tuple[str, ...]:
    """Return the names that are listed for this sex alone. There are none if the locale's list is not by sex."""
    unisex = getattr(provider("person", code), "first_names_unisex", ())
    doubtful = bundled_list("doubtful_first_names", _INHERITED.get(code, code))
    unfit = {*_listed_first_names(code, OTHER_SEX[sex]), *unisex, *doubtful}
    return tuple(name for name in _listed_first_names(code, sex) if name not in unfit)


def _listed_first_names(code: str, sex: str) -> tuple[str, ...]:
    person = provider("person", code)
    match code:
        case "et_EE":  # The full lists add Russian names, which the surnames would not match.
            names = getattr(person, f"first_names_{sex}_est")
        case "lt_LT":  # There is one list, but a Lithuanian name ends in s just if it is a man's.
            names = [name for name in person.first_names if name.endswith("s") == (sex == "male")]
        case _:
            names = bundled_list(f"{sex}_names", code) or getattr(person, f"first_names_{sex}", ())
    return clean_names(names)


#: Languages in which most surnames show the sex, so that one list for everybody will not do.
_INFLECTING = {"az", "be", "bg", "cs", "el", "kk", "ky", "lv", "mk", "ru", "sk", "tg", "uk"}

#: Surnames of one sex, which faker lists for the other too.
_ONLY_FOR = {
    "male": {
        "en_KE": "^Kip",
        "et_EE": "(ov|ev|Lukin)$",
        "hy_AM": "ով$",
        "ka_GE": "(ევი|ოვი)$",
        "sw": "^Kip",
        "uk_UA": "(шин|ній)$",
    },
    "female": {"en_IN": "^(Devi|Kaur)$", "en_KE": "^(Chep|Jep)", "ka_GE": "(ევა|ოვა)$", "or_IN": "^ଦେବୀ$"},
}

#: Endings of Icelandic men's names whose genitive is regular. faker's own genitives are often wrong.
_GENITIVES = {"geir": "geirs", "grímur": "gríms", "leifur": "leifs", "mundur": "mundar", "ólfur": "ólfs", "þór": "þórs"}


def _irish_feminine(surname: str) -> str:
    """Turn Ó Briain into Ní Bhriain, and Mac Cába into Nic Cába."""
    particle, name = surname.split()
    unchanged = "[LNR]|S[cfmpt]" if particle == "Ó" else "[LNRCG]|S[cfmpt]"
    lenited = name if re.match(unchanged, name) else f"{name[0]}h{name[1:]}"
    return f"{'Ní' if particle == 'Ó' else 'Nic'} {lenited}"


#: How a man's surname becomes a woman's, where faker has no true feminine forms.
_FEMININE: dict[str, Callable[[str], str]] = {
    "bg_BG": lambda name: name + "\N{CYRILLIC SMALL LETTER A}",
    "ga_IE": _irish_feminine,
    "is_IS": lambda name: name.removesuffix("son") + "dóttir",
    "lt_LT": lambda name: re.sub("(as|is|ys|i?us|a)$", "ienė", name),
    "pl_PL": lambda name: re.sub("(?<=[scz]k)i$", "a", name),
    "uz_UZ": lambda name: name + "a",
}


@functools.cache
def surnames(code: str, sex: str) -> tuple[str, ...]:
    """Return the surnames in the form for this sex. There are none if that form is not known."""
    if sex == "female" and code in _FEMININE:
        return clean_names(map(_FEMININE[code], surnames(code, "male")))
    others = _ONLY_FOR[OTHER_SEX[sex]].get(code)
    names = set(_listed_surnames(code, sex)).difference(bundled_list("doubtful_surnames", code))
    if sex == "male":
        names.difference_update(bundled_list("womens_surnames", code))
    return clean_names(name for name in names if not (others and re.search(others, name)))


def _listed_surnames(code: str, sex: str) -> Iterable[str]:
    person = provider("person", code)
    names: Iterable[str] = ()
    match code:
        case "bg_BG":
            names = bundled_list("surnames", code)
        case "et_EE":  # The full list adds Russian surnames, in the masculine only.
            names = person.last_names_est
        case "ga_IE":  # Those whose feminine follows the rule.
            names = filter(re.compile(r"(Ó|Mac) [BCDFGLMNPRST][^h ]\w+").fullmatch, person.last_names)
        case "is_IS":  # Patronymics.
            pairs = itertools.product(first_names(code, "male"), _GENITIVES.items())
            names = (f"{man.removesuffix(end)}{genitive}son" for man, (end, genitive) in pairs if man.endswith(end))
        case "lt_LT":
            names = person.last_names
        case "nl_NL":  # The longer ones are medieval nobles'.
            names = filter(re.compile(r"((van|de[nr]?|te[nr]?|'t) )*[A-Z]\w+").fullmatch, person.last_names)
        case "pl_PL":
            names = person.male_last_names
        case "ta_IN":  # The father's name serves as one.
            names = first_names(code, "male")
        case _ if defines("person", code, f"last_names_{sex}"):
            names = getattr(person, f"last_names_{sex}")
        case _ if defines("person", code, "last_names") and locale_of(code).language not in _INFLECTING:
            names = person.last_names
    return names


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
    if locale.language == "vi":
        return "{1} Thị {0}" if sex == "female" else "{1} Văn {0}"
    if locale.language == "es" and locale.territory != "AR":
        return "{0} {1} {2}"
    return {"ko": "{1}{0}", "zh": "{1}{0}", "hu": "{1} {0}", "ja": "{1} {0}"}.get(locale.language, "{0} {1}")
