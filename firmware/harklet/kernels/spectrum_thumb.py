"""`spectrum` for any Cortex-M."""

# ruff: noqa: F821
# mypy: ignore-errors
from ..portable import micropython


@micropython.asm_thumb
def window(r0, r1, r2) -> int:
    mov(r12, r0)
    mov(r3, 146)
    add(r3, r3, r1)
    mov(r4, 128)
    lsl(r4, r4, 2)
    add(r0, r3, r4)
    mov(r4, 0)  # the sum of whole words
    mov(r5, 0)  # and of their high halves
    label(MEAN)
    data(2, 0xCBC0)  # ldm r3!, {r6, r7}
    add(r4, r4, r6)
    add(r4, r4, r7)
    lsr(r6, r6, 16)
    lsr(r7, r7, 16)
    add(r5, r5, r6)
    add(r5, r5, r7)
    cmp(r3, r0)
    bne(MEAN)
    add(r4, r4, r5)
    lsl(r5, r5, 16)
    sub(r4, r4, r5)
    lsr(r4, r4, 8)
    neg(r4, r4)
    mov(lr, r4)  # minus the DC

    mov(r0, r12)
    push({r0})
    mov(r4, 200)
    lsl(r4, r4, 3)
    data(2, 0x44A4)  # add r12, r4; the end of the 400 values
    mov(r4, 0)  # the sum of their magnitudes
    ldrh(r3, [r1, 0])
    label(WEIGH)
    ldrh(r5, [r1, 2])
    add(r1, 2)
    sub(r6, r5, r3)
    lsl(r6, r6, 5)
    add(r6, r6, r3)
    data(2, 0x4476)  # add r6, lr
    mov(r3, r5)
    ldrb(r5, [r2, 0])
    ldrb(r7, [r2, 1])
    add(r2, 2)
    mul(r5, r6)
    mul(r7, r6)
    asr(r5, r5, 8)
    add(r5, r5, r7)
    data(2, 0xC020)  # stm r0!, {r5}
    asr(r6, r5, 31)
    eor(r5, r6)
    lsr(r5, r5, 7)
    add(r4, r4, r5)
    data(2, 0x4560)  # cmp r0, r12
    bne(WEIGH)

    mov(r0, 5)  # the shift
    lsr(r4, r4, 9)
    label(FIT)
    add(r0, 1)
    lsr(r4, r4, 1)
    cmp(r4, 127)
    bcs(FIT)
    mov(r2, 1)
    lsl(r3, r2, 18)  # the bias
    lsl(r2, r0)
    lsr(r2, r2, 1)  # a half, to round
    pop({r1})
    label(SCALE)
    ldr(r4, [r1, 0])
    ldr(r5, [r1, 4])
    add(r4, r4, r2)
    add(r5, r5, r2)
    asr(r4, r0)
    asr(r5, r0)
    add(r4, r4, r3)
    add(r5, r5, r3)
    data(2, 0xC130)  # stm r1!, {r4, r5}
    data(2, 0x4561)  # cmp r1, r12
    bne(SCALE)
    mov(r4, r3)
    mov(r2, 56)
    label(PAD)
    data(2, 0xC118)  # stm r1!, {r3, r4}
    sub(r2, 1)
    bne(PAD)
    sub(r0, 6)


@micropython.asm_thumb
def power(r0, r1, r2) -> int:
    mov(r4, r8)
    mov(r5, r9)
    push({r4, r5})
    mov(r8, r0)
    mov(r12, r1)
    mov(r9, r2)
    mov(r3, 0)
    str(r3, [r0, 0])
    sub(r3, 1)
    lsl(r3, r3, 19)
    mov(lr, r3)  # minus two biases
    mov(r7, 128)  # k
    label(BIN)
    mov(r0, r12)
    data(2, 0x5DC1)  # ldrb r1, [r0, r7]
    sub(r0, r0, r7)
    add(r0, 255)
    ldrb(r0, [r0, 1])
    lsl(r0, r0, 3)
    lsl(r1, r1, 3)
    data(2, 0x4440)  # add r0, r8
    data(2, 0x4441)  # add r1, r8
    push({r0, r1})  # the high and the low point
    ldr(r2, [r1, 0])
    ldr(r3, [r1, 4])
    ldr(r4, [r0, 0])
    ldr(r5, [r0, 4])
    add(r0, r2, r4)
    data(2, 0x4470)  # add r0, lr
    add(r0, 8)
    sub(r1, r3, r5)
    add(r1, 8)  # r0, r1: even
    add(r3, r3, r5)
    data(2, 0x4473)  # add r3, lr
    sub(r2, r4, r2)  # r3, r2: odd, to be turned
    lsl(r5, r7, 1)
    mov(r6, r9)
    data(2, 0x5B74)  # ldrh r4, [r6, r5]
    sub(r6, r6, r5)
    add(r6, 254)
    ldrh(r5, [r6, 2])  # r4, r5: cosine and sine
    mov(r6, r4)
    mul(r6, r3)
    mul(r4, r2)
    mul(r3, r5)
    mul(r5, r2)
    add(r6, r6, r5)
    sub(r4, r4, r3)
    asr(r6, r6, 12)
    asr(r4, r4, 12)  # r6, r4: odd
    add(r2, r0, r6)
    add(r3, r1, r4)
    asr(r2, r2, 4)
    asr(r3, r3, 4)
    mul(r2, r2)
    mul(r3, r3)
    add(r2, r2, r3)
    sub(r0, r0, r6)
    sub(r1, r1, r4)
    asr(r0, r0, 4)
    asr(r1, r1, 4)
    mul(r0, r0)
    mul(r1, r1)
    add(r0, r0, r1)
    pop({r3, r4})
    str(r2, [r4, 0])
    str(r0, [r3, 0])
    sub(r7, 1)
    bne(BIN)
    pop({r4, r5})
    mov(r8, r4)
    mov(r9, r5)
    mov(r0, 0)


@micropython.asm_thumb
def bands(r0, r1, r2, r3) -> int:
    mov(r4, r8)
    mov(r5, r9)
    mov(r6, r10)
    mov(r7, r11)
    push({r4, r5, r6, r7})
    mov(lr, r3)
    mov(r4, 1)
    lsl(r4, r4, 8)
    add(r4, r4, r3)
    mov(r12, r4)  # the end of the sums
    sub(r3, 8)  # the band that falls
    label(RUN)
    ldrb(r7, [r1, 0])
    add(r1, 1)
    add(r7, r7, r1)
    mov(r4, 0)
    mov(r8, r4)
    mov(r9, r4)  # r8, r9: all the power, low and high
    mov(r10, r4)
    mov(r11, r4)  # r10, r11: the share that rises
    label(BIN)
    ldrb(r4, [r2, 0])
    add(r2, 1)
    lsl(r4, r4, 3)
    data(2, 0x5904)  # ldr r4, [r0, r4]
    ldrb(r5, [r1, 0])
    add(r1, 1)
    data(2, 0xB2A6)  # uxth r6, r4
    lsr(r4, r4, 16)
    data(2, 0x44B0)  # add r8, r6
    data(2, 0x44A1)  # add r9, r4
    mul(r6, r5)
    mul(r4, r5)
    data(2, 0x44B2)  # add r10, r6
    data(2, 0x44A3)  # add r11, r4
    cmp(r1, r7)
    bne(BIN)
    mov(r6, r10)
    mov(r7, r11)
    data(2, 0x4573)  # cmp r3, lr
    bcc(RISE)
    mov(r4, r8)
    lsl(r4, r4, 8)
    sub(r4, r4, r6)
    ldr(r5, [r3, 0])
    add(r4, r4, r5)
    str(r4, [r3, 0])
    mov(r4, r9)
    lsl(r4, r4, 8)
    sub(r4, r4, r7)
    ldr(r5, [r3, 4])
    add(r4, r4, r5)
    str(r4, [r3, 4])
    label(RISE)
    add(r3, 8)
    data(2, 0x4563)  # cmp r3, r12
    beq(DONE)
    str(r6, [r3, 0])
    str(r7, [r3, 4])
    b(RUN)
    label(DONE)
    pop({r4, r5, r6, r7})
    mov(r8, r4)
    mov(r9, r5)
    mov(r10, r6)
    mov(r11, r7)
    mov(r0, 0)
