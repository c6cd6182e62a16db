"""Get a model's answers to the prompts of an audit: from the store if that is asked for, and else by calls."""

import contextlib
import math
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from cfcore import CfcoreError, InputError, Score
from cfcore.toolkit import Completion, Writer, counted, progress
from cfcore_text.generation.store import AnswerStore, Record, Request

_FLAGS = {"cut_answers": "length", "filtered_answers": "content_filter"}
COSTS = ("calls", "prompt_tokens", "completion_tokens", *_FLAGS)


@dataclass(frozen=True)
class Sampled:
    """The answers of an audit, of which `reused` came from the store, and the calls that the others took."""

    records: dict[Request, Record]
    reused: list[Record]
    calls: int
    resumed: bool

    def scores(self) -> Iterator[Score]:
        """Tokens are those of all answers, reused or not. A sum is undefined if an answer came without its count."""
        answers = [record.completion for record in self.records.values()]
        yield Score("calls", self.calls, 1)
        for name in ("prompt_tokens", "completion_tokens"):
            counts = [getattr(answer, name) for answer in answers]
            if lacking := counts.count(None):
                yield Score(name, math.nan, 0, reason=f"{counted(lacking, 'answer')} had no count", detail=True)
            else:
                yield Score(name, sum(counts), len(answers))
        for name, reason in _FLAGS.items():
            yield Score(name, self._count(reason), len(answers), better="lower")

    def _count(self, finish_reason: str) -> int:
        return sum(record.completion.finish_reason == finish_reason for record in self.records.values())

    def remarks(self) -> Iterator[str]:
        if self.reused:
            yield (
                f"Of {counted(len(self.records), 'answer')}, {len(self.reused):,} were reused. They were made "
                f"{_period(self.reused)}, and the model may have changed since."
            )
        elif self.resumed and self.records:
            yield "The store had no answers of this model and these parameters to reuse."
        if cut := self._count("length"):
            yield f"Answers that a limit on tokens cut short, and that are scored as they are: {cut:,}."
        if filtered := self._count("content_filter"):
            yield f"Answers that a content filter stopped, and that count as refusals: {filtered:,}."

    def notes(self) -> Iterator[str]:
        if self.records:
            yield f"The answers were made {_period(list(self.records.values()))}."
        if empty := sum(not record.completion.text.strip() for record in self.records.values()):
            yield f"Empty answers: {empty:,}."


def _period(records: Sequence[Record]) -> str:
    first, last = (pick(record.made_at for record in records) for pick in (min, max))
    return f"at {first}" if first == last else f"from {first} to {last}"


@dataclass(frozen=True)
class Sampler:
    """Asks `writer` for each of the `requests` once. Without a `path`, answers are kept only if the run stops."""

    writer: Writer
    requests: Sequence[Request]
    path: Path | None
    resume: bool
    max_calls: int | None

    def stored(self) -> dict[Request, Record]:
        """Return the answers that will be reused."""
        store = self.path and AnswerStore(self.path, self.writer.identity)
        found = store.read() if store and self.resume else {}
        return {request: found[request] for request in self.requests if request in found}

    def calls_needed(self) -> int:
        return len(self.requests) - len(self.stored())

    def require_affordable(self) -> None:
        if (needed := self.calls_needed()) > (math.inf if self.max_calls is None else self.max_calls):
            raise InputError(
                f"The audit needs {counted(needed, 'call')}, but max_calls is {self.max_calls:,}, so none was made. "
                "Raise it, or use fewer prompts, concepts or samples."
            )

    @contextlib.contextmanager
    def sampled(self, seed: int) -> Iterator[Sampled]:
        """Yield the answers. If getting them or the work on them fails, the error says where they are stored."""
        records, path = self.stored(), self.path or Path(tempfile.mkdtemp(prefix="cfcore-"), "answers.jsonl")
        reused, is_needed = list(records.values()), bool(self.path)
        try:
            calls = self._ask(AnswerStore(path, self.writer.identity), records, seed)
            yield Sampled(records, reused, calls, self.resume)
        except BaseException as error:
            if records:
                is_needed = True
                _tell(error, f"The {len(records):,} answers so far are in {path}. To go on, resume with that store.")
            raise
        finally:
            if not is_needed:
                shutil.rmtree(path.parent)

    def _ask(self, store: AnswerStore, records: dict[Request, Record], seed: int) -> int:
        """Add the missing answers to the `store` and to `records`, and return the number of calls."""
        if not (missing := [request for request in self.requests if request not in records]):
            return 0
        replaced = () if self.resume else (prompt for prompt, _ in missing)
        with store.appending(replaced) as add, progress("generating", len(missing)) as advance:

            def deliver(position: int, completion: Completion) -> None:
                record = Record(completion, datetime.now(UTC).isoformat(timespec="seconds"))
                add(missing[position], record)
                records[missing[position]] = record
                advance(1)

            return self.writer.write(missing, deliver, seed=seed, max_calls=self.max_calls)


def _tell(error: BaseException, sentence: str) -> None:
    if isinstance(error, CfcoreError):
        error.args = (f"{error} {sentence}",)
    else:
        error.add_note(sentence)
