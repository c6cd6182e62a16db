"""Write the values that JSON would lose or change as tagged objects, such as ``{"$float": "nan"}``."""

import math
import re
from collections.abc import Callable
from typing import Any

#: A reader of JSON would make one character of two lone surrogates.
_BETWEEN_SURROGATES = re.compile("(?<=[\ud800-\udbff])(?=[\udc00-\udfff])")
_READERS: dict[str, Callable[[Any], Any]] = {"$float": float, "$tuple": tuple, "$items": dict, "$pieces": "".join}


def tag(value: Any, tuples: bool = True) -> Any:
    if isinstance(value, str):
        return value if value.isascii() or len(pieces := _BETWEEN_SURROGATES.split(value)) == 1 else {"$pieces": pieces}
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": str(value)}
    if isinstance(value, list | tuple):
        items = [tag(item, tuples) for item in value]
        return {"$tuple": items} if tuples and isinstance(value, tuple) else items
    if isinstance(value, dict):
        if all(isinstance(tag(key), str) and key not in _READERS for key in value):
            return {key: tag(item, tuples) for key, item in value.items()}
        return {"$items": [[tag(key), tag(item, tuples)] for key, item in value.items()]}
    return tag(value.tolist(), tuples) if hasattr(value, "tolist") else value


def untag(stored: dict[str, Any]) -> Any:
    """The ``object_hook`` that undoes `tag`."""
    return _READERS[key](stored[key]) if len(stored) == 1 and (key := next(iter(stored))) in _READERS else stored
