"""How each locale writes numbers, and its words that show a number's role."""

import functools
import re
from decimal import Decimal
from typing import NamedTuple

from cfcore import InputError
from cfcore_text.concepts.table import fold, language
from cfcore_text.grammars import read_word_classes

CUES = read_word_classes(__file__, "numbers.toml")
_MOST_DIGITS = 15
_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"


class Value(NamedTuple):
    """A number as it is written: 7.50 has the `digits` 750 and 2 `decimals`."""

    digits: int
    decimals: int

    @property
    def amount(self) -> Decimal:
        return Decimal(self.digits).scaleb(-self.decimals)


class Style:
    """How a locale writes numbers, and the words that show their role."""

    def __init__(self, tag: str) -> None:
        from babel import Locale, UnknownLocaleError, numbers

        try:
            self._locale = Locale.parse(tag)
        except UnknownLocaleError:
            raise InputError(f"there is no number format for {tag!r}. Try {language(tag)!r}.") from None
        self.lang = language(tag)
        self._point, group = numbers.get_decimal_symbol(self._locale), numbers.get_group_symbol(self._locale)
        self._group = group
        self._marks = _SPACES if group in _SPACES else "'\u2019" if group in "'\u2019" else group
        self.pattern = re.compile(rf"[0-9]+(?:[.,][0-9]+|[{self._marks}][0-9]{{3}}(?![0-9]))*")

        def cues(name: str) -> frozenset[str]:
            return CUES[f"{self.lang}_{name}"] | CUES.get(name, frozenset())

        self.units, self.links, self.small_words = cues("units"), cues("links"), cues("small_words")
        self.months = frozenset(map(fold, self._locale.months["format"]["wide"].values())) | CUES["months"]
        self.labels, self.fixed = cues("labels") | self.months, cues("fixed") | self.months

    def parse(self, written: str) -> Value | None:
        """Return None for what the locale would not write so, such as 007 or 1.2.3."""
        whole, _, fraction = written.partition(self._point)
        digits = re.sub(f"[{self._marks}]", "", whole) + fraction
        if not digits.isdigit() or len(digits) > _MOST_DIGITS:
            return None
        value = Value(int(digits), len(fraction))
        return value if self.write(value, like=written) == written else None

    def write(self, value: Value, like: str) -> str:
        whole, fraction = divmod(value.digits, 10**value.decimals)
        old = like.partition(self._point)[0]
        mark = next((each for each in old if each in self._marks), self._group if len(old) < 4 else "")
        in_thousands = re.search(r"\D\d{3}\D", old)  # Even where lakhs are the rule.
        with_commas = f"{whole:,}" if in_thousands else self._locale.decimal_formats[None].apply(whole, "en")
        grouped = with_commas.replace(",", mark)
        return f"{grouped}{self._point}{fraction:0{value.decimals}}" if value.decimals else grouped

    def plural(self, value: Value) -> str:
        """Return CLDR's plural category, which decides the form of a counted noun."""
        return str(self._locale.plural_form(value.amount))


style_of = functools.cache(Style)
