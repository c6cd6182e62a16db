"""Take texts and labels out of the containers that users hold them in, instancelib's among them."""

from collections.abc import Mapping
from typing import Any

from cfcore import InputError, Model, ModelError
from cfcore.toolkit import describe_error
from cfcore_text.corpus import Corpus, is_instance, items_of
from cfcore_text.text_files import TextFile


def read_corpus(data: Any) -> Corpus:
    """Read an instancelib environment, a ``(texts, labels)`` pair, a loaded file, or texts alone."""
    # First, as an environment is also an empty mapping. A DataFrame has an attribute for each column.
    if hasattr(data, "dataset") and hasattr(data, "labels") and not hasattr(data, "iloc"):
        return _labelled(data.dataset, data.labels)
    if isinstance(data, TextFile):
        return Corpus(data.texts, data.labels, data.label_column)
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
    rows = [place[key] for key in _keys(texts)]
    return Corpus([corpus.texts[row] for row in rows], corpus.labels and list(map(corpus.label, rows)))


def _keys(provider: Any) -> list[Any]:
    """A part of a provider has its keys in a set, whose order changes with the hash seed. So follow the whole."""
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
    """Return a model for the checks. A scikit-learn estimator that isn't fitted is first fitted, in place.

    `environment` is an instancelib environment or a ``(texts, labels)`` pair. Its unlabelled texts are left out.
    """
    if _is_unfitted(model):
        if environment is None:
            raise InputError("The model is not fitted. Pass an environment or (texts, labels) to fit it on.")
        corpus = read_corpus(environment)
        if not (rows := corpus.labelled_rows()):
            raise InputError("The model is not fitted, and there are no labels to fit it on.")
        try:
            model.fit([corpus.texts[row] for row in rows], [corpus.label(row) for row in rows])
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
