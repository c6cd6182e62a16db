"""The endings of determiners, adjectives and relative pronouns."""

import functools
from collections.abc import Mapping
from typing import Literal, NamedTuple

#: The plural has one set of endings for all genders, so it counts as a fourth.
Gender = Literal["m", "f", "n", "pl"]
Case = Literal["nom", "acc", "dat", "gen"]
#: Adjectives are weak after "der", mixed after "ein" and strong after nothing.
Strength = Literal["weak", "mixed", "strong"]
Table = Mapping[tuple[Gender, Case], str]

GENDERS: tuple[Gender, ...] = ("m", "f", "n", "pl")
CASES: tuple[Case, ...] = ("nom", "acc", "dat", "gen")
STRENGTHS: tuple[Strength, ...] = ("weak", "mixed", "strong")
ENDINGS = ("en", "er", "em", "es", "e")


def _table(*rows: str) -> Table:
    return {
        (gender, case): cell.strip("-")
        for gender, row in zip(GENDERS, rows, strict=True)
        for case, cell in zip(CASES, row.split(), strict=True)
    }


ARTICLE = _table("der den dem des", "die die der der", "das das dem des", "die die den der")
RELATIVE = _table("der den dem dessen", "die die der deren", "das das dem dessen", "die die denen deren")
LIKE_DIESER = _table("er en em es", "e e er er", "es es em es", "e e en er")
LIKE_EIN = _table("- en em es", "e e er er", "- - em es", "e e en er")
ADJECTIVE: Mapping[Strength, Table] = {
    "weak": _table("e en en en", "e e en en", "e e en en", "en en en en"),
    "mixed": _table("er en en en", "e e en en", "es es en en", "en en en en"),
    "strong": _table("er en em en", "e e er er", "es es em en", "e e en er"),
}
CONTRACTIONS = {
    ("an", "dem"): "am",
    ("bei", "dem"): "beim",
    ("in", "dem"): "im",
    ("von", "dem"): "vom",
    ("zu", "dem"): "zum",
    ("zu", "der"): "zur",
    ("an", "das"): "ans",
    ("in", "das"): "ins",
}
EXPANSIONS = {short: pair for pair, short in CONTRACTIONS.items()} | {
    f"{preposition}s": (preposition, "das") for preposition in ("auf", "für", "um", "durch")
}


class Determiner(NamedTuple):
    """A determiner's forms, and the start that they share."""

    stem: str
    forms: Table
    strength: Strength


def _declined(stem: str, endings: Table, strength: Strength, genders: tuple[Gender, ...] = GENDERS) -> Determiner:
    return Determiner(stem, {slot: stem + end for slot, end in endings.items() if slot[0] in genders}, strength)


DEFINITE = Determiner("", ARTICLE, "weak")
_DETERMINERS = (
    DEFINITE,
    *(_declined(stem, LIKE_DIESER, "weak") for stem in ("dies", "jen", "welch", "manch")),
    _declined("jed", LIKE_DIESER, "weak", ("m", "f", "n")),
    _declined("all", LIKE_DIESER, "weak", ("pl",)),
    *(_declined(stem, LIKE_EIN, "mixed", ("m", "f", "n")) for stem in ("ein", "irgendein")),
    *(_declined(stem, LIKE_EIN, "mixed") for stem in ("kein", "mein", "dein", "sein", "ihr", "unser")),
    Determiner("eu", {slot: f"eur{end}" if end else "euer" for slot, end in LIKE_EIN.items()}, "mixed"),
    *(
        Determiner("", {slot: ARTICLE[slot] + stem + end for slot, end in ADJECTIVE["weak"].items()}, "weak")
        for stem in ("selb", "jenig")
    ),
)
DETERMINERS = {form: each for each in _DETERMINERS for form in each.forms.values()} | dict.fromkeys(
    EXPANSIONS, DEFINITE
)


@functools.lru_cache(maxsize=4096)
def ending_of(word: str) -> str:
    """Return the ending that a word would have as an adjective, if any."""
    return next((ending for ending in ENDINGS if word.endswith(ending) and len(word) > len(ending) + 2), "")


@functools.lru_cache(maxsize=4096)
def stem_of(word: str) -> str:
    """Return a word without the ending that it would have as an adjective."""
    return word.removesuffix(ending_of(word))
