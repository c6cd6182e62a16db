"""Call the classifiers of instancelib, which text_sensitivity's users have."""

import sys
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from cfcore import Declared, Model, ModelError, ModelInterface, ModelLoader
from cfcore.toolkit import Labels, as_labels


class InstanceLib(ModelLoader):
    """Adapts a classifier of instancelib, by calling its ``predict_instances`` and ``predict_proba_instances``."""

    def adapt(self, model: Any, declared: Declared) -> ModelInterface | None:
        if not hasattr(model, "predict_instances"):
            return None
        inner = getattr(model, "innermodel", None)
        features = Model(inner).feature_names if hasattr(inner, "predict") else None  # This refuses a regressor.
        classifier = _Classifier(model)
        return ModelInterface(classifier.predict, classifier.predict_proba, classifier.classes, features)


class _Classifier:
    """instancelib answers with (identifier, frozenset) pairs, in an order of its own."""

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier
        self.classes = as_labels(classifier.encoder.labels)
        on_vectors = getattr(sys.modules.get("instancelib"), "SkLearnVectorClassifier", ())
        self._vectorizes = hasattr(classifier, "vectorizer")
        self._needs_vectors = isinstance(classifier, on_vectors) and not self._vectorizes

    def predict(self, inputs: Sequence[Any]) -> Labels:
        answers = self._ask(self.classifier.predict_instances, inputs)
        if any(len(answer) != 1 for answer in answers):
            raise ModelError("The model must give each input exactly one label.")
        return as_labels(label for answer in answers for label in answer)

    def predict_proba(self, inputs: Sequence[Any]) -> list[list[float]]:
        rows = map(dict, self._ask(self.classifier.predict_proba_instances, inputs))
        return [[row[label] for label in self.classes] for row in rows]

    def _ask(self, method: Callable[[Any], Any], inputs: Any) -> list[Any]:
        rows = inputs.to_numpy() if hasattr(inputs, "columns") else inputs  # A DataFrame would yield its column names.
        instances = [SimpleNamespace(identifier=i, data=row, vector=self._vector(row)) for i, row in enumerate(rows)]
        answers = dict(method(instances))
        return [answers[i] for i in range(len(rows))]

    def _vector(self, data: Any) -> Any:
        """A series or a row of features is its own vector, unless the classifier makes vectors itself."""
        if not self._needs_vectors:
            return None if self._vectorizes or isinstance(data, str) else data
        if isinstance(data, str):
            raise ModelError(
                "The model reads vectors, and has no vectorizer to make one of a text. Give it the one that it was "
                "trained with: AutoVectorizerClassifier.from_skvector(model, vectorizer), from "
                "instancelib.machinelearning.autovectorizer."
            )
        if np.squeeze(data).ndim > 1:  # instancelib would stack the channels, and take each for an instance.
            raise ModelError(
                f"The model reads vectors, but a series has the shape {np.shape(data)}. Flatten it as in training, "
                "for example: lambda X: cfcore.Model(model).predict(X.reshape(len(X), -1))."
            )
        return np.ravel(data)
