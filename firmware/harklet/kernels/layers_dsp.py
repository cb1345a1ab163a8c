"""`activations.convolve` and `dense.multiply`, with the multiply-adds of the M4 and M33."""

# ruff: noqa: F821
# mypy: ignore-errors
from ..portable import micropython


@micropython.asm_thumb
def convolve(r0, r1, r2, r3) -> int:
    push({r8, r9, r10, r11})
    ldrh(r4, [r0, 0])
    data(2, 0xEB01, 0x0CC4)  # add.w r12, r1, r4, lsl #3; the end of the past
    ldrh(r4, [r0, 2])
    data(2, 0xF1C4, 0x0B03)  # rsb.w r11, r4, #3; where in it the delayed value is
    movw(lr, 1057)  # the run's room
    mov(r10, r1)  # the last entry's channel
    add(r0, 4)
    label(CHANNEL)
    data(2, 0xC830)  # ldm r0!, {r4, r5}
    data(2, 0xE9D1, 0x6700)  # ldrd r6, r7, [r1]
    data(2, 0xEAC6, 0x4907)  # pkhbt r9, r6, r7, lsl #0x10; the first and third values
    data(2, 0xEAC7, 0x4626)  # pkhtb r6, r7, r6, asr #0x10; the second and fourth
    data(2, 0xB2B7)  # uxth r7, r6
    data(2, 0xFA1F, 0xF889)  # uxth.w r8, r9
    data(2, 0xEBA7, 0x0708)  # sub.w r7, r7, r8
    data(2, 0xF3C5, 0x2802)  # ubfx r8, r5, #8, #3
    add(r7, 0)  # clears the carry, which a shift by nothing would leave
    data(2, 0xFA57, 0xF708)  # asrs.w r7, r7, r8
    data(2, 0xEB47, 0x0709)  # adc.w r7, r7, r9; move the memory, and shift the past along
    str(r7, [r1, 0])
    data(2, 0xF8B2, 0x8000)  # ldrh.w r8, [r2]
    lsr(r7, r6, 16)
    data(2, 0xEA47, 0x4708)  # orr.w r7, r7, r8, lsl #16
    str(r7, [r1, 4])
    data(2, 0xF831, 0x701B)  # ldrh.w r7, [r1, r11, lsl #1]
    data(2, 0xF822, 0x7B02)  # strh r7, [r2], #2
    data(2, 0xF089, 0x2980)  # eor r9, r9, #0x80008000
    data(2, 0xF086, 0x2680)  # eor r6, r6, #0x80008000
    data(2, 0xF084, 0x3480)  # eor r4, r4, #0x80808080
    data(2, 0xFA2F, 0xF784)  # sxtb16 r7, r4
    data(2, 0xFA2F, 0xF494)  # sxtb16 r4, r4, ror #8
    data(2, 0xFB27, 0xF709)  # smuad r7, r7, r9
    data(2, 0xFB24, 0x7706)  # smlad r7, r4, r6, r7
    data(2, 0xB2EC)  # uxtb r4, r5
    sub(r4, 128)
    data(2, 0xF5A8, 0x4800)  # sub.w r8, r8, #0x8000
    data(2, 0xFB04, 0x7708)  # mla r7, r4, r8, r7
    data(2, 0xF3C5, 0x24C4)  # ubfx r4, r5, #0xb, #5
    asr(r7, r4)
    data(2, 0xEB07, 0x4415)  # add.w r4, r7, r5, lsr #16
    data(2, 0xF5B4, 0x4400)  # subs.w r4, r4, #0x8000
    ble(NEXT)
    data(2, 0xF384, 0x0407)  # usat r4, #7, r4
    data(2, 0xEBBE, 0x0E04)  # subs.w lr, lr, r4
    bmi(END_RUN)
    label(LIST)
    data(2, 0xEBA1, 0x050A)  # sub.w r5, r1, r10
    mov(r10, r1)
    data(2, 0xC330)  # stm r3!, {r4, r5}
    label(NEXT)
    add(r1, 8)
    data(2, 0x4561)  # cmp r1, r12
    bne(CHANNEL)
    b(DONE)
    label(END_RUN)
    mov(r5, 0)
    mov(r6, 0)
    data(2, 0xC360)  # stm r3!, {r5, r6}
    movw(lr, 1057)
    data(2, 0xEBAE, 0x0E04)  # sub.w lr, lr, r4
    b(LIST)
    label(DONE)
    data(2, 0xEBA1, 0x050A)  # sub.w r5, r1, r10
    mov(r0, 0)
    data(2, 0xC321)  # stm r3!, {r0, r5}
    pop({r8, r9, r10, r11})


@micropython.asm_thumb
def multiply(r0, r1, r2, r3) -> int:
    push({r8, r9, r10, r11})
    ldrb(r4, [r2, 0])
    ldrb(r5, [r2, 1])
    ldrb(r6, [r2, 2])
    add(r2, 4)
    push({r0, r1, r3, r4, r5, r6})  # the list, the last run's sums, stream, groups, shift, residual
    label(GROUP)
    data(2, 0x9800)  # ldr r0, [sp]
    data(2, 0x9001)  # str r0, [sp, #4]
    label(RUN)
    data(2, 0xF04F, 0x2680)  # mov.w r6, #-0x7fff8000
    mov(r7, r6)
    mov(r8, r6)
    mov(r9, r6)
    mov(r10, r6)
    mov(r11, r6)
    mov(r12, r6)
    mov(lr, r6)
    b(ENTRY)
    label(COLUMN)
    ldr(r5, [r2, 0])
    data(2, 0xB2EC)  # uxtb r4, r5
    data(2, 0xF851, 0x4024)  # ldr.w r4, [r1, r4, lsl #2]
    data(2, 0xFB04, 0x6603)  # mla r6, r4, r3, r6
    data(2, 0xF3C5, 0x2407)  # ubfx r4, r5, #8, #8
    data(2, 0xF851, 0x4024)  # ldr.w r4, [r1, r4, lsl #2]
    data(2, 0xFB04, 0x7703)  # mla r7, r4, r3, r7
    data(2, 0xF3C5, 0x4407)  # ubfx r4, r5, #0x10, #8
    data(2, 0xF851, 0x4024)  # ldr.w r4, [r1, r4, lsl #2]
    data(2, 0xFB04, 0x8803)  # mla r8, r4, r3, r8
    lsr(r4, r5, 24)
    data(2, 0xF851, 0x4024)  # ldr.w r4, [r1, r4, lsl #2]
    data(2, 0xFB04, 0x9903)  # mla r9, r4, r3, r9
    ldr(r5, [r2, 4])
    data(2, 0xB2EC)  # uxtb r4, r5
    data(2, 0xF851, 0x4024)  # ldr.w r4, [r1, r4, lsl #2]
    data(2, 0xFB04, 0xAA03)  # mla r10, r4, r3, r10
    data(2, 0xF3C5, 0x2407)  # ubfx r4, r5, #8, #8
    data(2, 0xF851, 0x4024)  # ldr.w r4, [r1, r4, lsl #2]
    data(2, 0xFB04, 0xBB03)  # mla r11, r4, r3, r11
    data(2, 0xF3C5, 0x4407)  # ubfx r4, r5, #0x10, #8
    data(2, 0xF851, 0x4024)  # ldr.w r4, [r1, r4, lsl #2]
    data(2, 0xFB04, 0xCC03)  # mla r12, r4, r3, r12
    lsr(r4, r5, 24)
    data(2, 0xF851, 0x4024)  # ldr.w r4, [r1, r4, lsl #2]
    data(2, 0xFB04, 0xEE03)  # mla lr, r4, r3, lr
    label(ENTRY)
    data(2, 0xC818)  # ldm r0!, {r3, r4}
    add(r2, r2, r4)
    cmp(r3, 0)
    bne(COLUMN)
    data(2, 0x9D01)  # ldr r5, [sp, #4]
    data(2, 0xE925, 0x5FC0)  # stmdb r5!, {r6, r7, r8, r9, r10, r11, r12, lr}
    data(2, 0x9501)  # str r5, [sp, #4]
    cmp(r4, 0)
    beq(RUN)

    data(2, 0xF8DD, 0xA000)  # ldr.w r10, [sp]
    data(2, 0xEBA5, 0x040A)  # sub.w r4, r5, r10
    data(2, 0xEA4F, 0x2884)  # lsl.w r8, r4, #0xa; minus the runs' biases
    data(2, 0xF105, 0x0920)  # add.w r9, r5, #0x20
    data(2, 0x9F05)  # ldr r7, [sp, #0x14]
    data(2, 0x9802)  # ldr r0, [sp, #8]
    data(2, 0xF8DD, 0xB010)  # ldr.w r11, [sp, #0x10]
    label(ROW)
    ldrh(r3, [r5, 0])
    data(2, 0x4443)  # add r3, r8
    data(2, 0xF105, 0x0420)  # add.w r4, r5, #0x20
    data(2, 0x4554)  # cmp r4, r10
    bcs(SCALE)
    label(TOTAL)
    data(2, 0xF834, 0x6B20)  # ldrh r6, [r4], #0x20
    add(r3, r3, r6)
    data(2, 0x4554)  # cmp r4, r10
    bcc(TOTAL)
    label(SCALE)
    ldrb(r4, [r2, 0])
    mul(r3, r4)
    data(2, 0xFA43, 0xF30B)  # asr.w r3, r3, r11
    ldrb(r4, [r2, 1])
    ldrb(r6, [r2, 2])
    add(r2, 3)
    add(r3, r3, r4)
    data(2, 0xEB03, 0x2306)  # add.w r3, r3, r6, lsl #8
    cmp(r7, 0)
    beq(CLAMP)
    data(2, 0xF5A3, 0x4300)  # sub.w r3, r3, #0x8000
    ldrh(r4, [r0, 0])
    add(r3, r3, r4)
    label(CLAMP)
    data(2, 0xF383, 0x0310)  # usat r3, #0x10, r3
    data(2, 0xF820, 0x3B02)  # strh r3, [r0], #2
    add(r5, 2)
    data(2, 0x454D)  # cmp r5, r9
    bne(ROW)
    data(2, 0x9002)  # str r0, [sp, #8]
    data(2, 0x9803)  # ldr r0, [sp, #0xc]
    sub(r0, 1)
    data(2, 0x9003)  # str r0, [sp, #0xc]
    beq(DONE)
    b(GROUP)
    label(DONE)
    data(2, 0xB006)  # add sp, #0x18
    pop({r8, r9, r10, r11})
