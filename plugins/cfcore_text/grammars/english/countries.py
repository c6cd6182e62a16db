"""Countries, some of which have "the" in their names."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from cfcore_text.concepts.table import Keyword
from cfcore_text.grammars.english.noun_phrases import first_noun, last_noun
from cfcore_text.grammars.english.phrase import Neighbours, determiner_of, modified_noun
from cfcore_text.grammars.english.vocabulary import LISTING, STARTS_AN_OBJECT, TIME_WORDS, VERBS, WORDS
from cfcore_text.grammars.english.words import (
    has_nationality,
    has_s,
    is_adverb,
    is_gerund,
    is_national,
    is_past,
    is_person,
    without_s,
)
from cfcore_text.strings.edits import Edit
from cfcore_text.swaps.grammar import IN_A_NAME, NO_CAPITAL, Mention, OtherSense, in_case_of, replace_token
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import Passage

_SINGULAR = {"are": "is", "were": "was", "have": "has"}


def without_article(name: str) -> str:
    return name.removeprefix("the ")


def read_country(match: Match) -> Mention | None:
    """Return None for "the US economy", where another country would take its adjective."""
    passage, forms, after = match.passage, match.forms_with("country"), match.last + 1
    has_article = any(reading.keyword.text.startswith("the ") for reading in match.readings)
    before_noun = _describes_noun(match, has_article)
    if match.before == "a" and not passage.is_word(after) and not has_article:  # "roast a Turkey"
        raise OtherSense(IN_A_NAME)
    if match.needs_capitals:  # The capital may have another cause: "HELP US", "US$5", "Turkey sandwiches are good".
        shouted = passage.shouts(match.first) and match.before not in ("the", "in", "from")
        opens_phrase = before_noun and passage.opens_sentence(match.first) and not has_nationality(passage[after])
        if (shouted or passage[after] == "$") if has_article else opens_phrase:
            raise OtherSense(NO_CAPITAL)
    if before_noun and (has_article or match.forms_with("adjective")):
        return None
    start, determiner = _phrase_start(match), determiner_of(match)
    if passage[start - 1] == "the" and has_article and not passage.is_hyphen(after):
        return _Country(match, forms, start, "own", Neighbours(match))
    owned = passage[start - 1] == "'s" and passage[start - 2] not in WORDS["pronouns"] | {"that", "what", "here"}
    determined = passage[start - 1] == determiner or (determiner is not None and passage[start - 2] == determiner)
    is_joined = match.hyphenated or passage[after] in ("related", "based", "themed")
    in_compound = (before_noun and determiner is not None) or is_joined or match.in_hashtag
    return _Country(match, forms, start, "no room" if owned or determined or in_compound else "none", Neighbours(match))


def _describes_noun(match: Match, has_article: bool) -> bool:
    """Tell "the US army" and "US troops left" from "visited the US many times" and "the US imposes tariffs"."""
    passage, after = match.passage, match.last + 1
    if passage[after] in ("and", "or") and has_article:  # "the US and UK governments"
        other = match.other_at(after + 1)
        return other is not None and has_nationality(passage[other.last + 1])
    if passage[after] in LISTING or passage.opens_line(after) or _ends_sentence(match):
        return False
    if not has_article:
        return modified_noun(match) is not None and not _opens_adverbial(passage, after)
    if (noun := first_noun(passage, after)) is None:
        return False
    word, then = passage[after], passage[after + 1]
    if is_gerund(word) and passage.opens_sentence(match.first - 1) and first_noun(passage, after + 1) == after + 1:
        return True  # "The US mining sector shrank."
    if _opens_adverbial(passage, after) or _has_complement(match):
        return False
    if match.before == "the" and passage[match.first - 2] in WORDS["giving"] | WORDS["sending"]:
        return word not in WORDS["gifts"] and has_nationality(passage[noun])  # "gave the US money"
    if is_past(word) or word in WORDS["participles"]:  # "a US backed group", but "the US backed rebels"
        return match.before in ("a", "an")
    if has_s(word):
        return not _is_verb_in_s(match)
    if word in VERBS and not is_national(word):  # "Why does the US want it?"
        follows_auxiliary = passage[match.first - 2] in WORDS["auxiliaries"]
        return not (word in WORDS["verbs"] or then in STARTS_AN_OBJECT or follows_auxiliary)
    return word not in ("will", "might") and (match.before != "the" or not _opens_clause(match, noun))


def _has_complement(match: Match) -> bool:
    """Find "it makes the US look bad"."""
    passage, after = match.passage, match.last + 1
    is_verb = passage[after] in VERBS and not has_nationality(passage[after])
    return is_verb and passage[match.first - 2] in WORDS["causatives"] | WORDS["perceiving"]


def _ends_sentence(match: Match) -> bool:
    """The full stop of "U.S." may end a sentence too."""
    passage, after = match.passage, match.last + 1
    if not match.written.endswith("."):
        return False
    return not passage[after] or (passage.has_capital(after) and passage[after] not in WORDS["officials"])


def _opens_adverbial(passage: Passage, start: int) -> bool:
    """Find "several times", "years ago", "right after", "visa-free" and "looking for work"."""
    word = passage[start]
    if passage.is_hyphen(start + 1):
        following = first_noun(passage, start + 3)
        return following is None or passage[following] in TIME_WORDS or word in ("mid", "pre", "post")
    if passage[start + 1] in ("to", "by", "after") and passage[start + 2] == word:  # "coast to coast"
        return True
    if passage[start + 1] == "class" and word in ("business", "economy", "first", "second"):
        return not passage.is_word(start + 2) or passage[start + 2] in WORDS["prepositions"]
    noun = first_noun(passage, start)
    if noun is None or (is_adverb(word) and word not in WORDS["degree_adverbs"]):
        return True
    for at in range(start, last_noun(passage, noun) + 1):
        if passage[at] in TIME_WORDS:  # "three summers ago", but "the US summer season"
            return not has_nationality(passage[at + 1]) and (at > start or passage[at + 1] not in ("season", "zone"))
        if has_nationality(passage[at]):
            return at > start and (word in ("using", "following", "including") or without_s(word[:-3]) in VERBS)
    counts = word in WORDS["numbers"] or word[0].isdigit() or word in ("multiple", "numerous", "countless", "dozens")
    is_opener = word in WORDS["adverbial_openers"] or is_gerund(word) or is_adverb(word)
    return counts or is_opener or passage[noun + 1] == "ago"


def _is_verb_in_s(match: Match) -> bool:
    """Tell "the US bans imports" from "the US bans were lifted"."""
    passage, at = match.passage, match.last + 1
    plain, then = without_s(passage[at]), passage[at + 1]
    if plain in WORDS["verbs"] or then in STARTS_AN_OBJECT - {"that", "who", "which"}:
        return not is_person(plain)
    if then in WORDS["auxiliaries"] or then in WORDS["verbs"] or then in ("of", "left") or is_past(then):
        return False
    before = passage[match.first - (2 if match.before == "the" else 1)]
    has_object = first_noun(passage, at + 1) is not None
    if plain in VERBS or plain in WORDS["news_verbs"]:
        return has_object or then == "to" or not (is_national(plain) or before in WORDS["prepositions"])
    is_subject = match.before == "the" and before not in WORDS["prepositions"]
    return has_object and (before == "that" or (is_subject and not has_nationality(passage[at])))


def _opens_clause(match: Match, noun: int) -> bool:
    """Find "In the US people drive", where the comma is left out."""
    passage = match.passage
    is_fronted = passage[match.first - 2] == "in" and passage.opens_sentence(match.first - 2)
    return is_fronted and (passage[noun + 1] in VERBS or passage[noun + 1] in WORDS["auxiliaries"])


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
    neighbours: Neighbours

    def rewrite(self, target: Keyword) -> list[Edit]:
        bare = without_article(target.text)
        name = in_case_of(self.match, bare)
        edits = [Edit(*self._span, name), *self.neighbours.edits(bare, name, plural=True)]
        if self.article == "own":
            if not name.endswith("s"):
                edits += self._singular_verb
            if bare == target.text:
                edits.append(self._without_the)
        elif self.article == "none" and bare != target.text:
            edits.append(self._with_the)
        return edits

    @cached_property
    def _span(self) -> tuple[int, int]:
        begin, end = self.match.span
        return begin, end - _ends_sentence(self.match)

    @cached_property
    def _singular_verb(self) -> list[Edit]:
        passage, verb = self.match.passage, self.match.last + 1
        is_plural_subject = passage.opens_sentence(self.start - 1) and passage[verb] in _SINGULAR
        return [replace_token(passage, verb, _SINGULAR[passage[verb]])] if is_plural_subject else []

    @cached_property
    def _without_the(self) -> Edit:
        passage = self.match.passage
        phrase = passage.spans[self.start][0]
        capital = self.start < self.match.first and passage.has_capital(self.start - 1)
        begin, end = passage.spans[self.start - 1]
        if "<" in (gap := passage.text[end:phrase]):  # "the <b>US</b>" keeps its tag.
            return Edit(begin, phrase, gap.lstrip())
        return Edit(begin, phrase + capital, passage.text[phrase].upper() * capital)

    @cached_property
    def _with_the(self) -> Edit:
        passage = self.match.passage
        phrase = passage.spans[self.start][0]
        opens = passage.opens_sentence(self.start) and passage.has_capital(self.start)
        return Edit(phrase, phrase, "THE " if self.match.case == "upper" else "The " if opens else "the ")
