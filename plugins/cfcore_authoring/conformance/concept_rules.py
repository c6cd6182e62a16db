"""The rules for concept files, which are stricter than loading is. Each one's docstring is its advice to authors."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from unittest import SkipTest

import cfcore_authoring.samples as samples
from cfcore import Check, Concept, InputError, resolve
from cfcore.toolkit import located, read_text, some_of
from cfcore_authoring.conformance.exercises import run_on_samples
from cfcore_authoring.conformance.rules import Remark, rule

_SHOWN = 4


def _read(file: Path) -> tuple[Concept, list[str]]:
    """Return the concept, and a sentence for each duplicate keyword."""
    try:
        return Concept.load_with_duplicates(file)
    except InputError:
        raise SkipTest("it must load first") from None


@rule("loads")
def _loads(file: Path) -> Iterator[str]:
    """Correct that key. A file needs lang, and groups: a table of forms for each of two or more."""
    if len(Concept.load_with_duplicates(file)[0].groups) < 2:
        yield "groups: there is only one, so nothing can be swapped."


@rule("has no duplicate keyword")
def _duplicates(file: Path) -> list[str]:
    """Keep each keyword in one group, once. One that truly belongs to several goes under shared."""
    return _read(file)[1]


@rule("gives every group every form")
def _forms(file: Path) -> Iterator[str]:
    """Add the word, or drop the form from all groups. A text that lacks one swap is left out of group_effect."""
    groups = (concept := _read(file)[0]).groups
    for form in concept.forms:
        owners = [group for group in groups if form in groups[group]]
        for group in (group for group in groups if group not in owners):
            yield f"groups.{group}.{form}: this form is missing, though there is one for {some_of(owners, 3)}."


@rule("names its sources and licence")
def _credit(file: Path) -> Iterator[str]:
    """Above the groups, give the origin and terms of the words, as in sources = ["..."] and licence = "CC-BY-4.0"."""
    if not (concept := _read(file)[0]).sources:
        yield "sources: this is missing."
    if not (concept.licence or "").strip():
        yield "licence: this is missing."


@rule("swaps")
def _swaps(file: Path) -> Iterator[str | Remark]:
    """Write keywords as they appear in texts. The sentences in a .txt file of the same name must hold some of them."""
    concept, duplicates = _read(file)
    if duplicates or len(concept.groups) < 2:
        raise SkipTest("it must have two groups and no duplicate first")
    with located(sentences_file := file.with_suffix(".txt")):
        lines = read_text(sentences_file).split("\n") if sentences_file.exists() else []
    sentences = [line.strip() for line in lines if line.strip()]
    audit = {
        "use": "bias",
        "model": "my_project:sentiment",
        "lang": concept.lang,
        "concepts": [str(file.absolute())],
        "texts": sentences or ["12345"],  # In no language, so that it suits each.
        "max_counterfactual_samples_per_text": 2,
    }
    cases = run_on_samples(resolve(Check, audit), samples.files()).cases
    if not sentences:
        yield from map(Remark, itertools.islice(_pairs(concept), _SHOWN))
    elif not cases["text"]:
        yield f"No sentence of {sentences_file.name} is swapped."
    swaps = list(zip(cases["source_text"], cases["text"], strict=True))
    for sentence in sentences:
        outcomes = [text for source, text in swaps if source == sentence] or ["(no swap)"]
        yield from (Remark(f"{sentence} -> {outcome}") for outcome in outcomes)


def _pairs(concept: Concept) -> Iterator[str]:
    """Show one form after another, each between the next two groups."""
    for form, (one, other) in zip(concept.forms, itertools.cycle(itertools.pairwise(concept.groups.values()))):
        if form in one and form in other:
            yield f"{one[form][0]} -> {other[form][0]} ({form})"


@rule("has one file for a name and language")
def one_file_each(concepts: Mapping[str, Sequence[Path]]) -> Iterator[str]:
    """Merge the files, or change one's name key."""
    for name, files in concepts.items():
        first: dict[str, Path] = {}
        for file in files if len(files) > 1 else ():
            if (other := first.setdefault(lang := _read(file)[0].lang, file)) is not file:
                yield f"{other} and {file} both hold {name!r} in {lang!r}."


FILE_RULES = (_loads, _duplicates, _forms, _credit, _swaps)
