"""Nouns that are no keyword but name the same person as one, and so must change gender with it."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cfcore_text.concepts.table import Keyword, fold
from cfcore_text.grammars.german import tokens
from cfcore_text.grammars.german.animacy import is_belonging, is_lifeless, is_woman
from cfcore_text.grammars.german.cases import likely_cases
from cfcore_text.grammars.german.declension import Case, Gender, stem_of
from cfcore_text.grammars.german.dependents import Dependent, Obstacle, relatives
from cfcore_text.grammars.german.dictionary import Noun, entry, entry_for
from cfcore_text.grammars.german.leads import Lead, lead_of
from cfcore_text.grammars.german.phrases import Phrase, unambiguous
from cfcore_text.grammars.german.tokens import ENDS, WORDS
from cfcore_text.strings.edits import Edit
from cfcore_text.swaps.grammar import Unsure
from cfcore_text.swaps.lexicon import Lexicon, Match, role
from cfcore_text.swaps.passage import Passage

UNKNOWN_NOUN = "a noun for the same person is not in the list"
_LONGEST_WORD = 40
_PAIRS = [
    (Noun(male, "m", "-n" if male.endswith("e") else mark), Noun(female, "f"))
    for name, mark in (("agent_pairs", "-s"), ("weak_agent_pairs", "-en"))
    for male, female in (pair.split("/") for pair in sorted(WORDS[name]))
]
#: Ends of nouns that name a gender, but do not show the other's form.
_GENDERED = {"m": ("mann", "herr", "anwalt", "arzt", "ose"), "f": ("in", "frau")}
_NEUTRAL = (*WORDS["neutral_endings"], *tokens.NEUTER_SUFFIXES)
#: "Gefallener" and "Verletzter" decline as adjectives, but "Vertreter" and "Begleiter" do not.
_PARTICIPLE = re.compile(r"(ge\w{2,}[^aeiou]t|en|iert|igt|tet|det|tzt)er$")
#: Ends of words that only look like compounds, or whose counterpart is a child's: "Fahrzeuge", "Dienstmädchen".
_NO_COMPOUNDS = ("mann", "mannes", "manns", "herr", "herrn", "frau", "dame", "ograf", "ografen", *WORDS["false_heads"])
_WEAK_ADJECTIVES = ("ige", "liche", "ische", "ende")


@dataclass(frozen=True)
class NounlessPhrase:
    """A determiner or adjectives that stand without their noun."""

    lead: Lead
    cases: tuple[Case, ...]

    def rewrite(self, gender: Gender, group: str) -> list[Edit]:
        if gender == "n" and self.lead.article:  # A girl is "die Beste", as "das Beste" is a thing.
            gender = "f"
        return unambiguous(self.lead.decline(gender, case) for case in self.cases)


@dataclass(frozen=True)
class Compound:
    """A word that ends in a keyword, as "Vereinspräsident" does, or the plural of either."""

    lexicon: Lexicon
    phrase: Phrase
    prefix: str
    form: str

    def rewrite(self, gender: Gender, group: str) -> list[Edit]:
        if (head := entry_for(self.lexicon, group, self.form)) is None:
            raise Unsure(UNKNOWN_NOUN)
        noun = _with_prefix(self.prefix, head)
        return self.phrase.rewrite(plural_of(noun) if self.phrase.noun.gender == "pl" else noun)


@dataclass(frozen=True)
class AgentNoun:
    """A noun such as "Schlosser", and the form that its ending shows for the other gender."""

    phrase: Phrase
    other: Noun

    def rewrite(self, gender: Gender, group: str) -> list[Edit]:
        return self.phrase.rewrite(self.other) if "m" in (gender, self.phrase.noun.gender) else []


def plural_of(noun: Noun) -> Noun:
    if (plural := noun.plural()) is None:
        raise Unsure(UNKNOWN_NOUN)
    return plural


def _with_prefix(prefix: str, noun: Noun) -> Noun:
    if not prefix:
        return noun
    if noun.adjectives:
        return replace(noun, adjectives=(prefix + noun.adjectives[0].lower(), *noun.adjectives[1:]))
    return replace(noun, head=prefix + noun.head.lower())


def _parse(lead: Lead, at: int, noun: Noun) -> Phrase | None:
    phrase = Phrase.parse(lead, at, at, noun)
    return replace(phrase, cases=likely_cases(lead, at, phrase.cases)) if phrase.cases else None


def compound_at(lexicon: Lexicon, group: str, lead: Lead, at: int, *, plural: bool = False) -> Compound | None:
    """Read a token as a compound of a noun for a person of a group."""
    word, folded = lead.passage.written(at), lead.passage[at]
    if len(word) > _LONGEST_WORD or folded in WORDS["devices"] or folded.endswith(_NO_COMPOUNDS):
        return None
    heads = _heads(lexicon, group)
    for cut in range(0 if plural else 3, len(word) - 3):
        for keyword in heads.get(fold(word[cut:]), ()):
            noun = _with_prefix(word[:cut], entry(keyword))
            if plural:
                noun = noun.plural() or noun
            if phrase := _parse(lead, at, noun):
                return Compound(lexicon, phrase, word[:cut], keyword.form)
    return None


@functools.lru_cache(maxsize=64)
def _heads(lexicon: Lexicon, group: str) -> dict[str, list[Keyword]]:
    """Map each spelling of a group's nouns for one person to its keywords."""
    heads: dict[str, list[Keyword]] = {}
    for keyword in lexicon.concept.keywords():
        if keyword.group == group and role(keyword.form) == "person":
            for spelling in spellings_of(keyword):
                heads.setdefault(fold(spelling), []).append(keyword)
    return heads


def spellings_of(keyword: Keyword) -> list[str]:
    """Return a noun's forms. One in -in has its plural too, which the concept of gender does not list."""
    noun = entry(keyword)
    regular = noun.gender == "f" and noun.head.endswith("in") and keyword.form.startswith("person_")
    return [*noun.spellings(), *([f"{noun.head}nen"] if regular and keyword.form != "person_female" else [])]


def agent_at(lead: Lead, at: int, gender: Gender) -> AgentNoun | None:
    """Read a token as a noun whose end shows the other gender's form. The plural is that of women."""
    written, fits = lead.passage.written(at), []
    if plural := gender == "pl":
        written, gender = written[:-3], "f"
    for own, other in (pair if gender == "m" else pair[::-1] for pair in _PAIRS):
        for form in own.spellings() if own.gender == gender and own.head in written.lower() else ():
            if written.lower().endswith(form) and len(written) > 3:
                fits.append((written[: -len(form)], own, other))
    if not fits:
        return None
    prefix, own, other = min(fits, key=lambda fit: len(fit[0]))
    own, other = _with_prefix(prefix, own), _with_prefix(prefix, replace(other, head=other.head.capitalize()))
    phrase = _parse(lead, at, plural_of(own) if plural else own)
    return AgentNoun(phrase, plural_of(other) if plural else other) if phrase else None


def same_person(match: Match, at: int, gender: Gender, *, sure: bool = False) -> Iterator[Dependent]:
    """Yield the dependents that make the noun at `at` agree with the match.

    With `sure`, the noun is known to name the same person, so an unknown noun for a man stops the swap.
    """
    passage = match.passage
    at = tokens.word_end(passage, at)
    lead, word = lead_of(passage, at), passage[at]
    other_gender = match.other_at(at) and not is_adjective_as_noun(word)
    neutral = word in WORDS["neutral_nouns"] or word.endswith(_NEUTRAL) or (gender == "m" and tokens.is_feminine(word))
    attribute = stem_of(word) in WORDS["adjectives"] and tokens.is_noun(passage, at + 1)
    neutral = neutral or (gender == "m" and word.endswith("e") and lead.article in ("die", "eine"))
    if is_mention(match, at) or other_gender or neutral or attribute or not lead.cases(gender):
        return
    may_be_man = sure and gender == "m" and (lead.article or not passage.caseless)
    may_be_agent = (sure or is_woman(word)) and not _PARTICIPLE.search(word) and passage[at + 1] != "of"
    if compound := compound_at(match.lexicon, match.group, lead, at):
        yield compound
    elif is_adjective_as_noun(word) or (lead.article == "der" and gender == "m" and word.endswith(_WEAK_ADJECTIVES)):
        yield from without_noun(replace(lead, adjectives=(at, *lead.adjectives)), at, gender)
    elif (agent := agent_at(lead, at, gender)) and may_be_agent:
        yield agent
    elif agent or word.endswith(_GENDERED.get(gender, ())) or (may_be_man and not is_lifeless(word, feminine=False)):
        yield Obstacle(UNKNOWN_NOUN)
    else:
        return
    yield from relatives(match, at, gender)


def is_mention(match: Match, at: int) -> bool:
    """Say whether a keyword of the match's group, or an idiom, begins at a token. Both are handled separately."""
    found = match.other_at(at)
    return found is not None and (not found.readings or found.group == match.group)


def owner_is_person(match: Match) -> bool:
    """Say whether a possessive goes with something that only people have: "sein Sohn", "seine Karriere"."""
    noun = tokens.noun_after(match.passage, match.first)
    return noun is not None and (is_belonging(tokens.last_part(match.passage, noun)) or is_mention(match, noun))


def is_adjective_as_noun(word: str) -> bool:
    stem = stem_of(word)
    superlative = stem.endswith(("igst", "lichst", "test", "ndst", "chst"))
    return stem != word and (stem in WORDS["adjectives"] or superlative or stem.endswith(ENDS["adjectives_as_nouns"]))


def without_noun(lead: Lead, last: int, gender: Gender) -> Iterator[Dependent]:
    if cases := tuple(case for case in lead.cases(gender) if case != "gen" or lead.article):
        yield NounlessPhrase(lead, likely_cases(lead, last, cases))


def one_alone(passage: Passage, at: int, gender: Gender) -> Iterator[Dependent]:
    """Yield "einer" or its like, which without a noun has the endings of a strong adjective."""
    return without_noun(Lead(passage, at, None, (at,)), at, gender)
