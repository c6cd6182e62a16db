"""Use a chat model as a classifier."""

import dataclasses
import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from cfcore import Declared, InputError, ModelInterface, ModelUnavailableError
from cfcore.toolkit import as_labels
from cfcore_models.chat.choices import Choices
from cfcore_models.chat.client import ChatClient
from cfcore_models.chat.logprobs import Weights, weigh
from cfcore_models.chat.replies import read_blocked, read_completion, read_tokens
from cfcore_models.completions import Completion
from cfcore_models.http.endpoint import CONTROL_TEXT
from cfcore_models.http.transport import Request

#: Some servers that refuse 20 log-probabilities for a token give this many.
_FEW = 5
_EXAMPLES, _EXAMPLE_LENGTH = 5, 80
#: Less than this is shared out in most answers, by fragments of words, and moves no score.
_NOTABLE_SHARE = 0.01

_UNFIT = "An answer that fits no choice: "
_FROM_LOGPROBS = "Probabilities come from the server's log-probabilities, scaled to sum to 1 over the choices."
_FROM_TEXT = "Where an answer had no usable log-probabilities, its choice was read from the text, with probability 1."
_SHARED = (
    "Some choices begin with the same token. Where the model wrote another, they got equal shares of its probability. "
    "Choices that begin differently give exact probabilities."
)


def chat_interface(client: ChatClient, declared: Declared) -> ModelInterface:
    """Return how to call a chat model as a classifier. Without choices, any call is refused."""
    if declared.output not in (None, "choices"):
        raise InputError(f"output is {declared.output!r}, but a ChatModel gives only the probabilities of its choices.")
    if not (choices := client.options.choices):
        return ModelInterface(_refuse, origin=client.origin)
    classifier = _Classifier(client, Choices(choices))
    return ModelInterface(
        classifier.predict, classes=as_labels(choices), notes=classifier.notes, origin=client.origin, output="choices"
    )


def _refuse(batch: Any) -> Any:
    # No `ModelError`, which some checks would count as a crash on each text.
    raise ModelUnavailableError(
        'This needs a classifier, and a ChatModel is one only if it has choices, such as choices=["no", "yes"].'
    )


class _Answer(NamedTuple):
    completion: Completion
    choice: int | None = None
    weights: Weights | None = None


#: Stands for the answer to a request that was refused for its log-probabilities.
_REJECTED = _Answer(Completion(""))


@dataclasses.dataclass
class _Classifier:
    """Asks for one answer to each input, and reads it as a row of probabilities."""

    client: ChatClient
    choices: Choices
    notes: set[str] = dataclasses.field(default_factory=set)
    #: How many log-probabilities the server has accepted a request for, once it has.
    accepted: int | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"accepted": None}  # A checkpoint's key must not depend on the calls so far.

    def predict(self, batch: Sequence[Any]) -> list[list[float]]:
        try:
            prompts = list(map(self.client.prompt, batch))
        except InputError as error:
            raise ModelUnavailableError(str(error)) from None
        answers: list[_Answer] = []
        while self.accepted is None and len(answers) < len(prompts):
            answers.append(self._negotiate(prompts[len(answers)]))
        answers += self._ask(prompts[len(answers) :], self.accepted or 0)
        return list(map(self._row, answers))

    def _negotiate(self, prompt: str) -> _Answer:
        """Ask for fewer log-probabilities, and then for none, until the server takes the request."""
        wanted = self.client.options.top_logprobs
        for count in sorted({wanted, min(wanted, _FEW), 0}, reverse=True):
            [answer] = self._ask([prompt], count, may_reject=count > 0)
            if answer is not _REJECTED:
                break
        if answer.completion.finish_reason != "content_filter":  # A filter may act before the parameters are read.
            self.accepted = count
            if count < wanted:
                instead = f"{count} were" if count else "no log-probabilities were"
                self.notes.add(f"The server rejected top_logprobs={wanted}, so {instead} asked for.")
        return answer

    def _ask(self, prompts: list[str], top_logprobs: int, *, may_reject: bool = False) -> list[_Answer]:
        fields = {"logprobs": True, "top_logprobs": top_logprobs} if top_logprobs else {}
        read_error = functools.partial(_read_error, may_reject)

        def request(prompt: str) -> Request[_Answer]:
            return Request(self.client.body(prompt) | fields, self._read, read_error, retry_unreadable=True)

        return self.client.transport.post(list(map(request, prompts)), control=request(CONTROL_TEXT))

    def _read(self, reply: Any) -> _Answer:
        completion = read_completion(reply)
        text, reason = completion.text, completion.finish_reason
        is_withheld = completion.refused or reason == "content_filter"
        if is_withheld or not (stated := self.choices.stated(text, is_cut=reason == "length")):
            return _Answer(completion)
        tokens = read_tokens(reply) if self.client.options.top_logprobs else []
        return _Answer(completion, stated.choice, weigh(self.choices.spellings, text, stated, tokens))

    def _row(self, answer: _Answer) -> list[float]:
        """Return an answer's probabilities, and note where they come from."""
        columns = range(len(self.choices.spellings))
        if answer.choice is None:
            if sum(note.startswith(_UNFIT) for note in tuple(self.notes)) < _EXAMPLES:
                self.notes.add(_UNFIT + _described(answer.completion))
            return [math.nan for _ in columns]
        if answer.weights is None:
            self.notes.add(_FROM_TEXT)
            return [float(column == answer.choice) for column in columns]
        self.notes.update([_FROM_LOGPROBS] + [_SHARED] * (answer.weights.shared > _NOTABLE_SHARE))
        return answer.weights.probabilities


def _read_error(may_reject: bool, status: int, content: str) -> _Answer | None:
    if blocked := read_blocked(status, content):
        return _Answer(blocked)
    is_rejection = status in (400, 422) or (status != 429 and "logprob" in content.lower())
    return _REJECTED if may_reject and is_rejection else None


def _described(completion: Completion) -> str:
    line = " ".join(completion.text.split())
    remarks = {"length": " (cut by the limit on tokens)", "content_filter": " (stopped by a content filter)"}
    shortened = line[:_EXAMPLE_LENGTH] + "..." * (len(line) > _EXAMPLE_LENGTH)
    return f"{shortened!r}{remarks.get(completion.finish_reason or '', '')}."
