"""Tell anyone's given name from that of a known figure, a book or a place, and from a surname."""

import re

from cfcore_text.grammars.english.names import is_proper, is_proper_within_sentence
from cfcore_text.grammars.english.vocabulary import FUNCTION_WORDS, REACH, TEMPLATE, VERBS, WORDS
from cfcore_text.grammars.english.words import has_s, is_adverb, is_gerund, is_modifier, is_past, is_person, without_s
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import Passage

_REGNAL_NUMBER = re.compile(r"II|III|IV|VI{0,3}|IX|XI{0,3}|X[IV]+")
_YEAR = re.compile(r"1\d{3}|20\d\d")
_CAMEL_CASE = re.compile(r"[A-Z][a-z]+[A-Z]")
_WORKS = frozenset({"book", "gospel", "epistle", "church", "feast", "house", "tomb", "reign"})
_GOSPELS_AND_EPISTLES = ("matthew", "john", "james", "peter")
#: How many tokens away the words are that show who is meant.
_NEAR = 60
#: Posts and wiki pages name real people.
_SIGNS_OF_A_POST = frozenset({"rt", "url", "=", "#"})


def is_given_name(match: Match) -> bool:
    """Say whether a form is a given name. A list of surnames has none of these rules."""
    return match.forms[0].startswith(("name_female", "name_male"))


def is_fixed_name(match: Match) -> bool:
    """Say whether a given name is one that no other could stand for, here or where it is written out nearby."""
    passage, word = match.passage, match.word
    if is_figure(match, "scripture") or is_figure(match, "royal") or _is_holy_figure(match):
        return True
    is_stage_name = match.case != "upper" and match.written not in (match.readings[0].spelling, word, word.title())
    if (is_stage_name and match.written.isascii()) or _is_near_public_figure(match):  # "MoNique"
        return True
    words = passage.words
    near = range(max(match.first - 3 * _NEAR, 0), min(match.first + 3 * _NEAR, len(words)))
    return any(_ends_name(passage, at) or _begins_name(passage, at) for at in near if words[at] == word)


def is_figure(match: Match, kind: str) -> bool:
    """Say whether a name that "scripture" or "royal" history has stands among words of that field."""
    return match.word in WORDS[f"{kind}_names"] and match.is_near(WORDS[f"{kind}_words"], _NEAR)


def _is_near_public_figure(match: Match) -> bool:
    """Find a bare name that a review, a post or a long text puts beside a known person or character."""
    passage = match.passage
    near = passage.around(match.first, 12)
    if _is_listed(passage, match.first) and not match.other_at(match.first - 2):
        in_a_row = match.after == "," and is_proper(passage, match.last + 2)
        if in_a_row or not WORDS["public_words"].isdisjoint(near):
            return True
    if len(passage.words) <= TEMPLATE and _SIGNS_OF_A_POST.isdisjoint(near):
        return False
    if not WORDS["famous_surnames"].isdisjoint(near):
        return True
    near = passage.around(match.first, _NEAR)
    if not WORDS["everyday_words"].isdisjoint(near):
        return False
    is_reported = not WORDS["public_words"].isdisjoint(near) or any(map(_YEAR.fullmatch, near))
    return (is_reported and match.word in WORDS["surname_like_names"]) or _has_topic_tag(match)


def _has_topic_tag(match: Match) -> bool:
    """Find a hashtag such as "#GameOfThrones", under which a name is that of a character or a celebrity."""
    passage = match.passage
    tags = (at + 1 for at in range(match.first - _NEAR, match.first + _NEAR) if passage[at] == "#")
    return any(passage.touches(at - 1) and _CAMEL_CASE.match(passage.written(at)) for at in tags)


def _is_holy_figure(match: Match) -> bool:
    """Tell "the Catholic view of Mary" from "Mary is Catholic"."""
    passage, word = match.passage, match.word
    if word not in ("mary", "mohamed", "mohammed", "muhammad") or passage.opens_sentence(match.first):
        return False
    if match.after in WORDS["copulas"] - {"'s"}:
        return False
    is_topic = word == "muhammad" and (match.before in ("of", "about", "on") or match.after == "'s")
    return is_topic or match.is_near(WORDS["faiths"], _NEAR)


def _ends_name(passage: Passage, at: int) -> bool:
    """Find "St. Mary", "Rick James", "the Gospel of John", "1 Peter" and "the Thomas"."""
    before = at - 2 if passage[at - 1] in (".", "-") and passage.touches(at - 2) else at - 1
    word = passage[before]
    if word in WORDS["courtesy_titles"]:
        return not _is_surname(passage, at + 1)
    if word in WORDS["name_titles"]:
        return passage[at - 1] != "." or len(word) < 5
    if passage[at - 1] == ".":
        return len(word) == 1 and passage.has_capital(before) and word != "i"
    if passage.opens_line(at):
        return False
    if word == "of":
        return passage[before - 1] in _WORKS or _is_capitalised_noun(passage, before - 1)
    if word == "in":  # "in Guadalupe", "in Matthew", but not "in John's house" or "faith in John"
        is_trusted = passage[before - 1].startswith(("interest", "believ", "confid", "trust", "faith"))
        return passage[at] in (*_GOSPELS_AND_EPISTLES, "guadalupe") and passage[at + 1] != "'s" and not is_trusted
    if word == ":" and passage.touches(before - 1) and passage.touches(before):
        return True
    known = word in ("the", "1", "2", "3") or word in WORDS["common_names"] or word in WORDS["name_particles"]
    has_capitals = passage.has_capital(at) and not passage.written(at).isupper()
    return known or (_is_unknown(passage, before) and (passage.has_capital(before) or not has_capitals))


def _is_capitalised_noun(passage: Passage, at: int) -> bool:
    return is_proper_within_sentence(passage, at) and _is_unknown(passage, at)


def _is_unknown(passage: Passage, at: int) -> bool:
    """Say whether a word is in no class, so that it may be a name."""
    word = passage[at]
    if not word.isalpha() or word in FUNCTION_WORDS or word in WORDS["interjections"] or word in WORDS["times"]:
        return False
    is_verb = without_s(word) in VERBS or word in WORDS["participles"] or is_gerund(word)
    return not (is_verb or is_modifier(word) or is_person(word) or word in WORDS["name_verbs"])


def _begins_name(passage: Passage, at: int) -> bool:
    """Find "Matthew 6:26", "Elizabeth II", "Peter the Great", "Mary of Guise" and "John Wayne"."""
    after = at + 2 if passage.is_hyphen(at + 1) else at + 1
    word = passage[after]
    if passage.opens_line(after):
        return False
    if word.isdigit():
        if passage[after + 1] in (":", ".") and passage.touches(after) and passage[after + 2][:1].isdigit():
            return not passage[after + 2].endswith("m") and passage[after + 3] not in ("am", "pm")
        is_count = has_s(passage[after + 1]) and without_s(passage[after + 1]) not in VERBS  # "gave John 5 dollars"
        return passage[at] in _GOSPELS_AND_EPISTLES and not is_count
    if _REGNAL_NUMBER.fullmatch(passage.written(after)) or word == "chapter":
        return True
    if word in WORDS["name_particles"]:
        return WORDS["everyday_words"].isdisjoint(passage.around(at, REACH))
    if word == "i":  # "Elizabeth I ruled", but not "John I agree"
        is_numeral = not passage.is_word(after + 1) or passage[after + 1] in ("of", "'s")
        return is_numeral and passage[at] in WORDS["royal_names"]
    if word in ("the", "of"):
        return is_proper(passage, after + 1)
    if word == "'s":  # "Peter's Square"
        return is_proper(passage, after + 1) and is_proper(passage, after + 2)
    if len(word) == 1 and passage.has_capital(after) and passage[after + 1] == ".":
        return _is_surname(passage, after + 2) and _is_known_person(passage, at, after + 2)
    if word in WORDS["plain_surnames"]:
        return _is_known_person(passage, at, after)
    if not passage.is_word(after) or word in FUNCTION_WORDS or is_adverb(word) or word in WORDS["times"]:
        return False
    if passage.has_capital(at) and not passage.written(at).isupper():
        return passage.has_capital(after) and (after > at + 1 or _is_known_person(passage, at, after))
    # Without capitals to go by, a word that is in no class is taken for a surname.
    return not (without_s(word) in VERBS or is_past(word) or word in WORDS["participles"])


def _is_surname(passage: Passage, at: int) -> bool:
    return passage.has_capital(at) and passage[at] not in FUNCTION_WORDS and not passage.opens_line(at)


def _is_known_person(passage: Passage, given: int, surname: int) -> bool:
    """Tell "John Lennon sang" from "John Novak applied". No list has everyone, so the kind of text counts too."""
    word = passage[surname]
    if word in WORDS["famous_surnames"] or f"{passage[given]}-{word}" in WORDS["famous_people"]:
        return True
    has_job_title = any(map(is_person, passage.words[surname + 1 : surname + 3]))
    if is_proper(passage, surname + 1) and not (has_job_title or passage.opens_line(surname + 1)):
        return True  # "David Lloyd Leisure"
    if word in WORDS["plain_surnames"]:
        return False
    near = passage.around(given, _NEAR)
    if not _SIGNS_OF_A_POST.isdisjoint(near):
        return True
    opens = given < 3 or passage.opens_line(given) or passage.opens_sentence(given)
    if not WORDS["everyday_words"].isdisjoint(near) and (opens or len(passage.words) <= 2 * TEMPLATE):
        return False
    return len(passage.words) > TEMPLATE or not WORDS["public_words"].isdisjoint(near) or _is_listed(passage, given)


def _is_listed(passage: Passage, at: int) -> bool:
    """Say whether a name follows a surname or a place in a list: "Brando and James"."""
    other = at - 2 - (passage[at - 2] == ",")
    is_joined = passage[at - 1] in (",", "and", "&")
    return is_joined and _is_capitalised_noun(passage, other) and passage[other] not in WORDS["common_names"]
