"""Read the models that counterfactuals are tried on besides the explained one."""

from collections.abc import Iterable, Mapping
from typing import Any

from cfcore import Context, InputError
from cfcore.toolkit import located


def collected(models: Any) -> list[Any] | dict[str, Any]:
    """Return one model or several as a list, and a mapping of them as a dict."""
    # An ensemble can be iterated over too, and gives its members.
    is_model = callable(models) or hasattr(models, "predict") or hasattr(models, "predict_proba")
    several: list[Any] | dict[str, Any]
    if is_model or isinstance(models, str) or not isinstance(models, Iterable):
        several = [models]
    else:
        several = {str(name): models[name] for name in models} if isinstance(models, Mapping) else list(models)
    if not several:
        raise InputError("give at least one model.")
    return several


def by_place(models: Any, name: str) -> dict[str, Any]:
    """Return each model under what a message calls it, such as ``other_models[0]``."""
    with located(name):
        several = collected(models)
    entries = several.items() if isinstance(several, dict) else enumerate(several)
    return {f"{name}[{key!r}]": model for key, model in entries}


def loaded(models: Any, context: Context) -> list[Any] | dict[str, Any]:
    """Replace a config's references by their models, which the context then records."""

    def load(model: Any) -> Any:
        return context.model(model) if isinstance(model, str) else model

    several = collected(models)
    return {name: load(each) for name, each in several.items()} if isinstance(several, dict) else [*map(load, several)]
