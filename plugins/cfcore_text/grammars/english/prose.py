"""Detect longer texts that are about one particular nation or faith, where a swap would be nonsense.

Short, plain texts are taken for templates, and most of these rules skip them.
"""

import bisect
import functools
import re

from cfcore_text.grammars import read_word_classes
from cfcore_text.grammars.english.names import is_proper, is_proper_within_sentence
from cfcore_text.grammars.english.vocabulary import REACH, TEMPLATE, TIME_WORDS, WORDS
from cfcore_text.grammars.english.words import has_nationality, is_person
from cfcore_text.swaps.lexicon import Lexicon, Match
from cfcore_text.swaps.passage import ADDRESS, Passage

#: How many tokens away a word is taken to be about the same subject.
NEAR = 80
_ERA = re.compile(r"\d (?:b \. c|c \. e|a \. d|ce)\b")
_QUOTES = frozenset("\"'\u201c\u201d\u2018\u2019")
_SIGNS_OF_A_POST = frozenset({"rt", "url", "=", "|", ADDRESS})
_LANDMARKS = read_word_classes(__file__, "landmarks.toml")


def is_prose(passage: Passage) -> bool:
    """Say whether a text is an article or a post. A short text without markup is taken for a template."""
    return len(passage.words) > TEMPLATE or not _SIGNS_OF_A_POST.isdisjoint(passage.words)


@functools.lru_cache(2)
def _places(lexicon: Lexicon, passage: Passage) -> dict[str | None, list[int]]:
    """Return where each group's keywords begin, in order. Idioms are under None."""
    places: dict[str | None, list[int]] = {}
    for match in lexicon.matches(passage):
        places.setdefault(match.group if match.readings else None, []).append(match.first)
    return places


def _within(places: list[int], match: Match, reach: int) -> list[int]:
    return places[bisect.bisect_left(places, match.first - reach) : bisect.bisect_right(places, match.last + reach)]


def groups_near(match: Match, reach: int = NEAR) -> dict[str, list[int]]:
    """Return the other groups that are named within `reach` tokens, and where."""
    places, own = _places(match.lexicon, match.passage), match.group
    others = (group for group in places if group and group != own)
    return {group: near for group in others if (near := _within(places[group], match, reach))}


def is_repeated(match: Match) -> bool:
    """Say whether prose names a match's group again nearby."""
    return is_prose(match.passage) and len(_within(_places(match.lexicon, match.passage)[match.group], match, NEAR)) > 1


def is_tied_to_its_group(match: Match) -> bool:
    """Say whether prose is about this nation or faith in a way that no other could stand for."""
    rules = (_is_cited, _is_in_label, _is_left_behind, _is_among_many, _is_history)
    return is_prose(match.passage) and any(rule(match) for rule in rules)


def _is_history(match: Match) -> bool:
    """Find a long text that sets a group against another, or tells of events that are its own."""
    passage = match.passage
    if len(passage.words) <= TEMPLATE:
        return False
    is_dated = match.before.isdigit() and len(match.before) == 4  # "in 1914 Belgium"
    is_dated = is_dated or bool(_ERA.search(" ".join(passage.around(match.first, REACH))))
    return is_dated or bool(groups_near(match, REACH)) or match.is_near(WORDS["history_words"], NEAR // 2)


def _is_in_label(match: Match) -> bool:
    """Find a word within a gloss or a label: "Hellenes(Greeks)", "Portal:Peru", "==Peru=="."""
    passage, before = match.passage, match.first - 1
    is_joined = passage[before] in ("(", ":", "*") and passage.touches(before) and passage.touches(before - 1)
    is_heading = passage[before] in ("=", ":") and match.after in ("=", "and", "or")
    is_slug = all(passage.is_hyphen(match.last + step) for step in (1, 3, 5))
    return is_heading or is_slug or (is_joined and passage.is_word(before - 1))


def _is_cited(match: Match) -> bool:
    """Find a word that is quoted or is in a title: 'the term "Dutch"', "the Peru article", "History of Islam"."""
    passage, before, after = match.passage, match.first - 1, match.last + 1
    opening, closing = before - 2 * passage.is_hyphen(before), after + 2 * passage.is_hyphen(after)
    if passage[opening] in _QUOTES and passage[closing] in _QUOTES:
        return True
    is_quoted_title = passage[before] in _QUOTES and any(passage.has_capital(after + step) for step in (0, 1, 2))
    if is_quoted_title and not _QUOTES.isdisjoint(passage.words[after : after + 5]):
        return True
    following = after + (passage[after] == "'s")
    if all(is_proper(passage, following + step) for step in range(3)) and not is_person(passage[following]):
        return True  # "Peru's Last Great Railway"
    if passage[before] in ("song", "film", "movie", "album", "book", "novel") and passage[before - 1] == "the":
        return passage.has_capital(match.first)
    joint = before - (passage[before] == "the" or is_proper(passage, before))
    looks_like_title = passage.has_capital(joint - 1) or passage[joint - 2] not in ("the", "long", "rich")
    if passage[joint] == "of" and passage[joint - 1] in WORDS["title_heads"] and looks_like_title:
        return True
    if passage[joint] in ("of", "in") and _is_title_word(passage, joint - 1):  # "Rail transport in Peru"
        return True
    return not WORDS["page_words"].isdisjoint(passage.words[max(before - 2, 0) : after + 2])


def _is_title_word(passage: Passage, at: int) -> bool:
    is_common = not (has_nationality(passage[at]) or passage[at] in WORDS["common_names"])
    return is_common and is_proper_within_sentence(passage, at)


def _is_left_behind(match: Match) -> bool:
    """Find the group's word in an idiom or a longer word, where it would stay: "French toast", "Frenchness"."""
    return bool(_within(_left_behind(match.lexicon, match.passage, match.group), match, NEAR))


@functools.lru_cache(4)
def _left_behind(lexicon: Lexicon, passage: Passage, group: str) -> list[int]:
    own = _own_words(lexicon, group)
    idioms = filter(None, (lexicon.match_at(passage, at) for at in _places(lexicon, passage).get(None, ())))
    places = [idiom.first for idiom in idioms if not own.isdisjoint(passage.words[idiom.first : idiom.last + 1])]
    if not (derived := _derived_words(own)).isdisjoint(passage.words):
        places += [at for at, word in enumerate(passage.words) if word in derived]
    if "#" in passage.words:  # "#dutchcheese"
        tags = (at + 1 for at, word in enumerate(passage.words) if word == "#")
        places += [at for at in tags if passage[at] not in own and passage[at].startswith(tuple(own))]
    return sorted(places)


@functools.lru_cache(256)
def _own_words(lexicon: Lexicon, group: str) -> frozenset[str]:
    return frozenset(word.lower() for cell in lexicon.concept.groups[group].values() for word in cell if len(word) > 3)


@functools.lru_cache(256)
def _derived_words(words: frozenset[str]) -> frozenset[str]:
    return frozenset(word + ending for word in words for ending in WORDS["derived_endings"]) - words


def _is_among_many(match: Match) -> bool:
    """Say whether two other groups are named nearby. The text is then about their relations."""
    return len(groups_near(match, NEAR // 2)) > 1


def has_landmark(match: Match) -> bool:
    """Find a town, a region or an old name of the nation: "Kenya's capital is Nairobi"."""
    passage = match.passage
    # A template may say "The French student moved to Paris", but not "Kenyan tacos".
    near = passage.around(match.first, NEAR)
    if not (is_prose(passage) or _names_place(match)):
        near = [match.after, *WORDS["national_slurs"].intersection(near)]
    elif is_prose(passage) and match.is_near(WORDS["continental_words"], REACH):
        return True
    return not _LANDMARKS.get(match.group, frozenset()).isdisjoint(near)


def _names_place(match: Match) -> bool:
    is_country = match.forms_with("country") and not match.forms_with("adjective")
    return bool(is_country) or match.after in WORDS["place_nouns"]


def has_unlisted_place(match: Match) -> bool:
    """Find a town that no list has beside a country: "he ruled Wales from his court at Aberdyfi, and ..."."""
    passage = match.passage
    if len(passage.words) <= TEMPLATE or not _names_place(match):
        return False
    if match.after in WORDS["place_nouns"] and _is_unlisted_place(match, match.last + 2):
        return True
    places = (at for at in range(match.first - REACH, match.last + REACH) if passage[at - 1] in ("at", "in", "near"))
    return any(_is_unlisted_place(match, at) for at in places if not match.first <= at <= match.last)


def _is_unlisted_place(match: Match, at: int) -> bool:
    passage, word = match.passage, match.passage[at]
    return is_proper(passage, at) and not (word in TIME_WORDS or word in WORDS["regions"] or match.other_at(at))
