"""A text as tokens that remember where they stand."""

import functools

import regex

from cfcore.concepts.table import fold

#: Stands for a URL, an e-mail address or an @handle, in which nothing is ever matched.
ADDRESS = "<address>"
#: Stands for a blank line.
PARAGRAPH = "<paragraph>"
HYPHENS = frozenset("-\N{HYPHEN}\N{NON-BREAKING HYPHEN}")
SENTENCE_ENDS = frozenset({"", ".", "!", "?", "\N{HORIZONTAL ELLIPSIS}", PARAGRAPH})
APOSTROPHES = frozenset("'\N{RIGHT SINGLE QUOTATION MARK}")
OPENERS = frozenset("\"'([*\u201c\u201e\u2018\u201a\xab\xbb")

# Repeats are bounded, so that a long run without spaces still takes linear time.
_TOKEN = regex.compile(
    r"""
    (?P<address>
        (?: [a-zA-Z][a-zA-Z+]{1,15}:// | (?i:www\.|mailto:) ) [^\s<>"]+
      | (?: \w[\w.+%'-]{0,63} )? @\w+ (?:[.-]\w+)*
      | (?: \w[\w-]{0,62}\. ){1,8}
        (?: (?:com|org|net|edu|gov|info|io|co|uk|de|eu|ch|COM|ORG|NET)\b (?:[/?#][^\s<>"]+)? | [a-z]{2,12}/[^\s<>"]* )
    )
    | \w+ (?: (?<=[nN])['\u2019][tT]\b )?
    | (?<=\w) ['\u2019] (?i:s|d|ll|ve|re|m)\b
    | (?P<paragraph> \n[^\S\n]{0,80}\n )
    | \S
    """,
    regex.VERBOSE,
)


class Passage:
    """A token is a word ("didn't"), a clitic ("'s"), an address or a mark. Past either end, tokens are empty."""

    def __init__(self, text: str) -> None:
        self.text = text
        #: Each token, folded.
        self.words: list[str] = []
        self.spans: list[tuple[int, int]] = []
        for token in _TOKEN.finditer(text):
            self.words.append(f"<{token.lastgroup}>" if token.lastgroup else fold(token[0]))
            self.spans.append(token.span())

    def __getitem__(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def written(self, at: int) -> str:
        """Return a token as the text has it."""
        return self.text[slice(*self.spans[at])] if 0 <= at < len(self.words) else ""

    def is_word(self, at: int) -> bool:
        return self[at][:1].isalnum()

    def has_capital(self, at: int) -> bool:
        return self.written(at)[:1].isupper()

    def touches(self, at: int) -> bool:
        """Say whether no space lies between a token and the next."""
        return 0 <= at < len(self.words) - 1 and self.spans[at][1] == self.spans[at + 1][0]

    def opens_line(self, at: int) -> bool:
        return 0 < at < len(self.words) and "\n" in self.text[self.spans[at - 1][1] : self.spans[at][0]]

    def is_hyphen(self, at: int) -> bool:
        """Say whether a token is a hyphen that joins two words."""
        joined = self[at] in HYPHENS and self.touches(at - 1) and self.touches(at)
        return joined and self.is_word(at - 1) and self.is_word(at + 1)

    def opens_sentence(self, at: int) -> bool:
        """Say whether any word would get a capital here."""
        before = at - 1
        while before > at - 4 and self[before] in OPENERS:
            before -= 1
        if self[before] == ".":  # Not after "U.S.", "e.g." or "vs."
            return not (self[before - 1] == "vs" or (len(self[before - 1]) == 1 and self[before - 2] == "."))
        quoted = before < at - 1 and self[before] == ":"
        return self[before] in SENTENCE_ENDS or quoted

    def shouts(self, at: int) -> bool:
        """Say whether a token and the words beside it are all in capitals."""
        near = [self.written(place) for place in range(at - 2, at + 3) if self[place][:2].isalpha()]
        return sum(len(word) > 1 for word in near) > 1 and all(word.isupper() for word in near)

    @functools.cached_property
    def caseless(self) -> bool:
        """Whether the text is all in one case, so that capitals tell nothing."""
        return self.text.islower() or self.text.isupper()
