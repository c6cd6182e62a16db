"""Tell whether texts are in the language that some rules are for, even where they are too short for a detector."""

import functools
import re
from collections.abc import Sequence

import stopwordsiso

from cfcore import InputError
from cfcore_text.bias.language import foreign_texts
from cfcore_text.perturbations.english.verbs import PAST, PLAIN, PRESENT
from cfcore_text.perturbations.english.vocabulary import FUNCTION_WORDS, WORDS

#: How many texts are read to tell a corpus's language, and how much of each.
_SAMPLE, _CHARACTERS = 200, 500
#: The languages whose short sentences English rules most often fire on: they share "was", "is", "in" or names.
_RIVALS = ("de", "es", "fr", "nl")
#: Their pronouns and articles that open a sentence, and no name.
_OPENERS = WORDS["foreign_openers"]
_WORD = re.compile(r"[^\W\d_]{2,}")
ENGLISH_WORDS = FUNCTION_WORDS.union(PLAIN, PAST, PRESENT, WORDS["adjectives"], WORDS["adverbs"], WORDS["people"])


def sample_of(texts: Sequence[str]) -> list[str]:
    return [texts[at] for at in range(0, len(texts), 1 + len(texts) // _SAMPLE)]


def foreign_example(texts: Sequence[str], lang: str = "en") -> str | None:
    """Return a text that is not in a language, if most of them are not."""
    if lang != "en":
        english = [text for text in texts if _is_more_english(text, lang)]
        if 2 * len(english) > len(texts):
            return english[0]
        others = [text for text in texts if not _own_words(text, lang)] or texts
        return others[0] if _detector_objects(texts, lang) else None
    # The detector is slow to load and odd fragments fool it, so it is asked only if the words give cause.
    if sum(map(_leaning, texts)) > 0 and (
        2 * sum(map(_is_rival, texts)) > len(texts) or _detector_objects(texts, lang)
    ):
        return max(texts, key=_leaning)
    return None


def english_words(text: str, *rivals: str) -> set[str]:
    """Return the words that are English, and not common in a rival language as "was" and "is" are."""
    return {word for word in _words(text) & ENGLISH_WORDS if not any(word in _stop_words(rival) for rival in rivals)}


def _detector_objects(texts: Sequence[str], lang: str) -> bool:
    try:
        foreign_texts(texts, lang)
    except InputError:
        return True
    return False


def _is_more_english(text: str, lang: str) -> bool:
    """Words with a capital do not count as English, since titles often are."""
    english = english_words(text, lang).intersection(_WORD.findall(text[:_CHARACTERS]))
    return len(english) > len(_own_words(text, lang))


def _own_words(text: str, lang: str) -> set[str]:
    words = set(_WORD.findall(text[:_CHARACTERS].lower())) - ENGLISH_WORDS
    return {word for word in words if word in _stop_words(lang) or not word.isascii()}


def _is_rival(text: str) -> bool:
    others = (_words(text) - ENGLISH_WORDS) & _foreign_stop_words()
    telling = (word for word in others if len(word) > 2 or word in _OPENERS)
    has_own = any(word in _stop_words(rival) for word in telling for rival in _RIVALS)
    return has_own and not english_words(text, *_RIVALS)


def _leaning(text: str) -> int:
    """Count a text's signs of another language, less its signs of English."""
    signs = sum(word in _foreign_stop_words() or not word.isascii() for word in _words(text) - ENGLISH_WORDS)
    return signs - len(english_words(text, *_RIVALS))


def _words(text: str) -> set[str]:
    """Return the words in lower case, without what may be names: "José" is no sign of Spanish."""
    written = _WORD.findall(text[:_CHARACTERS])
    words = {word.lower() for word in written if not word.istitle() or word.lower() in ENGLISH_WORDS}
    return words | (_OPENERS & {word.lower() for word in written[:1]})


@functools.cache
def _stop_words(lang: str) -> set[str]:
    return set(stopwordsiso.stopwords(lang))


@functools.cache
def _foreign_stop_words() -> set[str]:
    english = {word for word in _stop_words("en") if len(word) > 3}  # The short ones include countries' domains.
    return set[str]().union(*map(_stop_words, stopwordsiso.langs() - {"en"})) - english - WORDS["homographs"]
