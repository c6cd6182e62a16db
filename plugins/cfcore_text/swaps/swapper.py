"""Find a concept's mentions in a text, and rewrite them."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cfcore_text.concepts.table import Concept, Keyword
from cfcore_text.strings.edits import Edit, apply_edits
from cfcore_text.swaps.grammar import IN_A_NAME, NO_CAPITAL, Grammar, Mention, OtherSense, Unsure, grammar_of
from cfcore_text.swaps.lexicon import Lexicon, Match
from cfcore_text.swaps.minors import MinorGuard
from cfcore_text.swaps.passage import Passage


class Swap(NamedTuple):
    """A counterfactual text, with its first swapped word as it was and as it is."""

    group: str
    text: str
    orig_keyword: str
    keyword: str
    #: What leads from the source to `text`, in order.
    edits: list[Edit]


@dataclass
class Mentions:
    """What a text says of one concept."""

    by_group: dict[str, list[Mention]] = field(default_factory=dict)
    #: Why each group that is mentioned, or may be, cannot be swapped.
    unsure: dict[str, str] = field(default_factory=dict)
    #: How many keywords were no mention, by reason.
    left_alone: Counter[str] = field(default_factory=Counter)


class Swapper:
    """Swaps the groups of one concept, by the grammar of its language.

    With `own_tokens`, a keyword in a hashtag or a hyphenated word is left alone. Without `same_form`, a group
    that lacks a form is written in its first.
    """

    def __init__(
        self, concept: Concept, *, own_tokens: bool = False, same_form: bool = True, grammar: Grammar | None = None
    ) -> None:
        self.concept = concept
        self._own_tokens, self._same_form = own_tokens, same_form
        self.grammar = grammar or grammar_of(concept.lang, concept.name)
        self._lexicon = Lexicon(concept, self.grammar.spellings)
        self._guard = MinorGuard(concept)

    def targets(self, group: str) -> Sequence[str]:
        """Return the groups that a complete set of variants has beside `group`."""
        return self._targets[group]

    @functools.cached_property
    def _targets(self) -> dict[str, list[str]]:
        """Map each group to those that forms link it with: in a list of keywords, nouns and pronouns never meet."""
        groups = self.concept.groups
        linked: list[set[str]] = []
        for forms in map(set, groups.values()):
            touched = [other for other in linked if other & forms or not self._same_form]
            linked = [other for other in linked if other not in touched] + [forms.union(*touched)]
        families = [[group for group in groups if not forms.isdisjoint(groups[group])] for forms in linked]
        return {group: [other for other in family if other != group] for family in families for group in family}

    def find(self, passage: Passage) -> Mentions:
        found = Mentions()
        earlier: list[Mention] = []
        for match in self._lexicon.matches(passage):
            try:
                self._screen(match)
                mention = self.grammar.read(match, earlier)
                self._guard.screen(match)
            except OtherSense as reason:
                found.left_alone[str(reason)] += 1
            except Unsure as reason:
                found.unsure.setdefault(match.group, str(reason))
            else:
                earlier.append(mention)
                found.by_group.setdefault(match.group, []).append(mention)
        for group in found.unsure:
            found.by_group.pop(group, None)
        return found

    def _screen(self, match: Match) -> None:
        """Apply the rules that hold in every language."""
        if not match.readings:
            raise OtherSense(IN_A_NAME)
        if self._own_tokens and (match.in_hashtag or match.hyphenated):
            raise OtherSense("not a token of its own")
        if match.needs_capitals and self.grammar.lacks_capitals(match):
            raise OtherSense(NO_CAPITAL)

    def swap(self, mentions: list[Mention], group: str) -> Swap:
        """Rewrite all of one group's mentions as `group`, or raise `Unsure`."""
        source = mentions[0].match.passage.text
        edits = [edit for mention in mentions for edit in mention.rewrite(self._counterpart(mention, group))]
        first, ordered = edits[0], _in_order(edits)
        return Swap(group, apply_edits(source, ordered), source[first.start : first.end], first.text, ordered)

    def _counterpart(self, mention: Mention, group: str) -> Keyword:
        cells = self.concept.groups[group]
        forms = [form for form in mention.forms if form in cells]
        if not forms and self._same_form:
            raise Unsure("the other group has no word of that form")
        form, *others = forms or [next(iter(cells))]
        if any(cells[other][0] != cells[form][0] for other in others):
            raise Unsure("a word has several forms, which differ in the other group")
        return Keyword(group, form, cells[form][0])


def _in_order(edits: Iterable[Edit]) -> list[Edit]:
    ordered = sorted(set(edits))
    if any(later.start < earlier.end for earlier, later in itertools.pairwise(ordered)):
        raise Unsure("two mentions would change one word differently")
    return ordered
