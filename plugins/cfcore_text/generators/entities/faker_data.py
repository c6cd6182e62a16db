"""Read faker's providers and cfcore's own lists of names. faker's own look-up silently falls back to US English."""

import functools
import importlib
import pkgutil
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources
from typing import Any

import regex

from cfcore_text.generators.entities.base import Uniforms
from cfcore_text.generators.entities.catalogue import Catalogue, FullLocale, expand_locale

#: faker's en_MS is Malaysia, not Montserrat.
_MISNAMED = {"en_MS": "en_MY"}
#: es_CA is Catalonia, not Canada, and half of it is es_ES. The others are old names of fr_CA and fil_PH.
_IGNORED = {"es_CA", "fr_QC", "tl_PH"}


@dataclass(frozen=True)
class FakerCatalogue(Catalogue):
    #: The package of faker.providers that has the data.
    topic: str = field(kw_only=True)

    def codes(self) -> Mapping[FullLocale, str]:
        return codes(self.topic)


def locale_of(code: str) -> FullLocale:
    return expand_locale(_MISNAMED.get(code, code))


@functools.cache
def codes(topic: str) -> Mapping[FullLocale, str]:
    """Return the locales that have a provider for a topic. A provider may still lack the data."""
    package = importlib.import_module(f"faker.providers.{topic}")
    found = {module.name for module in pkgutil.iter_modules(package.__path__)} - _IGNORED
    # In this order en_US replaces en, which is only a base class for others.
    return {locale_of(code): code for code in sorted(found)}


def provider(topic: str, code: str) -> Any:
    return importlib.import_module(f"faker.providers.{topic}.{code}").Provider


def defines(topic: str, code: str, *names: str) -> bool:
    """Tell whether a provider defines any of the attributes, or inherits one from a locale of the same country."""
    country = code.partition("_")[2]
    return any(
        name in vars(cls)
        for cls in provider(topic, code).__mro__
        if cls.__module__.endswith((f".{code}", f"_{country}"))
        for name in names
    )


def fill_formats(
    topic: str, code: str, uniforms: Uniforms, make: Callable[[Any], str], **formatters: Sequence[str]
) -> list[str]:
    """Return ``make(faker)`` for each row of `uniforms`, from a faker that nothing else uses or seeds.

    Each keyword replaces a field of faker's formats with a choice from the given texts.
    """
    from faker import Factory

    # Streets and buildings are named after people and, in en_PH, after things that "misc" lists.
    faker = Factory.create(code, providers=[f"faker.providers.{name}" for name in ("misc", "person", topic)])
    for name, texts in formatters.items():
        faker.set_formatter(name, lambda texts=texts: faker.random.choice(texts))
    return [make(faker.seed_instance(int(fraction * 2**53))) for fraction in uniforms[:, 0]]


_LETTERS = r"\p{L}[\p{L}\p{M}\N{ZERO WIDTH JOINER}]*"
_JOINT = r"(?:[- '\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}]| 't |(?<=St)\. )"
_NAME = regex.compile(rf"(?:'(?=[st][- ]))?{_LETTERS}(?:{_JOINT}{_LETTERS})*")
_LATIN, _NOT_LATIN = regex.compile(r"\p{Latin}"), regex.compile(r"[^\P{L}\p{Latin}]")
_TWO_CAPITALS = regex.compile(r"\p{Lu}{2}")


def clean_names(entries: Iterable[str]) -> tuple[str, ...]:
    """Return each name once, without those that have initials, remarks, stray marks, odd capitals or two scripts.

    They are sorted, as some of faker's lists are in an order that changes with the hash seed.
    """
    return tuple(sorted(filter(_is_name, {entry.strip() for entry in entries})))


def _is_name(text: str) -> bool:
    misspelt = _LATIN.search(text) and (_NOT_LATIN.search(text) or text.islower())
    return bool(_NAME.fullmatch(text)) and not misspelt and not _TWO_CAPITALS.search(text)


def bundled_list(section: str, code: str) -> tuple[str, ...]:
    """Return a locale's entries in a section of lists.toml, if it has any."""
    text = _sections()[section].get(code)
    return tuple(entry.strip() for entry in text.split(",")) if text else ()


@functools.cache
def _sections() -> Mapping[str, Mapping[str, str]]:
    return tomllib.loads(resources.files(__package__).joinpath("lists.toml").read_text(encoding="utf-8"))
