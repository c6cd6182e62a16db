"""Plurals for all genders, such as "Migrant*innen". They are mentions wherever a group has a ``people_female``."""

import re
from dataclasses import replace

from cfcore_text.concepts.table import Keyword
from cfcore_text.swaps.languages.german.dictionary import Noun, entry, entry_for
from cfcore_text.swaps.lexicon import Match

FORM = "people_female"
_MARKED = re.compile(r"\w+?([*:_](?i:innen)|(?<=[a-zß])Innen)")


def spellings(keyword: Keyword) -> list[str]:
    """Return a plural's spellings with a mark. "MigrantInnen" folds to the plural itself."""
    head = entry(keyword).head
    if keyword.form != FORM or not head.endswith("innen"):
        return []
    return [f"{head.removesuffix('innen')}{mark}innen" for mark in "*:_"]


def mark_of(match: Match) -> str | None:
    """Return the ending that includes all genders, such as "*innen" or "Innen"."""
    found = _MARKED.fullmatch(match.written) if FORM in match.forms else None
    return found[1] if found else None


def counterpart(match: Match, group: str, mark: str) -> Noun | None:
    """Return a group's plural with the same mark, if it has one in -innen."""
    noun = entry_for(match.lexicon, group, FORM)
    if noun is None or not noun.head.endswith("innen"):
        return None
    return replace(noun, head=noun.head.removesuffix("innen") + mark)
