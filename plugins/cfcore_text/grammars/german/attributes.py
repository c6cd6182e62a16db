"""Find the ending that an adjective needs where it replaces a word that has none: "trans Kinder", "US-Truppen"."""

from cfcore_text.grammars.german import tokens
from cfcore_text.grammars.german.cases import Position, follows_noun, likely_cases
from cfcore_text.grammars.german.declension import ADJECTIVE, GENDERS, Gender, ending_of
from cfcore_text.grammars.german.leads import lead_of
from cfcore_text.grammars.german.tokens import ENDS, WORDS
from cfcore_text.swaps.passage import Passage

_BY_END: tuple[tuple[tuple[str, ...], tuple[Gender, ...]], ...] = (
    (ENDS["plural_ends"], ("pl",)),
    (("abitur",), ("n",)),
    (ENDS["feminine_ends"], ("f",)),
    ((*WORDS["neuter_ends"], *tokens.NEUTER_SUFFIXES), ("n",)),
    (ENDS["masculine_ends"], ("m",)),
    (("er", "en", "el", "ern", "eln"), ("m", "pl")),
    (("e",), ("f", "pl")),
    (("s",), ("m", "n", "pl")),
)


def likely_genders(noun: str) -> tuple[Gender, ...]:
    """Return the genders that a noun's end leaves open."""
    return next((genders for ends, genders in _BY_END if noun.endswith(ends)), GENDERS[:3])


def needed_ending(passage: Passage, first: int, last: int, noun: int) -> str | None:
    """Return the ending of an adjective in place of the tokens from `first` to `last`, if only one fits."""
    lead = lead_of(passage, first)
    if neighbours := [*lead.adjectives, *(at for at in range(last + 1, noun) if tokens.may_be_adjective(passage, at))]:
        return ending_of(passage[neighbours[0]])
    noun = tokens.word_end(passage, noun)
    word, genders = passage[noun], likely_genders(passage[noun])
    if passage[first - 1] == "du":
        return ADJECTIVE["strong"][genders[0], "nom"]
    if lead.is_bare and "pl" in genders and len(genders) > 1:  # Only a predicate is singular without an article.
        place = Position(passage, first, noun)
        singular = place.has(WORDS["singular_copulas"]) and not lead.preposition
        genders = genders[:-1] if singular else genders if passage[first - 1] == "als" else ("pl",)
    elif lead.article == "der" and genders == ("m", "pl") and not lead.preposition:
        genders = ("pl",) if word.endswith("en") else genders if follows_noun(lead) else ("m",)
    endings: set[str] = set()
    for gender in genders:
        cases = lead.cases(gender)
        if gender == "pl" and not word.endswith(("n", "s")):
            cases = tuple(case for case in cases if case != "dat")
        if lead.is_bare and not lead.preposition:
            cases = tuple(case for case in cases if case != "gen")
        if len({ADJECTIVE[lead.strength][gender, case] for case in cases}) > 1:
            cases = likely_cases(lead, noun, cases)
        endings.update(ADJECTIVE[lead.strength][gender, case] for case in cases)
    return endings.pop() if len(endings) == 1 else None
