"""Classify the tokens near a pronoun as its possible antecedents.

A rival is an antecedent that is not being swapped, so that the pronoun would have to stay.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from cfcore_text.grammars.german import animacy, tokens, unlisted
from cfcore_text.grammars.german.attributes import likely_genders
from cfcore_text.grammars.german.cases import Position, follows_noun, is_attribute
from cfcore_text.grammars.german.declension import DETERMINERS, RELATIVE, Case, Gender
from cfcore_text.grammars.german.dependents import Declined, GenderedMention, end_of_name
from cfcore_text.grammars.german.leads import Lead, lead_of
from cfcore_text.grammars.german.persons import NounlessPhrase, is_mention, owner_is_person
from cfcore_text.grammars.german.tokens import PREPOSITIONS, WORDS
from cfcore_text.grammars.german.word_order import number_of, opener_of
from cfcore_text.swaps.grammar import Mention
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import Passage

#: How many tokens back a referent may be.
WINDOW = 60
_OTHER_SUBJECTS = frozenset({"ich", "du", "wir", "man"})
_SPEAKERS = frozenset({"ich", "wir", "mir", "uns", "mich", "man", "mein", "meine", "meinem", "meiner", "meinen"})
_PLACE_SUFFIXES = ("land", "ien", "stan")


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
class Candidates:
    """The possible antecedents of one pronoun."""

    match: Match
    earlier: Sequence[Mention]
    gender: Gender
    possessive: bool

    @cached_property
    def swapped(self) -> frozenset[int]:
        """The tokens within reach that stand for one person of the pronoun's group, who is spoken of and not to."""
        limit = self.match.first - WINDOW - tokens.REACH
        places: set[int] = set()
        for mention in itertools.takewhile(lambda each: each.match.last > limit, reversed(self.earlier)):
            if isinstance(mention, GenderedMention) and mention.match.group == self.match.group:
                if mention.gender != "pl" and (mention.dependents or not self._is_addressed(mention.match.first)):
                    places.add(mention.match.first)
                places.update(each.at for each in mention.dependents if isinstance(each, Declined))
                places.update(each.lead.start for each in mention.dependents if isinstance(each, NounlessPhrase))
        places.update(unlisted.singulars(self.match, range(limit, self.match.first)))
        return frozenset(places)

    @cached_property
    def is_personal(self) -> bool:
        """Whether the pronoun's own clause shows that it is no lifeless thing."""
        passage, at = self.match.passage, self.match.first
        if self.possessive:
            return owner_is_person(self.match)
        return passage[at] in ("er", "sie") and animacy.acts_as_person(passage, at)

    def at(self, at: int) -> Referent | None:
        """Return the antecedent that a token could be, if any."""
        passage = self.match.passage
        if at in self.swapped:
            return Referent(Kind.SWAPPED, at)
        if tokens.is_noun(passage, at):
            inside = (tokens.is_noun(passage, at - 1) and not passage.caseless) or passage.is_hyphen(at + 1)
            return None if inside or self._is_addressed(at) or at == self._head_of_clause else self._noun(at)
        if not self._is_rival_pronoun(at):
            return None
        return self._name_before(at) or Referent(Kind.RIVAL, at)

    @cached_property
    def _head_of_clause(self) -> int | None:
        """The noun of the relative clause that a pronoun is in, which it cannot be too: "die Rose, die sie trug"."""
        passage = self.match.passage
        start = tokens.clause_of(passage, self.match.first).start
        relative = start + (passage[start] in PREPOSITIONS)
        forms = [RELATIVE[self.gender, case] for case in ("acc", "dat")]
        if self.possessive or passage[relative] not in forms or not opener_of(passage, relative):
            return None
        nouns = (at for at in reversed(tokens.clause_of(passage, start - 2)) if tokens.is_noun(passage, at))
        return next((at for at in nouns if not lead_of(passage, at).is_bare and self._noun(at)), None)

    def _passes_over(self, lead: Lead, noun: int) -> bool:
        """Say whether the pronoun surely does not take up a lifeless noun."""
        passage, at = self.match.passage, self.match.first
        clause, aside = tokens.clause_of(passage, at), is_attribute(lead)
        if self.possessive:  # "Der Tisch verlor seine Schönheit."
            may_own = noun in clause and noun < at and not aside and not self.swapped
            return self.is_personal and (not may_own or animacy.is_human_belonging(animacy.possession(passage, at)))
        if self.is_personal or not aside or animacy.is_thing(passage[noun]):
            return self.is_personal
        # Those who say "ich", as in reviews, often mean a thing. So may a pronoun that has no object.
        narrative = _SPEAKERS.isdisjoint(passage.words[max(0, at - WINDOW) : clause.stop])
        objects = (each for each in clause if each > at and tokens.is_noun(passage, each))
        direct = (not lead_of(passage, each).preposition for each in objects)
        acts = not Position(passage, at, at).has_copula and any(direct)
        return narrative and (acts or bool(self.swapped) or noun in clause)

    def _is_addressed(self, at: int) -> bool:
        passage = self.match.passage
        clause = tokens.clause_of(passage, at)
        titled = passage[clause.start] in ("herr", "frau") and passage[clause.stop] != "("
        return titled and all(tokens.is_noun(passage, place) for place in clause[1:])

    def _name_before(self, relative: int) -> Referent | None:
        """Return the name that a relative pronoun takes up: "Max Weber, der"."""
        passage, first = self.match.passage, relative - 2
        if (passage[relative - 1], passage[relative]) != (",", "der"):
            return None
        while first > relative - 6 and tokens.is_noun(passage, first - 1):
            first -= 1
        found = self.at(first) if tokens.is_noun(passage, first) else None
        return found if found and found.kind is Kind.NAME else None

    def _is_rival_pronoun(self, at: int) -> bool:
        passage, word = self.match.passage, self.match.passage[at]
        opens = tokens.ends_clause(passage, at - 1)
        if word in DETERMINERS and tokens.noun_after(passage, at, sure=True) is not None:
            return False
        if self.gender == "f":
            may_be_thing = word == "sie" and at < self.match.first and not self.is_personal
            return word in ("diese", "jede") or (may_be_thing and number_of(passage, at + 1) == "singular")
        if word in ("er", "ihn", "ihm"):
            return at < self.match.first
        picks = word.startswith(("eine", "ander", "andre", "erste", "zweite", "letztere"))
        if picks and passage[at - 1] in ("der", "des", "dem", "den", "ein", "einem", "einen"):
            return tokens.noun_after(passage, at) is None
        if word in ("der", "dieser", "jener", "welcher", "das", "welches"):
            neuter = self.possessive and passage[at - 1] == ","
            if self.is_personal and passage[at - 1] == "," and word != "dieser":  # It is what its noun is.
                return (neuter or word.endswith("er")) and not animacy.is_lifeless(passage[at - 2], feminine=False)
            return opens and (word.endswith("er") or neuter)
        if self.is_personal and word in ("es", "alles", "nichts", "etwas"):
            return False
        general = word in WORDS["generic_pronouns"] or (self.possessive and word in WORDS["generic_owners"])
        return general and (passage[at - 1] not in PREPOSITIONS or "mand" in word)

    def _noun(self, at: int) -> Referent | None:
        passage = self.match.passage
        if at > self.match.first and is_mention(self.match, at):
            return Referent(Kind.SWAPPED, at)
        lead = lead_of(passage, at)
        if lead.is_bare:
            return self._bare_noun(lead, at)
        if animacy.is_lifeless(passage[at], feminine=self.gender == "f") and self._passes_over(lead, at):
            return None
        if not (cases := self._fitting_cases(lead, passage[at])):
            thing = self.match.word == "ihm" and lead.article == "das" and passage[at] not in WORDS["times"]
            return Referent(Kind.BYSTANDER, at) if thing else None
        if follows_noun(lead) and "gen" not in cases:
            return None
        oblique = lead.preposition or {"dat", "gen"}.issuperset(cases)
        return Referent(Kind.BYSTANDER if oblique else Kind.RIVAL, at, cases)

    def _bare_noun(self, lead: Lead, at: int) -> Referent | None:
        passage, word = self.match.passage, self.match.passage[at]
        named = tokens.is_name(passage, at + 1)
        in_capitals = len(word) > 2 and passage.written(at)[-2:].isupper()
        acronym = in_capitals and passage[at - 1] != "(" and tokens.capital_marks_noun(passage, at)
        place = acronym or word in WORDS["not_men"] or (word.endswith(_PLACE_SUFFIXES) and len(word) > 6)
        owns = self.possessive and passage[at - 1] != ","  # Not the country of an address
        if place and not named and self.gender == "m" and (owns or word == "gott"):
            return Referent(Kind.BYSTANDER if lead.preposition else Kind.RIVAL, at)
        if lead.preposition or place or not (named or (tokens.is_name(passage, at) and self._may_be_subject(at))):
            return None
        return Referent(Kind.NAME, at, ())

    def _may_be_subject(self, at: int) -> bool:
        """Tell a lone name from a plural or a mass noun, which have no article either."""
        passage = self.match.passage
        clause = tokens.clause_of(passage, at)
        compared = passage[at - 1] in ("als", "wie") and at - 1 > clause.start
        if compared or tokens.contains(passage, clause, _OTHER_SUBJECTS):
            return False
        apposed = tokens.ends_sentence(passage, at - 1) and passage[at + 1] in (",", "(")
        opens = apposed or passage[at - 1] in WORDS["subordinators"]
        return opens or any(_may_be_singular_verb(passage, place) for place in (at - 1, end_of_name(passage, at) + 1))

    def _fitting_cases(self, lead: Lead, word: str) -> tuple[Case, ...]:
        if self.gender == "f":
            genders = likely_genders(word)
            feminine = genders == ("f",) or lead.article in ("eine", "einer") or ("f" in genders and lead.article)
            nominative = lead.article == "der" and not (is_attribute(lead) or genders == ("f",))
            return lead.cases("f") if feminine and not nominative else ()
        oblique = word.endswith("e") and lead.adjectives and not lead.article  # "guter Dinge"
        if oblique or word in WORDS["times"] or tokens.is_feminine(word):
            return ()
        looks_neuter = likely_genders(word) == ("n",) and not word.endswith(("schen", "irrtum", "reichtum"))
        neuter = looks_neuter and lead.article not in ("der", "den", "einen")
        return (() if neuter else lead.cases("m")) or (lead.cases("n") if self.possessive else ())


def _may_be_singular_verb(passage: Passage, at: int) -> bool:
    """Say whether a token may be a singular verb. No list has every strong verb, so an unknown word counts."""
    word = passage[at]
    known = word in tokens.FUNCTION_WORDS or word in WORDS["generic_pronouns"] or tokens.is_adjective_stem(word)
    unknown = word.isalpha() and not (known or word.endswith("n") or tokens.is_noun(passage, at))
    return unknown or tokens.is_singular_verb(passage, at)
