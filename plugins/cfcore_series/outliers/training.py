"""What detectors ask of their training series."""

from cfcore.errors import InputError
from cfcore_series.series import SeriesSet


def require_two(user: str, distinct: SeriesSet) -> None:
    if len(distinct) < 2:
        raise InputError(f"{user} needs at least 2 distinct training series, but has {len(distinct)}.")


def duplicate_notes(given: SeriesSet, kept: SeriesSet) -> list[str]:
    dropped = len(given) - len(kept)
    return [f"{dropped} of {len(given)} training series are duplicates, and were dropped."] if dropped else []
