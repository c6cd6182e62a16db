"""The surnames that a man or a woman can have in a locale."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator

from cfcore_text.generators.entities.faker_data import defines, locale_of, provider
from cfcore_text.generators.entities.first_names import OTHER_SEX, first_names
from cfcore_text.generators.entities.word_lists import bundled_list, clean_names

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
    names = set(_listed(code, sex)).difference(bundled_list("doubtful_surnames", code))
    if sex == "male":
        names.difference_update(bundled_list("womens_surnames", code))
    return clean_names(name for name in names if not (others and re.search(others, name)))


def _listed(code: str, sex: str) -> Iterable[str]:
    person = provider("person", code)
    names: Iterable[str] = ()
    match code:
        case "bg_BG":
            names = bundled_list("surnames", code)
        case "et_EE":  # The full list adds Russian surnames, in the masculine only.
            names = person.last_names_est
        case "ga_IE":  # Those whose feminine follows the rule.
            names = filter(re.compile(r"(Ó|Mac) [BCDFGLMNPRST][^h ]\w+").fullmatch, person.last_names)
        case "is_IS":
            names = _icelandic_patronymics()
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


def _icelandic_patronymics() -> Iterator[str]:
    for father in first_names("is_IS", "male"):
        for ending, genitive in _GENITIVES.items():
            if father.endswith(ending):
                yield f"{father.removesuffix(ending)}{genitive}son"
