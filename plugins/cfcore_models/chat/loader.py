"""Load a chat model by its name. Every `Model` imports this module, so the rest is imported on first use."""

import sys
from pathlib import Path
from typing import Any

from cfcore import Declared, ModelInterface, ModelLoader, component
from cfcore.toolkit import parameters_of
from cfcore_models.chat.options import ChatOptions


@component
class Chat(ChatOptions, ModelLoader):
    """Calls the language model ``"chat:NAME"`` that `base_url` serves. The parameters are those of `ChatModel`."""

    def load(self, source: str, folder: Path) -> Any:
        from cfcore_models.chat.model import ChatModel

        options = parameters_of(self)
        options["ca_file"] = self.ca_file and folder / self.ca_file.expanduser()
        return ChatModel(source, **options)

    def revision(self, source: str, folder: Path) -> str | None:
        """A server shows no weights, so the record is of the URL and the parameters."""
        revision: str | None = self.load(source, folder).origin[1]
        return revision

    def adapt(self, model: Any, declared: Declared) -> ModelInterface | None:
        if "cfcore_models.chat.client" not in sys.modules:
            return None
        from cfcore_models.chat.classifier import chat_interface
        from cfcore_models.chat.client import ChatClient

        return chat_interface(model, declared) if isinstance(model, ChatClient) else None
