"""Find and decline the lead of a noun: the determiner and adjectives before it, as in "dem alten" Mann."""

import itertools
from dataclasses import dataclass

from cfcore_text.grammars.german import tokens
from cfcore_text.grammars.german.declension import (
    ADJECTIVE,
    CONTRACTIONS,
    DEFINITE,
    DETERMINERS,
    EXPANSIONS,
    GENDERS,
    Case,
    Gender,
    Strength,
    ending_of,
)
from cfcore_text.grammars.german.tokens import PREPOSITIONS, QUOTES, WORDS
from cfcore_text.grammars.german.word_order import is_infinitive
from cfcore_text.strings.edits import Edit
from cfcore_text.swaps.grammar import Unsure, replace_token
from cfcore_text.swaps.passage import Passage

UNCLEAR_PHRASE = "the words that agree with a noun are unclear"


@dataclass(frozen=True)
class Lead:
    """The determiner and adjectives before a noun, as token positions. `start` is the first after any preposition."""

    passage: Passage
    start: int
    determiner: int | None = None
    adjectives: tuple[int, ...] = ()
    #: How adjectives decline if there is no determiner. A title hands on its own: "der Herr Abgeordnete".
    default_strength: Strength = "strong"

    @property
    def is_bare(self) -> bool:
        return self.determiner is None and not self.adjectives

    @property
    def is_contracted(self) -> bool:
        return self.determiner is not None and self.passage[self.determiner] in EXPANSIONS

    @property
    def article(self) -> str:
        """The determiner, taken out of any contraction."""
        word = "" if self.determiner is None else self.passage[self.determiner]
        return EXPANSIONS[word][1] if word in EXPANSIONS else word

    @property
    def preposition(self) -> str:
        if self.is_contracted:
            return EXPANSIONS[self.passage[self.start]][0]
        word = self.passage[self.start - 1]
        opens_clause = word in ("während", "seit", "um") and tokens.ends_clause(self.passage, self.start - 2)
        if opens_clause and word == "um" and is_infinitive(self.passage, tokens.clause_of(self.passage, self.start)):
            return ""
        if word == "zu" and self.passage[self.start] in ("viel", "viele", "wenig", "wenige"):  # "zu viele"
            return ""
        if opens_clause and not any(self._agrees(g, case) for g in ("m", "n") for case in PREPOSITIONS[word]):
            return ""
        return word if word in PREPOSITIONS else ""

    @property
    def strength(self) -> Strength:
        return DETERMINERS[self.article].strength if self.article else self.default_strength

    def after_title(self, at: int) -> "Lead":
        """Return the lead of a noun that follows this one's: "Herr Abgeordneter"."""
        return Lead(self.passage, at, default_strength=self.strength if self.article else "mixed")

    def cases(self, gender: Gender) -> tuple[Case, ...]:
        """Return the cases that the phrase can be in, if its noun has this gender."""
        return tuple(case for case in tokens.governed(self.preposition) if self._agrees(gender, case))

    def may_be(self, case: Case) -> bool:
        return any(case in self.cases(gender) for gender in GENDERS)

    def _agrees(self, gender: Gender, case: Case) -> bool:
        if self.article and DETERMINERS[self.article].forms.get((gender, case)) != self.article:
            return False
        return all(ending_of(self.passage[at]) == ADJECTIVE[self.strength][gender, case] for at in self.adjectives)

    def decline(self, gender: Gender, case: Case) -> list[Edit]:
        ending = ADJECTIVE[self.strength][gender, case]
        edits = [new_ending(self.passage, at, ending_of(self.passage[at]), ending) for at in self.adjectives]
        return edits if self.determiner is None else [*edits, *self._determiner(self.determiner, gender, case)]

    def _determiner(self, at: int, gender: Gender, case: Case) -> list[Edit]:
        passage, determiner, preposition = self.passage, DETERMINERS[self.article], self.preposition
        if not (new := determiner.forms.get((gender, case))):
            raise Unsure(UNCLEAR_PHRASE)
        if new == self.article:
            return []
        if determiner.stem:  # The stem of a possessive may be a mention itself.
            return [new_ending(passage, at, self.article[len(determiner.stem) :], new[len(determiner.stem) :])]
        short = CONTRACTIONS.get((preposition, new)) if determiner is DEFINITE else None
        if self.is_contracted:
            return [replace_token(passage, at, short or f"{preposition} {new}")]
        if short and (preposition, self.article) not in CONTRACTIONS:
            return [replace_token(passage, at - 1, short)._replace(end=passage.spans[at][1])]
        return [replace_token(passage, at, new)]


def new_ending(passage: Passage, at: int, old: str, new: str) -> Edit:
    end = passage.spans[at][1]
    return Edit(end - len(old), end, new.upper() if passage.written(at).isupper() else new)


@tokens.cached
def lead_of(passage: Passage, noun: int) -> Lead:
    """Walk back from a noun to its determiner."""
    first = tokens.word_start(passage, noun)
    adjectives: list[int] = []
    at = first - 1
    while at > first - 12:
        if passage[at] in DETERMINERS:
            return Lead(passage, at, at, tuple(adjectives))
        if tokens.may_be_adjective(passage, at) and not _grades(passage, at, adjectives):
            adjectives.append(at)
        elif not (_is_invariable(passage, at) or (adjectives and _modifies_adjective(passage, at))):
            break
        at = tokens.word_start(passage, at) - 1
    return _without_determiner(passage, first, adjectives)


def has_noun(passage: Passage, determiner: int) -> bool:
    """Say whether a determiner belongs to a noun, even a distant one: "sein in Ulm gebautes Haus"."""
    if tokens.noun_after(passage, determiner) is not None:
        return True
    rest = range(determiner + 1, tokens.clause_of(passage, determiner).stop)
    return any(tokens.is_noun(passage, at) and lead_of(passage, at).determiner == determiner for at in rest)


def _grades(passage: Passage, at: int, adjectives: list[int]) -> bool:
    """Say whether a word only looks declined, as "schwer" does in "der schwer kranke Mann"."""
    return bool(adjectives) and ending_of(passage[at]) != ending_of(passage[adjectives[0]]) and passage[at + 1] != ","


def _is_invariable(passage: Passage, at: int) -> bool:
    """Say whether a token is an opening quote, a number, or a place as in "der Berliner Arzt"."""
    word, before = passage[at], passage[tokens.word_start(passage, at) - 1]
    if word in QUOTES:
        return passage.touches(at) and not passage.touches(at - 1)
    if word == ".":
        return before.isdigit() and not tokens.ends_sentence(passage, at)
    if word.isdigit() or word in WORDS["numerals"] or word in WORDS["undeclined_adjectives"]:
        return passage[at + 1] == "." or not word.isdigit() or len(word) < 4
    placed = word.endswith("er") and passage.has_capital(at) and word not in WORDS["people"]
    return placed and (before in DETERMINERS or tokens.looks_like_adjective(before))


def _modifies_adjective(passage: Passage, at: int) -> bool:
    word = passage[at]
    if word in (",", "und", "oder", "aber"):
        return tokens.looks_like_adjective(passage[at - 1]) and not tokens.is_noun(passage, at - 1)
    if word in ("jahre", "monate", "meter"):  # "der 23 Jahre alte Mann"
        return passage[at + 1].startswith(("alt", "ält", "gross", "gröss", "jung", "jüng"))
    if word in tokens.FUNCTION_WORDS:
        return word in WORDS["adverbs"]
    return passage.is_word(at) and word not in tokens.VERBS and not tokens.is_noun(passage, at)


def _without_determiner(passage: Passage, first: int, candidates: list[int]) -> Lead:
    """Tell adjectives from verbs, then look for a determiner beyond a long attribute: "der in Ulm geborene Arzt"."""
    adjectives = list(itertools.takewhile(lambda at: _is_no_verb(passage, at), candidates))
    start = tokens.word_start(passage, adjectives[-1]) if adjectives else first
    if candidates and (determiner := _stranded_determiner(passage, candidates[-1])) is not None:
        return Lead(passage, determiner, determiner, tuple(candidates))
    while start > first - 12 and _is_invariable(passage, start - 1):
        start -= 1
    if passage[start - 1] in WORDS["adverbs"] and passage[start - 2] in PREPOSITIONS:
        start -= 1
    return Lead(passage, start, None, tuple(adjectives))


def _is_no_verb(passage: Passage, at: int) -> bool:
    word, before = passage[at], passage[at - 1]
    if tokens.looks_like_adjective(word) or word in tokens.VERBS or word.endswith(("er", "em", "es")):
        return True
    calls = tokens.ends_clause(passage, at - 1) and word.endswith("e") and not word.endswith("te")
    linked = before in ("er", "sie") and passage[at - 2] in tokens.COPULAS  # "wurde sie dreifache Meisterin"
    return calls or linked or before == "als" or (before in PREPOSITIONS and before != "zu")


def _stranded_determiner(passage: Passage, adjective: int) -> int | None:
    for at in range(adjective - 2, adjective - 12, -1):
        if tokens.ends_clause(passage, at + 1) or passage[at + 1] in tokens.VERBS:
            break
        relative = passage[at - 1] == "," and not tokens.looks_like_adjective(passage[adjective])
        if passage[at] in DETERMINERS and tokens.noun_after(passage, at) is None and not relative:
            return at
    return None
