"""The texts of a check, and estimates over them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats, wilson_interval
from cfcore_text.checks.estimates import mean_and_interval, share_interval, unit_totals
from cfcore_text.checks.scales import Scale
from cfcore_text.inputs.corpus import Corpus
from cfcore_text.inputs.texts import Texts

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Sample:
    """The texts of a behavioural check, with their attributes and the notes on how they were made."""

    corpus: Corpus
    attributes: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    #: For each slot that a generator filled, the number of each text's value.
    draws: Mapping[str, Rows] = field(default_factory=dict)
    assumptions: Sequence[str] = ()
    #: What the provenance records in place of the check's parameters, and what it hashes in place of the corpus.
    made_from: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, Any] | None = None

    @classmethod
    def generated(cls, corpus: Corpus, texts: Texts, made_from: Mapping[str, Any]) -> Self:
        draws = {slot: np.array(numbers, dtype=np.intp) for slot, numbers in texts.draws.items()}
        return cls(corpus, texts.attributes, draws, texts.notes, made_from)

    @cached_property
    def sources(self) -> Rows:
        """The number of each text among the distinct ones."""
        number = {text: at for at, text in enumerate(self.corpus.sources)}
        return np.array([number[text] for text in self.corpus.texts], dtype=np.intp)

    @property
    def unit(self) -> str | None:
        """The slot whose values make the units of a comparison between runs: the first that a generator filled."""
        return next(iter(self.draws), None)

    def notes(self) -> list[str]:
        notes = list(self.assumptions)
        if repeats := len(self.corpus.texts) - len(self.corpus.sources):
            notes.append(f"Texts that repeat an earlier one, and count in values but not in n: {repeats:,}.")
        if self.draws:
            sizes = ", ".join(f"{len(np.unique(draws)):,} of {slot}" for slot, draws in self.draws.items())
            notes.append(f"Texts share random values, so intervals rest on the number of those ({sizes}).")
        return notes

    def columns(self, rows: Rows, beside: Mapping[str, Any]) -> dict[str, Any]:
        """Return the cases of a result: `beside` with the attributes of `rows`, renamed if they would replace one."""
        columns = {"index": rows, **beside}
        for name, values in self.attributes.items():
            columns[f"attribute.{name}" if name in columns else name] = [values[row] for row in rows]
        return columns

    def everything(self, rows: Rows) -> "Part":
        """Return all the cases of a result. `rows` gives the text behind each."""
        return Part(self, {}, rows, np.arange(len(rows)))

    def parts(self, rows: Rows) -> Iterator["Part"]:
        """Yield the cases for each value of each attribute. A value that only other texts have gets none."""
        for name, values in self.attributes.items():
            cases: dict[Any, list[int]] = {value: [] for value in values}
            for case, row in enumerate(rows.tolist()):
                cases[values[row]].append(case)
            for value, found in cases.items():
                yield Part(self, {name: value}, rows[found], np.array(found, dtype=np.intp))


@dataclass(frozen=True)
class Part:
    """Some of a result's cases. Each estimate takes a value for every case, and returns the fields of a score."""

    sample: Sample
    group: dict[str, Any]
    rows: Rows
    cases: Rows

    def share(self, hits: NDArray[np.bool_], if_empty: str) -> dict[str, Any]:
        if not len(self.cases):
            return self.undefined(if_empty)
        share = float(hits[self.cases].mean())
        return self._figures(share, share_interval(share, *map(np.bincount, self._units())))

    def mean(self, values: Floats, scale: Scale, if_empty: str, *, signed: bool = False) -> dict[str, Any]:
        """Each random factor gives a margin of error on either side, and those add in quadrature.

        Where the scale has no bounds, unseen values are taken to be as extreme as any among all the cases.
        """
        if not len(self.cases):
            return self.undefined(if_empty)
        if not (known := ~np.isnan(values[self.cases])).all():
            answered = replace(self, rows=self.rows[known], cases=self.cases[known])
            return answered.mean(values, scale, "no answer fits a choice", signed=signed)
        bounds = (-1 if signed else 0, 1) if scale.bounded else (values.min(), values.max())
        values, factors = values[self.cases], self._units()
        mean = float(values.mean())
        if not all(units.any() for units in factors):
            return self._figures(mean, None)
        room = np.abs(np.subtract(bounds, mean))
        margins = np.linalg.norm([_margins(units, values, room, scale.unit) for units in factors], axis=0)
        below, above = np.minimum(room, margins) if scale.bounded else margins
        return self._figures(mean, (mean - below, mean + above))

    def undefined(self, reason: str) -> dict[str, Any]:
        return {"value": math.nan, "n": 0, "group": self.group, "reason": reason}

    def _units(self) -> list[Rows]:
        """Number the cases by each random factor: the values that generators drew, or else the texts."""
        factors = [draws for slot, draws in self.sample.draws.items() if slot not in self.group]
        return [np.unique(factor[self.rows], return_inverse=True)[1] for factor in factors or [self.sample.sources]]

    def _figures(self, value: float, interval: tuple[float, float] | None) -> dict[str, Any]:
        n = len(np.unique(self.sample.sources[self.rows]))
        return {"value": value, "n": n, "interval": interval, "group": self.group}


def _margins(units: Rows, values: Floats, room: Floats, unit: float) -> Floats:
    """Return how far below and above a mean its interval goes. `room` is how far its bounds are.

    A model of known words gives one answer to every name that it doesn't know. Then the spread says little of the few
    that it does know, so the interval allows for as large a share of them as could have gone unseen, at either bound.
    """
    totals, counts = unit_totals(units, values)
    mean, interval = mean_and_interval(totals, counts)
    assert interval is not None  # There are two units.
    most_tie = 2 * np.unique((totals / counts / unit).round(6), return_counts=True)[1].max() > len(totals)
    unseen = wilson_interval(0, len(totals))[1] if most_tie else 0
    return np.hypot(interval[1] - mean, unseen * room)
