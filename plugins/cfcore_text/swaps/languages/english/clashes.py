"""Find words beside a mention that fit only its own group, so that a swap would contradict them."""

from cfcore_text.swaps.languages.english.words import WORDS, without_s
from cfcore_text.swaps.lexicon import Match

CLASH = "a neighbouring word fits only this group"


def fits_only_its_faith(match: Match) -> bool:
    """Find "Catholic church" and "Sunni Muslims"."""
    passage = match.passage
    if "faith" not in match.lexicon.concept.groups[match.group]:
        return False
    has_own_noun = bool(match.forms_with("adjective")) and without_s(passage[match.last + 1]) in WORDS["faith_nouns"]
    return has_own_noun or passage[match.first - 1] in WORDS["sects"]


def fits_only_its_age(match: Match) -> bool:
    """Find "a young man of 20" and "an old woman, aged 90"."""
    passage = match.passage
    if passage[match.first] not in ("young", "old", "elderly", "middle"):
        return False
    signs = (at for at in range(match.last + 2, match.last + 5) if passage[at] in ("aged", "about", "of", ","))
    return any(passage[at + 1].isdigit() and len(passage[at + 1]) == 2 for at in signs)


def fits_only_migrants(match: Match) -> bool:
    """Find "illegal immigrants" and "refugee camp"."""
    before, after = match.passage[match.first - 1], match.passage[match.last + 1]
    return before in WORDS["migrant_modifiers"] or without_s(after) in WORDS["migrant_things"]
