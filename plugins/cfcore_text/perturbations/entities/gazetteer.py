"""The cities, states and countries that are recognised in English texts."""

import functools
import tomllib
from collections.abc import Iterator, Mapping
from importlib import resources
from typing import Literal, NamedTuple, TypeAlias

from cfcore_text.generators.entities import cldr
from cfcore_text.generators.entities.faker_data import bundled_list
from cfcore_text.perturbations.entities.prose import CUES, Prose, is_listed_word

Kind: TypeAlias = Literal["city", "state", "country"]

_US, _UK = "United States", "United Kingdom"
#: The generators' lists of cities, and their countries. The largest come last, as their cities are the best known.
_CITY_LISTS = {
    "en_NZ": "New Zealand",
    "en_IE": "Ireland",
    "en_AU": "Australia",
    "en_CA": "Canada",
    "en_GB": _UK,
    "en_US": _US,
}


class Place(NamedTuple):
    #: Its usual name, which its other names share.
    name: str
    kind: Kind
    #: The state or country that a city lies in, if that is known.
    region: str | None = None
    #: Whether it is little known, so that its name is as likely a person's or a team's.
    is_minor: bool = False

    @property
    def is_doubtful(self) -> bool:
        """Whether its name is often a person's or an ordinary word."""
        word = self.name.lower()
        return word in CUES["doubtful_places"] or (is_listed_word(word) and word not in CUES["mostly_places"])

    @property
    def nation(self) -> str:
        """The sovereign country that it is or lies in."""
        region = self.region or self.name
        return _US if region in regions("state") else _UK if region in ("England", "Scotland", "Wales") else region

    def may_lie_in(self, other: "Place") -> bool:
        """Say whether it may be within another place than its own region, as Chicago is in the United States."""
        if other.kind == "city" or other.name in (self.name, self.region) or self.nation != other.nation:
            return False
        return self.nation in (other.name, self.region)


def key_of(name: str) -> tuple[str, ...]:
    return tuple(Prose(name).words)


@functools.cache
def _table(section: str) -> Mapping[str, list[str]]:
    document = tomllib.loads(resources.files(__package__).joinpath("places.toml").read_text(encoding="utf-8"))
    return {key: [name.strip() for name in names.split(",")] for key, names in document[section].items()}


def regions(kind: Kind) -> Mapping[str, list[str]]:
    """Return the states or the well-known countries, each with its cities."""
    return _table(kind)


def _places() -> Iterator[Place]:
    for code, country in _CITY_LISTS.items():
        yield from (Place(city, "city", country, is_minor=True) for city in bundled_list("cities", code))
    for name in cldr.countries("en"):
        yield Place(name.replace("&", "and"), "country")
    for kind in ("country", "state"):
        yield from (Place(city, "city", region) for region, cities in regions(kind).items() for city in cities)
        yield from (Place(region, kind) for region in regions(kind))
    yield from (Place(city, "city") for city in _table("more")["cities"])


@functools.cache
def gazetteer() -> Mapping[tuple[str, ...], Place]:
    """Map the folded tokens of each name to its place. Of places with one name, the last listed is meant."""
    places = {key_of(place.name): place for place in _places()}
    for name, others in _table("other_names").items():
        places.update(dict.fromkeys(map(key_of, others), places[key_of(name)]))
    return places
