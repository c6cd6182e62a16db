"""What a clause says a person is, which must change gender with them: "einer der Besten", "als Erster"."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from cfcore_text.swaps.languages.german import tokens
from cfcore_text.swaps.languages.german.cases import Position, listed_after
from cfcore_text.swaps.languages.german.declension import DETERMINERS, Gender, ending_of
from cfcore_text.swaps.languages.german.dependents import Dependent, Doubt, relatives
from cfcore_text.swaps.languages.german.leads import Lead, lead_of
from cfcore_text.swaps.languages.german.persons import (
    UNKNOWN_NOUN,
    compound_at,
    is_adjective_as_noun,
    one_alone,
    same_person,
    without_noun,
)
from cfcore_text.swaps.languages.german.tokens import WORDS
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import Passage

_ONE = frozenset({"einer", "eine", "einem", "einen", "keiner", "keine"})
_THE_ONE = frozenset({"derjenige", "diejenige", "derselbe", "dieselbe"})
_GENITIVES = frozenset({"des", "der", "eines", "einer"})


@dataclass(frozen=True)
class Predication:
    """The clause of a person, who stands from `start` to `last`."""

    match: Match
    start: int
    last: int
    gender: Gender
    is_subject: bool

    def predicates(self) -> Iterator[Dependent]:
        passage = self.match.passage
        for at in tokens.clause_of(passage, self.start):
            if self.start <= at <= self.last or not passage.is_word(at) or passage.is_hyphen(at + 1):
                continue
            if passage[at] in _ONE and (passage[at + 1] in DETERMINERS or passage[at + 1] in ("von", ",", ".")):
                if self._equates(Lead(passage, at)) or passage[at - 1] == "zu":
                    yield from self._one_of(at)
            elif tokens.is_noun(passage, at):
                yield from self._noun(at)
            else:
                yield from self._without_noun(at)

    def _equates(self, lead: Lead) -> bool:
        """Say whether a phrase says what the person is."""
        passage = lead.passage
        place, before = Position(passage, lead.start, lead.start), passage[lead.start - 1]
        if before == "als":
            opens = tokens.ends_clause(passage, lead.start - 2)
            compares = any(_is_comparative(passage, at) for at in range(lead.start - 4, lead.start - 1))
            return (self.is_subject and lead.article in ("", "ein", "eine")) if opens else not compares
        if lead.preposition:
            return lead.is_contracted and lead.preposition == "zu" and place.has(WORDS["appointing"])
        nominative = "nom" in lead.cases(self.gender)
        return self.is_subject and nominative and place.is_linked and not place.has(WORDS["naming"])

    def _noun(self, at: int) -> Iterator[Dependent]:
        passage = self.match.passage
        lead = lead_of(passage, at)
        if tokens.is_noun(passage, at + 1) and lead.is_bare:  # A name, or a place: "Berliner Meister"
            return
        if not self._equates(lead):
            return
        titled = passage[at + 1] in _GENITIVES
        follows_noun = tokens.is_noun(passage, lead.start - 1) and not lead.preposition
        if follows_noun and lead.article not in ("ein", "eine") and not (lead.is_bare and titled):
            return  # "bei Max Weber", but not "in Bonn Leiter des Amts"
        if passage[lead.start - 1] in ("und", "oder") and tokens.is_noun(passage, lead.start - 2):
            return  # It goes with the first of its list.
        sure = titled or not lead.is_bare or passage[self.start] == "er" or passage[lead.start - 1] == "als"
        for noun in (at, *listed_after(passage, at)):
            yield from same_person(self.match, noun, self.gender, sure=sure)

    def _without_noun(self, at: int) -> Iterator[Dependent]:
        passage, word = self.match.passage, self.match.passage[at]
        if word in _THE_ONE or (word in ("der", "die") and passage[at + 1] == ","):
            lead = Lead(passage, at, at)
        elif is_adjective_as_noun(word) and ending_of(word) in ("e", "er") and word not in tokens.FUNCTION_WORDS:
            lead = lead_of(passage, at)
            if not (lead.article or passage[at - 1] == "als"):
                return
            lead = replace(lead, adjectives=(at, *lead.adjectives))
        else:
            return
        if tokens.noun_after(passage, at) is None and self._equates(lead):
            yield from without_noun(lead, at, self.gender)
            yield from relatives(self.match.lexicon, passage, at, self.gender)

    def _one_of(self, at: int) -> Iterator[Dependent]:
        """Yield "einer" and, in "einer der besten Spieler", the plural after it."""
        match, passage = self.match, self.match.passage
        if not (one := list(one_alone(passage, at, self.gender))):
            return
        noun = tokens.noun_after(passage, at + 1) if passage[at + 1] in DETERMINERS else None
        if noun is None:
            yield from relatives(match.lexicon, passage, at, self.gender)
        elif not is_adjective_as_noun(passage[noun := tokens.word_end(passage, noun)]):
            found = match.lexicon.match_at(passage, noun)
            if found and found.forms_with("people"):  # That mention sees to "einer" itself.
                return
            yield compound_at(match, lead_of(passage, noun), noun, plural=True) or Doubt(UNKNOWN_NOUN)
        yield from one


def _is_comparative(passage: Passage, at: int) -> bool:
    word = passage[at]
    regular = word.endswith("er") and word not in tokens.FUNCTION_WORDS and not tokens.is_noun(passage, at)
    return word in ("mehr", "anders", "eher", "lieber") or (regular and word != "früher" and passage[at - 1] != "als")
