"""Match the rows of arguments that describe the same cases, where some have a pandas index."""

from typing import Any

from cfcore.errors import InputError
from cfcore.model.labels import is_missing


def index_of(data: Any) -> list[Any] | None:
    """Return the row labels of a pandas Series or DataFrame, and None for anything else."""
    return data.index.tolist() if hasattr(data, "iloc") else None


class Alignment:
    """Puts each argument in the order of the first that has row labels, or refuses it.

    Equal labels go by position, and the same distinct labels in another order are aligned. The index 0, 1, 2 may be
    labels, or just what pandas gave a new Series. So it goes by position, as a list does, and is refused beside its
    own numbers in another order. What goes by position is refused once there are two orders that it could follow.
    """

    def __init__(self) -> None:
        self._labels: list[Any] = []
        # The first argument that has labels, that has none, whose index is 0, 1, 2, and that was reordered.
        self._leader = self._positional = self._numbered = self._reordered = ""
        self._count = 0

    def aligned(self, name: str, data: Any) -> Any:
        """Return `data` with its rows in the common order. None stays None."""
        order = None if data is None else self.order(name, index_of(data))
        return data if order is None else data.iloc[order]

    def knows(self, data: Any) -> bool:
        """Say whether `data` has the row labels of the arguments so far, in any order."""
        labels, known = index_of(data), self._labels or range(self._count)
        return labels is not None and len(labels) == len(known) and set(labels) == set(known)

    def order(self, name: str, labels: list[Any] | None) -> list[int] | None:
        """Return the rows of an argument in the common order; None if they are in it, or too many or too few."""
        order = None
        if labels is None:
            self._positional = self._positional or name
        elif labels == list(range(len(labels))):
            self._positional = self._positional or name
            self._numbered, self._count = self._numbered or name, self._count or len(labels)
        elif not self._leader:
            self._leader, self._labels = name, labels
        elif len(labels) == len(self._labels) and labels != self._labels:
            order = self._matched(name, labels)
        if 0 < len(self._labels) == self._count and set(self._labels) == set(range(self._count)):
            raise InputError(
                f"{self._leader} has the index of {self._numbered} in another order, and that of {self._numbered} is "
                f"0, 1, 2, as pandas numbers any new rows. To match rows by label, call .sort_index() on "
                f"{self._leader}. To match them by position, call .reset_index(drop=True) or .to_numpy() on it."
            )
        if self._reordered and self._positional:
            raise InputError(
                f"{self._reordered} has the index of {self._leader} in another order, and {self._positional} has no "
                "labels to say which of them it follows. Put all in one order with .loc, or call .to_numpy() on "
                "each to match rows by position."
            )
        return order

    def _matched(self, name: str, labels: list[Any]) -> list[int] | None:
        ours, theirs = ([None if is_missing(each) else each for each in side] for side in (self._labels, labels))
        if ours == theirs:
            return None
        place = {label: row for row, label in enumerate(theirs)}
        if lacking := [label for label in ours if label not in place][:1]:
            fault = f"{name} has no row {lacking[0]!r}"
        elif len(set(ours)) < len(ours):
            fault = "their labels repeat"
        else:
            self._reordered = self._reordered or name
            return [place[label] for label in ours]
        raise InputError(
            f"{name} and {self._leader} have different indexes, and can't be aligned: {fault}. If their rows match "
            "by position, call .reset_index(drop=True) or .to_numpy() on both."
        )


def aligned(**arguments: Any) -> list[Any]:
    """Return the arguments with their rows in one order."""
    rows = Alignment()
    return [rows.aligned(name, data) for name, data in arguments.items()]
