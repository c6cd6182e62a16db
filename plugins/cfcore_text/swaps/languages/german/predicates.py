"""What a clause says a person is, which must change gender with them: "einer der Besten", "als Erster"."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from cfcore.concepts.table import Keyword
from cfcore_text.swaps.grammar import Edit, Unsure
from cfcore_text.swaps.languages.german import tokens
from cfcore_text.swaps.languages.german.cases import Position, likely_cases
from cfcore_text.swaps.languages.german.declension import DETERMINERS, Case, Gender, ending_of
from cfcore_text.swaps.languages.german.dependents import Dependent, Doubt, relatives
from cfcore_text.swaps.languages.german.dictionary import Noun, entry
from cfcore_text.swaps.languages.german.phrases import Lead, Phrase, alike, lead_of
from cfcore_text.swaps.languages.german.tokens import COPULAS, WORDS
from cfcore_text.swaps.lexicon import Lexicon, Match, role
from cfcore_text.swaps.passage import Passage

UNKNOWN_NOUN = "a noun for the same person is not in the list"
_AGENT_SUFFIXES = {"m": ("er", "ist", "ent", "ant", "eur", "or", "loge", "graf", "är"), "f": ("erin", "tin", "rin")}
_LONGEST_WORD = 40


@dataclass(frozen=True)
class Agreeing:
    """A determiner or adjectives that stand without their noun."""

    lead: Lead
    cases: tuple[Case, ...]

    def rewrite(self, gender: Gender, group: str) -> list[Edit]:
        return alike(self.lead.decline(gender, case) for case in self.cases)


@dataclass(frozen=True)
class Compound:
    """A word that ends in a keyword, as "Vereinspräsident" does, or the plural of either."""

    lexicon: Lexicon
    phrase: Phrase
    prefix: str
    form: str

    def rewrite(self, gender: Gender, group: str) -> list[Edit]:
        if not (cell := self.lexicon.concept.groups[group].get(self.form)):
            raise Unsure(UNKNOWN_NOUN)
        noun = _with_prefix(self.prefix, entry(Keyword(group, self.form, cell[0])))
        if self.phrase.noun.gender != "pl":
            return self.phrase.rewrite(noun)
        if not noun.head.endswith("in"):
            raise Unsure(UNKNOWN_NOUN)
        return self.phrase.rewrite(Noun(noun.head + "nen", "pl"))


def _with_prefix(prefix: str, noun: Noun) -> Noun:
    if not prefix:
        return noun
    if noun.adjectives:
        return replace(noun, adjectives=(prefix + noun.adjectives[0].lower(), *noun.adjectives[1:]))
    return replace(noun, head=prefix + noun.head.lower())


def compound_at(match: Match, at: int, *, plural: bool = False) -> Compound | None:
    """Read a token as a compound of a noun for a person of the match's group."""
    passage, word = match.passage, match.passage.written(at)
    if len(word) > _LONGEST_WORD or passage[at] in WORDS["devices"]:
        return None
    for cut in range(0 if plural else 3, len(word) - 3):
        head = match.lexicon.match_at(Passage(word[cut:]), 0)
        if not head or not head.readings or head.group != match.group:
            continue
        for keyword, _ in head.readings:
            noun = _with_prefix(word[:cut], entry(keyword))
            lead = lead_of(passage, at)
            phrase = Phrase.parse(lead, at, at, (noun.likely_plural() if plural else None) or noun)
            if role(keyword.form) == "person" and phrase.cases:
                phrase = replace(phrase, cases=likely_cases(lead, at, phrase.cases))
                return Compound(match.lexicon, phrase, word[:cut], keyword.form)
    return None


def same_person(match: Match, at: int, gender: Gender) -> Iterator[Dependent]:
    """Yield what makes the noun at `at` follow the match, which is the same person."""
    passage = match.passage
    at = tokens.word_end(passage, at)
    if not tokens.is_noun(passage, at) or match.lexicon.match_at(passage, at):
        return
    lead, word = lead_of(passage, at), passage[at]
    if not lead.cases(gender):
        return
    if lead.is_bare and word.endswith("mann"):  # Most likely a surname
        return
    if compound := compound_at(match, at):
        yield compound
    elif _is_adjective_as_noun(passage, at):
        yield from _without_noun(replace(lead, adjectives=(at, *lead.adjectives)), at, gender)
    elif word.endswith(_AGENT_SUFFIXES.get(gender, ())) and word not in WORDS["neutral_nouns"]:
        yield Doubt(UNKNOWN_NOUN)
    else:
        return
    yield from relatives(match.lexicon, passage, at, gender)


def _is_adjective_as_noun(passage: Passage, at: int) -> bool:
    return tokens.looks_like_adjective(passage[at]) and ending_of(passage[at]) in ("e", "er", "en")


def _without_noun(lead: Lead, last: int, gender: Gender) -> Iterator[Dependent]:
    if cases := lead.cases(gender):
        yield Agreeing(lead, likely_cases(lead, last, cases))


def predicates(match: Match, start: int, last: int, gender: Gender, *, is_subject: bool) -> Iterator[Dependent]:
    """Yield what the clause equates with the phrase from `start` to `last`."""
    passage = match.passage
    clause = tokens.clause_of(passage, start)
    linked = is_subject and tokens.holds(passage, clause, COPULAS)
    for at in clause:
        if start <= at <= last or not passage.is_word(at):
            continue
        if passage[at] in ("einer", "eine", "einem", "einen", "keiner", "keine") and _stands_alone(passage, at):
            if passage[at - 1] in ("als", "zu") or (linked and passage[at - 1] not in tokens.PREPOSITIONS):
                yield from _one_of(match, at, gender)
        elif tokens.is_noun(passage, at):
            if not passage.is_hyphen(at + 1) and _is_predicate(lead_of(passage, at), at, linked=linked):
                yield from same_person(match, at, gender)
        elif (linked or passage[at - 1] == "als") and _lacks_noun(passage, at):
            lead = lead_of(passage, at)
            if passage[at] in DETERMINERS:
                yield from _without_noun(Lead(passage, at, at), at, gender)
            elif not lead.preposition and (lead.article or passage[at - 1] == "als"):
                yield from _without_noun(replace(lead, adjectives=(at, *lead.adjectives)), at, gender)
            else:
                continue
            yield from relatives(match.lexicon, passage, at, gender)


def _stands_alone(passage: Passage, at: int) -> bool:
    return passage[at + 1] in DETERMINERS or passage[at + 1] in ("von", ",", ".")


def _lacks_noun(passage: Passage, at: int) -> bool:
    word = passage[at]
    if word in ("derjenige", "diejenige", "derselbe", "dieselbe") or (
        word in ("der", "die") and passage[at + 1] == ","
    ):
        return tokens.noun_after(passage, at) is None
    adjective = tokens.looks_like_adjective(word) and word not in tokens.FUNCTION_WORDS
    return adjective and ending_of(word) in ("e", "er") and tokens.noun_after(passage, at) is None


def _is_predicate(lead: Lead, at: int, *, linked: bool) -> bool:
    passage = lead.passage
    before = passage[lead.start - 1]
    if before in ("und", "oder") and lead.is_bare and tokens.is_noun(passage, lead.start - 2):
        first = lead_of(passage, lead.start - 2)
        return passage[first.start - 1] not in ("und", "oder") and _is_predicate(first, at, linked=linked)
    if before == "als":
        return not tokens.ends_clause(passage, lead.start - 2) or lead.article in ("", "ein", "eine")
    if lead.preposition:
        return lead.is_contracted and lead.preposition == "zu" and Position(passage, at, at).has(WORDS["appointing"])
    return linked and not (tokens.is_noun(passage, lead.start - 1) and lead.article not in ("ein", "eine"))


def _one_of(match: Match, at: int, gender: Gender) -> Iterator[Dependent]:
    """Yield "einer" and, in "einer der besten Spieler", the plural after it."""
    passage = match.passage
    noun = tokens.noun_after(passage, at + 1) if passage[at + 1] in DETERMINERS else None
    if noun is not None and not _is_adjective_as_noun(passage, noun := tokens.word_end(passage, noun)):
        found = match.lexicon.match_at(passage, noun)
        if found and found.forms_with("people"):  # That mention sees to "einer" itself.
            return
        yield compound_at(match, noun, plural=True) or Doubt(UNKNOWN_NOUN)
    yield from one_alone(passage, at, gender)
    if noun is None:
        yield from relatives(match.lexicon, passage, at, gender)


def one_alone(passage: Passage, at: int, gender: Gender) -> Iterator[Dependent]:
    """Yield "einer" or its like, which without a noun has the endings of a strong adjective."""
    return _without_noun(Lead(passage, at, None, (at,)), at, gender)
