"""The saved form of a result: strict JSON, with a schema version.

JSON has no NaN or infinity. In a score and in ``float_columns``, null stands for NaN, and "inf" and "-inf"
for themselves. Elsewhere it has one of the `tags`. docs/results.md describes the format.
"""

import dataclasses
import json
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

from cfcore.errors import InputError
from cfcore.files import write_atomically
from cfcore.gates import with_misses
from cfcore.provenance import Provenance
from cfcore.result.decoding import decode_columns
from cfcore.result.encoding import encode_columns
from cfcore.result.fields import ResultFields
from cfcore.result.redaction import redacted
from cfcore.result.tags import tag, untag
from cfcore.scores import Better, Finding, Score, Verdict
from cfcore.views import CaseGuide, View
from cfcore.wording import describe_error

SCHEMA_VERSION = 6

_CELLS_AT_ONCE = 256


def _encode(number: float) -> float | str | None:
    return number if math.isfinite(number) else None if math.isnan(number) else str(number)


def _decode(stored: float | str | None) -> float:
    return math.nan if stored is None else float(stored)


_Number = Annotated[float | Literal["inf", "-inf"] | None, pydantic.AfterValidator(_decode)]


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
    cases: dict[str, Any]
    # Not in version 1.
    summary: list[str] = []
    findings: list[Finding] = []
    # Not in versions 1 and 2. Version 3 lacks the kinds "table" and "ranks".
    views: list[Annotated[View, pydantic.Discriminator("kind")]] = []
    guide: CaseGuide = CaseGuide()
    # Not before version 5.
    models: dict[str, str | None] = {}
    # Not before version 6, in which a column may also be an object.
    n_cases: Annotated[int, pydantic.Field(strict=True, ge=0, lt=2**32)] | None = None
    settings: dict[str, Any] = {}
    outside: list[str] = []


def write_result(result: ResultFields, path: Path) -> Path:
    try:
        write_atomically(path, _pieces(redacted(result)))
    except InputError:
        raise
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: the result holds a value that JSON cannot: {error}") from error
    return path


def _pieces(result: ResultFields) -> Iterator[str]:
    """The cases come last, a few at a time: as text, they can be many times the size of the result."""
    floats = [column for column, values in result.cases.items() if all(isinstance(value, float) for value in values)]
    document = {
        "schema_version": SCHEMA_VERSION,
        "name": result.name,
        "summary": result.summary,
        "findings": [_grouped(finding) for finding in result.findings],
        "scores": [_stored_score(score) for score in result.scores],
        "verdicts": [_grouped(verdict) for verdict in result.verdicts],
        "notes": result.notes,
        **tag(dataclasses.asdict(result.provenance), tuples=False),
        "views": [tag(dataclasses.asdict(view), tuples=False) for view in result.views],
        "guide": tag(dataclasses.asdict(result.guide)),
        "float_columns": floats,
        "n_cases": len(next(iter(result.cases.values()), ())),
    }
    yield json.dumps(document, allow_nan=False, indent=1).removesuffix("\n}") + ',\n "cases": {'
    for number, (name, column) in enumerate(encode_columns(result.cases).items()):
        yield f"{',' * bool(number)}\n  {json.dumps(name)}: "
        yield from _column_pieces(column, _encode if name in floats else tag, "\n  ")
    yield "\n }\n}\n"


def _column_pieces(column: Any, convert: Callable[[Any], Any], indent: str) -> Iterator[str]:
    if isinstance(column, dict):
        for number, (key, part) in enumerate(column.items()):
            yield f'{"," if number else "{"}{indent} "{key}": '
            yield from _column_pieces(part, convert, f"{indent} ")
        yield indent + "}"
    elif isinstance(column, str | bool):
        yield json.dumps(column)
    else:
        yield "["
        for start in range(0, len(column), _CELLS_AT_ONCE):
            cells = list(map(convert, column[start : start + _CELLS_AT_ONCE]))
            yield f",{indent} " * bool(start) + json.dumps(cells, allow_nan=False, separators=(",", ":"))[1:-1]
        yield "]"


def _grouped(part: Score | Finding | Verdict) -> dict[str, Any]:
    fields = vars(part) | {"group": {str(key): value for key, value in part.group.items()}}
    return {name: tag(value) for name, value in fields.items()}


def _stored_score(score: Score) -> dict[str, Any]:
    return _grouped(score) | {
        "value": _encode(score.value),
        "interval": score.interval and [_encode(end) for end in score.interval],
        "p_value": None if score.p_value is None or math.isnan(score.p_value) else score.p_value,
    }


def read_result(path: Path) -> dict[str, Any]:
    """Return the fields of a result that any version wrote."""
    try:
        document = json.loads(path.read_bytes(), object_hook=untag)
    except (OSError, ValueError, TypeError, OverflowError, RecursionError) as error:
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
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"damaged at {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None
    first = next(iter(stored.cases.values()), None)
    rows = len(first) if stored.n_cases is None and isinstance(first, list) else stored.n_cases or 0
    cases = decode_columns(stored.cases, rows, stored.float_columns)
    provenance = Provenance(**{field.name: getattr(stored, field.name) for field in dataclasses.fields(Provenance)})
    scores = [Score(**dict(score)) for score in stored.scores]
    if version < 6:
        stored.verdicts = with_misses(stored.verdicts, scores, stored.check.get("expect"))
    kept = ("notes", "name", "verdicts", "summary", "findings", "views", "guide")
    return {"scores": scores, "cases": cases, "provenance": provenance} | {name: getattr(stored, name) for name in kept}
