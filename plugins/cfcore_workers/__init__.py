"""Split heavy work into calls that an executor may run elsewhere, and that a resumed run need not repeat."""

from cfcore.work.spreading import Call, in_order, in_place, spread, working

__all__ = ["Call", "in_order", "in_place", "spread", "working"]
