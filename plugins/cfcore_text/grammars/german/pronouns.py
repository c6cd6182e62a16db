"""Personal pronouns and possessives. "sein" is a verb too, and "sie" and "ihr" are also "they", "their" and "you"."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cfcore_text.concepts.table import Keyword
from cfcore_text.grammars.german import sie, tokens, unlisted
from cfcore_text.grammars.german.animacy import acts_as_person, is_thing, possession
from cfcore_text.grammars.german.candidates import Kind, Referent
from cfcore_text.grammars.german.cases import Position, is_attribute
from cfcore_text.grammars.german.declension import Gender
from cfcore_text.grammars.german.dependents import Dependent, GenderedMention, Obstacle, end_of_name, relatives
from cfcore_text.grammars.german.dictionary import entry
from cfcore_text.grammars.german.feminine_pronouns import FemininePronoun
from cfcore_text.grammars.german.leads import has_noun, lead_of
from cfcore_text.grammars.german.persons import (
    UNKNOWN_NOUN,
    AgentNoun,
    Compound,
    agent_at,
    compound_at,
    is_adjective_as_noun,
    is_mention,
    owner_is_person,
    same_person,
)
from cfcore_text.grammars.german.predicates import Predication, is_role, roles_near
from cfcore_text.grammars.german.referents import ReferentSearch
from cfcore_text.grammars.german.senses import COMPOUND
from cfcore_text.grammars.german.tokens import COPULAS, ENDS, PREPOSITIONS, WORDS
from cfcore_text.strings.edits import Edit
from cfcore_text.swaps.grammar import Mention, OtherSense, Unsure, replace_token
from cfcore_text.swaps.lexicon import Match, role
from cfcore_text.swaps.passage import Passage

NOT_SWAPPED = "a pronoun may refer to something that is not swapped"


def leftovers(match: Match, kind: str, referent: Referent | None, handled: Sequence[Dependent]) -> Iterator[Obstacle]:
    """Yield an obstacle for each kind of word that may refer to the same person, and is not among `handled`."""
    passage = match.passage
    changed = {each.phrase.last for each in handled if isinstance(each, AgentNoun | Compound)}
    sentence = tokens.sentence_of(passage, match.first)
    changed.update(unlisted.singulars(match, sentence))
    if any(at not in changed and _is_masculine_role(match, at) for at in sentence):
        yield Obstacle(UNKNOWN_NOUN)
    if kind == "determiner" and not tokens.contains(passage, sentence, {"er"}) and not owner_is_person(match):
        stray = (at for at in sentence if passage[at] == "dessen" and "," not in (passage[at - 1], passage[at - 2]))
        neuter = (at for at in range(sentence.start, match.first) if _is_neuter_argument(match, at))
        if next(itertools.chain(stray, neuter), None) is not None or _is_lone_name(match, referent):
            yield Obstacle(NOT_SWAPPED)


def _is_lone_name(match: Match, referent: Referent | None) -> bool:
    """Say whether an owner is one name, which could as well be a firm's or a town's."""
    if referent is None or referent.kind is not Kind.NAME:
        return False
    passage = match.passage
    clause = tokens.clause_of(passage, referent.at)
    is_holding = possession(passage, match.first).endswith(ENDS["holdings"])
    if tokens.contains(passage, clause, WORDS["done_by_people"]) and not is_holding:
        return False
    is_person = passage[referent.at] in WORDS["given_names"] or tokens.contains(passage, clause, WORDS["speech_verbs"])
    return not (is_person or tokens.is_name(passage, referent.at + 1) or tokens.is_name(passage, referent.at - 1))


def _is_masculine_role(match: Match, at: int) -> bool:
    """Find a title or a predicate that no list has: "Zukunftsminister Roth", "er wurde in Ulm Veterinär"."""
    passage, word = match.passage, match.passage[at]
    if not tokens.is_noun(passage, at) or passage.is_hyphen(at + 1):
        return False
    if is_mention(match, at):  # It is swapped separately, unless its adjective looks like a name: "Schweizer Meister"
        return passage[at - 1] in WORDS["place_adjectives"] and lead_of(passage, at - 1).is_bare
    lead, clause = lead_of(passage, at), tokens.clause_of(passage, at)
    has_own_subject = tokens.contains(passage, clause, {"er"}) and not (match.word == "er" and match.first in clause)
    is_neutral = is_adjective_as_noun(word) or word in WORDS["neutral_nouns"]
    if lead.article or lead.preposition or has_own_subject or is_neutral:
        return False
    is_linked = tokens.contains(passage, clause, WORDS["singular_copulas"])
    if compound_at(match.lexicon, match.group, lead, at):
        return is_linked or is_role(lead) or (tokens.is_name(passage, at + 1) and at < match.first)
    # By its ending alone, it could as well be a surname.
    stands_last = at == clause[-1] and not (tokens.is_name(passage, at - 1) and lead_of(passage, at - 1).is_bare)
    compared = passage[at - 1] in ("als", "wie")
    return bool(agent_at(lead, at, "m")) and (is_role(lead) or (is_linked and stands_last and not compared))


def _is_neuter_argument(match: Match, at: int) -> bool:
    """Find a subject or object that "sein" could take up: "Er löste das Kabinett auf, um seine Neubildung ..."."""
    passage = match.passage
    if not tokens.is_noun(passage, at) or is_mention(match, at):
        return False
    lead = lead_of(passage, at)
    return lead.article == "das" and not is_attribute(lead)


def suits_thing(passage: Passage, at: int, kind: str) -> bool:
    """Recognise "seine Mündung", "er wurde 1900 erbaut", "er ist ein Fluss" and "ich habe ihn gekauft"."""
    if kind == "determiner":
        return possession(passage, at).endswith(ENDS["parts_of_things"])
    place = Position(passage, at, at)
    handled = place.has(WORDS["done_to_things"])
    if kind != "subject":
        inside = passage[at - 1] == "in" and passage[at] in ("ihm", "ihr")
        return inside or (handled and passage[at] == "ihn" and passage[at - 1] not in PREPOSITIONS)
    if (acts_as_person(passage, at) and not handled) or place.has({"darauf"}):  # "er besteht darauf"
        return False
    if tokens.clause_contains(passage, at, WORDS["done_by_things"]) or (handled and place.has_copula):
        return True
    if place.has(WORDS["lying"]):
        return not place.has(WORDS["where_people_lie"])
    last = place.clause[-1] - (passage[place.clause[-1]] in COPULAS)
    if place.has({"wird"}) and not tokens.is_noun(passage, last) and tokens.is_participle(passage[last]):
        return not place.has(WORDS["done_to_people"])  # The present passive mostly says what a thing is for.
    nouns = (noun for noun in place.clause if is_thing(passage[noun]) and not tokens.is_noun(passage, noun - 1))
    leads = (lead_of(passage, noun) for noun in nouns)
    return place.is_linked and any(lead.article and lead.may_be("nom") and not is_attribute(lead) for lead in leads)


ROLES = ("subject", "object", "determiner", "possessive")
_PERSON_SUFFIXES = (*WORDS["male_suffixes"], *unlisted.LIKE_ADJECTIVES)


def gender_of(pronoun: str) -> Gender | None:
    """Return the gender of a pronoun of the third person."""
    if pronoun in ("er", "ihn", "ihm") or pronoun.startswith("sein"):
        return "m"
    return "f" if pronoun == "sie" or pronoun.startswith("ihr") else None


@dataclass(frozen=True)
class PronounMention(GenderedMention):
    #: A possessive's ending, which belongs to the noun after it.
    ending: str

    def rewrite(self, target: Keyword) -> list[Edit]:
        edit = replace_token(self.match.passage, self.match.first, entry(target).forms("nom")[0])
        gender = gender_of(target.text.lower()) or self.gender
        return [edit._replace(end=edit.end - len(self.ending)), *self.agreement(gender, target.group)]


def read_pronoun(match: Match, earlier: Sequence[Mention], gender: Gender) -> PronounMention:
    passage, at = match.passage, match.first
    attached = passage.is_word(at - 2) and passage.touches(at - 2) and passage.touches(at - 1)
    if match.hyphenated or (attached and passage[at - 1] in ("'", "\u2019", "(")):
        raise OtherSense(COMPOUND)
    capital = passage.has_capital(at) and tokens.capital_marks_noun(passage, at) and passage.is_word(at - 1)
    if capital and passage[at] not in ("ihn", "ihm"):
        raise OtherSense("a polite form or a noun")
    forms = sie.forms_of(match) if gender == "f" else _male_forms(match)
    kind = role(forms[0])
    search = ReferentSearch(match, earlier, gender, possessive=kind in ("determiner", "possessive"))
    referent = None
    if gender == "f" and kind != "subject":
        FemininePronoun(search).check()
    else:
        referent = search.referent()
    known = kind != "determiner" and (referent.kind in (Kind.SWAPPED, Kind.RIVAL) if referent else search.swapped)
    adopted = tuple(_adopt(match, referent, gender)) if referent else ()
    if referent and not adopted and referent.kind in (Kind.RIVAL, Kind.BYSTANDER):
        if referent.kind is Kind.RIVAL and not search.is_contested(referent):
            raise OtherSense("a pronoun for something that is not swapped")
        raise Unsure(NOT_SWAPPED)
    if not known and suits_thing(passage, at, kind):
        raise Unsure("a pronoun may refer to a thing")
    dependents = (*adopted, *_dependents(match, kind, gender), *roles_near(match, gender))
    if gender == "m":
        dependents += tuple(leftovers(match, kind, referent, dependents))
    stem = next(reading.keyword.text for reading in match.readings if reading.keyword.form in forms)
    return PronounMention(match, forms, gender, dependents, passage[at][len(stem) :])


def _male_forms(match: Match) -> tuple[str, ...]:
    passage, at = match.passage, match.first
    after = passage[at + 1]
    if passage[at] != "sein" or after.startswith("eigene") or (passage[at - 1] != "zu" and has_noun(passage, at)):
        return match.forms
    known = after in tokens.FUNCTION_WORDS or tokens.is_verb(passage, at + 1) or after.endswith("en")
    if after.isalpha() and not known and passage[at - 1] != "zu":  # A noun that lacks its capital?
        raise Unsure("sein may be a verb")
    raise OtherSense("the verb sein")


def _adopt(match: Match, referent: Referent, gender: Gender) -> Iterator[Dependent]:
    """Swap a referent such as "der Vereinspräsident" along with its pronoun, and a name's relative pronoun."""
    passage, at = match.passage, referent.at
    if referent.kind not in (Kind.RIVAL, Kind.NAME) or not tokens.is_noun(passage, at):
        return
    titled = referent.kind is Kind.RIVAL or tokens.is_name(passage, at + 1)
    compound = compound_at(match.lexicon, match.group, lead_of(passage, at), at) if titled else None
    if compound and compound.phrase.noun.gender == gender:
        yield compound
    elif referent.kind is Kind.RIVAL and gender == "m":
        speaks = tokens.clause_contains(passage, at, WORDS["speech_verbs"])
        if speaks or passage[at].endswith(_PERSON_SUFFIXES):  # Then it is known to be a person.
            yield from same_person(match, at, gender, sure=True)
    if compound or (referent.kind is Kind.NAME and gender == "m"):
        yield from relatives(match, at, gender)
        yield from Predication(match, at, end_of_name(passage, at), gender, is_subject=True).predicates()


def _dependents(match: Match, kind: str, gender: Gender) -> Iterator[Dependent]:
    passage, at = match.passage, match.first
    if kind in ("subject", "object"):
        if passage[at + 1] == ",":
            yield from relatives(match, at, gender)
        if kind == "subject" or (passage[at - 1] not in PREPOSITIONS and passage[at] not in ("ihm", "ihr")):
            yield from Predication(match, at, at, gender, kind == "subject").predicates()
    elif (noun := tokens.noun_after(passage, at)) is not None and passage[noun + 1] == "als":  # "sein Ruf als Koch"
        yield from Predication(match, at, noun, gender, is_subject=False).predicates()
