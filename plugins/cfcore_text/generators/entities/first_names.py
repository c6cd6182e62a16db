"""The first names of each sex in a locale."""

import functools
from typing import Literal, TypeAlias

from cfcore_text.generators.entities.faker_data import provider
from cfcore_text.generators.entities.word_lists import bundled_list, clean_names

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
    unfit = {*_listed(code, OTHER_SEX[sex]), *unisex, *doubtful}
    return tuple(name for name in _listed(code, sex) if name not in unfit)


def _listed(code: str, sex: str) -> tuple[str, ...]:
    person = provider("person", code)
    match code:
        case "et_EE":  # The full lists add Russian names, which the surnames would not match.
            names = getattr(person, f"first_names_{sex}_est")
        case "lt_LT":  # There is one list, but a Lithuanian name ends in s just if it is a man's.
            names = [name for name in person.first_names if name.endswith("s") == (sex == "male")]
        case _:
            names = bundled_list(f"{sex}_names", code) or getattr(person, f"first_names_{sex}", ())
    return clean_names(names)
