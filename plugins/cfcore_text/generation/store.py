"""Keep a model's answers in a JSON Lines file as they come, and read them back on request.

Each line is one answer: ``format_version``, ``model`` (a hash of the URL, the name and the parameters), ``prompt``,
``sample``, ``made_at``, and the fields of a `Completion`. Lines are only ever added. A run that doesn't resume
starts with a line that lists its prompts under ``replaces``, and earlier answers to those are not reused after it.
"""

import contextlib
import dataclasses
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import pydantic

from cfcore import InputError
from cfcore.toolkit import Completion, located, open_bytes

FORMAT_VERSION = 1

_START = b'{"format_version": '

#: A prompt, and the number of the sample.
Request: TypeAlias = tuple[str, int]


class Record(NamedTuple):
    completion: Completion
    #: When it came, in UTC and ISO 8601.
    made_at: str


class _Line(pydantic.BaseModel):
    model: str
    prompt: Any  # pydantic refuses a string with a lone surrogate.
    sample: int
    made_at: str


class AnswerStore:
    """The answers of one model in the file `path`, which may hold those of others too."""

    def __init__(self, path: Path, identity: Mapping[str, Any]) -> None:
        self.path = path
        self._model = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:32]
        with located(path):
            if path.is_dir():
                raise InputError("store must name a file, such as answers.jsonl, but this is a folder.")
            if path.exists():
                with open_bytes(path) as file:
                    if not _START.startswith(file.read(len(_START))):
                        raise InputError("this is no store of answers, so nothing is added to it. Name another file.")

    def read(self) -> dict[Request, Record]:
        if not self.path.exists():
            return {}
        found: dict[Request, Record] = {}
        with located(self.path), open_bytes(self.path) as file:
            for parsed in filter(None, (self._parsed(line, number) for number, line in enumerate(file, 1))):
                if isinstance(parsed, set):
                    found = {request: record for request, record in found.items() if request[0] not in parsed}
                else:
                    found.update([parsed])
        return found

    def _parsed(self, line: bytes, number: int) -> tuple[Request, Record] | set[str] | None:
        """Return an answer, or the prompts whose answers are replaced. None stands for a line that doesn't count."""
        try:
            fields = json.loads(line)
        except ValueError:
            if _START.startswith(line.strip()[: len(_START)]):  # A run was killed while it wrote this line.
                return None
            raise InputError(f"line {number} is not JSON. Mend or delete it.") from None
        try:
            if (version := fields["format_version"]) > FORMAT_VERSION:
                raise InputError(f"its format is {version}, and this cfcore reads {FORMAT_VERSION}. Upgrade cfcore.")
            if "replaces" in fields:
                return set(fields["replaces"]) if fields["model"] == self._model else None
            known = _Line.model_validate(fields)
            completion = Completion(**{field.name: fields[field.name] for field in dataclasses.fields(Completion)})
            if not isinstance(completion.text, str):
                raise TypeError
        except (KeyError, TypeError, pydantic.ValidationError):
            raise InputError(f"line {number} is no stored answer. Mend or delete it.") from None
        return ((known.prompt, known.sample), Record(completion, known.made_at)) if known.model == self._model else None

    @contextlib.contextmanager
    def appending(self, replaced: Iterable[str]) -> Iterator[Callable[[Request, Record], None]]:
        """Yield a function that adds an answer. Each is handed to the system at once, so a killed run loses none.

        replaced: prompts whose stored answers are outdated once the first new answer has come.
        """
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            file = self.path.open("ab", buffering=0)
        except OSError as error:
            raise InputError(f"{self.path} cannot be written: {error.strerror}.") from error

        outdated = list(dict.fromkeys(replaced)) if file.tell() else []

        def write(**fields: Any) -> None:
            file.write(f"{json.dumps({'format_version': FORMAT_VERSION, 'model': self._model} | fields)}\n".encode())

        def add(request: Request, record: Record) -> None:
            if outdated:
                write(replaces=outdated)
                outdated.clear()
            write(prompt=request[0], sample=request[1], made_at=record.made_at, **dataclasses.asdict(record.completion))

        with file:
            if file.tell():
                with open_bytes(self.path) as written:
                    written.seek(-1, 2)
                    file.write(b"\n" * (written.read() != b"\n"))
            yield add
