"""A SIMD vector of float64 for numba kernels, with ``+``, ``-``, `multiply_add`, `minimum` and `transpose`.

numba's automatic vectoriser keeps a recurrence's state in memory, and small edits halve its speed. This
type is an LLVM vector, which stays in registers and maps to whatever width the CPU has. Generators of LLVM code can
call the arithmetic too, on vectors of any length.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.core.typing.templates import infer_global, make_concrete_template
from numba.extending import lower_builtin, models, register_model

from cfcore import Floats
from cfcore_series.kernels.jit import NEON, subroutine

LANES = 8

_BUFFER = types.Array(types.float64, 1, "C")
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDICES = types.Array(types.intp, 1, "C")
_CACHE_LINE = 64


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("cfcore.Lanes")
register_model(_LanesType)(lambda manager, type_: models.PrimitiveModel(manager, type_, _VECTOR))


def _primitive(signature: Any, function: Any = None) -> Callable[[Callable[..., Any]], Any]:
    """Make the decorated generator of LLVM code callable in kernels, by its own name or as `function`.

    Kernels call it without its first two arguments, which are numba's context and llvmlite's builder.
    """

    def register(generate: Callable[..., Any]) -> Any:
        target = function or generate
        template = make_concrete_template(target.__name__, target, [signature])
        infer_global(target, types.Function(template))
        lower_builtin(target, *signature.args)(lambda context, builder, _, values: generate(context, builder, *values))
        return target

    return register


def address(context: Any, builder: Any, buffer: Any, offset: Any, vector: Any = _VECTOR) -> Any:
    """Generate a pointer to the `vector` that starts at ``buffer[offset]``."""
    data = context.make_array(_BUFFER)(context, builder, buffer).data
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def _call(builder: Any, intrinsic: str, *values: Any) -> Any:
    vector = values[0].type
    signature, name = ir.FunctionType(vector, [vector] * len(values)), f"llvm.{intrinsic}.v{vector.count}f64"
    return builder.call(get_or_insert_function(builder.module, signature, name), values)


@_primitive(_lanes(_BUFFER, types.intp))
def load(context: Any, builder: Any, buffer: Any, offset: Any) -> Any:
    """Return ``buffer[offset : offset + LANES]``. Bounds are not checked."""
    return builder.load(address(context, builder, buffer, offset), align=8)


@_primitive(types.void(_BUFFER, types.intp, _lanes))
def store(context: Any, builder: Any, buffer: Any, offset: Any, value: Any) -> None:
    """Set ``buffer[offset : offset + LANES]``. Bounds are not checked."""
    builder.store(value, address(context, builder, buffer, offset), align=8)


@_primitive(_lanes(types.float64))
def splat(context: Any, builder: Any, number: Any) -> Any:
    """Return `number` in every lane."""
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@_primitive(_lanes(_lanes, _lanes))
def minimum(context: Any, builder: Any, a: Any, b: Any) -> Any:
    """Return the smaller in each lane. Neither may be NaN."""
    if NEON:  # Each form is one instruction on its own kind of CPU, and several on the other.
        return _call(builder, "minnum", a, b)
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_primitive(types.boolean(_lanes, _lanes))
def all_above(context: Any, builder: Any, a: Any, b: Any) -> Any:
    """Say whether `a` is greater in every lane."""
    flags = builder.bitcast(builder.fcmp_ordered(">", a, b), bits := ir.IntType(a.type.count))
    return builder.icmp_unsigned("==", flags, bits(2**bits.width - 1))


@_primitive(_lanes(_lanes, _lanes, _lanes))
def multiply_add(context: Any, builder: Any, a: Any, b: Any, c: Any) -> Any:
    """Return ``a * b + c``, rounded once if the CPU can.

    Left to fuse the two itself, LLVM does so in some builds of a kernel and not in others, and the last bit varies.
    """
    return _call(builder, "fmuladd", a, b, c)


@_primitive(types.void(_BUFFER, _INDICES, types.intp, _BUFFER, types.intp, types.intp))
def transpose(context: Any, builder: Any, source: Any, starts: Any, at: Any, out: Any, first: Any, stride: Any) -> None:
    """Set ``out[first + n * stride + lane] = source[starts[lane] + at + n]``, for each n and lane below `LANES`."""
    places = context.make_array(_INDICES)(context, builder, starts).data
    offsets = (builder.add(builder.load(builder.gep(places, [at.type(lane)])), at) for lane in range(LANES))
    square = [load(context, builder, source, offset) for offset in offsets]
    # Each round swaps the two blocks off the diagonal, in every square that is twice their size.
    for size in (1, 2, 4):
        upper = [lane + LANES - size if lane & size else lane for lane in range(LANES)]
        masks = [ir.VectorType(ir.IntType(32), LANES)([lane + shift for lane in upper]) for shift in (0, size)]
        square = [
            builder.shuffle_vector(square[n & ~size], square[n | size], masks[n & size > 0]) for n in range(LANES)
        ]
    for n, vector in enumerate(square):
        store(context, builder, out, builder.add(first, builder.mul(stride, at.type(n))), vector)


_primitive(_lanes(_lanes, _lanes), operator.add)(lambda context, builder, a, b: builder.fadd(a, b))
_primitive(_lanes(_lanes, _lanes), operator.sub)(lambda context, builder, a, b: builder.fsub(a, b))


@subroutine
def vectors(count: int) -> Floats:
    """Return room for `count` vectors, none of which straddles two cache lines."""
    room = np.empty((count + 1) * LANES)
    skip = -np.intp(room.ctypes.data) % _CACHE_LINE // 8
    return room[skip : skip + count * LANES]
