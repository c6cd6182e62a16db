"""Generators of random strings from an alphabet."""

import dataclasses
import string
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, overload

import numpy as np
import pydantic
import regex

from cfcore import InputError, Use, component
from cfcore.toolkit import Items, Size, suggest
from cfcore_text.concepts.table import Language
from cfcore_text.contracts import Generator
from cfcore_text.generators import alphabets
from cfcore_text.generators.base import Columns, SeededGenerator
from cfcore_text.inputs.texts import Texts
from cfcore_text.strings.spelling import in_case

MAX_LENGTH = 10_000_000
_NUMBERS_AT_ONCE = 2**17

_Item = Annotated[str, pydantic.Field(min_length=1)]
_Length = Annotated[Size, pydantic.Field(le=MAX_LENGTH)]


@component
class StringGenerator(SeededGenerator):
    """The base of the generators of random strings. An item of a string is a character, or a whole emoji.

    min_length: the fewest items in a string.
    max_length: the most items in a string.
    """

    _: dataclasses.KW_ONLY
    min_length: _Length = 0
    max_length: _Length = 100

    #: The items of a subclass that does not override `alphabets`.
    characters: ClassVar[str]

    def __post_init__(self) -> None:
        if self.min_length > self.max_length:
            raise InputError(f"min_length ({self.min_length}) is above max_length ({self.max_length}).")

    def alphabets(self) -> Sequence[Sequence[str]]:
        """Return lists of items. Each list is equally likely, so that thousands of emojis don't drown ten digits."""
        return [self.characters]

    @overload
    def generate_list(self, n: int, min_length: int | None = None, max_length: int | None = None) -> list[str]: ...
    @overload
    def generate_list(
        self, n: int, min_length: int | None = None, max_length: int | None = None, *, attributes: Literal[True]
    ) -> tuple[list[str], Columns]: ...
    def generate_list(
        self, n: int, min_length: int | None = None, max_length: int | None = None, *, attributes: bool = False
    ) -> list[str] | tuple[list[str], Columns]:
        """Return the next `n` strings. The default lengths are the generator's own. Strings have no attributes."""
        drawn = self._advance(n, self.with_lengths(min_length, max_length))
        return drawn if attributes else drawn[0]

    def generate(
        self, n: int, min_length: int | None = None, max_length: int | None = None, *, attributes: bool = True
    ) -> Texts:
        """Return the next `n` strings."""
        return self._next_texts(n, self.with_lengths(min_length, max_length))

    def with_lengths(self, min_length: int | None, max_length: int | None) -> "StringGenerator":
        """Return a generator with the given lengths. A length of None stays as it is."""
        lengths: dict[str, Any] = {"min_length": min_length, "max_length": max_length}
        changes = {name: length for name, length in lengths.items() if length is not None}
        return dataclasses.replace(self, **changes) if changes else self

    def draw_from(self, start: int, n: int, rng: np.random.Generator) -> tuple[list[str], Columns]:
        texts: list[str] = []
        width = 1 + self.max_length  # A number for the length, and one for each item that there may be.
        step = max(1, _NUMBERS_AT_ONCE // width)
        for done in range(0, n, step):
            numbers = rng.random((min(step, n - done), width))
            lengths = self.min_length + (numbers[:, 0] * (width - self.min_length)).astype(np.intp)
            texts += self._table.strings(numbers[:, 1:][np.arange(self.max_length) < lengths[:, None]], lengths)
        return texts, {}

    @cached_property
    def _table(self) -> "_ItemTable":
        return _ItemTable(self.alphabets())


class _ItemTable:
    """Items as rows of code points, so that numpy writes many strings at once."""

    def __init__(self, lists: Sequence[Sequence[str]]) -> None:
        items = [item for each in lists for item in each]
        self._sizes = np.array(list(map(len, lists)))
        self._firsts = self._sizes.cumsum() - self._sizes
        self._widths = np.array(list(map(len, items)))
        self._codes = np.array(items).view(np.uint32).reshape(len(items), -1).astype("<u4")

    def strings(self, numbers: Any, lengths: Any) -> list[str]:
        """Map uniform numbers in [0, 1) to items, and join those into strings of the given lengths."""
        which = 0
        if len(self._sizes) > 1:
            numbers = numbers * len(self._sizes)
            which = numbers.astype(np.intp)
            numbers -= which
        items = self._firsts[which] + (numbers * self._sizes[which]).astype(np.intp)
        codes, ends = self._codes.take(items, axis=0), lengths.cumsum()
        if codes.shape[1] > 1:
            widths = self._widths[items]
            codes = codes[np.arange(codes.shape[1]) < widths[:, None]]
            ends = np.append(0, widths.cumsum())[ends]
        whole, cuts = codes.tobytes().decode("utf-32-le", "surrogatepass"), ends.tolist()
        return [whole[start:end] for start, end in zip([0, *cuts], cuts, strict=False)]


def _items(options: object) -> object:
    return regex.findall(r"\X", options) if isinstance(options, str) else options


@component
class RandomData(StringGenerator):
    """Random strings of printable ASCII characters, or of items that you choose.

    The length and each item are drawn uniformly. The interface follows text_sensitivity.

    options: a string of characters, or a list of items. None gives printable ASCII, including whitespace.
    """

    options: Annotated[Items[_Item] | None, pydantic.BeforeValidator(_items)] = None

    def alphabets(self) -> Sequence[Sequence[str]]:
        return [self.options or string.printable]


RandomString = RandomData


@component
class RandomDigits(StringGenerator):
    """Random strings of the digits 0 to 9.

    The length and each character are drawn uniformly. The interface follows text_sensitivity.
    """

    characters = string.digits


@component
class RandomAscii(StringGenerator):
    """Random strings of ASCII letters in either case.

    The length and each character are drawn uniformly. The interface follows text_sensitivity.
    """

    characters = string.ascii_letters


@component
class RandomUpper(StringGenerator):
    """Random strings of the letters A to Z.

    The length and each character are drawn uniformly. The interface follows text_sensitivity.
    """

    characters = string.ascii_uppercase


@component
class RandomLower(StringGenerator):
    """Random strings of the letters a to z.

    The length and each character are drawn uniformly. The interface follows text_sensitivity.
    """

    characters = string.ascii_lowercase


@component
class RandomPunctuation(StringGenerator):
    """Random strings of ASCII punctuation and symbols.

    The length and each character are drawn uniformly. The interface follows text_sensitivity.
    """

    characters = string.punctuation


@component
class RandomSpaces(StringGenerator):
    """Runs of spaces.

    The length is drawn uniformly. The interface follows text_sensitivity.
    """

    characters = " "


@component
class RandomWhitespace(StringGenerator):
    """Random strings of spaces, tabs, line breaks and form feeds.

    The length and each character are drawn uniformly. The interface follows text_sensitivity.
    """

    characters = string.whitespace


@component
class RandomEmojis(StringGenerator):
    """Random strings of emojis. A flag, a family or an emoji with a skin tone counts as one.

    The length and each emoji are drawn uniformly, from faker's list. The interface follows text_sensitivity.
    """

    def alphabets(self) -> Sequence[Sequence[str]]:
        return [alphabets.emojis()]


@component
class RandomUnicode(StringGenerator):
    """Random strings of characters that text processing often mishandles.

    Each character is drawn from one of four equally likely sets: Hebrew and Arabic letters, combining marks, zero-width
    characters, and Chinese, Japanese and Korean characters. This generator is cfcore's own.
    """

    def alphabets(self) -> Sequence[Sequence[str]]:
        return alphabets.hard_scripts()


@component
class RandomCyrillic(StringGenerator):
    """Random strings of Cyrillic letters in either case.

    The length and each character are drawn uniformly. The interface follows text_sensitivity.

    languages: whose alphabets to use: ru, be, bg, kk, ky, mk, mn, sr or uk.
    """

    languages: Items[Language] = ("ru",)

    def __post_init__(self) -> None:
        super().__post_init__()
        for language in self.languages:
            if language not in alphabets.CYRILLIC:
                raise InputError(f"no Cyrillic alphabet is known for {language!r}. {suggest('', alphabets.CYRILLIC)}")

    def alphabets(self) -> Sequence[Sequence[str]]:
        letters = "".join(alphabets.CYRILLIC[language] for language in self.languages)
        return [sorted({*letters, *letters.upper()})]


@component
class RandomMixture(StringGenerator):
    """Random strings that mix the characters of several string generators.

    For each item, one of the generators is chosen with equal probability. It is the class behind `combine_generators`,
    whose interface follows text_sensitivity.

    generators: the string generators to mix. Their own lengths and seeds are not used.
    """

    generators: Items[Use[Generator]]

    example_parameters = ({"generators": ["digits", "emojis"]},)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.alphabets()

    def alphabets(self) -> Sequence[Sequence[str]]:
        parts = []
        for generator in self.generators:
            if not isinstance(generator, StringGenerator):
                raise InputError(
                    f"{type(generator).__name__} makes whole texts, so it has no characters to mix. "
                    "Give it a slot in a pattern."
                )
            parts.append([[in_case(item, generator.case) for item in each] for each in generator.alphabets()])
        # A generator with several lists has no more weight than one with a single list.
        share = int(np.lcm.reduce(list(map(len, parts))))
        return [each for lists in parts for each in lists * (share // len(lists))]


def combine_generators(*generators: StringGenerator | str, seed: int | None = None) -> RandomMixture:
    """Return a generator that mixes the characters of several string generators within each string.

    It is a `RandomMixture` whose lengths run from the generators' lowest minimum to their highest maximum. The
    interface follows text_sensitivity.

    generators: string generators or their names, one by one or in a list.
    seed: the seed of the mixture. None takes that of the first generator.
    """
    given: Any = generators[0] if len(generators) == 1 and isinstance(generators[0], list | tuple) else generators
    parts: Any = RandomMixture(given).generators
    return RandomMixture(
        parts,
        min_length=min(part.min_length for part in parts),
        max_length=max(part.max_length for part in parts),
        seed=parts[0].seed if seed is None else seed,
    )
