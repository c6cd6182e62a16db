"""Match the columns of series to each other's, and to those that a model was fitted on."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from cfcore import InputError
from cfcore.toolkit import composed, some_of
from cfcore_series.inputs.containers import Unpacked, is_numbered
from cfcore_series.inputs.frames import doubtful_channels

_Names = tuple[str, ...]


def names_for(columns: Iterable[Any] | None, fitted: _Names | None, name: str) -> _Names | None:
    """Return the columns' names if a model that was `fitted` on names takes them by those. Refuse other names."""
    names, fitted = _names(columns), _names(fitted)
    if not (names and fitted) or (_are_positions(names) and set(names) != set(fitted)):
        return None
    if sorted(names) != sorted(fitted):
        faults = {"lacks": Counter(fitted) - Counter(names), "also has": Counter(names) - Counter(fitted)}
        listing = ", and ".join(f"{verb} {some_of(list(map(repr, own)), 10)}" for verb, own in faults.items() if own)
        raise InputError(f"{name} must have the columns that the model was fitted on, but it {listing}.")
    return names


class Columns:
    """The columns of X, and their order in time.

    Only a model's names can settle which of two orders is time's: it is the model's, unless the names of X are
    numbered in rising order. Without them, columns in another order are refused.
    """

    def __init__(self, X: Unpacked, fitted: _Names | None = None, name: str = "X") -> None:
        self._fitted = None if X.is_panel else _names(fitted) or None
        #: The first argument that has names, by whether they are those of channels.
        self._first: dict[bool, tuple[str, _Names]] = {}
        self._own = names_for(X.columns, self._fitted, name)
        self._in_time = self._own if self._own and is_numbered(self._own) else self._fitted
        self.of_X = self.order(name, X)

    def order(self, name: str, given: Unpacked, *, follows_X: bool = True) -> tuple[int, ...] | None:
        """Return where an argument has each step, or None if they are in order. An array may be laid out as X is."""
        names = None if given.is_panel else names_for(given.columns, self._fitted, name)
        if names is None:
            self._require_same_places(name, given)
            if self._own not in (None, self._fitted) and not follows_X:
                raise _unnamed(name, "X")
        elif self._own is None and names != self._fitted:
            raise _unnamed("X", name)
        elif self._own not in (None, names) and _are_positions(names):
            raise _unnamed(name, "X")
        self._require_only_values(name, given)
        if not self._own or (names or self._own) == self._in_time:
            return None
        place = {column: at for at, column in enumerate(names or self._own)}
        return tuple(place[column] for column in self._in_time or ())

    def _require_only_values(self, name: str, given: Unpacked) -> None:
        """A column that the model was fitted on is a step, whatever it is called."""
        doubtful = doubtful_channels(given.columns) if given.is_panel else given.doubtful
        for column in (column for column in _names(doubtful) if column not in (self._fitted or ())):
            raise InputError(
                f"The column {column!r} of {name} seems to hold labels, ids or times, but would be read as a "
                f"{'channel' if given.is_panel else 'step'}. Drop it, or read the table with load_series. "
                "If it does hold values, pass an array."
            )

    def _require_same_places(self, name: str, given: Unpacked) -> None:
        if not (theirs := _names(given.columns)):
            return
        first, ours = self._first.setdefault(given.is_panel, (name, theirs))
        if theirs == ours or len(theirs) != len(ours) or set(theirs).isdisjoint(ours):
            return
        if set(theirs) == set(ours):
            raise InputError(
                f"{name} has the columns of {first} in another order. Put both in one order, as with "
                f"{name}[{first}.columns], or call .to_numpy() to match them by position."
            )
        if not (_are_positions(theirs) or _are_positions(ours)):
            raise InputError(
                f"{name} has only some of the columns of {first}: it lacks "
                f"{some_of([repr(each) for each in ours if each not in theirs], 10)}. "
                "Name them alike, or call .to_numpy() to match them by position."
            )


def _unnamed(bare: str, named: str) -> InputError:
    return InputError(
        f"{named} has the model's columns in another order, and {bare} has no names to say which order it follows. "
        f"Give {bare} the names too, or put all columns in the order of the model's feature_names_in_."
    )


def _names(columns: Iterable[Any] | None) -> _Names:
    return () if columns is None else tuple(composed(str(column)) for column in columns)


def _are_positions(names: _Names) -> bool:
    """pandas numbers the columns of a new frame from 0."""
    return all(name == str(at) for at, name in enumerate(names))
