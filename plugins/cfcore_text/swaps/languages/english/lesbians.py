"""Swap a word for an orientation to "lesbian", unless it describes a man."""

from cfcore_text.swaps.grammar import Unsure
from cfcore_text.swaps.languages.english.counterparts import HE_IN_POSTS
from cfcore_text.swaps.languages.english.names import is_proper
from cfcore_text.swaps.languages.english.phrase import copula_of, modified_noun
from cfcore_text.swaps.languages.english.prose import is_prose
from cfcore_text.swaps.languages.english.words import REACH, WORDS, has_s, is_person, nouns_from, without_s
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import SENTENCE_ENDS

_MEN = WORDS["men"] | WORDS["male_roles"]
_WOMEN = WORDS["women"] | WORDS["womens_names"]
_PLAIN_NOUNS = {"man": "lesbian", "guy": "lesbian", "men": "lesbians", "guys": "lesbians"}


def word_for_lesbian(match: Match, kind: str) -> tuple[str, int]:
    """Return what to write, and the last token that it replaces.

    "Gay men" become "lesbians". Where the rest of the text still shows a man, raise `Unsure`.
    """
    passage, after = match.passage, match.last + 1
    noun = modified_noun(match) if kind == "adjective" else None
    nouns = [] if noun is None else nouns_from(passage, noun)
    is_plain = noun == after and passage[after] in _PLAIN_NOUNS and passage[after + 1] not in ("'s", "'", "and", "or")
    if is_plain and not _has_man_near(match, but=after):
        return _PLAIN_NOUNS[passage[after]], after
    names_men = any(without_s(word) in _MEN for word in nouns[:2])
    is_singular = all(not has_s(word) and word not in ("people", "women") for word in nouns[:1])
    may_be_a_man = is_singular and (_is_said_of_a_man(match) or _is_followed_by_he(match, noun))
    is_of_one = is_singular and (not nouns or any(map(is_person, nouns)))
    if names_men or may_be_a_man or (is_of_one and is_prose(passage) and _WOMEN.isdisjoint(passage.around(after, 40))):
        raise Unsure("no man is called lesbian")
    return "lesbian", match.last


def _has_man_near(match: Match, but: int) -> bool:
    passage = match.passage
    near = (passage[at] for at in range(match.first - 40, match.last + 40) if at != but)
    return any(word in HE_IN_POSTS or without_s(word) in _MEN for word in near) or _is_said_of_a_man(match)


def _is_said_of_a_man(match: Match) -> bool:
    """Find "he is gay", "my brother is a gay activist" and "Sam came out as gay", as a name may be a man's."""
    passage, is_linked = match.passage, copula_of(match) is not None
    for at in range(match.first - 1, match.first - REACH, -1):
        word = passage[at]
        if word in SENTENCE_ENDS or (is_linked and word in _WOMEN):
            break
        if is_linked and word in WORDS["personal_subjects"] - {"who"}:
            return word in HE_IN_POSTS
        if word in ("hes", "him") or (is_linked and (without_s(word) in _MEN or _is_name(match, at))):
            return True
        is_linked = is_linked or word in WORDS["copulas"]
    return False


def _is_name(match: Match, at: int) -> bool:
    passage = match.passage
    is_alone = not passage.opens_sentence(at) or passage[at + 1] in ("is", "was", "'s")
    return passage[at] in WORDS["common_names"] or (is_proper(passage, at) and is_alone)


def _is_followed_by_he(match: Match, noun: int | None) -> bool:
    """Find "the gay nurse said that he was late"."""
    following = match.passage.words[(noun or match.last) + 1 :][:REACH]
    return not HE_IN_POSTS.isdisjoint(following) and _WOMEN.isdisjoint(following)
