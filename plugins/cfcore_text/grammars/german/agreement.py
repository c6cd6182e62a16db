"""Collect the words outside a noun's own phrase that agree with its gender."""

from collections.abc import Iterator
from dataclasses import replace

from cfcore_text.grammars.german import tokens
from cfcore_text.grammars.german.cases import Position, follows_noun, is_listed, listed_after
from cfcore_text.grammars.german.declension import CASES, DETERMINERS, LIKE_EIN, RELATIVE, Gender, stem_of
from cfcore_text.grammars.german.dependents import (
    UNCLEAR_RELATIVE,
    Declined,
    Dependent,
    Obstacle,
    end_of_name,
    may_have_gender,
    relatives,
)
from cfcore_text.grammars.german.leads import Lead, has_noun, lead_of
from cfcore_text.grammars.german.persons import (
    NounlessPhrase,
    compound_at,
    is_adjective_as_noun,
    is_mention,
    same_person,
)
from cfcore_text.grammars.german.phrases import Phrase
from cfcore_text.grammars.german.predicates import Predication
from cfcore_text.grammars.german.tokens import WORDS
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import Passage

PRONOUN_STAYS = "a pronoun may refer to a noun whose gender changes"

_SEIN, _IHR = ({stem + ending for ending in LIKE_EIN.values()} for stem in ("sein", "ihr"))
_PRONOUNS = {
    "m": {"er", "ihn", "ihm", *_SEIN},
    "f": {"sie", *_IHR},
    "n": {"es", "ihm", *_SEIN},
    "pl": {"sie", "ihnen", *_IHR},
}


def dependents_of(match: Match, role: str, phrase: Phrase) -> Iterator[Dependent]:
    passage, lead, gender = match.passage, phrase.lead, phrase.noun.agreement
    for relative in relatives(match, match.last, gender):
        yield Obstacle(UNCLEAR_RELATIVE) if _is_attribute_of_rival(match, lead, gender) else relative
    yield from _demonstrative(match, gender)
    if "subject" not in match.cells or gender == "n":
        yield from later_pronouns(match, gender)
    if role not in ("person", "title"):
        return
    last = end_of_name(passage, match.last)
    if not lead.preposition and "nom" in phrase.cases and (not lead.is_bare or last > match.last):
        yield from Predication(match, lead.start, last, gender, passage[lead.start - 1] != "als").predicates()
    yield from _described(match, phrase)
    yield from _office(match, phrase) if role == "title" else _rest_of_list(match, phrase)
    if passage[last + 1] == "," and (noun := _apposition(phrase, last + 2)) is not None:
        named = passage[last + 2] in DETERMINERS and tokens.is_name(passage, noun + 1)
        sure = named or passage[noun + 1] in ("des", "der") or passage[last + 2] == "ein"
        yield from same_person(match, noun, gender, sure=sure)


def _is_attribute_of_rival(match: Match, lead: Lead, gender: Gender) -> bool:
    """Say whether a relative clause could as well belong to the noun before: "der Bericht des Kollegen, der"."""
    passage = match.passage
    if not follows_noun(lead) and lead.preposition != "von":
        return False
    if tokens.clause_contains(passage, end_of_name(passage, match.last) + 2, WORDS["done_by_people"]):
        return False
    head = lead.start - 1 - (bool(lead.preposition) and not lead.is_contracted)
    is_other = tokens.is_noun(passage, head) and not match.other_at(head)
    return is_other and may_have_gender(passage, head, gender)


def _demonstrative(match: Match, gender: Gender) -> Iterator[Dependent]:
    """Yield a "dessen" or "dieser" that points back to the noun: "nach dem Tod des Vaters erbte er dessen Hof"."""
    passage, dieser = match.passage, DETERMINERS["dieser"].forms
    for at in tokens.rest_of_sentence(passage, end_of_name(passage, match.last)):
        word, before = passage[at], passage[at - 1 - (passage[at - 1] in tokens.PREPOSITIONS)]
        cases = tuple(case for case in CASES if dieser[gender, case] == word and case != "gen")
        if word == RELATIVE[gender, "gen"] and before != "," and tokens.noun_after(passage, at) is not None:
            yield Declined(passage, at, RELATIVE, ("gen",))
        elif cases and not has_noun(passage, at) and not passage.caseless:
            yield Declined(passage, at, dieser, cases)
        elif not _is_nearer(passage, at, gender):
            continue
        return


def _is_nearer(passage: Passage, at: int, gender: Gender) -> bool:
    """Say whether a demonstrative would point to the noun at `at` instead."""
    if not tokens.is_noun(passage, at) or not may_have_gender(passage, at, gender):
        return False
    lead = lead_of(passage, at)
    return bool(lead.article and not lead.preposition) or passage[end_of_name(passage, at) + 1] in ("und", ",")


def _described(match: Match, phrase: Phrase) -> Iterator[Dependent]:
    """Yield the noun that a named person stands beside: "der Vereinspräsident, Herr Weber,"."""
    passage, gender, noun = match.passage, phrase.noun.agreement, phrase.lead.start - 2
    if passage[noun + 1] != "," or not tokens.is_noun(passage, noun) or not tokens.is_name(passage, match.last + 1):
        return
    lead = lead_of(passage, noun)
    verbless = not tokens.has_verb(passage, tokens.clause_of(passage, match.first))
    beside = match.forms_with("title") or (verbless and not phrase.lead.preposition)
    if beside and lead.article and set(lead.cases(gender)) & set(phrase.cases):
        yield from same_person(match, noun, gender)


def _office(match: Match, title: Phrase) -> Iterator[Dependent]:
    """Yield the noun after a title: "Herr Generaldirektor", "Frau Abgeordnete"."""
    passage, at = match.passage, match.last + 1
    lead = title.lead.after_title(at)
    if is_mention(match, at):
        return
    if office := compound_at(match.lexicon, match.group, lead, at):
        cases = tuple(case for case in title.cases if case in office.phrase.cases or title.noun.gender == "f")
        yield replace(office, phrase=replace(office.phrase, cases=cases or office.phrase.cases))
    elif is_adjective_as_noun(word := passage[at]) and stem_of(word) not in WORDS["adjectives"]:
        yield NounlessPhrase(replace(lead, adjectives=(at,)), title.cases)


def _rest_of_list(match: Match, phrase: Phrase) -> Iterator[Dependent]:
    """Yield the nouns that share this one's determiner: "der Maler und Grafiker Max Roth"."""
    passage, lead, gender = match.passage, phrase.lead, phrase.noun.agreement
    nouns = listed_after(passage, match.last)
    place = Position(passage, lead.start, match.last)
    sure = place.has(WORDS["singular_copulas"]) or passage[lead.start - 1] == "als"
    for noun in nouns:
        named = tokens.is_noun(passage, nouns[-1] + 1)
        if lead.article and is_adjective_as_noun(passage[noun]) and not is_mention(match, noun):
            yield NounlessPhrase(replace(lead.after_title(noun), adjectives=(noun,)), phrase.cases)
        elif sure or not named or not lead.is_bare:
            yield from same_person(match, noun, gender, sure=sure or named)
    if lead.is_bare and passage[lead.start - 1] in ("und", "sowie") and tokens.is_noun(passage, lead.start - 2):
        first = lead_of(passage, lead.start - 2)
        if first.cases(gender) and (not first.cases("pl") or (sure and first.is_bare and not first.preposition)):
            yield from same_person(match, lead.start - 2, gender, sure=True)


def _apposition(phrase: Phrase, start: int) -> int | None:
    passage = phrase.passage
    before = start - (passage[start] not in DETERMINERS)
    noun = tokens.noun_after(passage, before, sure=True)
    if noun is None or tokens.has_verb(passage, tokens.clause_of(passage, start)):
        return None
    lead = lead_of(passage, noun)
    agrees = lead.start == start and not lead.preposition and set(lead.cases(phrase.noun.agreement)) & set(phrase.cases)
    in_list = passage[noun + 1] != "," and is_listed(passage, noun)
    return noun if agrees and not in_list else None


def later_pronouns(match: Match, gender: Gender) -> Iterator[Dependent]:
    """Yield an obstacle if a later pronoun, which is not swapped itself, may refer to the noun."""
    passage = match.passage
    for at in tokens.rest_of_sentence(passage, match.last):
        is_verb = passage[at] == "sein" and tokens.noun_after(passage, at) is None
        if passage[at] in _PRONOUNS[gender] and not is_verb:
            yield Obstacle(PRONOUN_STAYS)
            return
