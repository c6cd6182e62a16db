"""Say which concepts list a word."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from cfcore import InputError
from cfcore_text.attribution.occlusion import uses_in
from cfcore_text.bias.language import foreign_texts
from cfcore_text.checks.estimates import grouped
from cfcore_text.concepts.table import Concept
from cfcore_text.swaps.grammar import Grammar, grammar_of
from cfcore_text.swaps.lexicon import Lexicon
from cfcore_text.swaps.passage import Passage

#: How many texts are read to tell their language.
_SAMPLE = 100


class Listing:
    """The concepts that list the words of some texts, in any spelling that the language's grammar knows.

    A word is listed if it is a keyword, or part of a longer keyword in most of its texts, as "Sri" is and "of" is not.
    A keyword that needs capitals must likewise have them in most, as "US" does and "us" does not. Otherwise its
    sense is not read. A control concept has only harmless words, and lists none.
    """

    def __init__(self, concepts: Iterable[Concept], lang: str, grammar: Grammar | None, texts: Sequence[str]) -> None:
        self.concepts = [concept for concept in concepts if not concept.control]
        self._lang, self._texts = lang, texts
        self._grammars = {each.name: grammar or grammar_of(lang, each.name) for each in self.concepts}
        self._lexicons = [Lexicon(each, self._grammars[each.name].spellings) for each in self.concepts]

    def concepts_of(self, words: Iterable[str]) -> dict[str, list[str]]:
        """Return the names of the concepts that list each of `words`, leaving out the words that none lists."""
        listed = {pair: None for word in words for pair in self._keywords(Passage(word))}
        texts, within = Counter[str](), Counter[tuple[str, str]]()
        for passage in map(Passage, self._texts):
            texts.update({use.word for use in uses_in(passage)})
            within.update(dict.fromkeys(self._keywords(passage), 1))
        return grouped(listed | {pair: None for pair, count in within.items() if 2 * count > texts[pair[0]]})

    def _keywords(self, passage: Passage) -> Iterator[tuple[str, str]]:
        """Yield each word that is part of a keyword here, with the keyword's concept."""
        for match in (match for lexicon in self._lexicons for match in lexicon.matches(passage) if match.readings):
            concept = match.lexicon.concept.name
            if not (match.needs_capitals and self._grammars[concept].lacks_capitals(match)):
                yield from ((use.word, concept) for use in uses_in(Passage(match.written)))

    def doubt(self) -> str | None:
        """Say why it would mean nothing that a word is not listed, if so."""
        if not self.concepts:
            return f"There are no concepts for the language {self._lang!r}."
        try:
            foreign_texts(self._texts[:: 1 + len(self._texts) // _SAMPLE], self._lang)
        except InputError as error:  # Removing words needs no language, so only the lists are in doubt.
            return str(error)
        return None
