"""Match the rows of arguments that describe the same cases, where some have a pandas index."""

from typing import Any

from cfcore import InputError
from cfcore.toolkit import is_missing


def index_of(data: Any) -> list[Any] | None:
    """Return the row labels of a pandas Series or DataFrame, and None for anything else."""
    return data.index.tolist() if hasattr(data, "iloc") else None


def _comparable(label: Any) -> Any:
    """NaN equals nothing and NA can't be compared, so None stands for both."""
    return tuple(map(_comparable, label)) if isinstance(label, tuple) else None if is_missing(label) else label


class Alignment:
    """Matches the rows of several arguments by their pandas index, in the order of the first that has one.

    Equal labels go by position, and the same distinct labels in another order are aligned. The index 0, 1, 2 may be
    labels, or just what pandas gave a new Series. So it goes by position, as a list does, and is refused beside its
    own numbers in another order. What goes by position is refused once there are two orders that it could follow.
    """

    def __init__(self) -> None:
        self._labels: list[Any] = []
        # The first argument that has labels, that has none, whose index is 0, 1, 2, that was reordered, and mixed.
        self._leader = self._positional = self._numbered = self._reordered = self._mixed = ""
        self._count = 0

    def aligned(self, name: str, data: Any) -> Any:
        """Return `data` with its rows in the common order. None stays None."""
        order = None if data is None else self.order(name, index_of(data))
        return data if order is None else data.iloc[order]

    def knows(self, data: Any) -> bool:
        """Say whether `data` has the row labels of the arguments so far, in any order."""
        labels, known = index_of(data), self._labels or range(self._count)
        return labels is not None and len(labels) == len(known) and set(map(_comparable, labels)) == set(known)

    def completed(self, names: list[Any]) -> list[Any] | None:
        """Return the names of a list's entries as labels, if any is one. Those without take the labels left over."""
        known, taken = self._labels or range(self._count), set(names)
        spare = (label for label in known if label not in taken)
        return None if taken.isdisjoint(known) else [next(spare, None) if name is None else name for name in names]

    def order(self, name: str, labels: list[Any] | None, mixed: bool = False) -> list[int] | None:
        """Return the rows of an argument in the common order; None if they are in it, or too many or too few.

        Labels that are `mixed` have no order of their own that another argument could follow.
        """
        order, labels = None, labels and list(map(_comparable, labels))
        self._mixed = self._mixed or (name if mixed else "")
        if labels is None:
            self._positional = self._positional or name
        elif labels == list(range(len(labels))):
            self._positional = self._positional or name
            self._numbered, self._count = self._numbered or name, self._count or len(labels)
        elif not self._leader:
            self._leader, self._labels = name, labels
        elif len(labels) == len(self._labels) and labels != self._labels:
            order = self._matched(name, labels)
        if self._mixed and self._positional:
            raise InputError(
                f"The instances of {self._mixed} are interleaved in no evident order, and {self._positional} goes by "
                f"position. Put them in its order, as with {self._mixed}.sort_index() or {self._mixed}.loc[instances]."
            )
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

    def _matched(self, name: str, labels: list[Any]) -> list[int]:
        place = {label: row for row, label in enumerate(labels)}
        lacking = [label for label in self._labels if label not in place]
        if not lacking and len(set(self._labels)) == len(labels):
            self._reordered = self._reordered or name
            return [place[label] for label in self._labels]
        fault = f"{name} has no row {lacking[0]!r}" if lacking else "their labels repeat"
        raise InputError(
            f"{name} and {self._leader} have different indexes, and can't be aligned: {fault}. If their rows match "
            "by position, call .reset_index(drop=True) or .to_numpy() on both."
        )
