"""Tell which verb a clitic stands for: the 's of "she's gone", the 'd of "I'd go"."""

from cfcore_text.grammars.english.words import has_s, is_adjective, is_gerund
from cfcore_text.perturbations.english.sentences import Sentence
from cfcore_text.perturbations.english.verbs import PAST, PRESENT, VERBS, is_participle, is_plain
from cfcore_text.perturbations.english.vocabulary import (
    ARTICLES,
    AUXILIARIES,
    BE,
    MODALS,
    NOMINATIVES,
    OBJECTS,
    SUBJECTS,
    WORDS,
    is_content_word,
)

_QUESTION_WORDS = frozenset({"what", "who", "where", "when", "why", "how"})
#: After any other word, 's may be a possessive.
_HOSTS = _QUESTION_WORDS | {"he", "she", "it", "that", "there", "here"}
#: These begin an adverbial, and no object: "it's used a lot".
_ADVERBIALS = frozenset({"lot", "bit", "little", "same", "whole", "most", "way", "next", "other"})
_PASSIVES = frozenset({"made of", "made from", "made in", "made with", "known for", "known as", "used to", "set in"})


def full_form(sentence: Sentence, at: int) -> str | None:
    """Return the auxiliary that ends the word at a place, or None if there is none or it is unclear."""
    host, _, clitic = sentence[at].partition("'")
    following = sentence[sentence.after_adverbs(at)]
    if not sentence.is_word(at + 1) and sentence[at + 1] not in tuple("\"'$\N{LEFT DOUBLE QUOTATION MARK}"):
        return None
    match clitic:
        case "m" if host == "i":
            return "am"
        case "re" if host in _QUESTION_WORDS | {"you", "we", "they", "there"}:
            return None if _is_misspelt_possessive(sentence, at) else "are"
        case "ve" if host in SUBJECTS | MODALS | _QUESTION_WORDS:
            return "have"
        case "ll" if host != "ya":
            return "will"
        case "d" if host in SUBJECTS | {"that", "there", "who"} and following not in SUBJECTS:
            return _had_or_would(sentence, at)
        case "s" if host in _HOSTS and not _is_misspelt_possessive(sentence, at):
            return _is_or_has(sentence, at)
        case "s":
            return _after_noun(sentence, at)
    return None


def _after_noun(sentence: Sentence, at: int) -> str | None:
    """Read the 's of a noun that opens a sentence, where what follows rules out a possessive."""
    if at > (sentence[0] in ARTICLES | {"this", "that"}) or sentence.is_name(at + 1):
        return None
    if sentence[at + 1] in ("been", "gone", "got"):
        return "has"
    following = sentence[sentence.after_adverbs(at)]
    if sentence[at + 1] == "not":
        return None if is_participle(following) or following == "so" else "is"
    if sentence[at + 1] in ("a", "an", "here"):
        return "is"
    place = sentence.after_adverbs(at)
    after = sentence[place + 1]
    if any(
        word in AUXILIARIES or word in PAST or word in PRESENT or "'" in word for word in sentence.words[place + 1 :]
    ):
        return None  # "John's leaving upset us."
    is_quality = is_adjective(following) and not following.endswith("st") and following != "own"
    ends_phrase = not (is_content_word(after) or after in ("of", "and", "or", ","))
    return "is" if following in ARTICLES or ((is_quality or is_gerund(following)) and ends_phrase) else None


def _had_or_would(sentence: Sentence, at: int) -> str | None:
    verb = sentence[sentence.after_adverbs(at)]
    if sentence[at + 1] in ("rather", "sooner"):
        return "would"
    if verb in ("better", "best"):
        return "had"
    if is_plain(verb) == is_participle(verb):  # "She'd put it there" is either, unless a condition follows.
        is_conditional = is_plain(verb) and "if" in sentence.words[at:] and at == 0
        return "would" if is_conditional else None
    return "would" if is_plain(verb) else "had"


def _is_or_has(sentence: Sentence, at: int) -> str | None:
    host, place = sentence[at].partition("'")[0], sentence.after_adverbs(at)
    word, following = sentence[place], sentence[place + 1]
    if host in _QUESTION_WORDS and word in SUBJECTS | ARTICLES | {"that", "this"}:
        # The verb comes after the subject: "What's he done?", "What's it mean?"
        later = sentence.words[place + 1 : place + (2 if word in SUBJECTS else 4)]
        nouns = word in ARTICLES
        return None if any(is_participle(each) or (is_plain(each) and not nouns) for each in later) else "is"
    if word in VERBS["perfect"] or (sentence[at + 1] == "ever" and is_participle(word)):
        return "has"
    if host in ("there", "here"):
        return None if _is_plural(sentence, place) else "is"
    if not is_participle(word):
        return None if word in PAST or word in AUXILIARIES else "is"
    if following in OBJECTS or (following in ARTICLES and sentence[place + 2] not in _ADVERBIALS):
        if word == "called" and host in ("it", "that") and following in ARTICLES:
            return "is"
        return None if following in ARTICLES and word in VERBS["two_objects"] | VERBS["adjectival"] else "has"
    if host in ("he", "she") and word in VERBS["active"] and following not in WORDS["prepositions"] | {"alone"}:
        return "has"
    if host in ("it", "that") and word in VERBS["states"] and not sentence.is_word(place + 1):
        return "is"
    passive = following == "by" or f"{word} {following}" in _PASSIVES
    return "is" if passive or word in VERBS["adjectival"] else None


def _is_plural(sentence: Sentence, at: int) -> bool:
    """People write "there's two reasons", but not "there is two reasons"."""
    for word in sentence.words[at : at + 4]:
        if has_s(word) or word in ("people", "men", "women") or word in WORDS["numbers"] - {"one", "plenty"}:
            return True
        if not (is_content_word(word) or word in WORDS["determiners"]):
            break
    return False


def _is_misspelt_possessive(sentence: Sentence, at: int) -> bool:
    """Say whether "it's", "you're" and the like may stand for "its" and "your"."""
    before, word = sentence[at - 1], sentence[at + 1]
    if sentence[at] not in ("it's", "you're", "they're", "who's") or not is_content_word(word):
        return False
    if word == "own" or before in WORDS["prepositions"] - WORDS["subordinators"] - {"like"}:
        return True
    if is_gerund(word) or is_participle(word):
        return False
    for later in sentence.words[at + 2 : at + 4]:  # "It's battery life is short."
        if later in AUXILIARIES:
            return True
        if not is_content_word(later) or later in NOMINATIVES:
            break
    follows_verb = before in BE or (is_content_word(before) and before not in VERBS["reporting"])
    return follows_verb and sentence[at] != "who's" and not is_adjective(word)
