"""The window length of matrix profiles."""

from cfcore import InputError


def window_for(user: str, window: int | None, shortest: int) -> int:
    """Return `window`, or the default for series of at least `shortest` steps, after checking that it fits."""
    window = max(4, shortest // 10) if window is None else window
    if window > shortest:
        raise InputError(f"{user} has a window of {window} steps, but a series has only {shortest}.")
    return window
