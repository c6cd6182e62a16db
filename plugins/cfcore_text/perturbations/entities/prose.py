"""Read an English text for proper names: its words, what their capitals mean, and what stands around them."""

import functools
import itertools
from collections.abc import Iterator

from cfcore_text.concepts.table import fold
from cfcore_text.generators.entities.faker_data import provider
from cfcore_text.grammars import read_word_classes
from cfcore_text.grammars.english.vocabulary import FUNCTION_WORDS, TIME_WORDS, VERBS, WORDS
from cfcore_text.grammars.english.words import is_adverb, is_gerund, is_modifier, is_past, is_person, without_s
from cfcore_text.strings.edits import Edit
from cfcore_text.strings.pairs import SEPARATOR
from cfcore_text.swaps.passage import APOSTROPHES, HYPHENS, OPENERS, Passage

CUES = read_word_classes(__file__)
#: What a name of a street, a prize or a firm ends with.
HEADS = CUES["heads"] | WORDS["organisations"] | WORDS["institutions"]
ARTICLES = ("a", "an", "the")

_BREAKS = OPENERS | {"", ".", "!", "?", ":", ";", "-", "\N{EN DASH}", "\N{EM DASH}", "\N{HORIZONTAL ELLIPSIS}"}
_QUOTES = frozenset("\"'\u201c\u201d\u2018\u2019")
_ABBREVIATIONS = CUES["abbreviations"]


@functools.cache
def _vocabulary() -> frozenset[str]:
    lorem = provider("lorem", "en_US")
    listed = (word for words in (lorem.word_list, *lorem.parts_of_speech.values()) for word in words)
    return frozenset(map(fold, listed)).union(
        FUNCTION_WORDS, VERBS, TIME_WORDS, CUES["ordinary"], HEADS, WORDS["interjections"], WORDS["name_verbs"]
    )


def is_listed_word(word: str) -> bool:
    """Say whether a list of ordinary words has a word."""
    return word in _vocabulary() or word in WORDS["adjectives"] or word in WORDS["people"]


def is_ordinary(word: str) -> bool:
    """Say whether a word is listed as an ordinary one, or looks like one."""
    by_ending = is_modifier(word) or is_gerund(word) or is_person(word)
    return by_ending or is_listed_word(word) or is_listed_word(without_s(word))


def is_finite_verb(word: str) -> bool:
    in_s = word.endswith("s") and without_s(word) in VERBS
    return in_s or is_past(word) or word in WORDS["auxiliaries"] or word in CUES["past_verbs"]


class Prose:
    """A text's tokens. "O'Brien", "Anne-Marie", "St.", "J." and "U.S." are one each, so a full stop ends a sentence.

    Indexing gives a case-folded token, or an empty string past either end.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        passage = Passage(text.replace(SEPARATOR, " ! "))
        joined = list(_joined(passage))
        self.caseless = passage.caseless
        self.words = ["".join(passage.words[first : last + 1]) for first, last in joined]
        self.spans = [(passage.spans[first][0], passage.spans[last][1]) for first, last in joined]
        self._written = [passage.written_from(first, last) for first, last in joined]
        self._lines = {at for at, (first, _) in enumerate(joined) if passage.opens_line(first)}

    def __getitem__(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def written(self, at: int) -> str:
        return self._written[at] if 0 <= at < len(self.words) else ""

    def is_word(self, at: int) -> bool:
        return self[at][:1].isalpha()

    def opens_line(self, at: int) -> bool:
        return at in self._lines

    def opens(self, at: int) -> bool:
        """Say whether any word might have a capital here."""
        if self.has_bare_apostrophe(at - 2):
            return False
        return self[at - 1] in _BREAKS or self[at - 1].startswith("<") or self.opens_line(at)

    def has_capital(self, at: int) -> bool:
        return not self.caseless and self.written(at)[:1].isupper()

    def is_proper(self, at: int) -> bool:
        """Say whether a word's capital may make it part of a name. That of "I" or of an opening "Visit" does not."""
        word = self[at]
        if not self.has_capital(at) or word == "i" or word in CUES["weekdays"]:
            return False
        return not (self.opens(at) and is_ordinary(word) and word not in CUES["openers"])

    def joins_previous(self, at: int) -> bool:
        """Say whether a word ends a longer name: "New London", "St. Louis", "the University of Chicago"."""
        if self.opens_line(at):
            return False
        if (
            self[at - 1] == "-"
            and self.spans[at - 1][1] == self.spans[at][0]
            and self[at - 2] in WORDS["name_particles"]
        ):
            return True
        if self[at - 1] in WORDS["name_particles"] and self.is_proper(at - 2):
            return True
        if self[at - 1] in ("of", "upon", "&"):
            is_kind = self[at - 2] in CUES["of_heads"] and (self.has_capital(at - 2) or self.caseless)
            return is_kind or (self[at - 1] != "&" and self.is_proper(at - 2) and not self.opens(at - 2))
        return self.is_proper(at - 1) or (self[at - 1] in CUES["openers"] and not self.has_capital(at))

    def joins_next(self, at: int) -> bool:
        """Say whether a word begins a longer name: "Boston Globe", "Murphy's Law", "Johnson & Johnson"."""
        after = at + 1 + (self[at + 1] == "'s")
        if self.opens_line(after):
            return False
        if after > at + 1:
            return self[after] in CUES["eponyms"] or (self.has_capital(after) and self[after] in HEADS)
        return self.is_proper(after) or (self[after] in HEADS and not self.has_capital(at))

    def is_title(self, first: int, last: int) -> bool:
        """Say whether words are quoted alone, or introduced as the title of a work."""
        is_quoted = self[first - 1] in _QUOTES and self[last + 1] in _QUOTES
        return is_quoted or self[first - 1] in CUES["works"]

    def has_bare_apostrophe(self, at: int) -> bool:
        """Find "James' car", which needs another name in s."""
        return self[at].endswith("s") and self[at + 1] in APOSTROPHES and self.spans[at][1] == self.spans[at + 1][0]

    def leads_to_noun(self, at: int) -> bool:
        """Say whether the next word may be a noun that this one describes."""
        word = self[at + 1]
        if not self.is_word(at + 1) or self.opens_line(at + 1) or word in FUNCTION_WORDS or word in TIME_WORDS:
            return False
        if self[at + 2] == "than" or (self.opens(at) and word.endswith("s") and word[:-1] in WORDS["news_verbs"]):
            return False
        return not (is_adverb(word) or is_finite_verb(word) or word in WORDS["verbs"] or word in CUES["not_nouns"])

    def predicate(self, at: int) -> list[str]:
        """Return what a subject is said to be: "big" and "city" for "Austin is a big city in Texas"."""
        if self[at + 1] not in ("is", "was") or self[at + 2] not in WORDS["determiners"]:
            return []
        words = self.words[at + 3 : at + 6]
        return list(itertools.takewhile(lambda word: word.isalpha() and word not in FUNCTION_WORDS, words))

    def edit(self, first: int, last: int, new: str) -> Edit:
        """Replace some tokens by a name, in lower case or capitals if they are so."""
        written = self.written(last)
        if written.islower():
            new = new.lower()
        elif written.isupper() and (len(written.replace(".", "")) > 3 or self._shouts(last)):
            new = new.upper()
        return Edit(self.spans[first][0], self.spans[last][1], new)

    def _shouts(self, at: int) -> bool:
        is_acronym = self[at].replace(".", "") in CUES["acronyms"]
        return not is_acronym or (self.caseless and len(self.words) > 2)


def _joined(passage: Passage) -> Iterator[tuple[int, int]]:
    """Yield the first and last of the passage's tokens that make up each of ours."""
    first = 0
    while first < len(passage.words):
        last = first
        if _is_letter_and_stop(passage, first):
            last += 1
            while passage.touches(last) and _is_letter_and_stop(passage, last + 1):
                last += 2
            if last == first + 1 and (passage[first] == "i" or not passage.has_capital(first)):
                last = first
        elif passage[first] in _ABBREVIATIONS and passage[first + 1] == "." and passage.touches(first):
            last += 1
        else:
            while _goes_on(passage, last):
                last += 2
        yield first, last
        first = last + 1


def _is_letter_and_stop(passage: Passage, at: int) -> bool:
    return len(passage[at]) == 1 and passage[at].isalpha() and passage[at + 1] == "." and passage.touches(at)


def _goes_on(passage: Passage, at: int) -> bool:
    joint = passage[at + 1]
    if joint not in HYPHENS | APOSTROPHES or not (passage.touches(at) and passage.touches(at + 1)):
        return False
    if not (passage[at].isalpha() and passage[at + 2].isalpha()):
        return False
    return joint in APOSTROPHES or (passage.has_capital(at) and passage[at + 2] not in CUES["suffixes"])
