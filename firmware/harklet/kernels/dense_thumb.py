"""`dense` for any Cortex-M. The sums of each run are kept on the stack."""

# ruff: noqa: F821
# mypy: ignore-errors
from ..portable import micropython


@micropython.asm_thumb
def pair_up(r0, r1) -> int:
    mov(r7, 0)
    label(HIGH)
    data(2, 0x57C6)  # ldrsb r6, [r0, r7]
    lsl(r6, r6, 16)
    mov(r5, 0)
    label(LOWS)
    data(2, 0x5742)  # ldrsb r2, [r0, r5]
    add(r2, r2, r6)
    add(r5, 1)
    data(2, 0x5743)  # ldrsb r3, [r0, r5]
    add(r3, r3, r6)
    add(r5, 1)
    data(2, 0xC10C)  # stm r1!, {r2, r3}
    cmp(r5, 16)
    bne(LOWS)
    add(r7, 1)
    cmp(r7, 16)
    bne(HIGH)
    mov(r0, 0)


@micropython.asm_thumb
def multiply(r0, r1, r2, r3) -> int:
    mov(r4, r8)
    mov(r5, r9)
    mov(r6, r10)
    mov(r7, r11)
    push({r4, r5, r6, r7})
    ldrb(r4, [r2, 0])
    ldrb(r5, [r2, 1])
    ldrb(r6, [r2, 2])
    add(r2, 4)
    push({r0, r1, r3, r4, r5, r6})  # the list, pairs, stream, groups, shift, residual
    mov(r5, sp)
    label(GROUP)
    ldr(r0, [r5, 0])
    label(RUN)
    mov(r6, 128)
    lsl(r6, r6, 8)
    lsl(r7, r6, 16)
    orr(r6, r7)
    mov(r7, r6)
    mov(r8, r6)
    mov(r9, r6)
    mov(r10, r6)
    mov(r11, r6)
    mov(r12, r6)
    mov(lr, r6)
    b(ENTRY)
    label(COLUMN)
    ldrb(r4, [r2, 0])
    lsl(r4, r4, 2)
    data(2, 0x590C)  # ldr r4, [r1, r4]
    mul(r4, r3)
    add(r6, r6, r4)
    ldrb(r4, [r2, 1])
    lsl(r4, r4, 2)
    data(2, 0x590C)  # ldr r4, [r1, r4]
    mul(r4, r3)
    add(r7, r7, r4)
    ldrb(r4, [r2, 2])
    lsl(r4, r4, 2)
    data(2, 0x590C)  # ldr r4, [r1, r4]
    mul(r4, r3)
    data(2, 0x44A0)  # add r8, r4
    ldrb(r4, [r2, 3])
    lsl(r4, r4, 2)
    data(2, 0x590C)  # ldr r4, [r1, r4]
    mul(r4, r3)
    data(2, 0x44A1)  # add r9, r4
    ldrb(r4, [r2, 4])
    lsl(r4, r4, 2)
    data(2, 0x590C)  # ldr r4, [r1, r4]
    mul(r4, r3)
    data(2, 0x44A2)  # add r10, r4
    ldrb(r4, [r2, 5])
    lsl(r4, r4, 2)
    data(2, 0x590C)  # ldr r4, [r1, r4]
    mul(r4, r3)
    data(2, 0x44A3)  # add r11, r4
    ldrb(r4, [r2, 6])
    lsl(r4, r4, 2)
    data(2, 0x590C)  # ldr r4, [r1, r4]
    mul(r4, r3)
    data(2, 0x44A4)  # add r12, r4
    ldrb(r4, [r2, 7])
    lsl(r4, r4, 2)
    data(2, 0x590C)  # ldr r4, [r1, r4]
    mul(r4, r3)
    data(2, 0x44A6)  # add lr, r4
    label(ENTRY)
    data(2, 0xC818)  # ldm r0!, {r3, r4}
    add(r2, r2, r4)
    cmp(r3, 0)
    bne(COLUMN)
    mov(r3, r12)
    data(2, 0xB508)  # push {r3, lr}
    cmp(r4, 0)
    mov(r3, r10)
    mov(r4, r11)
    push({r3, r4})
    mov(r3, r8)
    mov(r4, r9)
    push({r3, r4})
    push({r6, r7})
    beq(RUN)

    mov(r0, sp)  # a row's sum in the last run
    sub(r4, r0, r5)
    lsl(r3, r4, 10)
    mov(r8, r3)  # minus the runs' biases
    neg(r4, r4)
    sub(r4, 32)
    mov(r12, r4)  # how far on its sum in the first run is
    mov(r4, 32)
    data(2, 0x446C)  # add r4, sp, r4
    mov(r9, r4)
    mov(r4, 1)
    lsl(r4, r4, 15)
    neg(r4, r4)
    mov(r10, r4)
    ldr(r1, [r5, 8])
    ldr(r7, [r5, 16])
    ldr(r4, [r5, 20])
    add(r4, r4, r7)
    mov(r11, r4)  # above the shift if it adds
    label(ROWS)  # two at a time, since every other bias is aligned
    mov(r3, r8)
    mov(r4, r12)
    label(TOTAL_EVEN)
    data(2, 0x5B06)  # ldrh r6, [r0, r4]
    add(r3, r3, r6)
    sub(r4, 32)
    bpl(TOTAL_EVEN)
    ldrb(r4, [r2, 0])
    mul(r3, r4)
    asr(r3, r7)
    ldrb(r4, [r2, 1])
    ldrb(r6, [r2, 2])
    lsl(r6, r6, 8)
    add(r3, r3, r4)
    add(r3, r3, r6)
    data(2, 0x455F)  # cmp r7, r11
    bcs(CLAMP_EVEN)
    ldrh(r4, [r1, 0])
    add(r3, r3, r4)
    data(2, 0x4453)  # add r3, r10
    label(CLAMP_EVEN)
    asr(r4, r3, 16)
    bne(SATURATE_EVEN)
    label(STORE_EVEN)
    strh(r3, [r1, 0])
    add(r0, 2)
    mov(r3, r8)
    mov(r4, r12)
    label(TOTAL_ODD)
    data(2, 0x5B06)  # ldrh r6, [r0, r4]
    add(r3, r3, r6)
    sub(r4, 32)
    bpl(TOTAL_ODD)
    ldrb(r4, [r2, 3])
    mul(r3, r4)
    asr(r3, r7)
    ldrh(r4, [r2, 4])
    add(r3, r3, r4)
    data(2, 0x455F)  # cmp r7, r11
    bcs(CLAMP_ODD)
    ldrh(r4, [r1, 2])
    add(r3, r3, r4)
    data(2, 0x4453)  # add r3, r10
    label(CLAMP_ODD)
    asr(r4, r3, 16)
    bne(SATURATE_ODD)
    label(STORE_ODD)
    strh(r3, [r1, 2])
    add(r0, 2)
    add(r1, 4)
    add(r2, 6)
    data(2, 0x4548)  # cmp r0, r9
    bne(ROWS)
    mov(sp, r5)
    str(r1, [r5, 8])
    ldr(r1, [r5, 4])
    ldr(r0, [r5, 12])
    sub(r0, 1)
    str(r0, [r5, 12])
    beq(DONE)
    b(GROUP)
    label(SATURATE_EVEN)
    asr(r3, r3, 31)
    mvn(r3, r3)
    b(STORE_EVEN)
    label(SATURATE_ODD)
    asr(r3, r3, 31)
    mvn(r3, r3)
    b(STORE_ODD)
    label(DONE)
    data(2, 0xB006)  # add sp, #0x18
    pop({r4, r5, r6, r7})
    mov(r8, r4)
    mov(r9, r5)
    mov(r10, r6)
    mov(r11, r7)


@micropython.asm_thumb
def to_costs(r0, r1, r2) -> int:
    lsl(r3, r0, 1)
    mov(r4, 0)
    label(LOOK)
    sub(r3, 2)
    bmi(COSTS)
    data(2, 0x5ACD)  # ldrh r5, [r1, r3]
    cmp(r5, r4)
    bls(LOOK)
    mov(r4, r5)
    b(LOOK)
    label(TOO_FAR)
    mov(r5, 255)
    b(STORE)
    label(COSTS)
    sub(r0, 1)
    label(COST)
    lsl(r3, r0, 1)
    data(2, 0x5ACD)  # ldrh r5, [r1, r3]
    sub(r5, r4, r5)
    cmp(r5, 255)
    bhi(TOO_FAR)
    label(STORE)
    data(2, 0x5415)  # strb r5, [r2, r0]
    sub(r0, 1)
    bpl(COST)
    mov(r0, 0)
