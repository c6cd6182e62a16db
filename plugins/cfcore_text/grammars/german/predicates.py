"""Find the predicates that must change gender with a person: "einer der Besten", "als Erster"."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from cfcore_text.grammars.german import tokens
from cfcore_text.grammars.german.cases import Position, listed_after
from cfcore_text.grammars.german.declension import DETERMINERS, Gender, ending_of
from cfcore_text.grammars.german.dependents import Dependent, Obstacle, relatives
from cfcore_text.grammars.german.leads import Lead, lead_of
from cfcore_text.grammars.german.persons import (
    UNKNOWN_NOUN,
    compound_at,
    is_adjective_as_noun,
    one_alone,
    same_person,
    without_noun,
)
from cfcore_text.grammars.german.tokens import WORDS
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import Passage

_ONE = frozenset({"einer", "eine", "einem", "einen", "keiner", "keine"})
_THE_ONE = frozenset({"derjenige", "diejenige", "derselbe", "dieselbe"})
_NOT_EQUATING = WORDS["naming"] | {"sind", "waren", "seien", "wären"}
_PRONOUNS = frozenset({"er", "ihn", "ihm", "sie"})
_LINKS = WORDS["singular_copulas"] | {"als"}
_GENITIVES = frozenset({"des", "der", "eines", "einer"})


@dataclass(frozen=True)
class Predication:
    """Finds the predicates in the clause of a person, whose phrase runs from token `start` to `last`."""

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
            lacks_noun = passage[at + 1] in DETERMINERS or passage[at + 1] in ("von", ",", ".")
            if passage[at] in _ONE and lacks_noun and not passage.is_hyphen(at - 1):
                if self._equates(Lead(passage, at)) or passage[at - 1] == "zu":
                    yield from self._one_of(at)
            elif tokens.is_noun(passage, at):
                yield from self._noun(at)
            else:
                yield from self._without_noun(at)

    def _equates(self, lead: Lead) -> bool:
        """Say whether a phrase says what the person is."""
        passage = lead.passage
        place = Position(passage, lead.start, lead.start)
        if passage[lead.start - 1] == "als" and tokens.ends_clause(passage, lead.start - 2):
            return self.is_subject and lead.article in ("", "ein", "eine")
        if is_role(lead):
            active = self.is_subject and not (place.has_copula or place.has({"sich"}))
            return not (active and place.has(WORDS["labelling"]))
        if lead.preposition == "für":
            return place.has(WORDS["regarding"]) and lead.article.startswith("ein")
        if lead.preposition:
            return lead.is_contracted and lead.preposition == "zu" and place.has(WORDS["appointing"])
        nominative = "nom" in lead.cases(self.gender) and passage[lead.start - 1] != "als"
        return self.is_subject and nominative and place.is_linked and not place.has(_NOT_EQUATING)

    def _noun(self, at: int) -> Iterator[Dependent]:
        passage = self.match.passage
        lead = lead_of(passage, at)
        before = passage[lead.start - 1]
        compound = compound_at(self.match.lexicon, self.match.group, lead, at)
        role = compound or (before == "als" and not passage[at].endswith("er"))
        if (tokens.is_noun(passage, at + 1) and lead.is_bare and not role) or not self._equates(lead):
            return  # A name, or a place: "Berliner Meister"
        opener = passage[tokens.clause_of(passage, at).start]
        fronted = at < self.start and opener in tokens.PREPOSITIONS and not lead.is_contracted
        if before in ("of", "the", "de", "van") or (fronted and before != "als"):
            return
        titled = passage[at + 1] in _GENITIVES
        follows = tokens.is_noun(passage, lead.start - 1 - (before in ("und", "oder", "sowie", ",")))
        if follows and not lead.preposition and lead.article not in ("ein", "eine") and not (lead.is_bare and titled):
            # "bei Max Weber" and "mit Roth und Weber", but not "in Bonn Leiter des Amts" or "in Bonn Vizemeister"
            if lead.is_bare and (compound or is_adjective_as_noun(passage[at])):
                yield from same_person(self.match, at, self.gender)
            return
        sure = titled or not lead.is_bare or passage[self.start] in ("er", "sie") or before == "als"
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
            yield from relatives(self.match, at, self.gender)

    def _one_of(self, at: int) -> Iterator[Dependent]:
        """Yield "einer" and, in "einer der besten Spieler", the plural after it."""
        match, passage = self.match, self.match.passage
        if not (one := list(one_alone(passage, at, self.gender))):
            return
        noun = tokens.noun_after(passage, at + 1) if passage[at + 1] in DETERMINERS else None
        if noun is None:
            yield from relatives(match, at, self.gender)
        elif not is_adjective_as_noun(passage[noun := tokens.word_end(passage, noun)]):
            found = match.other_at(noun)
            if passage[noun].endswith("innen") or (found and found.forms_with("people")):
                return  # That noun's own mention changes "einer".
            plural = compound_at(match.lexicon, match.group, lead_of(passage, noun), noun, plural=True)
            yield plural or Obstacle(UNKNOWN_NOUN)
        yield from one


def one_of_them(plural: Lead, gender: Gender) -> Iterator[Dependent]:
    """Yield the "eine" of "eine der Schwestern"."""
    passage, one = plural.passage, plural.start - 1 - (plural.preposition == "von")
    picks_one = passage[one].startswith(("ein", "jed", "kein")) and passage[one] in WORDS["quantifiers"]
    if picks_one and not passage.is_hyphen(one - 1):
        yield from one_alone(passage, one, gender)


def roles_near(match: Match, gender: Gender) -> Iterator[Dependent]:
    """Yield what else a sentence may call the person: "sie lebte in Ulm, zuletzt als Hauslehrerin"."""
    passage = match.passage
    own = tokens.clause_of(passage, match.first)
    linked, seen = tokens.contains(passage, own, _LINKS), listed_after(passage, own.stop - 1)
    for at in tokens.sentence_of(passage, match.first):
        titled = passage[at + 1] in _GENITIVES
        is_head = tokens.is_noun(passage, at) and not passage.is_hyphen(at + 1)
        if not is_head or (tokens.is_noun(passage, at - 1) and not titled):
            continue
        lead, clause = lead_of(passage, at), tokens.clause_of(passage, at)
        apart = linked and at > own.stop and not (lead.article or lead.preposition or tokens.is_noun(passage, at + 1))
        listed = apart and at not in seen and not tokens.has_verb(passage, clause)
        office = titled and lead.is_bare and not lead.preposition and Position(passage, at, at).is_linked
        role = (office or is_role(lead)) and not tokens.contains(passage, clause, tokens.PLURAL_VERBS)
        if (role or passage[lead.start] in ("zum", "zur")) and compound_at(match.lexicon, match.group, lead, at):
            yield from same_person(match, at, gender)  # It is swapped like any keyword.
        elif listed or (role and not tokens.contains(passage, clause, _PRONOUNS)):  # A pronoun handles its own clause.
            yield from same_person(match, at, gender, sure=titled and (office or passage[clause.start - 1] == ")"))


def is_role(lead: Lead) -> bool:
    """Say whether a phrase follows an "als" that neither compares nor opens a clause."""
    passage, als = lead.passage, lead.start - 1 - (lead.passage[lead.start - 1] in tokens.QUOTES)
    compares = any(_is_comparative(passage, at) for at in range(als - 3, als))
    return passage[als] == "als" and not compares and not tokens.ends_clause(passage, als - 1)


def _is_comparative(passage: Passage, at: int) -> bool:
    word = passage[at]
    regular = word.endswith("er") and word not in tokens.FUNCTION_WORDS and not tokens.is_noun(passage, at)
    return word in ("mehr", "anders", "eher", "lieber") or (regular and word != "früher" and passage[at - 1] != "als")
