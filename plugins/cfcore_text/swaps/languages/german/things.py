"""Detect from a pronoun's clause that it stands for a thing, when the text has no noun for that thing."""

from cfcore_text.swaps.languages.german import tokens
from cfcore_text.swaps.languages.german.animacy import acts_as_person, is_thing, possession
from cfcore_text.swaps.languages.german.cases import Position, is_attribute
from cfcore_text.swaps.languages.german.leads import lead_of
from cfcore_text.swaps.languages.german.tokens import COPULAS, PREPOSITIONS, WORDS
from cfcore_text.swaps.passage import Passage

_PARTS = tuple(WORDS["parts_of_things"])


def suits_thing(passage: Passage, at: int, kind: str) -> bool:
    """Recognise "seine Mündung", "er wurde 1900 erbaut", "er ist ein Fluss" and "ich habe ihn gekauft"."""
    if kind == "determiner":
        return possession(passage, at).endswith(_PARTS)
    place = Position(passage, at, at)
    handled = place.has(WORDS["done_to_things"])
    if kind != "subject":
        inside = passage[at - 1] == "in" and passage[at] in ("ihm", "ihr")
        return inside or (handled and passage[at] == "ihn" and passage[at - 1] not in PREPOSITIONS)
    if (acts_as_person(passage, at) and not handled) or place.has({"darauf"}):  # "er besteht darauf"
        return False
    if tokens.clause_contains(passage, at, WORDS["done_by_things"]) or (handled and place.has_copula):
        return True
    if place.has(WORDS["lying"]):
        return not place.has(WORDS["where_people_lie"])
    last = place.clause[-1] - (passage[place.clause[-1]] in COPULAS)
    if place.has({"wird"}) and not tokens.is_noun(passage, last) and tokens.is_participle(passage[last]):
        return not place.has(WORDS["done_to_people"])  # The present passive mostly says what a thing is for.
    nouns = (noun for noun in place.clause if is_thing(passage[noun]) and not tokens.is_noun(passage, noun - 1))
    leads = (lead_of(passage, noun) for noun in nouns)
    return place.is_linked and any(lead.article and lead.may_be("nom") and not is_attribute(lead) for lead in leads)
