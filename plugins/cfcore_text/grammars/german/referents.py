"""Find out whether a pronoun stands for a person who is being swapped, or for something that is not.

"er" and "sein" take up any masculine noun, and "sein" any neuter one. Clauses are searched nearest first, and in
each the first phrase that fits, usually its subject, decides.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from cfcore_text.grammars.german import tokens
from cfcore_text.grammars.german.animacy import is_belonging, is_thing
from cfcore_text.grammars.german.candidates import WINDOW, Candidates, Kind, Referent
from cfcore_text.grammars.german.cases import Position
from cfcore_text.grammars.german.declension import EXPANSIONS, RELATIVE
from cfcore_text.grammars.german.leads import lead_of
from cfcore_text.grammars.german.persons import is_mention
from cfcore_text.grammars.german.tokens import PREPOSITIONS, WORDS
from cfcore_text.swaps.passage import Passage

_OPENS_ADJUNCT = frozenset({*PREPOSITIONS, *EXPANSIONS})


class ReferentSearch(Candidates):
    """Picks the likeliest of a pronoun's possible antecedents."""

    def referent(self) -> Referent | None:
        passage, at = self.match.passage, self.match.first
        own = tokens.clause_of(passage, at)
        if self.possessive:
            if self._precedes_pronoun(own):
                return replace(self, possessive=False)._before(own)
            if owner := self._partner() or self._owner(own):
                return owner
        return self._second_man(own) or self._before(own)

    def _second_man(self, own: range) -> Referent | None:
        """Return a noun that "ihn" or "ihm" may take up in a clause whose "er" is someone else."""
        passage, at = self.match.passage, self.match.first
        if passage[at] not in ("ihn", "ihm") or not tokens.contains(passage, range(own.start, at), {"er"}):
            return None
        before = (self.at(place) for place in range(at - 1, at - tokens.REACH, -1) if tokens.is_noun(passage, place))
        return next(filter(None, before), None)

    def is_contested(self, rival: Referent) -> bool:
        """Say whether a person who is being swapped could be meant instead."""
        passage = self.match.passage
        clause = tokens.clause_of(passage, self.match.first)
        if rival.at > self.match.first and any(is_mention(self.match, at) for at in range(rival.at, clause.stop)):
            return True
        later = tokens.rest_of_sentence(passage, self.match.first)
        if self._may_be_man(rival) and (self.swapped or any(is_mention(self.match, at) for at in later)):
            return True
        joined = any(passage[at] == "und" and tokens.is_verb(passage, at + 1) for at in range(clause.start, rival.at))
        opens_with_joint = passage[clause.start] in WORDS["coordinators"]
        has_subject = not (joined or opens_with_joint or tokens.is_verb(passage, clause.start))
        is_subject = has_subject and rival.at in clause and "nom" in rival.cases and passage[rival.at] != "es"
        return any(at in self.swapped for at in clause) if self.possessive and is_subject else bool(self.swapped)

    def _may_be_man(self, rival: Referent) -> bool:
        passage, word = self.match.passage, self.match.passage[rival.at]
        if self.gender != "m" or not tokens.is_noun(passage, rival.at):
            return self.gender == "m" and word in ("er", "ihn", "ihm", "der", "dieser")
        lead = lead_of(passage, rival.at)
        thing = is_thing(word) or word == "rat" or word.endswith(tokens.NEUTER_SUFFIXES)
        return not (thing or lead.is_bare or lead.article == "das")

    def _before(self, own: range) -> Referent | None:
        """Search earlier clauses. "und" may have begun this one."""
        passage = self.match.passage
        verb = tokens.first_verb(passage, own)
        before = range(own.start + 1, self.match.first)
        joints = [at for at in before if _opens_clause(passage, at, after_verb=at > verb)]
        clauses = [*(range(own.start, joint) for joint in joints[-1:]), *self._clauses_before(own.start)]
        sentence = list(itertools.takewhile(lambda clause: not tokens.ends_sentence(passage, clause.stop), clauses))
        inverted = passage[own.start + 1] == "er" and tokens.is_verb(passage, own.start)
        if inverted and sentence and passage[sentence[-1].start] in _OPENS_ADJUNCT:
            clauses, sentence = clauses[len(sentence) :], []  # "In dem Jahr, in dem der Krieg begann, zog er fort."
        if found := next(filter(None, map(self._choose, clauses)), None):
            return found
        fronted = clauses and not tokens.has_verb(passage, clauses[0])
        if fronted and passage[own.start] in RELATIVE.values() and self.match.first == own.start + 1:
            return None  # "Nach dem Abitur, das er 1920 ablegte, ..."
        return next((found for clause in sentence for at in clause if (found := self.at(at))), None)

    def _clauses_before(self, end: int) -> Iterator[range]:
        while end > max(1, self.match.first - WINDOW):
            clause = tokens.clause_of(self.match.passage, end - 2)
            yield range(clause.start, end - 1)
            end = clause.start

    def _partner(self) -> Referent | None:
        """Return the first half of "das Land und seine Leute"."""
        passage, at = self.match.passage, self.match.first
        if passage[at - 1] not in ("und", "oder", "sowie") or not tokens.is_noun(passage, at - 2):
            return None
        if tokens.is_name(passage, at - 3) and lead_of(passage, at - 3).is_bare and is_mention(self.match, at + 1):
            return Referent(Kind.NAME, at - 2)  # "von Max Roth und seinem Sohn"
        found = self.at(at - 2)
        if found is None or found.kind is Kind.NAME or "seine" in passage[lead_of(passage, at - 2).start]:
            return None
        return Referent(Kind.RIVAL, found.at, ()) if found.kind is Kind.BYSTANDER else found

    def _precedes_pronoun(self, clause: range) -> bool:
        """Say whether a possessive shares the referent of a pronoun after it: "Nach seinem Sieg ging er"."""
        passage, at = self.match.passage, self.match.first
        later = passage.words[at : clause.stop]
        if self.gender != "m" or tokens.contains(passage, range(clause.start, at), {"er"}):
            return False
        return "er" in later or (not self._choose(range(clause.start, at)) and ("ihn" in later or "ihm" in later))

    def _owner(self, clause: range) -> Referent | None:
        passage, at = self.match.passage, self.match.first
        noun = tokens.noun_after(passage, at) or at
        end = at
        if passage[at].endswith(("es", "er")) and tokens.is_noun(passage, at - 1):  # "ein Teil seines Werks"
            head = lead_of(passage, at - 1).start
            end = at if passage[at].endswith("er") and tokens.is_verb(passage, head - 1) else head
        before = range(clause.start, end)
        if found := self._choose(before):
            return None if found.kind is Kind.RIVAL and self._is_owned(found, noun) else found
        if not is_belonging(passage[noun]):
            for head in range(noun + 1, clause.stop):  # "der wegen seiner Länge gerügte Film"
                if tokens.is_noun(passage, head) and lead_of(passage, head).start < at and (found := self.at(head)):
                    return found
        if not self.swapped and not is_belonging(passage[noun]) and (other := self._bystander(before)):
            return other
        return self._later_owner(before, range(noun, clause.stop))

    def _later_owner(self, before: range, after: range) -> Referent | None:
        """Return a subject that comes late: "Mit seinen Türmen ist das Schloss schön", "Seinen Ruf verliert man"."""
        passage = self.match.passage
        fronted = not tokens.has_verb(passage, before) and tokens.contains(passage, before, PREPOSITIONS)
        for at in after:
            if passage[at] in ("jeder", "jemand", "niemand", "keiner") or (passage[at] == "man" and not fronted):
                return Referent(Kind.RIVAL, at)
        if not fronted or is_belonging(passage[after.start]):
            return None
        verb = tokens.first_verb(passage, after)
        return self._choose(range(verb + 1, min(verb + 5, after.stop)))

    def _bystander(self, before: range) -> Referent | None:
        """Return a noun that may own something although it is no subject: "Ich danke dem Rat für seine Hilfe"."""
        passage = self.match.passage
        start = before.start
        if passage[start] in PREPOSITIONS:  # What opens a sentence says when or where.
            start = tokens.first_verb(passage, before)
        return next(filter(None, map(self.at, range(start, before.stop))), None)

    def _is_owned(self, subject: Referent, noun: int) -> bool:
        """Say whether a subject is itself the possession: "Der Film war sein größter Erfolg"."""
        passage, at = self.match.passage, self.match.first
        equated = passage[at - 1] == "als" or Position(passage, at, noun).is_linked
        may_be_thing = passage[subject.at] == "es" or tokens.is_noun(passage, subject.at)
        nominative = lead_of(passage, noun).may_be("nom")
        return equated and may_be_thing and nominative and not passage[at + 1].startswith("eigen")

    def _choose(self, clause: range) -> Referent | None:
        passage = self.match.passage
        found = [each for at in clause if (each := self.at(at)) and each.kind is not Kind.BYSTANDER]
        if self.match.word == "ihn":  # An object tends to take up an object.
            found = [each for each in found if each.kind is Kind.RIVAL and "acc" in each.cases] or found
        if found and found[0].kind is Kind.NAME:  # Any word with a capital may pass for a name.
            found = [each for each in found if each.cases == ("nom",)] or found
        if self.possessive:
            owners = ("er", "ihn", "ihm") if any(passage[each.at] == "man" for each in found) else ("er",)
            found = [each for each in found if passage[each.at] in owners] or found
        return next(iter(found), None)


def _opens_clause(passage: Passage, at: int, *, after_verb: bool) -> bool:
    """Say whether a conjunction opens a clause, although no comma comes before it."""
    if passage[at] in WORDS["coordinators"]:
        return after_verb or (passage[at - 1].endswith("en") and not tokens.is_noun(passage, at - 1))
    return after_verb and passage[at] in WORDS["subordinators"] and passage[at + 1] in WORDS["nominative_pronouns"]
