"""Loads a kernel into this process."""

import ctypes
import functools
import threading
from collections.abc import Callable
from typing import Any

from harklet.kernel_language import Kernel
from harklet_host.toolchain.kernels import backend, program
from harklet_host.toolchain.kernels.targets import Target

_lock = threading.Lock()


def load(kernel: Kernel) -> Callable[..., int]:
    with _lock:
        llvm = backend.llvm()
        code = backend.emit(program.for_desktop(kernel), _this_computer())
        engine = llvm.create_mcjit_compiler(
            llvm.parse_assembly(""), backend.machine_for(_this_computer())
        )
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        entry = engine.get_function_address(f"entry_{program.name_of(kernel)}")
    kinds: list[Any] = [ctypes.c_int32 if k is int else ctypes.c_void_p for k in kernel.parameters]
    call = ctypes.CFUNCTYPE(ctypes.c_int32, *kinds)(entry)
    vars(call).update(engine=engine)  # which owns the code
    return call


@functools.cache
def _this_computer() -> Target:
    """With no optional instructions, since computers may share a cache."""
    triple = backend.llvm().get_process_triple()
    return Target(triple + "-elf" * ("windows" in triple), "")  # the only format that it can load
