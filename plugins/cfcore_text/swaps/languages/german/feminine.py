"""Tell "she" and "her" from "they", "their" and "you", which are "sie" and "ihr" too.

Only a singular verb proves that "sie" is one person. An object or a possessive counts as hers if the text has
such a subject or a noun for a woman, and nothing plural is nearer.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from cfcore_text.swaps.grammar import OtherSense, Unsure
from cfcore_text.swaps.languages.german import animacy, tokens
from cfcore_text.swaps.languages.german.attributes import likely_genders
from cfcore_text.swaps.languages.german.candidates import WINDOW, Kind
from cfcore_text.swaps.languages.german.cases import Position, follows_noun
from cfcore_text.swaps.languages.german.declension import DETERMINERS, ending_of
from cfcore_text.swaps.languages.german.leads import has_noun, lead_of
from cfcore_text.swaps.languages.german.referents import Search
from cfcore_text.swaps.languages.german.tokens import COPULAS, PREPOSITIONS, WORDS
from cfcore_text.swaps.languages.german.word_order import RELATIVES, Front, final_number, front_of, number_of, opener_of
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import Passage

NOT_HER = "sie or ihr may be plural or polite"
_TAKE_DATIVE = WORDS["giving_verbs"] | WORDS["dative_verbs"]
_SPEAKERS = frozenset({"ich", "wir", "mir", "uns", "mich", "bitte", "danke", "dank"})

Role = Literal["subject", "object", "plural"]


def forms_of(match: Match) -> tuple[str, ...]:
    """Return the forms that "sie" or "ihr" has where it stands."""
    passage, at = match.passage, match.first
    if passage[at] == "sie":
        role: str | None = role_of_sie(passage, at)
    elif passage[at] == "ihr":
        role = _role_of_ihr(passage, at)
    else:
        return match.forms
    if role == "plural":
        raise OtherSense("sie is plural")
    if role is None or not (forms := match.forms_with(role)):
        raise Unsure(NOT_HER)
    return forms


@tokens.remembered
def role_of_sie(passage: Passage, at: int) -> Role | None:
    place = Position(passage, at, at)
    opener = opener_of(passage, at - 1)
    if not opener and "acc" in PREPOSITIONS.get(passage[at - 1], ()):
        return "object"
    verb = at + 1 + (passage[at + 1] in ("selbst", "selber"))
    if opener and not (opener in ("da", "damit") and passage[verb] in tokens.VERBS and passage.is_word(verb + 1)):
        return _in_subordinate_clause(place, opener)
    if number := number_of(passage, at - 1):
        return _after_verb(place, singular=number == "singular")
    if place.is_first or passage[at - 1] in WORDS["coordinators"] or tokens.starts_sentence(passage, at):
        if (number := number_of(passage, verb)) and not (place.has_other_subject and passage[verb] not in COPULAS):
            return "subject" if number == "singular" else "plural"
        if passage[at + 1] == "und" and passage.written(at + 2).startswith("ihr") and not passage.caseless:
            return "subject"  # "sie und ihre Familie"
        if passage[at + 1] == "und" or tokens.starts_sentence(passage, at):
            return None
        if passage[at - 1] in WORDS["coordinators"] and not place.has(frozenset({"zu"})):
            return None  # It may go on with a subordinate clause: "weil es regnete und sie fror".
    before = range(place.clause.start, at)
    has_subject = any(tokens.is_verb(passage, each) or place.may_be_subject(each) for each in before)
    infinitive = place.has(frozenset({"zu", "zum"})) or "zu" in passage[place.clause[-1]][2:]
    return "object" if (has_subject or infinitive) and passage[at - 1] not in ("als", "wie") else None


def _in_subordinate_clause(place: Position, opener: str) -> Role | None:
    passage, at = place.passage, place.start
    bare = passage[at - 2] not in PREPOSITIONS
    if place.has(WORDS["nominative_pronouns"] - {"wer"}) or (opener in ("der", "welcher") and bare):
        return "object"
    number = final_number(passage, at)
    if opener in ("die", "das", "was", "welche", "welches") and bare:  # Either word may be the subject.
        if number == "singular" and place.has(WORDS["causing"]) and not place.has(frozenset({"sich"})):
            return "object"
        if number == "plural" and opener in ("die", "welche"):
            return None
    return None if number is None else "subject" if number == "singular" else "plural"


def _after_verb(place: Position, *, singular: bool) -> Role | None:
    passage, at = place.passage, place.start
    if place.has(WORDS["nominative_pronouns"]):
        return "object"
    front = front_of(passage, at - 1)
    if front is Front.OTHER or passage[at - 1] in COPULAS or passage[at + 1] == "sich":
        return "subject" if singular else "plural"
    if front is Front.EITHER:  # "Diese Rolle spielte sie", but "Diese Rolle machte sie reich"
        nouns = [passage[each] for each in range(place.clause.start, at) if tokens.is_noun(passage, each)]
        if not nouns or (singular and animacy.is_lifeless(nouns[0], feminine=True)):
            caused = passage[at - 1] in WORDS["causing"] or passage[at - 1] in ("machte", "macht", "liess")
            return None if not singular else "object" if caused else "subject" if _is_personal(place) else None
    return "object"


def _is_personal(place: Position) -> bool:
    return animacy.acts_as_person(place.passage, place.start)


def _role_of_ihr(passage: Passage, at: int) -> str | None:
    """Tell "ihr Buch" from "mit ihr" and "ihr habt"."""
    place, before = Position(passage, at, at), PREPOSITIONS.get(passage[at - 1], ())
    if opener_of(passage, at - 1):
        before = ()
    noun = tokens.noun_after(passage, at)
    if passage[at + 1].startswith("eigene"):
        return "determiner"
    if noun is None and has_noun(passage, at) and passage[at + 1] in PREPOSITIONS and place.is_first:
        return "determiner"  # "Ihr in Ulm gebautes Haus"
    if noun is None or not _suits_possessive(passage, at, noun):
        unknown = noun is not None and likely_genders(passage[noun]) == ("f", "pl") and place.is_first
        return "object" if "dat" in before or (_has_third_person(place) and not unknown) else None
    if before:
        return "determiner" if "acc" in before else "object"
    if _has_she(place) or place.is_first or noun > at + 1 or animacy.is_belonging(passage[noun]):
        return "determiner"
    return None if place.has_verb(_TAKE_DATIVE) else "determiner"  # "Er gab ihr Geld."


def _suits_possessive(passage: Passage, at: int, noun: int) -> bool:
    """Say whether a noun can follow "ihr" without an ending, which only a masculine or neuter singular can."""
    if tokens.may_be_adjective(passage, noun - 1) and noun - 1 > at:
        return ending_of(passage[noun - 1]) in ("er", "es")
    counted = passage[at + 1] in WORDS["numerals"] or (passage[at + 1].isdigit() and passage[at + 2] != ".")
    if counted or (passage[noun] in ("ende", "anfang", "mitte") and passage[noun + 1].isdigit()):
        return False
    return not {"m", "n"}.isdisjoint(likely_genders(word := passage[tokens.word_end(passage, noun)])) or (
        word.endswith(("name", "erbe", "image", "interesse", "ende", "auge", "glaube", "wille", "gedanke"))
        or (word.endswith("e") and animacy.is_person(word) and not word.endswith("leute"))
        or word.endswith(("abitur", "ent"))
    )


def _has_she(place: Position) -> bool:
    return any(_is_she(place.passage, at) for at in place.clause)


def _is_she(passage: Passage, at: int) -> bool:
    polite = passage.has_capital(at) and tokens.capitals_tell(passage, at)
    return passage[at] == "sie" and not polite and role_of_sie(passage, at) == "subject"


def _has_third_person(place: Position) -> bool:
    """Say whether the subject is another word, or the verb one that "you" cannot have."""
    passage = place.passage
    if place.has(WORDS["second_person"]):
        return False
    if place.has_other_subject or place.has(frozenset({"zu"})):
        return True
    verbs = [passage[at] for at in place.clause if number_of(passage, at)]
    if any(verb.endswith("tet") for verb in verbs):
        return False
    return any(
        verb in tokens.SINGULAR_VERBS - WORDS["like_second_person"] or not verb.endswith("t") for verb in verbs[:1]
    ) or (bool(verbs) and passage[place.clause[-1]].endswith(("te", "ten", "rde", "rden")) and not place.is_alone)


@dataclass(frozen=True)
class Her:
    """An object or a possessive, and the evidence that it stands for one woman."""

    search: Search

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
        she = next((at for at in range(self.at + 1, self.at + WINDOW) if _is_she(passage, at)), None)
        if she is None or not (match := search.match.lexicon.match_at(passage, she)) or not match.readings:
            return None
        referent = replace(search, match=match, possessive=False).referent()
        return None if referent and referent.kind in (Kind.RIVAL, Kind.BYSTANDER) else she

    def _is_partner(self, noun: int) -> bool:
        """Recognise the mother of "ihre Mutter und ihr Vater", who is not the owner."""
        joined = noun == self.at - 2 and self.passage[self.at - 1] in ("und", "oder", ",")
        return joined and lead_of(self.passage, noun).article.startswith("ihr")

    def check(self) -> None:
        """Raise `OtherSense` or `Unsure`, unless the pronoun is hers."""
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
                if not named and (
                    feminine or (lead.cases("pl") and "pl" in genders) or (lead.is_bare and genders == ("f",))
                ):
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
        if _has_she(place) and passage[self.at - 1] not in PREPOSITIONS:  # She would be "sich".
            raise OtherSense("a pronoun for something that is not swapped")
        if self.woman is None:
            raise Unsure(NOT_HER)
        start = tokens.clause_of(passage, self.woman).start if self.woman < self.at else 0
        own = [at for at in place.clause if at < self.at and tokens.is_noun(passage, at)]
        subject = next((at for at in own if not lead_of(passage, at).preposition), None)
        if subject is None and passage[place.clause.start] in RELATIVES:
            subject = place.clause.start - 2
        elif subject is None and self.woman < self.at and not place.has_other_subject and place.is_alone:
            if passage[self.at - 1] not in PREPOSITIONS and passage[place.clause.start] not in ("was", "dies", "das"):
                raise Unsure(NOT_HER)  # She may be the subject still: "Sie kaufte Äpfel und aß sie."
        for noun in self._nouns(start, self.at):
            lead = lead_of(passage, noun)
            minor = lead.preposition or follows_noun(lead) or passage[lead.start - 1] == "als"
            if noun != subject and (not minor or self._are_people(noun)):
                raise Unsure(NOT_HER)
        if self._they_between(start):
            raise Unsure(NOT_HER)

    def _check_dative(self) -> None:
        """ "ihr" is singular here, but after a preposition it is as often a thing."""
        passage = self.passage
        if "dat" not in PREPOSITIONS.get(passage[self.at - 1], ()) or opener_of(passage, self.at - 1):
            bodies = (at for at in self._nouns(0, self.place.clause.start) if animacy.is_organisation(passage[at]))
            if self.woman is None and next(bodies, None) is not None:
                raise Unsure(NOT_HER)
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
        if passage[at - 1] in ("und", "oder", "sowie") and at - 2 in self._nouns(at - 2, at - 1):
            if self._are_people(at - 2) and not lead_of(passage, at - 2).article.startswith("ihr"):
                raise OtherSense(NOT_HER)  # "die Kinder und ihre Eltern"
        rival = self._rival_owner(personal=personal)
        if rival is not None and (self.woman is None or self._is_subject(rival)):
            if self.woman is not None and not self._is_sure_owner(rival):
                raise Unsure(NOT_HER)
            raise OtherSense(NOT_HER)
        if rival is not None:
            raise Unsure(NOT_HER)
        if self.woman is None and not self._stands_for_one(owned, personal=personal):
            raise Unsure(NOT_HER) if self._sie_follows() else OtherSense(NOT_HER)

    def _may_be_polite(self) -> bool:
        """A capital leaves "your" open, unless "sie" is in the same sentence or the text is told of a woman."""
        passage = self.passage
        if self.woman is None:
            return True
        near = range(max(0, self.at - WINDOW), min(len(passage.words), self.at + WINDOW))
        polite = (passage.written(at) in ("Sie", "Ihnen") and tokens.capitals_tell(passage, at) for at in near)
        return any(polite) or (tokens.holds(passage, near, _SPEAKERS) and self.woman not in self.place.clause)

    def _rival_owner(self, *, personal: bool) -> int | None:
        """Return a plural or feminine word that is nearer than the woman, and could own this."""
        passage, clause = self.passage, self.place.clause
        for at in clause:
            if passage[at] == "sie" and role_of_sie(passage, at) == "plural":
                return at
        she = _has_she(self.place)
        start = clause.start if she else self.woman if self.woman is not None and self.woman < self.at else 0
        for noun in reversed(list(self._nouns(start, self.at))):
            lead, word = lead_of(passage, noun), passage[noun]
            attribute = lead.preposition or follows_noun(lead) or passage[lead.start - 1] == "als"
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
            return not _has_she(self.place) and not self._opens_clause()
        lead = lead_of(passage, noun)
        free = not (lead.preposition or follows_noun(lead) or _has_she(self.place) or self.place.has_other_subject)
        numbers = {number_of(passage, at) for at in clause if passage[at - 1] != "zu"}
        agrees = "plural" in numbers or ("singular" in numbers and not lead.is_bare)
        return noun in clause and free and agrees and lead.may_be("nom")

    def _opens_clause(self) -> bool:
        return self.at == self.place.clause.start + 1 and self.passage[self.at] == "ihr"

    def _is_sure_owner(self, rival: int) -> bool:
        return self.passage[rival] == "sie" or self._are_people(rival) or animacy.is_organisation(self.passage[rival])

    def _stands_for_one(self, owned: str, *, personal: bool) -> bool:
        """Say whether the owner is one woman although no word says so: "Weber begann ihre Karriere"."""
        passage = self.passage
        if passage.caseless:
            return False
        if (owned.endswith(tuple(WORDS["lifetime"])) and not owned.endswith("mann")) or owned in WORDS["lifetime"]:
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
        return (
            bare
            and not passage.written(at).isupper()
            and (personal or at < self.at)
            and passage[first - 1] not in DETERMINERS
        )

    def _sie_follows(self) -> bool:
        return any(self.passage[at] == "sie" for at in tokens.rest_of_sentence(self.passage, self.at))
