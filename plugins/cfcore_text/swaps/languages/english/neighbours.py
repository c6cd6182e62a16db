"""The small words that change with a keyword: a or an, the, and the possessive apostrophe."""

from cfcore_text.articles import article_for
from cfcore_text.edits import Edit
from cfcore_text.swaps.grammar import replace_token
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import APOSTROPHES, OPENERS


def indefinite_article(match: Match, word: str) -> list[Edit]:
    """Make an "a" or "an" before a match suit `word`."""
    passage, start = match.passage, match.first
    at = start - 2 if passage[start - 1] in OPENERS | {"#"} else start - 1
    if passage[at] not in ("a", "an") or passage.is_hyphen(at - 1):
        return []
    if (wanted := article_for(word)) == passage[at]:
        return []
    if passage.written(at) == "A" and not (passage.opens_sentence(at) or passage.written(start).isupper()):
        titled = passage.has_capital(at - 1) and passage.has_capital(at - 2)
        return [replace_token(passage, at, wanted)] if titled else []  # "vitamin A"
    return [replace_token(passage, at, wanted)]


def possessive(match: Match, word: str, plural: bool) -> list[Edit]:
    """Keep "the boys' room" and "the children's room" both right."""
    passage, after = match.passage, match.last + 1
    if not passage.touches(match.last) or (ends_in_s := word[-1] in "sS") == (match.written[-1] in "sS"):
        return []
    mark = passage.written(after)
    if plural and ends_in_s and passage[after] == "'s":
        return [Edit(*passage.spans[after], mark[0])]
    if not ends_in_s and mark in APOSTROPHES and not _closes_quotation(match):
        return [Edit(*passage.spans[after], mark + ("S" if word.isupper() else "s"))]
    return []


def _closes_quotation(match: Match) -> bool:
    passage = match.passage
    marks = (at for at in range(match.first - 20, match.first) if passage[at] in ("'", "\u2018"))
    return any(passage.touches(at) and not (passage.is_word(at - 1) and passage.touches(at - 1)) for at in marks)
