"""The phrase around a match: its determiner, noun and verb, and the "a", "an" or possessive that changes with it."""

from cfcore_text.grammars.english.noun_phrases import can_be_in_noun_phrase, first_noun, opens_time_phrase, skip_adverbs
from cfcore_text.grammars.english.vocabulary import LISTING, REACH, VERBS, WORDS
from cfcore_text.grammars.english.words import is_adjective, is_adverb, is_gerund, is_past, is_person, without_s
from cfcore_text.strings.edits import Edit
from cfcore_text.strings.spelling import article_for
from cfcore_text.swaps.grammar import replace_token
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import APOSTROPHES, OPENERS

_DETERMINERS = (WORDS["determiners"] | {"one"}) - {"both", "what", "whatever"}


def determiner_of(match: Match) -> str | None:
    """Return the determiner before a match and its adjectives."""
    passage = match.passage
    for at in range(match.first - 1, match.first - 6, -1):
        word = passage[at]
        if word in _DETERMINERS:
            is_conjunction = word == "that" and passage.is_word(at - 1) and passage[at - 1] not in WORDS["prepositions"]
            return None if is_conjunction else word
        if passage.is_hyphen(at - 1) or passage.is_hyphen(at + 1):
            continue
        of_the_phrase = can_be_in_noun_phrase(passage, at) or passage.is_hyphen(at) or word in ('"', "\u201c")
        is_head = is_person(word) and word not in ("fellow", "male", "female", "american")
        if not of_the_phrase or is_head or word in WORDS["copulas"] or without_s(word) in VERBS:
            return None
    return None


def phrase_start(match: Match) -> int:
    """Return the first token of the noun phrase that a match is in: its determiner, or its first modifier."""
    passage, start = match.passage, match.first
    while start > match.first - REACH:
        word = passage[start - 1]
        if word in _DETERMINERS:
            return start - 1
        is_verb = word in WORDS["copulas"] or word in WORDS["verbs"] or word in ("ordained", "named", "appointed")
        if is_verb or not (can_be_in_noun_phrase(passage, start - 1) or passage.is_hyphen(start - 1)):
            break
        start -= 1
    return start


def modified_noun(match: Match) -> int | None:
    """Return where the noun stands that a match describes, as in "Muslim and Hindu women"."""
    passage, at = match.passage, match.last + 1
    for _ in range(REACH):
        if passage[at] not in LISTING:
            break
        at += 2 if passage[at + 1] in LISTING else 1
        other = match.other_at(at)
        if other and other.last > other.first and is_person(passage[other.last]):  # "black and white people"
            return other.last
        is_like_one = passage.has_capital(at) and passage[at].endswith(("ic", "ish", "ese", "ian", "ean"))
        if not (other and other.forms_with("adjective")) and not (is_adjective(passage[at]) or is_like_one):
            return None
        at = other.last + 1 if other else at + 1
    noun = first_noun(passage, at)
    return None if noun is None or opens_time_phrase(passage, at) or is_subject_of(match, at) else noun


def is_subject_of(match: Match, at: int) -> bool:
    """Say whether the word at `at` is a verb that the match does: "a Muslim prays", "the German won"."""
    passage = match.passage
    at = skip_adverbs(passage, at)
    word, then = passage[at], passage[at + 1]
    if passage.is_hyphen(at + 1):
        return False
    if word in WORDS["auxiliaries"] or word in WORDS["past_verbs"] or word in WORDS["participles"]:
        return True
    if is_past(word):
        return not is_person(then) and word not in ("owned", "based", "themed")
    singular = determiner_of(match) in WORDS["singular_determiners"]
    if word.endswith("ing"):  # "a Muslim living in Leeds", but "a Muslim wedding in Leeds"
        verb = not VERBS.isdisjoint((word[:-3], f"{word[:-3]}e"))
        goes_on = then in WORDS["prepositions"] or then in WORDS["determiners"] or is_adverb(then)
        return (goes_on and (is_gerund(word) or word == "living")) or (singular and verb and is_gerund(word))
    plain = without_s(word)
    has_own_verb = then in WORDS["auxiliaries"] or then in WORDS["verbs"] or then == "matter" or is_past(then)
    if word == plain:  # "the French love wine"
        collective = match.before == "the" and passage[match.last].endswith(("ch", "sh", "ese", "ss"))
        return collective and word in VERBS and passage.is_word(at + 1) and not has_own_verb and then != "of"
    if is_person(word) or has_own_verb:
        return False
    if singular:  # Then a word in -s is no plural noun.
        return then not in APOSTROPHES and word not in ("news", "series", "sports")
    # A country has its adjective to put before a plural, so after its name a verb is likelier.
    return (plain in VERBS and then != "of") or bool(match.forms_with("country") and passage.is_word(at + 1))


def fills_field(match: Match) -> bool:
    """Find "Nationality: German"."""
    return match.before == ":" and match.passage[match.first - 2] in WORDS["field_labels"]


def copula_of(match: Match) -> int | None:
    """Return the place of the verb in "is not very old", "is tall and old" or "is he old"."""
    passage, at = match.passage, match.first - 1
    for _ in range(3):
        at = skip_adverbs(passage, at - (passage[at] in ("half", "fucking", "fuckin", "damn", "hella", "mad")), -1)
        if passage[at] in WORDS["copulas"] or passage[at] == "as":
            return at
        if passage[at] in WORDS["personal_subjects"] or is_person(passage[at]):  # "Is the driver old?"
            verb = at - 2 if passage[at - 1] in WORDS["determiners"] else at - 1
            asks = passage[verb] in WORDS["auxiliaries"] and passage[verb - 1] not in WORDS["personal_subjects"]
            return verb if asks and passage[verb] in WORDS["copulas"] else None
        if passage[at] not in LISTING:
            break
        at -= 2
    return None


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
        if self._mark is not None and (written[-1] in "sS") != (self._match.written[-1] in "sS"):
            edits += self._possessive(self._mark, written, plural)
        return edits

    def _possessive(self, at: int, written: str, plural: bool) -> list[Edit]:
        """Keep "the boys' room" and "the men's room" both right, where a word gains or loses its final s."""
        passage, ends_in_s = self._match.passage, written[-1] in "sS"
        span, mark = passage.spans[at], passage.verbatim(at)
        if passage[at] == "'s":
            return [Edit(*span, mark[:-1].rstrip())] if plural and ends_in_s else []
        return [] if ends_in_s else [Edit(*span, mark + ("S" if written.isupper() else "s"))]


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
