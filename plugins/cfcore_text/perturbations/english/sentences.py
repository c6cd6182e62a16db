"""Split a text into sentences of tokens, and write edits in the text's case. A link or code is one opaque token."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import regex

from cfcore_text.concepts.table import fold
from cfcore_text.perturbations.english.vocabulary import WORDS, is_adverb
from cfcore_text.strings.edits import Edit
from cfcore_text.strings.spelling import capitalise

#: How many tokens a rule looks to either side.
REACH = 8

_TOKEN = regex.compile(
    r"""(?xs) (?P<opaque> ```.*?(?:```|\Z) | `[^`\n]*+` | <(?P<tag>code|pre)\b.*?(?:</(?P=tag)>|\Z) | </?\w[^<>\n]*+>
                | (?:\w++://|www\.) \S*[^\s.,;:!?)"'] | [@\#/\\] \w[\w'\u2019/\\-]*+ )
        | \w++ (?: (?:[-'\u2019/\\@&] | (?<![a-z]{2})\. | \.(?![A-Z]) | (?<=\d)[,:](?=\d)) \w++ )*+
        | [.!?\u2026]++ | \X""",
)
_NEW_LINE = re.compile(r"\n\s*\n|\n[ \t]*[^\sa-z]")
#: An ellipsis within a sentence, which is read as a dash.
_PAUSE = re.compile(r"(?:\.{2,}|\u2026) *[a-z]")
_STOPS = tuple(".!?\N{HORIZONTAL ELLIPSIS}")


class Token(NamedTuple):
    start: int
    end: int
    #: In lower case, and with a straight apostrophe.
    word: str


class Sentence:
    """A sentence without its final punctuation. Indexing gives a folded word, or "" outside the sentence."""

    def __init__(self, text: str, tokens: Sequence[Token], stop: str) -> None:
        self.text, self.tokens, self.is_question = text, tokens, "?" in stop
        self.words = [token.word for token in tokens]

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def written(self, first: int, last: int | None = None) -> str:
        """Return a token, or those from `first` to `last`, as the text has them."""
        return self.text[self.tokens[first].start : self.tokens[first if last is None else last].end]

    def part(self, start: int, end: int | None = None) -> "Sentence":
        return Sentence(self.text, self.tokens[start:end], "")

    def before(self, at: int) -> list[str]:
        return self.words[max(0, at - REACH) : at]

    def is_word(self, at: int) -> bool:
        return self[at][:1].isalnum()

    def is_name(self, at: int) -> bool:
        """Say whether a word has a capital that its place does not explain."""
        if not (self.is_word(at) and self.is_word(at - 1)) or self[at].partition("'")[0] == "i":
            return False
        written = self.written(at)
        return written[0].isupper() and not written.isupper() and not self._is_headline

    def after_adverbs(self, at: int) -> int:
        """Return the place of the next token that is not an adverb."""
        return next((place for place in range(at + 1, at + REACH) if not is_adverb(self[place])), at + REACH)

    def edit(self, first: int, last: int, new: str) -> Edit:
        """Replace some tokens by lower-case words. A word that stays keeps its spelling, and others take its case."""
        old = self.written(first, last)
        if old.isupper():
            new = new.upper()
        else:
            kept = {fold(word): word for word in re.findall(r"\w+", old)[1:] + re.findall(r"\w+(?=['\u2019])", old)}
            new = re.sub(r"\w+", lambda word: kept.get(word[0], word[0]), new)
            new = capitalise(new) if old[0].isupper() else new
        return Edit(self.tokens[first].start, self.tokens[last].end, new)

    @cached_property
    def _is_headline(self) -> bool:
        return len(self) > 2 and not any(self.written(at).islower() for at in range(len(self)))


def sentences(text: str) -> Iterator[Sentence]:
    """Yield the sentences of a text, but for those that seem to be code."""
    return (each for each in _split(text) if each.words and "=" not in each.words)


def _split(text: str) -> Iterator[Sentence]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        if match[0].isspace():
            continue
        if tokens and _NEW_LINE.search(text, tokens[-1].end, match.start() + 1):
            yield Sentence(text, tokens, "")
            tokens = []
        if _PAUSE.match(text, match.start()):
            tokens.append(Token(match.start(), match.end(), "-"))
        elif match[0] == "." and tokens and _is_abbreviation(tokens[-1].word):
            continue
        elif match[0].startswith(_STOPS):
            yield Sentence(text, tokens, match[0])
            tokens = []
        else:  # The rules take an opaque token for a noun.
            tokens.append(Token(match.start(), match.end(), "0_" if match["opaque"] else fold(match[0])))
    yield Sentence(text, tokens, "")


def _is_abbreviation(word: str) -> bool:
    return word in WORDS["abbreviations"] or bool(re.fullmatch(r"(?:[a-z]{1,2}\.)+[a-z]|[a-hj-z]", word))
