"""Words outside a noun's phrase that follow its gender, above all relative pronouns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

from cfcore_text.grammars.german import tokens
from cfcore_text.grammars.german.cases import Position, likely_cases
from cfcore_text.grammars.german.declension import CASES, DETERMINERS, RELATIVE, Case, Gender, Table
from cfcore_text.grammars.german.leads import Lead, has_noun, lead_of
from cfcore_text.grammars.german.phrases import unambiguous
from cfcore_text.grammars.german.tokens import PREPOSITIONS, WORDS
from cfcore_text.strings.edits import Edit
from cfcore_text.swaps.grammar import Mention, Unsure, replace_token
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import Passage

#: Words that begin an attribute, across which a relative clause may reach.
_ATTRIBUTES = frozenset(
    {"des", "der", "eines", "einer", "seines", "dieses", "von", "vom", "aus", "mit", "in", "im", "am", "ohne"}
)
_GROUP_GENDERS: dict[str, Gender] = {"er": "m", "sie": "f"}
UNCLEAR_RELATIVE = "a relative clause may belong to another noun"


class Dependent(Protocol):
    """A word or phrase that must change when the gender of a mention does."""

    def rewrite(self, gender: Gender, group: str) -> list[Edit]:
        """Return the edits for a change to another gender, which `group` has."""


@dataclass(frozen=True)
class Obstacle:
    """A dependent that cannot be rewritten with confidence. It stops a swap only if the gender changes."""

    reason: str

    def rewrite(self, gender: Gender, group: str) -> list[Edit]:
        raise Unsure(self.reason)


@dataclass(frozen=True)
class Declined:
    """A single word that takes its form from a table."""

    passage: Passage
    at: int
    forms: Table
    cases: tuple[Case, ...]

    def rewrite(self, gender: Gender, group: str) -> list[Edit]:
        return unambiguous([replace_token(self.passage, self.at, self.forms[gender, case])] for case in self.cases)


@dataclass(frozen=True)
class GenderedMention(Mention):
    """A mention with a grammatical gender, and the words that agree with it."""

    gender: Gender
    dependents: tuple[Dependent, ...]
    #: Nouns of the same group that no list has. The group's first mention carries them for the whole text.
    unlisted: tuple[Dependent, ...] = field(default=(), kw_only=True)

    def agreement(self, gender: Gender, group: str) -> list[Edit]:
        other: Gender = "f" if self.unlisted and gender_of_group(self.match) == "m" else "m"
        edits = [edit for each in self.unlisted for edit in each.rewrite(other, group)]
        if gender == self.gender:
            return edits
        return [*edits, *(edit for dependent in self.dependents for edit in dependent.rewrite(gender, group))]


def gender_of_group(match: Match) -> Gender | None:
    """Return the gender of the match's group, if the concept sets "er" against "sie"."""
    return _GROUP_GENDERS.get(match.cells.get("subject", ("",))[0])


def relatives(match: Match, last: int, gender: Gender) -> Iterator[Dependent]:
    """Yield the relative pronouns that take up the noun that ends at `last`."""
    passage, at = match.passage, end_of_name(match.passage, last) + 1
    lacks_comma = passage[at] in (RELATIVE[gender, "nom"], RELATIVE[gender, "acc"]) and passage.is_word(at + 1)
    if lacks_comma and not has_noun(passage, at) and tokens.is_verb(passage, tokens.clause_of(passage, at)[-1]):
        yield Obstacle(UNCLEAR_RELATIVE)
    between = range(at, next((end for end in range(at, at + 15) if tokens.ends_clause(passage, end)), at))
    if passage[between.stop] != "," or not (relative := _relative_at(passage, between.stop + 1, gender)):
        return
    rivals = [place for place in between if may_have_gender(passage, place, gender) and passage[place - 1] != "in"]
    attached = passage[at] in _ATTRIBUTES and not tokens.has_verb(passage, between)
    if not rivals:
        yield relative
        yield from _second_relative(passage, between.stop + 1, gender)
    elif (attached or lead_of(passage, rivals[-1]).is_bare) and not match.other_at(rivals[-1]):
        yield Obstacle(UNCLEAR_RELATIVE)


def end_of_name(passage: Passage, last: int) -> int:
    """Return the last token of any name, closing quote and bracket after a noun."""
    at = last
    while at < last + tokens.REACH:
        if passage[at + 1] == "(":
            at = next((end for end in range(at + 2, at + 15) if passage[end] == ")"), at + 1)
        elif _continues_name(passage, at + 1):
            at += 1
        else:
            break
    return at


def _continues_name(passage: Passage, at: int) -> bool:
    word = passage[at]
    if word in ("von", "van", "de", "da", "di"):
        return tokens.is_name(passage, at + 1) and not passage.caseless
    if word in (".", "-"):
        return not tokens.ends_clause(passage, at)
    return word in tokens.QUOTES or (tokens.is_noun(passage, at) and not passage.caseless)


def may_have_gender(passage: Passage, at: int, gender: Gender) -> bool:
    if passage[at] in WORDS["generic_pronouns"] or passage[at] in DETERMINERS:
        return tokens.noun_after(passage, at) is None
    if not tokens.is_noun(passage, at) or tokens.is_noun(passage, at - 1):
        return False
    lead = lead_of(passage, at)
    if gender == "f":  # "die" and "deren" are plural too.
        return bool(lead.cases("f") or lead.cases("pl"))
    return bool(lead.cases(gender)) and not tokens.is_feminine(passage[at])


def _relative_at(passage: Passage, at: int, gender: Gender) -> Dependent | None:
    at += passage[at] in PREPOSITIONS
    word, allowed = passage[at], tokens.governed(passage[at - 1])
    table = DETERMINERS["welche"].forms if word.startswith("welch") else RELATIVE
    cases = tuple(case for case in CASES if table[gender, case] == word and (case in allowed or case == "gen"))
    if not cases or (word == "welches" and gender == "m") or tokens.ends_clause(passage, at + 1):
        return None
    if word not in ("dessen", "deren") and (noun := tokens.noun_after(passage, at)) is not None:
        # "der Arzt" may be an article and its noun. A relative clause ends in its verb, and has none before.
        clause = tokens.clause_of(passage, at)
        clause = clause[:-1] if passage[clause[-1]] in tokens.QUOTES else clause
        if tokens.is_noun(passage, clause[-1]) or not passage.is_word(clause[-1]) or passage[clause[-1] - 1] == "zu":
            return None
        lead = lead_of(passage, noun)
        if lead.determiner == at and lead.cases(gender) and not _is_object(passage, noun, gender):
            verb_second = tokens.has_verb(passage, range(noun + 1, clause[-1] - 2))
            return None if verb_second else Obstacle(UNCLEAR_RELATIVE)
    return Declined(passage, at, table, _relative_cases(passage, at, cases))


def _is_object(passage: Passage, noun: int, gender: Gender) -> bool:
    """Say whether a noun cannot be what an article before it belongs to."""
    feminine_or_plural = tokens.is_feminine(passage[noun]) or passage[noun].endswith(("e", "en"))
    after_der = gender == "m" and passage[noun - 1] == "der"
    return after_der and feminine_or_plural and not tokens.looks_like_adjective(passage[noun])


def _relative_cases(passage: Passage, at: int, cases: tuple[Case, ...]) -> tuple[Case, ...]:
    if set(cases) != {"nom", "acc"}:
        return likely_cases(Lead(passage, at, at), at, cases)
    place = Position(passage, at, at)
    if place.has_other_subject:
        return ("acc",)
    return ("nom",) if place.is_alone or place.has(WORDS["singular_copulas"]) else cases


def _second_relative(passage: Passage, first: int, gender: Gender) -> Iterator[Dependent]:
    """Yield the pronoun of a clause that is joined to the first: "der lacht und der weint"."""
    for at in tokens.rest_of_sentence(passage, first):
        joined = passage[at] in ("und", "oder", "aber") and not tokens.is_noun(passage, at - 1)
        if joined and (relative := _relative_at(passage, at + 1, gender)):
            yield relative
