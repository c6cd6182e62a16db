"""Refuse a target that the words around a mention would contradict: "illegale Einheimische"."""

import re

from cfcore_text.concepts.table import Keyword
from cfcore_text.grammars.german import tokens
from cfcore_text.grammars.german.declension import stem_of
from cfcore_text.grammars.german.leads import lead_of
from cfcore_text.grammars.german.tokens import WORDS
from cfcore_text.swaps.grammar import Unsure
from cfcore_text.swaps.lexicon import Match, role

LESBIAN_MAN = "a word for women would describe a man"
_AGE = re.compile(r"^(jung|jünger|alt|älter|betagt)e|jährig")


def check_target(match: Match, target: Keyword) -> None:
    text = target.text.lower()
    if "einheimisch" in text and _is_from_abroad(match):
        raise Unsure("a word for migrants would describe a native")
    if "lesb" in text and role(target.form) in ("person", "people") and _is_said_of_a_man(match):
        raise Unsure(LESBIAN_MAN)
    if "erwachsene" in text or "vierziger" in text:
        adjectives = (match.passage[at] for at in lead_of(match.passage, match.first).adjectives)
        if any(_AGE.search(word) for word in adjectives):  # "die 80-jährige Rentnerin"
            raise Unsure("an adjective tells the age too")


def _is_from_abroad(match: Match) -> bool:
    """Recognise "syrische Flüchtlinge", "illegal eingewanderte Menschen" and "Migranten aus Peru"."""
    passage = match.passage
    before_place = match.last + 1 + (passage[match.last + 2] in ("der", "dem", "den"))
    if match.after == "aus" and tokens.noun_after(passage, before_place) is not None:
        return True
    for at in range(min(lead_of(passage, match.first).start, match.first - 1), match.first):
        stem = stem_of(passage[at])
        origin = stem != passage[at] and stem.endswith("isch") and stem not in WORDS["not_origins"]
        if origin or stem in WORDS["of_migrants"]:
            return True
    return False


def _is_said_of_a_man(match: Match) -> bool:
    """Recognise "er ist ein Schwuler" and "er lebt als Schwuler"."""
    passage = match.passage
    clause, start = tokens.clause_of(passage, match.first), lead_of(passage, match.first).start
    linked = tokens.contains(passage, clause, tokens.COPULAS) or passage[start - 1] == "als"
    return linked and any(tokens.contains(passage, clause, WORDS[men]) for men in ("men", "given_names"))
