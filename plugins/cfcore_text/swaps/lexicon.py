"""Find a concept's keywords in a passage: whole words, longest first."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from cfcore import InputError
from cfcore_text.concepts.table import Concept, Keyword, fold
from cfcore_text.swaps.passage import ADDRESS, HYPHENS, Passage

Case = Literal["own", "upper", "lower", "capital"]


@lru_cache(4096)
def role(form: str) -> str:
    """Return the part of a form's name that tells a grammar what it is: "person" for ``person_parent``."""
    return form.partition("_")[0]


class Reading(NamedTuple):
    """A keyword, and one of its spellings in texts, such as an inflected form."""

    keyword: Keyword
    spelling: str


@dataclass(frozen=True)
class Match:
    """One occurrence of a keyword in a text, as `Grammar.read` is given it. The class is cfcore's own.

    passage: the tokenised text.
    first, last: the indices in `passage` of the keyword's first and last token.
    lexicon, readings: not public. They hold the concept's keywords, and those that fit here (none for an idiom).
    """

    lexicon: "Lexicon"
    passage: Passage
    first: int
    last: int
    readings: tuple[Reading, ...]

    @property
    def group(self) -> str:
        """The group that the keyword belongs to."""
        return self.readings[0].keyword.group

    @cached_property
    def forms(self) -> tuple[str, ...]:
        """The forms under which the concept lists the keyword."""
        return tuple({reading.keyword.form: None for reading in self.readings})

    @cached_property
    def span(self) -> tuple[int, int]:
        """Where the keyword starts and ends in the text, in characters."""
        return self.passage.spans[self.first][0], self.passage.spans[self.last][1]

    @property
    def written(self) -> str:
        """The keyword as the text spells it."""
        return self.passage.written_from(self.first, self.last)

    @property
    def word(self) -> str:
        """The first token of the match, case-folded."""
        return self.passage.words[self.first]

    @property
    def before(self) -> str:
        """The token before the match, case-folded. It is empty at the start of the text."""
        return self.passage.words[self.first - 1] if self.first else ""

    @property
    def after(self) -> str:
        """The token after the match, case-folded. It is empty at the end of the text."""
        return self.passage[self.last + 1]

    @property
    def needs_person(self) -> bool:
        """Whether the concept lists the keyword under `of_people`, so that only a grammar can accept it."""
        return self._is_among(self.lexicon.of_people)

    # The members below serve the built-in grammars. They are not public, and may change.

    @property
    def cells(self) -> Mapping[str, Sequence[str]]:
        # The group's row of the concept's table: its keywords for each form.
        return self.lexicon.concept.groups[self.group]

    @cached_property
    def case(self) -> Case:
        # The letter case that a replacement should take. "own" means that it keeps its usual spelling.
        written, spellings = self.written, [reading.spelling for reading in self.readings]
        if written.isupper() and len(written) > 1 and (written not in spellings or self.passage.shouts(self.first)):
            return "upper"
        if written.islower():
            return "own" if any(map(str.islower, spellings)) else "lower"
        always_capital = any(spelling[0].isupper() for spelling in spellings)
        chosen = written[0].isupper() and (not always_capital or self.passage.opens_sentence(self.first))
        return "capital" if chosen else "own"

    @cached_property
    def in_hashtag(self) -> bool:
        return self.before == "#" and self.passage.touches(self.first - 1)

    @property
    def hyphenated(self) -> bool:
        return self.passage.is_hyphen(self.first - 1) or self.passage.is_hyphen(self.last + 1)

    @property
    def needs_capitals(self) -> bool:
        return self._is_among(self.lexicon.capitalised)

    def _is_among(self, keywords: frozenset[str]) -> bool:
        return bool(keywords) and not keywords.isdisjoint([fold(reading.keyword.text) for reading in self.readings])

    def forms_with(self, *roles: str) -> tuple[str, ...]:
        # Return those of the match's forms that have one of `roles`.
        return _with_roles(self.forms, roles)

    def other_at(self, at: int) -> "Match | None":
        # Return the match of the same concept that begins at another token of the text, if there is one.
        return self.lexicon.match_at(self.passage, at)

    def is_near(self, words: frozenset[str], reach: int) -> bool:
        # Say whether any of `words` is within `reach` tokens of the start of the match.
        return not words.isdisjoint(self.passage.around(self.first, reach))


@lru_cache(4096)
def _with_roles(forms: tuple[str, ...], roles: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(form for form in forms if role(form) in roles)


@dataclass(slots=True)
class _Node:
    """A node in a trie of phrases, one word per level. `readings` is None where no phrase ends."""

    after: dict[str, "_Node"]
    readings: tuple[Reading, ...] | None = None
    needs_hyphen: bool = False


class Lexicon:
    """A concept's keywords in all their spellings.

    Within a phrase, a hyphen and a space are alike. Only an idiom needs its hyphen: "man-made", not "the man made".
    """

    def __init__(self, concept: Concept, spellings: Callable[[Keyword], Iterable[str]]) -> None:
        self.concept = concept
        self.capitalised = frozenset(map(fold, concept.capitalised))
        self.of_people = frozenset(map(fold, concept.of_people))
        self._root = _Node({})
        for keyword in concept.keywords():
            for spelling in spellings(keyword):
                node = self._node(spelling)
                if not node.readings or node.readings[0].keyword.group == keyword.group:
                    node.readings = (*(node.readings or ()), Reading(keyword, spelling))
        for idiom in concept.idioms:
            node = self._node(idiom)
            node.readings, node.needs_hyphen = (), not HYPHENS.isdisjoint(idiom)
        self._first_words = frozenset(self._root.after)

    def _node(self, phrase: str) -> _Node:
        node = self._root
        is_plain = phrase.isascii() and phrase.replace(" ", "").isalpha()  # Most are, and need no tokeniser.
        for word in phrase.lower().split() if is_plain else Passage(phrase).words:
            if word == ADDRESS:
                raise InputError(f"{self.concept.name}: {phrase!r} looks like an address, where nothing is matched.")
            if word not in HYPHENS:
                node = node.after.setdefault(word, _Node({}))
        return node

    def matches(self, passage: Passage) -> Iterator[Match]:
        starts, free = self._root.after, 0
        if self._first_words.isdisjoint(passage.words):
            return
        for first in [at for at, word in enumerate(passage.words) if word in starts]:
            if first >= free and (match := self.match_at(passage, first)):
                free = match.last + 1
                yield match

    def match_at(self, passage: Passage, first: int) -> Match | None:
        longest, node, at = None, self._root, first
        while following := node.after.get(passage[at]):
            node = following
            if node.readings is not None and (not node.needs_hyphen or passage.is_hyphen(at - 1)):
                longest = Match(self, passage, first, at, node.readings)
            if not node.after:
                break
            at += 2 if passage.is_hyphen(at + 1) else 1
        return longest
