"""Run many searches in step, so that the model gets full batches."""

from collections.abc import Callable, Generator, Iterable, Sequence
from typing import TypeVar

from cfcore.toolkit import progress

A = TypeVar("A")
T = TypeVar("T")
#: A search yields texts to ask about, is sent an answer for each, and returns what it found.
Search = Generator[list[str], Sequence[A], T]


def run_in_step(
    start: Callable[[int], Search[A, T]],
    count: int,
    answer: Callable[[list[int], list[str]], Iterable[A]],
    at_once: int,
    title: str,
) -> list[T]:
    """Run the searches ``start(0)`` to ``start(count - 1)``, up to `at_once` at a time, and return their results.

    `answer` takes the texts of one step, with the number of the search that asks about each.
    """
    results: dict[int, T] = {}
    asking: dict[int, tuple[Search[A, T], list[str]]] = {}
    waiting = iter(range(count))

    def resume(number: int, search: Search[A, T], answers: list[A] | None) -> None:
        try:
            asking[number] = search, next(search) if answers is None else search.send(answers)
        except StopIteration as end:
            results[number] = end.value
            asking.pop(number, None)
            advance(1)

    with progress(title, count) as advance:
        while True:
            while len(asking) < at_once and (new := next(waiting, None)) is not None:
                resume(new, start(new), None)
            if not asking:
                return [results[number] for number in range(count)]
            owners = [number for number, (_, texts) in asking.items() for _ in texts]
            answers = iter(answer(owners, [text for _, texts in asking.values() for text in texts]))
            for number, (search, texts) in list(asking.items()):
                resume(number, search, [next(answers) for _ in texts])
