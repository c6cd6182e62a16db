"""Show where a component goes in a config. The files and models named are those of the conformance kit."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from cfcore import to_config

_SERIES = {"use": "evaluate", "model": "my_project:classifier", "X": "data.npz:X", "X_train": "data.npz:X_train"}
_SCORED = _SERIES | {"X_cf": "data.npz:X_cf"}
_MODEL = {"model": "my_project:sentiment"}
ON_TEXTS = _MODEL | {"texts": "reviews.csv"}


def snippet(kind: str, name: str, parameters: Mapping[str, Any], /, **keys: Any) -> str:
    """Return a config in TOML whose one check uses the component, if its kind has a place in one.

    `keys` are further keys of that check.
    """
    table = {"use": name, **parameters}
    spec = table if parameters else name
    checks: dict[str, Mapping[str, Any]] = {
        "metrics": _SCORED | {"metrics": [spec]},
        "distances": _SCORED | {"metrics": [{"use": "proximity", "distance": spec}]},
        "outlier_detectors": _SCORED | {"metrics": [{"use": "plausibility", "method": spec}]},
        "explainers": _SERIES | {"explainer": spec, "metrics": ["validity", "sparsity"]},
        "generators": {"use": "invariance", **_MODEL, "pattern": "{it} was good.", "slots": {"it": table}},
        "perturbations": {"use": "invariance", **ON_TEXTS, "perturbation": spec},
        "concepts": {"use": "bias", **ON_TEXTS, **parameters, "concepts": [name]},
        "checks": table,
    }
    if kind not in checks:
        return ""
    entry = tomlkit.table()
    entry.update(_inline_values(to_config({**checks[kind], **keys})))
    return f"[[checks]]\n{entry.as_string()}"


def _inline_values(table: Mapping[str, Any]) -> dict[str, Any]:
    """TOML has no null: a key that is left out takes its default."""
    return {key: _inline(value) for key, value in table.items() if value is not None}


def _inline(value: Any) -> Any:
    if isinstance(value, list):
        (array := tomlkit.array()).extend(_inline(item) for item in value if item is not None)
        return array
    if isinstance(value, Mapping):
        (table := tomlkit.inline_table()).update(_inline_values(value))
        return table
    return value
