"""Calls a function's machine code, and counts its cycles: Arm and RISC-V, through Unicorn."""

import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numba
import numpy as np
import unicorn
from numpy.typing import NDArray
from unicorn import arm_const, riscv_const
from unicorn.unicorn_py3.unicorn import Uc, uclib

from harklet_host.bench.memory import BASE, CODE_BYTES, SIZE, STACK_TOP, STRAY_ACCESS, Memory
from harklet_host.bench.timing import LISTS, WIDE, timing

# The meter is one array: three counters, the timing of every halfword, a copy of the code, and
# the cycles of the blocks that start at each halfword of it.
_CYCLES, _NEXT, _BRANCH, _TIMING = range(4)
_CODE = _TIMING + (1 << 16)
_PROFILE = _CODE + CODE_BYTES // 2
_IT_BITS = 0x0600FC00  # of Arm's status register


class Processor(Protocol):
    def load(self, code: bytes) -> int:
        """Place a function, and return its address."""

    def call(self, function: int, arguments: Sequence[int]) -> tuple[int, float]:
        """The result as a 32-bit word, and the cycles."""

    def watch(self, function: int, watcher: Callable[[Sequence[int]], None]) -> None:
        """Tell it the first four arguments of each call from other machine code."""

    def cycles_in(self, start: int, end: int) -> float:
        """So far, between those addresses."""


@numba.cfunc("void(voidptr, int64, int32, CPointer(int64))", cache=True)
def _count_block(engine: Any, address: int, size: int, meter: Any) -> None:
    """Compiled, because a hook in Python would make the emulation fifty times slower."""
    at = _CODE + (address - BASE >> 1)
    end = at + (size >> 1)
    cycles = 0 if at == meter[_NEXT] else meter[_BRANCH]
    while at < end:
        cost = meter[_TIMING + meter[at]]
        cycles += cost & 255
        if cost & LISTS:
            for register in range(16):
                cycles += meter[at + 1] >> register & 1
        at += 2 if cost & WIDE else 1
    meter[_CYCLES] += cycles
    meter[_PROFILE + (address - BASE >> 1)] += cycles
    meter[_NEXT] = end


@functools.cache
def _access_checker(has_it_blocks: bool) -> Any:
    """Notes a stray or unaligned access in `allowed[0]`, which is free as it stands for code."""
    access = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
    read, write = (access((f"uc_reg_{name}", uclib)) for name in ("read", "write"))
    register = arm_const.UC_ARM_REG_CPSR

    @numba.cfunc("void(voidptr, int32, int64, int32, int64, CPointer(uint8))")
    def check(engine: Any, kind: int, address: int, size: int, value: int, allowed: Any) -> None:
        at = address - BASE
        if address & size - 1 or (at >= CODE_BYTES and not allowed[at] & allowed[at + size - 1]):
            allowed[0] = 1
        if has_it_blocks:  # a hook within one leaves Unicorn in it for ever
            status = np.zeros(1, np.uint32)
            read(engine, register, status.ctypes)
            if status[0] & _IT_BITS:
                status[0] &= ~_IT_BITS
                write(engine, register, status.ctypes)

    return check


class Unicorn:
    def __init__(self, arch: str, memory: Memory, checked: bool = False) -> None:
        self._memory = memory
        if arch == "rv32imc":
            self.engine = Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
            self._arguments = [riscv_const.UC_RISCV_REG_A0 + n for n in range(4)]
            self._stack, self._link = riscv_const.UC_RISCV_REG_SP, riscv_const.UC_RISCV_REG_RA
            self._thumb, returning = 0, b"\x82\x80"
        else:
            self.engine = Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
            self._arguments = [arm_const.UC_ARM_REG_R0 + n for n in range(4)]
            self._stack, self._link = arm_const.UC_ARM_REG_SP, arm_const.UC_ARM_REG_LR
            self._thumb, returning = 1, b"\x70\x47"
        code, data = unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC, unicorn.UC_PROT_ALL
        data ^= unicorn.UC_PROT_EXEC
        self.engine.mem_map_ptr(BASE, CODE_BYTES, code, memory.host_address)
        self.engine.mem_map_ptr(
            BASE + CODE_BYTES, SIZE - CODE_BYTES, data, memory.host_address + CODE_BYTES
        )

        costs = timing(arch)
        self._meter = np.zeros(_PROFILE + CODE_BYTES // 2, np.int64)
        self._meter[_BRANCH] = costs.branch
        self._meter[_TIMING:_CODE] = costs.by_halfword
        self._hook(unicorn.UC_HOOK_BLOCK, _count_block.address, self._meter)
        if checked:
            accesses = unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE
            self._hook(accesses, _access_checker(arch.startswith("armv7")).address, memory.allowed)
        self._caller = self.load(returning)

    def _hook(self, kind: int, function: int | None, array: NDArray[Any]) -> None:
        handle, end = ctypes.byref(ctypes.c_size_t()), BASE + SIZE - 1
        uclib.uc_hook_add(self.engine._uch, handle, kind, function, array.ctypes.data, BASE, end)

    def load(self, code: bytes) -> int:
        at = self._memory.add_code(code)
        halfwords = np.frombuffer(code, "<u2")
        self._meter[_CODE + (at - BASE) // 2 :][: len(halfwords)] = halfwords
        return at

    def call(self, function: int, arguments: Sequence[int]) -> tuple[int, float]:
        for register, value in zip(self._arguments, arguments, strict=False):
            self.engine.reg_write(register, value & 0xFFFFFFFF)
        self.engine.reg_write(self._stack, STACK_TOP)
        self.engine.reg_write(self._link, self._caller | self._thumb)
        self._meter[_CYCLES] = 0
        self.engine.emu_start(function | self._thumb, self._caller)
        if self._memory.allowed[0]:
            raise ValueError(STRAY_ACCESS)
        return self.engine.reg_read(self._arguments[0]), int(self._meter[_CYCLES])

    def watch(self, function: int, watcher: Callable[[Sequence[int]], None]) -> None:
        def on_entry(*_: object) -> None:
            watcher([self.engine.reg_read(register) for register in self._arguments])

        self.engine.hook_add(unicorn.UC_HOOK_CODE, on_entry, begin=function, end=function)

    def cycles_in(self, start: int, end: int) -> float:
        return int(self._meter[_PROFILE:][(start - BASE) // 2 : (end - BASE) // 2].sum())
