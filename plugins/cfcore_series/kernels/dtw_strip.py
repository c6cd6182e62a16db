"""The inner loop of DTW, which sweeps a strip of the cost matrix's rows from left to right, in registers.

How many pairs and rows fit in the registers depends on the CPU, and numba can't unroll a loop over variables. So this
module writes LLVM code: its Python loops over rows run while compiling, and leave straight-line code behind.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from cfcore_series.kernels.jit import AVX512
from cfcore_series.kernels.simd import LANES, address, all_above, minimum, multiply_add


class Shape(NamedTuple):
    """How many pairs a strip holds, and how many rows of each."""

    lanes: int
    rows: int


#: `WIDE` is the fastest, and `NARROW` serves where fewer pairs are alike, and for pruning. With AVX-512, either one's
#: wave takes 24 of the 32 registers. Eight lanes fill two registers of AVX2, and four of SSE2 or NEON. That is as much
#: independent work as those can use, and more rows would spill.
WIDE, NARROW = (Shape(2 * LANES, 4), Shape(LANES, 8)) if AVX512 else (Shape(LANES, 4), Shape(LANES, 4))


@intrinsic  # type: ignore[untyped-decorator]
def sweep_strip(typing_context: Any, lanes: Any, series: Any, row: Any, r: Any, columns: Any, limit: Any) -> Any:
    """Advance `row` over the strip that starts at row `r`, and return the column at which it stopped.

    lanes: those of `NARROW` or of `WIDE`.
    series: ``(a, b, channels)``, laid out as (step, channel, lane). None stands for one channel.
    columns: ``(first, end, low, high)``. Cell (r, c) is computed if first <= c < end and low <= c - r <= high.
    limit: ``(limits, last_live)``. A narrow strip stops at a column after `last_live` that is wholly past `limits`.
    """

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        count, sides, buffer, top, *ranges = arguments
        a, b, channels = cgutils.unpack_tuple(builder, sides)
        channels = None if series[2] == types.none else channels
        bounds = [value for each in ranges for value in cgutils.unpack_tuple(builder, each)]
        end = cgutils.alloca_once(builder, top.type)
        for shape in dict.fromkeys([NARROW, WIDE]):
            with builder.if_then(builder.icmp_signed("==", count, count.type(shape.lanes))):
                builder.store(_Strip(context, builder, shape, a, b, channels, buffer, top).sweep(*bounds), end)
        return builder.load(end)

    return types.intp(lanes, series, row, r, columns, limit), generate


class _Strip:
    """Writes the code for one shape. Integers named k count the strip's rows; all other values are LLVM's."""

    def __init__(
        self, context: Any, builder: Any, shape: Shape, a: Any, b: Any, channels: Any, row: Any, r: Any
    ) -> None:
        self.context, self.builder, self.shape = context, builder, shape
        self.a, self.b, self.channels, self.row, self.r = a, b, channels, row, r
        self.vector = ir.VectorType(ir.DoubleType(), shape.lanes)
        self.infinity = self.vector([np.inf] * shape.lanes)
        #: Two neighbours of each row's next cell. The third, above it, is the `left` of the row above.
        self.left, self.corner = ([self._variable(self.infinity) for _ in range(shape.rows)] for _ in range(2))

    def sweep(self, first: Any, end: Any, low: Any, high: Any, limits: Any, last_live: Any) -> Any:
        """Write three loops. Only the outer two test the band, and only the last tests the limits."""
        builder, rows = self.builder, self.shape.rows
        is_top, origin = cgutils.is_null(builder, self.r), self.vector([0.0] * self.shape.lanes)
        builder.store(builder.select(is_top, origin, self._load(self.row, first)), self.corner[0])
        inner = self._plus(builder.add(self.r, low), rows - 1)
        inner = builder.select(builder.icmp_signed("<", inner, first), first, inner)
        outer = reduce(self._lesser, [self._plus(builder.add(self.r, high), 1), self._plus(last_live, 1), end])
        rest, stop = self._variable(first), self._variable(end)
        with builder.if_then(builder.icmp_signed("<=", self._plus(inner, rows), outer)):
            with _loop(builder, first, inner) as c:
                self._edge(c, low, high)
            (self._waves if AVX512 else self._columns)(inner, outer)
            builder.store(outer, rest)
        with _loop(builder, builder.load(rest), stop) as c:
            self._edge(c, low, high)
            if self.shape == NARROW:
                with builder.if_then(builder.icmp_signed(">", c, last_live)):
                    least = reduce(self._minimum, map(builder.load, self.left))
                    with builder.if_then(all_above(self.context, builder, least, self._load(limits, c.type(0)))):
                        builder.store(self._plus(c, 1), stop)
        return builder.load(stop)

    def _edge(self, c: Any, low: Any, high: Any) -> None:
        """Advance each row to column `c`, whose cells outside the band are infinite."""
        builder = self.builder
        past_low, span = builder.sub(builder.sub(c, self.r), low), builder.sub(high, low)
        for k in range(self.shape.rows):
            self._take_best_neighbour(k, c)
            in_band = builder.icmp_unsigned("<=", self._plus(past_low, -k), span)
            with builder.if_else(in_band) as (inside, outside):
                with inside:
                    self._add_squares({k: c})
                with outside:
                    builder.store(self.infinity, self.left[k])
        self._save(c)

    def _columns(self, first: Any, end: Any) -> None:
        """Advance over whole columns, one by one."""
        with _loop(self.builder, first, end) as c:
            for k in range(self.shape.rows):
                self._take_best_neighbour(k, c)
                self._add_squares({k: c})
            self._save(c)

    def _waves(self, first: Any, end: Any) -> None:
        """Advance over at least as many whole columns as there are rows, each row a step behind the one above.

        No cell of such a wave waits for another. The price is a second register for each row, to hold its `corner`.
        """
        rows = self.shape.rows
        # Loaded here, the steps of `a` stay in registers. LLVM can't tell that writing to `row` leaves them alone.
        steps = [self._load(self.a, self._plus(self.r, k)) for k in range(rows)] if self.channels is None else []

        def wave(c: Any, active: range) -> None:
            cells = {k: self._plus(c, -k) for k in reversed(active)}
            for k, column in cells.items():
                self._take_best_neighbour(k, column)
                if steps:
                    self._add_square(k, steps[k], self._load(self.b, column))
            if not steps:
                self._add_squares(cells)
            if rows - 1 in cells:
                self._save(cells[rows - 1])

        for lead in range(rows - 1):
            wave(self._plus(first, lead), range(lead + 1))
        with _loop(self.builder, self._plus(first, rows - 1), end) as c:
            wave(c, range(rows))
        for lead in range(rows - 1):
            wave(self._plus(end, lead), range(lead + 1, rows))

    def _take_best_neighbour(self, k: int, c: Any) -> None:
        """Move row `k` to column `c`, and start that cell at the least cost of its three neighbours."""
        builder = self.builder
        above = builder.load(self.left[k - 1]) if k else self._load(self.row, self._plus(c, 1))
        earlier = builder.load(self.corner[k]), builder.load(self.left[k])
        if AVX512:
            # Costs are never negative, so their bits sort as integers do. On Zen 4, float minima share their pipes with
            # the multiply-add, and an integer one can take another: two cycles for eight cells, instead of three.
            integers = ir.VectorType(ir.IntType(64), self.shape.lanes)
            least = builder.bitcast(self._lesser(*(builder.bitcast(cost, integers) for cost in earlier)), self.vector)
        else:
            least = self._minimum(*earlier)
        builder.store(self._minimum(least, above), self.left[k])
        builder.store(above, self.corner[k])

    def _add_squares(self, cells: dict[int, Any]) -> None:
        """Add the squared differences of all channels to each row k's cell, which is in the column ``cells[k]``."""
        builder, number = self.builder, self.r.type
        channels = number(1) if self.channels is None else self.channels
        starts = {k: (builder.mul(self._plus(self.r, k), channels), builder.mul(c, channels)) for k, c in cells.items()}
        builder.assume(builder.icmp_signed(">", channels, number(0)))
        with nullcontext(number(0)) if self.channels is None else _loop(builder, number(0), channels) as channel:
            for k, (x, y) in starts.items():
                x, y = builder.add(x, channel), builder.add(y, channel)
                self._add_square(k, self._load(self.a, x), self._load(self.b, y))

    def _add_square(self, k: int, x: Any, y: Any) -> None:
        # In this order, x86 can subtract `x` straight from memory, while `y` serves every row from a register.
        gap, cost = self.builder.fsub(y, x), self.builder.load(self.left[k])
        self.builder.store(multiply_add(self.context, self.builder, gap, gap, cost), self.left[k])

    def _save(self, c: Any) -> None:
        self.builder.store(self.builder.load(self.left[-1]), self._address(self.row, self._plus(c, 1)), align=8)

    def _load(self, buffer: Any, index: Any) -> Any:
        return self.builder.load(self._address(buffer, index), align=8)

    def _address(self, buffer: Any, index: Any) -> Any:
        offset = self.builder.mul(index, index.type(self.shape.lanes))
        return address(self.context, self.builder, buffer, offset, self.vector)

    def _variable(self, value: Any) -> Any:
        return cgutils.alloca_once_value(self.builder, value)

    def _plus(self, index: Any, number: int) -> Any:
        return self.builder.add(index, index.type(number))

    def _lesser(self, m: Any, n: Any) -> Any:
        return self.builder.select(self.builder.icmp_signed("<", m, n), m, n)

    def _minimum(self, x: Any, y: Any) -> Any:
        return minimum(self.context, self.builder, x, y)


@contextmanager
def _loop(builder: Any, start: Any, stop: Any) -> Iterator[Any]:
    """Write a loop over ``range(start, stop)``. If `stop` is a variable, the body may lower it.

    LLVM is told not to unroll it, which would take a second to compile and gain nothing.
    """
    index = cgutils.alloca_once_value(builder, start)
    test, body, after = (builder.append_basic_block(name) for name in ("test", "body", "after"))
    builder.branch(test)
    builder.position_at_end(test)
    now, bound = builder.load(index), builder.load(stop) if stop.type.is_pointer else stop
    builder.cbranch(builder.icmp_signed("<", now, bound), body, after)
    builder.position_at_end(body)
    yield now
    builder.store(builder.add(now, now.type(1)), index)
    hint = builder.module.add_metadata(["llvm.loop.unroll.disable"])
    loop = ir.MDValue(builder.module, [], name=str(len(builder.module.metadata)))
    loop.operands = (loop, hint)  # A loop's metadata starts with itself.
    builder.branch(test).set_metadata("llvm.loop", loop)
    builder.position_at_end(after)
