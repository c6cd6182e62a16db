"""How each kind of model is called."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

from cfcore.errors import ModelError
from cfcore.model.labels import Labels, as_labels


@dataclass(frozen=True)
class Interface:
    """A model's methods. `predict` may give labels or probabilities; `classes` names the columns."""

    predict: Callable[[Any], Any]
    predict_proba: Callable[[Any], Any] | None = None
    classes: Labels | None = None
    #: The names of the columns that it was fitted on, in order, if it knows them.
    feature_names: tuple[str, ...] | None = None
    #: What calling it has shown, that a result should say.
    notes: set[str] = field(default_factory=set)


def origin_of(model: Any) -> tuple[str, str | None]:
    """Return a reference to a model that was passed as an object, and its Hub revision if it knows that."""
    if _is_pipeline(model) and (name := getattr(model.model.config, "name_or_path", None)):
        commit = getattr(model.model.config, "_commit_hash", None)
        return f"hf:{name}", commit and f"revision:{commit}"
    named = model if hasattr(model, "__qualname__") else type(model)
    return f"{getattr(named, '__module__', None)}:{named.__qualname__}", None


def _is_pipeline(model: Any) -> bool:
    return hasattr(model, "task") and hasattr(model, "tokenizer")


def interface_of(model: Any) -> Interface:
    if isinstance(model, type):
        raise ModelError(f"The model is the class {model.__name__}. Pass a fitted instance of it.")
    if hasattr(model, "predict_instances"):
        instances = _InstanceLib(model)
        return Interface(instances.predict, instances.predict_proba, instances.classes)
    if _is_pipeline(model):  # It has a `predict` too, of top labels only.
        pipeline = _TransformersPipeline(model)
        classes = as_labels(pipeline.names) if pipeline.names[1:] else None
        return Interface(pipeline.predict, classes=classes, notes=pipeline.notes)
    # A bound method, such as clf.predict_proba, has its estimator's classes.
    is_method = getattr(model, "__name__", None) in ("predict", "predict_proba")
    estimator = getattr(model, "__self__", model) if is_method else model
    classes, features = (getattr(estimator, name, None) for name in ("classes_", "feature_names_in_"))
    classes = None if classes is None else as_labels(classes)
    features = None if features is None else tuple(map(str, features))
    predict, predict_proba = getattr(model, "predict", None), getattr(model, "predict_proba", None)
    if callable(predict):
        return Interface(predict, predict_proba, classes, features)
    if callable(function := predict_proba or model):
        return Interface(function, None, classes, features)
    raise ModelError(
        f"The model must be a function or have predict or predict_proba, but it is a {type(model).__name__}."
    )


class _TransformersPipeline:
    def __init__(self, pipeline: Any) -> None:
        self.pipeline = pipeline
        self.names = [name for _, name in sorted(pipeline.model.config.id2label.items())]
        self.notes: set[str] = set()
        if self.names[1:] and getattr(pipeline.model.config, "problem_type", None) == "multi_label_classification":
            raise ModelError(
                "The model is multi-label, so its probabilities don't sum to 1. "
                "Wrap it in a function that returns one label's probability."
            )

    def predict(self, texts: Sequence[str]) -> list[list[float]]:
        ranked = self.pipeline(list(texts), top_k=None)
        rows = ({item["label"]: item["score"] for item in items} for items in ranked)
        self._note_truncation(texts)
        return [[row[name] for name in self.names] for row in rows]

    def _note_truncation(self, texts: Sequence[str]) -> None:
        tokenizer = self.pipeline.tokenizer
        limit = getattr(tokenizer, "model_max_length", math.inf)
        long = (text for text in texts if len(text.encode(errors="replace")) + 2 > limit)
        if not self.notes and any(len(tokenizer(text, verbose=False)["input_ids"]) > limit for text in long):
            self.notes.add(f"Some texts pass the model's limit of {limit} tokens, and it reads only that many.")


class _InstanceLib:
    """instancelib answers with (identifier, frozenset) pairs, in an order of its own."""

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier
        self.classes = as_labels(classifier.encoder.labels)

    def predict(self, inputs: Sequence[Any]) -> Labels:
        answers = self._ask(self.classifier.predict_instances, inputs)
        if any(len(answer) != 1 for answer in answers):
            raise ModelError("The model must give each input exactly one label.")
        return as_labels(label for answer in answers for label in answer)

    def predict_proba(self, inputs: Sequence[Any]) -> list[list[float]]:
        rows = map(dict, self._ask(self.classifier.predict_proba_instances, inputs))
        return [[row[label] for label in self.classes] for row in rows]

    @staticmethod
    def _ask(method: Callable[[Any], Any], inputs: Sequence[Any]) -> list[Any]:
        answers = dict(method([SimpleNamespace(identifier=i, data=data) for i, data in enumerate(inputs)]))
        return [answers[i] for i in range(len(inputs))]
