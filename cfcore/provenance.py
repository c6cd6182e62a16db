"""What a result records so that it can be reproduced."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from cfcore.components import providers, remember_secrets, to_config
from cfcore.hashing import content_hash, environment
from cfcore.model.adapter import Model
from cfcore.redaction.parameters import is_declared_secret, masked, recorded, remember
from cfcore.redaction.secrets import PLACEHOLDER


@dataclasses.dataclass(frozen=True)
class Provenance:
    """How a result was made. It holds no secret and no absolute path."""

    #: The check as a config would give it: ``{"use": name, **parameters}``.
    check: dict[str, Any] = dataclasses.field(default_factory=dict)
    seed: int | None = None
    #: The version of Python, of the libraries that scores depend on, and of each plugin used.
    versions: dict[str, str] = dataclasses.field(default_factory=dict)
    #: A SHA-256 of each input's content.
    inputs: dict[str, str] = dataclasses.field(default_factory=dict)
    #: The reference of each model tested, and the SHA-256 of its file or its Hub revision; None if it has neither.
    models: dict[str, str | None] = dataclasses.field(default_factory=dict)
    #: The config's other top-level keys, such as ``locale`` and ``stochastic_models``.
    settings: dict[str, Any] = dataclasses.field(default_factory=dict)
    #: The texts in `check` and `settings` whose path lay outside the project, and has lost its folder.
    outside: list[str] = dataclasses.field(default_factory=list)

    def __post_init__(self) -> None:
        (check, settings), outside = recorded([self.check, self.settings])
        models = dict(zip(recorded(list(self.models))[0], self.models.values(), strict=True))
        vars(self).update(check=check, models=models, settings=settings, outside=sorted({*self.outside, *outside}))

    @classmethod
    def record(cls, check: object, seed: int, inputs: Mapping[str, object], *models: Model | None) -> "Provenance":
        """Describe a run of `check`: a component, or a config's mapping that may hold components."""
        remember_secrets(check)
        hashes = {name: _input_hash(name, value) for name, value in inputs.items()}
        tested = dict(model.origin for model in models if model)
        return cls(to_config(check), seed, environment() | providers(check), hashes, tested)


def _input_hash(name: str, value: object) -> str:
    """A metric's own keyword may be a secret, whose hash would let anyone test a guess at it."""
    if not (isinstance(value, str | Mapping) or is_declared_secret(value)):
        return content_hash(value)
    remember({name: value})
    value = PLACEHOLDER if is_declared_secret(value) else masked({name: value})[name]
    return PLACEHOLDER if value == PLACEHOLDER else content_hash(value)
