"""Check the sentence of a masculine pronoun for words that would no longer agree after a swap."""

import itertools
from collections.abc import Iterator, Sequence

from cfcore_text.swaps.languages.german import tokens, unlisted
from cfcore_text.swaps.languages.german.animacy import possession
from cfcore_text.swaps.languages.german.candidates import Kind, Referent
from cfcore_text.swaps.languages.german.cases import is_attribute
from cfcore_text.swaps.languages.german.dependents import Dependent, Obstacle
from cfcore_text.swaps.languages.german.leads import lead_of
from cfcore_text.swaps.languages.german.persons import (
    UNKNOWN_NOUN,
    AgentNoun,
    Compound,
    agent_at,
    compound_at,
    is_adjective_as_noun,
    is_mention,
    owner_is_person,
)
from cfcore_text.swaps.languages.german.predicates import is_role
from cfcore_text.swaps.languages.german.tokens import WORDS
from cfcore_text.swaps.lexicon import Match

_HOLDINGS = tuple(WORDS["holdings"])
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
    is_holding = possession(passage, match.first).endswith(_HOLDINGS)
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
