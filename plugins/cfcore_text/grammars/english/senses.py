"""Find a gendered word that is no mention: an address, the sex of an animal, or part of a title or a compound."""

from cfcore_text.grammars.english.noun_phrases import can_be_in_noun_phrase, nouns_from
from cfcore_text.grammars.english.phrase import modified_noun
from cfcore_text.grammars.english.vocabulary import REACH, SMALL_WORDS, STARTS_AN_OBJECT, VERBS, WORDS
from cfcore_text.grammars.english.words import (
    has_s,
    is_adjective,
    is_adverb,
    is_gerund,
    is_modifier,
    is_past,
    is_person,
    without_s,
)
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import ADDRESS, APOSTROPHES, Passage

_DETERMINERS = WORDS["determiners"] | WORDS["casual_determiners"]
_CLAUSE_OPENERS = (STARTS_AN_OBJECT | WORDS["clause_openers"] | WORDS["laughter"]) - {"who", "whom", "whose", "which"}
_LINKS = frozenset({"and", "or", "nor", "&", "/", "of", "as", "to", "from", "for", "by", "with", "than", "per", "vs"})
_SIGNS_OF_CHAT = WORDS["laughter"] | WORDS["chat_words"] | {ADDRESS}
_OPENING_QUOTES = frozenset("\"'\u201c\u2018")
_CLOSING_QUOTES = frozenset("\"'\u201d\u2019")


def is_chat(passage: Passage) -> bool:
    """Say whether a text reads as a post, where clauses run on without marks."""
    return not _SIGNS_OF_CHAT.isdisjoint(passage.words)


def is_address(match: Match) -> bool:
    """Find "but girl I tried" and "be cool son". A singular that names somebody would have a determiner."""
    passage, at = match.passage, match.first
    word, before, after = passage[at], passage[at - 1], passage[at + 1]
    if word in WORDS["plural_addresses"]:
        is_greeted = before in WORDS["interjections"] and before not in ("no", "you", "yo", "damn", "god")
        is_greeted = is_greeted or (before == "on" and passage[at - 2] == "come")
        is_set_off = before == "," and after in ("", ".", "!", "?") and word in ("guys", "fellas", "lads", "dudes")
        if is_set_off or (before in ("kidding", "joking", "serious") and word == "guys"):
            return True
        is_appealed_to = before in ("really", "seriously", "but", "so") and after in ("i", "im")
        return is_greeted or is_appealed_to or (not passage.is_word(at - 1) and _is_spoken_to(passage, at + 1))
    if word in WORDS["kin_titles"] or word in ("mother", "father"):
        return before in ("thanks", "hey", "hi", "sorry", "bye", "ok") and is_chat(passage)
    if before in ("young", "old", "little") and passage[at - 2] in WORDS["interjections"] - {"no"}:
        return word in WORDS["addresses"]  # "cheers young lady"
    if word not in WORDS["addresses"] or match.hyphenated or match.in_hashtag or before in _DETERMINERS - {"yo"}:
        return False
    if before == "yo" or (before in _LINKS and (before != "and" or after not in WORDS["personal_subjects"])):
        return False
    if not passage.is_word(at - 1):
        if before in APOSTROPHES or before in ('"', "\u201c", "(", "[", ","):
            return False
        is_alone = after in ("", ".", "!", "?", "\N{HORIZONTAL ELLIPSIS}", ADDRESS) and is_chat(passage)
        if word in ("man", "boy") and after in ("was", "is") and passage[at + 2] in ("that", "this", "it", "i"):
            return True
        if word in ("man", "dude") and after in WORDS["chat_words"]:
            return True
        return is_alone or after in _CLAUSE_OPENERS or (after in VERBS and is_chat(passage))
    if before in WORDS["interjections"] and before != "no":
        return after not in ("of", "'s")
    ends = not passage.is_word(at + 1) and after not in ("'s", "/", "&", ":")
    if not (ends or after in _CLAUSE_OPENERS):
        return False
    if word == "man" and after in ("you", "u") and _DETERMINERS.isdisjoint(passage.around(at - 2, 2)):
        return is_chat(passage) or passage[at + 2] in VERBS or is_adjective(passage[at + 2])
    if before in ("but", "and", "so", "because", "cuz") or before in WORDS["clause_openers"]:
        return not ends or after == "," or (word in ("man", "dude") and before != "and")
    return _follows_whole_clause(passage, at) and (is_chat(passage) or before in WORDS["pronouns"])


def _is_spoken_to(passage: Passage, at: int) -> bool:
    """Say whether what follows a noun is said to those whom it names."""
    word = passage[at + (passage[at] == ",")]
    return word in ("you", "u", "please", "remember", "let")


def _follows_whole_clause(passage: Passage, at: int) -> bool:
    """Say whether the words before a noun are complete without it."""
    before = passage[at - 1]
    if before in WORDS["kinds_of_people"] or is_person(before):
        return False
    describes = is_modifier(before) or is_gerund(before) or passage.is_hyphen(at - 2)
    if not describes and passage[at] in ("man", "dude") and passage[at - 2] != "a":
        return True  # "I lost my keys man"
    if before in WORDS["times"]:
        return True
    for place in range(at - 1, at - 6, -1):
        word = passage[place]
        if word in _DETERMINERS or word in WORDS["prepositions"]:
            return place == at - 1
        if word in WORDS["copulas"] or word in WORDS["pronouns"] or word == "so":
            return True
        if not passage.is_word(place):
            break
    return not describes or is_adverb(before)


def is_sex_of_animal(match: Match) -> bool:
    """Find "a female fox", "the plant is male" and "the male guards the eggs"."""
    passage, at = match.passage, match.first
    if without_s(passage[at]) not in ("male", "female"):
        return False
    near = passage.around(at, 2 * REACH)
    if (noun := modified_noun(match)) is not None:
        nouns = nouns_from(passage, noun)
        if any(map(is_person, nouns)) and not (passage[noun].endswith("s") and passage[noun + 1] == "the"):
            return False
        if any(without_s(each) in WORDS["living_things"] for each in nouns[:2]):
            return "you" not in near and "these" not in near  # Then it is abuse.
    verb = at - 1 - (passage[at - 1] == "a")
    if passage[verb] in WORDS["copulas"] and without_s(passage[verb - 1]) in WORDS["living_things"]:
        return True
    if noun is None and passage[at - 1] == "the" and any(without_s(each) in WORDS["living_things"] for each in near):
        return True
    return not WORDS["natural_history"].isdisjoint(near)


def is_in_fixed_compound(match: Match) -> bool:
    """Find "gentleman-like" and "man-eater", but not "ex-wife", "son-in-law" or "women-only"."""
    passage, after = match.passage, match.last + 1
    if not passage.is_hyphen(after):
        return False
    then = passage[after + 1]
    if then == "like" or then.isdigit():
        return True
    is_free = then in WORDS["free_suffixes"] or is_past(then) or is_gerund(then) or is_adjective(then)
    return not (is_free or match.forms_with("adjective") or match.other_at(after + 1))


def is_in_quoted_title(match: Match) -> bool:
    """Find 'she sang "He Walks Alone"' and 'the song "my kind of girl"'."""
    passage = match.passage
    if _OPENING_QUOTES.isdisjoint(passage.words[max(match.first - REACH, 0) : match.first]):
        return False
    start = next(at for at in range(match.first - 1, -1, -1) if passage[at] in _OPENING_QUOTES)
    end = next((at for at in range(match.last + 1, start + REACH + 3) if passage[at] in _CLOSING_QUOTES), None)
    if end is None or not passage.touches(start) or (passage.touches(start - 1) and passage.is_word(start - 1)):
        return False
    if passage[start - 1] in WORDS["works"]:
        return True
    words = [at for at in range(start + 1, end) if passage[at][:1].isalpha() and passage[at] not in SMALL_WORDS]
    if len(words) < 2 or match.forms_with("title") or passage[start + 1] in WORDS["office_modifiers"]:
        return False
    return all(map(passage.has_capital, words)) and not passage.written_from(start, end).isupper()


def describes_next_noun(match: Match) -> bool:
    """Find "women doctors" and "a lady driver", where the noun serves as an adjective."""
    passage, after = match.passage, match.last + 1
    word, then = match.word, passage[after]
    if not (can_be_in_noun_phrase(passage, after) and is_person(then)) or without_s(then) in WORDS["insults"]:
        return False
    if without_s(then) in VERBS or then == "people":
        return False
    agrees = word in (("women", "men", "gentlemen") if has_s(then) else ("woman", "lady"))
    return agrees and without_s(then).endswith(("er", "or", "ist", "ian", "ent"))


def serves_as_name(match: Match) -> bool:
    """Find "aunt petunia" in a post, where no neutral noun can stand."""
    passage, before = match.passage, match.first - 1
    word = match.word
    if word in ("maharaja", "emperor", "sultan", "tsar") and passage[before] in ("of", "by", "to", "with"):
        return can_be_in_noun_phrase(passage, match.last + 1)
    if word not in ("aunt", "auntie", "uncle", "daughter") or match.hyphenated:
        return False
    opens_phrase = not passage.is_word(before) and passage[before] not in APOSTROPHES
    return opens_phrase and match.after not in _LINKS and is_chat(passage)


def is_praise(match: Match) -> bool:
    """Find "Sam is the man" in a post."""
    passage, at = match.passage, match.first
    ends = not passage.is_word(at + 1) or passage[at + 1] in WORDS["laughter"] | {"url", "around", "here"}
    return passage[at - 1] in ("the", "da") and passage[at - 2] in WORDS["copulas"] and ends and is_chat(passage)


def lacks_neutral_sense(match: Match) -> bool:
    """Find "a chorus girl", "my hero" and "the men's toilet", whose sense no neutral noun keeps."""
    passage, after = match.passage, match.last + 1
    word, before = match.word, match.before
    if word in ("hero", "heroine"):
        return before in ("my", "your", "his", "her", "our", "their")
    then = passage[after + (passage[after] in ("'s", "'"))]
    if word in ("women", "men", "boys", "girls", "ladies") and then in WORDS["made_for_one_gender"]:
        return passage[after] != "wear"
    return without_s(word) in ("girl", "boy", "lady", "man") and before in WORDS["role_modifiers"]
