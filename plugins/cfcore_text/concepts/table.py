"""A concept: a table of groups by forms."""

import dataclasses
import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import pydantic

from cfcore import InputError, component
from cfcore.toolkit import as_list, construct, located, suggest
from cfcore_text.concepts.packs import pack_files, read_toml

SCHEMA_VERSION = 1
_MAX_ALIASES = 30


def language(tag: object) -> str:
    """Return the language of a tag such as "en" or "de-AT"."""
    if not (match := re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", tag.lower()) if isinstance(tag, str) else None):
        raise InputError(f"expected a language code such as 'en' or 'de', but got {tag!r}.")
    return match[1]


def fold(text: str) -> str:
    """Return `text` without the differences that matching ignores: case, and how accents and apostrophes are spelt."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text.casefold()).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


def _words(given: object) -> list[str]:
    words = as_list(given)
    for word in words:
        if not isinstance(word, str) or not any(map(str.isalnum, word)):
            raise InputError(f"expected a word or a list of words, but got {word!r}.")
    return [word.strip() for word in words]


def read_groups(groups: object) -> dict[str, dict[str, list[str]]]:
    example = 'such as Muslim = { people = "Muslims", faith = "Islam" }'
    if not isinstance(groups, Mapping) or not groups:
        raise InputError(f"give a table of groups, {example}.")
    table: dict[str, dict[str, list[str]]] = {}
    for group, forms in groups.items():
        if not isinstance(forms, Mapping) or not forms:
            raise InputError(f"{group} must be a table of forms, {example}.")
        for form, cell in forms.items():
            with located(f"{group}.{form}"):
                if not (words := _words(cell)):
                    raise InputError("give a word, or leave the form out.")
            table.setdefault(group, {})[form] = words
    return table


Language = Annotated[str, pydantic.BeforeValidator(language)]
_Words = Annotated[tuple[str, ...], pydantic.BeforeValidator(_words)]


class Keyword(NamedTuple):
    """One word or phrase in a concept's table. A `Grammar` is given these; the class is cfcore's own.

    group, form: the row and the column of the table.
    text: the keyword as the table spells it.
    """

    group: str
    form: str
    text: str


@component
class Concept:
    """A table of the words for the groups of one protected attribute, such as religion, in each grammatical form.

    A bias audit looks for these keywords in texts, and replaces each with another group's keyword of the same form.
    The idea follows biaslyze's concepts; the table of groups by forms is cfcore's own.

    name: the name by which audits and results refer to the concept.
    lang: the code of its language, such as "en".
    groups: ``groups[group][form]`` is a keyword or a list of them. All are recognised, and a swap inserts the first.
    description, sources, licence: what the list covers, where its words come from, and how others may use it.
    target_only: groups that texts are swapped to but never from, as "they" is usually plural.
    shared: keywords that several groups share. In a text, one counts as a mention of the first of them.
    capitalised: keywords that count only with their capitals, such as "Turkey".
    of_people: keywords that count only where they describe a person, such as "black". They need a grammar.
    idioms: phrases that contain a keyword but don't mention its group, such as "French fries".
    control: True if the words are irrelevant, so that their effect is a baseline and never a finding.
    replaceable: True if a user's concept of the same name may replace this one.
    """

    name: Annotated[str, pydantic.Field(min_length=1)]
    lang: Language
    groups: Annotated[dict[str, dict[str, tuple[str, ...]]], pydantic.BeforeValidator(read_groups)]
    _: dataclasses.KW_ONLY
    description: str = ""
    sources: _Words = ()
    licence: str | None = None
    target_only: _Words = ()
    shared: _Words = ()
    capitalised: _Words = ()
    of_people: _Words = ()
    idioms: _Words = ()
    control: bool = False
    replaceable: bool = False

    def __post_init__(self) -> None:
        for group in self.target_only:
            if group not in self.groups:
                raise InputError(f"target_only: there is no group {group!r}. {suggest(group, self.groups)}")
        for clash, _ in clashes(self.keywords(), self.shared):
            raise InputError(f"{clash} Remove one, or list it under 'shared'.")
        known = {fold(keyword.text) for keyword in self.keywords()}
        for key in ("shared", "capitalised", "of_people"):
            for text in getattr(self, key):
                if fold(text) not in known:
                    raise InputError(f"{key}: {text!r} is not a keyword of any group that is looked for.")

    @property
    def forms(self) -> list[str]:
        """The forms that any group has, in order of appearance."""
        return list(dict.fromkeys(form for forms in self.groups.values() for form in forms))

    def keywords(self) -> Iterator[Keyword]:
        """Yield the keywords that are looked for."""
        return keywords_of(self.groups, self.target_only)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a TOML file whose keys are the parameters. The name defaults to the file's."""
        path = Path(path)
        with located(path):
            return construct(cls, read_parameters(path))

    @classmethod
    def load_with_duplicates(cls, path: str | PathLike[str]) -> tuple[Self, list[str]]:
        """Like `load`, but return a sentence on every duplicate keyword, instead of refusing the first."""
        parameters = read_parameters(Path(path))
        shared = as_list(parameters.get("shared", ()))
        if "groups" in parameters:
            with located("groups"):
                every = keywords_of(read_groups(parameters["groups"]), as_list(parameters.get("target_only", ())))
            parameters["shared"] = shared + [keyword.text for keyword in every]
        concept = construct(cls, parameters)
        # Within a phrase, matching takes a hyphen for a space.
        found = clashes(concept.keywords(), shared, lambda text: re.sub(r"[-\u2010\u2011\s]+", " ", fold(text)))
        cells = ((f"{group}.{form}", cell) for group, forms in concept.groups.items() for form, cell in forms.items())
        twice = (
            f"groups.{at}: {text!r} is listed twice."
            for at, cell in cells
            for text in dict.fromkeys(cell)
            if cell.count(text) > 1
        )
        return concept, [*(clash for clash, _ in found), *twice]

    @staticmethod
    def files_in(folder: str | PathLike[str]) -> dict[str, list[Path]]:
        """Return the concept files in and below a folder, by the name of their concept."""
        return pack_files(Path(folder))

    @classmethod
    def from_dict_keyword_list(cls, name: str, lang: str, keywords: Iterable[Mapping[str, Any]]) -> Self:
        """Build a concept from ``{"keyword": ..., "function": [...], "group": ...}`` mappings.

        Each function is a form. A keyword without a group is a group of its own. A "category" plays no part.
        """
        groups: dict[str, dict[str, list[str]]] = {}
        own_groups: dict[str, str] = {}
        for row, item in enumerate(as_list(keywords)):
            with located(f"keywords[{row}]"):
                text, forms, group = _read_item(item)
            group = group or own_groups.setdefault(fold(text), text)
            for form in forms:
                groups.setdefault(group, {}).setdefault(form, []).append(text)
        if not groups:
            raise InputError("keywords is empty.")
        return construct(cls, {"name": name, "lang": lang, "groups": groups})


def aliases_of(concepts: Iterable[Concept]) -> dict[str, list[str]]:
    """Return the keywords by which a reader may look for each group. One with very many, as a gender has, gets none."""
    aliases: dict[str, list[str]] = {}
    for group, forms in (each for concept in concepts for each in concept.groups.items()):
        words = dict.fromkeys(word for cell in forms.values() for word in cell if word != group)
        if 0 < len(words) <= _MAX_ALIASES:
            aliases.setdefault(group, []).extend(words)
    return aliases


def read_parameters(path: Path) -> dict[str, Any]:
    """Return the keywords of `Concept` that a file holds."""
    document = read_toml(path)
    if (version := document.pop("schema_version", 1)) != SCHEMA_VERSION:
        raise InputError(f"its schema_version is {version!r}, and this cfcore reads {SCHEMA_VERSION}.")
    return {"name": path.stem} | document


def keywords_of(groups: Mapping[str, Mapping[str, Iterable[str]]], target_only: Container[str]) -> Iterator[Keyword]:
    for group, forms in groups.items():
        if group not in target_only:
            yield from (Keyword(group, form, text) for form, cell in forms.items() for text in cell)


def clashes(
    keywords: Iterable[Keyword], shared: Iterable[str], key: Callable[[str], str] = fold
) -> Iterator[tuple[str, Keyword]]:
    """Yield each keyword that an earlier group has too, after a sentence that says so, unless it is `shared`."""
    owners: dict[str, str] = {}
    allowed = set(map(key, shared))
    for keyword in keywords:
        group, form, text = keyword
        if (owner := owners.setdefault(key(text), group)) != group and key(text) not in allowed:
            yield f"groups.{group}.{form}: {text!r} is also a keyword of {owner}.", keyword


def _read_item(item: object) -> tuple[str, list[str], str | None]:
    keys = ("keyword", "function", "functions", "group", "category")
    if not isinstance(item, Mapping) or not isinstance(item.get("keyword"), str):
        raise InputError(f"expected a mapping such as {{'keyword': 'Hans', 'function': ['name']}}, but got {item!r}.")
    for key in item:
        if key not in keys:
            raise InputError(f"unknown key {key!r}. {suggest(key, keys)}")
    [text] = _words(item["keyword"])
    forms = _words(item.get("function") or item.get("functions") or "word")
    group = item.get("group")
    if not isinstance(group, str | None):
        raise InputError(f"group must be one name, but got {group!r}.")
    return text, forms, group
