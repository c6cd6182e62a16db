"""Split work into batches, to bound its memory."""


def batches(count: int, size: int) -> list[slice]:
    """Return consecutive slices that cover `count` items. Each holds up to `size` items, and at least one."""
    size = max(1, size)
    return [slice(start, start + size) for start in range(0, count, size)]
