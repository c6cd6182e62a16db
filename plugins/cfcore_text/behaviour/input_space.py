"""The ``input_space_robustness`` check: whether a model answers every generated text."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from typing import Annotated, Any, NamedTuple

import numpy as np
import pydantic
from numpy.typing import NDArray

from cfcore import (
    Call,
    CaseGuide,
    Context,
    Finding,
    Model,
    ModelError,
    Plan,
    Result,
    Score,
    component,
    run_check,
    wilson_interval,
)
from cfcore.toolkit import (
    Count,
    InconsistentModelError,
    Items,
    Size,
    component_schema,
    counted,
    describe_error,
    gather,
    located,
    redact,
    short_name,
    worst_rows,
)
from cfcore_text.behaviour.base import SHRINK, BehaviourCheck
from cfcore_text.behaviour.sample import Sample
from cfcore_text.behaviour.shrinking import Failure, shrink
from cfcore_text.checks.answers import predict_labels, require_answers
from cfcore_text.checks.estimates import grouped
from cfcore_text.checks.views import EXAMPLES, by_attribute, clipped, how_often
from cfcore_text.contracts import Generator
from cfcore_text.generators.strings import StringGenerator
from cfcore_text.generators.word_list import WordList
from cfcore_text.inputs.corpus import Corpus
from cfcore_text.patterns.values import draw_values, generator_for
from cfcore_text.perturbations.words import graphemes
from cfcore_text.strings.edits import Edit

_PROBED = 8


def input_space_robustness(
    model: Any,
    generators: Any,
    n_samples: int = 100,
    min_length: int | None = None,
    max_length: int | None = None,
    *,
    pairs: bool = False,
    shrink: int = SHRINK,
    seed: int = 0,
    executor: Executor | None = None,
    **options: Any,
) -> Result:
    """Measure `success_rate`: the share of generated texts that the model answers.

    A text fails if the model raises an exception, or gives no valid label or probability. Each failing text is then
    shrunk to the fewest characters that fail alike. The interface follows text_sensitivity.

    model: a function of a list of texts, or an estimator.
    generators: one or more generators, or their names.
    n_samples: the number of texts from each generator.
    min_length, max_length: if given, they replace those of the generators of random strings.
    pairs: for a model of sentence pairs. Each text is then sent as both parts of a pair.
    shrink: the most texts that may be tried to shrink one failure.
    seed: seeds everything random.
    executor: runs the model's batches.
    options: `batch_size` and `locale`.
    """
    options |= {"n_samples": n_samples, "min_length": min_length, "max_length": max_length}
    options |= {"pairs": pairs, "shrink": shrink}
    return run_check(InputSpaceRobustness(model=model, generators=generators, **options), seed=seed, executor=executor)


class Crash(NamedTuple):
    """What the model raised, or ModelError if its answer was no label or probability."""

    kind: str
    message: str


def _kept_whole(generators: object) -> object:
    """A word list is one generator, and not a list of their names."""
    return [generators] if isinstance(generators, WordList) else generators


@component
class InputSpaceRobustness(BehaviourCheck):
    """Measure success_rate: the share of generated texts that the model answers.

    A text fails if the model raises an exception, or gives no valid label or probability. Each failing text is then
    shrunk to the fewest characters that fail alike. The interface follows text_sensitivity.

    generators: one or more generators, or their names.
    n_samples: the number of texts from each generator.
    min_length, max_length: if given, they replace those of the generators of random strings.
    pairs: for a model of sentence pairs. Each text is then sent as both parts of a pair.
    shrink: the most texts that may be tried to shrink one failure.
    """

    _: dataclasses.KW_ONLY
    generators: Annotated[Items[Annotated[Any, component_schema(Generator)]], pydantic.BeforeValidator(_kept_whole)]
    n_samples: Count = 100
    min_length: Size | None = None
    max_length: Size | None = None
    pairs: bool = False
    shrink: Size = SHRINK

    example_parameters = (
        {"model": "my_project:sentiment", "generators": ["digits", {"use": "emojis", "max_length": 5}]},
    )

    def sample(self, context: Context) -> Sample:
        generators, batches, names, notes = [], [], list[str](), list[str]()
        uses: Counter[str] = Counter()
        for at, spec in enumerate(self.generators):
            with located(f"generators[{at}]"):
                generator = generator_for(spec, None)
                if isinstance(generator, StringGenerator):
                    generator = generator.with_lengths(self.min_length, self.max_length)
            values = draw_values(generator, self.n_samples, context.seed, at)
            uses[name := short_name(generator)] += 1
            names += [name if uses[name] == 1 else f"{name}_{uses[name]}"] * len(values.items)
            notes += values.notes
            generators.append(generator)
            batches.append(values.items)
        corpus = Corpus(itertools.chain(*batches))
        return Sample(corpus, {"generator": names}, {}, notes, {"generators": generators}, {"texts": batches})

    def plan(self, sample: Sample, model: Model, seed: int) -> Plan:
        if self.pairs:
            model = Model(model, batch_size=model.batch_size, present=_twice)
        return Plan(lambda: self._measure(sample, model), ["success_rate"])

    def _measure(self, sample: Sample, model: Model) -> Result:
        texts, names = sample.corpus.texts, sample.attributes["generator"]
        crashes, in_batches, model_notes = _try_all(model, texts)
        answered = np.array([crash is None for crash in crashes])
        _require_consistent(model, list(itertools.compress(texts, answered)))
        scores = [_success(answered, {})]
        scores += [_success(answered[np.array(names) == name], {"generator": name}) for name in dict.fromkeys(names)]
        shrunk = _shrunk(model, texts, crashes, self.shrink)
        cases: dict[str, Any] = {
            "generator": names,
            "text": texts,
            "success": answered,
            "exception": [crash and crash.kind for crash in crashes],
            "error": [crash and crash.message for crash in crashes],
            "shrunk_text": [shrunk.get(row) for row in range(len(texts))],
        }
        summary = f"The model answers {how_often(answered, 'text', scores[0])}."
        notes = [*sample.assumptions, *model_notes]
        notes.append(f"Texts: {len(texts):,} tried, of which {len(set(texts)):,} are distinct; none skipped.")
        findings, views = _findings(crashes, shrunk, in_batches), by_attribute(scores)
        guide = CaseGuide(["generator", "text"], None, {"success_rate": "success"}, worst_rows(~answered))
        return Result(scores, cases, notes, summary=[summary], findings=findings, views=views, guide=guide)


def _twice(texts: Sequence[str]) -> list[tuple[str, str]]:
    return [(text, text) for text in texts]


def _try_all(model: Model, texts: Sequence[str]) -> tuple[list[Crash | None], list[Crash], list[str]]:
    """Return each text's crash, the crashes that only whole batches have, and the model's notes."""
    batches = (texts[start : start + model.batch_size] for start in range(0, len(texts), model.batch_size))
    answers = gather((Call(_try_batch, model, (batch,)) for batch in batches), "trying texts", len(texts))
    own, shared, notes = (np.concatenate(parts).tolist() for parts in zip(*answers, strict=True))
    return [Crash(*row) if row[0] else None for row in own], [Crash(*row) for row in shared], list(dict.fromkeys(notes))


def _require_consistent(model: Model, answered: Sequence[str]) -> None:
    """Probe the model with a few texts that it answers. A crash on their batch is reported elsewhere."""
    try:
        predict_labels(model, sorted(answered, key=len)[:: -(-len(answered) // _PROBED) or 1])
    except InconsistentModelError:
        raise
    except ModelError:
        return


def _try_batch(model: Model, texts: Sequence[str]) -> list[NDArray[Any]]:
    in_batches: list[Crash] = []
    own = [crash or ("", "") for crash in _crashes(model, texts, in_batches)]
    tables = [np.array(rows, dtype=object).reshape(-1, 2) for rows in (own, in_batches)]
    return [*tables, np.array(model.notes, dtype=str)]


def _success(answered: Any, group: dict[str, Any]) -> Score:
    interval = wilson_interval(answered.sum(), len(answered))
    return Score("success_rate", answered.mean(), len(answered), interval, better="higher", group=group)


def _crashes(model: Model, texts: Sequence[str], in_batches: list[Crash]) -> list[Crash | None]:
    """Halve a batch that fails, until each crash has its text. One that no smaller batch has joins `in_batches`."""
    try:
        require_answers(model, texts)
    except ModelError as error:
        cause = error.__cause__ or error
        crash = Crash(type(cause).__name__, redact(describe_error(cause)))
    else:
        return [None] * len(texts)
    if not (half := len(texts) // 2):
        return [crash]
    found = _crashes(model, texts[:half], in_batches) + _crashes(model, texts[half:], in_batches)
    if not any(found):
        in_batches.append(crash)
    return found


def _shrunk(model: Model, texts: Sequence[str], crashes: Sequence[Crash | None], budget: int) -> dict[int, str]:
    """Return, by row, the fewest characters of each text that crash the model in the same way."""
    kinds = {row: crash.kind for row, crash in enumerate(crashes) if crash}
    on_nothing = _crashes(model, [""], [])[0] if kinds else None
    rows = [row for row, kind in kinds.items() if not (on_nothing and on_nothing.kind == kind)]

    def crash_alike(owners: list[int], candidates: list[str]) -> Iterator[bool]:
        distinct = list(dict.fromkeys(candidates))
        found = dict(zip(distinct, _crashes(model, distinct, []), strict=True))
        for owner, text in zip(owners, candidates, strict=True):
            yield (crash := found[text]) is not None and crash.kind == kinds[rows[owner]]

    # A text is the empty one, with an edit for each character.
    failures = [Failure("", [Edit(0, 0, letter) for letter in graphemes(texts[row])]) for row in rows]
    shortest = {row: failure.text for row, failure in zip(rows, shrink(failures, crash_alike, budget), strict=True)}
    return {row: shortest.get(row, "") for row in kinds}


def _findings(crashes: Sequence[Crash | None], shrunk: Mapping[int, str], in_batches: Sequence[Crash]) -> list[Finding]:
    by_kind = grouped((crash.kind, (shrunk[row], crash.message)) for row, crash in enumerate(crashes) if crash)
    findings = []
    for kind, found in sorted(by_kind.items(), key=lambda item: -len(item[1])):
        what = "gives no valid answer to" if kind == ModelError.__name__ else f"raises {kind} on"
        message = f"The model {what} {counted(len(found), 'text')}. The shortest parts of them that are enough:"
        shortest = sorted(dict(found).items(), key=lambda item: len(item[0]))[:EXAMPLES]
        shown = [f"{clipped(text)!r}, from a text that gave {clipped(error, 120)}" for text, error in shortest]
        findings.append(Finding("success_rate", {}, kind, message, shown))
    if in_batches:
        message = "Some batches fail, though each of their texts is answered in a smaller one and counts as a success."
        messages = list(dict.fromkeys(crash.message for crash in in_batches))
        findings.append(Finding("success_rate", {}, "failing batches", message, messages))
    return findings
