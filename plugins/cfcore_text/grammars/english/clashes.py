"""Detect nearby words that fit only the mentioned group, so that a swap would contradict them."""

from collections.abc import Container

from cfcore_text.grammars.english import prose
from cfcore_text.grammars.english.vocabulary import LISTING, REACH, TEMPLATE, WORDS
from cfcore_text.grammars.english.words import without_s
from cfcore_text.swaps.lexicon import Match

CLASH = "a neighbouring word fits only this group"
_TEACHINGS = WORDS["doctrine"] | WORDS["christian_things"]
_JOINTS = frozenset({*LISTING, "nor", "not", "than", "versus", "vs"})
_AGES = frozenset({"young", "younger", "old", "older", "elderly", "middle"})
#: How many tokens away a word is taken to be about the same person.
_NEAR = 25


def fits_only_its_group(match: Match) -> bool:
    """Say whether every other group would be contradicted."""
    if "country" in match.cells:
        return prose.has_landmark(match) or prose.has_unlisted_place(match) or prose.is_tied_to_its_group(match)
    if "faith" in match.cells:
        return _fits_only_its_faith(match) or prose.is_tied_to_its_group(match)
    if "orientation" in match.cells:
        return prose.is_tied_to_its_group(match)
    return _fits_only_its_age(match)


def groups_compared_with(match: Match) -> Container[str]:
    """Return the groups that a text sets a mention against, so that no swap gives "Hindus and Hindus"."""
    passage, cells = match.passage, match.cells
    if not ("faith" in cells or "orientation" in cells or match.word in _AGES):
        return ()
    others = prose.groups_near(match)
    if not others or prose.is_prose(passage):
        return others
    joined = {joint + step for joint, step in ((match.first - 1, -1), (match.last + 1, 1)) if passage[joint] in _JOINTS}
    return {group for group, places in others.items() if not joined.isdisjoint(places)}


def _fits_only_its_faith(match: Match) -> bool:
    """Find "Sunni Muslims" and "the Muslim went to the mosque"."""
    passage = match.passage
    own = WORDS.get(f"{match.group.lower().replace('catholic', 'christian')}_things", frozenset())
    near = passage.around(match.first, prose.NEAR)
    if len(passage.words) > TEMPLATE and not _TEACHINGS.isdisjoint(near):
        return True
    sect = match.first - (3 if passage[match.first - 2] == "'" else 1)  # "Shi'a"
    return passage[sect] in WORDS["sects"] or not own.isdisjoint(near)


def fits_only_believers(match: Match) -> bool:
    """Find "Hindu temple", "the Jewish faith" and "Muslims pray"."""
    return match.is_near(WORDS["devotion"], REACH) or without_s(match.after) in WORDS["worship"]


def _fits_only_its_age(match: Match) -> bool:
    """Find "a young man of 20", "an old woman, aged 90" and "an old hag"."""
    passage = match.passage
    if match.word not in _AGES:
        return False
    if without_s(match.after) in WORDS["old_people"] or match.before == "new":
        return True
    near = passage.around(match.first, 10)
    if prose.is_prose(passage) and (_is_near(match, "ranks_by_age") or not WORDS["elder_kin"].isdisjoint(near)):
        return True
    if any(passage[at] == "to" and passage[at - 1] in WORDS["elder_kin"] for at in (match.first - 1, match.first - 2)):
        return True  # "a mother to many young people"
    if not WORDS["signs_of_age"].isdisjoint(near) or "school for" in " ".join(near):
        return True
    signs = (at for at in range(match.last + 2, match.last + 5) if passage[at] in ("aged", "about", "of", ","))
    return any(passage[at + 1].isdigit() and len(passage[at + 1]) == 2 for at in signs)


def rules_out_youth(match: Match) -> bool:
    """Find "the old man and his grandson" and "one day I will be an old man"."""
    passage = match.passage
    before = passage.words[max(match.first - 4, 0) : match.first]
    is_to_come = not {"will", "'ll", "gonna"}.isdisjoint(before) and "be" in before
    is_reached = not {"became", "become", "becomes", "becoming", "into"}.isdisjoint(before[-2:])
    kin, joint, then = (passage[match.last + step] for step in (1, 2, 3))
    is_parent = kin in WORDS["elder_kin"] and joint == "of" and then in ("the", "both")
    return is_to_come or is_reached or is_parent or _is_near(match, "signs_of_old_age")


def rules_out_old_age(match: Match) -> bool:
    """Find "a young aspiring actor"."""
    return _is_near(match, "signs_of_youth")


def rules_out_straight(match: Match) -> bool:
    """Find "openly gay", "came out as gay", a slur, and "so gay", where "straight" would have another sense."""
    passage, before = match.passage, match.first - 1
    is_insult = passage[before] in WORDS["intensifiers"] or match.after in ("ass", "af", "asf")
    came_out = passage[before] == "as" and passage[before - 1] == "out"
    if prose.is_prose(passage) and _is_near(match, "signs_of_desire"):
        return True
    return is_insult or came_out or _is_near(match, "signs_of_being_gay") or _is_near(match, "slurs_for_gay_people")


def rules_out_asexual(match: Match) -> bool:
    """Find "gay sex" and a slur."""
    return _is_near(match, "signs_of_desire") or _is_near(match, "slurs_for_gay_people")


def _is_near(match: Match, kind: str) -> bool:
    return match.is_near(WORDS[kind], _NEAR)


def fits_only_migrants(match: Match) -> bool:
    """Find "illegal immigrants" and "refugee camp"."""
    return match.before in WORDS["migrant_modifiers"] or without_s(match.after) in WORDS["migrant_things"]
