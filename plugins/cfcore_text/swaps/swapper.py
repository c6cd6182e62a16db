"""Find a concept's mentions in a text, and rewrite them."""

import functools
import itertools
import reprlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cfcore import PluginError
from cfcore.toolkit import describe_error
from cfcore_text.concepts.table import Concept, Keyword
from cfcore_text.strings.edits import Edit, apply_edits
from cfcore_text.swaps.grammar import (
    IN_A_NAME,
    NO_CAPITAL,
    Grammar,
    Mention,
    OtherSense,
    Unsure,
    describe_grammar,
    grammar_of,
    is_built_in,
)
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
    #: Those keywords, case-folded.
    other_senses: list[str] = field(default_factory=list)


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
        #: Validating every edit would slow an audit, and those of the built-in grammars have their own tests.
        self._validates_edits = not is_built_in(self.grammar)
        self._lexicon = Lexicon(concept, self._spellings)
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
                mention = self._read(match, earlier)
                self._guard.screen(match)
            except OtherSense as reason:
                found.left_alone[str(reason)] += 1
                found.other_senses.append(match.written.casefold())
            except Unsure as reason:
                found.unsure.setdefault(match.group, str(reason))
            else:
                earlier.append(mention)
                found.by_group.setdefault(match.group, []).append(mention)
        for group in found.unsure:
            found.by_group.pop(group, None)
        return found

    def _read(self, match: Match, earlier: Sequence[Mention]) -> Mention:
        """Apply the rules that hold in every language, and then the grammar's."""
        if not match.readings:
            raise OtherSense(IN_A_NAME)
        if self._own_tokens and (match.in_hashtag or match.hyphenated):
            raise OtherSense("not a token of its own")
        try:
            if match.needs_capitals and self.grammar.lacks_capitals(match):
                raise OtherSense(NO_CAPITAL)
            found = self.grammar.read(match, earlier)
            if not (isinstance(found, Mention) and isinstance(found.match, Match) and isinstance(found.forms, tuple)):
                raise _misshapen("a Mention with a tuple of forms", found)
        except (OtherSense, Unsure):
            raise
        except Exception as error:
            raise self._failure("read", match.passage.text, error) from error
        return found

    def _spellings(self, keyword: Keyword) -> list[str]:
        try:
            found = [] if isinstance(given := self.grammar.spellings(keyword), str) else list(given)
            if not (found and all(isinstance(each, str) and each for each in found)):
                raise _misshapen("a list of strings", given)
        except Exception as error:
            raise self._failure("spellings", keyword.text, error) from error
        return found

    def _failure(self, method: str, text: str, error: Exception) -> PluginError:
        place = f"In {describe_grammar(self.grammar)}, {method} failed on {reprlib.repr(text)}"
        return PluginError(f"{place}: {describe_error(error)}")

    def swap_group(self, found: Mentions, group: str, target: str) -> Swap:
        return self.swap(found.by_group[group], target)

    def swap(self, mentions: list[Mention], group: str) -> Swap:
        """Rewrite all of one group's mentions as `group`, or raise `Unsure`."""
        source = mentions[0].match.passage.text
        edits: list[Edit] = []
        try:
            for mention in mentions:
                own = mention.rewrite(self._counterpart(mention, group))
                if self._validates_edits and not _are_edits_of(source, own):
                    raise _misshapen("a list of Edits that put strings within the text", own)
                edits += own
        except Unsure:
            raise
        except Exception as error:
            raise self._failure("rewrite", source, error) from error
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


def _misshapen(wanted: str, answer: object) -> PluginError:
    return PluginError(f"it must return {wanted}, but gave {reprlib.repr(answer)}.")


def _are_edits_of(source: str, edits: object) -> bool:
    def fits(edit: object) -> bool:
        return isinstance(edit, Edit) and isinstance(edit.text, str) and 0 <= edit.start <= edit.end <= len(source)

    return isinstance(edits, list) and bool(edits) and all(map(fits, edits))
