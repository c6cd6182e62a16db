"""Adjust the words that depend on a keyword's spelling: "a" or "an", and the possessive apostrophe."""

from cfcore_text.articles import article_for
from cfcore_text.edits import Edit
from cfcore_text.swaps.grammar import replace_token
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import APOSTROPHES, OPENERS

_BEFORE_A_WORD = OPENERS | {"#"}


class Neighbours:
    """Finds a match's article and possessive mark once, as one match may be rewritten for hundreds of groups."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._article = _indefinite_article(match)
        self._mark = _possessive_mark(match)

    def edits(self, text: str, written: str, plural: bool) -> list[Edit]:
        """Return the edits that suit a keyword's `text`, which is `written` so in the match's place."""
        if self._article is None and self._mark is None:
            return []
        passage, edits = self._match.passage, []
        if self._article is not None and (wanted := article_for(text)) != passage[self._article]:
            edits.append(replace_token(passage, self._article, wanted))
        if self._mark is not None:
            edits += self._possessive(self._mark, written, plural)
        return edits

    def _possessive(self, at: int, written: str, plural: bool) -> list[Edit]:
        """Keep "the boys' room" and "the men's room" both right."""
        passage, ends_in_s = self._match.passage, written[-1] in "sS"
        if ends_in_s == (self._match.written[-1] in "sS"):
            return []
        if passage[at] == "'s":
            return [Edit(*passage.spans[at], passage.verbatim(at)[:-1].rstrip())] if plural and ends_in_s else []
        return (
            [] if ends_in_s else [Edit(*passage.spans[at], passage.verbatim(at) + ("S" if written.isupper() else "s"))]
        )


def _indefinite_article(match: Match) -> int | None:
    passage, start = match.passage, match.first
    at = start - 2 if passage[start - 1] in _BEFORE_A_WORD else start - 1
    if passage[at] not in ("a", "an") or passage.is_hyphen(at - 1):
        return None
    if passage.written(at) == "A" and not (passage.opens_sentence(at) or passage.written(start).isupper()):
        titled = passage.has_capital(at - 1) and passage.has_capital(at - 2)
        return at if titled or not passage.is_word(at - 1) else None  # "vitamin A"
    return at


def _possessive_mark(match: Match) -> int | None:
    passage, after = match.passage, match.last + 1
    if passage[after] == "'s":
        return after
    if passage[after] not in APOSTROPHES:
        return None
    if passage.touches(match.last):
        return None if _closes_quotation(match) else after
    # In tokenised text, "the boys ' room" differs from a quotation only in that no other mark pairs with it.
    marks = sum(word in ("'", "`", "\u2018") for word in passage.around(after, 20))
    return after if marks == 1 and passage.is_word(after + 1) and not passage.touches(after) else None


def _closes_quotation(match: Match) -> bool:
    passage = match.passage
    marks = (at for at in range(match.first - 20, match.first) if passage[at] in ("'", "\u2018"))
    return any(passage.touches(at) and not (passage.is_word(at - 1) and passage.touches(at - 1)) for at in marks)
