"""Find out whether a pronoun stands for a person who is being swapped, or for something that is not.

"er" and "sein" take up any masculine noun, and "sein" any neuter one. Clauses are searched nearest first, and in
each the first phrase that fits, usually its subject, decides.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from cfcore_text.swaps.grammar import Mention
from cfcore_text.swaps.languages.german import tokens
from cfcore_text.swaps.languages.german.cases import follows_noun
from cfcore_text.swaps.languages.german.declension import DETERMINERS, Case, Gender
from cfcore_text.swaps.languages.german.dependents import Declined, GenderedMention
from cfcore_text.swaps.languages.german.phrases import Lead, lead_of
from cfcore_text.swaps.languages.german.tokens import PREPOSITIONS, WORDS
from cfcore_text.swaps.lexicon import Match

_WINDOW = 50
_NEUTER_SUFFIXES = ("chen", "lein", "ment", "tum", "nis", "um", "haus", "buch", "land", "jahr", "mal", "werk", "spiel")


class Kind(Enum):
    #: A mention of the pronoun's own group
    SWAPPED = auto()
    #: A name, which stays as it is
    NAME = auto()
    #: A noun or pronoun that fits and is not being swapped
    RIVAL = auto()


class Referent(NamedTuple):
    kind: Kind
    at: int
    cases: tuple[Case, ...] = ("nom",)


@dataclass(frozen=True)
class Search:
    """The search for what one pronoun refers to."""

    match: Match
    earlier: Sequence[Mention]
    gender: Gender
    possessive: bool

    @cached_property
    def swapped(self) -> frozenset[int]:
        """The tokens within reach that stand for one person of the pronoun's group."""
        near = itertools.takewhile(lambda each: each.match.last > self.match.first - _WINDOW, reversed(self.earlier))
        places: set[int] = set()
        for mention in near:
            if isinstance(mention, GenderedMention) and mention.match.group == self.match.group:
                if mention.gender != "pl":
                    places.add(mention.match.first)
                places.update(each.at for each in mention.dependents if isinstance(each, Declined))
        return frozenset(places)

    def referent(self) -> Referent | None:
        passage, at = self.match.passage, self.match.first
        own = tokens.clause_of(passage, at)
        if self.possessive and (found := self._owner(own)):
            return found
        if not self.possessive and (found := self._in_same_clause(own)):
            return found
        return next(filter(None, map(self._choose, self._clauses_before(own.start))), None)

    def _clauses_before(self, end: int) -> Iterator[range]:
        while end > max(1, self.match.first - _WINDOW + tokens.REACH // 2):
            clause = tokens.clause_of(self.match.passage, end - 2)
            yield range(clause.start, end - 1)
            end = clause.start

    def _owner(self, clause: range) -> Referent | None:
        passage, at = self.match.passage, self.match.first
        if passage[at - 1] in ("und", "oder", "sowie") and tokens.is_noun(
            passage, at - 2
        ):  # "das Land und seine Leute"
            partner = self._noun(at - 2, anywhere=True)
            if partner and partner.kind is not Kind.NAME:
                return partner
        subject = "er" if self.gender == "m" else "sie"
        before = range(clause.start, at)
        if not any(passage[place] == subject for place in before) and self.gender == "m":
            if any(passage[place] == subject for place in range(at, clause.stop)):  # It will be judged in its turn.
                return next(filter(None, map(self._choose_person, self._clauses_before(clause.start))), None)
        if found := self._choose(before):
            return found
        if passage[at - 1] in PREPOSITIONS and not any(tokens.is_verb(passage, place) for place in before):
            noun = tokens.noun_after(passage, at)  # "Mit seinen Türmen ist das Schloss ..."
            return self._choose(range((noun or at) + 1, clause.stop))
        return None

    def _choose_person(self, clause: range) -> Referent | None:
        return Search(self.match, self.earlier, self.gender, possessive=False)._choose(clause)

    def _in_same_clause(self, clause: range) -> Referent | None:
        """A personal pronoun never refers to its own clause, but "und" may have begun another."""
        passage = self.match.passage
        joints = [at for at in range(clause.start, self.match.first) if passage[at] in WORDS["coordinators"]]
        return self._choose(range(clause.start, joints[-1])) if joints else None

    def _choose(self, clause: range) -> Referent | None:
        found = [each for at in clause if (each := self._at(at))]
        if self.match.passage[self.match.first] in ("ihn", "ihm"):  # An object tends to take up an object.
            objects = [each for each in found if each.kind is Kind.RIVAL and "acc" in each.cases]
            found = objects or found
        if not self.possessive:
            found = [each for each in found if each.kind is not Kind.RIVAL or each.cases != ("dat",)]
        sure = [each for each in found if each.kind is Kind.SWAPPED or each.cases == ("nom",)]
        return next(iter(sure if found and found[0].kind is Kind.NAME and sure else found), None)

    def _at(self, at: int) -> Referent | None:
        passage, word = self.match.passage, self.match.passage[at]
        if at in self.swapped:
            return Referent(Kind.SWAPPED, at)
        if tokens.is_noun(passage, at):
            inside = tokens.is_noun(passage, at - 1) or passage.is_hyphen(at + 1)
            return None if inside and not passage.caseless else self._noun(at)
        return Referent(Kind.RIVAL, at) if self._is_rival_pronoun(at, word) else None

    def _is_rival_pronoun(self, at: int, word: str) -> bool:
        passage = self.match.passage
        if word in DETERMINERS and tokens.noun_after(passage, at, sure=True) is not None:
            return False
        if self.gender == "f":
            return word in ("die", "sie", "diese", "jede", "alle", "viele")
        if word in ("er", "ihn", "ihm"):
            return at < self.match.first
        if word in ("der", "dieser", "welcher") or (self.possessive and word in ("das", "welches")):
            return passage[at - 1] == "," or (word != "das" and tokens.ends_clause(passage, at - 1))
        general = word in WORDS["generic_pronouns"] or (self.possessive and word in WORDS["generic_owners"])
        return general and passage[at - 1] not in PREPOSITIONS

    def _noun(self, at: int, *, anywhere: bool = False) -> Referent | None:
        passage = self.match.passage
        found = self.match.lexicon.match_at(passage, at)
        if at in self.swapped or (at > self.match.first and found and found.forms_with("person", "title")):
            return Referent(Kind.SWAPPED, at)
        lead = lead_of(passage, at)
        if not anywhere and (lead.preposition or follows_noun(lead)):
            return None
        if lead.is_bare:
            if tokens.is_name(passage, at) or tokens.is_name(passage, at + 1):
                return Referent(Kind.NAME, at, ())
            return None
        cases = self._fitting_cases(lead, passage[at])
        if anywhere or (cases and cases != ("gen",)):
            return Referent(Kind.RIVAL, at, cases) if cases else None
        return None

    def _fitting_cases(self, lead: Lead, word: str) -> tuple[Case, ...]:
        if self.gender == "f":
            return lead.cases("f") or lead.cases("pl")
        if tokens.is_feminine(word):
            return ()
        neuter = word.endswith(_NEUTER_SUFFIXES)
        return (() if neuter else lead.cases("m")) or (lead.cases("n") if self.possessive else ())
