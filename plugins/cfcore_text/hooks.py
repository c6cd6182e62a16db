"""The hooks through which plugins add components and word lists for texts."""

from collections.abc import Mapping, Sequence
from os import PathLike

from cfcore import hookspec


@hookspec(packs="cfcore_text.concepts.packs:installed_files")
def cfcore_concepts() -> Mapping[str, PathLike[str] | str | Sequence[PathLike[str] | str]] | None:
    """Name concept files: tables of the terms that a bias audit swaps. A name may list a file for each language."""


@hookspec("cfcore_text.swaps.grammar:Grammar")
def cfcore_grammars() -> Mapping[str, type | str] | None:
    """Name subclasses of `Grammar`, which make swaps grammatical. The name is a language code, such as "nl"."""


@hookspec("cfcore_text.scorers.contract:Scorer")
def cfcore_scorers() -> Mapping[str, type | str] | None:
    """Name subclasses of `Scorer`, which turn a generative model's answers into numbers."""


@hookspec("cfcore_text.contracts:Generator")
def cfcore_generators() -> Mapping[str, type | str] | None:
    """Name subclasses of `Generator`, which make texts."""


@hookspec("cfcore_text.contracts:Perturbation")
def cfcore_perturbations() -> Mapping[str, type | str] | None:
    """Name subclasses of `Perturbation`, which vary a text."""
