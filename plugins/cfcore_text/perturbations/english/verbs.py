"""The forms of listed verbs. A verb that is not listed is never inflected, as spelling alone does not give its stem."""

import re

from cfcore_text.grammars import read_word_classes
from cfcore_text.grammars.english import vocabulary
from cfcore_text.grammars.english.words import is_number
from cfcore_text.perturbations.english.sentences import Sentence
from cfcore_text.perturbations.english.vocabulary import WORDS, is_content_word

VERBS = read_word_classes(__file__, "verbs.toml")

_IRREGULAR = {forms[0]: forms[1:] for forms in (entry.split("/") for entry in VERBS["irregular"])}
_CONSONANT_Y = re.compile(r"[^aeiou]y$")
_SHORT_SYLLABLE = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")


def present(verb: str) -> str:
    """Return the form that agrees with "she"."""
    if _CONSONANT_Y.search(verb):
        return f"{verb[:-1]}ies"
    if verb.endswith(("s", "sh", "ch", "x", "z", "o")):
        return f"{verb}es"
    return "has" if verb == "have" else f"{verb}s"


def past(verb: str) -> str:
    if verb in _IRREGULAR:
        return _IRREGULAR[verb][0]
    if _CONSONANT_Y.search(verb):
        return f"{verb[:-1]}ied"
    if _SHORT_SYLLABLE.fullmatch(verb) or verb in VERBS["doubling"]:
        return f"{verb}{verb[-1]}ed"
    return f"{verb}ked" if verb.endswith("ic") else f"{verb.removesuffix('e')}ed"


PLAIN = vocabulary.VERBS | VERBS["regular"] | set(_IRREGULAR)
#: From an inflected form to the plain one.
PRESENT = {present(verb): verb for verb in PLAIN}
PAST = {past(verb): verb for verb in PLAIN} | {f"{verb}led": verb for verb in PLAIN if verb.endswith("el")}
_PARTICIPLES = {forms[-1] for forms in _IRREGULAR.values()} | {"been", "born", "burnt", "got", "learnt", "proven"}


def is_plain(word: str) -> bool:
    return word in PLAIN or word == "be"


def has_ed(word: str) -> bool:
    return word.endswith("ed") and len(word) > 3 and word not in PLAIN and word not in WORDS["noun_endings"]


def is_participle(word: str) -> bool:
    return word in _PARTICIPLES or has_ed(word)


def is_perfect(sentence: Sentence, at: int) -> bool:
    """Say whether the "have" at a place is surely an auxiliary. In "they have fried rice" it is not."""
    verb = sentence.after_adverbs(at)
    word, following = sentence[verb], sentence[verb + 1]
    if word in VERBS["perfect"] or word in ("seen", "done", "taken", "given", "made", "eaten"):
        return True
    before_noun = is_content_word(following) and not (is_number(following) or sentence.is_name(verb + 1))
    return is_participle(word) and not before_noun and following not in ("and", "or", ",")
