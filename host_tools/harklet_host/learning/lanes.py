"""A float for each of several chunks, as one value in numba, which would not vectorise them."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

LANES = 8

_intrinsic: Callable[[Any], Any] = intrinsic  # whose callers leave out the first argument
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    pass


_LANES_TYPE = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


@_intrinsic
def load(typing: Any, rows: Any, row: Any) -> Any:
    """A row of a contiguous array whose last axis is the lanes'."""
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


def _declare(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    @_intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        return _LANES_TYPE(_LANES_TYPE, _LANES_TYPE), lambda _, builder, __, both: getattr(
            builder, instruction
        )(*both)

    @overload(operation, strict=False)
    def choose(left: Any, right: Any) -> Any:
        if left == right == _LANES_TYPE:
            return lambda left, right: apply(left, right)


for _operation in (operator.add, "fadd"), (operator.mul, "fmul"), (operator.truediv, "fdiv"):
    _declare(*_operation)
