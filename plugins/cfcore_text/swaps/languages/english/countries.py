"""Countries, some of which have "the" in their names."""

from dataclasses import dataclass

from cfcore.concepts.table import Keyword
from cfcore_text.swaps.grammar import NO_CAPITAL, Edit, Mention, OtherSense, capitalise, in_case_of
from cfcore_text.swaps.languages.english.neighbours import indefinite_article, plural_possessive
from cfcore_text.swaps.languages.english.phrase import determiner_of, modified_noun
from cfcore_text.swaps.languages.english.words import LISTING, WORDS
from cfcore_text.swaps.lexicon import Match


def without_article(name: str) -> str:
    return name.removeprefix("the ")


def _has_article(match: Match) -> bool:
    return any(reading.keyword.text.startswith("the ") for reading in match.readings)


def is_attributive(match: Match) -> bool:
    """Find "the US economy", where another country would take its adjective."""
    passage = match.passage
    before_noun = passage[match.last + 1] not in LISTING and modified_noun(match) is not None
    if match.needs_capitals:  # The capital may only come from the position: "Turkey sandwiches", "HELP US".
        shouted = passage.shouts(match.first) and passage[match.first - 1] not in ("the", "in", "from")
        if shouted or (before_noun and passage.opens_sentence(match.first) and not _has_article(match)):
            raise OtherSense(NO_CAPITAL)
    return before_noun and bool(determiner_of(match) or _has_article(match) or match.forms_with("adjective"))


def read_country(match: Match) -> Mention:
    passage, forms = match.passage, match.forms_with("country")
    start = match.first - (passage[match.first - 1] in WORDS["place_adjectives"])
    before = passage[start - 1]
    if before == "the" and _has_article(match):
        return _Country(match, forms, start, article=True)
    taken = before in WORDS["determiners"] - {"that", "both"} or before == "'s" or match.hyphenated or match.in_hashtag
    return _Country(match, forms, start, article=None if taken else False)


@dataclass(frozen=True)
class _Country(Mention):
    #: The token that an article goes before: "the northern Netherlands".
    start: int
    #: Whether the name's own "the" is there. None if there is no place for one.
    article: bool | None

    def rewrite(self, target: Keyword) -> list[Edit]:
        match, passage = self.match, self.match.passage
        name = in_case_of(match, without_article(target.text))
        begin, end = match.span
        if match.written.endswith(".") and (not passage[match.last + 1] or passage.has_capital(match.last + 1)):
            end -= 1  # The full stop of "U.S." also ends the sentence.
        edits = [Edit(begin, end, name), *plural_possessive(match, name)]
        wanted, phrase = target.text.startswith("the "), passage.spans[self.start][0]
        if self.article is True and not wanted:
            edits.append(Edit(passage.spans[self.start - 1][0], phrase, ""))
            if self.start < match.first and passage.has_capital(self.start - 1):
                edits.append(Edit(phrase, phrase + 1, passage.text[phrase].upper()))
        elif self.article is False and wanted:
            opens = passage.opens_sentence(self.start) and passage.has_capital(self.start)
            edits.append(Edit(phrase, phrase, "THE " if name.isupper() else capitalise("the ") if opens else "the "))
        return edits + indefinite_article(match, without_article(target.text))
