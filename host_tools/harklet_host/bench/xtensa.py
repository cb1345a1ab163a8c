"""An interpreter for the Xtensa instructions that the kernel compiler emits. Unicorn has none."""

from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np

from harklet_host.bench.memory import BASE, CODE_BYTES, STACK_TOP, STRAY_ACCESS, Memory
from harklet_host.bench.timing import XTENSA_CYCLES_PER_INSTRUCTION


class Xtensa:
    """A `Processor`, which checks every load and store."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._bytes = np.frombuffer(memory.content, np.uint8)
        self._counts = np.zeros(CODE_BYTES, np.int64)  # of the instruction at each address
        self._watchers: dict[int, Callable[[Sequence[int]], None]] = {}

    def load(self, code: bytes) -> int:
        return self._memory.add_code(code)

    def call(self, function: int, arguments: Sequence[int]) -> tuple[int, float]:
        registers = np.zeros(16, np.int32)
        registers[1 : 2 + len(arguments)] = STACK_TOP, *arguments
        at, total = function, 0
        while at:
            at, count = _run(self._bytes, self._memory.allowed, self._counts, registers, at)
            total += count
            if at in self._watchers:
                self._watchers[at](registers[2:6].tolist())
        return int(registers[2]) & 0xFFFFFFFF, total * XTENSA_CYCLES_PER_INSTRUCTION

    def watch(self, function: int, watcher: Callable[[Sequence[int]], None]) -> None:
        self._watchers[function] = watcher

    def cycles_in(self, start: int, end: int) -> float:
        return int(self._counts[start - BASE : end - BASE].sum()) * XTENSA_CYCLES_PER_INSTRUCTION


@numba.njit(cache=True)
def _signed(value: int, bits: int) -> int:
    return (value & (1 << bits) - 1 ^ 1 << bits - 1) - (1 << bits - 1)


@numba.njit(cache=True, inline="always")
def _move(memory: Any, allowed: Any, a: Any, t: int, at: int, size: int, storing: bool) -> None:
    at -= BASE
    if at & size - 1 or not (0 <= at < len(memory) and allowed[at] and allowed[at + size - 1]):
        raise ValueError(STRAY_ACCESS)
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
    if operation in (0x43, 0x53):
        return min(s, t) if operation == 0x43 else max(s, t)
    if operation in (0x63, 0x73):  # minu, maxu
        return s if (s & 0xFFFFFFFF < t & 0xFFFFFFFF) == (operation == 0x63) else t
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
def _run(memory: Any, allowed: Any, counts: Any, a: Any, pc: int) -> tuple[int, int]:
    """As far as a call, whose target it gives, or the window's return. It counts instructions."""
    count = shift = 0
    while True:
        at = pc - BASE
        count += 1
        counts[at] += 1
        word = int(memory[at]) | int(memory[at + 1]) << 8 | int(memory[at + 2]) << 16
        op, t, s, r, high = word & 15, word >> 4 & 15, word >> 8 & 15, word >> 12 & 15, word >> 16
        here = pc
        pc += 2 if op > 7 else 3
        if op == 8 or op == 9:  # l32i.n, s32i.n
            _move(memory, allowed, a, t, a[s] + 4 * r, 4, op == 9)
        elif op == 10:  # add.n
            a[r] = a[s] + a[t]
        elif op == 11:  # addi.n
            a[r] = a[s] + (t if t else -1)
        elif op == 12 and t < 8:  # movi.n
            a[s] = (t << 4 | r) - (128 if t >= 6 else 0)
        elif op == 13 and r == 0:  # mov.n
            a[t] = a[s]
        elif op == 2 and r in (0, 1, 2, 4, 5, 6, 9):  # loads and stores
            _move(memory, allowed, a, t, a[s] + (high << (r & 3)), 1 << (r & 3), r & 4 > 0)
            if r == 9:  # l16si
                a[t] = _signed(a[t], 16)
        elif op == 2 and r == 10:  # movi
            a[t] = _signed(s << 8 | high, 12)
        elif op == 2 and r in (12, 13):  # addi, addmi
            a[t] = a[s] + (_signed(high, 8) << 8 * (r & 1))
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
        elif op == 5 and t & 3 == 0:  # call0
            a[0] = pc
            return (here & ~3) + 4 + 4 * _signed(word >> 6, 18), count
        elif word & 0xFFFF == 0xF00D:  # ret.n
            pc = a[0]
        elif word & 0xFFFF == 0xF01D:  # retw.n
            return 0, count
        elif op:
            raise ValueError("an Xtensa instruction that is not interpreted")
        elif high & 14 == 4:  # extui
            a[r] = (a[t] & 0xFFFFFFFF) >> (s | (high & 1) << 4) & (2 << (high >> 4)) - 1
        elif high & 0xEF == 0x01:  # slli
            a[r] = a[s] << 32 - (t | high & 16)
        elif high & 0xEF == 0x21:  # srai
            a[r] = a[t] >> (s | high & 16)
        elif high == 0x41:  # srli
            a[r] = (a[t] & 0xFFFFFFFF) >> s
        elif high == 0x23:  # sext
            a[r] = _signed(a[s], t + 8)
        elif high == 0x60:  # neg, abs
            a[r] = abs(a[t]) if s else -a[t]
        elif high == 0x40 and r < 2:  # ssr, ssl
            shift = 32 - (a[s] & 31) if r else a[s] & 31
        elif high == 0x40 and r == 15:  # nsau
            zeros = 32
            while (a[s] & 0xFFFFFFFF) >> 32 - zeros:
                zeros -= 1
            a[t] = zeros
        else:
            a[r] = _arithmetic(high, a[s], a[t], shift)
