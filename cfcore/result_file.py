"""The saved form of a result: strict JSON, with a schema version.

JSON has no NaN or infinity. Where a number is due, null stands for NaN, and "inf" and "-inf" for themselves.
"""

import dataclasses
import json
import math
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

from cfcore.errors import InputError, located, summarise
from cfcore.files import write_atomically
from cfcore.provenance import Provenance
from cfcore.result import Better, Result, Score, Verdict

SCHEMA_VERSION = 1


def _encode(number: float) -> float | str | None:
    return number if math.isfinite(number) else None if math.isnan(number) else str(number)


def _decode(stored: float | str | None) -> float:
    return math.nan if stored is None else float(stored)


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


class _StoredResult(pydantic.BaseModel):
    name: str
    scores: list[_StoredScore]
    verdicts: list[Verdict]
    notes: list[str]
    check: dict[str, Any]
    seed: int | None
    versions: dict[str, str]
    inputs: dict[str, str]
    # Naming these keeps the text "inf" apart from the number, and a missing label apart from NaN.
    float_columns: list[str]
    cases: dict[str, list[Any]]


def write_result(result: Result, path: Path) -> Path:
    floats = [column for column, values in result.cases.items() if _needs_encoding(values)]
    document = {
        "schema_version": SCHEMA_VERSION,
        "name": result.name,
        "scores": [_stored_score(score) for score in result.scores],
        "verdicts": [dataclasses.asdict(verdict) for verdict in result.verdicts],
        "notes": result.notes,
        **dataclasses.asdict(result.provenance),
        "float_columns": floats,
        "cases": {**result.cases, **{column: list(map(_encode, result.cases[column])) for column in floats}},
    }
    try:
        text = json.dumps(document, allow_nan=False, indent=1)
    except (TypeError, ValueError) as error:
        raise InputError(f"{path}: the result holds a value that JSON cannot: {error}") from error
    write_atomically(path, text + "\n")
    return path


def _needs_encoding(values: Any) -> bool:
    numbers = all(isinstance(value, int | float) for value in values)
    return numbers and any(isinstance(value, float) and not math.isfinite(value) for value in values)


def _stored_score(score: Score) -> dict[str, Any]:
    return dataclasses.asdict(score) | {
        "value": _encode(score.value),
        "interval": score.interval and [_encode(end) for end in score.interval],
        "p_value": None if score.p_value is None or math.isnan(score.p_value) else score.p_value,
    }


def read_result(path: Path) -> Result:
    with located(path):
        try:
            document = json.loads(path.read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            raise InputError(f"cannot be read as JSON: {summarise(error)}") from error
        version = document.get("schema_version") if isinstance(document, dict) else None
        if type(version) is not int:
            raise InputError("this is not a cfcore result: it has no schema_version.")
        if version != SCHEMA_VERSION:
            raise InputError(
                f"its schema_version is {version}, and this cfcore reads {SCHEMA_VERSION}. Upgrade cfcore."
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
        provenance = Provenance(stored.check, stored.seed, stored.versions, stored.inputs)
        scores = [Score(**dict(score)) for score in stored.scores]
        return Result(scores, cases, stored.notes, provenance, stored.name, stored.verdicts)
