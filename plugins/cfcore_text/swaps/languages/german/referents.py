"""Find out whether a pronoun stands for a person who is being swapped, or for something that is not.

"er" and "sein" take up any masculine noun, and "sein" any neuter one. Clauses are searched nearest first, and in
each the first phrase that fits, usually its subject, decides.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from cfcore_text.swaps.grammar import Mention
from cfcore_text.swaps.languages.german import tokens
from cfcore_text.swaps.languages.german.cases import follows_noun
from cfcore_text.swaps.languages.german.declension import DETERMINERS, Case, Gender
from cfcore_text.swaps.languages.german.dependents import Declined, GenderedMention
from cfcore_text.swaps.languages.german.persons import Agreeing
from cfcore_text.swaps.languages.german.phrases import Lead, lead_of
from cfcore_text.swaps.languages.german.tokens import PREPOSITIONS, WORDS
from cfcore_text.swaps.lexicon import Match

_WINDOW = 60
_PERSONAL = ("er", "ihn", "ihm")
_NEUTER_SUFFIXES = ("chen", "lein", "ment", "tum", "nis", "ium", "haus", "buch", "land", "jahr", "mal", "werk", "spiel")
_PLACE_SUFFIXES = ("land", "ien", "stan", "reich")


class Kind(Enum):
    #: A mention of the pronoun's own group
    SWAPPED = auto()
    #: A name, which stays as it is
    NAME = auto()
    #: A subject or object that fits and is not being swapped
    RIVAL = auto()
    #: The same after a preposition or in an oblique case. It counts only if nothing else fits.
    BYSTANDER = auto()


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
        """The tokens within reach that stand for one person of the pronoun's group, who is spoken of and not to."""
        limit = self.match.first - _WINDOW - tokens.REACH
        places: set[int] = set()
        for mention in itertools.takewhile(lambda each: each.match.last > limit, reversed(self.earlier)):
            if isinstance(mention, GenderedMention) and mention.match.group == self.match.group:
                if mention.gender != "pl" and (mention.dependents or not self._is_addressed(mention.match.first)):
                    places.add(mention.match.first)
                places.update(each.at for each in mention.dependents if isinstance(each, Declined))
                places.update(each.lead.start for each in mention.dependents if isinstance(each, Agreeing))
        return frozenset(places)

    def _is_addressed(self, at: int) -> bool:
        passage = self.match.passage
        clause = tokens.clause_of(passage, at)
        titled = passage[clause.start] in ("herr", "frau") and passage[clause.stop] != "("
        return titled and all(tokens.is_noun(passage, place) for place in clause[1:])

    def is_contested(self, rival: Referent) -> bool:
        """Say whether a person who is being swapped could be meant instead."""
        clause = tokens.clause_of(self.match.passage, self.match.first)
        if self.possessive and rival.at in clause and "nom" in rival.cases and self.match.passage[rival.at] != "es":
            return any(at in self.swapped for at in clause)
        return bool(self.swapped)

    def referent(self) -> Referent | None:
        passage, at = self.match.passage, self.match.first
        own = tokens.clause_of(passage, at)
        if self.possessive:
            if partner := self._partner():
                return partner
            if self._precedes_pronoun(own):
                return replace(self, possessive=False)._before(own)
            if owner := self._owner(own):
                return owner
        return self._before(own)

    def _before(self, own: range) -> Referent | None:
        """Search earlier clauses. "und" may have begun this one."""
        passage = self.match.passage
        joints = [at for at in range(own.start, self.match.first) if passage[at] in WORDS["coordinators"]]
        clauses = [*(range(own.start, joint) for joint in joints[-1:]), *self._clauses_before(own.start)]
        if found := next(filter(None, map(self._choose, clauses)), None):
            return found
        sentence = itertools.takewhile(lambda clause: not tokens.ends_sentence(passage, clause.stop), clauses)
        return next((found for clause in sentence for at in clause if (found := self._at(at))), None)

    def _clauses_before(self, end: int) -> Iterator[range]:
        while end > max(1, self.match.first - _WINDOW):
            clause = tokens.clause_of(self.match.passage, end - 2)
            yield range(clause.start, end - 1)
            end = clause.start

    def _partner(self) -> Referent | None:
        """Return the first half of "das Land und seine Leute"."""
        passage, at = self.match.passage, self.match.first
        if passage[at - 1] not in ("und", "oder", "sowie") or not tokens.is_noun(passage, at - 2):
            return None
        found = self._at(at - 2)
        if found is None or found.kind is Kind.NAME or "seine" in passage[lead_of(passage, at - 2).start]:
            return None
        return Referent(Kind.RIVAL, found.at, ()) if found.kind is Kind.BYSTANDER else found

    def _precedes_pronoun(self, clause: range) -> bool:
        """Say whether a possessive shares the referent of a pronoun after it: "Nach seinem Sieg ging er"."""
        passage, at = self.match.passage, self.match.first
        later = passage.words[at : clause.stop]
        if self.gender != "m" or any(passage[place] == "er" for place in range(clause.start, at)):
            return False
        return "er" in later or (not self._choose(range(clause.start, at)) and ("ihn" in later or "ihm" in later))

    def _owner(self, clause: range) -> Referent | None:
        passage, at = self.match.passage, self.match.first
        before = range(clause.start, at)
        if found := self._choose(before):
            return found
        if passage[clause.start] in PREPOSITIONS and not any(tokens.is_verb(passage, place) for place in before):
            noun = tokens.noun_after(passage, at)  # "Mit seinen Türmen ist das Schloss schön."
            verb = next((place for place in range(noun or at, clause.stop) if tokens.is_verb(passage, place)), at)
            return self._choose(range(verb + 1, min(verb + 5, clause.stop))) if verb > at else None
        return None

    def _choose(self, clause: range) -> Referent | None:
        found = [each for at in clause if (each := self._at(at)) and each.kind is not Kind.BYSTANDER]
        if self.match.passage[self.match.first] == "ihn":  # An object tends to take up an object.
            found = [each for each in found if each.kind is Kind.RIVAL and "acc" in each.cases] or found
        if found and found[0].kind is Kind.NAME:  # Any word with a capital may pass for a name.
            found = [each for each in found if each.cases == ("nom",)] or found
        if self.possessive:
            found = [each for each in found if self.match.passage[each.at] == "er"] or found
        return next(iter(found), None)

    def _at(self, at: int) -> Referent | None:
        passage = self.match.passage
        if at in self.swapped:
            return Referent(Kind.SWAPPED, at)
        if tokens.is_noun(passage, at):
            inside = (tokens.is_noun(passage, at - 1) and not passage.caseless) or passage.is_hyphen(at + 1)
            return None if inside or self._is_addressed(at) else self._noun(at)
        if not self._is_rival_pronoun(at):
            return None
        return self._name_before(at) or Referent(Kind.RIVAL, at)

    def _name_before(self, relative: int) -> Referent | None:
        """Return the name that a relative pronoun takes up: "Max Weber, der"."""
        passage, first = self.match.passage, relative - 2
        if (passage[relative - 1], passage[relative]) != (",", "der"):
            return None
        while first > relative - 6 and tokens.is_noun(passage, first - 1):
            first -= 1
        found = self._at(first) if tokens.is_noun(passage, first) else None
        return found if found and found.kind is Kind.NAME else None

    def _is_rival_pronoun(self, at: int) -> bool:
        passage, word = self.match.passage, self.match.passage[at]
        opens = tokens.ends_clause(passage, at - 1)
        if word in DETERMINERS and tokens.noun_after(passage, at, sure=True) is not None:
            return False
        if self.gender == "f":
            return word in ("die", "diese", "jede", "alle", "viele") or (word == "sie" and at < self.match.first)
        if word in _PERSONAL:
            return at < self.match.first
        if word in ("der", "dieser", "welcher", "das", "welches"):
            return opens and (word.endswith("er") or (self.possessive and passage[at - 1] == ","))
        general = word in WORDS["generic_pronouns"] or (self.possessive and word in WORDS["generic_owners"])
        return general and passage[at - 1] not in PREPOSITIONS

    def _noun(self, at: int) -> Referent | None:
        passage = self.match.passage
        found = self.match.lexicon.match_at(passage, at)
        if (
            at > self.match.first
            and found
            and found.readings
            and found.group == self.match.group
            and found.forms_with("person", "title")
        ):
            return Referent(Kind.SWAPPED, at)
        lead = lead_of(passage, at)
        if lead.is_bare:
            return self._bare_noun(lead, at)
        if not (cases := self._fitting_cases(lead, passage[at])):
            return None
        if follows_noun(lead) and "gen" not in cases:
            return None
        oblique = lead.preposition or cases in (("gen",), ("dat",))
        return Referent(Kind.BYSTANDER if oblique else Kind.RIVAL, at, cases)

    def _bare_noun(self, lead: Lead, at: int) -> Referent | None:
        passage, word = self.match.passage, self.match.passage[at]
        named = tokens.is_name(passage, at + 1)
        place = word in WORDS["not_men"] or (word.endswith(_PLACE_SUFFIXES) and len(word) > 6)
        if place and not named and self.gender == "m" and (self.possessive or word == "gott"):
            return Referent(Kind.BYSTANDER if lead.preposition else Kind.RIVAL, at)
        if lead.preposition or place or not (named or tokens.is_name(passage, at)):
            return None
        return Referent(Kind.NAME, at, ())

    def _fitting_cases(self, lead: Lead, word: str) -> tuple[Case, ...]:
        if self.gender == "f":
            return lead.cases("f") or lead.cases("pl")
        if (
            word in WORDS["times"]
            or tokens.is_feminine(word)
            or (word.endswith(("ungen", "ionen", "eiten")) and lead.cases("pl"))
        ):
            return ()
        neuter = word.endswith(_NEUTER_SUFFIXES)
        return (() if neuter else lead.cases("m")) or (lead.cases("n") if self.possessive else ())
