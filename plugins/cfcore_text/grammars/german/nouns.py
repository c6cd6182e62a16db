"""Mentions that are nouns: which number and case they are in, and what agrees with them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from cfcore_text.concepts.table import Keyword
from cfcore_text.grammars.german import senses, tokens
from cfcore_text.grammars.german.agreement import PRONOUN_STAYS, dependents_of
from cfcore_text.grammars.german.cases import Position, follows_noun, is_his_infinitive, likely_cases, listed_after
from cfcore_text.grammars.german.contradictions import check_target
from cfcore_text.grammars.german.declension import Case, Gender
from cfcore_text.grammars.german.dependents import Dependent, GenderedMention, Obstacle, end_of_name, gender_of_group
from cfcore_text.grammars.german.dictionary import Noun, entry, entry_for, inclusive_counterpart, inclusive_mark
from cfcore_text.grammars.german.leads import UNCLEAR_PHRASE, Lead, lead_of
from cfcore_text.grammars.german.persons import plural_of
from cfcore_text.grammars.german.phrases import Phrase
from cfcore_text.grammars.german.predicates import one_of_them
from cfcore_text.grammars.german.tokens import WORDS
from cfcore_text.grammars.german.word_order import number_of, opener_of
from cfcore_text.strings.edits import Edit
from cfcore_text.swaps.grammar import IN_A_NAME, Mention, OtherSense, Unsure
from cfcore_text.swaps.lexicon import Match, role

_PLURAL_SIGNS = tokens.PLURAL_VERBS | {"wir", "uns"}


class Parse(NamedTuple):
    """One way to read a match. A plural that the table does not list has no form."""

    form: str | None
    phrase: Phrase


@dataclass(frozen=True)
class NounMention(GenderedMention):
    phrase: Phrase

    def rewrite(self, target: Keyword) -> list[Edit]:
        check_target(self.match, target)
        noun = entry(target)
        if mark := inclusive_mark(self.match):
            noun = inclusive_counterpart(self.match, target.group, mark) or noun
        if noun.gender is None:
            return [Edit(*self.match.span, self.phrase.in_its_case(noun.head))]
        if self.phrase.noun.gender == "pl" and role(target.form) == "person":
            noun = plural_of(noun)
        one_of_many = self.gender != self.phrase.noun.gender
        gender = _gender_of_one(self.match, target.group, target.form) if one_of_many else noun.agreement
        return [*self.phrase.rewrite(noun), *self.agreement(gender, target.group)]


def _gender_of_one(match: Match, group: str, plural_form: str) -> Gender:
    singular = entry_for(match.lexicon, group, plural_form.replace("people", "person", 1))
    return singular.gender if singular and singular.gender else "pl"


def read_noun(match: Match, earlier: Sequence[Mention]) -> NounMention:
    senses.check_noun(match)
    lead = lead_of(match.passage, match.first)
    previous = _joined_to(match, lead, earlier)
    parses = _by_role(match, _by_gender(_by_number(_fitting_parses(match, lead, previous), previous)))
    forms = tuple(dict.fromkeys(form for form, _ in parses if form))
    if not forms:
        raise OtherSense("a plural for people of any gender")
    if inclusive_mark(match):
        forms = ("people",)
    phrase = parses[0].phrase
    bare_genitive = phrase.cases == ("gen",) and phrase.lead.is_bare
    if bare_genitive and not (previous or tokens.noun_after(match.passage, match.last)):
        raise OtherSense(IN_A_NAME)  # "die Ottawa Senators"
    if not gender_of_group(match) and phrase.noun.gender != "pl" and match.forms_with("person"):
        senses.check_foreign_title(match)
    if previous is None or previous.match.last + 1 == match.first:
        senses.check_surname(match, phrase.lead)
    shared = tuple(case for case in phrase.cases if previous and case in previous.phrase.cases)
    phrase = replace(phrase, cases=shared or _cases(phrase))
    second_title = previous and previous.match.last + 1 == match.first and tokens.is_name(match.passage, match.last + 1)
    if second_title and phrase.cases == ("gen",) and role(forms[0]) == "person":
        phrase = replace(phrase, cases=("nom",))  # Only the first declines: "des Ministers Lord Roth"
    gender = phrase.noun.agreement
    if gender == "pl":
        return _plural(match, forms, phrase)
    dependents = (*dependents_of(match, role(forms[0]), phrase), *_unswapped_subject(match, phrase, earlier))
    return NounMention(match, forms, gender, dependents, phrase)


def _unswapped_subject(match: Match, phrase: Phrase, earlier: Sequence[Mention]) -> Iterator[Dependent]:
    """Yield an obstacle to a change of gender in "er ist Lehrer", if "er" is not swapped."""
    passage, gendered = phrase.passage, "subject" in match.cells
    place = Position(passage, phrase.lead.start, phrase.last)
    if "nom" in phrase.cases and gendered and (place.is_linked or passage[place.start - 1] == "als"):
        swapped = {mention.match.first for mention in earlier[-tokens.REACH :]}
        subjects = ("sie",) if phrase.noun.gender == "f" else ("er", "wer")
        if any(passage[at] in subjects and at not in swapped for at in range(place.clause.start, place.start)):
            yield Obstacle(PRONOUN_STAYS)


def _cases(phrase: Phrase) -> tuple[Case, ...]:
    cases, verb = phrase.cases, phrase.last + 1
    singular_verb = phrase.passage[verb] in tokens.SINGULAR_VERBS and phrase.passage[verb] not in tokens.COPULAS
    if phrase.noun.gender == "pl" and singular_verb and not phrase.lead.preposition:  # "Frauen hilft das."
        cases = tuple(case for case in cases if case != "nom") or cases
    return likely_cases(phrase.lead, phrase.last, cases)


def _fitting_parses(match: Match, lead: Lead, previous: NounMention | None) -> list[Parse]:
    passage, nouns = match.passage, [noun for each in match.readings if (noun := entry(each.keyword)).gender]
    declines = any(noun.adjectives for noun in nouns)
    if previous and previous.match.last + 1 == match.first:
        lead = previous.phrase.lead.after_title(match.first)
    elif passage[lead.start - 1] in ("wir", "uns") and declines and match.word.endswith("en"):
        lead = replace(lead, default_strength="weak")  # "wir Deutschen"
    if parses := _parses(match, lead):
        return parses
    if lead.article == "das" and declines and not any(noun.head for noun in nouns):
        raise OtherSense("a neuter adjective, which is a thing")  # "das kleine Schwarze"
    if senses.may_be_pronoun(lead) and (parses := _parses(match, Lead(passage, match.first))):
        return parses
    if parses := _parses(match, _without_stray_words(lead, match.first)):
        return parses
    if lead.cases("f") and not any(entry(each.keyword).head for each in match.readings):
        raise OtherSense("the same word for another gender")  # "die Abgeordnete"
    raise Unsure(UNCLEAR_PHRASE)


def _without_stray_words(lead: Lead, noun: int) -> Lead:
    """Drop a relative pronoun that passed for an article, or a name or a verb that passed for an adjective."""
    passage = lead.passage
    if lead.determiner is not None:
        relative = opener_of(passage, lead.determiner) and lead.adjectives
        return Lead(passage, min(lead.adjectives), None, lead.adjectives) if relative else lead
    sure = tuple(at for at in lead.adjectives if tokens.looks_like_adjective(passage[at]))
    owner = not sure and passage[noun - 1].endswith("s") and passage.has_capital(noun - 1)
    return Lead(passage, noun) if owner else lead


def _joined_to(match: Match, lead: Lead, earlier: Sequence[Mention]) -> NounMention | None:
    """Return the mention whose phrase this one continues: "Herr Präsident", "ein Maler und Dichter"."""
    if not earlier or not isinstance(previous := earlier[-1], NounMention) or lead.determiner is not None:
        return None
    last = previous.match.last
    apposed = match.passage[last + 1] == "," and last + 2 == match.first and bool(match.forms_with("title"))
    if apposed:  # "der Ärztin, Frau Weber,"
        apposed = not tokens.has_verb(match.passage, tokens.clause_of(match.passage, match.first))
    listed = match.last in listed_after(match.passage, last) and not match.passage[lead.start - 2].endswith("innen")
    joined = apposed or listed or last + 1 == match.first
    return previous if joined and previous.match.group == match.group else None


def _parses(match: Match, lead: Lead) -> list[Parse]:
    nouns: list[tuple[str | None, Noun]] = []
    for keyword in dict.fromkeys(reading.keyword for reading in match.readings):
        if (noun := entry(keyword)).gender:
            nouns.append((keyword.form, noun))
            unlisted = role(keyword.form) == "person" and keyword.form.replace("person", "people", 1) not in match.cells
            if unlisted and (noun.head or noun.gender != "f") and (plural := noun.plural()):
                # Only the plural for women names a gender.
                nouns.append((keyword.form if plural.head.endswith("innen") else None, plural))
    parses = (Parse(form, Phrase.parse(lead, match.first, match.last, noun)) for form, noun in nouns)
    return [parse for parse in parses if parse.phrase.cases]


def _by_number(parses: list[Parse], previous: NounMention | None) -> list[Parse]:
    """Choose between a singular and a plural that look alike."""
    singular = [parse for parse in parses if parse.phrase.noun.gender != "pl"]
    plural = [parse for parse in parses if parse.phrase.noun.gender == "pl"]
    if not singular or not plural:
        return parses
    if previous and previous.phrase.noun.gender == "pl":
        return plural
    if previous and set(previous.phrase.cases) & set(singular[0].phrase.cases):
        return singular
    return singular if _is_singular(singular[0].phrase, has_plural=plural[0].form is not None) else plural


def _by_gender(parses: list[Parse]) -> list[Parse]:
    """Read a bare "Deutscher" as a man. A woman's dative or genitive would have an article."""
    men = [parse for parse in parses if parse.phrase.noun.gender == "m" and "nom" in parse.phrase.cases]
    return men if men and men[0].phrase.lead.determiner is None and not men[0].phrase.noun.head else parses


def _is_singular(phrase: Phrase, *, has_plural: bool) -> bool:
    lead, passage = phrase.lead, phrase.passage
    place, before = Position(passage, lead.start, phrase.last), passage[lead.start - 1]
    named = tokens.is_name(passage, phrase.last + 1) and not passage.caseless
    if lead.determiner is None:
        declined_title = phrase.noun.is_weak and "nom" not in phrase.cases and passage[phrase.last] != "herrn"
        is_title = named and not declined_title and (not has_plural or passage[phrase.last] in WORDS["people"])
        oblique = "nom" not in phrase.cases and not (lead.adjectives or is_title)
        ends_like_a_man = not phrase.noun.head and phrase.written.endswith("er")
        declined = ends_like_a_man and not tokens.is_noun(passage, lead.start - 1)
        return not oblique and (declined or _is_one_person(place, is_title=is_title))
    if "nom" in phrase.cases and phrase.noun.gender == "m":  # "der Lehrer" is a genitive plural too.
        named = named and not passage[phrase.last + 1].endswith("s")  # "die Zahl der Gegner Roms"
        follows_and = before == "und" and tokens.is_noun(passage, lead.start - 2)
        joined = follows_and and not tokens.is_verb(passage, phrase.last + 1)
        genitive = follows_noun(lead) or (joined and follows_noun(lead_of(passage, lead.start - 2)))
        return named or not (genitive or before in WORDS["quantifiers"] or before in WORDS["numerals"])
    if named or (place.has_verb(WORDS["dative_verbs"]) and "dat" not in phrase.cases):
        return named
    if lead.preposition in ("unter", "zwischen", "vor") or follows_noun(lead):
        return False
    if "acc" in phrase.cases and not (lead.preposition or place.has_verb(WORDS["giving_verbs"])):
        return True  # "den Jungen" is an object, and no verb asks for a dative.
    raise Unsure("a noun may be singular or plural")


def _is_one_person(place: Position, *, is_title: bool) -> bool:
    """Say whether a noun without an article is singular: "als Lehrer", "Trainer Weber", "er ist Lehrer"."""
    passage, before = place.passage, place.passage[place.start - 1]
    if before == "als":
        singular = number_of(passage, place.last + 1) == "singular" or is_his_infinitive(place)
        return (singular or not place.has(_PLURAL_SIGNS)) and passage[place.start - 2] not in WORDS["plural_people"]
    if before in ("und", "sowie") and passage[place.start - 3] == "als" and tokens.is_noun(passage, place.start - 2):
        return _is_one_person(replace(place, start=place.start - 2), is_title=False)
    if before in tokens.PREPOSITIONS:
        return is_title
    if is_title:  # Not "weil Lehrer Geld brauchen"
        return tokens.PLURAL_VERBS.isdisjoint((before, passage[end_of_name(passage, place.last) + 1]))
    owned = before in ("dessen", "deren") and tokens.is_singular_verb(passage, place.last + 1)
    return owned or place.has(WORDS["singular_copulas"]) or (place.has_copula and is_his_infinitive(place))


def _by_role(match: Match, parses: list[Parse]) -> list[Parse]:
    """Choose between a title and a noun that look alike: "Frau Weber", "eine Frau"."""
    titles = [parse for parse in parses if role(parse.form or "") == "title"]
    others = [parse for parse in parses if parse not in titles]
    if not titles or not others:
        return parses
    return titles if senses.is_title(match, titles[0].phrase.lead) else others


def _plural(match: Match, forms: tuple[str, ...], phrase: Phrase) -> NounMention:
    """Return a plural mention. No word agrees with its gender, except "einer" in "einer der Männer"."""
    gender = _gender_of_one(match, match.group, forms[0])
    one = () if gender == "pl" else tuple(one_of_them(phrase.lead, gender))
    return NounMention(match, forms, gender if one else "pl", one, phrase)
