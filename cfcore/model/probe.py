"""Ask a model again about a few rows, to verify that each answer depends on its own row alone."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from cfcore.errors import ModelError
from cfcore.model.noise import as_numbers, changes, within_noise

#: The most rows that the probe adds to a check.
ROWS = 32
#: The rows that the sample is picked from, in a long request.
_CANDIDATES = 256
#: Where the two likeliest classes are this close, noise or a tie-break may pick either.
_TIE = 0.02

Rows = NDArray[np.intp]
#: Asks one of the model's methods about some of a request's rows, as one batch.
Ask = Callable[[Rows], NDArray[Any]]


class InconsistentModelError(ModelError):
    """The model gave one row two answers."""


class Probe:
    """Shares out its `rows` among the first requests of a check, such as its queries and their counterfactuals."""

    def __init__(self, rows: int = 0) -> None:
        self._left = rows
        #: Once set, neither this model nor one that is wrapped around it is probed.
        self.closed = False

    def verify(
        self, inputs: Any, answers: NDArray[Any], ask: Ask, batch_size: int, ask_probabilities: Ask | None = None
    ) -> None:
        """Raise if a sample of `inputs` gets other `answers` in another order and in other batches.

        Labels hide most noise, so probabilities are probed too, if another method gives them.
        """
        asks = 3 if ask_probabilities else 1
        count = min(len(answers), min(self._left, 20) // (asks + 0.25))
        if self.closed or not count:
            return
        rows = _sample(inputs, answers, int(count))
        repeated = max(1, len(rows) // 4)
        self._left -= asks * len(rows) + repeated
        batches = _batches(rows, repeated, batch_size)
        if ask_probabilities and (probabilities := _if_answered(ask_probabilities, rows, batch_size)) is not None:
            _compare(rows, probabilities, ask_probabilities, batches)
            _compare(rows, answers[rows], ask, batches, repeat=False, excused=rows[_tied(probabilities)])
        else:
            _compare(rows, answers[rows], ask, batches)


#: By the id of the model, which is held so that the id stays its own.
Probes = dict[int, tuple[object, Probe]]
_shared: ContextVar[Probes | None] = ContextVar("cfcore_probes", default=None)


@contextlib.contextmanager
def probing(probes: Probes | None = None) -> Iterator[None]:
    """Probe the models that are adapted inside. Each has one probe, however often a check adapts it.

    To go on with the same ones later, pass the same `probes`. Without them, those of an enclosing check are used.
    """
    token = _shared.set(next(each for each in (probes, _shared.get(), {}) if each is not None))
    try:
        yield
    finally:
        _shared.reset(token)


def probe_for(model: object) -> Probe:
    probes = _shared.get()
    return Probe() if probes is None else probes.setdefault(id(model), (model, Probe(ROWS)))[1]


def _sample(inputs: Any, answers: NDArray[Any], count: int) -> Rows:
    """Pick the rows in which a fault shows best, shortest first.

    Padding changes the shortest most, noise the least certain, and a wrong order those with unlike answers.
    """
    rows = np.random.default_rng(0).choice(len(answers), min(len(answers), _CANDIDATES), replace=False)
    lengths = np.array([_length(inputs[row]) for row in rows.tolist()])
    rankings = [np.argsort(lengths, kind="stable")]
    if (numbers := as_numbers(answers[rows])) is not None:
        rankings.append(np.argsort(np.abs(numbers.max(axis=1) - 0.5), kind="stable"))
    kinds = np.array([repr(answer) for answer in answers[rows].tolist()])
    rankings.append(np.argsort(np.tril(kinds == kinds[:, np.newaxis]).sum(axis=1), kind="stable"))
    picked = np.array(list(dict.fromkeys(np.stack(rankings, axis=1).ravel().tolist()))[:count])
    return np.asarray(rows[picked[np.lexsort((-rows[picked], lengths[picked]))]])


def _length(row: Any) -> int:
    return int(np.sum(row == row)) if isinstance(row, np.ndarray) else len(row) if isinstance(row, str) else 0


def _batches(rows: Rows, repeated: int, batch_size: int) -> list[Rows]:
    """The shortest row goes alone. The last batch, of the `repeated` size, is the one to send twice."""
    parts = [part for part in np.split(rows, sorted({1, len(rows) - repeated})) if len(part)]
    return [batch for part in parts for batch in np.array_split(part, -(-len(part) // batch_size))]


def _if_answered(ask: Ask, rows: Rows, batch_size: int) -> NDArray[Any] | None:
    """A method that fails is reported by the check, if it needs that method."""
    try:
        return np.concatenate([ask(batch) for batch in np.array_split(rows, -(-len(rows) // batch_size))])
    except ModelError:
        return None


def _tied(probabilities: NDArray[Any]) -> NDArray[np.bool_]:
    if (numbers := as_numbers(probabilities)) is None or numbers.shape[1] < 2:
        return np.zeros(len(probabilities), dtype=bool)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.ptp(np.sort(numbers, axis=1)[:, -2:], axis=1) <= _TIE)


def _compare(
    rows: Rows, first: NDArray[Any], ask: Ask, batches: Sequence[Rows], *, repeat: bool = True, excused: Any = ()
) -> None:
    """Ask for each batch, and for one of them twice."""
    answered = list(_answered(ask, batches)) or list(_answered(ask, [rows]))
    if not answered:
        return
    asked = np.concatenate([batch for batch, _ in answered])
    before = first[[rows.tolist().index(row) for row in asked.tolist()]]
    if any(answers.shape[1:] != before.shape[1:] for _, answers in answered):
        raise ModelError("The number of columns that the model returns changed between batches.")
    after = np.concatenate([answers for _, answers in answered])
    counted = ~np.isin(asked, excused)
    if counted.any() and not within_noise(before[counted], after[counted]):
        _refuse(asked[counted], before[counted], after[counted], _cause(ask, answered))
    batch, answers = answered[-1]
    if repeat and changes(before, after).any() and not within_noise(answers, again := ask(batch), same_batch=True):
        _refuse(batch, answers, again, _RANDOM)


def _answered(ask: Ask, batches: Sequence[Rows]) -> Iterator[tuple[Rows, NDArray[Any]]]:
    for batch in batches:
        try:
            yield batch, ask(batch)
        except ModelError as error:
            if len(batch) > 1:  # Many a model squeezes a lone row's axis away, and the check may never send it one.
                raise ModelError(f"Asked again about {len(batch)} rows that it had answered: {error}") from error


_RANDOM = (
    "Even the same batch gets other answers, so the model is random or keeps state. Is dropout on? In PyTorch, call "
    "model.eval(). If it is random on purpose, pass cfcore.Model(model, stochastic=True), or list it under "
    "stochastic_models in a config."
)
_ORDER = (
    "Its answers depend on the order of the batch. Does it sort its inputs, as by length, and return the answers "
    "in that order? It must return them in the order that it was given."
)
_BATCH = (
    "Its answers depend on the other rows of the batch. Does padding leak into them, as without an attention mask, "
    "or does it normalise over the batch? Mend that, or set batch_size = 1."
)


def _cause(ask: Ask, answered: Sequence[tuple[Rows, NDArray[Any]]]) -> str:
    """Vary one thing at a time. The check ends here, so these rows need no limit."""
    whole = np.concatenate([batch for batch, _ in answered])
    trials = [batch for batch, _ in answered]
    with contextlib.suppress(ModelError):
        ask(whole)
        trials.append(whole)
    answers = [(batch, ask(batch)) for batch in trials]
    if not all(within_noise(one, ask(batch), same_batch=True) for batch, one in 3 * answers):
        return _RANDOM
    return _BATCH if all(within_noise(one, ask(batch[::-1])[::-1]) for batch, one in answers) else _ORDER


def _refuse(rows: Rows, first: NDArray[Any], second: NDArray[Any], cause: str) -> NoReturn:
    worst = int(changes(first, second).argmax())
    one, other = (_shown(answers[worst : worst + 1]) for answers in (first, second))
    row = int(rows[worst])
    raise InconsistentModelError(f"The model answered {one} for row {row}, and {other} when asked again. {cause}", row)


def _shown(answer: NDArray[Any]) -> str:
    if (numbers := as_numbers(answer)) is None:
        return repr(answer.tolist()[0])
    shown = ", ".join(f"{value:.5g}" for value in numbers[0, :8])
    return shown if answer.ndim == 1 else f"[{shown}]"
