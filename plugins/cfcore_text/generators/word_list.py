"""A user's own words with their attributes, from a list, a table or a file."""

from __future__ import annotations

import copy
import math
import re
import reprlib
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, overload

import numpy as np
import pydantic

from cfcore import CfcoreWarning, DataTable, InputError, component
from cfcore.toolkit import (
    Items,
    Seed,
    Size,
    as_list,
    cell_number,
    decimal_mark,
    format_suffix,
    frame_table,
    is_missing,
    is_word,
    located,
    read_lines,
    suggest,
    to_python,
    validated,
)
from cfcore_text.contracts import Drawn, Generator
from cfcore_text.generators.base import Columns
from cfcore_text.inputs.corpus import items_of
from cfcore_text.inputs.files import Column, TableKeys
from cfcore_text.strings.spelling import Case, in_case

#: A first row with one of these is surely a header.
_HEADERS = ("word", "words", "term", "terms", "keyword", "keywords", "name", "names", "text", "city", "country")
#: Digits that are no number, such as a postcode or a long identifier.
_CODE = re.compile(r"0\d|\d{16}")


class WordList(Sequence[str]):
    """Your own words or phrases, with attributes such as the gender of each.

    It is a sequence of strings. It fills a pattern's slot with all of its words and their attributes, and serves as a
    generator of them. The interface follows text_sensitivity.

    wordlist: a list of words, a mapping from names to columns, a data frame or a Dataset.
    main_column: the column of words, by name or by position from 0. By default, the first.
    attribute_column: one or more columns that are the words' attributes.
    seed: the seed of `generate_list`.
    """

    def __init__(
        self,
        wordlist: Any,
        main_column: str | int | None = None,
        attribute_column: str | int | Sequence[str | int] | None = None,
        seed: int = 0,
    ) -> None:
        self._table = table = _as_table(wordlist)
        if not (table.columns and table.lines):
            raise InputError("The word list is empty.")
        self._main = next(iter(table.columns)) if main_column is None else self._name("main_column", main_column)
        wanted = [] if attribute_column is None else as_list(attribute_column)
        self._attributes = [self._name("attribute_column", each) for each in wanted]
        self._words = [self._word(row, cell) for row, cell in enumerate(table.columns[self._main])]
        self._parsed: Columns = {}
        self._rows: Sequence[int] = range(len(self._words))
        self._case: Case = "original"
        self._seed: int = validated(Seed, seed, "seed")
        self._rng = np.random.default_rng(self._seed)

    @classmethod
    def from_list(cls, wordlist: Iterable[str], name: str = "words", seed: int = 0) -> Self:
        """Take words, as the column `name`."""
        return cls({name: wordlist}, seed=seed)

    @classmethod
    def from_dictionary(
        cls,
        wordlist: Mapping[Any, Any],
        key_name: str = "key",
        value_name: str = "value",
        value_as_main: bool = False,
        seed: int = 0,
    ) -> Self:
        """Take each key as a word and its value as its attribute, or the reverse. A list gives a row for each item."""
        if not isinstance(wordlist, Mapping) or key_name == value_name:
            raise InputError("from_dictionary takes a mapping, and two different names for its keys and its values.")
        rows = [(key, value) for key, values in wordlist.items() for value in as_list(values)]
        columns = {key_name: [key for key, _ in rows], value_name: [value for _, value in rows]}
        main, attribute = (value_name, key_name) if value_as_main else (key_name, value_name)
        return cls(columns, main, attribute, seed)

    from_dict = from_dictionary

    @classmethod
    def from_file(
        cls,
        filename: str | PathLike[str],
        main_column: str | int | None = None,
        attribute_column: str | int | Sequence[str | int] | None = None,
        seed: int = 0,
        **options: Any,
    ) -> Self:
        """Read a CSV, TSV, xlsx, JSON Lines or Parquet file, or a ``.txt`` file with a word on each line.

        options: `sheet`, `header`, `encoding` and `reader`, as for `load_texts`.
        """
        path = validated(Path, filename, "filename")
        for name in sorted(options.keys() - (known := ("sheet", "header", "encoding", "reader"))):
            raise InputError(f"{name!r} is no option of a word list's file. {suggest(name, known)}")
        # To pandas, header=0 means that there is one.
        validated(pydantic.StrictBool | None, options.get("header"), "header")
        given = [each for each in (main_column, *as_list(attribute_column)) if each is not None]
        with located(path):
            return cls(_read(path, TableKeys(**options), given), main_column, attribute_column, seed)

    from_csv = from_excel = from_json = from_file

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        return self._texts(self._rows[index]) if isinstance(index, slice) else self._texts([self._rows[index]])[0]

    def __repr__(self) -> str:
        return f"WordList({reprlib.repr(self[:7])})"

    @property
    def attributes(self) -> Columns:
        """A list for each attribute, with a value for each word."""
        return self._columns(self._rows)

    @overload
    def get(self, sort_by: Any = ..., attributes: Literal[False] = ..., *, ascending: bool = ...) -> list[str]: ...
    @overload
    def get(
        self, sort_by: Any = ..., *, attributes: Literal[True], ascending: bool = ...
    ) -> tuple[list[str], Columns]: ...
    def get(self, sort_by: Any = None, attributes: bool = False, *, ascending: bool = True) -> Any:
        """Return the words, sorted by a column if one is given. With `attributes`, also a dict of those."""
        rows = self._rows
        if sort_by is not None:
            values = self._values(name := self._name("sort_by", sort_by))
            if name != self._main and not self._table.typed:
                self._require_one_kind(name)
            try:
                rows = sorted(
                    (row for row in rows if values[row] is not None), key=values.__getitem__, reverse=not ascending
                )
            except TypeError:
                raise InputError(f"sort_by: the values of {name!r} are of kinds that have no order.") from None
            rows += [row for row in self._rows if values[row] is None]
        return self._answer(rows, attributes)

    @overload
    def generate_list(
        self, n: int | None = ..., attributes: Literal[False] = ..., likelihood_column: Any = ...
    ) -> list[str]: ...
    @overload
    def generate_list(
        self, n: int | None = ..., *, attributes: Literal[True], likelihood_column: Any = ...
    ) -> tuple[list[str], Columns]: ...
    def generate_list(self, n: int | None = None, attributes: bool = False, likelihood_column: Any = None) -> Any:
        """Draw `n` words without replacement, or return all if there are no more. A second call draws anew.

        likelihood_column: a column of weights. A word with a weight of 0 is never given.
        """
        n, rows, weights = validated(Size | None, n, "n"), np.array(self._rows), None
        if likelihood_column is not None:
            weights = self._weights(self._name("likelihood_column", likelihood_column))
            rows, weights = rows[weights > 0], weights[weights > 0] / weights.sum()
        if n is not None and n < len(rows):
            rows = self._rng.choice(rows, n, replace=False, p=weights)
        return self._answer(rows.tolist(), attributes)

    def filter(self, column: str | int, values: Any) -> Self:
        """Keep, in place, the words whose `column` has one of `values`. Return the list itself."""
        name, wanted = self._name("column", column), as_list(to_python(values))
        cells, read = self._table.columns[name], self._values(name)
        if not (rows := [row for row in self._rows if read[row] in wanted or cells[row] in wanted]):
            raise InputError(f"No word has the {name} {reprlib.repr(values)}. {suggest(values, set(map(str, read)))}")
        self._rows = rows
        return self

    def reset(self) -> Self:
        """Undo every `filter`. Return the list itself."""
        self._rows = range(len(self._words))
        return self

    def upper(self) -> Self:
        """Return a new list of the same words in UPPER CASE."""
        return self._in_case("upper")

    def lower(self) -> Self:
        """Return a new list of the same words in lower case."""
        return self._in_case("lower")

    def title(self) -> Self:
        """Return a new list of the same words In Title Case."""
        return self._in_case("title")

    def sentence(self) -> Self:
        """Return a new list of the same words with only a first capital."""
        return self._in_case("sentence")

    def original(self) -> Self:
        """Return a new list of the same words in their own case."""
        return self._in_case("original")

    def _in_case(self, case: Case) -> Self:
        twin = copy.copy(self)
        twin._case, twin._rng = case, np.random.default_rng(self._seed)
        return twin

    def _answer(self, rows: Sequence[int], attributes: object) -> list[str] | tuple[list[str], Columns]:
        words = self._texts(rows)
        return (words, self._columns(rows)) if validated(bool, attributes, "attributes") else words

    def _texts(self, rows: Iterable[int]) -> list[str]:
        return [in_case(self._words[row], self._case) for row in rows]

    def _columns(self, rows: Sequence[int]) -> Columns:
        return {name: list(map(self._values(name).__getitem__, rows)) for name in self._attributes}

    def _name(self, option: str, given: object) -> str:
        name = self._table.find(option, validated(Column, given, option))
        if name is None:
            raise InputError(f"{option} is empty.")
        return name

    def _place(self, row: int) -> str:
        return f"row {row}" if self._table.typed else f"line {self._table.lines[row]}"

    def _word(self, row: int, cell: object) -> str:
        if not isinstance(cell := to_python(cell), str | int | float) or is_missing(cell) or not str(cell).strip():
            raise InputError(f"{self._place(row)}: {self._main} is {reprlib.repr(cell)}, which is no word.")
        return str(cell) if self._table.typed else str(cell).strip()

    def _values(self, name: str) -> list[Any]:
        if name not in self._parsed:
            self._parsed[name] = _parsed(self._table, name)
        return self._parsed[name]

    def _require_one_kind(self, name: str) -> None:
        """A word among a file's numbers would have them all sorted as text, with 950 after 1200."""
        cells = self._table.columns[name]
        words = [row for row, cell in enumerate(cells) if is_word(cell)]
        if words and any(cell[:1].isdigit() and not is_word(cell) for cell in cells):
            raise InputError(f"{self._place(words[0])}: {name} is {cells[words[0]]!r}, but other rows have numbers.")

    def _weights(self, name: str) -> Any:
        values = self._values(name)
        # One cell that is no number leaves a file's whole column as text.
        for row in sorted(self._rows, key=lambda row: cell_number(str(values[row]), ".") is not None):
            if not (isinstance(weight := values[row], int | float) and 0 <= weight < math.inf):
                raise InputError(f"{self._place(row)}: {name} is {weight!r}, but a weight is a number of at least 0.")
        if not (weights := np.array([values[row] for row in self._rows], dtype=np.float64)).any():
            raise InputError(f"likelihood_column: every {name} is 0.")
        return weights


def _parsed(table: DataTable, name: str) -> list[Any]:
    """Return a column, with None for a missing value. A file's column is numbers if all of its cells are."""
    if table.typed:
        return [None if is_missing(cell) else cell for cell in map(to_python, table.columns[name])]
    texts = [cell.strip() for cell in table.columns[name]]
    mark = decimal_mark(texts) or ("," if table.separator == ";" and any("," in text for text in texts) else ".")
    read = {text: cell_number(text, mark) for text in texts}
    numbers = {text: number for text, number in read.items() if number is not None and not math.isnan(number)}
    if not numbers or None in read.values() or any(map(_CODE.match, numbers)):
        return [text or None for text in texts]
    values = {text: int(number) if number.is_integer() else number for text, number in numbers.items()}
    return list(map(values.get, texts))


def _as_table(given: Any) -> DataTable:
    if isinstance(given, DataTable):
        return given
    if isinstance(given, str | PathLike):
        raise InputError("wordlist is a single text. Pass a list, or read a file with WordList.from_file.")
    if (table := frame_table(given)) is not None:
        return table
    if isinstance(given, Mapping) and any(isinstance(cells, str) for cells in given.values()):
        raise InputError("A dict here holds a list for each column. For words and their values, use from_dictionary.")
    columns = {
        str(name): as_list(cells) if isinstance(cells, set | frozenset) else items_of(str(name), cells)
        for name, cells in (given if isinstance(given, Mapping) else {"words": given}).items()
    }
    return DataTable(columns, range(max(map(len, columns.values()), default=0)), typed=True)


def _read(path: Path, keys: TableKeys, columns: Sequence[Column]) -> DataTable:
    if format_suffix(path) in (".txt", "") and not (columns or keys.header or keys.reader or keys.sheet):
        words = {at: line for at, line in enumerate(read_lines(path, keys.encoding), 1) if line.strip()}
        return DataTable({"words": list(words.values())}, list(words), has_header=False)
    names = [each for each in columns if isinstance(each, str)] or _HEADERS
    table = keys.read_table(path, [*columns, *names], names)
    if table.header_in_doubt:
        doubt = f"line {table.first_line} could be a header or a word"
        if len(table.columns) == 1:
            raise InputError(f"{doubt}. Set header=True or header=False.")
        warnings.warn(f"{path.name}: {doubt}. It is taken as a header; set header to say so.", CfcoreWarning, 3)
    return table


@component
class RandomWords(Generator):
    """Draws from a `WordList`, without replacement.

    words: the words.
    attributes: a list for each attribute, with a value for each word.
    """

    words: Items[str]
    attributes: Mapping[str, Sequence[Any]] = pydantic.Field(default_factory=dict)

    def batches(self, n: int, rng: np.random.Generator) -> Iterator[Drawn]:
        """Yield up to `n` words. Repeats would count as evidence that they are not."""
        yield self.draw(min(n, len(self.words)), rng)

    def draw(self, n: int, rng: np.random.Generator) -> Drawn:
        """Return `n` words and their attributes. Words repeat if there are fewer than `n`."""
        rows = np.resize(rng.permutation(len(self.words)), n).tolist()
        attributes = {name: [column[row] for row in rows] for name, column in self.attributes.items()}
        return [self.words[row] for row in rows], attributes
