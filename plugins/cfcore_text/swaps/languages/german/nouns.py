"""Mentions that are nouns: which number and case they are in, and what agrees with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from cfcore.concepts.table import Keyword
from cfcore_text.swaps.grammar import Edit, Mention, OtherSense, Unsure
from cfcore_text.swaps.languages.german import senses, tokens
from cfcore_text.swaps.languages.german.agreement import dependents_of
from cfcore_text.swaps.languages.german.cases import Position, follows_noun, likely_cases, listed_after
from cfcore_text.swaps.languages.german.declension import Gender
from cfcore_text.swaps.languages.german.dependents import (
    GenderedMention,
    end_of_name,
)
from cfcore_text.swaps.languages.german.dictionary import Noun, entry
from cfcore_text.swaps.languages.german.persons import one_alone
from cfcore_text.swaps.languages.german.phrases import UNCLEAR_PHRASE, Lead, Phrase, lead_of
from cfcore_text.swaps.languages.german.tokens import WORDS
from cfcore_text.swaps.lexicon import Match, role


class Parse(NamedTuple):
    """One way to read a match. A plural that the table does not list has no form."""

    form: str | None
    phrase: Phrase

    @property
    def is_plural(self) -> bool:
        return self.phrase.noun.gender == "pl"


@dataclass(frozen=True)
class NounMention(GenderedMention):
    phrase: Phrase

    def rewrite(self, target: Keyword) -> list[Edit]:
        noun = entry(target)
        if noun.gender is None:
            return [Edit(*self.match.span, self.phrase.in_its_case(noun.head))]
        gender = self._singular_gender(target) if self.gender != self.phrase.noun.gender else noun.gender
        return [*self.phrase.rewrite(noun), *self.agreement(gender, target.group)]

    def _singular_gender(self, target: Keyword) -> Gender:
        return singular_gender(self.match, target.group, target.form)


def singular_gender(match: Match, group: str, plural_form: str) -> Gender:
    form = plural_form.replace("people", "person", 1)
    cell = match.lexicon.concept.groups[group].get(form)
    return (entry(Keyword(group, form, cell[0])).gender if cell else None) or "pl"


def read_noun(match: Match, earlier: Sequence[Mention]) -> NounMention:
    senses.check_noun(match)
    lead = lead_of(match.passage, match.first)
    previous = _joined_to(match, lead, earlier)
    if previous and previous.match.last + 1 == match.first:
        lead = previous.phrase.lead.after_title(match.first)
    elif match.passage[lead.start - 1] in ("wir", "uns") and match.passage[match.last].endswith("en"):
        lead = replace(lead, default_strength="weak")  # "wir Deutschen"
    parses = _parses(match, lead)
    if not parses and senses.may_be_pronoun(lead):
        lead = Lead(match.passage, match.first)
        parses = _parses(match, lead)
    if not parses and lead.cases("f") and not any(entry(each.keyword).head for each in match.readings):
        raise OtherSense("the same word for another gender")  # "die Abgeordnete"
    if not parses:
        raise Unsure(UNCLEAR_PHRASE)
    parses = _by_role(match, _by_number(parses, previous), previous)
    forms = tuple(dict.fromkeys(form for form, _ in parses if form))
    if not forms:
        raise OtherSense("a plural for people of any gender")
    phrase = parses[0].phrase
    if previous is None:
        senses.check_surname(match, lead)
    shared = [case for case in phrase.cases if previous and case in previous.phrase.cases]
    phrase = replace(phrase, cases=tuple(shared) or likely_cases(lead, match.last, phrase.cases))
    gender = phrase.noun.gender or "n"
    if gender == "pl":
        return _plural(match, forms, phrase)
    return NounMention(match, forms, gender, tuple(dependents_of(match, role(forms[0]), phrase)), phrase)


def _joined_to(match: Match, lead: Lead, earlier: Sequence[Mention]) -> NounMention | None:
    """Return the mention whose phrase this one continues: "Herr Präsident", "ein Maler und Dichter"."""
    if not earlier or not isinstance(previous := earlier[-1], NounMention) or lead.determiner is not None:
        return None
    last = previous.match.last
    joined = last + 1 == match.first or match.last in listed_after(match.passage, last)
    return previous if joined and previous.match.group == match.group else None


def _parses(match: Match, lead: Lead) -> list[Parse]:
    nouns: list[tuple[str | None, Noun]] = []
    cells = match.lexicon.concept.groups[match.group]
    for keyword in dict.fromkeys(reading.keyword for reading in match.readings):
        if (noun := entry(keyword)).gender:
            nouns.append((keyword.form, noun))
            unlisted = role(keyword.form) == "person" and keyword.form.replace("person", "people", 1) not in cells
            if unlisted and (plural := noun.likely_plural()):
                nouns.append((None, plural))
    parses = (Parse(form, Phrase.parse(lead, match.first, match.last, noun)) for form, noun in nouns)
    return [parse for parse in parses if parse.phrase.cases]


def _by_number(parses: list[Parse], previous: NounMention | None) -> list[Parse]:
    """Choose between a singular and a plural that look alike."""
    singular = [parse for parse in parses if not parse.is_plural]
    plural = [parse for parse in parses if parse.is_plural]
    if not singular or not plural:
        return parses
    if previous:
        return plural if previous.phrase.noun.gender == "pl" else singular
    return singular if _is_singular(singular[0].phrase, has_plural=plural[0].form is not None) else plural


def _is_singular(phrase: Phrase, *, has_plural: bool) -> bool:
    lead, passage = phrase.lead, phrase.passage
    place = Position(passage, lead.start, phrase.last)
    before = passage[lead.start - 1]
    named = tokens.is_name(passage, phrase.last + 1) and not passage.caseless
    if lead.determiner is None:
        if "nom" not in phrase.cases and not lead.adjectives:
            return False
        if before == "als":
            return not place.has(frozenset({"wir", "uns"})) and not place.has(tokens.PLURAL_VERBS - tokens.COPULAS)
        verbs = (before, passage[end_of_name(passage, phrase.last) + 1])
        is_title = named and (not has_plural or passage[phrase.last] in WORDS["people"])
        if is_title:  # "Trainer Weber", but not "weil Lehrer Geld brauchen"
            return bool(lead.preposition) or tokens.PLURAL_VERBS.isdisjoint(verbs)
        return (not lead.preposition and place.has(WORDS["singular_copulas"])) or before in ("dessen", "deren")
    if "nom" in phrase.cases and phrase.noun.gender == "m":  # "der Lehrer" is a genitive plural too.
        return named or not (follows_noun(lead) or before in WORDS["quantifiers"] or before in WORDS["numerals"])
    if named:
        return True
    if place.has(WORDS["dative_verbs"]) and "dat" not in phrase.cases:
        return False
    raise Unsure("a noun may be singular or plural")


def _by_role(match: Match, parses: list[Parse], previous: NounMention | None) -> list[Parse]:
    """Choose between a title and a noun that look alike: "Frau Weber", "eine Frau"."""
    titles = [parse for parse in parses if role(parse.form or "") == "title"]
    others = [parse for parse in parses if parse not in titles]
    if not titles or not others:
        return parses
    return titles if senses.is_title(match, titles[0].phrase.lead) else others


def _plural(match: Match, forms: tuple[str, ...], phrase: Phrase) -> NounMention:
    """Nothing follows a plural's gender, except in "einer der Männer"."""
    passage, lead = match.passage, phrase.lead
    one = lead.start - 1 - (lead.preposition == "von")
    gender = singular_gender(match, match.group, forms[0])
    if passage[one].startswith(("ein", "jed", "kein")) and passage[one] in WORDS["quantifiers"] and gender != "pl":
        return NounMention(match, forms, gender, tuple(one_alone(passage, one, gender)), phrase)
    return NounMention(match, forms, "pl", (), phrase)
