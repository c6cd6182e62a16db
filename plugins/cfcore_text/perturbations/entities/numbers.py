"""Change quantities by up to a fifth, and keep their format and the grammar around them."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Literal, TypeAlias

import numpy as np
import regex

from cfcore import component
from cfcore_text.concepts.table import fold
from cfcore_text.grammars.english.vocabulary import FUNCTION_WORDS, VERBS, WORDS
from cfcore_text.grammars.english.words import has_s, is_adverb, is_person, without_s
from cfcore_text.perturbations.entities.base import EntityPerturbation, pick
from cfcore_text.perturbations.entities.number_styles import CUES, Style, Value, style_of
from cfcore_text.perturbations.entities.prose import is_ordinary
from cfcore_text.strings.edits import Edit
from cfcore_text.strings.spelling import article_for

#: A number that is "unclear" changes only if the same one is a quantity elsewhere in the text.
Role: TypeAlias = Literal["quantity", "fixed", "unclear"]

_SHARE = 0.2
#: How many characters on either side of a number are read.
_CONTEXT = 60
_YEARS = range(1000, 2101)
#: No age moves across this one, so that an adult never becomes a minor.
_ADULT = 18
_PLURAL_ENDINGS = {"es": ("s",), "fr": ("s", "x"), "nl": ("s", "en")}
_CURRENCY_CODES = frozenset(map(str.upper, CUES["currency_codes"]))
#: Letters that make a code in capitals, and a measure in lower case: 4G and 4g.
_CODE_LETTERS = ("G", "K")

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['\u2019]\p{L}+)?|[0-9]+|\n|\S")
_CURRENCY = regex.compile(r"\p{Sc}")
_ARTICLE = regex.compile(r"\b([Aa]n?) \p{Sc}?\Z")
_ORDINAL = re.compile(r"(?i)(?:st|nd|rd|th)\b")
# What makes a number part of a code, an address, a time or a fraction.
_GLUED_BEFORE = regex.compile(r"(?:[\w#@/\\^=+*]|[\w.][-\u2013:'\u2019]|(?<![.\p{L}])[.,]|(?:://|www\.|@)\S*)\Z")
_GLUED_AFTER = regex.compile(r"[/\\@^_*=\p{No}]|[:.,]\d|['\u2019]\w|\.\p{Ll}")


@component
class change_numbers(EntityPerturbation):
    """Move each quantity in a text up or down by at most 20%, or by one step of its last digit if that is more.

    Counts, measures, prices and percentages change, and keep their separators, decimals and plural. Equal numbers stay
    equal. Years, dates, times, ratings, ranges, versions, phone numbers, codes, 0 and 1 stay. There are rules for
    English, Dutch, French, German and Spanish. The test is CheckList's (Ribeiro et al. 2020).
    """

    languages = ("en", "de", "es", "fr", "nl")

    @staticmethod
    def find(text: str, locale: str) -> "_Numbers":
        return _Numbers(text, style_of(locale))


class _Mention:
    """A number, and the words on either side."""

    def __init__(self, match: re.Match[str], style: Style) -> None:
        self._style, self.written, (self.start, self.end) = style, match[0], match.span()
        self._left = match.string[max(self.start - _CONTEXT, 0) : self.start]
        self._right = match.string[self.end : self.end + _CONTEXT]
        suffix = _ORDINAL.match(self._right) if style.lang == "en" else None
        self._suffix = suffix[0] if suffix else ""
        self._article = _ARTICLE.search(self._left) if style.lang == "en" else None
        #: The tokens as they are written, the nearest first, without a currency sign.
        self._previous = _WORD.findall(self._left)[::-1]
        self._next = _WORD.findall(self._right[len(self._suffix) :])
        self.is_price = False
        for side in (self._previous, self._next):
            if side and (_CURRENCY.match(side[0]) or side[0] in _CURRENCY_CODES) and not self.is_price:
                self.is_price = bool(side.pop(0))
            side += [""] * 5
        self.before, self.after = list(map(fold, self._previous[:5])), list(map(fold, self._next[:5]))
        self.is_percentage = self.after[0] in CUES["percent"] or self.after[:2] == ["per", "cent"]

    def role(self, value: Value) -> Role:
        style, before, after = self._style, self.before, self.after
        if self._is_code() or self._is_linked() or not value.digits or (value.amount == 1 and not self.is_price):
            return "fixed"
        if self.is_price:
            return "quantity"
        if value.amount == 2 and not CUES["pairs"].isdisjoint(self._nearby):
            return "fixed"
        word = after[after[0] in ("-", "+")]
        phrases = (f"{self.written}_{word}", "_".join([self.written, word, after[2]]))
        if word in style.fixed or self._is_label() or not CUES["idioms"].isdisjoint(phrases):
            return "fixed"
        if self._next[0].istitle() and not CUES["streets"].isdisjoint(after[:3]):
            return "fixed"
        if self.is_percentage:
            return "fixed" if value.amount == 100 else "quantity"
        if self._suffix:
            return "quantity" if self._ranks() else "fixed"
        is_year = self.written.isdigit() and value.digits in _YEARS
        if word in style.units:
            return "fixed" if is_year and (word in CUES["after_years"] or before[0] == "in") else "quantity"
        is_attached = self._right[:1].isalpha() or (after[0] == "-" and self._right[1:2].isalpha())
        if is_year or is_attached or self._follows_name() or (self.written.isdigit() and len(self.written) > 6):
            return "fixed"
        if self._counts() or (len(self.written) > 4 and not self.written.isdigit() and not value.decimals):
            return "quantity"
        if style.lang != "en" or before[0] in WORDS["determiners"] - {"all"} or before[0] in ("at", "by", "until"):
            return "fixed"
        return "quantity" if self._is_stated() else "unclear"

    @property
    def may_be_age(self) -> bool:
        if self.is_price or self.is_percentage:
            return False
        is_counted = self._counts() or not self._style.units.isdisjoint(self.after[:2])
        return not (is_counted and CUES["ages"].isdisjoint(self.before[:2] + self.after[:2]))

    @property
    def starts(self) -> list[int]:
        """Where its edits may start."""
        return [self.start - len(self._article[0]), self.start] if self._article else [self.start]

    def edits(self, new: Value) -> Iterator[Edit]:
        if self._article:
            old, start = self._article[1], self.starts[0]
            # It goes by the spoken number: "an 18,000", but "a 180".
            if (article := article_for(f"{int(new.amount):,}")) != old.lower():
                yield Edit(start, start + len(old), old[0] + article[1:])
        written = self._style.write(new, like=self.written)
        if self._suffix:
            last = 0 if new.digits % 100 in (11, 12, 13) else new.digits % 10
            suffix = {1: "st", 2: "nd", 3: "rd"}.get(last, "th")
            written += suffix.upper() if self._suffix.isupper() else suffix
        yield Edit(self.start, self.end + len(self._suffix), written)

    @property
    def _nearby(self) -> list[str]:
        return list(map(fold, self._previous + self._next))

    def _is_code(self) -> bool:
        if _GLUED_BEFORE.search(self._left) or _GLUED_AFTER.match(self._right):
            return not (self.is_price and self._right.startswith("/"))  # "$5/month"
        is_glued = self._right[:1].isalpha() and not self._suffix
        if is_glued and self._next[0] in _CODE_LETTERS and not self.is_price:
            return True
        return is_glued and self.after[1].isdigit() and self._right[len(self._next[0]) :][:1].isdigit()

    def _is_linked(self) -> bool:
        """Find a range, a score, a sum, a phone number or "5 feet 11", whose numbers depend on each other."""
        links, units = self._style.links, self._style.units | CUES["percent"]
        for side in (self.before, self.after):
            tokens = [word for word in side if not _CURRENCY.match(word)]
            gap = next((tokens[:at] for at, word in enumerate(tokens) if word.isdecimal()), None)
            if gap is None or len(gap) > 3:
                continue
            if (self.is_price and "%" in gap) or (self.is_percentage and tokens != side):  # "rose 12% to $4"
                continue
            # "In 1999, 300 died" and "2 hours and 5 minutes" have numbers that can move alone.
            is_apart = int(tokens[len(gap)]) in _YEARS or any(word in units for word in gap)
            if is_apart and not CUES["pauses"].isdisjoint(gap) and "between" not in self.before:
                continue
            if all(word in links or word in units for word in gap):
                return True
        return False

    def _is_label(self) -> bool:
        word = self.before[self.before[0] in (".", ":") and self.before[1] in CUES["short_labels"]]
        return word in self._style.labels or (word in CUES["short_labels"] and word != self.before[0])

    def _follows_name(self) -> bool:
        """Find "Nokia 2160" and "Apollo 11", but not "Bought 3 bags" or "gave Ann 3 bags"."""
        word = self._previous[0]
        if word.islower() or not word.isalpha() or self.before[0] in self._style.small_words | FUNCTION_WORDS:
            return False
        if self.before[1] in WORDS["giving"] | WORDS["sending"]:
            return False
        is_plain = word.isupper() or not self.before[1].isalnum()
        if self._style.lang != "en":  # The word may be a verb, as in "Compré 12 libros". German nouns have capitals.
            return not is_plain or self._style.lang == "de"
        return not (is_plain and is_ordinary(self.before[0]))

    def _counts(self) -> bool:
        """Say whether a plural noun follows, perhaps after adjectives."""
        style = self._style
        for written, word in zip(self._next, self.after[:4], strict=False):
            if word in ("+", "-", "more", "other"):
                continue
            if not word.isalpha() or word in style.small_words or word in style.fixed:
                return False
            if style.lang == "en":
                if word in FUNCTION_WORDS or (has_s(word) and without_s(word) in VERBS and self._is_subject()):
                    return False
                if has_s(word) or word in CUES["en_plurals"]:
                    return not written.istitle() or is_person(word) or word.endswith("ans") or word in style.units
            elif written.istitle() if style.lang == "de" else word.endswith(_PLURAL_ENDINGS[style.lang]):
                return True
        return False

    def _is_subject(self) -> bool:
        """Find "the 680 works"."""
        return self.before[0] in ("the", "my", "this", "that", "a")

    def _ranks(self) -> bool:
        """Find "his 3rd attempt" and "finished 12th", but not "on the 3rd" or "5th Avenue"."""
        word = self.after[0]
        if self.before[0] in CUES["en_placing"]:
            return True
        is_date = self.before[1] in ("on", "by", "until") and self.before[0] == "the"
        return self._next[0].islower() and not (word in FUNCTION_WORDS or is_adverb(word) or is_date)

    def _is_stated(self) -> bool:
        """Find "she is 34" and "3 of them", in which no noun follows."""
        if not CUES["en_identifiers"].isdisjoint(self._nearby):
            return False
        if self.after[0] == "of":
            return self.after[1] in CUES["en_groups"]
        ends_phrase = not self.after[0].isalpha() or self.after[0] in FUNCTION_WORDS | {"left", "more"}
        return ends_phrase and not CUES["en_stating"].isdisjoint((self.before[0], f"{self.before[1]}_{self.before[0]}"))


def _options(value: Value) -> range:
    """Return the digits that a value may move to. A round number stays about as round, and has at most 4 that vary."""
    written = str(value.digits)
    significant = min(max(len(written.rstrip("0")), 2), 4)
    step = 10 ** max(len(written) - significant, 0)
    reach = max(int(value.digits * _SHARE) // step, 1) * step
    return range(value.digits - reach, value.digits + reach + 1, step)


class _Numbers:
    """The quantities in a text, by value."""

    def __init__(self, text: str, style: Style) -> None:
        self._style = style
        mentions: dict[Value, list[_Mention]] = defaultdict(list)
        quantities = set()
        for match in style.pattern.finditer(text):
            if value := style.parse(match[0]):
                mention = _Mention(match, style)
                if (role := mention.role(value)) != "fixed":
                    mentions[value].append(mention)
                if role == "quantity":
                    quantities.add(value)
        shares = [value for value in quantities for mention in mentions[value] if mention.is_percentage]
        if sum(value.amount for value in shares) == 100:  # They are the parts of a whole.
            quantities.difference_update(shares)
        self._mentions = {value: mentions[value] for value in sorted(quantities, key=lambda each: (each.amount, each))}
        self._kept = {value.amount for value in mentions.keys() - quantities}
        self.groups: Mapping[int, Decimal] = {
            start: value.amount for value, found in self._mentions.items() for each in found for start in each.starts
        }

    def draw(self, rng: np.random.Generator) -> list[Edit]:
        """Draw from the least to the greatest, so that the numbers keep their order where they can."""
        edits: list[Edit] = []
        floor, taken = Decimal(0), set(self._kept)
        for old, mentions in self._mentions.items():
            for least in (floor, Decimal(0)):
                if digits := pick(_options(old), functools.partial(self._fits, old, least, taken), rng):
                    new = old._replace(digits=digits)
                    edits += (edit for mention in mentions for edit in mention.edits(new))
                    break
            else:
                new = old
            floor = max(floor, new.amount)
            taken.add(new.amount)
        return edits

    def _fits(self, old: Value, least: Decimal, taken: set[Decimal], digits: int) -> bool:
        new = old._replace(digits=digits)
        if new == old or new.amount <= least or new.amount == 1 or new.amount in taken:
            return False
        if old.amount < 100 <= new.amount and any(mention.is_percentage for mention in self._mentions[old]):
            return False
        if (old.amount < _ADULT) != (new.amount < _ADULT) and any(each.may_be_age for each in self._mentions[old]):
            return False
        return self._style.plural(new) == self._style.plural(old)
