"""Detect a keyword that is part of a proper name: "Christian Bale" and "American Airlines", but not "Uncle Bob"."""

from cfcore_text.grammars.english.noun_phrases import last_noun
from cfcore_text.grammars.english.vocabulary import (
    FUNCTION_WORDS,
    LISTING,
    REACH,
    SMALL_WORDS,
    TIME_WORDS,
    VERBS,
    WORDS,
)
from cfcore_text.grammars.english.words import is_adverb, is_modifier, is_person, without_s
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import ADDRESS, Passage

_SMALL_WORDS = SMALL_WORDS - {"like"}


def is_part_of_name(match: Match) -> bool:
    passage = match.passage
    if _is_in_page_title(match):
        return True
    if not passage.has_capital(match.first):
        return False
    may_be_given_name = match.word in WORDS["given_names"]
    is_bare = match.before not in WORDS["determiners"] and not match.forms_with("country")
    if may_be_given_name and is_bare and (match.before == ADDRESS or match.after in WORDS["common_names"]):
        return not is_person(match.after)  # "@sam Christian stop it", "Christian james"
    is_given_name = may_be_given_name and match.forms_with("country") and not _is_place(match)
    if not (is_given_name or _begins_name(match) or _ends_name(match)) or passage.shouts(match.first):
        return False
    return may_be_given_name or not in_headline(passage, match.first)


def _is_in_page_title(match: Match) -> bool:
    """Find the title of a wiki page: "Talk:Hmong American"."""
    passage, start = match.passage, match.first
    if {":", "wikiproject"}.isdisjoint(passage.words[max(start - 4, 0) : start]):
        return False
    while start > match.first - 3 and passage.has_capital(start - 1) and passage[start - 1] != "wikiproject":
        start -= 1
    if passage[start - 1] != ":":
        return passage[start - 1] == "wikiproject"
    return passage[start - 2] in ("talk", "user", "category", "template", "file") and passage.touches(start - 1)


def is_proper(passage: Passage, at: int) -> bool:
    return passage.written(at).istitle() and passage[at] not in FUNCTION_WORDS and not is_adverb(passage[at])


def is_proper_within_sentence(passage: Passage, at: int) -> bool:
    """Say whether a word has a capital that the start of a sentence does not explain."""
    return is_proper(passage, at) and not passage.opens_sentence(at)


def _begins_name(match: Match) -> bool:
    passage, after = match.passage, match.last + 1
    if not is_proper(passage, after) or match.word in WORDS["titles"] or match.forms_with("people"):
        return False
    if passage[after] in TIME_WORDS and "country" in match.cells and passage[after + 1] != "times":
        return False
    if passage.opens_line(after) or (match.written.endswith(".") and _may_end_sentence(match)):
        return False
    if ("country" in match.cells or match.forms_with("adjective")) and _names_body(passage, after):
        return True
    words = passage[after], passage[last_noun(passage, after)]
    return not any(is_person(word) or word in WORDS["officials"] for word in words)


def _names_body(passage: Passage, start: int) -> bool:
    """Say whether the capitalised words from `start` on name a body or an event: "Women's Chess League"."""
    for at in range(start, start + REACH):
        if not (any(map(str.isupper, passage.written(at))) or passage[at] in ("'s", "'", "of", "on", "(", ")")):
            break
        if at > start and without_s(passage[at]) in WORDS["organisations"]:
            return True
    return False


def _may_end_sentence(match: Match) -> bool:
    """Tell "He lives in the U.S. Prices are high" from "He joined the U.S. Steel board"."""
    passage, after = match.passage, match.last + 1
    is_place = passage[match.first - 2] in ("in", "to", "from") and passage[after] != "open"
    goes_on_in_lower_case = passage.is_word(after + 1) and not passage.has_capital(after + 1)
    return is_person(passage[after]) or (is_place and goes_on_in_lower_case)


def _ends_name(match: Match) -> bool:
    passage, before = match.passage, match.first - 1
    word, previous = match.word, passage[before]
    if not is_proper(passage, before) or passage.opens_line(match.first):
        return False
    if "country" in match.cells and previous in WORDS["name_openers"]:
        return True
    if is_proper(passage, match.last + 1) and match.after in WORDS["organisations"]:
        return not passage.opens_sentence(before)  # "the World Jewish Congress"
    is_within_title = is_modifier(previous) and is_proper(passage, match.last + 1) and "country" in match.cells
    if is_within_title and not passage.opens_sentence(before):  # "a book called The Last Italian Waiter"
        return True
    ordinary = is_modifier(previous) or without_s(previous) in VERBS or previous in WORDS["place_adjectives"]
    if (passage.opens_sentence(before) and ordinary) or is_person(match.after):
        return False
    return bool(match.forms_with("country")) or word in WORDS["name_endings"] or word in WORDS["given_names"]


def in_headline(passage: Passage, at: int) -> bool:
    """Say whether at least three words around `at` have capitals, and only the smallest words have none."""
    near = [place for place in range(at - REACH, at + REACH) if len(passage[place]) > 1 and passage.is_word(place)]
    plain = [passage[place] for place in near if not passage.has_capital(place)]
    return len(near) - len(plain) > 2 and all(word in _SMALL_WORDS and len(word) < 5 for word in plain)


def _is_place(match: Match) -> bool:
    passage = match.passage
    sides = (match.first - 1, match.first - 2), (match.last + 1, match.last + 2)
    in_list = any(passage[joint] in LISTING and match.other_at(other) for joint, other in sides)
    called_so = any(passage[at] in ("country", "nation") for at in range(match.last, match.last + REACH))
    destination = match.before == "to" and passage[match.first - 2] in WORDS["travelling"]
    return in_list or called_so or destination or match.before in WORDS["place_words"]
