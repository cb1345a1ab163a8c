"""Viper on CPython: numba compiles the kernels' own source. Never copied to a board."""

import ctypes
import inspect
import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, overload, register_model
from numba.extending import type_callable as declare

_Kernel = TypeVar("_Kernel", bound=Callable[..., Any])
_intrinsic: Callable[[Any], Any] = intrinsic  # whose callers leave out the first argument
_WORD = ir.IntType(64)

allocate = bytearray


def address(buffer: Any) -> int:
    return int(np.frombuffer(buffer, np.uint8).ctypes.data)


def const(value: int) -> int:
    return value


class _Pointer:
    """As on a board: 8- and 16-bit loads are unsigned, and stores keep the low bits."""

    bits: int

    def __init__(self, at: "int | _Pointer") -> None:
        raise TypeError("a pointer exists only inside a viper function")

    def __getitem__(self, index: int) -> int:
        raise NotImplementedError

    def __setitem__(self, index: int, value: int) -> None:
        raise NotImplementedError

    def __int__(self) -> int:
        raise NotImplementedError


class ptr8(_Pointer):
    bits = 8


class ptr16(_Pointer):
    bits = 16


class ptr32(_Pointer):
    bits = 32


class _PointerType(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(name=f"ptr{bits}")


@register_model(_PointerType)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _PointerType) -> None:
        super().__init__(manager, kind, _WORD)  # type: ignore[no-untyped-call]


def _unchanged(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return arguments[0]


def _declare_cast(pointer: type[_Pointer]) -> None:
    declare(pointer)(lambda context: lambda at: _PointerType(pointer.bits))
    for source in types.int64, types.IntegerLiteral, _PointerType:
        implement: Callable[[Any], Any] = lower_builtin(pointer, source)
        implement(_unchanged)


for _pointer in (ptr8, ptr16, ptr32):
    _declare_cast(_pointer)


def _element(builder: Any, pointer: _PointerType, arguments: Any) -> Any:
    start = builder.inttoptr(arguments[0], ir.IntType(pointer.bits).as_pointer())
    return builder.gep(start, [arguments[1]])


@_intrinsic
def _load(typing: Any, pointer: _PointerType, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        widen = builder.sext if pointer.bits == 32 else builder.zext
        return widen(builder.load(_element(builder, pointer, arguments)), _WORD)

    return types.int64(pointer, types.int64), emit


@_intrinsic
def _store(typing: Any, pointer: _PointerType, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        low_bits = builder.trunc(arguments[2], ir.IntType(pointer.bits))
        builder.store(low_bits, _element(builder, pointer, arguments))
        return context.get_dummy_value()

    return types.none(pointer, types.int64, types.int64), emit


@_intrinsic
def _as_int(typing: Any, pointer: _PointerType) -> Any:
    return types.int64(pointer), _unchanged


@overload(operator.getitem, strict=False)
def _getitem(pointer: Any, index: Any) -> Any:
    if isinstance(pointer, _PointerType):
        return lambda pointer, index: _load(pointer, index)


@overload(operator.setitem, strict=False)
def _setitem(pointer: Any, index: Any, value: Any) -> Any:
    if isinstance(pointer, _PointerType):
        return lambda pointer, index, value: _store(pointer, index, value)


@overload(int, strict=False)
def _int(pointer: Any) -> Any:
    if isinstance(pointer, _PointerType):
        return lambda pointer: _as_int(pointer)


class micropython:
    """Stands in for the module, whose decorators a board's compiler knows by name."""

    @staticmethod
    def viper(kernel: _Kernel) -> Callable[..., int]:
        """Compile a kernel, through numba's cache. It takes ints and returns an int."""
        signature = inspect.signature(kernel)
        kinds = [
            types.int64 if p.annotation is int else _PointerType(p.annotation.bits)
            for p in signature.parameters.values()
        ]
        compiled = numba.cfunc(types.int64(*kinds), cache=True)(kernel)
        prototype = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * len(kinds))
        call = prototype(cast(int, compiled.address))
        vars(call).update(compiled=compiled, __wrapped__=kernel)  # `compiled` owns the code
        return call
