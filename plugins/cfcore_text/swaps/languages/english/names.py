"""Leave "Christian Bale", "American Airlines" and "Stephen King" alone, but not "Uncle Bob" or "Muslim Americans"."""

from cfcore_text.swaps.languages.english.words import (
    FUNCTION_WORDS,
    LISTING,
    REACH,
    VERBS,
    WORDS,
    is_adverb,
    is_modifier,
    is_person,
    last_noun,
)
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import Passage


def is_part_of_name(match: Match) -> bool:
    passage = match.passage
    if not match.written[0].isupper() or passage.shouts(match.first) or _in_headline(passage, match.first):
        return False
    is_given_name = (
        passage[match.first] in WORDS["given_names"] and match.forms_with("country") and not _is_place(match)
    )
    return bool(is_given_name) or _begins_name(match) or _ends_name(match)


def is_proper(passage: Passage, at: int) -> bool:
    return passage.written(at).istitle() and passage[at] not in FUNCTION_WORDS and not is_adverb(passage[at])


def _begins_name(match: Match) -> bool:
    passage, after = match.passage, match.last + 1
    if not is_proper(passage, after) or passage[match.first] in WORDS["titles"] or match.forms_with("people"):
        return False
    words = passage[after], passage[last_noun(passage, after)]
    return not any(is_person(word) or word in WORDS["officials"] for word in words)


def _ends_name(match: Match) -> bool:
    passage, before = match.passage, match.first - 1
    word = passage[match.first]
    if not is_proper(passage, before):
        return False
    if "country" in match.lexicon.concept.groups[match.group] and passage[before] in WORDS["name_openers"]:
        return True
    ordinary = passage.opens_sentence(before) and (is_modifier(passage[before]) or passage[before] in VERBS)
    return (
        word in WORDS["name_endings"] | WORDS["given_names"] and not ordinary and not is_person(passage[match.last + 1])
    )


def _in_headline(passage: Passage, at: int) -> bool:
    near = [place for place in range(at - REACH, at + REACH) if len(passage[place]) > 3 and passage.is_word(place)]
    return len(near) > 3 and not any(passage.written(place).islower() for place in near)


def _is_place(match: Match) -> bool:
    passage = match.passage
    sides = (match.first - 1, match.first - 2), (match.last + 1, match.last + 2)
    in_list = any(passage[joint] in LISTING and match.lexicon.match_at(passage, other) for joint, other in sides)
    called_so = any(passage[at] in ("country", "nation") for at in range(match.last, match.last + REACH))
    return in_list or called_so or passage[match.first - 1] in WORDS["place_words"]
