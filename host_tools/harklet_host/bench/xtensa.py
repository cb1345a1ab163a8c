"""An interpreter for the few Xtensa instructions that viper emits, since Unicorn has none."""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np

from harklet_host.bench.memory import BASE, STACK_TOP, Memory
from harklet_host.bench.timing import XTENSA_CYCLES_PER_INSTRUCTION


class Xtensa:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._bytes = np.frombuffer(memory.content, np.uint8)
        self.identity = memory.add_code(bytes(4))

    def load(self, code: bytes) -> int:
        return self._memory.add_code(code)

    def call(self, function: int, arguments: Sequence[int]) -> tuple[int, float]:
        """The result as a 32-bit word, and the cycles."""
        registers = np.zeros(16, np.int32)
        registers[1 : 2 + len(arguments)] = STACK_TOP, *arguments
        count = _run(self._bytes, registers, function, self.identity)
        return int(registers[2]) & 0xFFFFFFFF, count * XTENSA_CYCLES_PER_INSTRUCTION


@numba.njit(cache=True)
def _signed(value: int, bits: int) -> int:
    return (value & (1 << bits) - 1 ^ 1 << bits - 1) - (1 << bits - 1)


@numba.njit(cache=True, inline="always")
def _move(memory: Any, a: Any, t: int, at: int, size: int, storing: bool) -> None:
    at -= BASE
    if at & size - 1 or not 0 <= at < len(memory):
        raise ValueError("an address that is unaligned or outside memory")
    value = 0
    for n in range(size):
        if storing:
            memory[at + n] = a[t] >> 8 * n
        value |= int(memory[at + n]) << 8 * n
    if not storing:
        a[t] = value


@numba.njit(cache=True)
def _holds(condition: int, left: int, right: int) -> bool:
    """Bit 3 of a branch's condition negates it."""
    kind = condition & 7
    if kind == 1:
        return (left == right) != (condition > 7)
    if kind == 2:
        return (left < right) != (condition > 7)
    if kind == 3:
        return (left & 0xFFFFFFFF < right & 0xFFFFFFFF) != (condition > 7)
    raise ValueError("an Xtensa branch that is not interpreted")


@numba.njit(cache=True)
def _arithmetic(operation: int, s: int, t: int, shift: int) -> int:
    if operation == 0x10:
        return s & t
    if operation == 0x20:
        return s | t
    if operation == 0x30:
        return s ^ t
    if operation == 0x60:
        return -t
    if operation in (0x80, 0x90, 0xA0, 0xB0):  # add, addx2, addx4, addx8
        return (s << (operation >> 4 & 3)) + t
    if operation == 0xC0:
        return s - t
    if operation == 0x82:
        return s * t
    if operation == 0x91:
        return (t & 0xFFFFFFFF) >> shift
    if operation == 0xA1:
        return s << 32 - shift
    if operation == 0xB1:
        return t >> shift
    raise ValueError("an Xtensa operation that is not interpreted")


@numba.njit(cache=True)
def _run(memory: Any, a: Any, pc: int, identity: int) -> int:
    """Run one windowed function to its return, and count its instructions."""
    count = shift = 0
    while True:
        count += 1
        at = pc - BASE
        word = int(memory[at]) | int(memory[at + 1]) << 8 | int(memory[at + 2]) << 16
        op, t, s, r, high = word & 15, word >> 4 & 15, word >> 8 & 15, word >> 12 & 15, word >> 16
        here = pc
        pc += 2 if op > 7 else 3
        if op == 8 or op == 9:  # l32i.n, s32i.n
            _move(memory, a, t, a[s] + 4 * r, 4, op == 9)
        elif op == 13 and r == 0:  # mov.n
            a[t] = a[s]
        elif op == 10:  # add.n
            a[r] = a[s] + a[t]
        elif op == 12 and t < 8:  # movi.n
            a[s] = (t << 4 | r) - (128 if t >= 6 else 0)
        elif op == 2 and r in (0, 1, 2, 4, 5, 6):  # loads and stores
            _move(memory, a, t, a[s] + (high << (r & 3)), 1 << (r & 3), r > 3)
        elif op == 2 and r == 10:  # movi
            a[t] = _signed(s << 8 | high, 12)
        elif op == 2 and r == 12:  # addi
            a[t] = a[s] + _signed(high, 8)
        elif op == 1:  # l32r
            _move(memory, a, t, (here + 3 & ~3) + 4 * ((word >> 8) - 0x10000), 4, False)
        elif op == 7:
            if _holds(r, a[s], a[t]):
                pc = here + 4 + _signed(high, 8)
        elif op == 6 and t & 3 == 0:  # j
            pc = here + 4 + _signed(word >> 6, 18)
        elif op == 6 and t & 3 == 1:  # beqz, bnez, bltz, bgez
            if (a[s] < 0 if t & 8 else a[s] == 0) != bool(t & 4):
                pc = here + 4 + _signed(word >> 12, 12)
        elif op == 6 and t == 3:  # entry
            a[1] -= 8 * (word >> 12)
        elif op == 0 and high == 0x40 and r < 2:  # ssr, ssl
            shift = 32 - (a[s] & 31) if r else a[s] & 31
        elif word & 0xFFF0FF == 0xE0:  # callx8: its argument and its result are both in a10
            if a[s] != identity:
                raise ValueError("a kernel may call nothing")
        elif op == 0:
            a[r] = _arithmetic(high, a[s], a[t], shift)
        elif word & 0xFFFF == 0xF01D:  # retw.n
            return count
        else:
            raise ValueError("an Xtensa instruction that is not interpreted")
