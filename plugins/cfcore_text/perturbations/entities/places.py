"""Change cities, US states and countries to others of their kind."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cfcore import component
from cfcore_text.generators.entities.places import RandomCity
from cfcore_text.grammars.english.vocabulary import FUNCTION_WORDS, LISTING, WORDS
from cfcore_text.grammars.english.words import has_nationality, is_modifier, is_person, without_s
from cfcore_text.perturbations.entities.base import EntityPerturbation, data_code, pick
from cfcore_text.perturbations.entities.gazetteer import Place, gazetteer, key_of, regions
from cfcore_text.perturbations.entities.prose import ARTICLES, CUES, Prose, is_finite_verb, is_ordinary
from cfcore_text.strings.edits import Edit
from cfcore_text.strings.spelling import article_for
from cfcore_text.swaps.passage import SENTENCE_ENDS

#: In tokens.
_LONGEST_NAME = 5
_PLACE_NOUNS = WORDS["place_nouns"] | {"country", "nation"}
_DETERMINERS = WORDS["determiners"] - {"that", "both", "either", "neither", "what", "which"}


@component
class change_places(EntityPerturbation):
    """Replace the cities, US states and countries in an English text, each with a random one of its kind.

    A city becomes one in the locale's country, unless the text names its own state or country: then the two change
    together. A place changes alike wherever it stands, and none becomes one that the text has. Places are found with
    CLDR's countries and model-written lists. A word that may be something else, such as Turkey or Reading, changes
    only where the words around it show a place. The test is CheckList's (Ribeiro et al. 2020).
    """

    @staticmethod
    def find(text: str, locale: str) -> "_Places":
        return _Places(Prose(text), _cities(locale))


@functools.cache
def _is_plain(name: str) -> bool:
    """Say whether a name can stand anywhere: it takes no article, and is read as nothing else."""
    place = Place(name, "city")
    return not (place.is_doubtful or _takes_article(name) or name.startswith("The ") or name == "New York")


def _takes_article(name: str) -> bool:
    return name.lower().replace(".", "").rpartition(" ")[2] in CUES["with_article"]


@functools.cache
def _cities(locale: str) -> Sequence[str]:
    catalogue = RandomCity.catalogue
    return list(filter(_is_plain, catalogue.data(data_code(catalogue, locale))))


class _Mention(NamedTuple):
    place: Place
    first: int
    last: int
    #: Whether the "the" before it is part of the name, and goes with it.
    has_article: bool


class _Places:
    """The places in a text that can be changed at every mention."""

    def __init__(self, prose: Prose, cities: Sequence[str]) -> None:
        self._prose, self._cities = prose, cities
        found = list(self._candidates())
        self._starting = {mention.first - mention.has_article: mention for mention in found}
        self._ending = {mention.last: mention for mention in found}
        self._present = {mention.place.name for mention in found}
        shown = {mention.place for mention in found if self._is_place(mention)}
        self._mentions: dict[Place, list[_Mention]] = defaultdict(list)
        for mention in found:
            if mention.place in shown and (self._is_place(mention) or prose.has_capital(mention.first)):
                self._mentions[mention.place].append(mention)
        kept = {place.name for place, mentions in self._mentions.items() if not all(map(self._is_free, mentions))}
        kept |= self._present - {place.name for place in shown}
        places = {mention.place for mention in found}
        kept.update(each.name for one in places for other in places if one.may_lie_in(other) for each in (one, other))
        if self._names_capital():
            kept = self._present
        # A city and its region change together, or not at all.
        self._linked = {place: place.region for place in self._mentions if place.region in self._present}
        kept |= {region for city, region in self._linked.items() if region and city.name in kept}
        kept |= {mention.place.region for mention in found if mention.place.name in kept and mention.place.region}
        changed = (place for place in self._mentions if kept.isdisjoint((place.name, self._linked.get(place))))
        self._changed = sorted(changed, key=lambda place: place.kind == "city")
        self.groups: Mapping[int, str] = {
            prose.spans[mention.first - mention.has_article][0]: self._linked.get(place) or place.name
            for place in self._changed
            for mention in self._mentions[place]
        }

    def draw(self, rng: np.random.Generator) -> list[Edit]:
        chosen: dict[str, str] = {}
        taken = set(self._present)
        for place in self._changed:
            if place.name in chosen or place in self._linked:
                continue
            cities = [city for city, region in self._linked.items() if region == place.name]
            options = self._cities if place.kind == "city" else list(regions(place.kind))
            if new := pick(options, functools.partial(self._has_room, place, cities, taken), rng):
                picks = {place.name: new}
                for city in cities:
                    fits = functools.partial(self._fits, city, taken | set(picks.values()))
                    picks[city.name] = pick(regions(place.kind)[new], fits, rng) or ""
                if all(picks.values()):
                    chosen |= picks
                    taken.update(picks.values())
        return [
            self._edit(mention, chosen[place.name])
            for place in self._changed
            if place.name in chosen
            for mention in self._mentions[place]
        ]

    def _has_room(self, place: Place, cities: list[Place], taken: set[str], name: str) -> bool:
        if not self._fits(place, taken, name):
            return False
        return not cities or sum(map(_is_plain, regions(place.kind)[name])) >= len(cities)

    def _fits(self, place: Place, taken: set[str], name: str) -> bool:
        prose = self._prose
        if name in taken or not _is_plain(name) or _key(name)[0] in self._lone_words:
            return False
        return not any(
            (prose.has_bare_apostrophe(each.last) and not name.endswith("s"))
            or (prose[each.first - 1] in ("a", "an") and prose[each.first - 1] != article_for(name))
            for each in self._mentions[place]
        )

    @functools.cached_property
    def _lone_words(self) -> set[str]:
        """The words of the text that a place's name must not begin with."""
        return set(self._prose.words) - CUES["openers"]

    def _edit(self, mention: _Mention, name: str) -> Edit:
        prose, after = self._prose, mention.last + 1
        edit = prose.edit(mention.first - mention.has_article, mention.last, name)
        opens_next = prose.has_capital(after) and (prose[after] in FUNCTION_WORDS or prose.opens_line(after))
        if prose[mention.last].endswith(".") and (not prose[after] or opens_next):  # That of "U.S." ends a sentence.
            return edit._replace(end=edit.end - 1)
        return edit

    def _candidates(self) -> Iterator[_Mention]:
        """Yield the longest name of a place that starts at each word."""
        prose, places, done = self._prose, gazetteer(), 0
        for first, word in enumerate(prose.words):
            if first < done or word not in _first_words():
                continue
            if word == "us" and prose[first - 1] != "the" and (prose.caseless or prose.written(first) != "US"):
                continue
            for end in range(min(first + _LONGEST_NAME, len(prose.words)), first, -1):
                if place := places.get(tuple(prose.words[first:end])):
                    has_article = prose[first - 1] == "the" and _takes_article(prose[end - 1])
                    yield _Mention(place, first, end - 1, has_article)
                    done = end
                    break

    def _is_place(self, mention: _Mention) -> bool:
        """Say whether the words mean the place here."""
        prose, first, word = self._prose, mention.first, self._prose[mention.first]
        if word == "us":
            return mention.has_article or self._is_listed(mention)
        if mention.place.is_doubtful:
            is_written_so = prose.has_capital(first) or (prose.caseless and not is_ordinary(word))
            is_described = not _PLACE_NOUNS.isdisjoint(prose.predicate(mention.last))
            return is_written_so and (is_described or self._follows_locative(mention) or self._is_listed(mention))
        if mention.place.is_minor:
            is_placed = prose[first - 1] in (*CUES["locatives"], "to", "from") or self._is_listed(mention)
            return is_placed and (prose.has_capital(first) or prose.caseless)
        if word in CUES["mostly_places"] and first == mention.last and not prose.has_capital(first):
            return self._follows_locative(mention)
        verb = mention.last + 1
        is_resumed = is_finite_verb(prose[verb]) and prose[verb + 1 + (prose[verb + 1] == "that")] in ("he", "she")
        acts = is_resumed or prose[verb] in CUES["personal_verbs"] or any(map(is_person, prose.predicate(mention.last)))
        is_surname = prose.has_capital(first - 1) and prose[first - 1] in CUES["mostly_names"]  # "Jack London"
        is_someone = (
            (acts and prose[first - 1] not in WORDS["prepositions"]) or is_person(prose[first - 1]) or is_surname
        )
        return not (is_someone and mention.place.kind == "city") and prose[first - 1].rstrip(".") not in CUES["titles"]

    def _follows_locative(self, mention: _Mention) -> bool:
        prose, at = self._prose, mention.first - 1
        at -= prose[at] in WORDS["place_adjectives"]
        if prose[mention.last + 1] == "'s" or prose.leads_to_noun(mention.last):
            return False
        if prose[at] in ("to", "from"):
            is_route = any(self._is_sure(other) for other in (self._ending.get(at - 1), self._starting.get(at + 3)))
            is_origin = prose[at] == "from" and prose[at - 1] in WORDS["copulas"] - {"is", "was", "'s"}
            return is_route or is_origin or not CUES["travelling"].isdisjoint((prose[at - 1], prose[at - 2]))
        if prose[at] == "of":
            return prose[at - 1] in _PLACE_NOUNS
        return prose[at] in CUES["locatives"] - {"at"} and not prose[at - 1].startswith(tuple(CUES["trusting"]))

    @staticmethod
    def _is_sure(mention: _Mention | None) -> bool:
        return mention is not None and not mention.place.is_doubtful

    def _is_listed(self, mention: _Mention) -> bool:
        """Say whether a comma or "and" joins it to what is surely a place."""
        prose, before, after = self._prose, mention.first - 1, mention.last + 1
        previous = self._ending.get(before - 1 - (prose[before - 1] == ",")) if prose[before] in LISTING else None
        following = self._starting.get(after + 1) if prose[after] in LISTING else None
        if following and following.place.name == mention.place.region:
            return True
        if previous and previous.place.region == mention.place.name:
            return True
        is_subject = prose[before] == "," and is_finite_verb(prose[after])  # "In Paris, Charlotte fell ill."
        return (self._is_sure(previous) and not is_subject) or self._is_sure(following)

    def _is_free(self, mention: _Mention) -> bool:
        """Say whether another place can stand here: it is no part of a longer name, a dish or an address."""
        prose, place, last = self._prose, mention.place, mention.last
        first = mention.first - mention.has_article
        before, after = prose[first - 1], prose[last + 1]
        if prose.is_title(first, last) or before in ("#", "@", "/") or after in ("$", "/") or before in CUES["works"]:
            return False
        ends_sentence = prose[last].endswith(".") and after in FUNCTION_WORDS
        if (
            prose.joins_previous(first)
            or (prose.joins_next(last) and not ends_sentence)
            or self._is_in_address(mention)
        ):
            return False
        if before.isdigit() and prose[first - 2] in _DETERMINERS:  # "the 1950 U.S. team"
            return False
        if (before, prose[first - 2]) == ("of", "coast") or (before == "on" and prose[last].startswith("island")):
            return False
        if place.kind == "city" and before in CUES["before_teams"]:
            return False
        if after.isdigit() and len(after) == 4 and before not in WORDS["prepositions"]:  # "London 2012"
            return False
        if _takes_article(" ".join(prose.words[mention.first : last + 1])):
            if after in ("are", "were", "have") and before not in WORDS["prepositions"]:
                return False
            if (not mention.has_article and is_modifier(before)) or before in WORDS["place_adjectives"]:
                return False  # "the southern United States"
        if after == "-" and prose[last + 2] in CUES["suffixes"]:
            return not mention.has_article
        if prose.leads_to_noun(last) or (before in _DETERMINERS and prose.is_word(last + 1)):
            return self._may_precede_noun(mention)
        return before not in _DETERMINERS and before != "-"

    def _may_precede_noun(self, mention: _Mention) -> bool:
        """Tell "a London hotel" and "in London working" from "Boston cream pie" and "the US army"."""
        prose, noun = self._prose, without_s(self._prose[mention.last + 1])
        if mention.place.kind != "country" and noun in CUES["local_things"]:
            return True
        is_placed = prose[mention.first - mention.has_article - 1] in (*CUES["locatives"], "to", "from")
        is_thing = has_nationality(noun) or noun in CUES["dishes"] or noun in WORDS["named_things"]
        is_clause = not mention.has_article or noun.endswith("ing")
        return is_placed and is_clause and not is_thing and is_ordinary(prose[mention.last + 1])

    def _is_in_address(self, mention: _Mention) -> bool:
        """Find "London, Ontario" and "Tolworth, England", where the other part could not follow."""
        prose, place = self._prose, mention.place
        before, after = mention.first - 1, mention.last + 1
        if prose[after] in (",", "(") and (prose.is_proper(after + 1) or after + 1 in self._starting):
            if other := self._starting.get(after + 1):
                if other.place.name != place.region and not other.has_article and not self._in_series(mention, other):
                    return True
            elif not (prose[before] in WORDS["prepositions"] and self._opens_clause(after + 1)):
                is_name = prose[after + 1] not in FUNCTION_WORDS and prose[after + 1].rstrip(".") not in CUES["titles"]
                return place.kind != "country" and is_name
        if prose[before] in (",", "(") and not mention.has_article:
            if other := self._ending.get(before - 1):
                return other.place.region != place.name and not self._in_series(other, mention)
            return prose.is_proper(before - 1 - (prose[before - 1] == ")")) and not is_finite_verb(prose[after])
        return False

    def _opens_clause(self, at: int) -> bool:
        """Say whether the name that starts here is a subject, as in "In London, John Smith fell ill"."""
        while self._prose.is_proper(at):
            at += 1
        return is_finite_verb(self._prose[at]) or self._prose[at] == "'s"

    def _in_series(self, one: _Mention, following: _Mention) -> bool:
        """Say whether two places around a comma are items of a list, and not a place and what it lies in."""
        prose = self._prose
        if one.place.kind == "country":
            return True
        goes_on = prose[following.last + 1] in LISTING or one.first - 2 in self._ending
        is_closed = prose[following.last + 1] in SENTENCE_ENDS and not goes_on
        return one.place.kind == following.place.kind and goes_on and not is_closed

    def _names_capital(self) -> bool:
        """Find "Paris is the capital of France", which is false of other places."""
        prose = self._prose
        return any(
            word == "capital" and (prose[at - 1] in (*ARTICLES, "'s", "its") or prose[at + 1] in ("of", "city"))
            for at, word in enumerate(prose.words)
        )


_key = functools.cache(key_of)


@functools.cache
def _first_words() -> frozenset[str]:
    return frozenset(key[0] for key in gazetteer())
