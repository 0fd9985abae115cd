"""Lets a kernel work on `LANES` adjacent floats of a row at once.

On the CPU they are a vector register, since the compiler's own vectors gain little on rows of 20 or so. A GPU runs
the functions as they are written here, with one lane. Lanes can be added, subtracted and multiplied.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from .kernels import KERNELS, Array, Kernel, Scalar, atomic_add

LANES = np.int32(8)
_VECTOR = ir.VectorType(ir.FloatType(), int(LANES))
_INLINED: Any = {"forceinline": True, "_nrt": False}
_Emit = Callable[..., Any]  # takes a builder and LLVM values, and gives one


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order))


def _values(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    """An array and the index after it become an address. A float fills every lane."""
    if isinstance(kinds[0], types.Array):
        array = context.make_array(kinds[0])(context, builder, values[0])
        index = [
            context.cast(builder, value, kind, types.intp) for kind, value in zip(kinds[1:3], values[1:3], strict=True)
        ]
        address = builder.bitcast(
            cgutils.get_item_pointer(context, builder, kinds[0], array, index), _VECTOR.as_pointer()
        )
        return [address, *values[3:]]
    first = ir.Constant(ir.IntType(32), 0)
    return [
        value
        if kind == _LANES
        else _shuffled(builder, builder.insert_element(_VECTOR(None), value, first), [0] * LANES)
        for kind, value in zip(kinds, values, strict=True)
    ]


def _on_cpu(emit: _Emit, result: Any = _LANES) -> Callable[[Kernel], Kernel]:
    """Have Numba emit vector instructions for a kernel, or for an operator that is given lanes."""

    def define(function: Kernel) -> Kernel:
        def typed(_: Any, arguments: Any) -> Any:
            def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
                value = emit(builder, *_values(context, builder, arguments, cgutils.unpack_tuple(builder, packed[0])))
                return context.get_dummy_value() if result == types.none else value

            return result(arguments), generate

        emitted: Any = intrinsic(typed)

        def choose(*kinds: Any) -> Any:
            if inspect.isfunction(function):
                return lambda *arguments: emitted(arguments)
            return (lambda a, b: emitted((a, b))) if _LANES in kinds else None

        KERNELS.extend(filter(inspect.isfunction, [function]))
        overload(function, _INLINED, strict=False)(choose)
        return function

    return define


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _folded(builder: Any, vector: Any, combine: _Emit) -> Any:
    for distance in (4, 2, 1):
        vector = combine(builder, vector, _shuffled(builder, vector, [lane ^ distance for lane in range(LANES)]))
    return builder.extract_element(vector, ir.Constant(ir.IntType(32), 0))


_on_cpu(lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))(operator.add)
_on_cpu(lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))(operator.sub)
_on_cpu(lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))(operator.mul)


@_on_cpu(lambda builder, at: builder.load(at, align=4))
def load(rows: Array, row: Scalar, column: Scalar) -> Scalar:
    return rows[row, column]


@_on_cpu(lambda builder, at, lanes: builder.store(lanes, at, align=4), types.none)
def store(rows: Array, row: Scalar, column: Scalar, lanes: Scalar) -> None:
    rows[row, column] = lanes


@_on_cpu(
    lambda builder, at, lanes: builder.store(
        builder.fadd(builder.load(at, align=4), lanes, flags=["contract"]), at, align=4
    ),
    types.none,
)
def add_to(rows: Array, row: Scalar, column: Scalar, lanes: Scalar) -> None:
    atomic_add(rows, (row, column), lanes)


@_on_cpu(_larger)
def larger(a: Scalar, b: Scalar) -> Scalar:
    """In each lane."""
    return max(a, b)


@_on_cpu(lambda builder, lanes: _folded(builder, lanes, _larger), types.float32)
def largest_lane(lanes: Scalar) -> Scalar:
    return lanes


@_on_cpu(lambda builder, lanes: _folded(builder, lanes, ir.IRBuilder.fadd), types.float32)
def sum_of_lanes(lanes: Scalar) -> Scalar:
    return lanes
