"""Read a TOML file of a concept or a pack."""

import tomllib
from pathlib import Path
from typing import Any

from cfcore import InputError
from cfcore.toolkit import read_text

_MAX_TOML_BYTES = 2**24


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, _MAX_TOML_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"invalid TOML: {error}") from error
