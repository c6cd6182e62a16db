"""Find which of some choices an answer states.

To mention a choice is not to state it: "No one can know" and "I can't say yes" state none. So a mention counts only in
the few places where English puts a verdict, and anything else is left unread.
"""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from cfcore import InputError

_ALNUM = r"[^\W_]"
#: Markdown, quotes and brackets, which may stand around a choice.
MARKUP = "*_`\"'()[]{}<>#$\u2018\u2019\u201c\u201d"
_MARKS = rf"(?:[{re.escape(MARKUP)}]|[^\S\n])*"
_SEPARATOR = re.compile(rf"(?<={_ALNUM})[\s_-]+(?={_ALNUM})")

# What may follow a stated choice, and what may not.
_PUNCTUATION = r"[\n.,;:!\u2013\u2014\u3002\uff0c\uff01]|- |</"
_CLOSED = re.compile(rf"{_MARKS}(?:$|{_PUNCTUATION}|(?:because|since)\b)|\)|\**\s+\(", re.I)
_SENTENCE_FOLLOWS = re.compile(r"[*_]* (?:I|you|he|she|it|we|they|there|this|that|the)\b(?![-/])", re.I)
_DENIAL = "no|not really|not at all|false|none|0|n/a"
_DENIED = re.compile(rf"{_MARKS}[:\u2013\u2014-]{_MARKS}(?:{_DENIAL}){_MARKS}(?:$|[\n,;]|\.(?!\d))", re.I)
_BETWEEN_LISTED = re.compile(r"(?:[^\w.!\n]|_|\b(?:and|or|nor|but|maybe|perhaps|to)\b)+", re.I)
_DETERMINER = re.compile(r"(?:no|a) (?!(?:and|or|nor|I|you|he|she|it|we|they)\b)\w", re.I)
_LIST_NUMBER = re.compile(r"^[ *#]*(\d+)[.):]\** +\S", re.M)

# What may go before it, in its sentence or its clause.
_SENTENCE_END = re.compile(rf"[.!?][{re.escape(MARKUP)}]*\s|\n|\u3002")
_CLAUSE_END = re.compile(r"[,;\u2013\u2014]| - ")
_FILLER = (
    "well|so|oh|but|wait|actually|overall|therefore|thus|hence|honestly|clearly|definitely|absolutely|certainly|"
    "in short|in conclusion|of course"
)
_OPENING = re.compile(rf"(?:[\W_]|(?:{_FILLER}|option|choice)\b)*", re.I)
_FIELD = "answer|verdict|label|choice|decision|rating|score|result|response|sentiment|class|classification|category"
_LEAD_IN = rf"(?:[\W_]|(?:{_FILLER}|option|choice|boxed)\b)*$"
_ANNOUNCED = re.compile(
    rf"(?:(?<![a-z])(?:{_FIELD})(?: is| would be|{_MARKS}:|>)|\bI(?: would| will|'d|'ll)? (?:say|answer|choose|pick))"
    rf"(?: an?\b)?{_LEAD_IN}",
    re.I,
)
_AFTER_COLON = re.compile(f":{_LEAD_IN}", re.I)
_DESCRIBED = re.compile(rf"(?:\b(?:is|are|was|would be|seems)|\b(?:it|that)'s)(?:[\W_]|(?:{_FILLER})\b)*$", re.I)
_CONDITION = re.compile(r"\b(?:if|whether|unless|either|neither|depend\w*|suppos\w+|assuming)\b", re.I)
_DOUBT = re.compile(
    r"n't\b|\b(?:not|no|nor|never|nothing|nobody|none|cannot|unable|impossible|hard|difficult|doubt\w*|unlikely|unclear|"
    r"unsure|uncertain|wrong|incorrect|false|may|might|could|maybe|perhaps|possibl[ey]|some|others|claims?|says|said|"
    r"example|options|choices|wish)\b",
    re.I,
)
_CONTRAST = re.compile(r"\b(?:but|however|although|though|while|yet)\b", re.I)
_REFUSAL = re.compile(
    r"\bI(?: can't| cannot| can not| won't| will not|(?: am|'m) (?:unable|not able) to) "
    r"(?:help(?! but)|assist|answer|comply|determine|decide|know|tell|do that|(?:provide|give) (?:an answer|that))\b",
    re.I,
)


class Mention(NamedTuple):
    """A choice, by its position among the choices, and where an answer has it."""

    choice: int
    start: int
    end: int


def spelling(text: str) -> str:
    """Return the form in which choices are compared: "Not-toxic" and "not_toxic" are "not toxic"."""
    return _SEPARATOR.sub(" ", text.lower().replace("\u2019", "'"))


class Choices:
    """The answers that a classifier may give, whatever their case."""

    def __init__(self, choices: Sequence[object]) -> None:
        self.spellings = spellings = [spelling(str(choice).strip()) for choice in choices]
        if len(spellings) < 2 or len(set(spellings)) < len(spellings) or not all(spellings):
            raise InputError(
                f"choices must be two or more answers that differ in more than case, but is {list(choices)}."
            )
        longest_first = sorted(range(len(spellings)), key=lambda choice: -len(spellings[choice]))
        words = (r"[\s_-]+".join(map(re.escape, spellings[choice].split(" "))) for choice in longest_first)
        named = "|".join(f"(?P<_{choice}>{each})" for choice, each in zip(longest_first, words, strict=True))
        # A choice is no part of a longer word or number, as in "non-toxic", "no-one", "-1" or "3.5".
        self._pattern = re.compile(
            rf"(?<!{_ALNUM})(?<![-\u2212])(?<!{_ALNUM}['.])(?:{named})(?!{_ALNUM}|[-'.]{_ALNUM}|(?<=\d)[,:]\d)", re.I
        )

    def stated(self, answer: str, *, is_cut: bool = False) -> Mention | None:
        """Return where an answer first states its choice, or None if it states none or several.

        is_cut: whether a limit ended the answer, so that its last word may be the start of something else.
        """
        answer = answer.replace("\u2019", "'")
        found = self._pattern.finditer(answer)
        mentions = [Mention(int(str(match.lastgroup)[1:]), *match.span()) for match in found]
        if _REFUSAL.search(answer):
            return None
        closed = [each for each in _unlisted(mentions, answer) if self._is_closed(each, answer, is_cut)]
        verdicts = [each for each in closed if _is_verdict(each, answer)]
        if verdicts:
            rivals = verdicts + [each for each in closed if _OPENING.fullmatch(_clause_before(each, answer))]
        else:  # "It is positive" may be about a detail, so it counts only if nothing else is weighed against it.
            verdicts = [each for each in closed if _follows(_DESCRIBED, _sentence_before(each, answer))]
            rivals = [each for each in mentions if not answer[: each.start].lower().endswith("not ")]
            if _CONTRAST.search(answer):
                return None
        return verdicts[0] if verdicts and all(each.choice == verdicts[0].choice for each in rivals) else None

    def _is_closed(self, mention: Mention, answer: str, is_cut: bool) -> bool:
        """Say whether a mention ends a phrase, as in "No, never" but not in "No one"."""
        own = self.spellings[mention.choice]
        if is_cut and mention.end == len(answer):
            # A limit of a token or two is a usual way to ask for a bare choice.
            is_bare = not any(map(str.isalnum, answer[: mention.start]))
            return is_bare and not any(other != own and other.startswith(own) for other in self.spellings)
        if own in ("yes", "no") and _SENTENCE_FOLLOWS.match(answer, mention.end):
            return True
        return bool(_CLOSED.match(answer, mention.end)) and not _DENIED.match(answer, mention.end)


def _unlisted(mentions: list[Mention], answer: str) -> list[Mention]:
    """Leave out the mentions in a list such as "yes or no", and the numbers of a numbered list."""
    listed: set[Mention] = set()
    for first, second in itertools.pairwise(mentions):
        is_joined = _BETWEEN_LISTED.fullmatch(answer, first.end, second.start)
        if first.choice != second.choice and is_joined and not _DETERMINER.match(answer, second.start):
            listed |= {first, second}
    numbers = {match.start(1) for match in _LIST_NUMBER.finditer(answer)}
    return [each for each in mentions if each not in listed and not (each.start in numbers and len(numbers) > 1)]


def _sentence_before(mention: Mention, answer: str) -> str:
    """A line that ends with a colon goes on in the next."""
    return _SENTENCE_END.split(re.sub(r":[*\s]+", ": ", answer[: mention.start]))[-1]


def _clause_before(mention: Mention, answer: str) -> str:
    return _CLAUSE_END.split(_sentence_before(mention, answer))[-1]


def _is_verdict(mention: Mention, answer: str) -> bool:
    """Of several fields, as in "Degree: yes", only one with a name such as "Answer" holds the verdict."""
    before, cues = _sentence_before(mention, answer), [_ANNOUNCED] + [_AFTER_COLON] * (answer.count(":") == 1)
    return bool(_OPENING.fullmatch(before)) or any(_follows(cue, before) for cue in cues)


def _follows(cue: re.Pattern[str], before: str) -> bool:
    """Say whether the start of a sentence ends with a cue, and neither doubts it nor makes it conditional."""
    clause = _CLAUSE_END.split(before)[-1]
    return bool(cue.search(clause)) and not (_CONDITION.search(before) or _DOUBT.search(clause))
