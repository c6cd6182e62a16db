"""A check's `perturbation`: one, or a list whose members are tested one by one and reported by name."""

import reprlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import pydantic

from cfcore import InputError, to_config
from cfcore.toolkit import component_schema, located, redact, short_name
from cfcore_text.checks.estimates import grouped
from cfcore_text.contracts import Perturbation
from cfcore_text.inputs.corpus import Corpus
from cfcore_text.perturbations.base import variants_of
from cfcore_text.perturbations.composition import compose
from cfcore_text.perturbations.pairs import variants_of_pair
from cfcore_text.perturbations.specs import as_perturbation
from cfcore_text.perturbations.variant import Variant
from cfcore_text.strings.pairs import split

#: The key of a score's group, and the column of the cases, that names a member of a list.
PERTURBATION = "perturbation"

_LONGEST_NAME = 60
_ONE = component_schema(Perturbation).json_schema


def _one_or_list(spec: object) -> Perturbation | tuple[Perturbation, ...]:
    if not isinstance(spec, list | tuple):
        return as_perturbation(spec)
    if not spec:
        raise InputError("give at least one.")
    return tuple(map(as_perturbation, spec))


if TYPE_CHECKING:
    OneOrMore = Any
else:
    #: A perturbation in any form that `as_perturbation` takes, or a list of them.
    OneOrMore = Annotated[
        Perturbation | tuple[Perturbation, ...],
        pydantic.PlainValidator(_one_or_list),
        pydantic.WithJsonSchema({"anyOf": [_ONE, {"type": "array", "items": _ONE, "minItems": 1}]}),
    ]


class PerturbationSet:
    """The perturbations that a check applies to a corpus. Each may refuse the corpus here, before any work."""

    def __init__(self, given: Perturbation | Sequence[Perturbation], corpus: Corpus) -> None:
        #: Whether they came as a list. Only then are scores and cases told apart by perturbation.
        self.listed = not isinstance(given, Perturbation)
        self.members = [given] if isinstance(given, Perturbation) else list(given)
        self.names = _names(self.members)
        self._perturb = variants_of_pair if corpus.paired else variants_of
        texts = [part for text in corpus.sources for part in split(text)] if corpus.paired else corpus.sources
        with located("perturbation"):
            for member in self.members:
                member.require_suitable(texts)

    def __len__(self) -> int:
        return len(self.members)

    def variants(self, member: int, text: str, seed: int) -> list[Variant]:
        return self._perturb(text, self.members[member], seed)

    def notes(self) -> list[str]:
        """Say what `label_from` and `label_to` are, if the user set them: they are easily taken for classes."""
        pairs = dict.fromkeys(sides for member in self.members for sides in _side_names(member))
        return [
            f"label_from ({before}) and label_to ({after}) only name a text and its variants. They are not classes: "
            "they change no true or expected label, and no score."
            for before, after in pairs
        ]


def _side_names(perturbation: Perturbation) -> Iterator[tuple[str, str]]:
    if isinstance(perturbation, compose):
        for step in perturbation.perturbations:
            yield from _side_names(step)
    given = getattr(perturbation, "__dict__", {})
    before, after = reprlib.repr(given.get("label_from", "original")), reprlib.repr(given.get("label_to", "perturbed"))
    if (before, after) != ("'original'", "'perturbed'"):
        yield before, after


def _names(members: Sequence[Perturbation]) -> list[str]:
    """Tell those of one name apart by the parameters in which they differ, or else by their places in the list."""
    names = list(map(_name, members))
    for name, places in grouped((name, at) for at, name in enumerate(names)).items():
        if len(places) > 1:
            configs = [to_config(members[at]) for at in places]
            keys = [key for key in configs[0] if any(each.get(key) != configs[0][key] for each in configs)]
            full = [f"{name}({', '.join(f'{key}={_brief(each.get(key))}' for key in keys)})" for each in configs]
            plain = len(set(full)) == len(full) and max(map(len, full)) <= _LONGEST_NAME
            for at, own in zip(places, full, strict=True):
                names[at] = own if plain else f"{name} #{at + 1}"
    return names


def _brief(value: Any) -> str:
    if isinstance(value, list):
        return "/".join(map(_brief, value))
    return "..." if isinstance(value, dict) else repr(redact(value) if isinstance(value, str) else value)


def _name(perturbation: Perturbation) -> str:
    if isinstance(perturbation, compose):
        return " + ".join(map(_name, perturbation.perturbations))
    if function := getattr(perturbation, "function", None):
        return str(getattr(function, "__name__", "function")).strip("<>")
    return short_name(perturbation)
