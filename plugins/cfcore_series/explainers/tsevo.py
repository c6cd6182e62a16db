"""The TSEvo explainer, which evolves counterfactuals with a genetic algorithm."""

import dataclasses
import itertools
import zlib
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from cfcore import Floats, component, resolve
from cfcore.toolkit import Count, Integer, Items, Number
from cfcore_series.contracts import Distance
from cfcore_series.explainers.search import Search, SearchingExplainer
from cfcore_series.numerics.pareto import fronts
from cfcore_series.series import Indices

Mutation = Literal["opposing", "frequency", "gaussian"]
_Rate = Annotated[Number, Field(ge=0, le=1)]

_REFERENCES = 1000
#: What a Fourier transform and its inverse may leave behind, as a share of a channel's largest value.
_ROUNDING = 1e-13


@component
class TSEvo(SearchingExplainer):
    """Evolve counterfactuals with the genetic algorithm NSGA-II (Höllig et al. 2022).

    Its three objectives are the wanted class, few changed cells and a small change. It draws on references, which are
    the training series that the model puts in another class, or in the target class. Unlike in the paper, the first
    generation holds whole references and windows of them, and a mutation may also restore a window of the query. Of all
    valid candidates, it returns the one with the fewest changed cells, and then the least change.

    generations: the number of generations.
    population: the number of candidates in a generation. A query takes up to generations times population model rows,
        or twice that with probabilities.
    mutations: the kinds to draw from. "opposing" copies a window of a reference, "frequency" copies one of its
        frequency bands, and "gaussian" draws a window from the references' means and standard deviations.
    crossover_rate: the probability that a child takes a window from its second parent.
    mutation_rate: the probability that a child is mutated.
    """

    generations: Count = 50
    population: Annotated[Integer, Field(ge=4)] = 30
    _: dataclasses.KW_ONLY
    mutations: Items[Mutation] = ("opposing",)
    crossover_rate: _Rate = 0.7
    mutation_rate: _Rate = 0.9

    example_parameters = ({"generations": 5, "mutations": ["opposing", "frequency", "gaussian"]},)

    def counterfactuals(self, search: Search) -> Iterator[Floats]:
        references = np.array(list(itertools.islice(search.donors(resolve(Distance, "euclidean")), _REFERENCES)))
        if not len(references):
            return
        operators = _GeneticOperators(self, search, references)
        members, costs = np.empty((0, *search.x.shape)), np.empty((0, 3))
        best: dict[bytes, tuple[float, float, Floats]] = {}
        for generation in range(self.generations):
            children = operators.children(members) if generation else operators.first_generation()
            known = {each.tobytes() for each in (*members, search.x)}
            if fresh := {key: child for child in children if (key := child.tobytes()) not in known}:
                children = np.array(list(fresh.values()))
                scored = _costs(search, children)
                best |= {one.tobytes(): (c[1], c[2], one) for one, c in zip(children, scored, strict=True) if not c[0]}
                best = dict(sorted(best.items(), key=lambda item: item[1][:2])[: search.k])
                members, costs = np.concatenate([members, children]), np.concatenate([costs, scored])
                survivors = _by_fitness(costs)[: self.population]
                members, costs = members[survivors], costs[survivors]
            if not (search.rows_left and len(members)):
                break
        yield from (series for *_, series in best.values())


def _costs(search: Search, candidates: Floats) -> Floats:
    """Return the three objectives: how far from the goal (0 only if it is met), cells changed, and by how much."""
    failing = ~search.is_valid(candidates)
    missing = np.zeros(len(candidates))
    missing[failing] = 1 + search.shortfall(candidates[failing])
    gaps = np.abs(candidates - search.x)
    return np.column_stack([missing, np.count_nonzero(gaps, axis=(1, 2)), gaps.sum(axis=(1, 2))])


def _by_fitness(costs: Floats) -> Indices:
    """Order by front, and within one by crowding distance (Deb et al. 2002)."""
    front, crowding = fronts(costs), np.zeros(len(costs))
    sizes = np.bincount(front)
    # In order of front, the places of the first and the last point of each point's front.
    lasts = np.repeat(np.cumsum(sizes) - 1, sizes)
    firsts, places = lasts + 1 - np.repeat(sizes, sizes), np.arange(len(costs))
    inner = (firsts < places) & (places < lasts)
    for column in costs.T:
        values = column[order := np.lexsort((column, front))]
        spreads = values[lasts] - values[firsts]
        gaps = np.where(inner, values[np.minimum(places + 1, lasts)] - values[places - 1], np.inf)
        crowding[order] += np.divide(gaps, spreads, out=np.zeros(len(costs)), where=spreads > 0)
    return np.lexsort((-crowding, front))


class _GeneticOperators:
    """Makes the first generation, and children by tournament selection, crossover and mutation."""

    def __init__(self, settings: TSEvo, search: Search, references: Floats) -> None:
        self._settings, self._search, self._references = settings, search, references
        # Where the query rises tells it from other queries, in any unit of measurement.
        self._rng = np.random.default_rng([search.query.seed, zlib.crc32((np.diff(search.x) > 0).tobytes())])
        self._moments = references.mean(axis=0), references.std(axis=0)

    def first_generation(self) -> Floats:
        size = self._settings.population
        whole = self._references[: max(1, size // 4)]
        windows = (self._with_window(self._search.x, self._reference()) for _ in range(size - len(whole)))
        return np.array([*whole, *windows])

    def children(self, members: Floats) -> Floats:
        """`members` are in order of fitness, so a tournament's winner is the lower number."""
        settings, rng = self._settings, self._rng
        children = []
        for mother, father in rng.integers(len(members), size=(settings.population, 2, 2)).min(axis=2).tolist():
            child = members[mother]
            if rng.random() < settings.crossover_rate:
                child = self._with_window(child, members[father])
            if rng.random() < settings.mutation_rate:
                child = self._mutated(child)
            children.append(child)
        return np.where(self._search.mutable, children, self._search.x)

    def _mutated(self, series: Floats) -> Floats:
        rng, x = self._rng, self._search.x
        if rng.random() < 0.5 and len(edited := (series != x).any(axis=0).nonzero()[0]):
            return self._with_window(series, x, around=int(edited[rng.integers(len(edited))]))
        match self._settings.mutations[int(rng.integers(len(self._settings.mutations)))]:
            case "opposing":
                return self._with_window(series, self._reference())
            case "gaussian":
                return self._with_window(series, rng.normal(*self._moments))
            case _:
                return self._with_band(series, self._reference())

    def _with_band(self, series: Floats, source: Floats) -> Floats:
        """Copy in a frequency band. The transforms' rounding must not count as a change, or set equal cells apart."""
        difference = np.fft.rfft(source - series)
        child = series + np.fft.irfft(self._with_window(np.zeros_like(difference), difference), self._search.steps)
        noise = _ROUNDING * np.abs([series, source]).max(axis=(0, 2))[:, np.newaxis]
        for known in (source, series, self._search.x):
            child = np.where(np.abs(child - known) <= noise, known, child)
        return np.asarray(child)

    def _reference(self) -> Floats:
        return np.asarray(self._references[self._rng.integers(len(self._references))])

    def _with_window(self, series: NDArray[Any], source: NDArray[Any], around: int | None = None) -> NDArray[Any]:
        """Copy in a window, in one channel or in all. Each doubling of its width is as likely as the next."""
        rng, (channels, steps) = self._rng, series.shape
        width = min(steps, int((steps + 1) ** rng.random()))
        start = int(rng.integers(steps - width + 1)) if around is None else max(0, around - int(rng.integers(width)))
        rows = slice(None) if rng.random() < 0.5 else rng.integers(channels)
        child = series.copy()
        child[rows, start : start + width] = source[rows, start : start + width]
        return child
