"""Declare a component's parameters once, and read them back."""

import copy
import dataclasses
import functools
import inspect
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, dataclass_transform

import numpy as np
import pydantic

from cfcore.base import Component
from cfcore.errors import InputError
from cfcore.redaction.parameters import Role, map_parameters, masked, remember
from cfcore.redaction.secrets import PLACEHOLDER
from cfcore.wording import suggest

T = TypeVar("T")
#: The default of a parameter that has none.
REQUIRED = inspect.Parameter.empty
#: A lazy sequence, such as the texts of a pattern, may be far too long for memory.
_MAX_LAZY_ITEMS = 10_000_000


def _not_boolean(value: object) -> object:
    if isinstance(value, bool | np.bool_):
        raise InputError(f"expected a number, but got {value}.")
    return value


def as_list(items: Any) -> list[Any]:
    """Return one item, or an iterable of them, as a list. Text and mappings are single items."""
    if isinstance(items, set | frozenset):  # Its own order changes with the hash seed.
        return sorted(items, key=str)
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
        return [items]
    if isinstance(items, Sequence) and not isinstance(items, list | tuple) and len(items) > _MAX_LAZY_ITEMS:
        raise InputError(f"a list of {len(items):,} items is past the limit of {_MAX_LAZY_ITEMS:,}.")
    return list(items)


def _at_least_one(given: Any) -> list[Any]:
    if not (items := as_list(given)):
        raise InputError("give at least one.")
    return items


class _OneOrList:
    def __get_pydantic_json_schema__(self, core_schema: Any, handler: Any) -> dict[str, Any]:
        several = handler(core_schema) | {"minItems": 1}
        return {"anyOf": [several.get("items", {}), several]}


#: An integer parameter. This and the types below refuse True and False.
Integer = Annotated[int, pydantic.BeforeValidator(_not_boolean)]
#: A real number.
Number = Annotated[float, pydantic.BeforeValidator(_not_boolean)]
#: An integer of at least 1.
Count = Annotated[Integer, pydantic.Field(ge=1)]
#: An integer of at least 0.
Size = Annotated[Integer, pydantic.Field(ge=0)]
#: An integer from 0 to 2**32 - 1.
Seed = Annotated[Integer, pydantic.Field(ge=0, lt=2**32)]

if TYPE_CHECKING:
    Items = Sequence
else:
    #: One item, or an iterable of at least one. It is kept as a tuple, so the component stays frozen.
    Items = Annotated[tuple[T, ...], pydantic.BeforeValidator(_at_least_one), _OneOrList()]


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
def component(cls: type[T]) -> type[T]:
    """Make the annotated attributes of a class its validated, frozen parameters.

    They are then its constructor, its keys in a config, its help text and its record in a result.
    """
    config = pydantic.ConfigDict(extra="forbid", validate_default=True)
    pydantic.dataclasses.dataclass(cls, frozen=True, config=config)
    validate, show = cls.__init__, cls.__repr__

    @functools.wraps(validate)
    def __init__(self: T, /, *args: Any, **kwargs: Any) -> None:
        try:
            validate(self, *args, **kwargs)
        except pydantic.ValidationError as error:
            raise _input_error(error, cls.__name__, declared_parameters(cls)) from _cause(error)

    def __repr__(self: T) -> str:
        vars(shown := copy.copy(self)).update(masked(vars(self)))
        return show(shown)

    cls.__init__ = __init__  # type: ignore[method-assign,assignment]
    cls.__repr__ = __repr__  # type: ignore[method-assign,assignment]
    return cls


def validated(annotation: Any, value: object, name: str) -> Any:
    """Return `value` as the annotated type, or raise an `InputError` about `name`."""
    try:
        return _adapter(annotation).validate_python(value)
    except pydantic.ValidationError as error:
        raise _input_error(error, name) from None


_adapter = functools.cache(pydantic.TypeAdapter)


def _input_error(error: pydantic.ValidationError, owner: str, names: Iterable[str] = ()) -> InputError:
    """Reword pydantic's error: the parameter, its owner, what is allowed and what came."""
    names = list(names)
    faults: dict[str, list[str]] = {}
    for fault in error.errors(include_url=False):
        first, *rest = fault["loc"] or ("",)
        if isinstance(first, int) and first < len(names):
            first = names[first]  # Given by position.
        # Other text in a location is the branch of a union, which means nothing to a user.
        place = f"{first}" + "".join(f"[{step}]" for step in rest if isinstance(step, int))
        match fault["type"]:
            case "unexpected_keyword_argument":
                text = f"no such parameter. {suggest(first, names)}"
            case "unexpected_positional_argument":
                place, text = "", f"too many arguments. Its parameters: {', '.join(names) or 'none'}."
            case "missing" | "missing_argument":
                text = "this is required."
            case "value_error":
                text = str(fault["ctx"]["error"])
            case _:
                text = f"{fault['msg']}, but got {reprlib.repr(masked({first: fault['input']})[first])}."
        faults.setdefault(f"{owner}.{place}" if place else owner, []).append(text)
    return InputError(" ".join(f"{place}: {' Or: '.join(texts)}" for place, texts in faults.items()))


def _cause(error: pydantic.ValidationError) -> BaseException | None:
    """Return what a validator's own error was caused by, such as a plugin's ImportError."""
    raised = (fault.get("ctx", {}).get("error") for fault in error.errors())
    return next((inner.__cause__ for inner in raised if isinstance(inner, BaseException)), None)


def _constructor_owner(cls: type) -> type:
    """Return the class whose ``__init__`` builds a `cls`."""
    return next(base for base in cls.__mro__ if "__init__" in vars(base))


def _has_field_constructor(cls: type) -> bool:
    return "__dataclass_fields__" in vars(_constructor_owner(cls))


def _signature(cls: type) -> inspect.Signature:
    if cls.__init__ is object.__init__:  # type: ignore[misc]
        return inspect.Signature()
    return inspect.signature(functools.partial(cls.__init__, None))  # type: ignore[misc]


def declared_parameters(cls: type) -> dict[str, Any]:
    """Return a class's parameters in positional order, each with its default or `REQUIRED`."""
    if not _has_field_constructor(cls):
        parameters = _signature(cls).parameters.values()
        return {p.name: p.default for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    fields = sorted(dataclasses.fields(cls), key=lambda field: field.kw_only is True)
    return {field.name: _default(field) for field in fields if field.init}


def _default(field: dataclasses.Field[Any]) -> Any:
    if isinstance(info := field.default, pydantic.fields.FieldInfo):
        return REQUIRED if info.is_required() else info.get_default(call_default_factory=True, validated_data={})
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return REQUIRED if field.default is dataclasses.MISSING else field.default


def _is_validated(cls: type) -> bool:
    return pydantic.dataclasses.is_pydantic_dataclass(cls) and _has_field_constructor(cls)


def takes_other_keywords(cls: Any) -> bool:
    """Say whether a class may take more than it declares: through ``**kwargs``, or a validator of the whole call."""
    if _is_validated(cls):
        return any(each.info.mode != "after" for each in cls.__pydantic_decorators__.model_validators.values())
    return any(p.kind is p.VAR_KEYWORD for p in _signature(cls).parameters.values())


def keywords_for(function: Callable[..., Any], offered: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of the `offered` keywords that a function names; all of them, if it takes ``**kwargs``."""
    parameters = inspect.signature(function).parameters
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    return {name: value for name, value in offered.items() if takes_any or name in parameters}


def construct(cls: type[T], parameters: Mapping[str, Any]) -> T:
    """Call a class with keywords, giving an ordinary ``__init__`` the errors that `component` gives."""
    if has_secrets := issubclass(cls, Component):  # Anything else is data, such as a concept's long lists of words.
        parameters = _with_declared_secrets(cls, parameters)
        for name, value in parameters.items():
            map_parameters(value, functools.partial(_refuse_placeholder, f"{cls.__name__}.{name}"), name)
        remember(parameters)
    if not _is_validated(cls):
        known = declared_parameters(cls)
        for name in parameters:
            if name not in known and not takes_other_keywords(cls):
                raise InputError(f"{cls.__name__}.{name}: no such parameter. {suggest(name, known)}")
        for name, default in known.items():
            if default is REQUIRED and name not in parameters:
                raise InputError(f"{cls.__name__}.{name}: this is required.")
            # JSON has no infinity, so a result records it as text.
            if (
                type(default) in (int, float)
                and isinstance(text := parameters.get(name), str)
                and text in ("inf", "-inf")
            ):
                parameters = {**parameters, name: float(text)}
    try:
        instance = cls(**parameters)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"{cls.__name__} refused its parameters: {error}") from error
    if has_secrets:
        remember(parameters_of(instance))  # A default may be a secret too.
    return instance


def _with_declared_secrets(cls: type, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """A config can only give text for a ``SecretStr``, and an ordinary ``__init__`` would take it as it is."""
    if _has_field_constructor(cls):
        types = {field.name: field.type for field in dataclasses.fields(cls)}
    else:
        types = {name: parameter.annotation for name, parameter in _signature(cls).parameters.items()}
    texts = (name for name, value in parameters.items() if isinstance(value, str) and PLACEHOLDER not in value)
    secret = (name for name in texts if "SecretStr" in str(types.get(name)))
    return {**parameters, **{name: pydantic.SecretStr(parameters[name]) for name in secret}}


def _refuse_placeholder(place: str, value: object, role: Role) -> object:
    if role != "data" and isinstance(value, str) and PLACEHOLDER in value:
        raise InputError(f"{place}: results don't record secrets. Put the real value in the place of {PLACEHOLDER}.")
    return value


def parameters_of(instance: object) -> dict[str, Any]:
    """Return the keywords that would construct `instance` again."""
    cls = type(instance)
    if _has_field_constructor(cls):
        return {name: getattr(instance, name) for name in declared_parameters(cls)}
    if isinstance(instance, pydantic.BaseModel):
        return dict(instance)
    args, kwargs = getattr(instance, "_constructor_call", ((), {}))
    return declared_parameters(cls) | dict(zip(declared_parameters(cls), args, strict=False)) | dict(kwargs)
