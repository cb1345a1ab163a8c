"""Sixteen floats as one value in numba, for loops that it would not vectorise by itself."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from harklet_host.learning.arrays import Floats

LANES = 16

_intrinsic: Callable[[Any], Any] = intrinsic  # whose callers leave out the first argument
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    pass


_LANES_TYPE = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def aligned_floats(shape: tuple[int, ...]) -> Floats:
    """Empty, and placed so that no load straddles two lines of the cache."""
    size = math.prod(shape)
    room = np.empty(size + LANES, np.float32)
    return room[-room.ctypes.data // 4 % LANES :][:size].reshape(shape)


def _row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


@_intrinsic
def load(typing: Any, rows: Any, row: Any) -> Any:
    """Of a contiguous array, the LANES floats from index `row * LANES` on."""
    return _LANES_TYPE(rows, types.int64), lambda *call: call[1].load(_row(*call), align=4)


@_intrinsic
def store(typing: Any, rows: Any, row: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _row(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.none(rows, types.int64, _LANES_TYPE), emit


@_intrinsic
def spread(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _LANES_TYPE(types.float32), emit


@_intrinsic
def where_less(typing: Any, left: Any, right: Any, yes: Any, no: Any) -> Any:
    """`yes if left < right else no`, in each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments[:2]), *arguments[2:])

    return _LANES_TYPE(*[_LANES_TYPE] * 4), emit


def _declare(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    @_intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return _LANES_TYPE(_LANES_TYPE, _LANES_TYPE), emit

    @overload(operation, strict=False)
    def choose(left: Any, right: Any) -> Any:
        if left == right == _LANES_TYPE:
            return lambda left, right: apply(left, right)


_declare(operator.add, "fadd")
_declare(operator.sub, "fsub")
_declare(operator.mul, "fmul")
_declare(operator.truediv, "fdiv")
