"""A noun in a text: the cases that it may be in, and the edits that put another in its place."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from cfcore_text.concepts.table import fold
from cfcore_text.grammars.german import tokens
from cfcore_text.grammars.german.declension import Case
from cfcore_text.grammars.german.dictionary import Noun
from cfcore_text.grammars.german.leads import Lead
from cfcore_text.strings.edits import Edit
from cfcore_text.strings.spelling import capitalise
from cfcore_text.swaps.grammar import Unsure
from cfcore_text.swaps.passage import Passage

UNCLEAR_CASE = "the case is unclear"


@dataclass(frozen=True)
class Phrase:
    """A noun from token `first` to `last`, with its lead and the cases that it may be in."""

    lead: Lead
    first: int
    last: int
    noun: Noun
    cases: tuple[Case, ...]

    @classmethod
    def parse(cls, lead: Lead, first: int, last: int, noun: Noun) -> "Phrase":
        """Read the tokens as `noun`. No case is left if they cannot be."""
        phrase = cls(lead, first, last, noun, ())
        written, possible = _letters(phrase.written), lead.cases(noun.agreement)
        cases = [case for case in possible if written in map(_letters, noun.forms(case, lead.strength))]
        if lead.is_bare and noun.is_weak and written == _letters(noun.forms("nom")[0]):
            cases = ["nom"]  # Without an article the ending is dropped: "mit Präsident Weber".
        if lead.is_bare and len(cases) > 1 and not lead.preposition and lead.strength != "weak":
            cases = [case for case in cases if case != "gen"]
        return replace(phrase, cases=tuple(cases))

    @property
    def passage(self) -> Passage:
        return self.lead.passage

    @property
    def span(self) -> tuple[int, int]:
        return self.passage.spans[self.first][0], self.passage.spans[self.last][1]

    @property
    def written(self) -> str:
        return self.passage.text[slice(*self.span)]

    def rewrite(self, noun: Noun) -> list[Edit]:
        """Put another noun here, and make the lead agree."""
        return unambiguous(self._rewrite(noun, case) for case in self.cases)

    def _rewrite(self, noun: Noun, case: Case) -> list[Edit]:
        edit = Edit(*self.span, self.in_its_case(noun.forms(case, self.lead.strength)[0]))
        gender = noun.agreement
        return [edit] if gender == self.noun.agreement else [edit, *self.lead.decline(gender, case)]

    def in_its_case(self, text: str) -> str:
        """Give `text` the letter case that the writer chose here."""
        passage, written = self.passage, self.written
        if passage[self.first - 1] == "#":
            text = "".join(filter(str.isalnum, text))
        if written.isupper() and (not self.noun.head.isupper() or passage.shouts(self.first)):
            return text.upper()
        if written.islower():
            return text.lower()
        quoted = passage[self.first - 1] in tokens.QUOTES and self.noun.forms("nom")[0][0].islower()
        opens = quoted or tokens.starts_sentence(passage, self.first)
        return capitalise(text) if written[0].isupper() and opens else text


def _letters(text: str) -> str:
    return "".join(letter for letter in fold(text) if letter.isalnum() or letter == "'")


def unambiguous(choices: Iterable[list[Edit]]) -> list[Edit]:
    """Return the edits if they are the same for every possible grammatical case. Otherwise raise `Unsure`."""
    first, *others = choices
    if any(other != first for other in others):
        raise Unsure(UNCLEAR_CASE)
    return first
