"""The base class of everything that a plugin offers by name."""

from abc import ABC
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from cfcore.errors import InputError


class Component(ABC):  # noqa: B024 (each contract brings the abstract methods)
    """An object that a config can name and build from parameters, such as a metric, a reader or a check.

    Its abstract subclasses are the *contracts*: each says what the components of one hook must provide. A component
    declares its parameters with `component`, or has an ordinary ``__init__``.
    """

    #: Sets of parameters, as a config gives them. The conformance kit tries each, and ``cfcore describe`` shows the
    #: first. A class needs them only if it cannot be built from its defaults.
    example_parameters: ClassVar[Sequence[Mapping[str, Any]]] = ({},)
    #: Attributes that a config may set on any component of a contract, even if its constructor lacks them.
    common_keys: ClassVar[Sequence[str]] = ()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        if cls.__init__ is object.__init__ and (args or kwargs):
            raise InputError(f"{cls.__name__} takes no parameters.")
        self = super().__new__(cls)
        if "__dataclass_fields__" not in vars(cls):
            # An ordinary __init__ may rename or transform what it is given; a result must record the call.
            object.__setattr__(self, "_constructor_call", (args, kwargs))
        return self
