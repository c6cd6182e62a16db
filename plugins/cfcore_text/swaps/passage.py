"""Split a text into case-folded tokens, with the span of each."""

import functools
import html
import html.entities
import re

import regex

from cfcore_text.concepts.table import fold

#: Stands for a URL, an e-mail address or an @handle, in which nothing is ever matched.
ADDRESS = "<address>"
#: Stands for a blank line.
PARAGRAPH = "<paragraph>"
HYPHENS = frozenset("-\N{HYPHEN}\N{NON-BREAKING HYPHEN}")
SENTENCE_ENDS = frozenset({"", ".", "!", "?", "\N{HORIZONTAL ELLIPSIS}", PARAGRAPH})
APOSTROPHES = frozenset("'\N{RIGHT SINGLE QUOTATION MARK}")
OPENERS = frozenset("\"'([*\u201c\u201e\u2018\u201a\xab\xbb")

# Repeats are bounded, so that a long run without spaces still takes linear time.
_TOKEN = re.compile(
    r"""
    (?=[^ ]) (?:
      [a-zA-Z]++ (?! [^ ,!?] | [ ][nN]?['\u2019] )  # Most tokens are plain words or marks, and need no more tests.
    | [.,:!?"\#]
    | (?P<address>
        (?: [a-zA-Z][a-zA-Z+]{1,15}:// | (?i:www\.|mailto:) ) [^\s<>"]+
      | (?: \w[\w.+%'-]{0,63} )? @\w+ (?:[.-]\w+)*
      | (?: \w[\w-]{0,62}\. ){1,8}
        (?: (?:com|org|net|edu|gov|info|io|co|uk|de|eu|ch|COM|ORG|NET)\b (?:[/?#][^\s<>"]+)? | [a-z]{2,12}/[^\s<>"]* )
    )
    | (?P<contraction>
        \w++ (?: (?<=[nN])['\u2019`\xb4] | [ ][nN]['\u2019] | (?<=(?i:[sdoea]n))[ ]['\u2019][ ]? ) [tT]\b
      | (?: (?<=\w) | (?<=\.\w\.) ) ['\u2019`\xb4] (?i:s|d|ll|ve|re|m)\b
      | (?<=[\w.][ ]) ['\u2019][ ]? (?i:s|d|ll|ve|re|m)\b (?!['\u2019-])
    )
    | \w+
    | (?P<paragraph> \n[^\S\n]{0,80}\n )
    | (?P<quote> `` | '' )
    | \S
    )
    """,
    re.VERBOSE,
)
# `re` is much faster here than `regex`, but ends a word at a combining mark, and not at a superscript.
_IN_WORDS = regex.compile(r"[\p{M}\p{Join_Control}]")
_NOT_IN_WORDS = regex.compile(r"\p{No}")
_STAND_INS = {"address": ADDRESS, "paragraph": PARAGRAPH, "quote": '"'}
_AS_ONE_WORD = str.maketrans("`\xb4", "''", " ")

# HTML entities, also when escaped twice or cut short, the Penn Treebank's brackets, and tags within a sentence.
_ESCAPE = re.compile(
    r"""
    &(?:amp;){0,3} (?P<name> \#[0-9]{1,7} | \#[xX][0-9a-fA-F]{1,6} | (?:amp|apos|quot|[lr][sd]quo|[lg]t|nbsp)\b ) ;?
    | &(?P<rare> [a-zA-Z][a-zA-Z0-9]{1,30} );
    | -(?P<bracket> [LR][RSC]B | [lr][rsc]b )-
    | (?P<tag> </?(?:b|i|u|em|strong|mark)> | <br[ ]?/?> )
    """,
    re.VERBOSE,
)


def _character(escape: re.Match[str]) -> str | None:
    """Return the one character that an escape stands for, or None if it only looks like one."""
    if escape["tag"]:
        return " "
    if bracket := escape["bracket"]:
        return "(" if bracket[0] in "Ll" else ")"
    if rare := escape["rare"]:
        return html.entities.html5.get(f"{rare};", "")[:1] or None
    return html.unescape(f"&{escape['name']};")[:1] or "\N{REPLACEMENT CHARACTER}"


def _unescape(text: str) -> tuple[str, list[int]]:
    """Return `text` with each escape as one character, and where each character and the end lie in `text`."""
    pieces: list[str] = []
    origins: list[int] = []
    done = 0
    for escape in _ESCAPE.finditer(text):
        if character := _character(escape):
            pieces += text[done : escape.start()], character
            origins += range(done, escape.start() + 1)
            done = escape.end()
    return "".join([*pieces, text[done:]]), [*origins, *range(done, len(text) + 1)]


def _tokenise(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    """Return the folded tokens, and their spans."""
    masked = text if text.isascii() else _NOT_IN_WORDS.sub("~", _IN_WORDS.sub("\xaa", text))
    tokens = list(_TOKEN.finditer(masked))
    spans = list(map(re.Match.span, tokens))
    lowered = text.lower()
    if text.isascii() or (len(lowered) == len(text) and fold(text) == lowered):  # Then one pass folds all tokens.
        words = [lowered[start:end] for start, end in spans]
    else:
        words = [fold(text[start:end]) for start, end in spans]
    for at, token in enumerate(tokens):
        if kind := token.lastgroup:
            words[at] = _STAND_INS.get(kind) or words[at].translate(_AS_ONE_WORD)
    return words, spans


class Passage:
    """A tokenised text. Indexing gives a case-folded token, or an empty string past either end.

    A token is a word ("didn't"), a clitic ("'s"), an address or a punctuation mark.
    An HTML entity is read as its character, and tokenised text ("did n't", "she 's") as if it had no extra spaces.
    A tag for emphasis or a line break is read as a space. The class is cfcore's own.

    text: the text, which the attribute of that name keeps unchanged.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        may_have_escapes = "&" in text or "<" in text or "B-" in text or "b-" in text
        self._plain, origins = _unescape(text) if may_have_escapes else (text, [])
        words, self._plain_spans = _tokenise(self._plain)
        #: Each token, case-folded.
        self.words: list[str] = words
        self._length = len(words)
        #: Where each token starts and ends in `text`, as an `Edit` takes it.
        self.spans = [(origins[a], origins[b]) for a, b in self._plain_spans] if origins else self._plain_spans

    def __getitem__(self, at: int) -> str:
        return self.words[at] if 0 <= at < self._length else ""

    def written(self, at: int) -> str:
        """Return a token in the case that the text has it in."""
        return self._plain[slice(*self._plain_spans[at])] if 0 <= at < self._length else ""

    # The members below serve the built-in grammars. They are not public, and may change.

    def written_from(self, first: int, last: int) -> str:
        # Return a run of tokens, with what lies between them.
        return self._plain[self._plain_spans[first][0] : self._plain_spans[last][1]]

    def verbatim(self, at: int) -> str:
        # Return a token with its HTML entities as they stand in the text.
        return self.text[slice(*self.spans[at])]

    def around(self, at: int, reach: int) -> list[str]:
        # Return the folded tokens up to `reach` places from `at`, on both sides.
        return self.words[max(at - reach, 0) : at + reach + 1]

    def is_word(self, at: int) -> bool:
        return self[at][:1].isalnum()

    def has_capital(self, at: int) -> bool:
        return 0 <= at < self._length and self._plain[self._plain_spans[at][0]].isupper()

    def touches(self, at: int) -> bool:
        # Say whether no space lies between a token and the next.
        return 0 <= at < self._length - 1 and self.spans[at][1] == self.spans[at + 1][0]

    def opens_line(self, at: int) -> bool:
        return 0 < at < self._length and "\n" in self.text[self.spans[at - 1][1] : self.spans[at][0]]

    def is_hyphen(self, at: int) -> bool:
        # Say whether a token is a hyphen that joins two words.
        if not (0 < at < self._length and self.words[at] in HYPHENS):
            return False
        return self.touches(at - 1) and self.touches(at) and self.is_word(at - 1) and self.is_word(at + 1)

    def opens_sentence(self, at: int) -> bool:
        # Say whether any word would get a capital here.
        before = at - 1
        while before > at - 4 and self[before] in OPENERS:
            before -= 1
        if self[before] == ".":  # Not after "U.S.", "e.g." or "vs."
            is_initial = len(self[before - 1]) == 1 and self.is_word(before - 1) and self[before - 2] == "."
            return not (is_initial or self[before - 1] == "vs")
        quoted = before < at - 1 and self[before] == ":"
        return self[before] in SENTENCE_ENDS or quoted

    def shouts(self, at: int) -> bool:
        # Say whether a token and the words beside it are all in capitals.
        near = [self.written(place) for place in range(at - 2, at + 3) if self[place][:2].isalpha()]
        return sum(len(word) > 1 for word in near) > 1 and all(word.isupper() for word in near)

    @functools.cached_property
    def caseless(self) -> bool:
        # Whether the text is all in one case, so that capitals tell nothing.
        return self._plain.islower() or self._plain.isupper()
