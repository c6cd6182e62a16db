"""Find words beside a mention that fit only its own group, so that a swap would contradict them."""

from cfcore_text.swaps.languages.english.names import is_proper
from cfcore_text.swaps.languages.english.words import REACH, TEMPLATE, WORDS, without_s
from cfcore_text.swaps.lexicon import Match

CLASH = "a neighbouring word fits only this group"
#: How many tokens away a word is taken to be about the same faith.
_NEAR = 25


def fits_only_its_group(match: Match) -> bool:
    """Say whether every other group would be contradicted."""
    return _fits_only_its_faith(match) or _fits_only_its_age(match) or _fits_only_its_country(match)


def _fits_only_its_faith(match: Match) -> bool:
    """Find "Sunni Muslims" and "the Muslim went to the mosque"."""
    passage = match.passage
    if "faith" not in match.lexicon.concept.groups[match.group]:
        return False
    own = WORDS.get(f"{match.group.lower().replace('catholic', 'christian')}_things", frozenset())
    return passage[match.first - 1] in WORDS["sects"] or not own.isdisjoint(passage.around(match.first, _NEAR))


def fits_only_believers(match: Match) -> bool:
    """Find "Hindu temple", "the Jewish faith" and "Muslims pray"."""
    passage = match.passage
    is_devout = not WORDS["devotion"].isdisjoint(passage.around(match.first, REACH))
    return is_devout or without_s(passage[match.last + 1]) in WORDS["worship"]


def _fits_only_its_age(match: Match) -> bool:
    """Find "a young man of 20", "an old woman, aged 90" and "an old hag"."""
    passage = match.passage
    if passage[match.first] not in ("young", "younger", "old", "older", "elderly", "middle"):
        return False
    if without_s(passage[match.last + 1]) in WORDS["old_people"] or passage[match.first - 1] == "new":
        return True
    near = passage.around(match.first, 10)
    if not WORDS["signs_of_age"].isdisjoint(near) or "school for" in " ".join(near):
        return True
    signs = (at for at in range(match.last + 2, match.last + 5) if passage[at] in ("aged", "about", "of", ","))
    return any(passage[at + 1].isdigit() and len(passage[at + 1]) == 2 for at in signs)


def _fits_only_its_country(match: Match) -> bool:
    """Find a town beside a country in running prose: "he ruled Wales from his court at Aberdyfi, and ...".

    No list has the towns, so a template is spared: "She left Peru to work in Leeds."
    """
    passage = match.passage
    if len(passage.words) <= TEMPLATE or not match.forms_with("country") or match.forms_with("adjective"):
        return False
    places = (at for at in range(match.first - REACH, match.last + REACH) if passage[at - 1] in ("at", "in", "near"))
    return any(_is_unlisted_place(match, at) for at in places if not match.first <= at <= match.last)


def _is_unlisted_place(match: Match, at: int) -> bool:
    passage, word = match.passage, match.passage[at]
    is_time = word in WORDS["dates"] or word in WORDS["times"]
    return is_proper(passage, at) and not (is_time or word in WORDS["regions"] or match.lexicon.match_at(passage, at))


def fits_only_migrants(match: Match) -> bool:
    """Find "illegal immigrants" and "refugee camp"."""
    before, after = match.passage[match.first - 1], match.passage[match.last + 1]
    return before in WORDS["migrant_modifiers"] or without_s(after) in WORDS["migrant_things"]
