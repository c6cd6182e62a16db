"""Take texts and labels out of the containers that users hold them in, instancelib's among them."""

from collections.abc import Mapping
from typing import Any

from cfcore.errors import InputError, ModelError, summarise
from cfcore.model import Model
from cfcore_text.corpus import Corpus, items_of
from cfcore_text.text_files import TextFile


def read_corpus(data: Any) -> Corpus:
    """Read an instancelib environment or provider, a ``(texts, labels)`` pair, a loaded file, or plain texts."""
    if hasattr(data, "dataset") and hasattr(data, "labels"):  # First, as an environment is also an empty mapping.
        keys = _keys(data.dataset)
        return Corpus([data.dataset[key].data for key in keys], [_only_label(data, key) for key in keys])
    if isinstance(data, TextFile):
        return Corpus(data.texts, data.labels, data.label_column)
    if isinstance(data, tuple | list) and len(data) == 2 and hasattr(data[0], "__iter__"):
        if not isinstance(data[0], str | bytes):
            return Corpus(*data)
        if isinstance(data[1], list):
            raise InputError("Of (texts, labels), texts is a single string. Pass a list.")
    if isinstance(data, Mapping) and data and all(map(_is_instance, data.values())):
        data = [data[key] for key in _keys(data)]
    return Corpus([item.data if _is_instance(item) else item for item in items_of("texts", data)])


def _keys(provider: Any) -> list[Any]:
    """A part of a provider has its keys in a set, whose order changes with the hash seed. So follow the whole."""
    if (whole := getattr(provider, "dataset", None)) is None:
        return list(provider)
    own = set(provider)
    return [key for key in _keys(whole) if key in own]


def _is_instance(item: object) -> bool:
    return hasattr(item, "identifier") and hasattr(item, "data")


def _only_label(environment: Any, key: Any) -> Any:
    labels = environment.labels.get_labels(key)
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
        if not (rows := [row for row in range(len(corpus.texts)) if corpus.label(row) is not None]):
            raise InputError("The model is not fitted, and there are no labels to fit it on.")
        try:
            model.fit([corpus.texts[row] for row in rows], [corpus.label(row) for row in rows])
        except Exception as error:
            raise ModelError(f"Fitting the model raised {summarise(error)}") from error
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
