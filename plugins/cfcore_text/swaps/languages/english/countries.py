"""Countries, some of which have "the" in their names."""

from dataclasses import dataclass
from typing import Literal

from cfcore.concepts.table import Keyword
from cfcore_text.edits import Edit
from cfcore_text.swaps.grammar import NO_CAPITAL, Mention, OtherSense, in_case_of, replace_token
from cfcore_text.swaps.languages.english.neighbours import indefinite_article, possessive
from cfcore_text.swaps.languages.english.phrase import determiner_of, modified_noun
from cfcore_text.swaps.languages.english.words import LISTING, WORDS
from cfcore_text.swaps.lexicon import Match

_SINGULAR = {"are": "is", "were": "was", "have": "has"}


def without_article(name: str) -> str:
    return name.removeprefix("the ")


def read_country(match: Match) -> Mention | None:
    """Return None for "the US economy", where another country would take its adjective."""
    passage, forms = match.passage, match.forms_with("country")
    has_article = any(reading.keyword.text.startswith("the ") for reading in match.readings)
    before_noun = passage[match.last + 1] not in LISTING and modified_noun(match) is not None
    if match.needs_capitals:  # The capital may have another cause: "HELP US", "US$5", "Turkey sandwiches are good".
        shouted = passage.shouts(match.first) and passage[match.first - 1] not in ("the", "in", "from")
        opens_phrase = before_noun and passage.opens_sentence(match.first)
        if (shouted or passage[match.last + 1] == "$") if has_article else opens_phrase:
            raise OtherSense(NO_CAPITAL)
    determiner = determiner_of(match)
    if before_noun and (determiner or has_article or match.forms_with("adjective")):
        return None
    start = _phrase_start(match)
    if passage[start - 1] == "the" and has_article:
        return _Country(match, forms, start, "own")
    owned = passage[start - 1] == "'s" and passage[start - 2] not in WORDS["pronouns"] | {"that", "what", "here"}
    determined = passage[start - 1] == determiner or (determiner is not None and passage[start - 2] == determiner)
    return _Country(
        match, forms, start, "no room" if owned or determined or match.hyphenated or match.in_hashtag else "none"
    )


def _phrase_start(match: Match) -> int:
    """Step back over an adjective: "northern Italy", "war-torn Syria"."""
    passage, before = match.passage, match.first - 1
    if passage.is_hyphen(before - 1) and passage[before].endswith(("ed", "orn", "rich", "ing")):
        return before - 2
    return before if passage[before] in WORDS["place_adjectives"] else match.first


@dataclass(frozen=True)
class _Country(Mention):
    #: The token that an article goes before: "the northern Netherlands".
    start: int
    #: Whether the name's own "the" is there, could be put there, or cannot.
    article: Literal["own", "none", "no room"]

    def rewrite(self, target: Keyword) -> list[Edit]:
        match, passage, after = self.match, self.match.passage, self.match.last + 1
        bare = without_article(target.text)
        name = in_case_of(match, bare)
        begin, end = match.span
        if match.written.endswith(".") and (not passage[after] or passage.has_capital(after)):
            end -= 1  # The full stop of "U.S." also ends the sentence.
        edits = [Edit(begin, end, name), *possessive(match, name, plural=True), *indefinite_article(match, bare)]
        is_plural_subject = self.article == "own" and passage.opens_sentence(self.start - 1) and not name.endswith("s")
        if is_plural_subject and passage[after] in _SINGULAR:
            edits.append(replace_token(passage, after, _SINGULAR[passage[after]]))
        return edits + self._article(name, wanted=bare != target.text)

    def _article(self, name: str, wanted: bool) -> list[Edit]:
        passage = self.match.passage
        phrase, modified = passage.spans[self.start][0], self.start < self.match.first
        if self.article == "own" and not wanted:
            capital = modified and passage.has_capital(self.start - 1)
            return [Edit(passage.spans[self.start - 1][0], phrase + capital, passage.text[phrase].upper() * capital)]
        if self.article == "none" and wanted:
            opens = passage.opens_sentence(self.start) and passage.has_capital(self.start)
            return [Edit(phrase, phrase, "THE " if name.isupper() else "The " if opens else "the ")]
        return []
