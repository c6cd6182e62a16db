"""Read faker's providers directly. Its own look-up silently falls back to US English."""

import functools
import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cfcore_text.generators.entities.base import Uniforms
from cfcore_text.generators.entities.catalogue import Catalogue
from cfcore_text.generators.entities.full_locale import FullLocale, expand_locale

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
