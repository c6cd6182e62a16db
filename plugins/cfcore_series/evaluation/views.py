"""How a report draws an evaluation."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cfcore import CaseGuide, Distributions, Estimate, Floats, Intervals, Lines, Panel, Score, Spread
from cfcore.toolkit import Better, View, worst_rows
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.series import Indices, Mask

#: The most values of all of a result's drawn series together, and the most queries drawn.
MAX_VALUES, MAX_QUERIES = 120_000, 200
#: The most values of one line, and the most channels and attempts drawn.
_STEPS, _CHANNELS, _ATTEMPTS = 2000, 8, 3
_SPANS = 100


def describe(
    pairs: Pairs, valid: Mask | None, scores: Sequence[Score], cases: Mapping[str, Any]
) -> tuple[list[View], CaseGuide]:
    """The worst queries are those with no valid counterfactual, and then those with the most cells changed."""
    changed = pairs.grid(pairs.cf.share(pairs.edits(strict=False)), failed=1).mean(axis=1)
    badness = changed + (0 if valid is None else 2 * ~valid.any(axis=1))
    views: list[View] = [*_score_views(scores), *_control_views(scores), *_query_views(pairs, valid, badness)]
    views += _spread_views(scores, cases, valid)
    return views, CaseGuide(key=["index"], worst=worst_rows(badness), inputs=["X"], subsets={"subset": "valid"})


def _score_views(scores: Sequence[Score]) -> Iterator[Intervals]:
    """Scores from 0 to 1 share an axis. The others have scales of their own, and are only in the table."""
    ends = {score.name: (score.value, *(score.interval or ())) for score in scores if not score.group}
    unit = [
        score for score in scores if score.gated and all(0 <= end <= 1 or math.isnan(end) for end in ends[score.name])
    ]
    overall = {score.name: score.n for score in unit if not score.group}
    estimates = [
        Estimate.of(score, with_arrow(score.name, score.better), "valid only" if score.group else "all queries")
        for score in unit
        if not score.group or score.n != overall.get(score.name)
    ]
    if estimates:
        caption = "With 95% intervals. An arrow points the better way. The other scores are only in the table."
        yield Intervals("Scores from 0 to 1", estimates, caption=caption, include=[0, 1])


def _control_views(scores: Sequence[Score]) -> Iterator[Intervals]:
    for overall in (score for score in scores if not score.group):
        if controls := [score for score in scores if score.name == overall.name and "control" in score.group]:
            estimates = [Estimate.of(overall, "counterfactuals")] if overall.defined else []
            estimates += [Estimate.of(score, score.group["control"]) for score in controls]
            caption = (
                "The share that passes, with 95% intervals. The real series were held out of the fit, and the other "
                "controls are corrupted copies of them. The score is defined only if the two are told apart."
            )
            yield Intervals(f"{overall.name} and its controls", estimates, caption=caption, include=[0, 1])


def _spread_views(scores: Sequence[Score], cases: Mapping[str, Any], valid: Mask | None) -> Iterator[Distributions]:
    for score in scores:
        values = np.asarray(() if score.group else cases.get(score.name, ()), dtype=np.float64)
        if set(values[np.isfinite(values)]) - {0, 1}:  # A box plot of yes and no tells nothing.
            groups = {"all": values}
            if valid is not None and 0 < (ok := valid.any(axis=1)).mean() < 1:
                groups = {"valid": values[ok], "invalid": values[~ok]}
            axis = better_caption(score.better)
            yield Distributions(f"{score.name} per query", [Spread.of(*group) for group in groups.items()], axis)


def _query_views(pairs: Pairs, valid: Mask | None, badness: Floats) -> Iterator[Lines]:
    count, channels, length = pairs.X.values.shape
    attempts, edits = pairs.found.shape[1], pairs.edits(strict=False)
    room = min(MAX_QUERIES, max(1, MAX_VALUES // values_drawn(1 + min(attempts, _ATTEMPTS), channels, length)))
    ranked = np.argsort(-badness, kind="stable")
    worst = room if count <= room else (room + 1) // 2
    chosen = [*ranked[:worst], *np.sort(np.random.default_rng(0).permutation(ranked[worst:])[: room - worst])]
    limits = {
        f"Of {count:,} queries, these are the {worst} worst and {room - worst} at random.": count > room,
        f"Of {attempts} counterfactuals a query, the first {_ATTEMPTS} are drawn.": attempts > _ATTEMPTS,
    }
    said = (text for text, holds in limits.items() if holds)
    caption = " ".join(["Changed steps are shaded.", *said, *panel_limits(channels, length)])
    for query in map(int, chosen):
        state = "" if valid is None else ": valid" if valid[query].any() else ": invalid"
        title = f"Query {query}{state if pairs.found[query].any() else ': none found'}"
        own = np.flatnonzero(pairs.query == query)[:_ATTEMPTS]
        series = {"query": pairs.X.values[query]} | {
            f"counterfactual {at}" if len(own) > 1 else "counterfactual": pairs.cf.values[pair]
            for at, pair in enumerate(own, 1)
        }
        changed = np.asarray(edits[own].any(axis=0))
        yield Lines(title, {title: panels_of(series, int(pairs.X.lengths[query]), changed)}, caption, query)


def values_drawn(lines: int, channels: int, length: int) -> int:
    """Return how many numbers the panels of one query hold at most."""
    return min(channels, _CHANNELS) * min(length, _STEPS) * (lines + (length > _STEPS))


def panel_limits(channels: int, length: int) -> Iterator[str]:
    """Say what `panels_of` leaves out."""
    if channels > _CHANNELS:
        yield f"Of {channels} channels, the {_CHANNELS} most changed are drawn."
    if length > _STEPS:
        yield f"Series of over {_STEPS:,} steps are thinned to their peaks and troughs."


def panels_of(series: Mapping[str, Floats], length: int, changed: Mask, *, shaded: bool = True) -> list[Panel]:
    """Draw ``(C, T)`` series together, with a panel for each of the channels that have the most `changed` cells."""
    panels = []
    for channel in np.sort(np.argsort(-changed.sum(axis=1), kind="stable")[:_CHANNELS]):
        values = np.array([each[channel, :length] for each in series.values()])
        steps = _extreme_steps(values)
        # A millionth of the panel's height is finer than any screen.
        rounded = values[:, steps].round(6 - math.floor(math.log10(max(np.ptp(values), 1e-100))))
        lines = dict(zip(series, rounded.tolist(), strict=True))
        x = None if len(steps) == length else list(map(float, steps))
        spans = _spans(changed[channel]) if shaded else []
        panels.append(Panel(f"channel {channel}" if len(changed) > 1 else "", lines, spans, x))
    return panels


def _extreme_steps(lines: Floats) -> Indices:
    """Thin long lines to where any is highest or lowest in each stretch, so that no spike is lost."""
    if (length := lines.shape[1]) <= _STEPS:
        return np.arange(length)
    width = math.ceil(2 * len(lines) * length / _STEPS)
    stretches = np.pad(lines, ((0, 0), (0, -length % width)), "edge").reshape(len(lines), -1, width)
    places = np.arange(0, length, width) + np.array([stretches.argmin(axis=-1), stretches.argmax(axis=-1)])
    return np.unique(places)


def _spans(changed: Mask) -> list[tuple[float, float]]:
    """Return the first and last step of each run. Of too many, those that are nearest each other are joined."""
    if not len(steps := np.flatnonzero(changed)):
        return []
    gaps = np.diff(steps)
    cuts = np.sort(np.argsort(-gaps, kind="stable")[: min(_SPANS - 1, np.count_nonzero(gaps > 1))])
    return [(float(run[0]), float(run[-1])) for run in np.split(steps, cuts + 1)]


def better_caption(better: Better) -> str:
    return f"{better} is better" if better else ""


def with_arrow(name: str, better: Better) -> str:
    """Return a score's name, with an arrow that points the better way."""
    return name + {"higher": " ↑", "lower": " ↓", None: ""}[better]
