"""The rules that concept files keep. They ask more than loading one does, as others will rely on it."""

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from unittest import SkipTest

import cfcore_authoring.samples as samples
from cfcore import Check, Concept, InputError, resolve
from cfcore.toolkit import located, read_text, some_of
from cfcore_authoring.conformance.exercises import run_on_samples
from cfcore_authoring.conformance.rules import Remark, Rule

_SHOWN = 4


class ConceptFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def __str__(self) -> str:
        return str(self.path)

    @functools.cached_property
    def _read(self) -> tuple[Concept, list[str]]:
        try:
            return Concept.load_with_duplicates(self.path)
        except InputError:
            raise SkipTest("it must load first") from None

    @property
    def concept(self) -> Concept:
        return self._read[0]

    @property
    def duplicates(self) -> list[str]:
        return self._read[1]


def _loads(file: ConceptFile) -> Iterator[str]:
    if len(Concept.load_with_duplicates(file.path)[0].groups) < 2:
        yield "groups: there is only one, so nothing can be swapped."


def _forms(file: ConceptFile) -> Iterator[str]:
    groups = file.concept.groups
    for form in file.concept.forms:
        owners = [group for group in groups if form in groups[group]]
        for group in (group for group in groups if group not in owners):
            yield f"groups.{group}.{form}: this form is missing, though there is one for {some_of(owners, 3)}."


def _credit(file: ConceptFile) -> Iterator[str]:
    if not file.concept.sources:
        yield "sources: this is missing."
    if not (file.concept.licence or "").strip():
        yield "licence: this is missing."


def _swaps(file: ConceptFile) -> Iterator[str | Remark]:
    if file.duplicates or len(file.concept.groups) < 2:
        raise SkipTest("it must have two groups and no duplicate first")
    concept, sentences_file = file.concept, file.path.with_suffix(".txt")
    with located(sentences_file):
        lines = read_text(sentences_file).split("\n") if sentences_file.exists() else []
    sentences = [line.strip() for line in lines if line.strip()]
    audit = {
        "use": "bias",
        "model": "my_project:sentiment",
        "lang": concept.lang,
        "concepts": [str(file.path.absolute())],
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


class ConceptFolder:
    """The files of a pack or a folder, by the name of their concept."""

    def __init__(self, label: str, files: Mapping[str, Sequence[Path]]) -> None:
        self._label = label
        self.files = {name: list(map(ConceptFile, paths)) for name, paths in files.items()}

    def __str__(self) -> str:
        return self._label


def _one_file_each(folder: ConceptFolder) -> Iterator[str]:
    for name, files in folder.files.items():
        first: dict[str, ConceptFile] = {}
        for file in files if len(files) > 1 else ():
            if (other := first.setdefault(file.concept.lang, file)) is not file:
                yield f"{other} and {file} both hold {name!r} in {file.concept.lang!r}."


ONE_FILE_EACH = Rule(
    "has one file for a name and language", _one_file_each, "Merge the files, or change one's name key."
)
FILE_RULES: Sequence[Rule[ConceptFile]] = (
    Rule("loads", _loads, "Correct that key. A file needs lang, and groups: a table of forms for each of two or more."),
    Rule(
        "has no duplicate keyword",
        lambda file: file.duplicates,
        "Keep each keyword in one group, once. One that truly belongs to several goes under shared.",
    ),
    Rule(
        "gives every group every form",
        _forms,
        "Add the word, or drop the form from all groups. A text that lacks one swap is left out of group_effect.",
    ),
    Rule(
        "names its sources and licence",
        _credit,
        'Above the groups, say where the words come from and how others may use them: sources = ["..."] and '
        'licence = "CC-BY-4.0".',
    ),
    Rule(
        "swaps",
        _swaps,
        "Write keywords as they stand in texts. The sentences in a .txt file of the same name must hold some of them.",
    ),
)
