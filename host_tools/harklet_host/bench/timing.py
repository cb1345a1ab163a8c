"""What an instruction costs on each processor, with memory that never waits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

XTENSA_CYCLES_PER_INSTRUCTION = 1.4  # assumed: loads and products stall, and branches take three

WIDE = 1 << 8  # the instruction has a second halfword
LISTS = 1 << 9  # which lists registers, at a cycle each

# (mask, bits, cycles) of a first halfword. The first match counts, and the rest take one cycle.
_THUMB = [
    (0xF800, 0x4800, 2),  # ldr from a literal
    (0xF000, 0x5000, 2),  # loads and stores
    (0xE000, 0x6000, 2),
    (0xE000, 0x8000, 2),
    (0xFE00, 0xF800, 2),  # the same, wide
    (0xFE40, 0xE840, 3),  # ldrd, strd
    (0xFE40, 0xE800, 1 | LISTS),  # ldm, stm, push and pop, wide
    (0xFFD0, 0xFB90, 12),  # sdiv, udiv
]
_RISC_V = [
    (0x007F, 0x0003, 2),  # loads, as if the result were always wanted at once
    (0xE001, 0x4000, 2),
]


@dataclass(frozen=True)
class Timing:
    by_halfword: NDArray[np.int32]  # cycles, with WIDE and LISTS
    branch: int  # cycles more when the next instruction is not the one that follows


def timing(arch: str) -> Timing:
    halfwords = np.arange(1 << 16, dtype=np.int32)
    cycles = np.ones_like(halfwords)
    for mask, bits, cost in reversed(_RISC_V if arch == "rv32imc" else _THUMB):
        cycles[halfwords & mask == bits] = cost
    if arch == "rv32imc":
        cycles[halfwords & 3 == 3] |= WIDE
        return Timing(cycles, branch=1)
    for mask, bits, registers in ((0xF000, 0xC000, 0xFF), (0xF600, 0xB400, 0x1FF)):
        chosen = halfwords & mask == bits  # ldm and stm; push and pop
        cycles[chosen] += np.bitwise_count(halfwords[chosen] & registers)
    if arch == "armv6m":
        cycles[halfwords & 0xF800 == 0xF000] += 1  # bl
        cycles[halfwords & 0xFF00 == 0xBD00] += 1  # pop into pc
    cycles[halfwords >= 0xE800] |= WIDE
    return Timing(cycles, branch=1 if arch == "armv6m" else 2)
