"""`activations` for any Cortex-M."""

# ruff: noqa: F821
# mypy: ignore-errors
from ..portable import micropython


@micropython.asm_thumb
def gather(r0, r1, r2, r3) -> int:
    lsl(r0, r3)
    add(r0, r0, r2)
    mov(r12, r0)  # the end of the values
    mov(r7, 132)
    lsl(r7, r7, 3)
    add(r7, 1)
    mov(lr, r7)  # a run's room, and in r7 what is left
    mov(r5, 0)  # the gap
    label(VALUE)
    data(2, 0x5CD4)  # ldrb r4, [r2, r3]
    sub(r4, 128)
    cmp(r3, 0)
    beq(LOADED)
    ldrb(r0, [r2, 0])
    lsl(r4, r4, 8)
    orr(r4, r0)
    label(LOADED)
    asr(r6, r4, 31)
    eor(r4, r6)
    sub(r4, r4, r6)
    beq(NEXT)
    cmp(r4, 127)
    ble(SMALL)
    mov(r4, 127)
    label(SMALL)
    sub(r7, r7, r4)
    bpl(LIST)
    mov(r7, lr)
    sub(r7, r7, r4)
    mov(r0, 0)
    data(2, 0xC101)  # stm r1!, {r0}
    data(2, 0xC101)  # stm r1!, {r0}
    label(LIST)
    eor(r4, r6)
    sub(r4, r4, r6)
    data(2, 0xC130)  # stm r1!, {r4, r5}
    mov(r5, 0)
    label(NEXT)
    add(r5, 8)
    add(r2, r2, r3)
    add(r2, 1)
    data(2, 0x4562)  # cmp r2, r12
    bne(VALUE)
    mov(r0, 0)
    data(2, 0xC121)  # stm r1!, {r0, r5}


@micropython.asm_thumb
def convolve(r0, r1, r2, r3) -> int:
    mov(r4, r8)
    mov(r5, r9)
    mov(r6, r10)
    push({r4, r5, r6})
    mov(r4, 1)
    lsl(r4, r4, 15)
    neg(r4, r4)
    mov(r8, r4)  # minus the bias
    mov(r4, 132)
    lsl(r4, r4, 3)
    add(r4, 1)
    mov(r9, r4)  # a run's room
    mov(lr, r4)  # what is left of it
    ldrh(r4, [r0, 0])
    lsl(r4, r4, 3)
    add(r4, r4, r1)
    mov(r12, r4)  # the end of the past
    ldrh(r4, [r0, 2])
    mov(r7, 3)
    sub(r7, r7, r4)
    lsl(r7, r7, 1)  # where in it the delayed value is
    mov(r10, r1)  # the last entry's channel
    add(r0, 4)
    label(CHANNEL)
    ldrh(r4, [r1, 0])
    ldrh(r5, [r1, 2])
    sub(r5, r5, r4)
    ldrb(r6, [r0, 5])
    lsl(r6, r6, 29)
    lsr(r6, r6, 29)  # clears the carry, which a shift by nothing would leave
    asr(r5, r6)
    adc(r5, r4)  # the last bit to go rounds it
    strh(r5, [r1, 0])
    data(2, 0x4444)  # add r4, r8
    ldrb(r6, [r0, 0])
    sub(r6, 128)
    mul(r4, r6)
    ldrh(r5, [r1, 2])
    data(2, 0x4445)  # add r5, r8
    ldrb(r6, [r0, 1])
    sub(r6, 128)
    mul(r5, r6)
    add(r4, r4, r5)
    ldrh(r5, [r1, 4])
    strh(r5, [r1, 2])
    data(2, 0x4445)  # add r5, r8
    ldrb(r6, [r0, 2])
    sub(r6, 128)
    mul(r5, r6)
    add(r4, r4, r5)
    ldrh(r5, [r1, 6])
    strh(r5, [r1, 4])
    data(2, 0x4445)  # add r5, r8
    ldrb(r6, [r0, 3])
    sub(r6, 128)
    mul(r5, r6)
    add(r4, r4, r5)
    ldrh(r5, [r2, 0])
    strh(r5, [r1, 6])
    data(2, 0x4445)  # add r5, r8
    ldrb(r6, [r0, 4])
    sub(r6, 128)
    mul(r5, r6)
    add(r4, r4, r5)
    data(2, 0x5BCD)  # ldrh r5, [r1, r7]
    strh(r5, [r2, 0])
    ldrb(r5, [r0, 5])
    lsr(r5, r5, 3)
    asr(r4, r5)
    ldrh(r5, [r0, 6])
    data(2, 0x4445)  # add r5, r8
    add(r4, r4, r5)
    ble(NEXT)
    cmp(r4, 127)
    ble(SMALL)
    mov(r4, 127)
    label(SMALL)
    mov(r5, lr)
    sub(r5, r5, r4)
    bpl(LIST)
    mov(r5, 0)
    mov(r6, 0)
    data(2, 0xC360)  # stm r3!, {r5, r6}
    mov(r5, r9)
    sub(r5, r5, r4)
    label(LIST)
    mov(lr, r5)
    mov(r5, r10)
    sub(r5, r1, r5)
    mov(r10, r1)
    data(2, 0xC330)  # stm r3!, {r4, r5}
    label(NEXT)
    add(r0, 8)
    add(r1, 8)
    add(r2, 2)
    data(2, 0x4561)  # cmp r1, r12
    bne(CHANNEL)
    mov(r5, r10)
    sub(r5, r1, r5)
    mov(r0, 0)
    data(2, 0xC321)  # stm r3!, {r0, r5}
    pop({r4, r5, r6})
    mov(r8, r4)
    mov(r9, r5)
    mov(r10, r6)
