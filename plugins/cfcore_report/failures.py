"""Put failures in one order for every kind of report: the worst first."""

from collections.abc import Iterable, Sequence

from cfcore import Result, Verdict


def failures_of(result: Result) -> list[Verdict]:
    return sorted((verdict for verdict in result.verdicts if not verdict.passed), key=Verdict.rank)


def worst_first(results: Iterable[Result]) -> list[Result]:
    """Order results by their worst failures. Those with none follow, in the order given."""
    return sorted(results, key=lambda result: min(map(Verdict.rank, result.verdicts), default=(1,)))


def worst_miss(results: Sequence[Result]) -> str:
    """Say in a sentence what failed worst and by how much, and in which result if there are several. Or return ""."""
    if not (results and (failures := failures_of(result := worst_first(results)[0]))):
        return ""
    worst, place = failures[0], f" in {result.name}" * (len(results) > 1)
    message = worst.message.removesuffix(".")
    return (
        f"The worst failure{place}: {message}. It misses by {worst.miss:.4g}."
        if worst.miss
        else f"Failed{place}: {message}."
    )
