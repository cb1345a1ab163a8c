"""Viper on CPython: numba compiles the kernels' own source. Never copied to a board.

Importing numba takes half a second, so it waits until the first call of any kernel.
"""

import ctypes
import functools
import inspect
import logging
import operator
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

_Kernel = Callable[..., int]
_Value = TypeVar("_Value")

_log = logging.getLogger(__name__)
_lock = threading.Lock()
_waiting: list[_Kernel] = []
_compiled: dict[_Kernel, _Kernel] = {}

allocate = bytearray


def address(buffer: Any) -> int:
    return int(np.frombuffer(buffer, np.uint8).ctypes.data)


def const(value: _Value) -> _Value:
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


class micropython:
    """Stands in for the module, whose decorators a board's compiler knows by name."""

    @staticmethod
    def viper(kernel: _Kernel) -> _Kernel:
        """A kernel takes ints and returns an int."""

        @functools.wraps(kernel)
        def call(*arguments: int) -> int:
            if _waiting:
                _compile_waiting()
            return _compiled[kernel](*arguments)

        _waiting.append(kernel)
        if _compiled:
            _compile_waiting()
        return call


def _compile_waiting() -> None:
    """All at once, so that a recogniser which is set up never stalls on live audio."""
    with _lock:
        while _waiting:
            _compiled[_waiting[0]] = _compile(_waiting[0])
            del _waiting[0]


def _compile(kernel: _Kernel) -> _Kernel:
    """Through numba's cache."""
    import numba
    from numba.core import event

    class Miss(event.Listener):  # the compiler's passes run only for what the cache lacks
        def on_start(self, started: object) -> None:
            _log_compiling()

        def on_end(self, ended: object) -> None:
            pass

    word, pointer_type = numba.types.int64, _teach_pointers()
    kinds = [
        word if p.annotation is int else pointer_type(p.annotation.bits)
        for p in inspect.signature(kernel).parameters.values()
    ]
    with event.install_listener("numba:run_pass", Miss()):
        compiled = numba.cfunc(word(*kinds), cache=True)(kernel)
    prototype = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * len(kinds))
    call = prototype(cast(int, compiled.address))
    vars(call).update(compiled=compiled)  # which owns the code
    return call


@functools.cache  # once in a process
def _log_compiling() -> None:
    _log.info("Compiling the recogniser for this computer. It takes some seconds, this time only.")


@functools.cache
def _teach_pointers() -> Callable[[int], Any]:
    """Tell numba how viper's pointers behave. Gives the type of a pointer to so many bits."""
    from llvmlite import ir
    from numba import types
    from numba.extending import intrinsic, lower_builtin, models, overload, register_model
    from numba.extending import type_callable as declare

    builtin: Callable[[Any], Any] = intrinsic  # whose callers leave out the first argument
    word = ir.IntType(64)

    class _PointerType(types.Type):
        __qualname__ = "_PointerType"

        def __init__(self, bits: int) -> None:
            self.bits = bits
            super().__init__(name=f"ptr{bits}")

    globals()["_PointerType"] = _PointerType  # numba's cache pickles it by that name

    @register_model(_PointerType)
    class PointerModel(models.PrimitiveModel):
        def __init__(self, manager: Any, kind: _PointerType) -> None:
            super().__init__(manager, kind, word)  # type: ignore[no-untyped-call]

    def unchanged(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return arguments[0]

    def declare_cast(pointer: type[_Pointer]) -> None:
        declare(pointer)(lambda context: lambda at: _PointerType(pointer.bits))
        for source in types.int64, types.IntegerLiteral, _PointerType:
            implement: Callable[[Any], Any] = lower_builtin(pointer, source)
            implement(unchanged)

    for each in (ptr8, ptr16, ptr32):
        declare_cast(each)

    def element(builder: Any, pointer: _PointerType, arguments: Any) -> Any:
        start = builder.inttoptr(arguments[0], ir.IntType(pointer.bits).as_pointer())
        return builder.gep(start, [arguments[1]])

    @builtin
    def load(typing: Any, pointer: _PointerType, index: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            widen = builder.sext if pointer.bits == 32 else builder.zext
            return widen(builder.load(element(builder, pointer, arguments)), word)

        return types.int64(pointer, types.int64), emit

    @builtin
    def store(typing: Any, pointer: _PointerType, index: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            low_bits = builder.trunc(arguments[2], ir.IntType(pointer.bits))
            builder.store(low_bits, element(builder, pointer, arguments))
            return context.get_dummy_value()

        return types.none(pointer, types.int64, types.int64), emit

    @builtin
    def as_int(typing: Any, pointer: _PointerType) -> Any:
        return types.int64(pointer), unchanged

    @overload(operator.getitem, strict=False)
    def getitem(pointer: Any, index: Any) -> Any:
        if isinstance(pointer, _PointerType):
            return lambda pointer, index: load(pointer, index)

    @overload(operator.setitem, strict=False)
    def setitem(pointer: Any, index: Any, value: Any) -> Any:
        if isinstance(pointer, _PointerType):
            return lambda pointer, index, value: store(pointer, index, value)

    @overload(int, strict=False)
    def to_int(pointer: Any) -> Any:
        if isinstance(pointer, _PointerType):
            return lambda pointer: as_int(pointer)

    return _PointerType
