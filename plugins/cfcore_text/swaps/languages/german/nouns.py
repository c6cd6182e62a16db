"""Mentions that are nouns: which number and case they are in, and what agrees with them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from cfcore.concepts.table import Keyword
from cfcore_text.swaps.grammar import Edit, Mention, OtherSense, Unsure
from cfcore_text.swaps.languages.german import senses, tokens
from cfcore_text.swaps.languages.german.cases import Position, follows_noun, likely_cases
from cfcore_text.swaps.languages.german.declension import Gender
from cfcore_text.swaps.languages.german.dependents import Dependent, Doubt, GenderedMention, end_of_name, relatives
from cfcore_text.swaps.languages.german.dictionary import Noun, entry
from cfcore_text.swaps.languages.german.phrases import UNCLEAR_PHRASE, Lead, Phrase, lead_of
from cfcore_text.swaps.languages.german.predicates import one_alone, predicates, same_person
from cfcore_text.swaps.languages.german.tokens import WORDS
from cfcore_text.swaps.lexicon import Match, role

_PRONOUNS = {
    "m": frozenset({"er", "ihn", "ihm", "sein", "seine", "seinem", "seinen", "seiner", "seines"}),
    "f": frozenset({"sie", "ihr", "ihre", "ihrem", "ihren", "ihrer", "ihres"}),
    "n": frozenset({"es", "ihm", "sein", "seine", "seinem", "seinen", "seiner", "seines"}),
}
_PRONOUNS["pl"] = _PRONOUNS["f"] | {"ihnen"}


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
    parses = _parses(match, lead)
    if not parses and senses.may_be_pronoun(lead):
        lead = Lead(match.passage, match.first)
        parses = _parses(match, lead)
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
    return NounMention(match, forms, gender, tuple(_dependents(match, forms[0], phrase, gender)), phrase)


def _joined_to(match: Match, lead: Lead, earlier: Sequence[Mention]) -> NounMention | None:
    """Return the mention whose phrase this one continues: "Herr Präsident", "ein Maler und Dichter"."""
    if not earlier or not isinstance(previous := earlier[-1], NounMention) or lead.determiner is not None:
        return None
    between = match.passage.words[previous.match.last + 1 : min(lead.start, previous.match.last + 3)]
    return previous if between in ([], ["und"], ["oder"], ["sowie"]) and previous.match.group == match.group else None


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
    return singular if _is_singular(singular[0].phrase) else plural


def _is_singular(phrase: Phrase) -> bool:
    lead, passage = phrase.lead, phrase.passage
    place = Position(passage, lead.start, phrase.last)
    before = passage[lead.start - 1]
    named = tokens.is_name(passage, phrase.last + 1) and not passage.caseless
    if lead.determiner is None:
        if "nom" not in phrase.cases and not lead.adjectives:
            return False
        if before == "als":
            return not place.has(frozenset({"wir", "uns"})) and not place.has(tokens.PLURAL_VERBS - tokens.COPULAS)
        return named or (not lead.preposition and place.has(WORDS["singular_copulas"])) or before in ("dessen", "deren")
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


def _dependents(match: Match, form: str, phrase: Phrase, gender: Gender) -> Iterator[Dependent]:
    passage, lead = match.passage, phrase.lead
    yield from relatives(match.lexicon, passage, match.last, gender)
    if role(form) not in ("person", "title") or gender == "n":
        yield from later_pronouns(match, gender)
    if role(form) not in ("person", "title"):
        return
    last = end_of_name(passage, match.last)
    if not lead.preposition and "nom" in phrase.cases:
        yield from predicates(match, lead.start, last, gender, is_subject=passage[lead.start - 1] != "als")
    yield from _other_names(match, form, lead, gender)
    if passage[last + 1] == "," and (noun := _apposition(match, last + 2, phrase)) is not None:
        yield from same_person(match, noun, gender)


def _other_names(match: Match, form: str, lead: Lead, gender: Gender) -> Iterator[Dependent]:
    """Yield the nouns that share this one's determiner: "Herr Ratspräsident", "ein Maler und Grafiker"."""
    passage, after = match.passage, match.last + 1
    if role(form) == "title":
        yield from (each for each in same_person(match, after, gender) if not isinstance(each, Doubt))
    elif passage[after] in ("und", "oder", "sowie") and (noun := tokens.noun_after(passage, after)) is not None:
        yield from same_person(match, noun, gender)
    if lead.is_bare and passage[lead.start - 1] in ("und", "sowie") and tokens.is_noun(passage, lead.start - 2):
        first = lead_of(passage, lead.start - 2)
        if first.cases(gender) and not first.cases("pl"):
            yield from same_person(match, tokens.word_start(passage, lead.start - 2), gender)


def _apposition(match: Match, start: int, phrase: Phrase) -> int | None:
    passage = match.passage
    noun = start if tokens.is_noun(passage, start) else tokens.noun_after(passage, start, sure=True)
    if noun is None or any(tokens.is_verb(passage, at) for at in tokens.clause_of(passage, start)):
        return None
    lead = lead_of(passage, noun)
    return noun if lead.start == start and set(lead.cases(phrase.noun.gender or "n")) & set(phrase.cases) else None


def later_pronouns(match: Match, gender: Gender) -> Iterator[Dependent]:
    """Doubt a change of gender where a pronoun, which is no mention itself, may take up the noun."""
    passage = match.passage
    for at in tokens.rest_of_sentence(passage, match.last):
        is_verb = passage[at] == "sein" and tokens.noun_after(passage, at) is None
        if passage[at] in _PRONOUNS[gender] and not is_verb:
            yield Doubt("a pronoun may refer to a noun whose gender changes")
            return
