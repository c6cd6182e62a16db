"""Score texts with a zero-shot pipeline, which asks an NLI model whether a text entails each label."""

import inspect
import sys
from collections.abc import Sequence
from typing import Any

from cfcore import Declared, InputError, ModelError, ModelInterface
from cfcore.toolkit import Output, as_labels, describe_error
from cfcore_models.hugging_face.tokens import token_limit, truncation_note, unpadded_batches, with_own_tokenizer
from cfcore_models.torch_state import eval_mode


def is_nli(config: Any) -> bool:
    return any(str(label).lower().startswith("entail") for label in config.label2id or ())


def require_entailment(config: Any) -> None:
    """transformers would take the last class for entailment, whatever it is."""
    if not is_nli(config):
        raise ModelError(
            "Zero-shot classification needs an NLI model with 'entailment' in its config's label2id, but the labels "
            f'are {list(config.id2label.values())}. For a multi-label classifier, declare output="multi_label".'
        )


class ZeroShotClassifier:
    """Runs the three steps of a copy of the pipeline, whose own batches would be padded."""

    def __init__(self, pipeline: Any, declared: Declared) -> None:
        require_entailment(pipeline.model.config)
        self._labels = _candidate_labels(pipeline, declared)
        self._output = _output(pipeline, declared, len(self._labels))
        self._options = pipeline._preprocess_params | {"candidate_labels": self._labels}
        default = inspect.signature(pipeline.preprocess).parameters.get("hypothesis_template")
        template = self._options.get("hypothesis_template", getattr(default, "default", None))
        self._notes = {f"The model classifies zero-shot, with the hypothesis {template!r}."}
        self._limit = token_limit(pipeline, {"truncation": True})
        self._pipeline = self._cutting_at(pipeline, self._limit)
        try:
            self._pairs(self._pipeline, "a")  # The first call writes into the tokenizer, as threads can't do at once.
        except Exception as error:
            raise InputError(f"The hypothesis_template {template!r} fails: {describe_error(error)}") from error

    def interface(self) -> ModelInterface:
        return ModelInterface(self.predict, classes=as_labels(self._labels), notes=self._notes, output=self._output)

    def predict(self, texts: Sequence[str]) -> list[list[float]]:
        for text in (text for text in texts if not isinstance(text, str)):
            raise ModelError(f"A zero-shot pipeline takes single texts, but got {text!r:.80}.")
        pairs = [pair for text in texts for pair in self._pairs(self._pipeline, text)]
        tokens, count = [pair["input_ids"][0].tolist() for pair in pairs], len(self._labels)
        self._note_truncation([texts[at // count] for at, ids in enumerate(tokens) if len(ids) == self._limit])
        with eval_mode(self._pipeline.model):
            for rows in unpadded_batches(self._pipeline, tokens):
                self._add_logits([pairs[row] for row in rows])
        return [self._scores(pairs[start : start + count]) for start in range(0, len(pairs), count)]

    def _pairs(self, pipeline: Any, text: str) -> list[dict[str, Any]]:
        """Return the text with each label's hypothesis, in tokens."""
        return list(pipeline.preprocess(text or [text], **self._options))  # An empty text passes only in a list.

    def _add_logits(self, pairs: list[dict[str, Any]]) -> None:
        import torch

        batch = {
            name: torch.cat([pair[name] for pair in pairs]) for name in pairs[0] if torch.is_tensor(pairs[0][name])
        }
        for pair, logits in zip(pairs, self._pipeline.forward(pairs[0] | batch)["logits"], strict=True):
            pair["logits"] = logits[None].float()

    def _scores(self, pairs: list[dict[str, Any]]) -> list[float]:
        options = self._pipeline._postprocess_params | {"multi_label": self._output == "multi_label"}
        ranked = self._pipeline.postprocess(pairs, **options)
        scores = dict(zip(ranked["labels"], ranked["scores"], strict=True))
        return [scores[label] for label in self._labels]

    def _note_truncation(self, at_limit: list[str]) -> None:
        if at_limit and (note := truncation_note(self._limit)) not in self._notes:
            uncut = self._cutting_at(self._pipeline, None)
            if any(pair["input_ids"].shape[1] > self._limit for text in at_limit for pair in self._pairs(uncut, text)):
                self._notes.add(note)

    @staticmethod
    def _cutting_at(pipeline: Any, limit: int | None) -> Any:
        """This pipeline takes no max_length, but cuts a text, and never its hypothesis, at the tokenizer's limit."""
        twin = with_own_tokenizer(pipeline)
        twin.tokenizer.model_max_length = limit or sys.maxsize
        return twin


def _candidate_labels(pipeline: Any, declared: Declared) -> list[Any]:
    own = list(pipeline._preprocess_params.get("candidate_labels") or ())
    labels = own if declared.classes is None else declared.classes.tolist()
    if not labels:
        raise InputError(
            "A zero-shot pipeline needs labels to choose from. Give it candidate_labels, or pass "
            "Model(pipeline, classes=[...])."
        )
    if own and own != labels:
        raise InputError(f"classes is {labels}, but the pipeline's candidate_labels are {own}. Give only one of them.")
    if len(set(labels)) < len(labels):
        raise InputError(f"candidate_labels must be distinct, but are {labels}.")
    return list(labels)


def _output(pipeline: Any, declared: Declared, count: int) -> Output:
    """The pipeline judges a lone label as it does each of several with multi_label."""
    multi_label = pipeline._postprocess_params.get("multi_label", declared.output == "multi_label") or count == 1
    output: Output = "multi_label" if multi_label else "probabilities"
    if declared.output not in (None, output):
        raise InputError(f"output is {declared.output!r}, but this zero-shot pipeline gives {output!r}. Leave it out.")
    return output
