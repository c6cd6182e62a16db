"""A SIMD vector of float64 for numba kernels, with ``+``, ``-``, `multiply_add` and `minimum`.

numba's automatic vectoriser keeps a recurrence's state in memory, and small edits halve its speed. This
type is an LLVM vector, which stays in registers and maps to whatever width the CPU has.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from cfcore import Floats
from cfcore_series.kernels.compiling import inlined

LANES = 8

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_BUFFER = types.Array(types.float64, 1, "C")
_CACHE_LINE = 64


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("cfcore.Lanes")
register_model(_LanesType)(lambda manager, type_: models.PrimitiveModel(manager, type_, _VECTOR))


def _primitive(signature: Any, generate: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    return signature, lambda context, builder, _, arguments: generate(context, builder, *arguments)


def _address(context: Any, builder: Any, buffer: Any, offset: Any) -> Any:
    data = context.make_array(_BUFFER)(context, builder, buffer).data
    return builder.bitcast(builder.gep(data, [offset]), _VECTOR.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def load(typing_context: Any, buffer: Any, offset: Any) -> Any:
    """Return ``buffer[offset : offset + LANES]``. Bounds are not checked."""

    def generate(context: Any, builder: Any, buffer: Any, offset: Any) -> Any:
        return builder.load(_address(context, builder, buffer, offset), align=8)

    return _primitive(_lanes(_BUFFER, types.intp), generate)


@intrinsic  # type: ignore[untyped-decorator]
def store(typing_context: Any, buffer: Any, offset: Any, value: Any) -> Any:
    """Set ``buffer[offset : offset + LANES]``. Bounds are not checked."""

    def generate(context: Any, builder: Any, buffer: Any, offset: Any, value: Any) -> None:
        builder.store(value, _address(context, builder, buffer, offset), align=8)

    return _primitive(types.void(_BUFFER, types.intp, _lanes), generate)


@intrinsic  # type: ignore[untyped-decorator]
def splat(typing_context: Any, number: Any) -> Any:
    """Return `number` in every lane."""

    def generate(context: Any, builder: Any, number: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _primitive(_lanes(types.float64), generate)


@intrinsic  # type: ignore[untyped-decorator]
def minimum(typing_context: Any, a: Any, b: Any) -> Any:
    """Return the smaller in each lane. Neither may be NaN."""

    def generate(context: Any, builder: Any, a: Any, b: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), a, b)

    return _primitive(_lanes(_lanes, _lanes), generate)


@intrinsic  # type: ignore[untyped-decorator]
def all_above(typing_context: Any, a: Any, b: Any) -> Any:
    """Say whether `a` is greater in every lane."""

    def generate(context: Any, builder: Any, a: Any, b: Any) -> Any:
        flags = builder.bitcast(builder.fcmp_ordered(">", a, b), bits := ir.IntType(LANES))
        return builder.icmp_unsigned("==", flags, bits(2**LANES - 1))

    return _primitive(types.boolean(_lanes, _lanes), generate)


@intrinsic  # type: ignore[untyped-decorator]
def multiply_add(typing_context: Any, a: Any, b: Any, c: Any) -> Any:
    """Return ``a * b + c``, rounded once if the CPU can.

    Left to fuse the two itself, LLVM does so in some builds of a kernel and not in others, and the last bit varies.
    """

    def generate(context: Any, builder: Any, *operands: Any) -> Any:
        signature = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        return builder.call(get_or_insert_function(builder.module, signature, f"llvm.fmuladd.v{LANES}f64"), operands)

    return _primitive(_lanes(_lanes, _lanes, _lanes), generate)


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments)

    type_callable(operation)(lambda context: lambda a, b: _lanes if a == b == _lanes else None)
    lower_builtin(operation, _lanes, _lanes)(generate)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")


@inlined
def vectors(count: int) -> Floats:
    """Return room for `count` vectors, none of which straddles two cache lines."""
    room = np.empty((count + 1) * LANES)
    skip = -np.intp(room.ctypes.data) % _CACHE_LINE // 8
    return room[skip : skip + count * LANES]
