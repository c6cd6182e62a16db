"""The names of people that are recognised, and those that a locale draws from."""

import functools
from typing import Literal, TypeAlias

from cfcore_text.concepts.table import fold
from cfcore_text.generators.entities.people import SEXES, RandomFirstName, first_names, surnames
from cfcore_text.grammars.english.vocabulary import WORDS
from cfcore_text.perturbations.entities.base import data_code
from cfcore_text.perturbations.entities.gazetteer import gazetteer
from cfcore_text.perturbations.entities.prose import CUES, is_listed_word

#: A given name's sex, or "surname". A name such as Scott that stands alone may be a "male or surname".
Kind: TypeAlias = Literal["male", "female", "unisex", "surname", "male or surname"]

#: The locales whose names are known in any English text, besides those of the locale itself.
_COMMON = ("en_US", "en_GB", "en_NZ", "en_IE")
#: Their given names may be anything in an English text, so they count only where the context shows a person.
_ABROAD = ("de_DE", "en_IN", "en_KE", "es_ES", "fr_FR", "it_IT", "nl_NL", "pl_PL", "pt_BR", "sv_SE", "tr_TR")


def is_doubtful(word: str) -> bool:
    """Say whether a name is also an ordinary word, a place or a brand."""
    return is_listed_word(word) or word in CUES["brands"] or (word,) in gazetteer() or word in CUES["name_places"]


class NameLists:
    """The names that are recognised, and those that a locale draws from."""

    def __init__(self, code: str) -> None:
        self.given: dict[str, Kind] = {}
        for sex in SEXES:
            listed = (fold(name) for each in (*_COMMON, code) for name in first_names(each, sex))
            for name in {*listed, *CUES[f"{sex}_names"]} - CUES["never_names"]:
                self.given[name] = "unisex" if name in self.given else sex
        self.given.update(dict.fromkeys(CUES["unisex_names"] | CUES["leaning_names"], "unisex"))
        listed = (fold(name) for each in ("en_US", "en_GB", code) for name in surnames(each, "male"))
        self.surnames = {*listed, *CUES["surnames"]} - CUES["never_names"]

        self.pools: dict[Kind, list[str]] = {
            sex: [name for name in first_names(code, sex) if self.given.get(fold(name)) == sex] for sex in SEXES
        }
        self.pools["unisex"] = sorted(map(str.title, CUES["unisex_names"]))
        self.pools["surname"] = [
            name
            for name in surnames(code, "male")
            # faker spells "Mcdonald" and "Obrien".
            if fold(name) not in self.given and not name.startswith(("Mc", "Ob", "Oc", "Od", "On"))
        ]
        self.pools["male or surname"] = [name for name in first_names("en_US", "male") if is_often_surname(name)]
        self.pools["male"] = [name for name in self.pools["male"] if not is_often_surname(name)]
        for kind, names in self.pools.items():
            self.pools[kind] = [name for name in names if _is_neutral(name)]

    def sex(self, word: str) -> Kind | None:
        """Return the sex of a given name, which may be a double one such as Mary-Jane."""
        first, *others = (self.given.get(part) for part in word.split("-"))
        return first if all(other == first for other in others) else None


def is_often_surname(name: str) -> bool:
    return fold(name) in CUES["often_surnames"]


def _is_neutral(name: str) -> bool:
    """Say whether a name can be read as nothing else, and brings no known figure to mind."""
    word = fold(name)
    return name.isalpha() and not (is_doubtful(word) or word in WORDS["famous_surnames"] or word in CUES["never_names"])


@functools.cache
def name_lists(locale: str) -> NameLists:
    return NameLists(data_code(RandomFirstName.catalogue, locale))


@functools.cache
def rare_names() -> dict[str, Kind]:
    """Return the given names of other countries, each with its sex."""
    names: dict[str, Kind] = {}
    for sex in SEXES:
        for name in {fold(name) for code in _ABROAD for name in first_names(code, sex)}:
            names[name] = "unisex" if name in names else sex
    return names
