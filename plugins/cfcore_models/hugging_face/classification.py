"""Score texts, or pairs of texts, with a text-classification pipeline."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from cfcore import Declared, InputError, ModelError, ModelInterface
from cfcore.toolkit import Output, as_labels, describe_error
from cfcore_models.hugging_face.tokens import (
    positions,
    token_limit,
    truncation_note,
    unpadded_batches,
    with_own_tokenizer,
)
from cfcore_models.hugging_face.zero_shot import is_nli
from cfcore_models.torch_state import eval_mode

#: What a pipeline applies to the model's logits.
_Function: TypeAlias = Literal["softmax", "sigmoid", "none"]
_Input: TypeAlias = str | dict[str, str]


class Classifier:
    """Calls a copy of a pipeline that shares its weights."""

    def __init__(self, pipeline: Any, declared: Declared) -> None:
        config = pipeline.model.config
        self._names = [name for _, name in sorted(config.id2label.items())]
        if is_nli(config) and declared.classes is not None and _renames(declared.classes.tolist(), self._names):
            raise InputError(
                f"classes would only rename the NLI model's own {self._names}. To choose among those classes, use a "
                "zero-shot-classification pipeline, or give candidate_labels in a config."
            )
        chosen = pipeline._postprocess_params.get("function_to_apply")
        self._function, self._output = _reading(config, chosen and chosen.value, declared.output)
        self._notes: set[str] = set()
        if self._output == "score" and not declared.output:
            self._notes.add(f"The model's one output is read as a score, with function_to_apply={self._function!r}.")
        self._pipeline = with_own_tokenizer(pipeline)
        self._options = dict(pipeline._preprocess_params)
        self._limit = token_limit(pipeline, self._options)
        if self._limit:
            self._options |= {"truncation": self._options.get("truncation") or True, "max_length": self._limit}
        try:
            self._tokens("a")  # The first call writes the options into the tokenizer, which threads can't do at once.
        except Exception as error:
            raise ModelError(f"The pipeline's tokenizer raised {describe_error(error)}") from error

    def interface(self) -> ModelInterface:
        named = len(self._names) > 1 or self._output.startswith("multi_label")
        classes = as_labels(self._names) if named and self._output != "score" else None
        return ModelInterface(self.predict, classes=classes, notes=self._notes, output=self._output)

    def predict(self, texts: Sequence[str | Sequence[str]]) -> list[list[float]]:
        tokenizer, inputs = self._pipeline.tokenizer, [_as_input(text) for text in texts]
        tokens = [self._tokens(each) for each in inputs]
        for row in (row for row, each in enumerate(tokens) if not each):
            inputs[row] = tokenizer.bos_token or tokenizer.eos_token or tokenizer.pad_token or tokenizer.unk_token
            tokens[row] = self._tokens(inputs[row])
            self._notes.add(f"Some texts have no tokens, and the model reads {inputs[row]} in their place.")
        self._note_truncation([each for each, ids in zip(inputs, tokens, strict=True) if len(ids) == self._limit])
        scores: dict[int, dict[str, float]] = {}
        with eval_mode(self._pipeline.model):
            for rows in unpadded_batches(self._pipeline, tokens):
                scores.update(zip(rows, self._score([inputs[row] for row in rows], len(tokens[rows[0]])), strict=True))
        return [[scores[row][name] for name in self._names] for row in range(len(inputs))]

    def _tokens(self, text: _Input) -> list[int]:
        return list(self._pipeline.preprocess(text, **self._options)["input_ids"].numpy()[0].tolist())

    def _score(self, inputs: list[_Input], length: int) -> list[dict[str, float]]:
        options = self._options | {"function_to_apply": self._function, "top_k": None}
        try:
            ranked = self._pipeline(inputs, batch_size=len(inputs), num_workers=0, **options)
        except (IndexError, RuntimeError) as error:
            if length > (most := positions(self._pipeline.model)):
                raise ModelError(
                    f"A text has {length} tokens, but the model has {most} positions. "
                    f"Build the pipeline with truncation=True and max_length={most}."
                ) from error
            raise
        return [{item["label"]: item["score"] for item in items} for items in ranked]

    def _note_truncation(self, at_limit: list[_Input]) -> None:
        if at_limit and (note := truncation_note(self._limit)) not in self._notes:
            uncut = with_own_tokenizer(self._pipeline)
            options = self._options | {"truncation": False, "padding": False, "max_length": None, "verbose": False}
            if any(uncut.preprocess(text, **options)["input_ids"].shape[1] > self._limit for text in at_limit):
                self._notes.add(note)


def _as_input(text: Any) -> _Input:
    if isinstance(text, str | dict):
        return text
    if not (isinstance(text, tuple | list) and len(text) == 2 and all(isinstance(part, str) for part in text)):
        raise ModelError(f"A pipeline takes a text or a pair of texts, but got {text!r:.80}.")
    return {"text": text[0], "text_pair": text[1]}


def _renames(classes: list[Any], names: list[str]) -> bool:
    return [str(each).lower() for each in classes] != [name.lower() for name in names]


def _reading(config: Any, chosen: _Function | None, declared: Output | None) -> tuple[_Function, Output]:
    """Return the function to apply, and what that gives. `chosen` is the pipeline's own, if it was given one."""
    single, problem = config.num_labels == 1, config.problem_type
    if declared in ("logits", "multi_label_logits"):
        return "none", declared
    if single and chosen == "softmax":
        raise ModelError("The pipeline has function_to_apply='softmax', which makes its one output 1. Use 'sigmoid'.")
    if declared in ("score", "margins"):
        return chosen or "none", declared
    if declared == "multi_label":
        return "softmax" if chosen == "softmax" else "sigmoid", declared
    if single:
        # transformers trains one logit as a regression, unless it is told otherwise.
        regression = problem == "regression" or chosen == "none" or not (problem or chosen)
        return (chosen or "none", "score") if regression and not declared else ("sigmoid", "probabilities")
    if problem == "regression":
        raise ModelError(
            f"The model is a regression model with {config.num_labels} outputs, and a score is one number. "
            "Wrap it in a function that returns one of them."
        )
    if chosen == "softmax" or (chosen != "sigmoid" and problem != "multi_label_classification"):
        return "softmax", "probabilities"
    if declared:
        raise ModelError("The model is multi-label, so its probabilities don't sum to 1. Leave output out.")
    return "sigmoid", "multi_label"
