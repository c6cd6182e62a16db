"""Ask a model again about a few rows, to verify that each answer depends on its own row alone."""

import contextlib
import functools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from cfcore.errors import InconsistentModelError, ModelError
from cfcore.model.noise import as_numbers, changes, within_noise

#: The most rows that the probe adds to a check.
ROWS = 32
#: The rows that the sample is picked from, in a long request.
_CANDIDATES = 128
#: Where the two likeliest classes are this close, noise or a tie-break may pick either.
_TIE = 0.02

Rows = NDArray[np.intp]
#: Asks one of the model's methods about some of a request's rows, as one batch.
Ask = Callable[[Rows], NDArray[Any]]
#: By row, an array of that row's answer alone.
Answers = dict[int, NDArray[Any]]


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
        if self.closed or not self._left:
            return
        if self._left < ROWS and isinstance(inputs, np.ndarray) and inputs.dtype.kind == "f" and _are_hard(answers):
            return  # After the data come counterfactuals. On the boundary, float noise is enough to flip their labels.
        batch_size = min(batch_size, len(answers))
        cost = functools.partial(_cost, batch_size=min(batch_size, ROWS), both=bool(ask_probabilities))
        share = max(self._left * 2 // 3, min(self._left, 6))
        if not (count := next((n for n in range(min(len(answers), share), 0, -1) if cost(n) <= share), 0)):
            return
        self._left -= cost(count)
        batches = _batches(rows := _sample(inputs, answers, count), batch_size)
        first = dict(zip(rows.tolist(), answers[rows, np.newaxis], strict=True))
        if ask_probabilities and (probabilities := _if_answered(ask_probabilities, rows, batch_size)):
            _compare(probabilities, ask_probabilities, batches, batch_size)
            first = {row: answer for row, answer in first.items() if not _is_tied(probabilities[row])}
        _compare(first, ask, batches, batch_size, repeat=not ask_probabilities)


#: By the id of the model, which is held so that the id stays its own.
Probes = dict[int, tuple[object, Probe]]
_shared: ContextVar[Probes | None] = ContextVar("cfcore_probes", default=None)


@contextlib.contextmanager
def probing(probes: Probes | None = None) -> Iterator[Probes]:
    """Probe the models that are adapted inside. Each has one probe, however often a check adapts it.

    To go on with the same probes later, pass what this yields. Without that, those of an enclosing check are used.
    """
    token = _shared.set(current := next(each for each in (probes, _shared.get(), {}) if each is not None))
    try:
        yield current
    finally:
        _shared.reset(token)


def probe_for(model: object) -> Probe:
    probes = _shared.get()
    return Probe() if probes is None else probes.setdefault(id(model), (model, Probe(ROWS)))[1]


def _sample(inputs: Any, answers: NDArray[Any], count: int) -> Rows:
    """Pick the rows in which a fault shows best, shortest first.

    Padding changes the shortest most, noise the least certain, and a wrong order those of unlike answer or length.
    """
    rows = np.random.default_rng(0).choice(len(answers), min(len(answers), _CANDIDATES), replace=False)
    lengths = np.array([_length(inputs[row]) for row in rows.tolist()])
    rankings = [np.argsort(lengths, kind="stable")]
    if (numbers := as_numbers(answers[rows])) is not None:
        rankings.append(np.argsort(np.abs(numbers.max(axis=1) - 0.5), kind="stable"))
    seen: Counter[object] = Counter()
    repeats = []
    for kind in map(repr, answers[rows].tolist()) if numbers is None else numbers[:, -1].tolist():
        repeats.append(seen[kind])
        seen[kind] += 1
    rankings.append(np.argsort(repeats, kind="stable"))
    ranked = np.stack(rankings, axis=1).ravel().tolist()
    picked = np.array(list(dict.fromkeys([ranked[0], lengths.argmax(), *ranked]))[:count])
    return np.asarray(rows[picked[np.lexsort((-rows[picked], lengths[picked]))]])


def _length(row: Any) -> int:
    return int(np.count_nonzero(row == row)) if isinstance(row, np.ndarray) else len(row) if isinstance(row, str) else 0


def _batches(rows: Rows, batch_size: int) -> list[Rows]:
    """Return the shortest row, the other short ones and the long ones, each batch in an order that no sort gives."""
    parts = [rows[:1], *np.array_split(rows[1:], 1 + (len(rows) > 6))]
    return [np.roll(batch, 1) for part in parts for batch in _split(part, batch_size)]


@functools.cache
def _cost(count: int, batch_size: int, both: bool) -> int:
    """Return the most rows that a sample takes: its batches, one of them twice, and with `both` methods more."""
    sizes = list(map(len, _batches(np.arange(count), batch_size)))
    return sizes[0] + sum(sizes) + both * (sum(sizes) + max(count, sizes[0]))


def _split(rows: Rows, batch_size: int) -> list[Rows]:
    """A lone row goes twice: many a model squeezes its axis away, and the check may never send one."""
    batches = np.array_split(rows, -(-len(rows) // batch_size)) if len(rows) else []
    return [batch if len(batch) > 1 else batch.repeat(min(2, batch_size)) for batch in batches]


def _if_answered(ask: Ask, rows: Rows, batch_size: int) -> Answers:
    """A method that fails is reported by the check, if it needs that method."""
    try:
        asked = [(batch, ask(batch)) for batch in _split(rows, batch_size)]
    except ModelError:
        return {}
    return {row: answers[at : at + 1] for batch, answers in asked for at, row in enumerate(batch.tolist())}


def _are_hard(answers: NDArray[Any]) -> bool:
    return (numbers := as_numbers(answers)) is None or bool((numbers == numbers.round()).all())


def _is_tied(probabilities: NDArray[Any]) -> bool:
    if (numbers := as_numbers(probabilities)) is None or numbers.size < 2:
        return False
    second, first = sorted(numbers[0].tolist())[-2:]
    return bool(first - second <= _TIE)


def _compare(first: Answers, ask: Ask, batches: Sequence[Rows], batch_size: int, *, repeat: bool = True) -> None:
    """Ask for each batch and compare the rows of `first`. Unless nothing differs at all, `repeat` a batch."""
    if not first:
        return
    try:
        parts = [ask(batch) for batch in batches]
    except ModelError as error:
        raise ModelError(f"Asked again about some rows that it had answered: {error}") from error
    rows = np.concatenate(batches)
    counted = np.isin(rows, list(first))
    if len({part.shape[1:] for part in (*parts, *first.values())}) > 1:
        raise ModelError("The number of columns that the model returns changed between batches.")
    before, after = np.concatenate([first[row] for row in rows[counted].tolist()]), np.concatenate(parts)[counted]
    if not within_noise(before, after):
        _refuse(rows[counted], before, after, _cause(ask, [*batches, rows[-batch_size:]]))
    if (
        repeat
        and changes(before, after).any()
        and not within_noise(parts[0], again := ask(batches[0]), same_batch=True)
    ):
        _refuse(batches[0], parts[0], again, _RANDOM)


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
    "Its answers seem to depend on the other rows of the batch. Does padding leak into them, as without an attention "
    "mask? Does it quantise or normalise over the batch, as BatchNorm does before model.eval()? Mend that, or set "
    "batch_size = 1. If the run has workers, they may also hold another model."
)


def _cause(ask: Ask, batches: Sequence[Rows]) -> str:
    """Vary one thing at a time. The check ends here, so these rows need no limit."""
    answers = [(batch, ask(batch)) for batch in batches]
    if not all(within_noise(one, ask(batch), same_batch=True) for batch, one in 3 * answers):
        return _RANDOM
    rolled = (within_noise(np.roll(one, 1, axis=0), ask(np.roll(batch, 1))) for batch, one in answers)
    return _BATCH if all(rolled) else _ORDER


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
