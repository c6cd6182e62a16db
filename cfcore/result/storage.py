"""The saved form of a result: strict JSON, with a schema version.

JSON has no NaN or infinity. In a score and in ``float_columns``, null stands for NaN, and "inf" and "-inf"
for themselves. Elsewhere in cases and groups, such a number is ``{"$float": "nan"}`` and a tuple is
``{"$tuple": [...]}``, so that labels and text come back as they were.
"""

import dataclasses
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

from cfcore.errors import InputError
from cfcore.files import write_atomically
from cfcore.provenance import Provenance
from cfcore.result.fields import ResultFields
from cfcore.result.redaction import redacted
from cfcore.scores import Better, Finding, Score, Verdict
from cfcore.views import CaseGuide, View
from cfcore.wording import describe_error

SCHEMA_VERSION = 5

_CELLS_AT_ONCE = 256


def _encode(number: float) -> float | str | None:
    return number if math.isfinite(number) else None if math.isnan(number) else str(number)


def _decode(stored: float | str | None) -> float:
    return math.nan if stored is None else float(stored)


def _tag(value: Any, tuples: bool = True) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": str(value)}
    if isinstance(value, list | tuple):
        items = [_tag(item, tuples) for item in value]
        return {"$tuple": items} if tuples and isinstance(value, tuple) else items
    return {key: _tag(item, tuples) for key, item in value.items()} if isinstance(value, dict) else value


def _untag(stored: dict[str, Any]) -> Any:
    if stored.keys() == {"$float"}:
        return float(stored["$float"])
    return tuple(stored["$tuple"]) if stored.keys() == {"$tuple"} else stored


_Number = Annotated[float | Literal["inf", "-inf"] | None, pydantic.AfterValidator(_decode)]
_NUMBERS = pydantic.TypeAdapter(list[_Number])


class _StoredScore(pydantic.BaseModel):
    name: str
    value: _Number
    n: pydantic.NonNegativeInt
    interval: tuple[_Number, _Number] | None
    p_value: float | None
    better: Better
    group: dict[str, Any]
    reason: str | None
    gated: bool
    detail: bool = False  # Not in version 1.
    sufficient: bool = True  # Not before version 5.
    scale: str | None = None  # Nor this.


class _StoredResult(pydantic.BaseModel):
    name: str
    scores: list[_StoredScore]
    verdicts: list[Verdict]
    notes: list[str]
    check: dict[str, Any]
    seed: int | None
    versions: dict[str, str]
    inputs: dict[str, str]
    float_columns: list[str]
    cases: dict[str, list[Any]]
    # Not in version 1.
    summary: list[str] = []
    findings: list[Finding] = []
    # Not in versions 1 and 2. Version 3 lacks the kinds "table" and "ranks".
    views: list[Annotated[View, pydantic.Discriminator("kind")]] = []
    guide: CaseGuide = CaseGuide()
    # Not before version 5.
    models: dict[str, str | None] = {}


def write_result(result: ResultFields, path: Path) -> Path:
    try:
        write_atomically(path, _pieces(redacted(result)))
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"{path}: the result holds a value that JSON cannot: {error}") from error
    return path


def _pieces(result: ResultFields) -> Iterator[str]:
    """The cases come last, a few at a time: as text, they can be many times the size of the result."""
    floats = [column for column, values in result.cases.items() if _all_floats(values)]
    document = {
        "schema_version": SCHEMA_VERSION,
        "name": result.name,
        "summary": result.summary,
        "findings": [_tag(dataclasses.asdict(finding)) for finding in result.findings],
        "scores": [_stored_score(score) for score in result.scores],
        "verdicts": [_tag(dataclasses.asdict(verdict)) for verdict in result.verdicts],
        "notes": result.notes,
        **dataclasses.asdict(result.provenance),
        "views": [_tag(dataclasses.asdict(view), tuples=False) for view in result.views],
        "guide": dataclasses.asdict(result.guide),
        "float_columns": floats,
    }
    yield json.dumps(document, allow_nan=False, indent=1).removesuffix("\n}") + ',\n "cases": {'
    for number, (name, values) in enumerate(result.cases.items()):
        yield f"{',' * bool(number)}\n  {json.dumps(name)}: ["
        for start in range(0, len(values), _CELLS_AT_ONCE):
            cells = list(map(_encode if name in floats else _tag, values[start : start + _CELLS_AT_ONCE]))
            yield "," * bool(start) + "\n   " + json.dumps(cells, allow_nan=False, separators=(",\n   ", ": "))[1:-1]
        yield "\n  ]"
    yield "\n }\n}\n"


def _all_floats(values: Sequence[Any]) -> bool:
    return all(isinstance(value, float) for value in values)


def _stored_score(score: Score) -> dict[str, Any]:
    return dataclasses.asdict(score) | {
        "group": _tag(score.group),
        "value": _encode(score.value),
        "interval": score.interval and [_encode(end) for end in score.interval],
        "p_value": None if score.p_value is None or math.isnan(score.p_value) else score.p_value,
    }


def read_result(path: Path) -> dict[str, Any]:
    """Return the fields of a result that any version wrote."""
    try:
        document = json.loads(path.read_bytes(), object_hook=_untag)
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"cannot be read as JSON: {describe_error(error)}") from error
    version = document.get("schema_version") if isinstance(document, dict) else None
    if type(version) is not int:
        raise InputError("this is not a cfcore result: it has no schema_version.")
    if not 1 <= version <= SCHEMA_VERSION:
        raise InputError(
            f"its schema_version is {version}, and this cfcore reads up to {SCHEMA_VERSION}. Upgrade cfcore."
        )
    try:
        stored = _StoredResult.model_validate(document)
        cases = {
            column: _NUMBERS.validate_python(values) if column in stored.float_columns else values
            for column, values in stored.cases.items()
        }
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"damaged at {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None
    provenance = Provenance(stored.check, stored.seed, stored.versions, stored.inputs, stored.models)
    scores = [Score(**dict(score)) for score in stored.scores]
    kept = ("notes", "name", "verdicts", "summary", "findings", "views", "guide")
    return {"scores": scores, "cases": cases, "provenance": provenance} | {name: getattr(stored, name) for name in kept}
