"""The hot loops: small typed functions over buffers, which call nothing.

`NAME_thumb` is the twin of `NAME` in assembler for any Cortex-M, and `NAME_dsp` for the M4
and M33. Twins give the same bits, and a board imports only the one that suits it. In the
assembler, each `data` is an instruction that `asm_thumb` has no name for, spelled out beside it.

Viper keeps only a function's first two locals in registers, and spills a left operand that it
has just loaded. Hence some habits: an argument named `x` is read and then serves as the working
value; pointers move instead of being indexed; and a sum is written `term + total`.
"""

import sys

_ARCH = getattr(sys.implementation, "_mpy", 0) >> 10 & 15
THUMB = 4 <= _ARCH <= 8  # armv6m to armv7emdp
DSP = 6 <= _ARCH <= 8
