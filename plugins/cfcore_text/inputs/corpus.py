"""Validate texts and labels, in whichever container a user holds them."""

import functools
import reprlib
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set, Sized
from os import PathLike
from typing import Any

from cfcore import InputError, LazyColumn, Model, ModelError
from cfcore.toolkit import (
    Alignment,
    as_labels,
    describe_error,
    is_missing,
    located,
    notes_on_na,
    plain_column,
    to_python,
)
from cfcore_text.checks.estimates import grouped
from cfcore_text.inputs.files import TextFile, TextFileKeys
from cfcore_text.inputs.texts import Texts, refuse_too_many
from cfcore_text.strings.pairs import Pair, is_pair, joined, split, split_all


class Corpus:
    """Texts with their labels. Equal texts are one source: `rows[s]` lists where `sources[s]` stands in the input."""

    def __init__(self, texts: object, labels: object = None) -> None:
        """Without `labels`, `texts` may be a whole table: a loaded file, a data frame or a Dataset."""
        if texts is None:
            raise InputError("texts must be given.")
        self._label_column = None
        if labels is None and (table := _as_table(texts)):
            texts, labels, self._label_column = table.texts, table.labels, table.label_column
        order = Alignment()
        texts, labels = order.aligned("texts", texts), order.aligned("labels", labels)
        items = [item.data if is_instance(item) else item for item in items_of("texts", texts)]
        #: Whether the texts are sentence pairs. `texts` then has each as one string.
        self.paired = bool(items) and is_pair(items[0])
        self.texts = [self._validated(row, item) for row, item in enumerate(items)]
        if not (rows := grouped((text, row) for row, text in enumerate(self.texts))):
            raise InputError("texts is empty.")
        self.sources, self.rows = list(rows), list(rows.values())
        self.labels = None if labels is None else _labels(labels, len(self.texts))

    def _validated(self, row: int, item: Any) -> str:
        if self.paired and is_pair(item):
            with located(f"texts[{row}]"):
                return joined(item)
        if self.paired or not isinstance(item, str):
            wanted = "a pair of strings, as the first is" if self.paired else "a string, or every text a pair of two"
            raise InputError(f"texts[{row}] is {reprlib.repr(item)}, but every text must be {wanted}.")
        return str(item)

    def as_given(self, texts: Iterable[str]) -> list[Any]:
        """Return texts of this corpus, or variants of them, with each pair as a tuple."""
        return split_all(texts) if self.paired else list(texts)

    def select(self, rows: Sequence[int]) -> "Corpus":
        texts = self.as_given(self.texts[row] for row in rows)
        return Corpus(texts, self.labels and list(map(self.label, rows)))

    def presented_to(self, model: Model) -> Model:
        """Return a model that can be asked about `texts` and their variants."""
        return Model(model, batch_size=model.batch_size, present=split_all) if self.paired else model

    def cases_as_given(self, cases: Mapping[str, Sequence[Any]]) -> Mapping[str, Sequence[Any]]:
        """Return the cases of a result with each pair as a tuple."""
        names = cases.keys() & {"source_text", "text", "shrunk_text"} if self.paired else ()
        return {**cases, **{name: _split_column(cases[name]) for name in names}}

    def label(self, row: int) -> Any:
        return None if self.labels is None else self.labels[row]

    def labelled_rows(self) -> list[int]:
        return [row for row, label in enumerate(self.labels or ()) if label is not None]

    def inputs(self) -> dict[str, object]:
        """Return what a result's provenance hashes."""
        return {"texts": self.texts} if self.labels is None else {"texts": self.texts, "labels": self.labels}

    def sources_by_label(self) -> dict[Any, list[int]]:
        labels = (dict.fromkeys(map(self.label, rows)) for rows in self.rows)
        found = grouped((label, source) for source, own in enumerate(labels) for label in own if label is not None)
        return dict(sorted(found.items(), key=lambda item: str(item[0])))

    def notes(self) -> list[str]:
        counts = {
            "Texts that repeat an earlier one, and count once in every score": len(self.texts) - len(self.sources),
            "Empty texts": sum(not text.strip() for text in self.texts),
            "Texts without a label, which the scores per label leave out": (self.labels or []).count(None),
        }
        return self.origin() + [f"{what}: {count:,}." for what, count in counts.items() if count]

    def origin(self) -> list[str]:
        """Return notes that say which column of a file the labels came from."""
        if not self._label_column:
            return []
        return [f"The labels are the column {self._label_column!r}.", *notes_on_na({"the labels": self.labels or ()})]


def _split_column(texts: Sequence[str | None]) -> Sequence[Any]:
    return LazyColumn(functools.partial(_split_cell, texts), range(len(texts)))


def _split_cell(texts: Sequence[str | None], row: int) -> Pair | None:
    return None if (text := texts[row]) is None else split(text)


def _as_table(texts: object) -> TextFile | None:
    with located("texts"):
        return texts if isinstance(texts, TextFile) else TextFileKeys().read_frame(texts)


def is_instance(item: object) -> bool:
    """Say whether it is one of instancelib's."""
    return hasattr(item, "identifier") and hasattr(item, "data")


def items_of(name: str, given: object) -> list[Any]:
    """Return the items of a column. Refuse a string, a mapping, a set or a table, which iterate in another way."""
    if isinstance(given, str | bytes | PathLike):
        raise InputError(f"{name} is a single {type(given).__name__}. Pass a list, or read a file with load_texts.")
    with located(name):
        given = plain_column(given)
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


def read_corpus(data: Any) -> Corpus:
    """Read an instancelib environment, a ``(texts, labels)`` pair, a whole table, or texts alone."""
    if isinstance(data, Corpus):
        return data
    # An environment is also an empty mapping. A DataFrame has an attribute for each column.
    if hasattr(data, "dataset") and hasattr(data, "labels") and not hasattr(data, "iloc"):
        return _labelled(data.dataset, data.labels)
    if isinstance(data, tuple | list) and len(data) == 2 and all(map(is_pair, data)):
        if isinstance(data, tuple) and all(isinstance(each, tuple) for each in data):
            raise InputError("texts may be two sentence pairs, or (texts, labels). Put the texts in a list.")
        if isinstance(data, list):
            return Corpus(data)
    if isinstance(data, tuple | list) and len(data) == 2 and hasattr(data[0], "__iter__"):
        if not isinstance(data[0], str | bytes):
            return _labelled(*data)
        if isinstance(data[1], list):
            raise InputError("Of (texts, labels), texts is a single string. Pass a list.")
    return _labelled(data, None)


def _labelled(texts: Any, labels: Any) -> Corpus:
    """`texts` may be instancelib's instances or their provider, and `labels` its label provider."""
    is_provider = isinstance(texts, Mapping) and all(map(is_instance, texts.values()))
    items = list(texts.values()) if is_provider else texts
    if hasattr(labels, "get_labels"):
        if not all(map(is_instance, items := items_of("texts", items))):
            raise InputError("A label provider goes with instances, but the texts are plain strings.")
        labels = [_only_label(labels, item.identifier) for item in items]
    corpus = Corpus(items, labels)
    if not is_provider:
        return corpus
    place = {key: row for row, key in enumerate(texts)}
    return corpus.select([place[key] for key in _keys(texts)])


def _keys(provider: Any) -> list[Any]:
    """Return the keys in the order of the whole data set: a subset keeps its own in a set, which has no order."""
    if (whole := getattr(provider, "dataset", None)) is None:
        return list(provider)
    own = set(provider)
    return [key for key in _keys(whole) if key in own]


def _only_label(provider: Any, key: Any) -> Any:
    labels = provider.get_labels(key)
    if len(labels) > 1:
        raise InputError(f"The instance {key!r} has {len(labels)} labels, but each text may have only one.")
    return next(iter(labels), None)


def import_model(model: Any, environment: Any = None) -> Model:
    """Return a `Model` for the checks, as text_sensitivity's function of this name does.

    model: any model. A scikit-learn estimator that isn't fitted is first fitted, in place.
    environment: the data to fit on: an instancelib environment or ``(texts, labels)``. Unlabelled texts are left out.
    """
    if _is_unfitted(model):
        if environment is None:
            raise InputError("The model is not fitted. Pass an environment or (texts, labels) to fit it on.")
        corpus = read_corpus(environment)
        if not (rows := corpus.labelled_rows()):
            raise InputError("The model is not fitted, and there are no labels to fit it on.")
        try:
            model.fit(corpus.as_given(corpus.texts[row] for row in rows), [corpus.label(row) for row in rows])
        except Exception as error:
            raise ModelError(f"Fitting the model raised {describe_error(error)}") from error
    return Model(model)


def _is_unfitted(model: Any) -> bool:
    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "__sklearn_tags__")):
        return False
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(model)
    except NotFittedError:
        return True
    return False
