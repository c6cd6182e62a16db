"""How a report draws the behavioural checks."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from cfcore import Estimate, Intervals, Score, TextDiffs
from cfcore.toolkit import MAX_ROWS, score_chart
from cfcore_text.behaviour.shrinking import Failure
from cfcore_text.checks.views import DIFFS, text_diff

_ATTRIBUTES = 8


def by_attribute(scores: Sequence[Score]) -> Iterator[Intervals]:
    """Draw the first score, and its value in each group of each attribute beside it."""
    overall, families = scores[0], dict[str, list[Score]]()
    for score in scores:
        if score.name == overall.name and score.group:
            families.setdefault(next(iter(score.group)), []).append(score)
    varied = [(name, own) for name, own in families.items() if len(own) > 1][:_ATTRIBUTES]
    for name, own in varied:
        reference = overall.value if overall.defined else None
        yield score_chart(
            f"{overall.name} by {name}", own, reference, "With 95% intervals. The line is the overall value."
        )
    if not varied:
        yield score_chart(overall.name, [overall], 0, "With its 95% interval.")


def before_and_after(scores: Sequence[Score], metric: str) -> Intervals:
    sides = {f"{metric}_original": "original", f"{metric}_perturbed": "perturbed"}
    whole = "all texts" if metric == "accuracy" else "macro average"
    shown = [score for score in scores if score.name in sides]
    labels = [score.group["label"] for score in shown if score.group][:MAX_ROWS]
    estimates = [
        Estimate.of(score, score.group_label or whole, sides[score.name])
        for score in shown
        if not score.group or score.group["label"] in labels
    ]
    caption = "With 95% intervals. That of the change is paired, so it may be narrower than these suggest."
    caption += " Only the first labels are drawn." * (len(estimates) < len(shown))
    return Intervals(f"{metric} before and after", estimates, "higher is better", caption=caption, include=[0, 1])


def shrunk_failures(failures: Mapping[int, Failure], outcome: Callable[[int], str]) -> Iterator[TextDiffs]:
    """`outcome` says what the model did with a case's whole variant."""
    if plainest := plainest_cases(failures):
        diffs = [text_diff(failures[case].source, failures[case].edits, outcome(case)) for case in plainest[:DIFFS]]
        caption = "Each with only the edits that it needs, and one for each text."
        caption += f" Of {len(plainest):,} texts, the plainest are shown." * (len(plainest) > DIFFS)
        yield TextDiffs("Failures", diffs, caption)


def plainest_cases(failures: Mapping[int, Failure]) -> list[int]:
    """Return one case for each text: those with the fewest edits first, and then the shortest."""
    of_text: dict[str, int] = {}
    for case, failure in sorted(failures.items(), key=lambda item: (len(item[1].edits), len(item[1].source))):
        of_text.setdefault(failure.source, case)
    return list(of_text.values())
