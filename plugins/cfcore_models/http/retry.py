"""Decide how long to wait before a request is sent again."""

import contextlib
import random
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from cfcore_models.http.options import TransportOptions


def backoff(options: TransportOptions, retries: int) -> float:
    """Return seconds that double with each retry, and up to a quarter more, so that workers fall out of step."""
    jitter = random.SystemRandom().uniform(1, 1.25)
    return min(options.backoff * 2.0 ** min(retries, 64) * jitter, options.max_wait)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that a reply asks for (RFC 9110, 10.2.3). A date is read by the server's own clock."""
    value = headers.get("retry-after", "")
    if re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", value):
        return float(value)
    if not (date := _date(value)):
        return None
    return max((date - (_date(headers.get("date", "")) or datetime.now(UTC))).total_seconds(), 0)


def _date(text: str) -> datetime | None:
    with contextlib.suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(text)
        return date.replace(tzinfo=date.tzinfo or UTC)
    return None
