"""Nouns that show a gender by their end, though no list has them: "Komikerinnen", "der Schornsteinfegermeister".

They are swapped along with any listed word of their group, so that a text changes as a whole.
"""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from cfcore_text.grammars.german import animacy, tokens
from cfcore_text.grammars.german.cases import Position, follows_noun, is_his_infinitive
from cfcore_text.grammars.german.declension import Gender
from cfcore_text.grammars.german.dependents import Dependent, end_of_name, gender_of_group, relatives
from cfcore_text.grammars.german.leads import Lead, lead_of
from cfcore_text.grammars.german.persons import AgentNoun, Compound, agent_at, compound_at, same_person
from cfcore_text.grammars.german.predicates import Predication, one_of_them
from cfcore_text.grammars.german.senses import names_both_genders
from cfcore_text.grammars.german.tokens import WORDS
from cfcore_text.strings.edits import Edit
from cfcore_text.swaps.lexicon import Lexicon, Match
from cfcore_text.swaps.passage import Passage

_CHILDREN = ("jungen", "mädchen")
_TO_FEMALE = dict([*(pair.split("/") for pair in WORDS["first_parts"]), list(_CHILDREN)])
_OTHER = {"m": _TO_FEMALE, "f": {female: male for male, female in _TO_FEMALE.items()}}
_STARTS = {gender: tuple(parts) for gender, parts in _OTHER.items()}


@dataclass(frozen=True)
class FirstPart:
    edit: Edit

    def rewrite(self, gender: Gender, group: str) -> list[Edit]:
        return [self.edit]


def first_parts(passage: Passage, gender: Gender) -> Iterator[FirstPart]:
    """Yield the first parts that name `gender`, unless the text has both: "Damen- und Herrenmode"."""
    found = [at for at, word in enumerate(passage.words) if word.startswith(_STARTS[gender])]
    for at in found:
        part = next(part for part in _STARTS[gender] if passage[at].startswith(part))
        other, rest = _OTHER[gender][part], passage[at + 2] if passage[at] == part else passage[at][len(part) :]
        is_compound = passage.is_hyphen(at + 1) if passage[at] == part else len(rest) > 3
        fits = rest in WORDS["schools"] if part in _CHILDREN else rest not in WORDS["no_counterpart"]
        both = any(word.startswith(other) for word in passage.around(at, 4))
        written = passage.verbatim(at)[: len(part)]
        if is_compound and fits and not both and written.lower() == part and tokens.is_noun(passage, at):
            text = other.upper() if written.isupper() else other if written.islower() else other.capitalize()
            yield FirstPart(Edit(passage.spans[at][0], passage.spans[at][0] + len(part), text))


_SHORTEST = 7
LIKE_ADJECTIVES = tuple(f"{stem}e" for stem in WORDS["adjectives_as_nouns"])


def singulars(match: Match, places: range) -> list[int]:
    """Return those of `places` that hold such a noun for one person of the match's group."""
    nouns = _nouns_of(match)
    return [at for at in places if at in nouns and nouns[at].phrase.noun.gender != "pl"] if nouns else []


def dependents(match: Match) -> Iterator[Dependent]:
    """Yield those nouns, and the words that agree with them."""
    passage = match.passage
    if gender_of_group(match) == "f":
        yield from _adjectives_as_nouns(match)
    nouns = _nouns_of(match)
    taken = {passage.spans[at][0] for at in nouns}
    yield from (part for part in first_parts(passage, gender_of_group(match) or "m") if part.edit.start not in taken)
    for at, noun in nouns.items():
        yield noun
        lead, gender = noun.phrase.lead, noun.phrase.noun.agreement
        if gender == "pl":
            yield from one_of_them(lead, "f")
            continue
        if not follows_noun(lead):
            yield from relatives(match, at, gender)
        if noun.phrase.cases == ("nom",) and lead.article and passage[lead.start - 1] != "als":
            yield from Predication(match, lead.start, end_of_name(passage, at), gender, is_subject=True).predicates()


def _adjectives_as_nouns(match: Match) -> Iterator[Dependent]:
    """Yield "die Vorsitzende", whose spelling the lexicon has for a man."""
    passage = match.passage
    for at, word in enumerate(passage.words):
        if word.endswith(LIKE_ADJECTIVES) and tokens.is_noun(passage, at) and match.other_at(at):
            lead, place = lead_of(passage, at), Position(passage, at, at)
            said = lead.is_bare and place.has(WORDS["singular_copulas"]) and not place.has(tokens.PLURAL_VERBS)
            if (said and not lead.preposition) or lead.article.endswith("e"):
                yield from same_person(match, at, "f")


def _nouns_of(match: Match) -> Mapping[int, AgentNoun | Compound]:
    gender = gender_of_group(match)
    return _nouns(match.lexicon, match.passage, match.group, gender) if gender else {}


@functools.lru_cache(maxsize=4)
def _nouns(lexicon: Lexicon, passage: Passage, group: str, gender: Gender) -> Mapping[int, AgentNoun | Compound]:
    found = {}
    for at, word in enumerate(passage.words):
        if len(word) < _SHORTEST or not tokens.is_noun(passage, at) or lexicon.match_at(passage, at):
            continue
        if passage.is_hyphen(at + 1) or passage[at - 1] in ("herr", "herrn", "frau") or names_both_genders(passage, at):
            continue
        if noun := _read(lexicon, group, lead_of(passage, at), at, gender):
            found[at] = noun
    return found


def _read(lexicon: Lexicon, group: str, lead: Lead, at: int, gender: Gender) -> AgentNoun | Compound | None:
    word = lead.passage[at]
    if gender == "f" and word.endswith("innen"):
        plural = compound_at(lexicon, group, lead, at, plural=True)
        return plural or (agent_at(lead, at, "pl") if animacy.is_woman(word[:-3]) else None)
    noun: AgentNoun | Compound | None = compound_at(lexicon, group, lead, at)
    if gender == "f":
        return noun or (agent_at(lead, at, "f") if animacy.is_woman(word) else None)
    return noun if noun and _is_one_man(lead, at) else None


def _is_one_man(lead: Lead, at: int) -> bool:
    """Say whether a masculine noun can be neither a plural nor a surname."""
    passage = lead.passage
    if not lead.article:
        place = Position(passage, lead.start, at)
        said = passage[lead.start - 1] == "als" or place.has(WORDS["singular_copulas"])
        named = tokens.is_noun(passage, lead.start - 1)
        if is_his_infinitive(place):
            return (said or place.has_copula) and not (named or lead.preposition)
        return said and not (named or lead.preposition or place.has(tokens.PLURAL_VERBS))
    if lead.article.endswith("er") and not lead.preposition:  # "die Zahl der Hobbygärtner"
        return not (follows_noun(lead) or passage[lead.start - 1] in WORDS["quantifiers"] | WORDS["numerals"])
    return not (lead.cases("pl") and passage[at].endswith("n"))  # "den Vereinspräsidenten"
