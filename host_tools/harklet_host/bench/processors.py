"""Calls a function's machine code, and counts its cycles: Arm and RISC-V, through Unicorn."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
import unicorn
from unicorn import arm_const, riscv_const
from unicorn.unicorn_py3.unicorn import Uc, uclib

from harklet_host.bench.memory import BASE, CODE_BYTES, SIZE, STACK_TOP, Memory
from harklet_host.bench.timing import LISTS, WIDE, timing

# The meter is one array: three counters, the timing of every halfword, and a copy of the code.
_CYCLES, _NEXT, _BRANCH, _TIMING = range(4)
_CODE = _TIMING + (1 << 16)


@numba.cfunc("void(voidptr, int64, int32, CPointer(int32))", cache=True)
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
    meter[_NEXT] = end


class Unicorn:
    def __init__(self, arch: str, memory: Memory) -> None:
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
        self._meter = np.zeros(_CODE + CODE_BYTES // 2, np.int32)
        self._meter[_BRANCH] = costs.branch
        self._meter[_TIMING:_CODE] = costs.by_halfword
        uclib.uc_hook_add(
            self.engine._uch,
            ctypes.byref(ctypes.c_size_t()),
            unicorn.UC_HOOK_BLOCK,
            _count_block.address,
            self._meter.ctypes.data,
            BASE,
            BASE + CODE_BYTES - 1,
        )
        self.identity = self.load(returning)
        self._caller = self.load(returning)

    def load(self, code: bytes) -> int:
        """Place a function, and return the address to call."""
        at = self._memory.add_code(code)
        halfwords = np.frombuffer(code, "<u2")
        self._meter[_CODE + (at - BASE) // 2 :][: len(halfwords)] = halfwords
        return at | self._thumb

    def call(self, function: int, arguments: Sequence[int]) -> tuple[int, float]:
        """The result as a 32-bit word, and the cycles."""
        for register, value in zip(self._arguments, arguments, strict=False):
            self.engine.reg_write(register, value & 0xFFFFFFFF)
        self.engine.reg_write(self._stack, STACK_TOP)
        self.engine.reg_write(self._link, self._caller)
        self._meter[_CYCLES] = 0
        self.engine.emu_start(function, self._caller - self._thumb)
        return self.engine.reg_read(self._arguments[0]), int(self._meter[_CYCLES])
