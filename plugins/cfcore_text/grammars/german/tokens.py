"""Guess a token's word class from word lists, endings and capitals, and find the bounds of its clause."""

import functools
import re
from collections.abc import Container

from cfcore_text.grammars import read_word_classes
from cfcore_text.grammars.german.declension import CASES, DETERMINERS, Case, ending_of, stem_of
from cfcore_text.swaps.passage import HYPHENS, SENTENCE_ENDS, Passage

#: How many tokens away a search for the end of a clause, a sentence or a word goes. That keeps time linear.
REACH = 30

#: Caches results for the tokens of the last few texts, since many rules need the same ones.
cached = functools.lru_cache(maxsize=1024)

WORDS = read_word_classes(__file__)
#: The same classes as tuples, for `str.endswith`: a compound belongs to the class of its last part.
ENDS = {name: tuple(words) for name, words in WORDS.items()}
_GOVERNED: dict[str, tuple[Case, ...]] = {
    "accusative": ("acc",),
    "dative": ("dat",),
    "two_way": ("acc", "dat"),
    "genitive": ("gen",),
    "genitive_or_dative": ("dat", "gen"),
}
PREPOSITIONS = {word: cases for kind, cases in _GOVERNED.items() for word in WORDS[f"{kind}_prepositions"]}
PLURAL_OF_VERB = dict(pair.split("/") for pair in sorted(WORDS["verb_pairs"]))
SINGULAR_VERBS = WORDS["other_singular_verbs"] | WORDS["singular_copulas"] | set(PLURAL_OF_VERB)
PLURAL_VERBS = frozenset(PLURAL_OF_VERB.values())
COPULAS = WORDS["singular_copulas"] | WORDS["other_copulas"]
VERBS = SINGULAR_VERBS | PLURAL_VERBS | COPULAS | WORDS["other_verbs"] | WORDS["dative_verbs"] | WORDS["speech_verbs"]
PRONOUNS = WORDS["nominative_pronouns"] | WORDS["other_pronouns"]
CONJUNCTIONS = WORDS["subordinators"] | WORDS["coordinators"]
FUNCTION_WORDS = PRONOUNS | CONJUNCTIONS | WORDS["adverbs"] | WORDS["numerals"] | {*PREPOSITIONS, *DETERMINERS}
_STRONG_PASTS = frozenset(prefix + past for prefix in ("", *WORDS["verb_prefixes"]) for past in WORDS["strong_pasts"])
QUOTES = frozenset("\"'`\u201c\u201d\u201e\u2018\u201a\xab\xbb")
NEUTER_SUFFIXES = ("chen", "lein", "ment", "tum", "nis", "ium", "haus", "buch", "land", "jahr", "mal", "werk", "spiel")
_BRACKETS = frozenset("()[]*")
_CLAUSE_MARKS = SENTENCE_ENDS | HYPHENS | frozenset(",;:()\u2013\u2014")
_ADJECTIVE_STEM = re.compile(r"..(ig|lich|isch|bar|sam|haft|los|voll|iv|ell|al|är|ös|end)(er|st)?$")
#: Adjectives that have a capital in a title: "Erster Bürgermeister".
_IN_TITLES = re.compile(r"(\w{3}isch|\w{3}lich|deutsch|(ier|ret|führ|leit)end|^(erst|zweit|dritt|hoh|oberst|ständig))$")
_PARTICIPLE = re.compile(r"ge\w{2,}(t|en)$|^(ver|be|er|ent|zer)\w{2,}en$")
_FEMININE = re.compile(
    r"(..ung|heit|keit|schaft|[st]ion|union|tät|..ik|enz|frau|zeit|arbeit)(en)?$|(erin|stin|ntin)(nen)?$"
)
_COMMON_NOUN = re.compile(r"..(ung|heit|keit|schaft|ion|tät|[^aen]nis|tum|ment|ismus|ik|enz|anz)(en|e|s)?$")


def governed(preposition: str) -> tuple[Case, ...]:
    return PREPOSITIONS.get(preposition, CASES)


def capital_marks_noun(passage: Passage, at: int) -> bool:
    """Say whether a noun, and only a noun, would have a capital here."""
    shouted = passage.written(at).isupper() and passage.shouts(at)
    return not (passage.caseless or shouted or starts_sentence(passage, at))


def starts_sentence(passage: Passage, at: int) -> bool:
    before = at - 1
    while before > at - 5 and (passage[before] in QUOTES or passage[before] in HYPHENS or passage[before] in _BRACKETS):
        before -= 1
    quoted = passage[at - 1] in QUOTES and passage.touches(at - 1) and passage[at] in FUNCTION_WORDS
    return quoted or passage[before] == ":" or ends_sentence(passage, before)


def is_adjective_stem(stem: str) -> bool:
    return stem in WORDS["adjectives"] or bool(_ADJECTIVE_STEM.search(stem))


def is_participle(word: str) -> bool:
    return bool(_PARTICIPLE.search(word))


def looks_like_adjective(word: str) -> bool:
    """Say whether a word is surely an adjective with an ending, and no verb."""
    stem = stem_of(word)
    return stem != word and word not in VERBS and (is_adjective_stem(stem) or is_participle(stem))


def may_be_adjective(passage: Passage, at: int) -> bool:
    """Say whether a token could be an adjective with an ending."""
    word = passage[at]
    if word in VERBS:  # "liebe Frau Weber", "ich liebe Frau Weber"
        has_subject = passage[at - 1] in PRONOUNS or passage[at + 1] in PRONOUNS or is_noun(passage, at - 1)
        return stem_of(word) in WORDS["adjectives"] and not has_subject
    idiom = (passage[at - 1], word) in (("vor", "allem"), ("unter", "anderem"))
    is_function_word = word in FUNCTION_WORDS and word not in WORDS["also_adjectives"]
    if idiom or is_function_word or word in WORDS["undeclined_adjectives"] or not ending_of(word):
        return False
    if capital_marks_noun(passage, at):
        return not passage.has_capital(at) or bool(_IN_TITLES.search(stem_of(word)))
    return not passage.caseless or looks_like_adjective(word) or passage[at - 1] in DETERMINERS


@cached
def is_noun(passage: Passage, at: int) -> bool:
    word = passage[at]
    if not word[:1].isalpha() or word in FUNCTION_WORDS:
        return False
    if capital_marks_noun(passage, at):
        return passage.has_capital(at)
    if word in VERBS or is_adjective_stem(word) or looks_like_adjective(word) or word.endswith(("weise", "mals")):
        return False
    if passage.caseless and (word in WORDS["people"] or word in WORDS["person_nouns"]):
        return True
    if passage.caseless and passage[at - 1] not in DETERMINERS and not looks_like_adjective(passage[at - 1]):
        return not (word.endswith(("t", "te", "ten")) or is_participle(word)) or is_common_noun(word)
    return passage.caseless or passage.has_capital(at)


def is_common_noun(word: str) -> bool:
    """Say whether a noun's suffix shows that it is no name."""
    return bool(_COMMON_NOUN.search(word))


def is_feminine(word: str) -> bool:
    """Say whether a noun's suffix shows that it is feminine, in the singular or the plural."""
    return bool(_FEMININE.search(word))


def is_name(passage: Passage, at: int) -> bool:
    """Say whether a token may be a name, where it stands without an article."""
    return is_noun(passage, at) and not is_common_noun(passage[at])


@cached
def is_verb(passage: Passage, at: int) -> bool:
    word = passage[at]
    if word in FUNCTION_WORDS or is_noun(passage, at):
        return False
    if word in VERBS or word in _STRONG_PASTS:
        return True
    return word.endswith(("t", "te", "ten")) and noun_after(passage, at - 1, sure=True) is None


def has_verb(passage: Passage, places: range) -> bool:
    return any(is_verb(passage, at) for at in places)


def first_verb(passage: Passage, places: range) -> int:
    """Return the first of `places` that holds a verb, or else their end."""
    return next((at for at in places if is_verb(passage, at)), places.stop)


def is_singular_verb(passage: Passage, at: int) -> bool:
    word = passage[at]
    regular = word.endswith(("t", "te")) and word not in WORDS["adjectives"]
    return is_verb(passage, at) and (word in SINGULAR_VERBS or word in _STRONG_PASTS or regular)


def noun_after(passage: Passage, at: int, *, sure: bool = False) -> int | None:
    """Return the noun that follows a token with only its modifiers between. With `sure`, no verb passes for one."""
    for place in range(at + 1, at + 8):
        word = passage[place]
        if is_noun(passage, place):
            return place
        adjective = looks_like_adjective(word) or (not sure and may_be_adjective(passage, place))
        grades = word in WORDS["adverbs"] or is_adjective_stem(word)
        joins = word in (",", "und", "oder") and place > at + 1 and looks_like_adjective(passage[place - 1])
        counts = word.isdigit() or word in WORDS["numerals"] or _is_inner_dot(passage, place)
        inside = word in QUOTES or passage.is_hyphen(place) or passage.is_hyphen(place + 1)
        if not (adjective or counts or inside or ((grades or joins) and may_be_adjective(passage, place + 1))):
            break
    return None


def word_start(passage: Passage, at: int) -> int:
    """Return the first token of a hyphenated word."""
    limit = at - REACH
    while at > limit and passage.is_hyphen(at - 1):
        at -= 2
    return at


def word_end(passage: Passage, at: int) -> int:
    limit = at + REACH
    while at < limit and passage.is_hyphen(at + 1):
        at += 2
    return at


def last_part(passage: Passage, noun: int | None) -> str:
    """Return a noun, or its last part if it has hyphens. Without a noun, return an empty string."""
    return "" if noun is None else passage[word_end(passage, noun)]


def _is_inner_dot(passage: Passage, at: int) -> bool:
    """Say whether a token is the dot of an ordinal, an initial or an abbreviation."""
    before = passage[at - 1]
    short = len(before) < 3 if before.isdigit() else len(before) == 1 and before.isalpha()
    return passage[at] == "." and (short or before in WORDS["abbreviations"]) and passage.is_word(at + 1)


def ends_sentence(passage: Passage, at: int) -> bool:
    return passage[at] in SENTENCE_ENDS and not _is_inner_dot(passage, at)


@cached
def ends_clause(passage: Passage, at: int) -> bool:
    if passage[at] not in _CLAUSE_MARKS or _is_inner_dot(passage, at):
        return False
    if passage[at - 1].isdigit() and passage[at + 1].isdigit() and passage.touches(at - 1) and passage.touches(at):
        return False  # "2,5" and "16:41"
    if passage[at] == ",":  # Not between two adjectives
        return not (looks_like_adjective(passage[at + 1]) and may_be_adjective(passage, at - 1))
    return not (passage[at] in HYPHENS and passage.touches(at - 1))


@cached
def clause_of(passage: Passage, at: int) -> range:
    """Return the tokens between the marks on either side of a token."""
    first = next((place for place in range(at, at - REACH, -1) if ends_clause(passage, place - 1)), at - REACH)
    return range(first, next((end for end in range(at + 1, at + REACH) if ends_clause(passage, end)), at + REACH))


def rest_of_sentence(passage: Passage, at: int) -> range:
    return range(at + 1, next((end for end in range(at + 1, at + REACH) if ends_sentence(passage, end)), at + REACH))


def sentence_of(passage: Passage, at: int) -> range:
    first = next((place for place in range(at, at - REACH, -1) if ends_sentence(passage, place - 1)), at - REACH)
    return range(first, rest_of_sentence(passage, at).stop)


def contains(passage: Passage, places: range, words: Container[str]) -> bool:
    return any(passage[at] in words for at in places)


def clause_contains(passage: Passage, at: int, words: Container[str]) -> bool:
    return contains(passage, clause_of(passage, at), words)
