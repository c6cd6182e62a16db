"""Read a keyword as a dictionary entry, and decline it.

================================  ====================================================
``der Lehrer``, ``die Frau``      A noun with its gender. The genitive is regular.
``der Mann, -es``                 Its genitive ending: ``-s``, ``-es``, or ``-`` for none
``der Präsident, -en``            A weak noun: ``-en`` or ``-n``. Masculines in -e need no mark.
``der Deutsche, adj.``            A noun that declines as an adjective
``der schwer Kranke, adj.``       The same after an adverb, which never changes
``die Niederlande, pl.``          A plural. In a form of the role ``people`` it needs no mark.
``das Vereinigte Königreich``     Leading words in -e (plural: -en) decline as adjectives.
``Anna, -s``                      A name with a genitive. A country has one without the mark.
``Hans``                          Anything else never changes.
================================  ====================================================
"""

import functools
import itertools
import re
from dataclasses import dataclass, replace

from cfcore import InputError
from cfcore_text.concepts.table import Keyword
from cfcore_text.grammars.german.declension import ADJECTIVE, CASES, STRENGTHS, Case, Gender, Strength
from cfcore_text.grammars.german.tokens import WORDS
from cfcore_text.swaps.lexicon import Lexicon, Match, role

_GENDERS: dict[str, Gender] = {"der": "m", "die": "f", "das": "n"}
_WEAK = ("-n", "-en")
_MARKS = {"der": ("-", "-s", "-es", *_WEAK, "adj."), "die": ("pl.", "adj."), "das": ("-", "-s", "-es", "adj.")}
_IRREGULAR_PLURALS = [pair.split("/") for pair in sorted(WORDS["irregular_plurals"])]
_SIBILANTS = tuple("sßxz")


@dataclass(frozen=True)
class Noun:
    """A noun that takes no article has no gender. `adjectives` holds stems; an adjective used as a noun has no head."""

    head: str
    gender: Gender | None = None
    mark: str = "-"
    adjectives: tuple[str, ...] = ()

    @property
    def agreement(self) -> Gender:
        """The gender that other words agree with. A noun without an article, such as "Polen", is neuter."""
        return self.gender or "n"

    @property
    def is_weak(self) -> bool:
        return self.mark in _WEAK

    def forms(self, case: Case, strength: Strength = "strong") -> list[str]:
        """Return the form to write, then any others that are in use."""
        adjectives = [stem + ADJECTIVE[strength][self.agreement, case] for stem in self.adjectives]
        return [" ".join([*adjectives, self.head + ending]).strip() for ending in self._endings(case)]

    def spellings(self) -> list[str]:
        forms = (form for case in CASES for strength in STRENGTHS for form in self.forms(case, strength))
        return list(dict.fromkeys(forms))

    def _endings(self, case: Case) -> tuple[str, ...]:
        if not self.head or self.gender == "f" or case == "nom":
            return ("",)
        if self.gender is None:
            possessive = "'" if self.head.endswith(_SIBILANTS) else "s"
            return (possessive if case == "gen" and self.mark == "-s" else "",)
        if self.gender == "pl":
            return ("n" if case == "dat" and self.head.endswith(("e", "er", "el")) else "",)
        if self.is_weak:
            return (self.mark[1:],)
        if case == "gen":
            return {"-": ("", "s"), "-s": ("s", "es"), "-es": ("es", "s")}[self.mark]
        return ("", "e") if case == "dat" and self.mark == "-es" else ("",)

    def plural(self) -> "Noun | None":
        """Return the plural of a noun for a person, if its end tells."""
        head = self.head
        if not head:
            return Noun("", "pl", adjectives=self.adjectives)
        for singular, plural in _IRREGULAR_PLURALS:
            if head.lower().endswith(singular) and (not self.is_weak or singular == "herr"):
                stem = head[: -len(singular)]
                return Noun(stem + plural if stem else plural.capitalize(), "pl")
        if self.gender == "f":
            return Noun(head + "nen", "pl") if head.endswith("in") else None
        if self.is_weak or head.endswith("or"):
            return Noun(head + (self.mark[1:] if self.is_weak else "en"), "pl")
        return Noun(head if head.endswith(("er", "el", "chen")) else head + "e", "pl")


@functools.lru_cache(maxsize=8192)
def entry(keyword: Keyword) -> Noun:
    """Read a keyword's notation."""
    words, _, tail = keyword.text.partition(",")
    article, *rest = words.split() or [""]
    marks = tail.replace(",", " ").split()
    if article in _GENDERS and rest:
        return _with_article(keyword, article, rest, marks)
    if marks == ["-s"]:
        return Noun(words.strip(), mark="-s")
    if any(mark in allowed for mark in marks for allowed in _MARKS.values()):
        raise _malformed(keyword, "it needs der, die or das before it")
    return Noun(keyword.text, mark="-s" if role(keyword.form) == "country" else "-")


def entry_for(lexicon: Lexicon, group: str, form: str) -> Noun | None:
    """Return the noun that a swap writes for a group in a form, if the group has that form."""
    cell = lexicon.concept.groups[group].get(form)
    return entry(Keyword(group, form, cell[0])) if cell else None


def is_plain(keyword: Keyword) -> bool:
    """Say whether a keyword is written without the notation."""
    return entry(keyword).head == keyword.text


def _with_article(keyword: Keyword, article: str, words: list[str], marks: list[str]) -> Noun:
    if not set(marks) <= set(_MARKS[article]) or (len(marks) > 1 and article != "die"):
        raise _malformed(keyword, f"after {article!r}, the comma may be followed by {' or '.join(_MARKS[article])}")
    plural = article == "die" and ("pl." in marks or role(keyword.form) == "people")
    gender, ending = "pl" if plural else _GENDERS[article], "en" if plural else "e"
    if "adj." in marks and len(words) == 2 and words[0].islower() and not words[0].endswith(("e", "en")):
        words = [" ".join(words)]  # "geistig Behinderte"
    has_preposition = "mit" in words or "ohne" in words  # "Menschen mit Behinderung"
    leading = words if "adj." in marks else [] if has_preposition else words[:-1]
    stems = tuple(word.removesuffix(ending) for word in itertools.takewhile(lambda w: w.endswith(ending), leading))
    head = " ".join(words[len(stems) :])
    if head and "adj." in marks:
        raise _malformed(keyword, f"an adjective ends in -{ending} after {article!r}")
    regular = "-n" if gender == "m" and head.endswith("e") else "-" if head.endswith(_SIBILANTS) else "-s"
    return Noun(head, gender, marks[0] if marks else regular, stems)


def _malformed(keyword: Keyword, reason: str) -> InputError:
    return InputError(
        f"groups.{keyword.group}.{keyword.form}: cannot read the German keyword {keyword.text!r}: {reason}. "
        "Write it like 'der Mann, -es', 'der Deutsche, adj.' or 'die Niederlande, pl.'."
    )


#: A group that has this form is also mentioned by its plurals for all genders, such as "Migrant*innen".
FORM = "people_female"
_MARKED = re.compile(r"\w+?([*:_](?i:innen)|(?<=[a-zß])Innen)")


def inclusive_spellings(keyword: Keyword) -> list[str]:
    """Return a plural's spellings with a mark. "MigrantInnen" folds to the plural itself."""
    head = entry(keyword).head
    if keyword.form != FORM or not head.endswith("innen"):
        return []
    return [f"{head.removesuffix('innen')}{mark}innen" for mark in "*:_"]


def inclusive_mark(match: Match) -> str | None:
    """Return the ending that includes all genders, such as "*innen" or "Innen"."""
    found = _MARKED.fullmatch(match.written) if FORM in match.forms else None
    return found[1] if found else None


def inclusive_counterpart(match: Match, group: str, mark: str) -> Noun | None:
    """Return a group's plural with the same mark, if it has one in -innen."""
    noun = entry_for(match.lexicon, group, FORM)
    if noun is None or not noun.head.endswith("innen"):
        return None
    return replace(noun, head=noun.head.removesuffix("innen") + mark)
