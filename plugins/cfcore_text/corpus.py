"""Validate users' texts and labels."""

import reprlib
from collections.abc import Hashable, Iterable, Mapping, Set, Sized
from os import PathLike
from typing import Any

from cfcore import InputError
from cfcore.toolkit import Alignment, as_labels, is_missing, notes_on_na, to_python
from cfcore_text.texts import Texts, refuse_too_many


class Corpus:
    """Texts with their labels. Equal texts are one source: `rows[s]` lists where `sources[s]` stands in the input."""

    def __init__(self, texts: object, labels: object = None, label_column: str | None = None) -> None:
        if texts is None:
            raise InputError("texts must be given.")
        order = Alignment()
        texts, labels = order.aligned("texts", texts), order.aligned("labels", labels)
        self.texts: list[str] = []
        rows: dict[str, list[int]] = {}
        for row, item in enumerate(items_of("texts", texts)):
            if not isinstance(text := item.data if is_instance(item) else item, str):
                raise InputError(f"texts[{row}] is {reprlib.repr(text)}, but every text must be a string.")
            self.texts.append(str(text))
            rows.setdefault(str(text), []).append(row)
        if not rows:
            raise InputError("texts is empty.")
        self.sources, self.rows = list(rows), list(rows.values())
        self.labels = None if labels is None else _labels(labels, len(self.texts))
        self._label_column = label_column

    def label(self, row: int) -> Any:
        return None if self.labels is None else self.labels[row]

    def labelled_rows(self) -> list[int]:
        return [row for row, label in enumerate(self.labels or ()) if label is not None]

    def inputs(self) -> dict[str, object]:
        """Return what a result's provenance hashes."""
        return {"texts": self.texts} if self.labels is None else {"texts": self.texts, "labels": self.labels}

    def sources_by_label(self) -> dict[Any, list[int]]:
        found: dict[Any, list[int]] = {}
        for source, rows in enumerate(self.rows):
            for label in dict.fromkeys(map(self.label, rows)):
                if label is not None:
                    found.setdefault(label, []).append(source)
        return dict(sorted(found.items(), key=lambda item: str(item[0])))

    def notes(self) -> list[str]:
        counts = {
            "Texts that repeat an earlier one, and count once in every score": len(self.texts) - len(self.sources),
            "Empty texts": sum(not text.strip() for text in self.texts),
            "Texts without a label, which the scores per label leave out": (self.labels or []).count(None),
        }
        return self.origin() + [f"{what}: {count:,}." for what, count in counts.items() if count]

    def origin(self) -> list[str]:
        if not self._label_column:
            return []
        return [f"The labels are the column {self._label_column!r}.", *notes_on_na({"the labels": self.labels or ()})]


def is_instance(item: object) -> bool:
    """Say whether it is one of instancelib's."""
    return hasattr(item, "identifier") and hasattr(item, "data")


def items_of(name: str, given: object) -> list[Any]:
    """Refuse what Python would iterate over, but not item by item in order."""
    if isinstance(given, str | bytes | PathLike):
        raise InputError(f"{name} is a single {type(given).__name__}. Pass a list, or read a file with load_texts.")
    if len(shape := tuple(getattr(given, "shape", [0]))) != 1:
        raise InputError(f"{name} has the shape {shape}. Pass one column.")
    given = to_python(given)
    if isinstance(given, Mapping | Set) or not isinstance(given, Iterable):
        raise InputError(f"{name} must be a list, not a {type(given).__name__}.")
    if isinstance(given, Sized) and not isinstance(given, list | tuple):  # It may make its items on demand.
        refuse_too_many(given.size if isinstance(given, Texts) else len(given))
    return list(given)


def _labels(given: object, count: int) -> list[Any]:
    labels = as_labels(items_of("labels", given)).tolist()
    if len(labels) != count:
        raise InputError(f"There are {count} texts but {len(labels)} labels. Give one label for each text.")
    for row, label in enumerate(labels):
        if not isinstance(label, Hashable):
            raise InputError(f"labels[{row}] is a {type(label).__name__}, not one label.")
    return [None if is_missing(label) else label for label in labels]
