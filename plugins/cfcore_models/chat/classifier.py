"""Use a chat model as a classifier."""

from typing import Any

from cfcore import Declared, ModelInterface, ModelUnavailableError
from cfcore_models.chat.client import ChatClient


def chat_interface(client: ChatClient, declared: Declared) -> ModelInterface:
    return ModelInterface(_refuse, origin=client.origin)


def _refuse(batch: Any) -> Any:
    raise ModelUnavailableError("This check needs a classifier, and a ChatModel is one only if it has choices.")
