"""`records` for any Cortex-M."""

# ruff: noqa: F821
# mypy: ignore-errors
from ..portable import const, micropython

# As in `search`, but offsets are in bytes.
_TOKENS = const(0)
_SPARE = const(4)
_RECORDS = const(8)
_TOKEN_COUNT = const(56)
_RECORD_COUNT = const(60)
_BEST = const(72)
_TAILS = const(88)
_COST = const(4)
_HISTORY = const(6)
_RIVAL = const(8)
_MARGIN = const(12)
_AGE = const(15)


@micropython.asm_thumb
def cheapest_older(r0, r1) -> int:
    mov(r7, r0)
    mov(r0, 0)
    mvn(r6, r0)
    lsr(r6, r6, 16)  # the best cost
    ldr(r4, [r7, _TOKENS])
    ldr(r5, [r7, _TOKEN_COUNT])
    lsl(r5, r5, 4)
    add(r5, r5, r4)
    sub(r4, 16)
    label(TOKEN)
    add(r4, 16)
    cmp(r4, r5)
    beq(DONE)
    add(r3, r4, r7)
    ldrb(r2, [r3, _AGE])
    cmp(r2, r1)
    ble(TOKEN)
    ldrh(r3, [r3, _COST])
    cmp(r3, r6)
    bge(TOKEN)
    ldr(r2, [r7, _TAILS])
    cmp(r2, r4)
    beq(TOKEN)
    ldr(r2, [r7, _TAILS + 4])
    cmp(r2, r4)
    beq(TOKEN)
    mov(r6, r3)
    mov(r0, r4)
    b(TOKEN)
    label(DONE)


@micropython.asm_thumb
def drop_older(r0, r1, r2) -> int:
    mov(r7, r0)
    mov(r0, 0)
    mvn(r0, r0)
    lsr(r0, r0, 16)  # DROPPED
    mov(r6, r0)  # the best cost
    ldr(r4, [r7, _TOKENS])
    add(r4, r4, r7)
    ldr(r5, [r7, _TOKEN_COUNT])
    sub(r4, 16)
    label(TOKEN)
    add(r4, 16)
    sub(r5, 1)
    bmi(DONE)
    ldrb(r3, [r4, _AGE])
    cmp(r3, r1)
    ble(SPARED)
    ldrh(r3, [r4, _HISTORY])
    cmp(r3, r2)
    beq(SPARED)
    strh(r0, [r4, _COST])
    label(SPARED)
    ldrh(r3, [r4, _COST])
    cmp(r3, r6)
    bge(TOKEN)
    mov(r6, r3)
    b(TOKEN)
    label(DONE)
    str(r6, [r7, _BEST])
    mov(r0, 0)


@micropython.asm_thumb
def collect(r0, r1) -> int:
    mov(r7, r0)
    mov(r12, r1)
    ldr(r6, [r7, _SPARE])
    add(r6, r6, r7)  # moved
    ldr(r5, [r7, _RECORD_COUNT])
    mov(r0, 0)
    lsl(r1, r5, 1)
    label(CLEAR)
    sub(r1, 2)
    data(2, 0x5270)  # strh r0, [r6, r1]
    bgt(CLEAR)
    ldr(r4, [r7, _TOKEN_COUNT])
    add(r4, r4, r5)
    mov(lr, r4)
    label(MARK)
    sub(r4, 1)
    ble(MARKED)
    sub(r3, r4, r5)
    ldr(r0, [r7, _TOKENS])
    bge(MARK_ENTRY)
    lsl(r0, r4, 1)
    data(2, 0x5A30)  # ldrh r0, [r6, r0]
    cmp(r0, 0)
    beq(MARK)
    mov(r3, r4)
    ldr(r0, [r7, _RECORDS])
    label(MARK_ENTRY)
    lsl(r3, r3, 4)
    add(r3, r3, r0)
    add(r3, r3, r7)
    mov(r0, r12)
    cmp(r0, 0)
    bne(RIVAL_KEPT)
    strh(r0, [r3, _RIVAL])
    mov(r0, 255)
    strb(r0, [r3, _MARGIN])
    label(RIVAL_KEPT)
    mov(r1, 1)
    ldrh(r0, [r3, _HISTORY])
    lsl(r0, r0, 1)
    data(2, 0x5231)  # strh r1, [r6, r0]
    ldrh(r0, [r3, _RIVAL])
    lsl(r0, r0, 1)
    data(2, 0x5231)  # strh r1, [r6, r0]
    b(MARK)
    label(MARKED)
    mov(r4, 0)
    strh(r4, [r6, 0])
    mov(r0, 1)  # how many are kept
    label(MOVE)
    add(r4, 1)
    data(2, 0x4574)  # cmp r4, lr
    bge(DONE)
    sub(r3, r4, r5)
    blt(RECORD)
    lsl(r3, r3, 4)
    ldr(r1, [r7, _TOKENS])
    add(r3, r3, r1)
    add(r3, r3, r7)
    b(RENUMBER)
    label(RECORD)
    lsl(r1, r4, 1)
    data(2, 0x5A72)  # ldrh r2, [r6, r1]
    cmp(r2, 0)
    beq(MOVE)
    data(2, 0x5270)  # strh r0, [r6, r1]
    ldr(r2, [r7, _RECORDS])
    add(r2, r2, r7)
    lsl(r3, r0, 4)
    add(r3, r3, r2)
    lsl(r1, r4, 4)
    add(r2, r2, r1)
    push({r4, r5, r6})
    data(2, 0xCA72)  # ldm r2!, {r1, r4, r5, r6}
    data(2, 0xC372)  # stm r3!, {r1, r4, r5, r6}
    pop({r4, r5, r6})
    sub(r3, 16)
    add(r0, 1)
    label(RENUMBER)
    ldrh(r1, [r3, _HISTORY])
    lsl(r1, r1, 1)
    data(2, 0x5A71)  # ldrh r1, [r6, r1]
    strh(r1, [r3, _HISTORY])
    ldrh(r1, [r3, _RIVAL])
    lsl(r1, r1, 1)
    data(2, 0x5A71)  # ldrh r1, [r6, r1]
    strh(r1, [r3, _RIVAL])
    b(MOVE)
    label(DONE)
    str(r0, [r7, _RECORD_COUNT])


@micropython.asm_thumb
def half(r0, r1, r2) -> int:
    add(r0, r0, r1)
    lsl(r2, r2, 1)
    data(2, 0x5A80)  # ldrh r0, [r0, r2]
