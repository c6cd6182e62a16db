"""Find the answers in a server's reply, and read each as a label, a number or a row of numbers.

A fault that an input may have caused is a `ModelError`. One that shows the parameters not to fit the server is a
`ModelUnavailableError`, so that no check counts it as a crash.
"""

import dataclasses
import math
import re
from collections.abc import Sequence
from typing import Any

from cfcore import InputError, ModelError, ModelUnavailableError
from cfcore.toolkit import Labels, counted
from cfcore_models.http.options import HTTPOptions

_FRACTION = re.compile(r"(?i)[-+]?(?:\d*\.\d+(?:e[-+]?\d+)?|\d+e-\d+|nan|inf|infinity)")


@dataclasses.dataclass(frozen=True)
class AnswerReader:
    """Reads replies as `options` say. Scores that come by label are put in the order of `classes`."""

    options: HTTPOptions
    classes: Labels | None

    def __post_init__(self) -> None:
        picked = self.options.score_label or (self.options.answer_key or "").rpartition(".")[2]
        if picked in self._names()[:-1]:
            raise InputError(f"Only the score of {picked!r} is read, so it must be the second of two classes.")

    def read(self, count: int, reply: Any) -> list[Any]:
        """Return the answers of a reply to `count` inputs, in the order of those."""
        answers = _value_at(reply, self.options.output_key, "output_key")
        if not isinstance(answers, list):
            raise ModelError("The reply is no list of answers. If it holds one, name its key with output_key.")
        if len(answers) != count:
            raise ModelError(f"The reply has {counted(len(answers), 'answer')} for {counted(count, 'input')}.")
        require_one_shape(answers := list(map(self._answer, _in_order(answers))))
        return answers

    def _answer(self, answer: Any) -> Any:
        answer, key = _unwrapped(answer), self.options.answer_key
        if key and key.rpartition(".")[2] in ("score", "scores"):
            holder = _value_at(answer, key.rpartition(".")[0], "answer_key")
            if isinstance(holder, dict) and _paired_scores(holder):
                raise ModelUnavailableError(
                    f"answer_key={key!r} would take scores without their labels, which may differ from input to "
                    "input. Leave it out, and give classes or score_label."
                )
        answer = _unwrapped(_value_at(answer, key, "answer_key"))
        if (scores := _scores_by_label(answer)) is not None:
            answer = self._by_label(scores)
        elif self.options.score_label:
            raise ModelError("score_label is given, but an answer has no scores by label.")
        _shape(answer)
        if isinstance(answer, str) and _FRACTION.fullmatch(answer) and answer not in self._names():
            raise ModelError("An answer is a number in quotes. If it is a label, list it in classes.")
        return answer

    def _names(self) -> list[str]:
        return [] if self.classes is None else list(map(str, self.classes))

    def _by_label(self, pairs: list[tuple[Any, Any]]) -> Any:
        scores, only = {str(label): score for label, score in pairs}, self.options.score_label
        if len(scores) != len(pairs):
            raise ModelError("An answer has two scores for one label.")
        if not all(map(_is_number, scores.values())):
            raise ModelError("The score of a label is not a number.")
        if only in scores:
            return float(scores[only])
        if not only and scores.keys() == set(names := self._names()):
            return [scores[name] for name in names]
        wanted = f"score_label is {only!r}" if only else f"classes is {self._names() or 'not given'}"
        if len(scores) == 1:
            remedy = (
                'If that is only the top label, ask for all, as with body={"parameters": {"top_k": 100}}, or read '
                'labels alone with answer_key="label". If it is the model\'s only output, name it with score_label.'
            )
        else:
            remedy = (
                "List all of the model's labels in classes, and have the server give a score for each. "
                "If those are no labels, name the one to read with answer_key."
            )
        raise ModelUnavailableError(f"An answer has scores for {sorted(scores)}, but {wanted}. {remedy}")


def require_one_shape(answers: Sequence[Any]) -> None:
    if len(shapes := sorted(set(map(_shape, answers)))) > 1:
        raise ModelError(f"The answers are of mixed shapes: {' and '.join(shapes)}.")


def _shape(answer: Any) -> str:
    """Describe a valid answer, and refuse any other."""
    if isinstance(answer, str | bool):
        return "a text" if isinstance(answer, str) else "true or false"
    if isinstance(answer, dict):
        raise ModelError("An answer is an object. Name the key to read with answer_key.")
    numbers = answer if isinstance(answer, list) else [answer]
    if any(each is None or (isinstance(each, float) and not math.isfinite(each)) for each in numbers):
        raise ModelError("An answer has null, NaN or an infinite number.")
    if not (numbers and all(map(_is_number, numbers))):
        raise ModelError("An answer is a list, but neither of numbers nor of labels with scores.")
    return f"a list of {len(numbers)}" if isinstance(answer, list) else "a number"


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _unwrapped(answer: Any) -> Any:
    return answer[0] if isinstance(answer, list) and len(answer) == 1 else answer


def _value_at(value: Any, path: str | None, option: str) -> Any:
    """Follow a dotted path. An object on the way that reports an error is refused, even if it has answers too."""
    if isinstance(value, dict) and any(value.get(key) and type(value[key]) is not float for key in ("error", "errors")):
        raise ModelError("The reply reports an error.")
    if not path:
        return value
    key, _, rest = (path, "", "") if isinstance(value, dict) and path in value else path.partition(".")
    if not (isinstance(value, dict) and key in value):
        raise ModelError(f"The reply has no {key!r} where {option} says.")
    return _value_at(value[key], rest, option)


def _in_order(answers: list[Any]) -> list[Any]:
    """A reranker sorts its answers by score, and gives each the index of its input."""
    if not all(isinstance(answer, dict) and type(answer.get("index")) is int for answer in answers):
        return answers
    if sorted(answer["index"] for answer in answers) != list(range(len(answers))):
        raise ModelUnavailableError("The answers have an 'index', but it does not number the inputs from 0.")
    return sorted(answers, key=lambda answer: answer["index"])


def _paired_scores(answer: dict[str, Any]) -> list[tuple[Any, Any]] | None:
    """Read ``{"label": ..., "score": ...}``, or ``{"labels": [...], "scores": [...]}``."""
    if {"label", "score"} <= answer.keys():
        return [(answer["label"], answer["score"])]
    labels, scores = answer.get("labels", answer.get("classes")), answer.get("scores")
    if not (isinstance(labels, list) and isinstance(scores, list)):
        return None
    if len(labels) != len(scores):
        raise ModelError(f"An answer has {counted(len(scores), 'score')} for {counted(len(labels), 'label')}.")
    return list(zip(labels, scores, strict=True))


def _scores_by_label(answer: Any) -> list[tuple[Any, Any]] | None:
    """Return an answer's labels with their scores, or None if it is of another kind."""
    if isinstance(answer, dict):
        is_table = len(answer) > 1 and "index" not in answer and all(map(_is_number, answer.values()))
        return _paired_scores(answer) or (list(answer.items()) if is_table else None)
    items = answer if isinstance(answer, list) else []
    if items and all(isinstance(item, dict) and {"label", "score"} <= item.keys() for item in items):
        return [(item["label"], item["score"]) for item in items]
    return None
