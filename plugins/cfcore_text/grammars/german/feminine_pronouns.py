"""Tell whether an object "sie" or "ihr", or a possessive "ihr", stands for one woman.

It does if the text has a singular "sie" or a noun for a woman, and nothing plural or feminine is nearer.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from cfcore_text.grammars.german import animacy, tokens
from cfcore_text.grammars.german.attributes import likely_genders
from cfcore_text.grammars.german.candidates import WINDOW, Kind
from cfcore_text.grammars.german.cases import Position, follows_noun, is_attribute
from cfcore_text.grammars.german.dependents import GenderedMention
from cfcore_text.grammars.german.leads import lead_of
from cfcore_text.grammars.german.referents import ReferentSearch
from cfcore_text.grammars.german.sie import NOT_HER, has_she, is_she, role_of_sie
from cfcore_text.grammars.german.tokens import PREPOSITIONS, WORDS
from cfcore_text.grammars.german.word_order import RELATIVES, final_number, number_of, opener_of
from cfcore_text.swaps.grammar import OtherSense, Unsure
from cfcore_text.swaps.passage import Passage

_SEVERAL = ("paar", "duo", "trio", "team", "beide", "beiden")
_SPEAKERS = frozenset({"ich", "wir", "mir", "uns", "mich", "bitte", "danke", "dank"})


@dataclass(frozen=True)
class FemininePronoun:
    """An object or possessive "sie" or "ihr", with the evidence on whether it stands for one woman."""

    search: ReferentSearch

    @property
    def passage(self) -> Passage:
        return self.search.match.passage

    @property
    def at(self) -> int:
        return self.search.match.first

    @cached_property
    def place(self) -> Position:
        return Position(self.passage, self.at, self.at)

    @cached_property
    def woman(self) -> int | None:
        """The last token before it that stands for one woman, or else the next "sie" that does."""
        search, passage = self.search, self.passage
        if before := [at for at in search.swapped if at < self.at and not self._is_partner(at)]:
            return max(before)
        she = next((at for at in range(self.at + 1, self.at + WINDOW) if is_she(passage, at)), None)
        if she is None or not (match := search.match.other_at(she)) or not match.readings:
            return None
        referent = replace(search, match=match, possessive=False).referent()
        return None if referent and referent.kind in (Kind.RIVAL, Kind.BYSTANDER) else she

    def _is_partner(self, noun: int) -> bool:
        """Recognise the mother of "ihre Mutter und ihr Vater", who is not the owner."""
        joined = noun == self.at - 2 and self.passage[self.at - 1] in ("und", "oder", ",")
        return joined and lead_of(self.passage, noun).article.startswith("ihr")

    def check(self) -> None:
        """Raise `OtherSense` or `Unsure`, unless the pronoun stands for one woman."""
        if self.search.possessive:
            self._check_possessive()
        elif self.passage[self.at] == "sie":
            self._check_accusative()
        else:
            self._check_dative()

    def _nouns(self, start: int, stop: int) -> Iterator[int]:
        """Yield the nouns that may be feminine or plural, and are no woman who is swapped."""
        passage = self.passage
        for at in range(max(start, self.at - WINDOW, 0), stop):
            if tokens.is_noun(passage, at) and not passage.is_hyphen(at + 1) and at not in self.search.swapped:
                lead, genders = lead_of(passage, at), likely_genders(passage[at])
                named = lead.is_bare and tokens.is_noun(passage, at - 1) and not passage.caseless
                feminine = not lead.is_bare and lead.cases("f") and not (lead.article == "der" and "f" not in genders)
                subject = tokens.starts_sentence(passage, at) and number_of(passage, at + 1) == "singular"
                plural = lead.cases("pl") and "pl" in genders and not (subject and at + 1 in self.place.clause)
                if not named and (feminine or plural or (lead.is_bare and genders == ("f",))):
                    yield at

    def _are_people(self, noun: int) -> bool:
        passage, lead = self.passage, lead_of(self.passage, noun)
        plural = lead.cases("pl") and (lead.article != "der" or follows_noun(lead))
        return bool(plural) and "pl" in likely_genders(passage[noun]) and animacy.may_be_people(passage[noun])

    def _they_between(self, start: int) -> bool:
        between = range(max(start, self.at - WINDOW), self.at)
        return any(self.passage[at] == "sie" and role_of_sie(self.passage, at) == "plural" for at in between)

    def _check_accusative(self) -> None:
        passage, place = self.passage, self.place
        if has_she(place) and passage[self.at - 1] not in PREPOSITIONS:  # She would be "sich".
            raise OtherSense("a pronoun for something that is not swapped")
        if self.woman is None:
            raise OtherSense("sie is plural") if self._follows_plural() else Unsure(NOT_HER)
        start = tokens.clause_of(passage, self.woman).start if self.woman < self.at else 0
        own = [at for at in place.clause if at < self.at and tokens.is_noun(passage, at)]
        subject = next((at for at in own if not lead_of(passage, at).preposition), None)
        if subject is None and passage[place.clause.start] in RELATIVES:
            subject = place.clause.start - 2
        elif subject is None and self.woman < self.at and self._may_share_subject():
            raise Unsure(NOT_HER)
        for noun in self._nouns(start, self.at):
            lead = lead_of(passage, noun)
            minor = is_attribute(lead) or passage[lead.start - 1] == "als"
            if noun != subject and (not minor or self._are_people(noun)):
                raise Unsure(NOT_HER)
        if self._they_between(start):
            raise Unsure(NOT_HER)

    def _follows_plural(self) -> bool:
        """Say whether the last mention is a plural, with no name since: "Frauen sind klug, und ich mag sie"."""
        passage, earlier = self.passage, self.search.earlier
        if not earlier or not isinstance(last := earlier[-1], GenderedMention) or last.gender != "pl":
            return False
        if last.match.last < self.at - WINDOW:
            return False
        names = (at for at in range(last.match.last + 1, self.at) if tokens.is_name(passage, at))
        bare = (at for at in names if lead_of(passage, at).is_bare)
        return passage.caseless or all(Position(passage, at, at).has_copula for at in bare)

    def _may_share_subject(self) -> bool:
        """Say whether the woman may be the subject still: "Sie kaufte Äpfel und aß sie"."""
        passage, place = self.passage, self.place
        opens_with_subject = passage[place.clause.start] in ("was", "dies", "das")
        has_subject = opens_with_subject or place.has_other_subject or not place.is_alone
        return not has_subject and passage[self.at - 1] not in PREPOSITIONS

    def _check_dative(self) -> None:
        """A dative "ihr" is singular, but may be a thing, above all after a preposition."""
        passage = self.passage
        governed = "dat" in PREPOSITIONS.get(passage[self.at - 1], ()) and not opener_of(passage, self.at - 1)
        if self.woman is not None and not governed:
            return
        start = self.woman if self.woman is not None and self.woman < self.at else 0
        for noun in self._nouns(start, self.place.clause.start):
            lead = lead_of(passage, noun)
            if lead.cases("f") and not lead.is_bare and (self.woman is None or not lead.preposition):
                raise Unsure(NOT_HER)

    def _check_possessive(self) -> None:
        passage, at = self.passage, self.at
        owned = animacy.possession(passage, at)
        personal = animacy.is_belonging(owned) or animacy.is_person(owned)
        if passage.has_capital(at) and not passage.caseless and self._may_be_polite():
            raise OtherSense(NOT_HER) if self.woman is None else Unsure(NOT_HER)
        joined = passage[at - 1] in ("und", "oder", "sowie") and at - 2 in self._nouns(at - 2, at - 1)
        if joined and self._are_people(at - 2) and not lead_of(passage, at - 2).article.startswith("ihr"):
            raise OtherSense(NOT_HER)  # "die Kinder und ihre Eltern"
        if (rival := self._rival_owner(personal=personal)) is not None:
            is_owner = self.woman is None or (self._is_subject(rival) and self._is_sure_owner(rival))
            raise OtherSense(NOT_HER) if is_owner else Unsure(NOT_HER)
        if self.woman is None and not self._stands_for_one(owned, personal=personal):
            sie_follows = tokens.contains(passage, tokens.rest_of_sentence(passage, at), {"sie"})
            raise Unsure(NOT_HER) if sie_follows else OtherSense(NOT_HER)

    def _may_be_polite(self) -> bool:
        """A capital leaves "your" open, unless "sie" is in the same sentence or the text is told of a woman."""
        passage = self.passage
        if self.woman is None:
            return True
        near = range(max(0, self.at - WINDOW), min(len(passage.words), self.at + WINDOW))
        polite = (passage.written(at) in ("Sie", "Ihnen") and tokens.capital_marks_noun(passage, at) for at in near)
        return any(polite) or (tokens.contains(passage, near, _SPEAKERS) and self.woman not in self.place.clause)

    def _rival_owner(self, *, personal: bool) -> int | None:
        """Return a plural or feminine word that is nearer than the woman, and could own this."""
        passage, clause = self.passage, self.place.clause
        for at in clause:
            if passage[at] == "sie" and role_of_sie(passage, at) == "plural":
                return at
        she = has_she(self.place)
        start = clause.start if she else self.woman if self.woman is not None and self.woman < self.at else 0
        for noun in reversed(list(self._nouns(start, self.at))):
            lead, word = lead_of(passage, noun), passage[noun]
            attribute = is_attribute(lead) or passage[lead.start - 1] == "als"
            if noun == self.at - 1 or (lead.article.startswith("ihr") and not self._is_subject(noun)):
                continue  # "ein Teil ihrer Arbeit"
            if self._are_people(noun):
                if self.woman is None or not attribute or self._is_subject(noun):
                    return noun
            elif self.woman is None:
                if not lead.is_bare and not (personal and (attribute or not animacy.is_organisation(word))):
                    return noun
            elif not she and self._is_subject(noun) and (not personal or animacy.is_organisation(word)):
                return noun
        if not she and self._they_between(start):
            return next(at for at in range(self.at, -1, -1) if passage[at] == "sie")
        return None

    def _is_subject(self, noun: int) -> bool:
        """Say whether a word is the subject of the possessive's own clause, itself or through "die"."""
        passage, clause = self.passage, self.place.clause
        if passage[noun] == "sie":
            return noun in clause
        if passage[clause.start] in ("die", "welche") and noun == clause.start - 2:
            follows_relative = self.at == clause.start + 1 and passage[self.at] == "ihr"
            return not (follows_relative or has_she(self.place))
        lead = lead_of(passage, noun)
        free = not (is_attribute(lead) or has_she(self.place) or self.place.has_other_subject)
        numbers = {number_of(passage, at) for at in clause if passage[at - 1] != "zu"}
        agrees = "plural" in numbers or ("singular" in numbers and not lead.is_bare)
        return noun in clause and free and agrees and lead.may_be("nom")

    def _is_sure_owner(self, rival: int) -> bool:
        return self.passage[rival] == "sie" or self._are_people(rival) or animacy.is_organisation(self.passage[rival])

    def _stands_for_one(self, owned: str, *, personal: bool) -> bool:
        """Say whether the owner is one woman although no word says so: "Weber begann ihre Karriere"."""
        passage = self.passage
        before = range(max(0, self.at - WINDOW), self.at)
        plural = any(number_of(passage, at) == "plural" and not _is_last_participle(passage, at) for at in before)
        if passage.caseless or plural or any(passage[at].endswith(_SEVERAL) for at in before):
            return False
        if animacy.is_lifetime(owned):
            return True
        if passage[self.place.clause.start] in WORDS["subordinators"] and final_number(passage, self.at) == "singular":
            return self._is_name(self.place.clause.start + 1, personal=personal)
        for verb in self.place.clause:
            if number_of(passage, verb) == "singular":
                return any(self._is_name(at, personal=personal) for at in (verb - 1, verb + 1))
        return False

    def _is_name(self, at: int, *, personal: bool) -> bool:
        passage = self.passage
        if not tokens.is_name(passage, at) or passage[at] in WORDS["given_names"] or passage[at] in WORDS["not_men"]:
            return False
        first = at - tokens.is_name(passage, at - 1)
        lead = lead_of(passage, first)
        bare = lead.is_bare and not lead.preposition and passage[first] not in WORDS["given_names"]
        return bare and not passage.written(at).isupper() and (personal or at < self.at)


def _is_last_participle(passage: Passage, at: int) -> bool:
    """Tell "er hat begonnen" from "die Gäste begannen ihr Mahl"."""
    return tokens.is_participle(passage[at]) and (not passage.is_word(at + 1) or passage[at + 1] in tokens.VERBS)
