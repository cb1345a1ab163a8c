"""Moves a Cortex-M0+ function's busiest spills from the stack to r8 to r12.

LLVM leaves those registers idle there, as few instructions can use them. But a move to or from
one is as long as a load or a store, and takes one cycle where those take two.
"""

import re
import struct
from collections import Counter

from harklet_host.toolchain.kernels import thumb_assembler
from harklet_host.toolchain.kernels.elf import ObjectFile

_LOOP_WEIGHT = 4  # how much more often a loop's body is taken to run than what is around it

# Goes before the entry, as r8 to r11 are the caller's.
SAVING = thumb_assembler.assemble(
    """
        push {r4, r5, r6, r7, lr}
        mov r4, r8
        mov r5, r9
        mov r6, r10
        mov r7, r11
        push {r3, r4, r5, r6, r7}       @ an even number in all, for the stack's alignment
        bl entry
        pop {r3, r4, r5, r6, r7}
        mov r8, r4
        mov r9, r5
        mov r10, r6
        mov r11, r7
        pop {r4, r5, r6, r7, pc}
    entry:
    """,
    {},
    wide=True,
)


def rewrite(made: ObjectFile, assembly: str) -> bytes:
    """The text of `made`, whose assembly language tells which slots of the stack are spills."""
    code = bytearray(made.text)
    for name, start in made.functions.items():
        lines = assembly.partition(f"\n{name}:")[2].partition(".Lfunc_end")[0]
        registers = dict(zip(_busiest_spills(lines), range(8, 13), strict=False))
        end = min((at for at in made.functions.values() if at > start), default=len(code))
        for at in range(start & ~1, end & ~1, 2):
            (halfword,) = struct.unpack_from("<H", code, at)
            high, low = registers.get(4 * (halfword & 255)), halfword >> 8 & 7
            if high and halfword >> 12 == 9 and made.is_code(at):  # ldr or str, at sp
                to, source = (low, high) if halfword & 0x800 else (high, low)
                move = thumb_assembler.assemble(f"mov r{to}, r{source}", {}, wide=False)
                code[at : at + 2] = move
    return bytes(code)


def _busiest_spills(lines: str) -> list[int]:
    """Offsets from the stack pointer. None if it calls, or has its own use for the registers."""
    if re.search(r"\tblx?\t|\br(8|9|1[012])\b|Folded", lines):
        return []
    weights: Counter[int] = Counter()
    depth = 0
    for line in lines.splitlines():
        if line.startswith((".LBB", "@ %bb")):
            depth = 0
        if found := re.search(r"(?:Loop Header: |in Loop: .*)Depth=(\d+)", line):
            depth = int(found[1])
        if found := re.search(r"\[sp(?:, #(\d+))?\].*4-byte (Spill|Reload)", line):
            weights[int(found[1] or 0)] += _LOOP_WEIGHT**depth
    return [offset for offset, _ in weights.most_common()]
