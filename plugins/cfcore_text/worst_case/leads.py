"""Ask a model how close each edited text is to losing the label of its source."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats, Model, ModelError, ModelUnavailableError
from cfcore.toolkit import InconsistentModelError, Labels
from cfcore_text.checks.answers import predict_with_scores
from cfcore_text.checks.views import clipped
from cfcore_text.worst_case.search import Answer

#: Smaller probabilities count as this, so that an exact 0 has a logarithm.
_TINY = 1e-12


class Leads:
    """The model's labels for some source texts, and its answers to edits of them.

    A lead is in log-odds, which still move where a probability has all but reached 1. Margins and scores stay as they
    are. A lead only steers the search: whether a label flips is read from the label.
    """

    def __init__(self, model: Model, sources: Sequence[str], expected: Sequence[object]) -> None:
        self._model = model
        self.predicted, scores = predict_with_scores(model, sources, expected)
        self._known = dict.fromkeys([*expected, *self.predicted.labels])
        self.graded = scores is not None
        #: For each source and class, whether the class is its label, or among its labels.
        self._held = np.empty(0, np.bool_) if scores is None else self._classes_held(scores)
        self.start = self._answers(np.arange(len(sources)), self.predicted.labels, scores)

    def ask(self, sources: Sequence[int], texts: Sequence[str]) -> list[Answer]:
        """Answer each text, which is an edit of the source with the number beside it."""
        try:
            predicted, scores = predict_with_scores(self._model, texts, self._known)
        except (InconsistentModelError, ModelUnavailableError):
            raise
        except ModelError as error:
            if half := len(texts) // 2:  # The user has seen none of these texts, so find the one to blame.
                self.ask(sources[:half], texts[:half])
                self.ask(sources[half:], texts[half:])
                raise
            raise ModelError(f"On {clipped(texts[0])!r}, which the search made: {error}") from error
        return self._answers(np.array(sources), predicted.labels, scores if self.graded else None)

    def _classes_held(self, scores: Floats) -> NDArray[Any]:
        labels, classes = self.predicted
        names = list(range(scores.shape[1]) if classes is None else classes)
        if self._model.scale == "multi_label":
            return np.array([[name in label for name in names] for label in labels])
        column = {name: at for at, name in enumerate(names)}
        likeliest = np.nan_to_num(scores).argmax(axis=1).tolist()
        held = [column.get(label, default) for label, default in zip(labels, likeliest, strict=True)]
        return np.asarray(np.equal.outer(held, range(len(names))))

    def _answers(self, sources: NDArray[Any], labels: Labels, scores: Floats | None) -> list[Answer]:
        leads = np.zeros(len(labels)) if scores is None else np.nan_to_num(self._leads(scores, self._held[sources]))
        return list(map(Answer, labels, (labels != self.predicted.labels[sources]).tolist(), leads.tolist()))

    def _leads(self, scores: Floats, held: NDArray[Any]) -> Floats:
        if self._model.scale == "multi_label":
            margins = _log_odds(scores) - _log_odds(np.array(self._model.declared.threshold or 0.5))
            return np.asarray(np.where(held, margins, -margins).min(axis=1))
        if self._model.scale not in ("margins", "score"):
            scores = np.log(np.maximum(scores, _TINY))
        return np.asarray(scores[held] - np.where(held, -np.inf, scores).max(axis=1))


def _log_odds(p: Floats) -> Floats:
    return np.asarray(np.log(np.maximum(p, _TINY) / np.maximum(1 - p, _TINY)))
