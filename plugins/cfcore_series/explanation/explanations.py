"""Counterfactuals with what they cost, and the file that holds them."""

import dataclasses
import io
import zipfile
import zlib
from collections import Counter
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats, InputError
from cfcore.toolkit import describe_error, located, redact, write_atomically
from cfcore_series.inputs.arrays import canonical
from cfcore_series.series import Form, Mask, SeriesSet, changed_cells, reordered

FORMAT_VERSION = 1
CRASHED = "crashed: "


class Attempt(NamedTuple):
    """The counterfactuals of one query, and what they cost."""

    #: ``(K, C, T)``, all NaN where none was found.
    series: Floats
    seconds: float
    model_rows: float
    #: Why some or all were not found, or "".
    failure: str

    @property
    def counterfactuals(self) -> Floats:
        """The series that were found."""
        return np.asarray(self.series[~np.isnan(self.series[:, 0, 0])])


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Explanations:
    """What `explain` returns: the counterfactuals of each query, and what they cost.

    Pass it as ``X_cf`` to `Evaluator.evaluate`, or among a data set's ``counterfactuals`` to `compare`, which then
    use its costs too. Get one from `explain` or `load`; the constructor's arguments are internal.
    """

    queries: SeriesSet
    form: Form
    attempts: list[Attempt]

    @property
    def sets(self) -> Floats:
        return np.array([attempt.series for attempt in self.attempts])

    @property
    def X_cf(self) -> Any:
        """Laid out as the queries were, with an axis of k at position 1 if k > 1. A failure is all NaN."""
        sets = self._without_single_k(self.sets)
        if not self.form.listed:
            return self.form.orient(sets).copy()
        return [
            self.form.orient(own[..., :length]).copy() for own, length in zip(sets, self.queries.lengths, strict=True)
        ]

    @property
    def found(self) -> Mask:
        """Whether the model gives each counterfactual another class than its query, or the target."""
        return self._without_single_k(~np.isnan(self.sets[:, :, 0, 0]))

    @property
    def seconds(self) -> Floats:
        """The time spent on each query."""
        return np.array([attempt.seconds for attempt in self.attempts])

    @property
    def model_rows(self) -> Floats:
        """The series sent to the model for each query. NaN if the method asks a model of its own."""
        return np.array([attempt.model_rows for attempt in self.attempts], dtype=np.float64)

    @property
    def failures(self) -> list[str | None]:
        """For each query, why it lacks a counterfactual; None if it has all."""
        return [attempt.failure or None for attempt in self.attempts]

    def _without_single_k(self, values: NDArray[Any]) -> NDArray[Any]:
        return values[:, 0] if values.shape[1] == 1 else values

    def __repr__(self) -> str:
        reasons = "".join(f"; {count}: {reason}" for reason, count in Counter(filter(None, self.failures)).items())
        return f"Explanations({self.found.sum()} of {self.found.size} found{reasons})"

    def save(self, path: str | PathLike[str]) -> Path:
        """Write an .npz file. Its arrays ``X`` and ``X_cf`` suit the ``evaluate`` check, and are padded with NaN."""
        form = self.form
        np.savez_compressed(
            file := io.BytesIO(),
            format_version=FORMAT_VERSION,
            X=form.orient(self.queries.values),
            X_cf=form.orient(self._without_single_k(self.sets)),
            form=[form.has_channel_axis, form.time_first, form.listed],
            seconds=self.seconds,
            model_rows=self.model_rows,
            failures=[attempt.failure and redact(attempt.failure) for attempt in self.attempts],
        )
        write_atomically(Path(path), file.getvalue())
        return Path(path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read what `save` wrote. This runs no code."""
        with located(path):
            try:
                with Path(path).open("rb") as stream, np.load(stream) as file:
                    if (version := file["format_version"].item()) != FORMAT_VERSION:
                        raise InputError(f"its format_version is {version}, and this cfcore reads {FORMAT_VERSION}.")
                    form = Form(*file["form"].tolist())
                    X, X_cf = (canonical(file[name], form) for name in ("X", "X_cf"))
                    costs = (file[name].tolist() for name in ("seconds", "model_rows", "failures"))
                    rows = zip(X_cf.reshape(len(X), -1, *X.shape[1:]), *costs, strict=True)
                    return cls(SeriesSet.from_padded(X), form, [Attempt(*row) for row in rows])
            except InputError:
                raise
            except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
                raise InputError(f"this is no file of explanations: {describe_error(error)}") from error


def from_array(queries: SeriesSet, form: Form, X_cf: Floats, seconds: float) -> Explanations:
    """Return one unverified counterfactual for each query, each with the same time."""
    return Explanations(queries, form, [Attempt(one[np.newaxis], seconds, np.nan, "") for one in X_cf])


def queries_of(made: Explanations, form: Form) -> SeriesSet:
    """Return the queries that were explained, with their steps in the order that `form` gives them."""
    return SeriesSet(reordered(made.form.as_held(made.queries.values), form.order), made.queries.lengths)


def mismatch(made: Explanations, X: SeriesSet, form: Form) -> str | None:
    """Say how the queries that were explained differ from `X`, if they do."""
    theirs = queries_of(made, form)
    if theirs.values.shape != X.values.shape:
        return f"their queries, channels and steps number {theirs.values.shape}, and those of X {X.values.shape}"
    differ = changed_cells(X.values, theirs.values).any(axis=(1, 2)) | (theirs.lengths != X.lengths)
    return next((f"their query {row} is not row {row} of X" for row in np.flatnonzero(differ)), None)
