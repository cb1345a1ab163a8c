"""`fft` for any Cortex-M."""

# ruff: noqa: F821
# mypy: ignore-errors
from ..portable import micropython


@micropython.asm_thumb
def transform(r0, r1) -> int:
    mov(r4, r8)
    mov(r5, r9)
    mov(r6, r10)
    mov(r7, r11)
    push({r4, r5, r6, r7})
    mov(r2, 1)
    lsl(r3, r2, 11)
    lsl(r2, r2, 30)
    add(r2, r2, r3)
    mov(r9, r2)  # a half, and the bias
    mov(r2, 3)
    lsl(r2, r2, 18)
    neg(r2, r2)
    mov(lr, r2)  # minus three biases
    add(r2, r0, r3)
    mov(r3, 12)
    push({r0, r1, r2, r3})  # the points, the twiddles, the points' end, the twiddles' stride
    mov(r2, 126)
    lsl(r2, r2, 2)
    label(STAGE)
    mov(r8, r2)  # the bytes between a butterfly's points, less the 8 that a load moves on
    data(2, 0x9800)  # ldr r0, [sp]
    data(2, 0x9901)  # ldr r1, [sp, #4]
    mov(r10, r1)

    label(BUTTERFLY)
    mov(r1, r0)
    data(2, 0xC90C)  # ldm r1!, {r2, r3}
    data(2, 0x4441)  # add r1, r8
    data(2, 0xC930)  # ldm r1!, {r4, r5}
    data(2, 0x4441)  # add r1, r8
    data(2, 0xC9C0)  # ldm r1!, {r6, r7}
    data(2, 0x4441)  # add r1, r8
    add(r2, r2, r6)
    add(r3, r3, r7)  # r2, r3: even
    lsl(r6, r6, 1)
    lsl(r7, r7, 1)
    sub(r6, r2, r6)
    sub(r7, r3, r7)
    mov(r11, r6)
    mov(r12, r7)  # r11, r12: across
    data(2, 0xC9C0)  # ldm r1!, {r6, r7}
    sub(r1, r5, r7)
    add(r5, r5, r7)
    sub(r7, r6, r4)
    add(r4, r4, r6)  # r1, r7: turned; r4, r5: odd
    sub(r6, r2, r4)
    add(r2, r2, r4)
    sub(r4, r3, r5)
    add(r3, r3, r5)  # r6, r4: the third point
    data(2, 0x4472)  # add r2, lr
    data(2, 0x4473)  # add r3, lr
    data(2, 0xC00C)  # stm r0!, {r2, r3}
    mov(r2, r11)
    mov(r3, r12)
    sub(r5, r2, r1)
    mov(r11, r5)
    sub(r5, r3, r7)
    mov(r12, r5)  # r11, r12: the fourth
    add(r2, r2, r1)
    add(r3, r3, r7)  # r2, r3: the second
    # Turn the second point, and store it.
    mov(r1, r10)
    ldr(r5, [r1, 0])
    data(2, 0xB229)  # sxth r1, r5
    asr(r5, r5, 16)
    mov(r7, r1)
    mul(r7, r2)
    mul(r1, r3)
    mul(r2, r5)
    mul(r5, r3)
    add(r5, r5, r7)
    sub(r7, r1, r2)
    data(2, 0x444D)  # add r5, r9
    data(2, 0x444F)  # add r7, r9
    asr(r5, r5, 12)
    asr(r7, r7, 12)
    data(2, 0x4440)  # add r0, r8
    data(2, 0xC0A0)  # stm r0!, {r5, r7}
    # The third.
    mov(r1, r10)
    ldr(r5, [r1, 4])
    data(2, 0xB229)  # sxth r1, r5
    asr(r5, r5, 16)
    mov(r7, r1)
    mul(r7, r6)
    mul(r1, r4)
    mul(r6, r5)
    mul(r5, r4)
    add(r5, r5, r7)
    sub(r7, r1, r6)
    data(2, 0x444D)  # add r5, r9
    data(2, 0x444F)  # add r7, r9
    asr(r5, r5, 12)
    asr(r7, r7, 12)
    data(2, 0x4440)  # add r0, r8
    data(2, 0xC0A0)  # stm r0!, {r5, r7}
    # The fourth.
    mov(r2, r11)
    mov(r3, r12)
    mov(r1, r10)
    ldr(r5, [r1, 8])
    data(2, 0xB229)  # sxth r1, r5
    asr(r5, r5, 16)
    mov(r7, r1)
    mul(r7, r2)
    mul(r1, r3)
    mul(r2, r5)
    mul(r5, r3)
    add(r5, r5, r7)
    sub(r7, r1, r2)
    data(2, 0x444D)  # add r5, r9
    data(2, 0x444F)  # add r7, r9
    asr(r5, r5, 12)
    asr(r7, r7, 12)
    data(2, 0x4440)  # add r0, r8
    data(2, 0xC0A0)  # stm r0!, {r5, r7}
    data(2, 0x4440)  # add r0, r8
    data(2, 0x9902)  # ldr r1, [sp, #8]
    cmp(r0, r1)
    bcc(BUTTERFLY)

    data(2, 0x9B03)  # ldr r3, [sp, #0xc]
    data(2, 0x449A)  # add r10, r3; the next angle
    sub(r2, r0, r1)
    add(r2, 8)
    data(2, 0x9800)  # ldr r0, [sp]
    add(r0, r0, r2)
    data(2, 0x4542)  # cmp r2, r8
    bls(BUTTERFLY)
    lsl(r3, r3, 2)
    data(2, 0x9303)  # str r3, [sp, #0xc]
    lsr(r2, r2, 2)
    sub(r2, 8)
    bcs(STAGE)
    data(2, 0xB004)  # add sp, #0x10
    pop({r4, r5, r6, r7})
    mov(r8, r4)
    mov(r9, r5)
    mov(r10, r6)
    mov(r11, r7)
    mov(r0, 0)
