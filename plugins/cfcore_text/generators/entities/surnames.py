"""The surnames that a man or a woman can have in a locale."""

import functools
import re
from collections.abc import Iterable

from cfcore_text.generators.entities.faker_data import declares, locale_of, provider
from cfcore_text.generators.entities.first_names import OTHER_SEX, first_names
from cfcore_text.generators.entities.word_lists import own_list, tidied

#: Languages in which most surnames show the sex, so that one list for everybody will not do.
_INFLECTING = {
    "az",
    "be",
    "bg",
    "cs",
    "el",
    "ga",
    "is",
    "kk",
    "ky",
    "lt",
    "lv",
    "mk",
    "pl",
    "ru",
    "sk",
    "tg",
    "uk",
    "uz",
}

#: Surnames of one sex, which faker lists for the other too.
_ONLY_FOR = {
    "male": {
        "en_KE": "^Kip",
        "et_EE": "(ov|ev)$",
        "hy_AM": "ով$",
        "ka_GE": "(ევი|ოვი)$",
        "uk_UA": "(шин|ній)$",
    },
    "female": {
        "en_IN": "^(Devi|Kaur)$",
        "en_KE": "^(Chep|Jep)",
        "ka_GE": "(ევა|ოვა)$",
        "or_IN": "^ଦେବୀ$",
    },
}

#: Endings of Icelandic men's names whose genitive is regular. faker's own genitives are often wrong.
_GENITIVES = {"geir": "geirs", "grímur": "gríms", "leifur": "leifs", "mundur": "mundar", "ólfur": "ólfs", "þór": "þórs"}


@functools.cache
def surnames(code: str, sex: str) -> tuple[str, ...]:
    """Return the surnames in the form for this sex. There are none if that form is not known."""
    unfit = _ONLY_FOR[OTHER_SEX[sex]].get(code)
    misfiled = own_list("misfiled", code)
    names = tidied(_listed(code, sex))
    return tuple(name for name in names if name not in misfiled and not (unfit and re.search(unfit, name)))


def _listed(code: str, sex: str) -> Iterable[str]:
    person, female = provider("person", code), sex == "female"
    names: Iterable[str]
    match code:
        case "bg_BG" | "uz_UZ":  # All end in -ov or -ev. faker makes its Uzbek women's from women's first names.
            names = own_list("surnames", code) or person.last_names_male
            return (
                (name + ("\N{CYRILLIC SMALL LETTER A}" if code == "bg_BG" else "a") for name in names)
                if female
                else names
            )
        case "et_EE":
            names = person.last_names_est
        case "ga_IE":
            names = [name for name in person.last_names if re.fullmatch(r"(Ó|Mac) [BCDFGLMNPRST][^h ]\w+", name)]
            return map(_irish_daughter, names) if female else names
        case "is_IS":
            return (f"{father}{'dóttir' if female else 'son'}" for father in _icelandic_genitives())
        case "lt_LT":
            names = person.last_names
            return (re.sub("(as|is|ys|i?us|a)$", "ienė", name) for name in names) if female else names
        case "pl_PL":
            names = person.male_last_names
            return (re.sub("(?<=[scz]k)i$", "a", name) for name in names) if female else names
        case "ta_IN":  # The father's name serves as one.
            return first_names(code, "male")
        case _ if declares("person", code, f"last_names_{sex}"):
            names = getattr(person, f"last_names_{sex}")
        case _ if declares("person", code, "last_names") and locale_of(code).language not in _INFLECTING:
            names = person.last_names
        case _:
            return ()
    return names


def _irish_daughter(surname: str) -> str:
    """Turn Ó Briain into Ní Bhriain, and Mac Cába into Nic Cába."""
    particle, name = surname.split()
    resists = "[LNR]|S[cfmpt]" if particle == "Ó" else "[LNRCG]|S[cfmpt]"
    lenited = name if re.match(resists, name) else f"{name[0]}h{name[1:]}"
    return f"{'Ní' if particle == 'Ó' else 'Nic'} {lenited}"


def _icelandic_genitives() -> Iterable[str]:
    for name in first_names("is_IS", "male"):
        for ending, genitive in _GENITIVES.items():
            if name.endswith(ending):
                yield name.removesuffix(ending) + genitive
