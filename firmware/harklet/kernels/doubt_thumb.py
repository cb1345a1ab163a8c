"""`doubt` for any Cortex-M."""

# ruff: noqa: F821
# mypy: ignore-errors
from ..portable import const, micropython

# As in `search`, but offsets are in bytes.
_STEP = const(64)
_DOUBTS = const(388)


@micropython.asm_thumb
def note_doubt(r0, r1, r2) -> int:
    mov(r3, 0)  # how many fit
    mov(r7, 128)
    lsl(r7, r7, 1)
    label(SENONE)
    sub(r0, 1)
    bmi(SUMMED)
    data(2, 0x5C0C)  # ldrb r4, [r1, r0]
    cmp(r4, 32)
    bge(SENONE)
    lsr(r4, r4, 2)
    mov(r5, r7)
    lsr(r5, r4)
    add(r3, r3, r5)
    b(SENONE)

    label(SUMMED)
    ldr(r1, [r2, _STEP])
    mov(r4, _DOUBTS >> 2)
    lsl(r4, r4, 2)
    add(r2, r2, r4)
    lsl(r4, r1, 24)
    lsr(r4, r4, 23)
    data(2, 0x5B10)  # ldrh r0, [r2, r4]
    add(r7, 24)
    mov(r6, 215)
    label(QUARTER)
    cmp(r3, r7)
    ble(DONE)
    mul(r3, r6)
    lsr(r3, r3, 8)
    add(r0, 1)
    b(QUARTER)

    label(DONE)
    add(r1, 1)
    lsl(r4, r1, 24)
    lsr(r4, r4, 23)
    data(2, 0x5310)  # strh r0, [r2, r4]
    mov(r0, 0)
