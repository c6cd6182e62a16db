"""A `Model` that is a language model behind a chat endpoint."""

from typing import Any

from cfcore import Model
from cfcore_models.chat.client import ChatClient
from cfcore_models.chat.options import ChatOptions


class ChatModel(Model):
    """A language model that is served by the OpenAI chat-completions protocol, as by vLLM, Ollama or llama.cpp.

    Without `choices` it writes answers, for `generation_bias`. With them it is a classifier for any text check. Its
    probabilities come from the server's log-probabilities, or else from the text, and an answer that fits no choice is
    labelled `NO_CHOICE`. It is never probed, since log-probabilities vary a little and calls cost money.

    name: the model's name on the server.
    base_url: the URL that "/chat/completions" is added to, such as "http://localhost:8000/v1".
    batch_size: the most texts in one batch of a classifier, and so the most answers that a failure can lose.
    options: the parameters of the "chat" loader, which ``cfcore describe chat`` lists with their defaults. Among them
        are `system`, `template`, `choices`, `temperature`, `max_tokens`, `token_env`, `concurrency` and `timeout`.
    """

    def __init__(self, name: str, base_url: str | None = None, *, batch_size: int = 128, **options: Any) -> None:
        client = ChatClient(name, ChatOptions(base_url=base_url, **options))
        super().__init__(client, batch_size=batch_size, stochastic=bool(client.options.temperature))
        self.end_probe()

    def __repr__(self) -> str:
        return f"ChatModel({self._source.name!r}, base_url={self._source.options.base_url!r})"
